"""All that the user says about a study, checked. With the table, it decides every figure."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, TypeAlias

from sklearn.base import BaseEstimator

from qohort.devices.device import Device
from qohort.errors import InputError, require_whole, suggestion
from qohort.models.specification import ModelSpec
from qohort.statistics.thresholds import ThresholdRule
from qohort.studies.catalogue import BASELINE, CATALOGUE
from qohort.studies.declaring import declared
from qohort.studies.hardware import simulated_only
from qohort.studies.study_file.keys import SimulatedDevice
from qohort.studies.study_file.reading import Options, table_settings
from qohort.tables.settings import TableSettings

OWN = "(your own)"
_LIMITS = {"folds": (2, 1000), "repeats": (1, 1000), "seed": (0, None), "permutations": (0, 10_000)}
Models: TypeAlias = str | ModelSpec | BaseEstimator | Iterable[Any] | Mapping[str, Any] | None


@dataclass(frozen=True, eq=False)
class StudySettings:
    """The fields are those of `qohort.study`."""

    table: TableSettings
    models: tuple[ModelSpec, ...]
    _: KW_ONLY
    folds: int = 5
    repeats: int = 3
    seed: int = 0
    threshold: ThresholdRule = field(default_factory=ThresholdRule)
    permutations: int = 0
    twins: bool = True
    prevalence: float | None = None
    device: Device | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            object.__setattr__(self, name, require_whole(f"--{name}", getattr(self, name), least, most))
        names = [model.name.casefold() for model in self.models]
        if not names or len(set(names)) < len(names):
            raise InputError(f"--models needs at least one model, and a different name for each: {names}.")
        if any(model.name == BASELINE.name for model in self.models):
            raise InputError(f"{BASELINE.name!r} cannot name a model: it stands for the existing score.")


def study_settings(options: Options) -> StudySettings:
    device = options["device"]
    return StudySettings(
        table_settings(options),
        choose(options["models"]),
        folds=options["folds"],
        repeats=options["repeats"],
        seed=options["seed"],
        threshold=ThresholdRule.parse(options["threshold"]),
        permutations=options["permutations"],
        twins=bool(options["twins"]),
        prevalence=options["prevalence"],
        device=simulated_only(Device(**dict(device)) if isinstance(device, SimulatedDevice) else device),
    )


def in_words(settings: StudySettings) -> Options:
    """For a study file, which holds no code. The user's own objects get names that it will ask to have replaced."""
    names = [spec.name if spec is CATALOGUE.get(spec.name) else f"{spec.name} {OWN}" for spec in settings.models]
    plain = {
        name: getattr(settings, name) for name in ("folds", "repeats", "seed", "permutations", "twins", "prevalence")
    }
    plain["models"] = None if names == list(CATALOGUE) else names
    if (device := settings.device) is None:
        return plain | {"device": None}
    keys = {key: getattr(device, key) for key in SimulatedDevice.model_fields}
    backend = device.backend if isinstance(device.backend, str) else OWN
    return plain | {"device": SimulatedDevice.model_validate(keys | {"backend": backend})}


def choose(models: Models) -> tuple[ModelSpec, ...]:
    """From names in the catalogue, specifications, estimators, (name, estimator) pairs, or a dict of those by name."""
    wanted: Iterable[Any]
    if models is None:
        wanted = CATALOGUE
    elif isinstance(models, str):
        wanted = models.split(",")
    elif isinstance(models, Mapping):
        wanted = models.items()
    elif isinstance(models, Iterable) and not isinstance(models, BaseEstimator):  # a pipeline or forest is iterable
        wanted = models
    else:
        wanted = [models]
    return tuple(dict.fromkeys(map(_specification, wanted)))


def _specification(model: Any) -> ModelSpec:
    if isinstance(model, tuple):
        name, given = model
    else:
        name, given = None, model
    if isinstance(given, ModelSpec):
        return given if name is None else replace(given, name=name)
    if isinstance(given, str):
        known = given.strip().lower().replace("_", "-")
        if known.endswith(OWN):
            raise InputError(f"A study file holds no code, so {given!r} cannot be run from it. Give the models again.")
        if known not in CATALOGUE:
            raise InputError(f"There is no model {given!r}. {suggestion(known, CATALOGUE)}")
        return CATALOGUE[known] if name in (None, known) else replace(CATALOGUE[known], name=name, colour=None)
    return declared(type(given).__name__ if name is None else name, given)

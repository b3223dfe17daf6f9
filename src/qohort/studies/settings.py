"""All that the user says about a study, checked. With the table, it decides every figure."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, TypeAlias

from sklearn.base import BaseEstimator

from qohort.devices.device import Device
from qohort.errors import InputError, require_whole, suggestion
from qohort.models.specification import ModelSpec
from qohort.statistics.thresholds import ThresholdRule
from qohort.studies.catalogue import BASELINE, CATALOGUES, ON_REQUEST, REGRESSIONS
from qohort.studies.declaring import declared
from qohort.studies.hardware import simulated_only
from qohort.studies.study_file.keys import SimulatedDevice
from qohort.studies.study_file.reading import Options, table_settings
from qohort.tables.settings import TableSettings
from qohort.words import listing

OWN = "(your own)"
_EVERY = {name: spec for catalogue in CATALOGUES.values() for name, spec in catalogue.items()}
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
    left_out: tuple[str, ...] = ()
    """The built-in models that have no form for this kind of outcome."""

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            object.__setattr__(self, name, require_whole(f"--{name}", getattr(self, name), least, most))
        names = [model.name.casefold() for model in self.models]
        if not names or len(set(names)) < len(names):
            raise InputError(f"--models needs at least one model, and a different name for each: {names}.")
        if any(model.name == BASELINE.name for model in self.models):
            raise InputError(f"{BASELINE.name!r} cannot name a model: it stands for the existing score.")


def study_settings(options: Options, kind: str | None = None) -> StudySettings:
    """Until the table is read and the `kind` of its outcome is known, the name of any built-in model will do."""
    models, left_out = choose(options["models"], kind)
    device = options["device"]
    return StudySettings(
        table_settings(options),
        models,
        folds=options["folds"],
        repeats=options["repeats"],
        seed=options["seed"],
        threshold=ThresholdRule.parse(options["threshold"]),
        permutations=options["permutations"],
        twins=bool(options["twins"]),
        prevalence=options["prevalence"],
        device=simulated_only(Device(**dict(device)) if isinstance(device, SimulatedDevice) else device),
        left_out=left_out,
    )


def in_words(settings: StudySettings, kind: str) -> Options:
    """For a study file, which holds no code. The user's own objects get names that it will ask to have replaced."""
    names = [spec.name if spec is CATALOGUES[kind].get(spec.name) else f"{spec.name} {OWN}" for spec in settings.models]
    plain = {
        name: getattr(settings, name) for name in ("folds", "repeats", "seed", "permutations", "twins", "prevalence")
    }
    plain["models"] = None if names == [name for name in CATALOGUES[kind] if name not in ON_REQUEST] else names
    if (device := settings.device) is None:
        return plain | {"device": None}
    keys = {key: getattr(device, key) for key in SimulatedDevice.model_fields}
    backend = device.backend if isinstance(device.backend, str) else OWN
    return plain | {"device": SimulatedDevice.model_validate(keys | {"backend": backend})}


def choose(models: Models, kind: str | None) -> tuple[tuple[ModelSpec, ...], tuple[str, ...]]:
    """From names in the catalogue, specifications, estimators, (name, estimator) pairs, or a dict of those by name.

    With the names of those that are left out.
    """
    wanted: Iterable[Any]
    if models is None:
        wanted = CATALOGUES["classes"]
    elif isinstance(models, str):
        wanted = models.split(",")
    elif isinstance(models, Mapping):
        wanted = models.items()
    elif isinstance(models, Iterable) and not isinstance(models, BaseEstimator):  # a pipeline or forest is iterable
        wanted = models
    else:
        wanted = [models]
    found = list(dict.fromkeys(_specification(model, kind) for model in wanted))
    specs = tuple(spec for spec in found if isinstance(spec, ModelSpec))
    left_out = tuple(name for name in found if isinstance(name, str))
    if left_out and not specs:
        raise InputError(
            f"This kind of outcome has no form of {listing(left_out)}. Choose from {listing(CATALOGUES[str(kind)])}."
        )
    return specs, left_out


def _specification(model: Any, kind: str | None) -> ModelSpec | str:
    """Or the name of a built-in model that has no form for this kind of outcome."""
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
        if known not in _EVERY:
            raise InputError(f"There is no model {given!r}. {suggestion(known, _EVERY, shown=20)}")
        catalogue = _EVERY if kind is None else CATALOGUES[kind]
        if kind is not None and known == REGRESSIONS["classes"]:
            known = REGRESSIONS[kind]
        if known not in catalogue:
            return known
        return catalogue[known] if name in (None, known) else replace(catalogue[known], name=name, colour=None)
    return declared(type(given).__name__ if name is None else name, given)

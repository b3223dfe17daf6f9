"""How a study's quantum models would fare on hardware, from held-out rows of the first repeat."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from qohort.devices.backends.finding import runner_for
from qohort.devices.device import Device
from qohort.devices.recipes import recipe_of
from qohort.devices.resources import resources_of
from qohort.devices.sampling import Link, sampled_scores
from qohort.errors import InputError
from qohort.outcomes.outcome import Outcome
from qohort.outcomes.sampling import at_most
from qohort.statistics.estimates import cross_validated, fold_scores
from qohort.statistics.scored import Scored
from qohort.studies.results import BackendRun, ForPrecision, Hardware, WithShots

SHOTS = (10, 100, 1000, 10_000)
PRECISIONS = (0.05, 0.01)
DRAWS = 4
FEWEST_ROWS, MOST_ROWS, MOST_ON_BACKEND = 10, 200, 60  # of a fold
_CIRCUITS_A_FOLD = 20_000


def simulated_only(device: Device | None) -> Device | None:
    if device is None or device.is_exact:
        return None
    if device.backend is None:
        raise InputError("In a study, --shots goes with --backend. Every report shows AUROC against shots.")
    if not runner_for(device).is_local:
        raise InputError(
            "A study runs every fold of every model, so it takes only simulated devices, such as --backend "
            "fake_manila. For a real one, use qohort validate with a saved model, which shows the cost and asks."
        )
    return replace(device, progress=None, consent=None)


@dataclass(frozen=True, eq=False)
class HardwareTrial:
    """One fold's model on a sample of its held-out rows."""

    rows: np.ndarray
    """Their positions within the fold."""
    exact: np.ndarray
    sampled: np.ndarray
    """(rows, `SHOTS`, `DRAWS`, predictions)."""
    backend: dict[str, np.ndarray] = field(default_factory=dict)
    error: str | None = None


def try_out(
    estimator: Any, X: pd.DataFrame, outcome: Outcome, device: Device | None, rng: np.random.Generator
) -> HardwareTrial:
    recipe = recipe_of(estimator)
    circuits = max(resources_of(recipe).circuits_per_patient, 1)
    affordable = np.clip(_CIRCUITS_A_FOLD // circuits, FEWEST_ROWS, MOST_ROWS)
    n_rows = affordable if device is None else min(affordable, MOST_ON_BACKEND)
    rows = at_most(n_rows, np.arange(len(X)), outcome.strata, rng)
    sample = X.iloc[rows]
    link = partial(outcome.from_scores, estimator)
    scores = [sampled_scores(recipe, sample.to_numpy(), shots, rng, DRAWS) for shots in SHOTS]
    sampled = [link(of_level).reshape(len(rows), DRAWS, -1) for of_level in scores]
    trial = HardwareTrial(rows, outcome.predict(estimator, sample), np.stack(sampled, axis=1))
    if device is None:
        return trial
    try:
        return replace(trial, backend=_on_backend(estimator, sample, device, link))
    except (InputError, OSError) as error:  # a device that is too small must not cost the model its other figures
        return replace(trial, error=str(error))


def _on_backend(estimator: Any, X: pd.DataFrame, device: Device, link: Link) -> dict[str, np.ndarray]:
    if not (mitigation := runner_for(device).mitigation):
        return {"your estimator": device.run(estimator, X, link).probabilities}
    ways = {"not mitigated": "none"} | ({} if mitigation == "none" else {"mitigated": mitigation})
    return {name: replace(device, mitigation=way).run(estimator, X, link).probabilities for name, way in ways.items()}


def readiness(final: Any, trials: Sequence[HardwareTrial], tried: Scored) -> Hardware:
    """From the final model, each fold's trial, and the study's own scoring of their rows, fold after fold."""
    exact = np.concatenate([trial.exact for trial in trials])
    by_level = np.concatenate([trial.sampled for trial in trials]).transpose(1, 2, 0, 3)
    folds = np.repeat(np.arange(len(trials)), [len(trial.rows) for trial in trials])

    def score(draws: Sequence[np.ndarray]) -> float:
        return fold_scores(tried.outcome, draws, np.tile(folds, (len(draws), 1))).mean()

    def on_backend(name: str, predictions: np.ndarray) -> BackendRun:
        figures = cross_validated([replace(tried, predictions=predictions)], folds[None])
        return BackendRun(run=name, risk_error=risk_error(predictions, exact, tried.outcome), figures=figures)

    resources = resources_of(recipe_of(final))
    errors = [risk_error(draws, exact, tried.outcome) for draws in by_level]
    needed = {precision: shots_needed(errors, precision) for precision in PRECISIONS}
    error = next((trial.error for trial in trials if trial.error), None)
    runs = None
    if error is None and trials[0].backend:
        noisy = {name: np.vstack([trial.backend[name] for trial in trials]) for name in trials[0].backend}
        runs = [on_backend(name, predictions) for name, predictions in ({"exact": exact} | noisy).items()]
    return Hardware(
        **asdict(resources),
        rows=len(tried),
        exact_metric=score([exact]),
        by_shots=[
            WithShots(shots=shots, metric=score(draws), risk_error=distance)
            for shots, draws, distance in zip(SHOTS, by_level, errors, strict=True)
        ],
        for_precision=[
            ForPrecision(risk_error=precision, shots_per_circuit=shots, shots=shots * resources.circuits_per_patient)
            for precision, shots in needed.items()
        ],
        backend=runs,
        backend_error=error,
    )


def risk_error(predictions: np.ndarray, exact: np.ndarray, outcome: Outcome) -> float:
    """The root mean square distance from the exact ones. Of a measurement, in its standard deviations."""
    return float(np.sqrt(np.mean(np.square(predictions - exact))) / outcome.scale)


def shots_needed(errors: Sequence[float], precision: float) -> int:
    """For each circuit, to two digits: between the measured `SHOTS`, and beyond them by the 1/√shots law."""
    falling = np.log(np.maximum(np.maximum.accumulate(errors[::-1]), 1e-12))
    beyond = np.log(precision) - np.clip(np.log(precision), falling[0], falling[-1])
    shots = np.exp(np.interp(np.log(precision), falling, np.log(SHOTS[::-1])) - 2 * beyond)
    return max(1, round(float(f"{shots:.2g}")))

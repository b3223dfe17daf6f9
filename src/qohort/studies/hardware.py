"""How a study's quantum models would fare on hardware, from held-out rows of the first repeat."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from qohort.devices.backends.finding import runner_for
from qohort.devices.device import Device
from qohort.devices.recipes import recipe_of
from qohort.devices.resources import resources_of
from qohort.devices.sampling import sampled_probabilities
from qohort.errors import InputError
from qohort.models.fitting.tuning import at_most
from qohort.studies.statistics.estimates import cross_validated, fold_aurocs
from qohort.studies.statistics.metrics import Scored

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
    return replace(device, progress=None)


def try_out(
    estimator: Any, X: pd.DataFrame, labels: np.ndarray, device: Device | None, rng: np.random.Generator
) -> dict[str, Any]:
    """One fold's model on a sample of its held-out rows, as plain values and arrays."""
    recipe, everyone = recipe_of(estimator), np.arange(len(X))
    circuits = max(resources_of(recipe).circuits_per_patient, 1)
    affordable = np.clip(_CIRCUITS_A_FOLD // circuits, FEWEST_ROWS, MOST_ROWS)
    rows = at_most(affordable if device is None else min(affordable, MOST_ON_BACKEND), everyone, labels, rng)
    sample = X.iloc[rows]
    sampled = [sampled_probabilities(recipe, sample.to_numpy(), shots, rng, DRAWS) for shots in SHOTS]
    found = {"labels": labels[rows], "exact": estimator.predict_proba(sample), "sampled": np.stack(sampled, axis=1)}
    try:
        return found if device is None else found | {"backend": _on_backend(estimator, sample, device)}
    except (InputError, OSError) as error:  # a device that is too small must not cost the model its other figures
        return found | {"error": str(error)}


def _on_backend(estimator: Any, X: pd.DataFrame, device: Device) -> dict[str, np.ndarray]:
    if not (mitigation := runner_for(device).mitigation):
        return {"your estimator": device.predict_proba(estimator, X)}
    ways = {"not mitigated": "none"} | ({} if mitigation == "none" else {"mitigated": mitigation})
    return {name: replace(device, mitigation=way).predict_proba(estimator, X) for name, way in ways.items()}


def readiness(final: Any, folds: Sequence[dict[str, Any]], thresholds: Sequence[np.ndarray]) -> dict[str, Any]:
    """From the final model, and from `try_out` and the thresholds of each fold."""
    labels, exact, sampled = (np.concatenate([fold[part] for fold in folds]) for part in ("labels", "exact", "sampled"))
    of_row = np.repeat(np.arange(len(folds)), [len(fold["labels"]) for fold in folds])

    def scored(probabilities: np.ndarray) -> Scored:
        return Scored(labels, probabilities, np.array(thresholds)[of_row])

    def auroc(draws: Sequence[np.ndarray]) -> float:
        return fold_aurocs(list(map(scored, draws)), np.tile(of_row, (len(draws), 1))).mean()

    by_level = sampled.transpose(1, 2, 0, 3)
    errors = [risk_error(draws, exact) for draws in by_level]
    resources = resources_of(recipe_of(final))
    summary = asdict(resources) | {
        "rows": len(labels),
        "exact_auroc": auroc([exact]),
        "by_shots": [
            {"shots": shots, "auroc": auroc(draws), "risk_error": error}
            for shots, draws, error in zip(SHOTS, by_level, errors, strict=True)
        ],
        "for_precision": [
            {"risk_error": precision, "shots_per_circuit": shots, "shots": shots * resources.circuits_per_patient}
            for precision in PRECISIONS
            for shots in [shots_needed(errors, precision)]
        ],
    }
    if error := next((fold["error"] for fold in folds if "error" in fold), None):
        return summary | {"backend_error": error}
    runs = {name: np.vstack([fold["backend"][name] for fold in folds]) for name in folds[0].get("backend", ())}
    if runs:
        summary["backend"] = [
            {"run": name, "risk_error": risk_error(values, exact), **cross_validated([scored(values)], of_row[None])}
            for name, values in ({"exact": exact} | runs).items()
        ]
    return summary


def risk_error(probabilities: np.ndarray, exact: np.ndarray) -> float:
    """The root mean square distance from the exact risks."""
    return float(np.sqrt(np.mean(np.square(probabilities - exact))))


def shots_needed(errors: Sequence[float], precision: float) -> int:
    """For each circuit, to two digits: between the measured `SHOTS`, and beyond them by the 1/√shots law."""
    falling = np.log(np.maximum(np.maximum.accumulate(errors[::-1]), 1e-12))
    beyond = np.log(precision) - np.clip(np.log(precision), falling[0], falling[-1])
    shots = np.exp(np.interp(np.log(precision), falling, np.log(SHOTS[::-1])) - 2 * beyond)
    return max(1, round(float(f"{shots:.2g}")))

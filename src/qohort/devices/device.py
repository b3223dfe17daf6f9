"""The one way to say where a fitted model runs."""

import itertools
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from qohort.devices.backends.finding import runner_for
from qohort.devices.cost import Budget, Cost, require_consent
from qohort.devices.jobs import ATTEMPTS, Runner
from qohort.devices.options import MITIGATIONS, DeviceOptions
from qohort.devices.recipes import holds_patient_rows, recipe_of, runs_of
from qohort.devices.sampling import Link, probabilities, sampled_scores, sampling_errors, scores_by
from qohort.devices.settings import circuits_a_row
from qohort.errors import InputError
from qohort.models.recipe import Recipe
from qohort.outcomes.survival import EVENT
from qohort.words import count


@dataclass(frozen=True, eq=False)
class DeviceRun:
    """Each array has a row for each patient. Of a regressor or a survival model, they hold what its link gives."""

    probabilities: np.ndarray
    exact: np.ndarray
    errors: np.ndarray | None
    """From sampling, on qohort's engine. A backend's noise adds an error that shots do not tell."""
    where: str
    cost: Cost


class Device(DeviceOptions):
    """Where a fitted quantum model's circuits run. `Device()` is the exact simulator.

    Parameters
    ----------
    backend : "aer", a fake device such as "fake_manila", a real one such as "ibm_fez" through your saved
        account, an IBM or Aer backend object, or any Qiskit V2 estimator. None is qohort's own engine.
    shots : for each circuit in each measurement setting. With a backend, the default is 4,096.
    mitigation : "none", "readout", "zne" (the default, which includes "readout") or "pec".
    noise : for "aer", the error rate of two-qubit gates and readout; 0.01 by default.
    seed : fixes the shots of simulators, and the transpiler.
    max_shots : a run that needs more in all is refused. For a real device the default is 10 million.
    max_seconds : the most time that IBM may bill for a run, jobs that are sent again included; 60 by default.
    yes : agrees beforehand to send values derived from patients to a real device.
    consent : without `yes`, it is called with the cost and what would leave the machine, and returns whether to send.
        With neither, nothing is sent, and the error says the same.
    layout : the device's qubit for each of a circuit's qubits. None lets the transpiler choose.
    optimization_level : the transpiler's, 0 to 3.
    job_size : the most circuits in a job.
    checkpoint : a folder that keeps a real device's jobs until the whole run has finished. By default it is beside
        the output, or without one in your cache folder.
    progress : called with the number of jobs finished and the total.
    """

    @property
    def is_exact(self) -> bool:
        return self.backend is None and self.shots is None

    def __str__(self) -> str:
        if self.backend is None:
            return "qohort's simulator" + (f" with {self.shots:,} shots a circuit" if self.shots else ", exactly")
        runner = runner_for(self)
        shots = f"{runner.shots:,} shots a circuit" if runner.shots else "its own precision"
        return f"{runner.name} with {shots}" + (f", {MITIGATIONS[runner.mitigation]}" if runner.mitigation else "")

    def cost(self, model: Any, n_rows: int) -> Cost:
        """What running so many rows would use, at most. Nothing is run or sent."""
        recipe = recipe_of(_last_step(model))
        if self.backend is not None:
            return runner_for(self).cost(recipe, n_rows)
        circuits = n_rows * circuits_a_row(runs_of(recipe))
        return Cost(0, circuits, self.shots * circuits if self.shots else None)

    def predict_proba(self, model: Any, X: ArrayLike) -> np.ndarray:
        """`model.predict_proba(X)`, with the circuits run here. `model` may be a Pipeline that ends in one."""
        if self.is_exact:
            return model.predict_proba(X)
        return probabilities(self._scores(_with_method(model, "predict_proba"), X))

    def predict(self, model: Any, X: ArrayLike) -> np.ndarray:
        """The same for `model.predict(X)`."""
        if self.is_exact:
            return model.predict(X)
        return _last_step(model)._predicted(self._scores(model, X))

    def predict_risk(self, model: Any, X: ArrayLike, times: ArrayLike, cause: int = EVENT) -> np.ndarray:
        """The same for a survival model's `predict_risk`."""
        last = _last_step(_with_method(model, "predict_risk"))
        risks = partial(last.hazards_.incidence, times=times, cause=cause)
        risks(np.zeros((1, len(last.hazards_.cumulative))))  # so that a wrong time costs no shots
        return risks(self._scores(model, X))

    def _scores(self, model: Any, X: ArrayLike) -> np.ndarray:
        recipe, rows = _recipe_and_rows(model, X)
        if self.is_exact:
            return scores_by(recipe, rows)
        if self.backend is None and self.shots:
            self._require_within(Budget(self.max_shots), model, len(rows), self.shots)
            return sampled_scores(recipe, rows, self.shots, self._rng(rows, 0))
        runner = runner_for(self, self._rng(rows, 0))
        self._require_within(runner.budget, model, len(rows), runner.shots)
        cost = runner.cost(recipe, len(rows))
        if not (runner.is_local or self.yes):
            notice = self._notice(runner.budget, cost, len(rows), holds_patient_rows(_last_step(model)))
            require_consent(notice, self.consent)
        return self._by_jobs(recipe, rows, runner, cost)

    def run(self, model: Any, X: ArrayLike, link: Link | None = None) -> DeviceRun:
        """The `link` of the measured scores and of the exact ones, with sampling errors and the cost.

        None gives a classifier's probabilities, and what any other model's `predict` does.
        """
        recipe, rows = _recipe_and_rows(model, X)
        last = _last_step(model)
        link = link or (probabilities if hasattr(last, "predict_proba") else last._predicted)
        exact = link(scores_by(recipe, rows))
        measured = link(self._scores(model, X))
        errors = None
        if self.backend is None and self.shots:
            errors = sampling_errors(recipe, link, rows, exact, self.shots, self._rng(rows, 1))
        return DeviceRun(measured, exact, errors, str(self), self.cost(model, len(rows)))

    def _rng(self, rows: np.ndarray, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream, crc32(rows.tobytes())])  # other rows, other noise

    def _require_within(self, budget: Budget, model: Any, n_rows: int, shots: int | None) -> None:
        budget.require(lambda rows, shots: replace(self, shots=shots).cost(model, rows), n_rows, shots)

    def _notice(self, budget: Budget, cost: Cost, n_rows: int, with_training_rows: bool) -> str:
        limit = "Mitigation may add calibrations to that."
        if budget.seconds:
            limit = f"IBM is told to stop at {budget.seconds:,g} seconds in all (--max-seconds)."
        training = " So may angles derived from the training patients." if with_training_rows else ""
        return (
            f"To run on {self}: {cost}.\n"
            f"A job that the device reports as failed is tried up to {ATTEMPTS} times. {limit}\n"
            f"Angles derived from the patients' values ({count(n_rows, 'row')}) will leave this machine.{training}"
        )

    def _by_jobs(self, recipe: Recipe, rows: np.ndarray, runner: Runner, cost: Cost) -> np.ndarray:
        progress = self.progress or (lambda done, total: None)
        done = itertools.count(1)
        progress(0, cost.jobs)
        return runner.scores(recipe, rows, lambda: progress(next(done), cost.jobs))


def _last_step(model: Any) -> Any:
    if not isinstance(model, BaseEstimator):
        raise InputError(
            f"This takes a fitted estimator, not a {type(model).__name__}. A study's model takes the device itself, "
            "as in model.predict(table, device=...), and its estimator is model.estimator."
        )
    return model[-1] if isinstance(model, Pipeline) else model


def _with_method(model: Any, method: str) -> Any:
    last = _last_step(model)
    recipe_of(last)
    if not hasattr(last, method):
        raise InputError(
            f"A {type(last).__name__} has no {method}. Call the device's method of the same name as its own."
        )
    return model


def _recipe_and_rows(model: Any, X: ArrayLike) -> tuple[Recipe, np.ndarray]:
    last = _last_step(model)
    recipe = recipe_of(last)
    if isinstance(model, Pipeline) and len(model) > 1:
        X = model[:-1].transform(X)
    return recipe, last._checked(X)

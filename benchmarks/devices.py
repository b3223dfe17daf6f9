"""Measures the figures of docs/devices.md on simulated devices: python benchmarks/devices.py [SECTION]...

The sections are layout, mitigation, ibm, billing and study.
"""

import sys
from time import process_time

import numpy as np
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime import Estimator
from qiskit_ibm_runtime.fake_provider import FakeGuadalupeV2, FakeManilaV2
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer

from qohort import Device
from qohort.devices.backends.finding import runner_for
from qohort.devices.jobs import JobMeter
from qohort.devices.recipes import recipe_of
from qohort.models.recipe import Circuits
from qohort.outcomes.classes import Classes
from qohort.statistics.scored import Scored
from qohort.studies.catalogue import CATALOGUES
from qohort.studies.hardware import readiness, try_out

DATA = load_breast_cancer(as_frame=True)
X, Y = DATA.data.iloc[:, :12], DATA.target.to_numpy()
TRAINING, NEW = slice(0, 569, 2), slice(1, 569, 2)


def expectation_error(model: object, device: Device, n_rows: int) -> float:
    """The mean absolute error over every expectation of the model, each circuit at its exact inputs."""
    meter, rows, errors = JobMeter(runner_for(device, np.random.default_rng(0))), X[NEW][:n_rows].to_numpy(), []
    for step in recipe_of(model):
        if isinstance(step, Circuits):
            errors.append(np.abs(step(rows, meter) - step(rows)).ravel())
        rows = step(rows)
    return np.concatenate(errors).mean()


def layout(models: dict) -> None:
    print("No noise, qubits 14, 7, 15 and 11, 4,096 shots, 12 rows. Error of a risk over its sampling error at")
    print("transpiler levels 0 to 3, as root mean square (largest). Target: about 1")
    quiet, rows = AerSimulator.from_backend(FakeGuadalupeV2(), noise_model=None), X[NEW][:12]
    for name, model in models.items():
        reference, cells = Device(shots=4096).run(model, rows), []
        for level in range(4):
            device = Device(quiet, mitigation="none", layout=[14, 7, 15, 11], optimization_level=level, seed=level)
            ratios = ((device.predict_proba(model, rows) - reference.exact) / reference.errors)[:, 1]
            cells.append(f"{np.sqrt(np.mean(ratios**2)):.2f} ({np.abs(ratios).max():.1f})")
        print(f"{name:20}", *cells, flush=True)


def mitigation(models: dict) -> None:
    for shots in 4096, 32_768:
        print(f"fake_manila, {shots:,} shots, 10 rows. Mean error with none, readout and zne. Target: half of none")
        for name, model in models.items():
            ways = ("none", "readout", "zne")
            errors = [expectation_error(model, Device("fake_manila", shots=shots, mitigation=w), 10) for w in ways]
            print(f"{name:20}", *(f"{error:.4f} ({error / errors[0]:.2f})" for error in errors), flush=True)


def ibm(models: dict) -> None:
    print("multi-vqc on fake_manila, 4,096 shots, 3 rows: IBM's estimator in local mode, and qohort's simulation")
    for level, way in enumerate(("none", "readout", "zne")):
        theirs = Estimator(FakeManilaV2(), {"resilience_level": level, "simulator": {"seed_simulator": 1}})
        for title, device in (
            (f"resilience_level {level}", Device(theirs)),
            (way, Device("fake_manila", mitigation=way)),
        ):
            start, error = process_time(), expectation_error(models["multi-vqc"], device, 3)
            print(f"{title:20} {error:.4f} in {process_time() - start:.1f} core-seconds", flush=True)


def billing(models: dict) -> None:
    print("Estimated seconds on an IBM device, which is not contacted: 1 patient and 10 at the defaults, 10 with")
    print("readout and 256 shots, and 1 with pec")
    cheap, cancelling = Device("ibm_fez", mitigation="readout", shots=256), Device("ibm_fez", mitigation="pec")
    runs = (Device("ibm_fez"), 1), (Device("ibm_fez"), 10), (cheap, 10), (cancelling, 1)
    for name, model in models.items():
        print(f"{name:20}", *(f"{device.cost(model, n_rows).seconds:6}" for device, n_rows in runs))


def study(models: dict) -> None:
    start, rng, folds = process_time(), np.random.default_rng(0), np.array_split(np.arange(300), 5)
    for model in models.values():
        outcome = Classes.numbered(np.asarray(Y))
        tried = [try_out(model, X.iloc[rows], outcome[rows], None, rng) for rows in folds]
        rows = np.concatenate([fold[trial.rows] for fold, trial in zip(folds, tried, strict=True)])
        exact = np.vstack([trial.exact for trial in tried])
        readiness(model, tried, Scored.at(outcome[rows], exact, np.full(2, 0.5)))
    print(f"A study's hardware figures for 300 rows: {process_time() - start:.2f} core-seconds. Target: 2")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (layout, mitigation, ibm, billing, study)}
    quantum = {name: clone(entry.estimator) for name, entry in CATALOGUES["classes"].items() if entry.kind == "quantum"}
    fitted = {name: model.set_params(random_state=0).fit(X[TRAINING], Y[TRAINING]) for name, model in quantum.items()}
    for chosen in sys.argv[1:] or sections:
        sections[chosen](fitted)

"""Made-up patients, and the saved models that every later qohort must still open.

`python tests/support/stored_models.py` writes the files of the present format version, until that is released.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

import qohort
from qohort.predictors.storage.format import VERSION

STORED = Path(__file__).parents[1] / "predictors" / "stored"
RELEASED = 1
"""The files of the versions up to this one are never written again."""
VISITS = ["visit_1", "visit_2", "visit_3"]


def made_up_patients(n_rows, seed):
    random = np.random.default_rng(seed)
    age, ward = random.integers(30, 90, n_rows), random.choice(["east", "north", "west"], n_rows)
    marker = random.lognormal(0, 0.5, n_rows).round(2)
    log_odds = (age - 62) / 10 + np.log(marker) + (ward == "north")
    return pd.DataFrame(
        {
            "MRN": [f"{seed}{number:05}" for number in range(n_rows)],
            "age": age,
            "marker": np.where(np.arange(n_rows) % 9 == 4, np.nan, marker),
            "ward": ward,
            "smoker": random.choice(["no", "yes"], n_rows),
            **{name: random.normal(5, 1, n_rows).round(1) for name in VISITS},
            "status": np.where(log_odds > random.logistic(size=n_rows), "dead", "alive"),
        }
    )


def risks(model, patients_file):
    """A study's model reads the file itself; an estimator takes the visits as numbers."""
    source = patients_file if isinstance(model, qohort.Predictor) else pd.read_csv(patients_file)[VISITS]
    if isinstance(model, qohort.Predictor) and not model.labels:
        return model.predict(source).prediction_high.tolist()
    return model.predict_proba(source)[:, 1].tolist()


def models():
    table = made_up_patients(40, 0)
    pipeline = make_pipeline(
        qohort.GapImputer(),
        qohort.SkewCorrector(),
        qohort.VisitChanges(),
        qohort.PhenotypeClusters(3),
        qohort.PhenotypeGame(("I", "X")),
        qohort.SwarmSelector(n_features_to_select=2, max_subsets=4, random_state=0),
        qohort.ClassicalClassifier(random_state=0),
    )
    study = qohort.study(table, "status", folds=2, repeats=1, twins=False, jobs=1)
    return study.models | {"pipeline": pipeline.fit(table[VISITS], table.status)}


def models_of_other_outcomes():
    table, options = made_up_patients(40, 0), {"folds": 2, "repeats": 1, "twins": False, "jobs": 1}
    days = np.random.default_rng(1).integers(1, 700, 40)
    followed = table.assign(days=days, status=table.status.mask(table.index < 8, "moved on"))
    outcome = {"time": "days", "horizon": 300, "positive": "dead", "competing": "moved on"}
    studies = {
        "survival": qohort.study(followed, "status", **outcome, **options),
        "continuous": qohort.study(table.assign(stay=table.age / 9 + days / 200), "stay", drop="status", **options),
    }
    return {f"{kind}-{name}": model for kind, study in studies.items() for name, model in study.models.items()}


def write(fitted, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    made_up_patients(6, 2).to_csv(folder / "patients.csv", index=False)
    for name, model in fitted.items():
        qohort.save(model, folder / f"{name}.qohort", save_patient_rows=True)
    expected = {name: risks(model, folder / "patients.csv") for name, model in fitted.items()}
    (folder / "risks.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    if VERSION <= RELEASED:
        raise SystemExit(f"Version {VERSION} is released, and its files never change. Raise VERSION.")
    write(models(), STORED / f"v{VERSION}")
    write(models_of_other_outcomes(), STORED / f"v{VERSION}-outcomes")

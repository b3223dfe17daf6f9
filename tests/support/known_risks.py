"""Simulated cohorts whose true risks are known, and how near a model comes to them.

`python tests/support/known_risks.py [MODEL,MODEL] [SEED]` prints each model's worst error in each cohort.
"""

import sys
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, rel_entr
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import qohort
from qohort.features.encoding import learn_encoding
from qohort.models.fitting.any_estimator import fit_estimator
from qohort.outcomes.classes import Classes
from qohort.runtime.quiet import quietly
from qohort.studies.catalogue import CATALOGUES

FEWEST_TO_SHOW = 50
N_NEW = 20_000


@dataclass
class Cohort:
    table: pd.DataFrame
    risk: np.ndarray
    kinds: np.ndarray
    """Patients of one kind have like values and like risks."""
    y: np.ndarray = None
    patients: np.ndarray = None


def ordinary(rng, n):
    return pd.DataFrame({"age": rng.normal(60, 10, n).round(), "bmi": rng.normal(27, 4, n).round(1)})


def rare_high_value(rng, n=4000):
    high = rng.random(n) < 0.035
    troponin = np.where(high, rng.lognormal(7, 0.7, n), rng.lognormal(2, 0.6, n)).round(1)
    kinds = np.digitize(troponin, [4, 8, 15, 24, 100, 1100])
    return Cohort(ordinary(rng, n).assign(troponin=troponin), np.where(high, 0.85, 0.05), kinds)


def rare_low_value(rng, n=3000):
    low = rng.random(n) < 0.03
    platelets = np.where(low, rng.uniform(5, 40, n), rng.normal(260, 50, n)).round()
    kinds = np.digitize(platelets, [60, 165, 220, 300, 350])
    return Cohort(ordinary(rng, n).assign(platelets=platelets), np.where(low, 0.85, 0.1), kinds)


def many_categories(rng, n=4000):
    shares = np.r_[np.ones(30), np.full(10, 0.7)]
    diagnosis = rng.choice(40, n, p=shares / shares.sum())
    table = ordinary(rng, n).assign(diagnosis=pd.Categorical.from_codes(diagnosis, [f"d{k}" for k in range(40)]))
    return Cohort(table, np.where(diagnosis == 39, 0.9, 0.08), diagnosis)


def rare_sign(rng, n=3000):
    sign = rng.random(n) < 0.02
    table = ordinary(rng, n).assign(sign=1.0 * sign, **{f"lab{k}": rng.normal(size=n) for k in range(7)})
    risk = np.where(sign, 0.9, expit(-2.5 + 0.05 * (table.age - 60)))
    return Cohort(table, risk, np.where(sign, -1, np.digitize(table.age, [50, 60, 70])))


def informative_gaps(rng, n=2000):
    """Lactate is measured in the sick."""
    measured = rng.random(n) < 0.3
    lactate = np.where(measured, rng.lognormal(0.7, 0.5, n).round(1), np.nan)
    risk = np.where(measured, expit(2.5 * (np.log(lactate) - 0.7)), 0.05)
    return Cohort(ordinary(rng, n).assign(lactate=lactate), risk, np.digitize(lactate, [1.4, 2, 3, 1000]))


def imbalance(rng, n=4000):
    table = ordinary(rng, n)
    risk = expit(-4.8 + 0.15 * (table.age.to_numpy() - 60))
    return Cohort(table, risk, np.digitize(table.age, [50, 60, 70, 78]))


def interaction(rng, n=2000):
    """The drug protects the young and harms the old."""
    table = ordinary(rng, n).assign(drug=1.0 * (rng.random(n) < 0.5))
    risk = expit(-0.8 + (2 * table.drug - 1) * (table.age - 60) / 9).to_numpy()
    return Cohort(table, risk, 10 * table.drug.to_numpy() + np.digitize(table.age, [50, 60, 70]))


def more_visits_of_cases(rng, n=1200):
    """A row's risk has three times its patient's odds."""
    table = ordinary(rng, n)
    log_odds = -1.5 + (table.age.to_numpy() - 60) / 8
    y = rng.random(n) < expit(log_odds)
    patients = np.repeat(np.arange(n), np.where(y, 3, 1))
    visits = table.iloc[patients].assign(pulse=rng.normal(75, 9, len(patients)))
    kinds = np.digitize(visits.age, [50, 60, 70])
    return Cohort(visits, expit(log_odds + np.log(3))[patients], kinds, 1 * y[patients], patients)


COHORTS = {
    make.__name__: make
    for make in (
        *(rare_high_value, rare_low_value, many_categories, rare_sign),
        *(informative_gaps, imbalance, interaction, more_visits_of_cases),
    )
}

PUBLISHED_TRAINING = {"n_members": 1, "max_epochs": 100, "alpha": 0.0}
TEXTBOOK = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "spline": make_pipeline(SplineTransformer(), LogisticRegression()),
    "tree": DecisionTreeClassifier(min_samples_leaf=20),
    "forest": RandomForestClassifier(),
    "boosting": HistGradientBoostingClassifier(),
    "svm": make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), cv=3, ensemble=False)),
    "mlp": make_pipeline(StandardScaler(), MLPClassifier(max_iter=100)),
    "multi-vqc": qohort.MultiVQCClassifier(projection="pca", rescale=False, patience=5, **PUBLISHED_TRAINING),
    "qcnn": qohort.QCNNClassifier("zz", feature_range=(0, 1), **PUBLISHED_TRAINING),
    "hamiltonian-search": qohort.HamiltonianSearchClassifier(1, encoding="full-turn"),
}
"""The libraries' defaults and the papers' settings. A kernel model's is the support vector machine."""
TEXTBOOK["kernel"] = TEXTBOOK["svm"]


@cache
def drawn(name, seed):
    """The training cohort and many new patients. A kind has just the events that its risks lead one to expect."""
    rng = np.random.default_rng(seed)
    training, new = COHORTS[name](rng), COHORTS[name](rng, N_NEW)
    if training.y is None:
        order = np.lexsort((rng.random(len(training.risk)), training.kinds))
        training.y = np.empty(len(order), int)
        training.y[order] = np.diff(np.floor(np.cumsum(np.r_[rng.random(), training.risk[order]])))
    return training, new


def errors(estimator, name, seed=0):
    """The worst error in the risk of a kind that 50 training patients show, and the log loss above the truth's."""
    training, new = drawn(name, seed)
    encoding = learn_encoding(training.table, training.patients)
    with quietly():
        model = fit_estimator(
            estimator, encoding.frame(training.table), Classes.numbered(training.y), training.patients, seed
        )
    risk = model.predict_proba(encoding.frame(new.table))[:, 1].clip(0.001, 0.999)
    kinds, sizes = np.unique(training.kinds, return_counts=True)
    worst = max(abs(np.mean((risk - new.risk)[new.kinds == kind])) for kind in kinds[sizes >= FEWEST_TO_SHOW])
    return worst, np.mean(rel_entr(new.risk, risk) + rel_entr(1 - new.risk, 1 - risk))


if __name__ == "__main__":
    models = sys.argv[1].split(",") if len(sys.argv) > 1 else list(CATALOGUES["classes"])
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    print("Worst error, and excess log loss:", *COHORTS)
    for model in models:
        for version, estimator in (
            (model, CATALOGUES["classes"][model].estimator),
            ("  textbook", TEXTBOOK.get(model)),
        ):
            if estimator is not None:
                cells = ("{:.2f} {:.3f}".format(*errors(estimator, name, seed)) for name in COHORTS)
                print(f"{version:20}", *cells, sep="  ", flush=True)

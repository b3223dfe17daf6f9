import json
from dataclasses import replace

import pandas as pd
import patients
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline

import qohort
from qohort import (
    ClassicalClassifier,
    HamiltonianClassifier,
    InputError,
    ModelSpec,
    QCNNClassifier,
    SelectingClassifier,
    SwarmSelector,
)
from qohort.estimators.parameters import one_of
from qohort.features.scaling import Projection
from qohort.models.classical.families import FAMILIES, Family
from qohort.models.classical.portable.steps import Margins
from qohort.studies.catalogue import CATALOGUES
from qohort.studies.declaring import declared

X, y = patients.interacting(300)
TABLE = pd.DataFrame(X).add_prefix("x").assign(outcome=y)
SELECTOR = SwarmSelector(QCNNClassifier())
PIPED = Pipeline([("model", HamiltonianClassifier())])


def study(*models, **options):
    return qohort.study(TABLE, "outcome", models=models, repeats=1, jobs=1, **options)


class Entangling(GaussianNB):
    def __init__(self, entangle=True):
        super().__init__()
        self.entangle = entangle


@pytest.mark.parametrize(
    ("estimator", "kind", "has_twin"),
    [
        (HamiltonianClassifier(), "quantum", True),
        (HamiltonianClassifier(entangle=False), "quantum", False),
        (GridSearchCV(PIPED, {"model__max_interactions": [1, 2]}), "quantum", True),
        (SelectingClassifier(SELECTOR, ClassicalClassifier()), "classical", False),
        (SelectingClassifier(SELECTOR, LogisticRegression()), "own", False),
        (make_pipeline(SELECTOR, LogisticRegression()), "own", False),
        (OneVsRestClassifier(HamiltonianClassifier()), "quantum", True),
        (BaggingClassifier(), "own", False),
        (Entangling(), "own", False),
        (VotingClassifier([("a", HamiltonianClassifier()), ("b", GaussianNB())]), "own", False),
        (GridSearchCV(PIPED, [{"model": [GaussianNB()]}]), "own", False),
        (GridSearchCV(PIPED, {"model__entangle": [False, True]}), "own", False),
    ],
)
def test_a_model_is_of_the_kind_of_what_makes_its_predictions(estimator, kind, has_twin):
    specification = declared("mine", estimator)
    assert (specification.kind, specification.twin is not None) == (kind, has_twin)


def test_a_twin_has_no_entanglement_in_its_selector_either():
    twin = CATALOGUES["classes"]["qcnn"].twin
    assert (twin.estimator.entangle, twin.selector.estimator.entangle) == (False, False)
    assert CATALOGUES["classes"]["qcnn"].estimator.estimator.entangle


def test_only_a_declared_model_is_in_the_sentence_on_quantum_against_classical():
    undeclared = study("hamiltonian", ("bayes", GaussianNB()))
    assert not any("classical" in sentence for sentence in undeclared.verdict)
    assert undeclared.leaderboard.kind["bayes"] == "own"
    against = study("hamiltonian", ModelSpec("bayes", GaussianNB(), "classical"))
    assert "hamiltonian beat the best classical model, bayes" in against.verdict[1]
    assert "tuned over eight settings" not in against.report.html


def test_a_users_quantum_model_has_its_twin_title_and_colour(tmp_path):
    plain = HamiltonianClassifier(entangle=False)
    vote = VotingClassifier([("only", HamiltonianClassifier())], voting="soft")
    mine = ModelSpec("mine", vote, "quantum", title="my circuit", twin=plain, colour="#123456")
    result = study(mine, ModelSpec("kept back", ClassicalClassifier(), "classical", save=False), out=tmp_path)
    assert "mine beat the best classical model" in result.verdict[1]
    assert "entanglement helped mine" in result.verdict[2]
    assert "my circuit" in result.report.html
    assert "#123456" in result.report.figures["roc"]
    assert result.unsaved.keys() == {"mine", "kept back"}
    assert not list((tmp_path / "models").iterdir())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "hybrid"}, "kind of mine"),
        ({"twin": GaussianNB()}, "Only a quantum model"),
        ({"colour": "red; position: fixed"}, "colour of mine"),
        ({"kind": "quantum", "twin": "no"}, "scikit-learn classifier"),
        ({"name": "baseline"}, "cannot name a model"),
    ],
)
def test_a_mistaken_specification_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        study(replace(ModelSpec("mine", GaussianNB()), **fields))


def as_arrays(model):
    return Margins((Projection(model.coef_.T, model.intercept_),))


@pytest.mark.parametrize(
    ("saving", "reason"),
    [
        ({}, "cannot write a LinearDiscriminantAnalysis"),
        ({"portable": lambda model: model.renamed_in_a_new_version}, "AttributeError"),
        ({"portable": as_arrays}, None),
    ],
)
def test_a_baseline_is_one_entry_and_is_reported_if_it_cannot_be_stored(saving, reason, monkeypatch, tmp_path):
    def build(workload, shrinkage):
        return LinearDiscriminantAnalysis("lsqr", shrinkage)

    family = Family("discriminant", "#123456", "dashed", build, ParameterGrid({"shrinkage": [0.1, 0.5]}), **saving)
    monkeypatch.setitem(FAMILIES, "lda", family)
    monkeypatch.setitem(ClassicalClassifier._rules, "family", one_of(*FAMILIES))
    result = study(("lda", ClassicalClassifier("lda")), out=tmp_path)
    unsaved = json.loads((tmp_path / "results.json").read_text())["unsaved"]
    assert result.leaderboard.status.item() == "finished"
    if reason:
        assert reason in unsaved["lda"]
    else:
        loaded = qohort.load(tmp_path / "models" / "lda.qohort")
        assert loaded.predict_proba(TABLE) == pytest.approx(result.models["lda"].predict_proba(TABLE))

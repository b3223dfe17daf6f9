import dataclasses
import hashlib
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from stored_models import STORED, VISITS, made_up_patients, risks

import qohort
from qohort import InputError
from qohort.predictors.storage.format import RECORDS, VERSION
from qohort.predictors.storage.reading import Reader
from qohort.predictors.storage.writing import Writer
from qohort.studies.catalogue import CATALOGUES

EXPORTS = [getattr(qohort, name) for name in qohort.__all__]
ESTIMATORS = [kind for kind in EXPORTS if isinstance(kind, type) and issubclass(kind, BaseEstimator)]
QUICK = {"max_epochs": 2, "max_trials": 20, "n_features_to_select": 2, "n_init": 2, "random_state": 0}
TABLE = made_up_patients(40, 0)
X, y = TABLE[VISITS], TABLE.status
VQC = STORED / f"v{VERSION}" / "multi-vqc.qohort"


def quick(kind):
    if (form := kind.__name__.removeprefix("Selecting")) != kind.__name__:
        return kind(quick(qohort.SwarmSelector), quick(getattr(qohort, f"QCNN{form}")), random_state=0)
    return kind(**{name: value for name, value in QUICK.items() if name in kind().get_params()})


def outcome_for(kind):
    if hasattr(kind, "predict_risk"):
        return qohort.events_and_times(np.arange(len(X)) % 3, TABLE.age)
    return TABLE.age + 0.5 if hasattr(kind, "predict_interval") else y


def outputs(model):
    if hasattr(model, "predict_risk"):
        return model.predict_risk(X + 0.3, [40, 70])
    methods = (getattr(model, name, None) for name in ("predict_proba", "predict_interval", "transform"))
    return next(filter(None, methods))(X + 0.3)


def reloaded(model, folder, name="model.qohort"):
    return qohort.load(qohort.save(model, folder / name, save_patient_rows=True))


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_every_estimator_comes_back_as_it_was(kind, tmp_path):
    model = quick(kind).fit(X, outcome_for(kind))
    loaded = reloaded(model, tmp_path)
    assert (type(loaded), repr(loaded), vars(loaded).keys()) == (kind, repr(model), vars(model).keys())
    np.testing.assert_allclose(outputs(loaded), outputs(model), rtol=0, atol=1e-12)
    np.testing.assert_array_equal(outputs(reloaded(loaded, tmp_path, "again.qohort")), outputs(loaded))


@pytest.mark.parametrize("kind", [qohort.ClassicalRegressor, qohort.ClassicalSurvival])
def test_every_classical_family_of_the_other_outcomes_comes_back_as_arrays(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("qohort.models.classical.model.inner_folds", lambda *_: [])  # tuning takes the time
    for family in kind._families:
        model = kind(family, random_state=0).fit(X, outcome_for(kind))
        np.testing.assert_allclose(outputs(reloaded(model, tmp_path, family)), outputs(model), rtol=0, atol=1e-8)


def test_the_training_history_is_saved(tmp_path):
    model = qohort.MultiVQCClassifier(n_members=2, random_state=0).fit(X, y)
    loaded = reloaded(model, tmp_path)
    assert len(loaded.loss_curve_) > 20
    for name in ("loss_curve_", "validation_loss_curve_", "validation_accuracy_curve_", "stop_reason_"):
        assert getattr(loaded, name) == getattr(model, name)


def test_a_pipeline_keeps_its_labels_and_output_format_and_can_be_refitted(tmp_path):
    model = make_pipeline(qohort.VisitChanges(), qohort.ClassicalClassifier(random_state=0))
    loaded = reloaded(model.set_output(transform="pandas").fit(X, y), tmp_path)
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    assert isinstance(loaded[0].transform(X), pd.DataFrame)
    np.testing.assert_array_equal(outputs(clone(loaded).fit(X, y)), outputs(model))


def risks_in(folder):
    return json.loads((folder / "risks.json").read_text())


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.qohort")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_files_of_every_version_give_their_risks_and_can_be_saved_again(path, tmp_path):
    model, wanted = qohort.load(path), risks_in(path.parent)[path.stem]
    for opened in model, reloaded(model, tmp_path):
        np.testing.assert_allclose(risks(opened, path.with_name("patients.csv")), wanted, rtol=0, atol=1e-12)


def test_the_present_version_has_a_file_for_every_model():
    stored = {path.stem for path in (STORED / f"v{VERSION}").glob("*.qohort")}
    assert stored >= CATALOGUES["classes"].keys(), "run tests/support/stored_models.py"


@pytest.mark.parametrize(("folder", "digest"), [("v1", "bc0ec8e91895c2fe"), ("v1-estimators", "cc7a0e02db37cc98")])
def test_the_files_of_a_released_version_never_change(folder, digest):
    files = sorted((STORED / folder).iterdir(), key=lambda path: path.name)
    contents = (path.read_bytes() if path.suffix == ".qohort" else path.read_text().encode() for path in files)
    assert hashlib.sha256(b"".join(contents)).hexdigest()[:16] == digest


def test_version_1_opens_whole():
    study_model, searched, piped = (
        qohort.load(STORED / name)
        for name in ("v1/multi-vqc.qohort", "v1-estimators/searched-vqc.qohort", "v1-estimators/imputed.qohort")
    )
    assert 0 <= study_model.auroc.low < study_model.auroc.estimate <= study_model.auroc.high <= 1
    assert study_model.estimator.n_iter_ == len(study_model.estimator.loss_curve_) > 1
    assert searched.classes_.tolist() == ["east", "north", "west"]
    assert searched.feature_names_in_.tolist() == VISITS
    assert [design["encoding"] for design in searched.search_results_] == ["x", "y"]
    assert piped[0].holds_patient_rows
    assert isinstance(piped[0].transform(X), pd.DataFrame)


def test_renaming_an_attribute_breaks_no_file(monkeypatch):
    renamed = qohort.HamiltonianClassifier._stored | {"terms": "coefficients_"}
    monkeypatch.setattr(qohort.HamiltonianClassifier, "_stored", renamed)
    monkeypatch.setattr(
        qohort.HamiltonianClassifier, "terms_", property(lambda self: self.coefficients_), raising=False
    )
    for folder in STORED / "v1", STORED / f"v{VERSION}":
        model = qohort.load(folder / "hamiltonian.qohort")
        assert "terms_" not in vars(model.estimator)
        assert risks(model, folder / "patients.csv") == pytest.approx(risks_in(folder)["hamiltonian"], abs=1e-12)


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_stores_every_field(name):
    layout = RECORDS[name]
    assert set(layout.attributes.values()) == {field.name for field in dataclasses.fields(layout.kind)}


PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda parts: st.lists(parts) | st.lists(parts).map(tuple) | st.dictionaries(st.integers() | st.text(), parts),
    max_leaves=8,
)


@given(PLAIN)
def test_plain_values_survive_strict_json(value):
    text = json.dumps(Writer().write(value), allow_nan=False)
    assert repr(Reader([].__getitem__).read(json.loads(text))) == repr(value)


class Subclass(qohort.VisitChanges):
    pass


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (LogisticRegression(), "a LogisticRegression, and only qohort's own"),
        (make_pipeline(StandardScaler(), qohort.ClassicalClassifier()), "a StandardScaler"),
        (Subclass(), "a Subclass"),
        (qohort.ClassicalClassifier("svm"), "patients' rows.*save_patient_rows=True"),
    ],
)
def test_what_is_not_saved_says_why_and_leaves_no_file(model, reason, tmp_path):
    with pytest.raises(InputError, match=reason):
        qohort.save(model.fit(X, y), tmp_path / "model.qohort")
    assert not list(tmp_path.iterdir())


def test_rows_deep_inside_a_pipeline_are_saved_only_on_request(tmp_path):
    model = make_pipeline(qohort.GapImputer(), qohort.ClassicalClassifier()).fit(X.mask(X > 6), y)
    with pytest.raises(InputError, match="patients' rows"):
        qohort.save(model, tmp_path / "model.qohort")
    np.testing.assert_allclose(outputs(reloaded(model, tmp_path)), outputs(model), rtol=0, atol=1e-12)


def test_saving_needs_a_fitted_model_and_a_free_place(tmp_path):
    path, model = tmp_path / "model.qohort", qohort.VisitChanges()
    with pytest.raises(InputError, match="not a fitted estimator"):
        qohort.save(model, path)
    first = qohort.save(model.fit(X), path).read_bytes()
    with pytest.raises(InputError, match="already exists"):
        qohort.save(model, path)
    assert qohort.save(model, path, overwrite=True).read_bytes() == first


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_or_a_changed_byte_is_an_error_or_changes_nothing(tmp_path_factory, share, cut):
    whole, path = VQC.read_bytes(), tmp_path_factory.getbasetemp() / "damaged.qohort"
    at, patients = int(share * len(whole)), VQC.with_name("patients.csv")
    path.write_bytes(whole[:at] if cut else whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
    try:
        assert risks(qohort.load(path), patients) == risks(qohort.load(VQC), patients)
    except InputError as error:
        assert "damaged or cut off" in str(error)


def edited(source, folder, edit):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(folder / "edited.qohort", "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(name, old.read(name)))
    return folder / "edited.qohort"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("multi-vqc", f'"version": {VERSION}', '"version": 99', r"newer format \(version 99\).*Upgrade"),
        ("multi-vqc", '"record": "dense"', '"record": "pathlib.Path"', "unknown content"),
        ("multi-vqc", '"gate": "ry"', '"gate": "swirl"', "no gate 'swirl'"),
        ("multi-vqc", '"qubits": [0]', '"qubits": [9]', "does not fit"),
        ("multi-vqc", '[0, "Z"]', '[-1, "Z"]', "from 0 up"),
        ("multi-vqc", '"width": 4', '"width": 4.0', "cannot be this float"),
        ("multi-vqc", '"index": 0', '"index": 700', "inputs"),
        ("logistic", '"best_params"', '"predict_proba"', "no such state"),
        ("logistic", '"kind": "number"', '"kind": "colour"', "cannot be this str"),
    ],
)
def test_an_edited_document_is_refused(name, old, new, message, tmp_path):
    path = edited(VQC.with_stem(name), tmp_path, lambda _, content: content.replace(old.encode(), new.encode(), 1))
    with pytest.raises(InputError, match=message):
        qohort.load(path)


def test_an_array_of_python_objects_is_not_unpickled(tmp_path):
    np.save(objects := io.BytesIO(), np.array([{}], object))
    path = edited(VQC, tmp_path, lambda name, content: objects.getvalue() if ".npy" in name else content)
    with pytest.raises(InputError, match="allow_pickle=False"):
        qohort.load(path)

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
from qohort.predictors.storage.file import VERSION
from qohort.predictors.storage.reading import Reader
from qohort.predictors.storage.writing import Writer
from qohort.studies.catalogue import CATALOGUE

EXPORTS = [getattr(qohort, name) for name in qohort.__all__]
ESTIMATORS = [kind for kind in EXPORTS if isinstance(kind, type) and issubclass(kind, BaseEstimator)]
QUICK = {"max_epochs": 2, "max_trials": 20, "n_features_to_select": 2, "n_init": 2, "random_state": 0}
TABLE = made_up_patients(40, 0)
X, y = TABLE[VISITS], TABLE.status
VQC = STORED / "v1" / "multi-vqc.qohort"


def quick(kind):
    if kind is qohort.SelectingClassifier:
        return kind(quick(qohort.SwarmSelector), quick(qohort.QCNNClassifier), random_state=0)
    return kind(**{name: value for name, value in QUICK.items() if name in kind().get_params()})


def outputs(model):
    return (model.predict_proba if hasattr(model, "predict_proba") else model.transform)(X + 0.3)


def reloaded(model, folder, name="model.qohort"):
    return qohort.load(qohort.save(model, folder / name, save_patient_rows=True))


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_every_estimator_comes_back_as_it_was(kind, tmp_path):
    model = quick(kind).fit(X, y)
    loaded = reloaded(model, tmp_path)
    assert (type(loaded), repr(loaded), vars(loaded).keys()) == (kind, repr(model), vars(model).keys())
    np.testing.assert_allclose(outputs(loaded), outputs(model), rtol=0, atol=1e-12)
    np.testing.assert_array_equal(outputs(reloaded(loaded, tmp_path, "again.qohort")), outputs(loaded))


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


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_files_of_every_version_give_their_risks(version):
    folder = STORED / f"v{version}"
    expected = json.loads((folder / "risks.json").read_text())
    assert version < VERSION or expected.keys() >= CATALOGUE.keys(), "run tests/support/stored_models.py"
    for name, wanted in expected.items():
        found = risks(qohort.load(folder / f"{name}.qohort"), folder / "patients.csv")
        np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-10, err_msg=name)  # processors differ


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
        ("multi-vqc", '"version": 1', '"version": 99', r"newer format \(version 99\).*Upgrade"),
        ("multi-vqc", '"record": "dense"', '"record": "pathlib.Path"', "unknown content"),
        ("multi-vqc", '"gate": "ry"', '"gate": "swirl"', "no gate 'swirl'"),
        ("multi-vqc", '"qubits": [0]', '"qubits": [9]', "does not fit"),
        ("multi-vqc", '[0, "Z"]', '[-1, "Z"]', "from 0 up"),
        ("multi-vqc", '"width": 4', '"width": 4.0', "cannot be this float"),
        ("multi-vqc", '"index": 0', '"index": 700', "inputs"),
        ("logistic", '"steps_"', '"predict_proba"', "is a method"),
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

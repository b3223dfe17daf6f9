"""`qohort.export`, `to_qiskit` and `to_pennylane`: a fitted quantum model for other software."""

from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from qohort.devices.export.description import Describer
from qohort.devices.extra import needing_extra
from qohort.devices.recipes import holds_patient_rows, recipe_of, runs_of
from qohort.errors import InputError
from qohort.models.forms import Classifier, Regressor, Survival
from qohort.models.recipe import Recipe
from qohort.predictors.predictor import Predictor
from qohort.predictors.storage.file import load
from qohort.runtime.folders import ResultFolder
from qohort.runtime.outputs import AnyPath, files_among, plain, write_json
from qohort.tables.codebook import Entry

FORMAT, VERSION = "qohort export", 1

_FROM_TABLE = """\
1. x has an entry for each of `features`, from the patient's value in its `column`:
   - With a `category`: 1 if the value is that category and 0 if it is another. A missing value gives `fill`,
     as does one that is not among the column's `categories` in `columns`.
   - With a `fill` alone: the number, or `fill` if it is missing. Yes is 1 and no is 0, and a date is its
     days since 1970.
   - With neither: 1 if the value is missing, else 0.
   The values under `missing` count as missing, but in a tick box blank is no. First apply a column's `recode`,
   and then its `cuts`, each of which starts the next of its `groups`."""
_DECISION = """
4. Of two `labels`, the second is predicted if its probability is at least its entry in `thresholds`. Of more,
   the one with the highest ratio of probability to threshold."""
_OF_CLASSES = "3. The softmax of the last y is the probability of each of `labels`."
_OF_A_TIME = """\
3. The last y has an entry for the event and then for each competing cause. Over the stretch that ends at
   `hazards.times[j]`, cause k has the hazard h[k] = exp(y[k]) × (`hazards.cumulative[k][j]` less the entry before, or
   less 0). Of those who enter a stretch free of any event, the share (1 − exp(−Σh)) × h[0] / Σh have the event in it.
   The risk is the sum of these over the stretches up to the time wanted, which in a study is `horizon`. Interpolate
   `cumulative` linearly for a time between two, and give no risk past the last."""
_OF_A_MEASUREMENT = """\
3. The prediction is the last y, or `interval.floor` if that is given and higher. With s the larger of
   `least_spread` and `spread_at_zero` + `spread_slope` × the prediction, its 95% interval runs from `below` × s to
   `above` × s around it, and not below the floor."""
_GUIDE = """\
# A model exported by qohort

`model.json` and the OpenQASM 3 files hold the whole model. For one patient, counting from 0:

{start}
2. Apply each of `steps` in turn to x. Its result y is the next step's x.
{ending}

Each circuit holds its trained weights, takes the patient's angles as inputs, and measures nothing.

| `kind` of step | Result |
|---|---|
{kinds}
"""


def _opened(model: Any) -> tuple[Any, Any, Recipe]:
    model = load(model) if isinstance(model, str | PathLike) else model
    estimator = model.estimator if isinstance(model, Predictor) else model
    return model, estimator, recipe_of(estimator)


def export(model: Any, out: AnyPath, *, overwrite: bool = False, save_patient_rows: bool = False) -> Path:
    """Writes a fitted quantum model's circuits as OpenQASM 3, and its classical steps as `model.json`.

    Parameters
    ----------
    model : a study's model, an estimator, or the file of either.
    out : the folder to write.
    overwrite : whether to replace an earlier export there.
    save_patient_rows : a kernel model holds its training patients' values, so it is written only with this.
    """
    results = ResultFolder(out, "export", overwrite, files_among(model))
    results.require_free()
    model, estimator, recipe = _opened(model)
    reads_tables = isinstance(model, Predictor)
    personal = holds_patient_rows(estimator) or (reads_tables and model.holds_patient_rows)
    if personal and not save_patient_rows:
        raise InputError(
            "This model holds values or identifiers of its training patients, and so would its export. "
            "--save-patient-rows (in Python, save_patient_rows=True) writes it with them."
        )
    describer = Describer()
    document = {"format": FORMAT, "version": VERSION, "holds_patient_rows": personal}
    document |= _table_ends(model) if reads_tables else _number_ends(model)
    ending, of_form = _ending(estimator)
    document |= of_form
    document["steps"] = describer.describe(recipe)
    guide = _GUIDE.format(
        start=_FROM_TABLE if reads_tables else "1. x is the patient's numbers, in the order of `features`.",
        ending=ending + (_DECISION if "thresholds" in document else ""),
        kinds="\n".join(f"| `{kind}` | {meaning} |" for kind, meaning in describer.meanings.items()),
    )
    with results.draft() as folder:
        write_json(document, folder / "model.json")
        (folder / "README.md").write_text(guide, "utf-8")
        (folder / "circuits").mkdir()
        for name, text in describer.files.items():
            (folder / name).write_text(text, "utf-8")
    return Path(out)


def _ending(estimator: Any) -> tuple[str, dict[str, Any]]:
    """What follows the scores, in words and in numbers."""
    if isinstance(estimator, Survival):
        return _OF_A_TIME, {"hazards": plain(asdict(estimator.hazards_))}
    if isinstance(estimator, Regressor):
        return _OF_A_MEASUREMENT, {"interval": plain(asdict(estimator.interval_))}
    return _OF_CLASSES, {}


def _column(entry: Entry) -> dict[str, Any]:
    assert entry.column is not None
    edits = {"recode": dict(entry.edits.recode), "cuts": entry.edits.cuts, "groups": entry.edits.groups}
    described = {"name": entry.name, "kind": entry.column.kind, "categories": entry.column.categories}
    return described | {key: edit for key, edit in edits.items() if edit}


def _table_ends(model: Predictor) -> dict[str, Any]:
    predictors = model.codebook.with_role("predictor")
    decision = {"labels": model.labels, "thresholds": model.thresholds.tolist()} if model.labels else {}
    return {
        **decision,
        **({} if model.horizon is None else {"horizon": model.horizon}),
        "columns": [_column(entry) for entry in predictors],
        "missing": {entry.name: entry.edits.missing for entry in predictors if entry.edits.missing},
        "features": list(map(asdict, model.encoding.features)),
    }


def _number_ends(estimator: Any) -> dict[str, Any]:
    names = getattr(estimator, "feature_names_in_", range(estimator.n_features_in_))
    labels = {"labels": list(map(str, estimator.classes_))} if isinstance(estimator, Classifier) else {}
    return labels | {"features": list(names)}


def to_qiskit(model: Any) -> list[tuple[Any, list]]:
    """Each circuit of `export` as a `QuantumCircuit` with its inputs as parameters, and its `SparsePauliOp`s.

    Parameters
    ----------
    model : a study's model, an estimator, or the file of either.
    """
    with needing_extra():
        from qohort.devices.export.qiskit_objects import qiskit_circuit, qiskit_observable

    return [
        (
            qiskit_circuit(run.circuit, run.weights),
            [qiskit_observable(o, run.circuit.n_qubits) for o in run.observables],
        )
        for run in runs_of(_opened(model)[2])
    ]


def to_pennylane(model: Any, device: Any = "default.qubit") -> list[Any]:
    """Each circuit of `export` as a `QNode` from its inputs, or rows of them, to its expectations.

    Parameters
    ----------
    model : a study's model, an estimator, or the file of either.
    device : a PennyLane device, or its name.
    """
    with needing_extra():
        from qohort.devices.export.pennylane_objects import qnode

    return [qnode(run, device) for run in runs_of(_opened(model)[2])]

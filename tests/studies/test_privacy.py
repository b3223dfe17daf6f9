"""Distinctive values are planted in a table, and every byte of every output is searched for them."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn.pipeline import make_pipeline

import qohort
from qohort.outcomes.privacy import blended_ends, blended_quantiles, bounds, withheld

N_PATIENTS, VISITS = 60, 6
SURNAMES = [a + b + "wick" for a in ("Zor", "Quin", "Vex", "Mab", "Tul", "Hax") for b in "abdefghilm"]
WORDS = [*SURNAMES, "Erdheim-Chester", "Kuru", "Stronsay"]


def planted():
    rng = np.random.default_rng(0)
    own = pd.DataFrame({"mrn": rng.choice(np.arange(31_000_000, 39_000_000), N_PATIENTS, replace=False)})
    own["surname"] = SURNAMES
    own["height"] = rng.normal(170, 10, N_PATIENTS).round(7)
    own["diagnosis"] = ["Erdheim-Chester", *rng.choice(["asthma", "copd"], N_PATIENTS - 1)]
    own["clinic"] = [*rng.choice(["north", "south"], N_PATIENTS - 1), "Stronsay"]
    own["cause"] = np.where(rng.logistic(size=N_PATIENTS) < (own.height - 170) / 9, "stroke", "none")
    own.loc[5, "cause"] = "Kuru"
    table = own.loc[own.index.repeat(VISITS)].reset_index(drop=True)
    table["ferritin"] = rng.lognormal(4, 1, len(table)).round(7)
    table["seldom"] = np.where(table.index < VISITS, 123.4567891, np.nan)
    table["dose"] = np.where(table.index // VISITS == 7, 987.6543219, 0)
    return table.assign(ferritin=table.ferritin.mask(table.index % 9 == 0))


TABLE = planted()
VALUES = np.unique(TABLE[["mrn", "height", "ferritin", "seldom", "dose"]].replace(0, np.nan).melt().value.dropna())


def contents(folder):
    for file in (path for path in folder.rglob("*") if path.is_file()):
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                yield from ((f"{file.name}/{name}", archive.read(name)) for name in archive.namelist())
        else:
            yield file.name, file.read_bytes()


def found_in(name, content):
    text = content.decode(errors="ignore")
    if name.endswith(".npy"):
        numbers = np.load(io.BytesIO(content)).astype(float).ravel()
    else:
        numbers = np.array(re.findall(r"\d+\.?\d*", re.sub(r"(?<=\d),(?=\d{3})", "", text)), float)
    nearest = VALUES[np.searchsorted(VALUES[:-1] / 2 + VALUES[1:] / 2, numbers)]
    return [word for word in WORDS if word in text] + numbers[np.isclose(numbers, nearest, 1e-9, 0)].tolist()


def leaks(folder):
    return {name: found for name, content in contents(folder) if (found := found_in(name, content))}


def test_the_search_finds_what_is_there(tmp_path):
    TABLE[:1].to_csv(tmp_path / "row.csv")
    np.savez(tmp_path / "row.npz", TABLE.height[:1])
    assert {name: len(found) for name, found in leaks(tmp_path).items()} == {"row.csv": 5, "row.npz/arr_0.npy": 1}


def test_no_output_holds_a_patients_value(tmp_path):
    reading = {"positive": "stroke", "patient": "mrn"}
    options = {"folds": 2, "repeats": 1, "twins": False, "jobs": 1, "subgroup": ["clinic", "height", "diagnosis"]}
    result = qohort.study(TABLE, "cause", out=tmp_path / "study", **reading, **options)
    assert set(result.unsaved) == {"kernel", "svm"}
    assert {"height", "ferritin", "diagnosis", "dose"} <= set(result.results["data"]["features"])
    validation = qohort.validate(result.models["logistic"], TABLE, out=tmp_path / "validation")
    assert validation.results["data"]["classes"] == result.results["data"]["classes"]
    (tmp_path / "validation/predictions.csv").unlink()  # it names each patient on purpose
    qohort.export(result.models["hamiltonian"], tmp_path / "export")
    checked = qohort.check(TABLE, "cause", write=tmp_path / "checked.toml", **reading)
    (tmp_path / "printed").write_text(f"{checked}{result}{validation}", "utf-8")
    numbers = TABLE[["height", "ferritin"]][2::VISITS]
    steps = make_pipeline(qohort.GapImputer(), qohort.SkewCorrector(), qohort.HamiltonianClassifier())
    qohort.save(steps.fit(numbers, TABLE.cause[2::VISITS] == "stroke"), tmp_path / "steps.qohort")
    assert leaks(tmp_path) == {}


@pytest.mark.parametrize("outcome", [{"target": "cause", "positive": "stroke", "time": "height"}, {"target": "height"}])
def test_nor_does_one_hold_a_patients_time_or_measurement(outcome, tmp_path):
    table = TABLE.assign(cause=TABLE.cause.where(TABLE.cause == "stroke", "censored"))
    options = {"models": "hamiltonian,spline", "folds": 2, "repeats": 1, "twins": False, "jobs": 1, "patient": "mrn"}
    horizon = {"horizon": round(TABLE.height.median())} if "time" in outcome else {}
    result = qohort.study(table, out=tmp_path / "study", **outcome, **horizon, **options)
    qohort.validate(result.models["spline"], table, out=tmp_path / "validation")
    qohort.export(result.models["hamiltonian"], tmp_path / "export")
    for folder in "study", "validation":
        (tmp_path / folder / "predictions.csv").unlink()  # it has each patient's outcome on purpose
    assert leaks(tmp_path) == {}


def test_a_personal_column_that_is_kept_is_described_nowhere(tmp_path):
    families = TABLE.assign(
        surname=np.array(SURNAMES)[
            TABLE.groupby("mrn").height.transform("first").rank(method="dense").astype(int) // 10
        ]
    )
    table = families.rename(columns={"mrn": "patient_id"}).assign(record_id=TABLE.mrn)
    options = {"models": "hamiltonian", "repeats": 1, "jobs": 1, "patient": "patient_id", "drop": "height"}
    result = qohort.study(table, "cause", positive="stroke", keep=["surname", "record_id"], out=tmp_path, **options)
    assert {"surname", "record_id"} <= set(result.results["data"]["features"])
    assert {"surname", "record_id"}.isdisjoint(line["column"] for line in result.results["cohort"])
    assert leaks(tmp_path) == {}


def test_copies_of_a_row_are_one_patient():
    table = TABLE.drop(columns=["mrn", "surname", "ferritin"]).assign(weight=TABLE.height.to_numpy()[::-1] / 2)
    assert (
        "Erdheim-Chester"
        not in qohort.check(table, "cause", positive="stroke").cohort.features.diagnosis.cat.categories
    )


def test_the_cohort_table_and_subgroups_withhold_what_a_subtraction_would_give():
    rng = np.random.default_rng(0)
    sizes = {("a", 0): 60, ("a", 1): 40, ("b", 0): 30, ("b", 1): 20, ("c", 0): 20, ("c", 1): 1}
    table = pd.DataFrame([key for key, size in sizes.items() for _ in range(size)], columns=["ward", "died"])
    table["age"] = rng.normal(60, 10, len(table))
    results = qohort.study(table, "died", subgroup="ward", models="hamiltonian", repeats=1, jobs=1).results
    counts = {line["category"]: [cell.get("count") for cell in line["cells"]] for line in results["cohort"][:3]}
    assert counts == {"a": [100, 60, 40], "b": [50, None, None], "c": [21, None, None]}
    subgroups = results["models"]["hamiltonian"]["subgroups"]["ward"]
    assert [subgroup["events"] for subgroup in subgroups.values()] == [40, None, None]
    assert "accuracy" in subgroups["a"] and "accuracy" not in subgroups["b"]


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(2, 4))
def test_no_small_cell_follows_from_the_totals(seed, n_rows, n_columns):
    """A linear program finds the least and the most that it could be."""
    counts = np.random.default_rng(seed).choice([0, 1, 3, 7, 20, 40, 90], (n_rows, n_columns))
    counts[:2, 0] += 20  # with a single line, the totals would be the cells
    counts[0] += 20
    hidden = withheld(counts).ravel()
    totals = np.vstack([np.kron(np.eye(n_rows), np.ones(n_columns)), np.tile(np.eye(n_columns), n_rows)])
    limits = [(0, None) if hide else (count, count) for count, hide in zip(counts.ravel(), hidden, strict=True)]
    for cell in np.eye(counts.size)[(counts.ravel() > 0) & (counts.ravel() < 5)]:
        least, most = (
            linprog(sign * cell, A_eq=totals, b_eq=totals @ counts.ravel(), bounds=limits).fun for sign in (1, -1)
        )
        assert -most - least >= 1


@given(st.integers(0, 10**6), st.integers(10, 80))
def test_blends_and_bounds_count_a_patients_repeats_once(seed, n_patients):
    values = np.random.default_rng(seed).lognormal(size=n_patients)
    patients = np.arange(n_patients).repeat(7)
    blends = blended_quantiles(values[patients, None], patients)[0]
    assert (blends[0], blends[-1]) == pytest.approx((np.sort(values)[:5].mean(), np.sort(values)[-5:].mean()))
    assert not np.isin(blends, values).any()
    low, high = bounds(values[patients], patients)
    assert low < values.min() < values.max() < high


def test_a_patient_with_many_like_visits_or_a_lone_value_sets_no_knot():
    rng = np.random.default_rng(0)
    patients = np.arange(100).repeat(6)
    weight = np.r_[187.3, rng.normal(75, 8, 99)][patients] + rng.normal(0, 0.05, 600)
    X = np.c_[weight, np.where(patients == 3, 437.25, 0)]
    blends, ends = blended_quantiles(X, patients), blended_ends(X, patients)
    assert blends[0].max() < 120 and ends[0, 1] > 250
    assert not blends[1].any() and ends[1].tolist() == [0, 500]


def test_a_share_that_is_withheld_from_a_validation_does_not_follow_from_the_others():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"ward": np.resize(list("abc"), 150), "age": rng.normal(60, 9, 150), "died": rng.integers(2, size=150)}
    )
    model = qohort.study(table, "died", models="hamiltonian", repeats=1, jobs=1).models["hamiltonian"]
    lines = qohort.validate(model, table[(table.ward != "c") | (table.index == 2)]).differences
    assert lines.query("column == 'ward'").new_mean.isna().sum() == 2


def test_an_event_under_another_name_is_not_taken_for_a_rare_value():
    model = qohort.study(TABLE, "cause", positive="stroke", models="hamiltonian", repeats=1, jobs=1).models[
        "hamiltonian"
    ]
    with pytest.raises(qohort.InputError, match="holds 'CVA'"):
        qohort.validate(
            model,
            TABLE.assign(
                cause=TABLE.cause.mask((TABLE.cause == "stroke") & (TABLE.index < 150), "CVA").replace("Kuru", "none")
            ),
        )

import numpy as np
import pytest
from reading import load_cohort

from qohort.errors import InputError


def relabelled(clinic, *labels):
    return clinic.assign(died=[labels[code] for code in clinic.died])


@pytest.mark.parametrize(
    "labels",
    [
        (0.0, 1.0),
        (-1, 1),
        (False, True),
        ("No", "Yes"),
        ("B", "M"),
        ("benign", "Malignant"),
        ("notckd", "ckd"),
        ("Alive", "Dead"),
        ("survivor", "non-survivor"),
        ("Survived", "Not survived"),
        ("normal", "abnormal"),
        ("tested_negative", "tested_positive"),
        ("no-recurrence-events", "recurrence-events"),
        ("Healthy control", "Patient"),
        ("0 = donor", "1 = hepatitis"),
    ],
)
def test_evident_labels(clinic, labels):
    assert load_cohort(relabelled(clinic, *labels), "died").outcome.y.tolist() == clinic.died.tolist()


@pytest.mark.parametrize("labels", [(1, 2), (2, 4), ("A", "B"), ("F", "M"), ("left", "right")])
def test_other_labels_need_a_choice(clinic, labels):
    table = relabelled(clinic, *labels)
    with pytest.raises(InputError, match=f"--positive {labels[0]} or --positive {labels[1]}"):
        load_cohort(table, "died")
    cohort = load_cohort(table, "died", positive=[labels[0]])
    assert cohort.outcome.labels == (str(labels[1]), str(labels[0]))
    assert cohort.outcome.y.tolist() == (1 - clinic.died).tolist()


def test_classes_can_be_many_or_merged(clinic):
    clinic["died"] = ["c", "B", "a", "b"] * 30
    assert load_cohort(clinic, "died").outcome.y[:4].tolist() == [2, 1, 0, 1]
    merged = load_cohort(clinic, "died", positive=["A", "c"])
    assert (merged.outcome.labels, merged.outcome.y[:4].tolist()) == (("B", "a or c"), [1, 0, 1, 0])


def test_rows_without_an_outcome_are_left_out_and_counted(clinic):
    clinic["died"] = ["?", None, "9", *clinic.died[3:]]
    cohort = load_cohort(clinic, "died", missing={"died": [9]})
    assert (cohort.unlabelled, cohort.rows[0]) == (3, 4)
    assert cohort.features.age.tolist() == clinic.age[3:].tolist()


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1] * 120, {}, "only the value '1'"),
        ([None] * 120, {}, "no values"),
        (np.linspace(0, 1, 120), {"positive": [0]}, "continuous"),
        (["yse", *["yes", "no"] * 59, "no"], {}, "Only one row has 'yse'"),
        ([0, 1] * 60, {"positive": ["2"]}, "no value '2'"),
        ([0, 1] * 60, {"positive": [0, 1]}, "every value"),
        ([0, 1] * 60, {"drop": ["ages"]}, "Did you mean 'age'"),
        ([0, 1] * 60, {"drop": ["died"]}, "is the outcome"),
        ([0, 1] * 60, {"drop": ["age"], "keep": ["age"]}, "Both --drop and --keep"),
        ([0, 1] * 60, {"drop": ["age", "marker", "platelets", "pain", "smoker"]}, "No column is left"),
    ],
)
def test_refusals(clinic, values, options, message):
    with pytest.raises(InputError, match=message):
        load_cohort(clinic.assign(died=values), "died", **options)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from qohort.errors import InputError
from qohort.features.visits import VARIANTS, VisitChanges

LONG = pd.DataFrame(
    {
        "who": ["b", "a", "a", "c", "b", "a", "a"],
        "when": [
            "2021-01-05",
            "2020-11-01",
            "2020-02-01",
            "2020-01-01",
            "2020-01-05",
            "2021-03-01",
            "2020-02-01",
        ],
        "cd": [500, 300, 90, 700, 400, 500, 110],
        "vl": [np.nan, 10, 1000, 5, 40, 0, np.nan],
    }
)


@parametrize_with_checks([VisitChanges(), VisitChanges(["raw", "standardised"])])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_values_of_the_r_package(papers):
    expected = pd.read_csv(papers / "expected_visit_changes.csv", index_col="ID")
    changes = VisitChanges(list(VARIANTS)).set_output(transform="pandas")
    found = pd.concat(
        [changes.fit_transform(pd.read_csv(papers / f"{name}_3.csv", index_col="ID")) for name in ("cd", "vl")],
        axis=1,
    )
    ours = found.loc[expected.index, ["cd_diff", "cd_std_diff", "vl_diff", "vl_log_diff", "vl_log_std_diff"]]
    np.testing.assert_allclose(ours, expected, rtol=1e-6, atol=1e-8)


@given(st.integers(0, 10**6))
def test_both_layouts_give_the_mean_of_consecutive_differences(seed):
    rng = np.random.default_rng(seed)
    wide = pd.DataFrame(np.where(rng.random((12, 5)) < 0.5, np.nan, rng.normal(size=(12, 5))))
    expected = wide.apply(lambda row: row.dropna().diff().mean(), axis=1)
    np.testing.assert_allclose(VisitChanges().fit_transform(wide)[:, 0], expected)
    long = wide.rename_axis("who").reset_index().melt("who", var_name="when").astype(float)
    found = VisitChanges(patient="who", date="when").fit_transform(long.sample(frac=1, random_state=seed))
    np.testing.assert_allclose(found["value_diff"], expected.dropna())


def test_a_row_for_each_visit():
    changes = VisitChanges(["raw", "log"], patient="who", date="when").set_output(transform="pandas")
    found = changes.fit_transform(LONG)
    assert found.index.tolist() == ["a", "b"]
    assert found.loc["a", ["cd_diff", "vl_diff", "vl_log_diff"]].tolist() == [200, -500, -1.5]
    assert found.loc["b", "cd_diff"] == 100
    assert np.isnan(found.loc["b", "vl_diff"])


def test_new_patients_are_standardised_as_the_training_rows_were():
    changes = VisitChanges("standardised").fit([[0, 10], [1, 20], [2, 30]])
    assert changes.transform([[1, 50]]).tolist() == [[3]]


@pytest.mark.parametrize(
    ("settings", "table", "message"),
    [
        ({"variants": "standardized"}, LONG, "Did you mean 'standardised'"),
        ({"date": None}, LONG, "no column None for date"),
        ({}, LONG.assign(when="01/02/2024"), "dates or numbers"),
        ({}, LONG.assign(who=None), "Some visits have no 'who'"),
        ({}, LONG.assign(ward="east"), "'ward' is not a numeric"),
        ({}, LONG.assign(cd=np.inf), "no infinity"),
        ({"variants": "log"}, LONG.assign(cd=-1), "no logarithm"),
    ],
)
def test_bad_input_is_named(settings, table, message):
    with pytest.raises(InputError, match=message):
        VisitChanges(patient="who", date="when").set_params(**settings).fit(table)

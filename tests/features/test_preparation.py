import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from qohort import GapImputer, SkewCorrector, plot_skew
from qohort.features.encoding import learn_encoding
from qohort.features.scaling import ranks


def skewed_table(seed=0):
    rng = np.random.default_rng(seed)
    columns = {"right": rng.lognormal(size=400), "left": 140 - rng.gamma(2, 3, 400), "even": rng.normal(size=400)}
    return pd.DataFrame(columns | {"rare": rng.random(400) < 0.1})


def test_only_skewed_measurements_are_corrected_and_all_are_scaled():
    table = skewed_table()
    corrector = SkewCorrector(exact_range=True).fit(table)
    after, report = corrector.transform(table), corrector.skewness_
    assert report.corrected.to_dict() == {"right": True, "left": True, "even": False, "rare": False}
    assert_allclose(report.before, stats.skew(table.astype(float), bias=False))
    assert_allclose(report.after, stats.skew(after, bias=False))
    assert (report.after[:2].abs() < 0.25).all()
    assert_allclose([after.min(axis=0), after.max(axis=0)], [[0] * 4, [1] * 4], atol=1e-12)
    assert_array_equal(np.argsort(after[:, 0]), np.argsort(table.right))
    assert len(plot_skew(corrector, table).axes) == 4


@given(st.integers(0, 1000), st.floats(1e-6, 1e6), st.floats(-100, 100))
def test_the_correction_does_not_depend_on_a_columns_unit(seed, unit, shift):
    column = skewed_table(seed)[["right"]]
    assert_allclose(
        SkewCorrector().fit_transform((column + shift) * unit), SkewCorrector().fit_transform(column), atol=1e-5
    )


def test_heart_failure_before_and_after(papers):
    report = SkewCorrector().fit(pd.read_csv(papers / "heart_failure.csv")).skewness_
    assert report.before["creatinine_phosphokinase"] == pytest.approx(4.463, abs=1e-3)
    assert report.after[report.corrected].abs().max() < 0.2


@pytest.mark.parametrize("strategy", ["mean", "median"])
def test_few_gaps_get_the_average_and_many_get_their_neighbours(strategy):
    rng = np.random.default_rng(0)
    base = rng.normal(size=200)
    whole = np.c_[base, 1000 * base + 5, rng.lognormal(size=200)]
    gappy = whole.copy()
    gappy[:10, 1] = gappy[20:29, 2] = np.nan  # 5% and 4.5%
    imputer = GapImputer(strategy).fit(gappy)
    filled = imputer.transform(gappy)
    assert imputer.by_neighbours_.tolist() == [False, True, False]
    known = np.sort(gappy[:, 2])[:191]
    assert_allclose(filled[20:29, 2], np.mean(known if strategy == "mean" else known[93:98]))
    assert np.abs(filled[:10, 1] - whole[:10, 1]).mean() < 200
    assert_array_equal(filled[~np.isnan(gappy)], whole[~np.isnan(gappy)])
    assert not GapImputer().fit(gappy[:, [0, 2]]).donors_.size


def test_encoding_learns_from_its_rows_and_copes_with_new_gaps():
    kinds = pd.CategoricalDtype(["a", "b", "c", "d"])
    training = pd.DataFrame({"x": [1, 2, 2, 2, 2, 2, 2, 2, 2, 9, np.nan, np.nan], "y": [3.0] * 12, "empty": np.nan})
    training["k"] = pd.array([*"aaaabbbbb", "c", None, None], kinds)
    new = pd.DataFrame({"x": [np.nan, 7], "y": [np.nan, 1], "empty": [3, np.nan], "k": pd.array([None, "d"], kinds)})
    assert learn_encoding(training).frame(new).to_dict("list") == {
        "x": [2, 7], "x is missing": [1, 0], "y": [3, 1], "empty is missing": [0, 1],
        "k = a": [0.4, 0], "k = b": [0.5, 0], "k is missing": [1, 0]
    }  # fmt: skip


@given(st.integers(0, 1000), st.integers(2, 300))
def test_ranks_keep_order_and_only_a_coarse_grid(seed, n_rows):
    X = np.random.default_rng(seed).lognormal(size=(n_rows, 2)).round(1)
    warp = ranks(X)
    assert warp.knots.shape[1] <= min(17, 2 + n_rows // 5)
    for column, warped in zip(X.T, warp(X).T, strict=True):
        assert_array_equal(stats.rankdata(warped), stats.rankdata(column))

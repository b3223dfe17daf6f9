from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import patients
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from qohort import InputError, QCNNClassifier, SwarmSelector
from qohort.selection.selector import subset_at
from qohort.selection.swarms import METHODS

X, y, _ = patients.linear(300, 7)


class Counting(GaussianNB):
    fits = Counter()  # noqa: RUF012

    def fit(self, X, y):
        self.fits[X.tobytes()] += 1
        return super().fit(X, y)


@pytest.mark.parametrize("method", [*METHODS, "exhaustive"])
def test_each_method_finds_the_features_and_trains_no_subset_twice(method):
    Counting.fits.clear()
    selector = SwarmSelector(Counting(), method, 2, n_iterations=50, n_runs=2, n_jobs=1, random_state=0).fit(X, y)
    assert selector.get_support(indices=True).tolist() == [0, 1]
    assert set(Counting.fits.values()) == {1}
    assert len(Counting.fits) == selector.n_fits_ == 3 * selector.n_subsets_ <= 3 * 21
    assert selector.convergence_.shape == ((1, 21) if method == "exhaustive" else (2, 51))
    assert (np.diff(selector.convergence_) >= 0).all()
    assert selector.convergence_.max() == selector.best_fitness_ == selector.best_subsets_[0][1]


def test_cuckoo_search_over_a_qcnn_finds_features_that_matter_only_together():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 9))).add_prefix("x")
    outcome = rng.logistic(size=300) < 1.5 * (table.x1 - table.x4) + 2.5 * table.x2 * table.x8
    assert SwarmSelector(random_state=0).fit(table, outcome).get_feature_names_out().tolist() == [
        "x1",
        "x2",
        "x4",
        "x8",
    ]


def test_the_quick_way_to_fit_a_qcnn_scores_as_its_own_fit_does():
    X, y, _ = patients.linear(90, 5)
    qcnn, groups = QCNNClassifier(max_epochs=5, n_members=2), np.arange(90) // 3
    quick, plain = (
        SwarmSelector(estimator, "exhaustive", 2, random_state=0).fit(X, y, groups).best_subsets_
        for estimator in (qcnn, make_pipeline(qcnn))
    )
    assert quick == plain
    with pytest.raises(ValueError, match="max_epochs"):
        SwarmSelector(qcnn.set_params(max_epochs=0)).fit(X, y)


def test_the_size_penalty_decides_how_many():
    def chosen(penalty):
        selector = SwarmSelector(GaussianNB(), "exhaustive", None, size_penalty=penalty, random_state=0)
        return selector.fit(X[:, :5], y).get_support(indices=True).tolist()

    assert (chosen(0.1), chosen(5)) == ([0, 1], [0])
    assert subset_at(np.array([0.6, 0.1, 0.9, 0.5]), None) == (0, 2)
    assert subset_at(np.array([0.2, 0.1, 0.3]), None) == (2,)


def test_fitness_is_the_cross_validated_score():
    selector = SwarmSelector(GaussianNB(), "exhaustive", 2, scoring="accuracy", cv=40, random_state=0).fit(
        X[:40, :4], y[:40]
    )
    for subset in combinations(range(4), 2):
        rows = X[:40, subset]
        hits = [
            GaussianNB().fit(np.delete(rows, i, 0), np.delete(y[:40], i)).predict(rows[[i]]) == y[i] for i in range(40)
        ]
        assert dict(selector.best_subsets_)[subset] == pytest.approx(np.mean(hits))


def test_the_result_is_the_same_for_any_n_jobs():
    selector = SwarmSelector(n_features_to_select=3, n_iterations=3, random_state=0)
    serial, parallel = (clone(selector).set_params(n_jobs=n).fit(X, y) for n in (1, 2))
    assert serial.best_subsets_ == parallel.best_subsets_
    assert_array_equal(serial.convergence_, parallel.convergence_)


def test_thousands_of_columns_are_screened_and_the_budget_is_kept():
    wide, outcome, _ = patients.linear(300, 2000)
    selector = SwarmSelector(GaussianNB(), "cuckoo", 2, max_features=6, max_subsets=14, random_state=0)
    selector.fit(wide[:, ::-1], outcome)
    assert selector.get_support(indices=True).tolist() == [1998, 1999]
    assert selector.n_subsets_ == 14


@pytest.mark.filterwarnings("ignore:Only one class")
def test_folds_without_a_score_are_skipped():
    selector = SwarmSelector(GaussianNB(), "exhaustive", 1, scoring="roc_auc", cv=25, random_state=0)
    assert selector.fit(X[:40, :2], X[:40, 1] > 50).get_support().tolist() == [False, True]
    with pytest.raises(InputError, match="undefined in every fold"):
        selector.set_params(cv=40).fit(X[:40, :2], y[:40])


def test_an_endless_exhaustive_search_is_refused():
    with pytest.raises(InputError, match="847,660,528 subsets"):
        SwarmSelector(LogisticRegression(), "exhaustive", 10).fit(*patients.linear(50, 40)[:2])

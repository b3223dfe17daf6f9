from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qohort.models.classical.families import EXACT_SVM_ROWS, FAMILIES, Workload
from qohort.models.classical.model import class_scores
from qohort.models.classical.portable.conversion import portable

SETTINGS = [(name, family.candidates[-1], 90) for name, family in FAMILIES.items() if name != "svm"]
SETTINGS += [
    ("svm", {"kernel": kernel, "C": 0.5, "width": 0.3}, n_rows)
    for kernel in ("rbf", "linear", "poly", "sigmoid")
    for n_rows in (90, EXACT_SVM_ROWS + 1)
]


def fitted(name, settings, n_rows=90, n_classes=2):
    random = np.random.default_rng(0)
    X = np.c_[random.normal(size=(240, 3)).round(1), random.integers(2, size=240), np.zeros(240)]
    labels = (X[:, 0] + X[:, 1] ** 2 + random.normal(size=240)).argsort().argsort() * n_classes // 240
    return FAMILIES[name].build(Workload(n_rows, 5, 0, final=False), **settings).fit(X, labels), X


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(("name", "settings", "n_rows"), SETTINGS)
def test_arrays_score_as_scikit_learn_does(name, settings, n_rows, n_classes):
    model, X = fitted(name, settings, n_rows, n_classes)
    new = np.vstack([X, X + 0.05, 2 * X[::-1] + 0.1])  # seen, on the trees' thresholds, and out of range
    np.testing.assert_allclose(class_scores(portable(model), new), class_scores(model, new), 1e-12, 1e-12)


@pytest.fixture(scope="module")
def tree():
    model, X = fitted("tree", {"max_depth": 3, "leaf": 0.3})
    return portable(model).steps[0], X


@given(st.sampled_from(["roots", "columns", "children"]), st.sampled_from([-2, 10**6, -(2**62), 2**62]))
def test_a_tree_that_points_outside_itself_never_reaches_the_kernel(tree, part, number):
    trees, X = tree
    numbers = getattr(trees, part).copy()
    numbers.flat[0] = number
    with pytest.raises(ValueError, match="tree"):
        replace(trees, **{part: numbers})(X)


def test_a_tree_with_a_loop_or_too_few_leaves_is_refused(tree):
    trees, _ = tree
    with pytest.raises(ValueError, match="outside itself"):
        replace(trees, children=np.zeros_like(trees.children))
    with pytest.raises(ValueError, match="leaves"):
        replace(trees, values=trees.values[:-1])

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled import examples_of
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from scipy.stats import norm, poisson
from sklearn.metrics import log_loss

from qohort.engine import Dense, Network, evaluate
from qohort.engine.losses import BinomialLoss, HazardLoss, MultinomialLoss, SquaredLoss
from qohort.engine.training import Examples, Settings, Start, train

cases = given(st.integers(0, 10**6), st.integers(2, 5))


def drawn(seed, n_classes, n_rows=30):
    rng = np.random.default_rng(seed)
    y = np.r_[np.arange(n_classes), rng.integers(n_classes, size=n_rows - n_classes)]
    return rng.normal(0, 3, (n_rows, n_classes)), y, MultinomialLoss(n_classes)


@cases
def test_values_match_scikit_learn(seed, n_classes):
    scores, y, loss = drawn(seed, n_classes)
    theirs = log_loss(y, softmax(scores, axis=1), normalize=False)
    assert loss.value(scores, y).sum() == pytest.approx(theirs)
    assert loss.of_probabilities(softmax(scores, axis=1), y, floor=0).sum() == pytest.approx(theirs)
    assert loss.value(scores, np.eye(n_classes)[y]).sum() == pytest.approx(theirs)
    assert BinomialLoss().value(scores[:, 0], y == 0).mean() == pytest.approx(log_loss(y == 0, expit(scores[:, 0])))


@cases
def test_slopes_and_curvatures_are_the_derivatives(seed, n_classes):
    scores, y, multinomial = drawn(seed, n_classes)
    h = 1e-4
    step = h * np.eye(n_classes)[0]
    for loss, at, moved, target in (multinomial, scores, step, y), (BinomialLoss(), scores[:, 0], h, y == 0):
        above, here, below = (loss.value(at + sign * moved, target) for sign in (1, 0, -1))
        assert_allclose(loss.slope(at, target).reshape(30, -1)[:, 0], (above - below) / (2 * h), atol=1e-6)
        assert_allclose(loss.curvature(at, target).reshape(30, -1)[:, 0], (above - 2 * here + below) / h**2, atol=1e-5)


@cases
def test_the_compiled_loop_has_the_same_loss(seed, n_classes):
    scores, y, loss = drawn(seed, n_classes)
    identity = np.r_[np.eye(n_classes).ravel(), np.zeros(n_classes)]
    weights = np.resize([1, 0.3, 2], 30)
    start, examples = Start(identity, 0 * identity, identity), examples_of(scores, y, n_classes, weights)
    trained = train(Network((Dense(n_classes, n_classes),)), start, examples, np.arange(30), [], Settings(1, 0.0), 0)
    assert_allclose(trained.history[0, :2], [np.mean(weights * loss.value(scores, y)), loss.hits(scores, y).mean()])


def of_times_and_measurements(seed):
    rng = np.random.default_rng(seed)
    events_and_exposures = np.c_[rng.random((30, 2)) < 0.3, rng.exponential(size=(30, 2))]
    yield HazardLoss(2), rng.normal(size=(30, 2)), events_and_exposures
    yield SquaredLoss(0.7), *rng.normal(size=(2, 30, 1))


def test_the_losses_of_times_and_measurements_are_scipys_less_a_constant():
    (hazard, scores, y), (squared, means, values) = of_times_and_measurements(0)
    theirs = -poisson.logpmf(y[:, :2], y[:, 2:] * np.exp(scores)) + y[:, :2] * np.log(y[:, 2:])
    assert_allclose(hazard.value(scores, y), theirs.sum(axis=1))
    assert_allclose(squared.value(means, values), -norm.logpdf(values, means, 0.7**0.5)[:, 0] - np.log(2 * np.pi) / 2)


def test_the_compiled_loop_has_their_values_and_finds_their_minima():
    weights = np.resize([1, 0.3, 2], 30)
    for loss, rows, y in of_times_and_measurements(1):
        network = Network((Dense(rows.shape[1], rows.shape[1]),))
        start = Start(*np.zeros((3, network.n_weights)))
        trained = train(network, start, Examples(rows, y, weights, loss), np.arange(30), [], Settings(900, 0.05), 0)
        scores = evaluate(network, trained.weights, rows)
        assert trained.history[-1, 0] == pytest.approx(np.mean(weights * loss.value(scores, y)))
        assert_allclose(np.c_[rows, np.ones(30)].T * weights @ loss.slope(scores, y), 0, atol=1e-5)


SQUARED_ERROR = """
from typing import NamedTuple

import numpy as np

from qohort.engine import Dense, Network
from qohort.engine.training import Examples, Settings, Start, train


class SquaredError(NamedTuple):
    scale: float

    def require_fit(self, y, n_scores):
        assert n_scores == 1

    def on_block(self, scores, slopes, y, weights, rows):
        loss = 0.0
        for lane in range(len(rows)):
            slopes[0, lane] = self.scale * (scores[0, lane] - y[rows[lane]])
            loss += slopes[0, lane] ** 2 / (2 * self.scale)
        return loss, 0


rng = np.random.default_rng(0)
X = rng.normal(size=(50, 3))
y = X @ [1, -2, 0.5] + 3 + rng.normal(size=50)
examples = Examples(X, y, np.ones(50), SquaredError(2.0))
trained = train(Network((Dense(3, 1),)), Start(*np.zeros((3, 4))), examples, np.arange(50), [], Settings(800, 0.05), 0)
np.testing.assert_allclose(trained.weights, np.linalg.lstsq(np.c_[X, np.ones(50)], y)[0], atol=1e-6)
"""


def test_the_compiled_loop_takes_another_loss_unchanged(tmp_path):
    """With a cache of its own: Numba could not read back one that names a class which it cannot import."""
    (tmp_path / "squared.py").write_text(SQUARED_ERROR)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, tmp_path / "squared.py"], env=environment, check=True)

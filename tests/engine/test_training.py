import numpy as np
import oracles
import pennylane as qml
import pytest
from labelled import examples_of
from numpy.testing import assert_allclose, assert_array_equal
from pennylane import numpy as autograd
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from qohort.circuits import pauli
from qohort.circuits.templates import angle_encoding, strong_layer
from qohort.engine import Dense, Dropout, Measure, Network, Relu, Rescale, differentiate, evaluate, training
from qohort.engine.training import Settings, Start, train
from qohort.errors import InputError

CIRCUIT = (angle_encoding(2) + strong_layer(2)).then(angle_encoding(2) + strong_layer(2))
MEASURE = Measure(CIRCUIT, (pauli("Z", 0), pauli("X", 1)))
HYBRID = Network((Dense(3, 2), MEASURE, Rescale(2), MEASURE, Dense(2, 4), Relu(4), Dense(4, 3)))


def pennylane_hybrid(weights, row):
    def dense(part, values, n_outputs):
        return autograd.dot(part[:-n_outputs].reshape(n_outputs, -1), values) + part[-n_outputs:]

    def measure(part, values):
        means = [oracles.pennylane_expectation(CIRCUIT, o)(part, values) for o in MEASURE.observables]
        return autograd.stack(means)

    a, b, c, d, e, _, f = (weights[span] for span in HYBRID.weight_slices)
    values = measure(d, c[:2] * measure(b, dense(a, row, 2)) + c[2:])
    return dense(f, autograd.maximum(dense(e, values, 4), 0), 3)


def fit(network, n_rows=60, validation=(), seed=0, penalty=0.0, **settings):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(n_rows, network.n_inputs))
    labels = (rows[:, 0] + rng.normal(size=n_rows) > 0).astype(int)
    weights = rng.normal(size=network.n_weights)
    start = Start(weights, np.full_like(weights, penalty), np.zeros_like(weights))
    examples = examples_of(rows, labels, network.n_outputs)
    chosen = np.setdiff1d(np.arange(n_rows), validation)
    settings = Settings(**{"learning_rate": 0.05} | settings)
    return train(network, start, examples, chosen, validation, settings, seed), examples, start


def mean_loss(network, weights, rows, labels):
    return -log_softmax(evaluate(network, weights, rows), axis=1)[np.arange(len(rows)), labels].mean()


def test_a_hybrid_chain_and_its_gradients_match_pennylane():
    rng = np.random.default_rng(1)
    weights, row, slopes = rng.normal(size=HYBRID.n_weights), rng.normal(size=3), rng.normal(size=3)
    ours = differentiate(HYBRID, weights, [row], [slopes])
    total = qml.grad(lambda w, x: autograd.dot(slopes, pennylane_hybrid(w, x)), argnums=[0, 1])
    by_weights, by_inputs = total(weights, row)
    assert np.abs(by_inputs).min() > 1e-4
    assert_allclose(ours.values[0], pennylane_hybrid(weights, row), atol=1e-10)
    assert_allclose(ours.weights, by_weights, atol=1e-10)
    assert_allclose(ours.inputs[0], by_inputs, atol=1e-10)


@pytest.mark.parametrize("network", [HYBRID, Network((MEASURE,)), Network((MEASURE, MEASURE))])
def test_full_batch_epochs_are_textbook_adam_steps(network):
    rng = np.random.default_rng(2)
    rows, labels = rng.normal(size=(13, network.n_inputs)), rng.integers(network.n_outputs, size=13)
    row_weights = rng.uniform(0.5, 2, 13)
    start = Start(*rng.uniform(0.1, 1, (3, network.n_weights)))
    examples = examples_of(rows, labels, network.n_outputs, row_weights)
    trained = train(network, start, examples, np.arange(13), [], Settings(7, 0.03), seed=0)

    weights, mean, square, curve = start.weights, 0, 0, []
    for step in range(1, 8):
        logs, truth = log_softmax(evaluate(network, weights, rows), axis=1), np.eye(network.n_outputs)[labels]
        share = row_weights[:, None] / 13
        curve.append([-(share * truth * logs).sum(), np.mean(logs.argmax(1) == labels)])
        slope = differentiate(network, weights, rows, share * (np.exp(logs) - truth)).weights
        slope += start.penalty * (weights - start.centre)
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        weights = weights - 0.03 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    assert_allclose(trained.weights, weights, atol=1e-10)
    assert_allclose(trained.history[:, :2], curve, atol=1e-10)


def test_a_dense_stage_alone_converges_to_logistic_regression():
    network = Network((Dense(3, 2),))
    trained, examples, _ = fit(network, max_epochs=3000, penalty=0.02)
    with_bias = np.c_[examples.rows, np.ones(60)]
    theirs = LogisticRegression(C=2 / (0.02 * 60), fit_intercept=False, tol=1e-10).fit(with_bias, examples.y)
    scores = evaluate(network, trained.weights, examples.rows)
    assert_allclose(scores[:, 1] - scores[:, 0], theirs.decision_function(with_bias), atol=1e-2)


def test_batches_visit_each_row_once_an_epoch():
    trained, (rows, labels, *_), start = fit(HYBRID, max_epochs=3, batch_size=7, learning_rate=0.0)
    assert_allclose(trained.history[:, 0], mean_loss(HYBRID, start.weights, rows, labels))


def test_the_seed_decides_the_batches():
    first, again, other = (fit(HYBRID, max_epochs=3, batch_size=7, seed=s)[0].weights for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_early_stopping_waits_and_then_keeps_the_best_weights():
    held = np.arange(20)
    trained, (rows, labels, *_), _ = fit(HYBRID, validation=held, max_epochs=500, patience=5)
    assert len(trained.history) == trained.best_epoch + 5 < 500
    assert trained.best_epoch == trained.history[:, 2].argmin() + 1
    assert_allclose(mean_loss(HYBRID, trained.weights, rows[held], labels[held]), trained.history[:, 2].min())


def test_validation_rows_do_not_move_the_weights():
    watched, examples, start = fit(HYBRID, validation=np.arange(20), max_epochs=9)
    alone = train(HYBRID, start, examples, np.arange(20, 60), [], Settings(9, 0.05), seed=0)
    assert_array_equal(watched.weights, alone.weights)


def test_returning_to_python_between_epochs_changes_nothing(monkeypatch):
    settings = {"validation": np.arange(20), "max_epochs": 200, "batch_size": 9, "patience": 6}
    at_once = fit(HYBRID, **settings)[0]
    monkeypatch.setattr(training, "_WORK_BETWEEN_RETURNS", 0)
    in_steps = fit(HYBRID, **settings)[0]
    assert_array_equal(at_once.weights, in_steps.weights)
    assert_array_equal(at_once.history, in_steps.history)


def test_threads_may_join_and_leave_between_epochs(monkeypatch):
    monkeypatch.setattr("qohort.engine.training._WORK_BETWEEN_RETURNS", 1)
    monkeypatch.setattr("qohort.engine.training._LEAST_WORK_IN_A_CHUNK", 1)
    _, examples, start = fit(HYBRID, max_epochs=1)
    task = HYBRID, start, examples, np.arange(20, 60), np.arange(20), Settings(6, 0.05, batch_size=32), 0
    counts = [1, 3, 2, 1, 4, 2]
    alone, together = train(*task), train(*task, counts.pop)
    assert not counts
    np.testing.assert_array_equal(together.weights, alone.weights)
    np.testing.assert_array_equal(together.history, alone.history)


def test_dropout_acts_at_its_rate_and_in_training_only():
    network, n = Network((Dropout(1, 0.25), Dense(1, 2))), 40_000
    weights, zeros = np.array([0.0, 3.0, 0.0, 0.0]), np.zeros(4)
    examples = examples_of(np.ones((n, 1)), np.zeros(n), 2)
    trained = train(network, Start(weights, zeros, zeros), examples, np.arange(n), [0], Settings(1, 0.0), seed=0)
    assert_allclose(trained.history[0, 0], 0.25 * np.log(2) + 0.75 * np.logaddexp(0, 3 / 0.75), rtol=0.01)
    assert_allclose(trained.history[0, 2], np.logaddexp(0, 3))


def test_sizes_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="2 outputs feeds 3 inputs"):
        Network((MEASURE, Dense(3, 2)))
    with pytest.raises(InputError, match="label from 0 to 1"):
        examples_of(np.ones((2, 2)), [0, 2], 2)
    with pytest.raises(InputError, match="row numbers"):
        fit(HYBRID, validation=[60], max_epochs=1)

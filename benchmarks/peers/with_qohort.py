"""qohort's step, timed through `fit`, with all of its checking and preparation."""

import json
import time

import numpy as np
from common import inputs, parse

from qohort import MultiVQCClassifier
from qohort.engine import differentiate, evaluate

a = parse(dtypes=("f64",))
x, y, w = inputs(a)
plain = {"projection": None, "early_stopping": False, "batch_size": None, "n_jobs": 1}


def seconds_to_fit(epochs):
    began = time.perf_counter()
    MultiVQCClassifier(a.chain, a.n, a.L, max_epochs=epochs, **plain).fit(x, y)
    return time.perf_counter() - began


seconds_to_fit(1)
epochs = 1000 if a.n <= 4 else 100 if a.n <= 10 else 20
times = [seconds_to_fit(epochs) / epochs for _ in range(5 if a.n <= 6 else 3)]

# The peers' loss at the peers' weights, to show that all do the same work.
network = MultiVQCClassifier(a.chain, a.n, a.L, max_epochs=1, rescale=False, **plain).fit(x, y).network_
odds = np.exp(evaluate(network, w.ravel(), x))
shares = odds / odds.sum(axis=1, keepdims=True)
gradient = differentiate(network, w.ravel(), x, (shares - np.eye(2)[y]) / len(y)).weights
loss = -np.log(shares[np.arange(len(y)), y]).mean()
print(json.dumps({"ms": 1e3 * np.median(times), "loss": loss, "grad_norm": np.linalg.norm(gradient)}))

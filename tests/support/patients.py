"""Synthetic patients whose true risk is known."""

import numpy as np
import pandas as pd
from scipy.special import expit

NOT_AS_REPEATED_ROWS = {
    "check_sample_weight_equivalence_on_dense_data": "Knots and inner folds go by patients, whatever they weigh."
}
"""The one check of scikit-learn's that the estimators do not pass."""


def linear(n_rows, n_columns=5, seed=0, intercept=0.0):
    """Columns on very different scales, of which the first two matter. Also gives the true risk."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n_rows, n_columns))
    risk = expit(intercept + 1.5 * z[:, 0] - z[:, 1])
    return z * 10.0 ** (np.arange(n_columns) % 5) + 50, (rng.random(n_rows) < risk).astype(int), risk


def interacting(n_rows, n_columns=6, seed=0):
    """Only the product of columns 1 and 3 matters."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, (rng.logistic(size=n_rows) < 3 * X[:, 1] * X[:, 3]).astype(int)


def clinic(n_rows=120, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "patient_id": [f"P{number:05}" for number in rng.permutation(99_999)[:n_rows]],
            "age": rng.normal(62, 11, n_rows).round(),
            "marker": rng.lognormal(0, 0.6, n_rows).round(4),
            "weight": rng.normal(80, 12, n_rows).round(1),
            "sex": rng.choice(["female", "male"], n_rows),
            "site": rng.choice(["north", "south", "west"], n_rows),
        }
    )
    log_odds = (table.age - 62) / 9 + 2 * np.log(table.marker) - 0.5
    table.loc[rng.random(n_rows) < 0.1, "weight"] = np.nan
    return table.assign(outcome=np.where(rng.logistic(size=n_rows) < log_odds, "yes", "no"))

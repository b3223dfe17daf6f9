"""The imputation rule of QHF-CS (Kottapalle et al., doi:10.32604/cmc.2025.065287)."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.impute import KNNImputer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from qohort.estimators.base import Estimator
from qohort.estimators.parameters import COUNT, one_of, real
from qohort.outcomes.privacy import blended_medians

MOST_DONORS = 5000  # keeps the search for neighbours linear in the rows


class GapImputer(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Fills a column by its mean or median if less than `limit` of it is missing, else by nearest neighbours.

    Neighbours are training rows, nearest on standardised columns. Where any column needs them, the fitted
    imputer holds up to 5,000 such rows, and is saved only on request.

    Parameters
    ----------
    strategy : "mean", or "median", which is the mean of the five middle values so that it is no one patient's.
    limit : the share of gaps from which a column is filled by neighbours.
    n_neighbors : how many are averaged.

    Attributes
    ----------
    statistics_ : each column's mean or median; 0 for an empty column.
    by_neighbours_ : the mask of the columns that neighbours fill.
    """

    _rules: ClassVar = {
        "strategy": one_of("mean", "median"),
        "limit": real(0, 1, closed="both"),
        "n_neighbors": COUNT,
    }
    _stored: ClassVar = {
        "statistics": "statistics_",
        "scale": "scale_",
        "by_neighbours": "by_neighbours_",
        "donors": "donors_",
    }

    def __init__(self, strategy: str = "median", *, limit: float = 0.05, n_neighbors: int = 5) -> None:
        self.strategy = strategy
        self.limit = limit
        self.n_neighbors = n_neighbors

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._check_parameters()
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        gaps = np.isnan(rows)
        missing = gaps.mean(axis=0)
        if self.strategy == "median":
            self.statistics_ = np.nan_to_num(blended_medians(rows, None))
        else:
            self.statistics_ = np.nansum(rows, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
        spread = np.where(gaps, self.statistics_, rows).std(axis=0)
        self.scale_ = np.where(spread > 0, spread, 1.0)
        self.by_neighbours_ = (missing >= self.limit) & (missing < 1)
        donors = rows[:: 1 + (len(rows) - 1) // MOST_DONORS] if self.holds_patient_rows else rows[:0]
        self.donors_ = self._standardised(donors)
        return self

    @property
    def holds_patient_rows(self) -> bool:
        return bool(self.by_neighbours_.any())

    def _standardised(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.statistics_) / self.scale_

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        gaps = np.isnan(rows)
        filled = np.where(gaps, self.statistics_, rows)
        if (wanted := gaps & self.by_neighbours_).any():
            neighbours = KNNImputer(n_neighbors=self.n_neighbors, keep_empty_features=True).fit(self.donors_)
            needy = wanted.any(axis=1)
            guesses = np.asarray(neighbours.transform(self._standardised(rows[needy])))
            filled[wanted] = (guesses * self.scale_ + self.statistics_)[wanted[needy]]
        return filled

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

"""Skew analysis and correction, as in QHF-CS (Kottapalle et al., doi:10.32604/cmc.2025.065287)."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from qohort.estimators.base import Estimator
from qohort.estimators.parameters import BOOLEAN, real
from qohort.outcomes.privacy import blended_ends, blended_quantiles

MOST_LEVELS_OF_A_CODE = 5


def skewness(rows: np.ndarray) -> np.ndarray:
    """Of each column, adjusted for the sample size and ignoring gaps; 0 where it is not defined."""
    table = pd.DataFrame(rows)
    unit = (table - table.min()) / (table.max() - table.min())  # pandas 2 rounds the moments of tiny values to 0
    return unit.skew().fillna(0.0).to_numpy()


class SkewCorrector(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Yeo-Johnson on each continuous column whose |skewness| is above `limit`, then all columns onto 0..1.

    The paper credits a z-score, which cannot change skewness. A column of up to five different values is a
    code, and is only scaled. Gaps stay gaps, and values outside the training range are clipped.

    Parameters
    ----------
    limit : the largest |skewness| that is left as it is.
    exact_range : True puts the least and greatest training value at 0 and 1, as published. A saved corrector then
        holds those two patients' values. By default the ends are blends that lie a little further out.

    Attributes
    ----------
    lambdas_ : each column's Yeo-Johnson power; 1 leaves it as it is.
    skewness_ : a DataFrame of the skewness `before` and `after`, and whether the column was `corrected`.
    """

    _rules: ClassVar = {"limit": real(0), "exact_range": BOOLEAN}
    _stored: ClassVar = {
        "low": "low_",
        "high": "high_",
        "lambdas": "lambdas_",
        "units": "units_",
        "skew_before": "skew_before_",
        "skew_after": "skew_after_",
    }

    def __init__(self, limit: float = 0.5, *, exact_range: bool = False) -> None:
        self.limit = limit
        self.exact_range = exact_range

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._check_parameters()
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        table = pd.DataFrame(rows)
        ends = table.agg(["min", "max"]).to_numpy() if self.exact_range else blended_ends(rows, None).T
        self.low_, self.high_ = np.nan_to_num(ends)
        self.skew_before_ = skewness(rows)
        self.lambdas_, self.units_ = np.ones((2, rows.shape[1]))
        for column in np.flatnonzero(
            (np.abs(self.skew_before_) > self.limit) & (table.nunique() > MOST_LEVELS_OF_A_CODE)
        ):
            above = table[column].dropna().to_numpy() - self.low_[column]
            # Measured from the lowest value in a unit of its own, so that the column's unit does not matter.
            self.units_[column] = blended_quantiles(above[above > 0, None], None, np.array([0.25])).item()
            self.lambdas_[column] = np.clip(stats.yeojohnson_normmax(above / self.units_[column]), -5, 8)
        self.skew_after_ = skewness(self._corrected(rows))
        return self

    def _corrected(self, rows: np.ndarray) -> np.ndarray:
        above = (np.clip(np.vstack([rows, self.high_]), self.low_, self.high_) - self.low_) / self.units_
        for column in np.flatnonzero(self.lambdas_ != 1):
            above[:, column] = stats.yeojohnson(above[:, column], self.lambdas_[column])
        return above[:-1] / np.where(above[-1] > 0, above[-1], 1.0)

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._corrected(validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False))

    @property
    def skewness_(self) -> pd.DataFrame:
        columns = {"before": self.skew_before_, "after": self.skew_after_, "corrected": self.lambdas_ != 1}
        return pd.DataFrame(columns, index=self.get_feature_names_out())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

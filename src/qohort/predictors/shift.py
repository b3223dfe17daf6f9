"""How a cohort differs from the one that a model was trained on."""

from dataclasses import astuple

import numpy as np

from qohort.outcomes.privacy import are_enough
from qohort.predictors.profile import Profile, Summary
from qohort.runtime.records import Number, Record


class Spread(Record):
    mean: Number
    sd: Number
    missing: float
    """The share of the rows."""


class Difference(Record):
    """Of a column of numbers, or of one category. A figure is undefined where too few values are known."""

    column: str
    category: str | None
    training: Spread
    new: Spread
    standardised_difference: Number


def differences(training: Profile, new: Profile) -> list[Difference]:
    """The most different first."""
    before = {(summary.column, summary.category): summary for summary in training.summaries}
    lines = []
    for summary in new.summaries:
        first = _spread(before[summary.column, summary.category], training)
        second = _spread(summary, new)
        sd = np.hypot(first.sd, second.sd) / np.sqrt(2)
        line = Difference(
            column=summary.column,
            category=summary.category,
            training=first,
            new=second,
            standardised_difference=(second.mean - first.mean) / sd if sd else np.nan,
        )
        lines.append(line)
    return sorted(lines, key=lambda line: -np.nan_to_num(abs(line.standardised_difference)))


def _spread(summary: Summary, profile: Profile) -> Spread:
    mean, sd = (summary.mean, summary.spread) if are_enough(summary.known) else (np.nan, np.nan)
    return Spread(mean=mean, sd=sd, missing=1 - summary.known / profile.rows)


def same_rows(training: Profile, new: Profile) -> bool:
    """Whether every count, mean and spread agrees, as they do only for the training table itself."""

    def figures(profile: Profile) -> list:
        ordered = sorted(profile.summaries, key=lambda summary: (summary.column, summary.category or ""))
        return [astuple(summary)[2:] for summary in ordered]

    alike = np.allclose(figures(training), figures(new), rtol=1e-9, atol=1e-12, equal_nan=True)
    return alike and training.rows == new.rows

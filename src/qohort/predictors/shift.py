"""How a cohort differs from the one that a model was trained on."""

from dataclasses import astuple
from typing import Any

import numpy as np

from qohort.predictors.profile import Profile, Summary

FEWEST_TO_COMPARE = 5  # the mean of fewer would come close to those patients' own values


def differences(training: Profile, new: Profile) -> list[dict[str, Any]]:
    """A line for each number or category, the most different first. NaN where too few values are known."""
    before = {(summary.column, summary.category): summary for summary in training.summaries}
    lines = []
    for summary in new.summaries:
        first, second = _figures(before[summary.column, summary.category], training), _figures(summary, new)
        spread = np.hypot(first["sd"], second["sd"]) / np.sqrt(2)
        difference = (second["mean"] - first["mean"]) / spread if spread else np.nan
        names = {"column": summary.column, "category": summary.category}
        lines.append(names | {"training": first, "new": second, "standardised_difference": difference})
    return sorted(lines, key=lambda line: -np.nan_to_num(abs(line["standardised_difference"])))


def _figures(summary: Summary, profile: Profile) -> dict[str, float]:
    mean, spread = (summary.mean, summary.spread) if summary.known >= FEWEST_TO_COMPARE else (np.nan, np.nan)
    return {"mean": mean, "sd": spread, "missing": 1 - summary.known / profile.rows}


def same_rows(training: Profile, new: Profile) -> bool:
    """Whether every count, mean and spread agrees, as they do only for the training table itself."""

    def figures(profile: Profile) -> list:
        ordered = sorted(profile.summaries, key=lambda summary: (summary.column, summary.category or ""))
        return [astuple(summary)[2:] for summary in ordered]

    alike = np.allclose(figures(training), figures(new), rtol=1e-9, atol=1e-12, equal_nan=True)
    return alike and training.class_sizes == new.class_sizes

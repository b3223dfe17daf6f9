"""Tables 3 and 4 and Figure 3: the skewness of the heart failure table, before and after."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale

from qohort.features.skew import SkewCorrector, skewness
from qohort.papers.claims import claim, finding
from qohort.papers.experiments import Bench
from qohort.papers.protocols import split
from qohort.papers.sections import Section, Table, side_by_side, spread
from qohort.report.reproduction import Picture
from qohort.report.skew import plot_skew
from qohort.words import listing, number


def skewness_section(bench: Bench) -> Section:
    paper = bench.published["heart_failure"]
    X, y = bench.datasets["heart_failure"].xy()
    samples = [split(X, y, bench.plan["test_share"], seed)[0] for seed in bench.seeds]
    before = pd.DataFrame([skewness(rows) for rows in samples], columns=X.columns)
    z_scored = pd.DataFrame([skewness(scale(rows)) for rows in samples], columns=X.columns)
    corrected = pd.DataFrame([SkewCorrector(exact_range=True).fit(rows).skewness_["after"] for rows in samples])
    stated = paper["skewness"]
    symmetric = paper["symmetric_after"]
    corrector = SkewCorrector(exact_range=True).fit(X)
    after = stated["after"] | dict.fromkeys(symmetric, "near 0")
    rows = {
        name: {
            "Before": side_by_side(stated["before"].get(name), spread(before[name])),
            "After": side_by_side(after.get(name), spread(corrected[name])),
            "After a z-score alone": spread(z_scored[name]),
        }
        for name in X
    }

    def evens_out(step: str, found: pd.DataFrame) -> dict:
        worst = found[symmetric].mean().abs().max()
        statement = f"{step} brings the skewness of {listing(symmetric)} within {corrector.limit} of 0."
        return claim(statement, "near 0", finding(worst <= corrector.limit, f"at most {number(worst, 2)}"))

    inside = [before[name].min() <= value <= before[name].max() for name, value in stated["before"].items()]
    agrees = finding(all(inside), f"{np.sum(inside)} of {len(inside)} are", could_hold=any(inside))
    claims = [
        claim("The published skewness values are within the range of our training samples.", None, agrees),
        evens_out("A z-score", z_scored),
        evens_out("Yeo-Johnson, which we use in its place,", corrected),
    ]
    note = "Of each seed's training rows. Our correction is Yeo-Johnson, since a z-score cannot change skewness."
    picture = Picture("Figure 3.", "The most skewed columns.", plot_skew(corrector, X, most=3), wide=True)
    return Section("Skewness", claims, [Table("Tables 3 and 4", note, rows, digits=2)], [picture])

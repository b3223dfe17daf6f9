"""A biomarker search's results as tables. Signs go in brackets, or spreadsheets would see formulas."""

import numpy as np
import pandas as pd

from qohort.circuits.patient_state import spelled
from qohort.engine.shots import shots_for
from qohort.outcomes.privacy import are_enough
from qohort.selection.biomarkers import Matches

TERMS_SHOWN = 16


def _listed(names: pd.Index, wanted: np.ndarray) -> str:
    return "; ".join(names[np.flatnonzero(wanted)])


def _signed(matches: Matches, pick: int, is_negative: bool) -> str:
    sign = "-" if is_negative else "+"
    return f"({sign}) {spelled(matches.winners.strings[pick], matches.circuit.n_qubits)}"


def patient_table(matches: Matches, names: pd.Index, precision: float) -> pd.DataFrame:
    """`names` are those of the searched columns, the encoded ones first."""
    winners, winner = matches.winners, matches.winner
    words = np.array([spelled(string, matches.circuit.n_qubits) for string in winners.strings])
    texts = {
        "hamiltonian": [
            " + ".join(f"({c:.7g}) {word}" for c, word in zip(*terms, strict=True))
            for terms in zip(winners.coefficients, words[winners.picks], strict=True)
        ],
        "features": [_listed(names, used) for used in matches.depends[winners.picks].any(axis=1)],
    }
    if winners.pool.pairs.size:
        pairs = names.to_numpy()[winners.pool.pairs[winners.draws]]
        texts["coefficient_pairs"] = ["; ".join(f"cor({a}, {b})" for a, b in terms) for terms in pairs]

    coefficients = winners.coefficients[winner]
    low = matches.low[winner]
    width = matches.high - matches.low
    is_identity = np.array([not string for string in winners.strings])[winners.picks[winner]]
    delta = np.abs(matches.energy - low).round(12)
    figures = {
        "delta": delta,
        "relative_delta": delta / np.where(width > 0, width, np.nan)[winner],
        "exact_delta": np.abs((coefficients * matches.exact).sum(axis=1) - low).round(12),
        "energy": matches.energy.round(12),
        "lowest_energy": low.round(12),
    }
    counts = {
        "shots": shots_for(coefficients, matches.exact, precision),
        "shots_bound": shots_for(coefficients, is_identity, precision),
        "trials": matches.n_trials,
    }
    described = pd.DataFrame(texts).take(winner).reset_index(drop=True)
    return described.assign(**figures).join(pd.DataFrame(counts).astype("Int64"))


def term_table(matches: Matches, encoded: pd.DataFrame, relative_delta: pd.Series) -> pd.DataFrame:
    """A patient counts towards each term of their Hamiltonian."""
    winners = matches.winners
    signed = (2 * winners.picks + (winners.coefficients < 0))[matches.winner]
    patient = np.indices(signed.shape)[0].ravel()
    key = signed.ravel()
    groups = encoded.take(patient).groupby(key)
    sizes = groups.size()
    picks, is_negative = np.divmod(sizes.index.to_numpy(), 2)
    terms = pd.DataFrame(
        {
            "term": [_signed(matches, *term) for term in zip(picks, is_negative, strict=True)],
            "features": [_listed(encoded.columns, used) for used in matches.depends[picks]],
            "patients": sizes,
            "share": sizes / len(encoded),
            "median_relative_delta": relative_delta.take(patient).groupby(key).median(),
        }
    )
    means = groups.mean()[are_enough(sizes)].add_prefix("mean ")
    return terms.join(means).sort_values("patients", ascending=False, kind="stable", ignore_index=True)


def dependence_table(matches: Matches, names: pd.Index) -> pd.DataFrame:
    """Whether each signed term, as `term_table` spells it, depends on each encoded column."""
    picks = np.unique(matches.winners.picks)
    terms = [_signed(matches, pick, is_negative) for is_negative in (False, True) for pick in picks]
    return pd.DataFrame(np.tile(matches.depends[picks], (2, 1)), terms, names)


def short(value: float) -> str:
    if np.isnan(value):
        return "–"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"


def overview(terms: pd.DataFrame, depends: pd.DataFrame) -> pd.DataFrame:
    """The commonest terms, as text to read."""
    rows = (
        (
            term["term"],
            ", ".join(f"{n} ({short(term[f'mean {n}'])})" for n in depends if depends.at[term["term"], n]) or "nothing",
            f"{term['patients']:,}",
            f"{term['share']:.0%}",
            short(round(term["median_relative_delta"], 3)),
        )
        for _, term in terms.head(TERMS_SHOWN).iterrows()
    )
    return pd.DataFrame(rows, columns=["Term", "Depends on (their mean)", "Patients", "Share", "Δ / width"])

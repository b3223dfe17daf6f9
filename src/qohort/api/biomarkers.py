"""From a table to each patient's Hamiltonian, and a summary of the cohort."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from qohort.circuits import Circuit, PauliSum
from qohort.features.patient_angles import AngleEncoding
from qohort.models.hamiltonian_search.trials import Coefficients
from qohort.report.biomarker_tables import dependence_table, overview, patient_table, term_table
from qohort.report.biomarkers import terms_figure
from qohort.report.style import svg
from qohort.runtime.folders import ResultFolder
from qohort.runtime.outputs import AnyPath, files_among, write_csv, write_json
from qohort.runtime.workers import Progress
from qohort.selection.biomarkers import BiomarkerSearch, Ranking
from qohort.tables.biomarker_input import read_biomarker_input
from qohort.tables.files.source import Source
from qohort.tables.settings import Missing


@dataclass(frozen=True, eq=False, repr=False)
class Biomarkers:
    patients: pd.DataFrame
    """One row for each row of the table. The docs list the columns."""
    hamiltonians: tuple[PauliSum | None, ...]
    """For each row, or None where an encoded value is missing."""
    terms: pd.DataFrame
    """For each signed term, commonest first: how many patients it describes, and their mean values."""
    depends: pd.DataFrame
    """Whether each term depends on each encoded column."""
    encoded: pd.DataFrame
    """The cohort's mean and standard deviation of each encoded column."""
    circuit: Circuit
    settings: dict[str, Any]
    notes: tuple[str, ...]
    inputs: tuple[Path, ...] = ()
    """The files that were read, which `save` leaves as they are."""

    def overview(self) -> pd.DataFrame:
        """The commonest terms, as the command prints them."""
        return overview(self.terms, self.depends)

    def plot(self) -> Figure:
        """Which terms describe which patients."""
        return terms_figure(self.terms, self.depends, self.encoded)

    def save(self, out: AnyPath, *, overwrite: bool = False) -> None:
        """Writes what the command does.

        Parameters
        ----------
        out : the folder.
        overwrite : whether to replace earlier results there.
        """
        with ResultFolder(out, "biomarkers", overwrite, self.inputs).draft() as folder:
            write_csv(self.patients, folder / "biomarkers.csv")
            write_csv(self.terms, folder / "summary.csv")
            write_json({**self.settings, "notes": self.notes}, folder / "settings.json")
            (folder / "terms.svg").write_text(svg(self.plot()), "utf-8")

    def __repr__(self) -> str:
        return f"<Biomarkers: {len(self.patients):,} rows, {len(self.terms):,} terms>"


def biomarkers(
    source: Source,
    encode: Sequence[str],
    *,
    n_terms: int = 1,
    max_trials: int = 10_000,
    tolerance: float = 0.0,
    shots: int | None = None,
    precision: float = 1e-3,
    encoding: AngleEncoding = "one-to-one",
    coefficients: Coefficients = "grid",
    ranking: Ranking = "relative",
    identity: bool = False,
    identifier: str | None = None,
    drop: Sequence[str] = (),
    missing: Missing = None,
    sheet: str | None = None,
    text_encoding: str | None = None,
    seed: int = 0,
    out: AnyPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Biomarkers:
    """Searches a Hamiltonian for each patient of a table.

    Parameters
    ----------
    source : a table's path, or a DataFrame.
    encode : the columns for θ1, φ1, θ2, φ2….
    n_terms : Pauli strings in a Hamiltonian, from 1 to 6.
    max_trials : the most Hamiltonians to try.
    tolerance : above 0, a patient's search stops at the first Δ this small.
    shots : measurements of each term of each trial. None is exact.
    precision : the standard error of <H> that the shot budgets are for.
    encoding : "one-to-one", or the published "full-turn", under which yes/no columns vanish.
    coefficients : "grid", or the published "correlations" of random pairs of columns.
    ranking : "relative" divides Δ by the width of the spectrum. The published "absolute" does not.
    identity : whether to try the identity too, as published.
    identifier : the column to copy into the result. None copies all that are named as identifiers.
    drop : columns to keep out of those, and out of the correlations.
    missing : the value or values that mean missing, in every column or as a dict by column.
    sheet : of a workbook.
    text_encoding : of a text file that is neither Unicode nor Windows-1252, such as "cp1251".
    seed : fixes the trials and the shots.
    out : the folder to write. Without it no file is written.
    overwrite : whether to replace earlier results there.
    progress : called with the work done and the total.
    """
    search = BiomarkerSearch(
        n_terms, max_trials, tolerance, shots, precision, encoding, coefficients, ranking, identity
    )
    inputs = files_among(source)
    if out is not None:
        ResultFolder(out, "biomarkers", overwrite, inputs).require_free()
    table = read_biomarker_input(
        source,
        encode,
        all_numbers=search.coefficients == "correlations",
        identifier=identifier,
        drop=drop,
        missing=missing,
        sheet=sheet,
        encoding=text_encoding,
    )
    numbers, rows = table.numbers, table.identifiers.index
    matches = search.run(numbers.to_numpy(), range(table.n_encoded), np.random.default_rng(seed), progress)
    encoded = numbers.iloc[:, : table.n_encoded]

    found = patient_table(matches, numbers.columns, search.precision).set_axis(numbers.index)
    identifiers = table.identifiers.rename(columns={name: f"{name} (input)" for name in ("row", *found)})
    winners = pd.Series([matches.winners.hamiltonian(i) for i in range(len(matches.winners))])
    by_row = dict(zip(numbers.index, winners.to_numpy()[matches.winner], strict=True))
    result = Biomarkers(
        patients=pd.concat([pd.Series(rows + 1, name="row"), identifiers, found.reindex(rows)], axis=1),
        hamiltonians=tuple(map(by_row.get, rows)),
        terms=term_table(matches, encoded, found["relative_delta"]),
        depends=dependence_table(matches, encoded.columns),
        encoded=encoded.agg(["mean", "std"]),
        circuit=matches.circuit,
        settings={"encode": list(encoded), **asdict(search), "seed": seed},
        notes=table.notes,
        inputs=inputs,
    )
    if out is not None:
        result.save(out, overwrite=overwrite)
    return result

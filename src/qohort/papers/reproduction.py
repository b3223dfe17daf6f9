"""`qohort.reproduce`: a paper's experiments rerun, beside its figures and beside a leak-free study."""

import tomllib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from qohort.errors import InputError, require_whole, suggestion
from qohort.papers import inverse_vqe, multi_vqc, qhf_cs
from qohort.papers.claims import FAILS, HOLDS, UNDECIDED, unjudged
from qohort.papers.datasets import Dataset, MissingDataError, load_dataset
from qohort.papers.experiments import Bench, Measurements, run_experiments
from qohort.papers.sections import Section
from qohort.report.notebook import framed
from qohort.report.page import Report
from qohort.report.reproduction import COLUMNS, opening, reproduction_report
from qohort.runtime.folders import ResultFolder
from qohort.runtime.journal import open_journal
from qohort.runtime.outputs import AnyPath, plain, write_json
from qohort.runtime.software import versions
from qohort.runtime.workers import Progress, Workers

PAPERS = {"multi-vqc": multi_vqc, "qhf-cs": qhf_cs, "inverse-vqe": inverse_vqe}
MOST_SEEDS = 1000
_CREDITS = ("title", "rows", "origin", "licence", "caution", "is_known_copy")


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction:
    paper: str
    quick: bool
    bench: Bench
    missing: dict[str, str]
    """The data sets that were not at hand, each with how to get it."""
    measurements: Measurements

    @cached_property
    def _sections(self) -> list[Section]:
        sections = PAPERS[self.paper].write_up(self.bench, self.measurements)
        return [replace(s, claims=list(map(unjudged, s.claims))) for s in sections] if self.quick else sections

    @cached_property
    def results(self) -> dict[str, Any]:
        """What `results.json` holds."""
        sections = [{"title": s.title, "claims": s.claims, "tables": s.tables} for s in self._sections]
        datasets = self.bench.datasets
        summary = {
            "paper": {"name": self.paper, **_recipe(self.paper)["paper"]},
            "reduced": self.quick,
            "settings": self.bench.plan,
            "data": {name: {key: getattr(table, key) for key in _CREDITS} for name, table in datasets.items()},
            "missing": list(self.missing),
            "verdicts": {protocol: self._tally(protocol) for protocol in ("published_protocol", "leak_free")},
            "sections": sections,
            "versions": versions("imbalanced-learn"),
            "experiments": self.measurements.records,
        }
        return plain(summary)

    def _tally(self, protocol: str) -> dict[str, int]:
        counts = Counter(c[protocol]["verdict"] for section in self._sections for c in section.claims if c[protocol])
        return {verdict: counts[verdict] for verdict in (HOLDS, UNDECIDED, FAILS)}

    @property
    def verdict(self) -> list[str]:
        """The report's opening sentences."""
        return opening(self.results)

    @property
    def claims(self) -> pd.DataFrame:
        """A row for each claim: the published figure, and the verdict and its evidence under each protocol."""

        def words(cell: str | dict | None) -> str:
            return "{verdict}: {evidence}".format(**cell) if isinstance(cell, dict) else cell or ""

        return pd.DataFrame(
            {"Section": section.title, "Claim": claim["claim"]} | {COLUMNS[key]: words(claim[key]) for key in COLUMNS}
            for section in self._sections
            for claim in section.claims
        )

    @cached_property
    def report(self) -> Report:
        return reproduction_report(self.results, [section.pictures for section in self._sections])

    def save(self, out: AnyPath, *, overwrite: bool = False) -> Path:
        """Writes what the command does, and gives the folder.

        Parameters
        ----------
        out : the folder.
        overwrite : whether to replace earlier results there.
        """
        with ResultFolder(out, "reproduce", overwrite).draft() as folder:
            write_json(self.results, folder / "results.json")
            (folder / "report.html").write_text(self.report.html, "utf-8")
        return Path(out)

    def __repr__(self) -> str:
        return "\n".join(self.verdict)

    def _repr_html_(self) -> str:
        return framed(self.report.html, f"qohort reproduce {self.paper}")


def _recipe(paper: str) -> dict[str, Any]:
    return tomllib.loads(files(PAPERS[paper]).joinpath("recipe.toml").read_text("utf-8"))


def _gather(names: list[str], data: AnyPath | None) -> tuple[dict[str, Dataset], dict[str, str]]:
    datasets, missing = {}, {}
    for name in names:
        try:
            datasets[name] = load_dataset(name, data)
        except MissingDataError as error:
            missing[name] = str(error)
    if not datasets:
        raise MissingDataError("\n".join(missing.values()))
    return datasets, missing


def reproduce(
    paper: str,
    *,
    data: AnyPath | None = None,
    quick: bool = False,
    seeds: int | None = None,
    jobs: int | None = None,
    cluster: Any = None,
    allow_unencrypted: bool = False,
    out: AnyPath | None = None,
    overwrite: bool = False,
    progress: Progress = lambda done, total: None,
) -> Reproduction:
    """Reruns a paper's experiments on those of its data sets that `load_dataset` finds.

    Parameters
    ----------
    paper : "multi-vqc", "qhf-cs" or "inverse-vqe".
    data : the folder of the tables. None is QOHORT_DATA, or else a download.
    quick : a reduced run, which shows that everything works.
    seeds : reruns of the published protocol. None is 10, or fewer with `quick`.
    jobs : processes. None is one for each core. Results do not depend on it.
    cluster : a Dask scheduler's file or address, or a client. The table goes to its workers.
    allow_unencrypted : whether it may go to other machines without TLS.
    out : the folder to write. Without it no file is written.
    overwrite : whether to replace earlier results there.
    progress : called with the work done and the total.
    """
    if paper not in PAPERS:
        raise InputError(f"There is no paper {paper!r}. {suggestion(paper, PAPERS)}")
    if seeds is not None:
        seeds = require_whole("--seeds", seeds, 1, MOST_SEEDS)
    workers = Workers(jobs, cluster, allow_unencrypted)
    recipe = _recipe(paper)
    if out is not None:
        ResultFolder(out, "reproduce", overwrite).require_free()
    plan = recipe["plan"] | recipe["quick"] if quick else recipe["plan"]
    if seeds is not None:
        plan = plan | {"seeds": seeds}
    datasets, missing = _gather(recipe["datasets"], data)
    bench = Bench(datasets, plan, recipe["published"])
    with open_journal(out, "reproduce") as journal:
        measurements = run_experiments(bench, PAPERS[paper].experiments(bench), workers, journal, progress)
        result = Reproduction(paper, quick, bench, missing, measurements)
        if out is not None:
            result.save(out, overwrite=overwrite)
    return result

"""A reproduction's report: claims with their verdicts, and tables with three sources side by side."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from qohort.report.page import Report
from qohort.words import count, listing

COLUMNS = {"published": "Published", "published_protocol": "Published protocol", "leak_free": "Leak-free"}


class Picture(NamedTuple):
    title: str
    caption: str
    figure: Figure
    wide: bool = False


def opening(results: Mapping[str, Any]) -> list[str]:
    sentences = []
    if results["reduced"]:
        sentences.append("This is a reduced run. It shows that everything works, and is no evidence about the paper.")
        sentences.append("So no claim is judged. Run it without --quick for verdicts.")
    else:
        sentences.append(_tally(results["verdicts"]["published_protocol"], "the published protocol"))
        sentences.append(_tally(results["verdicts"]["leak_free"], "the leak-free protocol"))
    if results["missing"]:
        sentences.append(f"Left out for want of data: {listing(results['missing'])}.")
    return sentences


def _tally(verdicts: Mapping[str, int], protocol: str) -> str:
    held, undecided, failed = verdicts.values()
    parts = f"{held} held, {failed} did not and {undecided} stayed undecided"
    return f"Of {count(sum(verdicts.values()), 'claim')} tested under {protocol}, {parts}."


def _layout(table: Mapping[str, Any]) -> dict[str, list[str]]:
    """Each column with the sources that any row has a figure from; none if it is a plain column."""
    rows = table["rows"].values()

    def sources(column: str) -> list[str]:
        cells = [cell for row in rows if isinstance(cell := row.get(column), dict)]
        return [source for source in COLUMNS if any(cell.get(source) is not None for cell in cells)]

    return {column: sources(column) for row in rows for column in row}


def reproduction_report(results: Mapping[str, Any], pictures: Sequence[Sequence[Picture]]) -> Report:
    """`pictures` are those of each section."""
    report = Report()
    for section, of_section in enumerate(pictures):
        for number, picture in enumerate(of_section):
            report.add(f"{section}-{number}", picture.figure)
    context = {"opening": opening(results), "captions": pictures, "layout": _layout, "sources": COLUMNS}
    return report.render("reproduction.html", **results, **context)

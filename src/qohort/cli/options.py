"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from qohort.errors import InputError


def option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


File = Annotated[Path, typer.Argument(metavar="FILE", help="CSV, Excel, Parquet, ARFF, SPSS, Stata or SAS.")]
FileOrStudy = Annotated[
    Path, typer.Argument(metavar="FILE", help="CSV, Excel, Parquet, ARFF, SPSS, Stata or SAS; or a study.toml.")
]
Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A .qohort file from a study's models folder.")]
Target = Annotated[str | None, option("COL", "The column that holds the outcome.")]
Table = Annotated[Path | None, option("FILE", "With a study file, a table to use in place of its own.")]
Predictors = Annotated[list[str] | None, option("A,B", "The only columns to use.")]
Patient = Annotated[str | None, option("COL", "Rows with the same value here are one patient's.")]
Site = Annotated[str | None, option("COL", "The hospital or centre. A study leaves out one at a time.")]
Encoding = Annotated[str | None, option("NAME", "Of text that is neither Unicode nor Windows-1252, such as cp1251.")]
Positive = Annotated[list[str] | None, option("VALUE", "The label that is the event. Repeat to merge labels.")]
Time = Annotated[str | None, option("COL", "The time to the event or to censoring, or two dates as START,END.")]
Horizon = Annotated[float | None, option("T", "Of a time to event: the time that risks are by.")]
Competing = Annotated[list[str] | None, option("VALUE", "A label that rules the event out. Repeatable.")]
Drop = Annotated[list[str] | None, option("COL", "Leave this column out. Repeatable.")]
Keep = Annotated[list[str] | None, option("COL", "Use a column that the audit leaves out. Repeatable.")]
Group = Annotated[str | None, option("COL", "Rows with the same value here stay in one fold.")]
Categorical = Annotated[list[str] | None, option("COL", "These numbers are codes of categories. Repeatable.")]
Missing = Annotated[list[str] | None, option("[COL=]VALUE", "This means missing, there or everywhere. Repeatable.")]
Sheet = Annotated[str | None, option("NAME", "The sheet of a workbook.")]
Models = Annotated[str | None, typer.Option(metavar="A,B", help="The models to run.", show_default="all")]
Cluster = Annotated[
    str | None, option("FILE", "A Dask scheduler's file, or its address. Patient data goes to its workers.")
]
AllowUnencrypted = Annotated[
    bool, typer.Option("--allow-unencrypted", help="Send it to other machines even if the cluster has no TLS.")
]
Prevalence = Annotated[float | None, option("P", "For a case-control sample: the share of events in the population.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Fixes every random choice.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use.", show_default="all")]
OutFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write.", show_default="a new folder")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results at --out.")]
Shots = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Measure each circuit so many times.", show_default="exact, or 4096"),
]
Backend = Annotated[str | None, option("NAME", "Run on aer, a fake device such as fake_manila, or a real ibm_ one.")]
Mitigation = Annotated[
    str | None, typer.Option(metavar="NAME", help="With --backend: none, readout, zne or pec.", show_default="zne")
]
Noise = Annotated[float | None, typer.Option(metavar="RATE", help="The error rate of aer.", show_default="0.01")]
MaxShots = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Refuse a run that needs more.", show_default="10 million on a real device"),
]
MaxSeconds = Annotated[
    float | None,
    typer.Option(min=1, metavar="S", help="The most billed time to use on a real device.", show_default="60"),
]
Yes = Annotated[bool, typer.Option("--yes", help="Send values derived from patients to a real device, without asking.")]


def split_pair(text: str, flag: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{flag} takes COL=VALUE, such as {flag} site=north, not {text!r}.")
    return column, value


def missing_values(pairs: list[str] | None) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for pair in pairs or ():
        column, value = split_pair(pair, "--missing") if "=" in pair else ("*", pair)
        values.setdefault(column, []).append(value)
    return values


def split_names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]

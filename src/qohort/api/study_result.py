"""A finished study: its figures as DataFrames, its report, its models, and their folder."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from qohort.errors import NotSavedError
from qohort.predictors.predictor import Predictor
from qohort.predictors.profile import profile_of
from qohort.predictors.storage.file import save
from qohort.report.notebook import framed
from qohort.report.page import Report
from qohort.report.study import study_report
from qohort.report.verdict import verdict
from qohort.runtime.folders import ResultFolder
from qohort.runtime.outputs import AnyPath, write_csv, write_json
from qohort.studies.design import Design
from qohort.studies.results import Results
from qohort.studies.running import ModelFits
from qohort.studies.study_file.keys import StudyFile
from qohort.studies.study_file.writing import as_toml
from qohort.tables import Cohort


def study_file_name(results: ResultFolder) -> str:
    """A study.toml that was run, or that the user put there, holds their comments and edits."""
    return "study.toml" if results.may_write("study.toml") else "study-as-run.toml"


def model_file_name(model: str) -> str:
    return f"models/{model}.qohort"


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    cohort: Cohort
    design: Design
    fits: dict[str, ModelFits]
    summary: Results
    """All that the study found, as typed values."""
    study_file: StudyFile
    """The codebook and settings that `study.toml` holds."""
    inputs: tuple[Path, ...] = ()
    """The files that were read, which `save` leaves as they are."""
    unsaved: dict[str, str] = field(default_factory=dict)
    """The models that the last `save` left out, each with the reason."""

    @cached_property
    def results(self) -> dict[str, Any]:
        """The summary as `results.json` holds it."""
        return self.summary.serialised()

    @property
    def verdict(self) -> list[str]:
        """The report's opening sentences."""
        return verdict(self.summary)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each model, best first. Each figure has columns NAME, NAME_low and NAME_high."""
        rows = {}
        for name, model in self.summary.models.items():
            row: dict[str, Any] = {"kind": model.kind, "status": model.status}
            for metric, interval in model.figures.items():
                row |= {metric: interval.estimate, f"{metric}_low": interval.low, f"{metric}_high": interval.high}
            rows[name] = row
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @property
    def comparisons(self) -> pd.DataFrame:
        """The verdict's: each difference in AUROC or R², and its p-value with and without Holm's method."""
        return pd.json_normalize(self.results["comparisons"], sep="_")

    @property
    def predictions(self) -> pd.DataFrame:
        """Each row once for each repeat, as scored by the models that were not trained on it."""
        rows, assessment, parts = self.design.development, self.design.assessment, []
        for repeat, folds in enumerate(self.design.folds):
            part = {"row": self.cohort.rows[rows.numbers], "repeat": repeat + 1, "fold": folds + 1}
            part |= assessment.outcome_columns(rows.outcome)
            for name in self.summary.finished():
                columns = assessment.prediction_columns(self.fits[name].repeats[repeat])
                part |= {f"{name}_{column}": values for column, values in columns.items()}
            parts.append(pd.DataFrame(part))
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def models(self) -> dict[str, Predictor]:
        """Each model refitted to all the rows, outside any final test."""
        codebook, rows = self.cohort.codebook.for_model(), self.design.development
        training = profile_of(rows.features[list(self.design.columns)], rows.outcome, rows.patients)
        models = {}
        for name in self.summary.finished():
            fits = self.fits[name]
            figure = self.summary.main_figure(name)
            models[name] = Predictor(name, codebook, *fits.final_model, fits.final.thresholds, training, figure)
        return models

    @cached_property
    def report(self) -> Report:
        return study_report(self.summary)

    def save(self, out: AnyPath, *, overwrite: bool = False, save_patient_rows: bool = False) -> Path:
        """Writes what the command does, and gives the folder.

        Parameters
        ----------
        out : the folder.
        overwrite : whether to replace earlier results there.
        save_patient_rows : whether to save the models that hold training rows too.
        """
        results = ResultFolder(out, "study", overwrite, self.inputs)
        with results.draft() as folder:
            self._save_models(folder, save_patient_rows)
            saved = self.summary.model_copy(update={"verdict": self.verdict, "unsaved": self.unsaved})
            write_json(saved.serialised(), folder / "results.json")
            write_csv(self.predictions, folder / "predictions.csv")
            (folder / study_file_name(results)).write_text(as_toml(self.study_file, Path(out)), "utf-8")
            (folder / "report.html").write_text(self.report.html, "utf-8")
            (folder / "figures").mkdir()
            for name, picture in self.report.figures.items():
                (folder / "figures" / f"{name}.svg").write_text(picture, "utf-8")
        return Path(out)

    def _save_models(self, folder: Path, save_patient_rows: bool) -> None:
        (folder / "models").mkdir()
        self.unsaved.clear()
        for name, model in self.models.items():
            if not self.design.models[name].save:
                self.unsaved[name] = "its specification says save=False"
                continue
            try:
                save(model, folder / model_file_name(name), save_patient_rows=save_patient_rows)
            except NotSavedError as refusal:
                self.unsaved[name] = refusal.reason

    def __repr__(self) -> str:
        main = self.leaderboard.filter(regex=f"^(kind|{self.summary.assessment.main.name})").round(3)
        return "\n".join([*self.verdict, "", main.to_string()])

    def _repr_html_(self) -> str:
        return framed(self.report.html, "qohort study")

"""A finished study: its figures as DataFrames, its report, its models, and their folder."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from qohort.outputs import AnyPath, new_folder, write_csv, write_json
from qohort.predictors.predictor import Predictor, decide
from qohort.predictors.profile import profile_of
from qohort.predictors.storage.file import save
from qohort.predictors.storage.writing import NotSavedError
from qohort.report.notebook import framed
from qohort.report.page import Report
from qohort.report.study import study_report
from qohort.report.verdict import verdict
from qohort.studies.design import Design
from qohort.studies.running import Run
from qohort.tables import Cohort


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    cohort: Cohort
    design: Design
    runs: dict[str, Run]
    results: dict[str, Any]
    """What `results.json` holds."""
    unsaved: dict[str, str] = field(default_factory=dict)
    """The models that the last `save` left out, each with the reason."""

    @property
    def _finished(self) -> list[str]:
        return [name for name, model in self.results["models"].items() if model["status"] == "finished"]

    @property
    def verdict(self) -> list[str]:
        """The report's opening sentences."""
        return verdict(self.results)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each model, best first. Each figure has columns NAME, NAME_low and NAME_high."""
        rows = {}
        for name, model in self.results["models"].items():
            figures = {key: value for key, value in model.items() if isinstance(value, dict) and "estimate" in value}
            rows[name] = {"kind": model["kind"], "status": model["status"]} | {
                f"{figure}_{part}".removesuffix("_estimate"): number
                for figure, interval in figures.items()
                for part, number in interval.items()
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @property
    def comparisons(self) -> pd.DataFrame:
        """Every pair of models: the difference in AUROC, and its p-value with and without Holm's method."""
        return pd.json_normalize(self.results.get("comparisons", []), sep="_")

    @property
    def predictions(self) -> pd.DataFrame:
        """Each row once for each repeat, as scored by the models that were not trained on it."""
        rows, labels, parts = self.design.development, np.array(self.cohort.labels), []
        for repeat, folds in enumerate(self.design.folds):
            part = {"row": self.cohort.rows[rows.numbers], "repeat": repeat + 1, "fold": folds + 1}
            part["outcome"] = labels[rows.labels]
            if len(labels) == 2:
                part["positive"] = labels[1]
            for name in self._finished:
                scored = self.runs[name].repeats[repeat]
                for k in scored.events:
                    part[f"{name}_risk" + f"_{labels[k]}" * (len(labels) > 2)] = scored.probabilities[:, k]
                part[f"{name}_prediction"] = labels[decide(scored.probabilities, scored.thresholds)]
            parts.append(pd.DataFrame(part))
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def models(self) -> dict[str, Predictor]:
        """Each model refitted to all the rows, outside any final test."""
        schema = self.cohort.schema
        schema = replace(schema, columns=tuple(c for c in schema.columns if c.name in self.design.columns))
        finals = {name: self.runs[name].final for name in self._finished}
        rows, figures = self.design.development, self.results["models"]
        training = profile_of(rows.features[list(self.design.columns)], rows.labels, len(schema.labels))
        return {
            name: Predictor(name, schema, *fit.model, fit.thresholds, training, figures[name]["auroc"])
            for name, fit in finals.items()
            if fit.model
        }

    @cached_property
    def report(self) -> Report:
        return study_report(self.results, {name: self.runs[name] for name in self._finished})

    def save(self, out: AnyPath, *, overwrite: bool = False, save_patient_rows: bool = False) -> Path:
        with new_folder(out, overwrite=overwrite) as folder:
            self._save_models(folder / "models", save_patient_rows)
            extras = {"verdict": self.verdict, "unsaved": self.unsaved}
            write_json(self.results | extras, folder / "results.json")
            write_csv(self.predictions, folder / "predictions.csv")
            (folder / "report.html").write_text(self.report.html, "utf-8")
            (folder / "figures").mkdir()
            for name, picture in self.report.figures.items():
                (folder / "figures" / f"{name}.svg").write_text(picture, "utf-8")
        return Path(out)

    def _save_models(self, folder: Path, save_patient_rows: bool) -> None:
        folder.mkdir()
        self.unsaved.clear()
        for name, model in self.models.items():
            try:
                save(model, folder / f"{name}.qohort", save_patient_rows=save_patient_rows)
            except NotSavedError as refusal:
                self.unsaved[name] = refusal.reason
            except OSError:
                raise
            except Exception as error:  # one model's failure must not cost the study
                self.unsaved[name] = f"saving failed with {error!r:.200}"

    def __repr__(self) -> str:
        aurocs = self.leaderboard.filter(regex="^(kind|auroc)").round(3)
        return "\n".join([*self.verdict, "", aurocs.to_string()])

    def _repr_html_(self) -> str:
        return framed(self.report.html, "qohort study")

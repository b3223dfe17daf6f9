"""Cross-validated AUROC and calibration of the default models on eleven clinical tables.

QOHORT_DATA names the folder of the papers' data sets; the UCI files are in a folder `wild` beside it.
Usage: python benchmarks/accuracy.py [development] [held-back]
"""

import os
import sys
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_breast_cancer

import qohort

PAPERS = Path(os.environ["QOHORT_DATA"])
WILD = PAPERS.parent / "wild"

# No default was chosen on the held-back tables. Keep it so, or name new ones.
TABLES = {
    "development": {
        "Wisconsin": (load_breast_cancer(as_frame=True).frame, "target", 0),
        "heart failure": (PAPERS / "heart_failure.csv", "DEATH_EVENT", None),
        "diabetes": (PAPERS / "diabetes.csv", "Outcome", None),
        "liver": (WILD / "ilpd.csv", "11", 1),
        "kidney": (WILD / "chronic_kidney_disease_full.arff", "class", None),
        "hepatitis C": (WILD / "hcvdat0.csv", "Category", None),
        "Parkinson's": (WILD / "parkinsons.data", "status", None),
    },
    "held-back": {
        "heart disease": (PAPERS / "heart_disease_918.csv", "HeartDisease", None),
        "cervical": (WILD / "risk_factors_cervical_cancer.csv", "Biopsy", None),
        "maternal": (WILD / "maternal_health_risk.csv", "RiskLevel", None),
        "Coimbra": (WILD / "breast_cancer_coimbra.xlsx", "Classification", 2),
    },
}
MODELS = [
    *("hamiltonian", ("its twin", qohort.HamiltonianClassifier(entangle=False)), "kernel", "multi-vqc", "qcnn"),
    *("logistic", "forest", "boosting", "spline"),
]


def main(parts: list[str]) -> None:
    boards = {}
    for part in parts:
        for name, (source, target, positive) in TABLES[part].items():
            boards[part, name] = qohort.study(source, target, positive=positive, models=MODELS, twins=False).leaderboard
            print(name, boards[part, name].auroc.round(4).to_dict(), flush=True)
    for figure, summary in (("auroc", "mean"), ("calibration_slope", "median")):
        table = pd.DataFrame({key: board[figure] for key, board in boards.items()}).T
        print(f"\n{figure}\n{table.round(3).to_string()}\n\n{summary}")
        print(pd.concat([table.groupby(level=0).agg(summary), table.agg([summary])]).round(4).to_string())


if __name__ == "__main__":
    main(sys.argv[1:] or list(TABLES))

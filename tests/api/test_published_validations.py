"""Two published validations, from their files through a study and its saved model. Figures are as printed."""

import numpy as np
import pandas as pd
import pytest

import qohort
from qohort.statistics.survival.cox import RiskSets, fit_cox

TEXTBOOK = {"models": "cox-unpenalised", "horizon": 5, "repeats": 1, "jobs": 1}


def printed(validation, **figures):
    estimates = validation.performance.estimate
    return {name: f"{estimates[name]:.{len(text) - 2}f}" for name, text in figures.items()} == figures


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_mclernon_and_others_2023(survival, tmp_path):
    development, external = survival / "rotterdam_5y.csv", survival / "gbsg_5y.csv"
    study = qohort.study(development, "event", time="years", threshold=0.23, out=tmp_path, **TEXTBOOK)
    model = qohort.load(tmp_path / "models/cox-unpenalised.qohort")
    assert study.results["data"]["events"] == 1275
    assert model.estimator.coef_.round(5).tolist() == [[0.34184, 0.57355, 0.30397, -0.81117, 0.36171]]
    outcome = study.cohort.outcome
    fit = fit_cox(RiskSets(outcome.causes == 1, outcome.times), study.cohort.features.to_numpy())
    assert fit.standard_errors.round(5).tolist() == [0.06542, 0.09248, 0.02810, 0.10461, 0.07133]
    # That column has Breslow's baseline hazard without Efron's correction.
    np.testing.assert_allclose(model.predict(external).risk, pd.read_csv(external).published_risk, atol=1e-4)

    validation = qohort.validate(model, external)
    assert printed(validation, c_index="0.652", uno_c="0.64", auroc="0.68", calibration_slope="1.056")
    assert printed(validation, brier="0.22", scaled_brier="0.10", observed_expected="1.017", net_benefit="0.3615")
    assert "Kaplan-Meier estimate is 50.8%" in " ".join(validation.verdict)
    assert "too low" not in " ".join(validation.verdict)
    just_before = qohort.validate(model, external, horizon=4.99).performance.loc["auroc"]
    assert just_before.round(2).tolist() == [0.68, 0.62, 0.73]


def test_van_geloven_and_others_2022(survival):
    outcome = {"time": "time", "positive": "rec", "competing": "nmrec"}
    model = qohort.study(survival / "recurrence_development.csv", "status", **outcome, **TEXTBOOK).models[
        "cox-unpenalised"
    ]
    assert model.encoding.names == ["age", "size", "ncat = positive", "hr_status = ER-/PR-"]
    published = [[0.0153, 0.2510, 0.5090, 0.6433], [0.1118, 0.2361, 0.1860, 0.2396]]
    # Three are one off in the last digit, as statsmodels' are on this file.
    np.testing.assert_allclose(model.estimator.coef_, published, rtol=0, atol=1e-4)

    validation = qohort.validate(model, survival / "recurrence_validation.csv")
    assert printed(validation, auroc="0.71", c_index="0.71", observed_expected="0.81")
    assert printed(validation, calibration_slope="1.22", brier="0.09")
    assert round(validation.results["data"]["censoring"]["incidence"], 3) == 0.103

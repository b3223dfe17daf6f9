"""Works out a study's exhibits from its held-out predictions and its final models."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from qohort.engine.training import Trained
from qohort.models.base import Account, account_of
from qohort.models.hamiltonian.model import HamiltonianModel
from qohort.models.population import ForPopulation
from qohort.outcomes.classes import reweighted
from qohort.outcomes.continuous import Continuous
from qohort.outcomes.survival import TimeToEvent
from qohort.statistics.charts import Axis
from qohort.studies.baseline import scored_rows
from qohort.studies.catalogue import BASELINE
from qohort.studies.design import Design
from qohort.studies.exhibits import DrawnCircuit, EffectCurve, Effects, Exhibits, LossCurves, Workings, looks
from qohort.studies.running import ModelFits
from qohort.tables import Codebook
from qohort.words import duration

MOST_EFFECTS = 8
POINTS_OF_AN_EFFECT = 80


def exhibit(design: Design, codebook: Codebook, ranked: Mapping[str, ModelFits], score: ModelFits | None) -> Exhibits:
    """`ranked` has every model, the best first. `score` is the existing one."""
    styles = looks([*(design.models[name] for name in ranked), BASELINE])
    finished = {name: fits for name, fits in ranked.items() if not fits.error}
    if not finished:
        return Exhibits(looks=styles)
    by_repeat = {name: fits.repeats for name, fits in finished.items()}
    by_fold = {name: fits.by_fold for name, fits in finished.items()}
    calibrated = dict(by_repeat)
    if score is not None and (known := scored_rows(score)) is not None:
        by_repeat[score.name] = [scored[known] for scored in score.repeats]
        by_fold[score.name] = score.by_fold_of(known)
        calibrated = by_repeat if design.supplied else calibrated
    best = next(iter(finished))
    accounts = {name: account_of(fits.final_model[1]) for name, fits in finished.items()}
    additive = [fits for fits in finished.values() if isinstance(_as_fitted(fits), HamiltonianModel)]
    return Exhibits(
        looks=styles,
        charts=design.assessment.charts(by_repeat, by_fold),
        calibration=design.assessment.calibration(calibrated),
        risk_groups=design.assessment.risk_groups(best, finished[best].repeats[0], design.development.patients),
        workings={name: _workings(account) for name, account in accounts.items() if account.circuits},
        effects=_effects(additive[0], codebook) if additive else None,
    )


def _workings(account: Account) -> Workings:
    circuits = [DrawnCircuit.of(circuit) for circuit in dict.fromkeys(account.circuits)]
    return Workings(caption=account.caption, circuits=circuits, members=list(map(_loss_curves, account.members)))


def _loss_curves(member: Trained) -> LossCurves:
    training, _, validation, _ = member.history.T
    return LossCurves(
        training=training.tolist(),
        validation=None if np.isnan(validation).all() else validation.tolist(),
        best_epoch=member.best_epoch,
    )


def _as_fitted(fits: ModelFits) -> Any:
    """Before any correction for a case-control sample."""
    _, model = fits.final_model
    return model.estimator_ if isinstance(model, ForPopulation) else model


def _effects(fits: ModelFits, codebook: Codebook) -> Effects | None:
    """Of the features that move the score most. Of several classes, the rarest one's."""
    encoding, model = fits.final_model[0], _as_fitted(fits)
    rows = fits.design.development
    outcome = rows.outcome
    label = int(outcome.sizes.argmin()) if len(outcome.labels) > 2 else None
    sample = encoding.frame(rows.features.iloc[:: 1 + len(rows) // 2000])
    spreads = model.contributions(sample, label).iloc[:, 1 : 1 + sample.shape[1]].std()
    personal = codebook.personal
    unnamed = {
        name for name, feature in zip(encoding.names, encoding.features, strict=True) if feature.column in personal
    }
    curves = {name: model.risk_curve(name, label) for name in spreads.drop(list(unnamed)).nlargest(MOST_EFFECTS).index}
    if not curves:
        return None
    predictions = {name: _predictions(curve, model, fits.design) for name, curve in curves.items()}
    every = np.concatenate(list(predictions.values()))
    if isinstance(outcome, Continuous):
        quantity, axis = f"predicted {codebook.target}", Axis.around("Prediction", every)
    else:
        by = f" by {duration(outcome.horizon, outcome.unit)}" if isinstance(outcome, TimeToEvent) else ""
        quantity = f"risk of {codebook.target} = {outcome.positive if label is None else outcome.labels[label]}{by}"
        axis = Axis(label="Risk", low=0, high=min(1.0, 1.1 * every.max()))
    return Effects(
        model=fits.name,
        quantity=quantity,
        axis=axis,
        curves=[_effect(name, curve["value"].to_numpy(), predictions[name]) for name, curve in curves.items()],
        pairs=[pair for pair in model.interactions(label) if unnamed.isdisjoint(pair)],
    )


def _predictions(curve: pd.DataFrame, model: Any, design: Design) -> np.ndarray:
    outcome = design.development.outcome
    if isinstance(outcome, TimeToEvent):
        scores = np.tile([terms.intercept for terms in model.terms_], (len(curve), 1))
        scores[:, 0] += curve["contribution"].to_numpy()
        return outcome.from_scores(model, scores)[:, 1]
    if isinstance(outcome, Continuous):
        return curve["prediction"].to_numpy()
    risks = curve["risk"].to_numpy()
    return reweighted(np.c_[1 - risks, risks], design.sampling.weights)[:, 1] if design.sampling else risks


def _effect(feature: str, values: np.ndarray, risks: np.ndarray) -> EffectCurve:
    """Few patients lie near a measurement's ends, so it is given on a round grid inside them."""
    if len(values) <= 2:
        return EffectCurve(feature=feature, values=values.tolist(), predictions=risks.tolist())
    trim = len(values) // 16
    low = values[trim]
    high = values[-1 - trim]
    step = 10 ** np.floor(np.log10((high - low) / 20))
    grid = step * np.linspace(np.ceil(low / step), np.floor(high / step), POINTS_OF_AN_EFFECT)
    return EffectCurve(feature=feature, values=grid.tolist(), predictions=np.interp(grid, values, risks).tolist())

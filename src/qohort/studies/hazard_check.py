"""Whether a cohort bears out what all the survival models assume: that hazards are proportional."""

import numpy as np

from qohort.features.association import association
from qohort.features.encoding import learn_encoding
from qohort.outcomes.groups import row_weights
from qohort.outcomes.survival import EVENT, TimeToEvent
from qohort.statistics.survival.proportionality import Proportionality, proportionality
from qohort.studies.design import Design
from qohort.tables import Codebook

MOST_FEATURES = 30
EVENTS_FOR_A_FEATURE = 5


def check_hazards(design: Design, codebook: Codebook) -> Proportionality | None:
    """On a wide table, or with few events, of the features that are most associated with the event."""
    rows, outcome = design.development, design.development.outcome
    table = rows.features[[name for name in design.columns if name not in codebook.personal]]
    if not isinstance(outcome, TimeToEvent) or not table.shape[1]:
        return None
    encoding = learn_encoding(table, rows.groups)
    X, happened = encoding(table), outcome.causes == EVENT
    columns = np.array([feature.column for feature in encoding.features])
    most = min(MOST_FEATURES, happened.sum() // EVENTS_FOR_A_FEATURE)
    if X.shape[1] > most:
        kept = np.sort(np.argsort(-association(X, outcome.strata), kind="stable")[:most])
        X, columns = X[:, kept], columns[kept]
    worth = float(row_weights(outcome.strata, rows.groups).mean())
    return proportionality(X, columns, happened, outcome.times, worth)

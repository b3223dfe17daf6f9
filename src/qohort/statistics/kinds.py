"""The assessment of each kind of outcome."""

from qohort.statistics.assessment import Assessment
from qohort.statistics.classes.assessment import ClassAssessment
from qohort.statistics.continuous.assessment import ContinuousAssessment
from qohort.statistics.survival.assessment import SurvivalAssessment

ASSESSMENTS: dict[str, Assessment] = {
    "classes": ClassAssessment(),
    "survival": SurvivalAssessment(),
    "continuous": ContinuousAssessment(),
}

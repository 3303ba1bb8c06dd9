"""Whether a model has probabilities to assess, and why not."""

from ...analysis.analysis import Analysis
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...evaluators.calibration import Calibrations
from ...evaluators.tasks import evaluator_of
from ...metrics.conditions import Conditions
from ...metrics.ranking import Ranking


def has_probabilities(analysis: Analysis) -> bool:
    """Whether the model gives probabilities, by itself or through a calibrator."""
    return analysis.calibrator is not None or evaluator_of(analysis).gives_probabilities


def why_not_assessed(ranking: Ranking, conditions: Conditions) -> str | None:
    if not ranking.total:
        return _("There are no rows.")
    if conditions.prevalence is not None and not all(side.total for side in ranking.sides):
        return _("There is only one class.")
    return None


def why_no_calibration(analysis: Analysis) -> str | None:
    if not has_probabilities(analysis):
        return _(
            "This needs probabilities of the positive class, where higher means positive. "
            "If “{model}” is that, set its scale on the Data page.",
            model=analysis.name,
        )
    return why_not_assessed(analysis.sample.ranking, evaluator_of(analysis).conditions)


def require_probabilities(analysis: Analysis) -> None:
    if reason := why_no_calibration(analysis):
        raise Problem(reason)


def calibrations_of(analysis: Analysis, progress: Progress = silent) -> Calibrations:
    """Assess the model's probabilities, or raise `Problem` if it has none to assess."""
    require_probabilities(analysis)
    return evaluator_of(analysis).calibrations(progress)

"""Whether probabilities can be believed, for scripts."""

from ..analysis.analysis import Analysis
from ..base.errors import Problem
from ..base.translation import _
from ..inference.calibration import Reliability, assess_calibration
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.ranking import Ranking
from ..sections.calibration.probabilities import (
    calibrations_of,
    has_probabilities,
    why_not_assessed,
)


def reliability(scored: Analysis | Ranking, conditions: Conditions | None = None) -> Reliability:
    """The reliability curve and the metrics of calibration, with their intervals.

    Parameters
    ----------
    scored
        From `evaluate`, or from `analyse`. An analysis gives its model on show, after any
        recalibration. With many classes, log loss and the Brier score are of all of them, and
        the rest is of the top class's confidence.
    conditions
        For a ranking, the prevalence to assume. An analysis has its own.

    Returns
    -------
    Reliability
        Its `figures` and `intervals` by name, the isotonic `curve`, the `bins` and a `band()`.

    Raises
    ------
    Problem
        If the scores are not probabilities, or a prevalence is assumed for rows of one class.

    Examples
    --------
    >>> from limen.engine import evaluate, reliability
    >>> found = reliability(evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]))
    >>> found.curve.observed.tolist(), round(found.figures["miscalibration"], 3)
    ([0.0, 0.5, 1.0], 0.06)
    """
    no_probabilities = _("The scores are not probabilities. Give their scale, or recalibrate them.")
    if isinstance(scored, Ranking):
        conditions = conditions or AS_IN_FILE
        if scored.as_probabilities is None:
            raise Problem(no_probabilities)
        if reason := why_not_assessed(scored, conditions):
            raise Problem(reason)
        return assess_calibration(scored.as_probabilities, conditions)
    if conditions is not None:
        raise Problem(_("An analysis has its own conditions. Give them to analyse()."))
    if not has_probabilities(scored):
        raise Problem(no_probabilities)
    return calibrations_of(scored).current

"""How many labels a study needs."""

from collections.abc import Mapping
from typing import Any

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..sections.plan import Goal, PlanSection, plan_from_guesses


def plan(pilot: Analysis | Mapping[str, float], **widths: float) -> dict[str, Any]:
    """The labelled cases needed for narrower intervals, or to tell two models apart.

    Parameters
    ----------
    pilot
        From `analyse`. Or guesses: of each metric, and of `prevalence`; for precision and NPV, of
        `flagged_share`.
    **widths
        The half-width wanted for any rate, or for `roc_auc`. With `_gain` after its key, the gap
        from the other model that is to be found with 80% power.

    Returns
    -------
    For each key, `rows`, `positives` and `negatives` in all, `rows_range` and `more_rows`.

    Raises
    ------
    Problem
        For any other metric, a missing guess, or a pilot too small to tell.

    Examples
    --------
    >>> from limen.engine import plan
    >>> needed = plan({"recall": 0.85, "prevalence": 0.1}, recall=0.05)["recall"]
    >>> needed["positives"], needed["rows"], needed["rows_range"]
    (196, 1960, [1410, 2450])
    """
    goals = [Goal.of(key, width) for key, width in widths.items()]
    if isinstance(pilot, Mapping):
        return {goal.key: plan_from_guesses(goal, pilot).as_json() for goal in goals}
    return {goal.key: PlanSection(pilot, Results()).plan(goal).as_json() for goal in goals}

"""Why a rule finds no threshold, and what could be had instead."""

import numpy as np

from ..base import display
from ..base.translation import _
from ..metrics.conditions import Conditions
from ..metrics.ranking import Ranking
from ..metrics.registry import MATRIX_METRICS
from ..metrics.thresholds import shortest_threshold
from .objectives import Bound, describe_bounds
from .search import CandidateCuts


def why_unmet(
    ranking: Ranking,
    candidates: CandidateCuts,
    goal: str,
    conditions: Conditions,
    confidence: float | None,
) -> str:
    """Return sentences on why no cut meets a rule, and on the best that can be reached."""
    if candidates.meeting(candidates.meets).any():
        blanks = {
            "metric": _(MATRIX_METRICS[goal].name),
            "reason": _(MATRIX_METRICS[goal].undefined),
        }
        if candidates.meets:
            return _("{metric} is undefined wherever the bounds are met. {reason}", **blanks)
        return _("{metric} is undefined at every threshold. {reason}", **blanks)
    conflicting = _conflicting_bounds(candidates)
    rule = describe_bounds(conflicting)
    if confidence is None:
        sentences = [_("No threshold gives {rule}.", rule=rule)]
    else:
        sentences = [_("No threshold guarantees {rule} with that confidence.", rule=rule)]
    for bound in conflicting:
        others = [other for other in conflicting if other != bound]
        sentences += _best_reached(ranking, candidates, bound, others, conditions)
    return " ".join(sentences)


def _conflicting_bounds(candidates: CandidateCuts) -> list[Bound]:
    """Return a minimal set of bounds that no cut meets together."""
    bounds = list(candidates.meets)
    for bound in candidates.meets:
        rest = [other for other in bounds if other != bound]
        if not candidates.meeting(rest).any():
            bounds = rest
    return bounds


def _best_reached(
    ranking: Ranking,
    candidates: CandidateCuts,
    bound: Bound,
    others: list[Bound],
    conditions: Conditions,
) -> list[str]:
    """Describe how near one bound can get while the others hold, if its metric is defined."""
    values = bound.value_of(candidates.counts, conditions)
    values = np.where(candidates.meeting(others), values, np.nan)
    best = (np.fmax if bound.is_lower else np.fmin).reduce(values)
    if np.isnan(best):
        return []
    cut = candidates.cuts[np.flatnonzero(values == best)[-1]]
    is_count = bound.key == "flagged"
    blanks = {
        "best": display.count(best) if is_count else display.percent(best),
        "operator": ranking.operator,
        "threshold": display.in_full(shortest_threshold(ranking, ranking.sign * cut)),
    }
    if not others:
        return [
            _("The best that can be reached is {best}, at score {operator} {threshold}.", **blanks)
        ]
    text = _(
        "{metric} can reach {best} with {others}, at score {operator} {threshold}.",
        metric=_("Rows flagged") if is_count else _(MATRIX_METRICS[bound.key].name),
        others=describe_bounds(others),
        **blanks,
    )
    return [text]

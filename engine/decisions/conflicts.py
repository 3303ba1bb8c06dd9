"""Why a rule finds no threshold, and what could be had instead."""

import numpy as np

from ..base import display
from ..base.translation import _
from ..metrics.conditions import Conditions
from ..metrics.counts import METRICS
from ..metrics.ranking import Ranking
from ..metrics.thresholds import tidy
from .objectives import Bound, describe_bounds
from .search import Options


def why_unmet(
    ranking: Ranking, options: Options, goal: str, conditions: Conditions, confidence: float | None
) -> str:
    if options.meeting(options.meets).any():
        blanks = {"metric": _(METRICS[goal].name), "reason": _(METRICS[goal].undefined)}
        if options.meets:
            return _("{metric} is undefined wherever the bounds are met. {reason}", **blanks)
        return _("{metric} is undefined at every threshold. {reason}", **blanks)
    at_odds = _at_odds(options)
    rule = describe_bounds(at_odds)
    if confidence is None:
        sentences = [_("No threshold gives {rule}.", rule=rule)]
    else:
        sentences = [_("No threshold guarantees {rule} with that confidence.", rule=rule)]
    for bound in at_odds:
        others = [other for other in at_odds if other != bound]
        sentences += _best_reached(ranking, options, bound, others, conditions)
    return " ".join(sentences)


def _at_odds(options: Options) -> list[Bound]:
    """Bounds that no cut meets together, though some cut would if any one were dropped."""
    bounds = list(options.meets)
    for bound in options.meets:
        rest = [other for other in bounds if other != bound]
        if not options.meeting(rest).any():
            bounds = rest
    return bounds


def _best_reached(
    ranking: Ranking, options: Options, bound: Bound, others: list[Bound], conditions: Conditions
) -> list[str]:
    """How near one bound can be approached while the others are kept, if its figure is defined."""
    values = np.where(options.meeting(others), bound.figure(options.counts, conditions), np.nan)
    best = (np.fmax if bound.is_lower else np.fmin).reduce(values)
    if np.isnan(best):
        return []
    cut = options.cuts[np.flatnonzero(values == best)[-1]]
    is_count = bound.key == "flagged"
    blanks = {
        "best": display.count(best) if is_count else display.percent(best),
        "operator": ranking.operator,
        "threshold": display.in_full(tidy(ranking, ranking.sign * cut)),
    }
    if not others:
        return [
            _("The best that can be reached is {best}, at score {operator} {threshold}.", **blanks)
        ]
    text = _(
        "{figure} can reach {best} with {others}, at score {operator} {threshold}.",
        figure=_("Rows flagged") if is_count else _(METRICS[bound.key].name),
        others=describe_bounds(others),
        **blanks,
    )
    return [text]

"""Comparing two models whose cuts were tuned on the very rows that judge them."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.progress import Progress
from ..inference.distributions import Z, two_sided_p
from ..inference.rates import Interval
from ..inference.resampling import DRAWS, TAILS, UnitTable, group_cuts
from ..metrics.conditions import Conditions
from ..metrics.ranking import Ranking
from ..metrics.survey import Survey
from .redrawing import Drawn, without_guarantee
from .rules import Rule


class Contender(NamedTuple):
    ranking: Ranking
    rows: Survey
    threshold: float
    rule: Rule | None
    """`None` if its threshold was not tuned on these rows, and so stays put."""


def retuned_gaps(
    a: Contender,
    b: Contender,
    conditions: Conditions,
    progress: Progress,
    draws: int = DRAWS,
    costs: Floats | None = None,
) -> list[tuple[Interval | None, float]]:
    """An interval and a p for the gap in recall, and then for that in specificity.

    The rows are resampled for both models at once, and each rule runs again on every draw.
    `costs` are the rows' own, if a rule needs them.
    """
    cuts = [_cuts(one) for one in (a, b)]
    table = UnitTable([(a.rows, cuts[0]), (b.rows, cuts[1])], costs)
    rules = [one.rule and without_guarantee(one.ranking, one.rule) for one in (a, b)]
    gaps = []
    for times in table.multiples(draws, progress):
        groups = table.groups(times)  # each model's cases, and then any money
        of_a, of_b = (_rates(Drawn(*groups[at::2]), rules[at], conditions) for at in (0, 1))
        gaps.append(of_a - of_b)
    counts = [one.ranking.at(one.threshold) for one in (a, b)]
    seen = counts[0].recall - counts[1].recall, counts[0].specificity - counts[1].specificity
    return list(map(_from_draws, seen, np.concatenate(gaps).T))


def _cuts(one: Contender) -> Floats:
    return (
        group_cuts(one.ranking)
        if one.rule
        else np.array([one.ranking.sign * one.threshold, -np.inf])
    )


def _rates(drawn: Drawn, rule: Rule | None, conditions: Conditions) -> Floats:
    """Each draw's recall and specificity; NaN where the rule finds no cut."""
    stays_put = np.zeros(len(drawn.cases.positives), np.int64), True
    best, is_met = drawn.best(rule, conditions) if rule else stays_put
    counts = drawn.cases.matrices_at(best)
    return np.where(is_met, [counts.recall, counts.specificity], np.nan).T


def _from_draws(seen: float, gaps: Floats) -> tuple[Interval | None, float]:
    """The wider of the percentile and the normal interval, and the larger of their p-values."""
    if np.isnan(gaps).mean() > TAILS[0]:  # the rule often finds no cut
        return None, np.nan
    gaps = gaps[~np.isnan(gaps)]
    low, high = np.quantile(gaps, TAILS).tolist()
    error = float(gaps.std())
    tail = min(np.mean(gaps <= 0), np.mean(gaps >= 0))
    p = max(2 * float(tail), two_sided_p(seen / error) if error else 0, 1 / len(gaps))
    return (min(low, seen - Z * error), max(high, seen + Z * error)), min(p, 1)

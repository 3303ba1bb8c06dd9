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
from .redrawing import Replicates, without_guarantee
from .rules import Rule


class Contender(NamedTuple):
    """One model in a comparison, with its threshold and the rule that tuned it."""

    ranking: Ranking
    rows: Survey
    threshold: float
    rule: Rule | None
    """`None` if its threshold was not tuned on these rows, and so stays put."""


def retuned_differences(
    a: Contender,
    b: Contender,
    conditions: Conditions,
    progress: Progress,
    draws: int = DRAWS,
    costs: Floats | None = None,
) -> list[tuple[Interval | None, float]]:
    """Return a paired bootstrap interval and p-value for the gap in recall, then specificity.

    The rows are resampled for both models at once, and each rule runs again on every draw.
    `costs` are the rows' own, if a rule needs them.
    """
    cuts = [_cuts(model) for model in (a, b)]
    table = UnitTable([(a.rows, cuts[0]), (b.rows, cuts[1])], costs)
    rules = [model.rule and without_guarantee(model.ranking, model.rule) for model in (a, b)]
    gaps = []
    for multiplicities in table.multiples(draws, progress):
        groups = table.groups(multiplicities)  # each model's cases, and then any costs
        rates_a, rates_b = (
            _rates(Replicates(*groups[index::2]), rules[index], conditions) for index in (0, 1)
        )
        gaps.append(rates_a - rates_b)
    counts = [model.ranking.at(model.threshold) for model in (a, b)]
    observed = counts[0].recall - counts[1].recall, counts[0].specificity - counts[1].specificity
    return list(map(_bootstrap_test, observed, np.concatenate(gaps).T))


def _cuts(model: Contender) -> Floats:
    if model.rule:
        return group_cuts(model.ranking)
    return np.array([model.ranking.sign * model.threshold, -np.inf])


def _rates(replicates: Replicates, rule: Rule | None, conditions: Conditions) -> Floats:
    """Return each replicate's recall and specificity; NaN where the rule finds no cut."""
    stays_put = np.zeros(len(replicates.cases.positives), np.int64), True
    best, is_met = replicates.best(rule, conditions) if rule else stays_put
    counts = replicates.cases.matrices_at(best)
    return np.where(is_met, [counts.recall, counts.specificity], np.nan).T


def _bootstrap_test(observed: float, gaps: Floats) -> tuple[Interval | None, float]:
    """Return the wider of the percentile and normal intervals, and the larger p-value."""
    if np.isnan(gaps).mean() > TAILS[0]:  # the rule often finds no cut
        return None, np.nan
    gaps = gaps[~np.isnan(gaps)]
    low, high = np.quantile(gaps, TAILS).tolist()
    standard_error = float(gaps.std())
    tail = min(np.mean(gaps <= 0), np.mean(gaps >= 0))
    normal_p = two_sided_p(observed / standard_error) if standard_error else 0
    interval = min(low, observed - Z * standard_error), max(high, observed + Z * standard_error)
    return interval, min(max(2 * float(tail), normal_p, 1 / len(gaps)), 1)

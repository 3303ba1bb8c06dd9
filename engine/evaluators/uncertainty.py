"""How sure the figures at one threshold are, given how the rows were drawn and the cut chosen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.evaluation import OneVsRest
from ..base.progress import Progress, silent
from ..decisions.optimism import Optimism, optimism
from ..decisions.rules import Rule
from ..inference.distributions import holm
from ..inference.intervals import interval, interval_in_slice
from ..inference.paired import SIGNIFICANCE
from ..inference.rates import Interval
from ..inference.slices import excess_errors
from ..metrics.conditions import Conditions
from ..metrics.counts import METRICS, Counts
from ..metrics.survey import SurveyCounts
from .groups import GroupResult, lie_within, whole_of

_OUT_OF_BAG_SHARE = 0.632
"""Of the gap between a tuned figure and its out-of-bag value, the part that is optimism."""
_FEW_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Intervals:
    """Those of one matrix. Making this may touch every row; asking it never does."""

    counts: Counts
    conditions: Conditions
    optimism: Optimism | None = None
    is_slice: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.counts, SurveyCounts):
            self.counts.spread  # noqa: B018  remembered

    @staticmethod
    def of(analysis: Analysis, optimism: Optimism | None = None) -> "Intervals":
        """`optimism` is that of the analysis, if its threshold was tuned on these rows."""
        return Intervals(analysis.counts, analysis.conditions, optimism)

    def around(self, key: str) -> Interval | None:
        bounds = (interval_in_slice if self.is_slice else interval)(
            key, self.counts, self.conditions
        )
        if bounds is None or self.optimism is None:
            return bounds
        metric, value = METRICS[key], self.conditions.figure(key, self.counts)
        expected = self.conditions.figure(key, self.optimism.out_of_bag)
        if metric.range[1] == math.inf:  # a ratio is stretched by a ratio
            factor = (expected / value) ** _OUT_OF_BAG_SHARE if 0 < value < math.inf else 1
            moved = [end * factor if 0 < factor < math.inf else end for end in bounds]
        else:
            shift = _OUT_OF_BAG_SHARE * np.nan_to_num(expected - value)
            moved = np.clip(np.add(bounds, shift), *metric.range).tolist()
        return min(bounds[0], moved[0]), max(bounds[1], moved[1])


def are_instant(analysis: Analysis) -> bool:
    """Whether `Intervals` are quick enough for a drag."""
    return analysis.ranking.survey is None or len(analysis.sample) <= _FEW_ROWS


def optimism_of(analysis: Analysis, progress: Progress = silent) -> Optimism | None:
    rule = analysis.policy.rule
    if rule is None or not analysis.is_tuned_here:
        return None
    return _optimism(analysis.sample, rule, analysis.conditions, progress)


def _optimism(
    sample: OneVsRest, rule: Rule, conditions: Conditions, progress: Progress = silent
) -> Optimism | None:
    costed = sample.costed_rows(conditions) if rule.aim == "cost" else None
    return optimism(sample.ranking, rule, conditions, progress, costed=costed)


@dataclass(frozen=True, eq=False)
class JudgedSlice:
    part: GroupResult
    place: int
    """In the column's own order."""
    intervals: Intervals
    p: float
    """One-sided, that it holds this many errors by chance."""
    is_worse: bool
    """Beyond chance, after Holm's correction over all the slices."""


def judge_slices(
    analysis: Analysis, slices: Sequence[GroupResult], whole: GroupResult | None = None
) -> list[JudgedSlice]:
    """With the strongest evidence of failure first. `whole` is their `whole_of`, if at hand."""
    if not slices:
        return []
    found = [intervals_in(analysis, part) for part in slices]
    whole = whole or whole_of(analysis, slices)
    if whole.hits:
        overall = whole.hits.at(0.5)
        evidence = [excess_errors(part.hits.at(0.5), overall) for part in slices if part.hits]
    else:
        is_on_show = whole.ranking is analysis.ranking
        overall = analysis.counts if is_on_show else whole.ranking.at(analysis.threshold)
        evidence = [excess_errors(one.counts, overall) for one in found]
    adjusted = holm(np.array([p for p, z in evidence])).tolist()
    order = sorted(range(len(slices)), key=lambda at: (evidence[at][0], -evidence[at][1]))
    return [
        JudgedSlice(slices[at], at, found[at], evidence[at][0], adjusted[at] < SIGNIFICANCE)
        for at in order
    ]


def are_slices_instant(analysis: Analysis, slices: Sequence[GroupResult]) -> bool:
    """Whether `judge_slices` is quick enough for a drag."""
    is_small = len(analysis.dataset) <= _FEW_ROWS
    return are_instant(analysis) and (is_small or lie_within(analysis, slices))


def intervals_in(analysis: Analysis, part: GroupResult) -> Intervals:
    """The split that the threshold was tuned on has its optimism allowed for, which is slow."""
    policy, conditions = analysis.policy, part.conditions(analysis)
    fitted_on, found = policy.fitted_on, None
    if policy.rule and fitted_on and not part.filters and part.name == fitted_on.split:
        if policy.rule.aim != "cost" or not any(conditions.cost_columns):
            found = optimism(part.ranking, policy.rule, conditions)
        elif part.row_costs:
            rows = analysis.subset.in_split(analysis.dataset, part.name).rows(analysis.dataset)
            found = _optimism(analysis.sample.on(rows), policy.rule, conditions)
    return Intervals(part.ranking.at(analysis.threshold), conditions, found, bool(part.filters))

"""The intervals at one threshold, given how the rows were drawn and the cut chosen."""

import math
from dataclasses import dataclass

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.evaluation import OneVsRest
from ..base.progress import Progress, silent
from ..decisions.optimism import Optimism, optimism
from ..decisions.rules import Rule
from ..inference.intervals import interval, interval_in_slice
from ..inference.rates import Interval
from ..inference.resampling import DRAWS
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.registry import MATRIX_METRICS
from ..metrics.survey import SurveyCounts

_OUT_OF_BAG_SHARE = 0.632
"""The part of the gap between a tuned metric and its out-of-bag value that is optimism."""
FEW_ROWS = 20_000
"""A pass over this many fits within a frame."""


@dataclass(frozen=True, eq=False)
class Intervals:
    """The intervals of one matrix. Making this may touch every row; asking it never does."""

    counts: Counts
    conditions: Conditions
    optimism: Optimism | None = None
    is_slice: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.counts, SurveyCounts):
            self.counts.moments  # noqa: B018  remembered

    def around(self, key: str) -> Interval | None:
        bounds = (interval_in_slice if self.is_slice else interval)(
            key, self.counts, self.conditions
        )
        if bounds is None or self.optimism is None:
            return bounds
        metric, value = MATRIX_METRICS[key], self.conditions.figure(key, self.counts)
        expected = self.conditions.figure(key, self.optimism.out_of_bag)
        if metric.range[1] == math.inf:  # a ratio is stretched by a ratio
            factor = (expected / value) ** _OUT_OF_BAG_SHARE if 0 < value < math.inf else 1
            moved = [end * factor if 0 < factor < math.inf else end for end in bounds]
        else:
            shift = _OUT_OF_BAG_SHARE * np.nan_to_num(expected - value)
            moved = np.clip(np.add(bounds, shift), *metric.range).tolist()
        return min(bounds[0], moved[0]), max(bounds[1], moved[1])


def are_instant(analysis: Analysis) -> bool:
    """Return whether `Intervals` are quick enough for a drag."""
    return len(analysis.sample) <= FEW_ROWS or not analysis.sample.sampling.is_survey


def optimism_of(
    analysis: Analysis, progress: Progress = silent, draws: int = DRAWS
) -> Optimism | None:
    """Return how far a threshold that was tuned on the judged rows flatters them."""
    rule = analysis.policy.rule
    if rule is None or not analysis.is_tuned_here:
        return None
    return optimism_on(analysis.sample, rule, analysis.conditions, progress, draws)


def optimism_on(
    sample: OneVsRest,
    rule: Rule,
    conditions: Conditions,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Optimism | None:
    costed = sample.costed_rows(conditions) if rule.aim == "cost" else None
    return optimism(sample.ranking, rule, conditions, progress, draws, costed)

"""The intervals at one threshold, given how the rows were drawn and the cut chosen."""

import math
from dataclasses import dataclass

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.evaluation import OneVsRest
from ..base.arrays import Ints
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..dataset.dataset import Dataset
from ..decisions.optimism import Optimism, optimism
from ..inference.intervals import interval, interval_in_slice
from ..inference.label_intervals import average_precision_interval
from ..inference.rates import Interval
from ..inference.resampling import DRAWS
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.registry import MATRIX_METRICS
from ..metrics.survey import SurveyCounts

_OUT_OF_BAG_SHARE = 0.632
"""The part of the gap between a tuned metric and its out-of-bag value that is optimism."""
_FEW_LABELS, _FEWEST_DRAWS = 10, 100
"""Up to so many labels are each resampled in full. More than that share those draws."""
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


def resample_count(dataset: Dataset) -> int:
    """Return how often a tuned threshold is chosen again, which is less among many labels.

    It depends on the dataset alone, so that a label has one interval wherever it is shown.
    """
    labels = max(len(dataset.label_names), _FEW_LABELS)
    return max(DRAWS * _FEW_LABELS // labels, _FEWEST_DRAWS)


def optimism_of(
    analysis: Analysis, progress: Progress = silent, sample: OneVsRest | None = None
) -> Optimism | None:
    """Return how far a threshold flatters the rows that it was tuned on.

    They are `sample`, or else the judged rows, if it was tuned on those.
    """
    rule, conditions = analysis.policy.rule, analysis.conditions
    if rule is None or (sample is None and not analysis.is_tuned_here):
        return None
    sample = analysis.sample if sample is None else sample
    costed = sample.costed_rows(conditions) if rule.aim == "cost" else None
    draws = resample_count(analysis.dataset)
    return optimism(sample.ranking, rule, conditions, progress, draws, costed)


def optimism_in(analysis: Analysis, split: str, rows: Ints | None) -> Optimism | None:
    """Return the threshold's optimism on the rows of a split, if it was tuned on that split."""
    tuned_on = analysis.policy.fitted_on
    if tuned_on is None or tuned_on.split != split:
        return None
    try:
        return optimism_of(analysis, sample=analysis.sample.on(rows))
    except Problem:  # a row there lacks its cost
        return None


def has_label_interval(analysis: Analysis) -> bool:
    """Whether PR-AUC's interval is `label_interval`, since all labels cannot be resampled."""
    return analysis.label is not None and analysis.conditions.prevalence is None


def label_interval(analysis: Analysis) -> Interval | None:
    """Return the interval that a label's PR-AUC has in the table of labels and on its own page."""
    if not has_label_interval(analysis):
        return None
    return average_precision_interval(analysis.ranking, analysis.sample.as_survey())

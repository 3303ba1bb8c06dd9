"""The intervals at one threshold, given how the rows were drawn and the cut chosen."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import methodcaller

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.costs import is_review_priced, policy_cost, row_losses
from ..analysis.one_vs_rest import OneVsRest
from ..analysis.policy import FittedPolicy
from ..base.arrays import Ints, ratio
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..dataset.dataset import Dataset
from ..decisions.optimism import Optimism, optimism
from ..inference.calibration import loss_interval
from ..inference.curves import FEW_ROWS, recall_at_fpr
from ..inference.folds import widened_for_folds
from ..inference.intervals import class_rates, has_class_rates, interval, widened_for_slice
from ..inference.rates import Interval, complement
from ..inference.resampling import DRAWS
from ..metrics.cases import Cases
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.registry import METRICS
from ..metrics.survey import SurveyCounts

_OUT_OF_BAG_SHARE = 0.632
"""The part of the gap between a tuned metric and its out-of-bag value that is optimism."""
_FEW_LABELS, _FEWEST_DRAWS = 10, 100
"""Up to so many labels are each resampled in full. More than that share those draws."""


@dataclass(frozen=True, eq=False)
class Intervals:
    """The intervals of one matrix. Making this may touch every row, and so does a cost by row."""

    counts: Counts
    conditions: Conditions
    optimism: Optimism | None = None
    is_slice: bool = False
    sample: OneVsRest | None = None
    policy: FittedPolicy | None = None
    """With `sample`, where the matrix came from, for folds, a cost by row and a bound on FPR."""
    counts_in: Callable[[Ranking], Counts] | None = None
    """How to count the matrix in a fold, if it is not that of a policy's threshold."""

    def __post_init__(self) -> None:
        if isinstance(self.counts, SurveyCounts):
            self.counts.moments, self._recall_at_tuned_fpr  # noqa: B018  remembered
        if self.sample and self.sample.folds:
            self._with_folds  # noqa: B018

    @staticmethod
    def of(analysis: Analysis, optimism: Optimism | None) -> "Intervals":
        rows = analysis.sample, analysis.policy
        return Intervals(analysis.counts, analysis.conditions, optimism, False, *rows)

    @property
    def is_cost_by_row(self) -> bool:
        """Whether the cost's interval needs the rows, since the matrix does not tell it."""
        has_reviews = self.policy is not None and is_review_priced(self.policy, self.conditions)
        return has_reviews or any(self.conditions.cost_columns)

    def around(self, key: str) -> Interval | None:
        if key in ("recall", "fnr") and (recall := self._recall_at_tuned_fpr):
            return recall if key == "recall" else complement(recall)
        is_by_row = key == "cost" and self.is_cost_by_row
        bounds = self._cost_by_row if is_by_row else interval(key, self.counts, self.conditions)
        if self.is_slice:
            value_in = partial(self._value, key)
            bounds = widened_for_slice(bounds, key, value_in, self.counts, self.conditions)
        if bounds and (sample := self.sample) and sample.folds:
            if is_by_row:
                values = [self._cost_of(part, self.conditions) for part in (sample, *sample.folds)]
            else:
                values = np.ravel(self.conditions.figure(key, self._with_folds)).tolist()
            bounds = widened_for_folds(bounds, key, values, sample.dataset.folds_per_repeat)
        if bounds is None or self.optimism is None:
            return bounds
        # The bootstrap chose and scored one threshold, with no review.
        metric, value = METRICS[key], self._value(key, replace(self.conditions, cost_review=None))
        if is_by_row:  # no matrix tells what its errors cost
            expected = self.optimism.expected.get(key, value)
        else:
            expected = self.conditions.figure(key, self.optimism.out_of_bag)
        if metric.range[1] == math.inf:  # a ratio is stretched by a ratio
            factor = (expected / value) ** _OUT_OF_BAG_SHARE if 0 < value < math.inf else 1
            moved = [end * factor if 0 < factor < math.inf else end for end in bounds]
        else:
            shift = _OUT_OF_BAG_SHARE * np.nan_to_num(expected - value)
            moved = np.clip(np.add(bounds, shift), *metric.range).tolist()
        return min(bounds[0], moved[0]), max(bounds[1], moved[1])

    def _value(self, key: str, conditions: Conditions) -> float:
        if key == "cost" and self.sample and self.policy:
            return self._cost_of(self.sample, conditions)
        return float(conditions.figure(key, self.counts))

    def _cost_of(self, sample: OneVsRest, conditions: Conditions) -> float:
        assert self.policy
        return float(ratio(policy_cost(sample, self.policy, conditions), sample.ranking.total))

    @cached_property
    def _with_folds(self) -> Counts:
        """The matrix and then that of each fold of cross-validation, as arrays."""
        assert self.sample
        counts_in = self.counts_in or methodcaller("at", self.policy and self.policy.threshold)
        matrices = self.counts, *map(counts_in, self.sample.ranking.folds)
        return Counts(*np.transpose([(m.tp, m.fp, m.fn, m.tn) for m in matrices]))

    @cached_property
    def _recall_at_tuned_fpr(self) -> Interval | None:
        """The interval of recall at an FPR, if that bound alone chose the cut on these rows."""
        rule = self.policy and self.policy.rule
        if not (self.optimism and self.sample and rule) or rule.only_fpr is None:
            return None
        return recall_at_fpr(self.sample.ranking, rule.only_fpr)[1]

    @cached_property
    def _cost_by_row(self) -> Interval | None:
        """Fay and Feuer's interval, which allows for one more error as dear as the dearest row."""
        sample, policy, conditions = self.sample, self.policy, self.conditions
        if not (sample and policy and has_class_rates(self.counts)):
            return None
        rows, costs, losses = row_losses(sample, policy, conditions)
        cases = Cases.of_rows(rows, conditions)
        dearest = float((costs * cases.shares / cases.counts).max())
        critical = max(rate.critical for rate in class_rates(self.counts))
        value = self._value("cost", self.conditions)
        return loss_interval(value, losses, cases, critical, dearest)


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

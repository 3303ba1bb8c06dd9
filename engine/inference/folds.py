"""Metrics over the folds of cross-validation, by the corrected resampled t-test."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from ..metrics.ranking import Ranking
from ..metrics.registry import METRICS
from .distributions import student_p, student_t
from .rates import Interval

_MOST_LOG = 700
"""About the most whose exponential is finite."""


@dataclass(frozen=True)
class OverFolds:
    """A metric's mean and standard deviation over the folds in which it is defined."""

    mean: float
    deviation: float
    """The sample's standard deviation."""
    count: float
    """The folds of one repeat. Further repeats hold no new case, so they only steady the SD."""

    @staticmethod
    def of(values: Iterable[float], per_repeat: float = math.inf) -> "OverFolds":
        defined = [float(value) for value in values if not math.isnan(value)]
        count = len(defined)
        mean = sum(defined) / count if defined else math.nan
        squares = sum((value - mean) ** 2 for value in defined)
        deviation = math.sqrt(squares / (count - 1)) if count > 1 else math.nan
        return OverFolds(mean, deviation, min(count, per_repeat))

    @property
    def _standard_error(self) -> float:
        """Nadeau and Bengio's standard error, which allows for overlapping training sets."""
        return self.deviation * math.sqrt(1 / self.count + 1 / (self.count - 1))

    @property
    def interval(self) -> Interval | None:
        if math.isnan(self.deviation):
            return None
        half_width = student_t(self.count - 1) * self._standard_error
        return self.mean - half_width, self.mean + half_width

    @property
    def p(self) -> float:
        """The two-sided p-value against a mean of zero."""
        if math.isnan(self.deviation):
            return math.nan
        if not self._standard_error:
            return float(not self.mean)
        return student_p(self.mean / self._standard_error, self.count - 1)


def widened(
    bounds: Interval | None,
    value: float,
    by_fold: Iterable[float],
    per_repeat: float,
    limits: Interval = (0, 1),
    are_logs: bool = False,
) -> Interval | None:
    """Return an interval of pooled rows, allowing for the luck in training that any folds show.

    Only the spread of `by_fold` counts, so they may be the folds' mean influences on the value.
    """
    if bounds is None or (spread := OverFolds.of(by_fold, per_repeat)).interval is None:
        return bounds
    shifts = (end - spread.mean for end in spread.interval)
    low, high = (value * math.exp(min(s, _MOST_LOG)) if are_logs else value + s for s in shifts)
    return max(min(bounds[0], low), limits[0]), min(max(bounds[1], high), limits[1])


def widened_for_folds(
    bounds: Interval | None, key: str, values: Iterable[float], per_repeat: float
) -> Interval | None:
    """Return the same for a metric of the registry, from its pooled value and then each fold's."""
    (value, *by_fold), limits = values, METRICS[key].range
    if is_ratio := limits[1] == math.inf and key != "cost":
        by_fold = [math.log(ratio) for ratio in by_fold if 0 < ratio < math.inf]
    return widened(bounds, value, by_fold, per_repeat, limits, is_ratio)


def curve_over_folds(
    bounds: Interval | None, value: float, ranking: Ranking, metric: Callable[[Ranking], float]
) -> Interval | None:
    """Return the same for a `metric` of a curve, which runs from 0 to 1."""
    by_fold = (metric(fold) for fold in ranking.folds if not fold.why_no_curve)
    return widened(bounds, value, by_fold, ranking.folds_per_repeat)


def all_over_folds(
    intervals: Mapping[str, Interval | None], metrics: list[dict[str, float]], per_repeat: float
) -> dict[str, Interval | None]:
    """Return the same by key, from the `metrics` of the pooled rows and then of each fold."""
    return {
        key: widened_for_folds(ends, key, (m.get(key, math.nan) for m in metrics), per_repeat)
        for key, ends in intervals.items()
    }

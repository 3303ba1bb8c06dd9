"""Metrics over the folds of cross-validation, by the corrected resampled t-test."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..metrics.ranking import Ranking
from .distributions import student_p, student_t
from .rates import Interval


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


def widened_for_folds(
    bounds: Interval | None, ranking: Ranking, area: Callable[[Ranking], float]
) -> Interval | None:
    """Return an area's interval, allowing for the luck in training that any folds show."""
    spread = OverFolds.of(map(area, ranking.folds), ranking.folds_per_repeat)
    if bounds is None or spread.interval is None:
        return bounds
    low, high = (end + area(ranking) - spread.mean for end in spread.interval)
    return max(min(bounds[0], low), 0), min(max(bounds[1], high), 1)

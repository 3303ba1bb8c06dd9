"""Figures over the folds of cross-validation, whose models share most of their training rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from .distributions import student_p, student_t
from .rates import Interval


@dataclass(frozen=True)
class OverFolds:
    """Of the folds in which a figure is defined."""

    mean: float
    deviation: float
    """The sample's standard deviation."""
    count: int

    @staticmethod
    def of(values: Iterable[float]) -> "OverFolds":
        defined = [float(value) for value in values if not math.isnan(value)]
        count = len(defined)
        mean = sum(defined) / count if defined else math.nan
        squares = sum((value - mean) ** 2 for value in defined)
        return OverFolds(mean, math.sqrt(squares / (count - 1)) if count > 1 else math.nan, count)

    @property
    def _error(self) -> float:
        """Nadeau and Bengio's, which allows for the overlap of the training sets."""
        return self.deviation * math.sqrt(1 / self.count + 1 / (self.count - 1))

    @property
    def interval(self) -> Interval | None:
        if math.isnan(self.deviation):
            return None
        reach = student_t(self.count - 1) * self._error
        return self.mean - reach, self.mean + reach

    @property
    def p(self) -> float:
        """Two-sided, against a mean of zero."""
        if math.isnan(self.deviation):
            return math.nan
        return (
            student_p(self.mean / self._error, self.count - 1)
            if self._error
            else float(not self.mean)
        )

"""Whether probabilities can be believed. A fault must be significant and large."""

import math
from dataclasses import dataclass

from .calibration import Reliability
from .rates import Interval

_BONFERRONI_FACTOR = 1.22
"""The factor by which Bonferroni's correction for three tests widens a 95% interval."""
_SLIGHT = 1.1
"""A factor, in the odds or in the slope, that is not worth calling a fault."""
_MODERATE = 1.25
"""The factor that intervals must rule out for the probabilities to be called good."""
_SLIGHT_SHARE = 0.01
"""The miscalibration, as a share of the uncertainty, that is not worth calling a fault."""


@dataclass(frozen=True)
class CalibrationVerdict:
    level: int = 0
    """1 if the probabilities are too high on average, and -1 if too low."""
    spread: int = 0
    """1 if they are too extreme, and -1 if too cautious."""
    is_uneven: bool = False
    """Whether the curve departs from the diagonal, in whatever way."""
    is_reversed: bool = False
    is_inexact: bool = False
    """Whether any departure is statistically significant, however slight."""
    is_precise: bool = False
    """Whether the intervals are narrow enough for the lack of a fault to mean something."""

    @property
    def has_fault(self) -> bool:
        return bool(self.level or self.spread or self.is_uneven)


def verdict_on(reliability: Reliability) -> CalibrationVerdict | None:
    """Judge the level, slope and shape of the calibration; `None` if there are no intervals."""
    if reliability.withheld:
        return None
    estimates, intervals = reliability.figures, reliability.intervals

    def direction(key: str, ideal: float) -> int:
        if key not in intervals:
            return 0
        low, high = (
            estimates[key] + _BONFERRONI_FACTOR * (end - estimates[key]) for end in intervals[key]
        )
        return 1 if low > ideal else -1 if high < ideal else 0

    observed, predicted = reliability.observed, reliability.predicted
    odds = observed * (1 - predicted), predicted * (1 - observed)
    is_level_off = max(odds) > _SLIGHT * min(odds)
    is_spread_off = not 1 / _SLIGHT <= estimates["slope"] <= _SLIGHT
    is_bent = estimates["miscalibration"] > _SLIGHT_SHARE * estimates["uncertainty"]
    level, slope = direction("observed_to_expected", 1), direction("slope", 1)
    bend = direction("miscalibration", 0)
    return CalibrationVerdict(
        level=-level if is_level_off else 0,
        spread=-slope if is_spread_off else 0,
        is_uneven=is_bent and bend > 0,
        is_inexact=any((level, slope, bend)),
        is_reversed=direction("slope", 0) < 0,
        is_precise=_lies_in(intervals.get("slope"), 1 / _MODERATE, _MODERATE)
        and _lies_in(intervals.get("intercept"), -math.log(_MODERATE), math.log(_MODERATE)),
    )


def _lies_in(bounds: Interval | None, low: float, high: float) -> bool:
    return bounds is not None and low <= bounds[0] and bounds[1] <= high

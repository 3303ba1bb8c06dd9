"""Whether probabilities can be believed. A fault must be beyond chance, and large enough to
matter."""

import math
from dataclasses import dataclass

from .calibration import Reliability
from .rates import Interval

_OF_THREE_TESTS = 1.22
"""How much wider Bonferroni's correction makes a 95% interval."""
_SLIGHT = 1.1
"""A factor, in the odds or in the slope, that is not worth calling a fault."""
_MODERATE = 1.25
"""Intervals must rule out a greater factor for the probabilities to be called good."""
_SLIGHT_SHARE = 0.01
"""Of the uncertainty, a miscalibration that is not worth calling a fault."""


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
    """Whether any departure is beyond chance, however slight."""
    is_precise: bool = False
    """Whether the intervals are narrow enough for the lack of a fault to mean something."""

    @property
    def has_fault(self) -> bool:
        return bool(self.level or self.spread or self.is_uneven)


def verdict_on(found: Reliability) -> CalibrationVerdict | None:
    """`None` where there are no intervals to go by."""
    if found.withheld:
        return None
    figures, intervals = found.figures, found.intervals

    def side(key: str, ideal: float) -> int:
        if key not in intervals:
            return 0
        low, high = (
            figures[key] + _OF_THREE_TESTS * (end - figures[key]) for end in intervals[key]
        )
        return 1 if low > ideal else -1 if high < ideal else 0

    odds = found.observed * (1 - found.predicted), found.predicted * (1 - found.observed)
    is_level_off = max(odds) > _SLIGHT * min(odds)
    is_spread_off = not 1 / _SLIGHT <= figures["slope"] <= _SLIGHT
    is_bent = figures["miscalibration"] > _SLIGHT_SHARE * figures["uncertainty"]
    return CalibrationVerdict(
        level=-side("observed_to_expected", 1) if is_level_off else 0,
        spread=-side("slope", 1) if is_spread_off else 0,
        is_uneven=is_bent and side("miscalibration", 0) > 0,
        is_inexact=any(
            (side("observed_to_expected", 1), side("slope", 1), side("miscalibration", 0))
        ),
        is_reversed=side("slope", 0) < 0,
        is_precise=_lies_in(intervals.get("slope"), 1 / _MODERATE, _MODERATE)
        and _lies_in(intervals.get("intercept"), -math.log(_MODERATE), math.log(_MODERATE)),
    )


def _lies_in(bounds: Interval | None, low: float, high: float) -> bool:
    return bounds is not None and low <= bounds[0] and bounds[1] <= high

"""What the intervals of an average over classes share with those of one over labels."""

import math

from ..base.arrays import Floats
from .rates import Interval

FEWEST_IN_A_TERM = 3
"""A class or label with fewer independent cases counts in an average as anything from 0 to 1."""
MOST_UNKNOWN = 0.25
"""The largest share of an average that such terms may make up, for it to have an interval."""


def f1_of(jaccard: float) -> float:
    """Return F1 from Jaccard's index. That is a rate, so F1 borrows its interval."""
    return 2 * jaccard / (1 + jaccard)


def average_interval(
    value: float, below: float, above: float, bias: float, values: Floats, unknown: Floats
) -> Interval:
    """Return the interval of an average over classes or labels.

    `below` and `above` are the squares of how far chance alone would have it reach. `values` are
    the terms, and `unknown` the share in the average of each that has too few cases.
    """
    bias *= 2  # small terms show only part of theirs
    low = value - math.sqrt(below) - max(bias, 0) - unknown @ values
    high = value + math.sqrt(above) - min(bias, 0) + unknown @ (1 - values)
    return max(float(low), 0.0), min(float(high), 1.0)

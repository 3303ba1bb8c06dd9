"""The interval of a rate that is estimated from the labelled rows of each stratum."""

import math

import numpy as np

from ..base.arrays import Floats
from ..metrics.strata import StratifiedCounts
from .distributions import Z


def stratified_bounds(counts: StratifiedCounts, top: Floats, bottom: Floats) -> tuple[float, float]:
    """Return the score interval of the cells `top` as a share of the cells `bottom`.

    With every row labelled it is Wilson's. A variance knows nothing of a stratum in which a cell
    was never seen, so each end supposes that what was missed lies where a label weighs the most.
    """
    rest = bottom - top
    low, inverse = _lowest_ratio(counts, top, rest), _lowest_ratio(counts, rest, top)
    return low / (1 + low), 1 / (1 + inverse)


def _lowest_ratio(counts: StratifiedCounts, top: Floats, bottom: Floats) -> float:
    """Return the least R at which `top - R * bottom` is within Z standard errors of zero.

    The variance is taken at R, as if cases had left `top` and joined `bottom`. That makes the
    equation a quadratic.
    """
    totals, covariance = counts.moments.totals, counts.moments.products
    a, b = float(top @ totals), float(bottom @ totals)
    if not a:
        return 0.0
    room = (counts.unlabelled * bottom).max(axis=1)
    excess = (counts.ranking.strata.weights - 1) * (1 - counts.shares @ bottom)
    joining = 1 + float(np.minimum(excess, room / Z**2).max(initial=0))
    leaving = float(top @ covariance @ top) / a
    square = b**2 - Z**2 * (float(bottom @ covariance @ bottom) - b * joining)
    linear = a * b + Z**2 * ((a * joining + b * leaving) / 2 - float(top @ covariance @ bottom))
    return float(a**2 / (linear + math.sqrt(max(linear**2 - square * a**2, 0))))

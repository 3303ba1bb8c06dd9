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
    excess = counts.ranking.strata.weights - 1
    room, stock = ((counts.unlabelled * cells).max(axis=1) / Z**2 for cells in (bottom, top))
    joining = 1 + float(np.minimum(excess * (1 - counts.shares @ bottom), room).max())
    # Where all of a few labels are in `top`, others might have been in neither.
    unseen = float(np.minimum(excess * (2 * counts.shares @ top - 1), stock * (room == 0)).max())
    leaving = -unseen if unseen > 0 else float(top @ covariance @ top) / a
    square = b**2 - Z**2 * (float(bottom @ covariance @ bottom) - b * joining)
    linear = a * b + Z**2 * ((a * joining + b * leaving) / 2 - float(top @ covariance @ bottom))
    constant = a**2 - Z**2 * (float(top @ covariance @ top) - a * leaving)
    if constant <= 0:
        return 0.0
    return constant / (linear + math.sqrt(max(linear**2 - square * constant, 0)))

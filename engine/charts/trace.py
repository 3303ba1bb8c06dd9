"""Thinning a curve to within a pixel, in time that depends on pixels and hardly on rows.

Between two cuts, TP and FP each move one way, so the curve stays inside the box of the four
matrices that their ends make. A stretch is halved until its box is under a pixel or out of view.
"""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Floats
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from .axes import LINEAR, View

ToPixels = Callable[[Floats, Counts], tuple[Floats, Floats]]
"""A function from thresholds and their confusion matrices to pixels."""
_FRACTIONS = 1 / (1 + np.exp(np.linspace(-14, 14, 71)))
"""From 0 to 1, and closest near the ends, which curved axes stretch."""


def trace(ranking: Ranking, to_pixels: ToPixels, view: View) -> Floats:
    """Return the thresholds worth drawing, strictest first, from one that flags nothing."""
    lowest, highest = ranking.extent
    kept = [np.unique([lowest, highest])]
    strict, lenient = np.array([highest]), np.array([lowest])
    while len(strict):
        middle = _middle(ranking, strict, lenient)
        splits = ~np.isnan(middle) & _is_coarse(ranking, strict, lenient, to_pixels, view)
        middle = middle[splits]
        kept.append(middle)
        strict, lenient = np.append(strict[splits], middle), np.append(middle, lenient[splits])
    # Nothing is above infinity, but a binary search puts NaN there.
    above = np.nextafter(highest, np.inf) if highest < np.inf else np.nan
    cuts: Floats = np.append(above, np.sort(np.concatenate(kept))[::-1])
    return ranking.sign * cuts


def _middle(ranking: Ranking, strict: Floats, lenient: Floats) -> Floats:
    """Return the median score strictly between the two, of the class with more there; else NaN."""
    middle, most = np.full(len(strict), np.nan), np.zeros(len(strict), int)
    for side in ranking.sides:
        start, stop = side.scores.searchsorted(lenient, "right"), side.scores.searchsorted(strict)
        more = stop - start > most
        middle[more], most[more] = side.scores[(start + stop)[more] // 2], (stop - start)[more]
    return middle


def _is_coarse(
    ranking: Ranking, strict: Floats, lenient: Floats, to_pixels: ToPixels, view: View
) -> Floats:
    ends = ranking.sign * np.stack((strict, lenient))
    counts = ranking.at(ends)
    fn_end, tn_end = [0, 0, 1, 1], [0, 1, 0, 1]  # all four corners in one call, which is quicker
    mixed = ranking.counts(counts.fn[fn_end].ravel(), counts.tn[tn_end].ravel())
    corners = np.reshape(to_pixels(ends[fn_end].ravel(), mixed), (2, 4, -1))
    low, high = corners.min(axis=1), corners.max(axis=1)
    is_outside = ((high < 0) | (low > np.array([[view.width], [view.height]]))).any(axis=0)
    return np.asarray(~is_outside & ~(high - low <= 1).all(axis=0))


def bent(view: View, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Insert points along each diagonal, which is straight in values but not on a curved axis."""
    if view.x_axis.scale is LINEAR and view.y_axis.scale is LINEAR:
        return x, y
    points = np.arange(len(x))
    diagonals = np.flatnonzero((abs(np.diff(x)) > 1) & (abs(np.diff(y)) > 1))
    along = np.union1d(points, diagonals[:, None] + _FRACTIONS)
    x, y = (np.interp(along, points, values) for values in (view.x_value(x), view.y_value(y)))
    return view.x(x), view.y(y)


def stairs(x: Floats, y: Floats, rises_first: bool) -> tuple[Floats, Floats]:
    """Insert a corner wherever two points are over a pixel apart, since nothing lies between."""
    gaps = np.flatnonzero((abs(np.diff(x)) > 1) | (abs(np.diff(y)) > 1))
    corner_x, corner_y = (x[gaps], y[gaps + 1]) if rises_first else (x[gaps + 1], y[gaps])
    return np.insert(x, gaps + 1, corner_x), np.insert(y, gaps + 1, corner_y)

"""Temperature scaling: one number that softens or sharpens every class's score alike."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from ..base.arrays import Floats, Ints, Weights
from ..base.progress import Progress, silent
from ..base.translation import _

_BATCH = 1 << 16
_OUT_OF_REACH = -1e200
"""A gap that stands for an infinite one, which no temperature closes."""
_FURTHEST = 16
"""How far the search goes either way, in the logarithm of the slope times a typical gap."""


def inverse_temperature(
    gaps: Floats, truth: Ints, weights: Weights | None = None, progress: Progress = silent
) -> float:
    """The slope with the least log loss, for `gaps_to_top` and each row's true column in them.

    A row is left out if its true class has no column (-1) or is out of reach. If every other row
    is right, sharper is always better; the mean confidence is then taken to (n + 1) / (n + 2).
    """
    true_gaps = gaps[np.arange(len(gaps)), truth]
    is_usable = (truth >= 0) & (true_gaps > _OUT_OF_REACH)
    own = is_usable * (1 if weights is None else weights)
    widest = gaps.min(1, where=gaps > _OUT_OF_REACH, initial=0)[own > 0]
    if not widest.any():
        return 1.0
    typical = -float(np.median(widest[widest < 0]))
    shares = own / own.sum()
    true_gap = float(shares @ true_gaps)
    cases = float(own.sum() if own.dtype.kind == "i" else 1 / (shares @ shares))

    @cache
    def excess(log_slope: float) -> float:
        """It rises with the slope, and is 0 at the best."""
        progress(_("Recalibrating"), None)
        expected_gap, confidence = _means(gaps, shares, math.exp(log_slope) / typical)
        if true_gap < 0:
            return (expected_gap - true_gap) / typical
        return confidence - (cases + 1) / (cases + 2)

    return math.exp(_root(excess)) / typical


def _means(gaps: Floats, shares: Floats, slope: float) -> tuple[float, float]:
    """Over the rows: the gap that the probabilities expect, and what they give to the top."""
    expected_gap = confidence = 0.0
    for start in range(0, len(gaps), _BATCH):
        batch = gaps[start : start + _BATCH]
        with np.errstate(over="ignore"):
            powers = np.exp(slope * batch)
        scaled = shares[start : start + _BATCH] / powers.sum(1)
        expected_gap += float(scaled @ np.einsum("ij,ij->i", powers, batch))
        confidence += float(scaled @ (batch == 0).sum(1))
    return expected_gap, confidence


def _root(rising: Callable[[float], float]) -> float:
    """Or the end of the search, if there is none before it."""
    from scipy.optimize import brentq

    way = 2 if rising(0) < 0 else -2
    for near in range(0, way * _FURTHEST // 2, way):
        if rising(near) * rising(near + way) <= 0:
            return float(brentq(rising, near, near + way, xtol=1e-10))
    return math.copysign(_FURTHEST, way)

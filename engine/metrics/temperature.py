"""Temperature scaling: one number that softens or sharpens every class's score alike."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from ..base.arrays import Floats, Ints, Weights
from ..base.progress import Progress, silent
from ..base.translation import _

_BATCH = 1 << 16
_INFINITE_GAP = -1e200
"""A stand-in for an infinite gap between logits, which no temperature closes."""
_MAX_LOG_SLOPE = 16
"""The bound on the search either way, in the logarithm of the slope times a typical gap."""


def inverse_temperature(
    gaps: Floats, truth: Ints, weights: Weights | None = None, progress: Progress = silent
) -> float:
    """Return the slope with the least log loss, given `gaps_to_top` and each row's true column.

    A row is left out if its true class has no column (-1) or is out of reach. If every other row
    is right, sharper is always better; the mean confidence is then taken to (n + 1) / (n + 2).
    """
    true_gaps = gaps[np.arange(len(gaps)), truth]
    is_usable = (truth >= 0) & (true_gaps > _INFINITE_GAP)
    usable_weights = is_usable * (1 if weights is None else weights)
    widest = gaps.min(1, where=gaps > _INFINITE_GAP, initial=0)[usable_weights > 0]
    if not widest.any():
        return 1.0
    typical = -float(np.median(widest[widest < 0]))
    shares = usable_weights / usable_weights.sum()
    true_gap = float(shares @ true_gaps)
    cases = float(
        usable_weights.sum() if usable_weights.dtype.kind == "i" else 1 / (shares @ shares)
    )

    @cache
    def objective(log_slope: float) -> float:
        """Return a value that rises with the slope, and is 0 at the best slope."""
        progress(_("Recalibrating"), None)
        expected_gap, confidence = _means(gaps, shares, math.exp(log_slope) / typical)
        if true_gap < 0:
            return (expected_gap - true_gap) / typical
        return confidence - (cases + 1) / (cases + 2)

    return math.exp(_root(objective)) / typical


def _means(gaps: Floats, shares: Floats, slope: float) -> tuple[float, float]:
    """Return the means over the rows of the expected gap and of the top class's probability."""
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
    """Return the root by Brent's method, or the bound of the search if there is none within it."""
    from scipy.optimize import brentq

    stride = 2 if rising(0) < 0 else -2
    for start in range(0, stride * _MAX_LOG_SLOPE // 2, stride):
        if rising(start) * rising(start + stride) <= 0:
            return float(brentq(rising, start, start + stride, xtol=1e-10))
    return math.copysign(_MAX_LOG_SLOPE, stride)

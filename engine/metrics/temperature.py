"""Temperature scaling: one number that softens or sharpens every class's score alike."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from ..base.arrays import Floats, Ints, Weights
from ..base.progress import Progress, silent
from ..base.translation import _

_INFINITE_GAP = -1e200
"""A stand-in for an infinite gap between logits, which no temperature closes."""
_LEAST_LOGIT = -700
"""About the least whose exponential is a normal number."""
_MAX_LOG_SLOPE = 16
"""The bound on the search either way, in the logarithm of the slope times a typical gap."""
_MAX_STEP, _LAST_STEP, _MAX_STEPS = 2, 1e-6, 200


def inverse_temperature(
    gaps: Callable[[], Iterable[Floats]],
    truth: Ints,
    weights: Weights | None = None,
    progress: Progress = silent,
    guess: float = 1.0,
) -> float:
    """Return the slope with the least log loss, given each row's true column.

    `gaps` yields `gaps_to_top` a block of rows at a time, so that they are never all in memory.
    A row is left out if its true class has no column (-1) or is out of reach. If every other row
    is right, sharper is always better; the mean confidence is then taken to (n + 1) / (n + 2).
    """

    def blocks() -> Iterable[tuple[slice, Floats]]:
        end = 0
        for block in gaps():
            progress(_("Recalibrating"), None)
            yield slice(end, end := end + len(block)), block

    true_gaps, widest = np.empty((2, len(truth)))
    for rows, block in blocks():
        true_gaps[rows] = block[np.arange(len(block)), truth[rows]]
        widest[rows] = block.min(1, where=block > _INFINITE_GAP, initial=0)
    is_usable = (truth >= 0) & (true_gaps > _INFINITE_GAP)
    usable_weights = is_usable * (1 if weights is None else weights)
    widest = widest[(usable_weights > 0) & (widest < 0)]
    if not len(widest):
        return 1.0
    typical = -float(np.median(widest))
    shares = usable_weights / usable_weights.sum()
    true_gap = float(shares @ true_gaps)
    cases = float(
        usable_weights.sum() if usable_weights.dtype.kind == "i" else 1 / (shares @ shares)
    )

    def excess(log_slope: float) -> tuple[float, float]:
        """Return a value that is 0 at the best slope and positive above it, and its rise."""
        slope, sums = math.exp(log_slope) / typical, np.zeros(2)
        for rows, block in blocks():
            with np.errstate(over="ignore"):
                logits = np.maximum(slope * block, _LEAST_LOGIT)
            powers = np.exp(logits)
            totals = powers.sum(1)
            mean = np.einsum("ij,ij->i", powers, logits) / totals
            if true_gap < 0:
                variance = np.einsum("ij,ij,ij->i", powers, logits, logits) / totals - mean**2
                sums += shares[rows] @ mean, shares[rows] @ variance
            else:
                confidence = (block == 0).sum(1) / totals
                sums += shares[rows] @ confidence, shares[rows] @ (confidence * -mean)
        return sums[0] - (slope * true_gap if true_gap < 0 else (cases + 1) / (cases + 2)), sums[1]

    return math.exp(_root(excess, math.log(guess) + math.log(typical))) / typical


def _root(rising: Callable[[float], tuple[float, float]], guess: float) -> float:
    """Return the root by Newton's method, or the bound of the search if there is none within it."""
    low, high = -math.inf, math.inf
    point = min(max(guess, -_MAX_LOG_SLOPE), _MAX_LOG_SLOPE)
    for _step in range(_MAX_STEPS):
        value, rise = rising(point)
        low, high = (point, high) if value < 0 else (low, point)
        step = -value / max(rise, abs(value) / _MAX_STEP) if value else 0
        last, point = point, min(max(point + step, -_MAX_LOG_SLOPE), _MAX_LOG_SLOPE)
        if abs(point - last) < _LAST_STEP:  # which leaves an error of about its square
            break
        if not low < point < high:
            point = (low + high) / 2
    return point

"""The few distributions that the tests need."""

import math
from functools import cache, lru_cache

import numpy as np

from ..base.arrays import Amount, Floats

Z = 1.959963984540054
"""The standard normal's 97.5% point."""


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


@lru_cache(maxsize=256)
def student_t(freedom: float) -> float:
    """The 97.5% point. It is worked out here because SciPy takes longer to load than a report."""
    if freedom > 1e12:
        return Z
    freedom = max(freedom, 1.0)
    square = Z * Z
    point = Z * (
        1 + (square + 1) / 4 / freedom + ((5 * square + 16) * square + 3) / 96 / freedom**2
    )
    for _step in range(12 if freedom < 1000 else 0):  # Newton's, from Fisher's expansion
        step = (student_p(point, freedom) - 0.05) / (2 * _student_density(point, freedom))
        point += step
        if abs(step) < 1e-9:
            break
    return point


def student_p(t: float, freedom: float) -> float:
    """Two-sided."""
    if freedom > 1e5 or math.isinf(t):
        return two_sided_p(t)
    # With x = √freedom tan(angle), the tail is an integral of cos(angle)^(freedom - 1).
    start = math.atan(abs(t) / math.sqrt(freedom))
    width = min(math.pi / 2 - start, 12 / math.sqrt(freedom))
    points, weights = _quadrature()
    angles = start + width * (1 - points**2)  # crowded at the far end, where the slope is steep
    area = float(np.cos(angles) ** (freedom - 1) @ (2 * points * weights)) * width
    return min(1.0, 2 * area * math.sqrt(freedom) * _student_density(0, freedom))


def _student_density(t: float, freedom: float) -> float:
    log_peak = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    log_fall = (freedom + 1) / 2 * math.log1p(t * t / freedom)
    return math.exp(log_peak - log_fall) / math.sqrt(math.pi * freedom)


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Gauss and Legendre's, from 0 to 1."""
    points, weights = np.polynomial.legendre.leggauss(48)
    return (points + 1) / 2, weights / 2


def binomial_cdf(successes: Amount, trials: Amount, chance: float) -> Amount:
    from scipy.special import betainc  # slow to import, and a plain report never needs it

    failures = np.maximum(trials - successes, 1e-9)
    return np.where(successes >= trials, 1.0, betainc(failures, successes + 1, 1 - chance))


def holm(p_values: Floats) -> Floats:
    """P-values adjusted for there being several; undefined ones stay so, and do not count."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)

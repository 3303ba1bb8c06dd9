"""The normal, Student's t and binomial distributions, and Holm's correction."""

import math
from functools import cache, lru_cache

import numpy as np

from ..base.arrays import Amount, Floats

Z = 1.959963984540054
"""The standard normal's 97.5% point."""


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


@lru_cache(maxsize=256)
def student_t(df: float) -> float:
    """Return the 97.5% quantile of Student's t, without SciPy, which is slow to import."""
    if df > 1e12:
        return Z
    df = max(df, 1.0)
    square = Z * Z
    quantile = Z * (1 + (square + 1) / 4 / df + ((5 * square + 16) * square + 3) / 96 / df**2)
    for _step in range(12 if df < 1000 else 0):  # Newton's, from Fisher's expansion
        step = (student_p(quantile, df) - 0.05) / (2 * _student_density(quantile, df))
        quantile += step
        if abs(step) < 1e-9:
            break
    return quantile


def student_p(t: float, df: float) -> float:
    """Return the two-sided p-value of Student's t."""
    if df > 1e5 or math.isinf(t):
        return two_sided_p(t)
    # With x = √freedom tan(angle), the tail is an integral of cos(angle)^(freedom - 1).
    start = math.atan(abs(t) / math.sqrt(df))
    width = min(math.pi / 2 - start, 12 / math.sqrt(df))
    points, weights = _quadrature()
    angles = start + width * (1 - points**2)  # crowded at the far end, where the slope is steep
    area = float(np.cos(angles) ** (df - 1) @ (2 * points * weights)) * width
    return min(1.0, 2 * area * math.sqrt(df) * _student_density(0, df))


def _student_density(t: float, df: float) -> float:
    log_peak = math.lgamma((df + 1) / 2) - math.lgamma(df / 2)
    log_fall = (df + 1) / 2 * math.log1p(t * t / df)
    return math.exp(log_peak - log_fall) / math.sqrt(math.pi * df)


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Return the nodes and weights of Gauss-Legendre quadrature from 0 to 1."""
    points, weights = np.polynomial.legendre.leggauss(48)
    return (points + 1) / 2, weights / 2


def binomial_cdf(successes: Amount, trials: Amount, probability: float) -> Amount:
    from scipy.special import betainc  # slow to import, and a plain report never needs it

    failures = np.maximum(trials - successes, 1e-9)
    return np.where(successes >= trials, 1.0, betainc(failures, successes + 1, 1 - probability))


def holm(p_values: Floats) -> Floats:
    """Return p-values adjusted by the Holm-Bonferroni method. NaNs stay, and do not count."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)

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


def sign_test(heads: int, tosses: int) -> float:
    """Return the chance of so few heads from a fair coin, for half the tosses or fewer.

    Every comparison of two models needs it, so it does without SciPy.
    """
    if tosses > 10_000_000:  # the normal is as good, and `lgamma` loses digits
        return math.erfc((tosses - 2 * heads - 1) / math.sqrt(2 * tosses)) / 2
    log_ways = math.lgamma(tosses + 1) - math.lgamma(heads + 1) - math.lgamma(tosses - heads + 1)
    fewer = np.arange(heads, max(heads - 5 * math.isqrt(tosses) - 5, 0), -1)  # ten deviations
    relative = (fewer / (tosses - fewer + 1)).cumprod()
    return math.exp(log_ways - tosses * math.log(2)) * (1 + float(relative.sum()))


def holm(p_values: Floats) -> Floats:
    """Return p-values adjusted by the Holm-Bonferroni method. NaNs stay, and do not count."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)

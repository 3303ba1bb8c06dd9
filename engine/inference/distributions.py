"""The few distributions that the tests need."""

import math

import numpy as np

from ..base.arrays import Amount, Floats

Z = 1.959963984540054
"""The standard normal's 97.5% point."""


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def binomial_cdf(successes: Amount, trials: Amount, chance: float) -> Amount:
    from scipy.special import betainc  # slow to import, and a plain report never needs it

    failures = np.maximum(trials - successes, 1)
    return np.where(successes >= trials, 1.0, betainc(failures, successes + 1, 1 - chance))


def holm(p_values: Floats) -> Floats:
    """P-values adjusted for there being several; undefined ones stay so, and do not count."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)

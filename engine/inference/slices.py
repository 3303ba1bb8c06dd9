"""The exact test, stratified by class, of whether a slice has more errors than the whole."""

import math
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats

Stratum = tuple[float, int, int, int]
"""One class's errors and cases in the slice, and then its errors and cases overall."""

_MAX_EXACT_DEVIATION = 100
"""The standard deviation of the error count past which the normal approximation is as good."""


def excess_in_classes(strata: Sequence[Stratum]) -> tuple[float, float]:
    """Return a one-sided p-value, and the z of the count of errors.

    Given the slice's own classes, its errors in each are hypergeometric, so it is not blamed for
    holding more of a harder class. Their sum's distribution is found by convolution.
    """
    observed = math.floor(sum(stratum[0] for stratum in strata) + 1e-9)
    moments = [_moments(*stratum[1:]) for stratum in strata]
    mean, variance = (sum(pair[index] for pair in moments) for index in (0, 1))
    if not variance:
        return 1.0, 0.0
    z = (observed - mean) / math.sqrt(variance)
    if variance > _MAX_EXACT_DEVIATION**2:
        return math.erfc((z - 0.5 / math.sqrt(variance)) / math.sqrt(2)) / 2, z
    least, pmf = 0, np.ones(1)
    for stratum in strata:
        stratum_least, stratum_pmf = _hypergeometric(*stratum[1:])
        least, pmf = least + stratum_least, np.convolve(pmf, stratum_pmf)
    return min(1.0, float(pmf[max(observed - least, 0) :].sum())), z


def _moments(size: int, errors: int, cases: int) -> tuple[float, float]:
    if cases < 2:
        return size * errors, 0
    share = errors / cases
    return size * share, size * share * (1 - share) * (cases - size) / (cases - 1)


def _hypergeometric(size: int, errors: int, cases: int) -> tuple[int, Floats]:
    """Return the least count of errors that is at all likely, and the PMF from there up."""
    mean, variance = _moments(size, errors, cases)
    reach = 9 * math.sqrt(variance) + 9
    least = max(0, size + errors - cases, math.floor(mean - reach))
    counts = np.arange(least, min(size, errors, math.ceil(mean + reach)), dtype=float)
    steps = (
        (errors - counts) * (size - counts) / (counts + 1) / (cases - errors - size + counts + 1)
    )
    logs = np.append(0, np.log(steps).cumsum())
    pmf = np.exp(logs - logs.max())
    return least, pmf / pmf.sum()

"""Whether a model errs in a slice more than chance allows, given its errors overall."""

import math
from collections.abc import Sequence

import numpy as np

from ..base.arrays import Floats
from ..metrics.counts import Counts
from ..metrics.survey import SurveyCounts
from .rates import Rate

Draw = tuple[float, int, int, int]
"""One class's errors and cases in the slice, and its errors and cases overall."""

_WIDEST_EXACT = 100
"""In standard deviations of the count of errors. Past that, the normal curve is as good."""


def excess_errors(part: Counts, whole: Counts) -> tuple[float, float]:
    """A one-sided p, and a z that still tells slices apart when p is all but 0 or 1.

    Given the slice's own positives and negatives, its misses and its false alarms are each
    hypergeometric, so a slice is not blamed for holding more of the harder class.
    """
    draws = [
        _in_cases(part, whole, errors, cells)
        for errors, cells in (("fn", "tp fn"), ("fp", "fp tn"))
        if part.sum(cells)
    ]
    return excess_in_classes(draws)


def excess_in_classes(draws: Sequence[Draw]) -> tuple[float, float]:
    """The p and the z of `excess_errors`, for any number of classes."""
    seen = math.floor(sum(draw[0] for draw in draws) + 1e-9)
    moments = [_moments(*draw[1:]) for draw in draws]
    mean, variance = (sum(one[at] for one in moments) for at in (0, 1))
    if not variance:
        return 1.0, 0.0
    z = (seen - mean) / math.sqrt(variance)
    if variance > _WIDEST_EXACT**2:
        return math.erfc((z - 0.5 / math.sqrt(variance)) / math.sqrt(2)) / 2, z
    least, chances = 0, np.ones(1)
    for draw in draws:
        own_least, own_chances = _hypergeometric(*draw[1:])
        least, chances = least + own_least, np.convolve(chances, own_chances)
    return min(1.0, float(chances[max(seen - least, 0) :].sum())), z


def _in_cases(part: Counts, whole: Counts, errors: str, cells: str) -> Draw:
    if not isinstance(whole, SurveyCounts):
        return part.sum(errors), part.sum(cells), whole.sum(errors), whole.sum(cells)
    own, overall = Rate.of(part, errors, cells), Rate.of(whole, errors, cells)
    if not (own.is_known and overall.is_known):
        return 0, 0, 0, 0
    # Neither its own clusters nor the whole's may be taken for more than they are worth.
    size = math.floor(min(own.size, overall.size * part.sum(cells) / whole.sum(cells)))
    return own.value * size, size, math.ceil(overall.hits), math.ceil(overall.size)


def _moments(size: int, errors: int, cases: int) -> tuple[float, float]:
    if cases < 2:
        return size * errors, 0
    share = errors / cases
    return size * share, size * share * (1 - share) * (cases - size) / (cases - 1)


def _hypergeometric(size: int, errors: int, cases: int) -> tuple[int, Floats]:
    """The least count of errors that is at all likely, and the chance of each from there up."""
    mean, variance = _moments(size, errors, cases)
    reach = 9 * math.sqrt(variance) + 9
    least = max(0, size + errors - cases, math.floor(mean - reach))
    counts = np.arange(least, min(size, errors, math.ceil(mean + reach)), dtype=float)
    steps = (
        (errors - counts) * (size - counts) / (counts + 1) / (cases - errors - size + counts + 1)
    )
    logs = np.append(0, np.log(steps).cumsum())
    chances = np.exp(logs - logs.max())
    return least, chances / chances.sum()

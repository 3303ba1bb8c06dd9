"""Signs that a column's values are models of the same cases, where no row can be paired."""

import math

import numpy as np

from ...base.arrays import Ints
from .pairing import count, numbered

_CHANCE = 0.001
"""How often a property of the cases may show a sign by luck."""
_DEVIATIONS = 3.1
"""Of a normal variable, for that chance."""
_FEWEST_DEGREES = 10


def take_turns(models: Ints) -> bool:
    """Whether the value changes from row to row more often than by chance: a test of runs."""
    rows, shares = len(models), np.bincount(models) / len(models)
    squares, cubes = (shares**2).sum(), (shares**3).sum()
    excess = np.count_nonzero(np.diff(models)) - rows * (1 - squares)
    variance = rows * (squares - 2 * cubes + squares**2)
    return bool(excess > 1 and excess**2 > _DEVIATIONS**2 * variance)


def have_like_sizes(models: Ints) -> bool:
    sizes = np.bincount(models)
    return bool(2 * sizes.min() >= sizes.max())


def share_evenly(models: Ints, kinds: Ints) -> bool | None:
    """Whether each kind of case is dealt among the models more evenly than by chance.

    `None` where there are too few kinds to tell.
    """
    degrees = (count(kinds) - 1) * (count(models) - 1)
    if degrees < _FEWEST_DEGREES:
        return None
    cells = numbered(kinds, models)
    margins = np.bincount(kinds)[kinds] * np.bincount(models)[models]
    chi_square = len(cells) * ((np.bincount(cells)[cells] / margins).sum() - 1)
    ratio = max(float(chi_square) / degrees, 1e-12)
    # Chernoff's bound on the lower tail, which spares importing SciPy.
    return ratio < 1 and degrees / 2 * (math.log(ratio) + 1 - ratio) < math.log(_CHANCE)

"""Array types, and the one rule for division."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Weights = NDArray[Any]
"""int64 for counts, which behave as repeated rows; float64 for any other weights."""
Amount = Any
"""One number, or an array of them with one element for each threshold."""


def ratio(top: Amount, bottom: Amount) -> Amount:
    """`top / bottom`, with 0/0 undefined (NaN), never 0."""
    if not isinstance(top, np.ndarray) and not isinstance(bottom, np.ndarray):
        return float(top / bottom) if bottom else np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom


def as_weights(values: Floats) -> Weights:
    """Whole numbers become counts, as long as float64 can hold their sum exactly."""
    if values.sum() < 2**53 and np.array_equal(values, np.floor(values)):
        return values.astype(np.int64)
    return values


def pick(values: NDArray[Any], rows: Ints | Mask | None) -> NDArray[Any]:
    """The values of some rows; `None` stands for all of them and copies nothing."""
    return values if rows is None else values[rows]


def path_length(x: Floats, y: Floats) -> float:
    return float(np.nansum(np.hypot(np.diff(x), np.diff(y))))

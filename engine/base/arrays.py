"""Array types, and the one rule for division."""

from collections.abc import Callable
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


def are_sampling_weights(weights: Weights | None) -> bool:
    return weights is not None and weights.dtype.kind == "f"


def pick(values: NDArray[Any], rows: Ints | Mask | None) -> NDArray[Any]:
    """The values of some rows; `None` stands for all of them and copies nothing."""
    return values if rows is None else values[rows]


def first_where(holds: Callable[[Floats], Mask], values: Floats) -> int:
    """From where on it holds; the length if nowhere. A bisection that tries many places at once."""
    start, end = 0, len(values)
    while start < end:
        step = (end - start) // 256 + 1
        failed = int(np.count_nonzero(~holds(values[start:end:step])))
        if not failed:
            break
        start, end = start + (failed - 1) * step + 1, min(end, start + failed * step)
    return start


def path_length(x: Floats, y: Floats) -> float:
    return float(np.nansum(np.hypot(np.diff(x), np.diff(y))))

"""Array types, and small functions on arrays."""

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
_BATCH = 1 << 20


def ratio(top: Amount, bottom: Amount) -> Amount:
    """Return `top / bottom`, where 0/0 is NaN and never 0."""
    if not isinstance(top, np.ndarray) and not isinstance(bottom, np.ndarray):
        return float(top / bottom) if bottom else np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom


def as_weights(values: Floats) -> Weights:
    """Return whole numbers as integer counts, as long as float64 can hold their sum exactly."""
    if values.sum() < 2**53 and np.array_equal(values, np.floor(values)):
        return values.astype(np.int64)
    return values


def are_sampling_weights(weights: Weights | None) -> bool:
    return weights is not None and weights.dtype.kind == "f"


def pick(values: NDArray[Any], rows: Ints | Mask | None) -> NDArray[Any]:
    """Return the values of some rows. `None` stands for all of them, and copies nothing."""
    return values if rows is None else values[rows]


def listed(rows: Ints | None, count: int) -> Ints:
    """Return the rows as indices, where `None` stands for all `count` of them."""
    return np.arange(count) if rows is None else rows


def those_of(rows: Ints | None, members: Mask) -> Ints:
    """Return those of the rows that are `members`, which has an element for each of them."""
    return np.flatnonzero(members) if rows is None else rows[members]


def count_codes(codes: Ints, length: int, counts: Weights | None = None) -> Floats:
    """Return what `np.bincount` does, which copies every code and stalls other threads."""
    totals = np.zeros(length)
    for start in range(0, len(codes), _BATCH):
        rows = slice(start, start + _BATCH)
        np.add.at(totals, codes[rows], 1.0 if counts is None else counts[rows].astype(float))
    return totals


def first_where(holds: Callable[[Floats], Mask], values: Floats) -> int:
    """Return the index from which `holds` is true of `values`, or their length if it never is.

    It is a bisection that tries 256 indices in each step.
    """
    start, end = 0, len(values)
    while start < end:
        step = (end - start) // 256 + 1
        false_count = int(np.count_nonzero(~holds(values[start:end:step])))
        if not false_count:
            break
        start, end = start + (false_count - 1) * step + 1, min(end, start + false_count * step)
    return start


def path_length(x: Floats, y: Floats) -> float:
    return float(np.nansum(np.hypot(np.diff(x), np.diff(y))))

"""Using a second core. NumPy lets other threads run while it works on an array."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

MIN_ROWS_FOR_THREAD = 500_000


def both(first: Callable[[], A], second: Callable[[], B], rows: int) -> tuple[A, B]:
    """Return the results of both calls, made on two threads if they have enough `rows` to gain."""
    if rows < MIN_ROWS_FOR_THREAD:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(second)
        return first(), future.result()

"""Using a second core. NumPy lets other threads run while it works on an array."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

WORTH_A_THREAD = 500_000


def both(first: Callable[[], A], second: Callable[[], B], rows: int) -> tuple[A, B]:
    """Their results, worked out side by side if they have that many rows to go through."""
    if rows < WORTH_A_THREAD:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        beside = pool.submit(second)
        return first(), beside.result()

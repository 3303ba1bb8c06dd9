"""Using more cores. NumPy and Polars let other threads run while they work on an array.

Each thread gets its caller's context, and so words its messages alike.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import polars as pl

A = TypeVar("A")
B = TypeVar("B")

MIN_ROWS_FOR_THREAD = 500_000
_MOST_THREADS = 4


def both(first: Callable[[], A], second: Callable[[], B], rows: int) -> tuple[A, B]:
    """Return the results of both calls, made on two threads if they have enough `rows` to gain."""
    if rows < MIN_ROWS_FOR_THREAD:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(copy_context().run, second)
        return first(), future.result()


def in_parallel(
    work: Callable[[A], B], items: Iterable[A], rows: int = MIN_ROWS_FOR_THREAD
) -> Iterator[B]:
    """Map in order, and on several threads if each item has enough `rows` to gain.

    Only a few items are begun ahead, so one can be read while another is worked on, and a caller
    that stops early does not wait for the rest.
    """
    if rows < MIN_ROWS_FOR_THREAD:
        yield from map(work, items)
        return
    threads, begun = min(pl.thread_pool_size(), _MOST_THREADS), deque[Future[B]]()
    with ThreadPoolExecutor(threads, "limen worker") as pool:
        for item in items:
            begun.append(pool.submit(copy_context().run, work, item))
            if len(begun) > threads:
                yield begun.popleft().result()
        yield from (future.result() for future in begun)


def in_halves(work: Callable[[slice], A], rows: int) -> tuple[A, A]:
    """Return the results of `work` on the first half of the rows, and on the second."""
    return both(lambda: work(slice(0, rows // 2)), lambda: work(slice(rows // 2, rows)), rows)

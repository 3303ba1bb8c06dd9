"""A table's cells: a frame in memory, or a file whose columns are read when they are asked for.

`FileCells` answers to as much of a frame's interface as needs no unread column, and to
`cells[name]`. The functions here do the rest, for either kind.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeGuard, TypeVar

import numpy as np
import polars as pl

from ..base.arrays import Ints
from ..base.cores import in_halves
from ..base.errors import Problem
from ..base.progress import Progress, silent

SAMPLE_ROWS = 2000
_WHOLE = slice(None)
_BATCH_ROWS = 1 << 17
_MOST_PASSES = 3
"""Passes over the file. A caller who needs so many wants every column, so the last reads all."""

_Batch = TypeVar("_Batch", pl.Series, pl.DataFrame)
Fetch = Callable[[Sequence[str], Progress], Iterable[pl.Series]]
"""A function that reads every row of the named columns."""
Stream = Callable[[str, slice], Iterator[pl.Series]]
"""A function that reads some rows of one column, a batch at a time."""


class FileCells:
    """The cells of a large file, whose columns are read on first use.

    It is thread-safe, and a request for a column that has been read never waits.
    """

    def __init__(
        self,
        first: pl.DataFrame,
        head: pl.DataFrame,
        sample: pl.DataFrame,
        fetch: Fetch,
        stream: Stream | None = None,
    ) -> None:
        """`first` has every row of some columns; `head` and `sample` have some rows of all.

        `stream` is given for a file so long that a column is better read twice than kept.
        """
        self.columns, self.height, self.width = head.columns, first.height, head.width
        self.first, self.first_rows, self.sample, self.read_from_file = first, head, sample, fetch
        self.stream = stream
        self.failure: str | None = None
        """Why the last reading failed."""
        self._read = {cells.name: cells for cells in first}
        self._whole: pl.DataFrame | None = None
        self._passes = 0
        self._reading = threading.Lock()

    def __contains__(self, name: str) -> bool:
        return name in self.first_rows

    def __getitem__(self, name: str) -> pl.Series:
        self.fetch([name])
        return self._read[name]

    def is_empty(self) -> bool:
        return self.height == 0

    def head(self, rows: int) -> pl.DataFrame:
        """Return the first rows of every column, at most `SAMPLE_ROWS` of them."""
        return self.first_rows.head(rows)

    @property
    def unread(self) -> list[str]:
        return [name for name in self.columns if name not in self._read]

    def whole(self) -> pl.DataFrame:
        if self._whole is None:
            self.fetch(self.columns)
            self._whole = pl.DataFrame([self._read[name] for name in self.columns])
        return self._whole

    def fetch(self, names: Sequence[str], progress: Progress = silent) -> None:
        """Read those columns in one pass. Raises `Problem` if the file has changed."""
        if all(name in self._read for name in names):
            return
        with self._reading:
            wanted = [name for name in self.unread if name in names]
            if not wanted:
                return
            self._passes += 1
            if self._passes >= _MOST_PASSES and not self.stream:
                wanted = self.unread
            try:
                columns = list(self.read_from_file(wanted, progress))
            except Problem as problem:
                self.failure = str(problem)
                raise
            # Only the whole of a column shows its type for certain.
            rows = sample_rows(self.height)
            self.sample = self.sample.with_columns(cells.gather(rows) for cells in columns)
            self._read = self._read | {cells.name: cells for cells in columns}
            self.failure = None


Cells = pl.DataFrame | FileCells


def whole(cells: Cells) -> pl.DataFrame:
    return cells.whole() if isinstance(cells, FileCells) else cells


def unread(cells: Cells) -> list[str]:
    return cells.unread if isinstance(cells, FileCells) else []


def fetch(cells: Cells, names: Iterable[str], progress: Progress = silent) -> None:
    """Read several columns in one pass over the file, ahead of their use."""
    if isinstance(cells, FileCells) and not cells.stream:
        cells.fetch(list(names), progress)


def is_streamed(cells: Cells, name: str) -> TypeGuard[FileCells]:
    """Whether a column is still only in a file so long that it is best left there."""
    return isinstance(cells, FileCells) and bool(cells.stream) and name in cells.unread


def borrowed(cells: Cells, name: str) -> pl.Series:
    """Return a column for one use. Unlike `cells[name]`, it keeps nothing of a streamed file."""
    if is_streamed(cells, name):
        return joined(partial(batches, cells, name), cells.first_rows[name], cells.height)
    return cells[name]


def batches(cells: Cells, name: str, rows: slice = _WHOLE) -> Iterator[pl.Series]:
    """Yield those rows of a column in order, some at a time."""
    if is_streamed(cells, name) and cells.stream:
        return cells.stream(name, rows)
    column = cells[name][rows]
    return (column.slice(start, _BATCH_ROWS) for start in range(0, len(column), _BATCH_ROWS))


def joined(
    parts: Callable[[slice], Iterable[pl.Series]], head: pl.Series, height: int
) -> pl.Series:
    """Join a column's batches. Numbers go straight into one array, which NumPy need not copy."""
    if head.dtype not in (pl.Float32, pl.Float64, pl.Int8, pl.Int32, pl.Int64):
        return pl.concat(parts(_WHOLE))
    values, blanks = np.empty(height, head.clear().to_numpy().dtype), []

    def fill(rows: slice) -> None:
        start = rows.start
        for batch in parts(rows):
            if batch.has_nulls():
                blanks.append(start + batch.is_null().arg_true())
                batch = batch.fill_null(0)
            values[start : start + len(batch)] = batch.to_numpy()
            start += len(batch)

    in_halves(fill, height)
    column = pl.Series(head.name, values)
    return column.scatter(pl.concat(blanks), None) if blanks else column


def gathered(parts: Iterable[_Batch], rows: Ints) -> _Batch:
    """Return some rows, whose indices ascend, of a column or a table that comes in batches."""
    picked, start = [], 0
    for batch in parts:
        low, high = rows.searchsorted([start, start + len(batch)])
        picked.append(batch[rows[low:high] - start])
        start += len(batch)
    return pl.concat(picked, rechunk=True)


def sample_rows(height: int) -> Ints:
    """Return row indices from all over the table, since files are often sorted by class."""
    if height <= SAMPLE_ROWS:
        return np.arange(height)
    spread = np.arange(SAMPLE_ROWS) * 0.6180339887498949 % 1  # in step with no pattern
    return np.sort(spread * height).astype(np.int64)


def sample_of(cells: Cells) -> pl.DataFrame:
    if isinstance(cells, FileCells):
        return cells.sample
    return cells if cells.height <= SAMPLE_ROWS else cells[sample_rows(cells.height)]

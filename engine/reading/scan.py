"""Rows that stay in their engine: Polars for files, or a script's own Polars, DuckDB or Spark."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import narwhals as nw
import polars as pl

from ..base.cores import in_parallel
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.counting import Needs

ENGINES = nw.Implementation.POLARS, nw.Implementation.DUCKDB, nw.Implementation.PYSPARK
SAMPLE_ROWS = 100_000
_RUN = 2_000
"""A sample is made of runs of rows, so that the several rows of one case show in it."""
_BATCH_ROWS = 4_000_000
_ROW = "limen row"


@dataclass(frozen=True, eq=False)
class Scan:
    frame: nw.LazyFrame[Any]
    rows: int
    needs: Needs = field(default_factory=Needs)
    can_seek: bool = False
    """Whether any rows can be read without those before them, as in Parquet."""
    guard: Callable[[], AbstractContextManager[None]] = nullcontext
    """Turns a failure of the engine, or a change to the file, into a `Problem`."""
    tallies: dict[object, pl.DataFrame] = field(default_factory=dict)
    """The latest counts, since most other ways to read the table need the same ones."""

    def sample(self, progress: Progress) -> pl.DataFrame:
        """Return rows from all over. The first alone may be of one class, one day or one split."""
        native, step = self.frame.to_native(), self.rows // SAMPLE_ROWS
        if step < 2:
            return collect(self.frame)
        if self.frame.implementation.is_duckdb():
            share = f"{100 / step:.12f} PERCENT (system, 1)"
            return collect(nw.from_native(native.query("t", f"FROM t USING SAMPLE {share}")))
        if self.frame.implementation.is_pyspark():
            return collect(nw.from_native(native.sample(1 / step, seed=1)))
        if self.can_seek:
            starts = *range(0, self.rows - 2 * _RUN, _RUN * step), self.rows - _RUN
            return pl.concat([collect(nw.from_native(native.slice(row, _RUN))) for row in starts])
        runs = native.with_row_index(_ROW).filter(pl.col(_ROW) // _RUN % step == 0).drop(_ROW)
        batches = list[pl.DataFrame]()
        for batch in runs.collect_batches(chunk_size=_RUN):
            batches.append(batch)
            progress(_("Reading the columns"), min(len(batches) * _RUN / SAMPLE_ROWS, 1))
        return pl.concat(batches)

    def tallied(
        self, tally: Callable[[nw.LazyFrame[Any]], pl.DataFrame], progress: Progress
    ) -> Iterator[pl.DataFrame]:
        """Yield each part's tally. Between two, there is progress and a chance to cancel."""
        progress(_("Counting the rows"), None)
        if not self.frame.implementation.is_polars():
            yield tally(self.frame)
            return
        batches = self.frame.to_native().collect_batches(chunk_size=_BATCH_ROWS)
        parts = (nw.from_native(batch.lazy()) for batch in batches)
        for done, counts in enumerate(in_parallel(tally, parts, self.rows), 1):
            yield counts
            progress(_("Counting the rows"), min(done * _BATCH_ROWS / self.rows, 1))


def collect(frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> pl.DataFrame:
    """Return every row in memory."""
    if isinstance(frame, nw.DataFrame):
        return frame.to_polars()
    keywords = {"engine": "streaming"} if frame.implementation.is_polars() else {}
    try:
        return frame.collect("polars", **keywords).to_polars()
    except Exception as error:  # each engine has errors of its own
        cause = str(error).strip().partition("\n")[0][:300]
        raise Problem(_("The rows cannot be read: {cause}", cause=cause)) from error


def count_rows(frame: nw.LazyFrame[Any]) -> int:
    return int(collect(frame.select(nw.len())).item())

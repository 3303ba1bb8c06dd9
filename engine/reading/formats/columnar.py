"""Parquet and Feather."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from ...dataset.cells import SAMPLE_ROWS, Cells, FileCells, Stream, gathered, sample_rows
from .. import limits
from ..conventions import is_score_name
from ..table import Table, unique_names
from . import first_columns
from .first_columns import FirstColumns

_PARQUET_MARK, _FEATHER_MARK = b"PAR1", b"ARROW1"
_NUMPY_TYPES = pl.Float32, pl.Float64, pl.Int32, pl.Int64
_TICKS_A_MINUTE = {"ms": 60 * 10**3, "us": 60 * 10**6, "ns": 60 * 10**9}


class Scan(NamedTuple):
    """Parquet or Feather of which nothing has been decoded yet."""

    frame: pl.LazyFrame
    unreadable: set[str]
    """The columns that had to be left blank."""


def read_columnar(scan: Scan, name: str, first: FirstColumns | None = None) -> Table:
    """Read a scan. With `first`, the other columns may be left in the file."""
    causes = {
        column: _(
            "{name} has intervals or decimals of over 38 digits, which cannot be read. Save "
            "“{column}” as floating-point numbers.",
            name=name,
            column=column,
        )
        for column in unique_names(sorted(scan.unreadable))
    }
    return replace(Table.of(_read(scan.frame, name, first), name), unreadable=causes)


def _read(scan: pl.LazyFrame, name: str, first: FirstColumns | None) -> Cells:
    schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    names = wanted = schema.names()
    limits.check_shape(0, len(names), name)
    is_streamed = False
    if first and rows and unique_names(names) == names and "*" not in names:
        is_streamed = rows >= first_columns.STREAMED_ROWS
        wanted = first.likely(names, names) or names if is_streamed else first.among(names, names)
    if is_streamed:
        limits.check_streamed(rows, sum(schema[column].is_float() for column in wanted), name)
    else:
        limits.check_shape(rows, len(wanted), name)
    is_whole = wanted == names and not is_streamed
    # A few stored bytes can stand for long lists or texts, so weigh some real rows too.
    head = scan.head(100 if is_whole else SAMPLE_ROWS).collect()
    sizes = {cells.name: cells.estimated_size() * rows / max(head.height, 1) for cells in head}
    if is_whole:
        limits.check_memory(2 * sum(sizes.values()), name)
        return scan.collect()

    def stream(column: str) -> Iterator[pl.Series]:
        return (batch.to_series() for batch in scan.select(column).collect_batches())

    def read(column: str) -> pl.Series:
        limits.check_memory(2 * sizes[column], name)
        if schema[column] in _NUMPY_TYPES:
            return _in_one_piece(stream(column), head[column], rows)
        return scan.select(column).collect().to_series()

    def fetch(columns: Sequence[str], progress: Progress) -> Iterator[pl.Series]:
        for done, column in enumerate(columns):
            progress(_("Reading {name}", name=name), done / len(columns))
            yield read(column)

    frame = pl.DataFrame(height=rows).with_columns(() if is_streamed else map(read, wanted))
    sample = _sample(frame, head, stream, wanted)
    return FileCells(frame, head, sample, fetch, stream if is_streamed else None)


def _in_one_piece(batches: Iterable[pl.Series], head: pl.Series, rows: int) -> pl.Series:
    """Join batches of numbers as they come, in one array that NumPy need not copy."""
    values, blanks, start = np.empty(rows, head.clear().to_numpy().dtype), [], 0
    for batch in batches:
        if batch.has_nulls():
            blanks.append(start + batch.is_null().arg_true())
        values[start : start + len(batch)] = batch.fill_null(0).to_numpy()
        start += len(batch)
    cells = pl.Series(head.name, values)
    return cells.scatter(pl.concat(blanks), None) if blanks else cells


def check_same_table(columns_of_parts: Sequence[Collection[str]], name: str) -> None:
    """Refuse parts unless one has all the others' columns, as where a table has gained some."""
    if len(set().union(*columns_of_parts)) > max(map(len, columns_of_parts)):
        raise Problem(_("The parts of {name} differ in their columns.", name=name))


def is_columnar(part: Path | bytes) -> bool:
    return _mark_of(part).startswith((_PARQUET_MARK, _FEATHER_MARK))


def _mark_of(part: Path | bytes) -> bytes:
    if isinstance(part, bytes):
        return part[:8]
    with part.open("rb") as file:
        return file.read(8)


def scan_columnar(parts: Sequence[Path | bytes], name: str) -> Scan:
    """Scan parts that may differ in their columns."""
    # Or Polars panics at a time zone such as +05:30, and at an interval.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    os.environ.setdefault("POLARS_IMPORT_INTERVAL_AS_STRUCT", "1")
    pl.Config.reload_env_vars()
    reader = pl.scan_parquet if _mark_of(parts[0]).startswith(_PARQUET_MARK) else pl.scan_ipc
    scan_of = partial(reader, glob=False, hive_partitioning=False)
    # Polars takes only paths that are UTF-8.
    sources = (p if isinstance(p, bytes) or str(p).isprintable() else p.read_bytes() for p in parts)
    schemas, scans, unreadable = [], [], set[str]()
    for (schema, _kind), run in groupby(sources, lambda s: (scan_of(s).collect_schema(), type(s))):
        blank = {c: pl.lit(None, pl.String) for c, kind in schema.items() if _is_unreadable(kind)}
        schemas.append(schema)
        scans.append(scan_of(list[Any](run)).with_columns(**blank))
        unreadable.update(blank)
    check_same_table(schemas, name)
    return Scan(pl.concat(scans, how="diagonal_relaxed"), unreadable)


def _is_unreadable(kind: pl.DataType) -> bool:
    if isinstance(kind, pl.Struct):  # an interval
        return list(kind.to_schema()) == ["months", "days", "nanoseconds"]
    return isinstance(kind, pl.Decimal) and kind.precision > 38


def _sample(
    first: pl.DataFrame, head: pl.DataFrame, stream: Stream, wanted: list[str]
) -> pl.DataFrame:
    """Sample every column. That decodes all of it, so measurements make do with their head."""
    rows, has_score = sample_rows(first.height), any(map(is_score_name, wanted))

    def sampled(top: pl.Series) -> pl.Series:
        if top.name in first:
            return first[top.name].gather(rows)
        if has_score and top.name not in wanted and _is_measurement(top):
            return top
        return gathered(stream(top.name), rows)

    return pl.DataFrame([sampled(top) for top in head])


def _is_measurement(cells: pl.Series) -> bool:
    """Whether it has too many values to group rows by, and some that no probability has."""
    if not cells.dtype.is_float() or 2 * cells.n_unique() <= SAMPLE_ROWS:
        return False
    return not cells.drop_nans().is_between(0, 1).all() and (cells.drop_nans() % 1 > 0).any()


def without_offset(cells: pl.Series) -> pl.Series:
    """Return times at a fixed UTC offset as local times, since Polars knows only named zones."""
    kind = cells.dtype
    if not isinstance(kind, pl.Datetime):
        return cells
    offset = re.fullmatch(r"([-+])(\d\d):?(\d\d)", kind.time_zone or "")
    if offset is None:
        return cells
    minutes = int(offset[1] + offset[2]) * 60 + int(offset[1] + offset[3])
    ticks = cells.to_physical() + minutes * _TICKS_A_MINUTE[kind.time_unit]
    return ticks.cast(pl.Datetime(kind.time_unit))

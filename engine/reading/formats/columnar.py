"""Parquet and Feather."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.cells import (
    SAMPLE_ROWS,
    Cells,
    FileCells,
    gathered,
    joined,
    sample_rows,
)
from .. import limits
from ..conventions import is_id_name, is_score_name
from ..table import Table, unique_names
from . import first_columns
from .first_columns import FirstColumns

_PARQUET_MARK, _FEATHER_MARK = b"PAR1", b"ARROW1"
_COLUMNS_A_PASS = 4  # Polars decodes several row groups of each ahead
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
    names, rows = scan.collect_schema().names(), scan.select(pl.len()).collect().item()
    limits.check_shape(0, len(names), name)
    wanted, is_streamed = names, False
    if first and rows and unique_names(names) == names and "*" not in names:
        is_streamed = rows >= first_columns.STREAMED_ROWS
        wanted = (first.likely if is_streamed else first.among)(names, names) or names
    # Anything beside a label and a score, such as a weight or another model, needs the rows.
    only_sorts = is_streamed and sum(not is_id_name(column) for column in wanted) <= 2
    limits.check_shape(rows, len(wanted), name, only_sorts=only_sorts)
    is_whole = wanted == names and not is_streamed
    # A few stored bytes can stand for long lists or texts, so weigh some real rows too.
    head = scan.head(100 if is_whole else SAMPLE_ROWS).collect()
    sizes = {cells.name: cells.estimated_size() * rows / max(head.height, 1) for cells in head}
    needed = map(sizes.__getitem__, wanted)
    limits.check_memory(2 * (max(needed) if is_streamed else sum(needed)), name)
    if is_whole:
        return scan.collect()

    def stream(column: str, part: slice) -> Iterator[pl.Series]:
        return (batch.to_series() for batch in scan.select(column)[part].collect_batches())

    def fetch(columns: Sequence[str], progress: Progress) -> Iterator[pl.Series]:
        for done, column in enumerate(columns):
            progress(_("Reading {name}", name=name), done / len(columns))
            limits.check_memory(2 * sizes[column], name)
            yield joined(partial(stream, column), head[column], rows)

    frame = pl.DataFrame(height=rows).with_columns(fetch([] if is_streamed else wanted, silent))
    sample = _sample(scan, frame, head, wanted)
    return FileCells(frame, head, sample, fetch, stream if is_streamed else None)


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
    scan: pl.LazyFrame, first: pl.DataFrame, head: pl.DataFrame, wanted: list[str]
) -> pl.DataFrame:
    """Sample every column. That decodes all of it, so ids and measurements give their head."""
    rows, has_score = sample_rows(first.height), any(map(is_score_name, wanted))
    spread = [
        top.name
        for top in head.drop(first.columns)
        if not (is_id_name(top.name) and top.n_unique() == SAMPLE_ROWS)
        if not (has_score and top.name not in wanted and _is_measurement(top))
    ]
    sample = [cells.gather(rows) for cells in first]
    for start in range(0, len(spread), _COLUMNS_A_PASS):
        columns = scan.select(spread[start : start + _COLUMNS_A_PASS])
        sample += gathered(columns.collect_batches(), rows).get_columns()
    return head.with_columns(sample)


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

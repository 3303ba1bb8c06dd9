"""Parquet and Feather."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from .. import limits

PARQUET_MARK, FEATHER_MARK = b"PAR1", b"ARROW1"
_TICKS_A_MINUTE = {"ms": 60 * 10**3, "us": 60 * 10**6, "ns": 60 * 10**9}


def read_columnar(parts: Sequence[Path] | bytes, mark: bytes, name: str) -> pl.DataFrame:
    # Or Polars panics at a time zone such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    reader = pl.scan_parquet if mark.startswith(PARQUET_MARK) else pl.scan_ipc
    scan = reader(_sources(parts), glob=False, hive_partitioning=False)
    schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    limits.check_shape(rows, len(schema), name)
    # A few stored bytes can stand for long lists or texts, so weigh some real rows too.
    some = scan.head(100).collect()
    limits.check_memory(2 * some.estimated_size() * rows / max(some.height, 1), name)
    return scan.collect()


def without_offset(cells: pl.Series) -> pl.Series:
    """Times at a fixed offset become those that its clocks showed. Polars knows only places."""
    kind = cells.dtype
    if not isinstance(kind, pl.Datetime):
        return cells
    offset = re.fullmatch(r"([-+])(\d\d):?(\d\d)", kind.time_zone or "")
    if offset is None:
        return cells
    minutes = int(offset[1] + offset[2]) * 60 + int(offset[1] + offset[3])
    ticks = cells.to_physical() + minutes * _TICKS_A_MINUTE[kind.time_unit]
    return ticks.cast(pl.Datetime(kind.time_unit))


def _sources(parts: Sequence[Path] | bytes) -> list[Path] | list[bytes]:
    if isinstance(parts, bytes):
        return [parts]
    if all(str(part).isprintable() for part in parts):
        return list(parts)
    return [part.read_bytes() for part in parts]  # Polars takes only paths that are UTF-8

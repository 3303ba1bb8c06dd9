"""A table as it is written, a block of rows at a time, so that its size does not matter."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from ...base.files import file_stamp, readable
from ...base.progress import Progress
from ..table import Dialect, Table
from . import first_columns
from .delimited import read_text_blocks, streamable_layout
from .files import as_problems, read_table, scan_path, unchanged

Report = Callable[[float], None]
"""Called with the share of the rows that has been read."""
Blocks = Callable[[Report], Iterator[Table]]
"""A pass over a table, which can be made again. There is at least one block."""

_LEAST_BYTES, _MOST_BYTES = 8 << 20, 64 << 20
_ENOUGH_ROWS = 20_000
"""So many make up for what each column of a block costs, however short it is."""


def read_blocks(path: Path, sheet: str | None, dialect: Dialect, progress: Progress) -> Blocks:
    """Open a file or folder. Only large Parquet, Feather and delimited UTF-8 stay on the disk."""
    path, name = path.absolute(), readable(path.absolute().name)
    read: Blocks | None = None
    with as_problems(path, name):
        stamp = file_stamp(path)
        if sum(size for size, _time in stamp) >= first_columns.LARGE_BYTES:
            if (scan := scan_path(path, name)) and not scan.unreadable:
                read = partial(_scanned_blocks, scan.frame, name)
            elif path.is_file() and (layout := streamable_layout(path, name, dialect, progress)):
                size = _block_bytes(layout.bytes_a_row)
                read = partial(read_text_blocks, path, layout, dialect, size)
    if read is None:
        return blocks_in(read_table(path, sheet, progress, dialect))

    def guarded(report: Report) -> Iterator[Table]:
        with as_problems(path, name), unchanged(path, name, stamp):
            yield from read(report)

    return guarded


def blocks_in(table: Table) -> Blocks:
    """Cut up a table that is in memory."""

    def cut(report: Report) -> Iterator[Table]:
        for start, frame in slices_of(table.frame, report):
            numbers = table.row_numbers[start : start + frame.height]
            malformed = () if start else table.malformed
            yield replace(table, cells=frame, row_numbers=numbers, malformed=malformed)

    return cut


def slices_of(frame: pl.DataFrame, report: Report) -> Iterator[tuple[int, pl.DataFrame]]:
    """Yield each block of a frame after the index of its first row."""
    height, step = max(frame.height, 1), _block_rows(frame)
    for start in range(0, height, step):
        report(start / height)
        yield start, frame.slice(start, step)


def _scanned_blocks(scan: pl.LazyFrame, name: str, report: Report) -> Iterator[Table]:
    height, head, start = scan.select(pl.len()).collect().item(), scan.head(1000).collect(), 0
    for frame in scan.collect_batches(chunk_size=_block_rows(head)) if height else [head]:
        report(start / max(height, 1))
        yield Table(name, frame, range(start + 1, start + frame.height + 1))
        start += frame.height


def _block_rows(rows: pl.DataFrame) -> int:
    bytes_a_row = max(rows.estimated_size() / max(rows.height, 1), 8 * rows.width, 1)
    return int(_block_bytes(bytes_a_row) / bytes_a_row) + 1


def _block_bytes(bytes_a_row: float) -> int:
    return int(min(max(_ENOUGH_ROWS * bytes_a_row, _LEAST_BYTES), _MOST_BYTES))

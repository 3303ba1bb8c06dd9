"""A table that stays in its file or its engine. Its cells are a sample, and its `scan` the rest."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import narwhals as nw
import polars as pl

from ...base.errors import Problem
from ...base.files import file_stamp, readable
from ...base.progress import Progress
from ...base.translation import _
from ...dataset.counting import Needs
from ..scan import Scan, count_rows
from ..table import Dialect, Table
from .column_types import typed
from .dialect import is_utf8
from .files import as_problems, read_frame, scan_path, unchanged
from .folders import joined, parts_by_folder
from .text_layout import HEAD_BYTES, layout_of


def scanned(scan: Scan, name: str, progress: Progress) -> Table:
    with scan.guard():
        return replace(read_frame(scan.sample(progress), name), scan=scan)


def scan_table(path: Path, dialect: Dialect, needs: Needs, progress: Progress) -> Table:
    """Scan a file or a folder of Parquet, Feather or plain delimited text."""
    path, name = path.absolute(), readable(path.absolute().name)

    @contextmanager
    def guard() -> Iterator[None]:
        with as_problems(path, name), unchanged(path, name, stamp):
            yield

    progress(_("Reading {name}", name=name), None)
    with as_problems(path, name):
        stamp, columnar = file_stamp(path), scan_path(path, name)
        frame = nw.from_native(columnar.frame if columnar else _scan_text(path, name, dialect))
        scan = Scan(frame, count_rows(frame), needs, bool(columnar), guard)
    table = replace(scanned(scan, name, progress), path=path, stamp=stamp)
    return table if columnar else replace(table, cells=with_numbers(table.frame))


def with_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([typed(cells) if cells.dtype == pl.String else cells for cells in frame])


def _scan_text(path: Path, name: str, dialect: Dialect) -> pl.LazyFrame:
    by_folder = parts_by_folder(path, name) if path.is_dir() else {Path(): [path]}
    frames = [
        pl.concat((_scan_part(part, name, dialect) for part in parts), how="diagonal_relaxed")
        for parts in by_folder.values()
    ]
    return joined(frames, by_folder, name)


def _scan_part(part: Path, name: str, dialect: Dialect) -> pl.LazyFrame:
    head = b""
    if part.is_file():
        with part.open("rb") as file:
            head = file.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    head = head[: head.rfind(b"\n") + 1]
    is_plain = head.lstrip()[:1] not in b"[{%@" and b"\0" not in head and is_utf8(head)
    layout = layout_of(head, name, dialect) if is_plain and not dialect.encoding else None
    if layout is None or layout.separator == " ":
        text = _(
            "{name} can be counted, as a table too large for memory must be, only as Parquet, "
            "Feather, or CSV that is in UTF-8 and not compressed.",
            name=name,
        )
        raise Problem(text)
    return pl.scan_csv(
        part, has_header=False, separator=layout.separator, skip_lines=layout.first_line,
        schema=dict.fromkeys(layout.names, pl.String), glob=False, raise_if_empty=False,
    )  # fmt: skip

"""CSV and its relatives, read in blocks, which gives progress and Cancel.

Of a large file only some columns are parsed at first. A block whose lines are all plain rows gives
the same cells whichever of its columns are parsed; any other is parsed whole, and kept.
"""

import codecs
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.cells import SAMPLE_ROWS, FileCells, sample_rows
from .. import limits
from ..table import Dialect, Table, tidied
from .blocks import ByteRange, RowBlock, blocks_of, parse, read_block, table_of
from .column_types import MISSING_NUMBER
from .dialect import SEPARATORS, is_utf8, separator_named, with_doubled_quotes
from .first_columns import FirstColumns
from .header import is_number
from .one_column import read_one_column
from .plain_lines import plain_line_ends
from .text_layout import HEAD_BYTES, TextLayout, layout_of

T = TypeVar("T")
U = TypeVar("U")

_MOST_THREADS = 4
_LINE_BYTES = 512
"""A small buffer, since a sample seeks to each of its lines."""
_WEKA = re.compile(rb"inst# +actual +predicted +error")
_WEKA_BYTES = 1 << 16


class _NeedsRewriting(Exception):
    """The text has something that is mended in all of it at once, before it is parsed."""


@dataclass(frozen=True, eq=False)
class _Block:
    span: ByteRange
    rows: RowBlock
    """With the columns that were asked for first."""
    line_ends: Ints | None = None
    """The offset after each line, if its lines are plain and only some columns were parsed."""
    texts: pl.DataFrame | None = None
    """Every column, if only some were asked for but its lines are not plain."""


def read_delimited(text: bytes, name: str, dialect: Dialect, progress: Progress) -> Table:
    """Read delimited text, which must be UTF-8."""
    if _has_lone_return(text):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if _WEKA.search(text, 0, _WEKA_BYTES):  # its error column is blank but for a +
        text = re.sub(rb" (\+|error) ", b" ", text)
    text = with_doubled_quotes(text, separator_named(dialect.separator) or SEPARATORS)
    layout = layout_of(text, name, dialect)
    if layout is None:
        return read_one_column(text, name, dialect.is_verbatim)
    reader = _BlockReader(partial(io.BytesIO, text), len(text), layout)
    return tidied(reader.read(layout.names, progress)[0], layout.header, dialect.is_verbatim)


def read_large_text(
    path: Path, name: str, dialect: Dialect, first: FirstColumns | None, progress: Progress
) -> Table | None:
    """Read straight from the disk: the `first` columns now, and the rest on demand.

    Returns `None` unless it is delimited UTF-8 that needs no rewriting.
    """
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(2 * HEAD_BYTES + 1)  # all that the layout is found from
    head = head if len(head) == size else head[: head.rfind(b"\n") + 1]
    text = head.removeprefix(codecs.BOM_UTF8)
    is_other = re.match(rb"[\s,;]*+([\[{%@]|$)", text) or _WEKA.search(text, 0, _WEKA_BYTES)
    if is_other or dialect.encoding:
        return None
    try:
        _check_is_ready(head)
        if (layout := layout_of(text, name, dialect)) is None:
            return None
        layout = replace(layout, offset=layout.offset + len(head) - len(text))
        names = first.among(layout.names, layout.header) if first else layout.names
        if layout.separator == " " or all(is_number(name) for name in names):
            names = layout.names
        reader = _BlockReader(lambda: path.open("rb", _LINE_BYTES), size, layout, _check_is_ready)
        table, blocks = reader.read(names, progress)
    except _NeedsRewriting:
        return None
    if names == layout.names:
        return tidied(table, layout.header, dialect.is_verbatim)
    height = table.cells.height
    if not height:
        return None
    top = reader.rows(blocks, np.arange(min(height, SAMPLE_ROWS)))
    sample = reader.rows(blocks, sample_rows(height)).with_columns(table.frame[sample_rows(height)])
    top = top.with_columns(table.frame.head(SAMPLE_ROWS))
    cells = FileCells(table.frame, top, sample, partial(reader.columns, blocks))
    last = reader.rows(blocks, np.array([height - 1]))
    return tidied(replace(table, cells=cells), layout.header, last=last)


@dataclass(frozen=True)
class _BlockReader:
    open: Callable[[], BinaryIO]
    size: int
    layout: TextLayout
    check: Callable[[bytes], None] = lambda _text: None
    """Called with each block before it is parsed."""

    def read(self, names: Sequence[str], progress: Progress) -> tuple[Table, list[_Block]]:
        """Check every line, and return the table of these columns, and its blocks."""
        layout, blocks = self.layout, []
        limits.check_shape(self.size / layout.bytes_a_row, len(names), layout.name)
        with self.open() as file:
            texts = blocks_of(file, layout.offset)
            for block in _in_parallel(lambda text: self._skim(*text, names), texts):
                progress(_("Reading {name}", name=layout.name), block.span.start / self.size)
                blocks.append(block)
        frame = self._joined(blocks, [block.rows.frame for block in blocks], names)
        return table_of(frame, [block.rows for block in blocks], layout), blocks

    def columns(
        self, blocks: Sequence[_Block], names: Sequence[str], progress: Progress = silent
    ) -> pl.DataFrame:
        """Read every row of more columns."""
        layout, frames = self.layout, list[pl.DataFrame]()
        for frame in _in_parallel(lambda b: layout.typed(self._cells(b, names, layout)), blocks):
            progress(_("Reading {name}", name=layout.name), len(frames) / len(blocks))
            frames.append(frame)
        return self._joined(blocks, frames, names)

    def rows(self, blocks: Sequence[_Block], indices: Ints) -> pl.DataFrame:
        """Return every column of a few rows, whose indices ascend."""
        frames, lines, first = [], list[bytes](), 0

        def parse_lines() -> None:
            if lines:
                frames.append(read_block(b"".join(lines), self.layout.as_text).frame)
                lines.clear()

        with self.open() as file:
            for block in blocks:
                height, ends = block.rows.frame.height, block.line_ends
                in_block = indices[(indices >= first) & (indices < first + height)] - first
                first += height
                if ends is None:
                    parse_lines()
                    frames.append(self._cells(block, self.layout.names, self.layout)[in_block])
                    continue
                starts = np.where(in_block > 0, ends[in_block - 1], 0).tolist()
                for start, end in zip(starts, ends[in_block].tolist(), strict=True):
                    file.seek(block.span.start + start)
                    lines.append(file.read(end - start).removesuffix(b"\n") + b"\n")
        parse_lines()
        return self.layout.typed(pl.concat(frames, rechunk=True))

    def _skim(self, span: ByteRange, text: bytes, names: Sequence[str]) -> _Block:
        self.check(text)
        layout, is_partial = self.layout, len(names) < len(self.layout.names)
        ends = plain_line_ends(text, layout.separator, len(layout.names)) if is_partial else None
        if ends is not None and (frame := parse(text, layout, names)) is not None:
            frame = layout.typed(frame)
            if _are_all_data(frame, len(ends), layout):
                return _Block(span, RowBlock(frame, None, len(ends)), ends)
        rows = read_block(text, layout.as_text if is_partial else layout, lambda: self._line(span))
        frame = layout.typed(_only(rows.frame, names))
        return _Block(span, replace(rows, frame=frame), texts=rows.frame if is_partial else None)

    def _joined(
        self, blocks: Sequence[_Block], frames: Sequence[pl.DataFrame], names: Sequence[str]
    ) -> pl.DataFrame:
        """Concatenate the blocks' frames, with the types that each whole column would be given.

        A column on whose type the blocks disagree is read again, so no number is printed as text.
        """
        columns = {}
        for name in names:
            parts = [frame[name] for frame in frames] or [pl.Series(name, dtype=pl.String)]
            kind, *others = {part.dtype for part in parts if part.count()} or {pl.String()}
            if not others:
                columns[name] = pl.concat(p if p.count() else p.cast(kind) for p in parts)
        if mixed := [name for name in names if name not in columns]:
            layout = self.layout.as_text
            texts = _in_parallel(lambda block: self._cells(block, mixed, layout), blocks)
            columns |= self.layout.typed(pl.concat(texts)).to_dict()
        return pl.DataFrame([columns[name] for name in names])

    def _cells(self, block: _Block, names: Sequence[str], layout: TextLayout) -> pl.DataFrame:
        if block.texts is not None:
            return _only(block.texts, names)
        with self.open() as file:
            file.seek(block.span.start)
            text = file.read(block.span.end - block.span.start)
        frame = None if block.line_ends is None else parse(text, layout, names)
        return _only(read_block(text, layout).frame if frame is None else frame, names)

    def _line(self, span: ByteRange) -> int:
        with self.open() as file:
            sizes = (min(1 << 20, span.start - start) for start in range(0, span.start, 1 << 20))
            return 1 + sum(file.read(size).count(b"\n") for size in sizes)


def _in_parallel(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Map in order, a few at a time, so that one block is read while another is parsed."""
    threads, begun = min(pl.thread_pool_size(), _MOST_THREADS), deque[Future[U]]()
    with ThreadPoolExecutor(threads, "limen block") as pool:
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > threads:
                yield begun.popleft().result()
        yield from (future.result() for future in begun)


def _has_lone_return(text: bytes) -> bool:
    return b"\r" in text and re.search(rb"\r(?!\n)", text) is not None


def _check_is_ready(text: bytes) -> None:
    if _has_lone_return(text) or (b"\\" in text and b'\\"' in text) or not is_utf8(text):
        raise _NeedsRewriting


def _are_all_data(frame: pl.DataFrame, lines: int, layout: TextLayout) -> bool:
    """Whether these columns show that no line is empty or repeats the header."""
    if frame.height != lines:
        return False
    is_data = pl.repeat(False, lines, eager=True)
    doubtful = [*layout.header_cells, MISSING_NUMBER.lower()]
    for cells in sorted(frame, key=lambda cells: cells.dtype == pl.String):
        if cells.dtype == pl.String:
            is_data |= ~cells.str.to_lowercase().is_in(doubtful).fill_null(True)
        elif not is_number(cells.name):
            is_data |= cells.is_not_null()
        if is_data.all():
            return True
    return False


def _only(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([frame[name] for name in names])

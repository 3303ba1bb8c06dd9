"""CSV and its relatives, read in blocks, which gives progress and Cancel.

Of a large file only some columns are parsed at first. A block whose lines are all plain rows gives
the same cells whichever of its columns are parsed; any other is parsed whole, and kept.
"""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.cores import in_parallel
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.cells import SAMPLE_ROWS, FileCells, sample_rows
from .. import limits
from ..table import Dialect, Table, tidied
from .blocks import RowBlock, blocks_of, parse, read_block, table_of
from .dialect import SEPARATORS, is_utf8, separator_named, with_doubled_quotes
from .first_columns import FirstColumns
from .header import is_number
from .one_column import read_one_column
from .text_layout import HEAD_BYTES, TextLayout, layout_of

_LINE_BYTES = 512
"""A small buffer, since a sample seeks to each of its lines."""
_WEKA = re.compile(rb"inst# +actual +predicted +error")
_WEKA_BYTES = 1 << 16


class _NeedsRewriting(Exception):
    """The text has something that is mended in all of it at once, before it is parsed."""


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
    try:
        if (layout := _layout_on_disk(path, name, dialect)) is None:
            return None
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
    top, sample = (
        reader.rows(blocks, rows).with_columns(table.frame[rows])
        for rows in (np.arange(min(height, SAMPLE_ROWS)), sample_rows(height))
    )
    cells = FileCells(table.frame, top, sample, partial(reader.columns, blocks))
    last = reader.rows(blocks, np.array([height - 1]))
    return tidied(replace(table, cells=cells), layout.header, last=last)


def streamable_layout(
    path: Path, name: str, dialect: Dialect, progress: Progress
) -> TextLayout | None:
    """Return a file's layout, if all of it is delimited UTF-8 that needs no rewriting."""
    with suppress(_NeedsRewriting), path.open("rb") as file:
        if layout := _layout_on_disk(path, name, dialect):
            for span, text in blocks_of(file, layout.offset):
                progress(_("Reading {name}", name=name), span.start / path.stat().st_size)
                _check_is_ready(text)
        return layout
    return None


def read_text_blocks(
    path: Path, layout: TextLayout, dialect: Dialect, size: int, report: Callable[[float], None]
) -> Iterator[Table]:
    """Yield a table of text for about each `size` bytes of a file that has a streamable layout."""
    with path.open("rb") as file:
        for span, text in blocks_of(file, layout.offset, size):
            report(span.start / path.stat().st_size)
            block = read_block(text, layout, layout.names)
            table = tidied(table_of(block.frame, [block], layout), layout.header, is_verbatim=True)
            yield replace(table, dialect=dialect)
            layout = replace(layout, first_line=layout.first_line + block.line_count)


def _layout_on_disk(path: Path, name: str, dialect: Dialect) -> TextLayout | None:
    """Return a file's layout, if it starts as delimited UTF-8. May raise `_NeedsRewriting`."""
    with path.open("rb") as file:
        head = file.read(2 * HEAD_BYTES + 1)  # all that the layout is found from
    head = head if len(head) == path.stat().st_size else head[: head.rfind(b"\n") + 1]
    text = head.removeprefix(codecs.BOM_UTF8)
    is_other = re.match(rb"[\s,;]*+([\[{%@]|$)", text) or _WEKA.search(text, 0, _WEKA_BYTES)
    if is_other or dialect.encoding:
        return None
    _check_is_ready(head)
    layout = layout_of(text, name, dialect)
    return layout and replace(layout, offset=layout.offset + len(head) - len(text))


@dataclass(frozen=True)
class _BlockReader:
    open: Callable[[], BinaryIO]
    size: int
    layout: TextLayout
    check: Callable[[bytes], None] = lambda _text: None
    """Called with each block before it is parsed."""

    def read(self, names: Sequence[str], progress: Progress) -> tuple[Table, list[RowBlock]]:
        """Check every line, and return the table of these columns, and its blocks."""
        layout, blocks = self.layout, []
        limits.check_shape(self.size / layout.bytes_a_row, len(names), layout.name)
        with self.open() as file:
            texts = blocks_of(file, layout.offset)
            for block in in_parallel(lambda text: self._skim(*text, names), texts):
                progress(_("Reading {name}", name=layout.name), block.span.start / self.size)
                blocks.append(block)
        frame = self._joined(blocks, [block.frame for block in blocks], names)
        return table_of(frame, blocks, layout), blocks

    def columns(
        self, blocks: Sequence[RowBlock], names: Sequence[str], progress: Progress = silent
    ) -> pl.DataFrame:
        """Read every row of more columns."""
        layout, frames = self.layout, list[pl.DataFrame]()
        for frame in in_parallel(lambda b: layout.typed(self._cells(b, names, layout)), blocks):
            progress(_("Reading {name}", name=layout.name), len(frames) / len(blocks))
            frames.append(frame)
        return self._joined(blocks, frames, names)

    def rows(self, blocks: Sequence[RowBlock], indices: Ints) -> pl.DataFrame:
        """Return every column of a few rows, whose indices ascend."""
        lines, first, layout = [], 0, self.layout
        with self.open() as file:
            for block in blocks:
                rows = indices[(indices >= first) & (indices < first + block.frame.height)] - first
                first += block.frame.height
                if block.texts is not None:
                    text = block.texts[rows].write_csv(
                        separator=layout.separator, include_header=False
                    )
                    lines.append(text.encode())
                elif block.offsets is not None:
                    for start, end in zip(
                        block.offsets[rows], block.offsets[rows + 1], strict=True
                    ):
                        file.seek(block.span.start + int(start))
                        lines.append(file.read(end - start).removesuffix(b"\n") + b"\n")
        frame = parse(b"".join(lines), layout.as_text, layout.names)
        assert frame is not None, "every row has been checked"
        return layout.typed(frame)

    def _skim(self, span: range, text: bytes, names: Sequence[str]) -> RowBlock:
        self.check(text)
        block = read_block(text, self.layout, names)
        frame = self.layout.typed(_only(block.frame, names))
        texts = block.frame if block.frame.width > len(names) else None
        return replace(block, frame=frame, span=span, texts=texts)

    def _joined(
        self, blocks: Sequence[RowBlock], frames: Sequence[pl.DataFrame], names: Sequence[str]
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
            texts = in_parallel(lambda block: self._cells(block, mixed, layout), blocks)
            columns |= self.layout.typed(pl.concat(texts)).to_dict()
        return pl.DataFrame([columns[name] for name in names])

    def _cells(self, block: RowBlock, names: Sequence[str], layout: TextLayout) -> pl.DataFrame:
        if block.texts is not None:
            return _only(block.texts, names)
        with self.open() as file:
            file.seek(block.span.start)
            text = file.read(len(block.span))
        if block.offsets is None or (frame := parse(text, layout, names)) is None:
            frame = read_block(text, layout, names).frame
        return _only(frame, names)


def _has_lone_return(text: bytes) -> bool:
    return b"\r" in text and re.search(rb"\r(?!\n)", text) is not None


def _check_is_ready(text: bytes) -> None:
    if _has_lone_return(text) or (b"\\" in text and b'\\"' in text) or not is_utf8(text):
        raise _NeedsRewriting


def _only(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame([frame[name] for name in names])

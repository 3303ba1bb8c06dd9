"""A large file of delimited text, straight from the disk and some columns at a time.

The blocks are those of `read_delimited`. One whose lines are all plain rows gives the same cells
whichever of its columns are parsed; any other is parsed whole, in the usual way, and kept.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.progress import Progress
from ...base.translation import _
from ...dataset.cells import SAMPLE_ROWS, FileCells, sample_rows
from .. import limits
from ..table import Dialect, Table, tidied
from .delimited import ByteRange, RowBlock, blocks_of, layout_of, parse, read_block, table_of
from .dialect import is_utf8, separator_named
from .first_columns import FirstColumns
from .header import is_number
from .plain_lines import plain_line_ends
from .text_layout import TextLayout

T = TypeVar("T")
U = TypeVar("U")

HEAD_BYTES = 12 << 20
"""The size of the head, which is more than finding the layout ever looks at."""
_MOST_THREADS = 4
_PADDED = r"^[\s\x1c-\x1f]|[\s\x1c-\x1f]$"


class _NeedsRewriting(Exception):
    """The text has something that is mended in all of it at once, before it is parsed."""


@dataclass(frozen=True, eq=False)
class _SkimmedBlock:
    span: ByteRange
    block: RowBlock
    line_ends: Ints | None = None
    """The offset after each line, if its lines are plain and only some columns were parsed."""


def read_large_text(
    path: Path, head: bytes, name: str, dialect: Dialect, first: FirstColumns, progress: Progress
) -> Table | None:
    """Read the first columns now and the rest on demand.

    Returns `None` if the text needs the usual reader, which will also say what is wrong with it.
    """
    size, message = path.stat().st_size, _("Reading {name}", name=name)
    head = head if len(head) == size else head[: head.rfind(b"\n") + 1]
    if not head:
        return None
    try:
        _check_is_ready(head)
        text = head.removeprefix(b"\xef\xbb\xbf")
        layout = layout_of(text, name, separator_named(dialect.separator), dialect)
        if layout is None:
            return None
        names = first.among(list(layout.schema), layout.header)
        if layout.separator == " " or all(is_number(name) for name in names):
            names = list(layout.schema)
        rows = size / layout.bytes_a_row
        limits.check_shape(rows, len(names), name)
        reader = _BlockReader(path, layout)
        with path.open("rb") as file:
            texts = blocks_of(file, layout.offset + len(head) - len(text))
            parts = []
            for part in _in_parallel(lambda block: reader.skim(*block, names), texts):
                progress(message, part.span.start / size)
                parts.append(part)
    except _NeedsRewriting:
        return None
    blocks = [replace(part.block, frame=_only(part.block.frame, names)) for part in parts]
    table = table_of(blocks, layout, names)
    if len(names) == len(layout.schema):
        return tidied(table, layout.header)
    height = table.cells.height
    if not height:
        return None

    def fetch(wanted: Sequence[str], progress: Progress) -> pl.DataFrame:
        frames: list[pl.DataFrame] = []
        for frame in _in_parallel(lambda part: reader.columns(part, wanted), parts):
            progress(message, len(frames) / len(parts))
            frames.append(frame)
        return pl.concat(frames, how="vertical_relaxed")

    top = reader.rows(parts, np.arange(min(height, SAMPLE_ROWS)))
    sample = reader.rows(parts, sample_rows(height))
    sample = sample.with_columns(table.frame[sample_rows(height)])
    cells = FileCells(table.frame, top, sample, fetch)
    last = reader.rows(parts, np.array([height - 1]))
    return tidied(replace(table, cells=cells), layout.header, last=last)


@dataclass(frozen=True)
class _BlockReader:
    path: Path
    layout: TextLayout

    def skim(self, span: ByteRange, text: bytes, names: Sequence[str]) -> _SkimmedBlock:
        layout = self.layout
        _check_is_ready(text)
        if len(names) == len(layout.schema):
            return _SkimmedBlock(span, read_block(text, layout, lambda: self._line_at(span)))
        ends = plain_line_ends(text, layout.separator, len(layout.schema))
        frame = None if ends is None else self._parse(text, names)
        if ends is not None and frame is not None and _are_all_data(frame, len(ends), layout):
            return _SkimmedBlock(span, RowBlock(frame, None, len(ends)), ends)
        return _SkimmedBlock(
            span, read_block(text, layout, lambda: self._line_at(span)).without_blanks()
        )

    def columns(self, part: _SkimmedBlock, names: Sequence[str]) -> pl.DataFrame:
        if part.line_ends is None:
            return _only(part.block.frame, names)
        text = self._text(part.span)
        frame = self._parse(text, names)
        return _only(read_block(text, self.layout).frame, names) if frame is None else frame

    def rows(self, parts: Sequence[_SkimmedBlock], indices: Ints) -> pl.DataFrame:
        """Return every column of a few rows, whose indices ascend."""
        frames, first = [], 0
        texts: list[bytes] = []

        def parse_texts() -> None:
            if texts:
                frames.append(read_block(b"".join(texts), self.layout).frame)
                texts.clear()

        with self.path.open("rb", buffering=0) as file:
            for part in parts:
                height = part.block.frame.height
                in_block = indices[(indices >= first) & (indices < first + height)] - first
                first += height
                if part.line_ends is None:
                    parse_texts()
                    frames.append(part.block.frame[in_block])
                    continue
                starts = np.where(in_block > 0, part.line_ends[in_block - 1], 0).tolist()
                for start, end in zip(starts, part.line_ends[in_block].tolist(), strict=True):
                    file.seek(part.span.start + start)
                    texts.append(file.read(end - start).removesuffix(b"\n") + b"\n")
        parse_texts()
        return pl.concat(frames, how="vertical_relaxed", rechunk=True)

    def _parse(self, text: bytes, names: Sequence[str]) -> pl.DataFrame | None:
        """Parse some columns; `None` where their cells could depend on the other columns.

        A stray word among any column's numbers has a block read carefully, which strips its cells.
        """
        frame = parse(text, self.layout, names)
        texts = () if frame is None else (cells for cells in frame if cells.dtype == pl.String)
        return None if any(cells.str.contains(_PADDED).any() for cells in texts) else frame

    def _text(self, span: ByteRange) -> bytes:
        with self.path.open("rb") as file:
            file.seek(span.start)
            return file.read(span.end - span.start)

    def _line_at(self, span: ByteRange) -> int:
        with self.path.open("rb") as file:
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


def _check_is_ready(text: bytes) -> None:
    has_lone_return = b"\r" in text and re.search(rb"\r(?!\n)", text)
    has_escapes = b"\\" in text and b'\\"' in text
    if has_lone_return or has_escapes or not is_utf8(text):
        raise _NeedsRewriting


def _are_all_data(frame: pl.DataFrame, lines: int, layout: TextLayout) -> bool:
    """Whether these columns show that no line is empty or repeats the header."""
    if frame.height != lines:
        return False
    is_data = pl.repeat(False, lines, eager=True)
    for cells in sorted(frame, key=lambda cells: cells.dtype == pl.String):
        if cells.dtype == pl.String:
            bare = cells.str.strip_chars("\ufeff").str.to_lowercase()
            is_data |= ~bare.is_in(["", *map(str.lower, layout.header)]).fill_null(True)
        elif not is_number(cells.name):
            is_data |= cells.is_not_null()
        if is_data.all():
            return True
    return False


def _only(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    return frame if frame.width == len(names) else pl.DataFrame([frame[name] for name in names])

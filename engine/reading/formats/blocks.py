"""Cut delimited text into blocks, and parse one.

Polars parses each block. One that it cannot vouch for, line by line, goes to the slower `csv`
module, which can name a bad line.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from typing import BinaryIO

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.errors import Problem
from ...base.translation import _, ngettext
from ...dataset.dataset import Omission
from .. import limits
from ..table import Table
from .column_types import MISSING_NUMBER, stripped
from .header import Row, is_comment, is_number
from .plain_lines import plain_rows
from .text_layout import TextLayout, records_of

_BLOCK_BYTES = 4 << 20
_REMARK = re.compile(rb"\n(?:#(?![A-Za-z0-9])|```)")


@dataclass(frozen=True, eq=False)
class RowBlock:
    """The rows of one block of text. Its line numbers count from 0."""

    frame: pl.DataFrame
    lines: Ints | None
    """The line on which each row starts; `None` if each row is the next line."""
    line_count: int
    ragged: Sequence[tuple[int, Row]] = ()
    offsets: Ints | None = None
    """Where each row starts and the last one ends, if only some columns were parsed."""
    span: range = range(0)
    """Its bytes in the file."""
    texts: pl.DataFrame | None = None
    """Every column, if `frame` has only some but all had to be parsed."""

    def lines_from(self, first: int) -> Ints:
        lines = np.arange(self.frame.height) if self.lines is None else self.lines
        return (first + lines).astype(np.uint32)


def blocks_of(file: BinaryIO, start: int, size: int | None = None) -> Iterator[tuple[range, bytes]]:
    """Yield blocks that end at a line end outside any quoted cell, each after its byte range."""
    while True:
        end = file.seek(start + (size or _BLOCK_BYTES)) + len(file.readline())
        file.seek(start)
        if not (text := file.read(end - start)):
            return
        if b'"' in text and np.count_nonzero(np.frombuffer(text, np.uint8) == ord('"')) % 2:
            text += _rest_of_quoted_cell(file)
        yield range(start, start + len(text)), text
        start += len(text)


def _rest_of_quoted_cell(file: BinaryIO) -> bytes:
    """Read on to the end of the line on which the open quoted cell closes."""
    rest = bytearray()
    for line in file:
        if len(rest) > limits.MOST_CELL_CHARACTERS:  # a stray quote, then
            return b""
        rest += line
        if line.count(b'"') % 2:
            break
    return bytes(rest)


def read_block(text: bytes, layout: TextLayout, names: Sequence[str]) -> RowBlock:
    """Parse those columns of a plain block, or every column of any other as text."""
    block = (
        _read_quickly(text, layout, names)
        or _read_quickly(text, layout.as_text, layout.names)
        or _read_carefully(text, layout)
    )
    gaps = {layout.names[index]: [MISSING_NUMBER.lower()] for index in layout.numeric}
    has_full_column = any(
        cells.dtype != pl.String and not cells.has_nulls() for cells in block.frame
    )
    if (
        layout.is_verbatim
        or has_full_column
        or not (is_blank := _rows_made_of(block.frame, gaps)).any()
    ):
        return block
    if block.offsets is not None:  # only the other columns can tell
        return read_block(text, layout.as_text, layout.names)
    lines = block.lines_from(0)[~is_blank.to_numpy()]
    return replace(block, frame=block.frame.filter(~is_blank), lines=lines)


def table_of(frame: pl.DataFrame, blocks: Sequence[RowBlock], layout: TextLayout) -> Table:
    """Return the table whose rows, in `frame`, are those of the blocks."""
    *firsts, end = accumulate((block.line_count for block in blocks), initial=layout.first_line + 1)
    ragged = [
        (first + line, cells)
        for first, block in zip(firsts, blocks, strict=True)
        for line, cells in block.ragged
    ]
    lines: Ints | range = range(layout.first_line + 1, end)
    if any(block.lines is not None for block in blocks):
        lines = np.concatenate(list(map(RowBlock.lines_from, blocks, firsts)))
    malformed = _describe_ragged(ragged, layout)
    return Table(layout.name, frame, lines, "line", malformed, separator=layout.separator)


def parse(text: bytes, layout: TextLayout, names: Sequence[str]) -> pl.DataFrame | None:
    """Parse some columns of plain rows; `None` if a cell is not of its known type."""
    schema = {name: layout.known_types.get(name, pl.String()) for name in layout.names}
    nulls = {name: MISSING_NUMBER if name in layout.known_types else "" for name in schema}
    is_partial = len(names) < len(schema)
    try:
        frame = pl.read_csv(
            text,
            has_header=False,
            columns=np.flatnonzero(np.isin(layout.names, names)).tolist() if is_partial else None,
            separator=layout.separator,
            schema=schema,
            null_values=nulls if b'"' in text or b"N" in text else None,  # which costs a tenth
        )
    except pl.exceptions.PolarsError:
        return None
    if layout.is_verbatim or b" " not in text:
        return frame
    return pl.DataFrame([stripped(cells) if cells.dtype == pl.String else cells for cells in frame])


def _read_quickly(text: bytes, layout: TextLayout, names: Sequence[str]) -> RowBlock | None:
    """Return the block's rows, if all are whole and none is a header or a comment."""
    frame = parse(text, layout, names)
    if frame is None or (b"\xef" in text and codecs.BOM_UTF8 in text):
        return None
    if set(frame.dtypes) == {pl.String()} and not layout.is_verbatim:
        header = [cell.lower() for cell in layout.header]
        if _rows_made_of(frame, dict.fromkeys(names, header)).any():
            return None
    has_remarks = (b"#" in text or b"`" in text) and _REMARK.search(b"\n" + text)
    is_partial = frame.width < len(layout.names)
    if not (is_partial or has_remarks or _may_be_misread(text, frame, layout.separator)):
        return RowBlock(frame, None, frame.height)
    rows = (
        plain_rows(text, layout.separator, len(layout.names)) if layout.separator != " " else None
    )
    if rows is None or len(rows[0]) != frame.height + 1:
        return None
    offsets, lines = rows
    if has_remarks and np.isin(np.frombuffer(text, np.uint8)[offsets[:-1]], list(b"#`")).any():
        return None  # or else they are only lines within quoted cells
    starts = None if lines[-1] == frame.height else lines[:-1]
    return RowBlock(frame, starts, int(lines[-1]), offsets=offsets if is_partial else None)


def _may_be_misread(text: bytes, frame: pl.DataFrame, separator: str) -> bool:
    """Whether Polars may have filled out a short row, joined lines, or kept a cell's quotes."""
    sizes = (cells.str.len_bytes() for cells in frame if cells.dtype == pl.String)
    is_overlong = any((size > limits.MOST_CELL_CHARACTERS).any() for size in sizes)
    if is_overlong or frame.to_series(frame.width - 1).has_nulls():
        return True
    return b'"' in text and (
        text.count(b"\n", 0, -1) + 1 != frame.height or f'{separator} "'.encode() in text
    )


def _rows_made_of(frame: pl.DataFrame, words: Mapping[str, list[str]]) -> pl.Series:
    """Return the rows in which each cell is empty or, in lower case, one of its column's words."""
    rows = pl.repeat(True, frame.height, eager=True)
    for cells in sorted(frame, key=lambda cells: cells.dtype == pl.String):
        if cells.dtype == pl.String and cells.name in words:
            rows &= cells.str.to_lowercase().is_in(words[cells.name]).fill_null(True)
        else:
            rows &= cells.is_null()
        if not rows.any():
            break
    return rows


def _read_carefully(block: bytes, layout: TextLayout) -> RowBlock:
    """Parse a block with the `csv` module, setting ragged rows aside."""
    width = len(layout.header)
    header = _filled(layout.header)
    named = max(index for index, cell in enumerate(layout.header) if cell) + 1
    rows, numbers, ragged = [], [], []
    lines = [text.lstrip("\ufeff") + "\n" for text in block.decode().split("\n")]
    for line, row in records_of(lines, layout.separator, layout.name, layout.is_verbatim):
        filled = _filled(row)
        is_kept = layout.is_verbatim and len(row) == width
        if not is_kept and (
            not any(map(str.strip, filled))
            or filled == header
            or (is_comment(row) and not _is_data(row, width, layout.numeric))
        ):
            continue
        if len(row) >= named and not any(row[width:]) and not _is_shuffled(filled, header):
            rows.append(row if len(row) == width else [*row, *[""] * width][:width])
            numbers.append(line)
        else:
            ragged.append((line, row))
    cells = zip(*rows, strict=True) if rows else [()] * width
    columns = [
        pl.Series(name, column, pl.String).replace("", None)
        for name, column in zip(layout.names, cells, strict=True)
    ]
    return RowBlock(pl.DataFrame(columns), np.array(numbers, np.uint32), len(lines) - 1, ragged)


def _filled(row: Row) -> list[str]:
    return [cell.lower() for cell in row if cell]


def _is_shuffled(row: list[str], header: list[str]) -> bool:
    is_alike = header[0] in row and row != header and sorted(row) == sorted(header)
    return is_alike and not is_number(header[0])


def _is_data(row: Row, width: int, numeric: Sequence[int]) -> bool:
    """Whether a row that starts like a comment is data: "#12" may be an id, and "#" a token."""
    if len(row) != width:
        return False
    if row[0][1:2].isalnum() or any(is_number(row[index]) for index in numeric):
        return True
    return not numeric and (width > 2 or " " not in row[0])


def _describe_ragged(ragged: list[tuple[int, Row]], layout: TextLayout) -> tuple[Omission, ...]:
    by_width: dict[int, list[tuple[int, Row]]] = {}
    for line, row in ragged:
        if _is_shuffled(_filled(row), _filled(layout.header)):
            text = _(
                "{name}, line {line}, repeats the header with its columns in another "
                "order. Put them in one order.",
                name=layout.name,
                line=line,
            )
            raise Problem(text)
        by_width.setdefault(len(row), []).append((line, row))
    return tuple(
        Omission(
            ngettext(
                "The row has {count} field where the table has {expected}.",
                "The row has {count} fields where the table has {expected}.",
                width,
                count=width,
                expected=len(layout.header),
            ),
            np.array([line for line, _row in rows]),
            pl.Series([layout.separator.join(islice(row, 50)) for _line, row in rows]),
        )
        for width, rows in by_width.items()
    )

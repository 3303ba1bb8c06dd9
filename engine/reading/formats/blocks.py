"""Cut delimited text into blocks, and parse one.

Polars parses each block. One that it cannot vouch for, line by line, goes to the slower `csv`
module, which can name a bad line.
"""

import codecs
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.errors import Problem
from ...base.translation import _, ngettext
from ...dataset.dataset import Omission
from .. import limits
from ..table import Table
from .column_types import MISSING_NUMBER, stripped
from .dialect import is_well_quoted
from .header import Row, is_comment, is_number
from .text_layout import TextLayout, records_of

_BLOCK_BYTES = 4 << 20
_REMARK = re.compile(rb"\n#(?![A-Za-z0-9])")


class ByteRange(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class RowBlock:
    """The rows of one block of text. Its line numbers count from 0."""

    frame: pl.DataFrame
    lines: Ints | None
    """The line on which each row starts; `None` if each row is the next line."""
    line_count: int
    ragged: Sequence[tuple[int, Row]] = ()

    def lines_from(self, first: int) -> Ints:
        lines = np.arange(self.frame.height) if self.lines is None else self.lines
        return (first + lines).astype(np.uint32)

    def without_blanks(self, numeric: Collection[int]) -> "RowBlock":
        """Drop the rows whose cells are all empty, or missing numbers in the `numeric` columns."""
        is_blank = pl.repeat(True, self.frame.height, eager=True)
        for index, cells in enumerate(self.frame):
            if index in numeric and cells.dtype == pl.String:
                is_blank &= (cells == MISSING_NUMBER).fill_null(True)
            else:
                is_blank &= cells.is_null()
            if not is_blank.any():
                return self
        lines = self.lines_from(0)[~is_blank.to_numpy()]
        return replace(self, frame=self.frame.filter(~is_blank), lines=lines)


def blocks_of(file: BinaryIO, start: int) -> Iterator[tuple[ByteRange, bytes]]:
    """Yield blocks of text that end at a line end near the block size, outside any quoted cell."""
    while True:
        end = file.seek(start + _BLOCK_BYTES) + len(file.readline())
        file.seek(start)
        text = file.read(end - start)
        if not text:
            return
        if b'"' in text and np.count_nonzero(np.frombuffer(text, np.uint8) == ord('"')) % 2:
            text += _rest_of_quoted_cell(file)
        yield ByteRange(start, start + len(text)), text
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


def read_block(
    text: bytes, layout: TextLayout, first_line: Callable[[], int] = lambda: 1
) -> RowBlock:
    """Parse a block. `first_line` is called only to word an error."""
    rows = _read_quickly(text, layout) or _read_carefully(text, layout, first_line)
    return rows if layout.is_verbatim else rows.without_blanks(layout.numeric)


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
    return Table(layout.name, frame, lines, "line", _describe_ragged(ragged, layout))


def parse(text: bytes, layout: TextLayout, names: Sequence[str]) -> pl.DataFrame | None:
    """Parse some columns of plain lines; `None` if a cell is not of its known type."""
    frame = _parse_by_polars(text, layout, names)
    return None if frame is None else _stripped(frame, text)


def _parse_by_polars(text: bytes, layout: TextLayout, names: Sequence[str]) -> pl.DataFrame | None:
    """Polars overlooks much, such as a short row. Known types spare the step through text."""
    schema = {name: layout.known_types.get(name, pl.String()) for name in layout.names}
    nulls = {name: MISSING_NUMBER if name in layout.known_types else "" for name in schema}
    indices = np.flatnonzero(np.isin(layout.names, names)).tolist()
    try:
        return pl.read_csv(
            text,
            has_header=False,
            columns=indices if len(names) < len(schema) else None,
            separator=layout.separator,
            schema=schema,
            null_values=nulls if b'"' in text or b"N" in text else None,  # which costs a tenth
        )
    except pl.exceptions.PolarsError:
        return None


def _stripped(frame: pl.DataFrame, text: bytes) -> pl.DataFrame:
    if b" " not in text:
        return frame
    return pl.DataFrame([stripped(cells) if cells.dtype == pl.String else cells for cells in frame])


def _read_quickly(block: bytes, layout: TextLayout) -> RowBlock | None:
    """The block's rows, if all are whole and none is a header."""
    separator, frame = layout.separator.encode(), _parse_by_polars(block, layout, layout.names)
    if frame is None or (b"\xef" in block and codecs.BOM_UTF8 in block):
        return None
    texts = [column for column in frame if column.dtype == pl.String]
    longest = frame.select(pl.col(pl.String).str.len_bytes().max()).rows()
    if any(max(filter(None, sizes), default=0) > limits.MOST_CELL_CHARACTERS for sizes in longest):
        return None
    rows = _with_lines(block, frame, layout)
    if rows is None:
        return None
    # Polars fills out a short row silently, so count the separators if one may have been.
    if frame.to_series(frame.width - 1).has_nulls():
        quoted = sum(c.str.count_matches(layout.separator, literal=True).sum() for c in texts)
        if separator == b" " or block.count(separator) - quoted != frame.height * (frame.width - 1):
            return None
    if layout.is_verbatim:
        return rows
    rows = replace(rows, frame=_stripped(frame, block))
    return None if len(texts) == frame.width and _has_header(rows.frame, layout) else rows


def _has_header(frame: pl.DataFrame, layout: TextLayout) -> bool:
    """Whether some row has nothing but the header's names, in any order."""
    is_header = pl.repeat(True, frame.height, eager=True)
    for cells in frame:
        is_header &= cells.str.to_lowercase().is_in(layout.header_cells).fill_null(True)
        if not is_header.any():
            return False
    return True


def _with_lines(block: bytes, frame: pl.DataFrame, layout: TextLayout) -> RowBlock | None:
    """Number the rows' lines; `None` if Polars may have misread a comment or a quote."""
    if b'"' in block:
        if block.count(b"\n", 0, -1) + 1 != frame.height:
            starts = _starts_of_long_rows(block, frame, layout)
            return None if starts is None else RowBlock(frame, starts[:-1], int(starts[-1]))
        if layout.separator.encode() + b' "' in block:
            return None
    if b"#" in block and _REMARK.search(b"\n" + block):
        return None
    return RowBlock(frame, None, frame.height)


def _starts_of_long_rows(block: bytes, frame: pl.DataFrame, layout: TextLayout) -> Ints | None:
    """Return each row's first line where cells span lines; `None` if stray quotes may join rows."""
    if not is_well_quoted(block, layout.separator):
        return None
    spans = np.ones(frame.height, np.int64)
    for column in frame:
        if column.dtype == pl.String:
            spans += column.str.count_matches("\n", literal=True).fill_null(0).to_numpy()
    offsets = np.concatenate([[0], np.cumsum(spans)])
    codes = np.frombuffer(block, np.uint8)
    edges = np.concatenate([[0], np.flatnonzero(codes[:-1] == ord("\n")) + 1, [len(block)]])
    if offsets[-1] != len(edges) - 1 or (codes[edges[offsets[:-1]]] == ord("#")).any():
        return None
    separators = np.diff(np.searchsorted(np.flatnonzero(codes == ord(layout.separator)), edges))
    could_be_row = (separators == frame.width - 1) | (np.diff(edges) <= len(b"\r\n"))
    could_be_rows = np.logical_and.reduceat(could_be_row, offsets[:-1])
    return None if (could_be_rows & (spans > 1)).any() else offsets


def _read_carefully(block: bytes, layout: TextLayout, first_line: Callable[[], int]) -> RowBlock:
    """Parse a block with the `csv` module, setting ragged rows aside."""
    width = len(layout.header)
    header = [cell.lower() for cell in layout.header if cell]
    named = max(index for index, cell in enumerate(layout.header) if cell) + 1
    rows, numbers, ragged = [], [], []
    lines = [text.lstrip("\ufeff") + "\n" for text in block.decode().split("\n")]
    for line, row in records_of(lines, layout.separator, layout.name, layout.is_verbatim):
        filled = [cell.lower() for cell in row if cell]
        is_kept = layout.is_verbatim and len(row) == width
        if not is_kept and (
            not any(map(str.strip, filled))
            or filled == header
            or (is_comment(row) and not _is_data(row, width, layout.numeric))
        ):
            continue
        is_shuffled = header[0] in filled and filled != header and sorted(filled) == sorted(header)
        if is_shuffled and not is_number(header[0]):
            raise Problem(
                _(
                    "{name}, line {line}, repeats the header with its columns in another "
                    "order. Put them in one order.",
                    name=layout.name,
                    line=first_line() + line,
                )
            )
        if len(row) == width:
            rows.append(row)
        elif len(row) >= named and not any(row[width:]):
            rows.append([*row, *[""] * width][:width])
        else:
            ragged.append((line, row))
            continue
        numbers.append(line)
    cells = zip(*rows, strict=True) if rows else [()] * width
    columns = [
        pl.Series(name, column, pl.String).replace("", None)
        for name, column in zip(layout.names, cells, strict=True)
    ]
    return RowBlock(pl.DataFrame(columns), np.array(numbers, np.uint32), len(lines) - 1, ragged)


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

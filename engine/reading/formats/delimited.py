"""CSV and its relatives.

The text is read in blocks, which gives progress and Cancel. Polars reads each block; one that
it cannot vouch for, line by line, goes to the slower `csv` module, which can name a bad line.
"""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _, ngettext
from ...dataset.dataset import Omission
from .. import limits
from ..table import GUESSED, Dialect, Table, tidied
from .dialect import SEPARATORS, first_records, is_well_quoted, with_doubled_quotes
from .header import SAMPLE_ROWS, Row, is_comment, is_number
from .one_column import read_one_column
from .text_layout import TextLayout, find_layout, records_of

_BLOCK_BYTES = 8 << 20
_HEAD_BYTES = 4 << 20
_WEKA = re.compile(rb"inst# +actual +predicted +error")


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

    def without_blanks(self) -> "RowBlock":
        is_filled = self.frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        lines = self.lines_from(0)[is_filled.to_numpy()]
        return replace(self, frame=self.frame.filter(is_filled), lines=lines)


def read_delimited(
    text: bytes,
    name: str,
    progress: Progress,
    separator: str | None = None,
    dialect: Dialect = GUESSED,
) -> Table:
    """Read delimited text, which must be UTF-8."""
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if is_weka(text):  # its error column is blank but for a +
        text = re.sub(rb" (\+|error) ", b" ", text)
    text = with_doubled_quotes(text, separator or SEPARATORS)
    layout = layout_of(text, name, separator, dialect)
    if layout is None:
        return read_one_column(text, name, dialect.is_verbatim)
    blocks = []
    limits.check_shape(len(text) / layout.bytes_a_row, len(layout.schema), name)
    for span, block in blocks_of(io.BytesIO(text), layout.offset):
        progress(_("Reading {name}", name=name), span.start / len(text))
        line = partial(_line_at, text, span.start)
        blocks.append(read_block(block, layout, line))
    return tidied(table_of(blocks, layout, list(layout.schema)), layout.header, dialect.is_verbatim)


def is_weka(text: bytes) -> bool:
    return _WEKA.search(text, 0, _HEAD_BYTES // 64) is not None


def layout_of(text: bytes, name: str, separator: str | None, dialect: Dialect) -> TextLayout | None:
    """Return the layout of a text's first records; `None` where there is only one column."""
    end, records = first_records(text, separator or SEPARATORS, SAMPLE_ROWS, _HEAD_BYTES)
    if not records:
        raise Problem(
            _(
                "{name} starts with a line longer than the limit, {limit} MB.",
                name=name,
                limit=_HEAD_BYTES >> 20,
            )
        )
    head = text[:end].removesuffix(b"\n").split(b"\n")
    layout = find_layout([line.decode() + "\n" for line in head], name, separator, dialect.expected)
    if layout is None:
        return None
    if dialect.is_verbatim:
        layout = replace(layout, schema=dict.fromkeys(layout.schema, pl.String()), is_verbatim=True)
    offset = sum(len(line) + 1 for line in head[: layout.first_line])
    return replace(layout, offset=offset, bytes_a_row=end / records)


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
    return _read_quickly(text, layout) or _read_carefully(text, layout, first_line)


def table_of(blocks: Sequence[RowBlock], layout: TextLayout, names: Sequence[str]) -> Table:
    empty = pl.DataFrame(schema={name: layout.schema[name] for name in names})
    frame = pl.concat([empty, *(block.frame for block in blocks)], how="vertical_relaxed")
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


def parse(
    text: bytes, layout: TextLayout, names: Sequence[str] | None = None
) -> pl.DataFrame | None:
    """Parse by Polars alone, which overlooks much; `None` if a cell is not of its column's type."""
    nulls = {name: "NA" if kind.is_numeric() else "" for name, kind in layout.schema.items()}
    indices = [index for index, name in enumerate(layout.schema) if name in (names or ())]
    try:
        return pl.read_csv(
            text,
            has_header=False,
            columns=indices if names else None,
            separator=layout.separator,
            schema=layout.schema,
            null_values=nulls,
        )
    except pl.exceptions.PolarsError:
        return None


def _line_at(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


def _read_quickly(block: bytes, layout: TextLayout) -> RowBlock | None:
    """The block's rows, if all are whole."""
    separator, frame = layout.separator.encode(), parse(block, layout)
    if frame is None:
        return None
    texts = [column for column in frame if column.dtype == pl.String]
    if any(column.str.len_bytes().gt(limits.MOST_CELL_CHARACTERS).any() for column in texts):
        return None
    rows = _with_lines(block, frame, layout)
    if rows is None:
        return None
    # Polars fills out a short row silently, so count the separators if one may have been.
    if frame.to_series(frame.width - 1).has_nulls():
        quoted = sum(c.str.count_matches(layout.separator, literal=True).sum() for c in texts)
        if separator == b" " or block.count(separator) - quoted != frame.height * (frame.width - 1):
            return None
    return rows


def _with_lines(block: bytes, frame: pl.DataFrame, layout: TextLayout) -> RowBlock | None:
    """Number the rows' lines; `None` if Polars may have misread a comment or a quote."""
    if b'"' in block:
        if block.count(b"\n", 0, -1) + 1 != frame.height:
            starts = _starts_of_long_rows(block, frame, layout)
            return None if starts is None else RowBlock(frame, starts[:-1], int(starts[-1]))
        if layout.separator.encode() + b' "' in block:
            return None
    if b"#" in block and (block.startswith(b"# ") or b"\n# " in block):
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
    numeric = [index for index, kind in enumerate(layout.schema.values()) if kind.is_numeric()]
    named = max(index for index, cell in enumerate(layout.header) if cell) + 1
    rows, numbers, ragged = [], [], []
    lines = [text.lstrip("\ufeff") + "\n" for text in block.decode().split("\n")]
    for line, row in records_of(lines, layout.separator, layout.name, layout.is_verbatim):
        filled = [cell.lower() for cell in row if cell]
        is_kept = layout.is_verbatim and len(row) == width
        if not is_kept and (
            not any(map(str.strip, filled))
            or filled == header
            or (is_comment(row) and not _is_data(row, width, numeric))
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
    columns = (
        _typed(pl.Series(name, column, pl.String).replace("", None), kind)
        for (name, kind), column in zip(layout.schema.items(), cells, strict=True)
    )
    return RowBlock(
        pl.DataFrame(list(columns)), np.array(numbers, np.uint32), len(lines) - 1, ragged
    )


def _is_data(row: Row, width: int, numeric: Sequence[int]) -> bool:
    """Whether a row that starts like a comment is data: "#12" may be an id, "# Title" a text."""
    if len(row) != width:
        return False
    has_numbers = bool(numeric) and all(is_number(row[index]) for index in numeric)
    return row[0][1:2].isalnum() or has_numbers


def _typed(cells: pl.Series, expected: pl.DataType) -> pl.Series:
    if expected.is_numeric():
        present = cells.replace("NA", None)
        for kind in (expected, pl.Float64()):
            numbers = present.cast(kind, strict=False)
            if numbers.null_count() == present.null_count():
                return numbers
    return cells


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

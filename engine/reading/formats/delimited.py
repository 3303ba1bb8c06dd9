"""CSV and its relatives.

The text is read in blocks, which gives progress and Cancel. Polars reads each block; one that
it cannot vouch for, line by line, goes to the slower `csv` module, which can name a bad line.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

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
from .text_layout import Layout, find_layout, records_of

_BLOCK_BYTES = 8 << 20
_HEAD_BYTES = 4 << 20
_WEKA = re.compile(rb"inst# +actual +predicted +error")


def read_delimited(
    text: bytes,
    name: str,
    progress: Progress,
    separator: str | None = None,
    dialect: Dialect = GUESSED,
) -> Table:
    """`text` is UTF-8."""
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if _WEKA.search(text, 0, _HEAD_BYTES // 64):  # its error column is blank but for a +
        text = re.sub(rb" (\+|error) ", b" ", text)
    text = with_doubled_quotes(text, separator or SEPARATORS)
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
    is_verbatim = dialect.is_verbatim
    if layout is None:
        return read_one_column(text, name, is_verbatim)
    if is_verbatim:
        layout = replace(layout, schema=dict.fromkeys(layout.schema, pl.String()), is_verbatim=True)
    rows = len(text) * records / end
    limits.check_shape(rows, len(layout.schema), name)

    start = sum(len(line) + 1 for line in head[: layout.first_line])
    line = layout.first_line + 1
    frames = [pl.DataFrame(schema=layout.schema)]
    lines: list[Ints] = [np.empty(0, np.uint32)]
    ragged: list[tuple[int, Row]] = []
    while start < len(text):
        progress(_("Reading {name}", name=name), start / len(text))
        block = text[start : _block_end(text, start)]
        if quick := _read_quickly(block, layout):
            frame, offsets = quick
            numbers: Ints = (offsets[:-1] + line).astype(np.uint32, copy=False)
            line += int(offsets[-1])
        else:
            frame, numbers = _read_carefully(block, layout, line, ragged)
            line += block.count(b"\n")
        frames.append(frame)
        lines.append(numbers)
        start += len(block)
    table = Table(
        name,
        pl.concat(frames, how="vertical_relaxed"),
        np.concatenate(lines),
        unit="line",
        malformed=_describe_ragged(ragged, layout),
    )
    return tidied(table, layout.header, is_verbatim)


def _block_end(text: bytes, start: int) -> int:
    """A line end near the block size, outside any quoted cell."""
    first = end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
    if text.find(b'"', start, end) < 0:
        return end
    quotes = text.count(b'"', start, end)
    while quotes % 2 and end < len(text):
        if end - first > limits.MOST_CELL_CHARACTERS:  # a stray quote, then
            return first
        before, end = end, text.find(b"\n", end) + 1 or len(text)
        quotes += text.count(b'"', before, end)
    return end


def _read_quickly(block: bytes, layout: Layout) -> tuple[pl.DataFrame, Ints] | None:
    """The block's rows if all are whole, with the line on which each starts, and one past them."""
    separator = layout.separator.encode()
    null_values = {name: "NA" if kind.is_numeric() else "" for name, kind in layout.schema.items()}
    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            separator=layout.separator,
            schema=layout.schema,
            null_values=null_values,
        )
    except pl.exceptions.PolarsError:
        return None
    texts = [column for column in frame if column.dtype == pl.String]
    if any(column.str.len_bytes().gt(limits.MOST_CELL_CHARACTERS).any() for column in texts):
        return None
    offsets = _row_starts(block, frame, layout)
    if offsets is None:
        return None
    # Polars fills out a short row silently, so count the separators if one may have been.
    if frame.to_series(frame.width - 1).has_nulls():
        quoted = sum(c.str.count_matches(layout.separator, literal=True).sum() for c in texts)
        if separator == b" " or block.count(separator) - quoted != frame.height * (frame.width - 1):
            return None
    return frame, offsets


def _row_starts(block: bytes, frame: pl.DataFrame, layout: Layout) -> Ints | None:
    """`None` where Polars may have taken a comment for a row, or misread a quote."""
    if b'"' in block:
        if block.count(b"\n", 0, -1) + 1 != frame.height:
            return _starts_of_long_rows(block, frame, layout)
        if layout.separator.encode() + b' "' in block:
            return None
    if b"#" in block and (block.startswith(b"# ") or b"\n# " in block):
        return None
    return np.arange(frame.height + 1, dtype=np.uint32)


def _starts_of_long_rows(block: bytes, frame: pl.DataFrame, layout: Layout) -> Ints | None:
    """For cells of several lines. `None` if stray quotes may have made them of several rows."""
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


def _read_carefully(
    block: bytes, layout: Layout, line: int, ragged: list[tuple[int, Row]]
) -> tuple[pl.DataFrame, Ints]:
    """The block's whole rows and their line numbers; the others are added to `ragged`."""
    width = len(layout.header)
    header = [cell.lower() for cell in layout.header if cell]
    numeric = [at for at, kind in enumerate(layout.schema.values()) if kind.is_numeric()]
    named = max(at for at, cell in enumerate(layout.header) if cell) + 1
    rows, numbers = [], []
    lines = [text.lstrip("\ufeff") + "\n" for text in block.decode().split("\n")]
    for at, row in records_of(lines, layout.separator, layout.name, layout.is_verbatim):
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
                    line=line + at,
                )
            )
        if len(row) == width:
            rows.append(row)
        elif len(row) >= named and not any(row[width:]):
            rows.append([*row, *[""] * width][:width])
        else:
            ragged.append((line + at, row))
            continue
        numbers.append(line + at)
    cells = zip(*rows, strict=True) if rows else [()] * width
    columns = (
        _typed(pl.Series(name, column, pl.String).replace("", None), kind)
        for (name, kind), column in zip(layout.schema.items(), cells, strict=True)
    )
    return pl.DataFrame(list(columns)), np.array(numbers, np.uint32)


def _is_data(row: Row, width: int, numeric: Sequence[int]) -> bool:
    """Of a row that starts like a comment: "#12" may be an id, and "# Title" a text."""
    if len(row) != width:
        return False
    return row[0][1:2].isalnum() or (bool(numeric) and all(is_number(row[at]) for at in numeric))


def _typed(cells: pl.Series, expected: pl.DataType) -> pl.Series:
    if expected.is_numeric():
        present = cells.replace("NA", None)
        for kind in (expected, pl.Float64()):
            numbers = present.cast(kind, strict=False)
            if numbers.null_count() == present.null_count():
                return numbers
    return cells


def _describe_ragged(ragged: list[tuple[int, Row]], layout: Layout) -> tuple[Omission, ...]:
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
            np.array([line for line, _row in found]),
            pl.Series([layout.separator.join(islice(row, 50)) for _line, row in found]),
        )
        for width, found in by_width.items()
    )

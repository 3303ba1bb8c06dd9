"""CSV and its relatives.

The text is read in blocks, which gives progress and Cancel. Polars reads each block; one that
it cannot vouch for, line by line, goes to the slower `csv` module, which can name a bad line.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.errors import Problem
from ...base.numerals import may_be_thousands
from ...base.progress import Progress
from ...base.translation import _, ngettext
from ...dataset.dataset import Omission
from .. import limits
from ..conventions import is_conventional
from ..table import Table, tidied, unique_names
from .dialect import SEPARATORS, first_records, is_well_quoted, with_doubled_quotes
from .header import SAMPLE_ROWS, Header, Row, find_header, is_comment, is_number, usual_width
from .one_column import is_one_column, read_one_column

_BLOCK_BYTES = 8 << 20
_HEAD_BYTES = 4 << 20
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})|NA|")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]{0,14})?(\.[0-9]*)?([eE][-+]?[0-9]+)?|inf)|nan|NaN|NA")

_WEKA = re.compile(rb"inst# +actual +predicted +error")
csv.field_size_limit(limits.MOST_CELL_CHARACTERS)


@dataclass(frozen=True)
class _Layout:
    name: str
    separator: str
    header: list[str]
    schema: dict[str, pl.DataType]
    first_line: int
    """From 0."""


def read_delimited(
    text: bytes, name: str, progress: Progress, separator: str | None = None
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
    layout = _find_layout([line.decode() + "\n" for line in head], name, separator)
    if layout is None:
        return read_one_column(text, name)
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
    return tidied(table, layout.header)


def _records(lines: Sequence[str], separator: str, name: str) -> Iterator[tuple[int, Row]]:
    """Each record's stripped cells, with the index of the line on which it starts."""
    if separator == " ":
        lines = list(_unpadded(lines))
    at = 0
    while at < len(lines):
        resumed = at
        rest = (lines[index] for index in range(resumed, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if _are_whole_rows(lines[at : resumed + reader.line_num], row, separator):
                    raise csv.Error
                yield at, [cell.strip() for cell in row]
                at = resumed + reader.line_num
        except csv.Error:
            # A stray quote must not swallow the lines after it, so take its line alone.
            try:
                row = next(csv.reader([lines[at]], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                raise limits.cell_too_long(name) from None
            if lines[at].count('"') % 2:
                row = lines[at].split(separator)
            yield at, [cell.strip() for cell in row]
            at += 1


def _unpadded(lines: Sequence[str]) -> Iterator[str]:
    """Without the spaces around each row. Those within a quoted cell are part of it."""
    trusts_quotes, is_in_cell = is_well_quoted("".join(lines).encode(), " "), False
    for line in lines:
        rest = line if is_in_cell else line.lstrip()
        if trusts_quotes and line.count('"') % 2:
            is_in_cell = not is_in_cell
        yield rest if is_in_cell else rest.rstrip() + "\n"


def _are_whole_rows(lines: Sequence[str], record: Row, separator: str) -> bool:
    """Whether a record's lines are each a row, which two stray quotes have joined."""
    if len(lines) < 2:
        return False
    numeric = [at for at, cell in enumerate(record) if is_number(cell.strip())]
    rows = (line.split(separator) for line in lines if line.strip())
    return (
        len(record) > 1
        and all(
            len(row) == len(record) and all(is_number(row[at].strip()) for at in numeric)
            for row in rows
        )
        and (bool(numeric) or len(lines) > 2)
    )


def _find_layout(lines: list[str], name: str, chosen: str | None) -> _Layout | None:
    """`None` where there is only one column."""
    declared = re.fullmatch(r'"?sep=([^\s"]|[\t ])"?[,;]*', lines[0].rstrip("\r\n"), re.IGNORECASE)
    if declared:
        lines[0] = "\n"
    readings = {}
    for separator in chosen or (declared[1] if declared else SEPARATORS):
        try:
            readings[separator] = list(_records(lines, separator, name))
        except Problem:  # a wide row is one long cell to the wrong separator
            continue
    if not readings:
        raise limits.cell_too_long(name)
    separator = max(readings, key=lambda one: _plausibility(readings[one], len(lines)))
    starts, rows = zip(*readings[separator], strict=True)
    limits.check_shape(0, usual_width(rows)[0], name)
    header = find_header(rows)
    if header is None or (not chosen and is_one_column(rows, separator)):
        return None
    first_line = (*starts, len(lines))[header.first_row]
    body = [row for row in rows[header.first_row :] if any(row) and not is_comment(row)]
    starts_with_quote = first_line < len(lines) and lines[first_line].startswith('"')
    cells = _fit_header(header, body, may_have_row_names=separator != "," or starts_with_quote)
    data = (row for row in body if len(row) == len(cells) and set(row) != set(cells))
    columns = zip(*data, strict=True)
    types = [_type_of(column, separator) for column in columns] or [pl.String()] * len(cells)
    return _Layout(
        name, separator, cells, dict(zip(unique_names(cells), types, strict=True)), first_line
    )


def _plausibility(records: Sequence[tuple[int, Row]], lines: int) -> tuple[bool, float]:
    """The right separator shows conventional names, and rows of one width with whole numbers."""
    starts, rows = zip(*records, strict=True)
    width, agreeing = usual_width(rows)
    # Under a wrong separator each line of a quoted text is a row, so lines are what is counted.
    spans = zip(rows, np.diff([*starts, lines]).tolist(), strict=True)
    further_lines = sum(span - 1 for row, span in spans if len(row) == width > 1)
    names = max(
        (sum(map(is_conventional, row[:200])) for row in rows[:30] if len(row) == width > 1),
        default=0,
    )
    cells = [cell for row in rows[-40:] if len(row) == width for cell in row[:40] if cell]
    numbers = sum(is_number(cell) and not cell.endswith(",") for cell in cells)
    unsplit = sum(re.search(r"[;\t|]\s*-?[0-9]+$", cell) is not None for cell in cells)
    most_rows_agree = 2 * agreeing > sum(map(any, rows))
    tidiness = 1 + (numbers - 2 * unsplit) / max(len(cells), 1)
    return names > 1 and most_rows_agree, (agreeing + further_lines) * tidiness


def _fit_header(header: Header, body: Sequence[Row], may_have_row_names: bool) -> list[str]:
    """Make the header as wide as the rows, where it is plain what the difference means."""
    cells, (width, agreeing) = list(header.cells), usual_width(body)
    while agreeing and len(cells) > width and not cells[-1]:
        cells.pop()
    wide = [row for row in body if len(row) == width]
    if len(cells) < width and not any(any(row[len(cells) :]) for row in wide):
        return cells + [""] * (width - len(cells))
    # R gives its row names no heading. Unquoted decimal commas look alike, and must not pass.
    if len(cells) == width - 1 and may_have_row_names and len({r[0] for r in wide}) == len(wide):
        return ["", *cells]
    return cells


def _type_of(cells: Row, separator: str) -> pl.DataType:
    if all(cell in ("", "NA") for cell in cells):
        return pl.String()
    if separator in ";\t" and may_be_thousands(pl.Series(cells)):
        return pl.String()
    if all(map(_INTEGER.fullmatch, cells)):
        return pl.Int64()
    return pl.Float64() if all(map(_FLOAT.fullmatch, cells)) else pl.String()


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


def _read_quickly(block: bytes, layout: _Layout) -> tuple[pl.DataFrame, Ints] | None:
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


def _row_starts(block: bytes, frame: pl.DataFrame, layout: _Layout) -> Ints | None:
    """`None` where Polars may have taken a comment for a row, or misread a quote."""
    if b'"' in block:
        if block.count(b"\n", 0, -1) + 1 != frame.height:
            return _starts_of_long_rows(block, frame, layout)
        if layout.separator.encode() + b' "' in block:
            return None
    if b"#" in block and (block.startswith(b"# ") or b"\n# " in block):
        return None
    return np.arange(frame.height + 1, dtype=np.uint32)


def _starts_of_long_rows(block: bytes, frame: pl.DataFrame, layout: _Layout) -> Ints | None:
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
    block: bytes, layout: _Layout, line: int, ragged: list[tuple[int, Row]]
) -> tuple[pl.DataFrame, Ints]:
    """The block's whole rows and their line numbers; the others are added to `ragged`."""
    width = len(layout.header)
    header = [cell.lower() for cell in layout.header if cell]
    numeric = [at for at, kind in enumerate(layout.schema.values()) if kind.is_numeric()]
    named = max(at for at, cell in enumerate(layout.header) if cell) + 1
    rows, numbers = [], []
    lines = [text.lstrip("\ufeff") + "\n" for text in block.decode().split("\n")]
    for at, row in _records(lines, layout.separator, layout.name):
        filled = [cell.lower() for cell in row if cell]
        if (
            not filled
            or filled == header
            or (is_comment(row) and not _is_data(row, width, numeric))
        ):
            continue
        if header[0] in filled and sorted(filled) == sorted(header) and not is_number(header[0]):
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


def _describe_ragged(ragged: list[tuple[int, Row]], layout: _Layout) -> tuple[Omission, ...]:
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

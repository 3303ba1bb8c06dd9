"""What the first lines of delimited text tell: its separator, its header and its measurements."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...base.errors import Problem
from ...base.spelling import find_name
from ...base.translation import _
from .. import limits
from ..conventions import is_conventional
from ..table import Dialect, unique_names
from .column_types import known_type, typed
from .dialect import SEPARATORS, first_records, separator_named
from .header import (
    SAMPLE_ROWS,
    Header,
    Row,
    find_header,
    is_comment,
    is_number,
    mostly_numbers,
    usual_width,
)

HEAD_BYTES = 4 << 20
_HEADER_ROWS = 30
"""How far down a header is looked for by its names."""

csv.field_size_limit(limits.MOST_CELL_CHARACTERS)


@dataclass(frozen=True)
class TextLayout:
    name: str
    separator: str
    header: list[str]
    names: list[str]
    """The header's cells, made unique."""
    known_types: Mapping[str, pl.DataType]
    """The types of the columns that start as measurements or as labels of 0 and 1."""
    numeric: list[int]
    """The indices of the columns that start mostly with numbers."""
    first_line: int
    """The line on which the data starts, from 0."""
    is_verbatim: bool
    offset: int
    """The offset of the first row's first byte."""
    bytes_a_row: float

    @property
    def as_text(self) -> "TextLayout":
        """The layout in which every column is parsed as text."""
        return replace(self, known_types={})

    def typed(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return some rows of some columns, with numbers for the text that stands for them."""
        if self.is_verbatim:
            return frame
        may_group_thousands = self.separator in ";\t"
        return pl.DataFrame(
            [
                typed(cells, self.known_types.get(cells.name) == pl.Float64, may_group_thousands)
                if cells.dtype == pl.String
                else cells
                for cells in frame
            ]
        )


def records_of(
    lines: Sequence[str], separator: str, name: str, keeps_spaces: bool = False
) -> Iterator[tuple[int, Row]]:
    """Yield each record's stripped cells, with the index of the line on which it starts."""
    start = 0
    while start < len(lines):
        resumed = start
        rest = (lines[index] for index in range(resumed, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                end = resumed + reader.line_num
                if _are_whole_rows(lines[start:end], row, separator):
                    raise csv.Error
                if separator == " " and row[-1:] == [""] and lines[end - 1].rstrip()[-2:] != '""':
                    row.pop()
                yield start, row if keeps_spaces else [cell.strip() for cell in row]
                start = end
        except csv.Error:
            # A stray quote must not swallow the lines after it, so take its line alone.
            try:
                row = next(csv.reader([lines[start]], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                raise limits.cell_too_long(name) from None
            if lines[start].count('"') % 2:
                row = lines[start].split(separator if separator != " " else None)
            yield start, [cell.strip() for cell in row]
            start += 1


def _are_whole_rows(lines: Sequence[str], record: Row, separator: str) -> bool:
    """Whether a record's lines are each a row, which two stray quotes have joined."""
    if len(lines) < 2:
        return False
    numeric = [index for index, cell in enumerate(record) if is_number(cell.strip())]
    rows = [line.split(separator) for line in lines if line.strip()]
    if len(record) < 2 or any(len(row) != len(record) for row in rows):
        return False
    if numeric:
        return all(is_number(row[index].strip()) for row in rows for index in numeric)
    # Lines of prose may have as many commas by chance, but a space follows those.
    spacings = {tuple(cell.startswith(" ") for cell in row[1:]) for row in rows}
    return len(rows) > 2 and len(spacings) == 1


def layout_of(text: bytes, name: str, dialect: Dialect) -> TextLayout | None:
    """Detect the layout from the first records; `None` where there is only one column."""
    chosen = separator_named(dialect.separator)
    end, records = first_records(text, chosen or SEPARATORS, SAMPLE_ROWS, HEAD_BYTES)
    if not records:
        raise Problem(
            _(
                "{name} starts with a line longer than the limit, {limit} MB.",
                name=name,
                limit=HEAD_BYTES >> 20,
            )
        )
    head = text[:end].removesuffix(b"\n").split(b"\n")
    lines = [line.decode() + "\n" for line in head]
    declared = re.fullmatch(r'"?sep=([^\s"]|[\t ])"?[,;]*', lines[0].rstrip("\r\n"), re.IGNORECASE)
    if declared:
        lines[0] = "\n"
    readings = {}
    for separator in chosen or (declared[1] if declared else SEPARATORS):
        try:
            readings[separator] = list(records_of(lines, separator, name))
        except Problem:  # a wide row is one long cell to the wrong separator
            continue
    if not readings:
        raise limits.cell_too_long(name)
    # Under a wrong separator a header is one cell, and under a space any title may hold a name.
    headers = {
        (len(row) == 1, separator == " ", index): (separator, Header(list(row), index + 1))
        for separator, records in reversed(readings.items())
        for index, (_line, row) in enumerate(records[:_HEADER_ROWS])
        if _has_names(row, dialect.expected)
    }
    likeliest = max(readings, key=lambda candidate: _plausibility(readings[candidate], len(lines)))
    separator, known = headers[min(headers)] if headers else (likeliest, None)
    starts, rows = zip(*readings[separator], strict=True)
    limits.check_shape(0, usual_width(rows)[0], name)
    header = known or find_header(rows)
    if header is None or (known and len(known.cells) == 1):
        return None
    if not (known or chosen) and _is_one_column(rows, separator):
        return None
    first_line = (*starts, len(lines))[header.first_row]
    body = [row for row in rows[header.first_row :] if any(row) and not is_comment(row)]
    starts_with_quote = first_line < len(lines) and lines[first_line].startswith('"')
    cells = _fit_header(header, body, may_have_row_names=separator != "," or starts_with_quote)
    data = (row for row in body if len(row) == len(cells) and set(row) != set(cells))
    names, columns = unique_names(cells), list(zip(*data, strict=True))
    kinds = dict(zip(names, map(known_type, names, columns), strict=False))
    return TextLayout(
        name,
        separator,
        cells,
        names,
        known_types={
            title: kind for title, kind in kinds.items() if kind and not dialect.is_verbatim
        },
        numeric=[index for index, column in enumerate(columns) if mostly_numbers(column[:20])],
        first_line=first_line,
        is_verbatim=dialect.is_verbatim,
        offset=sum(len(line) + 1 for line in head[:first_line]),
        bytes_a_row=end / records,
    )


def _plausibility(records: Sequence[tuple[int, Row]], lines: int) -> tuple[bool, float]:
    """Rank a separator: the right one shows conventional names, and even rows of clean numbers."""
    starts, rows = zip(*records, strict=True)
    width, agreeing = usual_width(rows)
    # Under a wrong separator each line of a quoted text is a row, so lines are what is counted.
    spans = zip(rows, np.diff([*starts, lines]).tolist(), strict=True)
    further_lines = sum(span - 1 for row, span in spans if len(row) == width > 1)
    names = max(
        (
            sum(map(is_conventional, row[:200]))
            for row in rows[:_HEADER_ROWS]
            if len(row) == width > 1
        ),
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


def _has_names(row: Row, names: Sequence[str]) -> bool:
    """Whether the row is a header with those names, or for `p[0]` the name of the list."""
    spellings = (filter(None, (name, name.rpartition("[")[0])) for name in names)
    has_each = all(any(find_name(name, row) for name in either) for either in spellings)
    return bool(names) and has_each and not is_comment(row)


def _is_one_column(rows: Sequence[Row], separator: str) -> bool:
    """Whether a guessed separator parts only the words of some values, as in "not spam"."""
    filled = [row for row in rows if any(row) and not row[0].startswith("#")]
    late = filled[len(filled) // 2 :]
    whole = sum(len(row) == 1 for row in late)
    if separator != " " or whole < 2:
        return False
    return not any(is_number(cell) for row in late if len(row) > 1 for cell in row)

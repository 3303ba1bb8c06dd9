"""Finding the table among a file's first rows: under titles and comments, or with no header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...base.spelling import MISSING_NUMBERS
from ..conventions import COMMENT_MARKS, is_conventional, is_score_name

Row = Sequence[str]

SAMPLE_ROWS = 300
_NUMBER = re.compile(
    r"([\w.]+\()?\[?[-+−]?(\d[\d.,]*|[.,]\d+|inf|infinity)(e[-+]?\d+)?\]?\)?\s?%?", re.IGNORECASE
)


@dataclass(frozen=True)
class Header:
    cells: list[str]
    """The name of each column; empty where the file gives none."""
    first_row: int
    """The index, among the rows given, at which the data starts."""
    conventional: int = 0
    """How many of the names are conventional ones."""


@dataclass(frozen=True)
class _Body:
    """Rows from far enough down to be data, against which a possible header is judged."""

    rows: Sequence[Row]
    width: int
    numeric_columns: Sequence[int]
    all_rows: Sequence[Row]

    def has_numbers(self, row: Row) -> bool:
        return any(map(is_number, self._in_numeric_columns(row)))

    def has_text_for_numbers(self, row: Row) -> bool:
        cells = self._in_numeric_columns(row)
        return any(not is_number(cell) and cell.lower() not in MISSING_NUMBERS for cell in cells)

    def has_only_common_values(self, row: Row) -> bool:
        """Whether each cell occurs more than once in its column, as a class does."""
        columns = zip(*self.rows, strict=True)
        return all(column.count(cell) > 1 for cell, column in zip(row, columns, strict=False))

    def conventional_names(self, row: Row) -> int:
        """Count a row's conventional names, less any that are values of their columns.

        The class "high risk" names no score, and nor does the id P-001 in a series of such ids.
        """
        count = 0
        for index, cell in enumerate(row[: min(self.width, 200)]):
            if cell.strip("0123456789-.") and is_conventional(cell):
                others = "\0".join(other[index] for other in self.all_rows if other != row)
                count += _shape(cell) not in _shape(others).split("\0")
        return count

    def _in_numeric_columns(self, row: Row) -> Iterator[str]:
        return (row[index] for index in self.numeric_columns if index < len(row))


def is_number(cell: str) -> bool:
    return len(cell) < 60 and _NUMBER.fullmatch(cell) is not None


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith(COMMENT_MARKS)


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of fields above one, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and any(row) and not _is_remark(row))
    return max(widths.items(), key=lambda item: item[1], default=(1, 0))


def find_header(rows: Sequence[Row]) -> Header | None:
    """Find the header among rows of stripped cells; `None` unless they have two columns or more."""
    body = _sample_body(rows)
    if body is None:
        return None
    header = _best_header(rows, body)
    for lower in (header.first_row, header.first_row - 1):
        if 0 < lower < len(rows) and _is_second_row(rows[lower - 1], rows[lower], body):
            cells = _stacked(rows[lower - 1], rows[lower])
            return Header(cells, lower + 1, sum(map(is_conventional, cells[:200])))
    return header


def _is_second_row(upper: Row, lower: Row, body: _Body) -> bool:
    """Whether headings that span columns stand over names, and others span both rows."""
    if not len(upper) == len(lower) == body.width or _filled(upper) < 2 or is_comment(upper):
        return False
    if body.has_numbers(upper) or body.has_numbers(lower) or not body.has_text_for_numbers(lower):
        return False
    pairs = list(zip(upper, lower, strict=True))
    spans_columns = any(below and not above for above, below in pairs[1:])
    spans_rows = any(above and below in ("", above) for above, below in pairs)
    names = list(filter(None, lower))
    if len(set(names)) < len(names):
        return spans_columns
    return spans_columns and spans_rows and sum(map(is_conventional, names[:200])) < 2


def _stacked(upper: Row, lower: Row) -> list[str]:
    """Merge a header of two rows: a heading prefixes a name that repeats, or that it explains."""
    counts, names, heading = Counter(lower), [], ""
    for above, below in zip(upper, lower, strict=True):
        heading = above or heading
        if below in ("", above):
            names.append(above)
            heading = ""
        elif counts[below] > 1 or (is_score_name(heading) and not is_conventional(below)):
            names.append(f"{heading} {below}".strip())
        else:
            names.append(below)
    return names


def _best_header(rows: Sequence[Row], body: _Body) -> Header:
    """Take the first full row for the header, unless it is data or a later one is plainer."""
    best: Header | None = None
    data_row: int | None = None  # the first row under `best` that passes for data
    for candidate in _candidates(rows, body):
        row, index = candidate.cells, candidate.first_row - 1
        if best is None and data_row is None and _is_numbering(row, body.rows):
            return Header(row, candidate.first_row)
        has_better_names = candidate.conventional > (best.conventional if best else 0)
        if data_row is not None:  # the rows above it would go, so its shape must show it too
            is_plain = candidate.conventional > 1 and body.has_text_for_numbers(row)
            is_better = has_better_names and (is_plain or not any(rows[index - 1]))
        elif body.has_text_for_numbers(row) and not body.has_numbers(row):
            is_better = best is None or candidate.conventional >= best.conventional
        elif best is None and not body.numeric_columns:
            is_better = has_better_names or not body.has_only_common_values(row)
        else:
            is_better = has_better_names
        if is_better:
            best, data_row = candidate, None
        elif data_row is None:
            data_row = index
    if best is not None:
        return best
    # A header may be mostly blank, as where R has bound unnamed columns.
    above = rows[data_row - 1] if data_row else ()
    is_whole = len(above) == body.width and _filled(above) > 1 and not is_comment(above)
    if is_whole and body.has_text_for_numbers(above) and not body.has_numbers(above):
        return Header(list(above), data_row or 0, body.conventional_names(above))
    return Header([f"column {number + 1}" for number in range(body.width)], data_row or 0)


def _sample_body(rows: Sequence[Row]) -> _Body | None:
    width, _agreeing = usual_width(rows)
    full = [row for row in rows if len(row) == width and _filled(row) > 1 and not _is_remark(row)]
    if not full:
        return None
    sample = full[len(full) // 2 :][-40:]
    numeric = [index for index in range(width) if mostly_numbers([row[index] for row in sample])]
    return _Body(sample, width, numeric, full)


def _candidates(rows: Sequence[Row], body: _Body) -> Iterator[Header]:
    """Yield each row that is full enough to be the table's, as the header that it would make."""
    fewest_filled = max(2, min(map(_filled, body.rows)) - 1)
    for index, raw in enumerate(rows):
        row = _uncommented(raw, body.width)
        if _filled(row) < fewest_filled:
            continue
        conventional = body.conventional_names(row)
        if conventional and body.numeric_columns and not body.has_text_for_numbers(row):
            conventional = 0
        if is_comment(raw) and not (conventional and len(row) == body.width):
            continue
        yield Header(list(row), index + 1, conventional)


def _is_remark(row: Row) -> bool:
    return is_comment(row) and not re.match(r"#\w", row[0])  # "#12" may be an id


def _shape(cell: str) -> str:
    return re.sub("[0-9]+", "0", cell)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def mostly_numbers(cells: Row) -> bool:
    present = [cell for cell in cells if cell.lower() not in MISSING_NUMBERS]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def _uncommented(row: Row, width: int) -> Row:
    """Strip the # with which NumPy writes a header, unless a first column is called #."""
    if not row or not row[0].startswith("#"):
        return row
    first = row[0].lstrip("# ")
    if first:
        return [first, *row[1:]]
    return row[1:] if len(row) > width else row


def _is_numbering(row: Row, body: Sequence[Row]) -> bool:
    """Whether it is pandas' header 0, 1, 2: as data, those would be the only whole scores."""
    names = row[1:] if not row[0] else row
    if list(names) != [str(number) for number in range(len(names))]:
        return False
    others = [other for other in body if other != row]
    return bool(others) and any(
        not any(other[index].lstrip("-").isdigit() for other in others)
        for index in range(min(len(row), len(body[0])))
    )

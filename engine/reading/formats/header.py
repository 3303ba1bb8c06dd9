"""Finding the table among a file's first rows: under titles and comments, or with no header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..conventions import COMMENT_MARKS, MISSING_NUMBERS, is_conventional

Row = Sequence[str]

SAMPLE_ROWS = 300
_NUMBER = re.compile(
    r"([\w.]+\()?\[?[-+−]?(\d[\d.,]*|[.,]\d+|inf|infinity)(e[-+]?\d+)?\]?\)?\s?%?", re.IGNORECASE
)


@dataclass(frozen=True)
class Header:
    cells: list[str]
    """One for each column; empty where the file gives no name."""
    first_row: int
    """Where the data starts, as an index into the rows given."""
    conventional: int = 0
    """How many of the names are conventional ones."""


def is_number(cell: str) -> bool:
    return len(cell) < 60 and _NUMBER.fullmatch(cell) is not None


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith(COMMENT_MARKS)


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of fields above one, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and any(row) and not _is_remark(row))
    return max(widths.items(), key=lambda item: item[1], default=(1, 0))


def find_header(rows: Sequence[Row]) -> Header | None:
    """`rows` hold stripped cells. `None` when they make no table of two columns or more."""
    width, _ = usual_width(rows)
    full = [row for row in rows if len(row) == width and _filled(row) > 1 and not _is_remark(row)]
    if not full:
        return None
    body = full[len(full) // 2 :][-40:]
    numeric = [at for at in range(width) if _mostly_numbers([row[at] for row in body])]
    needed = max(2, min(map(_filled, body)) - 1)

    def has_words(row: Row) -> bool:
        cells = (row[at] for at in numeric if at < len(row))
        return any(not is_number(cell) and cell.lower() not in MISSING_NUMBERS for cell in cells)

    def has_numbers(row: Row) -> bool:
        return any(is_number(row[at]) for at in numeric if at < len(row))

    best: Header | None = None
    data_at: int | None = None
    for at, raw in enumerate(rows):
        row = _uncommented(raw, width)
        if _filled(row) < needed:
            continue
        is_wordy = has_words(row) or not numeric
        names = sum(map(is_conventional, row[:200])) if is_wordy else 0
        if is_comment(raw) and not (names and len(row) == width):
            continue
        if data_at is None and _is_numbering(row, body):
            return Header(["", *row[1:]] if not row[0] else list(row), at + 1)
        if numeric and is_wordy and data_at is None and not has_numbers(row):
            takes_over = best is None or names >= best.conventional
        elif best is None and data_at is None and not numeric:
            columns = zip(row, zip(*body, strict=True), strict=False)
            takes_over = names > 0 or not all(cells.count(cell) > 1 for cell, cells in columns)
        else:  # rows that pass for data lie above, so only a plain header may discard them
            takes_over = names > (best.conventional if best else 0) and (
                names > 1 or data_at is None or not any(rows[at - 1])
            )
        if takes_over:
            best, data_at = Header(list(row), at + 1, names), None
        elif data_at is None:
            data_at = at
    if best is None:
        return Header([f"column {number + 1}" for number in range(width)], data_at or 0)
    return best


def _is_remark(row: Row) -> bool:
    return is_comment(row) and not re.match(r"#\w", row[0])  # "#12" may be an id


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _mostly_numbers(cells: Row) -> bool:
    present = [cell for cell in cells if cell.lower() not in MISSING_NUMBERS]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def _uncommented(row: Row, width: int) -> Row:
    """numpy writes its header as a comment, but a first column may also be called #."""
    if not row or not row[0].startswith("#"):
        return row
    first = row[0].lstrip("# ")
    return [first, *row[1:]] if first else row[1:] if len(row) > width else row


def _is_numbering(row: Row, body: Sequence[Row]) -> bool:
    """pandas heads unnamed columns 0, 1, 2; as data, those would be the only whole scores."""
    names = row[1:] if not row[0] else row
    if list(names) != [str(number) for number in range(len(names))]:
        return False
    others = [other for other in body if other is not row]
    return bool(others) and any(
        not any(other[at].isdigit() for other in others)
        for at in range(min(len(row), len(body[0])))
    )

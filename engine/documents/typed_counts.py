"""A 2x2 that was typed or pasted, as a table that is read and saved like any other."""

import re
from itertools import product

import polars as pl

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..metrics.counts import Counts
from ..reading.formats.files import read_frame
from ..reading.options import ReadOptions
from .sources import Unread

_MOST_DIGITS = 12
_WHOLE = re.compile(r"[0-9]+|[1-9][0-9]{0,2}([,. \u00a0\u202f'])[0-9]{3}(\1[0-9]{3})*")
"""A count has no decimals, so 3,530 and 3.530 are the same in any language."""
_NUMERIC = re.compile(r"[-+−]?[.,]?[0-9][0-9,. \u00a0\u202f'%]*")
_TEST = re.compile(r"test|predic|index|screen|prueba|cribado", re.IGNORECASE)
_NEGATIVE = re.compile(
    r"neg|absent|ausente|healthy|sano|\b(no|not|non|sin|0)\b|[-−]$", re.IGNORECASE
)
_TOTAL = re.compile(r"total|all|sum", re.IGNORECASE)


def read_count(text: str) -> int:
    text = text.strip()
    if not text:
        raise Problem(_("Fill in all four counts. Type 0 where there were none."))
    if not _WHOLE.fullmatch(text):
        shown = display.shorten(text)
        raise Problem(_("“{text}” is not a count. Type a whole number, 0 or more.", text=shown))
    digits = re.sub("[^0-9]", "", text)
    if len(digits) > _MOST_DIGITS:
        raise Problem(_("“{text}” is too large a count.", text=display.shorten(text)))
    return int(digits)


def read_four_counts(text: str) -> list[int]:
    """Return the counts of a pasted 2x2, row by row, skipping titles and totals that add up."""
    lines = (
        [cell for cell in _cells(line) if _NUMERIC.fullmatch(cell)] for line in text.splitlines()
    )
    rows = [[read_count(cell) for cell in line] for line in lines if line]
    if len(rows) == 3 and rows[2] == [a + b for a, b in zip(*rows[:2], strict=False)]:
        rows.pop()
    if all(len(row) == 3 and row[0] + row[1] == row[2] for row in rows):
        rows = [row[:2] for row in rows]
    if [len(row) for row in rows] not in ([2, 2], [4], [1, 1, 1, 1]):
        raise Problem(_("The pasted text is not two rows of two counts."))
    return [count for row in rows for count in row]


def cells_by_titles(text: str) -> list[str] | None:
    """Return the keys of a pasted 2x2's cells, row by row, if its titles say where the test is."""
    lines = [_cells(line) for line in text.splitlines()]
    has_counts = [any(map(_NUMERIC.fullmatch, line)) for line in lines]
    if True not in has_counts:
        return None
    first = has_counts.index(True)
    side = " ".join(cell for cell in lines[first] if not _NUMERIC.fullmatch(cell))
    # Spaces part the counts, but a title has some of its own.
    heading = re.split(r"[\t;|,]|  +", text.splitlines()[first - 1]) if first else []
    tops = [title for title in map(str.strip, heading) if title and not _TOTAL.match(title)]
    is_test_in_rows = bool(_TEST.search(side))
    if not side.strip() or len(tops) < 2 or is_test_in_rows == bool(_TEST.search(tops[-2])):
        return None
    rows, columns = (
        (False, True) if _NEGATIVE.search(title) else (True, False) for title in (side, tops[-2])
    )
    keys = {(True, True): "tp", (True, False): "fn", (False, True): "fp", (False, False): "tn"}
    return [
        keys[(column, row) if is_test_in_rows else (row, column)]
        for row, column in product(rows, columns)
    ]


def _cells(line: str) -> list[str]:
    line = re.sub(r"[\[\]()]", " ", line).strip(" ,")
    if re.search(r"[\t;|]", line):
        return [cell.strip() for cell in re.split(r"[\t;|]", line)]
    words = [word.strip(",") for word in line.split()]
    is_spaced = sum(bool(_NUMERIC.fullmatch(word)) for word in words) > 1
    return words if is_spaced else [cell.strip() for cell in line.split(",")]


def check_counts(counts: Counts) -> None:
    if not (counts.positives and counts.negatives):
        raise Problem(_("The table needs at least one real positive and one real negative."))


def counts_table(counts: Counts) -> Unread:
    """Return the table in the language in use, since none of its words are the user's."""
    check_counts(counts)
    label, test, count = _("label"), _("test"), _("count")
    positive, negative = _("positive"), _("negative")
    frame = pl.DataFrame(
        {
            label: [positive, positive, negative, negative],
            test: [positive, negative, positive, negative],
            count: [int(cell) for cell in (counts.tp, counts.fn, counts.fp, counts.tn)],
        }
    )
    choices = ReadOptions(label=label, predictions=(test,), positive=positive, count=count)
    return Unread(read_frame(frame, _("Typed counts")), choices)

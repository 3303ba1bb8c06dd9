"""Which columns of text are stored as numbers. Every format that has no types asks here.

A cell is read as it is written. Its column is stored as numbers only if it is a measurement, or if
no spelling is lost by that: `038`, `1.10` and `12E3` may be codes, so they stay text. A role that
needs numbers parses them from either kind of column.
"""

import numpy as np
import polars as pl

from ...base.numerals import may_be_thousands
from ..conventions import is_id_name, is_score_name, names_true_class

MISSING_NUMBER = "NA"
"""How R writes one."""
_WORDS = "na", "nan", "inf", "infinity"
"""The words that a column of numbers may hold."""
_HEAD_ROWS = 300
_SHORTEST_FLOAT = (
    r"^(?:-?(?:(?:0|[1-9][0-9]{0,14})(?:\.0|\.[0-9]*[1-9])?(?:[eE][-+][0-9]+)?|inf)|nan|NaN|NA)$"
)
_LEAST = np.array([0, 0, *(10**power for power in range(1, 19))])
"""The least integer with each number of digits."""


def _is_measurement(cells: pl.Series) -> bool:
    """Whether a column starts with fractions that are named as scores, or too fine for codes."""
    head = cells.head(_HEAD_ROWS).replace(MISSING_NUMBER, None).drop_nulls()
    if head.is_empty() or head.cast(pl.Float64, strict=False).has_nulls() or is_id_name(head.name):
        return False
    if is_score_name(head.name):
        return head.str.contains(".", literal=True).any() and not may_be_thousands(head)
    return 2 * head.str.contains(r"\.[0-9]{4}").sum() > len(head)


def known_type(head: pl.Series) -> pl.DataType | None:
    """Return the type of a column whose spelling cannot matter, going by its first cells."""
    if _is_measurement(head):
        return pl.Float64()
    is_flag = names_true_class(head.name) and head.count() and head.is_in(["0", "1"]).all()
    return pl.Int64() if is_flag else None


def typed(
    cells: pl.Series, is_measured: bool | None = None, may_group_thousands: bool = False
) -> pl.Series:
    """Return a column of text as integers or floats if it is one of numbers, and else as it is.

    `is_measured` is given where the cells are not the column's first. `may_group_thousands` keeps
    a column such as `1.234` as text, for the decimal mark to be settled later.
    """
    if (
        (first := cells[0] if len(cells) else None)
        and first[0].isalpha()
        and first.lower() not in _WORDS
    ):
        return cells  # which spares parsing the rest
    if _is_measurement(cells) if is_measured is None else is_measured:
        numbers = _parsed(cells, pl.Float64())
        return cells if numbers is None else numbers
    if (numbers := _parsed(cells, pl.Int64())) is not None:
        return numbers if _are_unpadded(cells, numbers) else cells
    if may_group_thousands and may_be_thousands(cells):
        return cells
    numbers = _parsed(cells, pl.Float64()) if cells.str.contains(_SHORTEST_FLOAT).all() else None
    return cells if numbers is None else numbers


def _parsed(cells: pl.Series, kind: pl.DataType) -> pl.Series | None:
    """Return the numbers, if there are some and every other cell is missing."""
    numbers = cells.cast(kind, strict=False)
    unread = numbers.null_count() - cells.null_count()
    is_whole = not unread or unread == (cells == MISSING_NUMBER).sum()
    return numbers if is_whole and numbers.count() else None


def _are_unpadded(cells: pl.Series, integers: pl.Series) -> bool:
    """Whether each integer is written in the fewest characters, which beats matching a pattern."""
    lengths = cells.str.len_bytes()
    if lengths.max() == 1:
        return True
    if integers.has_nulls():
        lengths, integers = lengths.filter(integers.is_not_null()), integers.drop_nulls()
    values = integers.to_numpy()
    digits = lengths.to_numpy() - (values < 0)
    return digits.max() < len(_LEAST) and bool((np.abs(values) >= _LEAST[digits]).all())


def stripped(cells: pl.Series) -> pl.Series:
    """Return text without the spaces around it, and a blank cell as missing."""
    if not (cells.str.starts_with(" ").any() or cells.str.ends_with(" ").any()):
        return cells
    return cells.str.strip_chars().replace("", None)

"""Which columns of text are stored as numbers. Every format that has no types asks here.

A cell is read as it is written. Its column is stored as numbers only if it is a measurement, or if
no spelling is lost by that: `038`, `1.10` and `12E3` may be codes, so they stay text. A role that
needs numbers parses them from either kind of column.
"""

import polars as pl

from ...base.numerals import may_be_thousands
from ..conventions import is_id_name, is_score_name

MISSING_NUMBER = "NA"
"""How R writes one."""
_HEAD_ROWS = 300
_INTEGER = r"^(?:0|-?[1-9][0-9]{0,18})$"
_SHORTEST_FLOAT = (
    r"^(?:-?(?:(?:0|[1-9][0-9]{0,14})(?:\.0|\.[0-9]*[1-9])?(?:[eE][-+][0-9]+)?|inf)|nan|NaN)$"
)


def is_measurement(cells: pl.Series) -> bool:
    """Whether a column starts with fractions that are named as scores, or too fine for codes."""
    head = cells.head(_HEAD_ROWS).replace(MISSING_NUMBER, None).drop_nulls()
    if head.is_empty() or head.cast(pl.Float64, strict=False).has_nulls() or is_id_name(head.name):
        return False
    if is_score_name(head.name):
        return head.str.contains(".", literal=True).any() and not may_be_thousands(head)
    return 2 * head.str.contains(r"\.[0-9]{4}").sum() > len(head)


def typed(
    cells: pl.Series, is_measured: bool | None = None, may_group_thousands: bool = False
) -> pl.Series:
    """Return a column of text as integers or floats if it is one of numbers, and else as it is.

    `is_measured` is given where the cells are not the column's first. `may_group_thousands` keeps
    a column such as `1.234` as text, for the decimal mark to be settled later.
    """
    first = cells.head(_HEAD_ROWS).replace(MISSING_NUMBER, None)
    if first.cast(pl.Float64, strict=False).null_count() > first.null_count():  # spares the rest
        return cells
    numerals = cells.replace(MISSING_NUMBER, None) if (cells == MISSING_NUMBER).any() else cells
    if not numerals.count():
        return cells
    if is_measurement(cells) if is_measured is None else is_measured:
        numbers = numerals.cast(pl.Float64, strict=False)
    elif numerals.str.len_bytes().max() == 1 or numerals.str.contains(_INTEGER).all():
        numbers = numerals.cast(pl.Int64, strict=False)
    elif may_group_thousands and may_be_thousands(numerals):
        return cells
    elif numerals.str.contains(_SHORTEST_FLOAT).all():
        numbers = numerals.cast(pl.Float64)
    else:
        return cells
    return numbers if numbers.null_count() == numerals.null_count() else cells


def stripped(cells: pl.Series) -> pl.Series:
    """Return text without the spaces around it, and a blank cell as missing."""
    bare = cells.str.strip_chars()
    return bare.replace("", None) if bare.str.len_bytes().min() == 0 else bare

"""Which columns of text are stored as numbers. Every format that has no types asks here.

A cell is read as it is written. Its column is stored as numbers only if it is a measurement, or if
no spelling is lost by that: `038`, `1.10` and `12E3` may be codes, so they stay text. A role that
needs numbers parses them from either kind of column.
"""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from ...base.numerals import THOUSANDS, may_be_thousands
from ..conventions import is_id_name, is_score_name, names_true_class

MISSING_NUMBER = "NA"
"""How R writes one."""
_WORDS = "na", "nan", "inf", "infinity"
"""The words that a column of numbers may hold."""
_HEAD_ROWS = 300
_FLOATS = re.compile(r"(?i)(?>[-+]?+(?>[0-9.]++(?>e[-+]?[0-9]++)?+|infinity|inf|nan)\n)*+")
_SHORTEST_FLOAT = (
    r"^(?:-?(?:(?:0|[1-9][0-9]{0,14})(?:\.0|\.[0-9]*[1-9])?(?:[eE][-+][0-9]+)?|inf)|nan|NaN|NA)$"
)
_LEAST = np.array([0, 0, *(10**power for power in range(1, 19))])
"""The least integer with each number of digits."""


def known_type(name: str, head: Iterable[str | None]) -> pl.DataType | None:
    """Return the type of a column whose spelling cannot matter, going by its first cells.

    That is a label of 0 and 1, or a measurement: fractions that are named as scores, or are too
    fine for codes.
    """
    cells = [cell for cell in head if cell and cell != MISSING_NUMBER]
    if cells and set(cells) <= {"0", "1"}:
        return pl.Int64() if names_true_class(name) else None
    if is_id_name(name) or not _FLOATS.fullmatch(text := "\n".join([*cells, ""])):
        return None
    if is_score_name(name):
        is_measured = any("." in cell and not re.match(THOUSANDS, cell) for cell in cells)
    else:
        is_measured = 2 * len(re.findall(r"\.[0-9]{4}", text)) > len(cells)
    return pl.Float64() if is_measured else None


def typed(
    cells: pl.Series, is_measured: bool | None = None, may_group_thousands: bool = False
) -> pl.Series:
    """Return a column of text as integers or floats if it is one of numbers, and else as it is.

    `is_measured` is given where the cells are not the column's first. `may_group_thousands` keeps
    a column such as `1.234` as text, for the decimal mark to be settled later.
    """
    first = cells.first()
    if isinstance(first, str) and first[:1].isalpha() and first.lower() not in _WORDS:
        return cells  # which spares parsing the rest
    if is_measured is None:
        is_measured = known_type(cells.name, cells.head(_HEAD_ROWS)) == pl.Float64
    if is_measured:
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

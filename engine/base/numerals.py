"""Parse columns of numbers, as people and their tools write them."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .arrays import Floats, Mask
from .cores import in_halves
from .errors import Problem
from .spelling import MISSING_NUMBERS
from .translation import _

Mark = Literal["point", "comma"]

WRAPPER = r"^(?:tensor|array|np\.\w+|tf\.Tensor|DenseVector)\(((?s:.)*?)(?:,\s*[a-z_]+=.*)?\)$"
"""What PyTorch, numpy, TensorFlow and Spark print around a value."""
_GROUPED = r"^[-+]?[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+(?:[{mark}][0-9]*)?(?:e-2)?$"
THOUSANDS = _GROUPED.format(group=".", mark=",")
"""A number whose points may be thousands separators."""
SINGLE_DECIMALS = 6
"""32-bit scores that all have no more decimals than this are read as those decimals."""
_DECIMAL = r"^[-+]?[0-9{group}]*[{mark}][0-9]+(?:[eE].*|\s*%)?$|^[0-9-]+([{group}][0-9]{{3}}){{2}}"
_LIMIT = r"^\s*(?:[<>]=?|[≤≥⩽⩾])\s*([-+−]?[.,]?[0-9])"
_MANY_ROWS = 100_000
_SPACES = " \u00a0\u202f'"
_AMBIGUOUS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}(?:e-2)?$"
"""1,234 or 1.234: about one, or about a thousand."""


class AmbiguousMark(Problem):
    """Nothing in a column says whether its 1,234 is about one or about a thousand."""


def read_numbers(cells: pl.Series, mark: Mark | None = None) -> tuple[Floats, Mask | None]:
    """Return the values, with NaN for the missing, and a mask of any cells that are not numbers.

    `mark` is the decimal mark to assume in 1,234, where the column itself does not show it.
    """
    if cells.dtype == pl.Float32:
        return widened(cells.to_numpy(), are_short(cells.to_numpy())), None
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        return _to_array(cells.cast(pl.Float64)), None
    if cells.dtype != pl.String:
        return np.full(len(cells), np.nan), cells.is_not_null().to_numpy()
    numbers = cells.cast(pl.Float64, strict=False)
    unread = numbers.is_null() & cells.is_not_null()
    # Where the marks are in doubt, cells that did pass for numbers are read again too.
    is_ambiguous = cells.str.contains(",", literal=True).any() or may_be_thousands(cells)
    if not (unread.any() or is_ambiguous):
        return numbers.to_numpy(), None
    rows = (cells.is_not_null() if is_ambiguous else unread).arg_true()
    text = _stripped(cells.gather(rows))
    reread = _with_decimal_points(text, mark) if is_ambiguous else text
    numbers = numbers.scatter(rows, reread.cast(pl.Float64, strict=False))
    failed = (numbers.is_null() & cells.is_not_null()).arg_true()
    is_missing = cells.gather(failed).str.strip_chars().str.to_lowercase().is_in(MISSING_NUMBERS)
    is_invalid = np.zeros(len(cells), bool)
    is_invalid[failed.filter(~is_missing).to_numpy()] = True
    return numbers.to_numpy(), is_invalid if is_invalid.any() else None


def without_limits(cells: pl.Series) -> tuple[pl.Series, Floats] | None:
    """Strip a laboratory's limits of detection, so that `<0.01` becomes `0.01`.

    Return the cells and the side of each: -1 for under, 1 for over and 0 for any other. Return
    `None` if there is no such cell.
    """
    if cells.dtype != pl.String or not (is_limit := cells.str.contains(_LIMIT)).any():
        return None
    is_under = cells.str.contains(r"^\s*[<≤⩽]").fill_null(False).to_numpy()
    sides = np.where(is_under, -1.0, 1.0) * is_limit.fill_null(False).to_numpy()
    return cells.str.replace(_LIMIT, "$1"), sides


def _to_array(cells: pl.Series) -> Floats:
    """Return the column as one array. NumPy's large pages make copying its chunks quicker."""
    if cells.n_chunks() < 2 or len(cells) < _MANY_ROWS:
        return cells.to_numpy()
    joined = np.empty(len(cells))

    def copy(rows: slice) -> None:
        if len(part := cells[rows]):
            np.concatenate([chunk.to_numpy() for chunk in part.get_chunks()], out=joined[rows])

    in_halves(copy, len(cells))
    return joined


def widened(singles: NDArray[np.float32], rounds: bool) -> Floats:
    """Convert to float64; with `rounds`, to the short decimal that a value stands for, if any.

    A forest's 0.7 in 32 bits is under 0.7 in 64, and would fall short of that threshold.
    """
    exact = singles.astype(float, copy=False)
    if not rounds:
        return exact
    rounded = exact.round(SINGLE_DECIMALS)
    return np.where(rounded.astype(np.float32) == singles, rounded, exact)


def are_short(singles: NDArray[np.float32]) -> bool:
    """Whether all stand for short decimals. The first few spare rounding the many in vain."""
    return all(
        np.array_equal(
            part.astype(float).round(SINGLE_DECIMALS).astype(np.float32), part, equal_nan=True
        )
        for part in (singles[:100], singles)
    )


def guess_numbers(cells: pl.Series) -> tuple[Floats, Mask | None]:
    """Like `read_numbers`, but take a lone mark for a decimal one rather than raise."""
    has_commas = cells.dtype == pl.String and cells.str.contains(",", literal=True).any()
    return read_numbers(cells, "comma" if has_commas else "point")


def may_be_thousands(cells: pl.Series) -> bool:
    """Whether there are points, and each of them could be a thousands separator."""
    pointed = cells.filter(cells.str.contains(".", literal=True))
    parts = pointed.head(100), pointed  # the few nearly always tell
    return not pointed.is_empty() and all(part.str.contains(THOUSANDS).all() for part in parts)


def evident_mark(columns: Iterable[pl.Series]) -> Mark | None:
    """Return the decimal mark of most of the numbers that can be read only one way."""
    points = commas = 0
    for cells in columns:
        if cells.dtype.is_float():
            points += int((cells % 1 > 0).sum())
        elif cells.dtype == pl.String:
            plain = cells.filter(~cells.str.contains(_AMBIGUOUS))
            points += int(plain.str.contains(_DECIMAL.format(mark=".", group=",")).sum())
            commas += int(plain.str.contains(_DECIMAL.format(mark=",", group=".")).sum())
    return None if points == commas else "point" if points > commas else "comma"


def _stripped(text: pl.Series) -> pl.Series:
    """Strip spaces, wrappers such as `tensor(...)`, brackets and percent signs."""
    text = text.str.strip_chars().str.replace("−", "-", literal=True)
    if text.str.contains_any(["(", "["]).any():
        text = text.str.replace(WRAPPER, "$1").str.replace(r"^\[+\s*([^,\s\]]*)\s*\]+$", "$1")
    if text.str.ends_with("%").any():  # an exponent, because dividing by 100 would round twice
        text = text.str.replace(r"\s*%$", "e-2")
    has_spaces = text.str.contains_any(list(_SPACES)).any()
    return _without_separators(text, _SPACES, ".,") if has_spaces else text


def _without_separators(text: pl.Series, group: str, mark: str) -> pl.Series:
    is_grouped = text.str.contains(_GROUPED.format(group=group, mark=mark))
    return text.str.replace_all(f"[{group}]", "").zip_with(is_grouped, text)


def _with_decimal_points(text: pl.Series, mark: Mark | None) -> pl.Series:
    """Return the same numbers, with a decimal point and no thousands separators."""
    mark = evident_mark([text]) or mark
    ambiguous = text.filter(text.str.contains(_AMBIGUOUS))
    # 1.234 is taken at its word, unless whole numbers beside it suggest that it is one too.
    if mark is None and len(ambiguous) and text.str.contains(r",|^-?[0-9]{2,3}$").any():
        raise AmbiguousMark(
            _(
                "In column “{column}”, {number} may have a decimal mark or a thousands separator.",
                column=text.name,
                number=ambiguous[0],
            )
        )
    group, decimal = (".", ",") if mark == "comma" else (",", ".")
    return _without_separators(text, group, decimal).str.replace(",", ".", literal=True)

"""Numbers as people and their tools write them."""

import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..base.arrays import Floats, Mask
from ..base.errors import Question
from .conventions import LABEL_NAMES, MISSING_NUMBERS, compact, is_prediction_name, is_score_name
from .limits import MOST_CLASSES

Mark = Literal["point", "comma"]

WRAPPER = r"^(?:tensor|array|np\.\w+|tf\.Tensor|DenseVector)\(((?s:.)*?)(?:,\s*[a-z_]+=.*)?\)$"
"""What PyTorch, numpy, TensorFlow and Spark print around a value."""
_GROUPED = r"^[-+]?[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+(?:[{mark}][0-9]*)?(?:e-2)?$"
_DECIMAL = r"^[-+]?[0-9{group}]*[{mark}][0-9]+(?:[eE].*|\s*%)?$|^[0-9-]+([{group}][0-9]{{3}}){{2}}"
_SPACES = " \u00a0\u202f'"
_EITHER = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}(?:e-2)?$"
"""1,234 or 1.234: about one, or about a thousand."""


def read_numbers(cells: pl.Series, mark: Mark | None = None) -> tuple[Floats, Mask | None]:
    """The values, with NaN for the missing; and which cells are not numbers at all, if any.

    `mark` settles whether 1,234 is more or less than two, where the column itself does not.
    """
    if cells.dtype == pl.Float32:
        return _widened(cells.to_numpy()), None
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        return cells.cast(pl.Float64).to_numpy(), None
    if cells.dtype != pl.String:
        return np.full(len(cells), np.nan), cells.is_not_null().to_numpy()
    numbers = cells.cast(pl.Float64, strict=False)
    unread = numbers.is_null() & cells.is_not_null()
    # Where the marks are in doubt, cells that did pass for numbers are read again too.
    is_doubtful = cells.str.contains(",", literal=True).any() or may_be_thousands(cells)
    if not (unread.any() or is_doubtful):
        return numbers.to_numpy(), None
    rows = (cells.is_not_null() if is_doubtful else unread).arg_true()
    text = _bare(cells.gather(rows))
    reread = _with_points(text, mark) if is_doubtful else text
    numbers = numbers.scatter(rows, reread.cast(pl.Float64, strict=False))
    failed = (numbers.is_null() & cells.is_not_null()).arg_true()
    is_missing = cells.gather(failed).str.strip_chars().str.to_lowercase().is_in(MISSING_NUMBERS)
    junk = np.zeros(len(cells), bool)
    junk[failed.filter(~is_missing).to_numpy()] = True
    return numbers.to_numpy(), junk if junk.any() else None


def _widened(singles: NDArray[np.float32]) -> Floats:
    """A forest's 0.7 in 32 bits is under 0.7 in 64, and would fall short of that threshold."""
    for part in (singles[:100], singles):  # the few, to spare rounding the many in vain
        rounded = part.astype(float).round(6)
        if not np.array_equal(rounded.astype(np.float32), part, equal_nan=True):
            return singles.astype(float)
    return rounded


def guess_numbers(cells: pl.Series) -> tuple[Floats, Mask | None]:
    """Where a question would be out of place, as in sorting: a lone mark is a decimal one."""
    has_commas = cells.dtype == pl.String and cells.str.contains(",", literal=True).any()
    return read_numbers(cells, "comma" if has_commas else "point")


def may_be_thousands(cells: pl.Series) -> bool:
    """Whether there are points, and each of them could be a thousands separator."""
    pointed = cells.filter(cells.str.contains(".", literal=True))
    grouped = _GROUPED.format(group=".", mark=",")
    return not pointed.is_empty() and pointed.str.contains(grouped).all()


def evident_mark(columns: Iterable[pl.Series]) -> Mark | None:
    """The decimal mark of most of the numbers that can be read only one way."""
    points = commas = 0
    for cells in columns:
        if cells.dtype.is_float():
            points += int((cells % 1 > 0).sum())
        elif cells.dtype == pl.String:
            plain = cells.filter(~cells.str.contains(_EITHER))
            points += int(plain.str.contains(_DECIMAL.format(mark=".", group=",")).sum())
            commas += int(plain.str.contains(_DECIMAL.format(mark=",", group=".")).sum())
    return None if points == commas else "point" if points > commas else "comma"


def _bare(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars().str.replace("−", "-", literal=True)
    if text.str.contains_any(["(", "["]).any():
        text = text.str.replace(WRAPPER, "$1").str.replace(r"^\[+\s*([^,\s\]]*)\s*\]+$", "$1")
    if text.str.ends_with("%").any():  # an exponent, because dividing by 100 would round twice
        text = text.str.replace(r"\s*%$", "e-2")
    return _ungrouped(text, _SPACES, ".,") if text.str.contains_any(list(_SPACES)).any() else text


def _ungrouped(text: pl.Series, group: str, mark: str) -> pl.Series:
    is_grouped = text.str.contains(_GROUPED.format(group=group, mark=mark))
    return text.str.replace_all(f"[{group}]", "").zip_with(is_grouped, text)


def _with_points(text: pl.Series, mark: Mark | None) -> pl.Series:
    """The same numbers, with a decimal point and no thousands separators."""
    mark = evident_mark([text]) or mark
    doubtful = text.filter(text.str.contains(_EITHER))
    # 1.234 is taken at its word, unless whole numbers beside it suggest that it is one too.
    if mark is None and len(doubtful) and text.str.contains(r",|^-?[0-9]{2,3}$").any():
        raise Question(
            "decimal",
            f"In column “{text.name}”, {doubtful[0]} may have a decimal mark or a thousands "
            "separator.",
            "Say which the decimal mark is: --decimal comma or --decimal point.",
        )
    group, decimal = (".", ",") if mark == "comma" else (",", ".")
    return _ungrouped(text, group, decimal).str.replace(",", ".", literal=True)


def spread_lists(cells: pl.Series) -> list[pl.Series]:
    """Scores in lists become columns `name[0]`, `name[1]`..., and one-hot labels their places."""
    if isinstance(cells.dtype, pl.Array):
        cells = cells.arr.to_list()
    is_text = cells.dtype == pl.String
    if not is_text and not isinstance(cells.dtype, pl.List):
        return [cells]
    head = cells.drop_nulls().head(100)
    if head.is_empty() or (is_text and not re.match(r"\s*(([\w.]+\()?\[|\(.+,.+\))", head[0])):
        return [cells]
    head = _split(head) if is_text else head
    length = head.list.len().mode().max()
    first, junk = read_numbers(head[0], "point")
    is_named = is_score_name(cells.name) or is_prediction_name(cells.name)
    is_scores = junk is None and (is_named or abs(first.sum() - 1) < 0.01)
    if not is_scores or not isinstance(length, int) or not 0 < length <= MOST_CLASSES:
        return [cells]
    lists = _split(cells) if is_text else cells
    if compact(cells.name) in LABEL_NAMES and (places := _one_hot(lists)) is not None:
        return [places]
    fits = (lists.list.len() == length).fill_null(True)
    spread = [lists.list.get(at, null_on_oob=True) for at in range(length)]
    if not fits.all():  # leave a list of another length as text, to be named as a bad row
        whole = cells if is_text else "[" + cells.cast(pl.List(pl.String)).list.join(", ") + ",]"
        spread = [column.cast(pl.String).zip_with(fits, whole) for column in spread]
    if length == 1:  # a sigmoid's one output
        return [spread[0].alias(cells.name)]
    return [column.alias(f"{cells.name}[{at}]") for at, column in enumerate(spread)]


def _one_hot(lists: pl.Series) -> pl.Series | None:
    numbers = lists.cast(pl.List(pl.Float64), strict=False)
    is_one_hot = (numbers.list.count_matches(0) == numbers.list.len() - 1) & (
        numbers.list.max() == 1
    )
    return numbers.list.arg_max() if is_one_hot.all() and (numbers.list.len() > 1).all() else None


def _split(text: pl.Series) -> pl.Series:
    inner = text.str.strip_chars().str.replace(WRAPPER, "$1").str.replace(r"^\((.*)\)$", "$1")
    return inner.str.extract_all(r"[^\s,;\[\]]+")

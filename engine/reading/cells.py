"""Numbers as people and their tools write them."""

import re
from typing import Literal

import numpy as np
import polars as pl

from ..arrays import Floats, Mask
from ..problems import Question
from .conventions import MISSING_NUMBERS, is_prediction_name, is_score_name
from .limits import MOST_CLASSES

Mark = Literal["point", "comma"]

WRAPPER = r"^(?:tensor|array|np\.\w+|tf\.Tensor|DenseVector)\(((?s:.)*?)(?:,\s*[a-z_]+=.*)?\)$"
"""What PyTorch, numpy, TensorFlow and Spark print around a value."""
_THOUSANDS = r"^[-+]?[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+(?:[{mark}][0-9]*)?(?:e-2)?$"
_COMMA_OR_THOUSANDS = r"^[-+]?[1-9][0-9]{0,2},[0-9]{3}(?:e-2)?$"


def read_numbers(cells: pl.Series, mark: Mark | None = None) -> tuple[Floats, Mask | None]:
    """The values, with NaN for the missing; and which cells are not numbers at all, if any.

    `mark` settles whether 1,234 is more or less than two, where the column itself does not.
    """
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        return cells.cast(pl.Float64).to_numpy(), None
    if cells.dtype != pl.String:
        return np.full(len(cells), np.nan), cells.is_not_null().to_numpy()
    numbers = cells.cast(pl.Float64, strict=False)
    unread = numbers.is_null() & cells.is_not_null()
    if not unread.any():
        return numbers.to_numpy(), None
    has_commas = cells.str.contains(",", literal=True).any()
    # Decimal commas change what a point means, so then every cell is read again.
    rows = (cells.is_not_null() if has_commas else unread).arg_true()
    text = _bare(cells.gather(rows))
    reread = _with_points(text, mark) if has_commas else text
    numbers = numbers.scatter(rows, reread.cast(pl.Float64, strict=False))
    failed = (numbers.is_null() & cells.is_not_null()).arg_true()
    is_missing = cells.gather(failed).str.strip_chars().str.to_lowercase().is_in(MISSING_NUMBERS)
    junk = np.zeros(len(cells), bool)
    junk[failed.filter(~is_missing).to_numpy()] = True
    return numbers.to_numpy(), junk if junk.any() else None


def _bare(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars().str.replace("−", "-", literal=True)
    if text.str.contains_any(["(", "["]).any():
        text = text.str.replace(WRAPPER, "$1").str.replace(r"^\[+\s*([^,\s\]]*)\s*\]+$", "$1")
    if text.str.ends_with("%").any():  # an exponent, because dividing by 100 would round twice
        text = text.str.replace(r"\s*%$", "e-2")
    return text


def _with_points(text: pl.Series, mark: Mark | None) -> pl.Series:
    """The same numbers, with a decimal point and no thousands separators."""
    doubtful = text.str.contains(_COMMA_OR_THOUSANDS)
    for_comma = (text.str.contains(r"^[-+]?[0-9.]*,[0-9]+(?:[eE].*)?$") & ~doubtful).sum()
    for_point = text.str.contains(r"^[-+]?[0-9,]*\.[0-9]+(?:[eE].*)?$|^[0-9-]+,[0-9]{3},").sum()
    if for_comma or for_point:
        plain_point = text.str.contains(r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$").sum()
        mark = "comma" if int(for_comma) > int(for_point) - int(plain_point) else "point"
    elif mark is None and doubtful.any():
        raise Question(
            "decimal",
            f"In column “{text.name}”, the comma in {text.filter(doubtful)[0]} may be a decimal "
            "mark or a thousands separator.",
            "Say which the decimal mark is: --decimal comma or --decimal point.",
        )
    group, decimal = (".", ",") if mark == "comma" else (",", ".")
    grouped = text.str.contains(_THOUSANDS.format(group=group, mark=decimal))
    text = text.str.replace_all(group, "", literal=True).zip_with(grouped, text)
    return text.str.replace(",", ".", literal=True) if mark == "comma" else text


def spread_lists(cells: pl.Series) -> list[pl.Series]:
    """A column of scores in lists becomes `name[0]`, `name[1]`...; any other stays as it is."""
    if isinstance(cells.dtype, pl.Array):
        cells = cells.arr.to_list()
    is_text = cells.dtype == pl.String
    if not is_text and not isinstance(cells.dtype, pl.List):
        return [cells]
    head = cells.head(100).drop_nulls()
    if head.is_empty() or (is_text and not re.match(r"\s*([\w.]+\()?\[", head[0])):
        return [cells]
    head = _split(head) if is_text else head
    length = head.list.len().mode().max()
    first, junk = read_numbers(head[0], "point")
    is_named = is_score_name(cells.name) or is_prediction_name(cells.name)
    is_scores = junk is None and (is_named or abs(first.sum() - 1) < 0.01)
    if not is_scores or not isinstance(length, int) or not 0 < length <= MOST_CLASSES:
        return [cells]
    lists = _split(cells) if is_text else cells
    fits = (lists.list.len() == length).fill_null(True)
    spread = [lists.list.get(at, null_on_oob=True) for at in range(length)]
    if not fits.all():  # leave a list of another length as text, to be named as a bad row
        whole = cells if is_text else "[" + cells.cast(pl.List(pl.String)).list.join(", ") + ",]"
        spread = [column.cast(pl.String).zip_with(fits, whole) for column in spread]
    return [column.alias(f"{cells.name}[{at}]") for at, column in enumerate(spread)]


def _split(text: pl.Series) -> pl.Series:
    inner = text.str.strip_chars().str.replace(WRAPPER, "$1")
    return inner.str.extract_all(r"[^\s,;\[\]]+")

"""Cells that hold a list: a score for each class, or a one-hot label."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from ...base.numerals import read_numbers
from ...base.spelling import compact
from ..conventions import LABEL_NAMES, is_output_name
from ..limits import MOST_CLASSES
from ..lists import is_bracketed, split_items

_SPARSE_VECTOR = r"^\(([0-9]{1,3}), ?\[([0-9, ]*)\], ?\[([^\]]*)\]\)$"
"""How Spark prints one: its size, the indices that are not zero, and their values."""


def spread_lists(cells: pl.Series) -> list[pl.Series]:
    """Spread lists of scores over `name[0]`, `name[1]`..., and turn one-hot labels into indices."""
    if isinstance(cells.dtype, pl.Array):
        cells = cells.arr.to_list()
    is_text = cells.dtype == pl.String
    head = cells.drop_nulls().head(100) if is_text or cells.dtype == pl.List else cells.clear()
    if head.is_empty() or not is_bracketed(head):
        return [cells]
    if is_text and is_output_name(cells.name) and cells.str.contains(_SPARSE_VECTOR).any():
        cells = _dense_texts(cells)
        head = cells.drop_nulls().head(100)
    head = split_items(head) if is_text else head
    length = head.list.len().mode().max()
    # An empty list would pass for numbers, whatever the others hold.
    first, junk = read_numbers(head[int((head.list.len() > 0).arg_max() or 0)], "point")
    is_scores = junk is None and (is_output_name(cells.name) or abs(first.sum() - 1) < 0.01)
    if not is_scores or not isinstance(length, int) or not 0 < length <= MOST_CLASSES:
        return [cells]
    lists = split_items(cells) if is_text else cells
    if compact(cells.name) in LABEL_NAMES and (classes := _one_hot(lists)) is not None:
        return [classes]
    fits = (lists.list.len() == length).fill_null(True)
    spread = [lists.list.get(index, null_on_oob=True) for index in range(length)]
    if not fits.all():  # leave a list of another length as text, to be named as a bad row
        whole = cells if is_text else "[" + cells.cast(pl.List(pl.String)).list.join(", ") + ",]"
        spread = [column.cast(pl.String).zip_with(fits, whole) for column in spread]
    if length == 1:  # a sigmoid's one output
        return [spread[0].alias(cells.name)]
    return [column.alias(f"{cells.name}[{index}]") for index, column in enumerate(spread)]


def spark_vectors(fields: pl.DataFrame, name: str) -> pl.Series:
    """Return Spark's vectors as lists, with the zeros that a model's sparse ones leave out."""
    lists, rows = fields["values"].alias(name), (fields["type"] == 0).arg_true()
    if rows.is_empty() or not (is_output_name(name) or compact(name) in LABEL_NAMES):
        return lists
    if (fields["size"] > MOST_CLASSES).any():
        return lists
    sparse = fields[rows].select("size", "indices", "values").iter_rows()
    dense = pl.Series(name, [_dense(*vector) for vector in sparse], lists.dtype)
    sources = np.arange(len(lists))
    sources[rows.to_numpy()] = len(lists) + np.arange(len(dense))
    return pl.concat([lists, dense]).gather(sources)


def _dense(size: int, indices: Sequence[int], values: Sequence[object]) -> list[object]:
    by_index = dict(zip(indices, values, strict=False))
    return [by_index.get(index, 0.0) for index in range(size)]


def _dense_texts(cells: pl.Series) -> pl.Series:
    def dense(match: re.Match[str]) -> str:
        indices = [int(index) for index in re.findall("[0-9]+", match[2])]
        return f"[{','.join(map(str, _dense(int(match[1]), indices, match[3].split(','))))}]"

    rows = cells.str.contains(_SPARSE_VECTOR).arg_true()
    return cells.clone().scatter(
        rows, [re.sub(_SPARSE_VECTOR, dense, text) for text in cells[rows]]
    )


def _one_hot(lists: pl.Series) -> pl.Series | None:
    numbers = lists.cast(pl.List(pl.Float64), strict=False)
    is_one_hot = (numbers.list.count_matches(0) == numbers.list.len() - 1) & (
        numbers.list.max() == 1
    )
    return numbers.list.arg_max() if is_one_hot.all() and (numbers.list.len() > 1).all() else None

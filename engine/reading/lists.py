"""Flatten cells that hold lists or mappings, however they are written, into one run of items."""

import ast
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..base.arrays import Ints, Mask
from ..base.numerals import WRAPPER
from ..base.spelling import MISSING_CLASSES, compact
from .classes import class_name
from .profile import Profile

SEPARATORS = ("|", ";", ",")
_OPENING = r"^\s*(?:[\w.]+\()?[\[{]|^\s*\(.*,.*\)\s*$|^\s*(?:set)?\(\)\s*$"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_NUMBER = r"(?:[\w.]+\()?[-+.\w]+\)?"
_MAPPING_ITEM = rf"""({_QUOTED}|[^\s,:{{}}"'][^,:{{}}]*)\s*:\s*({_NUMBER})"""
_RECORD = (
    rf"""["'](?:label|name|tag|class)["']\s*:\s*({_QUOTED}|[0-9]+)\s*,\s*"""
    rf"""["'](?:score|prob|probability|confidence|value)["']\s*:\s*({_NUMBER})"""
)
_NAME_FIELDS = {"label", "name", "tag", "class", "key"}
_NO_LABELS = ["none", "-"]


@dataclass(frozen=True, eq=False)
class FlatLists:
    """A column of lists, as all of their items end to end."""

    lengths: Ints
    """How many of `items` are each row's."""
    items: pl.Series
    is_blank: Mask
    is_broken: Mask
    """Rows whose text is no whole list, though the others' is. They have no items."""
    values: pl.Series | None = None
    """The value of each item, if the cells are mappings."""
    separator: str | None = None
    """The character between items, in text with no brackets."""

    @cached_property
    def rows(self) -> Ints:
        """The row of each item."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    @property
    def positions(self) -> Ints:
        """The index of each item within its row."""
        return np.arange(len(self.items)) - (np.cumsum(self.lengths) - self.lengths)[self.rows]

    def blanked(self, rows: Mask) -> "FlatLists":
        items, lengths = self.items.filter(~rows[self.rows]), np.where(rows, 0, self.lengths)
        return replace(self, lengths=lengths, items=items, is_blank=self.is_blank | rows)

    def rows_with(self, items: Mask | None) -> Mask:
        """Return which rows hold any of those items."""
        rows = np.zeros(len(self.lengths), bool)
        if items is not None:
            rows[self.rows[items]] = True
        return rows

    @cached_property
    def width(self) -> int:
        """The commonest length."""
        return int(np.bincount(self.lengths[~self.is_blank], minlength=1).argmax())

    @property
    def is_even(self) -> bool:
        """Whether nearly all the lists are equally long."""
        lengths = self.lengths[~self.is_blank]
        return self.width > 1 and int(np.count_nonzero(lengths != self.width)) <= len(lengths) / 10

    @cached_property
    def as_column(self) -> Profile:
        return Profile(self.items)

    @property
    def repeats(self) -> bool:
        """Whether many rows have an item twice, as the tags of a sentence's words do."""
        frame = pl.DataFrame({"row": self.rows, "item": self.items})
        return frame.height - frame.n_unique() > max(1, frame.height / 10)

    @property
    def recombines(self) -> bool:
        """Whether names come in any number and position, unlike the steps of `animal|cat`."""
        positioned = pl.DataFrame({"item": self.items, "position": self.positions}).n_unique()
        return len(np.unique(self.lengths)) > 1 and positioned > self.items.n_unique()

    @property
    def joins_whole_cells(self) -> bool:
        """Whether nearly every item of the longer lists is a whole cell elsewhere."""
        is_alone = pl.Series(self.lengths[self.rows] == 1)
        joined = self.items.filter(~is_alone).unique()
        alone = joined.is_in(self.items.filter(is_alone).implode()).sum()
        return len(joined) > 2 and alone > 0.85 * len(joined)


def item_name(item: object) -> str:
    """Return an item as a label, without the quotes and escapes of JSON or Python."""
    text = re.sub(WRAPPER, r"\1", str(item).strip()) if item is not None else ""
    if re.fullmatch(_QUOTED, text):
        quoted, text = text, text[1:-1]
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            if "\\" in text:
                halves = ast.literal_eval(quoted.replace("\\/", "/"))
                text = halves.encode("utf-16", "surrogatepass").decode("utf-16")
    return class_name(text)


def is_bracketed(cells: pl.Series) -> bool:
    """Whether they are lists or mappings, or the text of such."""
    if cells.dtype != pl.String:
        return isinstance(cells.dtype, pl.List | pl.Array)
    filled = cells.drop_nulls()
    lists = int(filled.str.contains(_OPENING).sum())
    return lists > 0 and 2 * (lists + int(_is_number(filled).sum())) > len(filled)


def _is_number(text: pl.Series) -> pl.Series:
    """Return which cells are a bare number, as lists of one become when most are that long."""
    return text.cast(pl.Float64, strict=False).is_not_nan().fill_null(False)


def separator_in(cells: pl.Series, among: Sequence[str] = SEPARATORS) -> str | None:
    if cells.dtype != pl.String:
        return None
    present = (mark for mark in among if cells.str.contains(mark, literal=True).any())
    return next(present, None)


def flatten(columns: Sequence[pl.Series], separator: str | None = None) -> FlatLists:
    """Flatten one column, or the several that a list was spread over."""
    cells = columns[0]
    if len(columns) > 1:
        return _from_lists(_gathered(columns))
    if isinstance(cells.dtype, pl.List | pl.Array):
        return _from_lists(cells.arr.to_list() if isinstance(cells.dtype, pl.Array) else cells)
    text = cells.cast(pl.String).str.strip_chars()
    if is_bracketed(text):
        return _from_brackets(text)
    return _from_separated(text, separator or separator_in(text) or SEPARATORS[0])


def _from_lists(lists: pl.Series, is_broken: Mask | None = None) -> FlatLists:
    lengths = lists.list.len().fill_null(0).to_numpy().astype(np.int64)
    items, values = lists.filter(pl.Series(lengths > 0)).explode(), None
    if isinstance(items.dtype, pl.Struct):
        fields = items.struct.unnest()
        names = [field for field in fields if compact(field.name) in _NAME_FIELDS]
        if names:
            items = names[0]
            floats = (field for field in fields if field.dtype.is_float())
            values = next((field for field in floats if field.name != items.name), None)
    if items.dtype.is_nested() or isinstance(items.dtype, pl.Categorical | pl.Enum):
        items = pl.Series(map(str, items.to_list()), dtype=pl.String)
    broken = np.zeros(len(lists), bool) if is_broken is None else is_broken
    return FlatLists(lengths, items, lists.is_null().to_numpy(), broken, values)


def _gathered(columns: Sequence[pl.Series]) -> pl.Series:
    """Undo the spreading of lists. One of another length was left as text in each column."""
    frame, first = pl.DataFrame(columns), columns[0]
    is_blank = pl.all_horizontal(pl.all().is_null())
    lists = frame.select(pl.when(~is_blank).then(pl.concat_list(pl.all()))).to_series()
    if first.dtype == pl.String and (is_whole := first.str.contains(_OPENING)).any():
        return split_items(first).zip_with(is_whole.fill_null(False), lists)
    return lists


def split_items(text: pl.Series) -> pl.Series:
    """Return the text of each list as a list of texts."""
    inner = text.str.strip_chars().str.replace(WRAPPER, "$1")
    inner = inner.str.replace(r"^(?:set)?\(((?s:.)*)\)$", "$1")
    has_commas = inner.str.contains(",", literal=True).any()
    bare = r"""[^\s,;\[\]{}][^,;\[\]{}]*""" if has_commas else r"[^\s;\[\]{}]+"
    return inner.str.extract_all(f"{_QUOTED}|{bare}")


def _from_brackets(text: pl.Series) -> FlatLists:
    is_whole = text.str.contains(_OPENING) & text.str.contains(r"[\])}]$")
    is_whole &= ~text.str.contains(r"[\s,]\.\.\.[\s,]")  # NumPy prints only the ends of a long one
    is_whole |= _is_number(text)
    is_broken = (~is_whole & ~_is_missing(text)).fill_null(False).to_numpy()
    text = text.set(~is_whole.fill_null(False), None)
    for pattern, opening in (_RECORD, r"^\[\s*\{"), (_MAPPING_ITEM, rf"^\{{\s*{_MAPPING_ITEM}"):
        if text.str.contains(opening).any():
            lists = _from_lists(text.str.extract_all(pattern), is_broken)
            names, values = lists.items.str.extract_groups(pattern).struct.unnest()
            return FlatLists(lists.lengths, names, lists.is_blank, is_broken, values)
    lists = _from_lists(split_items(text), is_broken)
    return FlatLists(lists.lengths, lists.items.str.strip_chars(), lists.is_blank, is_broken)


def _from_separated(text: pl.Series, separator: str) -> FlatLists:
    """Split text such as `a|b`. An empty cell has no labels: there is no other way to say so."""
    text = text.fill_null("")
    is_blank = _is_missing(text) & (text != "")
    text = text.set(is_blank | text.str.to_lowercase().is_in(_NO_LABELS), "")
    lists = _from_lists(text.str.extract_all(rf"[^\s{separator}][^{separator}]*"))
    items = lists.items.str.strip_chars()
    return FlatLists(lists.lengths, items, is_blank.to_numpy(), lists.is_broken, None, separator)


def _is_missing(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().is_in([*MISSING_CLASSES, "na"])

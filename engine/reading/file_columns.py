"""A table's columns as their file has them, and what a sample shows of their lists and flags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from ..base.arrays import Ints
from ..base.spelling import GAP_OR_CLASS, find_name, fold
from ..dataset.model import NO_CLASS
from .classes import class_name
from .conventions import NO_WORDS, YES_WORDS
from .lists import FlatLists, flatten, is_bracketed, separator_in
from .options import ReadOptions
from .parsed import ParsedTable
from .profile import Profile
from .table import Table

MINUS_ONE, NO_FLAG = 2, 3
"""What a flag may be until its whole block is known, besides 1, 0 and `NO_CLASS`."""
_MEANINGS = {
    **dict.fromkeys((*YES_WORDS, "positive", "pos", "present", "+", "x", "✓"), 1),
    **dict.fromkeys((*NO_WORDS, "negative", "neg", "absent"), 0),
    **dict.fromkeys((*GAP_OR_CLASS, "", "-100"), NO_CLASS),
    "-1": MINUS_ONE,
}
_MOST_SPELLINGS = 200
_SAMPLE_ITEMS = 50_000
_JOINED = " (labels)"


def flag_codes(cells: pl.Series) -> Ints:
    """Return what each cell says as a flag."""
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        values = (cells if cells.dtype.is_integer() else cells.cast(pl.Float64)).to_numpy()
        if values.dtype.kind != "f" and values.min(initial=0) >= 0 and values.max(initial=0) <= 1:
            return values.astype(np.int8)  # the usual case
        kinds = [values == 1, values == 0, values == -1, np.isnan(values) | (values == -100)]
        return np.select(kinds, [1, 0, MINUS_ONE, NO_CLASS], NO_FLAG).astype(np.int8)
    if cells.dtype != pl.String:
        return np.full(len(cells), NO_FLAG, np.int8)
    text = cells.fill_null("")
    spellings = text.unique(maintain_order=True).head(_MOST_SPELLINGS)
    codes = [_MEANINGS.get(fold(class_name(spelling)), NO_FLAG) for spelling in spellings]
    return text.replace_strict(spellings, codes, default=NO_FLAG, return_dtype=pl.Int8).to_numpy()


def _are_flags(cells: pl.Series) -> bool:
    """Whether nearly all say yes, no or nothing, so that any other is a slip."""
    codes = flag_codes(cells)
    filled, bad = np.count_nonzero(codes != NO_CLASS), np.count_nonzero(codes == NO_FLAG)
    return bool(bad <= filled / 50 or (bad == 1 and filled > 3))


def spread_over(table: Table) -> dict[str, list[str]]:
    """Return the table's columns for each of its file's: several, where a list was spread."""
    by_name: dict[str, list[str]] = {}
    for column in table.columns:
        spread = re.fullmatch(r"(.+)\[[0-9]+\]", table.joined.get(column, column))
        name = spread[1] + _JOINED * (column in table.renamed) if spread else column
        by_name.setdefault(name, []).append(column)
    return by_name


@dataclass(frozen=True, eq=False)
class FileColumn:
    """A sample of one of a file's columns, with each fact computed once."""

    name: str
    parts: Sequence[Profile]
    """The table's column, or the several that its lists were spread over."""
    table: Table
    _lists: dict[str | None, FlatLists] = field(default_factory=dict)

    @property
    def first(self) -> Profile:
        return self.parts[0]

    @property
    def is_joined(self) -> bool:
        return self.first.name in self.table.joined

    @property
    def original_name(self) -> str:
        is_renamed = self.first.name in self.table.renamed
        return self.name.removesuffix(_JOINED) if is_renamed else self.name

    @cached_property
    def is_list(self) -> bool:
        return len(self.parts) > 1 or is_bracketed(self.first.cells)

    @property
    def may_list(self) -> bool:
        return self.is_list or separator_in(self.first.cells) is not None

    @cached_property
    def is_flag(self) -> bool:
        return _are_flags(self.first.cells)

    def lists(self, separator: str | None = None) -> FlatLists:
        if separator not in self._lists:
            step = len(self.parts) * len(self.first.cells) // _SAMPLE_ITEMS + 1
            sample = [part.cells.gather_every(step) for part in self.parts]
            self._lists[separator] = flatten(sample, separator)
        return self._lists[separator]

    @cached_property
    def lengths(self) -> Ints:
        """The length of each sampled row's list."""
        return flatten([part.cells for part in self.parts]).lengths

    @cached_property
    def content(self) -> Literal["flags", "scores", "names", "mapping"] | None:
        """What its lists hold; `None` for sequences, which repeat their items."""
        lists = self.lists()
        if lists.values is not None:
            return "mapping"
        if lists.is_even and _are_flags(lists.items):
            return "flags"
        if lists.as_column.is_fractional:
            return "scores"
        return None if lists.repeats else "names"


class FileColumns(dict[str, FileColumn]):
    """A file's columns by name, less those that the options give a role in the study's design."""

    def __init__(self, parsed: ParsedTable, options: ReadOptions) -> None:
        self.parsed, self.table, self.options = parsed, parsed.table, options
        roles = options.releasing([options.label, *options.scores, *options.predictions]).columns
        by_name = spread_over(self.table)
        taken = {find_name(name, by_name) for name in (*roles, options.id) if name}
        taken |= {*self.table.unreadable, parsed.one_hot.classes.name if parsed.one_hot else None}
        for name, columns in by_name.items():
            if name not in taken:
                self[name] = FileColumn(name, [parsed.profiles[c] for c in columns], self.table)

"""What a sample of a table shows of its lists, for the truth and the models to be found by."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

import polars as pl

from ...base.spelling import find_name
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..table import Table
from .block import label_key
from .cells import ListColumn, are_flags
from .flatten import FlatLists, flatten, is_bracketed, separator_in

Content = Literal["flags", "scores", "names", "mapping"]
_PLACE = re.compile(r"(.+)\[[0-9]+\]")
_SAMPLE_ITEMS = 50_000


def file_columns(table: Table) -> dict[str, tuple[str, ...]]:
    """Return each column as its file has it, with the several that a list was spread over."""
    by_name: dict[str, list[str]] = {}
    for column in table.columns:
        spread = _PLACE.fullmatch(table.joined.get(column, column))
        name = spread[1] if spread else column
        if spread and column in table.renamed:
            name = f"{name} (labels)"
        by_name.setdefault(name, []).append(column)
    return {name: tuple(columns) for name, columns in by_name.items()}


class LabelSpeller:
    """Gives each label the spelling in which it was first met."""

    def __init__(self, known: Iterable[str], keeps_case: bool) -> None:
        self._keeps_case, self._known = keeps_case, set[str]()
        self._by_key: dict[str, str] = {}
        self.learn(known)

    def learn(self, labels: Iterable[str]) -> None:
        for label in labels:
            self._known.add(label)
            self._by_key.setdefault(label_key(label), label)

    def __call__(self, label: str) -> str:
        if self._keeps_case or label in self._known:
            return label
        return self._by_key.setdefault(label_key(label), label)


class TableProfile:
    """What a sample of a table shows of its lists and flags, with each fact computed once."""

    def __init__(self, parsed: ParsedTable, options: ReadOptions) -> None:
        self.parsed, self.table, self.options = parsed, parsed.table, options
        self._samples: dict[tuple[str, str | None], FlatLists] = {}
        self._flags: dict[str, bool] = {}

    @cached_property
    def file_columns(self) -> dict[str, tuple[str, ...]]:
        """The file's columns, less those that the options give another role."""
        options, one_hot = self.options, self.parsed.one_hot
        roles = options.releasing([options.label, *options.scores, *options.predictions]).columns
        by_name = file_columns(self.table)
        taken = {find_name(name, by_name) for name in (*roles, options.id) if name}
        taken |= {*self.table.uncalculated, one_hot.classes.name if one_hot else None}
        return {name: columns for name, columns in by_name.items() if name not in taken}

    def original_name(self, name: str) -> str:
        """Return a column's name as its own file has it."""
        first = self.file_columns[name][0]
        return name.removesuffix(" (labels)") if first in self.table.renamed else name

    def is_joined(self, name: str) -> bool:
        return self.file_columns[name][0] in self.table.joined

    def cells(self, column: str) -> pl.Series:
        return self.parsed.profiles[column].cells

    def is_spread(self, name: str) -> bool:
        return len(self.file_columns[name]) > 1

    def is_list(self, name: str) -> bool:
        return self.is_spread(name) or is_bracketed(self.cells(self.file_columns[name][0]))

    def may_list(self, name: str) -> bool:
        return self.is_list(name) or separator_in(self.cells(name)) is not None

    def is_flag(self, column: str) -> bool:
        if column not in self._flags:
            self._flags[column] = are_flags(self.cells(column))
        return self._flags[column]

    def sample(self, name: str, separator: str | None = None) -> FlatLists:
        if (name, separator) not in self._samples:
            columns = [self.cells(column) for column in self.file_columns[name]]
            step = len(columns) * len(columns[0]) // _SAMPLE_ITEMS + 1
            sampled = [cells.gather_every(step) for cells in columns]
            self._samples[name, separator] = flatten(sampled, separator)
        return self._samples[name, separator]

    def list_column(self, name: str, separator: str | None = None) -> ListColumn:
        return ListColumn(self.table, name, self.file_columns[name], separator)

    def content(self, name: str) -> Content | None:
        """Return what a column's lists hold; `None` for sequences, which repeat their items."""
        sample = self.sample(name)
        if sample.values is not None:
            return "mapping"
        if sample.is_even and are_flags(sample.items):
            return "flags"
        if sample.is_fractional:
            return "scores"
        return None if sample.repeats else "names"

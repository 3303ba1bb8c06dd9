"""A table's columns as numbers or classes, each parsed once for resolving and building alike."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.numerals import AmbiguousMark, Mark, read_numbers, without_limits
from ..dataset.cells import borrowed
from .ambiguities import Answer, question
from .classes import ClassColumn, Classes
from .layouts.one_hot import find_one_hot_truth
from .profile import Profile
from .table import Table

_LARGEST_WEIGHT = 1e100


class ParsedTable:
    def __init__(
        self,
        table: Table,
        mark: Mark | None,
        ranks_limits: bool = True,
        merged: Mapping[str, str] | None = None,
    ) -> None:
        self.profiles = {cells.name: Profile(cells) for cells in table.sample}
        self.one_hot = find_one_hot_truth(table, self.profiles)
        if self.one_hot:
            name = self.one_hot.classes.name
            joined = {**table.joined, name: name} if table.joined else {}
            frame = table.frame.with_columns(self.one_hot.classes)
            table = replace(table, cells=frame, joined=joined)
            self.profiles[name] = Profile(table.sample[name])
        self.table, self._mark = table, mark
        self._merged = merged or {}
        self._ranks_limits = ranks_limits
        """Whether `<0.01` is a number."""
        self.beyond_limits: dict[str, int] = {}
        """For each column that has been read, how many such cells it has."""
        self._numbers: dict[str, tuple[Floats, Mask | None]] = {}
        self._classes: dict[str, ClassColumn] = {}

    def numbers(self, column: str) -> Floats:
        """Return a column as floats; NaN where a cell is missing or is not a number."""
        return self._parse(column)[0]

    def class_scores(self, columns: Mapping[str, str], classes: Classes) -> dict[int, Floats]:
        """Return the scores by class index, given each class's column by class name."""
        return {classes.index(name): self.numbers(column) for name, column in columns.items()}

    def text_among_numbers(self, column: str) -> Mask | None:
        """Return the rows whose cell is neither a number nor missing; `None` if there are none."""
        return self._parse(column)[1]

    def unusable_weights(self, column: str) -> Mask:
        weights = self.numbers(column)
        return ~((weights >= 0) & (weights < _LARGEST_WEIGHT))

    def classes(self, column: str, field: str = "predictions") -> ClassColumn:
        """Return a column as classes. If it is unfit, the question asks for `field` again."""
        if column not in self._classes:
            self._classes[column] = ClassColumn.of(
                borrowed(self.table.cells, column), field
            ).renamed(self._merged)
        return self._classes[column]

    def _parse(self, column: str) -> tuple[Floats, Mask | None]:
        if column not in self._numbers:
            try:
                self._numbers[column] = self._read(column)
            except AmbiguousMark as ambiguity:
                answers = Answer("decimal", "comma"), Answer("decimal", "point")
                raise question(str(ambiguity), *answers) from None
        return self._numbers[column]

    def _read(self, column: str) -> tuple[Floats, Mask | None]:
        cells = borrowed(self.table.cells, column)
        mark = None if cells.dtype.is_numeric() else self._mark or self.table.decimal_mark
        values, junk = read_numbers(cells, mark)
        limits = without_limits(cells) if junk is not None and self._ranks_limits else None
        if limits is None:
            return values, junk
        bare, sides = limits
        values, junk = read_numbers(bare, mark)
        is_beyond = (sides != 0) & ~np.isnan(values)
        self.beyond_limits[column] = int(is_beyond.sum())
        beyond = np.nextafter(values, np.copysign(np.inf, sides))
        return np.where(is_beyond, beyond, values), junk

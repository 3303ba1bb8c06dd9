"""A table's columns as numbers or classes, each parsed once for resolving and building alike."""

from ..base.arrays import Floats, Mask
from ..base.numerals import DoubtfulMark, Mark, read_numbers
from .classes import ClassColumn
from .doubts import Answer, question
from .profile import Profile
from .table import Table

_LARGEST_WEIGHT = 1e100


class ParsedTable:
    def __init__(self, table: Table, mark: Mark | None) -> None:
        self.table, self._mark = table, mark
        self.profiles = {cells.name: Profile(cells) for cells in table.sample}
        self._numbers: dict[str, tuple[Floats, Mask | None]] = {}
        self._classes: dict[str, ClassColumn] = {}

    def numbers(self, column: str) -> Floats:
        """NaN where a cell is missing or is not a number."""
        return self._parse(column)[0]

    def text_among_numbers(self, column: str) -> Mask | None:
        return self._parse(column)[1]

    def unusable_weights(self, column: str) -> Mask:
        weights = self.numbers(column)
        return ~((weights >= 0) & (weights < _LARGEST_WEIGHT))

    def classes(self, column: str, field: str = "predictions") -> ClassColumn:
        """`field` is the choice that put the column forward, to be asked again if it is unfit."""
        if column not in self._classes:
            self._classes[column] = ClassColumn.of(self.table.frame[column], field)
        return self._classes[column]

    def _parse(self, column: str) -> tuple[Floats, Mask | None]:
        if column not in self._numbers:
            try:
                mark = self._mark or self.table.decimal_mark
                self._numbers[column] = read_numbers(self.table.frame[column], mark)
            except DoubtfulMark as doubt:
                answers = Answer("decimal", "comma"), Answer("decimal", "point")
                raise question(str(doubt), *answers) from None
        return self._numbers[column]

"""How SQL and Python each spell the steps of a decision."""

import json
import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction

from ..analysis.decider import Namer
from ..reading.score_source import Cell, Column
from .dialects import Dialect

Cases = list[tuple[str, str]]
"""Conditions with their values. The first that holds wins; the last has none."""
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r"})
_MAX_ARGUMENTS, _MAX_COMPARED = 100, 10
_SHORT = 12
"""A decimal of no more characters becomes the nearest double, even by way of a `DECIMAL`."""


class Sql:
    always, never, equals, exp, log = "1 = 1", "1 = 0", "=", "EXP", "LN"

    def __init__(self, dialect: Dialect, taken: Collection[str]) -> None:
        self.dialect, self._namer = dialect, Namer(taken)
        self.steps: list[tuple[str, Cases]] = []

    def quoted(self, name: str) -> str:
        return _enclosed(name, self.dialect.quote, self.dialect.escapes_names)

    def text(self, value: str) -> str:
        return _enclosed(value, "'", self.dialect.escapes_text)

    def literal(self, cell: str | int | bool) -> str:
        return self.text(cell) if isinstance(cell, str) else str(cell).upper()

    def number(self, value: float) -> str:
        """Write the shortest text that the database reads as this very double."""
        text = repr(value := float(value))
        error = abs(Fraction(text) - Fraction(value)) / Fraction(math.ulp(value))
        # A short decimal is read by one division, in 11 bits more than a double has.
        near_tie = 0.499 if len(text) <= _SHORT and "e" not in text else 0.45
        if self.dialect.rounds_twice and error > near_tie:
            text = f"{value:.16e}" if "e" in text else f"{value:#.17g}"
        return text if "e" in text or len(text) <= _SHORT else f"{text}e0"

    def _cell(self, column: Column) -> str:
        # With its table named, a column that is not there is an error even in SQLite.
        cell, dialect = f"t.{self.quoted(column.path[0])}", self.dialect
        for key in column.path[1:]:
            path = self.text(f"$.{json.dumps(key, ensure_ascii=False)}")
            cell = dialect.field.format(cell, name=self.quoted(key), key=self.text(key), path=path)
        if (index := column.place) is None:
            return cell
        item = (column.holds == "text" and dialect.text_item) or dialect.item
        return item.format(cell, index=index, position=index + 1, path=f"'$[{index}]'")

    def score(self, column: Column) -> str:
        template = ("32 bits" in column.holds and self.dialect.single) or self.dialect.double
        return template.format(self._cell(column))

    def is_score(self, column: Column) -> str:
        return self.dialect.is_score.format(self._cell(column))

    def is_among(self, column: Column, cells: Sequence[Cell | None]) -> str:
        """Compare as text, whatever the column's type. Only fractions have no one spelling."""
        fractions = [cell for cell in cells if isinstance(cell, float) and not cell.is_integer()]
        texts = _spellings(cell for cell in cells if cell not in (None, *fractions))
        lists = {
            self.dialect.text.format(self._cell(column)): ", ".join(map(self.text, texts)),
            self.score(column): ", ".join(map(self.number, fractions)),
        }
        tests = [f"{value} IN ({listed})" for value, listed in lists.items() if listed]
        return self.either([*tests, f"{self._cell(column)} IS NULL"] if None in cells else tests)

    def rounded(self, value: str, decimals: int) -> str:
        return f"(ROUND({value} * 1e{decimals}) / 1e{decimals})"

    def highest(self, values: Sequence[str]) -> str:
        """Find it in rounds, if there are too many values for one function or one `CASE`."""
        most = _MAX_ARGUMENTS if self.dialect.greatest else _MAX_COMPARED
        if len(values) > most:
            rounds = (values[start : start + most] for start in range(0, len(values), most))
            return self.highest([self.named("top", [("", self.highest(part))]) for part in rounds])
        if self.dialect.greatest and len(values) > 1:
            return f"{self.dialect.greatest}({', '.join(values)})"
        cases = [
            (self.both(f"{value} >= {other}" for other in values[index + 1 :]), value)
            for index, value in enumerate(values)
        ]
        return self.indented(cases, 4).lstrip()

    def both(self, conditions: Iterable[str]) -> str:
        return " AND ".join(conditions)

    def either(self, conditions: Iterable[str]) -> str:
        return _any_of(list(conditions), "OR")

    def choice(self, cases: Cases) -> str:
        return " ".join(line.strip() for line in self._lines(cases))

    def named(self, name: str, cases: Cases) -> str:
        """Define a value once, before the expressions that use it, and return its name."""
        self.steps.append((self._namer.numbered(f"limen_{name}"), cases))
        return f"t.{self.steps[-1][0]}"

    def indented(self, cases: Cases, indent: int) -> str:
        return "\n".join(" " * indent + line for line in self._lines(cases))

    def _lines(self, cases: Cases) -> list[str]:
        *first, (_always, last) = cases
        whens = [f"  WHEN {condition} THEN {value}" for condition, value in first]
        return ["CASE", *whens, f"  ELSE {last}", "END"] if whens else [last]


_READ_SCORE = '''def _score(cell, place=None):
    """In 64 bits, as the thresholds are; NaN if it is missing."""
    try:
        if place is not None:
            if isinstance(cell, str):
                cell = cell.strip(" [](){{}}").replace(",", " ").split()
            cell = cell[place]
        return float({value})
    except (TypeError, ValueError, IndexError):
        return math.nan'''


def score_reader(columns: Iterable[Column]) -> str:
    """Return the source of `_score`, which takes a float32 as the analysis took these columns."""
    as_printed = 'str(cell) if type(cell).__name__ == "float32" else cell'
    is_single = any("32 bits" in column.holds for column in columns)
    return _READ_SCORE.format(value="cell" if is_single else as_printed)


class Python:
    always, never, equals, exp, log = "True", "False", "==", "math.exp", "math.log"

    def __init__(self) -> None:
        self._scores: dict[Column, str] = {}
        self._steps: dict[str, Cases] = {}

    def function(self, name: str, requirements: Sequence[str], cases: Cases) -> str:
        lines = [
            f"{variable} = _score({self._cell(column)})"
            for column, variable in self._scores.items()
        ]
        for requirement in requirements:
            lines += [f"if not ({requirement}):", "    return None"]
        lines += [f"{variable} = {self.choice(step)}" for variable, step in self._steps.items()]
        *first, (_always, last) = cases
        for condition, value in first:
            lines += [f"if {condition}:", f"    return {value}"]
        return "\n    ".join((f"def {name}(row):", *lines, f"return {last}"))

    def _cell(self, column: Column) -> str:
        cell = "row" + "".join(f"[{step!r}]" for step in column.path)
        return cell if column.place is None else f"{cell}, {column.place}"

    def number(self, value: float) -> str:
        return repr(float(value))

    def literal(self, cell: Cell) -> str:
        return repr(cell)

    def score(self, column: Column) -> str:
        count = len(self._scores)
        return self._scores.setdefault(column, f"score_{count + 1}" if count else "score")

    def is_score(self, column: Column) -> str:
        return f"not math.isnan({self.score(column)})"

    def is_among(self, column: Column, cells: Sequence[Cell | None]) -> str:
        """Compare as text, since one table's 1 is another's 1.0 or "1"."""
        return f"str({self._cell(column)}).strip() in {_spellings(cells)!r}"

    def rounded(self, value: str, decimals: int) -> str:
        return f"round({value}, {decimals})"

    def highest(self, values: Sequence[str]) -> str:
        return f"max([{', '.join(values)}])"

    def both(self, conditions: Iterable[str]) -> str:
        return " and ".join(conditions)

    def either(self, conditions: Iterable[str]) -> str:
        return _any_of(list(conditions), "or")

    def choice(self, cases: Cases) -> str:
        *first, (_always, last) = cases
        ifs = "".join(f"{value} if {condition} else " for condition, value in first)
        return f"({ifs}{last})" if first else last

    def named(self, name: str, cases: Cases) -> str:
        variable = Namer([*self._scores.values(), *self._steps]).numbered(name)
        self._steps[variable] = cases
        return variable


Language = Sql | Python
"""They have the same methods, each of which returns an expression."""


def _any_of(conditions: list[str], word: str) -> str:
    if len(conditions) == 1:
        return conditions[0]
    return "(" + f" {word} ".join(f"({condition})" for condition in conditions) + ")"


def _enclosed(text: str, quote: str, has_escapes: bool) -> str:
    if has_escapes:
        return quote + text.translate(_ESCAPES).replace(quote, "\\" + quote) + quote
    return quote + text.replace(quote, quote * 2) + quote


def _spellings(cells: Iterable[Cell | None]) -> list[str]:
    """Return each way in which these cells may print, once the spaces around them are gone."""
    texts = []
    for cell in cells:
        if cell is None:
            texts += ["None", "nan", "<NA>", ""]
        elif isinstance(cell, bool):
            texts += [str(cell), str(cell).lower(), str(int(cell))]
        elif isinstance(cell, str):
            texts += [cell.strip(), cell.strip(" ")]  # SQL trims only spaces
        else:
            texts += [str(int(cell)), str(float(cell))] if cell == int(cell) else [str(cell)]
    return list(dict.fromkeys(texts))

"""How SQL and Python each spell the steps of a decision."""

import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction

from ..analysis.decider import Namer
from ..reading.score_source import Cell, Column
from .steps import Cases


class Sql:
    always, never, equals, exp, log = "1 = 1", "1 = 0", "=", "EXP", "LN"

    def __init__(self, has_backticks: bool, taken: Collection[str]) -> None:
        self.has_backticks, self._namer = has_backticks, Namer(taken)
        self.steps: list[tuple[str, Cases]] = []

    def quoted(self, name: str) -> str:
        quote = "`" if self.has_backticks else '"'
        return quote + name.replace(quote, quote * 2) + quote

    def number(self, value: float) -> str:
        """Write an exponent, which makes it a double rather than a decimal or a whole number."""
        value = float(value)
        text = repr(value)
        # Some parsers round twice, and miss by one bit where the shortest text is near a tie.
        if abs(Fraction(text) - Fraction(value)) > Fraction(math.ulp(value)) * Fraction(45, 100):
            text = f"{value:.17g}"
        return text if "e" in text else f"{text.removesuffix('.0')}e0"

    def text(self, value: str) -> str:
        if not self.has_backticks:
            return "'" + value.replace("'", "''") + "'"
        escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
        return "'" + value.translate(str.maketrans(escapes)) + "'"

    def score(self, column: Column) -> str:
        # With its table named, a column that is not there is an error even in SQLite.
        cell = ".".join(("t", *map(self.quoted, column.path)))
        if column.place is None:
            return cell
        if self.has_backticks:
            return f"{cell}[{column.place}]"
        if column.holds == "text":
            return f"CAST({cell} ->> {column.place} AS DOUBLE PRECISION)"
        return f"{cell}[{column.place + 1}]"

    def is_score(self, score: str) -> str:
        """Test for neither NULL nor NaN, whether NaN compares as false or as the highest number."""
        return f"({score} <= 0 OR -{score} < 0)"

    def is_among(self, column: Column, cells: Sequence[Cell | None]) -> str:
        cell, known = (
            self.score(column),
            [self.literal(value) for value in cells if value is not None],
        )
        tests = [f"{cell} IN ({', '.join(known)})"] if known else []
        return self.either([*tests, f"{cell} IS NULL"] if None in cells else tests)

    def literal(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return self.text(cell)
        return self.number(cell) if isinstance(cell, float) else str(cell).upper()

    def rounded(self, value: str, decimals: int) -> str:
        return f"(ROUND({value} * 1e{decimals}) / 1e{decimals})"

    def both(self, conditions: Iterable[str]) -> str:
        return " AND ".join(conditions)

    def either(self, conditions: Iterable[str]) -> str:
        return _any_of(list(conditions), "OR")

    def choice(self, cases: Cases) -> str:
        return " ".join(line.strip() for line in self._lines(cases))

    def named(self, name: str, cases: Cases) -> str:
        self.steps.append((self._namer.numbered(f"limen_{name}"), cases))
        return f"t.{self.steps[-1][0]}"

    def indented(self, cases: Cases, indent: int) -> str:
        return "\n".join(" " * indent + line for line in self._lines(cases))

    def _lines(self, cases: Cases) -> list[str]:
        *first, (_always, last) = cases
        whens = [f"  WHEN {condition} THEN {value}" for condition, value in first]
        return ["CASE", *whens, f"  ELSE {last}", "END"] if whens else [last]


READ_SCORE = '''def _score(cell, place=None):
    """In 64 bits, as the thresholds are; NaN if it is missing."""
    try:
        if place is not None:
            cell = cell.strip(" []()").replace(",", " ").split() if isinstance(cell, str) else cell
            cell = cell[place]
        return float(cell)
    except (TypeError, ValueError, IndexError):
        return math.nan'''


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

    def is_score(self, score: str) -> str:
        return f"-math.inf <= {score} <= math.inf"

    def is_among(self, column: Column, cells: Sequence[Cell | None]) -> str:
        """Compare as text, since one table's 1 is another's 1.0 or "1"."""
        texts = dict.fromkeys(text for cell in cells for text in _spellings(cell))
        return f"str({self._cell(column)}).strip() in {list(texts)!r}"

    def rounded(self, value: str, decimals: int) -> str:
        return f"round({value}, {decimals})"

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


def _any_of(conditions: list[str], word: str) -> str:
    if len(conditions) == 1:
        return conditions[0]
    return "(" + f" {word} ".join(f"({condition})" for condition in conditions) + ")"


def _spellings(cell: Cell | None) -> list[str]:
    """Return each way in which `str` may print this cell, as libraries read it."""
    if cell is None:
        return ["None", "nan", "<NA>", ""]
    if isinstance(cell, bool):
        return [str(cell), str(cell).lower(), str(int(cell))]
    if isinstance(cell, str):  # pandas and Spark read a file's "true" as a Boolean
        text = cell.strip()
        return [text, text.title()] if text.lower() in ("true", "false") else [text]
    return [str(int(cell)), str(float(cell))] if cell == int(cell) else [str(cell)]

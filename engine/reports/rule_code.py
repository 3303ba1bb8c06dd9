"""A decision as SQL or Python, for use without Limen."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from textwrap import wrap

from ..analysis.decider import DECISION, PROBABILITY, Decider, free_name
from ..base import display
from ..base.translation import _
from ..reading.score_source import Cell, Column, ScoreSource
from .rule_steps import Cases, Steps

_TABLE = "predictions"


def as_sql(
    name: str,
    decider: Decider,
    source: ScoreSource,
    taken: Collection[str] = (),
    has_backticks: bool = False,
) -> str:
    """One query, for the model of that name. `taken` are names that its table already uses."""
    taken = [*taken, *(column.path[0] for column in source.columns)]
    sql = _Sql(has_backticks, taken)
    steps = Steps(decider, source, sql)
    is_scored = "\n      AND ".join(steps.requirements())
    added = [
        f"  CASE WHEN {is_scored} THEN\n{sql.laid_out(cases, 4)}\n"
        f"  END AS {sql.quoted(free_name(column, taken))}"
        for column, cases in ((DECISION, steps.decision()), (PROBABILITY, steps.probability()))
        if cases
    ]
    if has_backticks:
        dialect = _("This is SQL for Spark, BigQuery and MySQL.")
    else:
        dialect = _(
            "This is standard SQL. Spark, BigQuery and MySQL take its double quotes for text, "
            "and need the version with backticks."
        )
    advice = dialect, _("Put your table's name in place of “{table}”.", table=_TABLE)
    lines, table = list(_comments("--", name, source, *advice)), _TABLE
    for number, (column, cases) in enumerate(sql.steps, 1):
        lines.append(f"{'WITH ' if number == 1 else ''}step_{number} AS (")
        lines.append(f"  SELECT t.*,\n{sql.laid_out(cases, 4)} AS {column}\n  FROM {table} AS t")
        lines.append(")," if number < len(sql.steps) else ")")
        table = f"step_{number}"
    return "\n".join((*lines, ",\n".join(("SELECT t.*", *added)), f"FROM {table} AS t")) + "\n"


def as_python(name: str, decider: Decider, source: ScoreSource) -> str:
    """A module with `decide(row)`, and `probability(row)` if there is a calibrator."""
    advice = _(
        "A row is anything that gives a cell by its column's name: a dict, a row of Spark, or "
        "one of pandas, as in frame.apply(decide, axis=1)."
    )
    parts = ["\n".join((*_comments("#", name, source, advice), "import math"))]
    for function, cases_of in (("decide", Steps.decision), ("probability", Steps.probability)):
        python = _Python()
        steps = Steps(decider, source, python)
        requirements, cases = steps.requirements(), cases_of(steps)
        if cases:
            parts.append(python.function(function, requirements, cases))
    if source.scores:
        parts.append(_READ_SCORE)
    return "\n\n\n".join(parts) + "\n"


def _comments(mark: str, name: str, source: ScoreSource, *advice: str) -> Iterator[str]:
    sentences = [
        _("The decision of {model}, from Limen. A row with no score gets none.", model=name)
    ]
    if texts := [one.name for one in source.scores if one.holds == "text" and one.place is None]:
        sentences.append(
            _(
                "These columns were text, and must be plain numbers here, with 85% as 0.85: "
                "{columns}.",
                columns=display.listing(texts),
            )
        )
    if any(one.place is not None for one in source.scores):
        sentences.append(_("The scores are taken from a list, by their places in it."))
    for sentence in (*sentences, *advice):
        # A name must not end the comment, nor pass for a statement's end or a file's encoding.
        plain = re.sub(r"[^\w .,:%()=“”'+-]|(?<=coding)[:=]", " ", sentence).replace("'", "’")
        yield from (f"{mark} {line}" for line in wrap(plain, 90))


class _Sql:
    always, never, equals, exp, log = "1 = 1", "1 = 0", "=", "EXP", "LN"

    def __init__(self, has_backticks: bool, taken: Collection[str]) -> None:
        self._has_backticks, self._taken = has_backticks, taken
        self.steps: list[tuple[str, Cases]] = []

    def quoted(self, name: str) -> str:
        quote = "`" if self._has_backticks else '"'
        return quote + name.replace(quote, quote * 2) + quote

    def number(self, value: float) -> str:
        """With an exponent, which makes it a double rather than a decimal or a whole number."""
        value = float(value)
        text = repr(value)
        # Some parsers round twice, and miss by one bit where the shortest text is near a tie.
        if abs(Fraction(text) - Fraction(value)) > Fraction(math.ulp(value)) * Fraction(45, 100):
            text = f"{value:.17g}"
        return text if "e" in text else f"{text.removesuffix('.0')}e0"

    def text(self, value: str) -> str:
        if not self._has_backticks:
            return "'" + value.replace("'", "''") + "'"
        escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
        return "'" + value.translate(str.maketrans(escapes)) + "'"

    def score(self, column: Column) -> str:
        # With its table named, a column that is not there is an error even in SQLite.
        cell = ".".join(("t", *map(self.quoted, column.path)))
        if column.place is None:
            return cell
        if self._has_backticks:
            return f"{cell}[{column.place}]"
        if column.holds == "text":
            return f"CAST({cell} ->> {column.place} AS DOUBLE PRECISION)"
        return f"{cell}[{column.place + 1}]"

    def is_score(self, score: str) -> str:
        """Not for NULL or NaN, whether NaN compares as false or as the highest of numbers."""
        return f"({score} <= 0 OR -{score} < 0)"

    def is_among(self, column: Column, cells: Sequence[Cell | None]) -> str:
        cell, known = self.score(column), [self._literal(one) for one in cells if one is not None]
        tests = [f"{cell} IN ({', '.join(known)})"] if known else []
        return self.either([*tests, f"{cell} IS NULL"] if None in cells else tests)

    def _literal(self, cell: Cell) -> str:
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
        taken = [*self._taken, *(column for column, _cases in self.steps)]
        self.steps.append((_numbered(f"limen_{name}", taken), cases))
        return f"t.{self.steps[-1][0]}"

    def laid_out(self, cases: Cases, indent: int) -> str:
        return "\n".join(" " * indent + line for line in self._lines(cases))

    def _lines(self, cases: Cases) -> list[str]:
        *first, (_always, last) = cases
        whens = [f"  WHEN {condition} THEN {value}" for condition, value in first]
        return ["CASE", *whens, f"  ELSE {last}", "END"] if whens else [last]


_READ_SCORE = '''def _score(cell, place=None):
    """In 64 bits, as the thresholds are; NaN if it is missing."""
    try:
        if place is not None:
            cell = cell.strip(" []()").replace(",", " ").split() if isinstance(cell, str) else cell
            cell = cell[place]
        return float(cell)
    except (TypeError, ValueError, IndexError):
        return math.nan'''


class _Python:
    always, never, equals, exp, log = "True", "False", "==", "math.exp", "math.log"

    def __init__(self) -> None:
        self._scores: dict[Column, str] = {}
        self._steps: dict[str, Cases] = {}

    def function(self, name: str, requirements: Sequence[str], cases: Cases) -> str:
        lines = [f"{own} = _score({self._cell(column)})" for column, own in self._scores.items()]
        for requirement in requirements:
            lines += [f"if not ({requirement}):", "    return None"]
        lines += [f"{own} = {self.choice(step)}" for own, step in self._steps.items()]
        *first, (_always, last) = cases
        for condition, value in first:
            lines += [f"if {condition}:", f"    return {value}"]
        return "\n    ".join((f"def {name}(row):", *lines, f"return {last}"))

    def _cell(self, column: Column) -> str:
        cell = "row" + "".join(f"[{step!r}]" for step in column.path)
        return cell if column.place is None else f"{cell}, {column.place}"

    def number(self, value: float) -> str:
        return repr(float(value))

    def text(self, value: str) -> str:
        return repr(value)

    def score(self, column: Column) -> str:
        return self._scores.setdefault(column, _numbered("score", self._scores.values()))

    def is_score(self, score: str) -> str:
        return f"-math.inf <= {score} <= math.inf"

    def is_among(self, column: Column, cells: Sequence[Cell | None]) -> str:
        """As text, since one table's 1 is another's 1.0 or "1"."""
        texts = dict.fromkeys(text for cell in cells for text in _spelt(cell))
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
        own = _numbered(name, [*self._scores.values(), *self._steps])
        self._steps[own] = cases
        return own


def _any_of(conditions: list[str], word: str) -> str:
    if len(conditions) == 1:
        return conditions[0]
    return "(" + f" {word} ".join(f"({one})" for one in conditions) + ")"


def _numbered(name: str, taken: Iterable[str]) -> str:
    folded = {one.casefold() for one in taken}
    names = (name, *(f"{name}_{number}" for number in range(2, len(folded) + 2)))
    return next(one for one in names if one not in folded)


def _spelt(cell: Cell | None) -> list[str]:
    if cell is None:
        return ["None", "nan", "<NA>", ""]
    if isinstance(cell, bool):
        return [str(cell), str(cell).lower(), str(int(cell))]
    if isinstance(cell, str):  # pandas and Spark read a file's "true" as a Boolean
        text = cell.strip()
        return [text, text.title()] if text.lower() in ("true", "false") else [text]
    return [str(int(cell)), str(float(cell))] if cell == int(cell) else [str(cell)]

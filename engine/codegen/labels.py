"""The decisions on several labels as SQL or Python. It mirrors `LabelDecider`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..analysis.decider import FLAGGED, Decider
from ..analysis.label_decider import Added, LabelDecider, separator_of
from ..base.errors import Problem
from ..base.translation import _
from ..reading.score_source import ScoreSource
from .languages import READ_SCORE, Python, Sql
from .rule import python_heading, sql_query
from .steps import Cases, Language, Steps

_MOST_JOINED = 30
"""Databases limit how deep an expression is, and how many arguments a function has."""


class _Label(NamedTuple):
    decision: Cases
    probability: Cases | None
    is_given: str
    """The condition on which a row gets the label."""


def labels_as_sql(
    name: str,
    decider: LabelDecider,
    source: ScoreSource,
    taken: Collection[str] = (),
    has_backticks: bool = False,
) -> str:
    """One query, for the model of that name. `taken` are names that its table already uses."""
    _check_is_plain(source)
    taken = [*taken, *(column.path[0] for column in source.columns)]
    sql, names = Sql(has_backticks, taken), Added.of(decider.classes, taken)
    has_all = _nested(
        _requirements(source, sql), lambda some: "(" + "\n        AND ".join(some) + ")"
    )
    # A join is worked out once for a row. A database would copy a step into every label's column.
    join = (
        "LEFT JOIN (SELECT 1 AS is_scored) AS s\n"
        f"  ON s.is_scored = CASE WHEN {has_all} THEN 1 ELSE 0 END"
    )
    labels, separator = list(_labels(decider, source, sql)), separator_of(decider.classes)

    def joined(texts: Sequence[str]) -> str:
        if has_backticks:
            return "CONCAT(" + ",\n      ".join(texts) + ")"
        return "(" + "\n      || ".join(texts) + ")"

    given = [
        sql.choice([(one.is_given, sql.text(separator + label)), ("", sql.text(""))])
        for label, one in zip(decider.classes, labels, strict=True)
    ]
    columns: list[tuple[str, Cases | None]] = [
        (names.listing, [("", f"SUBSTR({_nested(given, joined)}, 2)")]),
        *zip(names.decisions, (one.decision for one in labels), strict=True),
        *zip(names.probabilities, (one.probability for one in labels), strict=True),
    ]
    return sql_query(name, source, sql, "s.is_scored = 1", columns) + join + "\n"


def labels_as_python(name: str, decider: LabelDecider, source: ScoreSource) -> str:
    """A module with `decide(row)` and `decide_each(row)`; with calibrators,
    `probabilities(row)`."""
    _check_is_plain(source)
    python = Python()
    requirements = _requirements(source, python)
    labels = dict(zip(decider.classes, _labels(decider, source, python), strict=True))

    def function(name: str, cases: dict[str, Cases]) -> str:
        entries = (f"\n        {label!r}: {python.choice(own)}," for label, own in cases.items())
        return python.function(name, requirements, [("", "{" + "".join(entries) + "\n    }")])

    parts = [
        python_heading(name, source),
        _DECIDE.format(separator=separator_of(decider.classes)),
        function("decide_each", {label: one.decision for label, one in labels.items()}),
    ]
    if fitted := {label: one.probability for label, one in labels.items() if one.probability}:
        parts.append(function("probabilities", fitted))
    return "\n\n\n".join((*parts, READ_SCORE)) + "\n"


_DECIDE = """def decide(row):
    decisions = decide_each(row)
    if decisions is None:
        return None
    return {separator!r}.join(label for label, own in decisions.items() if own == label)"""


def _check_is_plain(source: ScoreSource) -> None:
    if source.are_flags:
        raise Problem(_("These predictions are labels already, so there is no rule to write."))
    if source.label_form not in ("columns", "vector"):
        text = _(
            "A rule in SQL or Python needs each label's score in a column or at a fixed place in "
            "a list, and “{column}” has them by name. Decide new rows with limen apply instead.",
            column=source.columns[0].name,
        )
        raise Problem(text)


def _requirements(source: ScoreSource, say: Language) -> list[str]:
    """A row that lacks any label's score has no decision."""
    found = [say.is_among(key.column, key.cells) for key in source.stack]
    return found + [say.is_score(say.score(column)) for column in source.scores]


def _labels(decider: LabelDecider, source: ScoreSource, say: Language) -> Iterator[_Label]:
    columns = dict(zip(source.scored, source.scores, strict=True))
    for label, own in zip(decider.classes, decider.of_each, strict=True):
        if label not in columns:
            yield _never_scored(own, -np.inf if source.is_signed else 0.0, say)
            continue
        steps = Steps(own, replace(source, scores=(columns[label],), scored=()), say)
        decision = steps.decision()
        yield _Label(decision, steps.probability(), is_given=decision[0][0])


def _never_scored(decider: Decider, lowest: float, say: Language) -> _Label:
    """Such a label has the lowest score on every row."""
    found = decider.decide_scores(np.array([lowest]), None)
    [place], shares = found.places, found.probabilities
    return _Label(
        [("", say.text(found.outcomes[place]))],
        None if shares is None else [("", say.number(shares[0]))],
        say.always if place == FLAGGED else say.never,
    )


def _nested(parts: list[str], join: Callable[[Sequence[str]], str]) -> str:
    while len(parts) > 1:
        parts = [join(parts[at : at + _MOST_JOINED]) for at in range(0, len(parts), _MOST_JOINED)]
    return parts[0]

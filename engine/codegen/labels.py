"""The decisions on several labels as SQL or Python. It mirrors `LabelDecider`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..analysis.decider import FLAGGED, Decider
from ..analysis.label_decider import AddedColumns, LabelDecider, separator_of
from ..base.errors import Problem
from ..base.translation import _
from ..reading.score_source import ScoreSource
from .languages import Python, Sql
from .steps import Cases, Language, Steps, score_requirements

_MAX_JOINED = 30
"""Databases limit how deep an expression is, and how many arguments a function has."""


class _LabelCode(NamedTuple):
    """The code for one label."""

    decision: Cases
    probability: Cases | None
    is_given: str
    """The condition on which a row gets the label."""


def label_columns(
    decider: LabelDecider, source: ScoreSource, sql: Sql, taken: Collection[str]
) -> tuple[str, str, dict[str, Cases | None]]:
    """Return a query's join, its condition that a row is scored, and the columns that it adds."""
    _check_can_be_written(source)
    names = AddedColumns.of(decider.classes, taken)
    has_all = _nested(
        score_requirements(source, sql),
        lambda conditions: "(" + "\n        AND ".join(conditions) + ")",
    )
    # A join is worked out once for a row. A database would copy a step into every label's column.
    join = (
        "LEFT JOIN (SELECT 1 AS is_scored) AS s\n"
        f"  ON s.is_scored = CASE WHEN {has_all} THEN 1 ELSE 0 END\n"
    )
    labels, separator = list(_labels(decider, source, sql)), separator_of(decider.classes)

    def joined(texts: Sequence[str]) -> str:
        if sql.has_backticks:
            return "CONCAT(" + ",\n      ".join(texts) + ")"
        return "(" + "\n      || ".join(texts) + ")"

    given_names = [
        sql.choice([(code.is_given, sql.text(separator + label)), ("", sql.text(""))])
        for label, code in zip(decider.classes, labels, strict=True)
    ]
    columns: dict[str, Cases | None] = {
        names.listing: [("", f"SUBSTR({_nested(given_names, joined)}, 2)")]
    }
    columns.update(zip(names.decisions, (code.decision for code in labels), strict=True))
    columns.update(zip(names.probabilities, (code.probability for code in labels), strict=True))
    return join, "s.is_scored = 1", columns


def label_functions(decider: LabelDecider, source: ScoreSource) -> Iterator[str]:
    """Yield the source of `decide(row)`, `decide_each(row)` and any `probabilities(row)`."""
    _check_can_be_written(source)
    python = Python()
    requirements = score_requirements(source, python)
    labels = dict(zip(decider.classes, _labels(decider, source, python), strict=True))

    def function(name: str, cases: dict[str, Cases]) -> str:
        items = (
            f"\n        {label!r}: {python.choice(label_cases)},"
            for label, label_cases in cases.items()
        )
        return python.function(name, requirements, [("", "{" + "".join(items) + "\n    }")])

    yield _DECIDE.format(separator=separator_of(decider.classes))
    yield function("decide_each", {label: code.decision for label, code in labels.items()})
    if fitted := {label: code.probability for label, code in labels.items() if code.probability}:
        yield function("probabilities", fitted)


_DECIDE = """def decide(row):
    decisions = decide_each(row)
    if decisions is None:
        return None
    return {separator!r}.join(label for label, own in decisions.items() if own == label)"""


def _check_can_be_written(source: ScoreSource) -> None:
    if source.are_flags:
        raise Problem(_("These predictions are labels already, so there is no rule to write."))
    if source.label_form not in ("columns", "vector"):
        text = _(
            "A rule in SQL or Python needs each label's score in a column or at a fixed place in "
            "a list, and “{column}” has them by name. Decide new rows with limen apply instead.",
            column=source.columns[0].name,
        )
        raise Problem(text)


def _labels(decider: LabelDecider, source: ScoreSource, language: Language) -> Iterator[_LabelCode]:
    columns = dict(zip(source.scored, source.scores, strict=True))
    for label, label_decider in zip(decider.classes, decider.per_label, strict=True):
        if label not in columns:
            yield _never_scored(label_decider, -np.inf if source.is_signed else 0.0, language)
            continue
        steps = Steps(label_decider, replace(source, scores=(columns[label],), scored=()), language)
        decision = steps.decision()
        yield _LabelCode(decision, steps.probability(), is_given=decision[0][0])


def _never_scored(decider: Decider, lowest: float, language: Language) -> _LabelCode:
    """Return the code for a label that the model never scores, which has the lowest score."""
    decisions = decider.decide_scores(np.array([lowest]), None)
    [outcome], probabilities = decisions.indices, decisions.probabilities
    return _LabelCode(
        [("", language.text(decisions.outcomes[outcome]))],
        None if probabilities is None else [("", language.number(probabilities[0]))],
        language.always if outcome == FLAGGED else language.never,
    )


def _nested(parts: list[str], join: Callable[[Sequence[str]], str]) -> str:
    """Join the parts in groups, and then the groups, so that no one join is too long."""
    while len(parts) > 1:
        parts = [
            join(parts[start : start + _MAX_JOINED]) for start in range(0, len(parts), _MAX_JOINED)
        ]
    return parts[0]

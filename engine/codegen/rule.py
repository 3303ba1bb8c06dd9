"""A decision as SQL or as Python, for use without Limen."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from textwrap import wrap
from typing import NamedTuple

import numpy as np

from ..analysis.decider import FLAGGED, Decider
from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..reading.score_source import ScoreSource
from .dialects import Dialect
from .languages import Cases, Language, Python, Sql, score_reader
from .steps import Steps, requirements

_TABLE = "predictions"
_MAX_JOINED = 30
"""Databases limit how deep an expression is, and how many arguments a function has."""
_DECIDE_LABELS = """def decide(row):
    decisions = decide_each(row)
    if decisions is None:
        return None
    return {separator!r}.join(label for label, own in decisions.items() if own == label)"""


class _Code(NamedTuple):
    """The code for one target."""

    decision: Cases
    probability: Cases | None
    is_flagged: str
    """The condition on which a row gets a label."""


def as_sql(
    name: str,
    decider: Decider,
    source: ScoreSource,
    taken: Collection[str],
    dialect: Dialect,
    *notes: str,
) -> str:
    """Return a query for the model `name`. `taken` are the names that its table already uses."""
    _check_can_be_written(decider, source)
    taken = [*taken, *(column.path[0] for column in source.columns)]
    sql, names = Sql(dialect, taken), decider.added_columns(taken)
    conditions, codes = requirements(decider, source, sql), list(_codes(decider, source, sql))
    is_scored, join = "\n      AND ".join(conditions), ""
    columns = [
        *zip(names.decisions, (code.decision for code in codes), strict=True),
        *zip(names.probabilities, (code.probability for code in codes), strict=True),
    ]
    if names.listing:
        columns.insert(0, (names.listing, [("", _listing(decider, codes, sql))]))
        # A join is worked out once for a row. A step would be copied into every label's column.
        has_all = _nested(conditions, "(", "\n        AND ")
        is_scored = "s.is_scored = 1"
        join = (
            "LEFT JOIN (SELECT 1 AS is_scored) AS s\n"
            f"  ON s.is_scored = CASE WHEN {has_all} THEN 1 ELSE 0 END\n"
        )
    added = [
        f"  CASE WHEN {is_scored} THEN\n{sql.indented(cases, 4)}\n  END AS {sql.quoted(column)}"
        for column, cases in columns
        if cases
    ]
    advice = [*notes, _("Dialect: {name}.", name=dialect.title)]
    if dialect.single and any("32 bits" not in column.holds for column in source.scores):
        advice.append(_("Each score is read as it is exported, so that a 32-bit 0.7 reaches 0.7."))
    advice.append(_("Put your table's name in place of “{table}”.", table=_TABLE))
    lines, table = list(_comments("--", name, source, *advice)), _TABLE
    for number, (column, cases) in enumerate(sql.steps, 1):
        lines.append(f"{'WITH ' if number == 1 else ''}step_{number} AS (")
        lines.append(f"  SELECT t.*,\n{sql.indented(cases, 4)} AS {column}")
        lines.append(f"  FROM {table} AS t{dialect.fence}")
        lines.append(")," if number < len(sql.steps) else ")")
        table = f"step_{number}"
    return (
        "\n".join((*lines, ",\n".join(("SELECT t.*", *added)), f"FROM {table} AS t")) + f"\n{join}"
    )


def as_python(name: str, decider: Decider, source: ScoreSource, *notes: str) -> str:
    """Return a module with `decide(row)`, and a function for any calibrated probabilities."""
    advice = _(
        "A row is anything that gives a cell by its column's name: a dict, a row of Spark, or "
        "one of pandas, as in frame.apply(decide, axis=1)."
    )
    _check_can_be_written(decider, source)
    parts = ["\n".join((*_comments("#", name, source, *notes, advice), "import math"))]
    parts += (_label_functions if decider.decision.labels else _class_functions)(decider, source)
    if source.scores or source.inputs:
        parts.append(score_reader((*source.scores, *source.inputs)))
    return "\n\n\n".join(parts) + "\n"


def _check_can_be_written(decider: Decider, source: ScoreSource) -> None:
    if decider.decision.labels and source.are_flags:
        raise Problem(_("These predictions are labels already, so there is no rule to write."))
    if source.label_form not in (None, "columns", "vector"):
        text = _(
            "A rule in SQL or Python needs each score in a column or at a fixed place in a list, "
            "and “{column}” has them by name. Decide new rows with limen apply instead.",
            column=source.columns[0].name,
        )
        raise Problem(text)


def _codes(decider: Decider, source: ScoreSource, language: Language) -> Iterator[_Code]:
    """Yield the code for each target that ships. A label is decided by its own score alone."""
    columns = dict(zip(source.scored, source.scores, strict=False))
    for target in decider.decision.shipped_targets:
        read = source
        if target and decider.decision.labels:
            if target not in columns:
                yield _never_scored(decider, target, source, language)
                continue
            read = replace(source, scores=(columns[target],), scored=())
        steps = Steps(decider, target, read, language)
        decision = steps.decision()
        yield _Code(decision, steps.probability(), is_flagged=decision[0][0])


def _never_scored(decider: Decider, label: str, source: ScoreSource, language: Language) -> _Code:
    """Return the code for a label that the model never scores, which has the lowest score."""
    lowest = np.array([-np.inf if source.is_signed else 0.0])
    outcomes, [outcome], probabilities = decider.by_threshold(label, lowest)
    return _Code(
        [("", language.literal(outcomes[outcome]))],
        None if probabilities is None else [("", language.number(probabilities[0]))],
        language.always if outcome == FLAGGED else language.never,
    )


def _listing(decider: Decider, codes: list[_Code], sql: Sql) -> str:
    """Return the expression for a row's labels as one text."""
    given = [
        sql.choice([(code.is_flagged, sql.text(decider.separator + label)), ("", sql.text(""))])
        for label, code in zip(decider.decision.labels, codes, strict=True)
    ]
    opening, between = (
        ("CONCAT(", ",\n      ") if sql.dialect.quote == "`" else ("(", "\n      || ")
    )
    return f"SUBSTR({_nested(given, opening, between)}, 2)"


def _nested(parts: list[str], opening: str, between: str) -> str:
    """Join the parts in bracketed groups, and then the groups, so that no one join is too long."""
    while len(parts) > 1:
        groups = (parts[start : start + _MAX_JOINED] for start in range(0, len(parts), _MAX_JOINED))
        parts = [f"{opening}{between.join(group)})" for group in groups]
    return parts[0]


def _class_functions(decider: Decider, source: ScoreSource) -> Iterator[str]:
    """Yield the source of `decide(row)` and any `probability(row)`."""
    for name, cases_of in (("decide", Steps.decision), ("probability", Steps.probability)):
        python = Python()
        conditions = requirements(decider, source, python)
        if cases := cases_of(Steps(decider, decider.decision.positive, source, python)):
            yield python.function(name, conditions, cases)


def _label_functions(decider: Decider, source: ScoreSource) -> Iterator[str]:
    """Yield the source of `decide(row)`, `decide_each(row)` and any `probabilities(row)`."""
    python = Python()
    conditions = requirements(decider, source, python)
    codes = dict(zip(decider.decision.labels, _codes(decider, source, python), strict=True))
    decisions = {label: code.decision for label, code in codes.items()}
    probabilities = {label: code.probability for label, code in codes.items() if code.probability}
    yield _DECIDE_LABELS.format(separator=decider.separator)
    for name, by_label in ("decide_each", decisions), ("probabilities", probabilities):
        items = [f"\n        {key!r}: {python.choice(cases)}," for key, cases in by_label.items()]
        if items:
            yield python.function(name, conditions, [("", "{" + "".join(items) + "\n    }")])


def _comments(mark: str, name: str, source: ScoreSource, *advice: str) -> Iterator[str]:
    sentences = [
        _("The decision of {model}, from Limen. A row with no score gets none.", model=name)
    ]
    predictors = source.combination.predictors if source.combination else ()
    categories = [predictor.column for predictor in predictors if predictor.levels]
    if texts := [
        column.name
        for column in (*source.scores, *source.inputs)
        if column.name not in categories
        if column.holds == "text" and column.place is None
    ]:
        sentences.append(
            _(
                "These columns were text, and must be plain numbers here, with 85% as 0.85: "
                "{columns}.",
                columns=display.listing(texts),
            )
        )
    if any(column.place is not None for column in source.scores):
        sentences.append(_("The scores are taken from a list, by their places in it."))
    for sentence in (*sentences, *advice):
        # A name must not end the comment, nor pass for a statement's end or a file's encoding.
        plain = re.sub(r"[^\w .,:%()=“”'+-]|(?<=coding)[:=]", " ", sentence).replace("'", "’")
        yield from (f"{mark} {line}" for line in wrap(plain, 90))

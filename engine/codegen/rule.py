"""A decision as SQL or as Python, for use without Limen."""

import re
from collections.abc import Collection, Iterator
from textwrap import wrap

from ..analysis.decider import DECISION, PROBABILITY, Decider, free_name
from ..analysis.label_decider import LabelDecider
from ..base import display
from ..base.translation import _
from ..reading.score_source import ScoreSource
from .labels import label_columns, label_functions
from .languages import READ_SCORE, Python, Sql
from .steps import Steps

_TABLE = "predictions"


def as_sql(
    name: str,
    decider: Decider | LabelDecider,
    source: ScoreSource,
    taken: Collection[str] = (),
    has_backticks: bool = False,
) -> str:
    """Return a query for the model `name`. `taken` are the names that its table already uses."""
    taken = [*taken, *(column.path[0] for column in source.columns)]
    sql = Sql(has_backticks, taken)
    if isinstance(decider, LabelDecider):
        join, is_scored, columns = label_columns(decider, source, sql, taken)
    else:
        steps = Steps(decider, source, sql)
        join, is_scored = "", "\n      AND ".join(steps.requirements())
        columns = {
            free_name(DECISION, taken): steps.decision(),
            free_name(PROBABILITY, taken): steps.probability(),
        }
    added = [
        f"  CASE WHEN {is_scored} THEN\n{sql.indented(cases, 4)}\n  END AS {sql.quoted(column)}"
        for column, cases in columns.items()
        if cases
    ]
    if sql.has_backticks:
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
        lines.append(f"  SELECT t.*,\n{sql.indented(cases, 4)} AS {column}\n  FROM {table} AS t")
        lines.append(")," if number < len(sql.steps) else ")")
        table = f"step_{number}"
    return (
        "\n".join((*lines, ",\n".join(("SELECT t.*", *added)), f"FROM {table} AS t")) + f"\n{join}"
    )


def as_python(name: str, decider: Decider | LabelDecider, source: ScoreSource) -> str:
    """Return a module with `decide(row)`, and a function for any calibrated probabilities."""
    advice = _(
        "A row is anything that gives a cell by its column's name: a dict, a row of Spark, or "
        "one of pandas, as in frame.apply(decide, axis=1)."
    )
    parts = ["\n".join((*_comments("#", name, source, advice), "import math"))]
    if isinstance(decider, LabelDecider):
        parts += label_functions(decider, source)
    else:
        for function, cases_of in (("decide", Steps.decision), ("probability", Steps.probability)):
            python = Python()
            steps = Steps(decider, source, python)
            requirements, cases = steps.requirements(), cases_of(steps)
            if cases:
                parts.append(python.function(function, requirements, cases))
    if source.scores:
        parts.append(READ_SCORE)
    return "\n\n\n".join(parts) + "\n"


def _comments(mark: str, name: str, source: ScoreSource, *advice: str) -> Iterator[str]:
    sentences = [
        _("The decision of {model}, from Limen. A row with no score gets none.", model=name)
    ]
    if texts := [
        column.name for column in source.scores if column.holds == "text" and column.place is None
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

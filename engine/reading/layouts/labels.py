"""The candidates for a table's column of true classes, each with what its name says for it."""

import re
from collections.abc import Sequence

from ...base.spelling import compact
from .. import conventions
from ..conventions import LABEL_NAMES, is_output_name, names_truth, subject_of, words
from ..multilabel.block import Candidate
from ..profile import Profile
from ..table import Table
from .partitions import is_flag_name
from .proposal import Evidence

_FEWEST_TO_EXPECT_REPEATS = 50
_TARGET_IN_BRACKETS = re.compile(
    r"(?i)(?:p|prob|probability) ?\((.+?) ?=.+\).*|(?:prediction|predicted) ?\((.+)\)"
)
_CLASS_ID_WORDS = conventions.CLASS_WORDS | conventions.TRUTH_WORDS | conventions.PREDICTION_WORDS
_SPLIT_WORDS = frozenset[str]().union(*conventions.SPLIT_WORDS.values())


def is_label_name(name: str, table: Table) -> bool:
    return compact(table.renamed.get(name, name)) in LABEL_NAMES


def is_bookkeeping(column: Profile) -> bool:
    """Whether it numbers, counts or divides the rows."""
    if column.key in conventions.BOOKKEEPING:  # some tools call a probability the weight
        return not (column.key == "weight" and column.is_share and column.value_count > 100)
    if column.is_index:  # `label_id` and `pred_id` number the classes, not the rows
        return not (words(column.name) & _CLASS_ID_WORDS and column.is_classlike)
    if column.is_numeric or not column.has_few_values(len(_SPLIT_WORDS)):
        return False
    return len(column.classes) > 1 and set(map(compact, column.classes)) <= _SPLIT_WORDS


def may_be_verdict(column: Profile) -> bool:
    """Whether it is named as a mark of the rows that a model got right: `is_correct`, `error`."""
    name = column.name
    return bool(words(name) & conventions.VERDICT_WORDS) and not conventions.is_truth_name(name)


def propose_class_columns(columns: Sequence[Profile], table: Table) -> list[Candidate]:
    """Return the columns that could hold the true class."""
    matches = (_TARGET_IN_BRACKETS.fullmatch(name) for name in table.columns)
    targets = {compact(match[1] or match[2]) for match in matches if match}
    forecast = _forecast_column(columns, table)
    candidates = []
    for column in columns:
        evidence = _evidence_for(column, table)
        if column.key in targets and column.is_classlike:  # KNIME's `P (default=1)`
            evidence = Evidence.REFERENCE
        elif column is forecast:
            evidence = max(evidence or Evidence.NAME, Evidence.NAME)
        if evidence:
            candidates.append(Candidate(column.name, None, evidence=evidence))
    return candidates


def _evidence_for(column: Profile, table: Table) -> Evidence | None:
    """Return what a column's own name says for it as the true class; `None` if it cannot be."""
    name = table.renamed.get(column.name, column.name)
    is_explicit = bool(words(name) & conventions.EXPLICIT_TRUTH_WORDS)
    is_explicit |= conventions.is_truth_name(name)
    if is_label_name(name, table) or conventions.is_truth_name(name):
        if column.is_fractional:
            return None
        # In a table of any length, a "reference" or a "target" with few repeats is no class.
        if table.cells.height > _FEWEST_TO_EXPECT_REPEATS and not column.is_classlike:
            return Evidence.VALUES
        return Evidence.EXPLICIT if is_explicit else Evidence.NAME
    if not column.is_classlike or is_bookkeeping(column) or _is_an_output(column, is_explicit):
        return None
    # A rare class may be missing from the sample.
    if len(column.classes) < 2 < table.cells.width and table.cells[column.name].n_unique() < 2:
        return None
    if is_explicit:
        return Evidence.EXPLICIT if names_truth(name) else Evidence.NAME
    if words(name) & conventions.LABEL_WORDS or column.key in conventions.OUTCOME_NAMES:
        return Evidence.HINT
    return Evidence.VALUES if not is_flag_name(name) or column.key == "test" else None


def _is_an_output(column: Profile, is_explicit: bool) -> bool:
    """Whether it is named as a model's. `response`, `true_risk` and `y_test_score` need not be."""
    name = column.name
    if conventions.is_prediction_name(name) and "response" not in words(name):
        return True
    if is_explicit or not conventions.is_score_name(name):
        return conventions.names_a_model(name) and not is_explicit
    is_flag = len(column.classes) == 2 and not column.is_plain
    return conventions.names_a_model(name) or (column.is_numeric and not is_flag)


def _forecast_column(columns: Sequence[Profile], table: Table) -> Profile | None:
    """Return `target_churn` or `churn` beside `churn_proba`, unless there are several such.

    Several are one-hot classes, labels, or many tasks.
    """
    outputs = [name for name in table.columns if is_output_name(name)]
    forecasts = {
        subject_of(name) - conventions.MODEL_WORDS
        for name in outputs
        if words(name) & conventions.FORECAST_WORDS
    }
    scored = set(map(subject_of, outputs))

    def is_forecast(name: str) -> bool:
        if not (subject := subject_of(name)) or is_output_name(name):
            return False
        # A `smoker_score` may be a feature, just as `smoker` is.
        is_marked = words(name) & (conventions.TRUTH_WORDS | conventions.CLASS_WORDS)
        return any(subject <= other for other in scored) if is_marked else subject in forecasts

    about = [c for c in columns if is_forecast(c.name) and _evidence_for(c, table)]
    return about[0] if len(about) == 1 else None

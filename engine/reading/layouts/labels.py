"""Which column holds the true class. A new convention is one more function in `_DETECTORS`."""

import re
from collections.abc import Iterator, Sequence

from ...base.spelling import compact
from .. import conventions
from ..conventions import (
    BOOKKEEPING,
    LABEL_NAMES,
    OUTCOME_NAMES,
    is_output_name,
    is_prediction_name,
    is_score_name,
)
from ..profile import Profile
from ..table import Table
from .proposal import Evidence, Proposal

_FEWEST_TO_EXPECT_REPEATS = 50
_TARGET_IN_BRACKETS = re.compile(
    r"(?i)(?:p|prob|probability) ?\((.+?) ?=.+\).*|(?:prediction|predicted) ?\((.+)\)"
)
_FORECAST_WORDS = (
    (conventions.SCORE_WORDS | conventions.PREDICTION_WORDS)
    - conventions.EVERYDAY_WORDS
    - {"score", "scores", "puntaje", "puntuacion", "response"}
)


def propose_labels(columns: Sequence[Profile], table: Table) -> list[Proposal[str]]:
    return [proposal for detect in _DETECTORS for proposal in detect(columns, table)]


def is_label_name(name: str, table: Table) -> bool:
    return compact(table.renamed.get(name, name)) in LABEL_NAMES


def _named_as_label(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    named = [
        column
        for column in columns
        if is_label_name(column.name, table) or conventions.is_truth_name(column.name)
        if not column.is_fractional
    ]
    # In a table of any length, a "reference" or a "target" with few repeats is no class.
    is_long = table.cells.height > _FEWEST_TO_EXPECT_REPEATS
    is_unlikely = is_long and len(named) == 1 and not named[0].is_classlike
    for column in named:
        yield Proposal(column.name, Evidence.VALUES if is_unlikely else Evidence.NAME)


def _named_as_outcome(columns: Sequence[Profile], _table: Table) -> Iterator[Proposal[str]]:
    for column in columns:
        if column.key in OUTCOME_NAMES and column.is_classlike:
            yield Proposal(column.name, Evidence.HINT)


def _named_by_outputs(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    """Propose the target named in KNIME's `P (default=1)` or RapidMiner's `prediction(default)`."""
    matches = (_TARGET_IN_BRACKETS.fullmatch(name) for name in table.columns)
    targets = {compact(match[1] or match[2]) for match in matches if match}
    for column in columns:
        if column.key in targets and column.is_classlike:
            yield Proposal(column.name, Evidence.REFERENCE)


def _sharing_a_subject(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    """Propose `target_churn` or `churn` beside `churn_proba`, unless there are several such.

    Several are one-hot classes, or many tasks.
    """
    outputs = [conventions.words(name) for name in table.columns if is_output_name(name)]
    subjects = [words - conventions.OUTPUT_WORDS for words in outputs]
    forecast = [words - conventions.OUTPUT_WORDS for words in outputs if words & _FORECAST_WORDS]
    proposals = []
    for column in columns:
        words = conventions.words(column.name)
        subject = words - conventions.TRUTH_WORDS - conventions.CLASS_WORDS
        if not subject or subject not in subjects or is_output_name(column.name):
            continue
        if column.is_classlike and column.key not in BOOKKEEPING and len(column.classes) > 1:
            # A `smoker_score` may be a feature, just as `smoker` is.
            is_sure = subject != words or subject in forecast
            proposals.append(Proposal(column.name, Evidence.NAME if is_sure else Evidence.VALUES))
    if len(proposals) == 1:
        yield proposals[0]


def _holding_classes(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    for column in columns:
        # mlr3 calls its prediction "response", and a trial its outcome.
        is_predicted = is_prediction_name(column.name) and column.key != "response"
        if column.key in BOOKKEEPING or is_predicted or is_score_name(column.name):
            continue
        if column.is_index or not column.is_classlike:
            continue
        # A rare class may be missing from the sample.
        varies = len(column.classes) > 1 or table.cells[column.name].n_unique() > 1
        if varies or table.cells.width == 2:
            yield Proposal(column.name, Evidence.VALUES)


_DETECTORS = (
    _named_as_label,
    _named_as_outcome,
    _named_by_outputs,
    _sharing_a_subject,
    _holding_classes,
)

"""Which column holds the true class. A new convention is one more function in `_DETECTORS`."""

from collections.abc import Iterator, Sequence

from ...base.spelling import compact
from ..conventions import BOOKKEEPING, LABEL_NAMES, OUTCOME_NAMES, is_prediction_name, is_score_name
from ..profile import Profile
from ..table import Table
from .proposal import Evidence, Proposal

_FEWEST_TO_EXPECT_REPEATS = 50


def propose_labels(columns: Sequence[Profile], table: Table) -> list[Proposal[str]]:
    return [proposal for detect in _DETECTORS for proposal in detect(columns, table)]


def is_label_name(name: str, table: Table) -> bool:
    return compact(table.renamed.get(name, name)) in LABEL_NAMES


def _named_as_label(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    named = [c for c in columns if is_label_name(c.name, table) and not c.is_fractional]
    # In a table of any length, a "reference" or a "target" with few repeats is no class.
    is_long = table.frame.height > _FEWEST_TO_EXPECT_REPEATS
    is_doubtful = is_long and len(named) == 1 and not named[0].is_classlike
    for column in named:
        yield Proposal(column.name, Evidence.VALUES if is_doubtful else Evidence.NAME)


def _named_as_outcome(columns: Sequence[Profile], _table: Table) -> Iterator[Proposal[str]]:
    for column in columns:
        if column.key in OUTCOME_NAMES and column.is_classlike:
            yield Proposal(column.name, Evidence.HINT)


def _holding_classes(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    for column in columns:
        # mlr3 calls its prediction "response", and a trial its outcome.
        is_predicted = is_prediction_name(column.name) and column.key != "response"
        if column.key in BOOKKEEPING or is_predicted or is_score_name(column.name):
            continue
        if column.is_index or not column.is_classlike:
            continue
        # A rare class may be missing from the sample.
        varies = len(column.classes) > 1 or table.frame[column.name].n_unique() > 1
        if varies or table.frame.width == 2:
            yield Proposal(column.name, Evidence.VALUES)


_DETECTORS = (_named_as_label, _named_as_outcome, _holding_classes)

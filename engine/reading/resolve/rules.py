"""The reader's rules in one ordered table, and the loop that applies them to a table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from .. import bad_rows
from ..ambiguities import Question
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..schema import Schema
from . import blocks, checks, classes, design, models, repeats, roles, truth, unreadable
from .confidences import find_confidences
from .draft import Draft, match_names
from .follow_up import find_follow_up
from .readings import with_whole_readings


@dataclass(frozen=True)
class ReadRule:
    """One step of reading a table. It adds to the draft's schema, or raises a `Question`."""

    name: str
    apply: Callable[[Draft], None]
    needs: str = "named columns"
    """The earlier rule without which it is skipped: one that must have run and asked nothing."""
    several_labels: bool | None = None
    """Whether it is only for rows with several labels, or only for those of one class."""

    def is_due(self, draft: Draft) -> bool:
        is_for_task = self.several_labels in (None, draft.schema.is_multilabel)
        return is_for_task and (not self.needs or self.needs in draft.passed)


# fmt: off
RULES = (
    # What the columns hold.
    ReadRule("named columns", match_names, needs=""),
    ReadRule("truth", truth.find_truth),
    ReadRule("weight", design.check_weight),
    ReadRule("counts", design.find_counts, several_labels=False),
    ReadRule("models", models.find_models, "truth"),
    ReadRule("blank labels", blocks.check_blanks, "models", several_labels=True),
    ReadRule("label on show", blocks.find_shown_label, "models", several_labels=True),
    ReadRule("scores", models.read_scores, "models"),
    ReadRule("numbered scores", checks.check_numbering, "scores", several_labels=False),
    ReadRule("classes", classes.find_classes, "numbered scores"),
    ReadRule("merged classes", classes.check_merged, "classes"),
    ReadRule("truth is no prediction", checks.check_truth, "classes"),
    ReadRule("confidences", find_confidences, "truth is no prediction"),
    ReadRule("class order", checks.check_order, "confidences"),
    ReadRule("undecided truth", classes.check_undecided, "confidences"),
    ReadRule("positive class", classes.find_positive, "undecided truth"),
    ReadRule("direction", checks.check_direction, "positive class"),
    # What the rows are.
    ReadRule("split", design.find_split),
    ReadRule("folds", design.find_folds),
    ReadRule("repeats", repeats.find_repeats, "truth"),
    ReadRule("follow-up", find_follow_up, "positive class"),
    # What is left.
    ReadRule("unreadable columns", unreadable.check),
    ReadRule("roles", roles.account_for_columns, needs=""),
)
# fmt: on
_COLUMN_RULES = tuple(takewhile(lambda rule: rule.name != "split", RULES))
_MOST_ROWS_TO_TRY = 50_000
"""In a longer table, a reading is tried without the slow search for repeated cases."""


def resolve(
    parsed: ParsedTable, options: ReadOptions, progress: Progress, main_schema: Schema | None = None
) -> Schema:
    """Return the table's schema. It takes its classes from `main_schema`, if it is to join one."""
    table = parsed.table
    if table.cells.is_empty():
        if not table.malformed:
            raise Problem(_("{name} has no rows left to use.", name=table.name))
        return Schema(ambiguities=(bad_rows.ask_to_skip(table.malformed[0], table, "separator"),))
    draft = Draft(parsed, options, progress, main_schema)
    about_columns = _apply(_COLUMN_RULES, draft).ambiguities
    is_in_doubt = bool(draft.asked)
    schema = _apply(RULES[len(_COLUMN_RULES) :], draft)
    if not is_in_doubt:
        return schema
    rules = RULES[:-1] if table.cells.height <= _MOST_ROWS_TO_TRY else _COLUMN_RULES

    def trial(other_options: ReadOptions) -> Schema:
        return _apply(rules, draft.anew(other_options))

    offered = (
        with_whole_readings(ambiguity, schema, options, trial)
        if ambiguity in about_columns
        else ambiguity
        for ambiguity in schema.ambiguities
    )
    return replace(schema, ambiguities=tuple(offered))


def _apply(rules: Iterable[ReadRule], draft: Draft) -> Schema:
    """Apply each rule that is due, gathering every open question in one pass."""
    for rule in rules:
        if not rule.is_due(draft):
            continue
        before = draft.schema
        try:
            rule.apply(draft)
            draft.passed.add(rule.name)
        except Question as raised:
            draft.add_ambiguities(*raised.ambiguities)
            draft.asked.add(rule.name)
        if any(value is not getattr(before, key) for key, value in vars(draft.schema).items()):
            draft.update(fired=(*draft.schema.fired, rule.name))
    return draft.schema

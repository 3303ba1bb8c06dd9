"""One pass over a table that settles what it can, and gathers every doubt that is open."""

from functools import partial

from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from ..choices import Choices
from ..parsed import ParsedTable
from ..schema import Schema
from . import arrangement, bad_rows, meanings, roles, uncalculated
from .draft import Draft


def resolve(
    parsed: ParsedTable, choices: Choices, progress: Progress, beside: Schema | None = None
) -> Schema:
    """`beside` is the schema of a table that this one is to join, whose classes it takes."""
    draft, table = Draft(parsed, choices, progress, beside), parsed.table
    if table.frame.is_empty():
        if not table.malformed:
            raise Problem(_("{name} has no rows left to use.", name=table.name))
        return Schema(doubts=(bad_rows.ask_to_skip(table.malformed[0], table, "separator"),))
    draft.ask_to_skip(table.malformed)
    if draft.take(roles.match_names):
        _take_steps(draft)
        # They come first, since other doubts may be due to them.
        draft.settle(doubts=(*uncalculated.doubts(draft), *draft.schema.doubts))
    return draft.schema


def _take_steps(draft: Draft) -> None:
    """A step waits for those that it needs."""
    take = draft.take
    has_partitions = take(arrangement.find_split) & take(arrangement.find_folds)
    has_label = take(roles.find_label)
    take(roles.find_weight)
    has_scores = has_label and take(roles.find_models) and take(roles.read_scores)
    is_matched = has_scores and take(meanings.check_numbering)
    has_classes = is_matched and take(meanings.find_classes)
    if has_classes and take(meanings.find_confidences):
        if take(roles.check_label):
            take(meanings.check_above_chance)
        take(meanings.find_positive)
    if has_scores:
        has_partitions &= take(arrangement.check_flags)
    if has_label:
        take(partial(arrangement.find_repeats, has_partitions=has_partitions))

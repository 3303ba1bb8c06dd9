"""One pass over a table that settles what it can, and gathers every doubt that is open."""

from dataclasses import replace
from functools import partial

from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from ..multilabel.resolve import find_labels
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..schema import Schema
from . import arrangement, bad_rows, meanings, roles, uncalculated
from .draft import Draft


def resolve(
    parsed: ParsedTable, choices: ReadOptions, progress: Progress, beside: Schema | None = None
) -> Schema:
    """`beside` is the schema of a table that this one is to join, whose classes it takes."""
    draft, table = Draft(parsed, choices, progress, beside), parsed.table
    if table.cells.is_empty():
        if not table.malformed:
            raise Problem(_("{name} has no rows left to use.", name=table.name))
        return Schema(ambiguities=(bad_rows.ask_to_skip(table.malformed[0], table, "separator"),))
    if several := _with_several_labels(draft):
        return several
    draft = Draft(parsed, choices, progress, beside)
    draft.ask_to_skip(table.malformed)
    if draft.take(roles.match_names):
        _take_steps(draft)
        # They come first, since other doubts may be due to them.
        draft.settle(ambiguities=(*uncalculated.ambiguities(draft), *draft.schema.ambiguities))
    if any(ambiguity.field == "label" for ambiguity in draft.schema.ambiguities):
        again = Draft(parsed, choices, progress, beside)
        return _with_several_labels(again, is_last_resort=True) or draft.schema
    return draft.schema


def _with_several_labels(draft: Draft, is_last_resort: bool = False) -> Schema | None:
    """`None` if each row is of one class."""
    said, take = draft.choices, draft.take
    is_beside_classes = draft.beside is not None and not draft.beside.is_multilabel
    if said.labels_per_row == "one" or said.negatives_file or is_beside_classes:
        return None
    draft.ask_to_skip(draft.table.malformed)
    has_labels = take(partial(find_labels, is_last_resort=is_last_resort))
    if not draft.schema.is_multilabel:
        return None
    draft.choices = replace(said, label=None, scores=(), predictions=())
    if take(roles.match_names) and has_labels:
        has_partitions = take(arrangement.find_split) & take(arrangement.find_folds)
        take(roles.find_weight)
        has_partitions &= take(arrangement.check_flags)
        take(partial(arrangement.find_repeats, has_partitions=has_partitions))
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

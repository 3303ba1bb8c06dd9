"""Run the resolving steps over a table, gathering every open question in one pass."""

from functools import partial

from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from ..multilabel.resolve import resolve_multilabel
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..schema import Schema
from . import bad_rows, classes, design, models, repeats, scores, truth, uncalculated
from .draft import Draft, match_names


def resolve(
    parsed: ParsedTable, options: ReadOptions, progress: Progress, main_schema: Schema | None = None
) -> Schema:
    """Return the table's schema. It takes its classes from `main_schema`, if it is to join one."""
    new_draft, table = partial(Draft, parsed, options, progress, main_schema), parsed.table
    if table.cells.is_empty():
        if not table.malformed:
            raise Problem(_("{name} has no rows left to use.", name=table.name))
        return Schema(ambiguities=(bad_rows.ask_to_skip(table.malformed[0], table, "separator"),))
    if multilabel := resolve_multilabel(new_draft()):
        return multilabel
    draft = new_draft()
    if draft.run(match_names):
        _run_steps(draft)
        # They come first, since other questions may be due to them.
        draft.update(ambiguities=(*uncalculated.ambiguities(draft), *draft.schema.ambiguities))
    if any(ambiguity.field == "label" for ambiguity in draft.schema.ambiguities):
        return resolve_multilabel(new_draft(), is_last_resort=True) or draft.schema
    return draft.schema


def _run_steps(draft: Draft) -> None:
    """Run each step whose prerequisites raised no question."""
    run = draft.run
    has_partitions = run(design.find_split) & run(design.find_folds)
    has_label = run(truth.find_label)
    run(design.check_weight)
    run(design.find_counts)
    has_scores = has_label and run(models.find_models) and run(models.read_scores)
    is_matched = has_scores and run(scores.check_numbering)
    has_classes = is_matched and run(classes.find_classes)
    if has_classes and run(scores.find_confidences):
        if run(truth.check_label):
            run(scores.check_above_chance)
        run(classes.find_positive)
    if has_scores:
        has_partitions &= run(design.check_flags)
    if has_label:
        run(partial(repeats.find_repeats, has_partitions=has_partitions))

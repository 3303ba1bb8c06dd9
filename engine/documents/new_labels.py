"""The source of the truth, when an analysis with a labels' file meets new predictions."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..base.progress import Progress
from ..base.spelling import compact, find_name
from ..base.translation import _
from ..reading.ambiguities import Ambiguity, Answer
from ..reading.conventions import LABEL_NAMES, OUTCOME_NAMES
from ..reading.interpret import Reading
from ..reading.layouts.families import BARE
from ..reading.layouts.labels import spread_truths
from ..reading.options import ReadOptions
from ..reading.table import Table
from .read_study import read_study
from .sources import AmbiguousTable, Sources, Unread, has_column

Resume = Callable[[ReadOptions, Progress], Sources]


class WhichLabels(AmbiguousTable):
    """The new table has a column of labels, and the analysis a file of them."""

    def __init__(self, reading: Reading, column: str, labels_file: Path, resume: Resume) -> None:
        text = _(
            "{name} has labels of its own in “{column}”, but the analysis took its labels from "
            "{file}. Which are the true ones?",
            name=reading.table.name,
            column=column,
            file=labels_file.name,
        )
        answers = Answer("label", column), Answer("labels_file", str(labels_file))
        schema = replace(reading.schema, ambiguities=(Ambiguity(text, answers),))
        super().__init__(replace(reading, schema=schema, built=None), None, Sources)
        self._resume = resume

    def sources(self, options: ReadOptions, progress: Progress) -> Sources:
        labels_file = Path(options.labels_file) if options.labels_file else None
        return self._resume(replace(options, labels_file=labels_file), progress)


def with_labels_resolved(
    new: Unread, options: ReadOptions, resume: Resume, progress: Progress
) -> Unread:
    """Return `new` with the source of its truth resolved, or raise `WhichLabels`.

    `new` has the saved choices, overridden by the `options` that are given now. `resume`
    starts again with other `options`.
    """
    choices = new.choices
    if choices is None or choices.labels_file is None or (options.label and options.labels_file):
        return new
    alone = replace(choices, labels_file=None)
    reading = _reading(replace(new, choices=replace(alone, label=None)), progress)
    table = reading.as_read
    if options.label:
        is_in_table = options.label != BARE and has_column(table, options.label)
        return replace(new, table=table, choices=alone if is_in_table else choices)
    new = replace(new, table=table)
    if not options.labels_file:
        if column := _label_column(table, choices):
            raise WhichLabels(
                replace(reading, choices=options), column, choices.labels_file, resume
            )
        if new.classes and not _has_labels_for(new, choices.labels_file, progress):
            return replace(new, choices=alone)  # a batch whose labels are yet to come
    elif choices.label and (namesake := find_name(choices.label, table.columns)):
        # The saved name would now mean the table's own column, not the file's.
        joined = _reading(new, progress).table.joined
        theirs = (
            name for name, original in joined.items() if compact(original) == compact(namesake)
        )
        return replace(new, choices=replace(choices, label=next(theirs, None)))
    return new


def _has_labels_for(new: Unread, labels_file: Path, progress: Progress) -> bool:
    table = _reading(new, progress).table if labels_file.exists() else None
    return bool(table and table.joined and not table.cells.is_empty())


def _reading(source: Unread, progress: Progress) -> Reading:
    try:
        return read_study(Sources(source), progress).main
    except AmbiguousTable as ambiguous:
        return ambiguous.reading


def _label_column(table: Table, choices: ReadOptions) -> str | None:
    outputs = {compact(name) for name in (*choices.scores, *choices.predictions)}
    filled = [cells.name for cells in table.frame if cells.null_count() < len(cells)]
    for names in ({compact(choices.label or "")}, LABEL_NAMES, OUTCOME_NAMES):
        for name in filled:
            if compact(name) in names and compact(name) not in outputs:
                return name
    return next(iter(spread_truths(table)), None) if choices.labels_per_row == "several" else None

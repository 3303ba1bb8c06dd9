"""What is being judged in one sentence, the outcome's values, and where every row went."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import within
from ...base import display
from ...base.arrays import Ints, Mask, pick
from ...base.numerals import guess_numbers
from ...base.translation import _
from ...dataset.columns import cell_text
from ...dataset.dataset import Dataset
from ...dataset.model import Model
from ...reading.classes import class_name
from ...reading.interpret import Reading
from ..corrections import count_corrections
from ..table import Cell, ResultTable
from .descriptions import judged_size, rows_judged, rows_scored

_MOST_LISTED, _MOST_REASONS = 2000, 25

Account = tuple[str, int]
"""What became of some rows, and how many they are."""


def describe_judged(analysis: Analysis) -> str:
    """Return the answer to "What am I judging?"."""
    dataset = analysis.dataset
    count = sum(analysis.confusion.is_averaged) if analysis.is_multiclass else len(dataset.classes)
    blanks = {
        "models": display.series(analysis.evaluation.model_names, 3),
        "rows": judged_size(analysis),
        "name": dataset.name,
        "truth": display.shorten(dataset.label or ""),
        "count": display.count(count),
    }
    if dataset.label is None and not len(analysis.sample):
        return _("{name} has no labels. Ship compares it with the saved analysis.", **blanks)
    if analysis.decision.positive and not analysis.is_aggregate:
        share = display.percent(analysis.counts.prevalence)
        if rows_scored(analysis) < analysis.evaluation.row_count:
            share = _("{share} of those that {model} scored", share=share, model=analysis.name)
        blanks |= {"positive": display.shorten(analysis.target), "share": share}
        if dataset.is_multilabel:
            return _(
                "You are judging {models} on {rows} of {name}, for only the label “{positive}” "
                "({share}).",
                **blanks,
            )
        return _(
            "You are judging {models} on {rows} of {name}, where {truth} = {positive} is positive "
            "({share}).",
            **blanks,
        )
    if dataset.is_multilabel:
        return _("You are judging {models} on {rows} of {name}, with {count} labels.", **blanks)
    return _(
        "You are judging {models} on {rows} of {name}, with {count} classes in “{truth}”.", **blanks
    )


def count_classes(dataset: Dataset) -> dict[str, int]:
    """Return how many rows truly have each class or label; or cases, where rows are counts."""
    cases = dataset.sampling.weights if dataset.sampling.is_counted else None
    counts: Sequence[Any]
    if dataset.counting:
        counts = [
            dataset.size(np.flatnonzero(dataset.is_of(i))) for i in range(len(dataset.classes))
        ]
    elif dataset.is_multilabel:
        has = (dataset.is_of(index) for index in range(len(dataset.classes)))
        counts = [np.count_nonzero(rows) if cases is None else cases[rows].sum() for rows in has]
    else:
        counts = np.bincount(dataset.truth + 1, cases, len(dataset.classes) + 1)[1:].tolist()
    return dict(zip(dataset.classes, map(int, counts), strict=True))


def count_unlabelled(dataset: Dataset, readings: Sequence[Reading]) -> Counter[str]:
    """Return the outcome's values that leave a row out, with their counts. A blank is ""."""
    counts: Counter[str] = Counter()
    for reading in readings:
        for omission in reading.dataset.omissions:
            if omission.column == reading.schema.label and not reading.schema.is_multilabel:
                for value, rows in omission.values.alias("value").value_counts().iter_rows():
                    counts[class_name(value)] += rows
    if dataset.merging:  # a patient with two blank records is one blank
        return +Counter({**counts, "": dataset.unlabelled_count})
    return counts - Counter({"": count_corrections(dataset)["added"]})


def account_for_rows(analysis: Analysis, readings: Sequence[Reading]) -> list[Account]:
    """Return the rows that were read, those left out for each reason, and those that are judged.

    `readings` are the tables that gave rows. A row is counted under the first reason that it meets.
    """
    if counting := analysis.dataset.counting:
        source, kept = _("Read from {name}", name=analysis.dataset.name), rows_judged(analysis)
        rest = _("The row is outside the split or the filter, or lacks a score or a truth.")
        sizes = Counter({source: counting.rows, rest: counting.rows - kept, _("Judged"): kept})
        return list((+sizes).items())
    read = sum(reading.table.cells.height + _unread(reading) for reading in readings)
    by_reason: Counter[str] = Counter()
    for reason, rows in chain(*map(_dropped, readings), _set_aside(analysis)):
        by_reason[reason] += rows
    left_out = [(reason, rows) for reason, rows in by_reason.items() if rows > 0]
    names = display.listing(reading.table.name for reading in readings)
    judged = _("Judged"), rows_judged(analysis)
    if analysis.dataset.strata:
        labels = display.count(analysis.evaluation.row_count)
        judged = _("Judged, from the {count} that have a label", count=labels), judged[1]
    elif not analysis.dataset.has_labels:
        judged = _("Scored, with no label yet"), judged[1]
    return [(_("Read from {name}", name=names), read), *left_out, judged]


def _unread(reading: Reading) -> int:
    return sum(len(bad.lines) for bad in (*reading.table.malformed, *reading.table.omitted))


def _dropped(reading: Reading) -> Iterator[Account]:
    """Yield the rows of a table that are not in its dataset."""
    dataset, outputs = reading.dataset, reading.schema.output_columns
    left, seen = dataset.dropped_rows, np.zeros(0, int)
    for omission in dataset.omissions:
        # A row that lacks a score may serve another model.
        if omission.column not in outputs and not omission.is_of_labels:
            rows = min(left, int(np.count_nonzero(~np.isin(omission.lines, seen))))
            left, seen = left - rows, np.concatenate((seen, omission.lines))
            yield omission.reason, rows
    yield _("The row has no usable truth or weight."), left
    merged = reading.table.cells.height + _unread(reading) - dataset.dropped_rows - len(dataset)
    yield _("The row is another model's, for the same case."), merged


def _set_aside(analysis: Analysis) -> Iterator[Account]:
    """Yield the rows of the dataset that are not judged."""
    dataset, subset = analysis.dataset, analysis.subset

    def size(rows: Ints | None) -> int:
        return len(dataset if rows is None else rows)

    if dataset.merging:
        kept = len(dataset) + (dataset.follow_up.unknown if dataset.follow_up else 0)
        yield _("A further record, merged with the others."), len(dataset.merging.records) - kept
    if dataset.follow_up:
        yield _("Follow-up ended before the horizon."), dataset.follow_up.unknown
    scored = within(None, dataset.covered)
    left = size(scored)
    indeterminate_count = 0
    if dataset.covered is not None:
        has_words = np.any([indeterminate(dataset, model) for model in dataset.models], axis=0)
        indeterminate_count = int(np.count_nonzero(has_words & ~dataset.covered))
    yield _("The result is indeterminate: there is text in its place."), indeterminate_count
    yield _("A score or a prediction is missing."), len(dataset) - left - indeterminate_count
    if (split := dataset.split) and subset.split is not None:
        names = (*split.groups.names, display.DASH)
        counts = np.bincount(pick(split.groups.codes, scored), minlength=len(names))
        for name, rows in zip(names, counts.tolist(), strict=True):
            if name == subset.split:
                left = rows
            elif name == split.for_tuning:
                yield _("The split “{name}” is kept for tuning.", name=name), rows
            else:
                yield _("The split “{name}” is not judged.", name=name), rows
    kept = size(within(subset.rows(dataset), dataset.covered))
    filters = ", ".join(condition.describe() for condition in subset.filters)
    yield _("The filter keeps only {filters}.", filters=filters), left - kept
    if dataset.has_labels and not dataset.strata:
        yield _("The truth is not known."), analysis.evaluation.unlabelled_count


def indeterminate(dataset: Dataset, model: Model) -> Mask:
    """Return the rows whose cell holds words, such as "haemolysed", and so gave no result."""
    has_words = np.zeros(len(dataset), bool)
    if model.covered is not None and model.id in dataset.columns.names:
        gaps = np.flatnonzero(~model.covered)
        if (is_text := guess_numbers(dataset.columns.cells(model.id, gaps))[1]) is not None:
            has_words[gaps] = is_text
    return has_words


def omitted_rows(dataset: Dataset) -> ResultTable:
    """Return the first rows that lack something, each with its number in the file and its cell."""
    rows = [
        [Cell(display.count(line), line), Cell(omission.reason), Cell(cell_text(value))]
        for omission in dataset.omissions[:_MOST_REASONS]
        for line, value in zip(
            omission.lines[:_MOST_LISTED].tolist(), omission.values, strict=False
        )
    ]
    if len(rows) < sum(len(omission.lines) for omission in dataset.omissions):
        rows.append([Cell("…", np.inf), Cell(_("Only the first of them are listed.")), Cell("")])
    return ResultTable(_("What is missing"), (_("Line or row"), _("Why"), _("Found")), rows)

"""How much of each true class is missing from a model's metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from ..analysis.analysis import Analysis
from ..analysis.one_vs_rest import within
from ..base.arrays import Floats, Ints, Mask, Weights, pick
from ..base.spelling import find_name
from ..dataset.columns import Columns
from ..dataset.grouping import MISSING, as_texts
from ..dataset.model import NO_CLASS
from ..dataset.subset import Filter, Subset
from ..evaluators.groups import Group
from ..reading.classes import ClassColumn, Classes
from ..reading.formats.files import read_table
from ..reading.interpret import Reading
from ..reading.parsed import ParsedTable
from ..reading.table import GUESSED
from .study import Study


@dataclass(frozen=True)
class LeftOut:
    """What one model is not judged on, within the split and the filters in force."""

    model: str
    rows: int
    """The number of rows. Those that never reached the dataset count whatever the filters."""
    worst_class: str
    share: float
    """The share of that class that is missing, by rows or by weight, whichever is more."""


class _Truth(NamedTuple):
    """The true classes of the rows in force. Having a label is one, and lacking it another."""

    names: Sequence[str]
    indices: Ints
    dropped: Floats
    """How many rows of each class never reached the dataset."""


def left_out(study: Study, analysis: Analysis, slices: Sequence[Group] = ()) -> list[LeftOut]:
    """Return what each model is not judged on. Each class of each of the `slices` counts apart."""
    dataset, stack, models = analysis.dataset, study.main.schema.stack, []
    scope = analysis.subset.rows(dataset)
    rows = within(scope, dataset.labelled) if dataset.has_labels else scope
    unlabelled = 0
    if rows is not None and not dataset.strata:
        unlabelled = len(dataset if scope is None else scope) - len(rows)
    truths, weights = list(_truths(study, analysis, rows)), dataset.sampling.on_rows(rows).weights
    slice_of = np.full(len(dataset), len(slices))
    for index, group in enumerate(slices):
        slice_of[group.rows] = index

    def among(covered: Mask | None) -> Mask:
        return pick(np.ones(len(dataset), bool) if covered is None else covered, rows)

    for name, model in zip(analysis.evaluation.model_names, dataset.models, strict=True):
        # Another model's rows were never this one's to score.
        is_missing = ~among(dataset.covered if stack and stack.cases is None else model.covered)
        shares = {"": 0.0}
        for truth in truths:
            if is_missing.any() or truth.dropped.any():
                truth = _by_slice(truth, slices, pick(slice_of, rows)) if slices else truth
                missing = _shares_missing(truth, is_missing, among(model.covered), weights)
                named = zip(truth.names, missing, strict=False)
                shares |= {of_class: share for of_class, share in named if of_class}
        worst = max(shares, key=shares.__getitem__)
        count = dataset.dropped_rows + unlabelled + int(is_missing.sum())
        models.append(LeftOut(name, count, worst, shares[worst]))
    return models


def _truths(study: Study, analysis: Analysis, rows: Ints | None) -> Iterator[_Truth]:
    """Yield the classes, or each label in view.

    An unreadable line counts against every class, and any dropped row against every label.
    """
    dataset, subset = analysis.dataset, analysis.subset
    if not dataset.has_labels:  # all rows are then as one class
        indices = pick(np.zeros(len(dataset), int), rows)
        yield _Truth([MISSING], indices, np.array([float(dataset.dropped_rows)]))
        return
    readings = _in_force(study, subset)
    unread = sum(len(bad.lines) for reading in readings for bad in reading.table.malformed)
    if labels := [name for name in analysis.settings.targets if name in dataset.label_names]:
        unread += sum(is_in.sum() for part in readings for _frame, is_in in _dropped(part, subset))
        for index in map(dataset.classes.index, labels):
            sides = 1 - pick(dataset.truth[:, index], rows)  # yes, no, not known
            is_present = np.bincount(sides, minlength=3) > 0
            yield _Truth(dataset.class_names(index), sides, unread * is_present * 1.0)
        return
    truth, size = pick(dataset.truth, rows), len(dataset.classes)
    dropped = np.zeros(size)
    for reading in readings:
        for frame, is_in in _dropped(reading, subset):
            if (name := reading.schema.label) in frame.columns:
                cells = ClassColumn.of(frame[str(name)], "label")
                indices = cells.recoded(Classes(dataset.classes), reading.schema.gaps)[is_in]
                dropped += np.bincount(indices[indices != NO_CLASS], minlength=size)
    is_present = np.bincount(truth, minlength=size) + dropped > 0
    yield _Truth(dataset.classes, truth, dropped + unread * is_present)


def _by_slice(truth: _Truth, slices: Sequence[Group], slice_of: Ints) -> _Truth:
    """Cross the classes with the slices. A dropped row may have been all that its slice had."""
    width, classes = len(truth.dropped), [*truth.names, ""]
    names = [name and f"{name} · {part.name}" for part in slices for name in classes[:width]]
    dropped = np.append(np.zeros(len(names)), truth.dropped)
    return _Truth([*names, *truth.names], slice_of * width + truth.indices, dropped)


def _shares_missing(
    truth: _Truth, is_missing: Mask, is_judged: Mask, weights: Weights | None
) -> Floats:
    """Return the missing share of each class, by rows or by weight, whichever is more."""
    shares = np.zeros(len(truth.dropped))
    for amounts, dropped in (1, truth.dropped), (1 if weights is None else weights, 0):
        missing, judged = (
            np.bincount(truth.indices, mask * amounts, len(shares))
            for mask in (is_missing, is_judged)
        )
        lost = missing + dropped
        shares = np.maximum(shares, lost / np.where(lost > 0, lost + judged, 1))
    return shares


def _in_force(study: Study, subset: Subset) -> list[Reading]:
    """Return the tables whose rows are judged. What an added one lacks shows as not covered."""
    if study.test is None or subset.split is None:
        return study.of_rows
    return [study.test if subset.split == "test" else study.main]


def _dropped(reading: Reading, subset: Subset) -> Iterator[tuple[pl.DataFrame, Mask]]:
    """Yield the rows that never reached the dataset, and which of them are in the subset."""
    schema, table, filters = reading.schema, reading.table, list(subset.filters)
    if schema.label is None:
        return
    if subset.split and schema.split and schema.split.groups.column:
        filters.append(Filter(schema.split.groups.column, "=", (subset.split,)))
    frames = [_labels_without_rows(reading)]
    if schema.weight:
        is_bad = ParsedTable(table, reading.choices.decimal).unusable_weights(schema.weight)
        if is_bad.any():  # or else no other column need be read
            frames.append(table.frame.filter(is_bad))
    for frame in frames:
        if frame.is_empty():
            continue
        read = reading.dataset.columns
        columns = Columns(frame, match_case=read.match_case, date_order=read.date_order)
        is_wanted = np.ones(frame.height, bool)
        for condition in filters:  # a row is not excused by a column that it lacks
            if find_name(condition.column, frame.columns):
                is_wanted &= condition.members(columns)
        yield frame, is_wanted


def _labels_without_rows(reading: Reading) -> pl.DataFrame:
    """Return the rows of the labels' file that were joined to nothing, named as if they were."""
    table, source = reading.table, reading.table.labels_from
    if not (source and source.path and table.joined_by and table.omitted):
        return pl.DataFrame()
    labels = read_table(source.path, source.sheet, dialect=source.dialect or GUESSED)
    id_columns = labels.frame[labels.find(table.joined_by, "id")], table.frame[table.joined_by]
    ids, joined_ids = (as_texts(cells).str.replace(r"^(\d+)\.0$", "$1") for cells in id_columns)
    lacking = labels.frame.filter(~ids.is_in(joined_ids.implode()))
    return pl.DataFrame([lacking[original].alias(name) for name, original in table.joined.items()])

"""How much of each true class is missing from a model's figures."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..analysis.analysis import Analysis
from ..analysis.evaluation import class_names
from ..base.arrays import Floats, Ints, Mask, Weights, pick
from ..base.spelling import find_name
from ..dataset.columns import Columns
from ..dataset.grouping import as_texts
from ..dataset.model import NO_CLASS, Model
from ..dataset.subset import Filter, Subset
from ..reading.classes import ClassColumn, Classes
from ..reading.formats.files import read_table
from ..reading.interpret import Reading
from ..reading.parsed import ParsedTable
from ..reading.table import GUESSED
from .study import Study


@dataclass(frozen=True)
class LeftOut:
    """For one model, within the split and the filters in force."""

    model: str
    rows: int
    """All that it is not judged on. Those that never became rows count whatever the filters."""
    worst_class: str
    share: float
    """Of that class, by rows or by weight, whichever is more."""


def left_out(study: Study, analysis: Analysis) -> list[LeftOut]:
    """A line that could not be read may be of any class, so it counts against each."""
    dataset, subset = analysis.dataset, analysis.settings.subset
    if dataset.is_multilabel:
        return _of_labels(study, analysis)
    rows, size = subset.rows(dataset), len(dataset.classes)
    dropped, unread = np.zeros(size), 0
    for reading in _in_force(study, subset):
        unread += sum(len(one.lines) for one in reading.table.malformed)
        for places in _dropped_classes(reading, subset, Classes(dataset.classes)):
            dropped += np.bincount(places[places != NO_CLASS], minlength=size)
    truth, found = pick(dataset.truth, rows), []
    dropped += unread * (np.bincount(truth, minlength=size) + dropped > 0)
    for name, model in zip(analysis.evaluation.model_names, dataset.models, strict=True):
        coverage = _Coverage.of(study, model, rows)
        shares = coverage.shares_missing(truth, dropped)
        worst = int(shares.argmax())
        found.append(LeftOut(name, coverage.count, dataset.classes[worst], float(shares[worst])))
    return found


def _of_labels(study: Study, analysis: Analysis) -> list[LeftOut]:
    """The rows that have a label are one class, and those that do not another.

    A row that never reached the dataset may have had any label, so it counts against each.
    """
    dataset, subset = analysis.dataset, analysis.settings.subset
    rows, unread = subset.rows(dataset), 0
    for reading in _in_force(study, subset):
        unread += sum(len(one.lines) for one in reading.table.malformed)
        unread += sum(int(is_wanted.sum()) for _frame, is_wanted in _dropped(reading, subset))
    judged = range(len(dataset.classes)) if analysis.is_multilabel else [analysis.sample.positive]
    found = []
    for name, model in zip(analysis.evaluation.model_names, dataset.models, strict=True):
        coverage, worst = _Coverage.of(study, model, rows), (0.0, "")
        for place in judged if unread or coverage.is_missing.any() else ():
            sides = (1 - pick(dataset.truth[:, place], rows)).astype(np.intp)  # yes, no, not known
            is_present = np.bincount(sides, minlength=3) > 0
            shares = coverage.shares_missing(sides, unread * is_present * 1.0).tolist()
            worst = max(worst, *zip(shares, class_names(dataset, place), strict=False))
        found.append(LeftOut(name, coverage.count, worst[1], worst[0]))
    return found


@dataclass(frozen=True, eq=False)
class _Coverage:
    """Of one model, with an element for each of the rows in force."""

    is_judged: Mask
    is_missing: Mask
    weights: Weights | None
    count: int
    """Of the rows that it lacks, with those that never became rows."""

    @staticmethod
    def of(study: Study, model: Model, rows: Ints | None) -> "_Coverage":
        dataset, stack = study.dataset, study.main.schema.stack

        def among(covered: Mask | None) -> Mask:
            return pick(np.ones(len(dataset), bool) if covered is None else covered, rows)

        # Another model's rows were never this one's to score.
        is_missing = ~among(dataset.covered if stack and stack.cases is None else model.covered)
        weights = dataset.sampling.on_rows(rows).weights
        count = dataset.dropped_rows + int(is_missing.sum())
        return _Coverage(among(model.covered), is_missing, weights, count)

    def shares_missing(self, classes: Ints, dropped: Floats) -> Floats:
        """Of each class, by rows or by weight, whichever is more."""
        shares = np.zeros(len(dropped))
        for own in (None,) if self.weights is None else (None, self.weights):
            missing, judged = (
                np.bincount(classes, mask if own is None else mask * own, len(dropped))
                for mask in (self.is_missing, self.is_judged)
            )
            lost = missing + dropped if own is None else missing
            shares = np.maximum(shares, lost / np.where(lost > 0, lost + judged, 1))
        return shares


def _in_force(study: Study, subset: Subset) -> list[Reading]:
    """The tables whose rows are judged. What an added one lacks shows as rows not covered."""
    if study.test is None or subset.split is None:
        return [one for one in (study.main, study.test) if one]
    return [study.test if subset.split == "test" else study.main]


def _dropped_classes(reading: Reading, subset: Subset, classes: Classes) -> Iterator[Ints]:
    """The true class of each labelled row that never reached the dataset."""
    schema = reading.schema
    for frame, is_wanted in _dropped(reading, subset):
        if schema.label in frame.columns:
            labels = ClassColumn.of(frame[str(schema.label)], "label")
            yield labels.recoded(classes, schema.gaps)[is_wanted]


def _dropped(reading: Reading, subset: Subset) -> Iterator[tuple[pl.DataFrame, Mask]]:
    """The rows that never reached the dataset, and which of them are in the subset."""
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
        for one in filters:  # a row is not excused by a column that it lacks
            if find_name(one.column, frame.columns):
                is_wanted &= one.members(columns)
        yield frame, is_wanted


def _labels_without_rows(reading: Reading) -> pl.DataFrame:
    """The rows of the labels' file that were joined to nothing, with columns named as joined."""
    table, source = reading.table, reading.table.labels_from
    if not (source and source.path and table.joined_by and table.omitted):
        return pl.DataFrame()
    labels = read_table(source.path, source.sheet, dialect=source.dialect or GUESSED)
    ids, joined_ids = (
        as_texts(cells).str.replace(r"^(\d+)\.0$", "$1")
        for cells in (
            labels.frame[labels.find(table.joined_by, "id")],
            table.frame[table.joined_by],
        )
    )
    lacking = labels.frame.filter(~ids.is_in(joined_ids.implode()))
    return pl.DataFrame([lacking[own].alias(name) for name, own in table.joined.items()])

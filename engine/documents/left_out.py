"""How much of each true class is missing from a model's metrics."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..analysis.analysis import Analysis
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
    """What one model is not judged on, within the split and the filters in force."""

    model: str
    rows: int
    """The number of rows. Those that never reached the dataset count whatever the filters."""
    worst_class: str
    share: float
    """The share of that class that is missing, by rows or by weight, whichever is more."""


def left_out(study: Study, analysis: Analysis) -> list[LeftOut]:
    """Return what each model is not judged on. An unreadable line counts against every class."""
    dataset, subset = analysis.dataset, analysis.settings.subset
    if dataset.is_multilabel:
        return _left_out_of_labels(study, analysis)
    rows, size = subset.rows(dataset), len(dataset.classes)
    dropped, unread = np.zeros(size), 0
    for reading in _in_force(study, subset):
        unread += sum(len(malformed.lines) for malformed in reading.table.malformed)
        for indices in _dropped_classes(reading, subset, Classes(dataset.classes)):
            dropped += np.bincount(indices[indices != NO_CLASS], minlength=size)
    truth, models = pick(dataset.truth, rows), []
    dropped += unread * (np.bincount(truth, minlength=size) + dropped > 0)
    for name, model in zip(analysis.evaluation.model_names, dataset.models, strict=True):
        coverage = _Coverage.of(study, model, rows)
        shares = coverage.shares_missing(truth, dropped)
        worst = int(shares.argmax())
        models.append(LeftOut(name, coverage.count, dataset.classes[worst], float(shares[worst])))
    return models


def _left_out_of_labels(study: Study, analysis: Analysis) -> list[LeftOut]:
    """Return the same for labels, where having a label is one class and lacking it another.

    A row that never reached the dataset may have had any label, so it counts against each.
    """
    dataset, subset = analysis.dataset, analysis.settings.subset
    rows, unread = subset.rows(dataset), 0
    for reading in _in_force(study, subset):
        unread += sum(len(malformed.lines) for malformed in reading.table.malformed)
        unread += sum(int(is_wanted.sum()) for _frame, is_wanted in _dropped(reading, subset))
    judged = [dataset.classes.index(name) for name in analysis.settings.targets if name]
    models = []
    for name, model in zip(analysis.evaluation.model_names, dataset.models, strict=True):
        coverage, worst = _Coverage.of(study, model, rows), (0.0, "")
        for index in judged if unread or coverage.is_missing.any() else ():
            sides = (1 - pick(dataset.truth[:, index], rows)).astype(np.intp)  # yes, no, not known
            is_present = np.bincount(sides, minlength=3) > 0
            shares = coverage.shares_missing(sides, unread * is_present * 1.0).tolist()
            worst = max(worst, *zip(shares, dataset.class_names(index), strict=False))
        models.append(LeftOut(name, coverage.count, worst[1], worst[0]))
    return models


@dataclass(frozen=True, eq=False)
class _Coverage:
    """Which of the rows in force one model is judged on, and which it lacks."""

    is_judged: Mask
    is_missing: Mask
    weights: Weights | None
    count: int
    """The number of rows that it lacks, with those that never reached the dataset."""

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
        """Return the missing share of each class, by rows or by weight, whichever is more."""
        shares = np.zeros(len(dropped))
        for weights in (None,) if self.weights is None else (None, self.weights):
            missing, judged = (
                np.bincount(classes, mask if weights is None else mask * weights, len(dropped))
                for mask in (self.is_missing, self.is_judged)
            )
            lost = missing + dropped if weights is None else missing
            shares = np.maximum(shares, lost / np.where(lost > 0, lost + judged, 1))
        return shares


def _in_force(study: Study, subset: Subset) -> list[Reading]:
    """The tables whose rows are judged. What an added one lacks shows as rows not covered."""
    if study.test is None or subset.split is None:
        return [reading for reading in (study.main, study.test) if reading]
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
        for condition in filters:  # a row is not excused by a column that it lacks
            if find_name(condition.column, frame.columns):
                is_wanted &= condition.members(columns)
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
    return pl.DataFrame([lacking[original].alias(name) for name, original in table.joined.items()])

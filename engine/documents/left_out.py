"""How much of each true class is missing from a model's figures."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..analysis.analysis import Analysis
from ..base.arrays import Ints, Mask, pick
from ..base.spelling import find_name
from ..dataset.columns import Columns
from ..dataset.grouping import as_texts
from ..dataset.model import NO_CLASS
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
    rows, size = subset.rows(dataset), len(dataset.classes)
    dropped, unread = np.zeros(size), 0
    for reading in _in_force(study, subset):
        unread += sum(len(one.lines) for one in reading.table.malformed)
        for places in _dropped_classes(reading, subset, Classes(dataset.classes)):
            dropped += np.bincount(places[places != NO_CLASS], minlength=size)
    truth, weights = pick(dataset.truth, rows), dataset.sampling.weights
    is_present = np.bincount(truth, minlength=size) + dropped > 0
    dropped += unread * is_present
    stack, found = study.main.schema.stack, []
    for name, model in zip(analysis.evaluation.model_names, dataset.models, strict=True):
        is_judged = _among(model.covered, rows, len(truth))
        is_missing = ~is_judged
        if stack and stack.cases is None:  # another model's rows were never this one's to score
            is_missing = ~_among(dataset.covered, rows, len(truth))
        shares = np.zeros(size)
        for own in (None,) if weights is None else (None, pick(weights, rows)):
            missing, judged = (
                np.bincount(truth, mask if own is None else mask * own, size)
                for mask in (is_missing, is_judged)
            )
            lost = missing + dropped if own is None else missing
            shares = np.maximum(shares, lost / np.where(lost > 0, lost + judged, 1))
        count, worst = dataset.dropped_rows + int(is_missing.sum()), int(shares.argmax())
        found.append(LeftOut(name, count, dataset.classes[worst], float(shares[worst])))
    return found


def _among(covered: Mask | None, rows: Ints | None, length: int) -> Mask:
    return np.ones(length, bool) if covered is None else pick(covered, rows)


def _in_force(study: Study, subset: Subset) -> list[Reading]:
    """The tables whose rows are judged. What an added one lacks shows as rows not covered."""
    if study.test is None or subset.split is None:
        return [one for one in (study.main, study.test) if one]
    return [study.test if subset.split == "test" else study.main]


def _dropped_classes(reading: Reading, subset: Subset, classes: Classes) -> Iterator[Ints]:
    """The true class of each labelled row that never reached the dataset."""
    schema, table, filters = reading.schema, reading.table, list(subset.filters)
    if schema.label is None:
        return
    if subset.split and schema.split and schema.split.groups.column:
        filters.append(Filter(schema.split.groups.column, "=", (subset.split,)))
    frames = [_labels_without_rows(reading)]
    if schema.weight:
        is_bad = ParsedTable(table, reading.choices.decimal).unusable_weights(schema.weight)
        frames.append(table.frame.filter(is_bad))
    for frame in frames:
        if frame.is_empty() or schema.label not in frame:
            continue
        places = ClassColumn.of(frame[schema.label], "label").recoded(classes, schema.gaps)
        columns = Columns(frame, match_case=reading.dataset.columns.match_case)
        is_wanted = np.ones(frame.height, bool)
        for one in filters:  # a row is not excused by a column that it lacks
            if find_name(one.column, frame.columns):
                is_wanted &= one.members(columns)
        yield places[is_wanted]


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

"""Whether the column that was taken for the true class is the model's own prediction."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.model import NO_CLASS, Model
from ..ambiguities import Answer, question
from ..classes import Classes
from ..conventions import BOOKKEEPING, is_prediction_name, is_score_name
from ..layouts.confidence import is_separated
from ..layouts.labels import is_label_name
from ..parsed import ParsedTable
from ..profile import Profile
from ..schema import ModelColumns, Schema

_FEWEST_ROWS = 10
"""With fewer, any fair model may get them all right."""
_FIRST_LOOK = 2000


def are_twins(parsed: ParsedTable, one: str, other: str) -> bool:
    """Whether two columns hold the same class on every row."""
    profiles = parsed.profiles[one], parsed.profiles[other]
    if not profiles[0].classes or profiles[0].classes != profiles[1].classes:
        return False
    if profiles[0].first_seen != profiles[1].first_seen or not profiles[0].is_classlike:
        return False
    first, second = (parsed.classes(name, "label") for name in (one, other))
    cells = [pl.Series(column.names).gather(column.codes) for column in (first, second)]
    return cells[0].equals(cells[1])


def check_label(parsed: ParsedTable, draft: Schema, free: Sequence[Profile]) -> None:
    """KNIME gives its prediction the target's name, and PyCaret 2 and MLJAR call it `label`."""
    assert draft.label
    name, classes = draft.label, Classes(draft.classes)
    rivals = _rivals(parsed, name, free, classes)
    if not rivals and is_label_name(name, parsed.table):
        return
    truth = parsed.classes(name).recoded(classes, draft.gaps)
    if rivals and any(_follows(truth, model, parsed, classes) for model in draft.models):
        text = _(
            "“{column}” follows from the model's output on every row, so it may be the prediction. "
            "The true class could be in any of {columns}.",
            column=name,
            columns=display.listing([*rivals, name]),
        )
        raise question(text, *(Answer("label", one) for one in (*rivals[:2], name)), "label")
    if is_label_name(name, parsed.table):
        return
    for model in draft.models:
        predicted = _predicted(model, parsed, classes)
        if predicted is not None and np.array_equal(predicted, truth):
            text = _(
                "“{column}” equals the model's prediction on every row, so it may not be the "
                "true class.",
                column=name,
            )
            raise question(text, "label", "labels_file")


def _rivals(
    parsed: ParsedTable, label: str, free: Sequence[Profile], classes: Classes
) -> list[str]:
    """Other columns that hold these classes."""
    if parsed.table.cells.height < _FEWEST_ROWS:
        return []
    return [
        column.name
        for column in free
        if not (is_prediction_name(column.name) or is_score_name(column.name))
        if column.key not in BOOKKEEPING and column.has_few_values(2 * len(classes.names) + 2)
        if len(column.classes) > 1 and not column.is_index
        if all(classes.place(name) is not None for name in column.classes)
        if not are_twins(parsed, label, column.name)
    ]


def _follows(truth: Ints, model: ModelColumns, parsed: ParsedTable, classes: Classes) -> bool:
    """With two classes a tool may have tuned its threshold, so any threshold will do."""
    if len(classes.names) == 2 and model.scores and not model.is_confidence:
        scores = parsed.numbers(model.scores[-1])
        for rows in slice(_FIRST_LOOK), slice(None):
            known = (truth[rows] != NO_CLASS) & ~np.isnan(scores[rows])
            values, is_second = scores[rows][known], truth[rows][known] == 1
            if not (is_separated(values, is_second) or is_separated(values, ~is_second)):
                return False
        return bool(len(values) and values.min() < values.max())
    predicted = _predicted(model, parsed, classes)
    return predicted is not None and bool(((predicted == truth) | (truth == NO_CLASS)).all())


def _predicted(model: ModelColumns, parsed: ParsedTable, classes: Classes) -> Ints | None:
    if model.by_class:
        by_class = {
            classes.index(name): parsed.numbers(column) for name, column in model.by_class.items()
        }
        return Model("", "", by_class=by_class).winners()
    if model.prediction and (model.is_confidence or not model.score):
        return parsed.classes(model.prediction).renamed(model.meanings).recoded(classes)
    return None

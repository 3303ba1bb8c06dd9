"""The steps that find the column of true classes, and check that it is not a prediction."""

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
from ..layouts.labels import is_label_name, propose_labels
from ..layouts.proposal import Evidence, strongest
from ..parsed import ParsedTable
from ..profile import Profile
from ..schema import ModelColumns
from .classes import likely_classes
from .draft import Draft

_FEWEST_ROWS = 10
"""The fewest rows for a perfect model to be suspect."""
_QUICK_CHECK_ROWS = 2000


def find_label(draft: Draft) -> None:
    names = [draft.options.label] if draft.options.label else _possible_labels(draft)
    if len(names) > 1 and all(have_same_classes(draft.parsed, names[0], c) for c in names[1:]):
        names = [max(names, key=lambda name: (len(name), name))]
    if len(names) > 1:
        text = _("The true class could be in any of {columns}.", columns=display.listing(names))
        likely = sorted(names, key=lambda name: draft.table.frame[name].n_unique())[:3]
        raise question(text, *(Answer("label", name) for name in likely), "label")
    if names:
        label = draft.parsed.classes(names[0], "label")
        draft.update(label=names[0], classes=likely_classes(label, draft.options).names)
    elif draft.main_schema is None:
        columns = display.listing(draft.table.columns)
        text = _("None of {columns} looks like the true class.", columns=columns)
        raise question(text, "label", "labels_file")
    if draft.main_schema:
        draft.update(classes=draft.among_known(set(draft.schema.classes)).names)


def _possible_labels(draft: Draft) -> list[str]:
    joined = draft.table.joined
    columns = [c for c in draft.free_columns() if c.name in joined or not joined]
    columns = [column for column in columns if column.name != draft.options.id]
    proposals = propose_labels(columns, draft.table)
    if draft.main_schema is None:
        return strongest(proposals)
    # Such a table need have no labels, so a column must do more than look like them.
    label = draft.main_schema.label
    if label and any(proposal.meaning == label for proposal in proposals):
        return [label]
    return strongest(proposal for proposal in proposals if proposal.evidence > Evidence.VALUES)


def have_same_classes(parsed: ParsedTable, column: str, other: str) -> bool:
    """Whether two columns hold the same class on every row."""
    profiles = parsed.profiles[column], parsed.profiles[other]
    if not profiles[0].classes or profiles[0].classes != profiles[1].classes:
        return False
    if profiles[0].first_seen != profiles[1].first_seen or not profiles[0].is_classlike:
        return False
    first, second = (parsed.classes(name, "label") for name in (column, other))
    cells = [pl.Series(column.names).gather(column.codes) for column in (first, second)]
    return cells[0].equals(cells[1])


def check_label(draft: Draft) -> None:
    """Ask if the column that was detected as the truth may be a model's own prediction.

    KNIME gives its prediction the target's name, and PyCaret 2 and MLJAR call it `label`.
    """
    parsed, name, classes = draft.parsed, draft.schema.label, draft.classes
    if not name or draft.options.label or draft.table.joined:
        return
    rivals = _rivals(parsed, name, draft.free_columns(), classes)
    if not rivals and is_label_name(name, parsed.table):
        return
    truth = draft.true_classes(name)
    if rivals and any(_follows(truth, model, parsed, classes) for model in draft.schema.models):
        text = _(
            "“{column}” follows from the model's output on every row, so it may be the prediction. "
            "The true class could be in any of {columns}.",
            column=name,
            columns=display.listing([*rivals, name]),
        )
        raise question(text, *(Answer("label", rival) for rival in (*rivals[:2], name)), "label")
    if is_label_name(name, parsed.table):
        return
    for model in draft.schema.models:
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
    """Return the other columns that hold these classes, and so could be the truth."""
    if parsed.table.cells.height < _FEWEST_ROWS:
        return []
    return [
        column.name
        for column in free
        if not (is_prediction_name(column.name) or is_score_name(column.name))
        if column.key not in BOOKKEEPING and column.has_few_values(2 * len(classes.names) + 2)
        if len(column.classes) > 1 and not column.is_index
        if all(classes.find(name) is not None for name in column.classes)
        if not have_same_classes(parsed, label, column.name)
    ]


def _follows(truth: Ints, model: ModelColumns, parsed: ParsedTable, classes: Classes) -> bool:
    """Whether `truth` follows from a model's output; with two classes, at any threshold."""
    if len(classes.names) == 2 and model.scores and not model.is_confidence:
        scores = parsed.numbers(model.scores[-1])
        for rows in slice(_QUICK_CHECK_ROWS), slice(None):
            known = (truth[rows] != NO_CLASS) & ~np.isnan(scores[rows])
            values, is_second = scores[rows][known], truth[rows][known] == 1
            if not (is_separated(values, is_second) or is_separated(values, ~is_second)):
                return False
        return bool(len(values) and values.min() < values.max())
    predicted = _predicted(model, parsed, classes)
    return predicted is not None and bool(((predicted == truth) | (truth == NO_CLASS)).all())


def _predicted(model: ModelColumns, parsed: ParsedTable, classes: Classes) -> Ints | None:
    if model.by_class:
        return Model("", "", by_class=parsed.class_scores(model.by_class, classes)).winners()
    if model.prediction and (model.is_confidence or not model.score):
        return parsed.classes(model.prediction).renamed(model.meanings).recoded(classes)
    return None

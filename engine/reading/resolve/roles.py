"""The steps that give columns their roles: the label, the weight and the models."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base import display
from ...base.translation import _
from ...dataset.dataset import Omission
from ..ambiguities import Answer, Question, question
from ..classes import Classes
from ..conventions import PART_COLUMN, is_prediction_name, is_score_name
from ..layouts.counts import find_counts
from ..layouts.labels import is_label_name, propose_labels
from ..layouts.proposal import Evidence, strongest
from ..options import SEVERAL_COLUMNS, SINGLE_COLUMNS
from ..profile import Profile
from ..table import Table
from . import bad_rows, classes, truth
from .draft import Draft
from .models import settle_models


def match_names(draft: Draft) -> None:
    """Spell the columns that a person named as the table does."""
    table, said = draft.table, draft.choices
    names: dict[str, Any] = {
        field: table.find(name, field)
        for field in (*SINGLE_COLUMNS, "id")
        if (name := getattr(said, field))
    }
    for field in SEVERAL_COLUMNS:
        found = (one for name in getattr(said, field) for one in _find_all(table, name, field))
        names[field] = tuple(dict.fromkeys(found))
    if said.label:  # of two columns with that name, the labels' file has the label
        joined = (name for name, own in table.renamed.items() if own == names["label"])
        names["label"] = next(joined, names["label"])
    draft.choices = replace(said, **names)
    for field, named in names.items():
        if field != "features":
            table.check_calculated([named] if isinstance(named, str) else named, field)
    if said.label and names["label"] in replace(draft.choices, label=None).columns:
        text = _("“{column}” cannot be the label and have another role.", column=said.label)
        raise question(text, "label")
    if said.weight and said.count:
        raise question(_("Rows can have weights or counts, but not both."), "weight", "count")


def _find_all(table: Table, name: str, field: str) -> list[str]:
    is_part = field == "model_columns" and name == PART_COLUMN
    return [name] if is_part else table.find_all(name, field)


def find_label(draft: Draft) -> None:
    found = [draft.choices.label] if draft.choices.label else _possible_labels(draft)
    if len(found) > 1 and all(truth.are_twins(draft.parsed, found[0], c) for c in found[1:]):
        found = [max(found, key=lambda name: (len(name), name))]
    if len(found) > 1:
        text = _("The true class could be in any of {columns}.", columns=display.listing(found))
        likely = sorted(found, key=lambda name: draft.table.frame[name].n_unique())[:3]
        raise question(text, *(Answer("label", name) for name in likely), "label")
    if found:
        label = draft.parsed.classes(found[0], "label")
        draft.settle(label=found[0], classes=classes.likely_classes(label, draft.choices).names)
    elif draft.beside is None:
        columns = display.listing(draft.table.columns)
        text = _("None of {columns} looks like the true class.", columns=columns)
        raise question(text, "label", "labels_file")
    if draft.beside:
        draft.settle(classes=draft.among_known(set(draft.schema.classes)).names)


def _possible_labels(draft: Draft) -> list[str]:
    joined = draft.table.joined
    columns = [c for c in draft.free() if c.name in joined or not joined]
    columns = [column for column in columns if column.name != draft.choices.id]
    proposals = propose_labels(columns, draft.table)
    if draft.beside is None:
        return strongest(proposals)
    # Such a table need have no labels, so a column must do more than look like them.
    alike = [one.meaning for one in proposals if one.meaning == draft.beside.label]
    return alike[:1] or strongest(one for one in proposals if one.evidence > Evidence.VALUES)


def find_weight(draft: Draft) -> None:
    said = draft.choices
    if weight := said.weight or said.count:
        draft.settle(weight=weight)
        bad = list(bad_rows.bad_weights(draft.parsed, weight))
        if bad and len(bad[0].lines) == draft.table.cells.height:
            draft.settle(weight=None)
            field = "weight" if said.weight else "count"
            raise Question(bad_rows.ask_to_skip(bad[0], draft.table, field))
        draft.ask_to_skip(bad)
    elif not (said.scores or said.predictions or draft.beside or draft.schema.is_multilabel):
        free = [column for column in draft.free() if column.name not in draft.table.joined]
        if counts := find_counts(free, draft.parsed.profiles.values()):
            draft.settle(weight=counts)
            text = _(
                "“{column}” looks like the number of cases that each row stands for. To "
                "ignore it, pick the score yourself.",
                column=counts,
            )
            raise question(text, Answer("count", counts), "scores")


def find_models(draft: Draft) -> None:
    taken = {*draft.table.joined, draft.choices.id}
    free = [column for column in draft.free() if column.name not in taken]
    known, label = Classes(draft.schema.classes), draft.schema.label
    rest = [column for column in free if not _repeats_label(draft, column)]
    if any(is_score_name(one.name) or is_prediction_name(one.name) for one in rest):
        free = rest
    models, others = settle_models(draft.parsed, free, known, label, draft.choices)
    draft.settle(models=models, other_predictions=others)


def _repeats_label(draft: Draft, column: Profile) -> bool:
    """Whether it is the truth once more, and so no prediction."""
    label = draft.schema.label
    if label is None or not is_label_name(column.name, draft.table):
        return False
    return truth.are_twins(draft.parsed, label, column.name)


def read_scores(draft: Draft) -> None:
    columns = [column for model in draft.schema.models for column in model.scores]
    bad: list[Omission] = []
    for done, column in enumerate(columns):
        draft.progress(_("Reading the scores"), done / len(columns))
        bad += bad_rows.text_among_scores(draft.parsed, column)
    if bad and all(np.isnan(draft.parsed.numbers(c)).all() for c in columns):
        raise Question(bad_rows.ask_to_skip(bad[0], draft.table, "scores", "predictions"))
    draft.ask_to_skip(bad[:3])  # one bad line has text in each of a thousand classes' scores


def check_label(draft: Draft) -> None:
    if draft.schema.label and not (draft.choices.label or draft.table.joined):
        truth.check_label(draft.parsed, draft.schema, draft.free())

"""The steps that check what each score is for: which class, or the confidence in a prediction."""

from dataclasses import replace

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.model import NO_CLASS, Model
from ..ambiguities import Answer, question
from ..classes import Classes, is_numeral
from ..conventions import UNLABELLED
from ..layouts import confidence
from ..options import ReadOptions
from ..schema import ModelColumns
from .classes import find_classes
from .draft import Draft
from .predictions import only_predicted, with_signs

_TRUST_NAMES = Answer("trust_names", True)
_MOST_ROWS = 20_000
_STANDARD_ERRORS = 3


def check_numbering(draft: Draft) -> None:
    """Ask where numbered score columns only partly match numbered labels."""
    for model in draft.schema.models if draft.schema.label else ():
        _check_numbering(model, draft.classes, draft.options)


def _check_numbering(model: ModelColumns, labels: Classes, options: ReadOptions) -> None:
    if not model.by_class or model.is_by_position or options.trust_names:
        return
    scored = set(model.by_class)
    true = set(labels.names) - (UNLABELLED - scored)
    if true == scored or not all(map(is_numeral, scored | true)):
        return
    # A batch that lacks a class is no surprise to whoever has named every column.
    if true <= scored and options.label and options.scores:
        return
    in_order = sorted(scored, key=float)
    orders = [[str(first + index) for index in range(len(scored))] for first in (0, 1)]
    orders = [order for order in orders if true <= set(order) and order != in_order]
    if len(true) == len(scored):
        orders = [sorted(true, key=float)]
    if orders:
        text = _(
            "The scores {columns} are numbered unlike the labels ({labels}), so they may stand "
            "for the classes by their order and not by their names.",
            columns=display.listing(model.by_class[name] for name in in_order),
            labels=display.listing(sorted(true, key=float)),
        )
        answers = (Answer("class_order", tuple(order)) for order in orders)
        raise question(text, *answers, _TRUST_NAMES)


def check_above_chance(draft: Draft) -> None:
    """Ask where scores that were matched to classes by number or order are far below chance."""
    schema, options = draft.schema, draft.options
    uncertain = [
        model
        for model in schema.models
        if model.by_class and (model.is_by_position or all(map(is_numeral, model.by_class)))
    ]
    if not (schema.label and uncertain) or options.trust_names or options.class_order:
        return
    sample = slice(None, None, draft.table.cells.height // _MOST_ROWS + 1)
    truth = draft.true_classes(schema.label)[sample]
    for model in uncertain:
        by_class = draft.parsed.class_scores(model.by_class, draft.classes)
        scored = Model("", "", by_class={index: s[sample] for index, s in by_class.items()})
        known = truth != NO_CLASS
        if scored.covered is not None:
            known &= scored.covered
        if known.any() and _is_far_below_chance(truth[known], scored.winners()[known]):
            text = _(
                "With the scores {columns} taken for the classes {classes}, the model is right far "
                "less often than chance, so they may stand for other classes.",
                columns=display.listing(model.by_class.values()),
                classes=display.listing(model.by_class),
            )
            raise question(text, "class_order", _TRUST_NAMES)


def _is_far_below_chance(truth: Ints, predicted: Ints) -> bool:
    rows, classes = len(truth), int(max(truth.max(), predicted.max())) + 1
    true_shares = np.bincount(truth, minlength=classes) / rows
    chance = float(true_shares @ np.bincount(predicted, minlength=classes)) / rows
    accuracy, error = np.mean(truth == predicted), np.sqrt(max(chance * (1 - chance), 0) / rows)
    return bool(accuracy < 0.6 * chance and accuracy < chance - _STANDARD_ERRORS * error)


def find_confidences(draft: Draft) -> None:
    """Mark the scores that are the confidence in a prediction, and drop those of no use."""
    marked = tuple(_with_confidence(draft, model) for model in draft.schema.models)
    draft.update(models=marked)
    models = tuple(_without_unused_confidence(draft, model, draft.classes) for model in marked)
    draft.update(models=models)
    if any(model.is_confidence for model in marked):  # its predictions may add classes
        find_classes(draft)


def _without_unused_confidence(draft: Draft, model: ModelColumns, classes: Classes) -> ModelColumns:
    """Drop a confidence that would leave rows out, or that is of two classes and an abstention."""
    if not (model.is_confidence and model.prediction):
        return model
    if len(classes.names) == 2:
        model = with_signs(draft, model, classes)
    if draft.options.abstentions == "skip":
        return model
    if len(classes.names) == 2 and not only_predicted(draft, model, None, classes):
        return model
    assert model.score and model.prediction
    is_answered = ~draft.parsed.classes(model.prediction).rows_of(draft.schema.gaps)
    has_gaps = np.isnan(draft.parsed.numbers(model.score)[is_answered]).any()
    if len(classes.names) > 2 and not has_gaps:
        return model
    draft.update(notes=(*draft.schema.notes, confidence.unused_confidence_note(model.score)))
    return ModelColumns(model.prediction, prediction=model.prediction)


def _with_confidence(draft: Draft, model: ModelColumns) -> ModelColumns:
    parsed, classes, label = draft.parsed, draft.classes, draft.schema.label
    if model.score is None:
        return model
    if model.prediction is None:
        if label:
            columns = parsed.profiles[model.score], parsed.profiles[label]
            confidence.check_lone_score(*columns, draft.free_columns(), classes, draft.options)
        return model
    scores, saved = parsed.numbers(model.score), parsed.classes(model.prediction).recoded(classes)
    is_confidence = confidence.is_confidence(model.score, scores, saved, classes, draft.options)
    return replace(model, is_confidence=is_confidence)

"""The steps that check what each score is for: which class, or the confidence in a prediction."""

from dataclasses import replace

from ...base import display
from ...base.translation import _
from ..ambiguities import TRUST_NAMES, Answer, question
from ..classes import Classes, is_numeral
from ..conventions import UNLABELLED
from ..layouts import confidence
from ..options import ReadOptions
from ..schema import ModelColumns
from .classes import find_classes
from .draft import Draft
from .predictions import only_predicted, with_signs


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
        raise question(text, *answers, TRUST_NAMES)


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
    # A gap fails this too. Weka's margin is negative just where it is wrong: it knows the truth.
    is_usable = (draft.parsed.numbers(model.score)[is_answered] >= 0).all()
    if len(classes.names) > 2 and is_usable:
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

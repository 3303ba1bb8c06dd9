"""The rule that finds the scores which are the confidence in whichever class was predicted."""

from dataclasses import replace

import numpy as np

from ...base.spelling import compact
from ...base.translation import _
from ..ambiguities import Answer, question
from ..conventions import CONFIDENCE_NAMES, is_prediction_name
from ..layouts.confidence import full_scale, is_separated
from ..layouts.labels import is_bookkeeping
from ..schema import ModelColumns
from .classes import find_classes
from .draft import Draft
from .predictions import translate


def find_confidences(draft: Draft) -> None:
    """Mark the scores that are the confidence in a prediction, and drop those of no use."""
    marked = [replace(m, is_confidence=_is_confidence(draft, m)) for m in draft.schema.models]
    if any(model.is_confidence for model in marked):
        usable = (_if_usable(draft, model) if model.is_confidence else model for model in marked)
        draft.update(models=tuple({model.name: model for model in usable}.values()))
        find_classes(draft)  # to which its predictions may add


def _is_confidence(draft: Draft, model: ModelColumns) -> bool:
    """Whether a lone score is the confidence in the prediction beside it. Asks if in doubt."""
    options, count = draft.options, len(draft.classes.names)
    if model.score and not model.prediction:
        _check_lone_score(draft, model.score)
    if not (model.score and model.prediction):
        return False
    if options.score_of is not None:
        return options.score_of == "predicted"
    is_named = compact(model.score) in CONFIDENCE_NAMES
    if count > 2 and (is_named or not (options.scores and options.positive)):
        return True
    scores = draft.parsed.numbers(model.score)
    predicted = draft.parsed.classes(model.prediction).recoded(draft.classes)
    known = ~np.isnan(scores) & (predicted >= 0)
    scores, is_second = scores[known], predicted[known] == 1
    if not len(scores) or scores.min() < 0 or scores.max() > (100 if count == 2 else 1):
        return False
    # The likeliest of K classes has at least one chance in K.
    may_be = scores.min() >= full_scale(scores) / count * (1 if count == 2 else 0.99)
    if count == 2:
        # A score for one fixed class puts the two predictions on either side of some threshold. A
        # confidence does so only once it has been turned into such a score.
        fits_plain = is_separated(scores, is_second) or is_separated(scores, ~is_second)
        may_be |= is_named and not fits_plain
        turned = np.where(is_second, scores, full_scale(scores) - scores)
        if may_be and (is_named or not fits_plain) and is_separated(turned, is_second):
            return True
    if not may_be:
        return False
    text = _(
        "“{score}” may be the probability of the positive class, or the confidence in whichever "
        "class was predicted.",
        score=model.score,
    )
    raise question(text, Answer("score_of", "positive"), Answer("score_of", "predicted"))


def _check_lone_score(draft: Draft, name: str) -> None:
    """Ask about a score that has no known prediction beside it, yet looks like a confidence."""
    options, profiles = draft.options, draft.parsed.profiles
    score, label = profiles[name], profiles.get(draft.schema.label or "")
    is_requested = options.score_of == "predicted" and len(options.scores) < 2 and score.is_share
    is_settled = options.are_separate_models or options.score_of == "positive"
    if is_settled or not label or not (is_requested or score.is_upper_half):
        return
    others = [c for c in draft.free_columns() if c.is_classlike and not is_bookkeeping(c)]
    as_many = (column for column in others if len(column.classes) == len(label.classes))
    alike = [column.name for column in as_many if column.is_drawn_from(draft.classes)]
    has_prediction = any(is_prediction_name(column.name) for column in others)
    if is_requested or alike or has_prediction or score.key in CONFIDENCE_NAMES:
        text = _(
            "“{score}” may be the confidence in a predicted class, but no column is known to hold "
            "that class as the labels spell it.",
            score=name,
        )
        answers = (Answer("predictions", (c,), (Answer("scores", (name,)),)) for c in alike[-3:])
        raise question(text, Answer("score_of", "positive"), *answers, "predictions")


def _if_usable(draft: Draft, model: ModelColumns) -> ModelColumns:
    """Drop a confidence that would leave rows out, or that is of two classes and an abstention."""
    assert model.score and model.prediction
    column, scores = draft.parsed.classes(model.prediction), draft.parsed.numbers(model.score)
    if len(draft.classes.names) == 2:
        meanings, third_outcomes = translate(draft, column, None, draft.classes)
        model, is_usable = replace(model, meanings=meanings), not third_outcomes
    else:  # Weka's margin is negative just where it is wrong: it knows the truth
        is_usable = bool((scores[~column.rows_of(draft.schema.gaps)] >= 0).all())
    if is_usable or draft.options.abstentions == "skip":
        return model
    note = _(
        "“{score}” is the confidence in the predicted class, which ranks no class, so it is not "
        "used.",
        score=model.score,
    )
    draft.add_note(note)
    return ModelColumns(column.column, prediction=column.column)

"""Scores that are the confidence in whichever class was predicted, as PyCaret and Weka write."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats, Ints, Mask
from ...base.spelling import compact
from ...base.translation import _
from ...dataset.model import NO_CLASS, Model
from ..ambiguities import Answer, Question, question
from ..classes import Classes
from ..conventions import CONFIDENCE_NAMES, is_prediction_name
from ..options import ReadOptions
from ..profile import Profile
from .labels import is_bookkeeping


def is_confidence(
    name: str, scores: Floats, predicted: Ints, classes: Classes, options: ReadOptions
) -> bool:
    """Whether a lone score is the confidence in the prediction that was saved beside it."""
    if options.score_of is not None:
        return options.score_of == "predicted"
    known = ~np.isnan(scores) & (predicted >= 0)
    if len(classes.names) == 2:
        return _is_confidence_of_two(name, scores[known], predicted[known] == 1)
    if not (options.scores and options.positive) or compact(name) in CONFIDENCE_NAMES:
        return True
    # The likeliest of K classes has at least one chance in K.
    if (scores[known] * len(classes.names) > 0.99).all() and (scores[known] <= 1).all():
        raise _ask_whose_score(name)
    return False


def _is_confidence_of_two(name: str, scores: Floats, is_second: Mask) -> bool:
    """Whether a score of two classes is a confidence. Asks if it could be either.

    A score for one fixed class puts the two predictions on either side of some threshold. A
    confidence does so only once it has been turned into such a score, and is rarely under half.
    """
    if not len(scores) or scores.min() < 0 or scores.max() > 100:
        return False
    is_named = compact(name) in CONFIDENCE_NAMES
    full_scale = _full_scale(scores)
    is_high = scores.min() >= full_scale / 2
    fits_plain = is_separated(scores, is_second) or is_separated(scores, ~is_second)
    fits_confidence = is_separated(np.where(is_second, scores, full_scale - scores), is_second)
    if not is_high and (fits_plain or not is_named):
        return False
    if fits_confidence and (is_named or not fits_plain):
        return True
    raise _ask_whose_score(name)


def _ask_whose_score(name: str) -> Question:
    text = _(
        "“{score}” may be the probability of the positive class, or the confidence in whichever "
        "class was predicted.",
        score=name,
    )
    return question(text, Answer("score_of", "positive"), Answer("score_of", "predicted"))


def check_lone_score(
    score: Profile, label: Profile, free: Sequence[Profile], classes: Classes, options: ReadOptions
) -> None:
    """Ask about a score that has no known prediction beside it, yet looks like a confidence."""
    is_requested = options.score_of == "predicted" and len(options.scores) < 2 and score.is_share
    if options.are_separate_models or options.score_of == "positive":
        return
    if not (is_requested or score.is_upper_half):
        return
    others = [column for column in free if column.is_classlike and not is_bookkeeping(column)]
    lookalikes = [
        c.name for c in others if len(c.classes) == len(label.classes) and c.is_drawn_from(classes)
    ]
    if options.label is None and label.key == "label" and lookalikes and not is_requested:
        return  # the question is then which of them is the truth
    has_prediction = any(is_prediction_name(column.name) for column in others)
    if is_requested or lookalikes or has_prediction or score.key in CONFIDENCE_NAMES:
        text = _(
            "“{score}” may be the confidence in a predicted class, but no column is known to hold "
            "that class as the labels spell it.",
            score=score.name,
        )
        with_score = (Answer("scores", (score.name,)),)
        answers = (Answer("predictions", (name,), with_score) for name in lookalikes[-3:])
        raise question(text, Answer("score_of", "positive"), *answers, "predictions")


def unused_confidence_note(score: str) -> str:
    return _(
        "“{score}” is the confidence in the predicted class, which ranks no class, so it is not "
        "used.",
        score=score,
    )


def predicting_model(
    name: str, predicted: Ints, confidences: Floats | None, class_count: int
) -> Model:
    """Return the model of predictions. A confidence ranks two classes; with more it can abstain."""
    if confidences is None:
        return Model(name, name, predicted=predicted)
    if class_count > 2:
        predicted = np.where(np.isnan(confidences), NO_CLASS, predicted)
        return Model(name, name, predicted=predicted, confidence=confidences)
    return Model(name, name, by_class=from_confidence(confidences, predicted))


def from_confidence(scores: Floats, predicted: Ints) -> dict[int, Floats]:
    """Return each of two classes' probability, from the confidence in the predicted one."""
    scores = np.where(predicted < 0, np.nan, scores)
    if _full_scale(scores) == 100:
        scores = np.round(scores / 100, 15)
    rest = np.round(1 - scores, 15)  # so that 1 - 0.7 ties with a written 0.3
    return {index: np.where(predicted == index, scores, rest) for index in (0, 1)}


def is_separated(scores: Floats, high: Mask) -> bool:
    """Whether a threshold separates the `high` rows from the rest."""
    return bool(scores[high].min(initial=np.inf) >= scores[~high].max(initial=-np.inf))


def _full_scale(scores: Floats) -> int:
    return 100 if (scores > 1.001).any() else 1

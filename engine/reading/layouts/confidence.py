"""Scores that are the confidence in whichever class was predicted, as PyCaret and Weka write."""

from collections.abc import Sequence

import numpy as np

from ...base import display
from ...base.arrays import Floats, Ints, Mask
from ...base.spelling import compact
from ...base.translation import _
from ...dataset.model import NO_CLASS, Model
from ..ambiguities import Answer, Question, question
from ..classes import Classes
from ..conventions import BOOKKEEPING, CONFIDENCE_NAMES, is_prediction_name
from ..options import ReadOptions
from ..profile import Profile


def is_confidence(
    name: str, scores: Floats, predicted: Ints, classes: Classes, options: ReadOptions
) -> bool:
    """Whether a lone score is the confidence in the prediction that was saved beside it."""
    if options.score_of is not None:
        return options.score_of == "predicted"
    known = ~np.isnan(scores) & (predicted >= 0)
    if len(classes.names) == 2:
        return _is_confidence_of_two(name, scores[known], predicted[known] == 1)
    if not options.scores or compact(name) in CONFIDENCE_NAMES:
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
    could_be = score.is_share or score.is_upper_half
    if options.are_separate_models or options.score_of == "positive" or not could_be:
        return
    others = [c for c in free if c is not score and c.key not in BOOKKEEPING and not c.is_index]
    lookalikes = [
        c.name for c in others if len(c.classes) == len(label.classes) and c.is_drawn_from(classes)
    ]
    # PyCaret 2 and Hugging Face call their prediction "label", and the truth what the user did.
    is_pycaret = (label.name, score.name) == ("Label", "Score")
    is_suspect = score.is_upper_half or len(classes.names) > 2 or is_pycaret
    has_rivals = bool(lookalikes) and not any(map(is_prediction_name, lookalikes))
    if options.label is None and label.key == "label" and has_rivals and is_suspect:
        columns = display.listing([label.name, *lookalikes])
        raise question(_("The true class could be in any of {columns}.", columns=columns), "label")
    is_requested = options.score_of == "predicted" and len(options.scores) < 2
    has_prediction = any(is_prediction_name(c.name) and c.is_classlike for c in others)
    is_plausible = lookalikes or has_prediction or score.key in CONFIDENCE_NAMES
    if is_requested or (score.is_upper_half and is_plausible):
        text = _(
            "“{score}” may be the confidence in a predicted class, but no column is known to hold "
            "that class as the labels spell it.",
            score=score.name,
        )
        raise question(text, Answer("score_of", "positive"), "predictions")


def unused_confidence_note(score: str) -> str:
    return _(
        "“{score}” is the confidence in the predicted class, which ranks no class, so it is not "
        "used.",
        score=score,
    )


def predicting_model(
    name: str, predicted: Ints, confidences: Floats | None, class_count: int
) -> Model:
    """Return the model of hard predictions. A confidence ranks two classes, but no more."""
    if confidences is None:
        return Model(name, name, predicted=predicted)
    if class_count > 2:
        return Model(name, name, predicted=np.where(np.isnan(confidences), NO_CLASS, predicted))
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

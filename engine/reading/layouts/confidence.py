"""What a saved prediction says about the score beside it."""

import numpy as np

from ...base import display
from ...base.arrays import Floats, Ints, Mask
from ...base.errors import Question
from ...metrics.ranking import Ranking
from ...metrics.thresholds import default_threshold, tidy
from ..choices import Choices
from ..classes import Classes
from ..conventions import BOOKKEEPING, CONFIDENCE_NAMES, compact, is_prediction_name
from .labels import NAME_THE_LABEL, Roles


def is_confidence(name: str, scores: Floats, predicted: Ints, choices: Choices) -> bool:
    """Whether a two-class score is the confidence in whichever class was predicted.

    A score for one fixed class puts the two predictions on either side of some threshold. A
    confidence does so only once it has been turned into such a score, and is rarely under half.
    """
    if choices.score_of is not None:
        return choices.score_of == "predicted"
    known = ~np.isnan(scores) & (predicted >= 0)
    scores, second = scores[known], predicted[known] == 1
    if not len(scores) or scores.min() < 0 or scores.max() > 100:
        return False
    is_named = compact(name) in CONFIDENCE_NAMES
    whole = _whole(scores)
    is_high = scores.min() >= whole / 2
    fits_plain = _splits(scores, second) or _splits(scores, ~second)
    fits_confidence = _splits(np.where(second, scores, whole - scores), second)
    if not is_high and (fits_plain or not is_named):
        return False
    if fits_confidence and (is_named or not fits_plain):
        return True
    raise ask_whose_score(name)


def ask_whose_score(name: str) -> Question:
    return Question(
        "score_of",
        f"“{name}” may be the probability of the positive class, or the confidence in whichever "
        "class was predicted.",
        "Say which with --score-of positive or --score-of predicted.",
    )


def check_lone_score(roles: Roles, name: str, classes: Classes) -> None:
    """Ask about a score that has no known prediction beside it, yet looks like a confidence."""
    choices, score, label = roles.choices, roles.profiles[name], roles.profiles[roles.label]
    could_be = score.is_share or score.is_upper_half
    if choices.are_separate_models or choices.score_of == "positive" or not could_be:
        return
    others = [
        column
        for column in roles.unclaimed()
        if column not in (score, label) and column.key not in BOOKKEEPING and not column.is_index
    ]
    twins = [
        c.name for c in others if len(c.classes) == len(label.classes) and c.is_drawn_from(classes)
    ]
    # PyCaret 2 and Hugging Face call their prediction "label", and the truth what the user did.
    rivals = [twin for twin in twins if not is_prediction_name(twin)]
    is_suspect = (
        score.is_upper_half or len(classes.names) > 2 or (label.name, name) == ("Label", "Score")
    )
    if choices.label is None and label.key == "label" and rivals == twins != [] and is_suspect:
        doubt = f"The true class could be in any of {display.listing([label.name, *rivals])}."
        raise Question("label", doubt, NAME_THE_LABEL)
    is_said = choices.score_of == "predicted" and len(roles.scores) < 2
    has_witness = twins or any(is_prediction_name(c.name) and c.is_classlike for c in others)
    if is_said or (score.is_upper_half and (has_witness or score.key in CONFIDENCE_NAMES)):
        raise Question(
            "score_of",
            f"“{name}” may be the confidence in a predicted class, but no column is known to hold "
            "that class as the labels spell it.",
            "Name the column with --prediction, or say --score-of positive.",
        )


def from_confidence(scores: Floats, predicted: Ints) -> dict[int, Floats]:
    """Each of the two classes' probability."""
    scores = np.where(predicted < 0, np.nan, scores)
    if _whole(scores) == 100:
        scores = np.round(scores / 100, 15)
    rest = np.round(1 - scores, 15)  # so that 1 - 0.7 ties with a written 0.3
    return {place: np.where(predicted == place, scores, rest) for place in (0, 1)}


def disagreement(name: str, column: str, scores: Floats, flagged: Mask) -> str | None:
    """A note, if the saved prediction is not the score cut at the default threshold."""
    ranking = Ranking.of(flagged, scores)
    default = default_threshold(ranking)
    counts = ranking.at(default)
    if not counts.fp + counts.fn:
        return None
    note = (
        f"“{column}” differs from {name} ≥ {display.exact(default)} "
        f"on {display.plural(counts.fp + counts.fn, 'row')}"
    )
    if not _splits(scores, flagged):
        return f"{note}, and no threshold reproduces it."
    lowest = scores[flagged].min() if flagged.any() else np.nextafter(scores.max(), np.inf)
    return f"{note}; they agree at {name} ≥ {display.exact(tidy(ranking, lowest))}."


def _whole(scores: Floats) -> int:
    return 100 if (scores > 1.001).any() else 1


def _splits(scores: Floats, high: Mask) -> bool:
    """Whether a threshold separates the `high` rows from the rest."""
    return bool(scores[high].min(initial=np.inf) >= scores[~high].max(initial=-np.inf))

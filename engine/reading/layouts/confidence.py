"""Scores that are the confidence in whichever class was predicted, as PyCaret and Weka write."""

import numpy as np

from ...base.arrays import Floats, Ints, Mask
from ...dataset.model import NO_CLASS, Model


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
    if full_scale(scores) == 100:
        scores = np.round(scores / 100, 15)
    rest = np.round(1 - scores, 15)  # so that 1 - 0.7 ties with a written 0.3
    return {index: np.where(predicted == index, scores, rest) for index in (0, 1)}


def is_separated(scores: Floats, high: Mask) -> bool:
    """Whether a threshold separates the `high` rows from the rest."""
    return bool(scores[high].min(initial=np.inf) >= scores[~high].max(initial=-np.inf))


def full_scale(scores: Floats) -> int:
    return 100 if (scores > 1.001).any() else 1

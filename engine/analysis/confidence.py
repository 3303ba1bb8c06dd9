"""A model's confidence in its top class, under which it may abstain."""

import numpy as np

from ..base import display
from ..base.arrays import Floats, Ints, pick
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.model import Model
from ..metrics.abstention import Confidences
from .one_vs_rest import OneVsRest


def top_scores(model: Model, rows: Ints | None) -> Floats:
    """Return the confidence of each of those rows, which is its highest score."""
    if not model.score_arrays:
        raise Problem(_("Hard predictions have no confidence to abstain under."))
    first, *others = model.score_arrays
    best = pick(first, rows).astype(float)
    for scores in others:
        np.maximum(best, pick(scores, rows), out=best)
    return best


def confidences_of(sample: OneVsRest, predicted: Ints | None = None) -> Confidences:
    """Return a sample's confidences. `predicted` are its rows' top classes, if already known."""
    dataset, sampling = sample.dataset, sample.sampling
    scores = top_scores(sample.model, sample.rows)
    if predicted is None:
        predicted = sample.model.on_rows(sample.rows).winners()
    true = pick(dataset.truth, sample.rows)
    ranking = sample.ranking_by(true == predicted, scores, sampling.weights, scale=None)
    return Confidences(len(dataset.classes), true, predicted, scores, sampling.weights, ranking)


def check_on_scale(least: float, model: Model) -> None:
    """Refuse 90 for 0.9, which would abstain on everything."""
    top = model.scale.top
    if top and not 0 <= least <= top:
        text = _(
            "The confidences of {model} lie between 0 and {top}, and {value} does not.",
            model=model.name,
            top=top,
            value=display.in_full(least),
        )
        raise Problem(text)

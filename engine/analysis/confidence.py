"""A model's confidence in its top class, under which it may abstain."""

import numpy as np

from ..base import display
from ..base.arrays import Floats, Ints, pick
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.model import Model
from ..metrics.abstention import Confidences
from ..metrics.scales import ScoreScale
from .evaluation import OneVsRest

_TOPS = {ScoreScale.PROBABILITY: 1, ScoreScale.PERCENT: 100}


def top_scores(model: Model, rows: Ints | None) -> Floats:
    """The confidence of each of those rows."""
    if model.is_hard:
        raise Problem(_("Hard predictions have no confidence to abstain under."))
    first, *others = model.by_class.values()
    best = pick(first, rows).astype(float)
    for scores in others:
        np.maximum(best, pick(scores, rows), out=best)
    return best


def confidences_of(sample: OneVsRest, predicted: Ints | None = None) -> Confidences:
    """`predicted` are the top classes of its rows, if they are known already."""
    dataset, sampling = sample.dataset, sample.sampling
    scores = top_scores(sample.model, sample.rows)
    if predicted is None:
        predicted = sample.model.on_rows(sample.rows).winners()
    true = pick(dataset.truth, sample.rows)
    return Confidences.of(
        len(dataset.classes), true, predicted, scores, sampling.weights, sampling.shared_clusters
    )


def check_on_scale(least: float, model: Model) -> None:
    """Refuse 90 for 0.9, which would abstain on everything."""
    top = _TOPS.get(model.scale)
    if top and not 0 <= least <= top:
        text = _(
            "The confidences of {model} lie between 0 and {top}, and {value} does not.",
            model=model.name,
            top=top,
            value=display.in_full(least),
        )
        raise Problem(text)

"""Detect each model's scale from its columns' names and values, and convert logits."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..base import display
from ..base.arrays import Floats
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.model import Model
from ..metrics.scales import ScoreScale
from .conventions import tokens
from .options import BY_RANGE

_UNIT = re.compile(
    r"(?<![a-z])([pnuµμmk]?(g|mol|eq|i?u)|cells|copies)\s?(/|_|per)\s?[uµμmd]?l(?![a-z])"
    r"|[(\[]\s*([nuµμmck]?(m|g|l|s|v)[23²³]?|mmhg|°?[cf]|min|h|bpm|iu|od|years?|usd|eur|[$€£]"
    r"|[^\W\d]{1,5}/\w{1,5})\s*[)\]]",
    re.IGNORECASE,
)
_PERCENT_WORDS = {"percent", "percentage", "pct", "porcentaje"}
_PROBABILITY_WORDS = {"prob", "probs", "proba", "probability", "probabilidad", "chance"}
_LOGIT_WORDS = {"logit", "logits", "logodds"}


def scaled(model: Model, columns: Iterable[str], requested: str | None) -> tuple[Model, list[str]]:
    """Return the model with its scale set, and any note on how its scores were converted.

    `said` is the scale that was asked for; with `None`, it is detected.
    """
    names = list(columns)
    if model.is_hard:
        return model, []
    arrays = [model.score] if model.score is not None else list(model.by_class.values())
    low = min(np.fmin.reduce(scores, initial=np.inf) for scores in arrays)
    high = max(np.fmax.reduce(scores, initial=-np.inf) for scores in arrays)
    if len(model.by_class) == 2 and (low < 0 or requested == "logit") and len(names) == 2:
        note = _("The score is the difference of {one} and {other}.", one=names[0], other=names[1])
        scale = _scale_of_pair(names, arrays, requested)
        return replace(model, by_class=_margins(model), scale=scale, conversion="margin"), [note]
    if requested == BY_RANGE:
        return replace(model, scale=_by_range(low, high)), []
    scale = ScoreScale(requested) if requested else _detect_scale(names, arrays, low, high)
    if scale is ScoreScale.LOGIT and len(model.by_class) > 2:
        note = _(
            "The scores of {model} are logits, and were turned into probabilities by softmax.",
            model=model.name,
        )
        model = replace(model, by_class=_softmax(model), conversion="softmax")
        return replace(model, scale=ScoreScale.PROBABILITY), [note]
    if not _fits(scale, low, high):
        text = _(
            "The scores of {model} run from {low} to {high}, which is outside that scale.",
            model=model.name,
            low=display.brief(low),
            high=display.brief(high),
        )
        raise Problem(text)
    return replace(model, scale=scale), []


def _fits(scale: ScoreScale, low: float, high: float) -> bool:
    top = {ScoreScale.PROBABILITY: 1, ScoreScale.PERCENT: 100}.get(scale)
    return top is None or (low >= 0 and high <= top)


def _by_range(low: float, high: float) -> ScoreScale:
    return ScoreScale.PROBABILITY if low >= 0 and high <= 1 else ScoreScale.RAW


def _detect_scale(names: list[str], arrays: list[Floats], low: float, high: float) -> ScoreScale:
    name = names[0]
    words = tokens(name)
    if len(arrays) == 1 and _UNIT.search(name):
        return ScoreScale.RAW
    is_within_unit = low >= 0 and high <= 1
    # A "logit" is a model's name too, when its scores are all probabilities.
    if words & _LOGIT_WORDS and not is_within_unit:
        return ScoreScale.LOGIT
    if low >= 0 and 1 < high <= 100:
        sums_to_100 = len(arrays) > 1 and np.nanmedian(abs(_sample_sums(arrays) - 100)) < 1
        if "%" in name or words & _PERCENT_WORDS or sums_to_100:
            return ScoreScale.PERCENT
        if words & _PROBABILITY_WORDS and high > 2:
            return ScoreScale.PERCENT
    # Log-probabilities are logits too. Other signed scores may be one-against-rest margins.
    if len(arrays) > 2 and high <= 0 and _are_log_probabilities(arrays):
        return ScoreScale.LOGIT
    if len(arrays) > 2 and low < 0 and words & {"output", "outputs", "raw", "rawprediction"}:
        return ScoreScale.LOGIT
    return _by_range(low, high)


def _scale_of_pair(names: list[str], arrays: list[Floats], requested: str | None) -> ScoreScale:
    if requested in ("raw", BY_RANGE):
        return ScoreScale.RAW
    is_named = requested == "logit" or tokens(names[0]) & _LOGIT_WORDS
    return ScoreScale.LOGIT if is_named or _are_log_probabilities(arrays) else ScoreScale.RAW


def _sample_sums(arrays: Iterable[Floats]) -> Floats:
    return np.asarray(np.sum([scores[:: len(scores) // 500 + 1] for scores in arrays], axis=0))


def _are_log_probabilities(arrays: list[Floats]) -> bool:
    samples = [scores[:: len(scores) // 500 + 1] for scores in arrays]
    sums = _sample_sums(np.exp(np.minimum(scores, 1)) for scores in samples)
    return bool(np.mean(abs(sums - 1) < 0.01) > 0.5)


def _margins(model: Model) -> dict[int, Floats]:
    """Return the difference of two logits for each class, which is how softmax ranks the rows."""
    (first, first_scores), (second, second_scores) = sorted(model.by_class.items())
    with np.errstate(invalid="ignore", over="ignore"):
        margin = np.where(first_scores == second_scores, 0.0, second_scores - first_scores)
    return {first: -margin, second: margin}


def _softmax(model: Model) -> dict[int, Floats]:
    top = np.full_like(next(iter(model.by_class.values())), -np.inf)
    for scores in model.by_class.values():
        np.maximum(top, scores, out=top)
    with np.errstate(invalid="ignore", over="ignore"):
        powers = {
            index: np.exp(np.where(scores == top, 0, scores - top))
            for index, scores in model.by_class.items()
        }
    # In the order of the classes, or that of the columns would show in the last digit.
    total = sum(powers[index] for index in sorted(powers))
    return {index: np.divide(power, total, out=power) for index, power in powers.items()}

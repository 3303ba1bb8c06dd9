"""Detect each model's scale from its columns' names and values, and convert logits."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..base import display
from ..base.arrays import Floats
from ..base.errors import Problem
from ..base.translation import _, ngettext
from ..dataset.model import Model
from ..metrics.scales import ScoreScale
from .conventions import is_score_name, tokens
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
_MARGIN_WORDS = {"decision", "margin", "margins", "distance", "dist", "svm", "svc", "sgd", "ovr"}

_TOPS = {scale: scale.top for scale in ScoreScale if scale.top}
_ROUNDING = 1e-4
"""The largest rounding error, as a share of the highest score."""
_SLACK = 0.05
"""How far past either end a regression on 0 and 1 may stray, as a share of the scale."""
_LARGEST_LOGIT = 50
_NINES = 9, 99, 999, 9999, 99999
"""The codes for a missing value, besides the negative whole numbers."""
_MOST_CODES = 2
_MOST_SAMPLED = 20
"""The most classes or labels whose scores are sampled."""
_FEWEST_VALUES = 10
"""The distinct values within a scale that show the scores to be on it."""


def scaled(
    model: Model, columns: Iterable[str], requested: str | None, are_rivals: bool = True
) -> tuple[Model, list[str]]:
    """Return the model with its scale set, and notes on any change to its scores.

    With no `requested` scale, it is detected. `are_rivals` is false for the scores of labels that
    do not exclude each other, which are never converted.
    """
    names, arrays = list(columns), model.score_arrays
    if not arrays:
        return model, []
    low, high = _extent(arrays)
    if model.is_hard and not requested and low >= 0 and 10 < high <= 100:
        requested = "percent"  # a confidence, and no rating from 1 to 10
    rivals = arrays if are_rivals else arrays[:1]
    scale = _scale(names, rivals, low, high, requested)
    # One 1.0000001 must not make percentages of probabilities, nor one -1 raw scores.
    may_stray = requested in (None, *_TOPS) and (low < 0 or high > 1)
    if may_stray and (mended := _with_strays_mended(model, names, rivals, requested)):
        return mended
    if len(rivals) == len(names) == 2 and (low < 0 or requested == "logit"):
        note = _("The score is the difference of {one} and {other}.", one=names[0], other=names[1])
        scale = scale if scale is ScoreScale.LOGIT else ScoreScale.RAW
        return replace(model, by_class=_margins(model), scale=scale, conversion="margin"), [note]
    if scale is ScoreScale.LOGIT and len(rivals) > 2:
        note = _(
            "The scores of {model} are logits, and were turned into probabilities by softmax.",
            model=model.name,
        )
        model = replace(model, by_class=_softmax(model), conversion="softmax")
        return replace(model, scale=ScoreScale.PROBABILITY), [note]
    if scale.top and (low < 0 or high > scale.top):
        text = _(
            "The scores of {model} run from {low} to {high}, which is outside that scale.",
            model=model.name,
            low=display.brief(low),
            high=display.brief(high),
        )
        raise Problem(text)
    return replace(model, scale=scale), []


def _with_strays_mended(
    model: Model, names: list[str], rivals: list[Floats], requested: str | None
) -> tuple[Model, list[str]] | None:
    """Return the model as probabilities or percentages, if it is that but for a few strays.

    A rounding error is clipped, and a code for "no score" becomes a missing score. Any other stray
    stays as it is, since it still ranks its row.
    """
    arrays = model.score_arrays
    is_percent = requested == "percent" or (not requested and _is_named_percent(names[0]))
    sample = np.concatenate(_samples(arrays[:_MOST_SAMPLED]))
    for scale, top in list(_TOPS.items())[is_percent:]:
        usual = sample[(sample >= 0) & (sample <= top)]
        far = sample[abs(sample / top - 0.5) > 0.5 + _SLACK]
        is_likely = len(np.unique(far)) <= _MOST_CODES and len(np.unique(usual)) >= _FEWEST_VALUES
        if is_likely and _scale(names, rivals, *_extent([usual]), requested) is scale:
            break
    else:
        return None
    strays = np.concatenate([scores[(scores < 0) | (scores > top)] for scores in arrays])
    excess, rounding = abs(strays - strays.clip(0, top)), _ROUNDING * usual.max()
    is_whole = np.isfinite(strays) & (np.ceil(strays) == strays)
    is_code = is_whole & ((strays < 0) | np.isin(strays, _NINES))
    codes, is_kept = np.unique(strays[is_code]), (excess > rounding) & ~is_code
    # A marker may have one high value, but a model's score with one is a probability still.
    are_near = (excess[is_kept] <= _SLACK * top).all()
    most_kept = (0.1 if are_near else 0.01 * is_score_name(names[0])) * len(arrays) * len(arrays[0])
    if requested or usual.max() < top / 2:
        most_kept = 0
    most_codes = 0 if model.is_hard else _MOST_CODES  # a prediction counts, however sure it is
    if not len(strays) or len(codes) > most_codes or np.count_nonzero(is_kept) > most_kept:
        return None

    def clipped(scores: Floats) -> Floats:
        within = scores.clip(0, top)
        return np.where(abs(scores - within) <= rounding, within, scores)

    model = replace(model.mapped(clipped), scale=scale).without_codes(tuple(codes.tolist()))
    return model, list(_describe_strays(model, strays[is_kept], top))


def _describe_strays(model: Model, kept: Floats, top: int) -> Iterator[str]:
    if model.no_score_codes and model.covered is not None:
        rows = int(np.count_nonzero(~model.covered))
        yield ngettext(
            "{model} has {codes} as a code for no score, so it leaves out {count} row. On the raw "
            "scale that would be a score.",
            "{model} has {codes} as a code for no score, so it leaves out {count} rows. On the raw "
            "scale that would be a score.",
            rows,
            model=model.name,
            codes=display.listing(map(display.exact, model.no_score_codes)),
            count=display.count(rows),
        )
    if len(kept):
        yield ngettext(
            "{count} score of {model} is outside 0 to {top}, and ranks as it is.",
            "{count} scores of {model} are outside 0 to {top}, and rank as they are.",
            len(kept),
            count=display.count(len(kept)),
            model=model.name,
            top=top,
        )


def _extent(arrays: list[Floats]) -> tuple[float, float]:
    low = min(np.fmin.reduce(scores, initial=np.inf) for scores in arrays)
    return low, max(np.fmax.reduce(scores, initial=-np.inf) for scores in arrays)


def _scale(
    names: list[str], arrays: list[Floats], low: float, high: float, requested: str | None
) -> ScoreScale:
    by_range = ScoreScale.PROBABILITY if low >= 0 and high <= 1 else ScoreScale.RAW
    if requested:
        return by_range if requested == BY_RANGE else ScoreScale(requested)
    name, words, sample = names[0], tokens(names[0]), _samples(arrays)
    if len(arrays) == 1 and _UNIT.search(name):
        return ScoreScale.RAW
    # A "logit" is a model's name too, when its scores are all probabilities.
    if words & _LOGIT_WORDS and by_range is ScoreScale.RAW:
        return ScoreScale.LOGIT
    if low >= 0 and 1 < high <= 100:
        sums_to_100 = len(arrays) > 1 and np.nanmedian(abs(np.sum(sample, 0) - 100)) < 1
        if _is_named_percent(name) or sums_to_100 or (words & _PROBABILITY_WORDS and high > 2):
            return ScoreScale.PERCENT
    if len(arrays) < 2 or np.mean(np.min(sample, 0) < 0) < 0.5:
        return by_range
    # A list of signed scores is a network's logits, unless they are margins or cosines.
    is_vector = len(arrays) > 2 and name.endswith("]") and not words & _MARGIN_WORDS
    are_logits = is_vector and 1 + _SLACK < max(-low, high) < _LARGEST_LOGIT
    are_log_probabilities = np.mean(abs(np.exp(np.minimum(sample, 1)).sum(0) - 1) < 0.01) > 0.5
    return ScoreScale.LOGIT if are_logits or are_log_probabilities else by_range


def _is_named_percent(name: str) -> bool:
    """On its own, PCT is procalcitonin."""
    return "%" in name or (name != "PCT" and bool(tokens(name) & _PERCENT_WORDS))


def _samples(arrays: list[Floats]) -> list[Floats]:
    return [scores[:: len(scores) // 500 + 1] for scores in arrays]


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

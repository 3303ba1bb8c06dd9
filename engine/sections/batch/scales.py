"""Whether new scores have shifted so far that they must be on another scale.

A batch may be tiny, hold one class, have drifted or come from a worse model. Those are reported
and not refused, so each test here asks for more than they could explain.
"""

import math
from collections.abc import Mapping

import numpy as np

from ...base import display
from ...base.arrays import Floats
from ...base.translation import _
from ...dataset.dataset import Dataset
from ...dataset.model import Model
from ...inference.drift import Design, Distribution, ks_p
from .summary import Scores, Summary, scores_for

_SLACK = 0.05
"""How far a probability may stray past either end."""
_MOST_SAMPLED, _FEW_ROWS = 100_000, 20
_UNLIKELY = 1e-4
_FAR, _UNEXPLAINED = 0.7, 0.15
"""The KS distances from the saved scores, and from the nearest mixture of their classes."""
_FAR_IN_LOGITS, _QUARTILES = 5, (0.25, 0.5, 0.75)
"""Logits may be so spread out that odds 150 times as high leave much overlap."""


def scale_mismatch(
    saved: Summary | None, thresholds: Mapping[str, float], model: Model, dataset: Dataset
) -> str | None:
    """Return a message if a target's scores are on another scale than the saved ones.

    Where none were saved, they are held against the target's threshold.
    """
    texts = {}
    for target in saved.scores if saved and saved.scores else thresholds:
        scores = scores_for(model, dataset.classes, target, None)
        scores = scores[np.isfinite(scores)]
        if not len(scores):
            continue
        is_class = target in dataset.classes
        name = model.name_for(dataset.classes.index(target)) if is_class else model.name
        if saved and saved.scores:
            text = _against_saved_scores(saved, target, name, scores)
        else:
            text = _against_threshold(thresholds[target], name, scores)
        if text:
            texts[target] = text
    if texts.keys().isdisjoint(dataset.label_names):
        return next(iter(texts.values()), None)
    first, *others = texts
    text = _("Label “{name}”: {problem}", name=first, problem=texts[first])
    rest = _("The same goes for {labels}.", labels=display.listing(others))
    return f"{text} {rest}" if others else text


def _thinned(scores: Floats) -> Floats:
    return np.append(scores[1 :: len(scores) // _MOST_SAMPLED + 1], scores[0]).astype(float)


def _against_threshold(threshold: float, model: str, scores: Floats) -> str | None:
    if not _is_foreign(threshold, _thinned(scores)):
        return None
    return _(
        "The scores of {model} range from {low} to {high}, which looks like another scale than "
        "that of its threshold, {threshold}.",
        model=model,
        low=display.brief(float(scores.min())),
        high=display.brief(float(scores.max())),
        threshold=display.brief(threshold),
    )


def _against_saved_scores(saved: Summary, target: str, model: str, scores: Floats) -> str | None:
    low, high = float(scores.min()), float(scores.max())
    (start, end), top = saved.scores[target].ends, saved.scale.top
    is_impossible = top and (low < min(-_SLACK * top, start) or high > max(top + _SLACK * top, end))
    if not (is_impossible or _differs(saved.scores[target], _thinned(scores), saved)):
        return None
    return _(
        "The scores of {model} range from {low} to {high}, which looks like another scale: "
        "its threshold was chosen on scores from {earlier_low} to {earlier_high}.",
        model=model,
        low=display.brief(low),
        high=display.brief(high),
        earlier_low=display.brief(start),
        earlier_high=display.brief(end),
    )


def _differs(earlier: Scores, scores: Floats, saved: Summary) -> bool:
    """Whether neither drift nor another mix of the classes could make the old scores into these."""
    (low, high), old, count = earlier.ends, earlier.judged, len(scores)
    parts = earlier.by_class or (old,)
    room = (high - low or max(abs(high), 1)) * 3 / math.sqrt(max(min(old.size, count), 1))
    beyond = 1 - _share_within(scores, low - room, high + room)
    if beyond > 1 / 3 and not saved.scale.top:
        return True
    if (low < 0 or high > 1) and _share_within(scores, 0, 1) == 1:  # now probabilities?
        in_unit = (float(np.ptp(part.at((0, 1)))) for part in parts)
        chance = max(0.25 if earlier.by_class else 0.6, *in_unit)
        if chance**count < _UNLIKELY:
            return True
    if count <= _FEW_ROWS:
        return False
    if not earlier.by_class:  # an older analysis, which knows only the range
        return low < 0 < float(np.ptp(scores)) < (high - low) / 50
    design = Design(np.ones(count, int))

    def distance(factor: float) -> float:
        return old.ks(Distribution.of(scores * factor, design, np.array(old.cuts)))

    # Shrunk scores fit again once they are stretched. A batch of easy negatives does not.
    gap, stretch = distance(1), max(high, -low) / (float(np.abs(scores).max()) or math.inf)
    size = min(count, old.size / 10) if saved.is_clustered else count
    is_clear = ks_p(gap, old.size, size) < _UNLIKELY
    if is_clear and stretch > 25 and min(distance(100), distance(stretch)) < gap / 2:
        return True
    # Negatives may land just where the positives were, but the positives then lie beyond all.
    strays = beyond if beyond > 3 / min(part.size for part in parts) else 0
    moved = np.quantile(scores, _QUARTILES) - np.interp(_QUARTILES, old.below, old.cuts)
    are_far_logits = -50 < low < 0 < high < 50 and np.abs(moved).min() > _FAR_IN_LOGITS
    if gap < _FAR and not are_far_logits:
        return is_clear and strays > _UNEXPLAINED and not saved.scale.top
    return is_clear and (strays > 0.01 or not _is_mixture(parts[0], parts[-1], scores, design))


def _is_mixture(first: Distribution, second: Distribution, scores: Floats, design: Design) -> bool:
    """Whether some share of positives would give those scores."""
    cuts = np.union1d(first.cuts, second.cuts)
    below = Distribution.of(scores, design, cuts).below
    for share in np.linspace(0, 1, 21):
        gap = np.abs(share * first.at(cuts) + (1 - share) * second.at(cuts) - below).max()
        size = 1 / (share**2 / first.size + (1 - share) ** 2 / second.size)
        if gap < _UNEXPLAINED or ks_p(gap, size, len(scores)) > 0.01:
            return True
    return False


def _share_within(scores: Floats, low: float, high: float) -> float:
    return float(np.mean((scores >= low) & (scores <= high)))


def _is_foreign(threshold: float, scores: Floats) -> bool:
    """Whether they are percentages for a probability's threshold, or probabilities for another."""
    if len(scores) < _FEW_ROWS / 2 or math.isinf(threshold):
        return False
    if 0 < threshold < 1:
        return _share_within(scores, 0, 100) == 1 and _share_within(scores, 0, 1) < 0.1
    return threshold != 1 and _share_within(scores, 0, 1) == 1

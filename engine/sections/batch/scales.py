"""Whether new scores are on another scale than the saved ones.

An honest batch is some mix of the saved classes, which may have drifted a little. A batch is on
another scale if no such mix fits it, and one does once a gross change is undone. One that nothing
fits, such as a worse model's, is reported as shifted and not refused.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ...base import display
from ...base.arrays import Amount, Floats
from ...base.translation import _
from ...dataset.dataset import Dataset
from ...dataset.model import Model
from ...inference.drift import Distribution
from ...metrics.scales import ScoreScale
from .summary import Scores, Summary, scores_for

_SLACK = 0.05
"""How far a probability may stray past either end."""
_MOST_SAMPLED, _FEW_ROWS = 100_000, 10
_DRIFT = 2.5
"""How far honest scores may move, in logits or a class's standard deviations."""
_GROSS_SHIFT, _GROSS_FACTOR = 3.5, 25
"""A change of scale is a shift of more such units than the first, or a factor over the second."""
_ROWS_A_CLUSTER, _TINY, _LARGEST_EXPONENT = 10, 1e-30, 690
_CHANCE, _TOLERANCE = 1.5, 0.05
"""The misfit that is forgiven: so much over the root of the sample's size, and so much at any."""
_SHARES = np.array([0, 0.01, 0.03, *np.linspace(0.1, 0.9, 9), 0.97, 0.99, 1])
"""The mixes that are tried, as the share of the rarer class."""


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
    return np.sort(scores[:: len(scores) // _MOST_SAMPLED + 1]).astype(float)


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
    earlier, top, scores = saved.scores[target], saved.scale.top, _thinned(scores)
    start, end = earlier.ends
    if top:
        is_outside = low < min(-_SLACK * top, start) or high > max(top + _SLACK * top, end)
    else:
        size = max(min(earlier.judged.size, len(scores)), 1)
        room = (end - start or max(abs(end), 1)) * (0.5 + 3 / math.sqrt(size))
        is_outside = _share_within(scores, start - room, end + room) < 2 / 3
    if not (is_outside or _is_rescaled(earlier, scores, saved)):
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


def _is_rescaled(earlier: Scores, scores: Floats, saved: Summary) -> bool:
    """Whether a gross change of the saved scores fits these sorted ones far better than drift."""
    (low, high), top = earlier.ends, saved.scale.top
    if not earlier.by_class:  # an older analysis, which knows only the range
        is_shrunk = low < 0 < np.ptp(scores) < (high - low) / 50
        is_squashed = (low < 0 or high > 1) and _share_within(scores, 0, 1) == 1
        return len(scores) > 2 * _FEW_ROWS and bool(is_shrunk or is_squashed)
    axis = _Axis(top, is_signed=low < 0 and not top)
    rare, common = sorted((earlier.by_class[0], earlier.by_class[-1]), key=lambda part: part.size)
    remix = np.abs(_SHARES - rare.size / (rare.size + common.size or 1))
    if rare.size < _FEW_ROWS < common.size:  # they show where their class lies, but not its shape
        gap = axis.quantiles(rare, 0.5) - axis.quantiles(common, 0.5)
        rare = Distribution(tuple(np.sort(axis.shifted(common.cuts, gap))), common.below, _FEW_ROWS)
    cuts = np.union1d(rare.cuts, common.cuts)
    size = len(scores) / (_ROWS_A_CLUSTER if saved.is_clustered else 1)
    misfits = partial(_misfits, (rare, common), cuts, scores, size)
    # A lone value has no shape, so some shift always fits it.
    if scores[0] == scores[-1] or misfits(cuts).min() <= _TOLERANCE:
        return False

    unit = axis.unit(rare, common) if saved.scale is ScoreScale.RAW else 1
    to_median = (axis.at(np.median(scores)) - axis.at(cuts)) / unit
    shifts = np.append(to_median, np.linspace(-_DRIFT, _DRIFT, 21))
    shifted = np.array([misfits(axis.shifted(cuts, shift * unit)) for shift in shifts])
    converted = [cuts * 100, cuts / 100]
    factor = np.abs(scores).max() / (max(high, -low) or 1)
    if factor and not 1 / _GROSS_FACTOR < factor < _GROSS_FACTOR:
        converted.append(cuts * factor)
    if axis.is_signed:
        converted.append(np.asarray(ScoreScale.LOGIT.to_probability(cuts)))

    # A new mix and a shift at once are a coincidence, which counts against either explanation.
    distances, is_likely = np.abs(shifts)[:, None], remix < 0.55
    honest = shifted[distances <= _DRIFT * (1 - 0.85 * remix)].min()
    gross = min(
        shifted[(distances > _GROSS_SHIFT * (1 + 2 * remix)) & is_likely].min(initial=math.inf),
        *(misfits(moved)[is_likely].min() for moved in converted),
    )
    return bool(honest > 2 * gross + _TOLERANCE)


def _misfits(
    classes: Sequence[Distribution], cuts: Floats, scores: Floats, size: float, moved: Floats
) -> Floats:
    """Return how badly each mix of the classes fits the sorted scores, had its cuts been so moved.

    That is the largest gap, beyond chance, between their shares of any range. It is taken as an
    angle, whose error is the same for a rare range as for a common one.
    """
    mixes, (start, end) = np.column_stack([_SHARES, 1 - _SHARES]), np.triu_indices(len(cuts), 1)
    # Between a class's own cuts, only bounds on its share below are known.
    least = mixes @ [np.r_[0, c.below][np.searchsorted(c.cuts, cuts, "right")] for c in classes]
    most = mixes @ [np.r_[c.below, 1][np.searchsorted(c.cuts, cuts)] for c in classes]
    below = scores.searchsorted(moved) / len(scores)
    shares = below[end] - below[start]
    nearest = shares.clip(least[:, end] - most[:, start], most[:, end] - least[:, start]).clip(0, 1)
    gaps = np.abs(np.arcsin(np.sqrt(shares)) - np.arcsin(np.sqrt(nearest))).max(1)
    variances = mixes**2 @ [1 / max(part.size, 1) for part in classes] + 1.5 / size
    return np.asarray(gaps - _CHANCE * np.sqrt(variances)).clip(0)


@dataclass(frozen=True)
class _Axis:
    """The line along which scores drift: their logit, their logarithm, or if signed themselves."""

    top: int | None
    is_signed: bool

    def at(self, scores: ArrayLike) -> Floats:
        if self.is_signed:
            return np.asarray(scores)
        rest = np.subtract(self.top, scores) if self.top else 1
        return np.asarray(np.log(np.maximum(scores, _TINY)) - np.log(np.maximum(rest, _TINY)))

    def shifted(self, cuts: ArrayLike, shift: Amount) -> Floats:
        """Return cuts moved along it. Those that enclose the ends of the scale stay."""
        cuts, moved = np.asarray(cuts), np.asarray(self.at(cuts) + shift)
        if self.is_signed:
            return moved
        odds = np.exp(moved.clip(max=_LARGEST_EXPONENT))
        is_inside = (cuts > 0) & (cuts < (self.top or math.inf))
        return np.where(is_inside, self.top * (odds / (1 + odds)) if self.top else odds, cuts)

    def quantiles(self, part: Distribution, *shares: float) -> Floats:
        return np.interp(shares, part.below, self.at(part.cuts))

    def unit(self, *classes: Distribution) -> float:
        """Return the wider class's standard deviation; less if it is over 1, as logits' may be."""
        spread = max(np.ptp(self.quantiles(part, 0.16, 0.84)) for part in classes) / 2
        return float(min(spread, max(1, spread / 4 * self.is_signed))) or 1


def _share_within(scores: Floats, low: float, high: float) -> float:
    return float(np.mean((scores >= low) & (scores <= high)))


def _is_foreign(threshold: float, scores: Floats) -> bool:
    """Whether they are percentages for a probability's threshold, or probabilities for another."""
    if len(scores) < _FEW_ROWS or math.isinf(threshold):
        return False
    if 0 < threshold < 1:
        return _share_within(scores, 0, 100) == 1 and _share_within(scores, 0, 1) < 0.1
    return threshold != 1 and _share_within(scores, 0, 1) == 1

"""A fitted map from scores to probabilities, small enough to be saved and copied."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats
from ..base.errors import Problem
from ..base.translation import _
from .scales import ScoreScale

Method = Literal["platt", "isotonic", "temperature", "shift"]
METHODS: tuple[Method, ...] = get_args(Method)
EDGE = 1e-15
"""The margin by which probabilities are clipped from 0 and 1, so that logits are finite."""
_HUGE = 1e290
"""A stand-in for an infinite score that still leaves room to multiply."""


@dataclass(frozen=True)
class Calibrator:
    """A map to probabilities: linear in the logit, or piecewise linear between `knots`."""

    scale: ScoreScale
    """The scale of the scores that it takes."""
    slope: float = 1.0
    """The slope in the logit; with many classes, the inverse temperature."""
    intercept: float = 0.0
    knots: tuple[float, ...] = ()
    """Ascending scores."""
    heights: tuple[float, ...] = ()
    """The probability at each knot."""
    prevalence: float | None = None
    """The assumed prevalence that it was fitted for, which its numbers already allow for."""

    def probabilities(self, scores: ArrayLike) -> Floats:
        """Return the probability of the positive class for each score. NaN stays NaN."""
        scores = np.asarray(scores, np.float64)
        if self.knots:
            interpolated = np.interp(scores, self.knots, self.heights)
            return np.where(np.isnan(scores), np.nan, interpolated)  # one knot alone would hide it
        # A flat line is flat at infinity too.
        inputs = margins(scores, self.scale) if self.slope else np.sign(scores)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(ScoreScale.LOGIT.to_probability(self.slope * inputs + self.intercept))

    def class_probabilities(self, scores: ArrayLike) -> Floats:
        """Return the softmax at this temperature, from and to shape (rows, classes)."""
        gaps = gaps_to_top(np.ascontiguousarray(scores, np.float64), self.scale)
        with np.errstate(over="ignore"):
            powers = np.exp(self.slope * gaps)
        # Sorted, or rounding would split rows that differ only in the order of their classes.
        return np.asarray(powers / np.sort(powers).sum(1, keepdims=True))


def is_sound(calibrator: Calibrator, method: Method) -> bool:
    """Whether `method` could have fitted this calibrator, which was read from a file."""
    knots, heights, prevalence = calibrator.knots, calibrator.heights, calibrator.prevalence
    return (
        all(map(math.isfinite, (calibrator.slope, calibrator.intercept, *knots)))
        and bool(knots) == (method == "isotonic")
        and len(knots) == len(heights)
        and all(low < high for low, high in pairwise(knots))
        and all(0 <= height <= 1 for height in heights)
        and sorted(heights) in (list(heights), list(reversed(heights)))
        and (prevalence is None or 0 < prevalence < 1)
        and (method != "temperature" or calibrator.slope > 0)
    )


def method_named(name: str) -> Method:
    for method in METHODS:
        if method == name:
            return method
    text = _(
        "“{name}” is no way to recalibrate. Use one of: {methods}.",
        name=name,
        methods=", ".join(METHODS),
    )
    raise Problem(text)


def gaps_to_top(scores: Floats, scale: ScoreScale) -> Floats:
    """Return each class's logit less the highest in its row: finite, and never above 0."""
    if scale in (ScoreScale.PROBABILITY, ScoreScale.PERCENT):
        scores = np.log(np.maximum(scale.to_probability(scores), EDGE))
    logits = np.clip(scores, -_HUGE, _HUGE)
    logits -= logits.max(1, keepdims=True)
    return logits


def margins(scores: Floats, scale: ScoreScale) -> Floats:
    """Return the logits of probabilities, and any other scores unchanged."""
    if scale not in (ScoreScale.PROBABILITY, ScoreScale.PERCENT):
        return scores
    probabilities = np.clip(scale.to_probability(scores), EDGE, 1 - EDGE)
    return np.asarray(ScoreScale.LOGIT.from_probability(probabilities))

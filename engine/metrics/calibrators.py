"""A fitted map from scores to probabilities, small enough to be saved and copied."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..base.arrays import Floats
from .scales import ScoreScale

Method = Literal["platt", "isotonic", "temperature", "shift"]
EDGE = 1e-15
"""How near 0 or 1 a probability is taken to be, at most, so that its logit is finite."""


@dataclass(frozen=True)
class Calibrator:
    """A straight line in the logit, or with `knots` straight lines between them."""

    scale: ScoreScale
    """Of the scores that it takes."""
    slope: float = 1.0
    """For many classes, one over the temperature."""
    intercept: float = 0.0
    knots: tuple[float, ...] = ()
    """Ascending scores."""
    heights: tuple[float, ...] = ()
    """The probability at each knot."""

    def probabilities(self, scores: Floats) -> Floats:
        if self.knots:
            return np.interp(scores, self.knots, self.heights)
        logits = self.slope * margins(scores, self.scale) + self.intercept
        return np.asarray(ScoreScale.LOGIT.to_probability(logits))

    def class_probabilities(self, scores: Floats) -> Floats:
        """From shape (rows, classes) to the same."""
        if self.scale in (ScoreScale.PROBABILITY, ScoreScale.PERCENT):
            scores = np.log(np.maximum(self.scale.to_probability(scores), EDGE))
        powers = np.exp(self.slope * (scores - scores.max(1, keepdims=True)))
        return np.asarray(powers / powers.sum(1, keepdims=True))


def margins(scores: Floats, scale: ScoreScale) -> Floats:
    """Logits of probabilities; any other score as it is."""
    if scale not in (ScoreScale.PROBABILITY, ScoreScale.PERCENT):
        return scores
    shares = np.clip(scale.to_probability(scores), EDGE, 1 - EDGE)
    return np.asarray(ScoreScale.LOGIT.from_probability(shares))

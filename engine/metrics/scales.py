"""The scale of a score: a probability, a percentage, a logit, or just a number that ranks."""

from enum import StrEnum

import numpy as np

from ..base.arrays import Amount


class ScoreScale(StrEnum):
    PROBABILITY = "probability"
    PERCENT = "percent"
    LOGIT = "logit"
    RAW = "raw"

    @property
    def top(self) -> int | None:
        """The score that stands for certainty; `None` if the scale has no end."""
        return {ScoreScale.PROBABILITY: 1, ScoreScale.PERCENT: 100}.get(self)

    def to_probability(self, scores: Amount) -> Amount:
        if self is ScoreScale.LOGIT:
            return np.exp(-np.logaddexp(0, np.negative(scores)))
        return scores / 100 if self is ScoreScale.PERCENT else scores

    def from_probability(self, probabilities: Amount) -> Amount:
        if self is ScoreScale.LOGIT:
            shares = np.clip(probabilities, 0, 1)
            with np.errstate(divide="ignore"):
                return np.log(shares) - np.log1p(-shares)
        # Rounded, or 0.07 would be just over 7.
        return np.round(probabilities * 100, 12) if self is ScoreScale.PERCENT else probabilities

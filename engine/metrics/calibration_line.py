"""The calibration slope and intercept: logistic regressions of the outcome on logit(p).

Probabilities of exactly 0 or 1 have no logit, and are left out of both.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .cases import Cases
from .logistic import ClassRows, fit_logistic, log_loss
from .scales import ScoreScale

_MAX_CONDITION_NUMBER = 1e13
"""Well short of where the pseudo-inverse drops a direction, and so gives it no variance."""


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """A logistic regression on logit(p), with a free slope or with the slope fixed at 1."""

    slope: float
    intercept: float
    value: float
    """The slope if it is free, or else the intercept."""
    leverage: Floats
    """Its row of the inverse information: a line in logit(p), which weighs a residual."""

    def influence(self, cases: Cases) -> Floats:
        """Return each case's influence on `value`, per unit of its share."""
        fitted = ScoreScale.LOGIT.to_probability(self.slope * cases.logits + self.intercept)
        leverage = np.polyval(self.leverage, cases.logits)
        return np.where(cases.is_certain, 0, (cases.is_positive - fitted) * leverage)

    def expected_variance(self, cases: Cases) -> float:
        """Return the variance of `value` if the line is true, whichever outcomes were seen."""
        fitted = ScoreScale.LOGIT.to_probability(self.slope * cases.logits + self.intercept)
        squares = (
            fitted * (1 - fitted) * (cases.shares * np.polyval(self.leverage, cases.logits)) ** 2
        )
        return float(squares[~cases.is_certain].sum())


def fit_line(cases: Cases, has_slope: bool) -> LogisticFit | None:
    """Fit the calibration slope, or else the intercept alone, by maximum likelihood.

    Return `None` if no finite fit is best: with one class, or for a slope with separable classes.
    """
    used = ~cases.is_certain & (cases.shares > 0)
    logits, is_positive, shares = cases.logits[used], cases.is_positive[used], cases.shares[used]
    positives, negatives = logits[is_positive], logits[~is_positive]
    if not (len(positives) and len(negatives)):
        return None
    if has_slope and (positives.min() >= negatives.max() or positives.max() <= negatives.min()):
        return None
    high, low = shares[is_positive], shares[~is_positive]
    sides = [
        ClassRows(positives, high / high.mean(), high.sum(), 0),
        ClassRows(negatives, low / low.mean(), 0, low.sum()),
    ]
    slope = 0.0 if has_slope else 1.0
    start = np.array(
        [slope, np.log(high.sum() / low.sum()) - slope * np.average(logits, weights=shares)]
    )
    line = fit_logistic(sides, start, has_slope=has_slope)
    information, free = log_loss(sides, line, has_slope)[2], 0 if has_slope else 1
    if not np.linalg.cond(information[free:, free:]) < _MAX_CONDITION_NUMBER:
        return None
    return LogisticFit(line[0], line[1], float(line[free]), np.linalg.pinv(information)[free])

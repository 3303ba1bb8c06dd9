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
_MAX_LEVERAGE = 0.75
"""Fay and Graubard's bound, which keeps one cluster from making the variance infinite."""


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """A logistic regression on logit(p), with a free slope or with the slope fixed at 1."""

    slope: float
    intercept: float
    value: float
    """The slope if it is free, or else the intercept."""
    gradient: Floats
    """Its row of the inverse information: a line in logit(p), which weighs a residual."""
    inverse_information: Floats

    def influence(self, cases: Cases) -> Floats:
        """Return each case's influence on `value`, per unit of its share."""
        residuals = cases.is_positive - self._fitted(cases)
        return np.where(cases.is_certain, 0, residuals * np.polyval(self.gradient, cases.logits))

    def variance(self, cases: Cases) -> float:
        """Return the sandwich variance of `value`, allowing for leverage."""
        fitted = self._fitted(cases)
        information = np.where(cases.is_certain, 0, cases.shares * fitted * (1 - fitted))
        (of_slope, shared), (_shared, of_intercept) = self.inverse_information
        hat = information * np.polyval([of_slope, 2 * shared, of_intercept], cases.logits)
        # A case or cluster pulls the line toward itself, which shrinks its residual.
        clusters = cases.clusters
        leverage = hat / cases.counts if clusters is None else np.bincount(clusters, hat)[clusters]
        influence = self.influence(cases) / (1 - np.minimum(leverage, _MAX_LEVERAGE))
        return cases.variance_of_mean(influence)[0]

    def expected_variance(self, cases: Cases) -> float:
        """Return the variance of `value` if the line is true, whichever outcomes were seen."""
        fitted = self._fitted(cases)
        pulls = cases.shares * np.polyval(self.gradient, cases.logits)
        return float((fitted * (1 - fitted) * pulls**2 / cases.counts)[~cases.is_certain].sum())

    def _fitted(self, cases: Cases) -> Floats:
        logits = self.slope * cases.logits + self.intercept
        return np.asarray(ScoreScale.LOGIT.to_probability(logits))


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
    inverse = np.linalg.pinv(information).astype(float)
    return LogisticFit(line[0], line[1], float(line[free]), inverse[free], inverse)

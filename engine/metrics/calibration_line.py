"""The calibration slope and intercept: logistic regressions of the outcome on logit(p).

Probabilities of exactly 0 or 1 have no logit, and are left out of both.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .cases import Cases

_MAX_ITERATIONS = 100
_TOLERANCE = 1e-9
_MAX_CONDITION_NUMBER = 1e13
"""Well short of where the pseudo-inverse drops a direction, and so gives it no variance."""


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """A logistic regression on logit(p), with a free slope or with the slope fixed at 1."""

    coefficients: Floats
    """The intercept, and then any slope."""
    inverse_information: Floats

    @property
    def value(self) -> float:
        """The slope if it is free, or else the intercept."""
        return float(self.coefficients[-1])

    def influence(self, cases: Cases) -> Floats:
        """Return each case's influence on `value`, per unit of its share."""
        fitted = _logistic(_linear_predictor(self.coefficients, cases.logits))
        leverage = np.polyval(self.inverse_information[-1, ::-1], cases.logits)
        return np.where(cases.is_certain, 0, (cases.is_positive - fitted) * leverage)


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
    log_odds = np.log(shares[is_positive].sum() / shares[~is_positive].sum())
    if has_slope:
        design, coefficients = np.stack((np.ones(len(logits)), logits)), np.array([log_odds, 0.0])
    else:
        design = np.ones((1, len(logits)))
        coefficients = np.array([log_odds - np.average(logits, weights=shares)])
    signs = np.where(is_positive, -1.0, 1.0)

    def loss(trial: Floats) -> float:
        return float((shares * np.logaddexp(0, signs * _linear_predictor(trial, logits))).sum())

    best_loss = loss(coefficients)
    for _step in range(_MAX_ITERATIONS):  # Newton's, halved until each is downhill
        predictor = _linear_predictor(coefficients, logits)
        fitted = _logistic(predictor)
        information = np.einsum("ai,bi", design * (shares * fitted * _logistic(-predictor)), design)
        inverse = np.linalg.pinv(information)
        step = inverse @ np.einsum("ai,i", design, shares * (is_positive - fitted))
        if abs(step).max() < _TOLERANCE * (1 + abs(coefficients).max()):
            is_determined = np.linalg.cond(information) < _MAX_CONDITION_NUMBER
            return LogisticFit(coefficients + step, inverse) if is_determined else None
        while (trial_loss := loss(coefficients + step)) > best_loss * (1 + 1e-12):
            step /= 2
        coefficients, best_loss = coefficients + step, trial_loss
    return None


def _linear_predictor(coefficients: Floats, logits: Floats) -> Floats:
    slope = coefficients[1] if len(coefficients) > 1 else 1.0
    return np.asarray(coefficients[0] + slope * logits)


def _logistic(predictor: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(predictor, -700))))

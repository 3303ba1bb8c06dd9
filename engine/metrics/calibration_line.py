"""The calibration slope and intercept: logistic regressions of the outcome on logit(p).

Probabilities of exactly 0 or 1 have no logit, and are left out of both.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from .cases import Cases

_MOST_STEPS = 100
_SETTLED = 1e-9
_WORST_CONDITION = 1e13
"""Well short of where the pseudo-inverse drops a direction, and so gives it no variance."""


@dataclass(frozen=True, eq=False)
class Line:
    """With a free slope it has an intercept too; otherwise its slope is held at 1."""

    coefficients: Floats
    """The intercept, and then any slope."""
    inverse_information: Floats

    @property
    def value(self) -> float:
        """The slope if it is free, or else the intercept."""
        return float(self.coefficients[-1])

    def influence(self, cases: Cases) -> Floats:
        """How far each case pulls `value`, for each unit of its share."""
        residuals = cases.is_positive - _logistic(_heights(self.coefficients, cases.logits))
        leverage = np.polyval(self.inverse_information[-1, ::-1], cases.logits)
        return np.where(cases.is_certain, 0, residuals * leverage)


def fit_line(cases: Cases, has_slope: bool) -> Line | None:
    """`None` where no finite line fits best: with one class, or a slope for two that lie apart."""
    used = ~cases.is_certain & (cases.shares > 0)
    logits, is_positive, shares = cases.logits[used], cases.is_positive[used], cases.shares[used]
    high, low = logits[is_positive], logits[~is_positive]
    if not (len(high) and len(low)):
        return None
    if has_slope and (high.min() >= low.max() or high.max() <= low.min()):
        return None
    log_odds = np.log(shares[is_positive].sum() / shares[~is_positive].sum())
    if has_slope:
        terms, coefficients = np.stack((np.ones(len(logits)), logits)), np.array([log_odds, 0.0])
    else:
        terms = np.ones((1, len(logits)))
        coefficients = np.array([log_odds - np.average(logits, weights=shares)])
    signs = np.where(is_positive, -1.0, 1.0)

    def loss(trial: Floats) -> float:
        return float((shares * np.logaddexp(0, signs * _heights(trial, logits))).sum())

    least = loss(coefficients)
    for _step in range(_MOST_STEPS):  # Newton's, halved until each is downhill
        heights = _heights(coefficients, logits)
        fitted = _logistic(heights)
        information = np.einsum("ai,bi", terms * (shares * fitted * _logistic(-heights)), terms)
        inverse = np.linalg.pinv(information)
        step = inverse @ np.einsum("ai,i", terms, shares * (is_positive - fitted))
        if abs(step).max() < _SETTLED * (1 + abs(coefficients).max()):
            is_determined = np.linalg.cond(information) < _WORST_CONDITION
            return Line(coefficients + step, inverse) if is_determined else None
        while (reached := loss(coefficients + step)) > least * (1 + 1e-12):
            step /= 2
        coefficients, least = coefficients + step, reached
    return None


def _heights(coefficients: Floats, logits: Floats) -> Floats:
    slope = coefficients[1] if len(coefficients) > 1 else 1.0
    return np.asarray(coefficients[0] + slope * logits)


def _logistic(heights: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(heights, -700))))

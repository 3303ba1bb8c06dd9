"""Logistic regression on one input, for Platt scaling and for the calibration line."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.progress import Progress, silent
from ..base.translation import _

_BATCH = 1 << 15
WARM_START_ROWS = 50_000
_MAX_ITERATIONS = 100
_MAX_STEP = 4
"""The longest Newton step in logits, on top of the size of the coefficients so far."""


class ClassRows(NamedTuple):
    """One class's rows in a logistic fit, where each counts partly for either outcome."""

    inputs: Floats
    weights: Floats | None
    """The sample weights, relative to their mean."""
    as_positive: float
    as_negative: float
    """The weight that the whole class gives to each outcome, under Platt's soft targets."""

    def subset(self, members: Mask) -> "list[ClassRows]":
        """Return a list of just those rows, which is empty if they have no weight."""
        if members.all():
            return [self]
        weights = None if self.weights is None else self.weights[members]
        share = float(members.sum() if weights is None else weights.sum()) / len(members)
        if not share:
            return []
        weights = None if weights is None else weights / weights.mean()
        shares = share * self.as_positive, share * self.as_negative
        return [ClassRows(self.inputs[members], weights, *shares)]

    def subsampled(self) -> "ClassRows":
        every = slice(None, None, 1 + len(self.inputs) // WARM_START_ROWS)
        weights = None if self.weights is None else self.weights[every] / self.weights[every].mean()
        return self._replace(inputs=self.inputs[every], weights=weights)


def fit_logistic(
    sides: list[ClassRows],
    coefficients: Floats,
    progress: Progress = silent,
    has_slope: bool = True,
) -> Floats:
    """Return the slope and intercept with the least log loss, by a damped Newton's method.

    Without `has_slope`, the slope stays as it is given.
    """
    loss, gradient, hessian = log_loss(sides, coefficients, has_slope)
    for _step in range(_MAX_ITERATIONS):
        progress(_("Recalibrating"), None)
        # Scaled to a unit diagonal, or one outlier would make the slope's part look like zero.
        units = np.sqrt(np.maximum(hessian.diagonal(), 1e-300))
        step = np.linalg.lstsq(hessian / np.outer(units, units), gradient / units)[0] / units
        if gradient @ step < 1e-13 * loss:
            return np.asarray(coefficients - step)
        # A long step can lower the loss and yet make a rare class so certain that no curvature
        # is left to lead back.
        step /= max(1, abs(step).max() / (_MAX_STEP + abs(coefficients).max()))
        for _halving in range(60):
            trial = log_loss(sides, coefficients - step, has_slope)
            if trial[0] < loss:
                break
            step /= 2
        else:
            break
        coefficients, (loss, gradient, hessian) = coefficients - step, trial
    return coefficients


def log_loss(
    sides: list[ClassRows], coefficients: Floats, has_slope: bool
) -> tuple[float, Floats, Floats]:
    """Compute the log loss, with its gradient and Hessian by slope and intercept."""
    sums = np.zeros(6)
    for inputs, weights, as_positive, as_negative in sides:
        class_weight = as_positive + as_negative
        target = as_positive / class_weight
        for start in range(0, len(inputs), _BATCH):
            batch = slice(start, start + _BATCH)
            weight = class_weight / len(inputs) * (1 if weights is None else weights[batch])
            logits = coefficients[0] * inputs[batch] + coefficients[1]
            x = inputs[batch] if has_slope else 0
            softplus = np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits)))
            residual = weight * (np.exp(logits - softplus) - target)
            curvature = weight * np.exp(logits - 2 * softplus)
            terms = (
                weight * (softplus - target * logits),
                residual * x,
                residual,
                curvature * x * x,
                curvature * x,
                curvature,
            )
            sums += [term.sum() for term in terms]
    return float(sums[0]), sums[1:3], sums[[3, 4, 4, 5]].reshape(2, 2)

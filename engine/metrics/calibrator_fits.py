"""Platt scaling, isotonic regression and prior shift. Both classes must have rows."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.progress import Progress, silent
from ..base.translation import _
from .calibrators import Calibrator, margins
from .ranking import Ranking
from .scales import ScoreScale
from .sorted_scores import SortedScores

_BATCH = 1 << 15
_WARM_START_ROWS = 50_000
_MAX_ITERATIONS = 100
_MAX_STEP = 4
"""The longest Newton step in logits, on top of the size of the coefficients so far."""
_OUTLIER_DISTANCE = 5
"""The distance from the centre past which a margin is an outlier, in robust ranges."""
_MAX_LEVELS = 1000
"""The most steps in an isotonic fit. Ten million cases give fewer; only large counts give more."""
_AS_ZERO = 1e-290
"""Scores nearer to zero than this become zero, or a slope between knots would overflow."""


class _ClassRows(NamedTuple):
    """One class's rows in a logistic fit, where each counts partly for either outcome."""

    inputs: Floats
    weights: Floats | None
    """The sample weights, relative to their mean."""
    as_positive: float
    as_negative: float
    """The weight that the whole class gives to each outcome, under Platt's soft targets."""

    def subset(self, members: Mask) -> "list[_ClassRows]":
        """Return a list of just those rows, which is empty if they have no weight."""
        if members.all():
            return [self]
        weights = None if self.weights is None else self.weights[members]
        share = float(members.sum() if weights is None else weights.sum()) / len(members)
        if not share:
            return []
        weights = None if weights is None else weights / weights.mean()
        shares = share * self.as_positive, share * self.as_negative
        return [_ClassRows(self.inputs[members], weights, *shares)]

    def subsampled(self) -> "_ClassRows":
        every = slice(None, None, 1 + len(self.inputs) // _WARM_START_ROWS)
        weights = None if self.weights is None else self.weights[every] / self.weights[every].mean()
        return self._replace(inputs=self.inputs[every], weights=weights)


def shift(ranking: Ranking, prevalence: float) -> Calibrator:
    """Fit a prior shift: the logit offset that takes the rows' prevalence to `prevalence`."""
    log_odds = math.log(ranking.positives.total) - math.log(ranking.negatives.total)
    intercept = math.log(prevalence) - math.log1p(-prevalence) - log_odds
    return Calibrator(_scale(ranking), intercept=intercept, prevalence=prevalence)


def platt(
    ranking: Ranking, prevalence: float | None = None, progress: Progress = silent
) -> Calibrator:
    """Fit Platt scaling: logistic regression on the margin, with soft targets for separable rows.

    An infinite margin says nothing of a slope, and is left out.
    """
    sides = _class_rows(ranking, prevalence)
    positives, negatives = np.multiply(ranking.class_sizes, _case_weights(ranking, prevalence))
    flat = Calibrator(_scale(ranking), 0.0, math.log(positives / negatives), prevalence=prevalence)
    if len(sides) < 2:
        return flat
    centre, width = _centre_and_width(sides)
    if not width:
        return flat
    with np.errstate(over="ignore"):
        sides = [
            side._replace(inputs=np.clip((side.inputs / 2 - centre / 2) / width, -1e100, 1e100))
            for side in sides
        ]
    inliers, outliers = _split_outliers(sides, ranking.sign)
    coefficients = np.array([0.0, flat.intercept])
    if outliers or sum(len(side.inputs) for side in inliers) > 4 * _WARM_START_ROWS:
        subsamples = [side.subsampled() for side in inliers]
        coefficients = _minimise_loss(subsamples, coefficients, progress)
    scaled_slope, centre_logit = _minimise_loss(inliers + outliers, coefficients, progress).tolist()
    slope = scaled_slope / 2 / width
    if not math.isfinite(slope):
        return flat
    return replace(flat, slope=slope, intercept=centre_logit - slope * centre)


def _class_rows(ranking: Ranking, prevalence: float | None) -> list[_ClassRows]:
    """Return the positives and then the negatives, leaving out infinite margins."""
    positive_case, negative_case = _case_weights(ranking, prevalence)
    positives, negatives = ranking.class_sizes
    targets = (positives + 1) / (positives + 2), 1 / (negatives + 2)
    sides = []
    for side, cases, target in zip(ranking.sides, ranking.class_sizes, targets, strict=True):
        inputs = margins(ranking.sign * side.scores, _scale(ranking))
        weights = None if side.running is None else np.diff(side.running) / side.total * len(inputs)
        shares = cases * target * positive_case, cases * (1 - target) * negative_case
        sides += _ClassRows(inputs, weights, *shares).subset(np.isfinite(inputs))
    return sides


def _centre_and_width(sides: list[_ClassRows]) -> tuple[float, float]:
    """Return a robust centre and half-range of the margins, so that their unit does not matter."""
    middle = sum(float(side.inputs[len(side.inputs) // 2]) / 2 for side in sides)
    for tail in (0.05, 0):
        skipped = [(side.inputs, int(tail * len(side.inputs))) for side in sides]
        ends = [float(inputs[end]) for inputs, rows in skipped for end in (rows, -1 - rows)]
        if width := max(ends) / 2 - min(ends) / 2:
            break
    return middle, width


def _split_outliers(
    sides: list[_ClassRows], sign: int
) -> tuple[list[_ClassRows], list[_ClassRows]]:
    """Split off outliers on their own class's side, such as -9999, and give them hard targets.

    Platt's targets would have such a row be a little wrong, and at that distance one would be
    enough to flatten the line.
    """
    positives, negatives = sides
    is_high = sign * positives.inputs > _OUTLIER_DISTANCE
    is_low = sign * negatives.inputs < -_OUTLIER_DISTANCE
    return (
        positives.subset(~is_high) + negatives.subset(~is_low),
        [side._replace(as_negative=0) for side in positives.subset(is_high)]
        + [side._replace(as_positive=0) for side in negatives.subset(is_low)],
    )


def _minimise_loss(sides: list[_ClassRows], coefficients: Floats, progress: Progress) -> Floats:
    """Return the slope and intercept with the least log loss, by a damped Newton's method."""
    loss, gradient, hessian = _loss(sides, coefficients)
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
            trial = _loss(sides, coefficients - step)
            if trial[0] < loss:
                break
            step /= 2
        else:
            break
        coefficients, (loss, gradient, hessian) = coefficients - step, trial
    return coefficients


def _loss(sides: list[_ClassRows], coefficients: Floats) -> tuple[float, Floats, Floats]:
    """Compute the log loss, with its gradient and Hessian by slope and intercept."""
    sums = np.zeros(6)
    for inputs, weights, as_positive, as_negative in sides:
        class_weight = as_positive + as_negative
        target = as_positive / class_weight
        for start in range(0, len(inputs), _BATCH):
            batch = slice(start, start + _BATCH)
            x = inputs[batch]
            weight = class_weight / len(inputs) * (1 if weights is None else weights[batch])
            logits = coefficients[0] * x + coefficients[1]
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


def isotonic(ranking: Ranking, prevalence: float | None = None) -> Calibrator:
    """Fit isotonic regression: rising steps, joined by straight lines and flat beyond the ends.

    A step at 0 or 1 would be a certainty that no sample can give, and one new case against it
    would make the log loss infinite. So such a step gets half a case of each class, as under
    Jeffreys's prior, but never passes the next step.
    """
    ranking = _with_finite_scores(ranking)
    lows, highs, positives, negatives = _levels(ranking)
    positive_cases, negative_cases = ranking.class_sizes
    positives = positives / ranking.positives.total * positive_cases
    negatives = negatives / ranking.negatives.total * negative_cases
    is_pure = (positives == 0) | (negatives == 0)
    odds = (positives + is_pure / 2) / (negatives + is_pure / 2)
    if is_pure[0]:
        odds[0] = min(odds[:2])
    positive_case, negative_case = _case_weights(ranking, prevalence)
    odds = np.maximum.accumulate(odds) * (positive_case / negative_case)
    cuts, first = np.unique(np.column_stack((lows, highs)), return_index=True)
    heights = (odds / (1 + odds))[first // 2]
    sign = ranking.sign
    return Calibrator(
        _scale(ranking),
        knots=tuple((sign * cuts[::sign] + 0.0).tolist()),
        heights=tuple(heights[::sign].tolist()),
        prevalence=prevalence,
    )


def _levels(ranking: Ranking) -> tuple[Floats, Floats, Floats, Floats]:
    """Return each isotonic step's lowest and highest cut, and its weight of each class.

    Weighing one class more moves no step, so these hold at any prevalence.
    """
    from scipy.optimize import isotonic_regression

    # The negatives between two cuts that hold positives always share a step, so they go as one.
    cuts, positives_below, negatives_below, negatives_up_to = ranking.steps
    positives = np.zeros(2 * len(cuts) + 1)
    positives[1::2] = np.diff(positives_below)
    cumulative = np.column_stack((negatives_below, negatives_up_to)).ravel()
    negatives = np.diff(cumulative, prepend=0, append=ranking.negatives.total)
    indices = np.flatnonzero(positives + negatives)
    positives, negatives = positives[indices], negatives[indices]
    weights = positives + negatives
    edges = isotonic_regression(positives / weights, weights=weights).blocks
    if len(edges) > _MAX_LEVELS + 1:
        edges = edges[np.linspace(0, len(edges) - 1, _MAX_LEVELS + 1).round().astype(int)]
    first, last = indices[edges[:-1]], indices[edges[1:] - 1]
    scores, around = ranking.negatives.scores, np.concatenate(([-np.inf], cuts, [np.inf]))
    under = scores.take(scores.searchsorted(around[last // 2 + 1]) - 1, mode="clip")
    return (
        # Only the lowest step can start with negatives alone.
        np.where(first % 2, around[first // 2 + 1], ranking.extent[0]),
        np.where(last % 2, around[last // 2 + 1], under),
        np.add.reduceat(positives, edges[:-1]),
        np.add.reduceat(negatives, edges[:-1]),
    )


def _with_finite_scores(ranking: Ranking) -> Ranking:
    """Clip infinite scores to the finite extremes, as using the fit will."""
    finite = [side.scores[np.isfinite(side.scores)] for side in ranking.sides]
    ends = [float(scores[end]) for scores in finite if len(scores) for end in (0, -1)] or [0.0]

    def bounded(side: SortedScores) -> SortedScores:
        scores = np.clip(side.scores, min(ends), max(ends))
        scores[slice(*scores.searchsorted([-_AS_ZERO, _AS_ZERO]))] = 0
        return replace(side, scores=scores)

    positives, negatives = map(bounded, ranking.sides)
    return replace(ranking, positives=positives, negatives=negatives)


def _case_weights(ranking: Ranking, prevalence: float | None) -> tuple[float, float]:
    """Return the share of the population that one positive stands for, and one negative."""
    positives, negatives = ranking.class_sizes
    if prevalence is not None:
        return prevalence / positives, (1 - prevalence) / negatives
    shares = [side.total / ranking.total for side in ranking.sides]
    return shares[0] / positives, shares[1] / negatives


def _scale(ranking: Ranking) -> ScoreScale:
    return ranking.scale or (ScoreScale.PROBABILITY if ranking.is_probability else ScoreScale.RAW)

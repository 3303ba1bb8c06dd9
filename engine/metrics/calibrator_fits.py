"""Platt scaling, isotonic regression and prior shift. Both classes must have rows."""

import math
from dataclasses import replace

import numpy as np

from ..base.progress import Progress, silent
from .calibrators import Calibrator, margins
from .isotonic import isotonic_runs
from .logistic import WARM_START_ROWS, ClassRows, fit_logistic
from .ranking import Ranking
from .scales import ScoreScale
from .sorted_scores import SortedScores

_OUTLIER_DISTANCE = 5
"""The distance from the centre past which a margin is an outlier, in robust ranges."""
_MAX_LEVELS = 1000
"""The most steps in an isotonic fit. Ten million cases give fewer; only large counts give more."""
_AS_ZERO = 1e-290
"""Scores nearer to zero than this become zero, or a slope between knots would overflow."""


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
    if outliers or sum(len(side.inputs) for side in inliers) > 4 * WARM_START_ROWS:
        subsamples = [side.subsampled() for side in inliers]
        coefficients = fit_logistic(subsamples, coefficients, progress)
    scaled_slope, centre_logit = fit_logistic(inliers + outliers, coefficients, progress).tolist()
    slope = scaled_slope / 2 / width
    if not math.isfinite(slope):
        return flat
    return replace(flat, slope=slope, intercept=centre_logit - slope * centre)


def _class_rows(ranking: Ranking, prevalence: float | None) -> list[ClassRows]:
    """Return the positives and then the negatives, leaving out infinite margins."""
    positive_case, negative_case = _case_weights(ranking, prevalence)
    positives, negatives = ranking.class_sizes
    targets = (positives + 1) / (positives + 2), 1 / (negatives + 2)
    sides = []
    for side, cases, target in zip(ranking.sides, ranking.class_sizes, targets, strict=True):
        inputs = margins(ranking.sign * side.scores, _scale(ranking))
        weights = None if side.running is None else np.diff(side.running) / side.total * len(inputs)
        shares = cases * target * positive_case, cases * (1 - target) * negative_case
        sides += ClassRows(inputs, weights, *shares).subset(np.isfinite(inputs))
    return sides


def _centre_and_width(sides: list[ClassRows]) -> tuple[float, float]:
    """Return a robust centre and half-range of the margins, so that their unit does not matter."""
    middle = sum(float(side.inputs[len(side.inputs) // 2]) / 2 for side in sides)
    for tail in (0.05, 0):
        skipped = [(side.inputs, int(tail * len(side.inputs))) for side in sides]
        ends = [float(inputs[end]) for inputs, rows in skipped for end in (rows, -1 - rows)]
        if width := max(ends) / 2 - min(ends) / 2:
            break
    return middle, width


def _split_outliers(sides: list[ClassRows], sign: int) -> tuple[list[ClassRows], list[ClassRows]]:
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


def isotonic(ranking: Ranking, prevalence: float | None = None) -> Calibrator:
    """Fit isotonic regression: rising steps, joined by straight lines and flat beyond the ends.

    A step at 0 or 1 would be a certainty that no sample can give, and one new case against it
    would make the log loss infinite. So such a step gets half a case of each class, as under
    Jeffreys's prior, but never passes the next step.
    """
    ranking = _with_finite_scores(ranking)
    lows, highs, positives, negatives = isotonic_runs(ranking)
    edges = np.linspace(0, len(lows), min(len(lows), _MAX_LEVELS) + 1).round().astype(int)
    lows, highs = lows[edges[:-1]], highs[edges[1:] - 1]
    positives, negatives = np.add.reduceat([positives, negatives], edges[:-1], axis=1)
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

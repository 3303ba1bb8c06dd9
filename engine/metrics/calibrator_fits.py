"""Fitting a calibrator to one class against the rest. Both classes must have rows."""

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
_ENOUGH_FOR_A_START = 50_000
_MOST_STEPS = 100
_LONGEST_STEP = 4
"""In logits, on top of the size of the line so far."""
_FAR_OUT = 5
"""From the middle of the margins, in times the range that holds most of them."""
_MOST_LEVELS = 1000
"""Of an isotonic fit. Ten million single cases give fewer; only large counts give more."""
_AS_ZERO = 1e-290
"""Between knots that are nearer to zero than this, a line's slope would overflow."""


class _Side(NamedTuple):
    """One class's rows in a logistic fit, where each counts partly for either outcome."""

    along: Floats
    weights: Floats | None
    """Relative to their mean."""
    as_positive: float
    as_negative: float
    """How much the whole class counts for each."""

    def part(self, members: Mask) -> "list[_Side]":
        """Those rows, or nothing if they have no weight."""
        if members.all():
            return [self]
        weights = None if self.weights is None else self.weights[members]
        share = float(members.sum() if weights is None else weights.sum()) / len(members)
        if not share:
            return []
        weights = None if weights is None else weights / weights.mean()
        shares = share * self.as_positive, share * self.as_negative
        return [_Side(self.along[members], weights, *shares)]

    def thinned(self) -> "_Side":
        every = slice(None, None, 1 + len(self.along) // _ENOUGH_FOR_A_START)
        weights = None if self.weights is None else self.weights[every] / self.weights[every].mean()
        return self._replace(along=self.along[every], weights=weights)


def shift(ranking: Ranking, prevalence: float) -> Calibrator:
    """Adds to every logit what takes the rows' own prevalence to that one."""
    own = math.log(ranking.positives.total) - math.log(ranking.negatives.total)
    intercept = math.log(prevalence) - math.log1p(-prevalence) - own
    return Calibrator(_scale(ranking), intercept=intercept, prevalence=prevalence)


def platt(
    ranking: Ranking, prevalence: float | None = None, progress: Progress = silent
) -> Calibrator:
    """Logistic regression on the margin, with Platt's targets, so separable rows have a fit.

    An infinite margin says nothing of a slope, and is left out.
    """
    sides = _sides(ranking, prevalence)
    positives, negatives = np.multiply(ranking.class_sizes, _case_weights(ranking, prevalence))
    flat = Calibrator(_scale(ranking), 0.0, math.log(positives / negatives), prevalence=prevalence)
    if len(sides) < 2:
        return flat
    centre, width = _middle_and_width(sides)
    if not width:
        return flat
    with np.errstate(over="ignore"):
        sides = [
            side._replace(along=np.clip((side.along / 2 - centre / 2) / width, -1e100, 1e100))
            for side in sides
        ]
    tame, wild = _set_apart(sides, ranking.sign)
    line = np.array([0.0, flat.intercept])
    if wild or sum(len(side.along) for side in tame) > 4 * _ENOUGH_FOR_A_START:
        line = _best_line([side.thinned() for side in tame], line, progress)
    steepness, height = _best_line(tame + wild, line, progress).tolist()
    slope = steepness / 2 / width
    if not math.isfinite(slope):
        return flat
    return replace(flat, slope=slope, intercept=height - slope * centre)


def _sides(ranking: Ranking, prevalence: float | None) -> list[_Side]:
    """The positives and the negatives, if they have any finite margin."""
    positive_case, negative_case = _case_weights(ranking, prevalence)
    positives, negatives = ranking.class_sizes
    targets = (positives + 1) / (positives + 2), 1 / (negatives + 2)
    sides = []
    for side, cases, target in zip(ranking.sides, ranking.class_sizes, targets, strict=True):
        along = margins(ranking.sign * side.scores, _scale(ranking))
        weights = None if side.running is None else np.diff(side.running) / side.total * len(along)
        shares = cases * target * positive_case, cases * (1 - target) * negative_case
        sides += _Side(along, weights, *shares).part(np.isfinite(along))
    return sides


def _middle_and_width(sides: list[_Side]) -> tuple[float, float]:
    """So that the fit is the same in any unit. The width is half the range of most margins."""
    middle = sum(float(side.along[len(side.along) // 2]) / 2 for side in sides)
    for tail in (0.05, 0):
        skipped = [(side.along, int(tail * len(side.along))) for side in sides]
        ends = [float(along[end]) for along, rows in skipped for end in (rows, -1 - rows)]
        if width := max(ends) / 2 - min(ends) / 2:
            break
    return middle, width


def _set_apart(sides: list[_Side], sign: int) -> tuple[list[_Side], list[_Side]]:
    """Margins far out on their own class's side, such as a code of -9999, count for it alone.

    Platt's targets would have such a row be a little wrong, and at that distance one would be
    enough to flatten the line.
    """
    positives, negatives = sides
    is_high, is_low = sign * positives.along > _FAR_OUT, sign * negatives.along < -_FAR_OUT
    return (
        positives.part(~is_high) + negatives.part(~is_low),
        [side._replace(as_negative=0) for side in positives.part(is_high)]
        + [side._replace(as_positive=0) for side in negatives.part(is_low)],
    )


def _best_line(sides: list[_Side], line: Floats, progress: Progress) -> Floats:
    """By Newton's method, with shorter steps wherever a whole one would do harm."""
    loss, gradient, curvature = _loss(sides, line)
    for _step in range(_MOST_STEPS):
        progress(_("Recalibrating"), None)
        # Scaled to a unit diagonal, or one wild score would make the slope's part look like zero.
        units = np.sqrt(np.maximum(curvature.diagonal(), 1e-300))
        step = np.linalg.lstsq(curvature / np.outer(units, units), gradient / units)[0] / units
        if gradient @ step < 1e-13 * loss:
            return np.asarray(line - step)
        # A long step can lower the loss and yet make a rare class so certain that no curvature
        # is left to lead back.
        step /= max(1, abs(step).max() / (_LONGEST_STEP + abs(line).max()))
        for _halving in range(60):
            tried = _loss(sides, line - step)
            if tried[0] < loss:
                break
            step /= 2
        else:
            break
        line, (loss, gradient, curvature) = line - step, tried
    return line


def _loss(sides: list[_Side], line: Floats) -> tuple[float, Floats, Floats]:
    """The log loss, with its first and second derivatives by slope and by intercept."""
    sums = np.zeros(6)
    for along, weights, as_positive, as_negative in sides:
        both = as_positive + as_negative
        target = as_positive / both
        for start in range(0, len(along), _BATCH):
            x = along[start : start + _BATCH]
            weight = both / len(along) * (1 if weights is None else weights[start : start + _BATCH])
            logits = line[0] * x + line[1]
            softplus = np.maximum(logits, 0) + np.log1p(np.exp(-abs(logits)))
            gap = weight * (np.exp(logits - softplus) - target)
            bend = weight * np.exp(logits - 2 * softplus)
            terms = (
                weight * (softplus - target * logits),
                gap * x,
                gap,
                bend * x * x,
                bend * x,
                bend,
            )
            sums += [term.sum() for term in terms]
    return float(sums[0]), sums[1:3], sums[[3, 4, 4, 5]].reshape(2, 2)


def isotonic(ranking: Ranking, prevalence: float | None = None) -> Calibrator:
    """The best rising steps, joined by straight lines and level beyond the ends.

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
    """For each step of the fit, its lowest and highest cut and its weight of each class.

    Weighing one class more moves no step, so these hold at any prevalence.
    """
    from scipy.optimize import isotonic_regression

    # The negatives between two cuts that hold positives always share a step, so they go as one.
    cuts, positives_below, negatives_below, negatives_up_to = ranking.steps
    positives = np.zeros(2 * len(cuts) + 1)
    positives[1::2] = np.diff(positives_below)
    reached = np.column_stack((negatives_below, negatives_up_to)).ravel()
    negatives = np.diff(reached, prepend=0, append=ranking.negatives.total)
    places = np.flatnonzero(positives + negatives)
    positives, negatives = positives[places], negatives[places]
    weights = positives + negatives
    edges = isotonic_regression(positives / weights, weights=weights).blocks
    if len(edges) > _MOST_LEVELS + 1:
        edges = edges[np.linspace(0, len(edges) - 1, _MOST_LEVELS + 1).round().astype(int)]
    first, last = places[edges[:-1]], places[edges[1:] - 1]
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
    """An infinite score ties with the last finite one, as it will when the fit is used."""
    finite = [side.scores[np.isfinite(side.scores)] for side in ranking.sides]
    ends = [float(scores[end]) for scores in finite if len(scores) for end in (0, -1)] or [0.0]

    def bounded(side: SortedScores) -> SortedScores:
        scores = np.clip(side.scores, min(ends), max(ends))
        scores[slice(*scores.searchsorted([-_AS_ZERO, _AS_ZERO]))] = 0
        return replace(side, scores=scores)

    positives, negatives = map(bounded, ranking.sides)
    return replace(ranking, positives=positives, negatives=negatives)


def _case_weights(ranking: Ranking, prevalence: float | None) -> tuple[float, float]:
    """The share of the field that one positive case stands for, and one negative."""
    positives, negatives = ranking.class_sizes
    if prevalence is not None:
        return prevalence / positives, (1 - prevalence) / negatives
    shares = [side.total / ranking.total for side in ranking.sides]
    return shares[0] / positives, shares[1] / negatives


def _scale(ranking: Ranking) -> ScoreScale:
    return ranking.scale or (ScoreScale.PROBABILITY if ranking.is_probability else ScoreScale.RAW)

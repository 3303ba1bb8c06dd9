"""A seeded, stratified bootstrap that resamples counts over the sorted scores.

Rows between two neighbouring positives are interchangeable, so a draw is one multinomial over
such groups, and nothing is sorted again. Past `_MOST_STEPS` distinct positives, neighbouring
groups are pooled, so a draw costs the same at any size.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Amount, Floats, Ints
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from .intervals import Interval, logit_interval

DRAWS = 1000
FEWEST_FOR_BOOTSTRAP = 20
"""Rows in the smaller class. With fewer, the intervals cover the truth too rarely to show."""
TAILS = 0.025, 0.975
"""The quantiles that bound a 95% interval."""
BAND_GRID = np.linspace(0, 1, 101)
_MOST_STEPS = 2000
_BATCH = 20


@dataclass(frozen=True)
class Resampled:
    """95% intervals and bands from the bootstrap, as `resample` returns them.

    Attributes
    ----------
    roc_auc, average_precision : (float, float)
        The low and the high end of each area's interval.
    roc_band : ndarray of shape (2, 101)
        The low and the high recall at an FPR of 0, 0.01, ..., 1.
    pr_band : ndarray of shape (2, 101)
        The low and the high precision at a recall of 0, 0.01, ..., 1. Both bands are pointwise:
        each holds at any one point, not along the whole curve at once.

    Examples
    --------
    >>> from limen.engine import evaluate, resample
    >>> found = resample(evaluate([0, 0, 1, 1] * 25, [0.1, 0.6, 0.4, 0.9] * 25))
    >>> found.roc_band.shape, found.roc_band[:, 90].tolist()
    ((2, 101), [1.0, 1.0])
    """

    roc_auc: Interval
    average_precision: Interval
    roc_band: Floats
    pr_band: Floats


class ScoreGroups:
    """Each class's rows between one cut and the next, strictest first."""

    def __init__(self, ranking: Ranking) -> None:
        steps = ranking.steps.cuts[::-1]
        if len(steps) > _MOST_STEPS:
            # Finer at both ends, where one row moves precision or a strict rule the most.
            ends = np.geomspace(1, len(steps), _MOST_STEPS // 8).astype(int)
            even = np.linspace(0, len(steps) - 1, 3 * _MOST_STEPS // 4).astype(int)
            steps = steps[np.unique(np.concatenate((ends - 1, even, len(steps) - ends)))]
        above = np.nextafter(steps, np.inf)
        lowest, highest = ranking.extent
        self.cuts = np.append(
            np.nextafter(highest, np.inf), np.append(np.column_stack((above, steps)), lowest)
        )
        counts = ranking.at(ranking.sign * self.cuts)
        self.positives: Ints = np.diff(counts.tp, prepend=0)
        self.negatives: Ints = np.diff(counts.fp, prepend=0)

    def draw(self, draws: int, progress: Progress) -> Iterator[tuple[Ints, Ints]]:
        """Batches of resampled groups, one draw to a row."""
        random = np.random.default_rng(0)

        def redraw(rows: Ints, size: int) -> Ints:
            held, total = np.flatnonzero(rows), rows.sum()
            drawn = np.zeros((size, len(rows)), np.int64)
            drawn[:, held] = random.multinomial(total, rows[held] / total, size)
            return drawn

        for done in range(0, draws, _BATCH):
            progress(_("Resampling"), done / draws)
            size = min(_BATCH, draws - done)
            yield redraw(self.positives, size), redraw(self.negatives, size)


def cumulative_counts(positives: Amount, negatives: Amount) -> Counts:
    """The matrix at each cut, from the sizes of the groups along the last axis."""
    tp, fp = positives.cumsum(-1), negatives.cumsum(-1)
    return Counts(tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp)


def can_resample(ranking: Ranking, fewest: int = FEWEST_FOR_BOOTSTRAP) -> bool:
    smaller = min(side.total for side in ranking.sides)
    return ranking.is_counted and not ranking.is_hard and smaller >= fewest


def resample(
    ranking: Ranking,
    conditions: Conditions = AS_IN_FILE,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Resampled | None:
    """Bootstrap the ROC and precision-recall curves and their areas.

    The draws are seeded, so results repeat. Rows are taken as independent.

    Parameters
    ----------
    ranking : Ranking
        From `evaluate`.
    conditions : Conditions, optional
        The prevalence to assume for precision, if not the data's own.
    progress : callable, optional
        Called with a description and the share done. Whatever it raises stops the work.
    draws : int, default 1000
        The number of resamples.

    Returns
    -------
    Resampled or None
        `None` for hard predictions or fractional weights, and where resampling would mislead:
        a class of under 20 rows, or classes that never overlap.

    Examples
    --------
    >>> from limen.engine import evaluate, resample
    >>> ranking = evaluate([0, 0, 1, 1] * 25, [0.1, 0.6, 0.4, 0.9] * 25)
    >>> low, high = resample(ranking).average_precision
    >>> low < ranking.average_precision < high
    True
    """
    if not can_resample(ranking) or ranking.roc_auc in (0, 1):
        return None
    p, n = ranking.positives.total, ranking.negatives.total

    def summarise(positives: Ints, negatives: Ints, odds_factor: Amount = 1) -> tuple[Floats, ...]:
        """Each draw's ROC AUC, average precision, ROC curve and PR curve."""
        counts = cumulative_counts(positives, negatives)
        rescaled = replace(counts, fp=odds_factor * counts.fp, tn=odds_factor * counts.tn)
        precision = np.where(positives > 0, conditions.figure("precision", rescaled), 0)
        auc = (positives * (counts.tn + negatives / 2)).sum(-1) / p / n
        roc = [np.interp(BAND_GRID * n, *curve) for curve in zip(counts.fp, counts.tp, strict=True)]
        reached = np.clip(BAND_GRID * p, 0.5, p)
        pr = [at[tp.searchsorted(reached)] for at, tp in zip(precision, counts.tp, strict=True)]
        return auc, (positives * precision).sum(-1) / p, np.array(roc) / p, np.array(pr)

    def odds_factors(size: int) -> Floats:
        """Another sample would have other class sizes too, and precision depends on those."""
        return random.gamma(n, 1 / n, (size, 1)) / random.gamma(p, 1 / p, (size, 1))

    groups, random = ScoreGroups(ranking), np.random.default_rng(1)
    batches = [
        summarise(*batch, odds_factors(len(batch[0]))) for batch in groups.draw(draws, progress)
    ]
    aucs, areas, roc, pr = (np.concatenate(part) for part in zip(*batches, strict=True))
    # Pooling shifts every draw alike, so shift them back; without pooling this is zero.
    aucs += ranking.roc_auc - summarise(groups.positives[None], groups.negatives[None])[0]
    low, high = np.clip(np.quantile(aucs, TAILS), 0, 1).tolist()
    # Percentiles would double average precision's upward bias in a small sample.
    area = ranking.average_precision_in(conditions)
    bounds = logit_interval(area, float(areas.std()) / (area * (1 - area) or 1))
    return Resampled((low, high), bounds, np.quantile(roc, TAILS, 0), np.quantile(pr, TAILS, 0))

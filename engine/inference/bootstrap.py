"""Bootstrap intervals and pointwise bands for the ROC and precision-recall curves."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..base.progress import Progress, silent
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.ranking import Ranking
from .areas import conservative_sizes
from .curves import average_precision_interval
from .distributions import student_t
from .rates import Interval, wilson, with_odds
from .resampling import DRAWS, TAILS, Groups, can_resample, draw, group_cuts, observed

BAND_GRID = np.linspace(0, 1, 101)
_BAND_STEPS = 802
"""Past this many, steps of recall are pooled, leaving six from each point of a band to the next."""
_MIN_CASES_BEYOND = 3.7
"""The fewest cases expected past a point. With fewer, over 2.5% of samples hold none at all."""


@dataclass(frozen=True)
class Resampled:
    """95% intervals and bands from the bootstrap, as `resample` returns them.

    Attributes
    ----------
    roc_auc, average_precision : (float, float)
        The low and the high end of each area's interval. PR-AUC's is the formula's, as in reports.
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


def resample(
    ranking: Ranking,
    conditions: Conditions = AS_IN_FILE,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Resampled | None:
    """Bootstrap the ROC and precision-recall curves and their areas.

    The draws are seeded, so results repeat. Clusters are drawn whole.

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
        `None` for hard predictions, and where resampling would mislead:
        a class of under 20 cases, or classes that never overlap.

    Examples
    --------
    >>> from limen.engine import evaluate, resample
    >>> ranking = evaluate([0, 0, 1, 1] * 25, [0.1, 0.6, 0.4, 0.9] * 25)
    >>> low, high = resample(ranking).average_precision
    >>> low < ranking.average_precision < high
    True
    """
    area_bounds = average_precision_interval(ranking, conditions.prevalence)
    if not (can_resample(ranking) and area_bounds) or ranking.roc_auc in (0, 1):
        return None
    cuts, rng = group_cuts(ranking, _BAND_STEPS), np.random.default_rng(1)
    batches = []
    for replicates, _out_of_bag in draw(ranking, cuts, draws, progress):
        if ranking.survey is None:  # precision depends on the class sizes, which vary too
            p, n = ranking.class_sizes
            size = len(replicates.positives), 1
            odds = rng.gamma(n, 1 / n, size) / rng.gamma(p, 1 / p, size)
            replicates = replicates._replace(negatives=odds * replicates.negatives)
        batches.append(_curves(replicates, conditions))
    aucs, roc, pr = (np.concatenate(part) for part in zip(*batches, strict=True))
    sample = Groups(*(weights[None] for weights in observed(ranking, cuts)))
    [sample_auc], [sample_roc], [sample_pr] = _curves(sample, conditions)
    # Pooling shifts every draw alike, so shift them back; without pooling this is zero.
    low, high = np.clip(np.nanquantile(aucs, TAILS) + ranking.roc_auc - sample_auc, 0, 1).tolist()
    return Resampled(
        (low, high),
        area_bounds,
        _roc_band(_percentiles(roc), sample_roc, ranking),
        _pr_band(_percentiles(pr), sample_pr, ranking, conditions),
    )


def _curves(replicates: Groups, conditions: Conditions) -> tuple[Floats, ...]:
    """Return each replicate's ROC AUC, ROC curve and PR curve."""
    counts = replicates.matrices()
    precisions = np.where(replicates.positives > 0, conditions.figure("precision", counts), 0)
    recalls, fprs = counts.recall, counts.fpr
    aucs = (np.diff(recalls) * (1 - (fprs[:, 1:] + fprs[:, :-1]) / 2)).sum(-1)
    roc = [np.interp(BAND_GRID, *curve) for curve in zip(fprs, recalls, strict=True)]
    recall_grid = np.clip(BAND_GRID, 1e-9, 1) - 1e-12
    pr = [
        precision.take(recall.searchsorted(recall_grid), mode="clip")
        for precision, recall in zip(precisions, recalls, strict=True)
    ]
    return aucs, np.array(roc), np.array(pr)


def _percentiles(curves: Floats) -> Floats:
    """Return the percentile band, without replicates that lack a class, as clustered ones may."""
    return np.quantile(curves[~np.isnan(curves).any(axis=1)], TAILS, axis=0)


def _roc_band(percentiles: Floats, recalls: Floats, ranking: Ranking) -> Floats:
    """Widen the percentile band to Wilson's, since no replicate holds a score beyond those seen."""
    positives, negatives = conservative_sizes(ranking)
    low, high = _widened(
        percentiles, *wilson(recalls * positives, positives, student_t(ranking.class_sizes[0] - 1))
    )
    low[BAND_GRID * negatives < _MIN_CASES_BEYOND] = 0
    high[(1 - BAND_GRID) * negatives < _MIN_CASES_BEYOND] = 1
    return np.array([low, high])


def _pr_band(
    percentiles: Floats, precisions: Floats, ranking: Ranking, conditions: Conditions
) -> Floats:
    positives, negatives = conservative_sizes(ranking)
    prevalence = conditions.prevalence or ranking.positives.total / ranking.total
    # Wilson's interval is for the cases as they were drawn, whose odds differ by this factor.
    factor = prevalence / (1 - prevalence) * negatives / positives
    true_positives = np.maximum(BAND_GRID * positives, 1)
    flagged = true_positives * (1 + factor * (1 - precisions) / precisions)
    ends = wilson(true_positives, flagged, student_t(ranking.class_sizes[0] - 1))
    low, high = _widened(percentiles, *(with_odds(end, factor) for end in ends))
    is_early = BAND_GRID * positives < _MIN_CASES_BEYOND
    is_late = (1 - BAND_GRID) * positives < _MIN_CASES_BEYOND
    high[is_early] = 1
    flagging_all = with_odds(wilson(positives, positives + negatives)[0], factor)
    low[is_late] = np.minimum(low[is_late], flagging_all)
    return np.array([low, high])


def _widened(percentiles: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    return np.minimum(percentiles[0], low), np.maximum(percentiles[1], high)

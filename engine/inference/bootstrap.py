"""A seeded, stratified bootstrap that resamples counts over the sorted scores.

Rows between two neighbouring positives are interchangeable, so a draw is one multinomial over
such groups, and nothing is sorted again. Past `_MOST_STEPS` distinct positives, neighbouring
groups are pooled, so a draw costs the same at any size.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Amount, Floats, Ints, ratio
from ..base.progress import Progress, silent
from ..decisions.rules import Rule, best_index
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from .intervals import Interval, logit_interval

DRAWS = 1000
FEWEST_FOR_BOOTSTRAP = 20
"""Rows in the smaller class. With fewer, the intervals cover the truth too rarely to show."""
BAND_GRID = np.linspace(0, 1, 101)
_MOST_STEPS = 2000
_BATCH = 20
_TAILS = 0.025, 0.975


@dataclass(frozen=True)
class Resampled:
    """95% intervals from the bootstrap. Bands are pointwise, as (low, high) over `BAND_GRID`."""

    roc_auc: Interval
    average_precision: Interval
    roc_band: Floats
    pr_band: Floats


@dataclass(frozen=True)
class Optimism:
    """What a rule's tuned figures are worth on rows that it did not see."""

    expected: dict[str, float]
    thresholds: Interval
    """Where 95% of the resampled thresholds fell."""
    unmet: float
    """The share of draws in which no threshold met the rule."""


class _Groups:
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

        def resample(rows: Ints, size: int) -> Ints:
            held, total = np.flatnonzero(rows), rows.sum()
            drawn = np.zeros((size, len(rows)), np.int64)
            drawn[:, held] = random.multinomial(total, rows[held] / total, size)
            return drawn

        for done in range(0, draws, _BATCH):
            progress("Resampling", done / draws)
            size = min(_BATCH, draws - done)
            yield resample(self.positives, size), resample(self.negatives, size)


def _matrices(positives: Amount, negatives: Amount) -> Counts:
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
    """`None` where resampling would mislead: too few rows, or classes that never overlap."""
    if not can_resample(ranking) or ranking.roc_auc in (0, 1):
        return None
    p, n = ranking.positives.total, ranking.negatives.total

    def summarise(positives: Ints, negatives: Ints, tilt: Amount = 1) -> tuple[Floats, ...]:
        counts = _matrices(positives, negatives)
        tilted = replace(counts, fp=tilt * counts.fp, tn=tilt * counts.tn)
        precision = np.where(positives > 0, conditions.figure("precision", tilted), 0)
        auc = (positives * (counts.tn + negatives / 2)).sum(-1) / p / n
        roc = [np.interp(BAND_GRID * n, *curve) for curve in zip(counts.fp, counts.tp, strict=True)]
        reached = np.clip(BAND_GRID * p, 0.5, p)
        pr = [at[tp.searchsorted(reached)] for at, tp in zip(precision, counts.tp, strict=True)]
        return auc, (positives * precision).sum(-1) / p, np.array(roc) / p, np.array(pr)

    def tilts(size: int) -> Floats:
        """Another sample would have other class sizes too, and precision depends on those."""
        return random.gamma(n, 1 / n, (size, 1)) / random.gamma(p, 1 / p, (size, 1))

    groups, random = _Groups(ranking), np.random.default_rng(1)
    batches = [summarise(*batch, tilts(len(batch[0]))) for batch in groups.draw(draws, progress)]
    aucs, areas, roc, pr = (np.concatenate(part) for part in zip(*batches, strict=True))
    # Pooling shifts every draw alike, so shift them back; without pooling this is zero.
    aucs += ranking.roc_auc - summarise(groups.positives[None], groups.negatives[None])[0]
    low, high = np.clip(np.quantile(aucs, _TAILS), 0, 1).tolist()
    # Percentiles would double average precision's upward bias in a small sample.
    area = ranking.average_precision_in(conditions)
    bounds = logit_interval(area, float(areas.std()) / (area * (1 - area) or 1))
    return Resampled((low, high), bounds, np.quantile(roc, _TAILS, 0), np.quantile(pr, _TAILS, 0))


def optimism(
    ranking: Ranking,
    rule: Rule,
    conditions: Conditions = AS_IN_FILE,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Optimism | None:
    """Run the rule on each resample, and score its cut on the rows left out of it."""
    if not can_resample(ranking, fewest=2) or rule.confidence is not None:
        return None
    groups = _Groups(ranking)
    cuts, missed = [], []
    for positives, negatives in groups.draw(draws, progress):
        for drawn in zip(positives, negatives, strict=True):
            best = best_index(_matrices(*drawn), rule, conditions)
            if best is not None:
                left_out = map(_left_out, (groups.positives, groups.negatives), drawn)
                cuts.append(groups.cuts[best])
                missed.append(
                    [(rows[: best + 1].sum(), rows[best + 1 :].sum()) for rows in left_out]
                )
    if not cuts:
        return None
    (tp, fn), (fp, tn) = np.moveaxis(np.array(missed), 0, -1)
    figures = {key: conditions.figure(key, Counts(tp, fp, fn, tn)) for key in rule.figures}
    low, high = np.quantile(ranking.sign * np.array(cuts), _TAILS, method="nearest")
    return Optimism(
        {key: ratio(np.nansum(each), np.isfinite(each).sum()) for key, each in figures.items()},
        (float(low), float(high)),
        1 - len(cuts) / draws,
    )


def _left_out(rows: Ints, drawn: Ints) -> Floats:
    """How many of each group's rows are expected never to have been drawn."""
    return np.asarray(rows * (1 - 1 / np.maximum(rows, 1)) ** drawn)

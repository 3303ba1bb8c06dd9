"""Seeded bootstrap draws over the sorted scores, so that nothing is sorted again.

Rows between two neighbouring positives are interchangeable, so a draw need only say how much of
each such group it holds. Past `_MOST_STEPS` distinct positives, neighbouring groups are pooled, and
past `_MOST_UNITS` clusters those are merged at random, so a draw costs the same at any size.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..base.arrays import Amount, Floats, Ints
from ..base.progress import Progress
from ..base.translation import _
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.survey import Survey
from .rates import is_enough

DRAWS = 1000
FEWEST_FOR_BOOTSTRAP = 20
"""Cases in the smaller class. With fewer, the intervals cover the truth too rarely to show."""
TAILS = 0.025, 0.975
"""The quantiles that bound a 95% interval."""
_MOST_STEPS = 2000
_MOST_UNITS = 1000
_BATCH = 50


class Groups(NamedTuple):
    """Each class's weight in each group, along the last axis, strictest group first."""

    positives: Amount
    negatives: Amount

    def matrices(self) -> Counts:
        """The one at each group's cut."""
        tp, fp = self.positives.cumsum(-1), self.negatives.cumsum(-1)
        return Counts(tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp)

    def matrices_at(self, groups: Ints) -> Counts:
        """For each draw, the one at the cut of its own group among those."""
        draws = np.arange(len(groups))
        return Counts(*(cells[draws, groups] for cells in vars(self.matrices()).values()))


def can_resample(ranking: Ranking, fewest: int = FEWEST_FOR_BOOTSTRAP) -> bool:
    return not ranking.is_hard and is_enough(min(ranking.class_sizes), fewest)


def group_cuts(ranking: Ranking) -> Floats:
    """Descending, from one that flags nothing to one that flags every row."""
    steps = ranking.steps.cuts[::-1]
    if len(steps) > _MOST_STEPS:
        # Finer at both ends, where one row moves precision or a strict rule the most.
        ends = np.geomspace(1, len(steps), _MOST_STEPS // 8).astype(int)
        even = np.linspace(0, len(steps) - 1, 3 * _MOST_STEPS // 4).astype(int)
        steps = steps[np.unique(np.concatenate((ends - 1, even, len(steps) - ends)))]
    lowest, highest = ranking.extent
    around_steps = np.column_stack((np.nextafter(steps, np.inf), steps))
    return np.append(np.nextafter(highest, np.inf), np.append(around_steps, lowest))


def observed(ranking: Ranking, cuts: Floats) -> Groups:
    counts = ranking.at(ranking.sign * cuts)
    return Groups(np.diff(counts.tp, prepend=0), np.diff(counts.fp, prepend=0))


def draw(
    ranking: Ranking, cuts: Floats, draws: int, progress: Progress
) -> Iterator[tuple[Groups, Groups]]:
    """Batches with one draw to a row: what it holds, and what it leaves out."""
    if ranking.survey:
        table = UnitTable([(ranking.survey, cuts)])
        for times in table.multiples(draws, progress):
            yield table.groups(times)[0], table.groups(times == 0)[0]
        return
    groups, random = observed(ranking, cuts), np.random.default_rng(0)

    def redraw(rows: Ints, size: int) -> Ints:
        held, total = np.flatnonzero(rows), rows.sum()
        drawn = np.zeros((size, len(rows)), np.int64)
        drawn[:, held] = random.multinomial(total, rows[held] / total, size)
        return drawn

    for size in _batch_sizes(draws, progress):
        drawn = Groups(*(redraw(rows, size) for rows in groups))
        yield drawn, Groups(*map(_expected_left_out, groups, drawn))


def _expected_left_out(rows: Ints, drawn: Ints) -> Floats:
    """How many of each group's rows are expected never to have been drawn."""
    return np.asarray(rows * (1 - 1 / np.maximum(rows, 1)) ** drawn)


def _batch_sizes(draws: int, progress: Progress) -> Iterator[int]:
    for done in range(0, draws, _BATCH):
        progress(_("Resampling"), done / draws)
        yield min(_BATCH, draws - done)


class UnitTable:
    """Each cluster's weight in each group of one or more models, for drawing whole clusters.

    The surveys differ only in their scores. Where they have no clusters, each row is one. With
    each row's `costs`, the models come a second time, in money.
    """

    def __init__(
        self, models: Sequence[tuple[Survey, Floats]], costs: Floats | None = None
    ) -> None:
        rows = models[0][0]
        self._sizes = [len(cuts) for survey, cuts in models]
        places = [
            np.minimum((-cuts).searchsorted(-survey.cuts), len(cuts) - 1)
            + np.where(rows.is_positive, 0, len(cuts))
            for survey, cuts in models
        ]
        worths: list[Amount] = [1] if costs is None else [1, costs]
        units, self._count = _merged_units(rows, [*worths[1:], *places])
        weights = rows.shares if rows.weights is None else rows.weights.astype(float)
        # A row that counts c independent cases varies as √c of them moving together would.
        is_counted = (
            rows.clusters is None and rows.weights is not None and rows.weights.dtype.kind == "i"
        )
        moving = np.sqrt(weights) if is_counted else weights
        self._tables, self._totals = [], []
        for worth, (own, size) in product(worths, zip(places, self._sizes, strict=True)):
            table = np.bincount(units * 2 * size + own, moving * worth, self._count * 2 * size)
            self._tables.append(table.reshape(self._count, -1))
            self._totals.append(np.bincount(own, (weights - moving) * worth, 2 * size))

    def multiples(self, draws: int, progress: Progress) -> Iterator[Ints]:
        """Batches that say how many times each draw holds each unit."""
        random, chances = np.random.default_rng(0), np.full(self._count, 1 / self._count)
        for size in _batch_sizes(draws, progress):
            yield random.multinomial(self._count, chances, size)

    def groups(self, times: Amount) -> list[Groups]:
        """For each model."""
        return [
            Groups(*np.split(times.astype(float) @ table + fixed, 2, axis=-1))
            for table, fixed in zip(self._tables, self._totals, strict=True)
        ]


def _merged_units(rows: Survey, places: Sequence[Ints]) -> tuple[Ints, int]:
    """Numbered by what they hold and then shuffled, so the order of the rows changes nothing."""
    units, count = rows.units
    contents = [
        np.bincount(units, rows.shares * np.sqrt(own + 2), count).round(9) for own in places
    ]
    numbers = np.empty(count, np.int64)
    numbers[np.lexsort(contents)] = np.random.default_rng(0).permutation(count) % _MOST_UNITS
    return numbers[units], min(count, _MOST_UNITS)

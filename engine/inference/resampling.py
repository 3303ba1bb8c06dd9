"""Seeded bootstrap replicates over the sorted scores, so that nothing is sorted again.

Rows between two neighbouring positives are interchangeable, so a replicate need only say how much
of each such group it holds. Past `_MAX_STEPS` distinct positives, neighbouring groups are pooled,
and past `_MAX_UNITS` clusters those are merged at random, so that a replicate costs the same at
any size.
"""

from collections.abc import Iterator, Sequence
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
"""The number of bootstrap replicates."""
FEWEST_FOR_BOOTSTRAP = 20
"""The fewest cases in the smaller class. With fewer, the intervals' coverage is too low."""
TAILS = 0.025, 0.975
"""The quantiles that bound a 95% interval."""
_MAX_STEPS = 2000
_MAX_UNITS = 1000
_BATCH = 50
_SPARSE_CELLS_TO_A_ROW, _FEWEST_SPARSE_CELLS = 10, 500_000


class Groups(NamedTuple):
    """The weight of each class in each group, along the last axis, strictest group first."""

    positives: Amount
    negatives: Amount

    def matrices(self) -> Counts:
        """Return the confusion matrix at each group's cut."""
        tp, fp = self.positives.cumsum(-1), self.negatives.cumsum(-1)
        return Counts(tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp)

    def matrices_at(self, groups: Ints) -> Counts:
        """Return one confusion matrix for each replicate, given the index of its group."""
        replicates = np.arange(len(groups))
        return Counts(*(cells[replicates, groups] for cells in vars(self.matrices()).values()))


def can_resample(ranking: Ranking, fewest: int = FEWEST_FOR_BOOTSTRAP) -> bool:
    return not ranking.is_hard and is_enough(min(ranking.class_sizes), fewest)


def group_cuts(ranking: Ranking, most: int = _MAX_STEPS) -> Floats:
    """Return the groups' cuts, descending from one that flags nothing to one that flags all."""
    steps = ranking.steps.cuts[::-1]
    if len(steps) > most:
        # Finer at both ends, where one row moves precision or a strict rule the most.
        ends = np.geomspace(1, len(steps), most // 8).astype(int)
        even = np.linspace(0, len(steps) - 1, 3 * most // 4).astype(int)
        steps = steps[np.unique(np.concatenate((ends - 1, even, len(steps) - ends)))]
    lowest, highest = ranking.extent
    around_steps = np.column_stack((np.nextafter(steps, np.inf), steps))
    return np.append(np.nextafter(highest, np.inf), np.append(around_steps, lowest))


def observed(ranking: Ranking, cuts: Floats) -> Groups:
    """Return the groups of the sample itself."""
    counts = ranking.at(ranking.sign * cuts)
    return Groups(np.diff(counts.tp, prepend=0), np.diff(counts.fp, prepend=0))


def draw(
    ranking: Ranking, cuts: Floats, draws: int, progress: Progress
) -> Iterator[tuple[Groups, Groups]]:
    """Yield batches of replicates, in bag and out of bag: stratified by class, or by cluster."""
    if ranking.survey:
        table = UnitTable(ranking.survey, cuts)
        for multiplicities in table.units.multiples(draws, progress):
            yield table.groups(multiplicities)[0], table.groups(multiplicities == 0)[0]
        return
    groups, rng = observed(ranking, cuts), np.random.default_rng(0)

    def redraw(rows: Ints, size: int) -> Ints:
        occupied, total = np.flatnonzero(rows), rows.sum()
        in_bag = np.zeros((size, len(rows)), np.int64)
        in_bag[:, occupied] = rng.multinomial(total, rows[occupied] / total, size)
        return in_bag

    for size in _batch_sizes(draws, progress):
        in_bag = Groups(*(redraw(rows, size) for rows in groups))
        yield in_bag, Groups(*map(_expected_out_of_bag, groups, in_bag))


def _expected_out_of_bag(rows: Ints, in_bag: Ints) -> Floats:
    """Return how many of each group's rows are expected to be out of bag."""
    return np.asarray(rows * (1 - 1 / np.maximum(rows, 1)) ** in_bag)


def _batch_sizes(draws: int, progress: Progress) -> Iterator[int]:
    for done in range(0, draws, _BATCH):
        progress(_("Resampling"), done / draws)
        yield min(_BATCH, draws - done)


class Units(NamedTuple):
    """What a replicate draws whole: each row's unit, and how many there are."""

    numbers: Ints
    size: int

    @staticmethod
    def of(rows: Survey, traits: Sequence[Amount]) -> "Units":
        """Number the units by their rows' traits and shuffle them, so that row order has no say."""
        units, count = rows.units
        contents = [
            np.bincount(units, rows.shares * np.sqrt(trait + 2), count).round(9) for trait in traits
        ]
        numbers = np.empty(count, np.int64)
        numbers[np.lexsort(contents)] = np.random.default_rng(0).permutation(count) % _MAX_UNITS
        return Units(numbers[units], min(count, _MAX_UNITS))

    def multiples(self, draws: int, progress: Progress) -> Iterator[Ints]:
        """Yield batches of multiplicities: how many times each replicate holds each unit."""
        rng, probabilities = np.random.default_rng(0), np.full(self.size, 1 / self.size)
        for batch in _batch_sizes(draws, progress):
            yield rng.multinomial(self.size, probabilities, batch)


class UnitTable:
    """Each sampling unit's weight in each group, for a cluster bootstrap.

    Where there are no clusters, each row is one. With each row's `costs`, the groups come a second
    time, in money. Tables that are given the same `units` can be resampled together.
    """

    def __init__(
        self, rows: Survey, cuts: Floats, costs: Floats | None = None, units: Units | None = None
    ) -> None:
        size = 2 * len(cuts)  # the positives, then the negatives
        indices = np.minimum((-cuts).searchsorted(-rows.cuts), len(cuts) - 1)
        indices += np.where(rows.is_positive, 0, len(cuts))
        row_values: list[Amount] = [1] if costs is None else [1, costs]
        self.units = units or Units.of(rows, [*row_values[1:], indices])
        numbers, count = self.units
        weights = rows.shares if rows.weights is None else rows.weights.astype(float)
        # A row that counts c independent cases varies as √c of them moving together would.
        varying = np.sqrt(weights) if rows.is_counted and rows.clusters is None else weights
        self._tables, self._totals = [], []
        for value in row_values:
            self._tables.append(_sums(varying * value, numbers, indices, (count, size)))
            self._totals.append(np.bincount(indices, (weights - varying) * value, size))

    def groups(self, multiplicities: Amount) -> list[Groups]:
        """Return the cases, and then any costs, in the replicates with these multiplicities."""
        return [
            Groups(*np.split(multiplicities.astype(float) @ table + fixed, 2, axis=-1))
            for table, fixed in zip(self._tables, self._totals, strict=True)
        ]


def _sums(values: Floats, units: Ints, groups: Ints, shape: tuple[int, int]) -> Amount:
    """Return the sum in each unit and group, as a sparse matrix if it is large and nearly empty."""
    cells = shape[0] * shape[1]
    if cells < max(_FEWEST_SPARSE_CELLS, _SPARSE_CELLS_TO_A_ROW * len(values)):
        return np.bincount(units * shape[1] + groups, values, cells).reshape(shape)
    from scipy.sparse import csc_array  # slow to load

    return csc_array((values, (units, groups)), shape)

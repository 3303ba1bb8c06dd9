"""Rows that are not independent and alike: clustered, or drawn with sampling weights.

Each cluster (or each row, if there are none) is one draw. How much a figure would vary from sample
to sample follows from how its cells' totals vary among those draws.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights
from .counts import Counts

CELL_ORDER = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True, eq=False)
class ClusterMoments:
    """All that an interval needs to know of how some cells' totals vary among the clusters."""

    totals: Floats
    products: Floats
    """For each two cells, the sum over the clusters of the product of their totals."""
    rows: Floats
    """How many cases each cell holds, whatever they weigh."""
    clusters: int
    heaviest: Floats | None = None
    """For each cell, the weight of its heaviest row, if rows have weights."""

    def variance(self, pulls: Floats) -> float:
        """Of a figure that each unit of weight in a cell pulls by so much."""
        if self.clusters < 2:
            return np.nan
        squares = max(float(pulls @ self.products @ pulls), 0.0)
        return self.clusters / (self.clusters - 1) * squares

    def of_cells(self, cells: slice) -> "ClusterMoments":
        heaviest = None if self.heaviest is None else self.heaviest[cells]
        products = self.products[cells, cells]
        return ClusterMoments(
            self.totals[cells], products, self.rows[cells], self.clusters, heaviest
        )

    def kish(self, cells: Floats) -> float:
        """How many equal clusters the weight in those cells (marked by 1) is worth."""
        squares = float(cells @ self.products @ cells)
        return float(cells @ self.totals) ** 2 / squares if squares else 0.0

    def cautious_count(self, cells: Floats) -> float:
        """How many of its heaviest row that weight is worth; never more than Kish's count.

        Where the errors are the heavy rows, a sample that happens to lack them looks both better
        and surer than it is. So a case that was not seen is imagined as heavy as any that was.
        """
        heaviest = 0.0 if self.heaviest is None else float((cells * self.heaviest).max())
        return min(self.kish(cells), float(cells @ self.totals) / heaviest if heaviest else np.inf)


@dataclass(frozen=True, eq=False)
class Survey:
    """Every array has an element for each row, in any order."""

    is_positive: Mask
    cuts: Floats
    """The scores, signed so that higher means positive."""
    weights: Weights | None
    clusters: Ints | None

    @cached_property
    def shares(self) -> Floats:
        """The weights, scaled to at most 1, so that their squares can neither overflow nor
        vanish."""
        if self.weights is None:
            return np.ones(len(self.cuts))
        return np.asarray(self.weights / (self.weights.max(initial=0) or 1), float)

    @cached_property
    def units(self) -> tuple[Ints, int]:
        """Each row's cluster, numbered from 0 with none left empty, and how many there are."""
        clusters = np.arange(len(self.cuts)) if self.clusters is None else self.clusters
        is_used = np.bincount(clusters, self.shares) > 0
        return np.maximum(is_used.cumsum() - 1, 0)[clusters], int(is_used.sum())

    @cached_property
    def cases(self) -> Floats:
        """How many cases each row holds: its count, or else one."""
        is_counted = self.weights is not None and self.weights.dtype.kind == "i"
        return np.asarray(self.weights if is_counted else self.shares > 0, float)

    def spread(self, cells: Ints, cell_count: int) -> ClusterMoments:
        """`cells` numbers the cell that each row falls in."""
        units, unit_count = self.units
        totals = np.bincount(cells, self.shares, cell_count)
        if self.clusters is None:
            products = np.diag(np.bincount(cells, self.shares**2, cell_count))
        else:
            places = units * cell_count + cells
            by_unit = np.bincount(places, self.shares, max(unit_count, 1) * cell_count)
            by_unit = by_unit.reshape(-1, cell_count)
            products = np.einsum("ua,ub->ab", by_unit, by_unit)
        heaviest = None
        if self.weights is not None:
            heaviest = np.zeros(cell_count)
            np.maximum.at(heaviest, cells, self.shares)
        rows = np.bincount(cells, self.cases, cell_count)
        return ClusterMoments(
            totals.astype(float), products.astype(float), rows.astype(float), unit_count, heaviest
        )

    def spread_at(self, cut: float) -> ClusterMoments:
        """Of the confusion matrix, in `CELL_ORDER`."""
        found = self.spread(2 * (self.cuts < cut) + ~self.is_positive, len(CELL_ORDER))
        if found.heaviest is None:
            return found
        # A few positives may hold no heavy row, while the negatives show that low scores are heavy.
        # So a cell is taken to weigh at least what the other three cells' mean weights imply.
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            tp, fp, fn, tn = found.totals / found.rows
            implied = np.array([fn * (fp / tn), tn * (tp / fn), tp * (tn / fp), fp * (fn / tp)])
        return replace(found, heaviest=np.fmax(found.heaviest, implied.clip(max=1)))

    @cached_property
    def of_classes(self) -> ClusterMoments:
        """Of the positives and the negatives."""
        found = self.spread((~self.is_positive).astype(np.int64), 2)
        positives = self.cuts[self.is_positive & (self.shares > 0)]
        if found.heaviest is None or not len(positives):
            return found
        # Cut among the lower positives, to see whether the weights depend on the score.
        by_cell = self.spread_at(float(np.quantile(positives, 0.25, method="lower"))).heaviest
        return replace(found, heaviest=np.reshape(np.asarray(by_cell), (2, 2)).max(axis=0))

    def variances_of_means(self, gaps: Floats) -> tuple[float, float]:
        """Each class's part in the variance of the sum of the two classes' means of something.

        `gaps` are each row's value less its class's mean. Where a cluster holds both classes,
        their covariance is shared out in proportion.
        """
        units, count = self.units
        pulls = [
            np.bincount(units, self.shares * gaps * rows, count) / total
            for rows, total in zip(
                (self.is_positive, ~self.is_positive), self.of_classes.totals, strict=True
            )
        ]
        own = [float(pull @ pull) for pull in pulls]
        both = float((pulls[0] + pulls[1]) @ (pulls[0] + pulls[1]))
        factor = count / (count - 1) * both / sum(own) if any(own) else 0
        return factor * own[0], factor * own[1]


@dataclass(frozen=True)
class SurveyCounts(Counts):
    """A confusion matrix that knows its rows, so that no interval takes them for independent."""

    survey: Survey = field(kw_only=True, repr=False)
    cut: float = field(kw_only=True, repr=False)

    @cached_property
    def spread(self) -> ClusterMoments:
        """Touches every row the first time."""
        return self.survey.spread_at(self.cut)


def in_cells(cells: str) -> Floats:
    """`"tp fn"` as a 1 for each of those in `CELL_ORDER`."""
    return np.array([cell in cells.split() for cell in CELL_ORDER], float)

"""Rows that are not independent and identically distributed: clustered, or with sample weights.

Each cluster (or each row, if there are none) is one sampling unit. A metric's variance follows by
Taylor linearisation, from how its cells' totals vary among those units.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights
from .counts import Counts

CELL_ORDER = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True, eq=False)
class ClusterMoments:
    """The first and second moments, among the clusters, of some cells' totals."""

    totals: Floats
    products: Floats
    """The sum over the clusters of the product of two cells' totals, for each pair of cells."""
    rows: Floats
    """The number of cases in each cell, whatever they weigh."""
    clusters: int
    heaviest: Floats | None = None
    """The weight of each cell's heaviest row, if rows have sampling weights."""

    def variance(self, influence: Floats) -> float:
        """Return a metric's cluster-robust variance, from each cell's influence per unit weight."""
        if self.clusters < 2:
            return np.nan
        squares = max(float(influence @ self.products @ influence), 0.0)
        return self.clusters / (self.clusters - 1) * squares

    def of_cells(self, cells: slice) -> "ClusterMoments":
        heaviest = None if self.heaviest is None else self.heaviest[cells]
        products = self.products[cells, cells]
        return ClusterMoments(
            self.totals[cells], products, self.rows[cells], self.clusters, heaviest
        )

    def kish_size(self, cells: Floats) -> float:
        """Return Kish's effective sample size, in clusters, of the cells that are marked 1."""
        squares = float(cells @ self.products @ cells)
        return float(cells @ self.totals) ** 2 / squares if squares else 0.0

    def conservative_size(self, cells: Floats) -> float:
        """Return a conservative effective size: total over heaviest weight, and at most Kish's.

        Where the errors are the heavy rows, a sample that happens to lack them looks both better
        and surer than it is. So a case that was not seen is imagined as heavy as any that was.
        """
        heaviest = 0.0 if self.heaviest is None else float((cells * self.heaviest).max())
        return min(
            self.kish_size(cells), float(cells @ self.totals) / heaviest if heaviest else np.inf
        )


@dataclass(frozen=True, eq=False)
class Survey:
    """The rows with their sample weights and clusters. Arrays are by row, in any order."""

    is_positive: Mask
    cuts: Floats
    """The scores, signed so that higher means positive."""
    weights: Weights | None
    clusters: Ints | None

    @cached_property
    def shares(self) -> Floats:
        """The sample weights scaled to at most 1, so their squares neither overflow nor vanish."""
        if self.weights is None:
            return np.ones(len(self.cuts))
        return np.asarray(self.weights / (self.weights.max(initial=0) or 1), float)

    @cached_property
    def units(self) -> tuple[Ints, int]:
        """Each row's sampling unit, numbered from 0 with none empty, and the number of units."""
        clusters = np.arange(len(self.cuts)) if self.clusters is None else self.clusters
        is_used = np.bincount(clusters, self.shares) > 0
        return np.maximum(is_used.cumsum() - 1, 0)[clusters], int(is_used.sum())

    @property
    def is_counted(self) -> bool:
        """Whether the weights are frequency weights, which stand for repeated rows."""
        return self.weights is not None and self.weights.dtype.kind == "i"

    @cached_property
    def cases(self) -> Floats:
        """The number of cases in each row: its frequency weight, or else one."""
        return np.asarray(self.weights if self.is_counted else self.shares > 0, float)

    def moments(self, cells: Ints, cell_count: int) -> ClusterMoments:
        """Compute the moments of some cells, given the index of each row's cell."""
        units, unit_count = self.units
        totals = np.bincount(cells, self.shares, cell_count)
        if self.clusters is None:
            products = np.diag(np.bincount(cells, self.shares**2, cell_count))
        else:
            indices = units * cell_count + cells
            by_unit = np.bincount(indices, self.shares, max(unit_count, 1) * cell_count)
            by_unit = by_unit.reshape(-1, cell_count)
            products = np.einsum("ua,ub->ab", by_unit, by_unit)
        heaviest = None
        if self.weights is not None and not self.is_counted:  # counted cases all weigh the same
            heaviest = np.zeros(cell_count)
            np.maximum.at(heaviest, cells, self.shares)
        rows = np.bincount(cells, self.cases, cell_count)
        return ClusterMoments(
            totals.astype(float), products.astype(float), rows.astype(float), unit_count, heaviest
        )

    def moments_at(self, cut: float) -> ClusterMoments:
        """Compute the moments of the confusion matrix at a cut, in `CELL_ORDER`."""
        moments = self.moments(2 * (self.cuts < cut) + ~self.is_positive, len(CELL_ORDER))
        if moments.heaviest is None:
            return moments
        # A few positives may hold no heavy row, while the negatives show that low scores are heavy.
        # So a cell is taken to weigh at least what the other three cells' mean weights imply.
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            tp, fp, fn, tn = moments.totals / moments.rows
            implied = np.array([fn * (fp / tn), tn * (tp / fn), tp * (tn / fp), fp * (fn / tp)])
        return replace(moments, heaviest=np.fmax(moments.heaviest, implied.clip(max=1)))

    @cached_property
    def class_moments(self) -> ClusterMoments:
        """The moments of the positives and the negatives."""
        moments = self.moments((~self.is_positive).astype(np.int64), 2)
        positives = self.cuts[self.is_positive & (self.shares > 0)]
        if moments.heaviest is None or not len(positives):
            return moments
        # Cut among the lower positives, to see whether the weights depend on the score.
        by_cell = self.moments_at(float(np.quantile(positives, 0.25, method="lower"))).heaviest
        return replace(moments, heaviest=np.reshape(np.asarray(by_cell), (2, 2)).max(axis=0))

    def variances_of_means(self, residuals: Floats) -> tuple[float, float]:
        """Return each class's part in the cluster-robust variance of the sum of two class means.

        `residuals` are each row's value less its class's mean. Where a cluster holds both classes,
        their covariance is shared out in proportion.
        """
        units, count = self.units
        influences = [
            np.bincount(units, self.shares * residuals * rows, count) / total
            for rows, total in zip(
                (self.is_positive, ~self.is_positive), self.class_moments.totals, strict=True
            )
        ]
        squares = [float(influence @ influence) for influence in influences]
        joint_square = float((influences[0] + influences[1]) @ (influences[0] + influences[1]))
        factor = count / (count - 1) * joint_square / sum(squares) if any(squares) else 0
        return factor * squares[0], factor * squares[1]


@dataclass(frozen=True)
class SurveyCounts(Counts):
    """A confusion matrix that knows its rows, so that no interval takes them for independent."""

    survey: Survey = field(kw_only=True, repr=False)
    cut: float = field(kw_only=True, repr=False)

    @cached_property
    def moments(self) -> ClusterMoments:
        """The moments of the four cells. The first call touches every row."""
        return self.survey.moments_at(self.cut)


def in_cells(cells: str) -> Floats:
    """Return an indicator vector in `CELL_ORDER` for cells such as `"tp fn"`."""
    return np.array([cell in cells.split() for cell in CELL_ORDER], float)

"""How the hits, false alarms and misses of many classes would vary from sample to sample."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ints, Weights, are_sampling_weights
from ..metrics.survey import ClusterMoments, Survey

TP, FP, FN = np.eye(3)
"""What marks each of a class's cells. No metric of many classes needs its true negatives."""

_Gather = Callable[[Ints, Floats, int], Any]


def _largest(indices: Ints, amounts: Floats, size: int) -> Floats:
    """Return, like `np.bincount`, a value for each index: the largest amount, not the sum."""
    largest = np.zeros(size)
    np.maximum.at(largest, indices, amounts)
    return largest


@dataclass(frozen=True, eq=False)
class ClassCells:
    """The arrays have an element for each filled cell of the matrix; with clusters, each row."""

    class_count: int
    true: Ints
    predicted: Ints
    weights: Floats
    squares: Floats
    """The sum of the squares of its cases' weights."""
    cases: Floats
    units: Ints | None
    """The cluster of each row."""
    unit_count: int
    is_survey: bool
    heaviest: Floats | None = None
    """The weight of its heaviest row, if rows have sampling weights."""

    @staticmethod
    def of_counts(matrix: Weights) -> "ClassCells":
        """Return the cells of a matrix whose cases are independent and alike."""
        true, predicted = np.nonzero(matrix)
        counts = matrix[true, predicted].astype(float)
        total = int(counts.sum())
        return ClassCells(len(matrix), true, predicted, counts, counts, counts, None, total, False)

    @staticmethod
    def of_survey(size: int, true: Ints, predicted: Ints, survey: Survey) -> "ClassCells":
        (units, count), shares, cases = survey.units, survey.shares, survey.cases
        if survey.clusters is not None:
            heaviest = shares if are_sampling_weights(survey.weights) else None
            return ClassCells(
                size, true, predicted, shares, shares**2, cases, units, count, True, heaviest
            )
        cells = true.astype(np.int64) * size + predicted
        filled = np.flatnonzero(np.bincount(cells))
        weights, squares, cases = (
            np.bincount(cells, amounts)[filled].astype(float)
            for amounts in (shares, shares**2, cases)
        )
        heaviest = _largest(cells, shares, size * size)[filled]
        true, predicted = np.divmod(filled, size)
        return ClassCells(
            size, true, predicted, weights, squares, cases, None, count, True, heaviest
        )

    @cached_property
    def moments_by_class(self) -> list[ClusterMoments]:
        """The moments of each class's TP, FP and FN."""
        if self.units is None:
            products = self._of_each_class(self.squares)[:, :, None] * np.eye(3)
        else:
            products = self._products_in(self.units)
        totals, cases = map(self._of_each_class, (self.weights, self.cases))
        heaviest = self._heaviest_of_each_class(totals, cases)
        return [
            ClusterMoments(*moments, self.unit_count, None if heaviest is None else heaviest[index])
            for index, moments in enumerate(zip(totals, products, cases, strict=True))
        ]

    @cached_property
    def right_and_wrong(self) -> ClusterMoments:
        is_wrong = (self.true != self.predicted).astype(np.int8)
        totals, squares, cases = (
            np.bincount(is_wrong, amounts, 2).astype(float)
            for amounts in (self.weights, self.squares, self.cases)
        )
        heaviest = None if self.heaviest is None else _largest(is_wrong, self.heaviest, 2)
        if self.units is None:
            return ClusterMoments(totals, np.diag(squares), cases, self.unit_count, heaviest)
        by_unit = np.bincount(2 * self.units + is_wrong, self.weights, 2 * self.unit_count)
        pairs = by_unit.reshape(-1, 2).astype(float)
        return ClusterMoments(totals, pairs.T @ pairs, cases, self.unit_count, heaviest)

    @cached_property
    def weight_of_a_hit(self) -> float:
        """The mean weight of a right row, over that of a wrong one."""
        totals, cases = self.right_and_wrong.totals, self.right_and_wrong.rows
        with np.errstate(over="ignore"):
            return float(totals[0] / cases[0] * cases[1] / totals[1]) if totals.all() else 1.0

    @cached_property
    def unseen(self) -> Floats:
        """A row for each class, of what a TP, FP or FN that its sample missed would weigh.

        A class may hold no heavy row, while the others show that there are some. Each is judged
        against its own mean weight, so that sampling by the true class leaves recall as it is, and
        sampling by the predicted class leaves precision.
        """
        true_hit, miss = self._typical_weights(self.true)
        predicted_hit, false_alarm = self._typical_weights(self.predicted)
        return np.column_stack([np.minimum(true_hit, predicted_hit), false_alarm, miss])

    def variance(self, influence: Floats) -> float:
        """Return a metric's variance, from the influence of each class's TP, FP and FN."""
        tp, fp, fn = influence.T
        is_right = self.true == self.predicted
        return self.variance_of(
            np.where(is_right, tp[self.true], fn[self.true] + fp[self.predicted])
        )

    def variance_of(self, of_rows: Floats) -> float:
        """Return a metric's variance, from the influence of each element of these arrays."""
        of_rows = of_rows - of_rows @ self.weights / self.weights.sum()
        if self.units is None:
            squares = of_rows**2 @ self.squares
        else:
            squares = (np.bincount(self.units, of_rows * self.weights) ** 2).sum()
        return float(squares) * self.unit_count / (self.unit_count - 1)

    def _typical_weights(self, classes: Ints) -> Floats:
        """Return the typical weight of a right row and of a wrong one, in each class.

        Rows count by their weight (Σ w² / Σ w), so that a few heavy ones are not averaged away.
        """
        weights, cases = (
            np.bincount(classes, amounts, self.class_count)
            for amounts in (self.weights, self.cases)
        )
        means, is_wrong = weights / cases.clip(min=1), self.true != self.predicted
        scales = np.where(means > 0, means, 1)[classes]
        squares, totals = (
            np.bincount(is_wrong, amounts, 2)
            for amounts in (self.squares / scales / scales, self.weights / scales)
        )
        return np.outer(squares / np.where(totals > 0, totals, 1), means).clip(max=1)

    def _of_each_class(self, amounts: Floats, gather: _Gather = np.bincount) -> Floats:
        """Return a row for each class, of the amounts in its TP, FP and FN."""
        right = amounts * (self.true == self.predicted)
        cells = (self.true, right), (self.predicted, amounts - right), (self.true, amounts - right)
        return np.column_stack([gather(*cell, self.class_count) for cell in cells])

    def _heaviest_of_each_class(self, totals: Floats, cases: Floats) -> Floats | None:
        """Return each cell's heaviest weight: at least what the other cells' mean weights imply."""
        if self.heaviest is None:
            return None
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            tp, fp, fn = (totals / cases).T
            tn = (self.weights.sum() - totals.sum(1)) / (self.cases.sum() - cases.sum(1))
            implied = np.column_stack([fn * (fp / tn), tn * (tp / fn), tp * (tn / fp)])
        seen = self._of_each_class(self.heaviest, _largest)
        return np.asarray(np.fmax(seen, implied.clip(max=1)))

    def _products_in(self, units: Ints) -> Floats:
        """Return each class's sums of products over the clusters.

        Only where a cluster meets a class is visited, since most of a thousand never meet most.
        """
        size, is_wrong = self.class_count, self.true != self.predicted
        # Every row is a TP or an FN of its true class, and a wrong one an FP of another too.
        meetings = np.append(units * size + self.true, (units * size + self.predicted)[is_wrong])
        cells = np.append(2 * is_wrong, np.ones(is_wrong.sum(), int))
        weights = np.append(self.weights, self.weights[is_wrong])
        met, indices = np.unique(meetings, return_inverse=True)
        totals = np.bincount(3 * indices + cells, weights, 3 * len(met)).reshape(-1, 3).T
        classes = met % size
        products = [
            np.bincount(classes, first * other, size) for first in totals for other in totals
        ]
        return np.column_stack(products).reshape(size, 3, 3).astype(float)

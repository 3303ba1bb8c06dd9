"""All classes at once: the K x K matrix and what follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..base.arrays import Floats, Ints, Weights, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from .averaging import PerTargetMetrics
from .counts import Counts
from .ranking import Ranking
from .sorted_scores import SortedScores

_TOP = (2, 3, 5)

Normalisation = Literal["counts", "total", "row", "column"]


def one_vs_rest(matrix: Weights) -> Counts:
    """Return each class's 2x2 matrix against the rest, as arrays."""
    tp = matrix.diagonal()
    fp, fn = matrix.sum(axis=0) - tp, matrix.sum(axis=1) - tp
    return Counts(tp, fp, fn, matrix.sum() - tp - fp - fn)


@dataclass(frozen=True, eq=False)
class Confusion(PerTargetMetrics):
    """The K x K confusion matrix, in which each row is predicted to be its top class."""

    classes: tuple[str, ...]
    matrix: Weights
    """Rows are true classes and columns predicted ones."""
    predicted: Ints
    top_k: dict[int, float]

    @staticmethod
    def of(
        classes: tuple[str, ...],
        truth: Ints,
        predicted: Ints,
        by_class: Mapping[int, Floats],
        weights: Weights | None,
        progress: Progress = silent,
    ) -> "Confusion":
        """Count the matrix. Classes are given by index, and `by_class` is empty for hard
        predictions.
        """
        size = len(classes)
        cells = np.bincount(truth.astype(np.int64) * size + predicted, weights, size * size)
        matrix = cells.astype(np.int64 if weights is None else weights.dtype).reshape(size, size)
        true_scores = np.full(len(truth), -np.inf)
        for index, scores in by_class.items():
            np.copyto(true_scores, scores, where=truth == index)
        # Pooled, each row is one positive and K - 1 negatives: rank it one class at a time.
        pooled = SortedScores.of(np.isin(truth, list(by_class)), true_scores, weights, 1)
        roc_auc, outranked, negatives = np.full(size, np.nan), 0.0, 0.0
        for index, scores in by_class.items():
            progress(_("Ranking each class"), index / size)
            ranking = Ranking.of(truth == index, scores, weights)
            roc_auc[index] = ranking.roc_auc
            if ranking.negatives.total:
                outranked += Ranking(pooled, ranking.negatives).roc_auc * ranking.negatives.total
                negatives += ranking.negatives.total
        ahead = np.where(np.isin(truth, list(by_class)), 0, size).astype(np.int16)
        for index, scores in by_class.items():  # scikit-learn puts a later, tied class ahead
            ahead += (scores > true_scores) | ((scores == true_scores) & (truth < index))
        ks = [k for k in _TOP if k < len(by_class)]
        top_k = {k: float(np.average(ahead < k, weights=weights)) for k in ks if matrix.any()}

        areas, pooled_areas = {"roc_auc": roc_auc}, {"roc_auc": ratio(outranked, negatives)}
        return Confusion(
            one_vs_rest(matrix), areas, pooled_areas, classes, matrix, predicted, top_k
        )

    @cached_property
    def accuracy(self) -> float:
        return float(ratio(self.matrix.trace(), self.matrix.sum()))

    @cached_property
    def margins(self) -> tuple[Floats, Floats]:
        """The share of the rows that is truly of each class, and the share predicted to be."""
        true, predicted = self.matrix.sum(axis=1), self.matrix.sum(axis=0)
        return ratio(true, true.sum()), ratio(predicted, predicted.sum())

    @property
    def chance(self) -> float:
        """The accuracy of guessing each class as often as the model predicts it."""
        true, predicted = self.margins
        return float(true @ predicted)

    @property
    def kappa(self) -> float:
        """Cohen's kappa, unweighted."""
        return float(ratio(self.accuracy - self.chance, 1 - self.chance))

    @property
    def mcc(self) -> float:
        """Gorodkin's MCC, for any number of classes."""
        true, predicted = (float(shares @ (1 - shares)) for shares in self.margins)
        return float(np.clip(ratio(self.accuracy - self.chance, (true * predicted) ** 0.5), -1, 1))

    def metrics(self) -> dict[str, float]:
        """Return accuracy, kappa, MCC and every average, by key."""
        return {"accuracy": self.accuracy, "kappa": self.kappa, "mcc": self.mcc, **self.averages()}

    def normalised(self, by: Normalisation) -> Floats:
        if by == "counts":
            return self.matrix.astype(float)
        axis = {"total": None, "row": 1, "column": 0}[by]
        return np.asarray(ratio(self.matrix, self.matrix.sum(axis=axis, keepdims=True)))

    def worst_pairs(self, most: int) -> list[tuple[int, int]]:
        """(true, predicted) for the largest cells off the diagonal."""
        true, predicted = np.nonzero(self.matrix)
        true, predicted = true[true != predicted], predicted[true != predicted]
        worst = np.argsort(-self.matrix[true, predicted], kind="stable")[:most]
        return list(zip(true[worst].tolist(), predicted[worst].tolist(), strict=True))

    @cached_property
    def clustered_order(self) -> list[int]:
        """An order of the classes in which those confused with each other are neighbours."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        shares = np.nan_to_num(self.normalised("row"))
        distances = (2 - shares - shares.T)[np.triu_indices(len(shares), 1)]
        return [int(index) for index in leaves_list(linkage(distances, "average"))]

"""All classes at once: the K x K matrix and what follows from it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights, ratio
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


def top_k_credits(places: Ints, k: int) -> Floats:
    """Return each row's chance that its true class is in the top `k`, with ties drawn by lot."""
    ahead, tied = places
    return np.asarray(np.clip((k - ahead) / tied.clip(min=1), 0, 1))


def scores_of(classes: Ints, by_class: Mapping[int, Floats]) -> Floats:
    """Return each row's score for its class in `classes`."""
    chosen = np.full(len(classes), -np.inf)
    for index, scores in by_class.items():
        np.copyto(chosen, scores, where=classes == index)
    return chosen


@dataclass(frozen=True, eq=False)
class Confusion(PerTargetMetrics):
    """The K x K confusion matrix, in which each row is predicted to be its top class."""

    classes: tuple[str, ...]
    matrix: Weights
    """Rows are true classes and columns predicted ones."""
    predicted: Ints
    top_k: dict[int, float] = field(default_factory=dict)
    places: Ints = field(default_factory=lambda: np.zeros((2, 0), np.int16))
    """Shape (2, rows): how many classes outscore the true one, and how many share its place."""
    tied_share: float = 0.0
    """The share of the cases in which several classes have the top score."""
    shared_accuracy: float = np.nan
    """The accuracy if those classes shared the top place, instead of the first taking it."""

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
        true_scores = scores_of(truth, by_class)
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
        areas, pooled_areas = {"roc_auc": roc_auc}, {"roc_auc": ratio(outranked, negatives)}
        confusion = Confusion(one_vs_rest(matrix), areas, pooled_areas, classes, matrix, predicted)
        if not (by_class and matrix.any()):
            return confusion
        places, at_top = np.zeros((2, len(truth)), np.int16), np.zeros(len(truth), np.int16)
        places[0, ~np.isin(truth, list(by_class))] = size  # a class that it never learnt is last
        top_scores = scores_of(predicted, by_class)
        for scores in by_class.values():
            places[0] += scores > true_scores
            places[1] += scores == true_scores
            at_top += scores == top_scores
        mean = partial(np.average, weights=weights)
        return replace(
            confusion,
            top_k={k: float(mean(top_k_credits(places, k))) for k in _TOP if k < len(by_class)},
            places=places,
            tied_share=float(mean(at_top > 1)),
            shared_accuracy=float(mean(top_k_credits(places, 1))),
        )

    @property
    def is_averaged(self) -> Mask:
        """The true classes. An answer outside them is already a miss of the row's own class."""
        return np.asarray(self.counts.positives > 0)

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

    @cached_property
    def squared_distances(self) -> Floats | None:
        """How far apart each two classes are, if all are whole numbers, as grades are."""
        if not all(re.fullmatch("-?[0-9]{1,15}", name) for name in self.classes):
            return None
        grades = np.array(self.classes, float)
        return np.asarray((grades[:, None] - grades) ** 2)

    def metrics(self) -> dict[str, float]:
        """Return accuracy, the kappas, MCC, top-k accuracy and every average, by key."""
        values = {"accuracy": self.accuracy, "kappa": self.kappa, "mcc": self.mcc}
        if (distances := self.squared_distances) is not None:
            true, predicted = self.margins
            observed = np.vdot(self.normalised("total"), distances)
            values["quadratic_kappa"] = 1 - float(ratio(observed, true @ distances @ predicted))
        top_k = {f"top_{k}_accuracy": share for k, share in self.top_k.items()}
        return values | top_k | self.averages()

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

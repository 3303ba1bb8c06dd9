"""Rows with several labels: their figures from every pair of rows, and exact derivatives."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.progress import silent
from engine.inference.curves import average_precision_interval
from engine.inference.label_influence import LabelRows, SamplingUnits
from engine.inference.label_intervals import label_intervals
from engine.metrics.counts import Counts
from engine.metrics.multilabel import LabelMetrics
from engine.metrics.ranking import Ranking
from engine.metrics.registry import AREAS
from tests.oracle import recount

THRESHOLD = 0.5
NUDGE = 1e-30j
"""The imaginary part of f(x + ih) / h is the derivative of f, with nothing lost to rounding."""


def figures_of(truth, scores, weights):
    """Of one label, for each line of weights."""
    hits, misses, flagged = weights * (truth == 1), weights * (truth == 0), scores >= THRESHOLD
    tp, fp, positives = hits @ flagged, misses @ flagged, hits.sum(-1)
    reaches = 1.0 * (scores[:, None] >= scores)
    wins = (reaches + 1 - reaches.T) / 2
    with np.errstate(invalid="ignore", divide="ignore"):
        precisions = np.nan_to_num(hits @ reaches / ((hits + misses) @ reaches))
        return {
            "precision": tp / (tp + fp),
            "recall": tp / positives,
            "f1": 2 * tp / (tp + fp + positives),
            "jaccard": tp / (fp + positives),
            "roc_auc": (hits @ wins * misses).sum(-1) / positives / misses.sum(-1),
            "average_precision": (hits * precisions).sum(-1) / positives,
        }


@dataclass(frozen=True)
class Tagged:
    """`truth` and `scores` have shape (rows, labels), and an unknown label is -1."""

    truth: np.ndarray
    scores: np.ndarray
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None
    sign: int = 1
    """With -1 the engine is given the scores negated, and told that lower is positive."""
    is_hard: bool = False

    @property
    def sizes(self):
        return np.ones(len(self.truth)) if self.weights is None else self.weights

    @property
    def units(self):
        return np.arange(len(self.truth)) if self.clusters is None else self.clusters

    @property
    def is_right(self):
        return (((self.scores >= THRESHOLD) == self.truth) | (self.truth < 0)).all(1)

    def repeated(self):
        rows = np.arange(len(self.truth)).repeat(self.weights)
        clusters = None if self.clusters is None else self.clusters[rows]
        truth, scores = self.truth[rows], self.scores[rows]
        return replace(self, truth=truth, scores=scores, weights=None, clusters=clusters)

    def by_draw(self, amounts):
        """The weighted total of each cluster, or of each row if there are none."""
        return np.bincount(self.units, amounts * self.sizes)[np.unique(self.units)]

    def kish_size(self, amounts):
        return self.by_draw(amounts).sum() ** 2 / np.square(self.by_draw(amounts)).sum()

    def variance(self, pulls):
        return len(self.by_draw(pulls)) * self.by_draw(pulls).var(ddof=1)

    @cached_property
    def nudged(self):
        return self.sizes + NUDGE * np.eye(len(self.truth))

    @cached_property
    def each(self):
        """Each label's figures, with each row's weight nudged in turn."""
        pairs = zip(self.truth.T, self.scores.T, strict=True)
        return [figures_of(*pair, self.nudged) for pair in pairs]

    @cached_property
    def overall(self):
        nudged, supports = self.nudged, (self.nudged @ (self.truth == 1)).T
        flat = self.truth.ravel(), self.scores.ravel(), nudged.repeat(len(self.each), axis=1)
        found = {"subset_accuracy": nudged @ self.is_right / nudged.sum(1)}
        for key, pooled in figures_of(*flat).items():
            values = np.array([one[key] for one in self.each])
            found[f"micro_{key}"], found[f"macro_{key}"] = pooled, values.mean(0)
            found[f"weighted_{key}"] = (values * supports).sum(0) / supports.sum(0)
        return found

    def ranking(self, places, truth, scores):
        weights, clusters = (
            one if one is None else one[places] for one in (self.weights, self.clusters)
        )
        signed, is_lower = self.sign * scores, self.sign < 0
        return Ranking.of(truth, signed, weights, is_lower, self.is_hard, clusters=clusters)

    @cached_property
    def labels(self):
        found = []
        for truth, scores in zip(self.truth.T, self.scores.T, strict=True):
            places = np.flatnonzero(truth >= 0)
            own = truth[places] == 1, scores[places]
            known = None if len(places) == len(truth) else places
            found.append(LabelRows(self.ranking(places, *own), self.sign * THRESHOLD, known, *own))
        return found

    def average_precision_intervals(self):
        """The engine's interval of each label's PR-AUC."""
        return [average_precision_interval(label.ranking, None) for label in self.labels]

    def judged(self, progress=silent, is_pooled=True):
        """The engine's intervals, and its pulls."""
        is_known, rows = self.truth >= 0, len(self.truth)
        pooled = self.ranking(
            is_known.nonzero()[0], self.truth[is_known] == 1, self.scores[is_known]
        )
        cells = [
            list(recount(truth[own] == 1, scores[own], THRESHOLD, self.sizes[own]).values())
            for truth, scores, own in zip(self.truth.T, self.scores.T, is_known.T, strict=True)
        ]
        figures = LabelMetrics(
            Counts(*np.transpose(cells)),
            {key: np.array([getattr(one.ranking, key) for one in self.labels]) for key in AREAS},
            {key: getattr(pooled, key) if is_pooled else np.nan for key in AREAS},
            tuple(map(str, range(len(cells)))),
            rows,
            self.sizes.sum(),
            np.average(self.is_right, weights=self.sizes),
        )
        draws = SamplingUnits(rows, self.weights, self.clusters)
        pooled = pooled if is_pooled else None
        return label_intervals(figures, self.labels, pooled, self.is_right, draws, progress)


def value_and_pulls(nudged):
    return nudged[0].real, nudged.imag / NUDGE.imag


def tagged(design="", rows=48, seed=0):
    """Three labels with tied scores. `design` has a word for each complication."""
    random = np.random.default_rng(seed)
    truth = (random.random((rows, 3)) < [0.3, 0.45, 0.7]).astype(int)
    scores = (0.3 + 0.3 * truth + 0.25 * random.normal(size=truth.shape)).round(1)
    if "unknown" in design:
        truth[:9, 1] = -1
    weights = random.uniform(1, 3, rows) if "weights" in design else None
    weights = random.integers(1, 4, rows) if "counts" in design else weights
    if "skewed" in design:  # the heaviest row is all true negatives, and the next has one hit
        truth[:2], scores[:2], weights[:2] = 0, 0, (12, 8)
        truth[1, 0] = scores[1, 0] = 1
    clusters = 2 * random.integers(0, rows // 2, rows) if "clusters" in design else None
    return Tagged(truth, scores, weights, clusters, -1 if "lower" in design else 1)

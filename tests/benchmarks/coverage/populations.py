"""Models whose true figures are known. Nothing here uses the engine.

Behind each score is a normal variable: standard for a negative, and shifted and stretched for a
positive. Ratings and votes count how many of some edges it passes.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import ndtr, ndtri


@dataclass(frozen=True)
class Population:
    auc: float
    """Of the normal variable; ties make that of the scores a little lower."""
    spread: float = 1.0
    """The positives' standard deviation."""
    kind: str = "continuous"

    @cached_property
    def shift(self):
        return ndtri(self.auc) * math.hypot(1, self.spread)

    @cached_property
    def edges(self):
        if self.kind == "ratings":
            return self.shift / 2 + np.array([-1.2, -0.4, 0.4, 1.2])
        if self.kind == "votes":  # of 100 trees: most negatives get none, and many positives all
            return np.linspace(0.5, self.shift + 0.5, 100)
        return None

    def scores(self, labels, noise):
        hidden = np.where(labels, self.shift + self.spread * noise, noise)
        return hidden if self.edges is None else self.edges.searchsorted(hidden).astype(float)

    def threshold_near(self, recall):
        return float(self.scores(np.True_, -ndtri(recall)).clip(1 if self.is_tied else -np.inf))

    @property
    def is_tied(self):
        return self.edges is not None

    def rates(self, threshold):
        """Recall and FPR."""
        if self.is_tied:
            ends = np.concatenate(([-np.inf], self.edges, [np.inf]))
            threshold = ends[np.ceil(threshold).clip(0, len(ends) - 1).astype(int)]
        return ndtr((self.shift - threshold) / self.spread), ndtr(-threshold)

    def figures(self, threshold, prevalence):
        recall, fpr = self.rates(threshold)
        tp, fn = prevalence * recall, prevalence * (1 - recall)
        fp, tn = (1 - prevalence) * fpr, (1 - prevalence) * (1 - fpr)
        with np.errstate(divide="ignore", invalid="ignore"):
            return {
                "accuracy": tp + tn,
                "recall": recall,
                "specificity": 1 - fpr,
                "fpr": fpr,
                "flagged_share": tp + fp,
                "precision": tp / (tp + fp),
                "npv": tn / (tn + fn),
                "f1": 2 * tp / (2 * tp + fp + fn),
                "balanced_accuracy": (recall + 1 - fpr) / 2,
                "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
                "lr_positive": recall / fpr,
                "lr_negative": (1 - recall) / (1 - fpr),
                "odds_ratio": tp * tn / (fp * fn),
            }

    @cached_property
    def curve(self):
        """Recall and FPR, from flagging nothing to flagging all."""
        inner = np.arange(len(self.edges), 0, -1) if self.is_tied else np.linspace(25, -15, 40_000)
        return self.rates(np.concatenate(([np.inf], inner, [-np.inf])))

    @cached_property
    def roc_auc(self):
        return np.trapezoid(*self.curve)

    def recall_at(self, fpr):
        return np.interp(fpr, *self.curve[::-1])

    def precision_at(self, recall, prevalence):
        return _precisions(self, prevalence)[self.curve[0].searchsorted(recall)]

    def average_precision(self, prevalence):
        return np.diff(self.curve[0]) @ _precisions(self, prevalence)[1:]


@cache
def _precisions(population, prevalence):
    recall, fpr = population.curve
    return prevalence * recall / np.maximum(prevalence * recall + (1 - prevalence) * fpr, 1e-300)

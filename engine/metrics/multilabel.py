"""All labels at once: each one's matrix and areas, and their averages."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, ratio
from .averaging import terms_of_average
from .counts import Counts

RATES = ("precision", "recall", "f1")
AREAS = ("roc_auc", "average_precision")
LABEL_FIGURES = (*RATES, *AREAS)
LABEL_AVERAGES = ("micro", "macro", "weighted")


@dataclass(frozen=True, eq=False)
class LabelFigures:
    """One model's figures over all the labels, each at its own threshold.

    Attributes
    ----------
    names
        Of the labels. Every array has an element for each.
    rows
        How many were judged.
    total
        The same, or the sum of their weights.
    counts
        Each label's confusion matrix, on the rows where that label is known.
    areas
        Each label's `roc_auc` and `average_precision`; NaN where it has no curve.
    pooled_areas
        The same two, with every label of every row ranked together.
    subset_accuracy
        The share of the rows that have every known label right.
    """

    names: tuple[str, ...]
    rows: int
    total: float
    counts: Counts
    areas: Mapping[str, Floats]
    pooled_areas: Mapping[str, float]
    subset_accuracy: float

    @cached_property
    def pooled(self) -> Counts:
        """The labels' matrices added up."""
        counts = self.counts
        return Counts(*(cell.sum().item() for cell in (counts.tp, counts.fp, counts.fn, counts.tn)))

    @property
    def hamming_loss(self) -> float:
        """The share of all the decisions that are wrong."""
        return float(ratio(self.pooled.fp + self.pooled.fn, self.pooled.total))

    def of_each(self, figure: str) -> Floats:
        return self.areas[figure] if figure in AREAS else np.asarray(getattr(self.counts, figure))

    def terms(self, figure: str, kind: str) -> tuple[Floats, Floats]:
        return terms_of_average(self.of_each(figure), self.counts.positives, figure, kind)

    def average(self, figure: str, kind: str) -> float:
        if kind == "micro":
            is_area = figure in AREAS
            return self.pooled_areas[figure] if is_area else float(getattr(self.pooled, figure))
        values, shares = self.terms(figure, kind)
        return float(ratio((values * shares).sum(), shares.sum()))

    def figures(self) -> dict[str, float]:
        """Subset accuracy, Hamming loss, and each average of each figure, as `macro_f1`..."""
        averages = {
            f"{kind}_{figure}": self.average(figure, kind)
            for kind in LABEL_AVERAGES
            for figure in LABEL_FIGURES
        }
        whole = {"subset_accuracy": self.subset_accuracy, "hamming_loss": self.hamming_loss}
        return whole | averages

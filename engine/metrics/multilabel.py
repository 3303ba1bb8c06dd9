"""All labels at once: each one's matrix and areas, and their averages."""

from dataclasses import dataclass

from ..base.arrays import ratio
from .averaging import PerTargetMetrics


@dataclass(frozen=True, eq=False)
class LabelMetrics(PerTargetMetrics):
    """One model's metrics over all the labels, each at its own threshold.

    Attributes
    ----------
    names
        The labels. Every array has an element for each.
    rows
        How many rows were judged.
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
    subset_accuracy: float

    @property
    def hamming_loss(self) -> float:
        """The share of all the decisions that are wrong."""
        return float(ratio(self.pooled.fp + self.pooled.fn, self.pooled.total))

    def metrics(self) -> dict[str, float]:
        """Return subset accuracy, Hamming loss and every average, by key."""
        whole = {"subset_accuracy": self.subset_accuracy, "hamming_loss": self.hamming_loss}
        return whole | self.averages()

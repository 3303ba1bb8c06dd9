"""Metrics of each class or label against the rest, and their averages."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Mask, ratio
from .counts import Counts
from .registry import AVERAGED_RATES

AVERAGES = "macro", "weighted", "micro"


@dataclass(frozen=True, eq=False)
class PerTargetMetrics:
    """A stack of 2x2 matrices and areas, with an element for each class or label."""

    counts: Counts
    areas: Mapping[str, Floats]
    pooled_areas: Mapping[str, float]
    """The same areas, with the scores of every class or label ranked together."""

    @property
    def keys(self) -> tuple[str, ...]:
        """The metrics that are averaged."""
        return *AVERAGED_RATES, *self.areas

    @property
    def pooled(self) -> Counts:
        """The matrices added up."""
        counts = self.counts
        return Counts(*(cell.sum().item() for cell in (counts.tp, counts.fp, counts.fn, counts.tn)))

    @property
    def is_averaged(self) -> Mask:
        """Which of them macro and weighted averages are over."""
        return np.ones(len(self.counts.tp), bool)

    def of_each(self, key: str) -> Floats:
        """Return one metric's value for each class or label."""
        return self.areas[key] if key in self.areas else np.asarray(getattr(self.counts, key))

    def terms(self, key: str, average: str) -> tuple[Floats, Floats]:
        """Return each class's value in a macro or weighted average, and its share of the average.

        A class that is true somewhere and never predicted has precision 0, or ignoring it would
        pay. Any other whose metric is undefined has no share.
        """
        values, support = self.of_each(key), self.counts.positives
        if key == "precision":
            values = np.where(support > 0, np.nan_to_num(values), values)
        shares = ~np.isnan(values) * (support if average == "weighted" else self.is_averaged)
        return np.nan_to_num(values), ratio(shares, shares.sum())

    def average(self, key: str, average: str) -> float:
        """Return the `"macro"`, `"weighted"` or `"micro"` average of a metric."""
        if average == "micro":
            return self.pooled_areas[key] if key in self.areas else float(getattr(self.pooled, key))
        values, shares = self.terms(key, average)
        return float(ratio((values * shares).sum(), shares.sum()))

    def averages(self) -> dict[str, float]:
        """Return every average of every metric, as `macro_f1` and so on."""
        return {
            f"{average}_{key}": self.average(key, average)
            for average in AVERAGES
            for key in self.keys
        }

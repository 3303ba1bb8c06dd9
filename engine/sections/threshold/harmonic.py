"""F1, worked out as the harmonic mean of precision and recall."""

from dataclasses import dataclass

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _


@dataclass(frozen=True)
class HarmonicMean:
    precision: float
    recall: float
    f1: float

    @staticmethod
    def of(analysis: Analysis) -> "HarmonicMean":
        return HarmonicMean(*map(analysis.figure, ("precision", "recall", "f1")))

    @property
    def is_defined(self) -> bool:
        """Otherwise the formula is 0/0, though the counts may still give an F1 of 0."""
        return bool(self.precision + self.recall > 0)

    def in_symbols(self) -> str:
        return _("2 × precision × recall / (precision + recall)")

    def in_numbers(self) -> str:
        precision, recall = display.percent(self.precision), display.percent(self.recall)
        return f"2 × {precision} × {recall} / ({precision} + {recall})"

"""The cells that a model's scores were counted in, and what they leave unknown."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats


@dataclass(frozen=True, eq=False)
class ScoreGrid:
    """Ascending cells that do not overlap. A cell's mean score stands for each of its rows."""

    lowest: Floats
    means: Floats
    highest: Floats

    def cuts(self, sign: int) -> "ScoreGrid":
        """Return the grid of the scores times `sign`, so that higher means more positive."""
        if sign > 0:
            return self
        return ScoreGrid(-self.highest[::-1], -self.means[::-1], -self.lowest[::-1])

    def splits_a_cell(self, cut: float) -> bool:
        """Whether some rows of one cell reach the cut and some do not, which no count can tell."""
        index = self.highest.searchsorted(cut)
        return bool(index < len(self.lowest) and self.lowest[index] < cut)

    def gap_at(self, cut: float) -> tuple[float, float]:
        """Return the rows' true scores on each side of where the cut parts the means."""
        index = self.means.searchsorted(cut)
        low = float(self.highest[index - 1]) if index else -math.inf
        return low, float(self.lowest[index]) if index < len(self.lowest) else math.inf

    def least_of(self, means: Floats) -> Floats:
        """Return the cuts that flag the rows of those cells and above, as their means do here."""
        return self.lowest.take(self.means.searchsorted(means), mode="clip")

    @property
    def mixed(self) -> Floats:
        """The means of the cells that hold several scores, whose order is lost."""
        return np.asarray(self.means[self.lowest < self.highest])

"""A few scores of the rows that something was fitted on, by which to know those rows again.

A file's hash changes when it is merely saved anew, and its name when it is copied. The scores
survive both, and any reordering or correction of labels.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats

_MOST_SCORES = 100
_MOST_DECIMALS = 9
_FIRST_LOOK = 1000
_DEVIATIONS = 3
_FEWEST_FOUND = 3
_EXACT, _SIX_DIGITS = 1e-12, 5e-6
"""How far a score may move, as a share of itself, in being written and read again."""


@dataclass(frozen=True)
class FitFingerprint:
    of_class: str
    rows: int
    """How many were fitted on."""
    scores: tuple[float, ...]
    """A sample of their scores, spread evenly over the ranks."""

    @staticmethod
    def of(of_class: str, scores: Floats) -> "FitFingerprint | None":
        scores = _in_order(scores)
        if not len(scores):
            return None
        size = min(len(scores), _MOST_SCORES)
        indices = ((np.arange(size) + 0.5) * len(scores) / size).astype(int)
        return FitFingerprint(of_class, len(scores), tuple(scores[indices].tolist()))

    @property
    def is_sound(self) -> bool:
        return 0 < len(self.scores) <= self.rows < 2**63 and all(map(math.isfinite, self.scores))

    def share_of(self, scores: Floats) -> float | None:
        """Estimate the share of these rows that were fitted on; `None` if ties hide it."""
        scores = _in_order(scores)
        if not len(scores):
            return 0
        exact = self._still_there(scores, _EXACT)
        share = exact or self._still_there(scores, _SIX_DIGITS) or exact
        return share and min(share * self.rows / len(scores), 1)

    def _still_there(self, scores: Floats, precision: float) -> float | None:
        """The share of its own rows that are among those."""
        kept, rounding = np.array(self.scores), _rounding_of(scores)
        reach = rounding + precision * np.abs(kept)
        is_found = scores.searchsorted(kept - reach) < scores.searchsorted(kept + reach, "right")
        share = float(is_found.mean())
        # A new row meets its score among them as often as one of them does among the others.
        ties = np.diff(scores) <= rounding + precision * np.abs(scores[1:])
        tied = np.count_nonzero(np.append(ties, False) | np.append(False, ties))
        luck = (int(tied) + 1) / (len(scores) + 2)
        noise = _DEVIATIONS * math.sqrt(luck * (1 - luck) / len(kept))
        if share - luck > max(noise, _FEWEST_FOUND / len(kept)):
            return (share - luck) / (1 - luck)
        would_show = (1 - luck) / 2 > max(noise, _FEWEST_FOUND / len(kept))
        return 0 if would_show or share < luck / 2 else None


def _in_order(scores: Floats) -> Floats:
    return np.sort(scores[np.isfinite(scores)].astype(float, copy=False))


def _rounding_of(scores: Floats) -> float:
    """Half a unit of the last decimal, if they were rounded to a few."""
    sampled = scores[:: len(scores) // _FIRST_LOOK + 1]
    with np.errstate(over="ignore"):
        for decimals in range(_MOST_DECIMALS + 1):
            if np.allclose(sampled.round(decimals), sampled, _EXACT, 0):
                return 0.5 / 10.0**decimals
    return 0

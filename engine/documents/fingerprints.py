"""A few scores of the rows that something was fitted on, by which to know those rows again.

A file's hash changes when it is merely saved anew, and its name when it is copied. The scores
survive both, and any reordering or correction of labels. Where they tie too often to tell, runs
of consecutive scores do, since no new batch comes in the same order. Nor does one of about
the same size have all but the same share of each class at each score.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..base.arrays import Floats, Mask

_MOST_SCORES = 100
_MOST_DECIMALS, _LONGEST_RUN = 9, 64
_FIRST_LOOK = 1000
_DEVIATIONS = 3
_FEWEST_FOUND = 3
_MOST_TALLIED, _LIKE_SIZE = 200, 0.75
SURE, LIKELY = 0.001, 0.05
"""How often new rows may be taken for old ones by their counts alone."""
_EXACT, _SIX_DIGITS = 1e-12, 5e-6
"""How far a score may move, as a share of itself, in being written and read again."""
Tally = Counter[tuple[float, bool]]


@dataclass(frozen=True)
class FitFingerprint:
    of_class: str
    rows: int
    """How many were fitted on."""
    scores: tuple[float, ...]
    """A sample of their scores, spread evenly over the ranks."""
    runs: tuple[float, ...] = ()
    """A sample of the hashes of their runs, if most scores are tied."""
    tally: tuple[tuple[float, bool, int], ...] = ()
    """How many rows have each score, among the negatives and the positives, if those are few."""

    @staticmethod
    def of(
        of_class: str, scores: Floats, is_positive: Mask | None = None
    ) -> "FitFingerprint | None":
        if not len(ranked := _in_order(scores)):
            return None
        fingerprint = FitFingerprint(of_class, len(ranked), _sample(ranked))
        if not are_tied(scores):
            return fingerprint
        tally = tuple((*cell, count) for cell, count in _tally(scores, is_positive).items())
        return replace(fingerprint, runs=_sample(fingerprint._runs_in(scores)), tally=tally)

    @property
    def is_sound(self) -> bool:
        return (
            0 < len(self.scores) <= self.rows < 2**63
            and all(map(math.isfinite, self.scores))
            and all(count > 0 for *_cell, count in self.tally)
        )

    def share_of(
        self, scores: Floats, is_positive: Mask | None = None, risk: float = SURE
    ) -> float | None:
        """Estimate the share of these rows that were fitted on; `None` if ties hide it."""
        if not len(ranked := _in_order(scores)):
            return 0
        look = partial(_still_there, self.scores, ranked, _rounding_of(ranked))
        share = (exact := look(_EXACT)) or look(_SIX_DIGITS) or exact
        # Runs overlap, so that a few are found by luck; and none are in the same rows reordered.
        in_runs = self.runs and not share and _still_there(self.runs, self._runs_in(scores), 0, 0)
        share = in_runs if in_runs and in_runs > 0.5 else share
        if not share and self.tally and _LIKE_SIZE < len(ranked) / self.rows < 1 / _LIKE_SIZE:
            old = Counter({(score, side): count for score, side, count in self.tally})
            new = _tally(scores, is_positive)
            # The scores alone still agree once labels are corrected.
            if _too_alike(old, new, risk) or _too_alike(_by_score(old), _by_score(new), SURE):
                share = 1
        return share and min(share * self.rows / len(ranked), 1)

    def _runs_in(self, scores: Floats) -> Floats:
        """Return the hashes of runs so long that they seldom recur; none of ordered scores."""
        scores = scores[np.isfinite(scores)]
        shares = np.unique(self.scores, return_counts=True)[1] / len(self.scores)
        steps = np.sign(np.diff(scores, append=scores[0]))
        if np.mean(steps == 0) > shares @ shares + 0.2 or abs(steps.sum()) > (steps != 0).sum() / 2:
            return scores[:0]
        length = math.log(8 * self.rows) / max(-math.log(shares @ shares), 1e-9)
        bits, hashes = scores.astype(np.float32).view(np.uint32), np.zeros(len(scores), np.uint64)
        for lag in range(min(math.ceil(length), _LONGEST_RUN)):
            hashes = (hashes ^ (hashes >> 32) ^ np.roll(bits, lag)) * np.uint64(0x9E3779B97F4A7C15)
        return np.sort(hashes >> 32).astype(float)


def _too_alike(old: Tally, new: Tally, risk: float) -> bool:
    """Whether the shares agree better than those of two samples would, by chi-square."""
    cells, half = old + new, len(old | new) / 2 - 1  # a design may fix the size of each class
    if not new or half <= 0:
        return False
    ratio = math.sqrt(new.total() / old.total())
    statistic = sum(
        ((old[cell] * ratio - new[cell] / ratio) ** 2 + 0.25) / cells[cell] for cell in cells
    )
    # The first term of the lower tail's series, which is never too small.
    return half * math.log(statistic / 2) - math.lgamma(half + 1) < math.log(risk)


def _by_score(tally: Tally) -> Tally:
    return Tally({(score, False): tally[score, False] + tally[score, True] for score, _ in tally})


def _tally(scores: Floats, is_positive: Mask | None) -> Tally:
    tally = Tally()
    for side in () if is_positive is None else (False, True):
        values, counts = np.unique(
            scores[np.isfinite(scores) & (is_positive == side)], return_counts=True
        )
        if len(values) > _MOST_TALLIED:
            return Counter()
        tally.update(
            {(float(value), side): int(n) for value, n in zip(values, counts, strict=True)}
        )
    return tally


def are_tied(scores: Floats) -> bool:
    return _tied_share(_in_order(scores), 0) > 0.5


def _still_there(
    sample: tuple[float, ...], ranked: Floats, rounding: float, precision: float
) -> float | None:
    """Return the share of a sample that is among the values, beyond what luck explains."""
    kept = np.array(sample)
    reach = rounding + precision * np.abs(kept)
    starts, ends = ranked.searchsorted(kept - reach), ranked.searchsorted(kept + reach, "right")
    share = float(np.mean(starts < ends))
    # A new row meets its value among them as often as one of them does among the others.
    luck = _tied_share(ranked, rounding + precision * np.abs(ranked[1:]))
    noise = max(_DEVIATIONS * math.sqrt(luck * (1 - luck) / len(kept)), _FEWEST_FOUND / len(kept))
    if share - luck > noise:
        return (share - luck) / (1 - luck)
    return 0 if (1 - luck) / 2 > noise or share < luck / 2 else None


def _tied_share(ranked: Floats, reach: Floats | float) -> float:
    ties = np.diff(ranked) <= reach
    return (int(np.sum(np.append(ties, False) | np.append(False, ties))) + 1) / (len(ranked) + 2)


def _sample(ranked: Floats) -> tuple[float, ...]:
    size = min(len(ranked), _MOST_SCORES)
    return tuple(ranked[((np.arange(size) + 0.5) * len(ranked) // size).astype(int)].tolist())


def _in_order(scores: Floats) -> Floats:
    return np.sort(scores[np.isfinite(scores)].astype(float, copy=False))


def _rounding_of(scores: Floats) -> float:
    """Return half a unit of the last decimal, if they were rounded to a few."""
    sampled = scores[:: len(scores) // _FIRST_LOOK + 1]
    with np.errstate(over="ignore"):
        for decimals in range(_MOST_DECIMALS + 1):
            if np.allclose(sampled.round(decimals), sampled, _EXACT, 0):
                return 0.5 / 10.0**decimals
    return 0

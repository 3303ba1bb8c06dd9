"""The cuts that a rule picks from, and the best of them."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Mask
from ..metrics.conditions import Conditions
from ..metrics.costs import Losses
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from .objectives import ROUNDING, Bound


class CandidateCuts(NamedTuple):
    """Cuts, strictest first, with their matrices and the bounds that each of them meets."""

    cuts: Floats
    counts: Counts
    meets: Mapping[Bound, Mask]

    def meeting(self, bounds: Iterable[Bound]) -> Mask:
        masks = (self.meets[bound] for bound in bounds)
        return reduce(np.logical_and, masks, np.ones(len(self.cuts), bool))


def plain_candidates(
    ranking: Ranking, bounds: Iterable[Bound], conditions: Conditions
) -> CandidateCuts:
    cuts, counts = candidates(ranking)
    meets = {bound: bound.is_met(counts, conditions) for bound in bounds}
    return CandidateCuts(cuts, counts, meets)


def candidates(ranking: Ranking) -> tuple[Floats, Counts]:
    """Return the cuts that can win, strictest first, with their confusion matrices.

    Lowering a cut past negatives alone helps no aim and no bound, so these are the cuts at a
    positive, plus the top score and "nothing flagged" (which a score of +inf rules out).
    """
    top, steps = ranking.extent[1], ranking.steps
    strictest = np.array([np.nextafter(top, np.inf), top])
    cuts = np.append(strictest, steps.cuts[::-1])
    if ranking.survey:  # which may count flagged rows that have no label
        return cuts, ranking.at(ranking.sign * cuts)
    fn, tn = (side.below(strictest) for side in ranking.sides)
    return cuts, ranking.counts(
        np.append(fn, steps.positives_below[-2::-1]), np.append(tn, steps.negatives_below[::-1])
    )


def best_allowed(
    counts: Counts, goal: str, allowed: Mask, conditions: Conditions, losses: Losses
) -> tuple[Ints, Amount]:
    """Return the index of the best allowed matrix on the last axis, and whether there is one.

    Ties go to the fewest errors, and then to the first, which is the strictest.
    """
    merit = np.where(allowed, _merit(counts, goal, conditions, losses), np.nan)
    peak = np.fmax.reduce(merit, axis=-1, keepdims=True)
    # Costs may be in any unit, however small, so their tolerance is purely relative.
    scale = abs(peak) if goal == "cost" else np.maximum(abs(peak), 1)
    is_tied = merit >= peak - ROUNDING * scale
    return np.where(is_tied, counts.fp + counts.fn, np.inf).argmin(-1), is_tied.any(-1)


def _merit(counts: Counts, goal: str, conditions: Conditions, losses: Losses) -> Amount:
    """Return the value to maximise."""
    if goal == "recall":
        return counts.tp
    if goal == "fpr":
        return -counts.fp
    value = conditions.figure(goal, counts, losses)
    return -value if goal == "cost" else value

"""Picking out one class's scores and sorting them, which is most of the work on a large file."""

from functools import partial

import numpy as np

from ..base.arrays import Floats, Mask
from ..base.cores import WORTH_A_THREAD, both

_GATHER_BATCH = (
    1 << 16
)  # `compress` lists the places first, which for all rows would double the memory


def sorted_cuts(members: Mask, scores: Floats, sign: int) -> Floats:
    """Return the members' scores times `sign`, ascending. This is most of a large file's work."""
    cuts = np.empty(np.count_nonzero(members), scores.dtype)
    half = len(scores) // 2
    middle = np.count_nonzero(members[:half])
    both(
        partial(_gather, members[:half], scores[:half], cuts[:middle]),
        partial(_gather, members[half:], scores[half:], cuts[middle:]),
        len(scores),
    )
    if sign < 0:
        np.negative(cuts, out=cuts)
    if len(cuts) < WORTH_A_THREAD:
        cuts.sort()
    else:
        cuts.partition(half := len(cuts) // 2)
        both(cuts[:half].sort, cuts[half:].sort, len(cuts))
    return cuts


def _gather(members: Mask, scores: Floats, into: Floats) -> None:
    filled = 0
    for start in range(0, len(scores), _GATHER_BATCH):
        batch = scores[start : start + _GATHER_BATCH].compress(
            members[start : start + _GATHER_BATCH]
        )
        into[filled : filled + len(batch)] = batch
        filled += len(batch)

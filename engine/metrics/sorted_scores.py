"""One class's scores in order, and where one class's scores fall among the other's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Mask, Weights
from ..base.cores import MIN_ROWS_FOR_THREAD, both, in_halves

_BATCH = 1 << 14  # small enough that a batch's temporaries stay in the processor's cache
_GATHER_BATCH = 1 << 16  # `compress` lists indices first, which for all rows would double memory


@dataclass(frozen=True, eq=False)
class SortedScores:
    """One class's cuts in ascending order, with their cumulative sample weight if any."""

    scores: Floats
    running: Weights | None

    @staticmethod
    def of(members: Mask, scores: Floats, weights: Weights | None, sign: int) -> "SortedScores":
        if weights is None:
            return SortedScores(sorted_cuts(members, scores, sign), None)
        members = members & (weights > 0)
        cuts = scores.compress(members)
        if sign < 0:
            np.negative(cuts, out=cuts)
        weights = weights.compress(members)
        # Float sums depend on their order, and no result may depend on the order of the rows.
        order = np.lexsort((weights, cuts)) if weights.dtype.kind == "f" else cuts.argsort()
        return SortedScores(cuts[order], np.append(0, weights[order].cumsum()))

    @cached_property
    def total(self) -> Amount:
        return len(self.scores) if self.running is None else self.running[-1].item()

    def weight_before(self, index: Amount) -> Amount:
        return index if self.running is None else self.running[index]

    def below(self, cut: Amount, side: Literal["left", "right"] = "left") -> Amount:
        """Return the weight under `cut`; with `side="right"`, at it too."""
        return self.weight_before(self.scores.searchsorted(cut, side))

    def nth(self, rank: Amount) -> Amount:
        """Return an order statistic: the `rank`-th lowest score, from 1, with counts as repeats."""
        index = np.ceil(rank) if self.running is None else self.running.searchsorted(rank)
        return self.scores[np.clip(index, 1, len(self.scores)).astype(np.int64) - 1]

    def bracket(self, cuts: Floats) -> tuple[Ints, Ints]:
        """Return the insertion indices of the ascending `cuts`: before their ties, and after."""
        before = np.zeros(len(cuts), np.int64)
        if not len(self.scores):
            return before, before

        def search(starts: range) -> None:
            for start in starts:  # a batch need only search its own stretch
                batch = cuts[start : start + _BATCH]
                low, high = self.scores.searchsorted(batch[[0, -1]])
                before[start : start + _BATCH] = low + self.scores[low:high].searchsorted(batch)

        starts = range(0, len(cuts), _BATCH)
        both(lambda: search(starts[::2]), lambda: search(starts[1::2]), len(cuts))
        tied = np.flatnonzero(self.scores.take(before, mode="clip") == cuts)
        if not len(tied):
            return before, before
        after = before.copy()
        after[tied] = self.scores.searchsorted(cuts[tied], "right")
        return before, after


def sorted_cuts(members: Mask, scores: Floats, sign: int) -> Floats:
    """Return the members' scores times `sign`, ascending."""

    def batches(rows: slice) -> Iterable[Floats]:
        for start in range(rows.start, rows.stop, _GATHER_BATCH):
            yield scores[start : min(start + _GATHER_BATCH, rows.stop)]

    return sorted_sides(batches, [members], sign)[0].scores


def sorted_sides(
    batches: Callable[[slice], Iterable[Floats]], sides: Sequence[Mask], sign: int
) -> list[SortedScores]:
    """Sort the scores of each side's members. This is most of a large file's work."""
    cuts = [np.empty(np.count_nonzero(members)) for members in sides]

    def gather(rows: slice) -> None:
        start = rows.start
        unfilled = [
            cuts[side][np.count_nonzero(members[:start]) :] for side, members in enumerate(sides)
        ]
        for batch in batches(rows):
            for side, members in enumerate(sides):
                scores = batch.compress(members[start : start + len(batch)])
                unfilled[side][: len(scores)] = scores
                unfilled[side] = unfilled[side][len(scores) :]
            start += len(batch)

    in_halves(gather, len(sides[0]))
    return [SortedScores(_sorted_in_place(side, sign), None) for side in cuts]


def _sorted_in_place(cuts: Floats, sign: int) -> Floats:
    if sign < 0:
        np.negative(cuts, out=cuts)
    if len(cuts) < MIN_ROWS_FOR_THREAD:
        cuts.sort()
    else:
        cuts.partition(half := len(cuts) // 2)
        both(cuts[:half].sort, cuts[half:].sort, len(cuts))
    return cuts


class RecallSteps(NamedTuple):
    """The distinct cuts that hold a positive, ascending: the only ones at which recall moves."""

    cuts: Floats
    positives_below: Weights
    """The cumulative weight. It has one more element than `cuts`: the total."""
    negatives_below: Weights
    negatives_up_to: Weights

    def batches(self) -> "list[RecallSteps]":
        cuts, positives, below, up_to = self
        spans = ((start, start + _BATCH) for start in range(0, len(cuts), _BATCH))
        return [
            RecallSteps(cuts[a:b], positives[a : b + 1], below[a:b], up_to[a:b]) for a, b in spans
        ]

"""One model on every slice of a column and on all of them together, as tables and plots need it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...analysis.analysis import Analysis
from ...dataset.subset import Filter
from ...evaluators.groups import GroupResult
from .slicing import Slicing
from .verdicts import Verdict


@dataclass(frozen=True, eq=False)
class SliceResults:
    analysis: Analysis
    slicing: Slicing
    overall: GroupResult
    groups: Sequence[GroupResult]
    """In the order in which they are shown."""
    verdicts: Mapping[tuple[Filter, ...], Verdict]
    """By a slice's filters; empty while the window is computing them."""

    def is_worse(self, group: GroupResult) -> bool:
        return group.filters in self.verdicts and self.verdicts[group.filters].is_worse

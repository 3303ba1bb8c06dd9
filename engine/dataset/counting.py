"""What a dataset knows of the rows that an engine counted for it, and never handed over."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..base.progress import Progress

if TYPE_CHECKING:
    from .dataset import Dataset


@dataclass(frozen=True)
class Needs:
    """What the counts must tell apart, besides the truth and the cells of the grid."""

    columns: tuple[str, ...] = ()
    thresholds: tuple[float, ...] = ()
    may_slice: bool = True
    """Whether to count by the other columns of few values too, which takes longer."""


@dataclass(frozen=True, eq=False)
class Counting:
    rows: int
    """How many rows the source has."""
    needs: Needs
    again: Callable[[Needs, Progress], "Dataset"] | None
    """Counts the rows once more; `None` if only a copy of the counts is at hand."""

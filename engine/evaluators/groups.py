"""Groups of rows that a model is judged on apart: splits, folds and slices."""

from dataclasses import dataclass
from typing import NamedTuple

from ..analysis.analysis import Analysis
from ..base.arrays import Ints
from ..dataset.grouping import Grouping
from ..dataset.subset import Filter
from .estimates import Estimates


class Group(NamedTuple):
    name: str
    rows: Ints
    """Indices into the dataset."""
    filters: tuple[Filter, ...] = ()
    """What picks a slice's rows from among those being judged. Splits and folds have none."""


@dataclass(frozen=True, eq=False)
class GroupResult:
    """A model's estimates on a group."""

    name: str
    rows: Ints | None
    filters: tuple[Filter, ...]
    estimates: Estimates


def split_groups(analysis: Analysis) -> list[Group]:
    """Return every split under the filters in force, whichever of them is being judged."""
    dataset, split = analysis.dataset, analysis.dataset.split
    if split is None:
        return []
    rows = analysis.subset.in_split(dataset, None).rows(dataset)
    rows_by_name = dict(zip(split.groups.names, split.groups.divide(rows), strict=False))
    return [Group(name, rows_by_name[name]) for name in split.names]


def fold_groups(folds: Grouping | None, rows: Ints | None) -> list[Group]:
    """Return the folds among some rows, or none unless there are several."""
    return [Group(*fold) for fold in folds.filled(rows).items()] if folds else []

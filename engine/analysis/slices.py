"""The rows being judged, in groups by the value of a column."""

import math
from itertools import pairwise

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Weights, pick
from ..base.numerals import guess_numbers
from ..base.translation import _
from ..dataset.columns import Columns
from ..dataset.dataset import Dataset
from ..dataset.grouping import MISSING, Grouping
from ..dataset.subset import Filter
from ..reading.profile import Profile
from .analysis import Analysis
from .parts import Group, split_groups

MOST_SLICES = 100
_MOST_UNBINNED = 20
_BINS = 5
_OTHER = "(other)"


def likely_column(dataset: Dataset) -> str:
    """A spare column of categories if there is one, to slice by until told otherwise."""
    columns, split = dataset.columns, dataset.split
    spare = columns.spare[:50] or columns.names
    shown_anyway = {one.column for one in (dataset.folds, split and split.groups) if one}
    spare.sort(key=lambda name: (name in shown_anyway, _tells_the_class(dataset, name)))
    return next((name for name in spare if Profile(columns.sample[name]).is_classlike), spare[0])


def _tells_the_class(dataset: Dataset, name: str) -> bool:
    """Whether each value has rows of only one class, which leaves most of its figures undefined."""
    sample, label = dataset.columns.sample, dataset.label
    if label is None or label not in sample or sample[name].dtype.is_nested():
        return False
    if sample[label].dtype.is_nested():
        return False
    pairs = pl.DataFrame({"value": sample[name], "label": sample[label]})
    return pairs.n_unique() == sample[name].n_unique()


def holds_numbers(columns: Columns, name: str) -> bool:
    return Profile(columns.sample[name]).is_numeric


def common_values(columns: Columns, name: str) -> tuple[str, ...]:
    """Some of a column's values, to offer in a filter."""
    if columns.sample[name].dtype.is_nested():
        return ()
    return Grouping.of(columns.sample[name], MOST_SLICES, columns.match_case).names


def slice_groups(analysis: Analysis, column: str) -> list[Group]:
    """In natural order. A numeric column of many values is cut into fifths."""
    dataset, rows = analysis.dataset, analysis.evaluation.rows
    columns, weights = dataset.columns, dataset.sampling.weights
    column = columns.find(column)
    if dataset.split and column == dataset.split.groups.column:
        splits = split_groups(analysis)
        return [one._replace(filters=(Filter(column, "=", (one.name,)),)) for one in splits]
    cells, profile = columns.cells(column, rows), Profile(columns.sample[column])
    most = 2 * _BINS if profile.is_fractional else _MOST_UNBINNED
    if profile.is_numeric and cells.n_unique() > most:
        own_weights = None if weights is None else pick(weights, rows)
        groups = _bins(column, guess_numbers(cells)[0], own_weights)
    else:
        groups = _categories(cells, columns.match_case)
    filled = (group for group in groups if len(group.rows))
    return [one._replace(rows=one.rows if rows is None else rows[one.rows]) for one in filled]


def _categories(cells: pl.Series, match_case: bool) -> list[Group]:
    found = Grouping.of(cells, MOST_SLICES, match_case)
    if not found.is_complete:
        found = Grouping.of(cells, MOST_SLICES - 1, match_case)
    *named, others = found.divide(None)
    return [
        *(
            Group(name, rows, (Filter(cells.name, "=", (name,)),))
            for name, rows in zip(found.names, named, strict=True)
        ),
        Group(_OTHER, others, (Filter(cells.name, "!=", found.names),)),
    ]


def _bins(column: str, values: Floats, weights: Weights | None) -> list[Group]:
    groups = []
    for low, high in pairwise([-math.inf, *_edges(values, weights), math.inf]):
        start, end = display.exact(low), display.exact(high)
        from_low, under_high = Filter(column, ">=", (start,)), Filter(column, "<", (end,))
        start, end = display.in_full(low), display.in_full(high)
        rows: Ints = np.flatnonzero((values >= low) & ((values < high) | (high == math.inf)))
        if high == math.inf:
            groups.append(Group(f"≥ {start}", rows, (from_low,)))
        elif low == -math.inf:
            groups.append(Group(f"< {end}", rows, (under_high,)))
        else:
            name = _("{start} to < {end}", start=start, end=end)
            groups.append(Group(name, rows, (from_low, under_high)))
    missing = np.flatnonzero(np.isnan(values))
    return [*groups, Group(MISSING, missing, (Filter(column, "no number"),))]


def _edges(values: Floats, weights: Weights | None) -> list[float]:
    """Between the fifths, rounded as far as keeps them apart."""
    finite = np.isfinite(values)
    weights = None if weights is None else weights[finite]
    if not finite.any() or (weights is not None and not weights.any()):
        return []
    shares = np.arange(1, _BINS) / _BINS
    exact = np.unique(np.quantile(values[finite], shares, method="inverted_cdf", weights=weights))
    edges: list[float] = exact.tolist()
    gap = min((high / 2 - low / 2 for low, high in pairwise(edges)), default=0) * 2
    if not 0 < gap < math.inf:
        return edges
    return [round(edge, 1 - math.floor(math.log10(gap))) for edge in edges]

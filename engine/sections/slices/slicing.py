"""The rows in force, with or without a score and a label, in groups by the value of a column."""

import math
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Floats, Ints, Weights, listed, pick
from ...base.errors import Problem
from ...base.spelling import find_name
from ...base.translation import N_, _
from ...dataset.columns import Columns
from ...dataset.dataset import Dataset
from ...dataset.dates import AmbiguousDates, dates_in, holds_dates
from ...dataset.grouping import MISSING, Grouping, SliceSpec
from ...dataset.periods import Every, Period, period_numbers, usual_every
from ...dataset.ranges import Ranges
from ...dataset.subset import Filter, lengths_of, no_periods, on_lengths
from ...evaluators.groups import Group, split_groups
from ...reading.profile import Profile
from .kinds import MOST_SLICES, MOST_UNBINNED, holds_free_text, holds_quantities

_BINS = 5
OTHER = "(other)"
MOST_PERIODS = 1100
"""Three years of days."""
_BY_PERIOD = {
    "day": N_("{column} by day"),
    "week": N_("{column} by week"),
    "month": N_("{column} by month"),
    "quarter": N_("{column} by quarter"),
    "year": N_("{column} by year"),
}
_LOWER_END = r"^(?:[(\[](.+),.*|([0-9.]+) a [0-9.]+)$"
"""That of a range which `Ranges` does not read: `(0.5, 1.0]` or `18 a 64`."""


@dataclass(frozen=True, eq=False)
class Slicing:
    column: str
    """The heading over the groups' names."""
    groups: list[Group]
    is_ordered: bool = False
    """Whether they are ranges or periods, whose own order says something."""
    every: Every | None = None
    periods: dict[str, Period] = field(default_factory=dict)
    """The period of each group, by its name. Periods crossed with a column have none."""
    note: str = ""
    is_within: bool = True
    """Whether the slices divide the judged rows. Those by the split reach beyond them."""

    @property
    def title(self) -> str:
        is_by_period = self.every and self.periods
        return _(_BY_PERIOD[str(self.every)], column=self.column) if is_by_period else self.column


def likely_column(dataset: Dataset) -> str:
    """Return a spare column of categories, or else of dates, to slice by until told otherwise."""
    columns, split = dataset.columns, dataset.split
    spare = columns.spare[:50] or columns.names
    shown_anyway = {
        grouping.column for grouping in (dataset.folds, split and split.groups) if grouping
    }
    spare.sort(key=lambda name: (name in shown_anyway, _tells_the_class(dataset, name)))
    categories = (name for name in spare if Profile(columns.sample[name]).is_classlike)
    dates = (name for name in spare if holds_dates(columns, name))
    return next(categories, None) or next(dates, spare[0])


def _tells_the_class(dataset: Dataset, name: str) -> bool:
    """Whether each value has rows of only one class, which leaves most of its metrics undefined."""
    sample, label = dataset.columns.sample, dataset.label
    if not label or label not in sample or any(sample[c].dtype.is_nested() for c in (name, label)):
        return False
    pairs = pl.DataFrame({"value": sample[name], "label": sample[label]})
    return pairs.n_unique() == sample[name].n_unique()


def holds_numbers(columns: Columns, name: str) -> bool:
    return Profile(columns.sample[name]).is_numeric


def can_band(dataset: Dataset, name: str) -> bool:
    """Whether most of a column's cells are numbers or ranges."""
    cells = dataset.columns.sample[name]
    is_plain = cells.dtype.is_numeric() or cells.dtype == pl.String
    return is_plain and bool(2 * np.isfinite(Ranges.of(cells).values).sum() > cells.count())


def is_split_column(dataset: Dataset, column: str) -> bool:
    return dataset.split is not None and column == dataset.split.groups.column


def goes_by_time(dataset: Dataset, name: str) -> bool:
    return holds_dates(dataset.columns, name) and not is_split_column(dataset, name)


def common_values(columns: Columns, name: str) -> tuple[str, ...]:
    """Return some of a column's values, to offer in a filter."""
    if columns.sample[name].dtype.is_nested():
        return ()
    return Grouping.of(columns.sample[name], MOST_SLICES, columns.match_case).names


def slicing_of(analysis: Analysis, spec: SliceSpec) -> Slicing:
    """Return the slices in natural order.

    A quantity of many values is cut into its bands, or else into fifths, as is the length of free
    text. Dates are cut into periods.
    """
    dataset, spec = analysis.dataset, spec.after(analysis.settings.view.slices)
    columns = [dataset.columns.find(column) for column in spec.columns]
    if spec.every and not any(goes_by_time(dataset, column) for column in columns):
        raise no_periods(columns[0])
    bands = {find_name(name, columns): edges for name, edges in spec.bands.items()}
    slicings = [
        _by_bands(analysis, column, edges)
        if (edges := bands.get(column))
        else _by_column(analysis, column, spec.every, len(columns) > 1)
        for column in columns
    ]
    return slicings[0] if len(slicings) == 1 else _crossed(len(dataset), *slicings)


def _crossed(row_count: int, first: Slicing, second: Slicing) -> Slicing:
    codes = np.full(row_count, len(second.groups), np.int16)
    for index, group in enumerate(second.groups):
        codes[group.rows] = index
    grouping = Grouping(None, tuple(group.name for group in second.groups), codes)
    groups = [
        Group(f"{outer.name} × {inner.name}", rows, outer.filters + inner.filters)
        for outer in first.groups
        for inner, rows in zip(second.groups, grouping.divide(outer.rows), strict=False)
        if len(rows)
    ]
    title = f"{first.column} × {second.column}"
    if len(groups) > MOST_PERIODS:
        text = N_("{columns} makes {count} slices, and the most is {most}.")
        count, most = map(display.count, (len(groups), MOST_PERIODS))
        raise Problem(_(text, columns=title, count=count, most=most))
    every = first.every or second.every
    return Slicing(title, groups, first.is_ordered, every, note=first.note or second.note)


def _by_column(analysis: Analysis, column: str, every: Every | None, is_crossed: bool) -> Slicing:
    dataset, columns = analysis.dataset, analysis.dataset.columns
    if goes_by_time(dataset, column):
        try:
            return _by_period(analysis, column, every)
        except AmbiguousDates as ambiguity:
            if every or columns.cells(column).n_unique() >= MOST_SLICES:
                raise
            return Slicing(column, _by_value(analysis, column), note=str(ambiguity))
    if holds_free_text(Profile(columns.sample[column])):
        groups = [
            group._replace(filters=on_lengths(group.filters))
            for group in _by_value(analysis, column, is_by_length=True)
        ]
        return Slicing(groups[0].filters[0].subject, groups, is_ordered=True)
    if is_split_column(dataset, column) and not is_crossed:
        splits = [
            split._replace(filters=(Filter(column, "=", (split.name,)),))
            for split in split_groups(analysis)
        ]
        return Slicing(column, splits, is_within=False)
    groups = _by_value(analysis, column)
    if holds_numbers(columns, column):  # a few plain numbers may be mere codes
        are_ranges = any(group.filters[0].operator in ("<", ">=") for group in groups)
        return Slicing(column, groups, are_ranges)
    ranges = _as_ranges(groups)
    return Slicing(column, ranges or groups, is_ordered=bool(ranges))


def _by_bands(analysis: Analysis, column: str, edges: tuple[float, ...]) -> Slicing:
    """Return the bands that have rows. An edge within a cell such as `90+` is dropped and noted."""
    dataset, rows = analysis.dataset, analysis.subset.rows(analysis.dataset)
    if not can_band(dataset, column):
        raise Problem(_("“{column}” does not hold numbers, so it has no bands.", column=column))
    numbers = Ranges.of(dataset.columns.cells(column, rows))
    kept = numbers.uncut(edges)
    dropped = display.listing(display.in_full(edge) for edge in edges if edge not in kept)
    text = N_("There is no cut at {edges}, since some cells give only a range that spans it.")
    note = dropped and _(text, edges=dropped)
    return Slicing(column, _filled(_bins(column, numbers, kept), rows), True, note=note)


def _by_value(analysis: Analysis, column: str, is_by_length: bool = False) -> list[Group]:
    dataset, rows = analysis.dataset, analysis.subset.rows(analysis.dataset)
    columns, weights = dataset.columns, dataset.sampling.weights
    cells, profile = columns.cells(column, rows), Profile(columns.sample[column])
    most = 2 * _BINS if profile.is_fractional else MOST_UNBINNED
    cells = lengths_of(cells) if is_by_length else cells
    if (is_by_length or holds_quantities(profile)) and cells.n_unique() > most:
        numbers = Ranges.of(cells)
        edges = fifths(numbers.values, None if weights is None else pick(weights, rows))
        return _filled(_bins(column, numbers, numbers.uncut(edges)), rows)
    return _filled(_categories(cells, columns.match_case), rows)


def _filled(groups: list[Group], rows: Ints | None) -> list[Group]:
    """Return the groups that have any of `rows`, with those as rows of the dataset."""
    filled = [group for group in groups if len(group.rows)]
    return filled if rows is None else [group._replace(rows=rows[group.rows]) for group in filled]


def _as_ranges(groups: list[Group]) -> list[Group]:
    """Return the groups from the lowest to the highest, or none unless every name is a range."""
    names = pl.Series([group.name for group in groups]).replace([MISSING, OTHER], "inf")
    lows = Ranges.of(names.str.replace(_LOWER_END, "$1$2")).low
    return [] if np.isnan(lows).any() else [groups[index] for index in lows.argsort(kind="stable")]


def _by_period(analysis: Analysis, column: str, every: Every | None) -> Slicing:
    """Return the periods that have rows."""
    dataset, rows = analysis.dataset, analysis.subset.rows(analysis.dataset)
    dates = dates_in(dataset.columns, column)
    rows = listed(rows, len(dataset))
    is_dated = dates.is_known[rows]
    dated, days = rows[is_dated], dates.days[rows[is_dated]]
    chosen = every or usual_every(int(np.ptp(days)) if len(days) else 0)
    if not dates.has_days and chosen in ("day", "week"):
        if every:
            raise Problem(_("“{column}” holds months, so it has no days or weeks.", column=column))
        chosen = "month"
    numbers = period_numbers(days, chosen)
    order = numbers.argsort(kind="stable")
    distinct, starts = np.unique(numbers[order], return_index=True)
    if len(distinct) > MOST_PERIODS:
        text = N_(
            "“{column}” makes {count} periods, and the most is {most}. Choose longer ones, or "
            "filter the dates."
        )
        count, most = map(display.count, (len(distinct), MOST_PERIODS))
        raise Problem(_(text, column=column, count=count, most=most))
    periods = {
        period.name: period for period in (Period(chosen, number) for number in distinct.tolist())
    }
    groups = [
        Group(name, members, (Filter(column, "=", (name,)),))
        for name, members in zip(periods, np.split(dated[order], starts)[1:], strict=True)
    ]
    if not is_dated.all():
        groups.append(Group(MISSING, rows[~is_dated], (Filter(column, "no number"),)))
    return Slicing(column, groups, True, chosen, periods)


def _categories(cells: pl.Series, match_case: bool) -> list[Group]:
    grouping = Grouping.of(cells, MOST_SLICES, match_case)
    if not grouping.is_complete:
        grouping = Grouping.of(cells, MOST_SLICES - 1, match_case)
    *named, others = grouping.divide(None)
    return [
        *(
            Group(name, rows, (Filter(cells.name, "=", (name,)),))
            for name, rows in zip(grouping.names, named, strict=True)
        ),
        Group(OTHER, others, (Filter(cells.name, "!=", grouping.names),)),
    ]


def _bins(column: str, numbers: Ranges, edges: list[float]) -> list[Group]:
    groups, values = [], numbers.values
    condition = partial(Filter, column, reads_ranges=not numbers.are_exact)
    for low, high in pairwise([-math.inf, *edges, math.inf]):
        start, end = display.exact(low), display.exact(high)
        from_low, under_high = condition(">=", (start,)), condition("<", (end,))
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
    return [*groups, Group(MISSING, missing, (condition("no number"),))]


def fifths(values: Floats, weights: Weights | None) -> list[float]:
    """Return the edges between the fifths, rounded as far as keeps them apart."""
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

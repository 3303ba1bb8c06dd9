"""A column as the slice search sees it: in bins, with a filter for each value or range of them."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import combinations, pairwise

import numpy as np
import polars as pl

from ...base import display
from ...base.arrays import Floats, Ints, Weights, pick
from ...dataset.cells import batches
from ...dataset.columns import Columns
from ...dataset.dates import AmbiguousDates, dates_in, holds_dates
from ...dataset.grouping import MISSING, Grouping, as_texts
from ...dataset.periods import EPOCH
from ...dataset.ranges import Ranges
from ...dataset.subset import Filter, Operator, lengths_of, on_lengths
from ...inference.slice_search import Binned
from ...reading.profile import Profile
from ..slices.kinds import MOST_UNBINNED, holds_free_text, holds_quantities

_MOST_VALUES = 100
_BINS = 10
_ROWS_FOR_EDGES = 20_000
_ROWS_FOR_VALUES = 5000
_LOW_BITS = (1 << 20) - 1
_MINUTE = r"^([0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2})"

Filters = tuple[Filter, ...]


@dataclass(frozen=True, eq=False)
class SearchColumn:
    name: str
    binned: Binned
    filters: Sequence[Filters]
    """What picks the rows of each term."""
    is_ordered: bool


def search_column(
    columns: Columns, name: str, rows: Ints | None, counts: Weights | None
) -> SearchColumn | None:
    """Bin a column; `None` for ids, lists and the like. `counts` are the weights of `rows`."""
    sample = columns.sample[name]
    if sample.dtype.is_nested() or sample.dtype in (pl.Binary, pl.Object, pl.Duration):
        return None
    cells = columns.cells(name, rows)
    if sample.null_count() > 0.9 * len(sample):  # too few are left to tell what it holds
        sample = columns.frame[name].drop_nulls().head(len(sample))
    profile, present = Profile(sample), sample.drop_nulls()
    distinct = present.unique()
    may_have_digits = sample.dtype != pl.String or re.search("[0-9]", "".join(distinct))
    if may_have_digits and holds_dates(columns, name):
        with suppress(AmbiguousDates):  # then they are only texts
            return _dates(columns, name, rows, counts)
    elif may_have_digits and holds_quantities(profile):
        is_row_number = profile.is_index and len(distinct) > MOST_UNBINNED
        return None if is_row_number else _numbers(cells, counts)
    if holds_free_text(profile):
        column = _numbers(lengths_of(cells), counts)
        return replace(column, filters=list(map(on_lengths, column.filters)))
    is_mostly_distinct = len(distinct) > max(MOST_UNBINNED, 0.6 * len(present))
    # A row of counts is many cases, so there a value may well have just one row.
    if is_mostly_distinct and (counts is None or len(distinct) > _MOST_VALUES):
        return None
    return _categories(cells, columns.match_case)


def _categories(cells: pl.Series, match_case: bool) -> SearchColumn:
    grouping = _plain_groups(cells) or Grouping.of(cells, _MOST_VALUES, match_case)
    terms = np.eye(len(grouping.names), len(grouping.names) + 1, dtype=bool)
    binned = Binned(grouping.codes.astype(np.uint8), terms, terms, len(terms))
    filters = [(Filter(cells.name, "=", (name,)),) for name in grouping.names]
    return SearchColumn(cells.name, binned, filters, False)


def _plain_groups(cells: pl.Series) -> Grouping | None:
    """Return what `Grouping.of` does, several times sooner, for a few texts that are tidy."""
    if cells.dtype != pl.String:
        return None
    names = sorted(cells.head(_ROWS_FOR_VALUES).drop_nulls().unique())
    are_plain = all(re.fullmatch(r"[!-~]([ -~]*[!-~])?", name) for name in names)
    keys = {name.lower() for name in (*names, MISSING)}
    if not (are_plain and len(names) < len(keys) <= _MOST_VALUES):
        return None
    names += [MISSING] * cells.has_nulls()
    # Texts are hashed eight times as fast as they are looked up, and a few bits tell these apart.
    hashes = pl.Series(names).replace(MISSING, None).hash().to_numpy()
    by_low_bits, codes = np.zeros(_LOW_BITS + 1, np.uint8), []
    by_low_bits[hashes & _LOW_BITS] = range(len(names))
    for batch in batches(cells.to_frame(), cells.name):
        hashed = batch.hash().to_numpy()
        codes.append(by_low_bits.take(hashed.view(np.int64) & _LOW_BITS))
        if not np.array_equal(hashes.take(codes[-1]), hashed):  # later rows have other values
            return None
    return Grouping(cells.name, tuple(names), np.concatenate(codes))


def _numbers(cells: pl.Series, counts: Weights | None) -> SearchColumn:
    numbers, name = Ranges.of(cells), cells.name
    values = numbers.values
    missing = Filter(name, "no number", reads_ranges=not numbers.are_exact)
    few = _few_values(values) if numbers.are_exact else None
    if few is None:
        edges = numbers.uncut(_rounded(_tenths(values, counts)))
        return _ranges(_codes(values, edges), edges, display.exact, missing)
    texts = [display.exact(value) for value in few]
    is_spelt_so = set(as_texts(cells.unique())) <= {*texts, MISSING}
    alone = [
        (Filter(name, "=", (text,)),)
        if is_spelt_so
        else (Filter(name, ">=", (text,)), Filter(name, "<=", (text,)))
        for text in texts
    ]
    return _ranges(_codes(values, few[1:]), few[1:], display.exact, missing, alone)


def _dates(columns: Columns, name: str, rows: Ints | None, counts: Weights | None) -> SearchColumn:
    """Bin dates by the day, or by the minute if there are hardly any days."""
    dates, missing = dates_in(columns, name), Filter(name, "no number")
    days = np.where(pick(dates.is_known, rows), pick(dates.days, rows), np.nan)
    edges = _tenths(days, counts)
    if len(edges) < _BINS // 2 and (minutes := _minutes(columns.cells(name, rows))) is not None:
        edges = _tenths(minutes, counts)
        return _ranges(_codes(minutes, edges), edges, _written_minute, missing)

    def written(edge: float) -> str:
        day = (EPOCH + timedelta(edge)).isoformat()
        return day if dates.has_days else day[: len("2026-01")]

    return _ranges(_codes(days, edges), edges, written, missing)


def _minutes(cells: pl.Series) -> Floats | None:
    """2026-01-31 23:59 as 202601312359, which sorts as a filter on the text does.

    `None` unless every cell that is filled begins so.
    """
    texts = as_texts(cells).replace(MISSING, None)
    if not texts.str.contains(_MINUTE).all():
        return None
    return texts.str.extract(_MINUTE).str.replace_all("[^0-9]", "").cast(pl.Float64).to_numpy()


def _written_minute(edge: float) -> str:
    digits = f"{edge:012.0f}"
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:8]} {digits[8:10]}:{digits[10:]}"


def _few_values(values: Floats) -> list[float] | None:
    """Return the distinct values in order, if they are few enough for each to be a bin."""
    if len(np.unique(values[:500])) > MOST_UNBINNED + 1:
        return None
    distinct = pl.Series(values).unique().drop_nans().sort()
    is_few = 0 < len(distinct) <= MOST_UNBINNED and distinct.is_finite().all()
    return distinct.to_list() if is_few else None


def _tenths(values: Floats, counts: Weights | None) -> list[float]:
    """Return the deciles. A value that fills several tenths, as 0 often does, gets its own bin."""
    indices = np.flatnonzero(np.isfinite(values))
    if len(indices) > _ROWS_FOR_EDGES:
        indices = np.random.default_rng(0).choice(indices, _ROWS_FOR_EDGES)
    if not len(indices):
        return []
    finite, weights = values[indices], None if counts is None else counts[indices]
    edges = np.quantile(finite, np.arange(_BINS) / _BINS, method="inverted_cdf", weights=weights)
    distinct, repeats = np.unique(edges, return_counts=True)
    after = [finite[finite > edge].min() for edge in distinct[repeats > 1] if edge < finite.max()]
    return sorted({*distinct[1:].tolist(), *map(float, after)})


def _rounded(edges: Sequence[float]) -> list[float]:
    """Round each edge to as few digits as keep it well apart from its neighbours."""
    gaps = [high / 2 - low / 2 for low, high in pairwise(edges)]
    rounded = []
    for index, edge in enumerate(edges):
        gap = min(gaps[max(index - 1, 0) : index + 1], default=abs(edge) / 20)
        near = round(edge, -math.floor(math.log10(gap))) if gap > 1e-300 else edge
        rounded.append(near if near or not edge else edge)  # just above 0 stays above it
    return sorted(set(rounded))


def _codes(values: Floats, edges: Sequence[float]) -> Ints:
    """Return how many edges each value reaches, or one past the last bin if it is missing."""
    codes = np.isnan(values) * np.uint8(len(edges) + 1)
    for edge in edges:
        codes += values >= edge
    return codes


def _ranges(
    codes: Ints,
    edges: Sequence[float],
    written: Callable[[float], str],
    missing: Filter,
    alone: Sequence[Filters] = (),
) -> SearchColumn:
    """Make a term of every run of bins. `alone` picks each bin, if each holds a single value."""
    name, bins = missing.column, len(edges) + 1

    def condition(operator: Operator, edge: float) -> Filter:
        return replace(missing, operator=operator, values=(written(edge),))

    def is_paired(run: tuple[int, int]) -> bool:
        start, stop = run
        is_coarse = stop - start == 1 if alone else start % 2 == stop % 2 == 0
        return is_coarse or start == 0 or stop == bins

    def filters_of(start: int, stop: int) -> Filters:
        if alone and stop - start == 1:
            return alone[start]
        low = [condition(">=", edges[start - 1])] if start else []
        high = [condition("<", edges[stop - 1])] if stop < bins else []
        return *low, *high

    runs = [run for run in combinations(range(bins + 1), 2) if run != (0, bins)]
    runs.sort(key=lambda run: not is_paired(run))
    terms, fringed = np.zeros((2, len(runs) + 1, bins + 2), bool)
    terms[0, bins] = fringed[0, bins] = True
    reach = 0 if alone else 1
    for term, (start, stop) in enumerate(runs, 1):
        terms[term, start:stop] = True
        fringed[term, max(start - reach, 0) : min(stop + reach, bins)] = True
    binned = Binned(codes, terms, fringed, 1 + sum(map(is_paired, runs)))
    return SearchColumn(name, binned, [(missing,), *(filters_of(*run) for run in runs)], True)

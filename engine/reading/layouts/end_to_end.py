"""Tables that were put end to end, with no column to say which row is from which."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ..conventions import is_index_name, is_person_name
from ..limits import MOST_MODELS
from .pairing import NEARLY_ALL, agree, count, numbered
from .repeats import Repeats

_MOST_PARTS = 1000
_ALPHA = 0.001
"""How often shuffled labels may repeat by luck."""
_FEWEST_LABELS = 8
_FEWEST_IDS = 12
_FEWEST_NUMBERED_ROWS = 3
_QUICK_CHECK_ROWS = 1000
_FEWEST_SWITCHES = 12
"""The changes of class, down the rows, that make two equal runs of labels no coincidence."""


@dataclass(frozen=True, eq=False)
class Parts:
    """The tables that the rows seem to have come from."""

    codes: Ints
    """The number of each row's table, among those of its model."""
    column: str | None = None
    """The column whose values restart; `None` for the labels."""
    have_sure_ends: bool = True


def find_parts(repeats: Repeats, models: Ints) -> Parts | None:
    """Find the parts within each model, split and fold: by a column, or else by the labels."""
    known = [codes for codes in (models, repeats.split, repeats.fold) if count(codes) > 1]
    groups = numbered(*known).astype(np.uint16) if len(known) > 1 else next(iter(known), None)
    by_labels = _by_labels(repeats, groups)
    for name, ids in repeats.repeating_ids.items():
        if groups is not None and count(numbered(ids, groups)) == len(ids):
            continue
        # A `site_id` of three values may well go through them in turn.
        if name in repeats.ids or repeats.is_row_number(name):
            parts = _by_column(repeats, name, groups)
            if parts and (by_labels is None or np.array_equal(parts.codes, by_labels)):
                return parts
    return None if by_labels is None else Parts(by_labels)


def _by_column(repeats: Repeats, name: str, groups: Ints | None) -> Parts | None:
    """Find parts where a column starts again. The groups need not all have as many."""
    all_rows = np.arange(len(repeats.truth))
    divided = [all_rows]
    if groups is not None:
        divided = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
    codes, have_sure_ends = np.zeros_like(all_rows), True
    for rows in filter(len, divided):
        ids = repeats.repeating_ids[name]
        if groups is not None:
            ids = numbered(ids[rows])
        if count(ids) == len(rows):
            continue
        parts = None
        if not is_person_name(name):  # a few who come back, in order, are no second table
            parts = _by_row_numbers(repeats.cells(name).gather(rows))
        if parts is None:
            if (parts := _by_ids(ids)) is None:
                return None
            have_sure_ends &= _have_sure_ends(parts, ids)
        codes[rows] = parts
    # The positives and then the negatives, each numbered from the start, are one sample.
    is_by_class = agree(repeats.truth, codes) and agree(codes, numbered(repeats.truth))
    return None if is_by_class or not codes.any() else Parts(codes, name, have_sure_ends)


def is_irregular(labels: Ints) -> bool:
    """Whether the labels follow no pattern, unlike those that are sorted or come in turn."""
    switches = np.flatnonzero(np.diff(labels))
    return len(switches) >= _FEWEST_SWITCHES and len(np.unique(np.diff(switches))) > 2


def _by_labels(repeats: Repeats, groups: Ints | None) -> Ints | None:
    """Find parts where the labels of every group, such as a fold, repeat in one order."""
    truth, order = repeats.truth, None if groups is None else groups.argsort(kind="stable")
    sizes = np.array([len(truth)]) if groups is None else np.bincount(groups)
    sizes = sizes[sizes > 0]
    runs = np.split(truth if order is None else truth[order], sizes.cumsum()[:-1])
    times = _times_repeated(runs)
    if times == 1 or not _is_significant([run[: len(run) // times] for run in runs], times):
        return None
    parts = np.concatenate([np.arange(times).repeat(size // times) for size in sizes])
    parts = parts if order is None else parts[order.argsort()]
    # Two sites may each list 50 cases and 50 controls, but would differ in other columns.
    others = (repeats.cells(c.name) for c in repeats.columns if not is_index_name(c.name))
    is_sign = is_irregular(truth[parts == 0]) or all(are_copies(cells, parts) for cells in others)
    return parts if is_sign else None


def _by_row_numbers(cells: pl.Series) -> Ints | None:
    """Find parts where a number rises and then restarts. Rows that were filtered out leave gaps."""
    if not cells.dtype.is_numeric() or cells.has_nulls():
        return None
    numbers = cells.to_numpy()
    starts = np.append(0, np.flatnonzero(numbers[1:] <= numbers[:-1]) + 1)
    sizes = np.diff(starts, append=len(numbers))
    if np.count_nonzero(sizes >= _FEWEST_NUMBERED_ROWS) < 2:
        return None
    # Many short runs count something within a case, or are in no order at all.
    if sizes.mean() < min(len(sizes), MOST_MODELS):
        return None
    # A row that is merely doubled, or out of place, does not go back to the start.
    if (numbers[starts[1:]] > numbers[starts[:-1] + sizes[:-1] // 2]).any():
        return None
    return np.arange(len(sizes)).repeat(sizes)


def _by_ids(ids: Ints) -> Ints | None:
    """Find parts where nearly every id comes once, in any order, before they all come again."""
    fewest, start, sizes = max(_FEWEST_IDS, NEARLY_ALL * count(ids)), 0, list[int]()
    while start < len(ids):
        is_first = pl.Series(ids[start : start + count(ids)]).is_first_distinct().to_numpy()
        size = len(is_first) if is_first.all() else int(is_first.argmin())
        if size < fewest or len(sizes) == _MOST_PARTS:
            return None
        sizes.append(size)
        start += size
    return np.arange(len(sizes)).repeat(sizes) if len(sizes) > 1 else None


def _have_sure_ends(parts: Ints, ids: Ints) -> bool:
    """Whether each part's last id is in the next part too. Otherwise it could begin that one."""
    tables = np.split(ids, np.flatnonzero(np.diff(parts)) + 1)
    return all(table[-1] in following for table, following in pairwise(tables))


def are_copies(cells: pl.Series, parts: Ints) -> bool:
    """Whether every part has the same values in the same order."""
    sizes = np.bincount(parts)
    if sizes.min() < sizes.max():
        return False
    in_order = cells.gather(parts.argsort(kind="stable"))
    return in_order[sizes[0] :].equals(in_order[: -sizes[0]])


def _times_repeated(runs: Sequence[Ints]) -> int:
    """Return the greatest number of times that every run repeats itself."""
    # It divides the count of any class, which rules out nearly every number at once.
    common = math.gcd(*map(len, runs), int(np.count_nonzero(runs[0] == runs[0][0])))
    for times in range(min(common, _MOST_PARTS), 1, -1):
        if common % times == 0 and all(_has_period(run, len(run) // times) for run in runs):
            return times
    return 1


def _has_period(labels: Ints, period: int) -> bool:
    earlier, later = labels[:-period], labels[period:]
    looks = slice(None, None, len(later) // _QUICK_CHECK_ROWS | 1), slice(None)  # it may be sorted
    return all(np.array_equal(earlier[rows], later[rows]) for rows in looks)


def _is_significant(firsts: Sequence[Ints], times: int) -> bool:
    """Whether labels that come so many times are due to neither a sampling design nor luck."""
    tallies = [np.unique(labels, return_counts=True)[1] for labels in firsts]
    # Classes in turn, or each case followed by its controls.
    if all(np.count_nonzero(tally > 1) < 2 for tally in tallies):
        return False
    longest = max(firsts, key=len)
    if len(longest) < _FEWEST_LABELS:
        return False
    if times > min(len(longest), MOST_MODELS) and not is_irregular(longest):  # balanced batches
        return False
    log_chance = sum(_log_orders(tally) - _log_orders(times * tally) for tally in tallies)
    return log_chance < math.log(_ALPHA)


def _log_orders(tally: Ints) -> float:
    """Return the log of the number of orders in which classes of these sizes can come."""
    return math.lgamma(tally.sum() + 1) - sum(math.lgamma(size + 1) for size in tally)

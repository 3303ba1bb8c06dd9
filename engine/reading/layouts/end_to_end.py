"""Tables that were put end to end, with no column to say which row is from which."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...dataset.model import NO_CLASS
from ..conventions import is_index_name, is_person_name
from ..limits import MOST_MODELS
from .pairing import NEARLY_ALL, agree, count, numbered
from .repeats import Repeats

_MOST_PARTS = 1000
_LEAST_ODDS = 1000
"""The odds against shuffled labels repeating by luck."""
_FEWEST_IDS = 12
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
    groups: list[Ints | slice] = [slice(None)]
    if any(codes.any() for codes in (models, repeats.split, repeats.fold)):
        codes = numbered(models, repeats.partition).astype(np.uint16)
        groups = [*np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])]
    by_labels = _by_labels(repeats, groups)
    # A `site_id` of three values may well go through them in turn.
    names = (n for n in repeats.repeating_ids if n in repeats.ids or repeats.is_row_number(n))
    for parts in filter(None, (_by_column(repeats, name, groups) for name in names)):
        if by_labels is None or np.array_equal(parts.codes, by_labels):
            return parts
    return None if by_labels is None else Parts(by_labels)


def is_irregular(labels: Ints) -> bool:
    """Whether the labels follow no pattern, unlike those that are sorted or come in turn."""
    switches = np.flatnonzero(np.diff(labels))
    return len(switches) >= _FEWEST_SWITCHES and len(np.unique(np.diff(switches))) > 2


def are_copies(cells: pl.Series, parts: Ints) -> bool:
    """Whether every part has the same values in the same order."""
    sizes, in_order = np.bincount(parts), cells.gather(parts.argsort(kind="stable"))
    return sizes.min() == sizes.max() and in_order[sizes[0] :].equals(in_order[: -sizes[0]])


def _by_column(repeats: Repeats, name: str, groups: list[Ints | slice]) -> Parts | None:
    """Find parts where a column starts again. The groups need not all have as many."""
    codes, have_sure_ends = np.zeros(len(repeats.truth), int), True
    for rows in groups:
        ids = numbered(repeats.repeating_ids[name][rows])
        if count(ids) == len(ids):
            continue
        # A few people who come back, in order, are no second table.
        sizes = [] if is_person_name(name) else _rising_runs(repeats.cells(name)[rows])
        if not sizes:
            if not (sizes := _distinct_runs(ids)):
                return None
            # A last id that the next part lacks could as well begin that one.
            tables = pairwise(np.split(ids, np.cumsum(sizes)[:-1]))
            have_sure_ends &= all(table[-1] in following for table, following in tables)
        codes[rows] = np.arange(len(sizes)).repeat(sizes)
    # The positives and then the negatives, each numbered from the start, are one sample.
    is_by_class = agree(repeats.truth, codes) and agree(codes, numbered(repeats.truth))
    return None if is_by_class or not codes.any() else Parts(codes, name, have_sure_ends)


def _rising_runs(cells: pl.Series) -> list[int]:
    """Return the sizes of the parts in which a number rises, with or without gaps; or none."""
    if not cells.dtype.is_numeric() or cells.has_nulls():
        return []
    numbers = cells.to_numpy()
    starts = np.append(0, np.flatnonzero(numbers[1:] <= numbers[:-1]) + 1)
    sizes = np.diff(starts, append=len(numbers))
    # Many short runs count something within a case, or are in no order at all.
    are_long = (sizes > 2).sum() > 1 and sizes.mean() >= min(len(sizes), MOST_MODELS)
    # A row that is merely doubled, or out of place, does not go back to the start.
    go_back = (numbers[starts[1:]] <= numbers[starts[:-1] + sizes[:-1] // 2]).all()
    return sizes.tolist() if are_long and go_back else []


def _distinct_runs(ids: Ints) -> list[int]:
    """Return the sizes of the parts in which nearly every id comes once, in any order; or none."""
    sizes, start, most = list[int](), 0, count(ids)
    while start < len(ids):
        is_first = pl.Series(ids[start : start + most]).is_first_distinct().to_numpy()
        sizes.append(len(is_first) if is_first.all() else int(is_first.argmin()))
        if sizes[-1] < max(_FEWEST_IDS, NEARLY_ALL * most) or len(sizes) > _MOST_PARTS:
            return []
        start += sizes[-1]
    return sizes


def _by_labels(repeats: Repeats, groups: list[Ints | slice]) -> Ints | None:
    """Find parts where the labels of every group, such as a fold, repeat in one order."""
    truth = repeats.truth
    runs = [truth[rows] for rows in groups]
    # The number of parts divides the count of any class, which rules out nearly every number.
    common = math.gcd(*map(len, runs), int(np.count_nonzero(runs[0] == runs[0][0])))
    divisors = (times for times in range(min(common, _MOST_PARTS), 1, -1) if common % times == 0)
    times = next((t for t in divisors if all(_repeats(run, t) for run in runs)), None)
    if times is None:
        return None
    parts = np.zeros(len(truth), int)
    for rows, run in zip(groups, runs, strict=True):
        parts[rows] = np.arange(times).repeat(len(run) // times)
    first = truth[(parts == 0) & (truth != NO_CLASS)]
    # With one row outside the commonest class, each case is followed by its controls.
    rare = min(len(first) - int(np.bincount(first, minlength=1).max()), _FEWEST_SWITCHES)
    odds = math.comb(times * len(first), times * rare) // math.comb(len(first), rare)
    if rare < 2 or odds < _LEAST_ODDS or len(first) < 2 * count(first):
        return None
    # Two sites may each list 50 cases and 50 controls, but would differ in other columns.
    others = (repeats.cells(c.name) for c in repeats.columns if not is_index_name(c.name))
    are_alike = times <= min(len(first), MOST_MODELS) and len(first) >= 8
    is_sign = is_irregular(first) or (are_alike and all(are_copies(c, parts) for c in others))
    return parts if is_sign else None


def _repeats(labels: Ints, times: int) -> bool:
    period = len(labels) // times
    looks = slice(None, None, len(labels) // 1000 | 1), slice(None)  # a quick look first
    return all(np.array_equal(labels[:-period][rows], labels[period:][rows]) for rows in looks)

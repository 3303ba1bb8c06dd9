"""Which rows of stacked models are about the same case."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...dataset.model import NO_CLASS

NEARLY_ALL = 0.8


def numbered(*keys: pl.Series | Ints) -> Ints:
    """Return a group number for each row, shared by the rows that agree on every key.

    The numbers count from 0, in the order in which they first appear.
    """
    codes = _small_codes(keys[0])
    for key in keys[1:]:
        if isinstance(key, pl.Series) or key.any():
            key = _small_codes(key)
            codes = _small_codes(codes * count(key) + key)
    return _by_first_appearance(codes)


def count(codes: Ints) -> int:
    """Return the number of groups, given each row's group number."""
    return int(codes.max()) + 1


def agree(values: Ints, groups: Ints) -> bool:
    """Whether all the rows of a group have one value."""
    by_group = np.empty(groups.max(initial=0) + 1, values.dtype)
    by_group[groups] = values
    return np.array_equal(by_group[groups], values)


def _small_codes(key: pl.Series | Ints) -> Ints:
    """Return codes from 0 to a few times the number of rows, so that they can index an array."""
    cells = pl.Series(key)
    if cells.dtype.is_integer() and not cells.has_nulls():
        values = cells.to_numpy()
        if values.min() >= 0 and values.max() < 4 * len(values):
            return values.astype(np.int64)
    first_row = pl.col("row").first().over("key")
    firsts = cells.to_frame("key").with_row_index("row").select(first_row).to_series()
    return firsts.to_numpy().astype(np.int64)


def _by_first_appearance(codes: Ints) -> Ints:
    first_rows = np.full(count(codes), len(codes))
    first_rows[codes[::-1]] = np.arange(len(codes))[::-1]  # of several assignments, the last stays
    if len(first_rows) ** 2 < len(codes):  # so few are quicker to sort
        return np.asarray(first_rows.argsort().argsort()[codes])
    is_first = np.zeros(len(codes) + 1, bool)
    is_first[first_rows] = True
    return np.asarray((is_first.cumsum()[first_rows] - 1)[codes])


@dataclass(frozen=True, eq=False)
class Pairing:
    """Ways to pair stacked models' rows. Each returns a case number for each row, or `None`."""

    models: Ints
    truth: Ints
    weights: pl.Series | None

    def by_key(self, keys: Ints) -> Ints | None:
        """Pair by a key, which no model may have twice."""
        is_unique = count(numbered(keys, self.models)) == len(keys)
        return keys if is_unique and self._fits(keys) else None

    def within(
        self, groups: Ints, keys: Iterable[pl.Series], must_be_in_step: bool = True
    ) -> Ints | None:
        """Pair within groups: by one of `keys`, as a visit tells a patient's rows, or by order."""
        for cells in keys:
            cases = self.by_key(numbered(groups, cells))
            if cases is not None and self.is_full(cases):
                return cases
        blocks = numbered(groups, self.models)
        sizes = np.bincount(blocks)[blocks]
        if not agree(sizes, groups):  # a missing row puts the rest out of step
            return None
        turns = pl.DataFrame({"block": blocks}).select(pl.int_range(pl.len()).over("block"))
        cases = numbered(groups, turns.to_series())
        is_paired = self._fits(cases) and (not must_be_in_step or self._is_in_step(cases))
        return cases if is_paired else None

    def is_full(self, cases: Ints) -> bool:
        """Whether nearly every case has a row for every model."""
        return len(cases) >= NEARLY_ALL * count(cases) * count(self.models)

    def is_balanced(self, groups: Ints) -> bool:
        """Whether most groups have as many rows under each model, as a feature's seldom do."""
        blocks = numbered(groups, self.models)
        is_even = np.bincount(blocks)[blocks] * count(self.models) == np.bincount(groups)[groups]
        return bool(is_even.mean() > 2 / 3)

    def overlaps(self, cases: Ints) -> bool:
        """Whether most of the rows outside the largest model add no new case."""
        return bool(2 * (len(cases) - count(cases)) >= len(cases) - np.bincount(self.models).max())

    def _is_in_step(self, cases: Ints) -> bool:
        """Whether the models list the cases that they all have in one order."""
        is_shared = np.bincount(cases)[cases] == count(self.models)
        first, *others = (
            cases[is_shared & (self.models == model)] for model in range(count(self.models))
        )
        return all(np.array_equal(first, other) for other in others)

    def _fits(self, cases: Ints) -> bool:
        """Whether some case has two rows, and each has one label and one weight."""
        known = self.truth != NO_CLASS
        if count(cases) == len(cases) or not agree(self.truth[known], cases[known]):
            return False
        return self.weights is None or agree(numbered(self.weights), cases)

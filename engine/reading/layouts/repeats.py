"""Why one case has several rows: models stacked under one another, or repeated measurements."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.spelling import compact
from ...dataset.cells import Cells, batches, borrowed
from ...dataset.model import NO_CLASS
from .. import conventions
from ..conventions import is_person_name
from ..profile import Profile
from ..table import Table
from .pairing import NEARLY_ALL, Pairing, agree, count, numbered

_MOST_VARIANTS = 1000
FEWEST_CASES = 20
"""The fewest that make a sample. An id with fewer values, unless a person's, names categories."""
_FEWEST_PEOPLE = 5
"""The fewest values for a `customer` or an `account` to be an id, and not a category."""


def cluster_codes(ids: pl.Series) -> Ints:
    """Return each row's cluster as a number. A row with no id is a cluster of its own."""
    return numbered(ids, np.where(ids.is_null(), np.arange(1, len(ids) + 1), 0))


@dataclass(frozen=True, eq=False)
class Repeats:
    """A table's rows, with what is known to tell them apart."""

    table: Table
    columns: Sequence[Profile]
    """The columns that have no role yet."""
    truth: Ints
    split: Ints
    fold: Ints
    weight: str | None
    given_ids: tuple[str, ...]
    """Columns that are ids whatever their names."""

    @cached_property
    def ids(self) -> dict[str, Ints]:
        """The columns that name cases and name some twice, with the finest first."""
        ids = {
            name: codes
            for name, codes in self.repeating_ids.items()
            if name in self.given_ids
            or (_is_case_id(name, count(codes), len(codes)) and not self._restarts(name, codes))
        }
        return dict(sorted(ids.items(), key=lambda item: -count(item[1])))

    def model_columns(self) -> list[Profile]:
        """Return the columns that are named as models or hold models' names, less duplicates."""
        distinct: dict[bytes, Profile] = {}
        for column in sorted(self.variants, key=lambda column: (column.is_numeric, column.name)):
            if column.key in conventions.MODEL_COLUMN_NAMES or column.lists_models:
                distinct.setdefault(column.first_seen, column)
        return list(distinct.values())

    def match(self, models: Ints) -> tuple[Ints | None, bool]:
        """Pair the models' rows by id, or else by order. The rows of a case must have one label.

        Returns each row's case, or `None`; and whether they line up too well for a feature's.
        """
        pairing = self.pairing(models)
        for ids in self.ids.values():
            # Folds come second, since each model may have drawn its own.
            for groups in (numbered(ids, within) for within in (self.split, self.partition)):
                if (cases := pairing.by_key(groups)) is not None:
                    return cases, pairing.overlaps(cases)
            if pairing.is_balanced(groups):
                others = (self.cells(c.name) for c in self.columns if not c.cells.dtype.is_nested())
                if (cases := pairing.within(groups, others)) is not None:
                    return cases, pairing.is_full(cases)
        # Ids that could have paired the rows and did not are not overruled by their order.
        if any(2 * count(ids) * count(models) > len(ids) for ids in self.ids.values()):
            return None, False
        names = (  # such as those of files, with about as many values as a model has rows
            self.cells(c.name)
            for c in self.columns
            if c.cells.dtype == pl.String and not c.is_numeric
            if c.value_count * count(models) >= NEARLY_ALL * len(c.cells)
        )
        cases = pairing.within(self.partition, names, must_be_in_step=False)
        return cases, cases is not None and pairing.overlaps(cases)

    @cached_property
    def partition(self) -> Ints:
        """Each row's split and fold, as one number."""
        return numbered(self.split, self.fold)

    def cluster(self, models: Ints) -> str | None:
        """Return the id to cluster by: a person's before any other, and the coarsest of those."""
        for name in sorted(self.ids, key=lambda id: (not is_person_name(id), count(self.ids[id]))):
            if count(numbered(self.ids[name], models, self.split)) < len(models):
                return name
        return None

    def is_row_number(self, name: str) -> bool:
        counts_up = compact(name) in conventions.INDEX_NAMES and _counts_up(self.cells(name))
        return counts_up or compact(name) in conventions.ROW_NUMBER_NAMES

    @cached_property
    def repeating_ids(self) -> dict[str, Ints]:
        """The id columns with repeats, even those that only number rows or name categories."""
        names = {c.name for c in self.columns if conventions.is_id_name(c.name)}
        return {
            name: cluster_codes(self.cells(name))
            for name in sorted(names.union(self.given_ids))
            if _has_repeats(self.table.cells, name)
        }

    @cached_property
    def variants(self) -> list[Profile]:
        """The columns with a few values, each of them on several rows."""
        most = min(_MOST_VARIANTS, len(self.truth) // 2)
        return [c for c in self.columns if c.has_few_values(most) and c.value_count > 1]

    def cells(self, name: str) -> pl.Series:
        return self.table.cells[name]

    def pairing(self, models: Ints) -> Pairing:
        return Pairing(models, self.truth, self.cells(self.weight) if self.weight else None)

    def _restarts(self, name: str, codes: Ints) -> bool:
        """Whether it only numbers the rows of several tables, each from the start."""
        known = self.truth != NO_CLASS
        numbers_rows = _counts_up(self.cells(name)) or self.is_row_number(name)
        return numbers_rows and not (is_person_name(name) or agree(self.truth[known], codes[known]))


def _is_case_id(name: str, values: int, rows: int) -> bool:
    """Whether an id names cases, and not categories as a `site_id` of three values does."""
    if values < 2 or values >= FEWEST_CASES:
        return values > 1
    if is_person_name(name):
        return values >= _FEWEST_PEOPLE or compact(name) not in conventions.PERSON_WORDS
    return compact(name) in conventions.INDEX_NAMES and values**2 >= rows


def _counts_up(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() and bool(np.mean(np.diff(cells.to_numpy()) == 1) > 0.6)


def _has_repeats(cells: Cells, name: str) -> bool:
    if _is_increasing(batches(cells, name)):  # as is usual, and far quicker to check
        return False
    ids = borrowed(cells, name).drop_nulls()
    return not ids.dtype.is_nested() and ids.n_unique() < len(ids)


def _is_increasing(parts: Iterable[pl.Series]) -> bool:
    last = -math.inf
    for ids in filter(len, map(pl.Series.drop_nulls, parts)):
        if not (ids.dtype.is_numeric() and ids[0] > last and (ids[1:] > ids[:-1]).all()):
            return False
        last = ids[-1]
    return True

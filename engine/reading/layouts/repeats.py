"""Why one case has several rows: models stacked under one another, or repeated measurements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.spelling import compact
from ...dataset.grouping import Grouping
from .. import conventions
from ..conventions import MODEL_INITIALS, MODEL_WORDS, is_index_name, is_person_name, tokens
from ..limits import MOST_MODELS
from ..profile import Profile
from ..table import Table

_MOST_VARIANTS = 1000
_FEWEST_CLUSTERS = 20
"""With fewer, an id that is no person's, such as a site's, names categories rather than cases."""
_FEWEST_SWITCHES = 12
"""Between classes, down the rows, for two equal runs of labels to be no coincidence."""


def numbered(*keys: pl.Series | Ints) -> Ints:
    """For each row, a number from 0 that is shared by the rows that agree on every key."""
    frame = pl.DataFrame({str(at): key for at, key in enumerate(keys)})
    first_row = pl.col("row").first().over(frame.columns)
    firsts = frame.with_row_index("row").select(first_row).to_series().to_numpy()
    is_first = firsts == np.arange(len(firsts))
    return np.asarray(is_first.cumsum()[firsts] - 1)


def cluster_codes(ids: pl.Series) -> Ints:
    """A row with no id is a cluster of its own."""
    return numbered(ids, np.where(ids.is_null(), np.arange(len(ids)), -1))


def models_in(cells: Sequence[pl.Series]) -> Grouping:
    """Each combination of the columns' values. One more than the limit shows that it is passed."""
    groupings = [Grouping.of(one, MOST_MODELS + 1) for one in cells]
    if len(groupings) == 1:
        return groupings[0]
    names = (pl.Series([*one.names, "…"]).gather(one.codes) for one in groupings)
    crossed = pl.select(pl.concat_str(*names, separator=", ")).to_series()
    return Grouping.of(crossed, MOST_MODELS + 1)


def names_models(column: Profile) -> bool:
    """Whether its values are such as `logreg` and `xgb`."""
    known = [name for name in column.classes if tokens(name) & (MODEL_WORDS | MODEL_INITIALS)]
    return len(known) > 1 and 2 * len(known) >= len(column.classes)


@dataclass(frozen=True, eq=False)
class Repeats:
    """A table's rows, with what is known to tell them apart."""

    table: Table
    columns: Sequence[Profile]
    """Those with no role yet."""
    truth: Ints
    split: Ints
    fold: Ints
    weight: str | None
    given_id: str | None

    @cached_property
    def ids(self) -> dict[str, Ints]:
        """The columns that name cases and name some twice, with the finest first."""
        names = [c.name for c in self.columns if is_index_name(c.name) or is_person_name(c.name)]
        found = {}
        for name in sorted([self.given_id] if self.given_id else names):
            cells = self.table.frame[name]
            if cells.dtype.is_nested() or _are_all_different(cells):
                continue
            codes = cluster_codes(cells)
            if codes.max() > 0 and not self._restarts(cells, codes):
                found[name] = codes
        return dict(sorted(found.items(), key=lambda item: -item[1].max()))

    def model_columns(self) -> list[Profile]:
        """Those that are named as models, or hold models' names; one of any that say the same."""
        found: dict[tuple[int, ...], Profile] = {}
        for column in sorted(self._variants(), key=lambda one: (one.is_numeric, one.name)):
            if column.key in conventions.MODEL_COLUMN_NAMES or names_models(column):
                found.setdefault(column.first_seen, column)
        return list(found.values())

    def pair(self, models: Ints) -> Ints | None:
        """Each row's case, by id or else by order; `None` unless the cases' labels then agree."""
        has_real_ids = False
        for ids in self.ids.values():
            if (cases := self._pair_by(models, ids)) is not None:
                return cases
            has_real_ids |= 2 * ids.max() * (int(models.max()) + 1) > len(ids)
        return None if has_real_ids else self._pair_by(models, np.zeros_like(models))

    def lie_in_blocks(self, models: Ints) -> bool:
        """As tables that were put end to end do, and as a feature seldom does."""
        blocks = np.count_nonzero(np.diff(models)) + 1
        return bool(blocks <= numbered(models, self.split, self.fold).max() + 1 < len(models) / 5)

    def unexplained(self, models: Ints) -> tuple[str | None, tuple[str, ...]] | None:
        """An id, or `None` for the labels, that repeats once for each value of some columns."""
        variants = [one for one in self._variants() if one.name not in self.ids]
        for name, ids in list(self.ids.items())[:1]:
            cases = numbered(ids, models, self.split)
            if found := self._telling_apart(cases, variants):
                return name, found
        for column in variants:
            if self._repeats_labels(column, models):
                return None, (column.name,)
        return None

    def cluster(self, models: Ints) -> str | None:
        """A person before any other id, and the coarsest of those, which holds the others."""
        for name in sorted(
            self.ids, key=lambda one: (not is_person_name(one), self.ids[one].max())
        ):
            ids = self.ids[name]
            is_category = ids.max() + 1 < _FEWEST_CLUSTERS and "id" in tokens(name) - {name.lower()}
            if is_category and not is_person_name(name):
                continue
            if numbered(ids, models, self.split).max() + 1 < len(ids):
                return name
        return None

    def _variants(self) -> Iterator[Profile]:
        for column in self.columns:
            if column.has_few_values(_MOST_VARIANTS) and column.cells.n_unique() > 1:
                yield column

    def _agree(self, values: Ints, groups: Ints) -> bool:
        """Whether all the rows of a group have one value."""
        of_group = np.empty(groups.max() + 1, values.dtype)
        of_group[groups] = values
        return np.array_equal(of_group[groups], values)

    def _restarts(self, cells: pl.Series, codes: Ints) -> bool:
        """Whether it only numbers the rows of several tables, each from the start."""
        if is_person_name(cells.name) or self._agree(self.truth, codes):
            return False
        counts_up = cells.dtype.is_numeric() and np.mean(np.diff(cells.to_numpy()) == 1) > 0.6
        return bool(counts_up) or compact(cells.name) in conventions.ROW_NUMBER_NAMES

    def _pair_by(self, models: Ints, ids: Ints) -> Ints | None:
        groups = numbered(ids, self.split, self.fold)
        own = numbered(groups, models)
        # Within a group rows pair by order, which one missing row would put out of step.
        if not self._agree(np.bincount(own)[own], groups):
            return None
        turn = pl.DataFrame({"own": own}).select(pl.int_range(pl.len()).over("own")).to_series()
        cases = numbered(groups, turn)
        if cases.max() + 1 == len(cases) or not self._agree(self.truth, cases):
            return None
        if self.weight and not self._agree(numbered(self.table.frame[self.weight]), cases):
            return None
        return cases

    def _telling_apart(self, cases: Ints, variants: Sequence[Profile]) -> tuple[str, ...]:
        """The columns that cross the cases as a grid, with one row to a cell."""
        rows, case_count = len(cases), cases.max() + 1
        if case_count == rows:
            return ()
        even = []
        for column in sorted(variants, key=lambda one: (one.cells.n_unique(), one.name)):
            cells = self.table.frame[column.name]
            grid = case_count * cells.n_unique()
            if grid > 2 * rows:  # most of its cells would be empty
                continue
            sizes = np.bincount(numbered(cases, cells))
            if len(sizes) == rows:
                return () if column.key in conventions.REPEAT_NAMES else (column.name,)
            # A feature parts the cases at random; a tuning value parts them all alike.
            if len(sizes) == grid and sizes.min() == sizes.max():
                even.append(cells)
        is_grid = even and numbered(cases, *even).max() + 1 == rows
        return tuple(cells.name for cells in even) if is_grid else ()

    def _repeats_labels(self, column: Profile, models: Ints) -> bool:
        sizes = column.cells.unique_counts().to_numpy()
        if len(sizes) > MOST_MODELS or sizes.max() > 2 * sizes.min():
            return False
        cells = self.table.frame[column.name]
        if cells.unique_counts().n_unique() > 1:
            return False
        variants = numbered(cells, models)
        if variants.max() + 1 == np.count_nonzero(np.bincount(models)):  # it only names them
            return False
        labels = self.truth[variants == 0]
        switches = np.flatnonzero(np.diff(labels))
        is_irregular = len(switches) >= _FEWEST_SWITCHES and len(set(np.diff(switches))) > 2
        is_resampled = column.key in conventions.REPEAT_NAMES
        if not is_irregular or is_resampled:
            return False
        return self._pair_by(variants, np.zeros_like(variants)) is not None


def _are_all_different(cells: pl.Series) -> bool:
    if cells.dtype.is_numeric() and (cells.diff() > 0).all():  # the usual case, and far quicker
        return True
    return cells.drop_nulls().n_unique() == cells.count()

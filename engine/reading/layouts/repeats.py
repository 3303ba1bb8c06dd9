"""Why one case has several rows: models stacked under one another, or repeated measurements."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.spelling import compact
from ...dataset.cells import SAMPLE_ROWS, fetch
from ...dataset.grouping import Grouping
from ...dataset.model import NO_CLASS
from .. import conventions
from ..conventions import MODEL_INITIALS, MODEL_WORDS, is_person_name, tokens
from ..limits import MOST_MODELS
from ..profile import Profile
from ..table import Table
from .end_to_end import is_irregular
from .pairing import NEARLY_ALL, Pairing, agree, count, numbered

_MOST_VARIANTS = 1000
_CASES_TO_LOOK_AT = 2000
_FEWEST_CLUSTERS = 20
"""The fewest values for an id that is no person's, such as a site's, to name cases."""
_FEWEST_PEOPLE = 5
"""The fewest values for a `customer` or an `account` to be an id, and not a category."""
_COLUMNS_TO_LOOK_AT = 8
_CHUNK_ROWS = 1 << 17
"""Rows compared at once, since Polars may copy them."""
_ALPHA = 0.001
"""How often a property of the cases may show a sign by luck."""
_DEVIATIONS = 3.1
"""The standard deviations of a normal variable that give that chance."""
_FEWEST_DEGREES = 10


def cluster_codes(ids: pl.Series) -> Ints:
    """Return each row's cluster as a number. A row with no id is a cluster of its own."""
    return numbered(ids, np.where(ids.is_null(), np.arange(1, len(ids) + 1), 0))


def models_in(cells: Sequence[pl.Series]) -> Grouping:
    """Group by each combination of the columns' values, up to one more than the limit on models."""
    return Grouping.crossing(cells, MOST_MODELS + 1)


def may_share_evenly(cells: pl.Series, values: int) -> bool:
    """Whether so many values could each have an equal share of the rows; one is quick to count."""
    return bool(values * cells.eq_missing(cells[:1]).sum() == len(cells))


def names_models(column: Profile) -> bool:
    """Whether its values are such as `logreg` and `xgb`."""
    known = [name for name in column.classes if tokens(name) & (MODEL_WORDS | MODEL_INITIALS)]
    return len(known) > 1 and 2 * len(known) >= len(column.classes)


@dataclass(frozen=True, eq=False)
class Match:
    """How the rows of would-be models line up."""

    cases: Ints | None
    """Each row's case, as a number; `None` if the rows cannot be paired."""
    is_convincing: bool = False
    """Whether they line up too well for the models to be only a property of the cases."""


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
        distinct: dict[tuple[int, ...], Profile] = {}
        for column in sorted(self.variants, key=lambda column: (column.is_numeric, column.name)):
            if column.key in conventions.MODEL_COLUMN_NAMES or names_models(column):
                distinct.setdefault(column.first_seen, column)
        return list(distinct.values())

    def match(self, models: Ints) -> Match:
        """Pair the models' rows by id, or else by order. The rows of a case must have one label."""
        pairing = self._pairing(models)
        for ids in self.ids.values():
            if (match := self._match_by(ids, pairing)).cases is not None:
                return match
        # Ids that could have paired the rows and did not are not overruled by their order.
        if any(2 * count(ids) * count(models) > len(ids) for ids in self.ids.values()):
            return Match(None)
        parts = numbered(self.split, self.fold)
        cases = pairing.by_second_key(parts, self._case_name_columns(count(models)))
        if cases is None:
            cases = pairing.by_order(parts)
        return Match(cases, cases is not None and pairing.overlap(cases) >= 0.5)

    def look_stacked(self, values: Ints, models: Ints) -> bool:
        """Whether the values lie in blocks, or share the ids evenly. A feature's seldom do."""
        blocks = np.count_nonzero(np.diff(values)) + 1
        if blocks <= count(numbered(values, models, self.split, self.fold)) < len(values) / 5:
            return True
        return any(map(self._pairing(values).is_balanced, self.ids.values()))

    def may_match_by_luck(self, column: Profile, models: Ints) -> bool:
        """Whether a match may be luck, as between a few payments by card and as many in cash."""
        is_everyday = column.key in conventions.EVERYDAY_MODEL_NAMES and not names_models(column)
        are_few = len(models) < _FEWEST_CLUSTERS * count(models)
        return is_everyday and are_few and not (self.ids or column.key.startswith("model"))

    def look_mixed(self, column: Profile, models: Ints) -> bool:
        """Whether its values may be models whose rows are interleaved or shuffled."""
        words = set().union(*map(tokens, column.classes))
        if column.key not in conventions.EVERYDAY_MODEL_NAMES:
            return True
        if words & (MODEL_WORDS | conventions.RIVAL_WORDS) or _alternate(models):
            return True
        if not _have_similar_sizes(models):
            return False
        verdicts = {
            _share_evenly(models, numbered(self._cells(other.name), self.truth))
            for other in self.describing(column)[:_COLUMNS_TO_LOOK_AT]
        }
        # Where no column can tell, a `model` is likelier a classifier than a car.
        return True in verdicts or (False not in verdicts and column.key.startswith("model"))

    def unexplained(self, models: Ints) -> tuple[str | None, tuple[str, ...]] | None:
        """Return an id that repeats once for each value of some columns, and those columns.

        The id is `None` where it is the labels that repeat.
        """
        variants = [
            column
            for column in self.variants
            if column.name not in self.ids and column.key not in conventions.REPEAT_NAMES
        ]
        if finest := next(iter(self.ids), None):
            cases = numbered(self.ids[finest], models, self.split, self.fold)
            if columns := self._grid_columns(cases, variants):
                return finest, columns
        for column in variants:
            if self._repeats_labels(column, models):
                return None, (column.name,)
        return None

    def cluster(self, models: Ints) -> str | None:
        """Return the id to cluster by: a person's before any other, and the coarsest of those."""
        for name in sorted(self.ids, key=lambda id: (not is_person_name(id), count(self.ids[id]))):
            if count(numbered(self.ids[name], models, self.split)) < len(models):
                return name
        return None

    def is_row_number(self, name: str) -> bool:
        is_named = compact(name) in conventions.ROW_NUMBER_NAMES
        return is_named or (
            compact(name) in conventions.INDEX_NAMES and _counts_up(self._cells(name))
        )

    @cached_property
    def repeating_ids(self) -> dict[str, Ints]:
        """The id columns with repeats, even those that only number rows or name categories."""
        names = {c.name for c in self.columns if conventions.is_id_name(c.name)}
        columns = map(self._cells, sorted(names.union(self.given_ids)))
        return {
            cells.name: cluster_codes(cells)
            for cells in columns
            if not cells.dtype.is_nested() and not _are_all_different(cells)
        }

    @cached_property
    def variants(self) -> list[Profile]:
        """The columns with a few values, each of them on several rows."""
        most = min(_MOST_VARIANTS, len(self.truth) // 2)
        return [c for c in self.columns if c.has_few_values(most) and c.value_count > 1]

    def describing(self, besides: Profile) -> list[Profile]:
        """The other columns, with those that best tell one case from another first."""
        columns = [
            column
            for column in self.columns
            if column is not besides and column.has_few_values(len(column.cells))
            if column.key not in conventions.ROW_NUMBER_NAMES
        ]
        columns.sort(key=lambda column: (-column.value_count, column.name))
        return columns

    def _cells(self, name: str) -> pl.Series:
        return self.table.cells[name]

    def _pairing(self, models: Ints) -> Pairing:
        return Pairing(models, self.truth, self._cells(self.weight) if self.weight else None)

    def _restarts(self, name: str, codes: Ints) -> bool:
        """Whether it only numbers the rows of several tables, each from the start."""
        known = self.truth != NO_CLASS
        if is_person_name(name) or agree(self.truth[known], codes[known]):
            return False
        return _counts_up(self._cells(name)) or compact(name) in conventions.ROW_NUMBER_NAMES

    def _match_by(self, ids: Ints, pairing: Pairing) -> Match:
        # Folds come second, since each model may have drawn its own.
        for keys in (self.split,), (self.split, self.fold):
            groups = numbered(ids, *keys)
            if (cases := pairing.by_key(groups)) is not None:
                return Match(cases, pairing.overlap(cases) >= 0.5)
        if not pairing.is_balanced(groups):
            return Match(None)
        others = [self._cells(c.name) for c in self.columns if not c.cells.dtype.is_nested()]
        cases = pairing.by_second_key(groups, others)
        if cases is None:
            cases = pairing.by_order(groups)
            if cases is None or not pairing.is_in_step(cases):
                return Match(None)
        return Match(cases, pairing.is_full(cases))

    def _case_name_columns(self, model_count: int) -> list[pl.Series]:
        """Columns of text, such as files' names, with about as many values as a model has rows."""
        return [
            self._cells(column.name)
            for column in self.columns
            if column.cells.dtype == pl.String and not column.is_numeric
            if column.value_count * model_count >= NEARLY_ALL * len(column.cells)
        ]

    def _grid_columns(self, cases: Ints, variants: Sequence[Profile]) -> tuple[str, ...]:
        """The columns that cross the cases as a grid, with one row to a cell."""
        if count(cases) == len(cases):
            return ()
        rows = np.flatnonzero(cases < _CASES_TO_LOOK_AT)
        cases, even = cases[rows], []
        fetch(self.table.cells, (column.name for column in variants))
        for column in sorted(variants, key=lambda column: (column.value_count, column.name)):
            cells = self._cells(column.name).gather(rows)
            grid = count(cases) * cells.n_unique()
            if len(rows) < 2 / 3 * grid:  # too many of its cells would be empty
                continue
            sizes = np.bincount(numbered(cases, cells))
            if len(sizes) == len(rows) > count(cases):
                return (column.name,)
            # A feature parts the cases at random; a tuning value parts them all alike.
            if len(sizes) == grid > count(cases) and sizes.min() == sizes.max():
                even.append(cells)
        is_grid = even and count(numbered(cases, *even)) == len(rows)
        return tuple(cells.name for cells in even) if is_grid else ()

    def _repeats_labels(self, column: Profile, models: Ints) -> bool:
        values = column.value_count
        if values > MOST_MODELS or not self._begins_in_step(column, models):
            return False
        cells = self._cells(column.name)
        if not may_share_evenly(cells, values):
            return False
        variants = numbered(cells, models)
        if count(variants) == count(models):  # it only names them
            return False
        labels = self.truth[variants == 0]
        # A pivot to long form goes through the values in turn, even if sorted by label.
        takes_turns = np.array_equal(variants, np.arange(len(variants)) % count(variants))
        is_pivot = takes_turns and len(labels) >= _FEWEST_CLUSTERS and labels.min() < labels.max()
        if not (is_pivot or is_irregular(labels)):
            return False
        return self._pairing(variants).by_order(numbered(self.split, self.fold)) is not None

    def _begins_in_step(self, column: Profile, models: Ints) -> bool:
        """Whether the first rows could pair by order, which spares reading most features."""
        head = slice(SAMPLE_ROWS)
        variants = numbered(self.table.cells.head(SAMPLE_ROWS)[column.name], models[head])
        groups = numbered(self.split[head], self.fold[head])
        return Pairing(variants, self.truth[head], None).may_be_in_order(groups)


def _is_case_id(name: str, values: int, rows: int) -> bool:
    """Whether an id names cases, and not categories as a `site_id` of three values does."""
    if values < 2 or values >= _FEWEST_CLUSTERS:
        return values > 1
    if is_person_name(name):
        return values >= _FEWEST_PEOPLE or compact(name) not in conventions.PERSON_WORDS
    return compact(name) in conventions.INDEX_NAMES and values**2 >= rows


def _counts_up(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() and bool(np.mean(np.diff(cells.to_numpy()) == 1) > 0.6)


def _are_all_different(cells: pl.Series) -> bool:
    cells = cells.drop_nulls()
    # Increasing ids are usual, and far quicker to check.
    return _is_increasing(cells) or cells.n_unique() == len(cells)


def _is_increasing(cells: pl.Series) -> bool:
    chunks = (cells.slice(start, _CHUNK_ROWS + 1) for start in range(0, len(cells), _CHUNK_ROWS))
    return cells.dtype.is_numeric() and all((chunk[1:] > chunk[:-1]).all() for chunk in chunks)


def _alternate(models: Ints) -> bool:
    """Whether the value changes from row to row more often than by chance: a test of runs."""
    rows, shares = len(models), np.bincount(models) / len(models)
    squares, cubes = (shares**2).sum(), (shares**3).sum()
    excess = np.count_nonzero(np.diff(models)) - rows * (1 - squares)
    variance = rows * (squares - 2 * cubes + squares**2)
    return bool(excess > 1 and excess**2 > _DEVIATIONS**2 * variance)


def _have_similar_sizes(models: Ints) -> bool:
    sizes = np.bincount(models)
    return bool(2 * sizes.min() >= sizes.max())


def _share_evenly(models: Ints, kinds: Ints) -> bool | None:
    """Whether each kind of case is dealt among the models more evenly than by chance.

    `None` where there are too few kinds to tell.
    """
    degrees = (count(kinds) - 1) * (count(models) - 1)
    if degrees < _FEWEST_DEGREES:
        return None
    cells = numbered(kinds, models)
    margins = np.bincount(kinds)[kinds] * np.bincount(models)[models]
    chi_square = len(cells) * ((np.bincount(cells)[cells] / margins).sum() - 1)
    ratio = max(float(chi_square) / degrees, 1e-12)
    # Chernoff's bound on the lower tail, which spares importing SciPy.
    return ratio < 1 and degrees / 2 * (math.log(ratio) + 1 - ratio) < math.log(_ALPHA)

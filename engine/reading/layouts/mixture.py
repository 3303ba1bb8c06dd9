"""Signs that a column's values are different models or tasks, which must not be pooled.

A model is often weaker on some subgroup, so a difference in results is never enough. It takes a
sign that the groups hold the same cases as well. No sign is proof: each is a reason to ask.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ...base.arrays import Floats, Ints, Mask
from ...dataset.cells import SAMPLE_ROWS, fetch, sample_rows, unread
from ...dataset.model import NO_CLASS
from ...inference.heterogeneity import dispersion, groups_differ
from .. import conventions
from ..classes import polarity
from ..conventions import tokens
from ..limits import MOST_MODELS
from ..profile import Profile
from .end_to_end import is_irregular
from .pairing import agree, count, numbered
from .repeats import FEWEST_CASES, Repeats

_MOST_TASKS = 100
_MOST_UNNAMED = 6
"""The most evenly shared columns to consider. More are a design's factors or made-up features."""
_MOST_COMPARED_COLUMNS = 8
_FEWEST_DEGREES = 10
_BALANCE_ALPHA = 0.02
"""How often a property of the cases may come out exactly even by luck, where the counts allow."""

_RUN_WORDS = frozenset(
    """
    variant run seed version experiment exp checkpoint ckpt epoch system prompt candidate pipeline
    arch architecture variante semilla experimento ejecucion sistema
    """.split()
)
"""Words that name the runs of a classifier."""
_CASE_WORDS = conventions.REPEAT_NAMES.union(
    conventions.FOLD_NAMES,
    """
    sex gender age race ethnicity site center centre hospital clinic ward arm treatment treated
    cohort stratum strata block batch plate region country city state language lang side eye year
    month day week visit wave sexo genero edad centro sitio brazo tratamiento cohorte lote pais
    """.split(),
)
"""Words for what studies are balanced by."""
_CASE_VALUES = frozenset(["m", "f", "male", "female", "treatment", "treated", "placebo", "control"])
_RESULT_WORDS = conventions.OUTPUT_WORDS.union(
    """
    correct right wrong hit error loss entropy latency time timestamp ms seconds elapsed duration
    runtime tokens
    """.split()
)
"""Words for what may differ between two models' rows about one case."""
_DATE_WORDS = frozenset("date datetime day week month year period fecha".split())
"""Words for what the units of a panel share, though they are different cases."""

Outcomes = Callable[[Ints], tuple[Mask, Floats | None]]
"""For some rows: which are positive, and their scores; or which are predicted rightly, and None."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """The search for a column that divides the rows of the `models` that are already known."""

    repeats: Repeats
    models: Ints

    def looks_like_models(self, column: Profile, values: Ints) -> bool:
        """Whether a column that is named as models is that, though its rows cannot be paired."""
        words = set().union(*map(tokens, column.classes))
        is_everyday = column.key in conventions.EVERYDAY_MODEL_NAMES
        if not is_everyday or words & (conventions.MODEL_WORDS | conventions.RIVAL_WORDS):
            return True
        if self._look_stacked(values):
            return True
        if not _have_similar_sizes(values):
            return False
        same_cases = self._have_same_cases(column, values)
        # Where no column can tell, a `model` is likelier a classifier than a car.
        has_id = any(conventions.is_id_name(other.name) for other in self.repeats.columns)
        return column.key.startswith("model") and not has_id if same_cases is None else same_cases

    def stacked_tasks(self) -> str | None:
        """Return a column that is named as tasks, and lies in blocks or over the same ids."""
        for column in self.repeats.variants:
            if column.key in conventions.TASK_NAMES and column.value_count <= _MOST_TASKS:
                tasks = numbered(self.repeats.cells(column.name))
                if not agree(tasks, self.models) and self._look_stacked(tasks):
                    return column.name
        return None

    def grid_columns(self) -> tuple[str, ...]:
        """Return the columns that cross the finest id as a grid, with one row to a cell."""
        if self._first_cases is None:
            return ()
        repeats, (rows, cases), even = self.repeats, self._first_cases, []
        variants = [
            column
            for column in repeats.variants
            if column.name not in repeats.ids and column.key not in conventions.REPEAT_NAMES
        ]
        fetch(repeats.table.cells, (column.name for column in variants))
        for column in sorted(variants, key=lambda column: (column.value_count, column.name)):
            cells = repeats.cells(column.name).gather(rows)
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

    def balanced_column(self) -> str | None:
        """Return a column whose values each have exactly as many rows of every class.

        Models that scored the same cases always do, and a property of the cases hardly ever.
        """
        truth = self.repeats.truth
        first_class_rows = int(np.count_nonzero(truth == truth[0]))
        common = math.gcd(len(truth), first_class_rows) if first_class_rows < len(truth) else 1
        even = [
            column
            for column in self.repeats.variants
            if common % column.value_count == 0 and column.value_count <= MOST_MODELS
            if column.key not in conventions.REPEAT_NAMES and _have_even_shares(column.cells)
        ]
        suspects = _shortlist(even)
        # Only the first rows are looked at, so that most large files need no other column read.
        head = self.repeats.table.cells.head(SAMPLE_ROWS)
        ordered = [
            column
            for column in even
            if column.name not in self.repeats.ids and not is_irregular(numbered(head[column.name]))
        ]
        fetch(self.repeats.table.cells, (column.name for column in suspects + ordered))
        for column in dict.fromkeys(suspects + ordered):
            cells = self.repeats.cells(column.name)
            first_value_rows = cells.eq_missing(cells[:1]).sum()
            if cells.has_nulls() or column.value_count * first_value_rows != len(cells):
                continue
            values = numbered(cells)
            if self._repeat_labels(values) or (
                column in suspects and self._is_even(column, values)
            ):
                return column.name
        return None

    def differing_column(self, outcomes: Outcomes) -> str | None:
        """Return a column whose groups seem to be of the same cases, and have different results."""
        repeats = self.repeats
        columns = [
            column
            for column in repeats.variants
            if column.value_count <= _MOST_TASKS and column.name not in repeats.ids
            if not _describes_cases(column)
        ]
        sure = [c for c in columns if c.key.startswith(("task", "tarea")) or self._crosses_ids(c)]
        alike = _shortlist([c for c in columns if _have_similar_sizes(numbered(c.cells))])
        fetch(repeats.table.cells, (c.name for c in alike if _is_named_as_runs(c)))
        for column in dict.fromkeys(sure + alike):
            if column not in sure and column.name in unread(repeats.table.cells):
                head = repeats.table.cells.head(SAMPLE_ROWS)[column.name]
                if not self._differ(head, np.arange(len(head)), outcomes):
                    continue
            cells = repeats.cells(column.name)
            differs = self._differ(cells.gather(self._sample), self._sample, outcomes)
            if differs and (column in sure or self._may_be_runs(column, numbered(cells))):
                return column.name
        return None

    def _look_stacked(self, values: Ints) -> bool:
        """Whether the values lie in blocks, or share the ids evenly. A feature's seldom do."""
        repeats, blocks = self.repeats, int(np.count_nonzero(np.diff(values))) + 1
        groups = count(numbered(values, self.models, repeats.split, repeats.fold))
        is_balanced = repeats.pairing(values).is_balanced
        return blocks <= groups < len(values) / 5 or any(map(is_balanced, repeats.ids.values()))

    def _repeat_labels(self, values: Ints) -> bool:
        """Whether every value has the same labels in the same order, which is no design's."""
        repeats, runs = self.repeats, numbered(values, self.models)
        labels = repeats.truth[runs == 0]
        # A pivot to long form goes through the values in turn, even if sorted by label.
        takes_turns = np.array_equal(runs, np.arange(len(runs)) % count(runs))
        is_pivot = takes_turns and len(labels) >= FEWEST_CASES and labels.min() < labels.max()
        if agree(values, self.models) or not (is_pivot or is_irregular(labels)):
            return False
        return repeats.pairing(runs).by_order(numbered(repeats.split, repeats.fold)) is not None

    def _is_even(self, column: Profile, values: Ints) -> bool:
        """Whether the classes are dealt exactly evenly, and neither by a design nor by luck."""
        repeats, kinds = self.repeats, numbered(self.repeats.truth, self.models)
        is_small = len(values) < FEWEST_CASES * count(values)
        if is_small or agree(values, numbered(repeats.split, repeats.fold)):  # as rounds of folds
            return False
        weighted = numbered(kinds, repeats.cells(repeats.weight)) if repeats.weight else kinds
        if not _is_exactly_even(values, weighted):
            return False
        if tokens(column.name) & _RUN_WORDS:
            return True
        # Rows that follow a pattern were laid out by a design.
        if not (is_irregular(repeats.truth) or is_irregular(values)):
            return False
        ways = count(values)
        log_chance = sum(
            math.lgamma(size + 1) - ways * math.lgamma(size / ways + 1) - size * math.log(ways)
            for size in np.bincount(kinds).tolist()
        )
        if log_chance > math.log(_BALANCE_ALPHA):
            return False
        others = self._other_columns(column, values)
        verdicts = [_is_exactly_even(values, numbered(kinds, other)) for other in others]
        return 2 * sum(verdicts) >= len(verdicts)

    def _may_be_runs(self, column: Profile, values: Ints) -> bool:
        """Whether other columns show the same cases under each value, or else its name does."""
        same_cases = self._have_same_cases(column, values)
        is_named = _is_named_as_runs(column) or (
            column.key in conventions.MODEL_COLUMN_NAMES and same_cases is None
        )
        if same_cases or not is_named:
            return bool(same_cases)
        return dispersion(values, numbered(self.repeats.truth)) <= 0  # runs have one mix of classes

    def _have_same_cases(self, column: Profile, values: Ints) -> bool | None:
        """Whether another column is dealt more evenly than by chance; `None` if none can tell."""
        verdict = None
        for other in self._other_columns(column, values):
            kinds = numbered(other, self.repeats.truth)
            if (count(kinds) - 1) * (count(values) - 1) >= _FEWEST_DEGREES:
                if dispersion(values, kinds) < 0:
                    return True
                verdict = False
        return verdict

    def _other_columns(self, column: Profile, values: Ints) -> list[Ints]:
        """Return the columns that best tell one case from another, numbered."""
        repeats = self.repeats
        names = [
            other.name
            for other in sorted(repeats.columns, key=lambda c: (-c.value_count, c.name))
            if other is not column and other.has_few_values(len(other.cells))
            if not tokens(other.name) & (_RESULT_WORDS | _RUN_WORDS | _DATE_WORDS)
            if not repeats.is_row_number(other.name)
        ][:_MOST_COMPARED_COLUMNS]
        fetch(repeats.table.cells, names)
        others = (numbered(repeats.cells(name)) for name in names)
        # One that has a single value for each group, such as a learning rate, tells nothing.
        return [other for other in others if not agree(other, values)]

    def _crosses_ids(self, column: Profile) -> bool:
        """Whether the rows of a case have different values, far more often than by chance."""
        if self._first_cases is None:
            return False
        rows, cases = self._first_cases
        values = numbered(self.repeats.cells(column.name).gather(rows))
        observed, by_chance = (
            len(rows) - count(numbered(cases, dealt))
            for dealt in (values, np.random.default_rng(0).permutation(values))
        )
        return 4 * observed + 8 <= by_chance

    @cached_property
    def _first_cases(self) -> tuple[Ints, Ints] | None:
        """The rows of the first few thousand cases, and each one's case; `None` if none repeats."""
        repeats = self.repeats
        if not repeats.ids:
            return None
        finest = next(iter(repeats.ids.values()))
        cases = numbered(finest, self.models, repeats.split, repeats.fold)
        rows = np.flatnonzero(cases < SAMPLE_ROWS)
        return (rows, cases[rows]) if count(cases) < len(cases) else None

    @cached_property
    def _sample(self) -> Ints:
        """Rows from all over the table, with as many outside the commonest class as in it."""
        truth = self.repeats.truth
        is_common = truth == pl.Series(truth[sample_rows(len(truth))]).mode().min()
        sides = np.flatnonzero(is_common), np.flatnonzero(~is_common)
        return np.concatenate([rows[sample_rows(len(rows))] for rows in sides])

    def _differ(self, cells: pl.Series, rows: Ints, outcomes: Outcomes) -> bool:
        """Whether the groups' own results are far from the pooled one."""
        is_hit, scores = outcomes(rows)
        known = self.repeats.truth[rows] != NO_CLASS
        known &= True if scores is None else ~np.isnan(scores)
        if not known.any():
            return False
        rows, is_hit = rows[known], is_hit[known]
        pools = numbered(self.models[rows], self.repeats.split[rows])
        groups = numbered(pools, cells.filter(known))
        return groups_differ(groups, pools, is_hit, None if scores is None else scores[known])


def _shortlist(columns: list[Profile]) -> list[Profile]:
    """Return the columns that may name runs, with those whose names say so first."""
    columns = sorted((c for c in columns if not _describes_cases(c)), key=lambda c: c.name)
    named = [column for column in columns if tokens(column.name) & _RUN_WORDS]
    return named if len(columns) > _MOST_UNNAMED else list(dict.fromkeys(named + columns))


def _is_named_as_runs(column: Profile) -> bool:
    """Whether it is such as `variant` or `model_version`, but not `app_version`."""
    words = conventions.words(column.name)
    allowed = _RUN_WORDS | conventions.MODEL_COLUMN_NAMES | conventions.NUMBERING_WORDS
    return bool(words & _RUN_WORDS) and words <= allowed


def _describes_cases(column: Profile) -> bool:
    words = tokens(column.name)
    if words & _CASE_WORDS or conventions.is_person_name(column.name):
        return True
    values = {value.casefold() for value in column.classes}
    is_flag = set(map(polarity, values)) == {True, False}
    is_plain = is_flag or values <= _CASE_VALUES or bool(words & _RESULT_WORDS)
    return is_plain and not words & _RUN_WORDS


def _have_even_shares(sample: pl.Series) -> bool:
    """Whether each value's count is within four standard deviations of an equal share."""
    sizes = sample.unique_counts().to_numpy()
    expected = len(sample) / len(sizes)
    return bool(abs(sizes - expected).max() <= 4 * math.sqrt(expected * (1 - 1 / len(sizes))))


def _have_similar_sizes(values: Ints) -> bool:
    sizes = np.bincount(values)
    return bool(2 * sizes.min() >= sizes.max())


def _is_exactly_even(values: Ints, kinds: Ints) -> bool:
    """Whether each kind of row comes as often under every value."""
    cells = numbered(kinds, values)
    return np.array_equal(np.bincount(cells)[cells] * count(values), np.bincount(kinds)[kinds])

"""Signs that a column's values are different models or tasks, which must not be pooled.

A model is often weaker on some subgroup, so a difference in results is never enough. It takes a
sign that the groups hold the same cases as well. No sign is proof: each is a reason to ask.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.arrays import Floats, Ints, Mask
from ...dataset.cells import SAMPLE_ROWS, fetch, sample_rows, unread
from ...dataset.model import NO_CLASS
from ...inference.heterogeneity import dispersion, groups_differ
from .. import conventions
from ..conventions import CASE_WORDS, RESULT_WORDS, RUN_WORDS, is_person_name, tokens
from ..profile import Profile
from .end_to_end import is_irregular
from .pairing import agree, count, numbered
from .repeats import FEWEST_CASES, Repeats

_MOST_VALUES = 100
_MOST_COLUMNS = 6
"""The most unnamed columns to consider, or to compare with. More are a design's or made up."""
_FEWEST_DEGREES = 10
_BALANCE_ALPHA = 0.02
"""How often a property of the cases may come out exactly even by luck, where the counts allow."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """The search for a column that divides the rows of the `models` that are already known."""

    repeats: Repeats
    models: Ints

    def named_column(self) -> str | None:
        """Return a column that is named as models or tasks, unless it looks like a feature."""
        repeats = self.repeats
        named = repeats.model_columns()
        for column in named + [c for c in repeats.variants if c.key in conventions.TASK_NAMES]:
            values = numbered(repeats.cells(column.name))
            if count(values) > _MOST_VALUES or agree(values, self.models):
                continue
            groups = count(numbered(values, self.models, repeats.split, repeats.fold))
            is_in_blocks = np.count_nonzero(np.diff(values)) < groups < len(values) / 5
            shares_ids = any(map(repeats.pairing(values).is_balanced, repeats.ids.values()))
            if is_in_blocks or shares_ids or (column in named and not column.may_be_feature):
                return column.name
            # Where no other column can tell, a `model` is likelier a classifier than a car.
            if column.key.startswith("model") and column in self._suspects():
                same_cases = self._have_same_cases(column, values)
                has_id = any(conventions.is_id_name(other.name) for other in repeats.columns)
                if same_cases or (same_cases is None and not (has_id or repeats.ids)):
                    return column.name
        return None

    def grid_columns(self) -> tuple[str, ...]:
        """Return the columns that cross the finest id as a grid, with one row to a cell."""
        repeats, even = self.repeats, []
        if self._first_cases is None:
            return ()
        rows, cases = self._first_cases
        # Models agree on a case's label. A person's numbered trials or visits need not.
        id_name = next(iter(repeats.ids))
        has_trials = is_person_name(id_name) and not agree(repeats.truth[rows], cases)
        variants = [
            c
            for c in repeats.variants
            if c.name not in repeats.ids and c.key not in conventions.REPEAT_NAMES
            if not (has_trials and c.is_numeric and not tokens(c.name) & RUN_WORDS)
        ]
        fetch(repeats.table.cells, (column.name for column in variants))
        for column in sorted(variants, key=lambda column: (column.value_count, column.name)):
            cells = repeats.cells(column.name).gather(rows)
            grid, sizes = count(cases) * cells.n_unique(), np.bincount(numbered(cases, cells))
            if len(sizes) == len(rows) > count(cases) and len(rows) >= 2 / 3 * grid:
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
        common = math.gcd(len(truth), int(np.count_nonzero(truth == truth[0])))
        head = self.repeats.table.cells.head(_MOST_VALUES)
        turns = np.arange(head.height)
        in_turn = [
            c
            for c in self.repeats.variants
            if c.key not in conventions.REPEAT_NAMES and c.name not in self.repeats.ids
            if head[c.name].n_unique() > 1 and agree(numbered(head[c.name]), turns % c.value_count)
        ]
        for column in dict.fromkeys(self._suspects() + in_turn) if common < len(truth) else ():
            if common % (ways := column.value_count) or len(truth) < FEWEST_CASES * ways:
                continue
            cells = self.repeats.cells(column.name)
            if ways * cells.eq_missing(cells[:1]).sum() == len(cells):
                values, kinds = numbered(cells), numbered(truth, self.models)
                if _is_exactly_even(values, kinds) and self._is_no_design(column, values, kinds):
                    return column.name
        return None

    def differing_column(self, outcomes: Callable[[], tuple[Mask, Floats | None]]) -> str | None:
        """Return a column whose groups seem to be of the same cases, and have different results.

        The outcomes are the positive rows and their scores; or the rightly predicted, and `None`.
        """
        repeats, repeated = self.repeats, self._first_cases
        sure = [
            c
            for c in filter(self._may_name_runs, repeats.variants)
            if c.key.startswith(("task", "tarea")) or (repeated and self._crosses(c, *repeated))
        ]
        for column in dict.fromkeys(sure + self._suspects()):
            is_hit, scores = outcomes()
            rows, cells = sample_rows(len(is_hit)), column.cells
            is_at_hand = column.name not in unread(repeats.table.cells) or _is_named_as_runs(column)
            if is_at_hand and scores is not None:  # the positives may be too rare for the sample
                sides = np.flatnonzero(is_hit), np.flatnonzero(~is_hit)
                rows = np.concatenate([side[sample_rows(len(side))] for side in sides])
                cells = repeats.cells(column.name).gather(rows)
            known = repeats.truth[rows] != NO_CLASS
            known &= True if scores is None else ~np.isnan(scores[rows])
            if len(rows := rows[known]):
                pools = numbered(self.models[rows], repeats.split[rows])
                groups = numbered(pools, cells.filter(known))
                results = None if scores is None else scores[rows]
                differ = groups_differ(groups, pools, is_hit[rows], results)
                if differ and (column in sure or self._may_be_runs(column)):
                    return column.name
        return None

    @cached_property
    def _first_cases(self) -> tuple[Ints, Ints] | None:
        """The rows of the first few thousand cases, and each one's case; `None` if none repeats."""
        if (finest := next(iter(self.repeats.ids.values()), None)) is None:
            return None
        cases = numbered(finest, self.models, self.repeats.split, self.repeats.fold)
        rows = np.flatnonzero(cases < SAMPLE_ROWS)
        return (rows, cases[rows]) if count(cases) < len(cases) else None

    def _may_name_runs(self, column: Profile) -> bool:
        """Whether it is other than an id, a result, or what studies are balanced by."""
        words, values = tokens(column.name), {value.casefold() for value in column.classes}
        if words & CASE_WORDS or is_person_name(column.name) or column.name in self.repeats.ids:
            return False
        is_plain = column.is_flag or values <= conventions.CASE_VALUES or words & RESULT_WORDS
        return column.value_count <= _MOST_VALUES and bool(words & RUN_WORDS or not is_plain)

    def _suspects(self) -> list[Profile]:
        """Return the columns that may name runs and have groups of similar size, named first."""
        columns = sorted(filter(self._may_name_runs, self.repeats.variants), key=lambda c: c.name)
        sizes = {column: column.cells.unique_counts().to_numpy() for column in columns}
        columns = [c for c in columns if 2 * sizes[c].min() >= sizes[c].max()]
        named = [column for column in columns if tokens(column.name) & RUN_WORDS]
        return named if len(columns) > _MOST_COLUMNS else list(dict.fromkeys(named + columns))

    def _is_no_design(self, column: Profile, values: Ints, kinds: Ints) -> bool:
        """Whether an even deal of the classes is due to neither a design nor luck."""
        truth, ways = self.repeats.truth, count(values)
        if agree(values, self.repeats.partition):  # as the rounds of stratified folds
            return False
        # A pivot to long form gives each case's rows in turn, even if sorted by label.
        cases, turns = np.divmod(np.arange(len(truth)), ways)
        if tokens(column.name) & RUN_WORDS or (agree(values, turns) and agree(truth, cases)):
            return True
        log_chance = sum(
            math.lgamma(size + 1) - ways * math.lgamma(size / ways + 1) - size * math.log(ways)
            for size in np.bincount(kinds).tolist()
        )
        has_no_pattern = is_irregular(truth) or is_irregular(values)
        is_sign = has_no_pattern and log_chance < math.log(_BALANCE_ALPHA)
        is_sign = is_sign and self._may_name_runs(column)
        return is_sign and self._have_same_cases(column, values) is not False

    def _may_be_runs(self, column: Profile) -> bool:
        """Whether other columns show the same cases under each value, or else its name does."""
        values = numbered(self.repeats.cells(column.name))
        same_cases = self._have_same_cases(column, values)
        is_named = _is_named_as_runs(column) or (column.may_be_feature and same_cases is None)
        has_one_mix = dispersion(values, numbered(self.repeats.truth)) <= 0
        return bool(same_cases or (is_named and has_one_mix))

    def _have_same_cases(self, column: Profile, values: Ints) -> bool | None:
        """Whether another column is dealt more evenly than by chance; `None` if none can tell."""
        repeats, verdicts = self.repeats, []
        names = [
            other.name
            for other in sorted(repeats.columns, key=lambda c: (-c.value_count, c.name))
            if other is not column and other.has_few_values(len(other.cells))
            if not tokens(other.name) & (RESULT_WORDS | RUN_WORDS | conventions.DATE_WORDS)
            if not repeats.is_row_number(other.name)
        ][:_MOST_COLUMNS]
        fetch(repeats.table.cells, names)
        for name in names:
            kinds = numbered(repeats.cells(name), repeats.truth)
            if (count(kinds) - 1) * (count(values) - 1) >= _FEWEST_DEGREES:
                verdicts.append(_is_exactly_even(values, kinds) or dispersion(values, kinds) < 0)
        return any(verdicts) if verdicts else None

    def _crosses(self, column: Profile, rows: Ints, cases: Ints) -> bool:
        """Whether the rows of a case have different values, far more often than by chance."""
        values = numbered(self.repeats.cells(column.name).gather(rows))
        observed, by_chance = (
            len(rows) - count(numbered(cases, dealt))
            for dealt in (values, np.random.default_rng(0).permutation(values))
        )
        return 4 * observed + 8 <= by_chance


def _is_named_as_runs(column: Profile) -> bool:
    """Whether it is such as `variant` or `model_version`, but not `app_version`."""
    words = conventions.words(column.name)
    allowed = RUN_WORDS | conventions.MODEL_COLUMN_NAMES | conventions.NUMBERING_WORDS
    return bool(words & RUN_WORDS) and words <= allowed


def _is_exactly_even(values: Ints, kinds: Ints) -> bool:
    """Whether each kind of row comes as often under every value."""
    cells = numbered(kinds, values)
    return np.array_equal(np.bincount(cells)[cells] * count(values), np.bincount(kinds)[kinds])

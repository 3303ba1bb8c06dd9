"""Slice discovery: a few distinct slices, by one column or two, with significantly more errors.

Slices are ranked from counts of the rows by each column and each pair of columns, and only the
best are tested, at a level that allows for every test that was tried. With two classes a slice can
also be tested within each, since the errors of a common class drown those of a rare one.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations, groupby

import numpy as np

from ..base.arrays import Floats, Ints, Mask, pick
from ..base.cores import in_parallel
from ..base.progress import Progress, silent
from ..base.translation import _
from .paired import SIGNIFICANCE
from .slice_errors import Errors, ErrorScope, error_scopes

FEWEST_CASES = 10
MOST_FINDINGS = 5
_MAX_PAIRED = 50
_MIN_PAIRED = 10
_MAX_ROW_PAIRS = 2_000_000_000
_MAX_TESTS = 200
"""The most slices that are tested for each finding."""
_TESTS_IN_A_TABLE = 3
_CHUNK = 131_072
"""The rows counted at once: few enough to stay in the processor's cache."""
_MAX_JOINT_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Binned:
    """A column in bins, and the terms that can select from it: a value, or a range of bins."""

    codes: Ints
    """The index of each row's bin."""
    terms: Mask
    """Which bins each term holds, in shape (terms, bins)."""
    fringed: Mask
    """The same, with the neighbouring bins in which a range may truly end."""
    paired: int
    """The number of leading terms that are also tried with those of other columns."""


Term = tuple[int, int]
"""The index of a column, and that of one of its terms."""


@dataclass(frozen=True)
class SliceHit:
    """A slice with significantly more errors than expected."""

    terms: tuple[Term, ...]
    p: float
    adjusted_p: float
    true_class: int | None = None
    """The class whose errors are in excess; `None` for all."""


@dataclass(frozen=True)
class SearchResult:
    hits: list[SliceHit]
    """The findings, with the strongest evidence first."""
    tried: int
    paired_columns: int


@dataclass(frozen=True, eq=False)
class _Table:
    """The slices by one column, or one pair, that are still in the running."""

    scope: ErrorScope
    columns: tuple[int, ...]
    indices: Ints
    """The indices of these among all the slices by those columns."""
    tallies: Floats
    """The cases of each slice, by cell."""
    unexplained: Floats
    """The same, without the rows of earlier findings."""
    evidence: Floats
    """The `Errors.evidence` of the unexplained cases, within the scope."""

    def subset(self, kept: Mask) -> "_Table":
        arrays = self.indices[kept], self.tallies[kept], self.unexplained[kept], self.evidence[kept]
        return _Table(self.scope, self.columns, *arrays)


def search(
    errors: Errors, columns: Sequence[Binned], progress: Progress = silent, by_class: bool = False
) -> SearchResult:
    """Find the worst slices, with a family-wise error rate of at most `SIGNIFICANCE` (Holm).

    `by_class` is for classes 0 and 1, and looks within each of them too.
    """
    return _Search(errors, columns, progress, by_class).run()


def most_paired(rows: int) -> int:
    """Return how many columns are tried in pairs, which limits the work on a very wide table."""
    affordable = math.isqrt(2 * _MAX_ROW_PAIRS // max(rows, 1))
    return min(_MAX_PAIRED, max(_MIN_PAIRED, affordable))


class _Search:
    def __init__(
        self, errors: Errors, columns: Sequence[Binned], progress: Progress, by_class: bool
    ) -> None:
        self.errors, self.columns, self.progress = errors, columns, progress
        self.whole, *self.classes = error_scopes(errors, by_class)
        self.tried: Counter[int | None] = Counter()
        """The slices in each scope, by its class."""
        self.passed_over = 0
        """Slices by the pairs that were not counted."""
        self.is_explained = np.zeros(len(errors.is_wrong), bool)
        self.hits: list[SliceHit] = []
        self.pair_counts: dict[tuple[int, ...], Floats] = {}

    def run(self) -> SearchResult:
        alone = [(column,) for column in range(len(self.columns))]
        tables = self._first_count(alone, _("Trying columns"))
        singles, paired = self.tried[None], self._worth_pairing(tables)
        self._count_pairs_together(paired)
        tables += self._first_count(list(combinations(paired, 2)), _("Trying pairs of columns"))
        # The best of many pairs beats its own column by luck, so it must do so by a margin.
        pair_penalty = math.log(max(self.tried[None] - singles, singles, 1) / max(singles, 1))
        while hit := self._best_hit(tables, pair_penalty):
            self.hits.append(hit)
            if len(self.hits) == MOST_FINDINGS:
                break
            tables = self._remove_explained(hit, tables)
        return SearchResult(
            list(filter(self._holds_apart, self.hits)), self.tried[None], len(paired)
        )

    def _holds_apart(self, hit: SliceHit) -> bool:
        opposed = [other for other in self.hits if {hit.true_class, other.true_class} == {0, 1}]
        if not opposed:
            return True
        [scope] = (scope for scope in self.classes if scope.true_class == hit.true_class)
        members, *others = (members_of(self.columns, each.terms) for each in (hit, *opposed))
        is_left = ~np.any(others, axis=0)
        tally, apart, all_apart = map(self.errors.tally, (members, members & is_left, is_left))
        return scope.holds_apart(
            tally, apart, all_apart, SIGNIFICANCE / self._holm_multiplier(scope)
        )

    def _holm_multiplier(self, scope: ErrorScope) -> float:
        """Return Holm's multiplier: the slices that were or might have been tried, less the hits.

        Each scope has its own, over its share of the level, so that a rare class with few slices
        does not pay for the many of a common one.
        """
        hit_count = sum(hit.true_class == scope.true_class for hit in self.hits)
        return max(self.tried[scope.true_class] + self.passed_over - hit_count, 1) / scope.share

    def _promising(self, table: _Table) -> _Table:
        """Drop the slices whose p-value is far from small enough. This can only lose findings."""
        needed = math.log(self._holm_multiplier(table.scope) / SIGNIFICANCE)
        return table.subset(table.evidence > 0.7 * needed - 1.5)

    def _first_count(self, column_sets: Sequence[tuple[int, ...]], stage: str) -> list[_Table]:
        tables = []
        uncounted = [chosen for chosen in column_sets if chosen not in self.pair_counts]
        counted = in_parallel(self._count, uncounted, len(self.is_explained))
        for done, chosen in enumerate(column_sets):
            self.progress(stage, done / len(column_sets))
            counts = self.pair_counts[chosen] if chosen in self.pair_counts else next(counted)
            tallies = self._tally(chosen, counts)
            for scope in (self.whole, *self.classes):
                sizes = tallies[:, scope.cells].sum(1)
                indices = np.flatnonzero(
                    (sizes >= FEWEST_CASES) & (sizes < scope.errors.totals.sum())
                )
                self.tried[scope.true_class] += len(indices)
                kept = tallies[indices]
                evidence = scope.errors.evidence(kept[:, scope.cells])
                tables.append(self._promising(_Table(scope, chosen, indices, kept, kept, evidence)))
        return tables

    def _worth_pairing(self, singles: Sequence[_Table]) -> list[int]:
        """Choose the columns to pair: of too many, those that look worst alone.

        That choice has seen the errors, so the pairs that it passes over are corrected for too.
        """
        worst = [0.0] * len(self.columns)
        for table in singles:
            [column] = table.columns
            worst[column] = table.evidence.max(initial=worst[column])
        order = sorted(range(len(worst)), key=lambda column: -worst[column])
        chosen = sorted(order[: most_paired(len(self.is_explained))])

        def slices_among(columns: Sequence[int]) -> int:
            terms = [self.columns[column].paired for column in columns]
            return (sum(terms) ** 2 - sum(count**2 for count in terms)) // 2

        self.passed_over = slices_among(order) - slices_among(chosen)
        return chosen

    def _terms_of(self, chosen: tuple[int, ...]) -> list[Mask]:
        columns = [self.columns[index] for index in chosen]
        return [
            column.terms if len(chosen) == 1 else column.terms[: column.paired]
            for column in columns
        ]

    def _shape(self, chosen: Sequence[int]) -> list[int]:
        return [*(self.columns[index].terms.shape[1] for index in chosen), len(self.errors.totals)]

    def _count(self, chosen: Sequence[int], rows: Ints | None = None) -> Floats:
        """Count the cases in those rows by the bin of each of those columns, and by cell."""
        errors, shape = self.errors, self._shape(chosen)
        first, *others = (pick(self.columns[column].codes, rows) for column in chosen)
        others.append(pick(errors.cells, rows))
        weights = None if errors.counts is None else pick(errors.counts, rows)
        counts = np.zeros(math.prod(shape))
        for start in range(0, len(first), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            index = first[chunk].astype(np.min_scalar_type(len(counts)))
            for codes, size in zip(others, shape[1:], strict=True):
                index *= size
                index += codes[chunk]
            cases = 1.0 if weights is None else weights[chunk].astype(float)
            np.add.at(counts, index.astype(np.intp), cases)  # whose own cast is slower
        return counts.reshape(shape)

    def _count_pairs_together(self, paired: Sequence[int]) -> None:
        """Count four columns in one pass where they have few bins, since that gives six pairs."""
        couples = list(zip(paired[::2], paired[1::2], strict=False))
        fours = (left + right for left, right in combinations(couples, 2))
        rows = len(self.is_explained)
        small = (
            four
            for four in fours
            if math.prod(self._shape(four)) <= min(_MAX_JOINT_CELLS, rows / 4)
        )
        for counts in in_parallel(self._count_pairs_of, small, rows):
            self.progress(_("Trying pairs of columns"), None)
            self.pair_counts |= counts

    def _count_pairs_of(self, four: tuple[int, ...]) -> dict[tuple[int, ...], Floats]:
        counts, axes = self._count(four), dict(zip(four, "abcd", strict=True))
        return {
            (first, second): np.einsum(f"abcde->{axes[first]}{axes[second]}e", counts)
            for first, second in combinations(four, 2)
        }

    def _tally(self, chosen: tuple[int, ...], counts: Floats) -> Floats:
        """Add counts by bin into the cases of every slice by those columns, as (slices, cells)."""
        terms, shape = self._terms_of(chosen), counts.shape
        tallies = terms[0].astype(float) @ counts.reshape(shape[0], -1)
        if len(terms) == 2:
            tallies = terms[1].astype(float) @ tallies.reshape(-1, *shape[1:])
        return np.reshape(tallies, (-1, shape[-1]))

    def _best_hit(self, tables: Sequence[_Table], pair_penalty: float) -> SliceHit | None:
        for table, index in _shortlist([self._promising(table) for table in tables], pair_penalty):
            self.progress(_("Testing the worst slices"), None)
            if hit := self._test(table, index, table.scope):
                scope = self._best_scope(table, index)
                return hit if scope is table.scope else self._test(table, index, scope) or hit
        return None

    def _best_scope(self, table: _Table, index: int) -> ErrorScope:
        """Return the scope that best describes a slice that is significant in its table's scope.

        One that fails both classes is a single finding. One that was found among all errors is
        put down to a class if the other shows no sign of trouble, even uncorrected.
        """
        is_corrected = table.scope is not self.whole
        failed = [scope for scope in self.classes if self._test(table, index, scope, is_corrected)]
        return failed[0] if len(failed) == 1 else self.whole

    def _test(
        self, table: _Table, index: int, scope: ErrorScope, is_corrected: bool = True
    ) -> SliceHit | None:
        """Return a hit if the slice is significant both whole and without earlier hits' rows."""
        errors, multiplier = scope.errors, self._holm_multiplier(scope) if is_corrected else 1
        tally = table.tallies[index, scope.cells]
        unexplained = table.unexplained[index, scope.cells]
        if is_corrected and tally.sum() < FEWEST_CASES:  # it was not corrected for
            return None
        p, level = errors.exact_p(tally), SIGNIFICANCE / multiplier
        if p >= level or (self.hits and errors.exact_p(unexplained) >= level):
            return None
        shape = [len(masks) for masks in self._terms_of(table.columns)]
        term_indices = map(int, np.unravel_index(table.indices[index], shape))
        terms = tuple(zip(table.columns, term_indices, strict=True))
        tests = [] if errors.is_fixed is None else [errors.regression_p]
        for test in [*tests, errors.survey_p] if errors.is_survey else tests:  # on every row
            members = members_of(self.columns, terms)
            p = max(p, test(scope.restrict(members)))
            rest = scope.restrict(members & ~self.is_explained)
            if p >= level or (self.hits and test(rest) >= level):
                return None
        return SliceHit(terms, p, p * multiplier, scope.true_class)

    def _remove_explained(self, hit: SliceHit, tables: Sequence[_Table]) -> list[_Table]:
        """Take a hit's rows out of every other slice, so that none merely restates it."""
        members = members_of(self.columns, hit.terms, with_fringe=True)
        if hit.true_class is not None:  # misses do not explain false alarms
            members &= self.errors.classes == hit.true_class
        rows = np.flatnonzero(members & ~self.is_explained)
        self.is_explained |= members
        remaining = []
        with_slices = (table for table in tables if len(table.indices))
        for chosen, in_each_scope in groupby(with_slices, lambda table: table.columns):
            self.progress(_("Testing the worst slices"), None)
            explained = self._tally(chosen, self._count(chosen, rows))
            for table in in_each_scope:
                rest = table.unexplained - explained[table.indices]
                evidence = table.scope.errors.evidence(rest[:, table.scope.cells])
                remaining.append(
                    self._promising(replace(table, unexplained=rest, evidence=evidence))
                )
        return remaining


def _shortlist(tables: Sequence[_Table], pair_penalty: float) -> Iterator[tuple[_Table, int]]:
    """Return the best slices first, a few from each table, so no column crowds out the rest."""
    ranked = [
        (table.evidence[index] - pair_penalty * (len(table.columns) - 1), table, int(index))
        for table in tables
        for index in np.argsort(-table.evidence, kind="stable")[:_TESTS_IN_A_TABLE]
    ]
    ranked.sort(key=lambda candidate: -candidate[0])
    return ((table, index) for _evidence, table, index in ranked[:_MAX_TESTS])


def members_of(columns: Sequence[Binned], terms: Sequence[Term], with_fringe: bool = False) -> Mask:
    """Whether each row meets all of the terms."""
    masks = []
    for index, term in terms:
        column = columns[index]
        masks.append((column.fringed if with_fringe else column.terms)[term][column.codes])
    return np.asarray(reduce(np.logical_and, masks))

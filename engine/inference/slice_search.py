"""Among all slices by one column or two, a few distinct ones with more errors than chance allows.

Each column or pair takes one count of the rows. Slices are ranked from those counts, and only the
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
from ..base.progress import Progress, silent
from ..base.translation import _
from .paired import SIGNIFICANCE
from .slice_errors import Errors, Scope, class_scopes

FEWEST_CASES = 10
MOST_FINDINGS = 5
_MOST_PAIRED = 50
_FEWEST_PAIRED = 10
_MOST_ROW_PAIRS = 2_000_000_000
_MOST_TESTS = 200
"""For each finding."""
_TESTS_IN_A_TABLE = 3
_SHARE_OF_A_CLASS = 1 / 6
"""Of the chance of a false finding. The rest goes to the search among all errors."""
_CHUNK = 65_536
"""Rows counted at once: few enough to stay in the processor's cache, and to be stopped soon."""


@dataclass(frozen=True, eq=False)
class Binned:
    """A column in bins, and the terms that can be said of it: a value, or a range of bins."""

    codes: Ints
    """Each row's bin."""
    terms: Mask
    """Shape (terms, bins): which bins each holds."""
    fringed: Mask
    """The same, with the neighbouring bins in which a range may truly end."""
    paired: int
    """So many of the first terms are tried with those of other columns too."""


Term = tuple[int, int]
"""The place of a column, and that of one of its terms."""


@dataclass(frozen=True)
class Hit:
    terms: tuple[Term, ...]
    p: float
    adjusted_p: float
    true_class: int | None = None
    """The one whose errors it is about; `None` for all."""


@dataclass(frozen=True)
class Searched:
    hits: list[Hit]
    """The strongest evidence first."""
    tried: int
    paired_columns: int


@dataclass(frozen=True, eq=False)
class _Table:
    """The slices by one column, or one pair, that are still in the running."""

    scope: Scope
    columns: tuple[int, ...]
    places: Ints
    """Among all its slices."""
    tallies: Floats
    """For each, its cases by cell."""
    unexplained: Floats
    """The same, without the rows of earlier findings."""
    evidence: Floats
    """Of those, within the scope."""

    def keeping(self, kept: Mask) -> "_Table":
        arrays = self.places[kept], self.tallies[kept], self.unexplained[kept], self.evidence[kept]
        return _Table(self.scope, self.columns, *arrays)


def search(
    errors: Errors, columns: Sequence[Binned], progress: Progress = silent, by_class: bool = False
) -> Searched:
    """If no slice is truly worse, the chance of any hit is at most `SIGNIFICANCE`.

    `by_class` is for classes 0 and 1, and looks within each of them too.
    """
    return _Search(errors, columns, progress, class_scopes(errors) if by_class else []).run()


def most_paired(rows: int) -> int:
    """How many columns are tried in pairs: the limit on work for a very wide table."""
    affordable = math.isqrt(2 * _MOST_ROW_PAIRS // max(rows, 1))
    return min(_MOST_PAIRED, max(_FEWEST_PAIRED, affordable))


class _Search:
    def __init__(
        self, errors: Errors, columns: Sequence[Binned], progress: Progress, classes: list[Scope]
    ) -> None:
        self.errors, self.columns, self.progress = errors, columns, progress
        self.whole, self.classes = Scope(errors, slice(None)), classes
        self.tried: Counter[int | None] = Counter()
        """The slices in each scope, by its class."""
        self.passed_over = 0
        """Slices by the pairs that were not counted."""
        self.is_explained = np.zeros(len(errors.is_wrong), bool)
        self.hits: list[Hit] = []

    def run(self) -> Searched:
        tables = self._first_count([(at,) for at in range(len(self.columns))], _("Trying columns"))
        singles, paired = self.tried[None], self._worth_pairing(tables)
        tables += self._first_count(list(combinations(paired, 2)), _("Trying pairs of columns"))
        # The best of many pairs beats its own column by luck, so it must do so by a margin.
        handicap = math.log(max(self.tried[None] - singles, singles, 1) / max(singles, 1))
        while hit := self._best_hit(tables, handicap):
            self.hits.append(hit)
            if len(self.hits) == MOST_FINDINGS:
                break
            tables = self._explain(hit, tables)
        return Searched(self.hits, self.tried[None], len(paired))

    def _rivals(self, scope: Scope) -> float:
        """Holm's factor: all that was or might have been tried, less what is found already.

        Each scope has its own, over its share of the level, so that a rare class with few slices
        does not pay for the many of a common one.
        """
        found = sum(hit.true_class == scope.true_class for hit in self.hits)
        left = max(self.tried[scope.true_class] + self.passed_over - found, 1)
        if scope is self.whole:
            return left / (1 - _SHARE_OF_A_CLASS * len(self.classes))
        return left / _SHARE_OF_A_CLASS

    def _promising(self, table: _Table) -> _Table:
        """Without those whose p is far from small enough. This can only lose findings."""
        needed = math.log(self._rivals(table.scope) / SIGNIFICANCE)
        return table.keeping(table.evidence > 0.7 * needed - 1.5)

    def _first_count(self, choices: Sequence[tuple[int, ...]], doing: str) -> list[_Table]:
        tables = []
        for done, chosen in enumerate(choices):
            self.progress(doing, done / len(choices))
            tallies = self._tally(chosen, None)
            for scope in (self.whole, *self.classes):
                sizes = tallies[:, scope.cells].sum(1)
                places = np.flatnonzero(
                    (sizes >= FEWEST_CASES) & (sizes < scope.errors.totals.sum())
                )
                self.tried[scope.true_class] += len(places)
                own = tallies[places]
                evidence = scope.errors.evidence(own[:, scope.cells])
                tables.append(self._promising(_Table(scope, chosen, places, own, own, evidence)))
        return tables

    def _worth_pairing(self, singles: Sequence[_Table]) -> list[int]:
        """Of too many columns, those that look worst alone.

        That choice has seen the errors, so the pairs that it passes over are corrected for too.
        """
        worst = [0.0] * len(self.columns)
        for table in singles:
            [at] = table.columns
            worst[at] = table.evidence.max(initial=worst[at])
        order = sorted(range(len(worst)), key=lambda at: -worst[at])
        chosen = sorted(order[: most_paired(len(self.is_explained))])

        def slices_among(places: Sequence[int]) -> int:
            terms = [self.columns[at].paired for at in places]
            return (sum(terms) ** 2 - sum(count**2 for count in terms)) // 2

        self.passed_over = slices_among(order) - slices_among(chosen)
        return chosen

    def _terms_of(self, chosen: tuple[int, ...]) -> list[Mask]:
        columns = [self.columns[at] for at in chosen]
        return [one.terms if len(chosen) == 1 else one.terms[: one.paired] for one in columns]

    def _tally(self, chosen: tuple[int, ...], rows: Ints | None) -> Floats:
        """Shape (slices, cells): the cases of every slice by those columns, among those rows."""
        errors, terms = self.errors, self._terms_of(chosen)
        shape = [*(one.shape[1] for one in terms), len(errors.totals)]
        first, *others = (pick(self.columns[at].codes, rows) for at in chosen)
        others.append(pick(errors.cells, rows))
        counts = None if errors.counts is None else pick(errors.counts, rows)
        found = np.zeros(math.prod(shape))
        for start in range(0, len(first), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            index = first[chunk].astype(np.min_scalar_type(len(found)))
            for codes, size in zip(others, shape[1:], strict=True):
                index *= size
                index += codes[chunk]
            found += np.bincount(index, None if counts is None else counts[chunk], len(found))
        found = terms[0].astype(float) @ found.reshape(shape[0], -1)
        if len(terms) == 2:
            found = terms[1].astype(float) @ found.reshape(-1, *shape[1:])
        return np.reshape(found, (-1, shape[-1]))

    def _best_hit(self, tables: Sequence[_Table], handicap: float) -> Hit | None:
        for table, at in _shortlist([self._promising(table) for table in tables], handicap):
            self.progress(_("Testing the worst slices"), None)
            if hit := self._tested(table, at, table.scope):
                scope = self._to_blame(table, at)
                return hit if scope is table.scope else self._tested(table, at, scope) or hit
        return None

    def _to_blame(self, table: _Table, at: int) -> Scope:
        """For a slice that has passed in its table's scope, the scope that says most about it.

        One that fails both classes is a single finding. One that was found among all errors is
        put down to a class if the other shows no sign of trouble, even uncorrected.
        """
        is_corrected = table.scope is not self.whole
        failed = [one for one in self.classes if self._tested(table, at, one, is_corrected)]
        return failed[0] if len(failed) == 1 else self.whole

    def _tested(
        self, table: _Table, at: int, scope: Scope, is_corrected: bool = True
    ) -> Hit | None:
        """A slice must be beyond chance both whole and without the rows of earlier findings."""
        errors, rivals = scope.errors, self._rivals(scope) if is_corrected else 1
        tally, unexplained = table.tallies[at, scope.cells], table.unexplained[at, scope.cells]
        if is_corrected and tally.sum() < FEWEST_CASES:  # it is not among the rivals
            return None
        p, level = errors.exact_p(tally), SIGNIFICANCE / rivals
        if p >= level or (self.hits and errors.exact_p(unexplained) >= level):
            return None
        shape = [len(one) for one in self._terms_of(table.columns)]
        places = map(int, np.unravel_index(table.places[at], shape))
        terms = tuple(zip(table.columns, places, strict=True))
        if errors.is_survey:
            members = members_of(self.columns, terms)
            p = max(p, errors.survey_p(scope.among(members)))
            rest = scope.among(members & ~self.is_explained)
            if p >= level or (self.hits and errors.survey_p(rest) >= level):
                return None
        return Hit(terms, p, p * rivals, scope.true_class)

    def _explain(self, hit: Hit, tables: Sequence[_Table]) -> list[_Table]:
        """Take its rows out of every other slice, which leaves nothing of a mere restatement."""
        members = members_of(self.columns, hit.terms, with_fringe=True)
        if hit.true_class is not None:  # misses do not explain false alarms
            members &= self.errors.classes == hit.true_class
        rows = np.flatnonzero(members & ~self.is_explained)
        self.is_explained |= members
        left = []
        with_slices = (table for table in tables if len(table.places))
        for chosen, in_each_scope in groupby(with_slices, lambda table: table.columns):
            self.progress(_("Testing the worst slices"), None)
            explained = self._tally(chosen, rows)
            for table in in_each_scope:
                rest = table.unexplained - explained[table.places]
                evidence = table.scope.errors.evidence(rest[:, table.scope.cells])
                left.append(self._promising(replace(table, unexplained=rest, evidence=evidence)))
        return left


def _shortlist(tables: Sequence[_Table], handicap: float) -> Iterator[tuple[_Table, int]]:
    """The best first, and only a few from each table, so that no column crowds out the rest."""
    entries = [
        (table.evidence[at] - handicap * (len(table.columns) - 1), table, int(at))
        for table in tables
        for at in np.argsort(-table.evidence, kind="stable")[:_TESTS_IN_A_TABLE]
    ]
    entries.sort(key=lambda entry: -entry[0])
    return ((table, at) for _evidence, table, at in entries[:_MOST_TESTS])


def members_of(columns: Sequence[Binned], terms: Sequence[Term], with_fringe: bool = False) -> Mask:
    """Whether each row meets all of the terms."""
    masks = (
        (columns[at].fringed if with_fringe else columns[at].terms)[term][columns[at].codes]
        for at, term in terms
    )
    return np.asarray(reduce(np.logical_and, masks))

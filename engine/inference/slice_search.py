"""Among all slices by one column or two, a few distinct ones with more errors than chance allows.

Each column or pair takes one count of the rows. Slices are ranked from those counts, and only the
best are tested, at a level that allows for every one that was tried.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations

import numpy as np

from ..base.arrays import Floats, Ints, Mask, pick
from ..base.progress import Progress, silent
from ..base.records import record, value_record
from ..base.translation import _
from .paired import SIGNIFICANCE
from .slice_errors import Errors

FEWEST_CASES = 10
MOST_FINDINGS = 5
_MOST_PAIRED = 50
_FEWEST_PAIRED = 10
_MOST_ROW_PAIRS = 2_000_000_000
_MOST_TESTS = 200
"""For each finding."""
_TESTS_IN_A_TABLE = 3
_CHUNK = 65_536
"""Rows counted at once: few enough to stay in the processor's cache, and to be stopped soon."""


@record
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


@value_record
class Hit:
    terms: tuple[Term, ...]
    p: float
    adjusted_p: float


@value_record
class Searched:
    hits: list[Hit]
    """The strongest evidence first."""
    tried: int
    paired_columns: int


@record
class _Table:
    """The slices by one column, or one pair, that are still in the running."""

    columns: tuple[int, ...]
    places: Ints
    """Among all its slices."""
    tallies: Floats
    """For each, its cases by cell."""
    unexplained: Floats
    """The same, without the rows of earlier findings."""
    evidence: Floats
    """Of those."""

    def keeping(self, kept: Mask) -> "_Table":
        tallies, unexplained = self.tallies[kept], self.unexplained[kept]
        return _Table(self.columns, self.places[kept], tallies, unexplained, self.evidence[kept])


def search(errors: Errors, columns: Sequence[Binned], progress: Progress = silent) -> Searched:
    """If no slice is truly worse, the chance of any hit is at most `SIGNIFICANCE`."""
    return _Search(errors, columns, progress).run()


def most_paired(rows: int) -> int:
    """How many columns are tried in pairs: the limit on work for a very wide table."""
    affordable = math.isqrt(2 * _MOST_ROW_PAIRS // max(rows, 1))
    return min(_MOST_PAIRED, max(_FEWEST_PAIRED, affordable))


class _Search:
    def __init__(self, errors: Errors, columns: Sequence[Binned], progress: Progress) -> None:
        self.errors, self.columns, self.progress = errors, columns, progress
        self.tried = 0
        self.passed_over = 0
        """Slices by the pairs that were not counted."""
        self.is_explained = np.zeros(len(errors.is_wrong), bool)
        self.hits: list[Hit] = []

    def run(self) -> Searched:
        tables = self._first_count([(at,) for at in range(len(self.columns))], _("Trying columns"))
        singles, paired = self.tried, self._worth_pairing(tables)
        tables += self._first_count(list(combinations(paired, 2)), _("Trying pairs of columns"))
        # The best of many pairs beats its own column by luck, so it must do so by a margin.
        handicap = math.log(max(self.tried - singles, singles, 1) / max(singles, 1))
        while hit := self._best_hit(tables, handicap):
            self.hits.append(hit)
            if len(self.hits) == MOST_FINDINGS:
                break
            tables = self._explain(hit, tables)
        return Searched(self.hits, self.tried, len(paired))

    @property
    def _rivals(self) -> int:
        """Holm's factor: all that was or might have been tried, less what is found already."""
        return max(self.tried + self.passed_over - len(self.hits), 1)

    def _promising(self, table: _Table) -> _Table:
        """Without those whose p is far from small enough. This can only lose findings."""
        return table.keeping(table.evidence > 0.7 * math.log(self._rivals / SIGNIFICANCE) - 1.5)

    def _first_count(self, choices: Sequence[tuple[int, ...]], doing: str) -> list[_Table]:
        tables, everyone = [], self.errors.totals.sum()
        for done, chosen in enumerate(choices):
            self.progress(doing, done / len(choices))
            tallies = self._tally(chosen, None)
            sizes = tallies.sum(1)
            places = np.flatnonzero((sizes >= FEWEST_CASES) & (sizes < everyone))
            self.tried += len(places)
            own = tallies[places]
            table = _Table(chosen, places, own, own, self.errors.evidence(own))
            tables.append(self._promising(table))
        return tables

    def _worth_pairing(self, singles: Sequence[_Table]) -> list[int]:
        """Of too many columns, those that look worst alone.

        That choice has seen the errors, so the pairs that it passes over are corrected for too.
        """
        order = sorted(range(len(singles)), key=lambda at: -singles[at].evidence.max(initial=0))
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
        """A slice must be beyond chance both whole and without the rows of earlier findings."""
        errors, level = self.errors, SIGNIFICANCE / self._rivals
        for table, at in _shortlist([self._promising(table) for table in tables], handicap):
            self.progress(_("Testing the worst slices"), None)
            p = errors.exact_p(table.tallies[at])
            if p >= level or (self.hits and errors.exact_p(table.unexplained[at]) >= level):
                continue
            shape = [len(one) for one in self._terms_of(table.columns)]
            places = map(int, np.unravel_index(table.places[at], shape))
            terms = tuple(zip(table.columns, places, strict=True))
            if errors.is_survey:
                members = members_of(self.columns, terms)
                p = max(p, errors.survey_p(members))
                rest = members & ~self.is_explained
                if p >= level or (self.hits and errors.survey_p(rest) >= level):
                    continue
            return Hit(terms, p, p * self._rivals)
        return None

    def _explain(self, hit: Hit, tables: Sequence[_Table]) -> list[_Table]:
        """Take its rows out of every other slice, which leaves nothing of a mere restatement."""
        members = members_of(self.columns, hit.terms, with_fringe=True)
        rows = np.flatnonzero(members & ~self.is_explained)
        self.is_explained |= members
        left = []
        for table in (table for table in tables if len(table.places)):
            self.progress(_("Testing the worst slices"), None)
            rest = table.unexplained - self._tally(table.columns, rows)[table.places]
            changed = replace(table, unexplained=rest, evidence=self.errors.evidence(rest))
            left.append(self._promising(changed))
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

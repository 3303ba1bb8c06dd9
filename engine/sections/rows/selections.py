"""Selections of the rows behind a number. Each is a rule, so its rows follow the threshold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import OneVsRest
from ...base import display
from ...base.arrays import Ints, those_of
from ...base.numerals import guess_numbers
from ...base.progress import Progress, silent
from ...base.translation import N_, _
from ...decisions.bands import BAND_CELLS, either
from ...evaluators.comparison import rows_in_both
from ...evaluators.tasks import evaluator_of
from ...metrics.counts import CELLS, cell_of
from ...reading.profile import Profile
from .listing import Listing, Sort
from .outcomes import outcomes_of
from .search import Matches, spelt_out

_CELL_TITLES = {
    "tp": N_("True positives"),
    "fn": N_("False negatives"),
    "fp": N_("False positives"),
    "tn": N_("True negatives"),
}
_BAND_TITLES = {
    "review_positives": (N_("Positives to review"),) * 2,
    "review_negatives": (N_("Negatives to review"),) * 2,
    "cleared_positives": (N_("Cleared positives"), N_("Positives ruled out")),
    "cleared_negatives": (N_("Cleared negatives"), N_("Negatives ruled out")),
}
_SUREST_FIRST = N_("most confident first")
_PAIR_TITLES = {
    (True, True): N_("Where {a} is right and {b} is right"),
    (True, False): N_("Where {a} is right and {b} is wrong"),
    (False, True): N_("Where {a} is wrong and {b} is right"),
    (False, False): N_("Where {a} is wrong and {b} is wrong"),
}


class RowSelection(ABC):
    follows_threshold: ClassVar[bool] = True
    """Whether its rows can change with a threshold."""

    @abstractmethod
    def listing(self, analysis: Analysis, progress: Progress) -> Listing: ...

    def searched(self, listing: Listing, matches: Matches) -> Listing:
        """Return those rows of its listing that a search found."""
        rows = listing.indices()
        return replace(listing, runs=(rows[matches.members[rows]],))

    def is_instant(self, analysis: Analysis, sort: Sort | None) -> bool:
        """Whether the rows can be listed within a frame of a drag."""
        return analysis.dataset.is_small

    def is_stale(self, before: Analysis, after: Analysis) -> bool:
        """Whether an edit, within one task, leaves the selection without a meaning."""
        return False


Selection = RowSelection | None
"""`None` is every row, in score order."""


class _ByScore(RowSelection):
    """Runs of the rows in score order, which are found by binary search."""

    @abstractmethod
    def among(self, analysis: Analysis, sample: OneVsRest) -> Listing:
        """List the selected rows of `sample`, which is the analysis's own or a part of it."""

    def listing(self, analysis: Analysis, progress: Progress) -> Listing:
        return self.among(analysis, analysis.sample)

    def searched(self, listing: Listing, matches: Matches) -> Listing:
        return self.among(listing.analysis, matches.sample)

    def is_instant(self, analysis: Analysis, sort: Sort | None) -> bool:
        return analysis.dataset.is_small or (sort is None and analysis.sample.has_order)


class _EveryRow(_ByScore):
    def among(self, analysis: Analysis, sample: OneVsRest) -> Listing:
        ranking = sample.ranking
        cut, rows = ranking.sign * analysis.threshold, sample.order.everyone
        below = int(sum(side.scores.searchsorted(cut) for side in ranking.sides))
        line = below if ranking.sign > 0 else len(rows) - below
        order = "" if ranking.is_hard else _("in score order")
        return Listing(analysis, self, "", order, (rows[:: ranking.sign],), line)


EVERY_ROW = _EveryRow()


@dataclass(frozen=True)
class InCell(_ByScore):
    cell: str
    """A key of `CELLS` or of `BAND_CELLS`."""

    def is_stale(self, before: Analysis, after: Analysis) -> bool:
        return self.cell not in (BAND_CELLS if after.band else CELLS)

    def among(self, analysis: Analysis, sample: OneVsRest) -> Listing:
        if self.cell in _BAND_TITLES:
            title, rows = either(*_BAND_TITLES[self.cell]), _band_cell(analysis, sample, self.cell)
            is_cleared = BAND_CELLS[self.cell].zone == "cleared"
            order = _(_SUREST_FIRST) if is_cleared else _("most positive first")
        else:
            title, rows = _(_CELL_TITLES[self.cell]), _cells(analysis, sample)[self.cell]
            order = "" if analysis.is_hard else _(_SUREST_FIRST)
        return Listing(analysis, self, title, order, (rows,))


@dataclass(frozen=True)
class InRange(_ByScore):
    low: float
    high: float

    def is_stale(self, before: Analysis, after: Analysis) -> bool:
        return after.ranking is not before.ranking

    def among(self, analysis: Analysis, sample: OneVsRest) -> Listing:
        sign, low, high = sample.ranking.sign, self.low, self.high
        cells = _cells(analysis, sample, *sorted((sign * low, sign * high)))
        title = _("Scores from {low} to {high}", low=display.brief(low), high=display.brief(high))
        runs = tuple(cells[cell] for cell in ("fp", "fn", "tp", "tn"))
        return Listing(analysis, self, title, _("mistakes first"), runs)


class ScannedRows(RowSelection):
    """Rows that take a pass over the data to find. The most confident are listed first."""

    @abstractmethod
    def rows(self, analysis: Analysis) -> Ints:
        """Return the rows' indices in the dataset, in order."""

    @abstractmethod
    def title(self, analysis: Analysis) -> str: ...

    def shown_model(self, analysis: Analysis) -> int:
        """Return the model whose predictions the listing shows."""
        return analysis.model

    def listing(self, analysis: Analysis, progress: Progress) -> Listing:
        rows, weights = self.rows(analysis), analysis.dataset.sampling.weights
        shown, order = analysis.of_model(self.shown_model(analysis)), ""
        if (confidence := evaluator_of(shown).confidence(rows)) is not None:
            rows, order = rows[np.argsort(-confidence)], _(_SUREST_FIRST)
        counted = rows if weights is None else rows[weights[rows] > 0]
        return Listing(shown, self, self.title(analysis), order, (counted,))


@dataclass(frozen=True)
class Mistakes(ScannedRows):
    """What is listed of all classes or labels at once, which have no one score to go by."""

    def rows(self, analysis: Analysis) -> Ints:
        rows, errors = evaluator_of(analysis).errors(analysis.evaluation.rows)
        return those_of(rows, errors.is_wrong)

    def title(self, analysis: Analysis) -> str:
        return _("Mistakes")


@dataclass(frozen=True)
class WhoIsRight(ScannedRows):
    a: int
    b: int
    a_is_right: bool
    b_is_right: bool
    is_positive: bool | None = None
    """The true class of the rows; `None` for any."""

    def rows(self, analysis: Analysis) -> Ints:
        a, b = map(evaluator_of(analysis).of_model, (self.a, self.b))
        shared = rows_in_both(a.rows, b.rows)
        members = (a.is_right(shared) == self.a_is_right) & (b.is_right(shared) == self.b_is_right)
        if self.is_positive is not None:
            members &= a.true_classes(shared) == self.is_positive
        return those_of(shared, members)

    def title(self, analysis: Analysis) -> str:
        names = analysis.evaluation.model_names
        title = _(_PAIR_TITLES[self.a_is_right, self.b_is_right], a=names[self.a], b=names[self.b])
        if self.is_positive is None:
            return title
        name = analysis.evaluation.class_names[0 if self.is_positive else 1]
        return " · ".join((_("Actual {name}", name=name), title))

    def shown_model(self, analysis: Analysis) -> int:
        return self.b if analysis.model == self.b else self.a  # a third need not cover these rows


@dataclass(frozen=True)
class ClassPair(ScannedRows):
    true: int
    predicted: int
    follows_threshold = False

    def rows(self, analysis: Analysis) -> Ints:
        judged = analysis.sample.rows
        is_true = analysis.dataset.is_of(self.true, judged)
        members = is_true & (analysis.confusion.predicted == self.predicted)
        return those_of(judged, members)

    def title(self, analysis: Analysis) -> str:
        true, predicted = (analysis.dataset.classes[index] for index in (self.true, self.predicted))
        return _("Actual {true}, predicted {predicted}", true=true, predicted=predicted)


@dataclass(frozen=True)
class LabelErrors(RowSelection):
    follows_threshold = False

    def listing(self, analysis: Analysis, progress: Progress) -> Listing:
        suspects = outcomes_of(analysis).suspects(progress)
        title, order = _("Confident mistakes"), _(_SUREST_FIRST)
        return Listing(analysis, self, title, order, (suspects.rows,), suspects=suspects)

    def searched(self, listing: Listing, matches: Matches) -> Listing:
        """Search the suggested labels too."""
        assert listing.suspects is not None
        rows, text = listing.indices(), matches.text.casefold()
        is_match = np.array([text in name.casefold() for name in listing.label_names])
        members = matches.members[rows] | is_match[listing.suspects.table["suggested_label"]]
        return replace(listing, runs=(rows[members],))

    def is_instant(self, analysis: Analysis, sort: Sort | None) -> bool:
        return False


def list_rows(
    analysis: Analysis,
    selection: Selection,
    sort: Sort | None = None,
    matches: Matches | None = None,
    progress: Progress = silent,
) -> Listing:
    """List a selection's rows, in its own order unless `sort` names one of their columns."""
    selection = selection or EVERY_ROW
    listing = selection.listing(analysis, progress)
    if matches is not None:
        narrowed = selection.searched(listing, matches)
        listing = replace(narrowed, search=matches.text, unsearched=len(listing))
    return _sorted(listing, sort) if sort and sort.column in listing.columns else listing


def _sorted(listing: Listing, sort: Sort) -> Listing:
    rows, sample = listing.indices(), listing.analysis.dataset.columns.sample
    cells = listing.cells(sort.column, rows)
    sampled = sample[sort.column] if sort.column in sample else cells.head(100)
    if cells.dtype == pl.String and Profile(sampled).is_numeric:
        cells = pl.Series(guess_numbers(cells)[0], nan_to_null=True)
    try:
        positions = cells.arg_sort(descending=sort.descending, nulls_last=True)
    except pl.exceptions.PolarsError:  # values with no order of their own
        positions = spelt_out(cells).arg_sort(descending=sort.descending, nulls_last=True)
    if sort.descending:
        order = _("by {column}, descending", column=sort.column)
    else:
        order = _("by {column}, ascending", column=sort.column)
    return replace(listing, runs=(rows[positions.to_numpy()],), line=None, order=order, sort=sort)


def _band_cell(analysis: Analysis, sample: OneVsRest, key: str) -> Ints:
    """Return a cell's rows. The unflagged begin with the cleared, and end with those to review."""
    cell, ranking = BAND_CELLS[key], sample.ranking
    unflagged = _cells(analysis, sample)[cell.part_of]
    side = ranking.positives if cell.is_positive else ranking.negatives
    rule_out = analysis.band.rule_out if analysis.band else analysis.threshold
    line = side.scores.searchsorted(ranking.sign * rule_out)
    return unflagged[:line] if cell.zone == "cleared" else unflagged[line:][::-1]


def _cells(
    analysis: Analysis, sample: OneVsRest, low: float = -np.inf, high: float = np.inf
) -> dict[str, Ints]:
    """Return each cell's rows with cuts from `low` to `high`, farthest from the threshold first."""
    order, ranking = sample.order, sample.ranking
    cells = {}
    for is_positive, side, rows in zip(
        (True, False), ranking.sides, (order.positives, order.negatives), strict=True
    ):
        start, stop = side.scores.searchsorted(low), side.scores.searchsorted(high, "right")
        line = min(max(side.scores.searchsorted(ranking.sign * analysis.threshold), start), stop)
        cells[cell_of(is_positive, False)] = rows[start:line]
        cells[cell_of(is_positive, True)] = rows[line:stop][::-1]
    return cells

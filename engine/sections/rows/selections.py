"""From a number to the rows behind it. A selection is a rule, so it follows the threshold."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...analysis.confidence import top_scores
from ...analysis.evaluation import OneVsRest, within
from ...base import display
from ...base.arrays import Floats, Ints, pick
from ...base.numerals import guess_numbers
from ...base.progress import Progress, silent
from ...base.translation import N_, _
from ...dataset.dataset import Task
from ...decisions.bands import BAND_CELLS, either
from ...evaluators.tasks import evaluator_of
from ...metrics.counts import CELLS, cell_of
from ...reading.profile import Profile
from ..abstention.estimates import ByConfidence
from ..label_errors.search import LabelErrors, find_suspects, side_names
from ..slices.gains import Changed
from .listing import Listing, Sort, scores_of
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


@dataclass(frozen=True)
class InCell:
    cell: str
    """One of `CELLS` or of `BAND_CELLS`."""

    def is_in_matrix(self, analysis: Analysis) -> bool:
        return self.cell in (BAND_CELLS if analysis.band else CELLS)


@dataclass(frozen=True)
class InRange:
    low: float
    high: float


@dataclass(frozen=True)
class WhoIsRight:
    a: int
    b: int
    a_is_right: bool
    b_is_right: bool
    is_positive: bool | None = None
    """Only the rows of that true class; `None` for both."""
    of_all_classes: bool = False
    """Whether to be right is to give the true class the top score, whatever the thresholds."""


@dataclass(frozen=True)
class ClassPair:
    true: int
    predicted: int


Selection = InCell | InRange | WhoIsRight | ClassPair | ByConfidence | Changed | LabelErrors | None
"""`None` is every row, in score order."""


def is_instant(analysis: Analysis, selection: Selection, sort: Sort | None) -> bool:
    """Whether `list_rows` is quick enough for a drag."""
    if isinstance(selection, ByConfidence):
        return selection.is_instant(analysis)
    if isinstance(selection, LabelErrors):
        return False
    is_contiguous = sort is None and isinstance(selection, InCell | InRange | None)
    return analysis.dataset.is_small or (is_contiguous and analysis.sample.has_order)


def follows_threshold(selection: Selection) -> bool:
    """If not, a listing serves for any other analysis of the same sample."""
    return not isinstance(selection, ClassPair | LabelErrors)


def is_aggregate(selection: Selection) -> bool:
    """Whether it is about all classes or labels at once."""
    if isinstance(selection, WhoIsRight | Changed):
        return selection.of_all_classes
    if isinstance(selection, LabelErrors):
        return selection.of_all
    return isinstance(selection, ClassPair | ByConfidence)


def list_rows(
    analysis: Analysis,
    selection: Selection,
    sort: Sort | None = None,
    matches: Matches | None = None,
    progress: Progress = silent,
) -> Listing:
    """Unless sorted by a column that it has, the most confident mistakes come first."""
    listing = _unsorted(analysis, selection, progress)
    if matches is not None:
        listing = _searched(listing, selection, matches)
    return _sorted(listing, sort) if sort and sort.column in listing.columns else listing


def _searched(listing: Listing, selection: Selection, matches: Matches) -> Listing:
    if isinstance(selection, InCell | InRange | None):
        found = _by_score(listing.analysis, selection, matches.sample)
    else:
        rows, suspects = listing.indices(), listing.suspects
        members = matches.members[rows]
        if suspects is not None:
            text, names = matches.text.casefold(), suspects.names(listing.analysis)
            members |= np.array([text in name.casefold() for name in names])[suspects.suggested]
        found = replace(listing, runs=(rows[members],))
    return replace(found, search=matches.text, unsearched=len(listing))


def _sorted(listing: Listing, sort: Sort) -> Listing:
    rows, sample = listing.indices(), listing.analysis.dataset.columns.sample
    cells = listing.cells(sort.column, rows)
    own = sample[sort.column] if sort.column in sample else cells.head(100)
    if cells.dtype == pl.String and Profile(own).is_numeric:
        cells = pl.Series(guess_numbers(cells)[0], nan_to_null=True)
    try:
        places = cells.arg_sort(descending=sort.descending, nulls_last=True)
    except pl.exceptions.PolarsError:  # values with no order of their own
        places = spelt_out(cells).arg_sort(descending=sort.descending, nulls_last=True)
    if sort.descending:
        order = _("by {column}, descending", column=sort.column)
    else:
        order = _("by {column}, ascending", column=sort.column)
    return replace(listing, runs=(rows[places.to_numpy()],), line=None, order=order, sort=sort)


def _unsorted(analysis: Analysis, selection: Selection, progress: Progress) -> Listing:
    match selection:
        case WhoIsRight():
            return _who_is_right(analysis, selection)
        case Changed():
            rows, shown = selection.rows(analysis), analysis.of_model(selection.challenger)
            sureness = evaluator_of(shown).confidence(rows)
            sureness = -rows.astype(float) if sureness is None else sureness
            return _surest_first(shown, selection, selection.title(analysis), rows, sureness)
        case ClassPair():
            return _class_pair(analysis, selection)
        case ByConfidence():
            rows, title = selection.rows(analysis), selection.title(analysis.dataset.classes)
            return _surest_first(analysis, selection, title, rows, _top_scores(analysis, rows))
        case LabelErrors():
            found = find_suspects(analysis, selection, progress)
            title, order = _("Likely label errors"), _(_SUREST_FIRST)
            return Listing(
                analysis, selection, title, order, (found.rows,), task=found.task, suspects=found
            )
        case _:
            return _by_score(analysis, selection, analysis.sample)


def _by_score(analysis: Analysis, selection: InCell | InRange | None, sample: OneVsRest) -> Listing:
    """These touch no row. `sample` is the analysis's own, or a part of it."""
    ranking = sample.ranking
    match selection:
        case None:
            cut, everyone = ranking.sign * analysis.threshold, sample.order.everyone
            below = int(sum(side.scores.searchsorted(cut) for side in ranking.sides))
            line = below if ranking.sign > 0 else len(everyone) - below
            order = "" if ranking.is_hard else _("in score order")
            return Listing(analysis, None, "", order, (everyone[:: ranking.sign],), line)
        case InCell(cell) if cell in _BAND_TITLES:
            title, rows = either(*_BAND_TITLES[cell]), _band_cell(analysis, sample, cell)
            is_cleared = BAND_CELLS[cell].zone == "cleared"
            order = _(_SUREST_FIRST) if is_cleared else _("most positive first")
            return Listing(analysis, selection, title, order, (rows,))
        case InCell(cell):
            title, rows = _(_CELL_TITLES[cell]), _cells(analysis, sample)[cell]
            order = "" if ranking.is_hard else _(_SUREST_FIRST)
            return Listing(analysis, selection, title, order, (rows,))
        case InRange(low, high):
            cells = _cells(analysis, sample, *sorted((ranking.sign * low, ranking.sign * high)))
            ends = {"low": display.brief(low), "high": display.brief(high)}
            title = _("Scores from {low} to {high}", **ends)
            runs = tuple(cells[cell] for cell in ("fp", "fn", "tp", "tn"))
            return Listing(analysis, selection, title, _("mistakes first"), runs)


def _who_is_right(analysis: Analysis, selection: WhoIsRight) -> Listing:
    a, b = analysis.of_model(selection.a), analysis.of_model(selection.b)
    shared = evaluator_of(analysis).shared_rows(a.model, b.model)
    shared = within(shared, a.dataset.known(a.sample.positive))
    as_asked = selection.a_is_right, selection.b_is_right
    of_a, of_b = (
        one.evaluation.winners(one.model, shared) == pick(a.dataset.truth, shared)
        if selection.of_all_classes
        else one.is_right(shared)
        for one in (a, b)
    )
    members = (of_a == as_asked[0]) & (of_b == as_asked[1])
    if selection.is_positive is not None:
        members &= a.dataset.is_of(a.sample.positive, shared) == selection.is_positive
    rows = np.flatnonzero(members) if shared is None else shared[members]
    shown = b if analysis.model == b.model else a  # a third model need not cover these rows
    if selection.of_all_classes:
        sureness = _top_scores(shown, rows)
    else:
        sureness = abs(np.nan_to_num(scores_of(shown, rows)) / 2 - shown.threshold / 2)
    title = _(_PAIR_TITLES[as_asked], a=a.name, b=b.name)
    if selection.is_positive is not None:
        name = side_names(a.dataset, a.sample.positive)[0 if selection.is_positive else 1]
        title = " · ".join((_("Actual {name}", name=name), title))
    return _surest_first(shown, selection, title, rows, sureness)


def _class_pair(analysis: Analysis, pair: ClassPair) -> Listing:
    dataset, own = analysis.dataset, analysis.sample.rows
    is_true = dataset.is_of(pair.true, own)
    members = is_true & (analysis.confusion.predicted == pair.predicted)
    rows = np.flatnonzero(members) if own is None else own[members]
    scores = analysis.sample.model.by_class.get(pair.predicted)
    sureness = -rows.astype(float) if scores is None else scores[rows]
    names = {"true": dataset.classes[pair.true], "predicted": dataset.classes[pair.predicted]}
    title = _("Actual {true}, predicted {predicted}", **names)
    return _surest_first(analysis, pair, title, rows, sureness)


def _surest_first(
    analysis: Analysis, selection: Selection, title: str, rows: Ints, sureness: Floats
) -> Listing:
    rows, weights = rows[np.argsort(-sureness)], analysis.dataset.sampling.weights
    counted = rows if weights is None else rows[weights[rows] > 0]
    whole = Task.MULTILABEL if analysis.dataset.is_multilabel else Task.MULTICLASS
    task = whole if is_aggregate(selection) else Task.BINARY
    is_ranked = not (analysis.is_hard or task is Task.MULTILABEL)
    order = _(_SUREST_FIRST) if is_ranked else ""
    return Listing(analysis, selection, title, order, (counted,), task=task)


def _top_scores(analysis: Analysis, rows: Ints) -> Floats:
    """Hard predictions have none, and keep the order of the file."""
    model = analysis.sample.model
    return top_scores(model, rows) if model.by_class else -rows.astype(float)


def _band_cell(analysis: Analysis, sample: OneVsRest, key: str) -> Ints:
    """The rows that are not flagged begin with the cleared, and end with those to review."""
    cell, ranking = BAND_CELLS[key], sample.ranking
    unflagged = _cells(analysis, sample)[cell.part_of]
    side = ranking.positives if cell.is_positive else ranking.negatives
    rule_out = analysis.band.rule_out if analysis.band else analysis.threshold
    line = side.scores.searchsorted(ranking.sign * rule_out)
    return unflagged[:line] if cell.zone == "cleared" else unflagged[line:][::-1]


def _cells(
    analysis: Analysis, sample: OneVsRest, low: float = -np.inf, high: float = np.inf
) -> dict[str, Ints]:
    """Each confusion cell's rows with cuts from `low` to `high`, farthest from the line first."""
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

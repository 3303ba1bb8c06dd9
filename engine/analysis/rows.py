"""From a number to the rows behind it. A selection is a rule, so it follows the threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, pick
from ..base.errors import Problem
from ..base.numerals import guess_numbers
from ..base.spelling import unused_name
from ..base.translation import N_, _
from ..decisions.bands import BAND_CELLS, ZONES, either
from ..metrics.counts import CELLS, cell_of
from ..metrics.thresholds import tidy
from .abstention import ByConfidence
from .analysis import Analysis
from .comparison import shared_rows
from .confidence import top_scores
from .slices import holds_numbers

_CELL_TITLES = {
    "tp": N_("True positives, most confident first"),
    "fn": N_("False negatives, most confident first"),
    "fp": N_("False positives, most confident first"),
    "tn": N_("True negatives, most confident first"),
}
_BAND_TITLES = {
    "review_positives": (N_("Positives to review, most positive first"),) * 2,
    "review_negatives": (N_("Negatives to review, most positive first"),) * 2,
    "cleared_positives": (
        N_("Cleared positives, most confident first"),
        N_("Positives ruled out, most confident first"),
    ),
    "cleared_negatives": (
        N_("Cleared negatives, most confident first"),
        N_("Negatives ruled out, most confident first"),
    ),
}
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


Selection = InCell | InRange | WhoIsRight | ClassPair | ByConfidence | None
"""`None` is every row, in score order."""


@dataclass(frozen=True)
class Sort:
    column: str
    descending: bool = False


@dataclass(frozen=True)
class Row:
    index: int
    """In the dataset."""
    true_class: str
    outcome: str
    """Its score, or the class that was predicted."""
    cell: str
    mark: str
    """The cell's name, so that colour is never the only cue."""


@dataclass(frozen=True, eq=False)
class Listing:
    analysis: Analysis
    selection: Selection
    title: str
    runs: tuple[Ints, ...]
    """Views of rows of the dataset, one after another, so that nothing is copied."""
    line: int | None = None
    """How many rows come before the threshold, when all are listed in score order."""

    def __len__(self) -> int:
        return sum(map(len, self.runs))

    @cached_property
    def columns(self) -> list[str]:
        """The dataset's, with the label, the score on show and any id first."""
        columns = self.analysis.dataset.columns
        leading = columns.bookkeeping | {self.analysis.name}
        return sorted(columns.names, key=lambda name: name not in leading)

    def indices(self, start: int = 0, stop: int | None = None) -> Ints:
        stop = len(self) if stop is None else stop
        parts = []
        for run in self.runs:
            parts.append(run[max(start, 0) : max(stop, 0)])
            start, stop = start - len(run), stop - len(run)
        return np.concatenate(parts)

    def threshold_at(self, line: int) -> float:
        """The threshold that puts the line there, or as near as ties allow."""
        ranking = self.analysis.ranking
        line = min(max(line, 0), len(self))
        last_flagged = line if ranking.sign > 0 else line - 1
        if not 0 <= last_flagged < len(self):
            return tidy(ranking, ranking.sign * np.nextafter(ranking.extent[1], np.inf))
        [score] = _scores(self.analysis, self.indices(last_flagged, last_flagged + 1))
        return tidy(ranking, score)

    def rows(self, start: int, stop: int) -> list[Row]:
        analysis, sample, rows = self.analysis, self.analysis.sample, self.indices(start, stop)
        classes, truth = analysis.dataset.classes, analysis.dataset.truth[rows].tolist()
        if _is_of_all_classes(self.selection):
            winners = sample.model.on_rows(rows).winners()
            are_right = (winners == truth).tolist()
            cells = ["tp" if is_right else "fn" for is_right in are_right]
            marks = ["✓" if is_right else "✗" for is_right in are_right]
            outcomes = [f"→ {classes[winner]}" for winner in winners.tolist()]
        else:
            flagged = sample.is_flagged(analysis.threshold, rows).tolist()
            cells = list(map(cell_of, (true == sample.positive for true in truth), flagged))
            marks = [cell.upper() for cell in cells]
            if analysis.band:
                for at in np.flatnonzero(_zones(analysis, rows) == ZONES.index("review")):
                    cells[at], marks[at] = "review", "?"
            if sample.model.is_hard:
                positive, negative = analysis.evaluation.class_names
                outcomes = [f"→ {positive if is_flagged else negative}" for is_flagged in flagged]
            else:
                outcomes = [display.brief(score) for score in _scores(analysis, rows).tolist()]
        names = [classes[true] for true in truth]
        return list(map(Row, rows.tolist(), names, outcomes, cells, marks))

    def texts(self, column: str, rows: list[Row]) -> list[str]:
        return self.analysis.dataset.columns.texts(column, [row.index for row in rows])

    def frame(self, start: int = 0, stop: int | None = None) -> pl.DataFrame:
        """Every column of these rows, one more that says how each was called, and any zone."""
        analysis, dataset, rows = self.analysis, self.analysis.dataset, self.indices(start, stop)
        if analysis.is_multiclass or _is_of_all_classes(self.selection):
            winners = analysis.sample.model.on_rows(rows).winners()
            added = [pl.Series("called", dataset.classes).gather(winners)]
        else:
            is_positive = dataset.truth[rows] == analysis.sample.positive
            flagged = analysis.sample.is_flagged(analysis.threshold, rows)
            added = [pl.Series("cell", ["TN", "FP", "FN", "TP"]).gather(2 * is_positive + flagged)]
            if analysis.band:
                added.append(pl.Series("zone", ZONES).gather(_zones(analysis, rows)))
        named = [one.alias(unused_name(one.name, dataset.columns.names)) for one in added]
        return dataset.columns.take(rows).hstack(named)


def is_instant(analysis: Analysis, selection: Selection, sort: Sort | None) -> bool:
    """Whether `list_rows` is quick enough for a drag."""
    if isinstance(selection, ByConfidence):
        return selection.is_instant(analysis)
    is_contiguous = sort is None and isinstance(selection, InCell | InRange | None)
    return analysis.dataset.is_small or (is_contiguous and analysis.sample.has_order)


def list_rows(analysis: Analysis, selection: Selection, sort: Sort | None = None) -> Listing:
    """Unless sorted by a column, the most confident mistakes come first."""
    listing = _unsorted(analysis, selection)
    if sort is None:
        return listing
    rows, columns = listing.indices(), analysis.dataset.columns
    cells = columns.cells(sort.column, rows)
    if cells.dtype == pl.String and holds_numbers(columns, sort.column):
        cells = pl.Series(guess_numbers(cells)[0], nan_to_null=True)
    try:
        order = cells.arg_sort(descending=sort.descending, nulls_last=True).to_numpy()
    except pl.exceptions.PolarsError as error:
        raise Problem(_("The values in “{column}” have no order.", column=sort.column)) from error
    return Listing(listing.analysis, selection, listing.title, (rows[order],))


def _is_of_all_classes(selection: Selection) -> bool:
    if isinstance(selection, WhoIsRight):
        return selection.of_all_classes
    return isinstance(selection, ClassPair | ByConfidence)


def _unsorted(analysis: Analysis, selection: Selection) -> Listing:
    ranking = analysis.ranking
    match selection:
        case None:
            cut, everyone = ranking.sign * analysis.threshold, analysis.sample.order.everyone
            below = int(sum(side.scores.searchsorted(cut) for side in ranking.sides))
            line = below if ranking.sign > 0 else len(everyone) - below
            title = _("Rows at the threshold")
            return Listing(analysis, None, title, (everyone[:: ranking.sign],), line)
        case InCell(cell) if cell in _BAND_TITLES:
            title = _(either(*_BAND_TITLES[cell]))
            return Listing(analysis, selection, title, (_band_cell(analysis, cell),))
        case InCell(cell):
            return Listing(analysis, selection, _(_CELL_TITLES[cell]), (_cells(analysis)[cell],))
        case InRange(low, high):
            cells = _cells(analysis, *sorted((ranking.sign * low, ranking.sign * high)))
            ends = {"low": display.brief(low), "high": display.brief(high)}
            title = _("Scores from {low} to {high}, mistakes first", **ends)
            runs = tuple(cells[cell] for cell in ("fp", "fn", "tp", "tn"))
            return Listing(analysis, selection, title, runs)
        case WhoIsRight():
            return _who_is_right(analysis, selection)
        case ClassPair():
            return _class_pair(analysis, selection)
        case ByConfidence():
            rows, title = selection.rows(analysis), selection.title(analysis.dataset.classes)
            return _surest_first(analysis, selection, title, rows, _top_scores(analysis, rows))


def _who_is_right(analysis: Analysis, selection: WhoIsRight) -> Listing:
    a, b = analysis.of_model(selection.a), analysis.of_model(selection.b)
    shared = shared_rows(analysis.evaluation, a.model, b.model)
    as_asked = selection.a_is_right, selection.b_is_right
    truth = pick(a.dataset.truth, shared)
    of_a, of_b = (
        one.evaluation.winners(one.model, shared) == truth
        if selection.of_all_classes
        else one.is_right(shared)
        for one in (a, b)
    )
    members = (of_a == as_asked[0]) & (of_b == as_asked[1])
    if selection.is_positive is not None:
        members &= (truth == a.sample.positive) == selection.is_positive
    rows = np.flatnonzero(members) if shared is None else shared[members]
    shown = b if analysis.model == b.model else a  # a third model need not cover these rows
    if selection.of_all_classes:
        sureness = _top_scores(shown, rows)
    else:
        sureness = abs(np.nan_to_num(_scores(shown, rows)) / 2 - shown.threshold / 2)
    title = _(_PAIR_TITLES[as_asked], a=a.name, b=b.name)
    if selection.is_positive is not None:
        name = analysis.evaluation.class_names[0 if selection.is_positive else 1]
        title = " · ".join((_("True {name}", name=name), title))
    return _surest_first(shown, selection, title, rows, sureness)


def _class_pair(analysis: Analysis, pair: ClassPair) -> Listing:
    dataset, own = analysis.dataset, analysis.sample.rows
    is_true = pick(dataset.truth, own) == pair.true
    members = is_true & (analysis.confusion.predicted == pair.predicted)
    rows = np.flatnonzero(members) if own is None else own[members]
    scores = analysis.sample.model.by_class.get(pair.predicted)
    sureness = -rows.astype(float) if scores is None else scores[rows]
    names = {"true": dataset.classes[pair.true], "predicted": dataset.classes[pair.predicted]}
    title = _("True {true}, predicted {predicted}", **names)
    return _surest_first(analysis, pair, title, rows, sureness)


def _surest_first(
    analysis: Analysis, selection: Selection, title: str, rows: Ints, sureness: Floats
) -> Listing:
    rows, weights = rows[np.argsort(-sureness)], analysis.dataset.sampling.weights
    counted = rows if weights is None else rows[weights[rows] > 0]
    return Listing(analysis, selection, title, (counted,))


def _scores(analysis: Analysis, rows: Ints) -> Floats:
    return analysis.sample.model.scores_for(analysis.sample.positive, rows)


def _top_scores(analysis: Analysis, rows: Ints) -> Floats:
    """Hard predictions have none, and keep the order of the file."""
    model = analysis.sample.model
    return top_scores(model, rows) if model.by_class else -rows.astype(float)


def _zones(analysis: Analysis, rows: Ints) -> Ints:
    """Each row's place in `ZONES`, which is how many of the two thresholds it reaches."""
    band, is_flagged = analysis.band, analysis.sample.is_flagged
    assert band
    return is_flagged(band.rule_out, rows).astype(np.int64) + is_flagged(band.rule_in, rows)


def _band_cell(analysis: Analysis, key: str) -> Ints:
    """The rows that are not flagged begin with the cleared, and end with those to review."""
    cell, ranking = BAND_CELLS[key], analysis.ranking
    unflagged = _cells(analysis)[cell.part_of]
    side = ranking.positives if cell.is_positive else ranking.negatives
    rule_out = analysis.band.rule_out if analysis.band else analysis.threshold
    line = side.scores.searchsorted(ranking.sign * rule_out)
    return unflagged[:line] if cell.zone == "cleared" else unflagged[line:][::-1]


def _cells(analysis: Analysis, low: float = -np.inf, high: float = np.inf) -> dict[str, Ints]:
    """Each confusion cell's rows with cuts from `low` to `high`, farthest from the line first."""
    order, ranking = analysis.sample.order, analysis.ranking
    cells = {}
    for is_positive, side, rows in zip(
        (True, False), ranking.sides, (order.positives, order.negatives), strict=True
    ):
        start, stop = side.scores.searchsorted(low), side.scores.searchsorted(high, "right")
        line = min(max(side.scores.searchsorted(ranking.sign * analysis.threshold), start), stop)
        cells[cell_of(is_positive, False)] = rows[start:line]
        cells[cell_of(is_positive, True)] = rows[line:stop][::-1]
    return cells

"""From a number to the rows behind it. A selection is a rule, so it follows the threshold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints, Mask
from ..base.errors import Problem
from ..metrics.counts import CELLS, cell_of
from ..metrics.thresholds import tidy
from ..reading.cells import guess_numbers
from ..reading.profile import Profile
from ..reading.table import cell_text, unique_names
from .analysis import Analysis


@dataclass(frozen=True)
class InCell:
    cell: str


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


@dataclass(frozen=True)
class ClassPair:
    true: int
    predicted: int


Selection = InCell | InRange | WhoIsRight | ClassPair | None
"""`None` is every row, in score order."""


@dataclass(frozen=True)
class Sort:
    column: str
    descending: bool = False


@dataclass(frozen=True)
class Row:
    index: int
    """Among the predictions."""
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
    """Views of the evaluation's rows, one after another, so that nothing is copied."""
    line: int | None = None
    """How many rows come before the threshold, when all are listed in score order."""

    def __len__(self) -> int:
        return sum(map(len, self.runs))

    @cached_property
    def columns(self) -> list[str]:
        """The table's, with the label, the score on show and any id first."""
        predictions = self.analysis.predictions
        leading = predictions.choices.label, self.analysis.name
        ordinary = set(predictions.spare_columns) | set(predictions.choices.scores)
        return sorted(predictions.table.columns, key=lambda c: c in ordinary and c not in leading)

    def indices(self, start: int = 0, stop: int | None = None) -> Ints:
        stop = len(self) if stop is None else stop
        parts = []
        for run in self.runs:
            parts.append(run[max(start, 0) : max(stop, 0)])
            start, stop = start - len(run), stop - len(run)
        return np.concatenate(parts)

    def threshold_at(self, line: int) -> float:
        """The threshold that puts the line there, or as near as ties allow."""
        analysis, ranking = self.analysis, self.analysis.ranking
        flagged = min(max(line, 0), len(self)) - (ranking.sign < 0)  # the row beside the line
        if not 0 <= flagged < len(self):
            return tidy(ranking, ranking.sign * np.nextafter(ranking.extent[1], np.inf))
        [score] = analysis.evaluation.scores(analysis.model, self.indices(flagged, flagged + 1))
        return tidy(ranking, score)

    def rows(self, start: int, stop: int) -> list[Row]:
        analysis, evaluation = self.analysis, self.analysis.evaluation
        here = self.indices(start, stop)
        among, classes = evaluation.in_predictions(here), analysis.predictions.classes
        truth = analysis.predictions.truth[among].tolist()
        if isinstance(self.selection, ClassPair):
            predicted = self.selection.predicted
            cells = ["tp" if true == predicted else "fn" for true in truth]
            marks = ["✓" if true == predicted else "✗" for true in truth]
            outcomes = [f"→ {classes[predicted]}"] * len(here)
        else:
            scores, flagged = evaluation.scores(analysis.model, here), self._flagged(here).tolist()
            cells = list(map(cell_of, evaluation.is_positive[here].tolist(), flagged))
            marks = [cell.upper() for cell in cells]
            outcomes = [display.brief(score) for score in scores.tolist()]
            if analysis.ranking.is_hard:
                outcomes = [f"→ {evaluation.class_names[not is_flagged]}" for is_flagged in flagged]
        names = [classes[true] for true in truth]
        return list(map(Row, among.tolist(), names, outcomes, cells, marks))

    def texts(self, column: str, rows: list[Row]) -> list[str]:
        cells = self.analysis.predictions.table.frame[column]
        in_table = self.analysis.predictions.table_rows(np.array([r.index for r in rows], np.int64))
        assert in_table is not None
        return [cell_text(cells[row]) for row in in_table.tolist()]

    def frame(self, start: int = 0, stop: int | None = None) -> pl.DataFrame:
        """Every column of these rows, and one more that says how each was called."""
        here, predictions = self.indices(start, stop), self.analysis.predictions
        in_table = predictions.table_rows(self.analysis.evaluation.in_predictions(here))
        assert in_table is not None
        if self.analysis.is_multiclass or isinstance(self.selection, ClassPair):
            winners = self.analysis.evaluation.confusions[self.analysis.model].predicted[here]
            called = pl.Series("called", predictions.classes).gather(winners)
        else:
            is_positive, flagged = self.analysis.evaluation.is_positive[here], self._flagged(here)
            called = pl.Series("cell", ["TN", "FP", "FN", "TP"]).gather(2 * is_positive + flagged)
        name = unique_names([*predictions.table.columns, called.name])[-1]
        return predictions.table.frame[in_table].with_columns(called.alias(name))

    def _flagged(self, rows: Ints) -> Mask:
        analysis, sign = self.analysis, self.analysis.ranking.sign
        return sign * analysis.evaluation.scores(analysis.model, rows) >= sign * analysis.threshold


def is_instant(analysis: Analysis, selection: Selection, sort: Sort | None) -> bool:
    """Whether `list_rows` is quick enough for a drag."""
    evaluation = analysis.evaluation
    is_contiguous = sort is None and isinstance(selection, InCell | InRange | None)
    return evaluation.predictions.is_small or (
        is_contiguous and evaluation.has_order(analysis.model)
    )


def list_rows(analysis: Analysis, selection: Selection, sort: Sort | None = None) -> Listing:
    """Unless sorted by a column, the most confident mistakes come first."""
    listing = _unsorted(analysis, selection)
    if sort is None:
        return listing
    rows, predictions = listing.indices(), analysis.predictions
    cells = predictions.column(sort.column, analysis.evaluation.in_predictions(rows))
    if cells.dtype == pl.String and Profile(predictions.table.sample[sort.column]).is_numeric:
        cells = pl.Series(guess_numbers(cells)[0], nan_to_null=True)
    try:
        order = cells.arg_sort(descending=sort.descending, nulls_last=True).to_numpy()
    except pl.exceptions.PolarsError as error:
        raise Problem(f"The values in “{sort.column}” have no order.") from error
    return Listing(analysis, selection, listing.title, (rows[order],))


def _unsorted(analysis: Analysis, selection: Selection) -> Listing:
    evaluation, ranking = analysis.evaluation, analysis.ranking
    match selection:
        case None:
            below = sum(
                s.scores.searchsorted(ranking.sign * analysis.threshold) for s in ranking.sides
            )
            everyone = evaluation.order(analysis.model).everyone
            line = int(below if ranking.sign > 0 else len(everyone) - below)
            return Listing(
                analysis, None, "Rows at the threshold", (everyone[:: ranking.sign],), line
            )
        case InCell(cell):
            title = f"{CELLS[cell].name.capitalize()}, most confident first"
            return Listing(analysis, selection, title, (_cells(analysis)[cell],))
        case InRange(low, high):
            cells = _cells(analysis, *sorted((ranking.sign * low, ranking.sign * high)))
            title = f"Scores from {display.brief(low)} to {display.brief(high)}, mistakes first"
            runs = tuple(cells[cell] for cell in ("fp", "fn", "tp", "tn"))
            return Listing(analysis, selection, title, runs)
        case WhoIsRight(a, b, a_is_right, b_is_right):
            members = (analysis.is_right(a) == a_is_right) & (analysis.is_right(b) == b_is_right)
            rows = np.flatnonzero(members)
            sureness = abs(
                np.nan_to_num(evaluation.scores(analysis.model, rows)) / 2 - analysis.threshold / 2
            )
            verdicts = (
                f"{evaluation.model_names[model]} is {'right' if is_right else 'wrong'}"
                for model, is_right in ((a, a_is_right), (b, b_is_right))
            )
            title = f"Where {' and '.join(verdicts)}"
        case ClassPair(true, predicted):
            winners = evaluation.confusions[analysis.model].predicted
            rows = np.flatnonzero((evaluation.truth == true) & (winners == predicted))
            scores = analysis.predictions.models[analysis.model].by_class.get(predicted)
            sureness = (
                -rows.astype(float) if scores is None else scores[evaluation.in_predictions(rows)]
            )
            classes = analysis.predictions.classes
            title = f"True {classes[true]}, predicted {classes[predicted]}"
    rows = rows[np.argsort(-sureness)]
    if evaluation.weights is not None:
        rows = rows[evaluation.weights[rows] > 0]
    return Listing(analysis, selection, title, (rows,))


def _cells(analysis: Analysis, low: float = -np.inf, high: float = np.inf) -> dict[str, Ints]:
    """Each confusion cell's rows with cuts from `low` to `high`, farthest from the line first."""
    order, ranking = analysis.evaluation.order(analysis.model), analysis.ranking
    cells = {}
    for is_positive, side, rows in zip(
        (True, False), ranking.sides, (order.positives, order.negatives), strict=True
    ):
        start, stop = side.scores.searchsorted(low), side.scores.searchsorted(high, "right")
        line = min(max(side.scores.searchsorted(ranking.sign * analysis.threshold), start), stop)
        cells[cell_of(is_positive, False)] = rows[start:line]
        cells[cell_of(is_positive, True)] = rows[line:stop][::-1]
    return cells

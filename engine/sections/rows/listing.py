"""Some rows in some order: what they are called, and how the model on show judged each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Floats, Ints
from ...base.spelling import unused_name
from ...base.translation import N_, _, in_english, ngettext
from ...dataset.columns import cell_text
from ...dataset.dataset import Task
from ...decisions.bands import ZONES
from ...metrics.counts import cell_of
from ...metrics.thresholds import shortest_threshold
from ..label_errors.search import Suspects, side_names
from .rounding import brief_beside, confidence_text

_FEW_LEADING = 4
_FEW_COLUMNS = 30
_MOST_RECORDS = 500
_ADDED_TITLES = {
    "called": N_("Predicted"),
    "suggested_label": N_("Suggested"),
    "confidence": N_("Confidence"),
}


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
    """Its score, the class that was predicted, or the confidence in a suggestion."""
    cell: str
    mark: str
    """The cell's name, so that colour is never the only cue."""
    suggested: str = ""
    """Where its label is in doubt."""


@dataclass(frozen=True, eq=False)
class Listing:
    analysis: Analysis
    selection: object
    title: str
    order: str
    """In words."""
    runs: tuple[Ints, ...]
    """Views of rows of the dataset, one after another, so that nothing is copied."""
    line: int | None = None
    """How many rows come before the threshold, when they are in score order on both sides."""
    task: Task = Task.BINARY
    """By which a row is right or wrong here."""
    suspects: Suspects | None = None
    sort: Sort | None = None
    search: str = ""
    unsearched: int = 0
    """How many rows there would be without the search."""

    def __len__(self) -> int:
        return sum(map(len, self.runs))

    @property
    def caption(self) -> str:
        rows = self.unsearched if self.search else len(self)
        if self.search:
            size = ngettext(
                "“{text}” in {found} of {n} row",
                "“{text}” in {found} of {n} rows",
                rows,
                text=display.shorten(self.search, 24),
                found=display.count(len(self)),
                n=display.count(rows),
            )
        else:
            size = ngettext("{n} row", "{n} rows", rows, n=display.count(rows))
        return " · ".join(filter(None, (self.title, size, self.order)))

    @cached_property
    def added(self) -> dict[str, str]:
        """What each of the columns that are not the dataset's holds, by its heading."""
        analysis, model = self.analysis, self.analysis.sample.model
        titles = {}
        if self.suspects is not None:
            titles = {key: _(_ADDED_TITLES[key]) for key in ("suggested_label", "confidence")}
        elif self.task is Task.MULTICLASS and not model.is_hard:
            titles = {"called": _(_ADDED_TITLES["called"])}
        has_own_column = analysis.name in analysis.dataset.columns.outputs and not model.conversion
        if self.task is Task.BINARY and not (model.is_hard or has_own_column):
            titles["score"] = _("Score")
        taken = analysis.dataset.columns.names if titles else ()
        return {unused_name(title, taken): key for key, title in titles.items()}

    @cached_property
    def columns(self) -> list[str]:
        """Any id, the label and what the model on show said; then the case; then other outputs."""
        columns, shown = self.analysis.dataset.columns, self.analysis.name
        has_many_labels = len(columns.bookkeeping) > _FEW_LEADING

        def place(name: str) -> int:
            if name in columns.bookkeeping:
                return 4 if has_many_labels else 0
            if name in self.added:
                return 1
            return 2 if name == shown else 5 if name in columns.outputs else 3

        return sorted([*columns.names, *self.added], key=place)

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
            return shortest_threshold(
                ranking, ranking.sign * np.nextafter(ranking.extent[1], np.inf)
            )
        [score] = scores_of(self.analysis, self.indices(last_flagged, last_flagged + 1))
        return shortest_threshold(ranking, score)

    def rows(self, start: int, stop: int) -> list[Row]:
        rows = self.indices(start, stop)
        if self.suspects is not None:
            return self._doubted(rows, self.suspects)
        return self._by_top_class(rows) if self.task is Task.MULTICLASS else self._by_cell(rows)

    def _by_top_class(self, rows: Ints) -> list[Row]:
        dataset, winners = self.analysis.dataset, self._winners(rows).tolist()
        return [
            Row(
                row,
                dataset.classes[true],
                f"→ {dataset.classes[winner]}",
                *(("tp", "✓") if winner == true else ("fn", "✗")),
            )
            for row, true, winner in zip(
                rows.tolist(), dataset.truth[rows].tolist(), winners, strict=True
            )
        ]

    def _by_cell(self, rows: Ints) -> list[Row]:
        analysis, dataset, sample = self.analysis, self.analysis.dataset, self.analysis.sample
        positive, negative = side_names(dataset, sample.positive)
        are_positive = dataset.is_of(sample.positive, rows).tolist()
        flagged = sample.is_flagged(analysis.threshold, rows).tolist()
        cells = list(map(cell_of, are_positive, flagged))
        marks = [cell.upper() for cell in cells]
        if analysis.band:
            for at in np.flatnonzero(zones_of(analysis, rows) == ZONES.index("review")):
                cells[at], marks[at] = "review", "?"
        if sample.model.is_hard:
            outcomes = [f"→ {positive if is_flagged else negative}" for is_flagged in flagged]
        else:
            outcomes = brief_beside(scores_of(analysis, rows).tolist(), analysis.policy)
        if dataset.is_multilabel:
            names = [positive if is_positive else negative for is_positive in are_positive]
        else:
            names = [dataset.classes[true] for true in dataset.truth[rows].tolist()]
        return list(map(Row, rows.tolist(), names, outcomes, cells, marks))

    def _doubted(self, rows: Ints, suspects: Suspects) -> list[Row]:
        ranks, names = suspects.ranks(rows), self._suspect_names
        suggested = [names[place] for place in suspects.suggested[ranks].tolist()]
        outcomes = map(confidence_text, suspects.confidence[ranks].tolist())
        if self.task is Task.BINARY:
            called = self._by_cell(rows)
            given = [row.true_class for row in called]
            cells, marks = [row.cell for row in called], [row.mark for row in called]
        else:
            given = [names[place] for place in suspects.given[ranks].tolist()]
            cells, marks = ["fn"] * len(rows), ["✗"] * len(rows)
        return list(map(Row, rows.tolist(), given, outcomes, cells, marks, suggested))

    @cached_property
    def _suspect_names(self) -> list[str]:
        return [] if self.suspects is None else self.suspects.names(self.analysis)

    def _winners(self, rows: Ints) -> Ints:
        return self.analysis.sample.model.on_rows(rows).winners()

    def texts(self, column: str, rows: list[Row]) -> list[str]:
        """Of one of the dataset's columns, with every digit."""
        columns, records = self.analysis.dataset.columns, self._records
        if columns.frame.width > _FEW_COLUMNS:
            return columns.texts(column, [row.index for row in rows])
        if len(records) > _MOST_RECORDS:
            records.clear()
        for index in (row.index for row in rows if row.index not in records):
            place = index if columns.rows is None else int(columns.rows[index])
            records[index] = columns.frame.row(place)
        at = columns.frame.get_column_index(column)
        return [cell_text(records[row.index][at]) for row in rows]

    @cached_property
    def _records(self) -> dict[int, tuple[object, ...]]:
        """Whole rows of a narrow table, which are quicker to fetch than their cells one by one."""
        return {}

    def cells(self, column: str, rows: Ints) -> pl.Series:
        """Of any of `columns`."""
        if column in self.added:
            return self._worked_out(self.added[column], rows)
        return self.analysis.dataset.columns.cells(column, rows)

    def _worked_out(self, key: str, rows: Ints) -> pl.Series:
        analysis, suspects = self.analysis, self.suspects
        if key == "called":
            return pl.Series(key, analysis.dataset.classes).gather(self._winners(rows))
        if key == "score":
            return pl.Series(key, scores_of(analysis, rows))
        if key == "zone":
            return pl.Series(key, ZONES).gather(zones_of(analysis, rows))
        if key == "cell":
            is_positive = analysis.dataset.is_of(analysis.sample.positive, rows)
            flagged = analysis.sample.is_flagged(analysis.threshold, rows)
            return pl.Series(key, ["TN", "FP", "FN", "TP"]).gather(2 * is_positive + flagged)
        assert suspects is not None
        ranks, names = suspects.ranks(rows), suspects.names(analysis)
        if key == "also_suggested":
            others = (suspects.others.get(row, ()) for row in rows.tolist())
            texts = ["; ".join(names[place] for place in own) or None for own in others]
            return pl.Series(key, texts, pl.String)
        if key in ("given_label", "suggested_label"):
            places = suspects.given if key == "given_label" else suspects.suggested
            return pl.Series(key, names).gather(places[ranks])
        return pl.Series(key, suspects.confidence[ranks] if key == "confidence" else ranks + 1)

    def frame(self, start: int = 0, stop: int | None = None) -> pl.DataFrame:
        """Every column of these rows, exactly; then how each was called, or what is suggested."""
        analysis, columns = self.analysis, self.analysis.dataset.columns
        if self.suspects is not None:
            keys = ["rank", "given_label", "suggested_label", "confidence"]
            keys += ["also_suggested"] if self.task is Task.MULTILABEL else []
        elif analysis.is_multiclass or self.task is Task.MULTICLASS:
            keys = ["called"]
        else:
            keys = ["cell", "zone"] if analysis.band else ["cell"]
        rows = self.indices(start, stop)
        with in_english():
            added = [self._worked_out(key, rows) for key in keys]
        named = [one.alias(unused_name(one.name, columns.names)) for one in added]
        return columns.take(rows).hstack(named)


def scores_of(analysis: Analysis, rows: Ints) -> Floats:
    return analysis.sample.model.scores_for(analysis.sample.positive, rows)


def zones_of(analysis: Analysis, rows: Ints) -> Ints:
    """Each row's place in `ZONES`, which is how many of the two thresholds it reaches."""
    band, is_flagged = analysis.band, analysis.sample.is_flagged
    assert band
    return is_flagged(band.rule_out, rows).astype(np.int64) + is_flagged(band.rule_in, rows)

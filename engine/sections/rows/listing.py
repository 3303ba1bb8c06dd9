"""An ordered list of rows, with its caption, its columns and its cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Ints
from ...base.spelling import unused_name
from ...base.translation import N_, _, in_english, ngettext
from ...dataset.columns import cell_text
from ...metrics.thresholds import shortest_threshold
from ..dataset.descriptions import row_count
from ..label_errors.search import Suspects
from .outcomes import Outcomes, Row, outcomes_of
from .rounding import confidence_text

_FEW_LEADING = 4
_FEW_COLUMNS = 30
_MOST_RECORDS = 500
_ADDED_TITLES = {
    "score": N_("Score"),
    "called": N_("Predicted"),
    "suggested_label": N_("Model says"),
    "confidence": N_("Confidence"),
    "likely_label_error": N_("Likely label error"),
}


@dataclass(frozen=True)
class Sort:
    column: str
    descending: bool = False


@dataclass(frozen=True, eq=False)
class Listing:
    analysis: Analysis
    selection: object
    title: str
    order: str
    """The order of the rows, in words."""
    runs: tuple[Ints, ...]
    """Views of rows of the dataset, one after another, so that nothing is copied."""
    line: int | None = None
    """How many rows come before the threshold, when they are in score order on both sides."""
    suspects: Suspects | None = None
    sort: Sort | None = None
    search: str = ""
    unsearched: int = 0
    """How many rows there would be without the search."""

    def __len__(self) -> int:
        return sum(map(len, self.runs))

    @cached_property
    def outcomes(self) -> Outcomes:
        return outcomes_of(self.analysis)

    @cached_property
    def label_names(self) -> list[str]:
        return self.outcomes.label_names()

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
            size = row_count(rows)
        return " · ".join(filter(None, (self.title, size, self.order)))

    @cached_property
    def added(self) -> dict[str, str]:
        """The key of each column that is not the dataset's, by its heading."""
        keys = self.outcomes.shown_columns()
        if self.suspects is not None:  # the suggestion is the predicted class
            keys = ["suggested_label", "confidence", *(key for key in keys if key != "called")]
            keys += ["likely_label_error"] if self.suspects.label_error_count else []
        taken = self.analysis.dataset.columns.names if keys else ()
        return {unused_name(_(_ADDED_TITLES[key]), taken): key for key in keys}

    @cached_property
    def columns(self) -> list[str]:
        """The headings: any id, the label and the prediction, the features, and other outputs."""
        columns, shown = self.analysis.dataset.columns, self.analysis.name
        has_many_labels = len(columns.bookkeeping) > _FEW_LEADING

        def position(name: str) -> int:
            if name in columns.bookkeeping:
                return 4 if has_many_labels else 0
            if name in self.added:
                return 1
            if name == shown:
                return 2
            return 5 if name in columns.outputs else 3

        return sorted([*columns.names, *self.added], key=position)

    def indices(self, start: int = 0, stop: int | None = None) -> Ints:
        stop = len(self) if stop is None else stop
        parts = []
        for run in self.runs:
            parts.append(run[max(start, 0) : max(stop, 0)])
            start, stop = start - len(run), stop - len(run)
        return np.concatenate(parts)

    def threshold_at(self, line: int) -> float:
        """Return the threshold that puts the line after so many rows, or as near as ties allow."""
        ranking = self.analysis.ranking
        line = min(max(line, 0), len(self))
        last_flagged = line if ranking.sign > 0 else line - 1
        if not 0 <= last_flagged < len(self):
            return shortest_threshold(
                ranking, ranking.sign * np.nextafter(ranking.extent[1], np.inf)
            )
        [score] = self.outcomes.column("score", self.indices(last_flagged, last_flagged + 1))
        return shortest_threshold(ranking, score)

    def rows(self, start: int, stop: int) -> list[Row]:
        indices, suspects = self.indices(start, stop), self.suspects
        rows = self.outcomes.rows(indices)
        if suspects is None:
            return rows
        keys, names = ("confidence", "suggested_label", "likely_label_error"), self.label_names
        mistakes = suspects.of_rows(indices).select(keys).rows()
        return [
            replace(
                row, outcome=confidence_text(share), suggested=names[label], is_label_error=is_error
            )
            for row, (share, label, is_error) in zip(rows, mistakes, strict=True)
        ]

    def texts(self, column: str, rows: list[Row]) -> list[str]:
        """Return the text of one of the dataset's columns, with every digit."""
        columns, records = self.analysis.dataset.columns, self._records
        if columns.frame.width > _FEW_COLUMNS:
            return columns.texts(column, [row.index for row in rows])
        if len(records) > _MOST_RECORDS:
            records.clear()
        for index in (row.index for row in rows if row.index not in records):
            source_row = index if columns.rows is None else int(columns.rows[index])
            records[index] = columns.frame.row(source_row)
        position = columns.frame.get_column_index(column)
        return [cell_text(records[row.index][position]) for row in rows]

    @cached_property
    def _records(self) -> dict[int, tuple[object, ...]]:
        """Whole rows of a narrow table, which are quicker to fetch than their cells one by one."""
        return {}

    def cells(self, column: str, rows: Ints) -> pl.Series:
        """Return the values of any of `columns`."""
        if column not in self.added:
            return self.analysis.dataset.columns.cells(column, rows)
        key = self.added[column]
        if self.suspects is not None and key in self.outcomes.suspect_columns:
            return self.suspects.column(key, rows, self.label_names)
        return self.outcomes.column(key, rows)

    def frame(self, start: int = 0, stop: int | None = None) -> pl.DataFrame:
        """Return every column of the rows in full, and each row's outcome or suggested label."""
        rows, outcomes, suspects = self.indices(start, stop), self.outcomes, self.suspects
        if suspects is None:
            added = [outcomes.column(key, rows) for key in outcomes.exported_columns()]
        else:
            with in_english():
                names = outcomes.label_names()
            added = [suspects.column(key, rows, names) for key in outcomes.suspect_columns]
        columns = self.analysis.dataset.columns
        named = [cells.alias(unused_name(cells.name, columns.names)) for cells in added]
        return columns.take(rows).hstack(named)

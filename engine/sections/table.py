"""A small table of results, as the window, the text report and the HTML report all show it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import starmap
from typing import Any

import polars as pl

from ..analysis.analysis import Analysis
from ..base import display
from ..base.translation import _, language
from ..evaluators.estimates import Estimate, Estimates
from ..inference.rates import Interval
from ..metrics.registry import AREAS
from ..reading.table import unique_names
from .exports import as_text
from .names import shown_as

_DECIMALS = re.compile(r"[.,]([0-9]+)%?$")
_MOST_ON_DEMAND = 30
"""A table whose rows are made on demand aligns its decimals only up to this many."""


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """What to sort by; `None` for text."""
    aside: str = ""
    """An interval, shown smaller."""
    why: str = ""
    """The reason for a dash."""
    bounds: Interval | None = None
    show: Callable[[float], str] | None = None
    """What formatted the value, if its decimals may be changed to those of its column."""

    def __str__(self) -> str:
        return f"{self.text} ({self.aside or self.why})" if self.aside or self.why else self.text


@dataclass(frozen=True)
class ResultTable:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    keys: Sequence[Any] = ()
    """What each row is about: a model, a class, a slice."""
    footnote: str = ""
    """The rows that it is for, to go wherever it is copied."""

    def __post_init__(self) -> None:
        if isinstance(self.rows, list) or len(self.rows) <= _MOST_ON_DEMAND:
            columns = map(in_column, zip(*self.rows, strict=True))
            object.__setattr__(self, "rows", list(map(list, zip(*columns, strict=True))))

    def order(self, column: int, descending: bool) -> list[int]:
        """Return the rows' order by one column, with undefined values last either way."""
        cells = [row[column] for row in self.rows]
        undefined = {index for index, cell in enumerate(cells) if math.isnan(cell.value or 0)}
        defined = (index for index in range(len(cells)) if index not in undefined)
        keys = [(cell.value or 0, display.natural_order(cell.text)) for cell in cells]
        return sorted(defined, key=keys.__getitem__, reverse=descending) + sorted(undefined)

    def for_clipboard(self, order: Sequence[int] | None = None) -> str:
        rows = self.rows if order is None else [self.rows[index] for index in order]
        cells = [[_for_spreadsheet(cell) or None for cell in row] for row in rows]
        if self.footnote:
            cells.append([self.footnote, *[None] * (len(self.headers) - 1)])
        return as_text(
            pl.DataFrame(cells, dict.fromkeys(unique_names(self.headers), pl.String), orient="row")
        )


def in_column(cells: Sequence[Cell]) -> list[Cell]:
    """Return the cells with one number of decimals for their percentages, and one for their areas.

    That is the fewest that any has, or more if one would pass for 0 or 1, or leave its interval.
    """
    aligned = list(cells)
    for show, in_unit in (display.percent, 2), (display.decimal, 0):
        numbers = {
            index: (cell.value, cell.bounds, len(digits[1]) + in_unit)
            for index, cell in enumerate(cells)
            if cell.show is show and cell.value is not None
            if (digits := _DECIMALS.search(cell.text))
        }
        if len(shown := {decimals for _value, _bounds, decimals in numbers.values()}) > 1:
            needed = max(min(shown), *starmap(display.decimals_needed, numbers.values()))
            for index, (value, _bounds, _decimals) in numbers.items():
                text = display.with_decimals(value, show, needed - in_unit)
                aligned[index] = replace(cells[index], text=text)
    return aligned


def _for_spreadsheet(cell: Cell) -> str:
    """Return a cell's text. A bare negative number needs a hyphen, to be read as a number."""
    return re.sub(r"^−(?=[0-9.,]+%?$)", "-", str(cell))


def number_cell(
    value: float, show: Callable[[float], str], bounds: Interval | None = None, why: str | None = ""
) -> Cell:
    return _number_cell(value, show, bounds, why if why and math.isnan(value) else "", language())


@lru_cache(maxsize=512, typed=True)  # a drag leaves many cells as they were
def _number_cell(
    value: float, show: Callable[[float], str], bounds: Interval | None, reason: str, _language: str
) -> Cell:
    text = display.beside_interval(value, bounds, show)
    return Cell(text, value, display.span(bounds, show), reason, bounds, show)


def count_cell(value: float) -> Cell:
    return number_cell(value, display.count)


def p_cell(p: float) -> Cell:
    return Cell(display.p_value(p).lstrip("p ="), p)


def estimate_cell(estimate: Estimate) -> Cell:
    return number_cell(
        estimate.value, shown_as(estimate.metric), estimate.interval, estimate.reason
    )


def estimate_cells(estimates: Estimates, keys: Iterable[str]) -> dict[str, Cell]:
    """Return the cells of some metrics, by the heading that each goes under."""
    return {estimates.name(key): estimate_cell(estimates[key]) for key in keys}


def table_of(
    title: str, rows: Sequence[Mapping[str, Cell]], note: str, keys: Sequence[Any] | None = None
) -> ResultTable:
    """Return a table of rows that hold their cells by heading. Keys are by default the indices."""
    cells = [list(row.values()) for row in rows]
    return ResultTable(
        title, list(rows[0]), cells, range(len(rows)) if keys is None else keys, note
    )


def signed(key: str, gap: float) -> str:
    """Return a difference in a metric, with the same decimals all the way down a column."""
    if math.isnan(gap):
        return display.DASH
    return display.metric_text(f"{gap:+.3f}" if key in AREAS else f"{gap:+.1%}")


def signed_in_full(key: str, gap: float) -> str:
    """Return a difference in a metric, with the digits that the metric itself would have."""
    return ("+" if gap > 0 else "−" if gap < 0 else "") + shown_as(key)(abs(gap))


def signed_span(interval: Interval | None, show: Callable[[float], str]) -> str:
    """Return the interval of a difference, whose signs would be lost beside a dash."""
    return _("{low} to {high}", low=show(interval[0]), high=show(interval[1])) if interval else ""


def footnote(analysis: Analysis) -> str:
    """Return which rows and which label a table is for, unless it is for them all."""
    subset = analysis.subset.describe()
    notes = [_("Only {subset}", subset=subset)] if subset else []
    if analysis.label is not None:
        notes.insert(0, _("Only the label “{label}”", label=analysis.label))
    return "; ".join(notes)

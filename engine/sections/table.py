"""A small table of results, as the window, the text report and the HTML report all show it."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from ..base import display
from ..inference.rates import Interval
from ..reading.table import unique_names
from .exports import as_text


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

    def __str__(self) -> str:
        return f"{self.text} ({self.aside or self.why})" if self.aside or self.why else self.text


@dataclass(frozen=True)
class ResultTable:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    keys: Sequence[Any] = field(default=())
    """What each row is about: a model, a class, a slice."""
    footnote: str = ""
    """The rows that it is for, to go wherever it is copied."""

    def order(self, column: int, descending: bool) -> list[int]:
        """The rows by one column, with undefined figures last either way."""
        entries = [row[column] for row in self.rows]
        undefined = {at for at, entry in enumerate(entries) if math.isnan(entry.value or 0)}
        defined = (at for at in range(len(entries)) if at not in undefined)
        keys = [(entry.value or 0, display.natural_order(entry.text)) for entry in entries]
        return sorted(defined, key=keys.__getitem__, reverse=descending) + sorted(undefined)

    def for_clipboard(self, order: Sequence[int] | None = None) -> str:
        rows = self.rows if order is None else [self.rows[at] for at in order]
        cells = [[_for_spreadsheet(entry) or None for entry in row] for row in rows]
        if self.footnote:
            cells.append([self.footnote, *[None] * (len(self.headers) - 1)])
        return as_text(
            pl.DataFrame(cells, dict.fromkeys(unique_names(self.headers), pl.String), orient="row")
        )


def _for_spreadsheet(entry: Cell) -> str:
    """A bare negative figure needs a hyphen, to be read as a number."""
    return re.sub(r"^−(?=[0-9.,]+%?$)", "-", str(entry))


def number_cell(
    value: float, show: Callable[[float], str], bounds: Interval | None = None, why: str | None = ""
) -> Cell:
    reason = why if why and math.isnan(value) else ""
    text = display.beside_interval(value, bounds, show)
    return Cell(text, value, display.span(bounds, show), reason, bounds)


def count_cell(value: float) -> Cell:
    return number_cell(value, display.count)

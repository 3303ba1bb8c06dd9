"""A column of numbers, some of which are known only to lie in a range: `90+`, `<5`, `18-64`."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ..base.arrays import Floats, Mask
from ..base.numerals import guess_numbers

_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
_RANGE = (
    rf"(?i)^\s*(?:(?<sign>[<>]=?|[≤≥⩽⩾]|under|over)\s*(?<limit>[-−]?{_NUMBER})"
    rf"|(?<start>{_NUMBER})\s*(?:\+|(?:-|–|to)\s*(?<end>{_NUMBER})))\s*$"
)
_UNDER, _OVER = ["<", "under"], [">", "over"]
_AT_MOST = ["<=", "≤", "⩽"]


@dataclass(frozen=True, eq=False)
class Ranges:
    """The least and the greatest number that each cell could be; NaN where it has none."""

    low: Floats
    high: Floats
    """The very same array as `low`, if every number is exact."""
    is_text: Mask | None = None
    """The cells that are neither numbers, ranges nor missing."""

    @staticmethod
    def of(cells: pl.Series, reads_ranges: bool = True) -> "Ranges":
        values, is_text = guess_numbers(cells)
        if is_text is None or cells.dtype != pl.String or not reads_ranges:
            return Ranges(values, values, is_text)
        parts = cells.filter(is_text).str.extract_groups(_RANGE).struct.unnest()
        if not (parts["limit"].count() or parts["start"].count()):
            return Ranges(values, values, is_text)
        limit, start, end = (guess_numbers(parts[key])[0] for key in ("limit", "start", "end"))
        sign = parts["sign"].str.to_lowercase().fill_null("")
        is_under, is_over = sign.is_in(_UNDER).to_numpy(), sign.is_in(_OVER).to_numpy()
        limit = np.where(is_under, np.nextafter(limit, -np.inf), limit)
        limit = np.where(is_over, np.nextafter(limit, np.inf), limit)
        is_cap = is_under | sign.is_in(_AT_MOST).to_numpy()
        least = np.where(is_cap, -np.inf, np.fmax(limit, start))
        greatest = np.where(is_cap, limit, np.where(np.isnan(end), np.inf, end))
        is_range = least <= greatest
        low, high, is_still_text = values.copy(), values.copy(), is_text.copy()
        low[is_text] = np.where(is_range, least, np.nan)
        high[is_text] = np.where(is_range, greatest, np.nan)
        is_still_text[is_text] = ~is_range
        return Ranges(low, high, is_still_text)

    @property
    def are_exact(self) -> bool:
        return self.low is self.high

    @property
    def values(self) -> Floats:
        """A number within each range, which falls in the same bin between `uncut` edges."""
        return self.low if self.are_exact else np.where(np.isinf(self.low), self.high, self.low)

    def meet(self, compare: Callable[[Any, Any], Any], limit: float) -> Mask:
        """Return which cells meet a comparison, whatever number of their range they are."""
        is_met: Mask = compare(self.low, limit)
        return is_met if self.are_exact else is_met & compare(self.high, limit)

    def undecided(self, compare: Callable[[Any, Any], Any], limit: float) -> Mask:
        """Return which cells are text, or have a range on both sides of the limit."""
        straddles: Mask = compare(self.low, limit) != compare(self.high, limit)
        return straddles if self.is_text is None else straddles | self.is_text

    def uncut(self, edges: Iterable[float]) -> list[float]:
        """Return those of the edges between bins that divide no cell's range."""
        is_wide = slice(0) if self.are_exact else self.low < self.high
        wide = Ranges(self.low[is_wide], self.high[is_wide])
        return [edge for edge in edges if not wide.undecided(operator.ge, edge).any()]

"""Groups of rows by the value of a column."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Mask, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..dataset.dataset import Predictions
from ..metrics.ranking import Ranking
from ..reading.cells import guess_numbers
from ..reading.profile import Profile

MOST_SLICES = 100
_MOST_UNBINNED = 20
_BINS = 5
_MISSING, _OTHER = "(missing)", "(other)"
_NO_NUMBER = (math.inf, -math.inf)


@dataclass(frozen=True)
class Slice:
    """A rule, not a list of rows, so that it can be saved and applied to other data."""

    column: str
    value: str
    bounds: tuple[float, float] | None = None
    """For a bin: low <= number < high."""
    other_than: tuple[str, ...] = ()

    def describe(self) -> str:
        return f"{self.column}{':' if self.bounds else ' ='} {self.value}"

    def rows(self, predictions: Predictions) -> Ints:
        cells = predictions.column(predictions.table.column(self.column, "by", "--by"))
        members = self.members(_numbers(cells) if self.bounds else _texts(cells))
        if not members.any():
            raise Problem(f"No row of {predictions.name} is in the slice {self.describe()}.")
        return np.flatnonzero(members)

    def members(self, values: Floats | pl.Series) -> Mask:
        if isinstance(values, pl.Series):
            among = values.is_in(self.other_than or (self.value,)).to_numpy()
            return ~among if self.other_than else among
        if self.bounds is None or self.bounds == _NO_NUMBER:
            return np.isnan(values)
        low, high = self.bounds
        return (values >= low) & ((values < high) | (high == math.inf))


def likely_column(predictions: Predictions) -> str:
    """A spare column of categories if there is one, to slice by until told otherwise."""
    spare = predictions.spare_columns[:50] or predictions.table.columns
    categories = (name for name in spare if Profile(predictions.table.sample[name]).is_classlike)
    return next(categories, spare[0])


def slices_of(
    predictions: Predictions, column: str, progress: Progress = silent
) -> list[tuple[Slice, Ints]]:
    """Each slice with its rows, in natural order. A numeric column of many values is binned."""
    column = predictions.table.column(column, "by", "--by")
    cells, sample = predictions.column(column), Profile(predictions.table.sample[column])
    values: Floats | pl.Series
    most = _MOST_UNBINNED if not sample.is_fractional else 2 * _BINS
    if sample.is_numeric and cells.n_unique() > most:
        values = _numbers(cells)
        slices = [*_bins(column, values, predictions), Slice(column, _MISSING, _NO_NUMBER)]
    else:
        values = _texts(cells)
        tally = (
            values.rename("value").value_counts().sort("count", "value", descending=[True, False])
        )
        shown = tally["value"].head(MOST_SLICES - (len(tally) > MOST_SLICES))
        names = tuple(sorted(shown, key=display.natural_order))
        slices = [*(Slice(column, name) for name in names), Slice(column, _OTHER, None, names)]
    found = []
    for done, one in enumerate(slices):
        progress(f"Slicing by {column}", done / len(slices))
        found.append((one, np.flatnonzero(one.members(values))))
    return [(one, rows) for one, rows in found if len(rows)]


def rank_slices(
    predictions: Predictions,
    slices: list[tuple[Slice, Ints]],
    model: int,
    positive: int,
    lower_is_positive: bool,
) -> list[tuple[Slice, Ranking]]:
    chosen, weights = predictions.models[model], predictions.weights
    scores, is_hard = chosen.scores_for(positive), chosen.predicted is not None

    def rank(rows: Ints) -> Ranking:
        own_weights = None if weights is None else weights[rows]
        is_positive = predictions.truth[rows] == positive
        return Ranking.of(is_positive, scores[rows], own_weights, lower_is_positive, is_hard)

    return [(one, rank(rows)) for one, rows in slices]


def _numbers(cells: pl.Series) -> Floats:
    return guess_numbers(cells)[0]


def _texts(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise Problem(f"“{cells.name}” holds {cells.dtype} values, which make no slices.")
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None).fill_null(_MISSING)


def _bins(column: str, values: Floats, predictions: Predictions) -> list[Slice]:
    """Fifths, with their edges rounded as far as keeps them apart."""
    finite = np.isfinite(values)
    weights = None if predictions.weights is None else pick(predictions.weights, finite)
    edges: list[float] = []
    if finite.any() and (weights is None or weights.any()):
        shares = np.arange(1, _BINS) / _BINS
        exact = np.unique(
            np.quantile(values[finite], shares, method="inverted_cdf", weights=weights)
        )
        gap = np.diff(exact).min() if len(exact) > 1 else 0
        edges = (exact.round(1 - math.floor(math.log10(gap))) if gap else exact).tolist()
    slices = []
    for low, high in pairwise([-math.inf, *edges, math.inf]):
        start, end = display.exact(low), display.exact(high)
        name = f"< {end}" if low == -math.inf else f"≥ {start}" if high == math.inf else ""
        slices.append(Slice(column, name or f"{start} to < {end}", (low, high)))
    return slices

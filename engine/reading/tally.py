"""Have an engine count the rows by truth, by any other columns and by cell of a grid of scores.

A cell is numbered by a sum of terms that never fall as the score rises, so cells never overlap,
however an engine rounds. Each comes back with its lowest and highest score. What is exact is
decided from those, and not from the arithmetic.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats
from ..base.errors import Problem
from ..base.numerals import are_short, widened
from ..base.progress import Progress, silent
from ..base.translation import _
from .scan import Scan, collect

COUNT, LOWEST, HIGHEST = "number of rows", "{} (lowest)", "{} (highest)"
MOST_COUNTS = 5_000_000
_CELL, _SCORE, _LOW, _HIGH, _SUM = (f"limen {k}" for k in ("cell", "score", "low", "high", "sum"))
_CELLS = 1_000
"""About how many cells a range of scores is cut into."""
_MOST_VALUES, _MOST_ZOOMS, _MOST_TIES, _MOST_PASSES = 10_000, 16, 8, 3
_CROWDED, _AT_AN_END = 0.01, 0.0001
"""The shares of a class at which a cell is cut up: any cell, and one next to 0 or to certainty."""
_MOST_SLOTS = 1 << 18
_BLOCK = 1 << 16  # small enough that a block's temporaries stay in the processor's cache


@dataclass(frozen=True)
class Cutter:
    """The recipe of a grid. Its edges are short decimals, which make readable thresholds."""

    per_unit: float | None
    """How many cells there are from 0 to 1; `None` for a cell for each distinct score."""
    zooms: tuple[tuple[float, float], ...] = ()
    """The ranges that are cut finer."""
    points: tuple[float, ...] = ()
    """The scores that get a cell to themselves, so that they are exact in either direction."""

    def terms(self, score: Any, floor: Callable[[Any], Any]) -> list[Any]:
        """Return what adds up to each score's cell, for an array or for an engine's expression."""
        if self.per_unit is None:
            return [score]
        limit = min(1e18 / self.per_unit, 1e308)  # Spark's floor is a 64-bit integer
        terms = [floor(score.clip(-limit, limit) * self.per_unit)]
        for low, high in self.zooms:  # each from 0, or a large term would swallow a small one
            per_unit = _per_unit(low, high)
            terms.append(floor(score.clip(low, high) * per_unit) - math.floor(low * per_unit))
        return terms + [test for point in self.points for test in (score >= point, score > point)]


def count_scores(
    scan: Scan,
    sample: pl.DataFrame,
    column: str,
    keys: Sequence[str],
    truth: Sequence[str],
    top: int | None,
    progress: Progress,
) -> pl.DataFrame:
    """Return the keys and the count of each group, with its cell's mean, lowest and highest score.

    `truth` holds the key that is the true class, if any is, and `top` is the score of certainty.
    The sample chooses the grid. Where the counts show that it misled, the rows are counted again.
    """
    is_single = sample[column].dtype == pl.Float32
    few = Scan(nw.from_native(sample.lazy()), sample.height)
    cutter = _first_cutter(count_by(few, (), column, Cutter(None), silent), scan.rows)
    while finer := _refined(cutter, count_by(few, truth, column, cutter, silent), truth, top, 1):
        cutter = finer
    with np.errstate(over="ignore"):  # no 32-bit score is between a threshold and its nearest
        points = np.array(scan.needs.thresholds, np.float32 if is_single else float)
    cutter = replace(cutter, points=(*cutter.points, *points[np.isfinite(points)].tolist()))
    for _pass in range(_MOST_PASSES):
        counts = count_by(scan, keys, column, cutter, progress)
        if not (finer := _refined(cutter, counts, truth, top, 10)):
            break
        cutter = finer
    return _with_pooled_scores(counts, keys, column, is_single)


def count_by(
    scan: Scan, keys: Sequence[str], column: str | None, cutter: Cutter, progress: Progress
) -> pl.DataFrame:
    """Count by the keys, and by the cell of any score. This is all that an engine is asked."""
    score, tallies = nw.col(_SCORE), list[pl.DataFrame]()
    groups, totals, merged = [*keys], {COUNT: nw.len()}, [pl.col(COUNT).cast(pl.Int64).sum()]
    frame = scan.frame.select(*map(nw.col, filter(None, [*keys, column])))
    if column:
        groups.append(_CELL)
        totals |= {_LOW: score.min(), _HIGH: score.max(), _SUM: score.sum()}
        merged += [pl.min(_LOW), pl.max(_HIGH), pl.sum(_SUM)]

    def tallied(part: nw.LazyFrame[Any]) -> pl.DataFrame:
        if column:
            part = part.with_columns(nw.col(column).cast(nw.Float64)).rename({column: _SCORE})
            part = part.filter(~score.is_nan())
            if (tally := _tallied_in_arrays(part, cutter)) is not None:
                return tally
            terms = (term.cast(nw.Float64) for term in cutter.terms(score, nw.Expr.floor))
            part = part.with_columns(reduce(add, terms).alias(_CELL))
        return collect(part.group_by(groups).agg(**totals).head(MOST_COUNTS + 1))

    for tally in replace(scan, frame=frame).tallied(tallied, progress):
        tallies = [
            pl.concat([*tallies, tally], how="vertical_relaxed").group_by(groups).agg(merged)
        ]
        if tallies[0].height > MOST_COUNTS:
            text = _(
                "Counting by {columns} makes over {limit} groups. Use columns with fewer values.",
                columns=display.listing(filter(None, [*keys, column])),
                limit=display.count(MOST_COUNTS),
            )
            raise Problem(text)
    return tallies[0]


def _tallied_in_arrays(part: nw.LazyFrame[Any], cutter: Cutter) -> pl.DataFrame | None:
    """Return the tally of a batch from Polars, if its groups are few enough to index arrays by.

    That spares hashing each row. The score is the batch's last column.
    """
    kinds = part.drop(_SCORE).collect_schema().dtypes()
    are_whole = cutter.per_unit and all(kind.is_integer() or kind == nw.Boolean for kind in kinds)
    if not (are_whole and part.implementation.is_polars()):
        return None

    def groups_of(rows: pl.DataFrame) -> list[Floats]:
        *keys, scores = (cells.to_numpy() for cells in rows)
        return [*keys, reduce(add, cutter.terms(scores, np.floor))]

    rows = collect(part)
    lows, highs = np.array(groups_of(rows.min().vstack(rows.max())), float).T
    shape = highs - lows + 1
    is_small = shape.prod() <= _MOST_SLOTS and np.abs([lows, highs]).max() < 2**52
    if not is_small or any(cells.has_nulls() for cells in rows):
        return None
    counts, least, most, sums = (np.full(int(shape.prod()), x) for x in (0.0, np.inf, -np.inf, 0.0))
    for block in rows.iter_slices(_BLOCK):
        slots: Any = np.zeros(block.height)
        for values, low, size in zip(groups_of(block), lows, shape, strict=True):
            slots *= size  # in place, which spares three arrays
            slots += values
            slots -= low
        slots, scores = slots.astype(np.intp), block[_SCORE].to_numpy()
        np.add.at(counts, slots, 1.0)
        np.minimum.at(least, slots, scores)
        np.maximum.at(most, slots, scores)
        np.add.at(sums, slots, scores)
    groups = np.indices(shape.astype(int)).reshape(len(shape), -1) + lows[:, None]
    names = [*rows.columns[:-1], _CELL, COUNT, _LOW, _HIGH, _SUM]
    tally = pl.DataFrame([*groups, counts, least, most, sums], names)
    return tally.filter(counts > 0).cast(rows.drop(_SCORE).schema)


def _per_unit(low: float, high: float) -> float:
    """Return the power of ten that cuts a range best, and leaves cells' numbers within 64 bits."""
    width = max(high - low, abs(low) * 1e-14, 1e-290)
    return 10.0 ** round(math.log10(_CELLS / min(width, 1e290)))


def _first_cutter(values: pl.DataFrame, rows: int) -> Cutter:
    """Return an even grid over a sample's scores, or no grid if all the rows have few values."""
    counts, sampled = values[COUNT].to_numpy(), max(int(values[COUNT].sum()), 1)
    unseen = (counts == 1).sum() * rows / sampled  # Good and Turing's estimate
    if values.height and max(values.height, unseen) <= _MOST_VALUES:
        return Cutter(None)
    finite = values.filter(pl.col(_LOW).is_finite())
    ties = finite.filter(pl.col(COUNT) > sampled * _CROWDED / 2).sort(COUNT, _LOW).tail(_MOST_TIES)
    scores = finite[_LOW].to_numpy()
    per_unit = _per_unit(scores.min(), scores.max()) if len(scores) > 1 else _CELLS
    return Cutter(per_unit, points=tuple(ties[_LOW]))


def _refined(
    cutter: Cutter, counts: pl.DataFrame, truth: Sequence[str], top: int | None, tolerance: int
) -> Cutter | None:
    """Return the cutter with a zoom on each run of cells that are too coarse; `None` if none are.

    A crowded cell blurs the areas. A wide one near 0 or certainty blurs the log loss.
    """
    rows = pl.sum(COUNT)
    by_class = counts.group_by(_CELL, *truth).agg(rows, pl.min(_LOW), pl.max(_HIGH))
    share = pl.col(COUNT) / (rows.over(truth) if truth else rows).clip(10 / _CROWDED)
    by_cell = by_class.with_columns(share).group_by(_CELL)
    cells = by_cell.agg(pl.max(COUNT), pl.min(_LOW), pl.max(_HIGH)).sort(_CELL)
    shares, lows, highs = (cells[name].to_numpy() for name in (COUNT, _LOW, _HIGH))
    with np.errstate(invalid="ignore", over="ignore"):
        widths = highs - lows
    is_coarse = shares > _CROWDED * tolerance
    if top:
        is_wide = widths > np.minimum(lows, top - highs).clip(top * 1e-15) / 10
        is_coarse |= is_wide & (shares > _AT_AN_END * tolerance)
    is_coarse &= (widths > 0) & np.isfinite(widths)
    runs = np.flatnonzero(np.diff(is_coarse, prepend=False, append=False)).reshape(-1, 2)
    ranges = ((float(lows[start]), float(highs[end - 1])) for start, end in runs)
    zooms = tuple(dict.fromkeys((*cutter.zooms, *ranges)))[:_MOST_ZOOMS]
    return None if zooms == cutter.zooms else replace(cutter, zooms=zooms)


def _with_pooled_scores(
    counts: pl.DataFrame, keys: Sequence[str], column: str, is_single: bool
) -> pl.DataFrame:
    """Give all the groups of a cell one score, so that they tie. As their mean, it keeps sums."""
    # Sums depend on the order in which the engine added, and no result may.
    mean = (pl.sum(_SUM) / pl.sum(COUNT)).round_sig_figs(10).clip(pl.min(_LOW), pl.max(_HIGH))
    cells = counts.group_by(_CELL).agg(mean.first(), pl.min(_LOW), pl.max(_HIGH))
    scores = cells.drop(_CELL).to_numpy()
    if is_single:
        singles = scores.astype(np.float32)
        is_short = are_short(singles[:, 1:].ravel())
        scores = widened(singles, is_short)
    names = [column, LOWEST.format(column), HIGHEST.format(column)]
    cells = pl.DataFrame(scores, names, orient="row").with_columns(cells[_CELL])
    return counts.join(cells, _CELL).select(*keys, *names, COUNT)

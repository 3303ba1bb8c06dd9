"""Tables from what a script has in memory."""

import math
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from ..base.errors import Problem
from ..base.progress import silent
from ..base.translation import _
from ..reading.formats.files import read_frame
from ..reading.formats.scans import scanned
from ..reading.limits import TooLarge, check_shape
from ..reading.scan import ENGINES, Scan, collect, count_rows
from ..reading.table import Table, unique_names

Location = str | PathLike[str]
Data = Any
"""A path, any frame that Narwhals knows, or a mapping of names to columns."""
_FEW_ROWS = 200_000
_NULLABLE = {"Int64": "Int64", "Boolean": "boolean"}
"""pandas' types that stay the same whether or not some row has no score."""


def check_ending(path: Location, *endings: str) -> str:
    """Return the path's ending, and refuse any other, so that no data is written over."""
    if (ending := Path(path).suffix.lower()) not in endings:
        raise Problem(_("The name must end in one of: {endings}.", endings=", ".join(endings)))
    return ending


def as_source(data: Data, name: str) -> Path | Table:
    return Path(data) if isinstance(data, str | PathLike) else read_frame(as_frame(data), name)


def as_main_source(data: Data, name: str, grid: bool) -> Path | Table:
    """Like `as_source`, but leave a lazy frame in its engine if it does not fit, or with `grid`."""
    if isinstance(data, str | PathLike):
        return Path(data)
    frame = nw.from_native(data, pass_through=True)
    if not (isinstance(frame, nw.LazyFrame) and frame.implementation in ENGINES):
        if not grid:
            return as_source(data, name)
        frame = nw.from_native(as_frame(data).lazy())
    if not grid and (head := collect(frame.head(_FEW_ROWS + 1))).height <= _FEW_ROWS:
        return read_frame(head, name)  # which ran the query only once
    rows = count_rows(frame)
    if not grid:
        with suppress(TooLarge):
            check_shape(rows, head.width, name, int(head.estimated_size()) * rows // head.height)
            return read_frame(collect(frame), name)
    return scanned(Scan(frame, rows), name, silent)


def is_table(data: Data) -> bool:
    return isinstance(data, Mapping) or hasattr(type(data), "columns")


def as_frame(data: Data) -> pl.DataFrame:
    if hasattr(type(data), "reset_index") and any(data.index.names):  # an id may be pandas' index
        data = data.reset_index(allow_duplicates=True)
    if is_table(data) and hasattr(type(data), "items"):
        # pandas goes by column too: Narwhals would need pyarrow, and refuse mixed cells.
        return _of_columns(list(data.items()))
    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        kind = type(data).__name__
        raise Problem(_("A {kind} is not a path, a data frame or a mapping of columns.", kind=kind))
    return collect(frame)


def like(data: Data, frame: pl.DataFrame, width: int) -> Any:
    """Return `frame`, whose first `width` columns are `data`'s, in its kind if that is eager."""
    added = frame[:, width:]
    if nw.dependencies.is_pandas_like_dataframe(data):
        kinds = {cells.name: kind for cells in added if (kind := _NULLABLE.get(str(cells.dtype)))}
        return data.assign(**{cells.name: cells.to_numpy() for cells in added}).astype(kinds)
    if nw.dependencies.is_pyarrow_table(data):
        columns = nw.from_native(added.to_arrow()).iter_columns()
        return nw.from_native(data).with_columns(*columns).to_native()
    return frame


def _of_columns(pairs: list[tuple[Any, Any]]) -> pl.DataFrame:
    names = unique_names(str(name) for name, cells in pairs)
    columns = [as_series(pair[1]).alias(name) for name, pair in zip(names, pairs, strict=True)]
    if len({len(cells) for cells in columns}) > 1:
        lengths = ", ".join(f"{cells.name} {len(cells)}" for cells in columns)
        raise Problem(_("The columns must be equally long, not {lengths}.", lengths=lengths))
    return pl.DataFrame(columns)


def as_series(cells: Any) -> pl.Series:
    """Convert any column to a series. A matrix becomes a column of lists."""
    if isinstance(cells, pl.Series):
        return cells
    is_missing = np.asarray(cells.isna()) if hasattr(cells, "isna") else None
    cells = dense(cells)
    values = np.asarray(cells, object if isinstance(cells, list | tuple) else None)
    if values.dtype.kind in "mM" and np.datetime_data(values.dtype)[0] in ("h", "m", "s"):
        values = values.astype(f"{values.dtype.kind}8[ms]")  # the coarsest that Polars takes
    if values.dtype != object:
        return pl.Series(values.astype(np.float32) if values.dtype == np.float16 else values.copy())
    if is_missing is not None:
        values = values.copy()
        values[is_missing] = None
    plain = list(map(_plain, values.tolist()))
    with suppress(TypeError, OverflowError, pl.exceptions.PolarsError):  # cells of several kinds
        if (series := pl.Series(plain, strict=True)).dtype != pl.Object:
            return series
    return pl.Series([None if cell is None else str(cell) for cell in plain], dtype=pl.String)


def _plain(cell: Any) -> Any:
    if isinstance(cell, set | frozenset | tuple):
        return list(map(_plain, cell if isinstance(cell, tuple) else sorted(cell, key=str)))
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def dense(matrix: Any) -> Any:
    """Return an array for SciPy's sparse matrices, which `MultiLabelBinarizer` may give."""
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix

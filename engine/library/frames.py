"""Tables from what a script has in memory."""

import math
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..base.errors import Problem
from ..base.translation import _
from ..reading.classes import class_name
from ..reading.formats.files import read_frame
from ..reading.table import Table, unique_names

Data = Any
"""A path, a pandas or Polars frame, or a mapping of names to columns. pandas is never imported."""


def as_source(data: Data, name: str) -> Path | Table:
    return Path(data) if isinstance(data, str | PathLike) else read_frame(as_frame(data), name)


def as_frame(data: Data) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect()
    if hasattr(data, "reset_index") and any(data.index.names):  # in pandas, an id may be the index
        data = data.reset_index(allow_duplicates=True)
    if not (isinstance(data, Mapping) or hasattr(data, "columns")):
        kind = type(data).__name__
        raise Problem(_("A {kind} is not a path, a data frame or a mapping of columns.", kind=kind))
    pairs = list(data.items())
    names = unique_names(str(name) for name, cells in pairs)
    columns = [
        as_series(cells).alias(name) for name, (key, cells) in zip(names, pairs, strict=True)
    ]
    if len({len(cells) for cells in columns}) > 1:
        lengths = ", ".join(f"{cells.name} {len(cells)}" for cells in columns)
        raise Problem(_("The columns must be equally long, not {lengths}.", lengths=lengths))
    return pl.DataFrame(columns)


def as_series(cells: Any) -> pl.Series:
    """A matrix becomes a column of lists."""
    if isinstance(cells, pl.Series):
        return cells
    is_missing = np.asarray(cells.isna()) if hasattr(cells, "isna") else None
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
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def labelled_scores(labels: Any, scores: Any) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A frame, and the choices that read it. `scores` may map models' names to their scores."""
    models = dict(scores) if isinstance(scores, Mapping) else {"score": scores}
    frame = as_frame({"label": labels} | models)
    choices: dict[str, Any] = {"label": "label", "scores": tuple(frame.columns[1:])}
    widths = {np.shape(one)[1] for one in models.values() if np.ndim(one) == 2} - {1}
    if widths:
        choices["class_order"] = _classes_of_columns(frame["label"], max(widths))
    return frame, choices | {"are_separate_models": True}


def _classes_of_columns(labels: pl.Series, width: int) -> tuple[str, ...]:
    """As scikit-learn orders them: sorted, or by place if the labels are places."""
    classes = [class_name(value) for value in labels.drop_nulls().unique().sort()]
    places = [str(place) for place in range(width)]
    if len(classes) == width:
        return tuple(classes)
    # With neither 0 nor the last place among them, they could as well be numbered from 1.
    if set(classes) <= set(places) and "0" in classes:
        return tuple(places)
    raise Problem(
        _(
            "There are {width} columns of scores and {count} classes among the labels, so it is "
            "not known which is which. Use a frame whose columns name their classes.",
            width=width,
            count=len(classes),
        )
    )

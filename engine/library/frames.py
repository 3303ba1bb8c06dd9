"""Tables from what a script has in memory."""

import math
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..reading.classes import class_name
from ..reading.formats.files import read_frame
from ..reading.table import Table, unique_names

Data = Any
"""A path, a pandas or Polars frame, or a mapping of names to columns. pandas is never imported."""


def as_source(data: Data, name: str) -> Path | Table:
    return Path(data) if isinstance(data, str | PathLike) else read_frame(as_frame(data), name)


def is_table(data: Data) -> bool:
    return isinstance(data, Mapping) or hasattr(data, "columns")


def as_frame(data: Data) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect()
    if hasattr(data, "reset_index") and any(data.index.names):  # in pandas, an id may be the index
        data = data.reset_index(allow_duplicates=True)
    if not is_table(data):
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
    """Convert any column to a series. A matrix becomes a column of lists."""
    if isinstance(cells, pl.Series):
        return cells
    is_missing = np.asarray(cells.isna()) if hasattr(cells, "isna") else None
    cells = _dense(cells)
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


def labelled_scores(labels: Any, scores: Any) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A frame, and the choices that read it. `scores` may map models' names to their scores."""
    models = dict(scores) if isinstance(scores, Mapping) else {"score": scores}
    if has_several_labels(labels):
        return _with_several_labels(labels, models)
    frame = as_frame({"label": labels} | models)
    choices: dict[str, Any] = {"label": "label", "scores": tuple(frame.columns[1:])}
    widths = {np.shape(matrix)[1] for matrix in models.values() if np.ndim(matrix) == 2} - {1}
    if widths:
        choices["class_order"] = _classes_of_columns(frame["label"], max(widths))
    return frame, choices | {"are_separate_models": True}


def _dense(matrix: Any) -> Any:
    """SciPy's sparse matrices are what `MultiLabelBinarizer` may return."""
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def has_several_labels(labels: Any) -> bool:
    """Whether each row is a list of names or a vector of flags, unless all of those are one-hot."""
    labels = _dense(labels)
    if len(getattr(labels, "shape", ())) != 2:
        cells = labels if hasattr(labels, "__len__") else ()
        first = next((cell for cell in cells if cell is not None), None)
        if not isinstance(first, list | tuple | set | frozenset | np.ndarray | pl.Series):
            return False
    try:
        flags = np.asarray(labels, float)
    except (TypeError, ValueError):
        return True
    if flags.ndim != 2 or flags.shape[1] == 1:
        return flags.ndim != 2
    return not (np.isin(flags, (0, 1)).all() and (flags.sum(1) == 1).all())


def _with_several_labels(
    labels: Any, models: Mapping[str, Any]
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A data frame names the labels by its columns, and is matched to the others by them."""
    outputs = {str(name): _positive_columns(_dense(table)) for name, table in models.items()}
    tables = {"label": _dense(labels)} | outputs
    if len(tables) == len(outputs):
        raise Problem(_("A model cannot be called “label”."))
    named = [
        list(map(str, table.columns)) for table in tables.values() if hasattr(table, "columns")
    ]
    order = named[0] if named else []
    for name, table in tables.items():
        if hasattr(table, "columns"):
            tables[name] = _in_order(table, order, name)
    frame = as_frame(tables)
    hard = tuple(name for name in frame.columns[1:] if not _are_scores(frame[name]))
    scores = tuple(name for name in frame.columns[1:] if name not in hard)
    choices = {"scores": scores, "predictions": hard, "class_order": tuple(order)}
    return frame, choices | {"label": "label", "labels_per_row": "several"}


def _positive_columns(scores: Any) -> Any:
    """`MultiOutputClassifier.predict_proba` returns a (rows, 2) array for each label."""
    if isinstance(scores, list) and scores and getattr(scores[0], "shape", ())[1:] == (2,):
        return np.column_stack([matrix[:, -1] for matrix in scores])
    return scores


def _in_order(table: Any, order: list[str], name: str) -> Any:
    frame = as_frame(table if isinstance(table, pl.DataFrame) else dict(table.items()))
    by_name = dict(zip(map(str, table.columns), frame, strict=True))
    if by_name.keys() != set(order):
        text = _(
            "The columns of {name} must be those of the labels: {labels}.",
            name=name,
            labels=display.listing(order),
        )
        raise Problem(text)
    return pl.DataFrame([by_name[label] for label in order]).to_numpy()


def _are_scores(cells: pl.Series) -> bool:
    kind = cells.dtype
    if not isinstance(kind, pl.List | pl.Array):
        return True
    is_float = kind.inner.is_float() or kind.inner == pl.Struct
    return is_float or (kind.inner.is_integer() and isinstance(kind, pl.Array) and _beyond(cells))


def _beyond(cells: pl.Series) -> bool:
    """Whether whole numbers are more than yes and no."""
    return bool((cells.explode().abs() > 1).any())


def _classes_of_columns(labels: pl.Series, width: int) -> tuple[str, ...]:
    """Return each column's class as scikit-learn orders them: sorted, or by index."""
    classes = [class_name(value) for value in labels.drop_nulls().unique().sort()]
    indices = [str(index) for index in range(width)]
    if len(classes) == width:
        return tuple(classes)
    # With neither 0 nor the last place among them, they could as well be numbered from 1.
    if set(classes) <= set(indices) and "0" in classes:
        return tuple(indices)
    raise Problem(
        _(
            "There are {width} columns of scores and {count} classes among the labels, so it is "
            "not known which is which. Use a frame whose columns name their classes.",
            width=width,
            count=len(classes),
        )
    )

"""A table from true labels and scores that come apart, as scikit-learn gives them."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..reading.classes import class_name
from .frames import Data, as_frame, dense, is_table


def with_scores(data: Data, scores: Any) -> tuple[Data, dict[str, Any]]:
    """Return the data and the choices that read it, whether `scores` names columns or is one."""
    is_path = isinstance(data, str | PathLike)
    if scores is None or is_path or (is_table(data) and _are_names(scores)):
        return data, {"scores": scores}
    return labelled_scores(data, scores)


def _are_names(scores: Any) -> bool:
    return not is_table(scores) and all(np.ndim(name) == 0 for name in scores)


def labelled_scores(labels: Any, scores: Any) -> tuple[pl.DataFrame, dict[str, Any]]:
    """Return a frame, and the choices that read it. `scores` may map models' names to theirs."""
    models = dict(scores) if isinstance(scores, Mapping) else {"score": scores}
    if has_several_labels(labels):
        return _with_several_labels(labels, models)
    if hasattr(scores, "columns") and _columns(scores).columns[:1] not in (["0"], ["column_0"]):
        # Named columns may be models, or classes in any order, which the reader tells apart.
        frame = as_frame({"label": labels} | _columns(scores).to_dict())
        return frame, {"label": "label", "scores": tuple(frame.columns[1:])}
    frame = as_frame({"label": labels} | models)
    choices: dict[str, Any] = {"label": "label", "scores": tuple(frame.columns[1:])}
    widths = {np.shape(matrix)[1] for matrix in models.values() if np.ndim(matrix) == 2} - {1}
    if widths:
        choices["class_order"] = _classes_of_columns(frame["label"], max(widths))
    return frame, choices | {"are_separate_models": True}


def has_several_labels(labels: Any) -> bool:
    """Whether each row is a list of names or a vector of flags, unless all of those are one-hot."""
    labels = dense(labels)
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
    """Return the same for several labels. A data frame names them, and is matched by name."""
    outputs = {str(name): _positive_columns(dense(table)) for name, table in models.items()}
    tables = {"label": dense(labels)} | outputs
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
    """Return one matrix from the (rows, 2) array for each label of a `MultiOutputClassifier`."""
    if isinstance(scores, list) and scores and getattr(scores[0], "shape", ())[1:] == (2,):
        return np.column_stack([matrix[:, -1] for matrix in scores])
    return scores


def _columns(table: Any) -> pl.DataFrame:
    """Return a frame's columns, without any index."""
    return as_frame(dict(table.items()) if hasattr(table, "items") else table)


def _in_order(table: Any, order: list[str], name: str) -> Any:
    by_name = dict(zip(map(str, table.columns), _columns(table), strict=True))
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
    return is_float or (
        kind.inner.is_integer() and isinstance(kind, pl.Array) and _exceeds_flags(cells)
    )


def _exceeds_flags(cells: pl.Series) -> bool:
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

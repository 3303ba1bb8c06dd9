"""NumPy's .npy and .npz. Nothing is ever unpickled."""

import re
from collections import Counter
from collections.abc import Mapping
from io import BytesIO
from itertools import chain
from tokenize import TokenError
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...base import display
from ...base.errors import Problem
from ...base.translation import _
from .. import limits
from ..table import Table, name_for_values, unique_names

Array = NDArray[Any]


def read_arrays(files: Mapping[str, bytes], name: str) -> Table:
    """Read a table from `files`, which hold an array each, under its name or an empty one."""
    loaded = {key: _load(data, name) for key, data in files.items()}
    arrays = {key: array for key, array in loaded.items() if array.ndim in (1, 2) and array.size}
    if not arrays:
        raise Problem(_("{name} has no array of one or two dimensions.", name=name))
    # Beside those with a row for each case, there may be a short one such as the classes' names.
    lengths = Counter(map(len, arrays.values()))
    shared = [length for length, count in lengths.items() if count > 1] or list(lengths)
    if len(shared) > 1:
        raise Problem(
            _(
                "The arrays of {name} differ in length: {arrays}. Save those of one set of rows.",
                name=name,
                arrays=display.listing(f"{key} ({len(array)})" for key, array in arrays.items()),
            )
        )
    columns = [
        column
        for key, array in arrays.items()
        if len(array) == shared[0]
        for column in _columns("" if re.fullmatch(r"arr_\d+", key) else key, array, name)
    ]
    names = unique_names(cells.name or f"column {n}" for n, cells in enumerate(columns, 1))
    return Table.of(pl.DataFrame(dict(zip(names, columns, strict=True))), name)


def _load(data: bytes, name: str) -> Array:
    try:
        array = np.lib.format.read_array(BytesIO(data), allow_pickle=False)
    except (ValueError, TypeError, SyntaxError, TokenError, OverflowError, MemoryError) as error:
        if "allow_pickle" in str(error):
            text = _(
                "{name} holds pickled Python objects, which could run code and are never opened. "
                "Save its arrays as numbers, or as text with astype(str).",
                name=name,
            )
        else:
            text = _("{name} is a damaged or unfinished NumPy file.", name=name)
        raise Problem(text) from error
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def _columns(key: str, array: Array, name: str) -> list[pl.Series]:
    limits.check_shape(len(array), 1, name, 2 * array.nbytes)
    if array.dtype.names:
        parts = (_columns(field, array[field], name) for field in array.dtype.names)
        return list(chain.from_iterable(parts))
    if array.dtype.kind not in "biufSUM" or array.ndim > 2:
        raise Problem(_("{name} has an array that is neither numbers nor text.", name=name))
    if array.dtype.kind == "S":
        array = np.char.decode(array, errors="replace")
    elif array.dtype.kind == "M":
        array = array.astype(str)
    elif array.dtype.kind == "f" and array.itemsize not in (4, 8):
        array = array.astype(float)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.ndim == 1:
        cells = pl.Series(array)
        return [cells.alias(key or name_for_values(cells))]
    if array.dtype.kind != "U" and (key := key or _name_for_rows(array)):
        return [pl.Series(key, array)]
    limits.check_shape(len(array), array.shape[1], name)
    return [pl.Series(column) for column in array.T]


def _name_for_rows(array: Array) -> str:
    """Return a name for a matrix; empty if its columns differ in kind, as labels and scores do."""
    if np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all():
        return "label"
    with np.errstate(all="ignore"):
        is_whole = ((array == np.floor(array)) | np.isnan(array)).all(axis=0)
        are_shares = np.allclose(array.sum(axis=1), 1, atol=0.01)
    return "score" if are_shares or not is_whole.any() else ""

"""JSON Lines, an array of objects, and an object of columns."""

import json
import re
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
import polars as pl

from ...base import display
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from ...dataset.dataset import Omission
from .. import limits
from ..table import Table


def read_json(text: bytes, name: str, is_array: bool, progress: Progress) -> Table:
    limits.check_memory(4 * len(text), name)
    if is_array:
        return Table.of(pl.read_json(text, infer_schema_length=None), name)
    if not re.search(rb"\}\s*\{", text) and (frame := _by_columns(text, name)) is not None:
        return Table.of(frame, name)
    try:
        return Table.of(pl.read_ndjson(text, infer_schema_length=None), name)
    except pl.exceptions.PolarsError:
        return _read_carefully(text, name, progress)


def _by_columns(text: bytes, name: str) -> pl.DataFrame | None:
    """A dictionary of lists, or pandas' dictionary of dictionaries; `None` for anything else."""
    limits.check_memory(12 * len(text), name)
    try:
        columns = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not all(isinstance(cells, list | dict) for cells in columns.values()):
        return None
    keyed = [dict(enumerate(one)) if isinstance(one, list) else one for one in columns.values()]
    if any(cells.keys() != keyed[0].keys() for cells in keyed):
        raise Problem(
            _(
                "The columns of {name} ({columns}) differ in their rows.",
                name=name,
                columns=display.listing(columns),
            )
        )
    limits.check_shape(len(keyed[0]), len(keyed), name)
    aligned = (_column([cells[row] for row in keyed[0]]) for cells in keyed)
    return pl.DataFrame(dict(zip(columns, aligned, strict=True)))


def _read_carefully(text: bytes, name: str, progress: Progress) -> Table:
    """Slower than Polars, but it takes Python's NaN and can name a bad line."""
    limits.check_memory(12 * len(text), name)
    records: dict[int, dict[str, Any]] = {}
    broken: dict[int, str] = {}
    stream, doing = BytesIO(text), _("Reading {name}", name=name)
    for number, line in enumerate(stream, 1):
        progress(doing, stream.tell() / len(text))
        try:
            records[number] = {**json.loads(line)}
        except (ValueError, TypeError, RecursionError):
            if line.strip():
                broken[number] = line.decode().strip()
    keys = dict.fromkeys(key for record in records.values() for key in record)
    limits.check_shape(len(records), len(keys), name)
    frame = pl.DataFrame({key: _column([row.get(key) for row in records.values()]) for key in keys})
    table = Table(name, frame, np.array(list(records), np.uint32), unit="line")
    if not broken:
        return table
    lines, found = np.array(list(broken)), pl.Series(list(broken.values()))
    omission = Omission(_("The line is not a whole JSON object."), lines, found)
    return replace(table, malformed=(omission,))


def _column(cells: list[Any]) -> pl.Series:
    """As text, like a CSV's, since one column may mix kinds."""
    texts = [cell if isinstance(cell, str | None) else json.dumps(cell) for cell in cells]
    return pl.Series(texts, dtype=pl.String)

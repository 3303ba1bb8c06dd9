"""JSON Lines, an array of objects, the layouts that pandas writes, and any of those under a key."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from types import UnionType
from typing import Any

import numpy as np
import polars as pl

from ...base import display
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from ...dataset.dataset import Omission
from .. import limits
from ..conventions import is_conventional
from ..table import Dialect, Table, pick_sheet, unique_names

_KEY = re.compile(rb'[{,]\s*+"([^"]*+)"\s*+:')
_DEEPEST = 4
"""How many keys deep a table is looked for."""
_DEEPEST_KEY = 100
_MOST_PARTS = 10
_WINDOWS, _WINDOW_BYTES = 8, 1 << 18


def read_json(
    text: bytes, name: str, sheet: str | None, dialect: Dialect, progress: Progress
) -> Table | None:
    """Read JSON that starts with an object, or an array of objects or of rows; or else `None`."""
    if re.match(rb"\s*\[\s*\[", text) and _are_all(rows := _parsed(text, name), list):
        names = [f"column {index + 1}" for index in range(len(rows[0]))]
        return Table.of(_from_rows(names, rows, name), name)
    if not (start := re.match(rb'\s*(\[\s*)?\{\s*"', text)):
        return None
    limits.check_memory(4 * len(text), name)
    if start[1]:
        _check_keys(text, text.count(b"{"), name)
        try:
            return Table.of(pl.read_json(text, infer_schema_length=None), name)
        except pl.exceptions.PolarsError:  # Python's NaN is no JSON
            if table := _read_document(_parsed(text, name), name, sheet):
                return table
            raise
    is_rows = dialect.holds_lists and name.lower().endswith((".jsonl", ".ndjson"))
    is_document = not is_rows and not re.search(rb"\}[ \t\r]*\n\s*\{", text)
    if is_document and (table := _read_document(_parsed(text, name), name, sheet)):
        return table
    _check_keys(text, text.count(b"\n") + 1, name)
    try:
        return Table.of(pl.read_ndjson(text, infer_schema_length=None), name)
    except pl.exceptions.PolarsError:
        return _read_carefully(text, name, progress)


def _check_keys(text: bytes, rows: int, name: str) -> None:
    """Refuse too many distinct keys, each of which would be a column. A long text is sampled."""
    step = max(_WINDOW_BYTES, len(text) // _WINDOWS)
    starts = range(0, len(text), step)
    keys = [key for start in starts for key in _KEY.findall(text, start, start + _WINDOW_BYTES)]
    limits.check_density(rows, len(set(keys)), len(keys) * step // _WINDOW_BYTES, name)


def _parsed(text: bytes, name: str) -> Any:
    limits.check_memory(12 * len(text), name)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _are_all(items: Any, kind: type | UnionType) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def _read_document(document: Any, name: str, sheet: str | None) -> Table | None:
    """Read a document's table. Several are like a workbook's sheets, titled by their keys."""
    frames = {".".join(keys): frame for keys, frame in _tables_in(document, name)}
    frames = {title: frame for title, frame in frames.items() if frame.height > 1} or frames
    if len(frames) > 1:
        shapes = {
            title: (sum(map(is_conventional, frame.columns[:200])), frame.height)
            for title, frame in frames.items()
        }
        title, likely = pick_sheet(shapes, name, sheet)
        table = Table.of(frames[title], name)
        return replace(table, sheet=title, sheets=tuple(frames), likely_sheets=tuple(likely))
    if frames:
        return Table.of(frames.popitem()[1], name)
    if isinstance(document, dict) and _are_all(list(document.values()), list | dict):
        text = _(
            "The columns of {name} ({columns}) differ in their rows.",
            name=name,
            columns=display.listing(document),
        )
        raise Problem(text)
    return None


def _tables_in(
    node: Any, name: str, keys: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], pl.DataFrame]]:
    """Yield the tables at or under a value, each with the keys that lead to it."""
    if _are_all(node, dict):
        yield keys, _from_records(node, name)
    elif isinstance(node, dict) and node:
        if (frame := _from_object(node, name)) is not None:
            yield keys, frame
        elif len(keys) < _DEEPEST:
            for key, child in node.items():
                yield from _tables_in(child, name, (*keys, _encodable(key)))


def _from_object(node: dict[str, Any], name: str) -> pl.DataFrame | None:
    """Read pandas' orients split, table, index and columns, or lists that are columns."""
    if isinstance(node.get("columns"), list) and _are_all(node.get("data"), list):
        frame = _from_rows(list(map(str, node["columns"])), node["data"], name)
        index = node.get("index")
        if isinstance(index, list) and len(index) == frame.height and "index" not in frame:
            return frame.hstack([_column(index).alias("index")])
        return frame
    if "schema" in node and _are_all(node.get("data"), dict):
        return _from_records(node["data"], name)
    if _are_all(list(node.values()), dict) and _is_keyed_by_row(node):
        first, *others = node.values()
        if not all(first.keys() & row.keys() for row in others) or _holds_tables(node):
            return None
        return _from_records([{"index": key, **row} for key, row in node.items()], name)
    return _from_columns(node, name)


def _holds_tables(node: dict[str, Any]) -> bool:
    """Whether an object's values are a few named parts with long lists, rather than rows."""
    if len(node) > _MOST_PARTS or all(map(str.isdigit, node)):
        return False
    lists = (cell for part in node.values() for cell in part.values() if isinstance(cell, list))
    return any(len(cells) > _MOST_PARTS for cells in lists)


def _is_keyed_by_row(document: dict[str, Any]) -> bool:
    """Whether the inner keys are the columns: conventional, or else not numbered, or else fewer."""

    def as_columns(keys: list[str]) -> tuple[bool, bool, int]:
        return any(map(is_conventional, keys[:200])), not all(map(str.isdigit, keys)), -len(keys)

    return as_columns(list(next(iter(document.values())))) > as_columns(list(document))


def _from_rows(names: list[str], rows: list[list[Any]], name: str) -> pl.DataFrame:
    if any(len(row) != len(names) for row in rows):
        raise Problem(_("The rows of {name} differ in length.", name=name))
    limits.check_shape(len(rows), len(names), name)
    return _frame(names, (_column(list(cells)) for cells in zip(*rows, strict=True)))


def _from_records(records: list[dict[str, Any]], name: str) -> pl.DataFrame:
    rows = list(map(_unnested, records))
    keys = dict.fromkeys(key for row in rows for key in row)
    limits.check_density(len(rows), len(keys), sum(map(len, rows)), name)
    limits.check_shape(len(rows), len(keys), name)
    return _frame(keys, (_column([row.get(key) for row in rows]) for key in keys))


def _unnested(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, cell in record.items():
        is_nested = isinstance(cell, dict) and prefix.count(".") < _DEEPEST_KEY
        flat |= _unnested(cell, f"{prefix}{key}.") if is_nested else {prefix + key: cell}
    return flat


def _frame(keys: Iterable[str], columns: Iterable[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(unique_names(map(_encodable, keys)), columns, strict=True)))


def _from_columns(node: dict[str, Any], name: str) -> pl.DataFrame | None:
    """Read an object whose lists or objects are columns; `None` if they do not share their rows.

    Lists may stand among a run's other details, and beside a shorter one of the classes' names.
    """
    lists = {key: cells for key, cells in node.items() if isinstance(cells, list)}
    height = max(map(len, lists.values()), default=0)
    columns = {key: cells for key, cells in lists.items() if len(cells) == height}
    if not lists and _are_all(list(node.values()), dict):
        rows = next(iter(node.values())).keys()
        if any(cells.keys() != rows for cells in node.values()):
            return None
        columns = {key: [cells[row] for row in rows] for key, cells in node.items()}
    elif any(2 * len(lists[key]) > height for key in lists.keys() - columns):
        return None  # one of the columns has lost some rows
    elif len(columns) < min(2, len(node)) or all(_are_all(c, dict) for c in columns.values()):
        return None
    limits.check_shape(height, len(columns), name)
    return _frame(columns, map(_column, columns.values()))


def _read_carefully(text: bytes, name: str, progress: Progress) -> Table:
    """Read line by line: slower than Polars, but it takes Python's NaN and can name a bad line."""
    limits.check_memory(12 * len(text), name)
    records: dict[int, dict[str, Any]] = {}
    broken: dict[int, str] = {}
    stream, message = BytesIO(text), _("Reading {name}", name=name)
    for number, line in enumerate(stream, 1):
        progress(message, stream.tell() / len(text))
        try:
            records[number] = {**json.loads(line)}
        except (ValueError, TypeError, RecursionError):
            if line.strip():
                broken[number] = line.decode().strip()
    frame = _from_records(list(records.values()), name)
    table = Table(name, frame, np.array(list(records), np.uint32), unit="line")
    if not broken:
        return table
    lines, texts = np.array(list(broken)), pl.Series(list(broken.values()))
    omission = Omission(_("The line is not a whole JSON object."), lines, texts)
    return replace(table, malformed=(omission,))


def _column(cells: list[Any]) -> pl.Series:
    """Return the cells as text, like a CSV's, since one column may mix types."""
    texts = [cell if isinstance(cell, str | None) else json.dumps(cell) for cell in cells]
    return pl.Series([text and _encodable(text) for text in texts], dtype=pl.String)


def _encodable(text: str) -> str:
    """Replace half of a surrogate pair, which JSON can spell but is no character."""
    return text if text.isascii() else text.encode(errors="replace").decode()

"""A table in parts, as Spark, Hive and Delta Lake write one."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from ...base.errors import Problem
from ...base.files import delta_log_of, parts_of, readable
from ...base.translation import _
from ..table import Dialect, Table, unique_names
from .column_types import stripped, typed
from .columnar import check_same_table

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def read_folder(
    folder: Path, name: str, dialect: Dialect, read_parts: Callable[[list[Path], Dialect], Table]
) -> Table:
    """Read a table in parts. A subfolder named column=value gives its rows that column."""
    is_delta = (folder / "_delta_log").is_dir()
    by_folder: dict[Path, list[Path]] = {}
    for part in _live_parts(folder, name) if is_delta else parts_of(folder):
        if part.stat().st_size:
            by_folder.setdefault(part.parent.relative_to(folder), []).append(part)
    if not by_folder:
        raise Problem(
            _("{name} is a folder with no Parquet parts in it, and no CSV parts.", name=name)
        )
    if list(by_folder) == [Path()]:
        return read_parts(by_folder[Path()], dialect)
    # Text is given its types only once all of a column is there.
    as_written = replace(dialect, is_verbatim=True)
    tables = {subfolder: read_parts(parts, as_written) for subfolder, parts in by_folder.items()}
    check_same_table([table.columns for table in tables.values()], name)
    is_text = any(table.dialect for table in tables.values())
    frames, added = [], set[str]()
    for subfolder, table in tables.items():
        keys = {key: value for key, value in _partition(subfolder) if key not in table.frame}
        added |= keys.keys()
        cells = {key: pl.lit(value, pl.String) for key, value in keys.items()}
        frames.append(table.frame.with_columns(**cells))
    frame = pl.concat(frames, how="diagonal_relaxed")
    if is_text and not dialect.is_verbatim:
        texts = (cells for cells in frame if cells.dtype == pl.String and cells.name not in added)
        frame = frame.with_columns(typed(stripped(cells)) for cells in texts)
    frame = frame.with_columns(typed(frame[key], is_measured=False) for key in added)
    return replace(
        Table.of(frame, name),
        malformed=tuple(omission for table in tables.values() for omission in table.malformed),
        omitted=tuple(omission for table in tables.values() for omission in table.omitted),
        unreadable={c: why for table in tables.values() for c, why in table.unreadable.items()},
        dialect=dialect if is_text else None,
    )


def _partition(subfolder: Path) -> Iterator[tuple[str, str | None]]:
    for step in subfolder.parts:
        key, sign, value = readable(step).partition("=")
        if sign:
            yield unique_names([unquote(key)])[0], None if value == _NO_VALUE else unquote(value)


def _live_parts(folder: Path, name: str) -> list[Path]:
    """Return the parts that a Delta table's log has added and not removed since."""
    commits = delta_log_of(folder)
    unreadable = Problem(
        _(
            "{name} is a Delta table whose log is damaged or shortened, or uses deletion vectors, "
            "mapped columns or files elsewhere. Write its rows to plain Parquet and open that.",
            name=name,
        )
    )
    if not commits or any(commit.stem != f"{n:020}" for n, commit in enumerate(commits)):
        raise unreadable
    live: dict[str, bool] = {}  # whether each can be read as it stands
    try:
        lines = (line for commit in commits for line in commit.read_bytes().splitlines())
        for line in filter(None, lines):
            action = json.loads(line)
            settings = (action.get("metaData") or {}).get("configuration") or {}
            if settings.get("delta.columnMapping.mode", "none") != "none":
                raise unreadable
            if added := action.get("add"):
                if added.get("deletionVector"):
                    raise unreadable
                is_placed = all(
                    f"{key}=" in added["path"] for key in added.get("partitionValues") or ()
                )
                live[unquote(added["path"])] = is_placed
            elif removed := action.get("remove"):
                live.pop(unquote(removed["path"]), None)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise unreadable from error
    parts = [part for part in parts_of(folder) if live.get(part.relative_to(folder).as_posix())]
    if len(parts) != len(live):
        raise unreadable
    return parts

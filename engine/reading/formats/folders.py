"""A table in parts, as Spark, Hive and Delta Lake write one."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from ...base.errors import Problem
from ...base.files import delta_log_of, parts_of, readable
from ...base.translation import _
from ..table import Dialect, Table, unique_names
from .column_types import stripped, typed
from .columnar import Scan, check_same_table, is_columnar, scan_columnar

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def scan_folder(folder: Path, name: str) -> Scan | None:
    """Scan a table in parts, with its partitions as columns; `None` if the parts are text."""
    by_folder = parts_by_folder(folder, name)
    if not all(is_columnar(parts[0]) for parts in by_folder.values()):
        return None
    scans = [scan_columnar(parts, name) for parts in by_folder.values()]
    frame = joined([scan.frame for scan in scans], by_folder, name)
    return Scan(frame, {column for scan in scans for column in scan.unreadable})


def read_folder(
    folder: Path, name: str, dialect: Dialect, read_parts: Callable[[list[Path], Dialect], Table]
) -> Table:
    """Read a table whose parts cannot be scanned, such as text."""
    by_folder = parts_by_folder(folder, name)
    if list(by_folder) == [Path()]:
        return read_parts(by_folder[Path()], dialect)
    # Text is given its types only once all of a column is there.
    tables = [read_parts(parts, replace(dialect, is_verbatim=True)) for parts in by_folder.values()]
    frame = joined([table.frame.lazy() for table in tables], by_folder, name).collect()
    is_text = any(table.dialect for table in tables)
    if is_text and not dialect.is_verbatim:
        written = {column for table in tables for column in table.columns}
        texts = (cells for cells in frame if cells.dtype == pl.String and cells.name in written)
        frame = frame.with_columns(typed(stripped(cells)) for cells in texts)
    return replace(
        Table.of(frame, name),
        malformed=tuple(omission for table in tables for omission in table.malformed),
        omitted=tuple(omission for table in tables for omission in table.omitted),
        unreadable={c: why for table in tables for c, why in table.unreadable.items()},
        dialect=dialect if is_text else None,
    )


def parts_by_folder(folder: Path, name: str) -> dict[Path, list[Path]]:
    is_delta = (folder / "_delta_log").is_dir()
    by_folder: dict[Path, list[Path]] = {}
    for part in _live_parts(folder, name) if is_delta else parts_of(folder):
        if part.stat().st_size:
            by_folder.setdefault(part.parent.relative_to(folder), []).append(part)
    if not by_folder:
        raise Problem(
            _("{name} is a folder with no Parquet parts in it, and no CSV parts.", name=name)
        )
    return by_folder


def joined(frames: list[pl.LazyFrame], subfolders: Iterable[Path], name: str) -> pl.LazyFrame:
    """Join the rows of each subfolder. One named column=value gives its rows that column."""
    schemas = [frame.collect_schema() for frame in frames]
    check_same_table(schemas, name)
    partitions = [dict(_partition(subfolder)) for subfolder in subfolders]
    values = {
        key: typed(pl.Series(key, [keys.get(key) for keys in partitions], pl.String), False)
        for key in {key for keys in partitions for key in keys}
    }

    def with_keys(index: int) -> pl.LazyFrame:
        added = (values[key] for key in partitions[index] if key not in schemas[index])
        return frames[index].with_columns(pl.lit(c[index], c.dtype).alias(c.name) for c in added)

    return pl.concat(map(with_keys, range(len(frames))), how="diagonal_relaxed")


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

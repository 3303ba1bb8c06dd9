"""Read a path or pasted text as a `Table`. The format is told by content, not by extension."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from ...base.display import localised
from ...base.errors import Problem
from ...base.files import file_stamp, has_changed, readable
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.cells import FileCells, batches
from .. import limits
from ..conventions import is_conventional
from ..lists import is_bracketed
from ..table import GUESSED, Dialect, Table, unique_names
from . import first_columns
from .archives import gunzipped, only_table, unzipped
from .arrays import read_arrays
from .columnar import Scan, is_columnar, read_columnar, scan_columnar, without_offset
from .delimited import read_delimited, read_large_text
from .dialect import as_utf8, check_encoding, separator_named
from .first_columns import FirstColumns
from .folders import read_folder, scan_folder
from .header import is_number
from .json_lines import read_json
from .list_cells import spark_vectors, spread_lists
from .weka import read_arff
from .workbook import read_workbook

_GZIP_MARK, _ZIP_MARK = b"\x1f\x8b", b"PK\x03\x04"
_OLD_WORKBOOK_MARK, _NUMPY_MARK = b"\xd0\xcf\x11\xe0", b"\x93NUMPY"
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_ARFF = re.compile(rb"(?>\s++|%[^\n]*+)*+@relation\s", re.IGNORECASE)


def read_table(
    path: Path,
    sheet: str | None = None,
    progress: Progress = silent,
    dialect: Dialect = GUESSED,
    first: FirstColumns | None = None,
) -> Table:
    """Read a file or a folder of parts.

    With `first`, the other columns of a large file are read only when they are asked for.
    """
    path, name = path.absolute(), readable(path.absolute().name)
    separator_named(dialect.separator)
    check_encoding(dialect.encoding)
    with as_problems(path, name):
        stamp = file_stamp(path)
        is_large = sum(size for size, _time in stamp) >= first_columns.LARGE_BYTES
        first = first if is_large and not dialect.is_verbatim else None
        with unchanged(path, name, stamp) if is_large else nullcontext():
            table = _FileReader(name, sheet, dialect, progress, first).read(path)
            table = replace(table, path=path, stamp=stamp)
            return table if dialect.is_verbatim else _finished_lazily(table, path, first)


def scan_path(path: Path, name: str) -> Scan | None:
    """Scan a file or a folder of Parquet or Feather; `None` for any other format."""
    if path.is_dir():
        return scan_folder(path, name)
    return scan_columnar([path], name) if path.is_file() and is_columnar(path) else None


@contextmanager
def unchanged(path: Path, name: str, stamp: tuple[tuple[int, int], ...]) -> Iterator[None]:
    """Guard several reads of one file: if it changes, report that as the cause of any failure."""
    text = _(
        "{name} has changed on disk since it was opened, so the rest of it cannot be "
        "read. Reload it.",
        name=name,
    )
    if has_changed(path, stamp):
        raise Problem(text)
    try:
        yield
    finally:
        if has_changed(path, stamp):
            raise Problem(text)


@contextmanager
def as_problems(path: Path, name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Problem(_("There is no file {path}.", path=readable(str(path)))) from None
    except OSError as error:
        cause = error.strerror or str(error)
        raise Problem(_("{name} cannot be read: {cause}.", name=name, cause=cause)) from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0][:200]
        raise Problem(
            _("{name} is damaged, or is not a table: {cause}", name=name, cause=cause)
        ) from error


def read_pasted(text: str, progress: Progress = silent) -> Table:
    name = _("Pasted table")
    try:
        return _finished(_read_text(text.encode(errors="replace"), name, GUESSED, progress))
    except pl.exceptions.PolarsError as error:
        raise Problem(_("The pasted text is not a table.")) from error


def read_frame(frame: pl.DataFrame, name: str) -> Table:
    return _finished(Table.of(frame, name))


@dataclass(frozen=True)
class _FileReader:
    """Picks the parser for a path by its first bytes, unpacking any archive."""

    name: str
    sheet: str | None
    dialect: Dialect
    progress: Progress
    first: FirstColumns | None = None

    def read(self, path: Path) -> Table:
        self.progress(_("Reading {name}", name=self.name), None)
        if scan := scan_path(path, self.name):
            return read_columnar(scan, self.name, self.first)
        if path.is_dir():
            return read_folder(path, self.name, self.dialect, self._read_parts_in)
        if not path.is_file():
            raise Problem(
                _(
                    "{path} is not an ordinary file. Save the table to a file and open that.",
                    path=readable(str(path)),
                )
            )
        return self._read_parts([path])

    def _read_parts_in(self, parts: list[Path], dialect: Dialect) -> Table:
        return replace(self, dialect=dialect, first=None)._read_parts(parts)

    def _read_parts(self, parts: list[Path]) -> Table:
        if is_columnar(parts[0]):  # in a folder whose other partitions are text
            return read_columnar(scan_columnar(parts, self.name), self.name)
        if len(parts) == 1 and parts[0].stat().st_size >= first_columns.LARGE_BYTES:
            table = read_large_text(parts[0], self.name, self.dialect, self.first, self.progress)
            if table:
                return replace(table, dialect=self.dialect)
        limits.check_memory(2 * sum(part.stat().st_size for part in parts), self.name)
        contents = [self._content(part) for part in parts]
        if len(contents) > 1:
            return self._read_encoded(_concatenate(contents))
        if contents[0].startswith(_ZIP_MARK):
            return self._read_zip(contents[0])
        return self._read_bytes(contents.pop())

    def _content(self, path: Path) -> bytes:
        data = path.read_bytes()
        if not data.startswith(_GZIP_MARK):
            return data
        return gunzipped(data, self.name, self.progress)

    def _read_zip(self, data: bytes, is_nested: bool = False) -> Table:
        files = unzipped(data, self.name)
        if _WORKBOOK_PARTS & files.keys():
            return read_workbook(data, files, self.name, self.sheet, self.dialect, self.progress)
        if files and all(path.endswith(".npy") for path in files):
            return read_arrays({path[:-4]: content for path, content in files.items()}, self.name)
        inner = only_table(files, self.name)
        if inner.startswith(_ZIP_MARK) and not is_nested:
            return self._read_zip(inner, is_nested=True)
        return self._read_bytes(inner)

    def _read_bytes(self, data: bytes) -> Table:
        if is_columnar(data):
            return read_columnar(scan_columnar([data], self.name), self.name)
        if data.startswith(_OLD_WORKBOOK_MARK):
            return read_workbook(data, {}, self.name, self.sheet, self.dialect, self.progress)
        if data.startswith(_NUMPY_MARK):
            return read_arrays({"": data}, self.name)
        return self._read_encoded(data)

    def _read_encoded(self, data: bytes) -> Table:
        data = as_utf8(data, self.name, self.dialect.encoding)
        table = _read_text(data, self.name, self.dialect, self.progress, self.sheet)
        return table if table.sheet else replace(table, dialect=self.dialect)


def _concatenate(parts: list[bytes]) -> bytes:
    """Concatenate parts, cutting repeats of an obvious header, which spares the slower parser."""
    header = parts[0][: parts[0].find(b"\n") + 1]
    cells = re.split(r'[\s,;|"]+', header.decode(errors="replace"))
    if sum(map(is_conventional, cells)) > 1 and not any(map(is_number, cells)):
        parts = [parts[0], *(part.removeprefix(header) for part in parts[1:])]
    return b"".join(part if part.endswith(b"\n") else part + b"\n" for part in parts if part)


def _read_text(
    text: bytes, name: str, dialect: Dialect, progress: Progress, sheet: str | None = None
) -> Table:
    if (zero := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, zero) + 1
        raise Problem(
            _(
                "{name} is a binary file, or damaged text: line {line} has a NUL byte.",
                name=name,
                line=localised(f"{line:,}"),
            )
        )
    if not re.search(rb"[^\s,;]", text):
        raise Problem(_("{name} is empty.", name=name))
    if table := read_json(text, name, sheet, dialect, progress):
        return table
    if _ARFF.match(text):
        return read_arff(text, name)
    return read_delimited(text, name, dialect, progress)


def _spread(column: pl.Series) -> list[pl.Series]:
    """Return a column in plain types, with any struct or list of scores spread over several."""
    if isinstance(column.dtype, pl.BaseExtension):  # pandas' periods and intervals
        return _spread(column.ext.storage())
    if not isinstance(column.dtype, pl.Struct):
        return spread_lists(_plain(column))
    fields = column.struct.unnest()
    if fields.columns == ["type", "size", "indices", "values"]:
        return spread_lists(spark_vectors(fields, column.name))
    return [
        part for field in fields for part in _spread(field.alias(f"{column.name}.{field.name}"))
    ]


def _plain(column: pl.Series) -> pl.Series:
    is_coded = isinstance(column.dtype, pl.Categorical | pl.Enum)
    return column.cast(pl.String) if is_coded else without_offset(column)


def _finished_lazily(table: Table, path: Path, first: FirstColumns | None) -> Table:
    """Finish a table that may have unread columns. They stay so unless one is to be spread."""
    cells, name = table.cells, table.name
    if not (first and isinstance(cells, FileCells)):
        return _finished(table)
    head = cells.first_rows
    if any(isinstance(kind, pl.Struct | pl.BaseExtension) for kind in head.dtypes):
        return _finished(table)
    listed = [c.name for c in map(_plain, head) if is_bracketed(c) or not c.count()]
    cells.fetch(listed)
    loaded = {c: _plain(cells[c]) for c in cells.columns if c not in cells.unread}
    if any(spread_lists(loaded[column])[0] is not loaded[column] for column in listed):
        return _finished(table)

    # Slicing each model row by row was in no estimate of a streamed file.
    models = sum(head[c].dtype.is_float() for c in first.likely(head.columns, head.columns))
    work = 40 * max(models, 1) if cells.stream else 0

    def fetch(names: Sequence[str], progress: Progress) -> list[pl.Series]:
        with as_problems(path, name), unchanged(path, name, table.stamp):
            limits.check_memory(cells.height * (16 * len(names) + work), name)
            return list(map(_plain, cells.read_from_file(names, progress)))

    def stream(column: str, rows: slice) -> Iterator[pl.Series]:
        with as_problems(path, name), unchanged(path, name, table.stamp):
            yield from map(_plain, batches(cells, column, rows))

    read = cells.first.with_columns(loaded.values())
    head, sample = (pl.DataFrame(map(_plain, rows)) for rows in (head, cells.sample))
    return replace(
        table,
        cells=FileCells(read, head, sample, fetch, cells.stream and stream),
        headings={column: table.headings.get(column, column) for column in cells.columns},
        kinds=dict(cells.sample.schema),
    )


def _finished(table: Table) -> Table:
    """Return the table with unique names, and with its structs and lists spread over columns."""
    if table.frame.is_empty() and not table.malformed:
        raise Problem(_("{name} has a header but no rows.", name=table.name))
    limits.check_shape(0, table.frame.width, table.name)
    by_name = dict(zip(unique_names(table.columns), table.frame, strict=True))
    headings = {name: table.headings.get(cells.name, cells.name) for name, cells in by_name.items()}
    table = replace(table, headings=headings, kinds={name: by_name[name].dtype for name in by_name})
    columns = [part for name, cells in by_name.items() for part in _spread(cells.alias(name))]
    names = unique_names(column.name for column in columns)
    return replace(table, cells=pl.DataFrame(dict(zip(names, columns, strict=True))))

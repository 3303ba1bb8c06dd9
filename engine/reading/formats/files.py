"""From a path or pasted text to a `Table`. The format is told by content, not by extension."""

import gzip
import re
import zlib
from dataclasses import replace
from pathlib import Path

import polars as pl

from ...base.errors import Problem
from ...base.files import parts_of, stamp_of
from ...base.progress import Progress, silent
from ...base.translation import _
from .. import limits
from ..lists import spread_lists
from ..table import Table, unique_names
from .delimited import read_delimited
from .json_lines import read_json

# One code page only: a table has too little prose to tell "sí" from the same bytes in another.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CHUNK_BYTES = 8 << 20


def read_table(path: Path, sheet: str | None = None, progress: Progress = silent) -> Table:
    path, name = path.absolute(), path.absolute().name
    try:
        stamp = stamp_of(path)
        table = _read(path, name, sheet, progress)
    except FileNotFoundError:
        raise Problem(_("There is no file {path}.", path=path)) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Problem(
            _("{name} is a damaged or unfinished gzip archive: {cause}.", name=name, cause=error)
        ) from error
    except OSError as error:
        raise Problem(
            _("{name} cannot be read: {cause}.", name=name, cause=error.strerror or error)
        ) from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0][:200]
        raise Problem(
            _("{name} is damaged, or is not a table: {cause}", name=name, cause=cause)
        ) from error
    return replace(_finished(table), path=path, stamp=stamp)


def read_pasted(text: str, progress: Progress = silent) -> Table:
    name = _("Pasted table")
    try:
        return _finished(_read_text(text.encode(errors="replace"), name, progress))
    except pl.exceptions.PolarsError as error:
        raise Problem(_("The pasted text is not a table.")) from error


def read_frame(frame: pl.DataFrame, name: str) -> Table:
    return _finished(Table.of(frame, name))


def _read(path: Path, name: str, sheet: str | None, progress: Progress) -> Table:
    progress(_("Reading {name}", name=name), None)
    if path.is_dir():
        return _read_parquet(parts_of(path), name, path)
    if not path.is_file():
        raise Problem(
            _("{path} is not an ordinary file. Save the table to a file and open that.", path=path)
        )
    with path.open("rb") as file:
        mark = file.read(4)
    if mark == b"PAR1":
        return _read_parquet([path], name, path.parent)
    limits.check_memory(2 * path.stat().st_size, name)
    if mark in _WORKBOOK_MARKS:
        from .workbook import read_workbook

        return read_workbook(path.read_bytes(), name, sheet, progress)
    data = _unpack(path, progress) if mark.startswith(b"\x1f\x8b") else path.read_bytes()
    if not data.isascii() or b"\0" in data:  # plain ASCII is UTF-8 already, and may be gigabytes
        data = _as_utf8(data, name)
    return _read_text(data, name, progress)


def _unpack(path: Path, progress: Progress) -> bytes:
    chunks: list[bytes] = []
    size = path.stat().st_size
    with path.open("rb") as packed, gzip.open(packed) as file:
        while chunk := file.read(_CHUNK_BYTES):
            chunks.append(chunk)
            limits.check_unpacked(packed.tell(), len(chunks) * _CHUNK_BYTES, path.name)
            progress(_("Unpacking {name}", name=path.name), packed.tell() / size)
    return b"".join(chunks)


def _as_utf8(data: bytes, name: str) -> bytes:
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)
    try:
        return data.decode(found["encoding"] or "utf-8").encode()
    except UnicodeError:
        raise Problem(
            _(
                "{name} is a binary file, or text in an unknown encoding. Limen opens CSV "
                "(best saved as UTF-8), Excel, Parquet and JSON Lines.",
                name=name,
            )
        ) from None


def _read_text(text: bytes, name: str, progress: Progress) -> Table:
    if (zero := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, zero) + 1
        raise Problem(
            _(
                "{name} is a binary file, or damaged text: line {line} has a NUL byte.",
                name=name,
                line=f"{line:,}",
            )
        )
    if not re.search(rb"[^\s,;]", text):
        raise Problem(_("{name} is empty.", name=name))
    if opening := re.match(rb'\s*(\[\s*)?\{\s*"', text):
        return read_json(text, name, bool(opening[1]), progress)
    return read_delimited(text, name, progress)


def _read_parquet(parts: list[Path], name: str, folder: Path) -> Table:
    if not parts:
        raise Problem(_("{name} is a folder with no Parquet parts in it.", name=name))
    in_folders = parts[0].parent != folder  # named column=value, as Spark does
    scan = pl.scan_parquet(parts, glob=False, hive_partitioning=in_folders)
    schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    limits.check_shape(rows, len(schema), name)
    # A few stored bytes can stand for long lists or texts, so weigh some real rows too.
    some = scan.head(100).collect()
    limits.check_memory(2 * some.estimated_size() * rows / max(some.height, 1), name)
    return Table.of(scan.collect(), name)


def _flatten(column: pl.Series) -> list[pl.Series]:
    if isinstance(column.dtype, pl.BaseExtension):  # pandas' periods and intervals
        return _flatten(column.ext.storage())
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        return [column.cast(pl.String)]
    if not isinstance(column.dtype, pl.Struct):
        return [column]
    fields = column.struct.unnest()
    if fields.columns == ["type", "size", "indices", "values"]:  # a Spark vector
        return [fields["values"].alias(column.name)]
    return [flat for one in fields for flat in _flatten(one.alias(f"{column.name}.{one.name}"))]


def _finished(table: Table) -> Table:
    if table.frame.is_empty() and not table.malformed:
        raise Problem(_("{name} has a header but no rows.", name=table.name))
    limits.check_shape(0, table.frame.width, table.name)
    flat = (part for column in table.frame for part in _flatten(column))
    columns = [each for column in flat for each in spread_lists(column)]
    names = unique_names(column.name for column in columns)
    return replace(table, frame=pl.DataFrame(dict(zip(names, columns, strict=True))))

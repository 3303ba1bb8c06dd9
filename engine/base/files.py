"""Files on disk: telling whether one has changed, and writing one so that nothing is lost."""

import hashlib
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from .display import natural_order
from .errors import Problem
from .examples import DATA
from .translation import N_, _

if sys.platform != "win32":  # where no lock is needed, as an open file cannot be deleted
    import fcntl

_PART = re.compile(r".*\.(parquet|parq|pq)|(part-)?[0-9][^.]*")
_TEXT_PART = re.compile(r"(part-.*|[0-9]+\.part)\.(csv|tsv|json)(\.gz)?")
_NUMBERED_PART = re.compile(
    r"(.*[0-9]\.(csv|tsv|json|jsonl|part)|.*[0-9]{12}|.*(_[0-9]+){3})(\.gz)?"
)
"""As DuckDB, Dask, BigQuery and Snowflake name theirs: data_0.csv, 0.part, out_0_1_0.csv.gz."""
_SLOW_TO_HASH = 32 << 20
"""The bytes from which a hash is cached. No such file is rewritten within a tick of the clock."""
_MOST_HASHED, _END = 4 << 30, 1 << 18
"""Past the first, a part is known by its size and its ends, where Parquet has its statistics."""

Stamp = tuple[tuple[int, int], ...]


def readable(name: str) -> str:
    """Return a file's name as text that can be shown, though its bytes may not be UTF-8."""
    return re.sub("[\ud800-\udfff]", "\ufffd", name)


def parts_of(path: Path) -> list[Path]:
    """Return the file itself, or a folder's part files: Parquet, or else text."""
    if not path.is_dir():
        return [path]
    if parts := _parts_named(path, _PART) or _parts_named(path, _TEXT_PART):
        return parts
    parts = _parts_named(path, _NUMBERED_PART)
    if (
        len({re.sub("[0-9]+", "0", part.name) for part in parts}) > 1
    ):  # then they are of no one table
        return []
    return sorted(parts, key=lambda part: natural_order(str(part)))


def _parts_named(path: Path, pattern: re.Pattern[str]) -> list[Path]:
    # Spark keeps unfinished parts in _temporary, and partitions in folders named column=value.
    files = (part for part in path.iterdir() if part.is_file())
    parts = sorted(part for part in files if pattern.fullmatch(part.name))
    for folder in sorted(folder for folder in path.glob("*=*") if folder.is_dir()):
        parts += _parts_named(folder, pattern)
    return [part for part in parts if not part.name.startswith((".", "_"))]


def delta_log_of(path: Path) -> list[Path]:
    """Return the commit files of a Delta table, in order. They say which of its parts count."""
    return sorted(file for file in path.glob("_delta_log/*.json") if file.stem.isdigit())


def _contents_of(path: Path) -> list[Path]:
    return parts_of(path) + delta_log_of(path) if path.is_dir() else [path]


def file_stamp(path: Path) -> Stamp:
    """Return the size and modification time of the file, or of each of its parts."""
    return tuple((stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, _contents_of(path)))


def has_changed(path: Path, stamp: Stamp) -> bool:
    try:
        return file_stamp(path) != stamp
    except OSError:
        return True


def sha256_of(path: Path) -> str:
    stamp = file_stamp(path)
    is_large = sum(size for size, _time in stamp) >= _SLOW_TO_HASH
    return (_sha256 if is_large else _sha256.__wrapped__)(
        path.resolve(), path.stat().st_ctime_ns, stamp
    )


@lru_cache(maxsize=32)
def _sha256(path: Path, *_version: object) -> str:
    digest, sizes = hashlib.sha256(), {part: part.stat().st_size for part in _contents_of(path)}
    is_huge = sum(sizes.values()) > _MOST_HASHED
    for part, size in sizes.items():
        with part.open("rb") as file:
            if is_huge:
                digest.update(b"%d " % size + file.read(_END))
                file.seek(max(size - _END, 0))
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot or must not be written, before any long work is done for it."""
    target = path.resolve()
    for source in inputs:
        is_same = target.exists() and source.exists() and target.samefile(source)
        is_text_part = _TEXT_PART.fullmatch(target.name) or _NUMBERED_PART.fullmatch(target.name)
        is_part = target.suffix == ".parquet" or is_text_part
        is_new_part = is_part and target.is_relative_to(source.resolve())
        if is_same or is_new_part:
            raise Problem(
                _("{name} is one of the inputs, which are never written to.", name=path.name)
            )
    if target.is_relative_to(DATA) and target.exists():
        raise Problem(_("{name} is part of Limen. Choose another folder.", name=path.name))
    if not target.parent.is_dir():
        raise Problem(
            _(
                "{name} cannot be written: there is no folder {folder}.",
                name=path.name,
                folder=target.parent,
            )
        )
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise Problem(
            _(
                "{name} cannot be replaced: it is read-only, or not an ordinary file.",
                name=target.name,
            )
        )


def _remove_abandoned_drafts(folder: Path) -> None:
    """Delete what killed writes have left. A live write holds its draft's lock."""
    for draft in folder.glob(f".limen-{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            # A draft is also unlocked for an instant as it is made, and as it is renamed.
            if draft.is_file() and time.time() - draft.stat().st_mtime > 60:
                if sys.platform != "win32":
                    with draft.open("rb") as file:
                        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                draft.unlink()


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` only once all of it is on the disk."""
    check_destination(path, inputs)
    target = path.resolve()
    draft = target.with_name(f".limen-{secrets.token_hex(4)}.tmp")
    try:
        _remove_abandoned_drafts(target.parent)
        with draft.open("xb") as file:
            if sys.platform != "win32":
                with suppress(OSError):  # on a disk with no locks, no draft is removed either
                    fcntl.flock(file, fcntl.LOCK_EX)
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if target.exists():
            message = N_("{name} was not written: {cause}. The old file is unchanged.")
        else:
            message = N_("{name} was not written: {cause}.")
        raise Problem(_(message, name=path.name, cause=error.strerror or error)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomic(path: Path, content: bytes, inputs: Iterable[Path] = ()) -> None:
    with replacing(path, inputs) as file:
        file.write(content)

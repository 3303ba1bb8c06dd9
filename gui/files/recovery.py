"""Unsaved work, kept in the user's state folder so that neither a close nor a crash loses it.

A draft is a private folder. It holds an ordinary analysis, copies of the tables that have no file
of their own, and a record of what the work was called. The window that works on it holds its lock,
which dies with the process.
"""

import json
import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile, QStandardPaths

from engine.base.examples import DATA
from engine.base.files import Stamp, file_stamp, write_atomic
from engine.base.progress import Progress
from engine.documents.corrections import corrections_path
from engine.documents.opening import Document, Finish, Gather, Request
from engine.documents.saved import Saved
from engine.documents.saving import save
from engine.documents.sources import Source, Sources, Unread
from engine.documents.study import Study
from engine.reading.formats.files import read_table
from engine.training import hyperplanes

MOST_DRAFTS = 20


@dataclass(frozen=True)
class Origin:
    """What a draft is of."""

    name: str
    path: str = ""
    """The analysis that Save writes to if `stamp` is given, and otherwise the data's file."""
    stamp: Stamp | None = None
    table_names: dict[str, str] = field(default_factory=dict)
    """The name of each table that was copied, by its copy's."""


class Draft:
    """One window's unsaved work. `write` may run on any thread, but one at a time."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or drafts_folder() / secrets.token_hex(8)
        self.analysis, self._record = self.folder / "work.limen", self.folder / "origin.json"
        self._lock = QLockFile(f"{self.folder}.lock")
        self._lock.setStaleLockTime(0)  # only its owner's death frees it, never its age
        self._copied: tuple[Study, Study] | None = None
        """A study, and the same as it refers to its copies, which need be written only once."""

    def hold(self) -> bool:
        """Take the lock, and return whether that could be done."""
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    @property
    def is_free(self) -> bool:
        """Whether no live window works on it."""
        if not Path(self._lock.fileName()).exists():
            return True
        is_free = self.hold()
        self.release()
        return is_free

    def read_origin(self) -> Origin:
        return msgspec.convert(json.loads(self._record.read_bytes()), Origin)

    def write(self, document: Document, origin: Origin) -> None:
        """May raise `Problem` or `OSError`."""
        for folder in self.folder.parent, self.folder:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        self.hold()
        study = document.study
        known = study
        if self._copied and self._copied[0].readings == study.readings:
            known = replace(self._copied[1], dataset=study.dataset)
        copied = save(replace(document, study=known), self.analysis, is_draft=True)
        self._copied = study, copied
        tables = ((table.path, table.name) for table in copied.tables if table.path)
        names = {path.name: name for path, name in tables if path.parent == self.folder}
        write_atomic(self._record, json.dumps(asdict(replace(origin, table_names=names))).encode())
        in_use = {Path(name).stem for name in names} | {self.analysis.stem, self._record.stem}
        in_use.add(corrections_path(self.analysis).stem)
        for path in list(self.folder.iterdir()):
            if path.stem.removesuffix(".weights") in in_use:
                path.chmod(0o600)
            else:
                path.unlink()

    def remove(self) -> None:
        """Delete it, unless another window works on it."""
        self._copied = None
        if self.folder.exists() and self.hold():
            shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


@dataclass(frozen=True, kw_only=True)
class Recovery(Request):
    """A request for a draft. Its copies come back as they were: named, and only in memory."""

    draft: Draft
    origin: Origin
    written: float
    """When it was last written, in seconds since the epoch."""

    def plan(self, saved: Saved | None) -> tuple[Gather, Finish]:
        gather, finish = super().plan(saved)

        def gather_copies(progress: Progress) -> Sources:
            sources = gather(progress)
            main, test = self._in_memory(sources.main), sources.test
            added = tuple(map(self._in_memory, sources.added))
            return replace(sources, main=main, test=test and self._in_memory(test), added=added)

        return gather_copies, finish

    def _in_memory(self, source: Source) -> Source:
        assert isinstance(source, Unread) and isinstance(source.table, Path)
        path = source.table
        if path.parent != self.draft.folder:
            return source
        name = self.origin.table_names.get(path.name, path.name)
        if Path(self.origin.path) == DATA / name:  # an example, in the language that it was in
            table = replace(read_table(path), name=name, path=DATA / name)
            return replace(source, table=replace(table, stamp=file_stamp(DATA / name)))
        hyperplanes.remember(name, hyperplanes.saved_beside(path))
        return replace(source, table=replace(read_table(path), name=name, path=None, stamp=()))


def drafts_folder() -> Path:
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericStateLocation)
    return Path(os.environ.get("XDG_STATE_HOME") or usual).resolve() / "limen" / "recovery"


def recoveries() -> list[Recovery]:
    """Return the drafts that no window holds, newest first, and delete those past the limit.

    Those of the examples come last, so that playing with one never pushes real work out.
    """
    offers = []
    for draft in map(Draft, drafts_folder().glob("*/")):
        with suppress(OSError):
            if draft.is_free:
                try:
                    origin, written = draft.read_origin(), draft.analysis.stat().st_mtime
                except (FileNotFoundError, ValueError):  # killed in its first writing
                    draft.remove()
                    continue
                offers.append(Recovery(draft.analysis, draft=draft, origin=origin, written=written))
    offers.sort(key=lambda offer: (Path(offer.origin.path).is_relative_to(DATA), -offer.written))
    for recovery in offers[MOST_DRAFTS:]:
        if not corrections_path(recovery.draft.analysis).exists():  # labels are too dear to drop
            recovery.draft.remove()
            offers.remove(recovery)
    return offers

"""Saving the analysis, and keeping unsaved work in a draft that is offered back."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QWidget

from engine.analysis.settings import Settings
from engine.base.errors import Problem
from engine.base.files import Stamp, file_stamp, readable
from engine.base.progress import Progress
from engine.base.translation import N_, _
from engine.dataset.dataset import Corrections
from engine.documents.corrections import corrections_path, write_corrections
from engine.documents.opening import Document, Request
from engine.documents.saved import SUFFIX
from engine.documents.saving import save
from engine.documents.study import Study

from ..dialogs.base import ask
from ..dialogs.files import file_to_write, start_beside
from ..state.state import Notice
from ..state.store import Store
from .exporting import shipped_name
from .recovery import Draft, Origin, Recovery, drafts_folder, recoveries

_LANE = "draft"
_PAUSE_MS = 1000
"""How long nothing must change before the draft is written, so that a drag pays nothing."""
_MOST_RECENT = 10

GoOn = Callable[[], object]


def recent_files() -> list[Path]:
    return [Path(name) for name in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]


def remember(path: Path) -> None:
    if not path.is_relative_to(drafts_folder()):
        paths = dict.fromkeys([path.absolute(), *recent_files()])
        QSettings().setValue("recent", [str(recent) for recent in paths][:_MOST_RECENT])
        start_beside(path)


def describe_recovery(recovery: Recovery) -> str:
    time = f"{datetime.fromtimestamp(recovery.written):%Y-%m-%d %H:%M}"
    return _("Unsaved work on {name}, from {time}", name=recovery.origin.name, time=time)


class SaveController:
    def __init__(self, window: QWidget, store: Store, open_: Callable[[Request], None]) -> None:
        self.window, self.store, self._open = window, store, open_
        self.saved_at: Path | None = None
        self._stamp: Stamp = ()
        """The size and time of `saved_at` and its corrections, when last read or written here."""
        self._corrections: Corrections = {}
        """The corrections as they were opened, or last written beside `saved_at`."""
        self._latest = store.state.corrections
        self._kept: Document | None = None
        """The document as it was opened or last saved; `None` if no file would give it back."""
        self._has_begun = False
        self.draft = Draft()
        self._drafted: tuple[Study, Settings, Corrections] | None = None
        self._failure: Problem | None = None
        """Why the draft could not be written the last time."""
        self._pause = QTimer(window, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._update_draft)
        store.changed.connect(self._after_change)

    def _after_change(self) -> None:
        self._pause.start()
        if self._latest is not self.store.state.corrections:  # a label waits for no pause
            self._latest = self.store.state.corrections
            self._update_draft()

    def start_from(self, document: Document, request: Request) -> None:
        """Take up the document that is now on show, and offer any work that was left on it."""
        is_first, left, self._has_begun = not self._has_begun, self.draft, True
        self.store.jobs.cancel(_LANE)
        left.release()
        self.draft, self._drafted, self._kept = Draft(), None, document
        self._corrections = self._latest = document.study.dataset.corrections
        self.saved_at = None if request.other_data else request.saved_at
        with suppress(OSError):
            self._stamp = _stamp_of(self.saved_at) if self.saved_at else ()
        if left.folder.exists():
            self.store.update(status=_("Your unsaved work is kept under File > Open recent."))
        if isinstance(request, Recovery):
            self._take_up(request)
            return
        is_table = request.source and not request.saved_at
        if is_table and document.study.main.choices != request.choices:
            self._kept = None  # the answers to its questions are work too
        self.offer_work(self._origin().path if request.source else None, is_first)

    def _take_up(self, recovery: Recovery) -> None:
        origin, draft = recovery.origin, Draft(recovery.draft.folder)
        self.saved_at, self._stamp = Path(origin.path) if origin.stamp else None, origin.stamp or ()
        self.draft, self._kept = draft if draft.hold() else Draft(), None
        self._update_draft()

    def offer_work(self, path: Path | str | None, or_any: bool = False) -> None:
        """Offer the newest draft of that file, or else perhaps of any."""
        offers = recoveries()
        same_file = [offer for offer in offers if path and offer.origin.path == str(path)]
        if offers := same_file or (offers if or_any else []):
            self._offer(offers[0])

    def _offer(self, recovery: Recovery) -> None:
        def restore() -> None:
            if recovery.draft.is_free and recovery.draft.folder.exists():
                self._open(recovery)
            else:
                self.store.dismiss("draft")
                self.store.complain(Problem(_("Another window has taken up that work.")))

        def discard() -> None:
            recovery.draft.remove()
            self.store.dismiss("draft")

        text = describe_recovery(recovery)
        self.store.notify(Notice("draft", text, (_("Restore"), restore), (_("Discard"), discard)))

    @property
    def is_unsaved(self) -> bool:
        """Whether anything but the view differs from what opening the file again would show."""
        study, kept = self.store.state.study, self._kept
        if study is None or kept is None:
            return self._has_begun
        wanted = self.store.wanted
        is_reread = study.readings != kept.study.readings
        if is_reread and (self.saved_at or _choices(study) != _choices(kept.study)):
            return True
        if self.store.state.corrections != self._corrections:
            return True
        is_edited = wanted != replace(kept.analysis.settings, view=wanted.view)
        return is_edited or study.is_only_in_memory or self.store.is_revising

    @property
    def is_safe(self) -> bool:
        """Whether the draft has all that is unsaved, or is gone since nothing is."""
        store = self.store
        is_busy = store.is_editing or store.is_revising or store.jobs.is_busy(_LANE)
        return not is_busy and self._drafted == self._unsaved_work()

    def once_safe(self, go_on: GoOn) -> None:
        """Go on when that would lose nothing. Ask only if the draft cannot be written."""

        def update() -> None:
            self._update_draft()
            self.store.once(lambda: not self.store.jobs.is_busy(_LANE), check)

        def check() -> None:
            if self._failure is None or not self.is_unsaved:
                self.once_safe(go_on)  # more may have been done meanwhile
                return
            text = _("Your unsaved work could not be kept for later. Save it first?")
            answers = (_("Save…"), partial(self.save, then=go_on)), (_("Discard"), go_on)
            ask(self.window, f"{text}\n\n{self._failure}", answers)

        if self.is_safe:
            go_on()
        else:
            self.store.after_edits(update)

    def _unsaved_work(self) -> tuple[Study, Settings, Corrections] | None:
        store = self.store
        return (store.study, store.settings, store.state.corrections) if self.is_unsaved else None

    def _document(self) -> Document:
        """Return what is to be written, with any labels that the analysis has yet to take in."""
        store = self.store
        dataset = replace(store.study.dataset, corrections=store.state.corrections)
        return Document(replace(store.study, dataset=dataset), store.analysis)

    def _origin(self) -> Origin:
        table = self.store.study.main.table
        if self.saved_at:
            return Origin(readable(self.saved_at.name), str(self.saved_at.absolute()), self._stamp)
        return Origin(table.name, str(table.path or ""))

    def _update_draft(self) -> None:
        work, draft, self._failure = self._unsaved_work(), self.draft, None
        if work == self._drafted and not self.store.jobs.is_busy(_LANE):
            return
        document, origin, path = self._document(), self._origin(), self.saved_at
        corrections = self.store.state.corrections

        def write(_progress: Progress) -> None:
            try:
                # Never over another window's labels: the draft has these, and Save will ask.
                is_due = corrections and corrections != self._corrections and self.draft is draft
                if path and is_due and _stamp_of(path) == self._stamp:
                    write_corrections(document.study, corrections, path)
                    # Here, since a job that a newer one has replaced never reports back.
                    self._stamp, self._corrections = _stamp_of(path), corrections
                stamped = replace(origin, stamp=origin.stamp and self._stamp)
                draft.write(document, stamped) if work else draft.remove()
            except OSError as error:
                raise Problem(str(error)) from error

        def done(_none: None) -> None:
            self._drafted = work

        def failed(problem: Problem) -> None:
            self._failure = problem
            text = _("The labels could not be saved: {cause}", cause=problem)
            is_told = any(notice.kind == "labels" for notice in self.store.state.notices)
            if corrections != self._corrections and not is_told:
                self.store.notify(Notice("labels", text))

        self.store.jobs.start(_LANE, write, done, failed, is_announced=False)

    def save(self, is_save_as: bool = False, then: GoOn | None = None) -> None:
        """Save what was last asked for, once this window's own last save has ended."""
        store, save_now = self.store, partial(self._save, is_save_as, then)
        store.once(
            lambda: self.saved_at not in store.being_written, partial(store.after_edits, save_now)
        )

    def _save(self, is_save_as: bool, then: GoOn | None) -> None:
        path, kinds = self.saved_at, {SUFFIX: N_("Limen analysis")}
        if is_save_as or path is None:
            name = shipped_name(self.store)
            if path := file_to_write(self.window, _("Save the analysis"), name, kinds):
                self._write(path, then)
        elif path.exists() and _stamp_of(path) != self._stamp:
            text = _(
                "Another window or program has changed {name}. Replacing it loses those changes.",
                name=path.name,
            )
            save_as, overwrite = partial(self.save, True, then), partial(self._write, path, then)
            ask(self.window, text, ((_("Save as…"), save_as), (_("Replace"), overwrite)))
        else:
            self._write(path, then)

    def _write(self, path: Path, then: GoOn | None) -> None:
        document, draft, shown = self._document(), self.draft, self.store.study

        def saved(written: tuple[Study, Stamp]) -> None:
            study, stamp = written
            remember(path)
            self.store.update(status=_("Saved {path}", path=path))
            if self.draft is not draft:  # another document is open by now
                return
            self._kept, self.saved_at, self._stamp = replace(document, study=study), path, stamp
            self._corrections = study.dataset.corrections
            if self.store.study.readings == shown.readings:
                self.store.dismiss("changed")
                self.store.update(study=replace(study, dataset=self.store.study.dataset))
            self._update_draft()
            if then:
                self.once_safe(then)  # more may have been done while it was written

        self.store.write(path, lambda _progress: (save(document, path), _stamp_of(path)), saved)


def _stamp_of(analysis: Path) -> Stamp:
    files = filter(Path.exists, (analysis, corrections_path(analysis)))
    return tuple(part for path in files for part in file_stamp(path))


def _choices(study: Study) -> list[object]:
    return [(reading.table.path, reading.settled) for reading in study.readings]

"""Work off the GUI thread. Of the jobs in one lane, only the newest ever reports back."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from engine.base.errors import Problem
from engine.base.progress import Cancelled, Progress
from engine.base.translation import _

T = TypeVar("T")


@dataclass(eq=False)
class _Job:
    lane: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[Problem], None]
    is_announced: bool
    is_cancelled: bool = False
    progress: tuple[str, float | None] = field(default_factory=lambda: (_("Working"), None))
    outcome: Any = None
    thread: threading.Thread | None = None

    def report(self, doing: str, share: float | None) -> None:
        """On the job's thread."""
        if self.is_cancelled:
            raise Cancelled
        self.progress = doing, share


class Jobs(QObject):
    """All methods but `_run` are for the GUI thread."""

    changed = Signal()
    _finished = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[str, _Job] = {}
        self._waiting: dict[str, _Job] = {}
        self._is_closed = False
        self._finished.connect(self._deliver)

    def start(
        self,
        lane: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[Problem], None],
        is_announced: bool = True,
    ) -> None:
        """An announced job shows its progress, and a Cancel button, in the status bar."""
        if self._is_closed:
            return
        self.cancel(lane)
        self._waiting[lane] = _Job(lane, work, done, failed, is_announced)
        self._advance(lane)

    def cancel(self, lane: str) -> None:
        self._waiting.pop(lane, None)
        if lane in self._running:
            self._running[lane].is_cancelled = True
        self.changed.emit()

    def cancel_announced(self) -> None:
        for job in self._live():
            if job.is_announced:
                self.cancel(job.lane)

    def is_busy(self, lane: str) -> bool:
        return any(job.lane == lane for job in self._live())

    @property
    def busy_lanes(self) -> list[str]:
        return list(dict.fromkeys(job.lane for job in self._live()))

    @property
    def is_idle(self) -> bool:
        return not self._running

    @property
    def progress(self) -> tuple[str, float | None] | None:
        return next((job.progress for job in self._live() if job.is_announced), None)

    def close(self) -> None:
        """Stop everything and wait, so that no thread or process outlives the window."""
        self._is_closed = True
        for lane in list(self._running):
            self.cancel(lane)
        while self._running:
            _lane, job = self._running.popitem()
            if job.thread:
                job.thread.join()

    def _live(self) -> list[_Job]:
        jobs = (*self._waiting.values(), *self._running.values())
        return [job for job in jobs if not job.is_cancelled]

    def _advance(self, lane: str) -> None:
        """One thread to a lane, so that a fast drag cannot pile them up."""
        if lane in self._waiting and lane not in self._running:
            job = self._running[lane] = self._waiting.pop(lane)
            job.thread = threading.Thread(target=self._run, args=(job,), name=f"limen {lane}")
            job.thread.start()
        self.changed.emit()

    def _run(self, job: _Job) -> None:
        try:
            job.outcome = job.work(job.report)
        except Cancelled:
            job.is_cancelled = True
        except MemoryError:
            job.outcome = Problem(_("There is not enough memory for this."))
        except BaseException as error:  # raised again on the GUI thread, where it can be shown
            job.outcome = error
        self._finished.emit(job.lane)

    def _deliver(self, lane: str) -> None:
        job = self._running.pop(lane, None)
        if job is None or job.thread is None:
            return
        job.thread.join()
        outcome, job.outcome = job.outcome, None
        self._advance(lane)
        if job.is_cancelled:
            return
        if isinstance(outcome, Problem):
            job.failed(outcome.with_traceback(None))
        elif isinstance(outcome, BaseException):
            job.failed(Problem(_("This could not be done because of an unexpected error.")))
            raise outcome
        else:
            job.done(outcome)

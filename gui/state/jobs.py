"""Background jobs: work on other threads, whose results are delivered on the GUI thread.

A job has a lane, which is a name. A new job cancels the old one in its lane, so only the newest
ever reports back.

Work that the user asked for starts at once. Work that merely fills in a pane also names a queue,
which runs one job at a time and pauses while the window is being drawn. So twenty models need no
more threads than one, and a long job of one kind does not hold up other kinds.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from engine.base.errors import Problem
from engine.base.progress import Cancelled, Progress
from engine.base.translation import _

T = TypeVar("T")
_LONGEST_FRAME, _BETWEEN_FRAMES = 0.25, 0.025
"""The seconds that the queues pause for a frame, and then for the next move of a drag."""


@dataclass(eq=False)
class _Job:
    lane: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[Problem], None]
    is_announced: bool
    queue: str | None
    last_wanted: int
    """The number of jobs that had ended when it was last asked for. The highest goes first."""
    is_cancelled: bool = False
    progress: tuple[str, float | None] = field(default_factory=lambda: (_("Working"), None))
    outcome: Any = None
    thread: threading.Thread | None = None


class Jobs(QObject):
    """The scheduler of background jobs. Only `_run` and `_report` run off the GUI thread."""

    changed = Signal()
    _finished = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[str, _Job] = {}
        self._waiting: dict[str, _Job] = {}
        self._is_closed = False
        self._ended_count = 0
        self._queues_wait_until = 0.0
        self._painted = QTimer(self, singleShot=True, interval=0)  # Qt paints before it is due
        self._painted.timeout.connect(partial(self._hold_queues, _BETWEEN_FRAMES))
        self._finished.connect(self._deliver)

    def start(
        self,
        lane: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[Problem], None],
        is_announced: bool = True,
        queue: str | None = None,
    ) -> None:
        """Run `work` in the background, then call `done` or `failed` on the GUI thread.

        An announced job shows its progress, and a Cancel button, in the status bar.
        """
        if self._is_closed:
            return
        self.cancel(lane)
        self._waiting[lane] = _Job(lane, work, done, failed, is_announced, queue, self._ended_count)
        self._start_waiting()

    def prioritise(self, lane: str) -> None:
        """Move a lane's waiting job ahead of those in its queue not asked for lately."""
        if lane in self._waiting:
            self._waiting[lane].last_wanted = self._ended_count

    @contextmanager
    def pausing_queues(self) -> Iterator[None]:
        """Pause the queues while a frame is drawn.

        Qt and NumPy release the GIL hundreds of times in a frame, and the GUI thread would have to
        win it back from every busy thread each time.
        """
        self._hold_queues(_LONGEST_FRAME)
        try:
            yield
        finally:
            self._hold_queues(_LONGEST_FRAME)
            self._painted.start()

    def _hold_queues(self, seconds: float) -> None:
        self._queues_wait_until = time.monotonic() + seconds

    def cancel(self, lane: str) -> None:
        if not self.is_busy(lane):
            return
        self._waiting.pop(lane, None)
        if lane in self._running:
            self._running[lane].is_cancelled = True
        self.changed.emit()

    def cancel_announced(self) -> None:
        for job in self._live():
            if job.is_announced:
                self.cancel(job.lane)

    def is_busy(self, lane: str) -> bool:
        running = self._running.get(lane)
        return lane in self._waiting or (running is not None and not running.is_cancelled)

    @property
    def busy_lanes(self) -> list[str]:
        return list(dict.fromkeys(job.lane for job in self._live()))

    @property
    def is_idle(self) -> bool:
        return not self._running

    @property
    def progress(self) -> tuple[str, float | None] | None:
        """The text and the share done of an announced job, or `None` if there is no such job."""
        return next((job.progress for job in self._live() if job.is_announced), None)

    def close(self) -> None:
        """Stop everything and wait, so that no thread or process outlives the window."""
        self._is_closed = True
        for lane in [*self._waiting, *self._running]:
            self.cancel(lane)
        while self._running:
            _lane, job = self._running.popitem()
            if job.thread:
                job.thread.join()

    def _live(self) -> list[_Job]:
        jobs = (*self._waiting.values(), *self._running.values())
        return [job for job in jobs if not job.is_cancelled]

    def _start_waiting(self) -> None:
        """Start the jobs whose lane and queue are free, so that a drag cannot pile up threads."""
        taken = {job.queue for job in self._running.values()}
        for job in sorted(self._waiting.values(), key=lambda job: -job.last_wanted):
            if job.lane in self._running or (job.queue and job.queue in taken):
                continue
            taken.add(job.queue)
            self._running[job.lane] = self._waiting.pop(job.lane)
            job.thread = threading.Thread(target=self._run, args=(job,), name=f"limen {job.lane}")
            job.thread.start()
        self.changed.emit()

    def _report(self, job: _Job, doing: str, share: float | None) -> None:
        """Record a job's progress, wait while the queues are paused, and stop if cancelled.

        Even a cancelled job waits, so that a drag does not start a thread in every frame.
        """
        while job.queue and not self._is_closed and time.monotonic() < self._queues_wait_until:
            time.sleep(_BETWEEN_FRAMES / 3)
        if job.is_cancelled:
            raise Cancelled
        job.progress = doing, share

    def _run(self, job: _Job) -> None:
        try:
            if job.queue:
                self._report(job, *job.progress)
            job.outcome = job.work(partial(self._report, job))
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
        self._start_waiting()
        self._ended_count += 1
        if job.is_cancelled:
            return
        if isinstance(outcome, Problem):
            job.failed(outcome.with_traceback(None))
        elif isinstance(outcome, BaseException):
            job.failed(Problem(_("This could not be done because of an unexpected error.")))
            raise outcome
        else:
            job.done(outcome)

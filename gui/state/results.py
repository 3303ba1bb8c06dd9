"""Slow results that panes ask for while drawing, and that fill in from the background."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.results import Pace, Pending, Results
from engine.base.errors import Problem
from engine.base.progress import Progress, silent
from engine.base.translation import _

from .jobs import Jobs

T = TypeVar("T")
_NOT_YET = object()
_PAUSES = {Pace.DEBOUNCED: 0.04, Pace.LONG: 0.08}
"""Seconds to wait first. In mid-drag the next frame would drop the result, and needs the core."""


class BackgroundResults(QObject, Results):
    stopped_changed = Signal(bool)
    """Whether some work was cancelled, and so will not arrive until `resume`."""

    def __init__(self, jobs: Jobs, arrived: Callable[[], None]) -> None:
        super().__init__(jobs)
        self._jobs, self._arrived = jobs, arrived
        self._awaited: set[str] = set()
        # Queued, so that a job that has ended has delivered its result by then.
        self._review = QTimer(self, singleShot=True, interval=0)
        self._review.timeout.connect(lambda: self.stopped_changed.emit(bool(self._stopped())))
        jobs.changed.connect(self._review.start)

    def get(
        self,
        name: str,
        inputs: object,
        compute: Callable[[Progress], T],
        pace: Pace = Pace.BACKGROUND,
        waiting: str = "",
    ) -> T:
        if name not in self._latest or self._latest[name][0] != inputs:
            if pace is Pace.INSTANT:
                self._jobs.cancel(name)
                self._latest[name] = inputs, compute(silent)
            else:
                self._start(name, inputs, compute, pace)
        result: T = self._latest[name][1]
        if result is _NOT_YET:
            self._jobs.prioritise(name)
            raise Pending(waiting or _("Counting…"))
        if isinstance(result, Problem):
            raise Problem(str(result))
        return result

    def resume(self) -> None:
        for name in self._stopped():
            self._awaited.remove(name)
            del self._latest[name]
        self._review.start()
        self._arrived()

    def clear(self) -> None:
        for name in self._latest:
            self._jobs.cancel(name)
        self._latest.clear()
        self._awaited.clear()

    def _start(
        self, name: str, inputs: object, compute: Callable[[Progress], T], pace: Pace
    ) -> None:
        """Names that differ only in a number, such as a model's, are computed one after another."""

        def work(progress: Progress) -> T:
            time.sleep(_PAUSES.get(pace, 0))
            progress(_("Counting"), None)
            return compute(progress)

        self._latest[name] = inputs, _NOT_YET
        keep, is_announced = partial(self._keep, name, inputs), pace is Pace.LONG
        queue = " ".join(word for word in name.split() if not word.isdigit())
        self._jobs.start(name, work, keep, keep, is_announced, queue)
        if is_announced:
            self._awaited.add(name)

    def _stopped(self) -> list[str]:
        return [name for name in self._awaited if not self._jobs.is_busy(name)]

    def _keep(self, name: str, inputs: object, result: object) -> None:
        self._latest[name] = inputs, result
        self._awaited.discard(name)
        self._arrived()

"""A cache of slow results, each computed once for its inputs and shared by whoever asks."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeVar

from ..base.errors import Problem
from ..base.progress import Progress, silent

T = TypeVar("T")


class Pace(Enum):
    """How the window should schedule a computation. A report simply waits for it."""

    INSTANT = auto()
    """Work that fits within a frame."""
    DEBOUNCED = auto()
    """Work that depends on the threshold, and so runs in the background once a drag pauses."""
    BACKGROUND = auto()
    LONG = auto()
    """Work that runs in the background, with progress and Cancel in the status bar."""


class Pending(Problem):
    """The window is still computing a result. The text says what it is doing."""


class Results:
    """A cache that keeps the latest result under each name."""

    def __init__(self, progress: Progress = silent) -> None:
        self.progress = progress
        self._latest: dict[str, tuple[object, Any]] = {}

    def get(
        self,
        name: str,
        inputs: object,
        compute: Callable[[Progress], T],
        pace: Pace = Pace.BACKGROUND,
        waiting: str = "",
    ) -> T:
        """Return what `compute` gives, which must depend on nothing but `inputs`.

        In the window this raises `Pending`, with the text `waiting`, until the result is ready.
        `compute` may then run on another thread, so it must not ask for further results.
        """
        if name not in self._latest or self._latest[name][0] != inputs:
            self._latest[name] = inputs, compute(self.progress)
        result: T = self._latest[name][1]
        return result


def if_ready(ask: Callable[[], T]) -> T | None:
    """Return what `ask` returns, or `None` while the window is still computing it."""
    try:
        return ask()
    except Pending:
        return None

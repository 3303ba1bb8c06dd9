"""The window, opened from a script. It runs in its own process, so it freezes no notebook."""

import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import msgspec
import polars as pl
import psutil

from ..base.errors import Problem
from ..base.translation import _
from ..documents.opening import Request
from ..documents.saved import SUFFIX
from ..reading.formats.files import read_frame
from ..reading.interpret import Reading
from ..reading.options import ReadOptions
from .analysis import Analysis
from .frames import Data, as_frame
from .labelled_scores import with_scores
from .studies import as_choices

FROM_SCRIPT = "--from-script"
_MAIN = Path(__file__).resolve().parents[2] / "main.py"


_LAUNCHER = """
import subprocess, sys
print(subprocess.Popen(sys.argv[1:], stdin=0, stdout=subprocess.DEVNULL).pid)
"""
"""Starts the window and ends, since on Windows a kernel that stops kills all its descendants."""


def _launch(*command: str | Path) -> subprocess.Popen[Any]:
    """Start a command apart from this process's signals, console and job."""
    launcher = [sys.executable, "-I", "-c", _LAUNCHER, *command]
    start = partial(subprocess.Popen, launcher, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        with suppress(PermissionError):  # the job may forbid breaking away
            return start(creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        return start(creationflags=flags)
    return start(start_new_session=True)


class Shown:
    """A window that `show` opened. It stays open if the script ends."""

    def __init__(self, message: bytes) -> None:
        # Gone with this object, after which the window hands nothing back.
        self._folder = tempfile.TemporaryDirectory(prefix="limen-")
        self._saved_at = Path(self._folder.name).resolve() / f"shown{SUFFIX}"
        launcher = _launch(sys.executable, _MAIN, FROM_SCRIPT, self._saved_at)
        assert launcher.stdin and launcher.stdout
        with suppress(BrokenPipeError), launcher:
            self._process = psutil.Process(int(launcher.stdout.readline()))
            launcher.stdin.write(message)

    @property
    def is_open(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            process = self._process
            return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
        return False

    def analysis(self, timeout: float | None = None) -> Analysis:
        """Wait until the window is closed, and return the decision that it would have saved.

        Raises `TimeoutError` after `timeout` seconds, and can then be called again; or `Problem` if
        the window closed with nothing open, or could not start.
        """
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while self.is_open:
            if time.monotonic() >= deadline:
                raise TimeoutError(_("The window is still open."))
            time.sleep(0.05)
        if not self._saved_at.exists():
            raise Problem(_("The window closed without an analysis."))
        document = Request(self._saved_at).open()
        study = document.study
        study = replace(
            study,
            main=self._kept(study.main),
            test=study.test and self._kept(study.test),
            added=tuple(map(self._kept, study.added)),
        )
        return Analysis.opened(replace(document, study=study))

    def _kept(self, reading: Reading) -> Reading:
        """Return a reading that does not rely on the temporary folder, so that saving copies it."""
        table = reading.table
        if not (table.path and table.path.is_relative_to(self._saved_at.parent)):
            return reading
        return replace(reading, table=replace(table, path=None, cells=table.frame))

    def __repr__(self) -> str:
        return f"<Limen window, {'open' if self.is_open else 'closed'}>"


def show(data: Data, scores: Any = None, **choices: Any) -> Shown:
    """Open the window on some predictions, and return at once.

    The arguments are those of `load`; the window asks about anything that is still in doubt. Its
    `analysis()` waits until it is closed. Raises `Problem` if there is no display, or no table.

    Examples
    --------
    >>> import limen
    >>> window = limen.show([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])  # doctest: +SKIP
    >>> window.analysis().threshold  # doctest: +SKIP
    0.4
    """
    screens = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        text = _(
            "There is no display for the window. In a notebook, limen.analyse() takes the same "
            "data and shows its report inline."
        )
        raise Problem(text)
    data, inferred = with_scores(data, scores)
    path = Path(data).absolute() if isinstance(data, str | os.PathLike) else None
    frame = pl.DataFrame() if path else as_frame(data)
    heading = msgspec.json.encode((path, as_choices(inferred | choices)), enc_hook=str)
    frame.write_ipc_stream(buffer := BytesIO())
    return Shown(heading + b"\n" + buffer.getvalue())


def received(stream: IO[bytes]) -> Request:
    """Read what `show` sent, in the window's process."""
    path, choices = msgspec.json.decode(
        stream.readline(),
        type=tuple[Path | None, ReadOptions],
        dec_hook=lambda kind, text: kind(text),
    )
    frame = pl.read_ipc_stream(BytesIO(stream.read()))
    return Request(path or read_frame(frame, _("From Python")), choices)

"""The window, opened from a script. It runs in a child process, so it freezes no notebook."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
import polars as pl

from ..analysis.analysis import Analysis
from ..base.errors import Problem
from ..base.translation import _
from ..documents.opening import Request
from ..documents.saved import SUFFIX
from ..reading.formats.files import read_frame
from ..reading.options import ReadOptions
from .frames import Data, as_frame, is_table, labelled_scores
from .studies import as_choices

FROM_SCRIPT = "--from-script"
_MAIN = Path(__file__).resolve().parents[2] / "main.py"


class Shown:
    """A window that `show` opened. It stays open if the script ends."""

    def __init__(self, message: bytes) -> None:
        # Gone with this object, after which the window hands nothing back.
        self._folder = tempfile.TemporaryDirectory(prefix="limen-")
        self._saved_at = Path(self._folder.name) / f"shown{SUFFIX}"
        self._process = subprocess.Popen(
            [sys.executable, _MAIN, FROM_SCRIPT, self._saved_at],
            stdin=subprocess.PIPE,
            start_new_session=True,  # interrupting a notebook's cell must not close the window
        )
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(message)
        threading.Thread(target=self._process.wait, daemon=True).start()  # leaves no zombie

    @property
    def is_open(self) -> bool:
        return self._process.returncode is None

    def analysis(self, timeout: float | None = None) -> Analysis:
        """Wait until the window is closed, and return the decision that it would have saved.

        Parameters
        ----------
        timeout
            The most seconds to wait; by default, for ever.

        Raises
        ------
        TimeoutError
            If it is still open by then. It can be waited for again.
        Problem
            If it closed with nothing open, or could not start.
        """
        try:
            self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise TimeoutError(_("The window is still open.")) from None
        if not self._saved_at.exists():
            raise Problem(_("The window closed without an analysis."))
        return Request(self._saved_at).open().analysis

    def __repr__(self) -> str:
        return f"<Limen window, {'open' if self.is_open else 'closed'}>"


def show(data: Data, scores: Any = None, **choices: Any) -> Shown:
    """Open the window on some predictions, and return at once.

    Parameters
    ----------
    data
        A pandas or Polars frame, a mapping of names to columns, or a path. With `scores`,
        the true labels, shape (rows,). If a row can have several: 0 and 1 in shape
        (rows, labels), as an array or a frame whose columns name them, or lists of names.
    scores
        Shape (rows,), or (rows, classes) as `predict_proba` returns; or a mapping of
        models' names to either. Beside a frame, the names of its score columns. With several
        labels to a row, shape (rows, labels), where integers are hard predictions, or lists
        of names. `class_order` names the columns of an array.
    **choices
        As for `load`. The window asks about anything that is still in doubt.

    Returns
    -------
    The window. Its `analysis()` waits until it is closed, and returns the `Analysis` with the
    thresholds and filters that were chosen in it.

    Raises
    ------
    Problem
        If the data makes no table.

    Examples
    --------
    >>> import limen
    >>> window = limen.show([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])  # doctest: +SKIP
    >>> window.analysis().threshold  # doctest: +SKIP
    0.4
    """
    path, frame = None, pl.DataFrame()
    if isinstance(data, str | PathLike):
        path, choices = Path(data).absolute(), choices | {"scores": scores}
    elif scores is None or (is_table(data) and _are_names(scores)):
        frame, choices = as_frame(data), choices | {"scores": scores}
    else:
        frame, inferred = labelled_scores(data, scores)
        choices = inferred | choices
    heading = msgspec.json.encode((path, as_choices(choices)), enc_hook=str)
    frame.write_ipc_stream(buffer := BytesIO())
    return Shown(heading + b"\n" + buffer.getvalue())


def _are_names(scores: Any) -> bool:
    """Whether these are the names of score columns, rather than the scores themselves."""
    if isinstance(scores, Mapping) or hasattr(scores, "columns"):
        return False
    return all(np.ndim(name) == 0 for name in scores)


def received(stream: IO[bytes]) -> Request:
    """Read what `show` sent, in the window's process."""
    path, choices = msgspec.json.decode(
        stream.readline(),
        type=tuple[Path | None, ReadOptions],
        dec_hook=lambda kind, text: kind(text),
    )
    frame = pl.read_ipc_stream(BytesIO(stream.read()))
    return Request(path or read_frame(frame, _("From Python")), choices)

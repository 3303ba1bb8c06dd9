"""Progress on standard error, if that is a terminal."""

import sys

from ..base.progress import Progress, silent
from ..reports.text import printable


def terminal_progress() -> Progress:
    def show(doing: str, share: float | None) -> None:
        done = "" if share is None else f" {share:.0%}"
        print(f"\r{printable(doing) + done:<78.78}\r", end="", file=sys.stderr, flush=True)

    return show if sys.stderr and sys.stderr.isatty() else silent

"""Starting the application, and catching what nothing else did."""

import gc
import sys
import traceback
from datetime import datetime
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, QStandardPaths, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from engine import __version__
from engine.documents.opening import Request

from .. import theme
from ..dialogs.about import ErrorDialog
from . import language
from .refusal import exiting_without_display
from .window import Window


class ErrorReporter:
    """A `sys.excepthook` that logs an error, shows it, and lets the application carry on."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._seen: set[str] = set()

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = (
            f"Limen {__version__} on {sys.platform}\n{''.join(traceback.format_exception(error))}"
        )
        if details in self._seen:  # an error in painting would come back with every frame
            return
        self._seen.add(details)
        log = _log(details)
        QTimer.singleShot(0, self._window, lambda: ErrorDialog(self._window, details, log).open())


def _log(details: str) -> Path | None:
    folder = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "errors.log").open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {details}\n")
    except OSError:
        return None
    return folder / "errors.log"


class _Application(QApplication):
    window: Window | None = None

    def event(self, event: QEvent) -> bool:
        """macOS hands over a double-clicked file as an event, not as an argument."""
        if isinstance(event, QFileOpenEvent) and self.window and event.file() not in sys.argv:
            self.window.documents.open(Request(Path(event.file())))
        return super().event(event)


def run(request: Request, hand_back: Path | None = None) -> int:
    """Run the window. `hand_back` is where a script looks for the analysis once it has closed."""
    with exiting_without_display():
        app = _Application(sys.argv[:1])
    app.setOrganizationName("Limen")
    app.setApplicationName("Limen")
    app.setDesktopFileName("limen")
    app.setWindowIcon(QIcon(str(theme.ICON)))
    app.setStyle("Fusion")
    language.translate_qt()
    theme.apply()
    app.styleHints().colorSchemeChanged.connect(theme.apply)
    gc.disable()  # left to itself, the collector could destroy a Qt object on a worker thread
    sys.setswitchinterval(0.001)  # so that a busy worker never holds up a frame for long
    window = app.window = Window(hand_back)
    sys.excepthook = ErrorReporter(window)
    window.show()
    window.documents.open(request)
    collector = GarbageCollector()  # collects on this thread, by a timer
    status = app.exec()
    collector.timer.stop()
    window.hand_back()
    return status

import gc
import sys
import time

import pytest
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFileDialog

from engine.base import translation
from engine.base.vocabulary import GENERAL
from gui import theme
from tests.gui.driver import Driver


@pytest.fixture(scope="session", autouse=True)
def _usual_font(qapp):
    """Off screen on Windows, Qt would take whichever font comes first in the alphabet."""
    if sys.platform == "win32":
        qapp.setFont(QFont(["Segoe UI", "DejaVu Sans"]))  # Wine has only the second


@pytest.fixture(autouse=True)
def _collecting_on_the_gui_thread(qapp):
    """As in the app. Left to itself, the collector could destroy a Qt object on a worker thread."""
    collector = GarbageCollector()
    yield
    collector.timer.stop()
    gc.enable()


@pytest.fixture(autouse=True)
def _short_pauses(request, monkeypatch):
    """Jobs pause in case a drag goes on. Only the long walks wait as long as a person would."""
    if not {"long", "slow"} & {marker.name for marker in request.node.iter_markers()}:
        sleep = time.sleep
        monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.001)))
        monkeypatch.setattr("gui.state.jobs._BETWEEN_FRAMES", 0.001)


@pytest.fixture
def app(qtbot, tmp_path):
    """`qtbot` fails the test on any exception in a slot and on any Qt warning."""
    driver = Driver(tmp_path / "settings")
    yield driver
    if theme.text_size() != 100:
        theme.choose_text_size(100)
    driver.close()
    translation.use_vocabulary(GENERAL)


@pytest.fixture
def answer(monkeypatch):
    """Stands in for the system's file dialogs, which no test can drive."""

    def with_path(path):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
        return path

    return with_path

import sys

import pytest
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFileDialog

from engine.base import translation
from engine.base.vocabulary import GENERAL
from tests.gui.driver import Driver


@pytest.fixture(scope="session", autouse=True)
def _usual_font(qapp):
    """Off screen on Windows, Qt would take whichever font comes first in the alphabet."""
    if sys.platform == "win32":
        qapp.setFont(QFont(["Segoe UI", "DejaVu Sans"]))  # Wine has only the second


@pytest.fixture
def app(qtbot, tmp_path):
    """`qtbot` fails the test on any exception in a slot and on any Qt warning."""
    driver = Driver(tmp_path / "settings")
    yield driver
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

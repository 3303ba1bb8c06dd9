"""`show`, there and back, through a real child process with no display."""

import numpy as np
import polars as pl
import pytest

from engine.library import window
from tests.oracle import ROOT

LABELS, SCORES = [0, 0, 1, 1, 0, 1], np.array([0.1, 0.6, 0.4, 0.9, 0.2, 0.7])
PERSON = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from main import main

def type_a_threshold_and_close(window):
    if window.store.state.analysis and window.store.is_idle:
        window.toolbar.threshold.selectAll()
        QTest.keyClicks(window.toolbar.threshold, "0.35")
        QTest.keyClick(window.toolbar.threshold, Qt.Key.Key_Return)
        window.close()

def run(app, run=QApplication.exec):
    timer = QTimer(app, interval=50, timeout=lambda: type_a_threshold_and_close(app.window))
    timer.start()
    QTimer.singleShot(100_000, app, lambda: app.exit(1))
    return run()

QApplication.exec = run
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("arguments", "models"),
    [
        ((LABELS, np.column_stack([1 - SCORES, SCORES])), 1),
        ((LABELS, {"first": SCORES, "second": SCORES**2}), 2),
        ((pl.DataFrame({"label": LABELS, "score": SCORES}),), 1),
    ],
)
def test_the_typed_threshold_comes_back(arguments, models, saved_as, monkeypatch, tmp_path):
    monkeypatch.setattr(window, "_MAIN", saved_as(PERSON, "person.py"))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    for folder in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(folder, str(tmp_path))
    shown = window.show(*arguments)
    assert shown.is_open
    analysis = shown.analysis(timeout=120)
    assert (analysis.threshold, analysis.counts.tp, analysis.counts.fp) == (0.35, 3, 1)
    assert len(analysis.dataset.models) == models and not shown.is_open

"""`show`, there and back, through a real child process with no display."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import psutil
import pytest

import engine as limen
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
    analysis.save(tmp_path / "kept.limen")
    del shown  # and its temporary folder with it
    assert limen.open(tmp_path / "kept.limen").counts == analysis.counts


def test_with_no_display_it_names_the_inline_report(monkeypatch):
    monkeypatch.setattr(window.sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(limen.Problem, match=r"no display.*analyse"):
        window.show(LABELS, SCORES)


def test_the_window_is_no_descendant_for_a_kernel_to_kill(saved_as, monkeypatch):
    script = "import sys, time; sys.stdin.buffer.read(); time.sleep(60)"
    monkeypatch.setattr(window, "_MAIN", saved_as(script, "waits.py"))
    shown = window.show(LABELS, SCORES)
    try:
        assert shown._process not in psutil.Process().children(recursive=True)
        with pytest.raises(TimeoutError):
            shown.analysis(timeout=0)
    finally:
        shown._process.kill()
    with pytest.raises(limen.Problem, match="closed without"):
        shown.analysis()


def test_a_job_that_forbids_breaking_away_still_gets_a_window(monkeypatch):
    def popen(*_command, creationflags, **_pipes):
        if creationflags & 4:
            raise PermissionError
        return creationflags

    flags = {"CREATE_NEW_PROCESS_GROUP": 1, "CREATE_NO_WINDOW": 2, "CREATE_BREAKAWAY_FROM_JOB": 4}
    monkeypatch.setattr(window, "subprocess", SimpleNamespace(Popen=popen, PIPE=-1, **flags))
    monkeypatch.setattr(window, "sys", SimpleNamespace(platform="win32", executable="python"))
    assert window._launch("window") == 3

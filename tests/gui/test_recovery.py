"""Unsaved work comes back after a close, a kill, or another file."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from engine.analysis.policy import PolicySpec
from engine.base.examples import EXAMPLES
from engine.dataset.subset import Filter
from engine.decisions.confidence_rules import read_abstention
from engine.decisions.rules import Rule
from engine.documents.typed_counts import counts_table
from engine.metrics.conditions import Conditions
from engine.metrics.counts import Counts
from gui.files import recovery
from gui.files.recovery import drafts_folder, recoveries
from gui.state.thresholds import type_threshold
from tests.decisions import many_classes
from tests.gui.driver import Driver

ROWS = "label,score,site\n" + "".join(
    f"{int(row * 7 % 10 < row / 6)},{row / 60:.3f},{'ab'[row % 2]}\n" for row in range(60)
)
LABELS = "cat,dog,p_cat,p_dog\n1,0,.9,.2\n0,1,.3,.8\n1,1,.6,.7\n0,0,.1,.4\n"
WORK = {
    "threshold": (ROWS, lambda store: type_threshold(store, "0.6")),
    "rule-out": (ROWS, lambda store: store.edit(lambda s: s.requesting(PolicySpec(rule_out=0.2)))),
    "rule": (ROWS, lambda store: store.edit(lambda s: s.with_rule(Rule("f1")))),
    "calibrator": (ROWS, lambda store: store.edit(lambda s: s.with_recalibration("isotonic"))),
    "filter": (ROWS, lambda store: store.narrow(Filter("site", "=", ("a",)))),
    "costs": (ROWS, lambda store: store.edit(lambda s: s.with_conditions(Conditions(cost_fn=5)))),
    "abstention": (many_classes(3), lambda store: store.abstain_under(read_abstention("0.6"))),
    "label": (
        LABELS,
        lambda store: store.edit(lambda s: s.opening("dog").requesting(PolicySpec(0.75))),
    ),
}
KILLED = """
import gc, sys
from PySide6.QtWidgets import QApplication
from gui.state.thresholds import type_threshold
from tests.gui.driver import Driver

gc.disable()  # as in the app, where only the main thread collects
application, app = QApplication([]), Driver(sys.argv[1])
application.clipboard().setText(sys.argv[2])
app.documents.paste()
app.settle()
type_threshold(app.store, "0.625")
app.until(lambda: app.documents.save_controller.is_safe)
print("ready", flush=True)
application.exec()
"""


@pytest.fixture
def launch(app, tmp_path):
    """Opens another window of the same user on a file."""
    windows = []

    def window_on(path):
        windows.append(Driver(tmp_path / "settings"))
        windows[-1].open(path)
        return windows[-1]

    yield window_on
    for window in windows:
        window.close()


def press(app, text):
    buttons = (app.dialog or app.window).findChildren(QPushButton)
    app.click(next(button for button in buttons if button.text() == text and button.isVisible()))


def close(app):
    app.window.close()
    app.until(app.window.isHidden, 30)


def work_on(app, path, threshold="0.6"):
    app.open(path)
    type_threshold(app.store, threshold)
    app.settle()


def kept(settings):
    return settings.decision, settings.subset, settings.conditions


@pytest.mark.parametrize("kind", WORK)
def test_work_comes_back_after_a_close(kind, app, launch, saved_as):
    content, work = WORK[kind]
    app.open(path := saved_as(content))
    work(app.store)
    app.settle()
    close(app)
    later = launch(path)
    assert "Unsaved work on table.csv" in later.notices
    assert kept(later.store.settings) != kept(app.store.settings)
    press(later, "Restore")
    assert kept(later.store.settings) == kept(app.store.settings)
    assert later.window.windowTitle() == "table.csv (not saved) – Limen"
    assert later.store.study.main.table.path == path


def test_pasted_work_comes_back_after_a_kill(app, launch, saved_as, answer, tmp_path):
    command = [sys.executable, "-c", KILLED, str(tmp_path / "settings"), ROWS]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout.readline().strip() == b"ready"
            assert "Unsaved" not in launch(saved_as(ROWS)).notices  # its window is alive
        finally:
            other.kill()
    if os.name == "posix":
        [folder] = drafts_folder().glob("*/")
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    later = launch(saved_as(ROWS))
    press(later, "Restore")
    assert (later.analysis.threshold, len(later.analysis.dataset)) == (0.625, 60)
    assert later.store.study.is_only_in_memory
    saved = answer(tmp_path / "kept.limen")
    later.command("Save analysis")
    assert not list(drafts_folder().iterdir())
    app.open(saved)
    assert (app.analysis.threshold, len(app.analysis.dataset)) == (0.625, 60)


def test_typed_counts_are_kept_when_another_file_opens(app, saved_as):
    app.documents._open_table(lambda _progress: counts_table(Counts(tp=6, fn=2, fp=1, tn=4)))
    app.settle()
    app.open(saved_as(ROWS))
    assert "Open recent" in app.store.state.status and app.dialog is None
    app.window.menus.recent.aboutToShow.emit()
    app.trigger(app.window.menus.recent.actions()[0])
    assert app.analysis.counts == Counts(tp=6, fn=2, fp=1, tn=4)
    assert app.analysis.dataset.name == "Typed counts"


def test_an_example_comes_back_as_itself(app, launch):
    work_on(app, None, "100")
    close(app)
    press(later := launch(None), "Restore")
    assert (later.analysis.threshold, later.store.state.hint) == (100, EXAMPLES[0].hint)


def test_a_question_need_not_be_answered_again(app, launch, saved_as):
    app.open(path := saved_as("lesion,score\ncat,.9\ndog,.2\ncat,.7\n"))
    app.documents.answer(positive="dog")
    app.settle()
    close(app)
    later = launch(path)
    assert later.store.state.question
    press(later, "Restore")
    assert later.store.state.question is None and later.analysis.target == "dog"


def test_looking_or_undoing_leaves_nothing(app, saved_as):
    work_on(app, saved_as(ROWS))
    app.until(lambda: app.documents.save_controller.is_safe, 30)
    app.store.undo()
    app.command("Reload")
    close(app)
    assert not list(drafts_folder().iterdir())


def test_declined_work_is_deleted(app, launch, saved_as):
    QApplication.clipboard().setText(ROWS)
    app.documents.paste()
    app.settle()
    close(app)
    later = launch(saved_as(ROWS))
    press(later, "Discard")
    assert not list(drafts_folder().iterdir()) and not later.notices


def test_two_windows_do_not_take_up_the_same_work(app, launch, saved_as):
    work_on(app, path := saved_as(ROWS))
    close(app)
    first, second, third = launch(path), launch(path), launch(path)
    press(first, "Restore")
    press(second, "Restore")
    press(third, "Discard")
    assert "Another window" in second.notices and second.analysis.threshold == 0.5
    close(first)
    assert [offer.open().analysis.threshold for offer in recoveries()] == [0.6]


def test_the_newest_drafts_are_kept_and_no_example_pushes_one_out(app, saved_as, monkeypatch):
    monkeypatch.setattr(recovery, "MOST_DRAFTS", 2)
    for threshold in "0.1", "0.2", "0.3":
        work_on(app, saved_as(ROWS, f"{threshold}.csv"), threshold)
    work_on(app, EXAMPLES[0].path)
    app.open(saved_as(ROWS))
    assert len(list(drafts_folder().iterdir())) == 2
    assert [offer.open().analysis.threshold for offer in recoveries()] == [0.3, 0.2]


def test_closing_asks_only_if_the_work_cannot_be_kept(app, saved_as, answer, tmp_path):
    drafts_folder().parent.mkdir(parents=True)
    drafts_folder().write_text("a file in the folder's way")
    work_on(app, saved_as(ROWS))
    app.window.close()
    app.settle()
    assert app.window.isVisible() and "could not be kept" in app.dialog.text()
    saved = answer(tmp_path / "a.limen")
    press(app, "Save…")
    assert app.window.isHidden() and saved.exists()


@pytest.mark.parametrize("is_recovered", [False, True])
def test_save_asks_before_it_replaces_another_windows_work(
    is_recovered, app, launch, saved_as, answer, tmp_path
):
    def saved_threshold():
        return json.loads(path.read_text())["models"][0]["threshold"]

    work_on(app, saved_as(ROWS))
    path = answer(tmp_path / "a.limen")
    app.command("Save analysis")
    other = launch(path)
    work_on(other, path, "0.75")
    other.command("Save analysis")
    type_threshold(app.store, "0.8")
    if is_recovered:
        close(app)
        press(app := launch(path), "Restore")
    app.command("Save analysis")
    assert "has changed a.limen" in app.dialog.text() and saved_threshold() == 0.75
    press(app, "Replace")
    assert saved_threshold() == 0.8
    type_threshold(app.store, "0.9")
    app.command("Save analysis")
    assert app.dialog is None and saved_threshold() == 0.9


def test_an_untouched_example_is_not_unsaved_work(app):
    app.open()
    assert not app.documents.save_controller.is_unsaved
    app.command("Ten digits")
    assert not app.store.state.status and not recoveries()

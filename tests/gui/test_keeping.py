"""No work is dropped in a race. A job is held at an event to make each."""

import json
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.dataset.subset import Filter
from engine.decisions.rules import Rule
from engine.documents import saving
from engine.documents.opening import Request
from gui.files import documents, exporting
from gui.files.recovery import recoveries
from tests.decisions import many_classes
from tests.engine.test_edited_data import EDITS, NEW, OLD
from tests.gui.data_page import answer_with, readings

FOUR = "label,score,other\n1,.91,.2\n0,.62,.3\n1,.55,.9\n0,.08,.1\n"


@pytest.fixture
def hold(app, monkeypatch):
    """Makes the next call of a function wait until the event that is returned is set."""
    events = []

    def at(owner, name, error=None):
        real, event = getattr(owner, name), threading.Event()
        calls = iter([True])

        def held(*arguments):
            if next(calls, False):
                assert event.wait(30)
            if error:
                raise error
            return real(*arguments)

        monkeypatch.setattr(owner, name, held)
        events.append(event)
        return event

    yield at
    for event in events:
        event.set()


@pytest.fixture
def opened(app, saved_as):
    app.open(saved_as(FOUR), scores=("score",))


@pytest.fixture
def analysis_file(app, opened, answer, tmp_path):
    path = answer(tmp_path / "a.limen")
    app.command("Save analysis")
    return path


def press(app, text):
    """Without waiting for jobs, since one may be held."""
    button = next(one for one in app.dialog.buttons() if one.text().replace("&", "") == text)
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    app.until(lambda: True)


def type_threshold(app, text):
    field = app.window.toolbar.threshold
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def choose_f1(app):
    app.store.edit(lambda settings: settings.with_rule(Rule("f1")))


def left_work():
    """The analysis of the one draft that no window holds."""
    [recovery] = recoveries()
    return recovery.open().analysis


def test_closing_waits_for_a_new_reading_and_keeps_it(app, analysis_file, hold):
    reading = hold(documents, "read_study")
    app.documents.answer(scores=("score", "other"))
    assert not app.window.close()
    reading.set()
    app.until(app.window.isHidden, 10)
    assert left_work().model_count == 2
    assert len(json.loads(analysis_file.read_text())["models"]) == 1


def test_closing_waits_for_a_rule_and_keeps_it(app, opened, hold):
    fitting = hold(Analysis, "of")
    choose_f1(app)
    assert not app.window.close()
    fitting.set()
    app.until(app.window.isHidden, 10)
    assert left_work().policy.rule == Rule("f1")


@pytest.mark.parametrize("error", [None, Problem("The disk is full.")])
def test_quitting_waits_for_an_export(error, app, opened, hold, answer, tmp_path):
    path, writing = answer(tmp_path / "rows.csv"), hold(exporting, "write_table", error)
    exporting.export_rows(app.window, app.store)
    app.window.close()
    assert "will close" in app.store.state.status
    assert app.window.isVisible()
    writing.set()
    app.settle()
    if error:
        assert app.window.isVisible() and "disk is full" in app.notices
    else:
        assert app.window.isHidden() and path.exists()


def test_quitting_waits_for_a_save_and_keeps_later_edits(app, analysis_file, hold):
    type_threshold(app, "0.6")
    writing = hold(saving, "save")
    app.documents.save()
    app.until(lambda: app.store.being_written, 10)
    type_threshold(app, "0.7")
    app.window.close()
    writing.set()
    app.settle()
    assert json.loads(analysis_file.read_text())["models"][0]["threshold"] == 0.6
    assert app.window.isHidden() and left_work().threshold == 0.7


def test_an_edit_made_while_another_file_loads_is_kept(app, analysis_file, hold, saved_as):
    reading = hold(documents, "read_study")
    app.documents.open(Request(saved_as("label,score\n1,.9\n0,.1\n", "next.csv")))
    type_threshold(app, "0.6")
    reading.set()
    app.settle()
    assert left_work().threshold == 0.6
    assert app.analysis.dataset.name == "next.csv"


@pytest.mark.parametrize("action", ["reload", "add_from_file"])
@pytest.mark.parametrize("edit", ["threshold", "class", "slow rule"])
def test_an_edit_made_while_the_study_is_read_is_kept(
    action, edit, app, opened, hold, answer, saved_as
):
    answer(saved_as("label,svm\n1,.1\n0,.2\n1,.3\n0,.4\n", "more.csv"))
    before, reading = app.store.study, hold(documents, "read_study")
    getattr(app.documents, action)()
    if edit == "threshold":
        type_threshold(app, "0.6")
    elif edit == "class":
        app.store.edit(lambda settings: settings.with_positive("0"))
    else:
        fitting = hold(Analysis, "of")
        choose_f1(app)
        reading.set()
        app.until(lambda: not app.store.is_revising, 10)
        fitting.set()
    reading.set()
    app.settle()
    settings = app.store.settings
    kept = {
        "threshold": settings.policy.threshold == 0.6,
        "class": settings.decision.positive == "0",
        "slow rule": settings.policy.rule == Rule("f1"),
    }
    assert kept[edit] and app.store.study is not before


def test_scores_on_another_scale_get_a_notice(app, analysis_file, saved_as):
    saved_as(FOUR.replace(",.", ","))
    app.command("Reload")
    assert "another scale" in app.notices
    app.open(analysis_file)
    assert "another scale" in app.notices and "has changed" in app.notices


@pytest.mark.parametrize(("reading", "area"), [("label is the truth", 0), ("Use labels.csv", 1)])
def test_the_window_asks_which_labels_are_true(reading, area, app, saved_as, answer, tmp_path):
    labels = saved_as("id,label\n1,1\n2,0\n", "labels.csv")
    app.open(saved_as("id,score\n1,.9\n2,.1\n"), labels_file=labels)
    path = answer(tmp_path / "a.limen")
    app.command("Save analysis")
    saved_as("id,label,score\n1,0,.9\n2,1,.1\n")
    app.open(path)
    assert app.dialog is None and readings(app)[reading].endswith(f"ROC AUC {area}.000")
    answer_with(app, reading)
    assert app.analysis.ranking.roc_auc == area and app.documents.save_controller.saved_at == path


def test_reloading_edited_rows_fits_the_calibrator_again_and_judges_out_of_fold(app, saved_as):
    path = saved_as(OLD.write_csv())
    app.open(path)
    app.store.edit(lambda now: now.with_rule(Rule("f1")).with_recalibration("isotonic"))
    app.settle()
    threshold = app.analysis.threshold
    saved_as(EDITS["corrected"].write_csv())
    app.command("Reload")
    afresh = Request(path).open().analysis
    afresh = Analysis.of(afresh.dataset, afresh.settings.with_recalibration("isotonic"))
    assert app.analysis.settings.policy.recalibration == afresh.settings.policy.recalibration
    assert app.analysis.threshold == threshold and app.analysis.is_tuned_here
    assert "fitted again" in app.notices
    saved_as(NEW.write_csv())
    app.command("Reload")
    assert app.analysis.calibrator == afresh.calibrator and not app.analysis.is_tuned_here


def sites(north="north", column="site"):
    return {
        "label": [row % 2 for row in range(400)],
        "score": [row * 7 % 100 / 100 for row in range(400)],
        column: [north] * 110 + ["south"] * 290,
        "age": list(range(400)),
    }


@pytest.mark.parametrize("changed", [sites(north="N"), sites(column="centre")])
def test_reload_names_the_filter_that_it_drops_and_keeps_the_others(changed, app, saved_as):
    app.open(saved_as(sites()))
    app.store.narrow(Filter("site", "=", ("north",)), Filter("age", "<", ("300",)))
    app.command("Reload")
    assert (app.analysis.counts.total, app.notices) == (110, "")
    saved_as(changed)
    app.command("Reload")
    assert app.analysis.counts.total == 300
    assert "Dropped, as the data no longer allows it: the filter site = north." in app.notices


def test_a_new_reading_names_the_policies_that_it_drops(app, saved_as):
    app.open(saved_as(FOUR), scores=("score", "other"))
    choose_f1(app)
    app.settle()
    app.documents.answer(scores=("score",))
    app.settle()
    assert "Dropped" not in app.notices  # nothing was chosen for the other model
    app.documents.answer(scores=("other",))
    app.settle()
    assert "it: the threshold of score, the rule of score." in app.notices


@pytest.mark.parametrize("content", ["label,prediction\n1,1\n0,1\n0,0\n", many_classes(3), FOUR])
def test_a_load_may_end_while_a_plots_menu_is_open(content, app, opened, hold, saved_as):
    reading, pane = hold(documents, "read_study"), app.pane("ROC")
    app.documents.open(Request(saved_as(content, "next.csv")))
    click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(60, 40), QPoint(60, 40))
    QApplication.sendEvent(pane.plot.viewport(), click)
    menu = QApplication.activePopupWidget()
    assert menu.actions()[0].text() == "Copy plot"
    reading.set()
    app.settle()
    assert menu.isVisible() == (content == FOUR)  # the other files have no such plot
    if menu.isVisible():
        first = menu.actionGeometry(menu.actions()[0]).center()
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=first)
        app.settle()
        assert not QApplication.clipboard().image().isNull()

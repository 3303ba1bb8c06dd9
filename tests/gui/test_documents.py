"""Opening, training, saving and exporting from the window."""

import json
import multiprocessing
import sys

import polars as pl
import pytest
from PySide6.QtCore import QMimeData, QPointF, QStandardPaths, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.charts.palette import LIGHT
from engine.decisions.rules import Rule
from gui.app.application import ErrorReporter
from gui.app.launcher import install_launcher
from gui.pages.answer import Answer
from gui.panes.rule import RulePane
from gui.widgets.chart_pane import ChartPane

FOUR = "label,score\n1,.91\n0,.62\n1,.55\n0,.08\n"


def press(app, text):
    app.click(next(one for one in app.dialog.buttons() if one.text().replace("&", "") == text))


def paste(app, text):
    QApplication.clipboard().setText(text)
    app.command("Paste")


@pytest.mark.parametrize(
    ("content", "named"), [(b"", "empty"), (bytes(range(255)), "binary"), (None, "no file")]
)
def test_a_failed_open_says_why_and_leaves_the_data(content, named, app, saved_as, tmp_path):
    app.open(saved_as(FOUR))
    before = app.analysis
    app.open(tmp_path / "gone.csv" if content is None else saved_as(content, "bad.csv"))
    assert named in app.notices and app.analysis is before


def test_a_dropped_file_opens_and_is_remembered(app, saved_as):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(saved_as(FOUR, "R&D.csv"))])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPointF(9, 9), *how), QDropEvent(QPointF(9, 9), *how)):
        QApplication.sendEvent(app.window, event)
    app.settle()
    assert app.window.windowTitle() == "R&D.csv – Limen"
    app.window.menus.recent.aboutToShow.emit()
    assert app.window.menus.recent.actions()[0].text().startswith("R&&D.csv")


def test_a_changed_file_is_offered_and_reloads_with_the_threshold_kept(app, saved_as):
    app.open(saved_as(FOUR))
    app.type(app.window.toolbar.threshold, "0.6")
    saved_as(FOUR + "1,.7\n")
    app.documents.look_for_changes()
    assert "changed on disk" in app.notices
    app.command("Reload")
    assert (app.analysis.threshold, app.analysis.counts.tp, app.notices) == (0.6, 2, "")


def test_moved_data_can_be_located(app, answer, saved_as, tmp_path):
    app.open(data := saved_as(FOUR))
    path = answer(tmp_path / "a.limen")
    app.command("Save analysis")
    answer(data.rename(tmp_path / "moved.csv"))
    app.open(path)
    app.store.state.notices[0].action[1]()
    app.settle()
    assert (app.analysis.dataset.name, app.notices) == ("moved.csv", "")


def test_a_model_is_added_only_from_a_file_with_the_same_rows(app, answer, saved_as):
    app.open(saved_as(FOUR))
    answer(saved_as("label,svm\n0,.1\n1,.2\n1,.3\n0,.4\n", "shuffled.csv"))
    app.command("Add models")
    assert app.notices and app.analysis.evaluation.model_names == ["score"]
    answer(saved_as("label,svm\n1,.1\n0,.2\n1,.3\n0,.4\n", "same.csv"))
    app.command("Add models")
    assert app.analysis.evaluation.model_names == ["table", "svm"]
    assert app.store.state.page == "compare"


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")]
)
def test_a_plot_exports(ending, start, app, answer, saved_as, tmp_path):
    app.open(saved_as(FOUR))
    path = answer(tmp_path / f"roc.{ending}")
    app.pane("ROC").export()
    app.click(app.dialog.save)
    assert path.read_bytes().startswith(start)
    assert ending != "png" or QImage(str(path)).width() > 1500


def test_a_line_that_runs_far_off_the_plot_is_still_exported(app, answer, saved_as, tmp_path):
    app.open(saved_as(FOUR))
    app.calibrate()
    path = answer(tmp_path / "decision.png")
    app.pane("Decision curve").export()
    app.click(app.dialog.save)
    image = QImage(str(path))
    across = {image.pixelColor(x, y).name() for x in range(image.width()) for y in range(800, 830)}
    assert LIGHT["muted"] in across  # "flag all", which plunges without bound


@pytest.mark.parametrize("page", ["Overview", "Compare", "Decide"])
def test_every_plot_is_copied_whole_even_when_zoomed(page, app):
    """Qt warns of each shape that it leaves out, and a warning fails the test."""
    app.open()
    app.pick(app.window.toolbar.model, "forest")
    app.command(page)
    for pane in app.panes(ChartPane):
        for zoom in ((0, 1), (0.5, 0.501)):
            pane.plot.set_zoom((zoom, (0, 1)))
            pane.copy()
            app.settle()
            assert QApplication.clipboard().image().width() > 1500


def test_a_bound_that_reloaded_rows_miss_is_said_to_be_missed(app, saved_as):
    app.open(saved_as(FOUR))
    app.store.edit(lambda settings: settings.with_rule(Rule("recall", 0.9)))
    app.command("Decide")
    saved_as(FOUR + "1,.01\n1,.02\n")
    app.command("Reload")
    outlook = app.pane("What to expect")
    assert "score ≥ 0.5" in app.panes(Answer)[0].text
    assert "miss that bound: Recall is 50.0%" in outlook.caution.text()


def test_saving_takes_in_a_value_that_is_still_being_typed(app, answer, saved_as, tmp_path):
    app.open(saved_as(FOUR))
    app.command("Decide")
    field = app.panes(RulePane)[0].conditions.prevalence
    field.setFocus()
    QTest.keyClicks(field, "7")
    path = answer(tmp_path / "a.limen")
    app.command("Save analysis")
    app.until(path.exists)
    assert json.loads(path.read_text())["conditions"]["prevalence"] == 0.07


def test_exported_rows_say_how_they_were_called_and_never_replace_the_input(
    app, answer, saved_as, tmp_path
):
    app.open(answer(data := saved_as(FOUR)))
    app.click(app.pane("Rows").export)
    assert app.notices and data.read_text() == FOUR
    path = answer(tmp_path / "rows.csv")
    app.click(app.pane("Rows").export)
    assert pl.read_csv(path)["cell"].to_list() == ["TN", "TP", "FP", "TP"]


def test_the_metrics_copy_as_a_table(app, saved_as):
    app.open(saved_as(FOUR))
    app.command("Copy the metrics")
    assert "\nPrecision (PPV)\t66.7%\t" in QApplication.clipboard().text()


def test_cancel_stops_training_and_keeps_what_was_open(app, saved_as):
    app.open(saved_as(FOUR))
    app.command("Train")
    app.dialog.accept()
    app.until(lambda: multiprocessing.active_children() and app.window.status.cancel.isVisible())
    app.click(app.window.status.cancel)
    assert not multiprocessing.active_children() and app.analysis.counts.total == 4


@pytest.mark.slow
def test_the_textbook_recipe_from_the_window(app):
    app.command("Train")
    app.pick(app.dialog.recipe, "Textbook")
    app.click(app.dialog.go)
    counts = app.analysis.counts
    assert (counts.tp, counts.fp, counts.fn, counts.tn) == (3530, 687, 1891, 53892)
    assert app.analysis.ranking.roc_auc == pytest.approx(0.9604938554, abs=1e-10)


def test_an_unexpected_error_is_shown_and_logged(app, monkeypatch, tmp_path):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path))
    ErrorReporter(app.window)(KeyError, KeyError("<lost>"), None)
    app.until(lambda: app.dialog)
    assert "KeyError: '<lost>'" in (tmp_path / "errors.log").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would change the real desktop")
def test_the_launcher_opens_csv_and_limen_files(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    install_launcher()
    entry = (tmp_path / "applications/limen.desktop").read_text()
    assert "text/csv" in entry and "application/x-limen" in entry and 'main.py" %f' in entry

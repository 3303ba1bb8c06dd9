"""The slices that find themselves, in the window."""

import threading

import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gui.pages.answer import Answer
from gui.state.thresholds import set_threshold
from tests.engine.test_slice_search import frauds, planted
from tests.gui.driver import LEFT, PLAIN, cells_of


def answer(app):
    return next(line.text for line in app.window.findChildren(Answer) if line.isVisible())


@pytest.fixture
def pane(app, tmp_path):
    pl.DataFrame(planted()[0]).write_csv(path := tmp_path / "planted.csv")
    app.open(path)
    app.store.update(page="slices")
    app.settle()
    return app.pane("Where it fails")


def test_a_click_makes_a_finding_the_filter(app, pane):
    [row], inside = cells_of(pane.table), planted()[1]
    assert (row["Slice"], row["Size"]) == ("country = b and channel = c", str(inside.sum()))
    app.click_row(pane.table, 0)
    assert app.analysis.evaluation.rows.tolist() == inside.nonzero()[0].tolist()
    assert row["Error rate"] == f"{1 - app.analysis.counts.accuracy:.1%}"
    assert answer(app).startswith("Nothing found") and "Searched" in answer(app)
    assert {pane.title.text() for pane in app.panes()} == {"Scores", "Slices by", "Rows"}
    assert sorted(app.pane("Rows").listing.indices()) == inside.nonzero()[0].tolist()
    app.press(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert cells_of(pane.table) == [row] and pane.table.isVisible()


def test_a_slice_of_rare_misses_says_so(app, tmp_path):
    pl.DataFrame(table := frauds()).write_csv(path := tmp_path / "frauds.csv")
    app.open(path)
    app.store.update(page="slices")
    app.settle()
    pane = app.pane("Where it fails")
    [row], said = cells_of(pane.table), answer(app)
    missed = table["score"][(table["label"] == 1) & (table["channel"] != "c")] < 0.5
    app.click_row(pane.table, 0)
    rate = f"{1 - app.analysis.counts.recall:.1%}"
    assert (row["Slice"], row["Errors"], row["Error rate"]) == ("channel = c", "Misses", rate)
    assert said == (
        f"Where channel = c, the model misses {rate} of positives, "
        f"against {missed.mean():.1%} elsewhere."
    )


def test_a_drag_shows_nothing_stale_and_the_page_stays_still(app, pane):
    before, plot = cells_of(pane.table), app.pane("Scores").plot
    size = plot.size()
    start = plot.area.center().toPoint()
    QTest.mousePress(plot.viewport(), LEFT, PLAIN, start)
    QTest.mouseMove(plot.viewport(), start + QPoint(40, 0))
    app.until(lambda: answer(app) == "Searching…", seconds=5)
    assert not pane.table.isVisible() and plot.size() == size
    QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, start + QPoint(40, 0))
    app.settle()
    table, inside = planted()
    wrong = (table["score"] >= app.analysis.threshold) != table["label"]
    [row] = cells_of(pane.table)
    assert row["Error rate"] == f"{wrong[inside].mean():.1%}" and [row] != before


def test_cancel_stops_it_until_it_is_asked_for(app, pane, monkeypatch):
    def endless(_evaluator, progress, baseline):
        while not threading.Event().wait(0.01):
            progress("Trying columns", 0.5)

    with monkeypatch.context() as patched:
        patched.setattr("engine.sections.slice_search.section.find_weak_slices", endless)
        set_threshold(app.store, 0.4)
        app.until(app.window.statusBar().cancel.isVisible, seconds=10)
        app.click(app.window.statusBar().cancel)
    set_threshold(app.store, 0.45)
    app.settle()
    assert answer(app) == "The search was stopped." and not pane.table.isVisible()
    app.click(pane.again)
    assert len(cells_of(pane.table)) == 1 and not pane.again.isVisible()

"""The Slices page, with real clicks."""

from datetime import date

import polars as pl
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.sections.slices.gains_section import BROKEN_COLUMN
from gui.panes.found_slices import FoundSlicesPane
from gui.panes.gains import GainsPane
from gui.panes.histogram import HistogramPane
from gui.panes.rows import RowsPane
from tests.engine.test_labels import columns_of, drawn
from tests.engine.test_own_bands import NAMES, PEOPLE
from tests.engine.test_periods import days_from, timed
from tests.engine.test_slice_tables import changed, rivals, shifted
from tests.gui.driver import LEFT, PLAIN, cells_of
from tests.gui.figures import svg_of
from tests.gui.test_found_slices import answer as page_answer

_RGB = QImage.Format.Format_RGB32


def show(app, tmp_path, table):
    table.write_csv(path := tmp_path / "rows.csv")
    app.open(path)
    app.command("Slices")
    return app.pane("Slices by")


def test_all_labels_are_sliced_at_once(app, tmp_path):
    truth, scores = drawn(rows=120, labels=3)
    table = pl.DataFrame(columns_of(truth, score=scores) | {"site": ["north", "south"] * 60})
    slices = show(app, tmp_path, table)
    assert {row["site"] for row in cells_of(slices.table)} == {"Overall", "north", "south"}


def test_a_click_on_the_line_narrows_to_that_month(app, tmp_path):
    days = days_from(date(2026, 1, 1), 89, 180)
    slices = show(app, tmp_path, timed(days))
    assert slices.every.currentText() == "By week"
    app.pick(slices.every, "By month")
    app.pick(slices.view, "Metrics")
    assert [row["when"] for row in cells_of(slices.table)][:3] == ["Overall", "2026-01", "2026-02"]
    assert not slices.plot.isVisible()
    app.pick((pane := slices).view, "Over time")
    app.pick(pane.plotted, "Recall")
    assert "Recall" in svg_of(pane) and "Threshold:" in svg_of(pane)
    app.click(pane.plot.viewport(), pane.plot.area.center().toPoint())
    assert app.analysis.evaluation.rows.tolist() == [
        at for at, day in enumerate(days) if day.month == 2
    ]
    app.command("Undo")
    assert app.analysis.evaluation.row_count == 180


def test_a_count_of_broken_rows_lists_them_by_mouse_or_keyboard(app, tmp_path):
    table = rivals()
    show(app, tmp_path, table)
    app.command("Compare")
    [gains] = app.panes(GainsPane)
    assert cells_of(gains.table)[0]["Verdict"] != "Not tested"
    assert gains.verdict.text() == "Recall: new_score gained in north, and lost in east."
    fixed, broken = (
        (rows & (table["site"] == "east") & (table["label"] == 1)).arg_true().to_list()
        for rows in changed(table)
    )
    app.click(
        gains.table.viewport(),
        gains.table.visualRect(gains.table.rows.index(1, BROKEN_COLUMN)).center(),
    )
    assert sorted(app.panes(RowsPane)[0].listing.indices()) == broken
    app.press(Qt.Key.Key_Escape)
    bar = gains.parentWidget().tabs
    app.click(bar, bar.tabRect(0).center())
    gains.table.setFocus()
    gains.table.selectRow(1)
    app.press(Qt.Key.Key_Return)
    assert sorted(app.panes(RowsPane)[0].listing.indices()) == fixed


def test_the_overall_row_stays_on_top_and_the_screen_follows_the_threshold(app, tmp_path):
    table = show(app, tmp_path, rivals()).table
    header = table.horizontalHeader()
    for _click in range(2):
        app.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 8))
        assert cells_of(table)[0]["site"] == "Overall"
    app.type(app.window.toolbar.threshold, "0.8")
    recall = (rivals().filter(label=1)["old_score"] >= 0.8).mean()
    assert cells_of(table)[0]["Recall"] == f"{recall:.1%}"
    corner = table.viewport().mapTo(app.window, QPoint())
    size = table.viewport().size()
    painted = app.window.screen().grabWindow(
        app.window.winId(), corner.x(), corner.y(), size.width(), size.height()
    )
    assert painted.toImage().convertToFormat(
        _RGB
    ) == table.viewport().grab().toImage().convertToFormat(_RGB)


def test_beside_many_classes_no_plot_shows_one_against_the_rest(app, tmp_path):
    names = ["cat", "dog", "fox"]
    table = pl.DataFrame({"label": names * 20, "site": ["north", "south"] * 30})
    scores = {f"p_{name}": 0.2 + 0.4 * (pl.col("label") == name) for name in names}
    slices = show(app, tmp_path, table.with_columns(**scores))
    assert "Macro F1" in cells_of(slices.table)[0] and not app.panes(HistogramPane)
    assert [pane.title.text() for pane in app.panes()] == ["Slices by"]


def test_ratios_of_crossed_slices_follow_a_drag_and_are_saved(app, tmp_path, answer):
    table = shifted(3000, groups="ABE")
    pane = show(app, tmp_path, table)
    app.pick(pane.crossed, "× sex")
    app.pick(pane.view, "Ratios")
    app.pick(pane.reference, "to B × M")
    plot = app.pane("Scores").plot
    start = plot.area.center().toPoint()
    QTest.mousePress(plot.viewport(), LEFT, PLAIN, start)
    QTest.mouseMove(plot.viewport(), end := start - QPoint(90, 0))
    app.until(lambda: app.analysis.threshold < 0.45)
    rows = {row["group × sex"]: row for row in cells_of(pane.table)}
    top, bottom = (
        (table.filter(group=group, sex=sex)["score"] >= app.analysis.threshold).mean()
        for group, sex in ("EF", "BM")
    )
    assert next(iter(rows)) == "B × M" and len(rows) == 6
    assert rows["E × F"]["Share flagged ratio"] == f"{top / bottom:.2f}"
    QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, end)
    answer(saved := tmp_path / "groups.limen")
    app.press(Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    app.pick(pane.by, "sex")
    app.open(saved)
    app.command("Slices")
    assert (pane.by.value, pane.crossed.value, pane.reference.value) == ("group", "sex", "B × M")
    app.click_row(pane.table, [row["group × sex"] for row in cells_of(pane.table)].index("E × F"))
    assert len(app.pane("Rows").listing) == len(table.filter(group="E", sex="F"))


def test_each_slices_calibration_is_one_choice_away(app, tmp_path):
    pane = show(app, tmp_path, table := shifted(3000))
    app.pick(pane.view, "Calibration")
    row, rows = cells_of(pane.table)[1], table.filter(group="E")
    assert (row["group"], row["Mean probability"]) == ("E", f"{rows['score'].mean():.1%}")


def test_the_answer_can_be_where_a_challenger_regressed(app, tmp_path):
    show(app, tmp_path, rivals(rows=3000))
    assert page_answer(app).startswith("Nothing found") and not app.panes(FoundSlicesPane)
    app.pick(app.window.findChild(FoundSlicesPane).against, "Regressions from old_score")
    assert page_answer(app).startswith("Where site = east, new_score gets")
    assert cells_of(app.pane("Where it regressed").table)[0]["Slice"] == "site = east"


def test_a_picked_slice_of_many_classes_lists_its_mistakes(app, tmp_path):
    label, pred = ["cat", "dog", "fox"] * 20, ["cat", "dog", "fox", "cat", "fox"] * 12
    table = pl.DataFrame({"label": label, "pred": pred, "site": ["north", "south"] * 30})
    pane = show(app, tmp_path, table)
    site = cells_of(pane.table)[1]["site"]
    app.click_row(pane.table, 1)
    is_wrong = (table["label"] != table["pred"]) & (table["site"] == site)
    assert sorted(app.pane("Rows").listing.indices()) == is_wrong.arg_true().to_list()


def test_bands_are_typed_kept_for_their_column_and_cleared(app, tmp_path):
    slices = show(app, tmp_path, PEOPLE)
    app.pick(slices.by, "age")
    app.type(slices.bands, "65, 18, 40")
    app.pick(slices.by, "sex")
    assert not slices.bands.isVisible()
    app.pick(slices.by, "age")
    assert [row["age"] for row in cells_of(slices.table)] == ["Overall", *NAMES]
    assert slices.bands.text() == "18; 40; 65"
    app.type(slices.bands, " ")
    assert len(cells_of(slices.table)) == 6

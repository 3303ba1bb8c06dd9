"""The Compare page, of two classes and of many, and the intervals of all classes."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtGui import QFontMetrics

from engine import Rule
from gui import theme
from gui.state.thresholds import set_threshold
from gui.widgets.table_view import ResultTableView
from tests.engine.test_standings import markers
from tests.gui.driver import cells_of
from tests.gui.recount import assert_screen

ROWS = 300


def two_classes():
    dice = np.random.default_rng(0)
    label = (dice.random(ROWS) < 0.3).astype(int)
    scores = {f"{n}_score": dice.normal(size=ROWS) + k * label for n, k in (("a", 2), ("b", 0.5))}
    return pl.DataFrame({"label": label} | scores)


def many_classes():
    dice, names = np.random.default_rng(0), np.array(["ant", "bee", "cat", "dog", "elk", "fox"])
    truth = dice.integers(0, 6, ROWS)
    columns = {"label": names[truth]}
    for model, skill in (("svm", 2.5), ("knn", 1)):
        odds = np.exp(dice.normal(size=(6, ROWS)) + skill * np.eye(6)[:, truth])
        columns |= {f"{model}_{n}": own / odds.sum(0) for n, own in zip(names, odds, strict=True)}
    return pl.DataFrame(columns)


def open_to_compare(app, tmp_path, table, **choices):
    table.write_csv(tmp_path / "table.csv")
    app.open(tmp_path / "table.csv", **choices)
    app.command("Compare")


def assert_nothing_is_cut_short(app):
    assert (app.window.width(), app.window.height()) == (1366, 740)
    for table in app.panes(ResultTableView):
        assert not table.horizontalScrollBar().isVisible(), table.accessibleName()
        for row in table.rows.table.rows:
            for column, entry in enumerate(row):
                for text, pixels in ((entry.text, 13), (entry.aside, 10)):
                    width = QFontMetrics(theme.font(pixels)).horizontalAdvance(text)
                    assert width <= table.columnWidth(column) - 12, text


@pytest.mark.parametrize("has_folds", [False, True])
@pytest.mark.parametrize("make", [two_classes, many_classes])
def test_every_cell_leads_to_its_rows_and_all_fits(make, has_folds, app, tmp_path):
    table = make().with_columns(fold=np.arange(ROWS) % 5) if has_folds else make()
    open_to_compare(app, tmp_path, table)
    pane = app.pane("Who is right")
    for cell in pane.cells.values():
        app.click(cell)
        assert cell.is_selected and str(len(app.pane("Rows").listing)) == cell.value
        assert_screen(app, table)
    assert all(" to " in row["Adjusted interval"] for row in cells_of(pane.table))
    assert not pane.table.verticalScrollBar().isVisible()
    assert_nothing_is_cut_short(app)
    app.pick_at(pane.first, 0)
    assert pane.reason.text() == "Pick two different models."


def test_compare_goes_from_all_classes_to_one_and_back(app, tmp_path):
    open_to_compare(app, tmp_path, table := many_classes())
    assert app.answer.startswith("svm is the best model") and "beyond chance" in app.answer
    assert all(cell.height() < cell.width() for cell in app.pane("Who is right").cells.values())
    app.pick(app.window.toolbar.positive, "cat")
    assert app.pane("Who is right").classes[1].text == "Actual not cat"
    assert_screen(app, table)
    app.click(app.window.toolbar.back)
    assert "Macro precision" in cells_of(app.pane("Models").table)[0]
    assert_screen(app, table)


def test_all_classes_show_intervals_or_say_why_not(app, tmp_path):
    table = many_classes().with_columns(site=np.arange(ROWS) % 30)
    open_to_compare(app, tmp_path, table, cluster="site")
    app.command("Overview")
    pane, each = app.pane("All classes"), app.pane("Each class").table
    assert all(entry.bounds for row in each.rows.table.rows for entry in row[1:4])
    assert all(entry.bounds for entry in pane.overall.rows.table.rows[0][:3])
    assert_screen(app, table)
    assert_nothing_is_cut_short(app)
    app.add_filter("site", "<", "2")
    assert not any(entry.bounds for row in each.rows.table.rows for entry in row)
    withheld = app.pane("Each class").withheld
    assert withheld.isVisible() and "3 clusters" in withheld.text()


def test_a_new_threshold_never_shows_the_old_differences(app, tmp_path):
    open_to_compare(app, tmp_path, two_classes())
    pane = app.pane("Who is right")
    app.store.apply_rule(Rule("recall", 0.8), to_all_models=True)
    app.settle()
    before = cells_of(pane.table)
    set_threshold(app.store, 3.0)
    pane.refresh()
    assert cells_of(pane.table)[:2] == before[:2]
    assert [row["Adjusted interval"] for row in cells_of(pane.table)[2:]] == ["", ""]


def test_markers_with_different_gaps_are_ranked_and_tested_under_one_rule(app, tmp_path):
    table = markers(poor_score=0.3, twin_score=2, good_score=2.1).with_columns(
        pl.when(pl.int_range(pl.len()) % 9 != gap).then(name)
        for gap, name in enumerate(("poor_score", "good_score"))
    )
    open_to_compare(app, tmp_path, table)
    rows, pane = cells_of(app.pane("Models").table), app.pane("Who is right")
    assert [row["Verdict"] for row in rows] == ["Leads", "Could be the best", "▼ Worse"]
    best, second, last = (row["Model"] for row in rows)
    assert last == "poor_score" and app.answer.startswith(f"{best} leads in ROC AUC")
    assert (pane.first.currentText(), pane.second.currentText()) == (best, second)
    app.store.apply_rule(Rule("recall", 0.9))
    app.use("Decide", "Rule", "All models")
    app.command("Compare")
    pane = app.pane("Who is right")
    app.pick(pane.second, "poor_score")
    assert f"{best} raises fewer false alarms, beyond chance" in pane.verdict.text()
    assert_nothing_is_cut_short(app)

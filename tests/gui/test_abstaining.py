"""The Decide page while all classes are judged at once."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from engine.sections.abstention import estimates as abstention
from tests.engine.test_abstention import animals, by_hand
from tests.engine.test_top_class import TOP_ONLY
from tests.gui.driver import cells_of
from tests.gui.figures import svg_of


@pytest.fixture
def columns(app, saved_as):
    app.open(saved_as(made := animals()))
    app.decide()
    return made


def least(app):
    return app.analysis.least_confidence


def check_screen(app, columns):
    matrix = by_hand(columns, least(app) or 0)
    kept, abstained, _all = cells_of(app.pane("What to expect").table)
    assert (int(kept["Size"]), int(abstained["Size"])) == (matrix[:, :3].sum(), matrix[:, 3].sum())
    assert np.array_equal(app.pane("Matrix of what is kept").plot.chart.values[:3], matrix)


@pytest.mark.parametrize("few_rows", [20_000, 0], ids=["at once", "in the background"])
def test_typing_stepping_dragging_and_undoing(app, columns, monkeypatch, few_rows):
    monkeypatch.setattr(abstention, "_FEW_ROWS", few_rows)
    assert "every case kept" in app.answer
    app.type(app.pane("Abstain").least, "0.7")
    assert "95% CI" in app.answer
    check_screen(app, columns)
    app.press(Qt.Key.Key_Right)
    assert least(app) == 0.8
    app.press(Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert least(app) == 1
    plot = app.pane("Error against coverage").plot
    app.drag(plot, *(plot.chart.point_at(plot.view, at) for at in (1, 0.8, 0.6)))
    assert least(app) == 0.6
    check_screen(app, columns)
    app.command("Undo")
    assert least(app) == 1
    app.type(app.pane("Abstain").least, "90")
    assert "between 0 and 1" in app.notices and least(app) == 1
    app.click(app.pane("Abstain").keep_all)
    assert least(app) is None
    check_screen(app, columns)


def test_a_rule_outlives_a_stray_click_and_a_look_at_one_class(app, columns):
    form, plot = app.pane("Abstain"), app.pane("Error against coverage").plot
    app.pick(form.aim, "Coverage at least")
    app.type(form.bound, "50")
    found = least(app)
    assert by_hand(columns, found)[:, 3].sum() <= 150 < by_hand(columns, found + 0.05)[:, 3].sum()
    app.drag(plot, (30, 30))
    app.command("Overview")
    app.click_row(app.pane("Each class").table, 1)
    app.go_back()
    app.decide()
    assert least(app) == found and "same rows" in app.pane("What to expect").remarks.text()
    for title in ("Error against coverage", "Matrix of what is kept"):
        svg = svg_of(app.pane(title))
        assert str(found) in svg and "Abstaining" in svg and "Threshold" not in svg


def test_cells_and_the_abstained_lead_to_their_rows(app, columns):
    app.type(app.pane("Abstain").least, "0.6")
    matrix = by_hand(columns, 0.6)
    for true, column in ((0, 1), (2, 3)):
        plot = app.pane("Matrix of what is kept").plot
        at = QPoint(round(plot.view.x(column + 0.5)), round(plot.view.y(true + 0.5)))
        app.click(plot.viewport(), plot.area.topLeft().toPoint() + at)
        assert len(app.pane("Rows").listing) == matrix[true, column]
    app.click_row(app.pane("What to expect").table, 1)
    assert len(app.pane("Rows").listing) == matrix[:, 3].sum()
    app.type(app.pane("Abstain").least, "0.8")
    assert len(app.pane("Rows").listing) == by_hand(columns, 0.8)[:, 3].sum()


def test_a_rule_on_the_error_shows_the_wider_intervals_of_the_report(app, columns, saved_as, limen):
    app.type(app.pane("Abstain").bound, "20")
    lead = app.answer
    said = limen("report", saved_as(columns), "--abstain-under", "error<=20%").out
    assert "95% CI" in lead and lead in " ".join(said.split())
    app.type(app.pane("Abstain").least, f"{least(app)}0")
    assert app.answer != lead


def test_a_class_with_its_confidence_can_abstain_and_is_assessed(app, saved_as):
    app.open(saved_as(TOP_ONLY.write_csv()))
    app.decide()
    app.type(app.pane("Abstain").least, "0.6")
    app.click_row(app.pane("What to expect").table, 1)
    assert len(app.pane("Rows").listing) == (TOP_ONLY["confidence"] < 0.6).sum()
    app.calibrate()
    assert "Reliability" in svg_of(app.pane("Reliability"))
    app.command("Overview")
    app.click_row(app.pane("Each class").table, 1)
    assert app.analysis.is_hard and app.analysis.target == "dog"

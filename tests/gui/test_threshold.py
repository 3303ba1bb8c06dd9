"""One threshold, moved in every way that a person can, on the shipped example."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.base.examples import EXAMPLES
from tests.gui.recount import assert_screen

FIVES = pl.read_csv(EXAMPLES[0].path, schema_overrides={"label": pl.String})
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def example(app):
    app.open()
    return app


def test_it_opens_on_the_textbook_figures(example):
    cells = example.pane("Confusion matrix").cells
    shown = {key: cell.value for key, cell in cells.items()}
    assert shown == {"tp": "3,530", "fn": "1,891", "fp": "687", "tn": "53,892"}
    assert example.window.windowTitle() == "mnist-5.csv.gz – Limen"


@pytest.mark.parametrize(
    ("page", "title"), [("Overview", "Scores"), ("Overview", "By threshold"), ("Decide", "Cost")]
)
def test_the_line_follows_the_pointer(page, title, example):
    example.command(page)
    plot = example.pane(title).plot
    start, end = plot.view.x(0), round(plot.view.x(-20_000))
    example.drag(plot, (start, 40), (start - 9, 45), (end, 50))
    assert plot.view.x(example.analysis.threshold) == pytest.approx(end, abs=1)
    assert_screen(example, FIVES)


@pytest.mark.parametrize(
    ("title", "x", "y"), [("Precision-recall", "recall", "precision"), ("ROC", "fpr", "recall")]
)
def test_the_point_slides_along_a_curve(title, x, y, example):
    plot, wanted = example.pane(title).plot, example.analysis.ranking.at(-7000)
    here, there = (
        (plot.view.x(getattr(counts, x)), plot.view.y(getattr(counts, y)))
        for counts in (example.analysis.counts, wanted)
    )
    example.drag(plot, here, there)
    assert example.analysis.counts.recall == pytest.approx(wanted.recall, abs=0.015)
    assert_screen(example, FIVES)


def test_a_whole_drag_is_one_undo_even_from_the_threshold_field(example):
    field = example.window.toolbar.threshold
    example.type(field, "1234.56789")
    example.drag(example.pane("Scores").plot, (100, 40), (150, 40), (200, 40))
    dragged = field.text()
    field.setFocus()
    example.press(Qt.Key.Key_Z, CONTROL)
    assert (field.text(), example.analysis.threshold) == ("1234.56789", 1234.56789)
    example.command("Redo")
    assert field.text() == dragged


def test_an_arrow_key_passes_one_score(example):
    flagged = example.analysis.counts.flagged
    example.press(Qt.Key.Key_Right)
    assert example.analysis.counts.flagged == flagged - 1
    example.press(Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert example.analysis.counts.flagged == flagged + 99


def test_a_typed_word_is_refused_and_changes_nothing(example):
    example.type(example.window.toolbar.threshold, "half")
    assert "must be a number" in example.notices
    assert example.window.toolbar.threshold.text() == "0"


def test_the_wheel_zooms_and_repaints_and_new_data_starts_unzoomed(example):
    class Paints(QObject):
        count = 0

        def eventFilter(self, _, event):
            self.count += event.type() == QEvent.Type.Paint
            return False

    pane, paints = example.pane("ROC"), Paints()
    at = pane.plot.area.center()
    pane.plot.viewport().installEventFilter(paints)
    QApplication.sendEvent(pane.plot.viewport(), QWheelEvent(
        at, pane.plot.mapToGlobal(at), QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False,
    ))  # fmt: skip
    example.settle()
    assert paints.count and pane.reset.isVisible() and pane.plot.zoom[0][0] > 0
    example.command("Twelve digits")
    assert not pane.reset.isVisible()


def test_hovering_says_what_is_under_the_pointer(example):
    plot = example.pane("ROC").plot
    with example.pointing(plot.viewport(), plot.area.center().toPoint()):
        assert "Recall" in example.window.status.currentMessage()


def test_pointing_at_a_metric_lights_its_cells_and_works_its_formula(example):
    metrics = example.pane("Metrics")
    metrics.rows["recall"].setFocus()
    example.settle()
    roles = {key: cell.role for key, cell in example.pane("Confusion matrix").cells.items()}
    assert roles == {"tp": "numerator and denominator", "fn": "denominator", "fp": "", "tn": ""}
    assert metrics.working.text == "65.1% = 3,530 / (3,530 + 1,891)"


def test_a_cell_lists_its_most_confident_mistakes_first(example):
    example.click(example.pane("Confusion matrix").cells["fp"])
    worst = FIVES.with_row_index().filter(label="not 5").top_k(5, by="sgd").sort("sgd")["index"]
    rows = example.pane("Rows")
    assert [row.index for row in rows.gallery.visible_rows()[:5]] == worst.to_list()[::-1]


def test_a_shift_drag_selects_a_range_of_scores(example):
    example.drag(
        example.pane("Scores").plot,
        (500, 40),
        (560, 40),
        modifier=Qt.KeyboardModifier.ShiftModifier,
    )
    chosen = example.store.state.selection
    inside = FIVES["sgd"].is_between(chosen.low, chosen.high)
    assert sorted(example.pane("Rows").listing.indices()) == list(np.flatnonzero(inside))
    assert inside.any() and example.analysis.threshold == 0


@pytest.mark.parametrize(
    ("threshold", "precision", "recall"),
    [("-3000", "75.0%", "100.0%"), ("0", "80.0%", "66.7%"), ("2000", "100.0%", "50.0%")],
)
def test_the_twelve_digits(threshold, precision, recall, app):
    app.command("Twelve digits")
    app.type(app.window.toolbar.threshold, threshold)
    rows = app.pane("Metrics").rows
    assert (rows["precision"].cell.text, rows["recall"].cell.text) == (precision, recall)


@pytest.mark.parametrize("direction", ["≥", "≤"])
def test_the_line_among_the_digits_can_be_dragged_from_end_to_end(direction, app):
    app.open(EXAMPLES[2].path)
    app.pick(app.window.toolbar.direction, direction)
    gallery = app.pane("Rows").gallery
    strip, start = gallery.viewport(), gallery.listing.line
    pitch = gallery._pitch
    gaps = [QPoint(strip.width() // 2 + (gap - 6) * pitch, 30) for gap in range(13)]
    QTest.mousePress(strip, Qt.MouseButton.LeftButton, pos=gaps[start])
    for gap in (4, 9, 0, 12):
        QTest.mouseMove(strip, gaps[gap])
        app.settle()
        assert app.analysis.counts.flagged == (12 - gap if direction == "≥" else gap)
    QTest.mouseRelease(strip, Qt.MouseButton.LeftButton, pos=gaps[12])
    app.command("Undo")
    assert gallery.listing.line == start


def test_what_was_refused_stays_in_its_field_and_says_that_it_is_not_in_force(example):
    example.command("Decide")
    rule = example.pane("Rule")
    conditions = rule.conditions
    example.type(conditions.cost_fn.edit, "lots")
    example.type(conditions.prevalence, "2")
    assert rule.refused.text and "lots" in example.notices
    example.type(conditions.cost_fn.edit, "9")
    assert (
        example.analysis.conditions.describe() == "prevalence 2%; a false alarm costs 1, a miss 9"
    )
    example.pick(rule.form.objective, "Recall at least")
    assert not rule.refused.text
    example.type(rule.form.bound, "200")
    assert rule.refused.text and example.analysis.settings.policy.rule.bound == 0.9


@pytest.mark.parametrize("title", ["Scores", "ROC"])
def test_a_stray_click_leaves_a_rule_and_a_drag_says_how_to_get_it_back(title, example):
    choose, plot = example.window.toolbar.choose, example.pane(title).plot
    example.choose(choose, [choose.menu().actions()[0]])
    tuned, hint = example.analysis.settings, example.window.status.hint
    example.drag(plot, (150, 40), (153, 42))
    assert example.analysis.settings == tuned and "leaves the rule" in hint.text
    example.drag(plot, (150, 40), (165, 40), (180, 40))
    assert example.analysis.settings.policy.rule is None
    assert "Undo brings back the rule: best F1" in hint.text
    example.command("Undo")
    assert example.analysis.settings == tuned and "Undo" not in hint.text


def test_the_handle_of_a_tuned_threshold_can_be_nudged_but_a_click_on_it_does_nothing(example):
    choose, plot = example.window.toolbar.choose, example.pane("Scores").plot
    example.choose(choose, [choose.menu().actions()[0]])
    x = float(plot.view.x(example.analysis.threshold))
    example.drag(plot, (x + 3, 40))
    assert example.analysis.settings.policy.rule
    example.drag(plot, (x, 40), (x + 3, 40))
    assert plot.view.x(example.analysis.threshold) == pytest.approx(x + 3, abs=1)
    example.drag(plot, (x + 60, 40))  # with no rule, a click is enough
    assert plot.view.x(example.analysis.threshold) == pytest.approx(x + 60, abs=1)


def test_typing_after_tab_replaces_the_next_cost(example):
    example.decide()
    example.pane("Rule").conditions.cost_fp.setFocus(Qt.FocusReason.TabFocusReason)
    for text in ("5", "100", "2"):
        QTest.keyClicks(QApplication.focusWidget(), text)
        example.press(Qt.Key.Key_Tab)
    conditions = example.analysis.conditions
    assert (conditions.cost_fp, conditions.cost_fn, conditions.prevalence) == (5, 100, 0.02)

import polars as pl
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QPushButton

from engine.base.examples import EXAMPLES
from engine.training.datasets import mnist
from engine.training.recipes import Plan
from gui import theme
from gui.panes.digits import DigitGridPane, DigitNumbersPane, HyperplanePane, WeightsPane
from tests.gui.figures import svg_of

STORED = pl.read_csv(EXAMPLES[0].path)


@pytest.fixture
def panes(app):
    app.open()
    app.learn("digits")
    kinds = DigitGridPane, DigitNumbersPane, HyperplanePane, WeightsPane
    return [app.panes(kind)[0] for kind in kinds]


def test_a_digit_picked_in_the_grid_is_the_one_taken_apart(app, panes):
    browser, numbers, _scatter, weights = panes
    assert numbers.numbers.image == mnist().images[0].tobytes()
    app.click(browser.grid.viewport(), browser.grid.tile(4).center())
    app.press(Qt.Key.Key_Right)
    assert (app.store.state.picked_row, app.analysis.threshold) == (5, 0)
    assert numbers.numbers.image == mnist().images[5].tobytes()
    assert weights.sum.text.endswith(f"score {STORED['sgd'][5]:,.2f}".replace("-", "−"))


def test_a_click_picks_a_point_and_a_drag_moves_the_threshold(app, panes):
    plot, weights = panes[2].plot, panes[3]
    points, length = plot.chart.points, plot.chart.length
    at = points.scores.argmax()
    x, y = plot.view.x(points.scores[at] / length), plot.view.y(points.heights[at])
    app.click(plot.viewport(), plot.area.topLeft().toPoint() + QPoint(round(x), round(y)))
    assert (app.store.state.picked_row, app.analysis.threshold) == (points.rows[at], 0)
    assert "predicted “5”" in weights.verdict.text

    app.drag(plot, (plot.view.x(0), y), (x + 10, y))
    assert app.analysis.threshold > STORED["sgd"][int(points.rows[at])]
    assert "predicted “not 5”" in weights.verdict.text


def test_a_click_picks_the_same_point_when_the_text_is_larger(app, panes):
    app.command("Larger text")
    plot = app.panes(HyperplanePane)[0].plot
    points, length = plot.chart.points, plot.chart.length
    at = points.scores.argmax()
    point = QPointF(plot.view.x(points.scores[at] / length), plot.view.y(points.heights[at]))
    app.click(plot.viewport(), (plot.area.topLeft() + point * theme.magnification()).toPoint())
    assert app.store.state.picked_row == points.rows[at]


def test_the_scatter_follows_the_picked_digit_to_its_fold_and_can_be_exported(app, panes):
    app.store.update(picked_row=59_999)
    app.settle()
    assert "fold 3 of 3" in panes[2].about.text()
    assert "Signed distance" in svg_of(panes[2])


def test_a_forest_is_told_why_it_has_no_hyperplane(app, panes):
    app.store.edit(lambda _settings: app.analysis.of_model(1).settings)
    app.settle()
    assert [pane.reason.isVisible() for pane in panes] == [False, False, True, True]
    assert "A forest has no hyperplane" in panes[2].reason.text()


def test_other_data_is_offered_the_example_and_ten_classes_one_of_them(app):
    app.click(app.learn("digits").findChild(QPushButton))
    assert app.panes(WeightsPane)[0].sum.isVisible()
    app.command("Ten digits")
    app.click(app.learn("digits").findChild(QPushButton))
    assert app.panes(WeightsPane)[0].sum.isVisible()


def test_a_trained_model_names_its_classes_as_the_translated_example_does():
    assert Plan(5).for_table(60_000, ("5", "no 5")).classes == ("5", "no 5")
    assert Plan(3).for_table(60_000, ("5", "no 5")).classes == ("3", "not 3")


def test_training_with_its_defaults_adds_to_the_start_up_example(app):
    app.open()
    app.command("Train")
    app.click(app.dialog.add)
    app.click(app.dialog.go)
    assert len(app.analysis.dataset.models) == 3, app.notices
    shipped, _forest, added = app.analysis.each_model()
    assert len(added.sample) == 60_000
    assert 0.9 < added.ranking.roc_auc != shipped.ranking.roc_auc
    app.store.edit(lambda _settings: added.settings)
    app.learn("digits")
    assert app.panes(WeightsPane)[0].sum.isVisible()

"""F1 as a harmonic mean, the tabs of plots, and the names of many classes."""

from statistics import harmonic_mean

import numpy as np
from PySide6.QtWidgets import QSpacerItem, QTabBar, QWidgetItem
from shiboken6 import getAllValidWrappers

from engine.charts.shapes import Line
from tests.gui.figures import svg_of


def test_pointing_at_f1_works_it_from_precision_and_recall(app):
    app.command("Twelve digits")
    metrics = app.pane("Metrics")
    metrics.rows["f1"].setFocus()
    app.settle()
    assert metrics.working.text == "72.7% = (2 × 0.800 × 0.667) / (0.800 + 0.667)"


def test_f1_is_the_same_all_along_each_of_its_curves(app):
    app.command("Twelve digits")
    pane = app.pane("Precision-recall")
    app.choose(pane.more, [pane.f1_curves])
    view = pane.plot.view
    lines = [one for one in pane.plot.chart.backdrop(view) if isinstance(one, Line)]
    guides = [line for line in lines if line.ink == "faint" and not line.is_dashed]
    for line, f1 in zip(guides, (0.2, 0.4, 0.6, 0.8), strict=True):
        points = zip(view.x_value(line.x), view.y_value(line.y), strict=True)
        assert np.allclose([harmonic_mean(point) for point in points], f1)
    assert "F1 80%" in svg_of(pane)


def test_tabs_show_one_pane_and_bring_forward_one_with_news(app, saved_as):
    def shown():
        return {pane.title.text() for pane in app.panes()} - {"Rule", "What to expect", "Scores"}

    app.open(saved_as("label,score\n1,.9\n1,.3\n0,.7\n0,.1\n"))
    app.command("Decide")
    assert shown() == {"Cost"}
    app.click(app.pane("Lift").enlarge)
    assert app.panes() == [app.pane("Lift")]
    assert app.pane("Cost").is_maximised and len(app.panes()) == 1
    app.click(app.pane("Cost").enlarge)
    for titles in ({"Clear, review, flag"}, {"Cost"}):
        app.click(app.pane("Rule").switch)
        assert shown() == titles


def test_each_of_nineteen_columns_is_named(app, saved_as):
    names = [f"category {letter}" for letter in "abcdefghijklmnopqrs"]
    app.open(saved_as({"label": names * 3, "prediction": names * 2 + names[::-1]}))
    [pane] = (one for one in app.panes() if type(one).__name__ == "ClassMatrixPane")
    assert [name for _x, name in pane.plot.chart.turned_ticks(pane.plot.view)] == names
    assert all(svg_of(pane).count(f">{name}<") == 2 for name in names)


def test_python_holds_no_item_of_a_layout(app):
    """Qt deletes one when the tabs move, and PySide would take the next object there for it."""
    app.command("Twelve digits")
    app.command("Decide")
    app.pane("Lift")
    kinds = {type(wrapper) for wrapper in getAllValidWrappers()}
    assert QTabBar in kinds and not kinds & {QWidgetItem, QSpacerItem}

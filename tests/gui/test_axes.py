"""The axes of the plots: their titles, their scales, and dragging on them."""

import numpy as np
import pytest
from scipy.stats import norm

from engine.base import translation
from engine.charts.curves import DET
from engine.charts.shapes import Dot, Line, Text
from engine.metrics.conditions import Conditions
from gui import theme
from gui.panes.curves import CurvePane
from tests.gui.figures import svg_of


@pytest.mark.parametrize("language", ["en", "es"])
def test_no_axis_title_is_clipped_at_large_text(language, app):
    app.open()
    app.store.edit(lambda settings: settings.with_conditions(Conditions(prevalence=0.005)))
    translation.use_language(language)
    theme.choose_text_size(150)
    app.store.update()
    app.settle()
    for title in ("Scores", "ROC", "Precision-recall", "By threshold"):
        plot = app.pane(translation.catalogue().gettext(title)).plot
        frame = plot.frame()
        texts = [shape for shape in frame.shapes(plot.view) if isinstance(shape, Text)]
        upright = " ".join(text.text for text in reversed(texts) if text.is_upright)
        level = " ".join(text.text for text in texts if not text.is_upright)
        for shown, whole in (upright, frame.y_title), (level, frame.x_title):
            assert shown.endswith((whole, whole.partition(" (")[0]))
        for text in texts:
            length = frame.measure(text.text)
            if text.is_upright:
                xs, ys = (text.x - 7, text.x + 7), (text.y - length / 2, text.y + length / 2)
            else:
                xs, ys = (text.start(length), text.start(length) + length), (text.y, text.y + 7)
            assert all(0 <= plot.area.left() + 1.5 * x <= plot.width() for x in xs), text
            assert all(0 <= plot.area.top() + 1.5 * y <= plot.height() for y in ys), text


def dragged_to(app, plot, fpr, y):
    """Drag from the middle to a point, and return the FPR that results."""
    view = plot.view
    app.drag(plot, (view.width / 2, view.height / 2), (float(view.x(fpr)), float(view.y(y))))
    return app.analysis.figure("fpr")


@pytest.fixture
def binormal(app, saved_as):
    """Normal scores two deviations apart, so that recall is known at each FPR."""
    scores = norm.ppf((np.arange(5000) + 0.5) / 5000)
    app.open(saved_as({"label": [0] * 5000 + [1] * 5000, "score": [*scores, *(scores + 2)]}))
    return lambda fpr: norm.cdf(norm.ppf(fpr) + 2)


def test_roc_is_dragged_and_exported_on_a_log_axis(app, binormal):
    pane = app.pane("ROC")
    app.click(pane.log)
    decades = np.diff(pane.plot.view.x(np.array([0.001, 0.01, 0.1, 1])))
    assert decades == pytest.approx(decades[0])
    for fpr in 0.002, 0.2:
        assert dragged_to(app, pane.plot, fpr, binormal(fpr)) == pytest.approx(fpr, rel=0.15)
    assert "log axis" in svg_of(pane) and ">0.01<" in svg_of(pane)
    app.click(pane.log)
    assert "log axis" not in svg_of(pane)


def test_det_of_normal_scores_is_straight_and_can_be_dragged(app, binormal, qtbot):
    qtbot.addWidget(pane := CurvePane(app.store, DET))
    pane.resize(600, 500)
    pane.show()
    app.settle()
    view = pane.plot.view
    line = pane.plot.chart.backdrop(view)[-1]
    inner = (line.x > view.x(0.005)) & (line.x < view.x(0.6))
    assert np.corrcoef(line.x[inner], line.y[inner])[0, 1] > 0.9999
    assert dragged_to(app, pane.plot, 0.01, 1 - binormal(0.01)) == pytest.approx(0.01, rel=0.1)


def test_ties_and_chance_bend_on_a_log_axis(app, saved_as):
    app.open(
        saved_as(
            {"label": [1, 1, 1, 0] * 50 + [1, 0, 0, 0] * 50, "score": [0.9] * 200 + [0.2] * 200}
        )
    )
    app.click(app.pane("ROC").log)
    plot = app.pane("ROC").plot
    view = plot.view
    chance, curve = (shape for shape in plot.chart.backdrop(view) if isinstance(shape, Line))
    for line, recall in (chance, 0.1), (curve, 0.3):
        assert np.interp(view.x(0.1), line.x, line.y) == pytest.approx(view.y(recall), abs=1)


def test_a_clinician_sees_sensitivity_and_specificity_by_threshold(app, saved_as):
    app.open(saved_as("label,score\n1,.9\n1,.3\n0,.7\n0,.1\n0,.2\n0,.3\n"))
    app.store.update(is_clinical=True)
    app.settle()
    plot = app.pane("By cut-off").plot
    assert [text for text, _ink in plot.chart.legend] == ["Sensitivity", "Specificity"]
    dots = [shape for shape in plot.chart.marks(plot.view, app.analysis) if isinstance(shape, Dot)]
    assert [plot.view.y_value(dot.y) for dot in dots] == pytest.approx([1 / 2, 3 / 4])

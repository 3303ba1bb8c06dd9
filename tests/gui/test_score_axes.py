"""The histogram on each of its axes."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.charts.shapes import Boxes, Text
from tests.gui.figures import svg_of

RANDOM = np.random.default_rng(0)
SICK = np.arange(400) % 4 == 0
NORMAL = RANDOM.normal(size=400) + 1.5 * SICK
MARKER = np.exp(2 * NORMAL)
RISK = 1 / (1 + np.exp(-NORMAL))


def scores_pane(app, saved_as, scores):
    app.open(saved_as({"label": SICK.astype(int), "score": scores}))
    return app.pane("Scores")


def marks(plot, kind):
    return [one for one in plot.chart.marks(plot.view, plot.analysis) if isinstance(one, kind)]


@pytest.mark.parametrize(
    ("scores", "axis"),
    [
        (NORMAL, "Linear axis"),
        (RISK, "Linear axis"),
        (MARKER, "Log axis"),
        (np.where(MARKER < 0.1, 0, MARKER), "Log axis"),
        (MARKER**2 - 1, "Rank axis"),
        (1 / (1 + np.exp(12 - 2 * NORMAL - 4 * SICK)), "Logit axis"),
    ],
)
def test_it_opens_on_an_axis_that_shows_both_classes(scores, axis, app, saved_as):
    pane = scores_pane(app, saved_as, scores)
    assert pane.spacing.currentText() == axis
    for own in (scores[SICK], scores[~SICK]):
        assert np.ptp(pane.plot.view.x(np.percentile(own, [25, 75]))) > 50


@pytest.mark.parametrize("direction", ["≥", "≤"])
@pytest.mark.parametrize("axis", ["Linear axis", "Log axis", "Logit axis", "Rank axis"])
def test_drag_range_zoom_and_export(axis, direction, app, saved_as):
    pane = scores_pane(app, saved_as, RISK)
    app.pick(app.window.toolbar.direction, direction)
    if axis == "Logit axis" and direction == "≤":
        assert pane.spacing.findText(axis) < 0
        return
    app.pick(pane.spacing, axis)
    plot, flags = pane.plot, np.greater_equal if direction == "≥" else np.less_equal
    for x in (0, plot.view.width - 1, 600):
        app.drag(plot, (300, 40), (x, 40))
        assert app.analysis.counts.flagged == flags(plot.view.x(RISK), x).sum()
    assert not any("out of view" in text.text for text in marks(plot, Text))
    for bars in marks(plot, Boxes):
        own = plot.view.x(RISK[SICK if bars.ink in ("tp", "fn") else ~SICK])
        for left, _top, width, _height in bars.rects:
            assert (abs(own - left - width / 2) <= width / 2 + 2).any()

    app.drag(plot, (400, 40), (700, 40), modifier=Qt.KeyboardModifier.ShiftModifier)
    inside = abs(plot.view.x(RISK) - 550) <= 150
    assert sorted(app.pane("Rows").listing.indices()) == list(np.flatnonzero(inside))

    plot.setFocus()
    for _ in range(4):
        app.press(Qt.Key.Key_Plus)
    ticks = plot.view.x_ticks()
    assert pane.reset.isVisible() and len(ticks) >= 3
    for x, label in ticks:
        assert plot.view.x(float(label)) == pytest.approx(x, abs=1)
    svg = svg_of(pane)
    assert f">{plot.chart.x.label}<" in svg and any(f">{label}<" in svg for _x, label in ticks)


def test_a_prediction_is_named_only_on_its_own_side(app, saved_as):
    plot = scores_pane(app, saved_as, NORMAL).plot
    for x in (5, 400, plot.view.width - 5):
        app.drag(plot, (x, 40))
        line = plot.view.x(app.analysis.threshold)
        named = [text for text in marks(plot, Text) if "predicted" in text.text]
        assert len(named) == (2 if x == 400 else 1)
        assert all((text.x > line) == (text.text == "predicted 1") for text in named)

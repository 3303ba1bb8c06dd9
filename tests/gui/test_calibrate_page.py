"""The Calibrate page, clicked through."""

import numpy as np
from pytest import approx
from scipy.special import expit

from gui.panes.recalibrate import RecalibratePane
from tests.gui.driver import cells_of

RANDOM = np.random.default_rng(0)
LOGITS = RANDOM.normal(-1, 1.5, 600)
LABELS = (RANDOM.random(600) < expit(LOGITS)).astype(int)
HIGH = expit(LOGITS + 1.2)


def titles(app):
    return {pane.title.text() for pane in app.panes()}


def test_a_fault_is_named_mended_and_undone(app, saved_as):
    path = saved_as({"label": LABELS, "high": HIGH, "right": expit(LOGITS)})
    app.open(path, scores=("high", "right"))
    app.command("Calibrate")
    figures, curve = app.pane("Calibration"), app.pane("Reliability")
    assert "too high" in figures.verdict.text() and curve.plot.chart.band
    ratio = float(cells_of(figures.table)[0]["Value (95% interval)"])
    assert ratio == approx(LABELS.mean() / HIGH.mean(), abs=6e-4)
    decision = app.pane("Decision curve")
    assert [text for text, _ink in decision.plot.chart.legend[:2]] == ["high", "right"]

    [fix] = app.panes(RecalibratePane)
    app.pick(fix.method, "Platt scaling")
    row = cells_of(figures.table)[0]
    assert (float(row["Before"]), float(row["After"])) == approx((ratio, 1), abs=0.03)
    assert "too high" not in figures.verdict.text() and curve.plot.chart.before
    assert "out of fold: high" in decision.plot.chart.remarks[0]
    app.command("Undo")
    assert "too high" in figures.verdict.text() and "After" not in cells_of(figures.table)[0]

    app.click(curve.bins)
    app.click(curve.logit)
    assert curve.plot.chart.is_binned and curve.plot.chart.is_logit
    app.drag(decision.plot, (50, 50), (decision.plot.view.x(0.3), 50))
    assert app.analysis.threshold == approx(0.3, abs=0.01)


def test_a_raw_score_has_only_the_offer(app, saved_as):
    app.open(saved_as({"label": LABELS, "score": 3 * LOGITS}))
    app.command("Calibrate")
    [fix] = app.panes()
    app.click(fix.make)
    assert titles(app) == {"Calibration", "Recalibrate", "Reliability", "Decision curve"}
    assert app.pane("Reliability").plot.chart.before is None


def test_many_classes_have_no_threshold_and_no_decision_curve(app, saved_as):
    scores = RANDOM.dirichlet((1, 1, 1), 300)
    labels = RANDOM.integers(0, 3, 300)
    app.open(saved_as({"label": labels, **{f"p_{at}": scores[:, at] for at in range(3)}}))
    app.command("Calibrate")
    assert titles(app) == {"Calibration", "Recalibrate", "Reliability"}
    assert "too sure" in app.pane("Calibration").verdict.text()
    assert not app.pane("Reliability").plot.chart.is_draggable

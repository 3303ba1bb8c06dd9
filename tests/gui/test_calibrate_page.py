"""The calibration half of Decide, clicked through."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit

from gui.panes.calibration import MakeProbabilitiesPane, RecalibratePane
from tests.gui.driver import cells_of
from tests.gui.recount import assert_screen
from tests.gui.walk_tables import tables

RANDOM = np.random.default_rng(0)
LOGITS = RANDOM.normal(-1, 1.5, 600)
LABELS = (RANDOM.random(600) < expit(LOGITS)).astype(int)
HIGH = expit(LOGITS + 1.2)


def titles(app):
    return {pane.title.text() for pane in app.panes()}


def test_a_fault_is_named_mended_and_undone(app, saved_as):
    path = saved_as({"label": LABELS, "high": HIGH, "right": expit(LOGITS)})
    app.open(path, scores=("high", "right"))
    app.calibrate()
    figures, curve = app.pane("Calibration"), app.pane("Reliability")
    assert "too high" in app.answer and curve.plot.chart.band
    ratio = float(cells_of(figures.table)[0]["Value (95% interval)"])
    assert ratio == approx(LABELS.mean() / HIGH.mean(), abs=6e-4)
    decision = app.pane("Decision curve")
    assert [text for text, _ink in decision.plot.chart.legend[:2]] == ["high", "right"]

    [fix] = app.panes(RecalibratePane)
    app.pick(fix.method, "Platt scaling")
    row = cells_of(figures.table)[0]
    assert (float(row["Before"]), float(row["After"])) == approx((ratio, 1), abs=0.03)
    assert "out of fold: high" in decision.plot.chart.remarks[0]
    assert "too high" not in app.answer and app.pane("Reliability").plot.chart.before
    app.command("Undo")
    assert "too high" in app.answer and "After" not in cells_of(figures.table)[0]

    app.click(curve.bins)
    app.click(curve.logit)
    assert curve.plot.chart.is_binned and curve.plot.chart.is_logit
    app.drag(app.pane("Decision curve").plot, (50, 50), (decision.plot.view.x(0.3), 50))
    assert app.analysis.threshold == approx(0.3, abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_raw_score_shows_what_it_means_and_offers_probabilities(app, saved_as, sign):
    table = pl.DataFrame({"label": LABELS, "score": 3 * sign * LOGITS})
    app.open(saved_as(table.to_dict()), scores=("score",))
    app.pick(app.window.toolbar.direction, "≥" if sign > 0 else "≤")
    app.calibrate()
    assert_screen(app, table)
    plot = app.pane("What the scores mean").plot
    left, right = (plot.chart.describe(plot.view, x, 0) for x in (0, plot.view.width)[::sign])
    assert " 0.0% observed" in left and "100.0% observed" in right
    app.click(app.panes(MakeProbabilitiesPane)[0].make)
    assert_screen(app, table)
    assert titles(app) == {"Calibration", "Recalibrate", "Reliability"}
    assert app.pane("Reliability").plot.chart.before is None


def test_scores_that_tell_nothing_are_not_called_extreme_once_flattened(app, saved_as):
    app.open(saved_as(tables(0)["class margins"].to_dict()))
    app.calibrate()
    app.click(app.panes(MakeProbabilitiesPane)[0].make)
    assert "too extreme" not in app.answer


def test_the_decision_curve_names_a_model_that_it_cannot_draw(app, saved_as):
    path = saved_as({"label": LABELS, "high": HIGH, "raw": 3 * LOGITS})
    app.open(path, scores=("high", "raw"))
    app.calibrate()
    assert app.pane("Decision curve").left_out.text().endswith(": raw.")


def test_many_classes_have_no_threshold_and_no_decision_curve(app, saved_as):
    scores = RANDOM.dirichlet((1, 1, 1), 300)
    labels = RANDOM.integers(0, 3, 300)
    app.open(saved_as({"label": labels, **{f"p_{at}": scores[:, at] for at in range(3)}}))
    app.calibrate()
    assert titles(app) == {"Calibration", "Recalibrate", "Reliability"}
    assert "too sure" in app.answer
    assert not app.pane("Reliability").plot.chart.is_draggable
    with pytest.raises(LookupError):
        app.pane("Decision curve")

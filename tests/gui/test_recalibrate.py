"""Recalibrating with real clicks."""

import pytest
from PySide6.QtCore import Qt

from engine.metrics.conditions import Conditions
from gui.panes.calibration import RecalibratePane
from tests.oracle import DATA


@pytest.fixture
def pane(app, qtbot):
    made = RecalibratePane(app.store)
    qtbot.addWidget(made)
    made.resize(380, 160)
    made.show()
    return made


def test_one_click_makes_probabilities_of_the_shipped_margins_and_is_undone(app):
    app.open()
    app.calibrate()
    before, offer = app.analysis, app.pane("From scores to probabilities")
    assert "not probabilities" in app.answer
    app.click(offer.make)
    pane = app.pane("Recalibrate")
    assert (app.analysis.threshold, app.analysis.counts) == (before.threshold, before.counts)
    assert pane.method.currentText() == "Platt scaling"
    assert "stands for a probability of" in pane.account.text()
    assert not offer.make.isVisible()
    app.command("Undo")
    assert app.analysis.calibrator is None
    assert offer.make.isVisible()


def test_a_shift_is_offered_with_a_prevalence_and_goes_with_it(app, pane):
    app.open(DATA / "studies" / "splits.csv")
    assert pane.method.findText("shift", Qt.MatchFlag.MatchContains) < 0
    app.store.edit(lambda settings: settings.with_conditions(Conditions(prevalence=0.02)))
    app.settle()
    app.pick(pane.method, "Prevalence shift")
    assert "a prevalence of 2%" in pane.account.text()
    app.click(app.window.chips.conditions)
    assert pane.method.currentText() == "No recalibration"


def test_a_method_that_is_refused_does_not_stay_on_show(app, pane):
    app.open(DATA / "one-class.csv", positive="1")
    app.pick(pane.method, "Isotonic regression")
    assert "at least two independent" in app.notices
    assert pane.method.currentText() == "No recalibration"

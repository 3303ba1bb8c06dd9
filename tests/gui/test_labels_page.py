"""Several labels to a row, in the window."""

import threading

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QToolButton
from sklearn.metrics import f1_score

from engine.analysis.policy import PolicySpec
from engine.evaluators.label_rows import LabelledRows
from tests.engine.test_labels import columns_of, drawn
from tests.gui.driver import cells_of
from tests.gui.figures import svg_of

TRUTH, SCORES = drawn(rows=120, labels=3)


@pytest.fixture
def tags(tmp_path):
    def written(**models):
        pl.DataFrame(columns_of(TRUTH, **models)).write_csv(tmp_path / "tags.csv")
        return tmp_path / "tags.csv"

    return written


def column(app, name):
    return [row[name] for row in cells_of(app.pane("Each label").table)]


def test_a_label_opens_and_keeps_its_own_threshold(app, tags):
    app.open(tags(score=SCORES))
    toolbar = app.window.toolbar
    assert "have every label right" in app.answer and not toolbar.threshold.isEnabled()
    shown = [pane.title.text() for pane in app.panes()]
    assert "Rows" not in shown, "one label's rows must not pass for those of all"
    before = app.store.settings
    app.press(Qt.Key.Key_Right)
    assert app.store.settings == before
    app.click_row(app.pane("Each label").table, 1)
    assert app.pane("Confusion matrix") and toolbar.positive.currentText() == "tag1"
    app.type(toolbar.threshold, "0.7")
    app.click(toolbar.back)
    assert [float(text[2:]) for text in column(app, "Threshold")] == [0.5, 0.7, 0.5]
    expected = f1_score(TRUTH, np.greater_equal(SCORES, [0.5, 0.7, 0.5]), average=None)
    assert column(app, "F1") == [f"{f1:.1%}" for f1 in expected]
    app.command("Undo")
    assert app.pane("Confusion matrix") and app.analysis.threshold == 0.7
    app.go_back()
    assert app.analysis.is_multilabel and app.pane("Each label")


def test_one_action_chooses_for_every_label_and_model(app, tags):
    app.open(tags(good_score=SCORES, poor_score=drawn(rows=120, labels=3, skill=0.2)[1]))
    app.command("Compare")
    assert app.answer.startswith("good_score is the best model by macro ROC AUC")
    opener = app.window.toolbar.choose
    app.choose(opener, [opener.menu().actions()[0]])
    app.use("Decide", "Rule", "All models")
    assert app.answer == "Each label's threshold was chosen for best F1 on all rows."
    models = app.analysis.decision.models
    assert all(
        model.by_target[name].rule for name in app.analysis.dataset.classes for model in models
    )
    app.command("Copy the metrics")
    copied = QApplication.clipboard().text()
    assert all(text in copied for text in ("tag0", "tag2", "Macro", "Hamming loss"))
    app.command("Undo")
    assert [bool(model.policy_of("tag0").rule) for model in app.analysis.each_model()] == [1, 0]


def test_hard_predictions_offer_no_threshold(app, tags):
    app.open(tags(pred=(SCORES >= 0.5).astype(int)))
    assert "Threshold" not in cells_of(app.pane("Each label").table)[0]
    assert not app.window.toolbar.choose.isEnabled()


def test_cancelled_work_can_be_resumed(app, tags, monkeypatch):
    app.open(tags(score=SCORES))
    may_go_on = threading.Event()

    def held_up(rows, metrics=LabelledRows.metrics):
        may_go_on.wait(10)
        return metrics(rows)

    monkeypatch.setattr(LabelledRows, "metrics", held_up)
    app.store.edit(lambda settings: settings.requesting(PolicySpec(0.9)))
    app.until(app.window.status.cancel.isVisible, seconds=5)
    app.window.status.cancel.click()
    may_go_on.set()
    pane = app.pane("All labels")
    [resume] = (one for one in pane.findChildren(QToolButton) if "resume" in one.text())
    app.until(resume.isVisible, seconds=5)
    app.settle()
    assert pane.reason.isVisible()
    app.click(resume)
    assert pane.averages.isVisible() and not resume.isVisible()


def test_the_curves_follow_a_threshold_and_give_way_to_rows(app, tags):
    app.open(tags(score=SCORES))
    app.click_row(app.pane("Each label").table, 1)
    app.type(app.window.toolbar.threshold, "0.7")
    app.click(app.window.toolbar.back)
    curves = app.pane("Precision-recall")
    assert [one.threshold for one in curves.plot.chart.labels.values()] == [0.5, 0.7, 0.5]
    assert "tag2" in svg_of(curves)
    app.click(app.pane("Each label").label_errors)
    assert app.pane("Rows") and not curves.isVisible()
    app.click(app.pane("Each label").label_errors)
    assert curves.isVisible()

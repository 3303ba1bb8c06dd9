"""Opening several labels to a row, through the Columns dialog."""

import numpy as np
import polars as pl
from PySide6.QtWidgets import QPushButton

from tests.engine.test_label_reading import LABELS, P, Y, columns, names, written
from tests.engine.test_roles import ASKS


def test_the_order_of_a_vector_is_asked_for_and_answered(app, tmp_path):
    app.open(written({"tags": names(Y), "scores": P.tolist()}, tmp_path / "tags.jsonl"))
    dialog = app.dialog
    assert "do not say which label" in dialog.ambiguities.texts[0]
    app.click(next(one for one in dialog.ambiguities.findChildren(QPushButton) if one.isVisible()))
    app.until(dialog.go.isEnabled)
    headings = [dialog.preview.horizontalHeaderItem(at).text() for at in range(2)]
    assert headings == ["tags\n(truth)", "scores[0]\n(score)"]
    app.click(dialog.go)
    app.settle()
    assert app.analysis.dataset.classes == LABELS
    assert np.array_equal(app.analysis.dataset.truth, Y)


def test_one_hot_truth_can_be_said_to_be_labels(app, saved_as):
    one_hot = np.eye(3, dtype=int)[Y.sum(1) % 3]
    table = pl.DataFrame(columns("true_*", one_hot) | columns("prob_*", P))
    app.open(saved_as(table.write_csv(), "tags.csv"))
    assert not app.analysis.dataset.is_multilabel
    app.command("Columns")
    app.until(lambda: app.dialog is not None)
    dialog = app.dialog
    app.click(dialog.form.more)
    app.pick(dialog.form.pickers["labels_per_row"], "Any number of labels")
    app.until(dialog.go.isEnabled)
    app.click(dialog.go)
    app.settle()
    assert np.array_equal(app.analysis.dataset.truth, one_hot)


def test_one_click_takes_a_whole_reading(app, tmp_path):
    columns, _answer = ASKS["a distance"]
    pl.DataFrame(columns).write_csv(tmp_path / "far.csv")
    app.open(tmp_path / "far.csv")
    dialog = app.dialog
    [lower] = [b for b in dialog.ambiguities.findChildren(QPushButton) if "lower" in b.text()]
    app.click(lower)
    heading = dialog.preview.horizontalHeaderItem(1)
    assert heading.text() == "distance\n(score)" and "is a cut of it" in heading.toolTip()
    app.click(dialog.go)
    assert app.store.analysis.ranking.roc_auc > 0.8

"""Correcting labels from Rows, and labelling a draw, by real keys and clicks."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx

from engine import analyse, load, to_label
from engine.base.examples import DISEASE, FIVES
from engine.documents.corrections import corrections_path
from engine.sections.rows.selections import Mistakes
from gui.files import recovery
from gui.pages.data import LabelControls
from gui.panes.rows import RowsPane
from tests.engine.test_corrections import MISSES, NAMED, ROWS, TRUTH, recall
from tests.gui.test_language import spanish  # noqa: F401
from tests.gui.test_recovery import LABELS, launch, press  # noqa: F401

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
KILLED = """
import gc, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from engine.base.examples import JUDGED
from tests.gui.driver import Driver
from tests.gui.test_labelling import label_rows, start_labelling

gc.disable()  # as the application does
application, app = QApplication([]), Driver(sys.argv[1])
app.open(Path(sys.argv[2])) if sys.argv[2] else app.command(JUDGED.title)
start_labelling(app, 30)
print(*label_rows(app, 4), flush=True)
application.exec()
"""


def open_row(app, row=None):
    """Open a row from Rows by Enter, and return its index in the dataset."""
    [pane] = app.panes(RowsPane)
    rows = pane.listing.indices().tolist()
    pane.view.select(0 if row is None else rows.index(row))
    QTest.keyClick(pane.view, Key.Key_Return)
    activate(app)
    return rows[0] if row is None else row


def activate(app):
    app.settle()
    app.dialog.activateWindow()
    assert QTest.qWaitForWindowActive(app.dialog)


def controls(app):
    app.store.update(page="data")
    app.settle()
    return app.window.findChild(LabelControls)


def use_corrections(app, text):
    opener = controls(app).files
    app.choose(opener, [action for action in opener.menu().actions() if action.text() == text])


def start_labelling(app, budget=None):
    app.click(controls(app).more)
    activate(app)
    if budget:
        QTest.keyClicks(QApplication.focusWidget(), str(budget))
    app.press(Key.Key_Return)
    activate(app)


def drawn(app):
    return list(app.store.state.corrections)


def label_rows(app, count):
    """Give the next rows the second class and the first in turn, and return those rows."""
    rows = drawn(app)[app.dialog.index :][:count]
    for index in range(count):
        app.press(Key.Key_1 if index % 2 else Key.Key_2)
    return rows


@pytest.fixture
def partly(saved_as):
    rows = NAMED.with_columns(
        pl.when(pl.int_range(300) < 40).then(pl.col("label").replace_strict({0: "no", 1: "yes"})),
        note=pl.format("The note on the case numbered {}.", pl.int_range(300)),
        judge_reason=pl.lit("The judge finds it right."),
    )
    return saved_as(rows.write_csv())


def test_a_judges_reasons_are_hidden_and_the_case_is_not():
    case = "answer", "reason_for_visit", "llm_answer", "judge_prompt"
    reasons = "judge_reason", "Explanation", "gpt4_rationale"
    rows = {name: ["Some words on it."] * 8 for name in (*case, *reasons)}
    rows |= {"human": ["pass", "fail", None, None] * 2, "gpt4_answer_ok": ["pass", "fail"] * 4}
    analysis = analyse(rows, label="human", predictions=["gpt4_answer_ok"], positive="pass")
    assert set(to_label(analysis, 2).columns) & {*case, *reasons} == set(case)


def test_a_key_corrects_a_label_and_undo_takes_it_back(app, saved_as):
    app.open(path := saved_as(text := ROWS.write_csv()))
    row = open_row(app, int(MISSES[0]))
    app.press(Key.Key_0)
    fixed = np.where(np.arange(300) == row, 0, TRUTH)
    assert app.analysis.counts.recall == approx(recall(fixed))
    assert app.dialog.picker.change.text == "1 → 0" and "0" in app.dialog.headline.text()
    assert app.dialog.calls.model().index(0, 3).data() == "0 · TN"
    chip = app.window.chips.corrected
    assert chip.text() == f"1 label changed · Recall {recall(TRUTH):.1%} → {recall(fixed):.1%}"
    app.press(Key.Key_Z, CONTROL)
    assert app.analysis.counts.recall == approx(recall(TRUTH)) and not chip.text()
    app.dialog.close()
    app.command("Redo")
    app.documents.answer(features=("score",), scores=("score",))  # another reading keeps it
    app.settle()
    assert app.analysis.dataset.truth.tolist() == fixed.tolist() and path.read_text() == text


def test_confident_mistakes_are_checked_or_changed_by_a_click_and_exported(app, saved_as, answer):
    scores = [0.99, 0.98, *[0.9] * 20, *[0.1] * 20]
    app.open(path := saved_as({"label": [0, 0, *[1] * 20, *[0] * 20], "score": scores}))
    app.click(app.panes(RowsPane)[0].label_errors)
    open_row(app)
    app.click(app.dialog.picker.classes[1])
    app.press(Key.Key_Right)
    app.press(Key.Key_Space)
    app.dialog.close()
    assert app.panes(RowsPane)[0].listing.indices().tolist() == [1]
    out = answer(path.with_name("fixes.csv"))
    use_corrections(app, "Export…")
    assert pl.read_csv(out).select("row", "label").rows() == [(1, 1), (2, 0)]
    app.open(path)
    use_corrections(app, "Import…")
    assert app.analysis.counts.fp == 1
    out.write_text("row,label\n3,7\n")
    use_corrections(app, "Import…")
    assert "does not have: 7" in app.notices and len(app.store.state.corrections) == 2


def test_each_label_is_toggled_and_one_of_many_classes_is_typed(app, saved_as):
    app.open(saved_as(LABELS))
    app.store.view_target("cat")
    app.settle()
    open_row(app, 0)
    app.press(Key.Key_2)
    assert app.analysis.dataset.truth[0].tolist() == [1, 1]
    app.dialog.close()
    names = [f"kind {letter}" for letter in "abcdefghijkl"] * 3
    app.open(saved_as({"label": names, "prediction": ["kind k", *names[1:]]}))
    app.store.update(selection=Mistakes())
    app.settle()
    open_row(app, 0)
    QTest.keyClicks(QApplication.focusWidget(), "kind k")
    app.press(Key.Key_Return)
    assert app.store.evaluator.estimates().value("accuracy") == 1


@pytest.mark.parametrize("unlabelled", [None, "ignore"])
def test_a_draw_is_labelled_blind_and_goes_on_later(app, partly, answer, report, unlabelled):
    app.open(partly, unlabelled=unlabelled)
    saved = answer(partly.with_name("work.limen"))
    app.command("Save analysis")
    start_labelling(app, 50)
    dialog, rows = app.dialog, drawn(app)
    assert dialog.text.toPlainText() == f"note\nThe note on the case numbered {rows[0]}."
    assert dialog.cells.model().rowCount() == 1 and not dialog.calls.isVisible()  # only the id
    label_rows(app, 2)
    app.press(Key.Key_Right)  # skips none
    label_rows(app, 2)
    app.press(Key.Key_Left)
    app.press(Key.Key_2)  # in place of the last
    assert app.analysis.dataset.truth[rows[:6]].tolist() == [1, 0, 1, 1, -1, -1]
    recall = app.analysis.counts.recall
    assert app.analysis.counts.total == approx(300) and f"{recall:.1%} (" in dialog.headline.text()
    dialog.close()
    assert report(saved)["models"][0]["recall"] == approx(recall)  # with no further Save
    assert load(partly, corrections=corrections_path(saved)).unlabelled_count == 256
    app.open(saved)
    start_labelling(app)
    assert (app.dialog.index, drawn(app)) == (4, rows)


def test_an_imported_draw_with_a_skipped_row_raises_the_question(app, partly, answer):
    app.open(partly)
    drawn = to_label(app.analysis, 4).with_columns(label=pl.Series(["yes", None, "no", "no"]))
    drawn.write_csv(answer(partly.with_name("drawn.csv")))
    use_corrections(app, "Import…")
    assert app.store.state.question and app.analysis.dataset.strata is None


def test_labels_never_replace_those_of_another_window(app, partly, answer):
    app.open(partly)
    saved = answer(partly.with_name("work.limen"))
    app.command("Save analysis")
    corrections_path(saved).write_text(theirs := "id,label\n=50,yes\n")
    start_labelling(app, 10)
    label_rows(app, 1)
    assert corrections_path(saved).read_text() == theirs
    assert app.documents.save_controller.is_unsaved


def test_a_row_closes_when_other_data_arrives_and_its_labels_outlast_any_limit(
    app, partly, saved_as, monkeypatch
):
    app.open(partly)
    start_labelling(app, 10)
    label_rows(app, 1)
    app.open(saved_as(LABELS, "other.csv"))
    assert app.dialog is None and not app.store.state.corrections
    monkeypatch.setattr(recovery, "MOST_DRAFTS", 0)
    [kept] = recovery.recoveries()
    assert kept.open().analysis.dataset.unlabelled_count == 259


def test_a_correction_of_a_translated_example_comes_back(spanish):  # noqa: F811
    spanish.documents.open_example(FIVES, "overview")
    spanish.settle()
    row = open_row(spanish)
    spanish.press(Key.Key_1)
    spanish.dialog.close()
    spanish.documents.open_example(DISEASE)
    spanish.settle()
    spanish.documents.open(recovery.recoveries()[0])
    spanish.settle()
    assert drawn(spanish) == [row] and spanish.analysis.dataset.truth[row] == 0


@pytest.mark.parametrize("is_example", [False, True])
def test_labels_survive_a_kill(launch, partly, tmp_path, is_example):  # noqa: F811
    path = "" if is_example else str(partly)
    command = [sys.executable, "-c", KILLED, str(tmp_path / "settings"), path]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as other:
        try:
            rows = list(map(int, other.stdout.readline().split()))
        finally:
            other.kill()
    later = launch(partly)
    press(later, "Restore")
    assert later.analysis.dataset.truth[rows].tolist() == [1, 0, 1, 0]
    assert later.analysis.dataset.strata
    start_labelling(later)
    assert later.dialog.index == 4

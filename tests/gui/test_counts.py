"""A 2x2 that is typed or pasted."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.base.errors import Problem
from engine.documents.typed_counts import read_four_counts
from gui.lesson.counts import TypedCounts


def cells(app):
    counts = app.analysis.counts
    return counts.tp, counts.fn, counts.fp, counts.tn


def fill_in(app, *texts):
    form = app.learn("counts")
    for edit, text in zip(form.fields, texts, strict=True):
        edit.clear()
        QTest.keyClicks(edit, text)
    return form


@pytest.mark.parametrize(
    "text",
    [
        "3530\t4\r\n1\t20\r\n",
        "3,530\t4\n1\t20",
        "3.530;4\n1;20",
        "3 530\t4\n1\t20",
        "3530,4\n1,20",
        "3530 4 1 20",
        "[[3530    4]\n [   1   20]]",
        "array([[3530, 4],\n       [1, 20]])",
        "\tTest +\tTest -\tTotal\nSick\t3530\t4\t3534\nWell\t1\t20\t21\nTotal\t3531\t24\t3555",
        "| | yes | no |\n|---|---|---|\n| yes | 3530 | 4 |\n| no | 1 | 20 |",
    ],
)
def test_a_pasted_table_is_read_row_by_row(text):
    assert read_four_counts(text) == [3530, 4, 1, 20]


@pytest.mark.parametrize(
    "text", ["", "a b", "1 2 3", "1 2\n3 -4", "1 2\n3 4.5", "1 2 9\n3 4 7", "1 2\n3 4\n5 6"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(Problem):
        read_four_counts(text)


@pytest.mark.parametrize("typed", [(17, 4, 1, 20), (5, 0, 0, 5), (0, 3, 0, 9), (3, 0, 10**11, 0)])
def test_typed_counts_are_opened_saved_and_opened_again(app, answer, tmp_path, typed):
    app.click(fill_in(app, *map(str, typed)).go)
    assert (cells(app), app.notices) == (typed, "")
    assert app.analysis.ranking.is_hard
    assert app.documents.save_controller.is_unsaved
    path = answer(tmp_path / "test.limen")
    app.command("Save analysis")
    app.command("A disease test")
    app.open(path)
    assert cells(app) == typed


@pytest.mark.parametrize(
    ("layout", "expected"), [(0, (17, 4, 1, 20)), (1, (17, 1, 4, 20)), (2, (20, 1, 4, 17))]
)
def test_the_layout_says_which_pasted_count_is_which(app, layout, expected):
    QApplication.clipboard().setText("17\t4\n1\t20")
    form = fill_in(app, "", "", "", "")
    QTest.keyClick(form.fields[0], Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    app.pick_at(form.arrangement, layout)
    app.click(form.go)
    assert cells(app) == expected


@pytest.mark.parametrize(
    "text",
    [
        "\tDisease present\tDisease absent\nTest positive\t17\t1\nTest negative\t4\t20",
        ";Sano;Enfermo;Total\nPrueba +;1;17;18\nPrueba -;20;4;24\nTotal;21;21;42",
        "Actual\tPredicted no\tPredicted yes\nNo\t20\t1\nYes\t4\t17",
        "           Test +   Test -\nDiseased   17   4\nHealthy   1   20",
    ],
)
def test_the_titles_of_a_pasted_table_say_which_count_is_which(app, text):
    QApplication.clipboard().setText(text)
    form = fill_in(app, "", "", "", "")
    app.click(form.paste)
    app.click(form.go)
    assert cells(app) == (17, 4, 1, 20)


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        (("1", "2", "3", ""), "all four"),
        (("1", "2", "3", "2.5"), "not a count"),
        (("0", "0", "3", "4"), "one real positive"),
        (("1", "2", "3", "9" * 30), "too large"),
    ],
)
def test_a_fault_is_said_in_place(app, typed, fault):
    form = fill_in(app, *typed)
    app.click(form.go)
    assert fault in form.fault.text()
    assert app.store.state.analysis is None


def test_the_formulas_follow_the_typing_and_it_outlasts_a_larger_text(app):
    app.press(Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)
    [form] = app.panes(TypedCounts)
    assert form.board.buttons["precision"].accessibleName() == "Precision = TP / (TP + FP)"
    for count in "6023":
        QTest.keyClicks(QApplication.focusWidget(), count)
        app.press(Qt.Key.Key_Tab)
    app.command("Larger text")
    [form] = app.panes(TypedCounts)
    assert form.board.buttons["precision"].accessibleName().endswith("= 6 / (6 + 2) = 75.0%")
    assert app.store.state.analysis is None


@pytest.mark.parametrize(
    ("title", "positive", "sizes"),
    [("A disease test", "sick", (40, 160)), ("A system login", "genuine", (150, 50))],
)
def test_the_stories_open_without_a_question_and_say_they_are_made_up(app, title, positive, sizes):
    app.command(title)
    assert app.analysis.target == positive
    assert (app.analysis.counts.positives, app.analysis.counts.negatives) == sizes
    assert "made-up" in app.window.windowTitle()
    assert "Made-up" in app.store.state.hint

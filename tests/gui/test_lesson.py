"""The lesson, walked with real events. Controls are found by object, never by their text."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QSignalSpy, QTest
from PySide6.QtWidgets import QApplication
from sklearn.metrics import average_precision_score, roc_auc_score

from engine.base import translation
from engine.base.examples import DISEASE, EXAMPLES, WORDS, WORKED_TABLE
from engine.charts.shapes import Area
from engine.metrics.counts import Counts
from engine.sections.threshold.formulas import work_out
from gui import theme
from gui.app.language import LANGUAGES, choose
from gui.lesson.panes import FormulasPane, LineUpPane
from gui.lesson.steps import STEPS
from gui.lesson.view import LessonView
from gui.panes.matrix import MatrixPane
from gui.widgets.chart_pane import ChartPane
from gui.widgets.text import Caption
from tests.gui.driver import LEFT, PLAIN, Driver
from tests.gui.lesson import (
    ANSWERS,
    DIGITS,
    KEYS,
    MISTAKES,
    click_class_cell,
    counts,
    drag_line,
    formulas,
    learn,
    rest,
    story,
    the,
)

SMALL = QSize(910, 490)
"""A screen of 1366x768 at 150%."""


@pytest.fixture
def speak(app):
    def switch(code):
        choose(code)
        app.store.update()
        app.settle()

    yield switch
    choose("en")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_whole_lesson_can_be_walked_in_a_small_window(app, speak, language):
    speak(language)
    panel, course = learn(app), app.window.course
    app.window.resize(SMALL)
    for step in STEPS:
        rest(app)
        assert course.step is step
        assert panel.text.text() == translation._(step.text)
        assert 1 <= len(app.panes()) <= 3
        assert not (panel.moral.isVisible() or panel.hint.isVisible()), step.key
        if step.key in MISTAKES:
            mistake, reply = MISTAKES[step.key]
            mistake(app)
            rest(app)
            assert panel.hint.isVisible() and step.key not in course.done, step.key
            assert panel.hint.text().endswith(translation._(step.hint))
            assert panel.hint.text().startswith(reply) == (language == "en")
        ANSWERS[step.key](app)
        rest(app)
        assert panel.moral.isVisible() and not panel.hint.isVisible(), step.key
        assert all(pane.body.isVisible() for pane in app.panes()), step.key
        assert app.window.size() == SMALL, step.key
        assert not course.store.state.notices
        app.click(panel.next)
    assert course.done == set(KEYS)


def test_no_step_needs_scrolling_in_spanish_at_large_text(app, speak):
    theme.choose_text_size(150)
    speak("es")
    app.learn("counts")
    panel = learn(app)
    for step in STEPS:
        stage = the(app, LessonView).stage
        for area in (app.window.stack.currentWidget(), stage):
            bars = area.horizontalScrollBar(), area.verticalScrollBar()
            assert [bar.maximum() for bar in bars] == [0, 0], step.key
        for pane in app.panes(FormulasPane):
            assert min(button.pixels for button in pane.board.buttons.values()) >= 16, step.key
        app.click(panel.next)


def test_a_cell_with_no_digits_to_see_earns_no_tick(app):
    panel = learn(app, "classes")
    click_class_cell(0, 1)(app)
    rest(app)
    assert panel.hint.text().startswith("That cell is empty") and not app.window.course.done


def test_a_drag_that_pauses_on_the_answer_and_goes_back_earns_no_tick(app):
    panel = learn(app, "disease")
    plot, resting = the(app, ChartPane).plot, the(app, LessonView).resting
    start, past = (
        plot.area.topLeft().toPoint() + QPoint(round(plot.view.x(at)), 50) for at in (0.6, 0.1)
    )
    QTest.mousePress(plot.viewport(), LEFT, PLAIN, start)
    QTest.mouseMove(plot.viewport(), past)
    app.settle()
    assert counts(app).fn == 0
    judged = QSignalSpy(resting.timeout)
    app.until(judged.count)
    QTest.mouseMove(plot.viewport(), start)
    QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, start)
    rest(app)
    assert not app.window.course.done
    assert panel.hint.isVisible()


def test_the_formulas_are_worked_in_the_live_counts_and_pointing_answers_nothing(app):
    learn(app, "formulas")
    assert formulas(app) == [
        "N = TP + FP + TN + FN = 17 + 1 + 20 + 4 = 42",
        "Accuracy = (TP + TN) / N = (17 + 20) / 42 = 88.1%",
        "Recall = TP / (TP + FN) = 17 / (17 + 4) = 81.0%",
        "Specificity = TN / (TN + FP) = 20 / (20 + 1) = 95.2%",
        "Precision = TP / (TP + FP) = 17 / (17 + 1) = 94.4%",
        "FPR = FP / (FP + TN) = 1 / (1 + 20) = 4.8%",
        "FDR = FP / (FP + TP) = 1 / (1 + 17) = 5.6%",
        "F1 = (2 × P × R) / (P + R) = (2 × 0.944 × 0.810) / (0.944 + 0.810) = 87.2%",
    ]
    recall = the(app, FormulasPane).board.buttons["recall"]
    assert recall.pixels >= 20
    with app.pointing(recall, recall.rect().center()):
        rest(app)
    assert not app.window.course.done
    drag_line(0.6)(app)
    found = (story(WORKED_TABLE, "sick") >= app.window.course.store.analysis.threshold).sum()
    assert found < 17 and f"= {found} / ({found} + {21 - found}) =" in formulas(app)[2]


def test_the_twelve_digits_show_their_fractions_and_the_moral_holds(app):
    panel = learn(app, "twelve")
    captions = [caption.text for caption in the(app, LineUpPane).findChildren(Caption)]
    assert captions[:8] == ["Precision", "6/8", "4/5", "3/3", "Recall", "6/6", "4/6", "3/6"]
    assert [text.split(" = ")[3] for text in formulas(app)] == ["4 / 5", "4 / 6"]
    app.press(Qt.Key.Key_Right)
    rest(app)
    assert [text.split(" = ")[3] for text in formulas(app)] == ["4 / 4", "4 / 6"]
    assert panel.moral.isVisible() and "At least two of the six" in panel.moral.text()
    spoken = panel.steps.currentData(Qt.ItemDataRole.AccessibleTextRole)
    assert spoken == "Precision or recall, done"


@pytest.mark.parametrize(
    ("cells", "mean", "f1"),
    [
        ((3, 0, 3, 6), "(1.000 + 0.500) / 2 = 75.0%", "/ (1.000 + 0.500) = 66.7%"),
        ((0, 2, 6, 4), "(P + R) / 2 = 0.0%", "/ (P + R) = 0.0%"),
    ],
)
def test_both_means_are_worked_from_precision_and_recall(cells, mean, f1):
    assert str(work_out("mean", Counts(*cells))).endswith(mean)
    assert str(work_out("f1", Counts(*cells))).endswith(f1)


@pytest.mark.parametrize(
    ("key", "area", "models"),
    [("roc", roc_auc_score, ["sgd"]), ("compare", average_precision_score, ["sgd", "forest"])],
)
def test_what_is_shaded_is_the_area_under_the_curve(app, key, area, models):
    learn(app, key)
    plot = the(app, ChartPane).plot
    view = plot.view
    shaded = [shape for shape in plot.chart.backdrop(view) if isinstance(shape, Area)]
    for shape, model in zip(shaded, models, strict=True):
        x, y = view.x_value(shape.x), (shape.y - view.y(0)) / (view.y(1) - view.y(0))
        enclosed = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
        assert enclosed == pytest.approx(area(DIGITS["label"] == "5", DIGITS[model]), abs=0.003)


def test_unsaved_work_is_as_it_was_left(app):
    QApplication.clipboard().setText("label,score\n1,.9\n0,.6\n1,.4\n0,.1\n")
    app.command("Paste")
    app.type(app.window.toolbar.threshold, "0.3")
    app.command("Clinical words")
    app.command("Decide")
    before = app.store.state
    app.press(Qt.Key.Key_F2)
    app.press(Qt.Key.Key_PageDown)
    assert not app.window.toolbar.threshold.isVisible()
    assert not app.window.toolbar.summary.isVisible()
    start = counts(app)
    app.press(Qt.Key.Key_Right)
    assert counts(app) != start
    app.command("Undo")
    assert counts(app) == start
    for command in ("Undo", "Paste", "Save analysis"):
        app.command(command)
    app.press(Qt.Key.Key_F2)
    assert app.store.state == before
    assert translation.vocabulary().is_clinical
    app.command("Undo")
    assert app.analysis.threshold == 0.5


@pytest.mark.parametrize("key", ["disease", "thresholds"])
def test_a_new_language_keeps_the_step_and_what_was_done(app, speak, key):
    learn(app, key)
    ANSWERS[key](app)
    before = counts(app)
    speak("es")
    rest(app)
    panel = the(app, LessonView).panel
    assert panel.task.text() == translation._(task := STEPS[KEYS.index(key)].task) != task
    assert panel.moral.isVisible()
    assert counts(app) == before
    assert all(pane.body.isVisible() for pane in app.panes())


def test_the_step_and_the_ticks_outlast_the_window_until_started_again(qtbot, tmp_path):
    seen = []
    for act in (ANSWERS["outcomes"], lambda app: app.click(the(app, LessonView).panel.again), rest):
        app = Driver(tmp_path)
        app.press(Qt.Key.Key_F2)
        seen.append((app.window.course.step.key, set(app.window.course.done)))
        act(app)
        rest(app)
        for key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageDown, Qt.Key.Key_PageUp):
            app.press(key)
        app.close()
    assert seen == [("outcomes", set()), ("disease", {"outcomes"}), ("disease", set())]


def test_opening_data_leaves_the_lesson(app):
    learn(app)
    app.open(DISEASE.path)
    assert the(app, MatrixPane).store is app.store
    assert app.window.toolbar.threshold.isVisible()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.path.name)
def test_an_example_follows_the_language_and_gives_the_same_numbers(app, speak, example):
    app.command(example.title)
    english, accuracy = app.analysis, app.store.evaluator.estimates()["accuracy"]
    app.command("Español")
    dataset = app.analysis.dataset
    words = {*dataset.classes, *dataset.columns.names, *app.analysis.evaluation.model_names}
    words |= {cell for cells in dataset.columns.sample for cell in cells}
    assert words & set(WORDS) <= {"impostor"}
    assert app.store.evaluator.estimates()["accuracy"] == accuracy
    assert app.analysis.model_count == english.model_count
    assert not (app.notices or app.documents.save_controller.is_unsaved)


def test_a_translated_example_is_saved_whole_and_a_users_words_stay(app, speak, answer, tmp_path):
    app.command("A system login")
    app.command("Español")
    app.type(app.window.toolbar.threshold, "0,6")
    path = answer(tmp_path / "login.limen")
    app.command("Guardar")
    app.command("English")
    app.open(path)
    assert (app.analysis.target, app.analysis.threshold) == ("legítimo", 0.6)
    app.open(shutil.copy(DISEASE.path, tmp_path))
    app.command("Español")
    assert set(app.analysis.dataset.classes) == {"sick", "healthy"}

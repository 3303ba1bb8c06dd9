"""The lesson, walked with real events. Controls are found by object, never by their text."""

import polars as pl
import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.base import translation
from engine.base.examples import DISEASE, FIVES, LOGIN
from gui.app.commands import LEARN
from gui.app.language import LANGUAGES, choose
from gui.lesson.panes import AreasPane, LineUpPane
from gui.lesson.steps import STEPS
from gui.panes.class_matrix import ClassMatrixPane
from gui.panes.digits import DigitGridPane
from gui.panes.matrix import MatrixPane
from gui.panes.metrics import MetricsPane
from gui.widgets.chart_pane import ChartPane
from tests.gui.driver import LEFT, PLAIN, Driver

SMALL = QSize(910, 490)
"""A screen of 1366x768 at 150%."""
DIGITS = pl.read_csv(FIVES.path, schema_overrides={"label": pl.String})
KEYS = [step.key for step in STEPS]


@pytest.fixture
def speak(app):
    def switch(code):
        choose(code)
        app.store.update()
        app.settle()

    yield switch
    choose("en")


def learn(app, key=None):
    app.trigger(app.window.menus.actions[LEARN])
    if key:
        app.pick_at(app.window.lesson.panel.steps, KEYS.index(key))


def the(app, kind):
    [pane] = app.panes(kind)
    return pane


def counts(app):
    return app.window.course.store.analysis.counts


def click_cell(key):
    return lambda app: app.click(the(app, MatrixPane).cells[key])


def click_digit(row):
    def click(app):
        grid = the(app, DigitGridPane).grid
        assert grid.viewport().rect().contains(grid.tile(row))
        app.click(grid.viewport(), grid.tile(row).center())

    return click


def drag_line(to):
    def drag(app):
        plot = the(app, ChartPane).plot
        view, start = plot.view, app.window.course.store.analysis.threshold
        app.drag(plot, *((float(view.x(at)), view.height / 2) for at in (start, to)))

    return drag


def drag_point(across, down):
    """To shares of the plot's width and height."""

    def drag(app):
        plot = the(app, ChartPane).plot
        width, height = plot.view.width, plot.view.height
        app.drag(plot, (width / 2, height / 2), (across * width, down * height))

    return drag


def slide_hyperplane(app):
    plot = the(app, ChartPane).plot
    view = plot.view
    line = [x for x in range(int(view.width)) if plot.chart.is_on_line(view, x, 0)]
    x = line[len(line) // 2]
    app.drag(plot, (x, view.height / 2), (x - view.width / 8, view.height / 2))


def point_at_recall(app):
    row = the(app, MetricsPane).rows["recall"]
    with app.pointing(row, row.rect().center()):
        assert the(app, MetricsPane).explained == "recall"


def drag_between_digits(app):
    gallery = the(app, LineUpPane).gallery
    assert gallery.capacity >= 12
    seven, nine = (QPoint(gallery.viewport().width() * gap // 12, 30) for gap in (7, 9))
    QTest.mousePress(gallery.viewport(), LEFT, PLAIN, seven)
    QTest.mouseMove(gallery.viewport(), nine)
    QTest.mouseRelease(gallery.viewport(), LEFT, PLAIN, nine)
    app.settle()
    assert (counts(app).tp, counts(app).fp) == (3, 0)


def click_a_confusion(app):
    plot = the(app, ClassMatrixPane).plot
    app.drag(plot, (0.55 * plot.view.width, 0.35 * plot.view.height))


def normalise(app):
    choice = the(app, ClassMatrixPane).normalisation
    app.pick_at(choice, 1)
    assert "normalised" not in app.window.course.done
    app.pick_at(choice, 2)


def story(example, label):
    return pl.read_csv(example.path).filter(label=label).to_series(1)


ANSWERS = {
    "outcomes": click_cell("fn"),
    "disease": drag_line(story(DISEASE, "sick").min() - 0.02),
    "login": drag_line(story(LOGIN, "impostor").max() + 0.02),
    "formulas": point_at_recall,
    "digits": click_digit(DIGITS["digit"].to_list().index(5, 1)),
    "numbers": click_digit(2),
    "matrix": click_cell("fp"),
    "weights": click_digit((DIGITS["sgd"] > 0).arg_true()[0]),
    "hyperplane": slide_hyperplane,
    "twelve": drag_between_digits,
    "thresholds": drag_line(6000),
    "f1": drag_line(-40000),
    "pr": drag_point(0.95, 0.7),
    "roc": drag_point(0.4, 0.03),
    "compare": lambda app: app.click_row(the(app, AreasPane).table, 1),
    "classes": click_a_confusion,
    "normalised": normalise,
}
MISTAKES = {
    "outcomes": click_cell("fp"),
    "disease": drag_line(0.7),
    "login": drag_line(0.3),
    "digits": click_digit(2),
    "weights": click_digit(2),
    "thresholds": drag_line(-6000),
    "compare": lambda app: app.click_row(the(app, AreasPane).table, 0),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_whole_lesson_can_be_walked_in_a_small_window(app, speak, language):
    speak(language)
    learn(app)
    app.window.resize(SMALL)
    app.settle()
    course, panel = app.window.course, app.window.lesson.panel
    for step in STEPS:
        assert course.step is step
        assert panel.text.text() == translation._(step.text)
        assert 1 <= len(app.panes()) <= 3
        if step.key in MISTAKES:
            MISTAKES[step.key](app)
        assert not panel.moral.isVisible(), step.key
        ANSWERS[step.key](app)
        assert panel.moral.isVisible(), step.key
        assert all(pane.body.isVisible() for pane in app.panes()), step.key
        assert app.window.size() == SMALL, step.key
        assert not course.store.state.notices
        app.click(panel.next)
    assert app.window.lesson is None
    assert app.window.work.isVisible()


def test_unsaved_work_is_as_it_was_left(app):
    QApplication.clipboard().setText("label,score\n1,.9\n0,.6\n1,.4\n0,.1\n")
    app.command("Paste")
    app.type(app.window.toolbar.threshold, "0.3")
    app.command("Clinical words")
    before = app.store.state
    learn(app, "disease")
    assert app.dialog is None
    start = counts(app)
    app.press(Qt.Key.Key_Right)
    assert counts(app) != start
    app.command("Undo")
    assert counts(app) == start
    for command in ("Undo", "Paste", "Save analysis", "Filter"):
        app.command(command)
    assert app.documents.save_controller.is_unsaved
    app.click(app.window.lesson.panel.leave)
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
    panel = app.window.lesson.panel
    assert panel.task.text() == translation._(task := STEPS[KEYS.index(key)].task) != task
    assert panel.moral.isVisible()
    assert counts(app) == before
    assert all(pane.body.isVisible() for pane in app.panes())


def test_keys_turn_the_steps_and_the_lesson_resumes_where_it_was_left(app):
    app.press(Qt.Key.Key_F2)
    for key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageDown, Qt.Key.Key_PageUp, Qt.Key.Key_F2):
        app.press(key)
    assert app.window.lesson is None
    learn(app)
    assert app.window.course.step is STEPS[1]


def test_opening_data_leaves_the_lesson(app):
    learn(app)
    app.open(DISEASE.path)
    assert app.window.lesson is None
    assert the(app, MatrixPane).store is app.store


def test_only_the_first_launch_offers_the_lesson(qtbot, tmp_path):
    for is_first in (True, False):
        app = Driver(tmp_path, is_first_launch=True)
        app.open()
        assert app.window.welcome.isVisible() == is_first
        if is_first:
            app.click(app.window.welcome.learn)
            assert app.window.lesson.isVisible()
        app.close()


def test_the_moral_of_the_twelve_digits_holds_at_the_first_perfect_precision(app):
    learn(app, "twelve")
    app.press(Qt.Key.Key_Right)
    assert (counts(app).fp, counts(app).fn) == (0, 2)
    panel = app.window.lesson.panel
    assert panel.moral.isVisible() and "At least two of the six" in panel.moral.text()
    spoken = panel.steps.currentData(Qt.ItemDataRole.AccessibleTextRole)
    assert spoken == "Precision or recall, done"

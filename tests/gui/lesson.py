"""Using the lesson with real clicks, and a right and a wrong answer to its tasks."""

import polars as pl
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from engine.base.examples import DISEASE, FIVES, LOGIN
from gui.lesson.panes import AreasPane, FormulasPane, LineUpPane
from gui.lesson.steps import STEPS
from gui.lesson.view import LessonView
from gui.panes.class_matrix import ClassMatrixPane
from gui.panes.digits import DigitGridPane
from gui.panes.matrix import MatrixPane
from gui.widgets.chart_pane import ChartPane
from tests.gui.driver import LEFT, PLAIN

DIGITS = pl.read_csv(FIVES.path, schema_overrides={"label": pl.String})


KEYS = [step.key for step in STEPS]


def learn(app, key=None):
    lesson = app.learn("lesson")
    if key:
        app.pick_at(lesson.panel.steps, KEYS.index(key))
    return lesson.panel


def rest(app):
    """Wait until the lesson has judged what was done."""
    app.settle()
    app.until(lambda: not the(app, LessonView).resting.isActive())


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


def click_formula(key):
    return lambda app: app.click(the(app, FormulasPane).board.buttons[key])


def formulas(app):
    return [button.accessibleName() for button in the(app, FormulasPane).board.buttons.values()]


def drag_between_digits(app):
    gallery = the(app, LineUpPane).gallery
    assert gallery.capacity >= 12
    seven, nine = (QPoint(gallery.viewport().width() * gap // 12, 30) for gap in (7, 9))
    QTest.mousePress(gallery.viewport(), LEFT, PLAIN, seven)
    QTest.mouseMove(gallery.viewport(), nine)
    QTest.mouseRelease(gallery.viewport(), LEFT, PLAIN, nine)
    app.settle()
    assert (counts(app).tp, counts(app).fp) == (3, 0)


def click_class_cell(true, predicted):
    def click(app):
        plot = the(app, ClassMatrixPane).plot
        app.drag(
            plot, ((predicted + 0.5) * plot.view.width / 10, (true + 0.5) * plot.view.height / 10)
        )

    return click


def normalise(index):
    return lambda app: app.pick_at(the(app, ClassMatrixPane).normalisation, index)


def story(example, label):
    return pl.read_csv(example.path).filter(label=label).to_series(1)


ANSWERS = {
    "outcomes": click_cell("fn"),
    "disease": drag_line(story(DISEASE, "sick").min() - 0.02),
    "login": drag_line(story(LOGIN, "impostor").max() + 0.02),
    "formulas": click_formula("recall"),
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
    "classes": click_class_cell(3, 5),
    "normalised": normalise(2),
}
MISTAKES = {
    "outcomes": (click_cell("fp"), "That is FP: really “healthy”, and predicted “sick”."),
    "disease": (drag_line(0.7), "Not yet."),
    "login": (drag_line(0.3), "Not yet."),
    "formulas": (click_formula("precision"), "Precision answers another question. Of the rows"),
    "digits": (click_digit(2), "That digit is labelled 4."),
    "matrix": (click_cell("fn"), "That is FN: really “5”, and predicted “not 5”."),
    "weights": (click_digit(2), "That digit is labelled 4."),
    "thresholds": (drag_line(-6000), "Not yet."),
    "compare": (lambda app: app.click_row(the(app, AreasPane).table, 0), "That is sgd, whose"),
    "classes": (click_class_cell(7, 7), "That cell is on the diagonal: each 7"),
    "normalised": (normalise(3), "The cells now show “% of column”."),
}

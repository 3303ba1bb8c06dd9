"""Every control that can be reached is used once, with real mouse and key events.

Nothing here names a control. The tour looks at what is on screen, uses something that it has not
used yet, and looks again. A control that only some data brings out needs one more of `FILES`.
"""

import importlib
import itertools
import pkgutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenuBar,
    QScrollBar,
    QTabBar,
    QWidget,
)

import gui
from engine.base.errors import Problem
from engine.base.examples import TWELVE_DIGITS
from gui import theme
from gui.app import language
from gui.dialogs.about import ErrorDialog
from gui.pages.tabs import PAGES
from gui.state.thresholds import type_threshold
from gui.widgets.pane import Pane
from gui.widgets.row_view import RowView
from tests.gui.driver import Driver, menu_paths

FILES = {
    "two models, one backwards, and a bad row": "label,a_score,b_score,site\n"
    + "".join(
        f"{n % 2},{0.2 + 0.3 * (n % 2) + n / 100},{0.7 - 0.4 * (n % 2) + n / 200},{'nsw'[n % 3]}\n"
        for n in range(40)
    )
    + "1,NA,NA,n\n",
    "three classes": "label,prob_cat,prob_dog,prob_owl\n"
    + "cat,.6,.3,.1\ndog,.2,.7,.1\nowl,.1,.2,.7\ncat,.3,.5,.2\ndog,.1,.4,.5\nowl,.2,.2,.6\n",
    "stacked models in splits and folds, with clusters": "patient,model,split,fold,label,score\n"
    + "".join(
        f"{n // 8},{model},{['valid', 'test'][n % 2]},{n // 2 % 2},{n // 8 % 2},{n * k % 9 / 9}\n"
        for model, k in (("svm", 3), ("knn", 5))
        for n in range(48)
    ),
    "two labels to a row, and dates": "day,cat_true,dog_true,cat_prob,dog_prob\n"
    + "".join(
        f"2026-0{n % 3 + 1}-15,{n % 2},{n // 2 % 2},{n % 5 / 5},{n % 7 / 7}\n" for n in range(24)
    ),
    "a test with no scores": "label,prediction\n1,1\n1,0\n0,0\n0,0\n0,1\n1,1\n",
    "doubts with ready answers": "id,visit,label,score\n1,1,1,.9\n1,2,1,.8\n2,1,0,.3\n2,2,0,bad\n",
    "a doubt": "lesion,score\ncat,.9\ndog,.2\ncat,.7\n",
}
MOST_ITEMS = 12
"""Of a list or a drop-down, whose items beyond these are more of the same."""


def some(count, most=MOST_ITEMS):
    """The first few places, and the last."""
    return sorted({*range(min(count, most - 1)), *range(count)[-1:]})


def uses_of(app, widget):
    """Each thing that a person can do with a widget, as a name and a function that does it."""
    match widget:
        case QMenuBar():
            yield from menu_uses(app, widget, widget)
        case QAbstractButton() if getattr(widget, "menu", lambda: None)():
            yield from menu_uses(app, widget, widget.menu())
        case QAbstractButton():
            yield "click", partial(app.click, widget)
        case QComboBox():
            for at in some(widget.count()):
                yield at, partial(app.pick_at, widget, at)
        case QTabBar():
            for at in filter(widget.isTabVisible, range(widget.count())):
                yield widget.tabText(at), partial(app.click, widget, widget.tabRect(at).center())
        case QLineEdit():
            yield "type", partial(app.type, widget, "2")
        case QHeaderView():
            for at in some(widget.count()):
                yield at, partial(click_section, app, widget, at)
        case QAbstractItemView():
            most = 2 if widget.inherits("QTableView") else MOST_ITEMS
            for row in some(widget.model().rowCount(), most):
                yield min(row, most - 1), partial(click_item, app, widget, row)
        case QAbstractScrollArea():  # plots and rows, which paint their own headers and items
            centre = widget.viewport().rect().center()
            yield "top", partial(app.click, widget.viewport(), QPoint(centre.x(), 8))
            yield "middle", partial(app.click, widget.viewport(), centre)
            if isinstance(widget, RowView):
                yield "open", partial(press_enter, app, widget)
        case QAbstractSlider() if not isinstance(widget, QScrollBar):
            yield "click", partial(app.click, widget)


def menu_uses(app, opener, menu):
    for path in menu_paths(menu):
        if all(action.isEnabled() and action.isVisible() for action in path):
            yield menu_name(path), partial(app.choose, opener, path)


def menu_name(path):
    """Less the folder that follows a recent file's name."""
    return " > ".join(action.text().partition("  (")[0] for action in path)


def press_enter(app, widget):
    QTest.keyClick(widget, Qt.Key.Key_Return)
    app.settle()


def click_section(app, header, at):
    along = header.sectionViewportPosition(at) + header.sectionSize(at) // 2
    is_horizontal = header.orientation() == Qt.Orientation.Horizontal
    app.click(header.viewport(), QPoint(along, 8) if is_horizontal else QPoint(8, along))


def click_item(app, view, row):
    """At its left end, where any check box is."""
    index = view.model().index(row, 0)
    view.scrollTo(index)
    rect = view.visualRect(index)
    app.click(view.viewport(), QPoint(rect.left() + 9, rect.center().y()))


def name_of(app, widget, top):
    """The same for a control when its dialog is opened again, or its figures change."""
    place = [type(top).__name__]
    if app.window.stack.isAncestorOf(widget):
        place.append(app.store.state.page)
    parent = widget
    while (parent := parent.parentWidget()) not in (None, top):
        if isinstance(parent, Pane):
            place.append(parent.accessibleName())
    name = widget.accessibleName().partition(":")[0]
    if widget is app.window.tabs and (analysis := app.store.state.analysis):
        name += f", {analysis.has_threshold and analysis.model_count > 1}"  # then every page is fed
    if not name and isinstance(widget, QAbstractButton):
        name = " ".join(widget.text().split()[:2])  # a chip goes on to quote the data
    return *place, type(widget).__name__, name


class Tour:
    def __init__(self, folder):
        self.app, self._folders = None, (folder / f"settings {n}" for n in itertools.count())
        self.routes = {}
        """For each control that was seen, the controls that brought it out, in order."""
        self.trails, self._trail = {}, []
        """For each, everything that had been used in that window when it was first seen."""
        self.used, self.lost, self.dialogs = set(), set(), set()
        self.offered = {}

    def explore(self, start):
        """Use all that `start(app)` leads to. The newest find is first, while it is in view."""
        self._restart(start)
        while waiting := [one for one in reversed(self.routes) if one not in self.used | self.lost]:
            wanted = next((one for one in waiting if one in self.offered), waiting[0])
            if self._reach(wanted) or self._retrace(wanted, start):
                self._use(wanted)
            else:
                self.lost.add(wanted)

    def close(self):
        if self.app:
            self.app.close()

    def _restart(self, start):
        self.close()
        self.app = Driver(next(self._folders))
        self._trail = []
        start(self.app)
        self._look(())

    def _reach(self, wanted):
        """Go along its route again, from the last step of it that is on offer."""
        steps = [*self.routes[wanted], wanted]
        done = 0
        while ahead := [at for at in range(done, len(steps)) if steps[at] in self.offered]:
            if steps[ahead[-1]] == wanted:
                return True
            self._use(steps[ahead[-1]])
            done = ahead[-1] + 1
        return False

    def _retrace(self, wanted, start):
        """In a new window, repeat more and more of what came before it, until it is back."""
        trail, length = self.trails[wanted], 0
        while True:
            self._restart(start)
            for step in trail[max(0, len(trail) - length) :]:
                if self._reach(step):
                    self._use(step)
            if self._reach(wanted):
                return True
            if length >= len(trail):
                return False
            length = max(4, 4 * length)

    def _use(self, control):
        print(*control, sep=" | ")  # pytest shows the trail if the test fails
        QApplication.clipboard().setText(FILES["three classes"])
        self.offered[control]()
        if menu := QApplication.activePopupWidget():  # a cell's; test_data_page.py picks from those
            QTest.keyClick(menu, Qt.Key.Key_Escape)
        if self.app.store.state.is_clinical:  # or every control would be back under a new name
            self.app.command("Clinical words")
        if language.chosen() != "en" or theme.text_size() != 100:  # likewise
            language.choose("en")
            theme.choose_text_size(100)
            self.app.store.update()
            self.app.settle()
        if self.app.window.course.is_open:  # test_lesson.py walks it
            self.app.learn("examples")
        self.used.add(control)
        self._trail.append(control)
        self._look((*self.routes[control], control))

    def _look(self, route):
        top = QApplication.activeModalWidget() or self.app.dialog or self.app.window
        self.dialogs.update(type(top).__mro__)
        self.offered, namesakes = {}, Counter()
        for widget in top.findChildren(QWidget):
            if not (widget.isVisible() and widget.isEnabled() and widget.window() is top):
                continue
            if uses := list(uses_of(self.app, widget)):
                name = name_of(self.app, widget, top)
                namesakes[name] += 1
                self.offered |= {(*name, namesakes[name], what): use for what, use in uses}
        for control in reversed(self.offered):
            if control not in self.routes:
                self.routes[control], self.trails[control] = route, tuple(self._trail)


def dialogs_defined():
    for found in pkgutil.walk_packages(gui.__path__, "gui."):
        for value in vars(importlib.import_module(found.name)).values():
            is_dialog = isinstance(value, type) and issubclass(value, QDialog)
            if is_dialog and value.__module__ == found.name:
                yield value


@pytest.fixture
def tour(qtbot, monkeypatch, tmp_path):
    """With the system's file dialogs answered, and nothing trained or written elsewhere."""
    other, parts = tmp_path / "other.csv", tmp_path / "parts"
    other.write_text(next(iter(FILES.values())).replace("_score", "2_score"))
    parts.mkdir()
    pl.read_csv(other, null_values="NA").write_parquet(parts / "0.parquet")
    numbers = itertools.count()

    def to_write(_parent, _title, suggested, *_):
        return str(tmp_path / f"{next(numbers)}-{Path(suggested).name}"), ""

    def refuse(*_):
        raise Problem("Not in a test.")

    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(other), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(other)], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(parts))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", to_write)
    monkeypatch.setattr("gui.files.documents.train", refuse)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    if sys.platform != "linux":  # where no variable keeps the launcher off the real desktop
        monkeypatch.setattr("gui.app.launcher.install_launcher", refuse)
    made = Tour(tmp_path)
    yield made
    made.close()
    theme.choose("system")


def paste_a_table(app):
    """Unsaved data, so that the question about saving is never more than a click away."""
    QApplication.clipboard().setText(next(iter(FILES.values())))
    app.command("Paste")


def undo_an_edit(app):
    """So that there is something to redo."""
    app.open(TWELVE_DIGITS.path)
    type_threshold(app.store, "0.4")
    app.settle()
    app.command("Undo")


def show_an_error(app):
    """The one dialog that no control opens."""
    ErrorDialog(app.window, "details", None).open()
    QTest.qWaitForWindowExposed(app.dialog)


def test_every_control_can_be_used(tour, saved_as):
    """`qtbot` fails this on any exception in a slot, and on any Qt warning."""
    tour.explore(paste_a_table)
    for name, content in FILES.items():
        tour.explore(partial(Driver.open, path=saved_as(content, f"{name}.csv")))
    tour.explore(partial(Driver.open, path=TWELVE_DIGITS.path))
    tour.explore(undo_an_edit)
    tour.explore(show_an_error)

    assert tour.lost - tour.used == set()
    assert set(dialogs_defined()) - tour.dialogs == set()
    assert {page.key for page in PAGES} <= {control[1] for control in tour.used}
    commands = set(tour.app.window.menus.actions.values())
    paths = [path for path in menu_paths(tour.app.window.menuBar()) if path[-1] in commands]
    assert len(paths) == sum(bool(command.menu) for command in tour.app.window.menus.actions)
    unused = set(map(menu_name, paths)) - {control[-1] for control in tour.used}
    assert unused == set()

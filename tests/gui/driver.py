"""Using the real window as a person does, with mouse and key events."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QDialog,
    QMenuBar,
    QPushButton,
    QRadioButton,
    QTabBar,
)

from engine.base.examples import EXAMPLES
from engine.documents.opening import Request
from engine.reading.options import ReadOptions
from gui import theme
from gui.app.window import Window
from gui.pages.answer import Answer
from gui.pages.learn import TOPICS, LearnPage
from gui.pages.tabs import PAGES
from gui.widgets.pane import Pane

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, settings_folder):
        os.environ["XDG_STATE_HOME"] = str(settings_folder)
        QApplication.setOrganizationName("Limen tests")
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(
            QSettings.defaultFormat(), QSettings.Scope.UserScope, str(settings_folder)
        )
        if not QApplication.instance().styleSheet():
            QApplication.setStyle("Fusion")
            theme.apply()
        self.window = Window()
        self.store, self.documents = self.window.store, self.window.documents
        self.window.resize(1366, 740)
        self.window.show()
        QTest.qWaitForWindowActive(self.window)

    @property
    def analysis(self):
        return self.store.analysis

    @property
    def dialog(self):
        return next((one for one in self.window.findChildren(QDialog) if one.isVisible()), None)

    @property
    def answer(self):
        """The sentence that opens the page."""
        [answer] = self.panes(Answer)
        return answer.text

    @property
    def notices(self):
        return " ".join(notice.text for notice in self.store.state.notices)

    def until(self, has_happened, seconds=300):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if has_happened():
                return
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.001)

    def settle(self):
        for _ in range(2):  # painting the last change may ask for more work
            self.until(lambda: self.store.is_idle and self.window.course.store.is_idle)

    def open(self, path=None, **choices):
        self.documents.open(Request(path and Path(path), ReadOptions(**choices)))
        self.settle()

    def close(self):
        self.window.discard_and_close()
        self.window.deleteLater()
        self.until(lambda: True)

    def panes(self, kind=Pane):
        return [pane for pane in self.window.findChildren(kind) if pane.isVisible()]

    def pane(self, title):
        """By its title. One that is behind a tab is first brought forward by a click."""
        for pane in self.panes():
            if pane.title.text() == title:
                return pane
        for tabs in self.panes(QTabBar):
            for index in range(tabs.count()):
                if tabs.tabText(index) == title and tabs.isTabVisible(index):
                    self.click(tabs, tabs.tabRect(index).center())
                    return next(pane for pane in self.panes() if pane.title.text() == title)
        raise LookupError(f"no pane is called {title}")

    def use(self, page, title, text):
        """Go to a page, and click a button of one of its panes."""
        self.command(page)
        buttons = self.pane(title).findChildren(QAbstractButton)
        self.click(next(button for button in buttons if button.text().replace("&", "") == text))

    def open_class(self, index=0):
        self.pick_at(self.window.toolbar.positive, index)

    def go_back(self):
        self.click(self.window.toolbar.back)

    def calibrate(self):
        self.decide(half=1)

    def decide(self, half=0):
        self.command("Decide")
        [switch] = (tabs for tabs in self.panes(QTabBar) if tabs.objectName() == "switch")
        self.click(switch, switch.tabRect(half).center())

    def command(self, text):
        """Through a tab, the menu bar or a shortcut. A command that is greyed out is left alone."""
        tabs = self.window.tabs
        titles = [tabs.tabText(index).split()[0] for index in range(tabs.count())]
        if text in titles and tabs.isVisible():
            self.click(tabs, tabs.tabRect(titles.index(text)).center())
            return
        if example := next((one for one in EXAMPLES if one.title.startswith(text)), None):
            buttons = self.learn("examples").findChildren(QPushButton)
            self.click(buttons[EXAMPLES.index(example)])
            return
        actions = self.window.menus.actions.values()
        self.trigger(next(one for one in actions if one.text().replace("&", "").startswith(text)))

    def learn(self, topic):
        """Click the Learn tab and one of its topics, and return the view of that."""
        self.click(self.window.tabs, self.window.tabs.tabRect(len(PAGES) - 1).center())
        [page] = self.panes(LearnPage)
        self.click(page.topics, page.topics.tabRect(list(TOPICS).index(topic)).center())
        return self.panes(LearnPage)[0].stack.currentWidget()  # other words make a new page

    def trigger(self, action):
        bar = self.window.menuBar()
        self.until(lambda: True)  # so that the menus know of the last change
        path = next((path for path in menu_paths(bar) if path[-1] is action), None)
        if path and action.isEnabled():
            self.choose(bar, path)
        elif not path:
            self.window.activateWindow()
            QTest.qWaitForWindowActive(self.window)
            QTest.keySequence(self.window, action.shortcut())
        self.settle()

    def choose(self, opener, path):
        """Open the menu bar, or a button's menu, and click along a path of `menu_paths`."""
        if isinstance(opener, QMenuBar):
            QTest.mouseClick(opener, LEFT, PLAIN, opener.actionGeometry(path[0]).center())
            self._follow(path[0].menu(), path[1:])
        else:
            # A button may run an event loop for its menu, so the click returns only once it shuts.
            timer = QTimer(singleShot=True, interval=0)
            timer.timeout.connect(lambda: self._follow(opener.menu(), path))
            timer.start()
            QTest.mouseClick(opener, LEFT)
            self.until(lambda: not timer.isActive())
        self.settle()

    def _follow(self, menu, path):
        """By the items' texts, since a menu may make its items anew as it opens."""
        try:
            for text in [action.text() for action in path]:
                self.until(menu.isVisible, seconds=5)
                action = next(one for one in menu.actions() if one.text() == text)
                QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
                menu = action.menu()
            if menu:
                self.until(menu.isVisible, seconds=5)
            else:
                assert not QApplication.activePopupWidget(), f"the click missed {text}"
        finally:
            while popup := QApplication.activePopupWidget():
                popup.close()

    def click(self, widget, at=None):
        if at is None and isinstance(widget, QCheckBox | QRadioButton):
            at = QPoint(8, widget.height() // 2)  # its middle may be past the end of its text
        QTest.mouseClick(widget, LEFT, PLAIN, at or widget.rect().center())
        self.settle()

    def click_row(self, table, row):
        table.scrollTo(table.rows.index(row, 0))
        self.click(table.viewport(), table.visualRect(table.rows.index(row, 0)).center())

    def pick(self, choice, text):
        self.pick_at(choice, choice.findText(text, Qt.MatchFlag.MatchFixedString))

    def pick_at(self, choice, at):
        """Open the drop-down, and click the item in its list."""
        view, index = choice.view(), choice.model().index(at, 0)
        assert index.isValid(), "there is no such item"
        QTest.mouseClick(choice, LEFT, PLAIN, QPoint(choice.width() - 8, choice.height() // 2))
        self.until(view.isVisible, seconds=5)
        view.scrollTo(index)
        item = view.visualRect(index).center()
        QTest.mousePress(view.viewport(), LEFT, PLAIN, item)
        QTest.mouseMove(view.viewport(), item)  # a list just opened ignores a pointer that is still
        QTest.mouseRelease(view.viewport(), LEFT, PLAIN, item)
        self.settle()
        assert not QApplication.activePopupWidget(), "the click missed"

    @contextmanager
    def pointing(self, widget, point):
        """It moves away again, since the pointer would stay there for the tests that follow."""
        QTest.mouseMove(self.window.windowHandle(), widget.mapTo(self.window, point))
        self.settle()
        yield
        QTest.mouseMove(self.window.windowHandle(), QPoint(600, 2))
        self.settle()

    def add_filter(self, column, symbol, value):
        self.click(self.window.chips.add_filter)
        dialog = self.dialog
        self.pick(dialog.column, column)
        self.pick(dialog.operator, symbol)
        dialog.value.lineEdit().selectAll()
        QTest.keyClicks(dialog.value, value)
        self.click(dialog.go)

    def choose_split(self, text):
        chip = self.window.chips.split
        self.choose(chip, [next(one for one in chip.menu().actions() if one.text() == text)])

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        QTest.keyClick(QApplication.activePopupWidget() or field, Qt.Key.Key_Return)  # completions
        self.settle()

    def press(self, key, modifier=PLAIN):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        self.settle()

    def drag(self, plot, *points, modifier=PLAIN):
        """Through points given in pixels of the plotting area."""
        first, *rest = (plot.area.topLeft().toPoint() + QPoint(*map(round, at)) for at in points)
        QTest.mousePress(plot.viewport(), LEFT, modifier, first)
        for point in rest:
            QTest.mouseMove(plot.viewport(), point)
            QApplication.processEvents()
        QTest.mouseRelease(plot.viewport(), LEFT, modifier, [first, *rest][-1])
        self.settle()


def menu_paths(menu):
    """The actions that lead to each item. A submenu that fills as it opens counts as an item."""
    for action in menu.actions():
        if action.menu() and action.menu().actions():
            yield from ((action, *rest) for rest in menu_paths(action.menu()))
        elif not action.isSeparator():
            yield (action,)


def cells_of(table):
    """A sheet as it is shown: a dictionary of texts for each row."""
    model = table.rows
    return [
        {name: model.cell(model.index(row, at)).text for at, name in enumerate(model.table.headers)}
        for row in range(model.rowCount())
    ]

"""Using the real window as a person does, with mouse and key events."""

import time
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from engine.documents.opening import Request
from engine.reading.choices import Choices
from gui import theme
from gui.widgets.pane import Pane
from gui.window import Window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, settings_folder):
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
            self.until(lambda: self.store.is_settled)

    def open(self, path=None, **choices):
        self.documents.open(Request(path and Path(path), Choices(**choices)))
        self.settle()

    def close(self):
        self.window.discard_and_close()
        self.window.deleteLater()
        self.until(lambda: True)

    def panes(self, kind=Pane):
        return [pane for pane in self.window.findChildren(kind) if pane.isVisible()]

    def pane(self, title):
        return next(pane for pane in self.panes() if pane.title.text() == title)

    def command(self, text):
        actions = self.window.menus.actions.values()
        next(one for one in actions if one.text().replace("&", "").startswith(text)).trigger()
        self.settle()

    def click(self, widget, at=None):
        QTest.mouseClick(widget, LEFT, PLAIN, at or widget.rect().center())
        self.settle()

    def click_row(self, table, row):
        self.click(table.viewport(), table.visualRect(table.rows.index(row, 0)).center())

    def pick(self, choice, text):
        choice.setCurrentIndex([*map(choice.itemText, range(choice.count()))].index(text))
        choice.activated.emit(choice.currentIndex())
        self.settle()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text + "\r")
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


def cells_of(table):
    """A sheet as it is shown: a dictionary of texts for each row."""
    model = table.rows
    return [
        {
            name: model.entry(model.index(row, at)).text
            for at, name in enumerate(model.sheet.headers)
        }
        for row in range(model.rowCount())
    ]

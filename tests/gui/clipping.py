"""Finding text that the window cuts short, or pushes out of sight."""

import inspect
from unittest.mock import patch

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QScrollArea,
    QTabBar,
    QWidget,
)

from gui.widgets import text as writing
from gui.widgets.pane import Pane
from gui.widgets.row_view import RowView
from gui.widgets.table_view import ResultTableView

_ARROW = 24


def clipped_texts(window):
    """Rows of the user's own table may be cut short, since a double click shows them whole."""
    for _level in range(12):  # a new size takes a turn to pass each level of the layout
        QApplication.processEvents()
    widgets = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
    texts = [text for widget in widgets for text in _cut_by_qt(widget)]
    elided = writing.elided

    def recording(text, *room):
        shown, width = elided(text, *room)
        if shown != text and inspect.stack(0)[1].function == "write":  # not merely measured
            texts.append(text)
        return shown, width

    rows = [widget for widget in widgets if isinstance(widget, RowView)]
    with patch.object(writing, "elided", recording):
        for widget in widgets:
            if not any(view.isAncestorOf(widget) for view in rows) and not _has_parts(widget):
                widget.grab()
    return list(dict.fromkeys(texts))


def _has_parts(widget):
    return any(child.isWidgetType() and child.isVisible() for child in widget.children())


def _cut_by_qt(widget):
    width = widget.width()
    match widget:
        case QLabel() if widget.wordWrap():
            room = widget.contentsRect()
            needed = widget.fontMetrics().boundingRect(
                room, Qt.TextFlag.TextWordWrap, widget.text()
            )
            if widget.text() and needed.height() > room.height():
                yield widget.text()
        case QLabel() | QAbstractButton() if widget.text() and widget.sizeHint().width() > width:
            yield widget.text()
        case QComboBox() if not widget.isEditable():
            if widget.fontMetrics().horizontalAdvance(widget.currentText()) + _ARROW > width:
                yield widget.currentText()
        case QTabBar() if widget.sizeHint().width() > width:
            yield widget.accessibleName()
        case ResultTableView() if widget.horizontalScrollBar().maximum():
            yield f"the last columns of {widget.accessibleName()}"
        case Pane() if (
            widget.minimumSizeHint().boundedTo(widget.size()) != widget.minimumSizeHint()
        ):
            yield f"part of {widget.accessibleName()}"
        case QScrollArea() if widget.horizontalScrollBar().maximum():
            yield "the right of the page"

"""Giving one widget all the room of the splitters around it, and giving it back."""

from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget
from shiboken6 import isValid

_COVERED, _WITHDRAWN = "is_covered", "is_withdrawn"


class Filling:
    """Hides the rest, which then cost a drag nothing. Splitters remember hidden parts' sizes."""

    def __init__(self, widget: QWidget) -> None:
        self._covered = [one for one in _neighbours(widget) if _is_in_use(one)]
        for one in self._covered:
            _flag(one, _COVERED, True)

    def end(self) -> None:
        for one in filter(isValid, self._covered):  # the page may be on its way out
            _flag(one, _COVERED, False)


def withdraw(widget: QWidget, is_withdrawn: bool) -> None:
    """Hide or show a widget for a reason of its own, which outlasts any `Filling`."""
    _flag(widget, _WITHDRAWN, is_withdrawn)


def _flag(widget: QWidget, reason: str, holds: bool) -> None:
    widget.setProperty(reason, holds)
    widget.setHidden(bool(widget.property(_COVERED) or widget.property(_WITHDRAWN)))


def _is_in_use(widget: QWidget) -> bool:
    """A withdrawn pane counts, since new data may bring it back."""
    return not widget.isHidden() or bool(widget.property(_WITHDRAWN))


def _neighbours(widget: QWidget) -> list[QWidget]:
    """The other parts of every splitter between the widget and the edge of its page."""
    found: list[QWidget] = []
    while (parent := widget.parentWidget()) and not isinstance(parent, QScrollArea):
        if isinstance(parent, QSplitter):
            parts = (parent.widget(at) for at in range(parent.count()))
            found += [part for part in parts if part and part is not widget]
        widget = parent
    return found

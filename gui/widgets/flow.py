"""Small widgets side by side, on as many lines as they need."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

_GAP = 6


class Flow(QWidget):
    """A wrapping, right-aligned row of widgets. Call `arrange` after any change to them."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: list[QWidget] = []

    @property
    def width_of_one_line(self) -> int:
        return _length(self._shown)

    def arrange(self, widgets: list[QWidget]) -> None:
        """Lay out `widgets`, which must be its children, in reading order."""
        self._shown = [widget for widget in widgets if not widget.isHidden()]
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        lines: list[list[QWidget]] = []
        for widget in self._shown:
            if lines and _length([*lines[-1], widget]) <= self.width():
                lines[-1].append(widget)
            else:
                lines.append([widget])
        height = max((widget.sizeHint().height() for widget in self._shown), default=0)
        for number, line in enumerate(lines):
            left = max(0, self.width() - _length(line))
            for widget in line:
                width = min(widget.sizeHint().width(), self.width())
                widget.setGeometry(left, number * (height + _GAP), width, height)
                left += width + _GAP
        self.setFixedHeight(max(0, len(lines) * (height + _GAP) - _GAP))


def _length(line: list[QWidget]) -> int:
    return max(0, sum(widget.sizeHint().width() + _GAP for widget in line) - _GAP)

"""One cell of a 2x2 table: a coloured count that can be pressed to see its rows."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from engine.base.translation import N_, _

from .. import theme
from .text import CENTRE, write

_SHORT: dict[str | None, str] = {"numerator and denominator": N_("in both")}


class CellButton(QAbstractButton):
    def __init__(self, name: str, ink: str, pressed: Callable[[], None], meaning: str = "") -> None:
        super().__init__()
        self.name, self.ink, self.meaning = name, ink, meaning
        self.tint = 0.17
        """The opacity of its fill."""
        self.role: str | None = None
        self.is_selected = self.is_numerator = False
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(theme.scaled(70), theme.scaled(58 if meaning else 44))
        self.value = ""
        self.clicked.connect(lambda: pressed())

    def show_value(
        self, value: str, is_selected: bool, role: str | None = None, is_numerator: bool = False
    ) -> None:
        """Show a count or a share.

        `role` is the cell's part in the metric under the pointer. It is empty if the cell has no
        part, and `None` if no metric is pointed at.
        """
        if (value, is_selected, role) != (self.value, self.is_selected, self.role):
            self.value, self.is_selected = value, is_selected
            self.role, self.is_numerator = role, is_numerator
            self.setAccessibleName(
                _("{cell} {meaning}: {metric}", cell=self.name, meaning=self.meaning, metric=value)
            )
            self.update()

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_faded = self.role == ""
            opacity = 0.45 if self.is_numerator else self.tint
            if is_faded:
                opacity = 0.05
            if self.underMouse():
                opacity += 0.08
            painter.setBrush(theme.color(self.ink, opacity))
            painter.setPen(Qt.PenStyle.NoPen)
            if self.role:
                painter.setPen(QPen(theme.color("text"), 2))
            elif self.is_selected or self.hasFocus():
                style = Qt.PenStyle.SolidLine if self.is_selected else Qt.PenStyle.DotLine
                painter.setPen(QPen(theme.color(self.ink), 2, style))
            painter.drawRoundedRect(rect, 6, 6)
            scale = theme.magnification()
            width, height = rect.width() / scale, rect.height() / scale
            growth = max(1, min(width / 220, height / 130))  # when the pane fills the window
            size = min(
                round(growth * (26 if height > 84 else 20)),
                int(1.45 * width / len(self.value or "0")),
            )
            lines = [
                (self.name, "text", round(11 * growth), True),
                (self.value, "text", size, True),
            ]
            if self.meaning:
                ink = "text" if self.role else "muted"
                meaning = _(self.role) if self.role else self.meaning
                if QFontMetrics(theme.font(10)).horizontalAdvance(meaning) > rect.width() - 2:
                    meaning = _(_SHORT[self.role]) if self.role in _SHORT else meaning
                    meaning = meaning.partition(" · ")[0]  # one whole name, not one and a half
                lines += [(meaning, ink, round(10 * growth), False)]
            pitches = [theme.scaled(round(line[2] + 5 * growth)) for line in lines]
            y = rect.center().y() - sum(pitches) / 2
            for (text, ink, pixels, is_bold), pitch in zip(lines, pitches, strict=True):
                line = QRectF(rect.left() + 1, y, rect.width() - 2, pitch)
                write(painter, line, text, "faint" if is_faded else ink, CENTRE, pixels, is_bold)
                y += pitch

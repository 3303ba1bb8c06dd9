"""The symbols on buttons. They are drawn, since many fonts lack them."""

from functools import cache

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QToolButton

from .. import theme

_STROKES: dict[str, list[list[tuple[float, float]]]] = {
    "⋯": [[(-4.5, 0)], [(0, 0)], [(4.5, 0)]],
    "⤢": [[(-4, 4), (4, -4)], [(0, -4), (4, -4), (4, 0)], [(0, 4), (-4, 4), (-4, 0)]],
    "✕": [[(-3.2, -3.2), (3.2, 3.2)], [(-3.2, 3.2), (3.2, -3.2)]],
    "▾": [[(-3.5, -1.5), (0, 2), (3.5, -1.5)]],
    "✓": [[(-3.5, 0.3), (-1, 2.8), (3.5, -2.5)]],
}
"""The polylines of each symbol, in pixels from its centre. A lone point is a dot."""
_ROOM = "\N{NO-BREAK SPACE}" * 3
_BADGE, _BADGE_DETAIL = 16, 4


def paint_symbol(painter: QPainter, symbol: str, ink: QColor, width: float = 1.3) -> None:
    """Paint a symbol around the painter's origin."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for stroke in _STROKES[symbol]:
        points = [QPointF(*point) for point in stroke]
        if len(points) == 1:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawEllipse(points[0], 1.2, 1.2)
        else:
            ends = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
            painter.setPen(QPen(ink, width, Qt.PenStyle.SolidLine, *ends))
            painter.drawPolyline(points)


class SymbolButton(QToolButton):
    """A button that draws the last character of its text, if that is one of the symbols."""

    symbol = ""

    def setText(self, text: str) -> None:
        self.symbol = text[-1] if text[-1:] in _STROKES else ""
        super().setText(text[:-1] + _ROOM if self.symbol else text)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.symbol:
            return
        words = self.fontMetrics().size(
            Qt.TextFlag.TextShowMnemonic, self.text().removesuffix(_ROOM)
        )
        ink = "warning" if self.objectName() == "chip" else "muted"
        with QPainter(self) as painter:
            painter.translate((self.width() + words.width()) / 2, self.height() / 2)
            painter.scale(theme.magnification(), theme.magnification())
            paint_symbol(painter, self.symbol, theme.color(ink if self.isEnabled() else "faint"))


@cache
def progress_badge(is_done: bool) -> QIcon:
    """Return an icon of a tick or an empty ring, in colours that suit both themes."""
    pixmap = QPixmap(QSize(_BADGE, _BADGE) * _BADGE_DETAIL)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(_BADGE_DETAIL, _BADGE_DETAIL)
        painter.translate(_BADGE / 2, _BADGE / 2)
        painter.setPen(QColor(theme.TICKED if is_done else "#848ea0"))
        if is_done:
            painter.setBrush(QColor(theme.TICKED))
        painter.drawEllipse(QPointF(), 7, 7)
        if is_done:
            paint_symbol(painter, "✓", QColor("white"), 1.8)
    return QIcon(pixmap)

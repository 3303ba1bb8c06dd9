"""Formulas with built-up fractions, all in one size of text: the largest that fits."""

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from engine.sections.threshold.formulas import Formula, Term

from .. import theme
from ..widgets.basics import CENTRE, LEFT, write

# Lengths are in ems: multiples of the size of the text.
_LINE, _EQUALS, _MARGIN, _HEIGHT = 1.2, 1.5, 0.4, 4.0
_LARGEST = 44


def _width(term: Term, is_bold: bool = False) -> float:
    return max(map(QFontMetricsF(theme.unscaled_font(100, is_bold)).horizontalAdvance, term)) / 100


class FormulaButton(QAbstractButton):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.formula, self.pixels = Formula("", "", ()), 13
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def paintEvent(self, event: QPaintEvent) -> None:
        em, formula = self.pixels, self.formula
        x, top = _MARGIN * em, (self.height() - 3 * _LINE * em) / 2
        with QPainter(self) as painter:
            if self.isChecked() or self.hasFocus():
                painter.fillRect(self.rect(), theme.color("accent", 0.12))
            title, size = QRectF(x, top, self.width() - x, _LINE * em), em / theme.magnification()
            used = write(painter, title, formula.name, "accent", LEFT, int(0.9 * size), True)
            title.setLeft(x + used + em / 2)
            write(painter, title, formula.also, "muted", LEFT, int(0.7 * size))
            middle = top + 2 * _LINE * em
            painter.setPen(theme.color("text"))
            for index, term in enumerate(formula.terms):
                is_result = 0 < index == len(formula.terms) - 1
                painter.setFont(theme.unscaled_font(em))
                if index:
                    painter.drawText(QRectF(x, middle - em, _EQUALS * em, 2 * em), CENTRE, "=")
                    x += _EQUALS * em
                painter.setFont(theme.unscaled_font(em, is_result))
                width, height = _width(term, is_result) * em, _LINE * em
                for row, line in enumerate(term):
                    y = middle + (row - len(term) / 2) * height
                    painter.drawText(QRectF(x - em, y, width + 2 * em, height), CENTRE, line)
                if len(term) > 1:
                    painter.fillRect(QRectF(x, middle, width, ceil(em / 20)), theme.color("text"))
                x += width


class Board(QWidget):
    """A formula for each key, in as many columns as make the text largest."""

    def __init__(self, keys: Sequence[str]) -> None:
        super().__init__()
        self.buttons = {key: FormulaButton(self) for key in keys}
        self.setMinimumSize(360, 24 * len(keys))

    def show_formulas(self, formulas: Sequence[Formula]) -> None:
        for button, formula in zip(self.buttons.values(), formulas, strict=True):
            button.formula = formula
            button.setAccessibleName(str(formula))
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        buttons = self.buttons.values()
        widest = max(
            sum(_width(term) + _EQUALS for term in button.formula.terms) for button in buttons
        )

        def pixels(columns: int) -> float:
            rows = ceil(len(buttons) / columns)
            return min(self.width() / columns / max(widest, 16), self.height() / rows / _HEIGHT)

        columns = max((1, 2, 3), key=pixels)
        width, height = self.width() // columns, self.height() // ceil(len(buttons) / columns)
        for index, button in enumerate(buttons):
            button.pixels = max(4, min(int(pixels(columns)), _LARGEST))
            button.setGeometry(index % columns * width, index // columns * height, width, height)
        self.update()

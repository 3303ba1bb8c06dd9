"""Formulas with built-up fractions, all in one size of text: the largest that fits."""

from collections.abc import Sequence
from itertools import product
from math import ceil

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from engine.sections.threshold.formulas import Formula, Term

from .. import theme
from ..widgets.text import CENTRE, LEFT, write

# Lengths are in ems: multiples of the size of the text.
_LINE, _EQUALS, _MARGIN = 1.2, 1.5, 0.4
_LARGEST = 44


def _width(term: Term, is_bold: bool = False) -> float:
    return max(map(QFontMetricsF(theme.unscaled_font(100, is_bold)).horizontalAdvance, term)) / 100


def _terms(formula: Formula, has_title: bool) -> tuple[Term, ...]:
    """Return the sides of the equation. Its name is the first, if there is no room for a title."""
    return formula.terms if has_title else ((formula.name,), *formula.terms)


class FormulaButton(QAbstractButton):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.formula, self.pixels, self.has_title = Formula("", "", ()), 13, True
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def paintEvent(self, event: QPaintEvent) -> None:
        em, formula, terms = self.pixels, self.formula, _terms(self.formula, self.has_title)
        x, height = _MARGIN * em, _LINE * em
        middle = (self.height() + self.has_title * height) / 2
        with QPainter(self) as painter:
            if self.isChecked() or self.hasFocus():
                painter.fillRect(self.rect(), theme.color("accent", 0.12))
            if self.has_title:
                title = QRectF(x, middle - 2 * height, self.width() - x, height)
                size = em / theme.magnification()
                used = write(painter, title, formula.name, "accent", LEFT, int(0.9 * size), True)
                title.setLeft(x + used + em / 2)
                write(painter, title, formula.also, "muted", LEFT, int(0.7 * size))
            for index, term in enumerate(terms):
                is_result = 0 < index == len(terms) - 1 and len(term) == 1
                painter.setPen(theme.color("text" if index or self.has_title else "accent"))
                painter.setFont(theme.unscaled_font(em))
                if index:
                    painter.drawText(QRectF(x, middle - em, _EQUALS * em, 2 * em), CENTRE, "=")
                    x += _EQUALS * em
                painter.setFont(theme.unscaled_font(em, is_result))
                width = _width(term, is_result) * em
                for row, line in enumerate(term):
                    y = middle + (row - len(term) / 2) * height
                    painter.drawText(QRectF(x - em, y, width + 2 * em, height), CENTRE, line)
                if len(term) > 1:
                    painter.fillRect(QRectF(x, middle, width, ceil(em / 20)), theme.color("text"))
                x += width


class Board(QWidget):
    """A formula for each key, in whichever columns and style make the text largest."""

    def __init__(self, keys: Sequence[str]) -> None:
        super().__init__()
        self.buttons = {key: FormulaButton(self) for key in keys}
        self.setMinimumSize(360, 24 * len(keys))

    def show_formulas(self, formulas: Sequence[Formula]) -> None:
        for button, formula in zip(self.buttons.values(), formulas, strict=True):
            button.formula = formula
            button.setAccessibleName(str(formula))
            button.setToolTip(formula.also)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        buttons = self.buttons.values()

        def pixels(columns: int, has_title: bool) -> float:
            equations = (_terms(button.formula, has_title) for button in buttons)
            width = max(16, *(sum(_width(term) + _EQUALS for term in terms) for terms in equations))
            height = ceil(len(buttons) / columns) * (2.4 + has_title) * _LINE
            return min(self.width() / columns / width, self.height() / height)

        # Titles give the other names too, which is worth somewhat smaller text.
        columns, has_title = max(
            product((1, 2, 3), (True, False)),
            key=lambda style: pixels(*style) * (1.15 if style[1] else 1),
        )
        size = max(4, min(int(pixels(columns, has_title)), _LARGEST))
        width, height = self.width() // columns, self.height() // ceil(len(buttons) / columns)
        for index, button in enumerate(buttons):
            button.pixels, button.has_title = size, has_title
            button.setGeometry(index % columns * width, index // columns * height, width, height)
        self.update()

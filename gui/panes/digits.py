"""The images behind the rows: all of them to browse, and one as the numbers that a model sees."""

from PySide6.QtWidgets import QFrame, QScrollArea

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import _, ngettext
from engine.sections.digits.section import DigitsSection

from ..state.store import Store
from ..widgets.basics import Caption, down
from ..widgets.digit_views import DigitGrid, NumberGrid
from ..widgets.pane import Pane


class DigitGridPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("The digits"))
        self.about = Caption("", "muted", pixels=12)
        self.header.addWidget(self.about, 1)
        self.grid = DigitGrid()
        self.grid.picked.connect(lambda row: store.update(picked_row=row))
        self.fill(down(self.grid))

    def draw(self, analysis: Analysis) -> None:
        images = len(DigitsSection(analysis, self.store.results).digits().rows)
        text = ngettext(
            "{n} image", "{n} images. Click one to look at it.", images, n=display.count(images)
        )
        self.about.set_text(text)

    def mark(self, analysis: Analysis) -> None:
        digits = DigitsSection(analysis, self.store.results).digits()
        self.grid.show_digits(digits, digits.shown(self.store.state.picked_row))

    def forget(self) -> None:
        self.about.set_text("")
        self.grid.show_digits(None)


class DigitNumbersPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("One digit as 784 numbers"))
        self.about = Caption("", "muted", pixels=12)
        self.header.addWidget(self.about, 1)
        self.numbers = NumberGrid()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName(self.numbers.accessibleName())
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(self.numbers)
        self.numbers.setAutoFillBackground(False)
        scroller.viewport().setAutoFillBackground(False)
        self.fill(down(scroller))

    def inputs(self, analysis: Analysis) -> object:
        return analysis.model, self.store.state.picked_row

    def draw(self, analysis: Analysis) -> None:
        digits = DigitsSection(analysis, self.store.results).digits()
        row = digits.shown(self.store.state.picked_row)
        self.numbers.show_image(*digits.images([row]))
        self.about.set_text(_("28 × 28 pixels, from 0 (blank) to 255 (ink)"))

    def forget(self) -> None:
        self.about.set_text("")

"""How a page opens: with its answer in one sentence, or with what it needs in order to give one."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.base.errors import Problem
from engine.base.translation import _

from .. import theme
from ..state.store import Store
from ..widgets.arrangements import Build, Test, one_of
from ..widgets.controls import button
from ..widgets.layouts import across, down
from ..widgets.text import CENTRE, LEFT, label, make_opaque

Sentence = Callable[[Store], str]
"""It may raise `Problem`, such as `Pending`, whose message is then shown in its place."""
_PIXELS, _MARGIN = 15, 3
_WRAPPED = int(LEFT | Qt.TextFlag.TextWordWrap)


class Answer(QWidget):
    """A sentence that follows the store. It never gives a line back, so a drag moves no pane."""

    def __init__(self, store: Store, sentence: Sentence) -> None:
        super().__init__()
        self._store, self._sentence = store, sentence
        self.text, self._ink = "", "text"
        self._metrics = QFontMetrics(theme.font(_PIXELS))
        make_opaque(self)
        self._fit()
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        state = self._store.state
        if not (self.isVisible() and (state.analysis or state.question)):
            return
        try:
            text, self._ink = self._sentence(self._store), "text"
        except Problem as problem:
            text, self._ink = str(problem), "muted"
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self._fit(self.height())
            self.update()

    @property
    def _room(self) -> QRect:
        return self.rect().adjusted(_MARGIN, 0, 0, 0)

    def _fit(self, least: int = 0) -> None:
        height = self._metrics.height()
        if self._metrics.horizontalAdvance(self.text) > self._room.width():
            height = self._metrics.boundingRect(self._room, _WRAPPED, self.text).height()
        self.setFixedHeight(max(least, height + 2 * _MARGIN))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.color("page"))
            painter.setFont(theme.font(_PIXELS))
            painter.setPen(theme.color(self._ink))
            painter.drawText(self._room, _WRAPPED, self.text)


def answered(sentence: Sentence, panes: Build, control: Build | None = None) -> Build:
    """Lay out panes under their answer. Any `control` stands at the end of the answer's line."""

    def build(store: Store) -> QWidget:
        page = QWidget()
        line = across((Answer(store, sentence), 1), *([control(store)] if control else []))
        page.setLayout(down(line, (panes(store), 1), spacing=4))
        return page

    return build


class Case(NamedTuple):
    """One kind of data, and what a page says and shows for it."""

    suits: Test
    sentence: Sentence | None
    panes: Build


def by_case(*cases: Case, control: Build | None = None) -> Build:
    """Lay out the first case that suits the analysis."""

    def sentence(store: Store) -> str:
        case = next(case for case in cases if case.suits(store.analysis))
        return case.sentence(store) if case.sentence else ""

    return answered(sentence, one_of(*((case.suits, case.panes) for case in cases)), control)


def needs(text: str, *actions: tuple[str, Callable[[], object]]) -> Build:
    """Say what the data lacks, with a button for each way to supply it. Texts are `N_`-marked."""

    def build(_store: Store) -> QWidget:
        notice, sentence = QWidget(), label(_(text), wraps=True, pixels=_PIXELS)
        sentence.setAlignment(CENTRE)
        buttons = across(None, *(button(_(title), act) for title, act in actions), None)
        notice.setLayout(down(None, sentence, buttons, None, spacing=14))
        notice.setContentsMargins(theme.scaled(120), 0, theme.scaled(120), 0)
        return notice

    return build

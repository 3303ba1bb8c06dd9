"""What every pane is."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QStackedWidget, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.base.errors import Problem
from engine.base.translation import _

from .. import theme
from ..state.store import Store
from .basics import CENTRE, across, down, label, quiet_button
from .filling import Filling, withdraw


def require_rows(analysis: Analysis) -> None:
    """For a pane about the model on show, which a filter may have left with nothing."""
    if not len(analysis.sample):
        raise Problem(_("{model} scored none of these rows.", model=analysis.name))


class Pane(QFrame):
    """A titled card that follows the store while it is visible.

    `draw` runs when `inputs` change, and `mark` after every change. Any of the three may raise
    `Problem`, whose message then takes the place of the pane's body.
    """

    def __init__(self, store: Store, title: str) -> None:
        super().__init__()
        self.store = store
        self.setObjectName("pane")
        self.setAccessibleName(title)
        self.title = label(title)
        self.title.setFont(theme.font(13, is_bold=True))
        self.header = across(self.title)
        self.reason = label("", "muted", wraps=True)
        self.reason.setAlignment(CENTRE)
        self.body = QWidget()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.body)
        self._stack.addWidget(self.reason)
        self._filling: Filling | None = None
        self.enlarge = quiet_button("", self.toggle_filling)
        self.enlarge.setProperty("narrow", True)
        self.enlarge.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._escape = QShortcut(Qt.Key.Key_Escape, self)
        self._escape.activated.connect(self.toggle_filling)
        self._show_filling()
        top = across(self.header, self.enlarge, spacing=2)
        top.setStretch(0, 1)
        self.column = down(top, (self._stack, 1), spacing=3)
        self.column.setContentsMargins(10, 6, 10, 6)
        self.setLayout(self.column)
        self._drawn: tuple[Evaluation, object] | None = None
        self._is_withdrawn = False
        store.changed.connect(self.refresh)

    def fill(self, layout: QLayout) -> None:
        self.body.setLayout(layout)

    @property
    def fills_window(self) -> bool:
        return self._filling is not None

    def toggle_filling(self) -> None:
        """Take all the room of the page, or give it back."""
        filling, self._filling = self._filling, None
        if filling:
            filling.end()
        else:
            self._filling = Filling(self)
        self._show_filling()

    def _show_filling(self) -> None:
        hint = _("Show the other panes again") if self.fills_window else _("Fill the window")
        self.enlarge.setText(_("Back (Esc)") if self.fills_window else "⤢")
        self.enlarge.setToolTip(hint)
        self.enlarge.setAccessibleName(hint)
        self._escape.setEnabled(self.fills_window)

    def is_wanted(self, analysis: Analysis) -> bool:
        """A pane that the data cannot feed gives up its room."""
        return True

    def inputs(self, analysis: Analysis) -> object:
        """What `draw` depends on, besides the evaluation."""
        return analysis.model, analysis.conditions

    def draw(self, analysis: Analysis) -> None:
        """Build what no threshold changes."""

    def mark(self, analysis: Analysis) -> None:
        """Follow the threshold. This runs in every frame of a drag."""

    def forget(self) -> None:
        """Let go of the data, so that a hidden pane keeps no old file in memory."""

    def refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        if self._is_withdrawn == self.is_wanted(analysis):
            self._is_withdrawn = not self._is_withdrawn
            withdraw(self, self._is_withdrawn)
        if not self.isVisible():
            if self._drawn and self._drawn[0] is not analysis.evaluation:
                self._drawn = None
                self.forget()
            return
        try:
            wanted = analysis.evaluation, self.inputs(analysis)
            if wanted != self._drawn:
                self.draw(analysis)
                self._drawn = wanted
            self.mark(analysis)
            self._stack.setCurrentWidget(self.body)
        except Problem as problem:
            self._drawn = None
            self.forget()
            self.reason.setText(str(problem))
            self._stack.setCurrentWidget(self.reason)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.fills_window and not event.spontaneous():  # not when the window is minimised
            self.toggle_filling()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        is_on_header = event.position().y() <= self.header.geometry().bottom()
        if is_on_header and event.button() == Qt.MouseButton.LeftButton:
            self.toggle_filling()

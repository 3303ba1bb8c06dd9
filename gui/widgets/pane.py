"""The base class of panes, the titled cards that make up a page."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHideEvent, QMouseEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSplitter, QStackedWidget, QWidget
from shiboken6 import isValid

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.base.errors import Problem
from engine.base.translation import _

from .. import theme
from ..state.store import Store
from .controls import flat_button
from .layouts import NO_LIMIT, across, down
from .table_view import ResultTableView
from .text import CENTRE, label

COVERED, UNWANTED, BEHIND = _REASONS = "is_covered", "is_unwanted", "is_behind"
"""Qt properties for the reasons to hide a widget: another pane fills the window, the data has no
use for it, or another pane is in front of it among tabs."""


def require_rows(analysis: Analysis) -> None:
    """Raise `Problem` if the filters leave no row that the selected model scored."""
    if not len(analysis.sample):
        raise Problem(analysis.sample.why_empty)


class Pane(QFrame):
    """A titled card that follows the store while it is visible.

    `draw` runs when `inputs` change, and `mark` after every change. Any of the three may raise
    `Problem`, such as `Pending`, whose message then takes the place of the pane's body.
    """

    def __init__(self, store: Store, title: str) -> None:
        super().__init__()
        self.store = store
        self.setObjectName("pane")
        self.setAccessibleName(title)
        self.title = label(title, pixels=13, is_bold=True)
        self.header = across(self.title)
        self.reason = label("", "muted", wraps=True)
        self.reason.setAlignment(CENTRE)
        self.body = QWidget()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.body)
        self._stack.addWidget(self.reason)
        self.is_maximised = False
        self._covered: list[QWidget] = []
        self._max_height = NO_LIMIT
        self.enlarge = flat_button("", self.toggle_maximised)
        self.enlarge.setProperty("narrow", True)
        self.enlarge.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._escape = QShortcut(Qt.Key.Key_Escape, self)
        self._escape.activated.connect(self.toggle_maximised)
        self._show_maximised()
        top = across((self.header, 1), self.enlarge, spacing=2)
        self.column = down(top, (self._stack, 1), spacing=3)
        self.column.setContentsMargins(10, 6, 10, 6)
        self.setLayout(self.column)
        self._drawn: tuple[Evaluation, object] | None = None
        self._was_wanted = True
        store.changed.connect(self.refresh)

    def fill(self, layout: QLayout) -> None:
        self.body.setLayout(layout)

    def put_by_title(self, widget: QWidget, index: int, fits: bool) -> None:
        """Put a widget at `index` in the header if it fits there, and otherwise under that."""
        old, new = (self.column, self.header) if fits else (self.header, self.column)
        if new.indexOf(widget) < 0:
            old.removeWidget(widget)
            new.insertWidget(index if fits else 1, widget, 100 if fits else 0)

    def toggle_maximised(self) -> None:
        """Take the whole page, or give it back.

        The other panes are hidden, so they cost a drag nothing. Splitters remember their sizes.
        """
        self.is_maximised = not self.is_maximised
        if self.is_maximised:  # an unwanted pane is covered too, since new data may bring it back
            self._covered = [
                part for part in _neighbours(self) if not part.isHidden() or part.property(UNWANTED)
            ]
        for widget in filter(isValid, self._covered):  # the page may be on its way out
            hide_while(widget, COVERED, self.is_maximised)
        self.limit_height(self._max_height)
        self._show_maximised()

    def limit_height(self, pixels: int) -> None:
        """Set a maximum height, which is lifted while the pane fills the window."""
        self._max_height = pixels
        self.setMaximumHeight(NO_LIMIT if self.is_maximised else pixels)

    def _show_maximised(self) -> None:
        hint = _("Show the other panes again") if self.is_maximised else _("Fill the window")
        self.enlarge.setText(_("Back (Esc)") if self.is_maximised else "⤢")
        self.enlarge.setToolTip(hint)
        self.enlarge.setAccessibleName(hint)
        self._escape.setEnabled(self.is_maximised)

    def offer_to_resume(self) -> None:
        """Add a button to the header, which is seen only after long work was cancelled."""
        results = self.store.results
        resume = flat_button(_("Stopped: resume"), results.resume, _("Work out what is missing"))
        self.header.addWidget(resume)
        resume.hide()
        results.stopped_changed.connect(resume.setVisible)

    def is_wanted(self, analysis: Analysis) -> bool:
        """Whether the pane applies to this analysis. If not, it is hidden and gives up its room."""
        return True

    def subject(self) -> object:
        """Return what the user asked the pane to show. Among tabs, a new one brings it forward."""
        return None

    def inputs(self, analysis: Analysis) -> object:
        """Return what `draw` depends on, besides the evaluation."""
        return analysis.model, analysis.conditions

    def draw(self, analysis: Analysis) -> None:
        """Build whatever does not depend on the threshold."""

    def mark(self, analysis: Analysis) -> None:
        """Update whatever depends on the threshold. This runs in every frame of a drag."""

    def forget(self) -> None:
        """Let go of the data, so that a hidden pane keeps no old file in memory."""

    def refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        if (is_wanted := self.is_wanted(analysis)) != self._was_wanted:
            self._was_wanted = is_wanted
            hide_while(self, UNWANTED, not is_wanted)
        if not self.isVisible():
            if self._drawn and self._drawn[0] is not analysis.evaluation:
                self._drawn = None
                self.forget()
            return
        try:
            inputs = analysis.evaluation, self.inputs(analysis)
            if inputs != self._drawn:
                self.draw(analysis)
                self._drawn = inputs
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
        if self.is_maximised and not event.spontaneous():  # not when the window is minimised
            self.toggle_maximised()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        is_on_header = event.position().y() <= self.header.geometry().bottom()
        if is_on_header and event.button() == Qt.MouseButton.LeftButton:
            self.toggle_maximised()


def hide_while(widget: QWidget, reason: str, applies: bool) -> None:
    widget.setProperty(reason, applies)
    widget.setHidden(any(map(widget.property, _REASONS)))


def _neighbours(widget: QWidget) -> Iterator[QWidget]:
    """Yield the other parts of every splitter between a widget and the edge of its page."""
    while (parent := widget.parentWidget()) and not isinstance(parent, QScrollArea):
        if isinstance(parent, QSplitter):
            parts = map(parent.widget, range(parent.count()))
            yield from (part for part in parts if part and part is not widget)
        widget = parent


class FittedPane(Pane):
    """A pane that is no taller than its table needs."""

    def fit_to(self, table: ResultTableView | None, others: int = 0) -> None:
        """Limit the height to the table's, plus `others` pixels. `None` lifts the limit."""
        margins = self.header.sizeHint().height() + theme.scaled(20)
        self.limit_height(table.full_height + others + margins if table else NO_LIMIT)


class FormPane(Pane):
    """A pane that is as tall as its controls. The last pane of its column takes up the slack."""

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and not self.is_maximised:
            self._fit()
        return is_handled

    def _fit(self) -> None:
        column = self.parentWidget()
        if isinstance(column, QSplitter) and self.isVisible():
            sizes, index = column.sizes(), column.indexOf(self)
            if spare := sizes[index] - self.minimumSizeHint().height():
                sizes[index] -= spare
                sizes[-1] += spare
                column.setSizes(sizes)

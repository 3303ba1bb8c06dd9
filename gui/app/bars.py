"""The strips around the page: notices, and the status of long work."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QWidget

from engine.base import display
from engine.base.translation import N_, _
from engine.dataset.dataset import Task

from .. import theme
from ..state.store import Notice, State, Store
from ..widgets.basics import Caption, across, button, down, flat_button, label

_HINT = N_(
    "Drag in a plot to move the threshold · ← → step · wheel zooms · Shift-drag selects scores"
)
_HINTS_WITHOUT_THRESHOLD = {
    Task.MULTICLASS: N_("Open a class to see its matrix, curves and rows"),
    Task.MULTILABEL: N_("Open a label to see its matrix, curves and rows"),
}


class Notices(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._rows: dict[Notice, QWidget] = {}
        self._column = down(spacing=4)
        self.setLayout(self._column)
        self.hide()
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        notices = self.store.state.notices
        for gone in [notice for notice in self._rows if notice not in notices]:
            self._rows[gone].hide()
            self._rows.pop(gone).deleteLater()
        for new in (notice for notice in notices if notice not in self._rows):
            self._rows[new] = self._row(new)
            self._column.insertWidget(0, self._rows[new])
        self.setVisible(bool(notices))

    def _row(self, notice: Notice) -> QWidget:
        row = QFrame()
        row.setObjectName("notice")
        row.setProperty("kind", notice.kind)
        actions = [button(*action) for action in (notice.action, notice.other_action) if action]
        close = flat_button("✕", partial(self.store.dismiss, notice.kind), _("Dismiss"))
        layout = across((label(display.shorten(notice.text, 700), wraps=True), 1), *actions, close)
        layout.setContentsMargins(10, 3, 4, 3)
        row.setLayout(layout)
        return row


def is_first_launch() -> bool:
    return not QSettings().contains("welcomed")


class Welcome(QFrame):
    """The two ways to begin. Once it has been seen, no later launch shows it."""

    def __init__(
        self, learn: Callable[[], None], open_file: Callable[[], None], dismiss: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setObjectName("notice")
        text = _("New to judging classifiers? The lesson takes you through it, step by step.")
        self.learn = button(_("Start the lesson"), learn)
        self.open_file = button(_("Open a file…"), open_file)
        self.dismiss = flat_button("✕", dismiss, _("Dismiss"))
        layout = across((label(text, wraps=True), 1), self.learn, self.open_file, self.dismiss)
        layout.setContentsMargins(10, 3, 4, 3)
        self.setLayout(layout)

    def showEvent(self, event: QShowEvent) -> None:
        QSettings().setValue("welcomed", True)


class StatusBar(QStatusBar):
    def __init__(self, store: Store) -> None:
        super().__init__(sizeGripEnabled=False)
        self.store = store
        self.hint, self.doing = Caption("", "muted", pixels=12), label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(160, 10)
        self.bar.setAccessibleName(_("Progress"))
        self.cancel = flat_button(_("Cancel"), store.jobs.cancel_announced, _("Stop this (Esc)"))
        self.busy = QWidget()
        self.busy.setLayout(across(self.doing, self.bar, self.cancel))
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.busy)
        self.busy.hide()
        self.setFixedHeight(theme.scaled(26))
        self.setContentsMargins(6, 0, 6, 0)
        # Polled, so that work shorter than a tick never makes the bar flash.
        self._ticks = QTimer(self, interval=100)
        self._ticks.timeout.connect(self._show_progress)
        store.jobs.changed.connect(self._watch)

    def show_hint(self, state: State) -> None:
        usual = state.analysis and _HINTS_WITHOUT_THRESHOLD.get(state.analysis.task)
        hint = state.hint or usual or _HINT
        self.hint.set_text(state.status or _(hint))

    def _watch(self) -> None:
        if self.store.jobs.progress is None:
            self._ticks.stop()
            self.busy.hide()
        elif not self._ticks.isActive():
            self._ticks.start()

    def _show_progress(self) -> None:
        if progress := self.store.jobs.progress:
            doing, share = progress
            self.doing.setText(display.shorten(doing, 70))
            self.bar.setRange(0, 0 if share is None else 100)
            self.bar.setValue(round(100 * (share or 0)))
            self.busy.show()

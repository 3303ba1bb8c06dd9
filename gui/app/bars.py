"""The strips around the page: notices, and the status of long work."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QWidget

from engine.base import display
from engine.base.translation import N_, _

from .. import theme
from ..state.state import Notice, State
from ..state.store import Store
from ..widgets.controls import button, flat_button
from ..widgets.layouts import across, card, down
from ..widgets.text import Caption, label

_WIDEST_NOTICE, _KEPT_CLEAR = 900, 310
_HINT = N_(
    "Drag in a plot to move the threshold · ← → step · wheel zooms · Shift-drag selects scores"
)


class Notices(QWidget):
    """Messages that float over the status bar, so that nothing moves when one appears.

    They keep clear of its left end, where Cancel is, and of the lesson's buttons above that.
    """

    def __init__(self, window: QWidget, *stores: Store) -> None:
        super().__init__(window)
        self._stores = stores
        self._shown: list[tuple[Store, Notice]] = []
        self._column = down(spacing=4)
        self.setLayout(self._column)
        self.hide()
        for store in stores:
            store.changed.connect(self._refresh)

    def place(self) -> None:
        room = self.window().rect().adjusted(0, 0, -7, -1)
        width = room.width() - max(theme.scaled(_KEPT_CLEAR), round(0.28 * room.width()))
        width = min(max(width, room.width() // 2), theme.scaled(_WIDEST_NOTICE))
        self.resize(width, self._column.heightForWidth(width))
        self.move(room.right() - width, room.bottom() - self.height())
        self.raise_()

    def _refresh(self) -> None:
        notices = [(store, notice) for store in self._stores for notice in store.state.notices]
        if notices == self._shown:
            return
        self._shown = notices
        for old in self.findChildren(QFrame, "notice"):
            old.hide()
            old.deleteLater()
        for store, notice in notices:
            self._column.addWidget(row := self._row(store, notice))
            row.show()
        self.setVisible(bool(notices))
        self.place()

    def _row(self, store: Store, notice: Notice) -> QWidget:
        actions = [button(*action) for action in (notice.action, notice.other_action) if action]
        close = flat_button("✕", partial(store.dismiss, notice.kind), _("Dismiss"))
        layout = across((label(display.shorten(notice.text, 700), wraps=True), 1), *actions, close)
        row = card(layout, "notice", 12, 2, 6, 2)
        row.setProperty("kind", notice.kind)
        return row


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
        self.busy.setLayout(across(self.cancel, self.bar, self.doing))
        self.addWidget(self.busy)
        self.addWidget(self.hint, 1)
        self.busy.hide()
        self.setFixedHeight(theme.scaled(26))
        self.setContentsMargins(6, 0, 6, 0)
        # Polled, so that work shorter than a tick never makes the bar flash.
        self._ticks = QTimer(self, interval=100)
        self._ticks.timeout.connect(self._show_progress)
        store.jobs.changed.connect(self._watch)

    def show_hint(self, state: State) -> None:
        has_plot = state.page not in ("data", "ship", "report", "learn")
        can_drag = has_plot and state.analysis and state.analysis.has_threshold
        hint = (state.hint if state.page == "overview" else "") or (_HINT if can_drag else "")
        self.hint.set_text(state.status or (hint and _(hint)))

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

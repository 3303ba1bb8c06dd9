"""The strips around the page: notices, and the status of long work."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QWidget

from engine.base import display
from engine.base.translation import N_, _

from .. import theme
from ..state.store import Notice, State, Store
from ..widgets.basics import Caption, across, button, down, flat_button, label

_WIDEST_NOTICE = 900
_HINT = N_(
    "Drag in a plot to move the threshold · ← → step · wheel zooms · Shift-drag selects scores"
)


class Notices(QWidget):
    """Messages that float over the foot of a page, so that nothing moves when one appears."""

    def __init__(self, store: Store, page: QWidget) -> None:
        super().__init__(page)
        self.store, self._page = store, page
        self._rows: dict[Notice, QWidget] = {}
        self._column = down(spacing=4)
        self.setLayout(self._column)
        self.hide()
        page.installEventFilter(self)
        store.changed.connect(self._refresh)

    def eventFilter(self, page: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._float()
        return False

    def _float(self) -> None:
        room = self._page.rect().adjusted(24, 0, -24, -12)
        width = min(room.width(), theme.scaled(_WIDEST_NOTICE))
        self.resize(width, self._column.heightForWidth(width))
        self.move(room.center().x() - width // 2, room.bottom() - self.height())
        self.raise_()

    def _refresh(self) -> None:
        notices = self.store.state.notices
        if set(notices) == set(self._rows):
            return
        for gone in [notice for notice in self._rows if notice not in notices]:
            self._rows[gone].hide()
            self._rows.pop(gone).deleteLater()
        for new in (notice for notice in notices if notice not in self._rows):
            self._rows[new] = self._row(new)
            self._column.insertWidget(0, self._rows[new])
            self._rows[new].show()
        self.setVisible(bool(notices))
        self._float()

    def _row(self, notice: Notice) -> QWidget:
        row = QFrame()
        row.setObjectName("notice")
        row.setProperty("kind", notice.kind)
        actions = [button(*action) for action in (notice.action, notice.other_action) if action]
        close = flat_button("✕", partial(self.store.dismiss, notice.kind), _("Dismiss"))
        layout = across((label(display.shorten(notice.text, 700), wraps=True), 1), *actions, close)
        layout.setContentsMargins(12, 8, 6, 8)
        row.setLayout(layout)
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
        can_drag = state.analysis and state.analysis.has_threshold
        hint = state.hint or (_HINT if can_drag else "")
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

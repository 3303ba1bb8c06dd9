"""The strips around the page: what is in force, notices, and the status of long work."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QToolButton, QWidget

from engine.analysis.settings import Settings
from engine.base import display
from engine.base.translation import N_, _
from engine.metrics.conditions import AS_IN_FILE

from .dialogs.sheets import LeftOutDialog
from .store import Notice, Store
from .widgets.basics import (
    Caption,
    across,
    button,
    down,
    label,
    quiet_button,
    tip,
    without_mnemonic,
)

_HINT = N_(
    "Drag in a plot to move the threshold · ← → step · wheel zooms · Shift-drag selects scores"
)


class Chips(QWidget):
    """Whatever makes the numbers other than those of the whole file as it is, with a way back."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store, edit = store, store.edit
        self.reverse = _chip(self._reverse)
        self.left_out = _chip(lambda: LeftOutDialog(self, store.analysis.predictions).open())
        self.conditions = _chip(lambda: edit(lambda settings: settings.with_conditions(AS_IN_FILE)))
        self.slice = _chip(lambda: edit(lambda settings: settings.with_slice(None)))
        self.rule = Caption("", "muted", pixels=12)
        self.setLayout(
            across(" ", (self.rule, 1), self.reverse, self.left_out, self.conditions, self.slice)
        )
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        skipped, part = analysis.predictions.skipped_rows, analysis.settings.slice
        conditions = analysis.conditions.describe()
        low = display.shorten(display.listing(one.name for one in analysis.reversed_models()), 30)
        self.rule.set_text(analysis.describe_rule() if analysis.settings.cut.rule else "")
        self.rule.setToolTip(tip(self.rule.text))
        for chip, text, ending in (
            (self.reverse, low and f"AUC of {low} is well under 0.5", ": reverse the direction"),
            (self.left_out, display.plural(skipped, "row") if skipped else "", " left out…"),
            (self.conditions, conditions and f"Assuming {conditions}", "  ✕"),
            (self.slice, part and f"Only {part.describe()}", "  ✕"),
        ):
            chip.setVisible(bool(text))
            chip.setText(without_mnemonic(display.shorten(text or "", 64)) + ending)
            chip.setToolTip(tip(text or ""))

    def _reverse(self) -> None:
        backwards = self.store.analysis.reversed_models()

        def turned(settings: Settings) -> Settings:
            for one in backwards:
                settings = settings.with_direction(one.ranking.sign > 0, one.model)
            return settings

        self.store.edit(turned)


def _chip(pressed: Callable[[], object]) -> QToolButton:
    chip = quiet_button("", pressed)
    chip.setObjectName("chip")
    chip.setMinimumWidth(60)
    chip.hide()
    return chip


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
        actions = [button(*notice.action)] if notice.action else []
        close = quiet_button("✕", partial(self.store.dismiss, notice.kind), _("Dismiss"))
        layout = across((label(display.shorten(notice.text, 700), wraps=True), 1), *actions, close)
        layout.setContentsMargins(10, 3, 4, 3)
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
        self.cancel = quiet_button(_("Cancel"), store.jobs.cancel_announced, _("Stop this (Esc)"))
        self.busy = QWidget()
        self.busy.setLayout(across(self.doing, self.bar, self.cancel))
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.busy)
        self.busy.hide()
        self.setFixedHeight(26)
        self.setContentsMargins(6, 0, 6, 0)
        # Polled, so that work shorter than a tick never makes the bar flash.
        self._ticks = QTimer(self, interval=100)
        self._ticks.timeout.connect(self._show_progress)
        store.jobs.changed.connect(self._watch)
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.hint.set_text(self.store.state.status or self.store.state.hint or _(_HINT))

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

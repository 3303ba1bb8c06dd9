"""The dialog that shows one row in full, and takes a correction of its label."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeySequence,
    QPainter,
    QPaintEvent,
    QShortcut,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.base import display
from engine.base.translation import _
from engine.dataset.dataset import Correction
from engine.documents.corrections import can_correct
from engine.reading.corrections import label_of
from engine.sections.rows.detail import describe_label, describe_row
from engine.sections.rows.listing import Listing
from engine.sections.rows.pictures import Picture, Pictures

from .. import theme
from ..files import exporting
from ..state.corrections import Corrector
from ..state.store import Store
from ..widgets.controls import button
from ..widgets.label_picker import LabelPicker
from ..widgets.layouts import across, down
from ..widgets.table_view import ResultTableView
from ..widgets.text import CENTRE, Caption, label, write
from ..widgets.thumbnails import Thumbnails, paint_picture
from .base import Dialog

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
_ROW_HEIGHT, _HEADING_HEIGHT = 23, 28
_MAX_MODELS_IN_VIEW = 8
_MAX_HIGHLIGHTS = 200
_PICTURE_SIDE = 1200


class _PictureView(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.picture: Picture = None
        self.thumbnails = Thumbnails(store.jobs, self.update, _PICTURE_SIDE)
        self.setAccessibleName(_("Picture of the row"))
        self.setMinimumSize(120, 120)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            whole, picture = QRectF(self.rect()), self.picture
            painter.fillRect(whole, theme.color("paper"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            paint_picture(painter, whole.adjusted(6, 6, -6, -6), picture, self.thumbnails.get)
            image = None if isinstance(picture, bytes | None) else self.thumbnails.get(picture)
            if picture is None or (image is not None and image.isNull()):
                write(painter, whole, _("This picture cannot be read."), "muted", CENTRE)


class RowDialog(Dialog):
    moved = Signal(int)
    """Emits the index in the listing of the row now shown."""
    describe = staticmethod(describe_row)

    def __init__(
        self, parent: QWidget, store: Store, listing: Listing, pictures: Pictures | None, index: int
    ) -> None:
        super().__init__(parent, _("Row"))
        self._store, self._listing, self._pictures, self.index = store, listing, pictures, index
        self.headline = label("", wraps=True, pixels=15, is_bold=True)
        self.about = Caption(listing.caption, "muted", pixels=12)
        self.position = label("", "muted")
        self.back = button("←", partial(self._step, -1), _("Previous row"))
        self.forward = button("→", partial(self._step, 1), _("Next row"))
        for arrow in (self.back, self.forward):
            arrow.setAccessibleName(arrow.toolTip())
            arrow.setFixedWidth(theme.scaled(36))
        self.picture = _PictureView(store)
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName(_("Text of the row"))
        self.text.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.text.document().setDocumentMargin(10)
        self.calls = ResultTableView(_("What each model said"), _ROW_HEIGHT)
        self.cells = ResultTableView(_("Columns of the row"), _ROW_HEIGHT, widths=(90,))
        self.copy = self.add_button(_("Copy the row"), self._copy)
        self.picker = LabelPicker(listing.analysis.dataset, self._label)
        self._first, self._has_undone = store.state.corrections, False
        self._content = QWidget()
        self._content.setLayout(down((self.picture, 3), (self.text, 2), spacing=10))
        self._content.setVisible(pictures is not None)
        self.picture.setVisible(pictures is not None)
        self.text.hide()
        titles = down(self.headline, self.about, spacing=2)
        top = across((titles, 1), self.position, across(self.back, self.forward, spacing=2))
        middle = QWidget()
        middle.setLayout(across((self._content, 2), (self.cells, 1), spacing=10))
        self.fill(top, self.calls, (middle, 1), self.picker)
        self.picker.setVisible(bool(store.findChild(Corrector)) and can_correct(store.study))
        self.picker.setFocus()
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(self._undo)
        QShortcut(QKeySequence.StandardKey.Redo, self).activated.connect(self._redo)
        store.changed.connect(self._follow)
        for key, by in _STEPS.items():
            QShortcut(key, self).activated.connect(partial(self._step, by))
        self.resize(900, 580)
        self.finished.connect(self._forget_pictures)
        self._show_row()

    def _forget_pictures(self) -> None:
        self.picture.thumbnails.clear()

    def _step(self, by: int) -> None:
        if 0 <= self.index + by <= self._last_index():
            self.index += by
            self._show_row()
            self.moved.emit(self.index)

    def _last_index(self) -> int:
        return len(self._listing) - 1

    @property
    def _row(self) -> int:
        return int(self._listing.indices(self.index, self.index + 1)[0])

    def _label(self, truth: tuple[int, ...], is_final: bool) -> None:
        old = self._store.state.corrections
        stratum = old[self._row].stratum if self._row in old else ""
        self._store.correct({**old, self._row: Correction(truth, stratum)})
        self._show_label()

    def _undo(self) -> None:
        """Take back only labels that were given here, since other edits are out of sight."""
        if self._store.state.corrections is not self._first:
            self._has_undone = True
            self._revisit(self._store.undo)

    def _redo(self) -> None:
        if self._has_undone:
            self._revisit(self._store.redo)

    def _revisit(self, move: Callable[[], None]) -> None:
        """Undo or redo, and go to the row whose label that changes."""
        before = self._store.state.corrections
        move()
        for row, _entry in before.items() ^ self._store.state.corrections.items():
            for index in (self._listing.indices() == row).nonzero()[0]:
                self._step(int(index) - self.index)

    def _follow(self) -> None:
        """Show the new labels. The list stays whole, though a corrected row has left the pane's."""
        analysis = self._store.analysis
        if analysis.dataset.models is not self._listing.analysis.dataset.models:
            self.close()  # other data has arrived, whose rows these are not
            return
        if analysis.dataset is not self._listing.analysis.dataset:
            self._listing = replace(self._listing, analysis=analysis)
            detail = self.describe(self._listing, self.index)
            self.calls.show_table(detail.calls)
            self.cells.show_table(detail.cells)
        self._show_label()

    def _show_label(self) -> None:
        state = self._store.state
        self.picker.show_truth(
            *label_of(self._listing.analysis.dataset, state.corrections, self._row)
        )
        self._show_headline()

    def _show_headline(self) -> None:
        self.headline.setText(describe_label(self._listing, self.index))

    def _show_row(self) -> None:
        listing, index = self._listing, self.index
        detail = self.describe(listing, index)
        self._show_label()
        number, count = display.count(index + 1), display.count(len(listing))
        self.position.setText(_("{place} of {count}", place=number, count=count))
        self.back.setEnabled(index > 0)
        self.forward.setEnabled(index < self._last_index())
        self.calls.show_table(detail.calls)
        # It only grows, so that the rest holds still from row to row.
        height = _HEADING_HEIGHT + _ROW_HEIGHT * min(len(detail.calls.rows), _MAX_MODELS_IN_VIEW)
        self.calls.setFixedHeight(max(theme.scaled(height), self.calls.minimumHeight()))
        self.cells.show_table(detail.cells)
        self.cells.setVisible(bool(detail.cells.rows))
        if self._pictures:
            [cell] = listing.texts(self._pictures.column, listing.rows(index, index + 1))
            self.picture.picture = self._pictures.of(cell)
            self.picture.update()
        self._show_texts(detail.texts)

    def _show_texts(self, texts: dict[str, str]) -> None:
        self.text.setVisible(bool(texts))
        self._content.setVisible(bool(texts) or self._pictures is not None)
        self.text.clear()
        heading, plain, highlight = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        heading.setForeground(theme.color("muted"))
        heading.setFont(theme.font(13))
        highlight.setBackground(theme.color("accent", 0.3))
        cursor, search = QTextCursor(self.text.document()), self._listing.search
        pattern = re.compile(f"({re.escape(search)})", re.IGNORECASE)
        for index, (name, text) in enumerate(texts.items()):
            cursor.insertText(f"\n\n{name}\n" if index else f"{name}\n", heading)
            for number, piece in enumerate(
                pattern.split(text, _MAX_HIGHLIGHTS) if search else [text]
            ):
                cursor.insertText(piece, highlight if number % 2 else plain)
        self.text.moveCursor(QTextCursor.MoveOperation.Start)

    def _copy(self) -> None:
        exporting.copy_rows(self._store, self._listing, self.index, self.index + 1)

"""The main window: the toolbar and the bars, around one page at a time."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QTabBar, QWidget

from engine.base import translation
from engine.base.translation import _
from engine.base.vocabulary import GENERAL, Vocabulary
from engine.documents.opening import Request
from engine.documents.saved import is_analysis
from engine.documents.saving import save
from engine.sections.dataset.descriptions import clinical_words

from .. import theme
from ..files.documents import Documents
from ..lesson.course import Course
from ..pages.context import Context
from ..pages.data import Badge
from ..pages.tabs import PAGES, Page
from ..state.abstention import shows_abstention, step_confidence
from ..state.state import Batch
from ..state.store import Store
from ..state.thresholds import step_threshold
from ..widgets.arrangements import LazyStack
from ..widgets.controls import tab_bar
from ..widgets.layouts import across, down
from ..widgets.text import CENTRE, label
from .bars import Notices, StatusBar
from .chips import Chips
from .menus import Menus
from .toolbar import Toolbar

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1}


class Window(QMainWindow):
    def __init__(self, hand_back_to: Path | None = None) -> None:
        super().__init__()
        self._hand_back_to = hand_back_to
        self.store: Store = Store(self)
        self.documents: Documents = Documents(self, self.store)
        self.course: Course = Course(self.store)
        self.course.store.changed.connect(self._refresh_bars)
        # First, so that panes on a page which the new data cannot feed are hidden before they draw.
        self.store.changed.connect(self._refresh)
        # Queued, so that a job that has ended has delivered its data by then.
        self.store.jobs.changed.connect(self._show_invitation, Qt.ConnectionType.QueuedConnection)
        self._words = self._wanted_words()
        translation.use_vocabulary(self._words)
        self._context = Context(self, self.store, self.documents, self.course)
        self.notices = Notices(self, self.store, self.course.store)
        self._build_centre()
        self.menus = Menus(self.menuBar(), self._context)
        self.setAcceptDrops(True)
        self._may_discard = False
        self._restore_geometry()
        self._refresh()

    def _build_centre(self) -> None:
        self._built_for = translation.language(), theme.text_size()
        self.status = StatusBar(self.store)
        self.setStatusBar(self.status)
        self.toolbar = Toolbar(self._context)
        self.tabs = tab_bar(_("Pages"))
        self.tabs.setUsesScrollButtons(True)  # for large text on a small screen
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # ← and → are the threshold's; Ctrl+1…
        for page in PAGES:
            self.tabs.setTabToolTip(self.tabs.addTab(_(page.title)), _(page.question))
        self.badge = Badge(self.store)
        self.tabs.setTabButton(0, QTabBar.ButtonPosition.RightSide, self.badge)
        self.tabs.currentChanged.connect(lambda index: self.store.update(page=PAGES[index].key))
        self.chips = Chips(self.store, self.documents.answer)
        self.stack = LazyStack()
        self._page: Page | None = None
        self.placeholder = label("", "muted")
        self.placeholder.setAlignment(CENTRE)
        self.stack.addWidget(self.placeholder)
        layout = down(self.toolbar, across(self.tabs, (self.chips, 1)), (self.stack, 1), spacing=5)
        layout.setContentsMargins(8, 4, 8, 0)
        centre = QWidget()
        centre.setLayout(layout)
        self.setCentralWidget(centre)  # Qt deletes the one before
        centre.show()
        self.notices.place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.notices.place()

    def _wanted_words(self) -> Vocabulary:
        state = self.store.state
        if self.course.is_open or not state.is_clinical:  # the lesson teaches the general words
            return GENERAL
        return clinical_words(state.analysis.dataset if state.analysis else None)

    def _reword(self) -> None:
        """Rebuild the controls, which get their texts as they are made."""
        self._words = self._wanted_words()
        translation.use_vocabulary(self._words)
        self.store.results.clear()
        self.menus.reword()
        self._build_centre()
        self._show_invitation()
        self.store.update()

    def _restore_geometry(self) -> None:
        saved = QSettings().value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            room = self.screen().availableSize()
            self.resize(min(room.width(), 1500), min(room.height() - 30, 920))

    def _show_invitation(self) -> None:
        is_empty = self.store.state.analysis is None and self.store.jobs.progress is None
        invitation = _("Open or drop a file of labels and scores, or train a model.")
        self.placeholder.setText(invitation if is_empty else "")

    def _refresh_bars(self) -> None:
        self.menus.refresh()
        self.status.show_hint(self._context.shown.state)

    def _refresh(self) -> None:
        state = self.store.state
        is_outdated = self._built_for != (translation.language(), theme.text_size())
        if is_outdated or self._words != self._wanted_words():
            self._reword()
        self._refresh_bars()
        self.setWindowTitle(self._title())
        index, page = next(pair for pair in enumerate(PAGES) if pair[1].key == state.page)
        self.tabs.setCurrentIndex(index)
        # The lesson has data of its own.
        for control in (self.toolbar.summary, self.toolbar.controls, self.chips):
            control.setHidden(self.course.is_open or state.analysis is None)
        if not page.can_show(state):
            self._page = None
            self.stack.setCurrentWidget(self.placeholder)
        elif page is not self._page:
            self._page = page
            self.stack.setFocus()  # the arrow keys step the threshold, unless a pane takes it
            self.stack.turn_to(page.view, self._context)

    def _title(self) -> str:
        analysis, save_controller = self.store.state.analysis, self.documents.save_controller
        if analysis is None:
            return "Limen"
        name = (save_controller.saved_at or analysis.dataset).name
        name = name.replace("[*]", "[*][*]")  # Qt's placeholder for a mark of changes
        if save_controller.is_unsaved:
            return _("{name} (not saved) – Limen", name=name)
        return f"{name} – Limen"

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            is_long = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            is_rule_out = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
            by = _STEPS[Qt.Key(event.key())] * (100 if is_long else 1)
            if shows_abstention(self._context.shown):
                step_confidence(self._context.shown, by)
            else:
                step_threshold(self._context.shown, by, is_rule_out)
        elif event.key() == Qt.Key.Key_Escape and self.store.jobs.progress:
            self.store.jobs.cancel_announced()
        elif event.key() == Qt.Key.Key_Escape:
            self._context.shown.dismiss("problem")
            self._context.shown.update(selection=None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # never a move, which deletes the source
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            state = self.store.state
            if state.analysis and state.page == "ship" and not is_analysis(paths[0]):
                self.documents.batches.check(*map(Batch, paths))
            else:
                self.documents.open(Request(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        store, saving, failures = (
            self.store,
            self.documents.save_controller,
            self.store.failed_writes,
        )

        def close_unless_failed() -> None:
            if store.failed_writes == failures:
                saving.once_safe(self.discard_and_close)
            else:
                store.update(status="")

        if not self._may_discard and (store.being_written or not saving.is_safe):
            event.ignore()
            store.update(status=_("Limen will close as soon as its work is on the disk."))
            store.once(lambda: not store.being_written, close_unless_failed)
            return
        QSettings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.store.jobs.close()
        self.course.store.jobs.close()
        saving.draft.release()

    def hand_back(self) -> None:
        """Give the analysis to the script that opened the window, if it is still there."""
        path = self._hand_back_to
        if path and path.parent.exists() and self.store.state.analysis:
            save(self.store.document, path)
            self.documents.save_controller.draft.remove()

    def discard_and_close(self) -> None:
        self._may_discard = True
        self.close()


def _dropped_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]

"""The rows at the threshold, or those behind whatever was selected."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base.errors import Problem
from engine.base.translation import _
from engine.sections.rows.listing import Listing, Sort
from engine.sections.rows.section import RowsSection
from engine.sections.rows.selections import LabelErrors

from .. import theme
from ..dialogs.row import RowDialog
from ..files import exporting
from ..state.store import Store
from ..state.thresholds import set_threshold
from ..widgets.controls import flat_button
from ..widgets.fields import SearchField
from ..widgets.label_errors import LabelErrorsButton
from ..widgets.layouts import down
from ..widgets.pane import Pane
from ..widgets.row_gallery import RowGallery
from ..widgets.row_table import RowTable
from ..widgets.row_view import RowView
from ..widgets.text import Caption
from ..widgets.thumbnails import Thumbnails

_ROOM_FOR_ONE_LINE = 880
"""The width under which the caption gets a line of its own, once it has something to tell."""


class RowsPane(Pane):
    def __init__(self, store: Store, prompt: str = "", needs_selection: bool = False) -> None:
        """Until something is selected, the pane may show a `prompt` marked with `N_`, or hide."""
        super().__init__(store, _("Rows"))
        self.prompt, self.needs_selection = prompt, needs_selection
        self.about = Caption("", "muted", pixels=12)
        self.clear = flat_button(
            "✕", lambda: store.update(selection=None), _("Clear the selection (Esc)")
        )
        self.export = flat_button(
            _("Export…"), lambda: exporting.export_rows(self, store), _("Save this list")
        )
        self.label_errors = LabelErrorsButton(store)
        self.as_table = flat_button(
            _("Table"), self._switch_view, _("Show every column"), is_toggle=True
        )
        self.search = SearchField(_("Search the rows"), _("Search"))
        self.search.setToolTip(_("List only the rows with this text in some column (Ctrl+F)"))
        self.search.textChanged.connect(lambda text: store.update(search=text))
        self.search.left.connect(lambda: self.view.setFocus())
        self.header.addStretch()
        for control in (self.clear, self.export, self.label_errors, self.as_table, self.search):
            self.header.addWidget(control)
        self.header.insertWidget(1, self.about, 100)
        self.table = RowTable()
        self.table.sorted_by.connect(self._sort)
        self.table.copied.connect(self._copy)
        self.thumbnails = Thumbnails(store.jobs, store.update)
        self.gallery = RowGallery(self.thumbnails.get)
        self.gallery.dragged.connect(lambda to, gesture: set_threshold(store, to, None, gesture))
        self.views = QStackedWidget()
        for view in (self.table, self.gallery):
            view.opened.connect(self._open)
            self.views.addWidget(view)
        self.fill(down(self.views))

    @property
    def view(self) -> RowView:
        return self.table if self.views.currentWidget() is self.table else self.gallery

    @property
    def listing(self) -> Listing | None:
        return self.view.listing

    def is_wanted(self, analysis: Analysis) -> bool:
        return not self.needs_selection or self.store.state.selection is not None

    def subject(self) -> object:
        return self.store.state.selection

    def draw(self, analysis: Analysis) -> None:
        self.thumbnails.clear()
        self.table.widths.remeasure()

    def mark(self, analysis: Analysis) -> None:
        state, dataset = self.store.state, analysis.dataset
        self._show_controls()
        if not dataset.columns.is_fetched:
            self.as_table.hide()
            dataset.columns.check_fetched()
        section = self.store.section(RowsSection)
        self.gallery.pictures = pictures = section.pictures(self.store.study.folder)
        self.as_table.setVisible(pictures is not None)
        if self.prompt and state.selection is None:
            raise Problem(_(self.prompt))
        is_gallery = pictures is not None and not state.rows_as_table
        shown, hidden = (self.gallery, self.table) if is_gallery else (self.table, self.gallery)
        listing = if_ready(partial(section.listing, state.selection, state.sort, state.search))
        self.views.setCurrentWidget(shown)
        shown.show_listing(listing)
        hidden.show_listing(None)
        self.about.set_text("" if listing is None else listing.caption)

    def _show_controls(self) -> None:
        state = self.store.state
        self.clear.setVisible(
            bool(state.selection) and not isinstance(state.selection, LabelErrors)
        )
        self.as_table.setChecked(state.rows_as_table)
        self._place_caption()
        if self.search.text() != state.search:
            self.search.setText(state.search)

    def forget(self) -> None:
        self.about.set_text("")
        self.table.show_listing(None)
        self.gallery.show_listing(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_caption()

    def _place_caption(self) -> None:
        state, has_room = self.store.state, self.width() >= theme.scaled(_ROOM_FOR_ONE_LINE)
        self.about.setVisible(has_room or bool(state.selection or state.search or state.sort))
        self.put_by_title(self.about, 1, has_room)

    def _switch_view(self) -> None:
        """Switch views and drop any sort, since pictures have no headings by which to undo it."""
        self.store.update(rows_as_table=self.as_table.isChecked(), sort=None)

    def _sort(self, column: str) -> None:
        """Cycle through ascending, descending and the selection's own order."""
        following = {Sort(column): Sort(column, True), Sort(column, True): None}
        current = self.store.state.sort
        self.store.update(sort=following.get(current, Sort(column)) if current else Sort(column))

    def _open(self, index: int) -> None:
        if (listing := self.listing) is not None:
            dialog = RowDialog(self.window(), self.store, listing, self.gallery.pictures, index)
            dialog.moved.connect(self.view.select)
            dialog.open()

    def _copy(self, start: int, stop: int) -> None:
        if self.table.listing is not None:
            exporting.copy_rows(self.store, self.table.listing, start, stop)


picked_rows = partial(RowsPane, needs_selection=True)
"""The pane for a page that lists rows only once some are picked."""

"""The rows at the threshold, or those behind whatever was selected."""

from PySide6.QtWidgets import QStackedWidget

from engine.analysis.analysis import Analysis
from engine.analysis.pictures import find_pictures
from engine.analysis.rows import Listing, Sort, is_instant, list_rows
from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _, ngettext

from .. import exporting
from ..store import Store
from ..widgets.basics import Caption, down, quiet_button
from ..widgets.pane import Pane
from ..widgets.row_gallery import RowGallery
from ..widgets.row_table import RowTable
from ..widgets.thumbnails import Thumbnails


class RowsPane(Pane):
    def __init__(self, store: Store, prompt: str = "", needs_selection: bool = False) -> None:
        """Until something is selected it may show a `prompt`, marked with `N_`, or give way."""
        super().__init__(store, _("Rows"))
        self.prompt, self.needs_selection = prompt, needs_selection
        self.about = Caption("", "muted", pixels=12)
        self.clear = quiet_button(
            _("Clear selection"), lambda: store.update(selection=None), _("Esc")
        )
        self.as_table = quiet_button(
            _("Table"), self.refresh, _("Show every column"), is_toggle=True
        )
        self.header.addWidget(self.about, 1)
        self.header.addWidget(self.clear)
        self.header.addWidget(self.as_table)
        self.table = RowTable()
        self.table.sorted_by.connect(self._sort)
        self.table.copied.connect(self._copy)
        self.thumbnails = Thumbnails(store.jobs, store.update)
        self.gallery = RowGallery(self.thumbnails.get)
        self.gallery.dragged.connect(lambda to, gesture: store.set_threshold(to, None, gesture))
        self.views = QStackedWidget()
        self.views.addWidget(self.table)
        self.views.addWidget(self.gallery)
        self.fill(down(self.views))

    @property
    def listing(self) -> Listing | None:
        return (self.table if self.views.currentWidget() is self.table else self.gallery).listing

    def is_wanted(self, analysis: Analysis) -> bool:
        return not self.needs_selection or self.store.state.selection is not None

    def draw(self, analysis: Analysis) -> None:
        self.thumbnails.clear()
        if self.table.sort and self.table.sort.column not in analysis.dataset.columns.names:
            self.table.sort = None

    def mark(self, analysis: Analysis) -> None:
        selection, dataset = self.store.state.selection, analysis.dataset
        folder = self.store.study.folder
        found = self.store.results.get(
            "pictures", dataset, lambda _progress: [find_pictures(dataset.columns, folder)]
        )
        if found is None:
            raise Problem(_("Finding the rows…"))
        [pictures] = found
        self.gallery.pictures = pictures
        self.as_table.setVisible(pictures is not None)
        self.clear.setVisible(selection is not None)
        if self.prompt and selection is None:
            raise Problem(_(self.prompt))
        is_gallery = pictures is not None and not self.as_table.isChecked()
        shown, hidden = (self.gallery, self.table) if is_gallery else (self.table, self.gallery)
        sort = None if is_gallery else self.table.sort
        listing = self.store.results.get(
            "rows",
            (analysis, selection, sort),
            lambda _progress: list_rows(analysis, selection, sort),
            at_once=is_instant(analysis, selection, sort),
        )
        self.views.setCurrentWidget(shown)
        shown.show_listing(listing)
        hidden.show_listing(None)
        if listing is None:
            self.about.set_text("")
        elif selection is None:
            self.about.set_text(_("in score order, at the threshold") if sort is None else _("all"))
        else:
            rows = len(listing)
            size = ngettext("{n} row", "{n} rows", rows, n=display.count(rows))
            self.about.set_text(f"{listing.title} · {size}")

    def forget(self) -> None:
        self.about.set_text("")
        self.table.sort = None
        self.table.show_listing(None)
        self.gallery.show_listing(None)

    def _sort(self, column: str) -> None:
        """Ascending, descending, then back to the order of the scores."""
        if self.table.sort == Sort(column):
            self.table.sort = Sort(column, descending=True)
        elif self.table.sort == Sort(column, descending=True):
            self.table.sort = None
        else:
            self.table.sort = Sort(column)
        self.table.show_listing(None)
        self.refresh()

    def _copy(self, start: int, stop: int) -> None:
        if self.table.listing is not None:
            exporting.copy_rows(self.store, self.table.listing, start, stop)

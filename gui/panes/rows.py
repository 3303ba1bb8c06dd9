"""The rows at the threshold, or those behind whatever was selected."""

from PySide6.QtWidgets import QStackedWidget

from engine.analysis.analysis import Analysis
from engine.analysis.pictures import find_pictures
from engine.analysis.rows import Listing, Sort, is_instant, list_rows
from engine.base import display
from engine.base.errors import Problem

from .. import exporting
from ..store import Store
from ..widgets.basics import Caption, down, quiet_button
from ..widgets.pane import Pane
from ..widgets.row_gallery import RowGallery
from ..widgets.row_table import RowTable
from ..widgets.thumbnails import Thumbnails


class RowsPane(Pane):
    def __init__(self, store: Store, prompt: str = "") -> None:
        """With a `prompt`, it shows that until something is selected."""
        super().__init__(store, "Rows")
        self.prompt = prompt
        self.about = Caption("", "muted", pixels=12)
        self.clear = quiet_button("Clear selection", lambda: store.update(selection=None), "Esc")
        self.as_table = quiet_button("Table", self.refresh, "Show every column", is_toggle=True)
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

    def draw(self, analysis: Analysis) -> None:
        self.thumbnails.clear()
        if self.table.sort and self.table.sort.column not in analysis.predictions.table.columns:
            self.table.sort = None

    def mark(self, analysis: Analysis) -> None:
        selection, predictions = self.store.state.selection, analysis.predictions
        found = self.store.results.get(
            "pictures", predictions, lambda _: [find_pictures(predictions)]
        )
        if found is None:
            raise Problem("Finding the rows…")
        [pictures] = found
        self.gallery.pictures = pictures
        self.as_table.setVisible(pictures is not None)
        self.clear.setVisible(selection is not None)
        if self.prompt and selection is None:
            raise Problem(self.prompt)
        is_gallery = pictures is not None and not self.as_table.isChecked()
        shown, hidden = (self.gallery, self.table) if is_gallery else (self.table, self.gallery)
        sort = None if is_gallery else self.table.sort
        listing = self.store.results.get(
            "rows",
            (analysis, selection, sort),
            lambda _: list_rows(analysis, selection, sort),
            at_once=is_instant(analysis, selection, sort),
        )
        self.views.setCurrentWidget(shown)
        shown.show_listing(listing)
        hidden.show_listing(None)
        if listing is None:
            self.about.set_text("")
        elif selection is None:
            self.about.set_text("in score order, at the threshold" if sort is None else "all")
        else:
            self.about.set_text(f"{listing.title} · {display.plural(len(listing), 'row')}")

    def forget(self) -> None:
        self.about.set_text("")
        self.table.sort = None
        self.table.show_listing(None)
        self.gallery.show_listing(None)

    def _sort(self, column: str) -> None:
        """Ascending, descending, then back to the order of the scores."""
        cycle = {Sort(column): Sort(column, descending=True), Sort(column, descending=True): None}
        self.table.sort = (
            cycle.get(self.table.sort, Sort(column)) if self.table.sort else Sort(column)
        )
        self.table.show_listing(None)
        self.refresh()

    def _copy(self, start: int, stop: int) -> None:
        if self.table.listing is not None:
            exporting.copy_rows(self.store, self.table.listing, start, stop)

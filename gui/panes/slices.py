"""The same threshold on each group of rows."""

from functools import partial

from engine.analysis.analysis import Analysis
from engine.analysis.slices import Slice, likely_column
from engine.base.errors import Problem
from engine.reports.findings import slices_by
from engine.reports.sheets import slices_sheet

from ..store import Store
from ..widgets.basics import RIGHT, Caption, Choice, down
from ..widgets.pane import Pane
from ..widgets.sheet_view import SheetView


class SlicesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, "Slices by")
        self.by = Choice("Slice by column", lambda name: store.update(slice_by=name))
        self.header.addWidget(self.by)
        hint = "Of all rows, worst balanced accuracy first. Click one to narrow every pane to it."
        self.header.addWidget(Caption(hint, "muted", RIGHT, 11), 1)
        self.table = SheetView("Slices", row_height=35, widths=(200,))
        self.table.picked.connect(self._narrow)
        self.fill(down(self.table))

    def inputs(self, analysis: Analysis) -> object:
        return self.store.state.slice_by

    def draw(self, analysis: Analysis) -> None:
        columns, narrowed = analysis.predictions.table.columns, analysis.settings.slice
        wanted = self.store.state.slice_by or (narrowed and narrowed.column)
        self.by.offer((name, name) for name in columns)
        self.by.select(wanted if wanted in columns else likely_column(analysis.predictions))

    def mark(self, analysis: Analysis) -> None:
        work = partial(slices_by, analysis, self.by.value)
        inputs = analysis.ranking, self.by.value
        slices = self.store.results.get("slices", inputs, work, analysis.predictions.is_small)
        if slices is None:
            raise Problem("Slicing…")
        self.table.current_key = analysis.settings.slice
        self.table.show_sheet(slices_sheet(analysis, slices))

    def _narrow(self, part: Slice) -> None:
        """A second click widens again."""
        self.store.update(slice_by=part.column)
        self.store.edit(
            lambda settings: settings.with_slice(None if settings.slice == part else part)
        )

"""The same threshold on each group of the rows being judged."""

from functools import partial

from engine.analysis.analysis import Analysis
from engine.analysis.parts import Part, parts_of
from engine.analysis.slices import likely_column, slice_groups
from engine.analysis.uncertainty import are_slices_instant, judge_slices
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.dataset.subset import Filter
from engine.reports.part_sheets import slices_sheet

from ..results import once_still
from ..store import Store
from ..widgets.basics import RIGHT, Caption, Choice, down
from ..widgets.pane import Pane, require_rows
from ..widgets.sheet_view import SheetView


class SlicesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Slices by"))
        self.by = Choice(_("Slice by column"), lambda name: store.update(slice_by=name))
        self.header.addWidget(self.by)
        hint = _("The strongest evidence of failure first. Click one to narrow every pane to it.")
        self.header.addWidget(Caption(hint, "muted", RIGHT, 11), 1)
        self.table = SheetView(_("Slices"), row_height=35, widths=(150,))
        self.table.picked.connect(self._narrow)
        self.fill(down(self.table))
        self._order: list[str] = []

    def inputs(self, analysis: Analysis) -> object:
        return self.store.state.slice_by

    def draw(self, analysis: Analysis) -> None:
        columns, wanted = analysis.dataset.columns.names, self.store.state.slice_by
        self.by.offer((name, name) for name in columns)
        self.by.select(wanted if wanted in columns else likely_column(analysis.dataset))

    def mark(self, analysis: Analysis) -> None:
        column, of_all_classes = self.by.value, analysis.is_multiclass

        def work(progress: Progress) -> list[Part]:
            return parts_of(analysis, slice_groups(analysis, column), of_all_classes, progress)

        assumed = analysis.conditions.prevalence, analysis.conditions.cost_columns
        inputs = analysis.sample, column, of_all_classes, assumed
        at_once = analysis.dataset.is_small and not of_all_classes
        slices = self.store.results.get("slices", inputs, work, at_once)
        if slices is None:
            raise Problem(_("Slicing…"))
        if not slices:
            require_rows(analysis)
        self.table.current_key = next((p.filters for p in slices if self._hold(p.filters)), None)
        judge, is_quick = (
            partial(judge_slices, analysis, slices),
            are_slices_instant(analysis, slices),
        )
        judged = self.store.results.get(
            "judged slices",
            (inputs, analysis.threshold, analysis.conditions),
            (lambda _progress: judge()) if is_quick else partial(once_still, judge),
            is_quick and not of_all_classes,
        )
        if judged:
            self._order = [one.part.name for one in judged]
        # Until they are judged anew they keep their places, so that the rows do not jump.
        places = {name: place for place, name in enumerate(self._order)}
        waiting = sorted(slices, key=lambda part: places.get(part.name, 0))
        self.table.show_sheet(
            slices_sheet(analysis, column, judged or waiting, self.store.state.metrics)
        )

    def _hold(self, filters: tuple[Filter, ...]) -> bool:
        return set(filters) <= set(self.store.settings.subset.filters)

    def _narrow(self, filters: tuple[Filter, ...]) -> None:
        """A second click widens again."""
        self.store.update(slice_by=self.by.value)
        if self._hold(filters):
            self.store.widen(*filters)
        else:
            self.store.narrow(*filters)

"""The same threshold on each group of the rows being judged: a table, and a plot of one metric."""

from functools import partial

from PySide6.QtCore import QPointF

from engine.analysis.analysis import Analysis
from engine.base.translation import N_, _
from engine.sections.names import name_of
from engine.sections.slices.charts import ForestChart, SliceChart

from ..state import slicing
from ..state.store import Store
from ..widgets.basics import RIGHT, Caption, Choice, down, translated
from ..widgets.chart_pane import ChartPane
from ..widgets.pane import FittedPane
from ..widgets.table_view import ResultTableView

_PERIODS = {
    "day": N_("By day"),
    "week": N_("By week"),
    "month": N_("By month"),
    "quarter": N_("By quarter"),
    "year": N_("By year"),
}


class SlicesPane(FittedPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Slices by"))
        self._feed = slicing.SliceFeed()
        self._was_still = False
        self.by = Choice(
            _("Slice by column"), lambda name: store.update(slice_by=name, slice_every=None)
        )
        self.every = Choice(
            _("Length of a period"),
            lambda every: store.update(slice_every=every),
            translated(_PERIODS),
        )
        self.hint = Caption("", "muted", RIGHT, 11)
        self.header.addWidget(self.by)
        self.header.addWidget(self.every)
        self.header.addWidget(self.hint, 1)
        self.table = ResultTableView(_("Slices"), row_height=35, widths=(130,))
        self.table.pinned_rows = 1
        self.table.picked.connect(partial(slicing.toggle_slice, store))
        self.fill(down(self.table))

    def inputs(self, analysis: Analysis) -> object:
        return self.store.state.slice_by

    def draw(self, analysis: Analysis) -> None:
        self.by.offer((name, name) for name in analysis.dataset.columns.names)
        self.by.select(slicing.column_of(self.store))
        self.every.setVisible(slicing.is_by_time(self.store))

    def mark(self, analysis: Analysis) -> None:
        if chosen := self.store.state.slice_every:
            self.every.select(chosen)  # even if it makes too many
        section = slicing.slices_section(self.store)
        table = self._feed.slices(section)
        self.every.setVisible(table.slicing.every is not None)
        self.every.select(table.slicing.every)
        if table.slicing.is_ordered:
            hint = _("Click a slice to narrow every pane to it.")
        else:
            hint = _(
                "The strongest evidence of failure first. Click one to narrow every pane to it."
            )
        self.hint.set_text(table.slicing.note or hint)
        in_force = (
            group.filters
            for group in table.groups
            if slicing.is_in_force(self.store, group.filters)
        )
        self.table.current_key = next(in_force, None) if analysis.subset.filters else None
        shown = section.table(table)
        self.table.show_table(shown)
        self.table.move_to_front(len(shown.headers) - 1)  # the verdict
        if self._feed.is_still and not self._was_still:  # its verdicts may have only just arrived
            self.table.measure()
        self._was_still = self._feed.is_still
        self.fit_to(self.table)

    def forget(self) -> None:
        self._feed.forget()
        self.hint.set_text("")
        self.table.show_table()


class SlicePlotPane(ChartPane):
    """A forest plot, or for dates a line over time."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _(ForestChart.title))
        self._feed = slicing.SliceFeed()
        self.plotted = Choice(_("Metric to plot"), lambda key: store.update(slice_metric=key))
        self.add_tools(self.plotted)
        self.plot.clicked.connect(self._narrow)

    def inputs(self, analysis: Analysis) -> object:
        return slicing.slices_section(self.store).plotted_keys

    def draw(self, analysis: Analysis) -> None:
        self.plotted.offer(
            (name_of(key), key) for key in slicing.slices_section(self.store).plotted_keys
        )

    def chart(self, analysis: Analysis) -> SliceChart:
        section = slicing.slices_section(self.store)
        key, before = section.plotted_key, self.plot.chart
        self.plotted.select(key)
        table, kept = self._feed.slices(section), None
        if isinstance(before, SliceChart) and not self._feed.is_still:
            is_alike = (
                before.metric.key == key
                and before.table.slicing is table.slicing
                and before.table.analysis.model == analysis.model
            )
            if is_alike and key == "roc_auc" and not (table.verdicts or before.table.verdicts):
                return before  # no threshold changes it, until the verdicts come
            kept = before.ends if is_alike else None
        return section.chart(table, kept)

    def mark(self, analysis: Analysis) -> None:
        """While the axes stay the same, the plot need not lay them out again."""
        chart, before = self.chart(analysis), self.plot.chart
        axes = chart.x, chart.y, chart.legend
        if isinstance(before, SliceChart) and (before.x, before.y, before.legend) == axes:
            self.plot.chart = chart
            if chart is before or chart.looks_like(before):
                self.plot.analysis = analysis
                return
        else:
            self.title.setText(_(chart.title))
            self._show(chart)
        super().mark(analysis)

    def forget(self) -> None:
        self._feed.forget()
        super().forget()

    def _narrow(self, point: QPointF) -> None:
        chart = self.plot.chart
        if isinstance(chart, SliceChart) and (
            group := chart.group_at(self.plot.view, point.x(), point.y())
        ):
            slicing.toggle_slice(self.store, group.filters)

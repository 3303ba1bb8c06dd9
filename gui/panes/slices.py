"""The same threshold on each group of the rows being judged: a table, or a line over time."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base.translation import N_, _
from engine.charts.palette import line_ink
from engine.sections.names import name_of
from engine.sections.slices.results import SliceResults
from engine.sections.slices.section import SlicesSection
from engine.sections.slices.tables import VERDICTS, explain_verdicts
from engine.sections.slices.timeline import Timeline

from ..state import slicing
from ..state.store import Store
from ..widgets.basics import Caption, Choice, translated
from ..widgets.chart_pane import ChartPane
from ..widgets.interval_table import IntervalTable

_PERIODS = {
    "day": N_("By day"),
    "week": N_("By week"),
    "month": N_("By month"),
    "quarter": N_("By quarter"),
    "year": N_("By year"),
}
_VIEWS = {"line": Timeline.title, "metrics": N_("Metrics")}


class SlicesPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Slices by"))
        self.by = Choice(
            _("Slice by column"), lambda name: store.update(slice_by=name, slice_every=None)
        )
        self.every = Choice(
            _("Length of a period"),
            lambda every: store.update(slice_every=every),
            translated(_PERIODS),
        )
        self.view = Choice(_("What to show of each slice"), lambda _view: self.refresh())
        self.plotted = Choice(_("Metric to plot"), lambda key: store.update(slice_metric=key))
        for position, control in enumerate((self.by, self.every), 1):
            self.header.insertWidget(position, control)
        self.add_tools(self.plotted, self.view)
        self.table = IntervalTable(_("Slices"), map(_, VERDICTS.values()))
        self.table.picked.connect(partial(slicing.toggle_slice, store))
        self.plot.clicked.connect(self._narrow)
        self.hint = Caption("", "muted", pixels=11)
        self.column.addWidget(self.hint)
        layout = self.body.layout()
        assert layout
        layout.addWidget(self.table)
        self.table.hide()
        self._ranks: dict[str, int] = {}

    def inputs(self, analysis: Analysis) -> object:
        return self.store.state.slice_by, self.store.state.slice_every, analysis.model

    def draw(self, analysis: Analysis) -> None:
        self._show(None)
        is_by_time = slicing.is_by_time(self.store)
        self.by.offer((name, name) for name in analysis.dataset.columns.names)
        self.by.select(slicing.column_of(self.store))
        self.every.setVisible(is_by_time)
        self.view.offer(translated(_VIEWS)[0 if is_by_time else 1 :])
        self.view.setVisible(self.view.count() > 1)
        keys = slicing.slices_section(self.store).plotted_keys
        self.plotted.offer((name_of(key), key) for key in keys)

    def mark(self, analysis: Analysis) -> None:
        if chosen := self.store.state.slice_every:
            self.every.select(chosen)  # even if it makes too many
        section = slicing.slices_section(self.store)
        if self._is_line_unmoved(section):
            return
        slices = section.slices()
        self.every.select(slices.slicing.every)
        is_line = self.view.value == "line" and slices.slicing.every is not None
        if is_line == self.plot.isHidden():
            for widget in (self.plot, self.plotted, self.more):
                widget.setVisible(is_line)
            self.table.setVisible(not is_line)
            self._show(None)
        hint = f"{_('Click a slice to narrow every pane to it.')} {explain_verdicts(slices)}"
        self.hint.set_text(slices.slicing.note or hint)
        if is_line:
            self._mark_line(section, slices)
        else:
            self._mark_table(section, slices)

    def _is_line_unmoved(self, section: SlicesSection) -> bool:
        """Whether ROC AUC is plotted in mid-drag, which spares moving hundreds of periods."""
        chart = self.plot.chart
        if not isinstance(chart, Timeline) or chart.slices.verdicts or self.view.value != "line":
            return False
        is_area = chart.metric.key == section.plotted_key == "roc_auc"
        return is_area and not if_ready(section.verdicts)

    def _mark_table(self, section: SlicesSection, slices: SliceResults) -> None:
        """The verdicts come when the threshold rests. Until then the order and the scales hold."""
        if slices.verdicts:
            self._ranks = {group.name: rank for rank, group in enumerate(slices.groups)}
        elif not slices.slicing.is_ordered:
            groups = sorted(slices.groups, key=lambda group: self._ranks.get(group.name, 0))
            slices = replace(slices, groups=groups)
        table = self.table
        table.drawn_count, table.ink = len(section.keys), line_ink(slices.analysis.model)
        warned = {group.filters for group in slices.groups if slices.is_worse(group)}
        if warned != table.warned:
            table.warned = warned
            table.viewport().update()
        table.show_table(section.table(slices))
        if slices.verdicts:
            table.measure()

    def _mark_line(self, section: SlicesSection, slices: SliceResults) -> None:
        """While the axes stay the same, the plot need not lay them out again."""
        before, kept = self.plot.chart, None
        self.plotted.select(key := section.plotted_key)
        if isinstance(before, Timeline) and before.metric.key == key and not slices.verdicts:
            kept = before.ends
        chart = section.chart(slices, kept)
        if before and (before.x, before.y, before.legend) == (chart.x, chart.y, chart.legend):
            self.plot.chart = chart
        else:
            self._show(chart)
        super().mark(slices.analysis)

    def forget(self) -> None:
        self.hint.set_text("")
        self.table.show_table()
        super().forget()

    def _narrow(self, point: QPointF) -> None:
        chart = self.plot.chart
        if isinstance(chart, Timeline) and (
            group := chart.group_at(self.plot.view, point.x(), point.y())
        ):
            slicing.toggle_slice(self.store, group.filters)

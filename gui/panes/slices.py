"""The same threshold on each group of the rows being judged: a table, or a line over time."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base import display
from engine.base.translation import N_, _
from engine.charts.palette import line_ink
from engine.dataset.grouping import SliceSpec, read_edges
from engine.sections.names import name_of
from engine.sections.slices.results import SliceResults
from engine.sections.slices.section import SlicesSection
from engine.sections.slices.slicing import can_band
from engine.sections.slices.timeline import Timeline

from ..state import slicing
from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import Choice, Field, translated
from ..widgets.slice_table import SliceTableView
from ..widgets.text import Paragraph

_PERIODS = {
    "day": N_("By day"),
    "week": N_("By week"),
    "month": N_("By month"),
    "quarter": N_("By quarter"),
    "year": N_("By year"),
}
_VIEWS = {
    "line": Timeline.title,
    "metrics": N_("Metrics"),
    "ratios": N_("Ratios"),
    "calibration": N_("Calibration"),
}


class SlicesPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Slices by"))
        self.by = Choice(_("Slice by column"), self._choose_columns)
        self.crossed = Choice(_("Cross with column"), self._choose_columns)
        self.every = Choice(
            _("Length of a period"),
            lambda every: slicing.slice_by(store, SliceSpec(slicing.spec_of(store).columns, every)),
            translated(_PERIODS),
        )
        self.reference = Choice(
            _("Reference slice"),
            lambda name: slicing.slice_by(store, replace(slicing.spec_of(store), reference=name)),
        )
        self.view = Choice(_("What to show of each slice"), lambda _view: self.refresh())
        self.plotted = Choice(_("Metric to plot"), lambda key: store.update(slice_metric=key))
        self.bands, self._banded = Field(_("Edges of the bands"), 150, _("Cut at: 18, 40, 65")), ""
        self.bands.editingFinished.connect(self._type_bands)
        for position, control in enumerate((self.by, self.crossed, self.every, self.bands), 1):
            self.header.insertWidget(position, control)
        self.add_tools(self.view, self.plotted, self.reference)
        self.table = SliceTableView()
        self.table.picked.connect(partial(slicing.toggle_slice, store))
        self.plot.clicked.connect(self._narrow)
        self.hint = Paragraph("muted", 11)
        self.column.addWidget(self.hint)
        layout = self.body.layout()
        assert layout
        layout.addWidget(self.table)
        self._ranks: dict[str, int] = {}

    def inputs(self, analysis: Analysis) -> object:
        recalibration = None if analysis.is_aggregate else analysis.recalibration
        return analysis.settings.view, recalibration, self.view.value

    def draw(self, analysis: Analysis) -> None:
        """Set the controls. This never waits, so that they can undo a choice that fails."""
        section, is_by_time = slicing.slices_section(self.store), slicing.is_by_time(self.store)
        columns, spec = analysis.dataset.columns, section.slice_spec
        self.by.offer((name, name) for name in columns.names)
        self.by.select(spec.columns[0])
        others = (name for name in columns.names if name != spec.columns[0])
        self.crossed.offer(
            [(_("× another column…"), None), *((f"× {name}", name) for name in others)]
        )
        self.crossed.select(spec.columns[-1])
        self._banded = next(filter(partial(can_band, analysis.dataset), spec.columns), "")
        self.bands.setVisible(bool(self._banded))
        self.bands.show_text("; ".join(map(display.in_full, spec.bands.get(self._banded, ()))))
        self.every.setVisible(is_by_time)
        self.every.select(spec.every)
        views = ["line"] * (is_by_time and len(spec.columns) == 1) + list(section.views)
        # A view is kept from one column to the next, but dates start as a line.
        view = self.view.value if self.view.itemText(0) == _(_VIEWS[views[0]]) else None
        self.view.offer((_(_VIEWS[key]), key) for key in views)
        self.view.select(view)
        self.view.setVisible(len(views) > 1)
        self.reference.setVisible(self.view.value == "ratios")
        self.plotted.offer((name_of(key), key) for key in section.plotted_keys)
        self._show_line(self.view.value == "line")

    def mark(self, analysis: Analysis) -> None:
        section = slicing.slices_section(self.store)
        if self._is_line_unmoved(section):
            return
        slices = section.slices()
        self.every.select(slices.slicing.every)
        table = section.table(
            self._steady(slices), self.view.value, is_brief=not self.store.state.metrics
        )
        hint = f"{_('Click a slice to narrow every pane to it.')} {table.note}"
        self.hint.say(slices.slicing.note or hint)
        if self.view.value == "line" and slices.slicing.periods:
            self._mark_line(section, slices)
            return
        if self.table.isHidden():  # the dates' order is in doubt, so they make no line
            self._show_line(False)
        if self.view.value == "ratios" and slices.reference:
            names = (group.name for group in slices.slicing.groups)
            self.reference.offer((_("to {slice}", slice=name), name) for name in names)
            self.reference.select(slices.reference.name)
        warned = {filters for filters, verdict in slices.verdicts.items() if verdict.is_worse}
        self.table.show_slices(table, line_ink(analysis.model), warned)
        if slices.verdicts:
            self.table.measure()

    def _choose_columns(self, _name: str | None) -> None:
        columns = filter(None, dict.fromkeys((self.by.value, self.crossed.value)))
        slicing.slice_by(self.store, SliceSpec(tuple(columns)))

    def _type_bands(self) -> None:
        with self.store.complaining():
            if self.bands.isModified():
                spec, edges = slicing.spec_of(self.store), read_edges(self.bands.text())
                slicing.slice_by(
                    self.store, SliceSpec(spec.columns, spec.every, None, {self._banded: edges})
                )

    def _show_line(self, is_line: bool) -> None:
        for widget in (self.plot, self.plotted, self.more):
            widget.setVisible(is_line)
        self.table.setVisible(not is_line)
        self._show(None)

    def _is_line_unmoved(self, section: SlicesSection) -> bool:
        """Whether ROC AUC is plotted in mid-drag, which spares moving hundreds of periods."""
        chart = self.plot.chart
        if not isinstance(chart, Timeline) or chart.slices.verdicts:
            return False
        is_area = chart.key == section.plotted_key == "roc_auc"
        return is_area and not if_ready(section.verdicts)

    def _steady(self, slices: SliceResults) -> SliceResults:
        """The verdicts come when the threshold rests. Until then the slices keep their order."""
        if slices.verdicts or slices.slicing.is_ordered:
            self._ranks = {group.name: rank for rank, group in enumerate(slices.groups)}
        groups = sorted(slices.groups, key=lambda group: self._ranks.get(group.name, 0))
        return replace(slices, groups=groups)

    def _mark_line(self, section: SlicesSection, slices: SliceResults) -> None:
        """While the axes stay the same, the plot need not lay them out again."""
        before, kept = self.plot.chart, None
        self.plotted.select(key := section.plotted_key)
        if isinstance(before, Timeline) and before.key == key and not slices.verdicts:
            kept = before.ends
        chart = section.chart(slices, kept)
        if before and (before.x, before.y, before.legend) == (chart.x, chart.y, chart.legend):
            self.plot.chart = chart
        else:
            self._show(chart)
        super().mark(slices.analysis)

    def forget(self) -> None:
        self.hint.say()
        self.table.show_table()
        super().forget()

    def _narrow(self, point: QPointF) -> None:
        chart = self.plot.chart
        if isinstance(chart, Timeline) and (
            group := chart.group_at(self.plot.view, point.x(), point.y())
        ):
            slicing.toggle_slice(self.store, group.filters)

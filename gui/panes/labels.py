"""All labels at once: the averages, a line for each label, and their plot."""

from PySide6.QtCore import QPointF

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.sections.labels.charts import MOST_LABEL_CURVES, LabelCurves, LabelForest
from engine.sections.labels.section import LabelsSection
from engine.sections.names import name_of

from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import Choice
from ..widgets.label_errors import LabelErrorsButton
from ..widgets.layouts import down
from ..widgets.pane import Pane
from ..widgets.table_view import WITH_INTERVAL, ResultTableView
from ..widgets.text import RIGHT, Caption, Paragraph


class AllLabelsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("All labels"))
        self.header.addWidget(Caption(_("with 95% intervals"), "muted", RIGHT, 11), 1)
        self.offer_to_resume()
        self.remarks = Paragraph("muted", 12)
        self.averages = ResultTableView(_("Averages over the labels"), WITH_INTERVAL)
        self.overall = ResultTableView(_("Metrics of all labels"), WITH_INTERVAL)
        self.averages.fix_height(rows=3)
        self.overall.fix_height(rows=1)
        self.fill(down(self.remarks, self.averages, self.overall, None, spacing=8))

    def inputs(self, analysis: Analysis) -> object:
        return self.store.evaluator.estimates()

    def draw(self, analysis: Analysis) -> None:
        section = self.store.section(LabelsSection)
        self.remarks.say(*section.remarks())
        self.averages.show_table(section.averages_table())
        self.overall.show_table(section.overall_table())


class EachLabelPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Each label"))
        self.header.addWidget(Caption(_("click one to open it"), "muted", RIGHT, 11), 1)
        self.label_errors = LabelErrorsButton(store)
        self.header.addWidget(self.label_errors)
        self.table = ResultTableView(_("Metrics for each label"), WITH_INTERVAL)
        self.table.picked.connect(store.open_target)
        self.fill(down(self.table))

    def mark(self, analysis: Analysis) -> None:
        table = self.store.section(LabelsSection).labels_table()
        if table is not self.table.rows.table:
            self.table.show_table(table)


class LabelPlotPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(LabelForest.title))
        self.plotted = Choice(_("Metric to plot"), lambda _key: self.refresh())
        self.add_tools(self.plotted)
        self.plot.clicked.connect(self._open)

    def inputs(self, analysis: Analysis) -> LabelForest:
        section = self.store.section(LabelsSection)
        self.plotted.offer((name_of(key), key) for key in dict.fromkeys(("f1", *section.keys)))
        return section.forest_chart(self.plotted.value)

    def _open(self, position: QPointF) -> None:
        chart = self.plot.chart
        if isinstance(chart, LabelForest) and (
            point := chart.point_at(self.plot.view, position.y())
        ):
            self.store.open_target(point.index)


class LabelCurvesPane(ChartPane):
    """Each label's precision-recall curve."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _(LabelCurves.title))

    def is_wanted(self, analysis: Analysis) -> bool:
        are_few = len(analysis.dataset.classes) <= MOST_LABEL_CURVES
        return are_few and not analysis.is_hard

    def inputs(self, analysis: Analysis) -> LabelCurves:
        return self.store.section(LabelsSection).curves_chart()

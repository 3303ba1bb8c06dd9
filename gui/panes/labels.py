"""All labels at once: the answer, the averages, a line for each label, and their plot."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QResizeEvent

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.sections.labels.curves_chart import MOST_LABEL_CURVES, LabelCurves
from engine.sections.labels.forest_chart import LabelForest
from engine.sections.labels.section import LabelsSection
from engine.sections.labels.sentences import describe_thresholds
from engine.sections.names import name_of

from ..state.navigation import open_label
from ..state.store import Store
from ..widgets.basics import RIGHT, Caption, Choice, Paragraph, down, label
from ..widgets.chart_pane import ChartPane
from ..widgets.label_errors import LabelErrorsButton
from ..widgets.pane import FittedPane, Pane
from ..widgets.table_view import WITH_INTERVAL, ResultTableView


class AllLabelsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("All labels"))
        self.header.addWidget(Caption(_("with 95% intervals"), "muted", RIGHT, 11), 1)
        self.offer_to_resume()
        self.lead, self.remarks = Paragraph(pixels=15), Paragraph("muted", 12)
        self.averages = ResultTableView(_("Averages over the labels"), WITH_INTERVAL)
        self.overall = ResultTableView(_("Metrics of all labels"), WITH_INTERVAL)
        self.averages.fix_height(rows=3)
        self.overall.fix_height(rows=1)
        self.fill(down(self.lead, self.remarks, self.averages, self.overall, None, spacing=8))

    def inputs(self, analysis: Analysis) -> object:
        return self.store.evaluator.estimates()

    def draw(self, analysis: Analysis) -> None:
        section = self.store.section(LabelsSection)
        self.lead.say(section.describe())
        self.remarks.say(*section.remarks())
        self.averages.show_table(section.averages_table())
        self.overall.show_table(section.overall_table())


class EachLabelPane(FittedPane):
    def __init__(self, store: Store, is_fitted: bool = False) -> None:
        """`is_fitted` if a pane below it can use the room that its table leaves."""
        super().__init__(store, _("Each label"))
        self._is_fitted = is_fitted
        self.header.addWidget(Caption(_("click one to open it"), "muted", RIGHT, 11), 1)
        self.label_errors = LabelErrorsButton(store)
        self.header.addWidget(self.label_errors)
        self.thresholds = label("", "muted", wraps=True, pixels=12)
        self.table = ResultTableView(_("Metrics for each label"), WITH_INTERVAL)
        self.table.picked.connect(partial(open_label, store))
        self.fill(down(self.thresholds, (self.table, 1), spacing=2))

    def inputs(self, analysis: Analysis) -> object:
        return self.store.evaluator.inputs

    def draw(self, analysis: Analysis) -> None:
        self.thresholds.setText(describe_thresholds(analysis))

    def mark(self, analysis: Analysis) -> None:
        table = self.store.section(LabelsSection).labels_table()
        if table is not self.table.rows.table:
            self.table.show_table(table)
        self._fit_table()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_table()

    def _fit_table(self) -> None:
        if self._is_fitted:
            text = self.thresholds.heightForWidth(self.width() - 22)
            self.fit_to(self.table, max(text, 0) + 4)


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

    def chart(self, analysis: Analysis) -> LabelForest:
        return self.inputs(analysis)

    def _open(self, position: QPointF) -> None:
        chart = self.plot.chart
        if isinstance(chart, LabelForest) and (
            point := chart.point_at(self.plot.view, position.y())
        ):
            open_label(self.store, point.index)


class LabelCurvesPane(ChartPane):
    """Each label's precision-recall curve. It leaves its room to any rows that are picked."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _(LabelCurves.title))

    def is_wanted(self, analysis: Analysis) -> bool:
        are_few = len(analysis.dataset.classes) <= MOST_LABEL_CURVES
        return are_few and not analysis.is_hard and self.store.state.selection is None

    def inputs(self, analysis: Analysis) -> LabelCurves:
        return self.store.section(LabelsSection).curves_chart()

    def chart(self, analysis: Analysis) -> LabelCurves:
        return self.inputs(analysis)

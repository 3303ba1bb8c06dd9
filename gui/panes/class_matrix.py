"""The K x K confusion matrix."""

from PySide6.QtCore import QPointF, QStringListModel, Qt
from PySide6.QtWidgets import QCompleter

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.sections.classes.matrix_chart import MatrixChart
from engine.sections.classes.section import ClassesSection
from engine.sections.rows.selections import ClassPair

from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import Field, flat_button
from ..widgets.fields import normalisation_choice
from ..widgets.layouts import across


class ClassMatrixPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Confusion matrix"))
        self.normalisation = normalisation_choice(self.refresh)
        self.errors_only = flat_button(
            _("Errors only"), self.refresh, _("Leave out the diagonal"), True
        )
        self.grouped = flat_button(
            _("Group"), self.refresh, _("Bring confused classes together"), True
        )
        self.search = Field(_("Find a class"), 130, _("Find a class"))
        self.names = QStringListModel(self)
        completer = QCompleter(self.names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.activated.connect(self.find_class)
        self.search.setCompleter(completer)
        self.search.returnPressed.connect(lambda: self.find_class(self.search.text()))
        self.add_tools(self.normalisation)
        self.column.insertLayout(1, across(self.errors_only, self.grouped, None, self.search))
        self.plot.clicked.connect(self._select)

    def inputs(self, analysis: Analysis) -> MatrixChart:
        by, errors_only = self.normalisation.value, self.errors_only.isChecked()
        section = self.store.section(ClassesSection)
        return section.matrix_chart(by, errors_only, self.grouped.isChecked())

    def chart(self, analysis: Analysis) -> Chart:
        self.names.setStringList(list(analysis.dataset.classes))
        return self.inputs(analysis)

    def find_class(self, text: str) -> None:
        """Zoom to the class with that name, or else to the first whose name has it."""
        names = [name.casefold() for name in self.store.analysis.dataset.classes]
        text = text.strip().casefold()
        matches = [position for position, name in enumerate(names) if text in name]
        if not text:
            self.reset_zoom()
        elif not matches:
            self.store.complain(Problem(_("No class has “{text}” in its name.", text=text)))
        elif isinstance(self.plot.chart, MatrixChart):
            index = names.index(text) if text in names else matches[0]
            self.plot.set_zoom(self.plot.chart.around(index))
            self.store.update(selection=ClassPair(index, index))

    def _select(self, point: QPointF) -> None:
        if isinstance(self.plot.chart, MatrixChart):
            pair = self.plot.chart.pair_at(self.plot.view, point.x(), point.y())
            self.store.toggle_selection(ClassPair(*pair))

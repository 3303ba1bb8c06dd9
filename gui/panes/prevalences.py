"""A yes/no test's predictive values and cost at several prevalences."""

from dataclasses import replace

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.sections.threshold.section import ThresholdSection
from engine.sections.threshold.tables import prevalences_table

from ..state.store import Store
from ..widgets.layouts import down
from ..widgets.pane import Pane, require_rows
from ..widgets.table_view import ResultTableView
from ..widgets.text import RIGHT, Caption


class PrevalencesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("By prevalence"))
        hint = _("click one to assume it")
        self.header.addWidget(Caption(hint, "muted", RIGHT, 11), 1)
        self.table = ResultTableView(_("By prevalence"), row_height=35, widths=(170,))
        self.table.picked.connect(self._assume)
        self.fill(down(self.table))

    def mark(self, analysis: Analysis) -> None:
        require_rows(analysis)
        self.table.current_key = analysis.conditions.prevalence or 0
        self.table.show_table(prevalences_table(self.store.section(ThresholdSection).estimates()))

    def _assume(self, prevalence: float) -> None:
        conditions = replace(self.store.analysis.conditions, prevalence=prevalence or None)
        self.store.edit(lambda settings: settings.with_conditions(conditions))

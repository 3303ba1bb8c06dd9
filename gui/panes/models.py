"""Every model's figures side by side."""

from dataclasses import replace

from engine.analysis.analysis import Analysis
from engine.analysis.settings import Settings
from engine.base.translation import _
from engine.charts.palette import line_ink
from engine.reports.threshold_sheets import models_sheet

from ..store import Store
from ..widgets.basics import across, button, down, quiet_button
from ..widgets.fitted_pane import FittedPane
from ..widgets.rule_form import RuleForm
from ..widgets.sheet_view import SheetView


class ModelsPane(FittedPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Models"))
        self.table = SheetView(_("Models"), row_height=35, widths=(170,))
        self.table.ink_of = line_ink
        self.table.picked.connect(self._show_model)
        self.form = RuleForm("recall", is_one_line=True)
        self.form.submitted.connect(self.level)
        self.all_classes = quiet_button(
            _("All classes"),
            lambda: store.edit(lambda settings: settings.with_all_classes()),
            _("Compare the models on all classes at once"),
        )
        self.header.addLayout(
            across(self.all_classes, None, _("Set all to"), self.form, button(_("Set"), self.level))
        )
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        self.all_classes.setVisible(analysis.dataset.has_many_classes)

    def mark(self, analysis: Analysis) -> None:
        resampled = [self.store.results.resampled(one) for one in analysis.each_model()]
        intervals = [self.store.results.intervals(one) for one in analysis.each_model()]
        self.table.current_key = analysis.model
        self.table.show_sheet(
            models_sheet(analysis, intervals, resampled, self.store.state.metrics)
        )
        self.fit_to(self.table)

    def level(self) -> None:
        """Compare like with like: every model by the same rule, such as the same recall."""
        models = self.store.analysis.dataset.models
        with self.store.complaining():
            rule = self.form.rule()

            def for_all(settings: Settings) -> Settings:
                for place, model in enumerate(models):
                    if not model.is_hard:
                        settings = settings.with_rule(rule, place)
                return settings

            self.store.edit(for_all)

    def _show_model(self, model: int) -> None:
        self.store.edit(lambda settings: replace(settings, model=model))

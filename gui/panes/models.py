"""Every model's figures side by side."""

from engine.analysis.analysis import Analysis
from engine.analysis.settings import Settings
from engine.base.translation import _
from engine.charts.palette import line_ink
from engine.sections.threshold.costs import is_about_money
from engine.sections.threshold.tables import models_table

from ..state.store import Store
from ..widgets.basics import across, button, down, quiet_button
from ..widgets.fitted_pane import FittedPane
from ..widgets.rule_form import RuleForm
from ..widgets.table_view import ResultTableView


class ModelsPane(FittedPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Models"))
        self.table = ResultTableView(_("Models"), row_height=35, widths=(170,))
        self.table.ink_of = line_ink
        self.table.picked.connect(store.show_model)
        self._sources: list[object] = []
        """What each row on show was made from."""
        self.form = RuleForm("recall", is_one_line=True)
        self.form.submitted.connect(self.level)
        self.all_classes = quiet_button(
            _("All classes"),
            lambda: store.view_all(),
            _("Compare the models on all classes at once"),
        )
        self.header.addLayout(
            across(self.all_classes, None, _("Set all to"), self.form, button(_("Set"), self.level))
        )
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        self.all_classes.setVisible(analysis.dataset.has_many_classes)

    def mark(self, analysis: Analysis) -> None:
        """A drag moves one model's threshold, so only that model's row is made anew."""
        results, picked, models = (
            self.store.results,
            self.store.state.metrics,
            analysis.each_model(),
        )
        self.fit_to(self.table)
        resampled = [results.resampled(one) for one in models]
        intervals = [results.intervals(one) for one in models]
        policies, rows = analysis.policies, self.table.rows.sheet.rows
        has_bands = any(policy.rule_out for policy in policies)
        shared = (
            analysis.evaluation,
            analysis.conditions,
            picked,
            has_bands,
            is_about_money(analysis),
        )
        before = self._sources
        self._sources = [
            (shared, policy, drawn is None, around is None)
            for policy, drawn, around in zip(policies, resampled, intervals, strict=True)
        ]
        pairs = enumerate(zip(before, self._sources, strict=False))
        unchanged = {model: rows[model] for model, (old, new) in pairs if old == new}
        self.table.current_key = analysis.model
        self.table.show_table(models_table(analysis, intervals, resampled, picked, unchanged))

    def forget(self) -> None:
        self._sources = []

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

"""Every model's figures side by side."""

from dataclasses import replace

from engine import words
from engine.analysis import Analysis
from engine.binary.rules import Rule
from engine.charts.palette import line_ink
from engine.reports.sheets import models_sheet
from engine.settings import Settings

from ..store import Store
from ..widgets.basics import Choice, across, button, down, field
from ..widgets.pane import Pane
from ..widgets.sheet_view import SheetView


class ModelsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, "Models")
        self.table = SheetView("Models", row_height=35, first_width=190)
        self.table.ink_of = line_ink
        self.table.picked.connect(self._show_model)
        self.aim = Choice(
            "Set every model to", options=(("recall at least", "recall"), ("FPR at most", "fpr"))
        )
        self.bound = field("The same for every model, in percent", 56)
        self.bound.setText("90")
        self.aim.activated.connect(
            lambda: self.bound.setText("90" if self.aim.value == "recall" else "5")
        )
        self.bound.returnPressed.connect(self.level)
        self.header.addLayout(
            across(None, "Set all to", self.aim, self.bound, "%", button("Set", self.level))
        )
        self.fill(down(self.table))

    def mark(self, analysis: Analysis) -> None:
        resampled = [self.store.results.resampled(one) for one in analysis.each_model()]
        self.table.current_key = analysis.model
        self.table.show_sheet(models_sheet(analysis, resampled))

    def level(self) -> None:
        """Compare like with like: every model at the same recall, or the same FPR."""
        rankings = self.store.analysis.evaluation.rankings
        with self.store.complaining():
            rule = Rule(self.aim.value, words.read_number(self.bound.text(), "bound", True))

            def for_all(settings: Settings) -> Settings:
                for model, ranking in enumerate(rankings):
                    settings = settings if ranking.is_hard else settings.with_rule(rule, model)
                return settings

            self.store.edit(for_all)

    def _show_model(self, model: int) -> None:
        self.store.edit(lambda settings: replace(settings, model=model))

"""Two models row by row: who is right in each true class, and whether they really differ."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from engine.analysis.analysis import Analysis
from engine.base.progress import Progress
from engine.base.translation import _
from engine.evaluators.comparison import (
    Cuts,
    DecisionComparison,
    compare_average_precisions,
    compare_decisions,
    compare_rankings,
    how_cut,
)
from engine.sections.comparison import verdicts

from .. import theme
from ..state.results import debounced
from ..state.store import Store
from ..widgets.basics import Caption, across, down
from ..widgets.pair_pane import PairPane

_TABLE_WIDTH, _TABLE_HEIGHT, _VERDICT_HEIGHT = 170, 118, 84
_TALL = 960


class AgreementPane(PairPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._has_tested = False
        self.classes = Caption("", "muted", pixels=12), Caption("", "muted", pixels=12)
        counts = down(
            self.classes[0], self.row_of_cells(True),
            self.classes[1], self.row_of_cells(False),
            spacing=2,
        )  # fmt: skip
        self.table.setMinimumSize(theme.scaled(_TABLE_WIDTH), theme.scaled(_TABLE_HEIGHT))
        about_p = _("Each p but PR-AUC's allows for the other tests that were made.")
        differences = down((self.table, 1), Caption(about_p, "muted", pixels=11), spacing=2)
        self._top = across(counts, differences, spacing=10)
        self.verdict.setFixedHeight(
            theme.scaled(_VERDICT_HEIGHT)
        )  # so that nothing moves in a drag
        self.fill(down(self._top, self.verdict))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a tall window the table goes under the cells, where it leaves no gap."""
        is_tall = self.window().height() >= theme.scaled(_TALL)
        directions = QBoxLayout.Direction
        self._top.setDirection(directions.TopToBottom if is_tall else directions.LeftToRight)
        for at, share in enumerate((60, 40) if is_tall else (37, 63)):
            self._top.setStretch(at, share)

    def draw(self, analysis: Analysis) -> None:
        super().draw(analysis)
        for caption, name in zip(self.classes, analysis.evaluation.class_names, strict=True):
            caption.set_text(_("Actual {name}", name=name))

    def mark(self, analysis: Analysis) -> None:
        (a, b), names = self.pair(), self.names(analysis)
        evaluation, conditions, results = (
            analysis.evaluation,
            analysis.conditions,
            self.store.results,
        )
        rankings = results.poll("differences", evaluation, partial(compare_rankings, evaluation))
        found = self._decisions(analysis, a, b)
        average_precision = results.poll(
            "PR-AUC difference",
            (evaluation, conditions.prevalence, a, b),
            partial(compare_average_precisions, evaluation, a, b, conditions),
        )
        self.show_counts(True, found.positives if found else None)
        self.show_counts(False, found.negatives if found else None)
        differences = {
            "roc_auc": rankings[a, b].roc_auc if rankings else None,
            "average_precision": average_precision,
            "recall": found.recall if found else None,
            "specificity": found.specificity if found else None,
        }
        self.show_differences(analysis, differences)
        said = [verdicts.on_ranking(rankings[a, b], *names)] if rankings else []
        if found:
            said.append(verdicts.on_decisions(found, *names))
        self.show_verdict(analysis, said, found.rows if found else None)

    def _decisions(self, analysis: Analysis, a: int, b: int) -> DecisionComparison | None:
        # The first is done in the background at any size, since it has SciPy to import.
        at_once = (
            self._has_tested and analysis.dataset.is_small and how_cut(analysis, a, b) is Cuts.FIXED
        )

        def work(progress: Progress) -> DecisionComparison:
            compare = partial(compare_decisions, analysis, a, b, progress)
            return compare() if at_once else debounced(compare, progress)

        inputs = analysis.evaluation, analysis.policies, analysis.conditions, a, b
        found = self.store.results.poll("agreement", inputs, work, at_once)
        self._has_tested |= found is not None
        return found

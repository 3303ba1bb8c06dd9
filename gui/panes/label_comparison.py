"""Several models on all labels at once: their figures, and which of two is better."""

from functools import partial

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.charts.palette import line_ink
from engine.evaluators.label_comparison import COMPARED
from engine.sections.labels import sentences as label_sentences
from engine.sections.labels import tables as label_tables

from .. import theme
from ..state import label_results
from ..state.labels import open_label
from ..state.store import Store
from ..widgets.basics import RIGHT, Caption, across, down
from ..widgets.pair_pane import PairPane
from ..widgets.pane import Pane
from ..widgets.table_view import ResultTableView

_MOST_MODELS_IN_VIEW = 6


class LabelModelsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Models"))
        about = _("on all labels at once, with 95% intervals")
        self.header.addWidget(Caption(about, "muted", RIGHT, 11), 1)
        label_results.offer_to_resume(self)
        self.table = ResultTableView(_("Models on all labels"), row_height=35, widths=(170,))
        self.table.ink_of = line_ink
        self.table.picked.connect(store.show_model)
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        lines = min(len(analysis.dataset.models), _MOST_MODELS_IN_VIEW)
        self.table.setMinimumHeight(theme.scaled(44 + 35 * lines))

    def mark(self, analysis: Analysis) -> None:
        models = analysis.each_model()
        figures = [label_results.figures_or_wait(self.store, one) for one in models]
        found = [label_results.uncertainty(self.store.results, one) for one in models]
        self.table.current_key = analysis.model
        self.table.show_table(label_tables.models_table(analysis, figures, found))


class LabelPairPane(PairPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(_("Which is better"))
        self.setAccessibleName(self.title.text())
        self.verdict.setFont(theme.font(14))
        self.table.fix_height(28 + 22 * len(COMPARED))
        self.each = ResultTableView(_("Two models, label by label"))
        self.each.picked.connect(partial(open_label, store, page="compare"))
        self._shown: object = None
        hint = Caption(_("Click a label to compare the models on it alone."), "muted", pixels=12)
        left = down(self.verdict, self.table, None, spacing=8)
        both = across(left, down(hint, (self.each, 1), spacing=2), spacing=20)
        both.setStretch(0, 38)
        both.setStretch(1, 62)
        self.fill(both)

    def forget(self) -> None:
        self._shown = None

    def mark(self, analysis: Analysis) -> None:
        pair, names = self.pair(), self.names(analysis)
        figures = [
            label_results.figures_or_wait(self.store, analysis.of_model(model)) for model in pair
        ]
        if figures != self._shown:
            self._shown = figures
            self.each.show_table(label_tables.pair_table(analysis, (_("A"), _("B")), figures))
        comparisons = label_results.comparisons(self.store.results, analysis)
        found = comparisons[pair] if comparisons else None
        self.show_differences(analysis, found.differences if found else dict.fromkeys(COMPARED))
        said = label_sentences.on_labels(found, *names) if found else []
        self.show_verdict(analysis, said, found.rows if found else None)

"""Figures for each of many classes, their averages, and the pairs most confused."""

from engine.analysis.analysis import Analysis
from engine.analysis.rows import ClassPair
from engine.base.translation import N_, _
from engine.reports import class_sheets, sentences

from ..store import Store
from ..widgets.basics import RIGHT, Caption, down
from ..widgets.pane import Pane
from ..widgets.sheet_view import SheetView

_AGAINST_THE_REST = N_(
    "Here a threshold on this class's score decides. On the Classes page the top score wins, so "
    "the figures differ."
)


class PerClassPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Each class"))
        self.header.addWidget(
            Caption(_("click one to open it against the rest"), "muted", RIGHT, 11), 1
        )
        self.table = SheetView(_("Figures for each class"), row_height=22)
        self.table.picked.connect(self._open)
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        self.table.show_sheet(class_sheets.classes_sheet(analysis))

    def _open(self, place: int) -> None:
        name = self.store.analysis.dataset.classes[place]
        self.store.edit(lambda settings: settings.with_positive(name))
        self.store.update(page="overview", selection=None, status=_(_AGAINST_THE_REST))


class AveragesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("All classes"))
        self.accuracy = Caption(pixels=12)
        self.table = SheetView(_("Averages over the classes"), row_height=22)
        self.table.setMinimumHeight(98)
        self.fill(down(self.accuracy, (self.table, 1), spacing=2))

    def draw(self, analysis: Analysis) -> None:
        self.accuracy.set_text(sentences.describe_accuracy(analysis.confusion))
        self.table.show_sheet(class_sheets.averages_sheet(analysis))


class ConfusedPairsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Most confused"))
        self.table = SheetView(_("The most confused pairs of classes"), row_height=22)
        self.table.picked.connect(self._select)
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        self.table.show_sheet(class_sheets.pairs_sheet(analysis))

    def mark(self, analysis: Analysis) -> None:
        pair = self.store.state.selection
        self.table.current_key = (
            (pair.true, pair.predicted) if isinstance(pair, ClassPair) else None
        )
        self.table.viewport().update()

    def _select(self, pair: tuple[int, int]) -> None:
        self.store.toggle_selection(ClassPair(*pair))

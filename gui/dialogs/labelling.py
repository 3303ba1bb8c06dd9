"""Labelling drawn rows in the window, blind to the models, with the estimate in sight."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.dataset.dataset import Corrections
from engine.documents.corrections import checked_draw
from engine.sections.corrections import CorrectionsSection, drawn_listing, next_to_label
from engine.sections.rows.detail import blind_detail
from engine.sections.rows.pictures import Pictures, find_pictures
from engine.sections.unlabelled.draw import draw_rows, draw_table

from .. import theme
from ..files import exporting
from ..state.store import Store
from ..widgets.layouts import across
from ..widgets.text import label
from .base import FormDialog
from .row import RowDialog

_LANE = "draw"


class BudgetDialog(FormDialog):
    """Asks how many rows to draw, and then opens or exports them."""

    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent, _("Label more rows"), _("Start labelling"))
        self._window, self._store = parent, store
        question = _("How many rows can you label?")
        self.budget = QSpinBox(minimum=1, maximum=100_000, value=200)
        self.budget.setAccessibleName(question)
        self.budget.lineEdit().textEdited.connect(lambda: self.go.setDefault(True))
        about = _(
            "Limen draws the rows most worth labelling, and you can stop at any one. The results "
            "are then estimated for all rows, assuming that only the scores or chance chose any "
            "earlier labels."
        )
        self.add_button(_("Export the rows…"), self._export, is_apart=True)
        self.fill(across(question, self.budget, None), label(about, "muted", True), self.fault)
        if left := next_to_label(store.state.corrections)[1]:
            text = _("Go on with the last draw ({count} left)", count=display.count(left))
            self.add_button(text, partial(self._draw, 0)).setDefault(True)
        self.resize(520, 170)
        self.budget.selectAll()
        self.finished.connect(lambda: store.jobs.cancel(_LANE))

    def accept(self) -> None:
        self._draw(self.budget.value())

    def _draw(self, budget: int) -> None:
        """Open a new draw, or with no budget the last one."""
        store = self._store
        study, settings, old = store.study, store.settings, store.state.corrections

        def work(progress: Progress) -> tuple[Corrections, Pictures | None]:
            study.dataset.columns.fetch(progress)
            drawn = checked_draw(study, settings, old, budget, progress) if budget else old
            return drawn, find_pictures(study.dataset.columns, study.folder)

        def done(outcome: tuple[Corrections, Pictures | None]) -> None:
            store.correct(outcome[0])
            self.reject()
            LabellingDialog(self._window, store, outcome[1]).open()

        store.jobs.start(_LANE, work, done, lambda problem: self.fault.setText(str(problem)))

    def _export(self) -> None:
        analysis, budget = self._store.analysis, self.budget.value()
        name = exporting.shipped_name(self._store, _("to label"))
        self.reject()
        exporting.export_table(
            self._window, self._store, _("Export the rows to label"), name,
            lambda _progress: draw_table(analysis, draw_rows(analysis, budget)),
        )  # fmt: skip


class LabellingDialog(RowDialog):
    """The drawn rows, from the first that has no label."""

    describe = staticmethod(blind_detail)

    def __init__(self, parent: QWidget, store: Store, pictures: Pictures | None) -> None:
        listing = drawn_listing(store.analysis, store.state.corrections)
        first = next_to_label(store.state.corrections)[0]
        super().__init__(parent, store, listing, pictures, min(first, len(listing) - 1))
        self.setWindowTitle(_("Label more rows"))
        self.text.setFont(theme.font(20))
        self.copy.hide()
        self.calls.hide()

    def _last_index(self) -> int:
        """No row can be skipped, since leaving out the hard ones would bias the estimate."""
        return min(next_to_label(self._store.state.corrections)[0], super()._last_index())

    def _label(self, truth: tuple[int, ...], is_final: bool) -> None:
        super()._label(truth, is_final)
        if is_final:
            self._step(1)

    def _show_headline(self) -> None:
        with suppress(Problem):  # the last estimate stays until the next is ready
            self.headline.setText(self._store.section(CorrectionsSection).headline())
        corrections = self._store.state.corrections
        count = sum(entry.is_given for entry in corrections.values() if entry.stratum)
        text = _(
            "Labelled: {count}. Each label is saved at once. ← goes back. Stop when you like.",
            count=display.count(count),
        )
        is_over = not next_to_label(corrections)[1]
        self.about.set_text(_("That was the last row of the draw.") if is_over else text)

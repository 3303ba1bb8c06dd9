"""Data: what am I judging?"""

from functools import partial

from PySide6.QtWidgets import QLabel, QWidget

from engine.base import display
from engine.base.translation import _
from engine.sections.dataset.accounts import describe_judged
from engine.sections.dataset.section import DatasetSection

from .. import theme
from ..dialogs.labelling import BudgetDialog
from ..files.documents import Documents
from ..files.exporting import export_corrections
from ..panes.question import QuestionPane
from ..panes.reading import AccountsPane, DirectionsPane, OmittedPane, OutcomePane
from ..panes.table import TablePane
from ..state.store import Store
from ..widgets.arrangements import LazyStack, above, beside
from ..widgets.controls import button, menu_button
from ..widgets.layouts import across
from ..widgets.tabbed import tabbed
from ..widgets.text import CENTRE, tip
from .answer import answered
from .context import Context


def _sentence(store: Store) -> str:
    question = store.state.question
    if question is None:
        return describe_judged(store.analysis)
    text = _("Before {name} can be judged, say how to read it.", name=question.reading.table.name)
    meanwhile = _("Meanwhile the other pages show the last analysis.")
    return f"{text} {meanwhile}" if store.state.analysis else text


class LabelControls(QWidget):
    """Labelling more rows, and taking corrections in or out."""

    def __init__(self, documents: Documents, store: Store) -> None:
        super().__init__()
        window, self._store = documents.window, store
        self.more = button(_("Label more rows…"), lambda: BudgetDialog(window, store).open())
        self.files = menu_button(
            _("Corrections") + " ▾", _("The labels that lie over the file's own")
        )
        self.files.menu().addAction(_("Import…"), documents.import_corrections)
        self.export = self.files.menu().addAction(
            _("Export…"), partial(export_corrections, window, store)
        )
        self.setLayout(across(self.more, self.files))
        store.follow(self, self._refresh)

    def _refresh(self) -> None:
        self.more.setHidden(not self._store.analysis.dataset.unlabelled_count)
        self.export.setEnabled(bool(self._store.state.corrections))


class DataPage(LazyStack):
    """The open question, or else the facts."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        question, outcome, directions, table = (
            partial(pane, context.documents)
            for pane in (QuestionPane, OutcomePane, DirectionsPane, TablePane)
        )
        meanings = above((55, outcome), (20, directions), (25, AccountsPane))
        asking = answered(_sentence, beside((36, question), (64, table)))
        panes = beside((32, meanings), (68, tabbed(table, OmittedPane)))
        facts = answered(_sentence, panes, partial(LabelControls, context.documents))
        store = context.store
        store.follow(self, lambda: self.turn_to(asking if store.state.question else facts, store))


class Badge(QLabel):
    """The number of open questions, or else of notes, for the Data tab. It keeps its room."""

    def __init__(self, store: Store) -> None:
        super().__init__(alignment=CENTRE)
        self.setObjectName("badge")
        self.setFont(theme.font(10, is_bold=True))
        self.setFixedSize(theme.scaled(18), theme.scaled(15))
        self._store, self._shown = store, tuple[object, ...]()
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        question, analysis = self._store.state.question, self._store.state.analysis
        if self._shown == (inputs := (question, analysis and analysis.evaluation)):
            return
        self._shown = inputs
        texts = self._store.section(DatasetSection).remarks() if analysis else []
        if question:
            texts = [ambiguity.text for ambiguity in question.asked.ambiguities]
        self.setText(str(len(texts) or ""))
        self.setAccessibleName(_("Questions and notes: {count}", count=len(texts)))
        self.setToolTip(tip(display.shorten(" ".join(texts), 400)))
        self.setProperty("kind", "question" if question else "notes" if texts else "")
        self.style().polish(self)

"""Data: what am I judging?"""

from functools import partial

from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget

from engine.base import display
from engine.base.translation import N_, _
from engine.sections.dataset.accounts import describe_judged
from engine.sections.dataset.section import DatasetSection

from .. import theme
from ..panes.question import QuestionPane
from ..panes.reading import AccountsPane, DirectionsPane, OutcomePane
from ..panes.table import TablePane
from ..state.store import Store
from ..widgets.arrangements import above, beside
from ..widgets.basics import CENTRE, tip
from .answer import answered, needs
from .context import Context


def _sentence(store: Store) -> str:
    if question := store.state.question:
        name = question.reading.table.name
        return _("Before {name} can be judged, say how to read it.", name=name)
    return describe_judged(store.analysis)


class _Page(QStackedWidget):
    """An invitation, the open question or the facts. Each is built when first needed."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        documents, self._store = context.documents, context.store
        table = partial(TablePane, documents)
        meanings = above(
            (1, partial(OutcomePane, documents)), (1, partial(DirectionsPane, documents))
        )
        self._layouts = {
            "empty": needs(
                N_("Open or drop a file of labels and scores, or train a model."),
                (N_("Open…"), documents.browse),
                (N_("Train…"), documents.ask_to_train),
            ),
            "question": answered(
                _sentence, beside((36, partial(QuestionPane, documents)), (64, table))
            ),
            "facts": answered(
                _sentence, beside((29, meanings), (71, above((64, table), (36, AccountsPane))))
            ),
        }
        self._built: dict[str, QWidget] = {}
        self._store.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        state = self._store.state
        key = "question" if state.question else "facts" if state.analysis else "empty"
        if key not in self._built:
            self._built[key] = self._layouts[key](self._store)
            self.addWidget(self._built[key])
        self.setCurrentWidget(self._built[key])


def build(context: Context) -> QWidget:
    return _Page(context)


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

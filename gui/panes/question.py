"""The open question about a table, with each reading that answers it and what that leads to."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from engine.analysis.results import if_ready
from engine.base import display
from engine.base.translation import _
from engine.documents.opening import Request
from engine.documents.revising import OpenQuestion
from engine.sections.dataset.options import NAMES, describe_answer

from .. import theme
from ..dialogs.files import file_to_read, start_beside
from ..files.documents import Documents
from ..state.store import Store
from ..widgets.controls import button
from ..widgets.fields import HorizonField
from ..widgets.layouts import Scrolling, down
from ..widgets.pane import Pane
from ..widgets.text import label


class Card(QAbstractButton):
    """A button with room for a sentence, and for a preview under it."""

    def __init__(self, text: str, pressed: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.preview = label("", "muted", wraps=True, pixels=12)
        lines = label(text, "accent", wraps=True, pixels=13, is_bold=True), self.preview
        for line in lines:
            line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            line.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(down(*lines, spacing=2))
        self.setContentsMargins(10, 7, 10, 7)
        self.clicked.connect(lambda: pressed())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.color("accent" if self.hasFocus() else "border"), 1.5))
            painter.setBrush(theme.color("accent", 0.14 if self.underMouse() else 0.04))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)


class QuestionPane(Pane):
    def __init__(self, documents: Documents, store: Store) -> None:
        super().__init__(store, _("Question"))
        self._documents, self.cards = documents, list[Card]()
        self._shown: OpenQuestion | None = None
        self.cancel = button(_("Cancel"), documents.drop_question)
        self.header.addStretch()
        self.header.addWidget(self.cancel)
        self._list = Scrolling(down())
        self.fill(down(self._list))

    def refresh(self) -> None:
        question = self.store.state.question
        if question is None or not self.isVisible():
            self._shown = None
            return
        if question is not self._shown:
            self._shown = question
            self._ask(question)
        for index, (card, answer) in enumerate(zip(self.cards, question.answers, strict=True)):
            work = partial(question.preview, answer)
            text = if_ready(partial(self.store.results.get, f"preview {index}", question, work))
            card.preview.setText(text or _("Counting…"))
            card.setAccessibleDescription(card.preview.text())

    def _ask(self, question: OpenQuestion) -> None:
        count = len(question.asked.ambiguities)
        self.title.setText(_("Question 1 of {count}", count=count) if count > 1 else _("Question"))
        self.cards = [
            Card(describe_answer(answer), partial(self._documents.take_answer, answer))
            for answer in question.answers
        ]
        fields = {answer.field for answer in question.first.answers if answer.value is None}
        hints = [_("Pick a reading, or give the columns their roles in the table.")]
        if not self.cards:
            hints = (
                [] if fields <= NAMES.keys() else [_("Give the columns their roles in the table.")]
            )
        if named := [_(name) for field, name in NAMES.items() if field in fields - {"sheet"}]:
            hints.append(_("The table's Options offer: {names}.", names=display.listing(named)))
        self.text = label(display.shorten(question.first.text, 700), wraps=True)
        hint = label(" ".join(hints), "muted", wraps=True)
        if "horizon" in fields:
            hint.setText(_("Type the time by which an event counts, and press Enter"))
        typed = [HorizonField(self._documents.reread)] if "horizon" in fields else []
        path = question.reading.table.path
        batch = [self._batch_card(path)] if path and question.asked.may_be_batch else []
        self._list.fill(down(self.text, *batch, hint, *typed, *self.cards, None, spacing=8))
        for first, second in pairwise((self.enlarge, *batch, *typed, *self.cards)):
            self.setTabOrder(first, second)

    def _batch_card(self, batch: Path) -> Card:
        def check() -> None:
            start_beside(batch)
            if saved := file_to_read(self, _("Choose the saved analysis"), "*.limen"):
                self._documents.open(Request(saved, other_data=batch))

        card = Card(_("It has no labels: it is a new batch"), check)
        card.preview.setText(_("Check it against a saved analysis…"))
        return card

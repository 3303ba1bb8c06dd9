"""Learn: what do these words mean?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.base.examples import EXAMPLES, FIVES
from engine.base.translation import N_, _
from engine.sections.digits.images import has_digits

from ..lesson.counts import TypedCounts
from ..lesson.glossary import Glossary
from ..lesson.view import LessonView
from ..panes.digits import DigitGridPane, DigitNumbersPane, HyperplanePane, WeightsPane
from ..panes.plan import GuessedPlan
from ..widgets.arrangements import LazyStack, above, beside
from ..widgets.controls import button, tab_bar
from ..widgets.layouts import Scrolling, across, card, down
from ..widgets.text import Caption, label
from .answer import needs
from .context import Context

View = Callable[[Context], QWidget]


def _examples(context: Context) -> QWidget:
    cards = []
    for example in EXAMPLES:
        opener = button(_("Open"), partial(context.documents.open_example, example, "overview"))
        opener.setAccessibleName(_(example.title))
        title = label(_(example.title), pixels=15, is_bold=True)
        texts = down(title, label(_(example.about), "muted", wraps=True), spacing=2)
        cards.append(card(across(opener, (texts, 1), spacing=16), "pane", 14, 10, 14, 10))
    return Scrolling(down(*cards, None))


def _digits(context: Context) -> QWidget:
    return Scrolling(beside(
        (55, above((60, HyperplanePane), (40, WeightsPane))),
        (45, above((30, DigitGridPane), (70, DigitNumbersPane))),
    )(context.store))  # fmt: skip


def _offer_digits(context: Context) -> QWidget:
    return needs(
        N_("This needs images of digits, such as those of the example or of a model trained here."),
        (N_("Open the digits example"), partial(context.documents.open_example, FIVES)),
    )(context.store)


def _offer_one_digit(context: Context) -> QWidget:
    store = context.store
    return needs(
        N_("Each class has its own hyperplane, so they are shown one at a time."),
        (N_("Open one class"), lambda: store.view_target(store.analysis.decision.main_target)),
    )(store)


@dataclass(frozen=True)
class Topic:
    title: str
    answer: str
    """The sentence that it opens with. Like the title, it is marked with `N_`."""
    view: View


TOPICS = {
    "lesson": Topic(
        N_("Lesson"),
        N_("How a classifier is judged, step by step."),
        lambda context: LessonView(context.course),
    ),
    "counts": Topic(N_("Your counts"), N_("Every formula comes from four counts."), TypedCounts),
    "plan": Topic(
        N_("Sample size"),
        N_("How many labels a study needs, from your guesses."),
        lambda _context: GuessedPlan(),
    ),
    "examples": Topic(N_("Examples"), N_("Data to try every page on."), _examples),
    "digits": Topic(N_("Digits"), N_("How an image becomes a score."), _digits),
    "glossary": Topic(N_("Glossary"), N_("What each term means."), lambda _context: Glossary()),
}
"""The parts of the page, by the key that `State.topic` holds."""


class LearnPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, store = context, context.store
        self.topics = tab_bar(_("Topics"), "switch", (_(topic.title) for topic in TOPICS.values()))
        self.topics.currentChanged.connect(lambda index: store.update(topic=list(TOPICS)[index]))
        self.answer = Caption(pixels=15)
        self.stack = LazyStack()
        line = across(self.topics, (self.answer, 1), spacing=16)
        self.setLayout(down(line, (self.stack, 1), spacing=4))
        store.changed.connect(self._follow)  # ahead of its panes, so that the wrong ones never draw

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        self._hand_over_focus()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        state = self._context.store.state
        topic = TOPICS[state.topic]
        self.topics.setCurrentIndex(list(TOPICS).index(state.topic))
        self.answer.set_text(_(topic.answer))
        view = topic.view
        if view is _digits and not (state.analysis and has_digits(state.analysis)):
            view = _offer_digits
        elif view is _digits and self._context.store.analysis.is_aggregate:
            view = _offer_one_digit
        if self.stack.turn_to(view, self._context):
            self._hand_over_focus()

    def _hand_over_focus(self) -> None:
        """Focus the view, unless keys are turning the topics. The window focuses the page first."""
        if (view := self.stack.currentWidget()) and not self.topics.hasFocus():
            QTimer.singleShot(0, view, view.setFocus)

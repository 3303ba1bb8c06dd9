"""Progress through the lesson. It outlives the widgets, and is kept between launches."""

from functools import partial

from PySide6.QtCore import QObject, QSettings, Signal

from engine.base import translation
from engine.base.examples import Example
from engine.documents.lesson_data import open_example
from engine.documents.opening import Document

from ..state.state import State
from ..state.store import Store
from ..state.thresholds import set_threshold
from .steps import STEPS, Step

_LANE = "lesson"


class Course(QObject):
    moved = Signal()
    """Emitted on a new step, and when its data arrives."""

    def __init__(self, work: Store) -> None:
        super().__init__(work)
        self._work = work
        self.store = Store(self)
        """A separate store, so that nothing done in the lesson reaches the user's work."""
        self.is_ready = False
        """Whether the store holds this step's data."""
        keys, kept = [step.key for step in STEPS], QSettings()
        self.index = keys.index(key) if (key := str(kept.value("lesson/step"))) in keys else 0
        self.done = set(str(kept.value("lesson/done")).split()) & set(keys)
        self._documents: dict[Example, Document] = {}
        self._language = ""
        self._came_from = State.page

    @property
    def step(self) -> Step:
        return STEPS[self.index]

    @property
    def is_open(self) -> bool:
        return (self._work.state.page, self._work.state.topic) == ("learn", "lesson")

    def toggle(self) -> None:
        """Turn to the lesson, or back to the page that it was called from."""
        if self.is_open:
            self._work.update(page=self._came_from)
        else:
            self._came_from = self._work.state.page.replace("learn", State.page)
            self._work.update(page="learn", topic="lesson")

    def resume(self) -> None:
        """Open the step, unless its data is there already and in the language in use."""
        if self._language != translation.language():
            self._language, self._documents = translation.language(), {}
            is_moved = self.is_ready and self.store.can_undo and self.store.analysis.has_threshold
            self.go_to(self.index, self.store.analysis.threshold if is_moved else None)

    def can_move(self, by: int) -> bool:
        return self.is_open and 0 <= self.index + by < len(STEPS)

    def move(self, by: int) -> None:
        if self.can_move(by):
            self.go_to(self.index + by)

    def tick(self) -> None:
        self.done.add(self.step.key)
        QSettings().setValue("lesson/done", " ".join(sorted(self.done)))

    def start_again(self) -> None:
        self.done.clear()
        QSettings().remove("lesson")
        self.go_to(0)

    def go_to(self, index: int, threshold: float | None = None) -> None:
        """Open a step with a fresh state, so that its text is true of what it shows."""
        self.index, self.is_ready = index, False
        QSettings().setValue("lesson/step", self.step.key)
        example = self.step.example

        def opened(document: Document) -> None:
            self._documents[example] = document
            self.store.state = State()
            self.store.show(document, hint=example.about, notices=(), **self.step.state)
            if threshold is not None:
                set_threshold(self.store, threshold)
            self.is_ready = True
            self.moved.emit()

        self.store.jobs.cancel(_LANE)
        if example in self._documents:
            opened(self._documents[example])
        else:
            work = partial(open_example, example)
            self.store.jobs.start(_LANE, work, opened, self.store.complain)
            self.moved.emit()

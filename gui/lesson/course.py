"""Progress through the lesson. It outlives the widgets, which a new language replaces."""

from PySide6.QtCore import QObject, Signal

from engine.documents.lesson_data import Material
from engine.documents.opening import Document

from ..state.store import State, Store
from .steps import STEPS, Step

_LANE = "lesson"


class Course(QObject):
    moved = Signal()
    """Emitted on entering or leaving the lesson, on a new step, and when its data arrives."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.store = Store(self)
        """A separate store, so that nothing done in the lesson reaches the user's work."""
        self.is_open = False
        self.is_ready = False
        """Whether the store holds this step's data."""
        self.index = 0
        self.done: set[str] = set()
        self._documents: dict[tuple[Material, tuple[str, ...]], Document] = {}
        self._class_names: tuple[str, ...] = ()

    @property
    def step(self) -> Step:
        return STEPS[self.index]

    def enter(self) -> None:
        self.is_open = True
        self.go_to(self.index)

    def leave(self) -> None:
        if self.is_open:
            self.is_open = False
            self.store.jobs.cancel(_LANE)
            self.moved.emit()

    def toggle(self) -> None:
        if self.is_open:
            self.leave()
        else:
            self.enter()

    def can_move(self, by: int) -> bool:
        return self.is_open and 0 <= self.index + by < len(STEPS)

    def move(self, by: int) -> None:
        if self.can_move(by):
            self.go_to(self.index + by)

    def go_to(self, index: int, threshold: float | None = None) -> None:
        """Open a step with a fresh state, so that its text is true of what it shows."""
        self.index, self.is_ready = index, False
        material = self.step.material
        self._class_names = material.class_names
        key = material, self._class_names

        def opened(document: Document) -> None:
            self._documents[key] = document
            self.store.state = State()
            self.store.show(document, hint=material.about, notices=(), **self.step.state)
            if threshold is not None:
                self.store.set_threshold(threshold)
            self.is_ready = True
            self.moved.emit()

        self.store.jobs.cancel(_LANE)
        if key in self._documents:
            opened(self._documents[key])
        else:
            self.store.jobs.start(_LANE, material.open, opened, self.store.complain)
            self.moved.emit()

    def reword(self) -> None:
        """Follow a change of language, and reload the step if its class names are translated."""
        if not self.is_open:
            return
        self.store.results.clear()
        self.store.update()
        if self._class_names != self.step.material.class_names:
            self.go_to(self.index, self.store.analysis.threshold if self.is_ready else None)

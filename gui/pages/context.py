"""What a page or a command may work with."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from ..files.documents import Documents
from ..lesson.course import Course
from ..state.store import Store


@dataclass(frozen=True)
class Context:
    window: QWidget
    """The parent of dialogs, which Quit closes."""
    store: Store
    documents: Documents
    course: Course

    @property
    def shown(self) -> Store:
        """The store whose panes are on screen."""
        return self.course.store if self.course.is_open else self.store

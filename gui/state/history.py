"""What Undo and Redo go through."""

from dataclasses import dataclass, field

from engine.analysis.settings import Settings
from engine.documents.opening import Document


@dataclass
class History:
    steps: list[Settings]
    index: int = 0
    readings: dict[int, Document] = field(default_factory=dict)
    """The documents on either side of each new reading, by the index of their step."""
    gesture: object = None
    """The drag that made the last step, and may yet change it."""

    def add_edit(self, settings: Settings, gesture: object) -> None:
        if gesture is None or gesture is not self.gesture:
            self.index += 1
        self.steps[self.index :], self.gesture = [settings], gesture
        self.readings = {index: old for index, old in self.readings.items() if index < self.index}

    def add_reading(self, before: Document, after: Document) -> None:
        if not before.analysis.dataset.is_small:  # only one earlier reading is worth its memory
            self.steps, self.index, self.readings = [before.analysis.settings], 0, {}
        self.add_edit(after.analysis.settings, None)
        self.readings |= {self.index - 1: before, self.index: after}

    def move_to(self, index: int) -> None:
        self.index, self.gesture = index, None

"""What Undo and Redo go through."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine.analysis.settings import Settings
from engine.dataset.dataset import Corrections
from engine.documents.opening import Document


class Step(NamedTuple):
    settings: Settings
    corrections: Corrections

    @staticmethod
    def of(document: Document) -> "Step":
        return Step(document.analysis.settings, document.study.dataset.corrections)


@dataclass
class History:
    steps: list[Step]
    index: int = 0
    readings: dict[int, Document] = field(default_factory=dict)
    """The documents on either side of each new reading, by the index of their step."""
    gesture: object = None
    """The drag that made the last step, and may yet change it."""

    def add_edit(self, step: Step, gesture: object) -> None:
        if gesture is None or gesture is not self.gesture:
            self.index += 1
        self.steps[self.index :], self.gesture = [step], gesture
        self.readings = {index: old for index, old in self.readings.items() if index < self.index}

    def add_reading(self, before: Document, after: Document) -> None:
        if not before.analysis.dataset.is_small:  # only one earlier reading is worth its memory
            self.steps, self.index, self.readings = [self.steps[self.index]], 0, {}
        self.add_edit(Step.of(after), None)
        self.readings |= {self.index - 1: before, self.index: after}

    def move_to(self, index: int) -> None:
        self.index, self.gesture = index, None

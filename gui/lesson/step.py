"""What a step of the lesson is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.documents.lesson_data import Material

from ..state.store import State, Store

Build = Callable[[Store], QWidget]


@dataclass(frozen=True)
class Scene:
    """What a task is judged by."""

    state: State
    analysis: Analysis
    view: QWidget
    """Holds the panes, for the few choices that a pane keeps to itself."""


@dataclass(frozen=True, eq=False)
class Step:
    """Its texts are marked with `N_`."""

    key: str
    title: str
    text: str
    task: str
    moral: str
    """Shown once the task is done."""
    material: Material
    build: Build
    is_done: Callable[[Scene], bool]
    watched: tuple[str, ...] = ()
    """The keys of the metrics whose figures stand under the task."""
    state: Mapping[str, object] = field(default_factory=dict)
    """Fields of the `State` that it starts with."""

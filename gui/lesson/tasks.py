"""The checks by which the lesson notices that a task is done."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.sections.digits.hyperplane import cell_of_row
from engine.sections.rows.selections import ClassPair, InCell

from ..panes.class_matrix import ClassMatrixPane
from ..state.store import State


@dataclass(frozen=True)
class Scene:
    """What a check may look at."""

    state: State
    analysis: Analysis
    view: QWidget
    """The parent of the panes, for the few choices that a pane keeps to itself."""


Check = Callable[[Scene], bool]


def selects(cell: str) -> Check:
    return lambda scene: scene.state.selection == InCell(cell)


def points_at(metric: str) -> Check:
    return lambda scene: scene.state.pointed_metric == metric


def reaches(metric: str, minimum: float) -> Check:
    return lambda scene: scene.analysis.figure(metric) >= minimum


def picks_another_digit(scene: Scene) -> bool:
    """Whether a digit was picked other than the first, which shows by default."""
    return scene.state.picked_row not in (None, 0)


def picks_a_flagged_digit(scene: Scene) -> bool:
    row = scene.state.picked_row
    return row is not None and cell_of_row(scene.analysis, row) in ("tp", "fp")


def picks_a_five(scene: Scene) -> bool:
    row = scene.state.picked_row
    return row is not None and cell_of_row(scene.analysis, row) in ("tp", "fn")


def shows_the_best_model(scene: Scene) -> bool:
    best = max(scene.analysis.each_model(), key=lambda model: model.average_precision)
    return scene.analysis.model == best.model


def selects_a_confusion(scene: Scene) -> bool:
    pair = scene.state.selection
    return isinstance(pair, ClassPair) and pair.true != pair.predicted


def normalises_by_row(scene: Scene) -> bool:
    panes = scene.view.findChildren(ClassMatrixPane)
    return any(pane.normalisation.value == "row" for pane in panes)

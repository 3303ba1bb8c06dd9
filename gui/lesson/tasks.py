"""How the lesson notices that a task is done."""

from collections.abc import Callable

from engine.sections.digits.hyperplane import cell_of_row
from engine.sections.rows.selections import ClassPair, InCell

from ..panes.class_matrix import ClassMatrixPane
from .step import Scene

Task = Callable[[Scene], bool]


def selects(cell: str) -> Task:
    return lambda scene: scene.state.selection == InCell(cell)


def points_at(metric: str) -> Task:
    return lambda scene: scene.state.pointed_metric == metric


def reaches(metric: str, least: float) -> Task:
    return lambda scene: scene.analysis.figure(metric) >= least


def picks_another_digit(scene: Scene) -> bool:
    """Than the first, which shows until one is picked."""
    return scene.state.picked_row not in (None, 0)


def picks_a_flagged_digit(scene: Scene) -> bool:
    row = scene.state.picked_row
    return row is not None and cell_of_row(scene.analysis, row) in ("tp", "fp")


def picks_a_five(scene: Scene) -> bool:
    row = scene.state.picked_row
    return row is not None and cell_of_row(scene.analysis, row) in ("tp", "fn")


def shows_the_best_model(scene: Scene) -> bool:
    best = max(scene.analysis.each_model(), key=lambda one: one.average_precision)
    return scene.analysis.model == best.model


def selects_a_confusion(scene: Scene) -> bool:
    pair = scene.state.selection
    return isinstance(pair, ClassPair) and pair.true != pair.predicted


def normalises_by_row(scene: Scene) -> bool:
    panes = scene.view.findChildren(ClassMatrixPane)
    return any(pane.normalisation.value == "row" for pane in panes)

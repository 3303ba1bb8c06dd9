"""The checks by which the lesson judges what was done, and says what that was."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from engine.base import display
from engine.base.translation import _
from engine.metrics.counts import CELLS
from engine.metrics.registry import MATRIX_METRICS
from engine.sections.digits.hyperplane import cell_of_row
from engine.sections.digits.section import DigitsSection
from engine.sections.rows.selections import ClassPair, InCell

from ..panes.class_matrix import ClassMatrixPane
from ..state.store import Store
from .panes import AreasPane


@dataclass(frozen=True)
class Attempt:
    is_right: bool
    description: str = ""
    """What was clicked, as the answer to a wrong attempt begins."""


Check = Callable[[Store, QWidget], Attempt | None]
"""Judges the store and the parent of the panes. It returns `None` until something is tried."""
FIRST_ZERO = 1
"""The row that is picked at first where a 5, as the first digit is, would give the task away."""


def selects(wanted: str) -> Check:
    def check(store: Store, _stage: QWidget) -> Attempt | None:
        if not isinstance(selection := store.state.selection, InCell):
            return None
        cell, (positive, negative) = CELLS[selection.cell], store.analysis.evaluation.class_names
        text = _(
            "That is {cell}: really “{true}”, and predicted “{predicted}”.",
            cell=cell.key.upper(),
            true=positive if cell.is_positive else negative,
            predicted=positive if cell.is_flagged else negative,
        )
        return Attempt(cell.key == wanted, text)

    return check


def picks_recall(store: Store, _stage: QWidget) -> Attempt | None:
    if (key := store.state.pointed_metric) is None:
        return None
    if key not in MATRIX_METRICS:
        return Attempt(False, _("N only counts the cases."))
    metric = MATRIX_METRICS[key]
    text = _(
        "{metric} answers another question. {question}",
        metric=metric.title,
        question=_(metric.answers),
    )
    return Attempt(key == "recall", text)


def reaches(metric: str, minimum: float) -> Check:
    def check(store: Store, _stage: QWidget) -> Attempt | None:
        is_reached = store.analysis.figure(metric) >= minimum
        return Attempt(is_reached, _("Not yet.")) if store.can_undo else None

    return check


def picks_another_digit(store: Store, _stage: QWidget) -> Attempt | None:
    """Any digit will do but the first, which shows by default."""
    return Attempt(True) if store.state.picked_row else None


def picks_digit_in(*cells: str) -> Check:
    def check(store: Store, _stage: QWidget) -> Attempt | None:
        if (row := store.state.picked_row) is None or row == FIRST_ZERO:
            return None
        digit = store.section(DigitsSection).digits().name(row)
        text = _("That digit is labelled {digit}.", digit=digit)
        return Attempt(cell_of_row(store.analysis, row) in cells, text)

    return check


def picks_the_best_model(store: Store, stage: QWidget) -> Attempt | None:
    analysis = store.analysis
    if not any(pane.was_clicked for pane in stage.findChildren(AreasPane)):
        return None
    best = max(analysis.each_model(), key=lambda model: model.average_precision)
    area = display.decimal(analysis.average_precision)
    text = _("That is {model}, whose PR-AUC is {area}.", model=analysis.name, area=area)
    return Attempt(analysis.model == best.model, text)


def selects_a_confusion(store: Store, _stage: QWidget) -> Attempt | None:
    if not isinstance(pair := store.state.selection, ClassPair):
        return None
    if not store.analysis.confusion.matrix[pair.true, pair.predicted]:
        return Attempt(False, _("That cell is empty: the classifier never made that mistake."))
    digit = store.analysis.dataset.classes[pair.true]
    text = _("That cell is on the diagonal: each {digit} in it was recognised.", digit=digit)
    return Attempt(pair.true != pair.predicted, text)


def normalises_by_row(_store: Store, stage: QWidget) -> Attempt | None:
    [choice] = (pane.normalisation for pane in stage.findChildren(ClassMatrixPane))
    text = _("The cells now show “{choice}”.", choice=choice.currentText())
    return Attempt(choice.value == "row", text) if choice.value in ("row", "column") else None

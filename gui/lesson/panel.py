"""The lesson's side panel: a step's text and task, and the way to the other steps."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from engine.base import display
from engine.base.translation import _
from engine.metrics.registry import MATRIX_METRICS

from .. import theme
from ..widgets.controls import Choice, button, flat_button
from ..widgets.layouts import Scrolling, across, card, down
from ..widgets.symbols import progress_badge
from ..widgets.text import Caption, label
from .course import Course
from .steps import STEPS
from .tasks import Attempt

_MAX_METRICS = 3
_LARGE_SIZE = 320, 500
"""The width and height from which the panel uses larger text."""


class Panel(QFrame):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self.course = course
        self.setObjectName("pane")
        self.setAccessibleName(_("Lesson"))
        self.setMinimumWidth(theme.scaled(290))
        self.setMaximumWidth(theme.scaled(420))
        self.position = label("", "muted")
        self.again = flat_button(_("Start again"), course.start_again, _("Clear every tick"))
        titles = ((_(step.title), index) for index, step in enumerate(STEPS))
        self.steps = Choice(_("Step"), course.go_to, titles)
        self.steps.setIconSize(QSize(theme.scaled(16), theme.scaled(16)))
        self.steps.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.text, self.task = label(wraps=True), label(wraps=True)
        self.moral, self.hint = label(ink="accent", wraps=True), label(ink="warning", wraps=True)
        self.metrics = [Caption(pixels=15, is_bold=True) for _index in range(_MAX_METRICS)]
        self.back = button(_("Back"), partial(course.move, -1))
        self.next = button(_("Next"), partial(course.move, 1))
        inside = down(self.task, *self.metrics, self.moral, self.hint, spacing=4)
        task = card(inside, "notice", 10, 6, 6, 6)
        self.page = Scrolling(down(self.text, task, None, spacing=10))
        for text in (self.text, self.task, self.moral, self.hint):
            text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = down(
            across(self.position, None, self.again),
            self.steps,
            (self.page, 1),
            across((self.back, 1), (self.next, 1)),
            spacing=8,
        )
        layout.setContentsMargins(12, 6, 12, 10)
        self.setLayout(layout)
        self.page.verticalScrollBar().rangeChanged.connect(self._reveal_answer)

    def show_step(self) -> None:
        course, step = self.course, self.course.step
        number, total = display.count(course.index + 1), display.count(len(STEPS))
        self.position.setText(_("Step {number} of {total}", number=number, total=total))
        self.text.setText(_(step.text))
        self.task.setText(_(step.task))
        self.moral.setText(_("Done. {moral}", moral=_(step.moral)))
        for index, caption in enumerate(self.metrics):
            caption.set_text("")
            caption.setVisible(index < len(step.metrics))
        self.back.setEnabled(course.can_move(-1))
        self.next.setEnabled(course.can_move(1))
        self.page.verticalScrollBar().setValue(0)
        self.show_attempt(None)

    def show_metrics(self) -> None:
        """Update the step's metrics. This runs in every frame of a drag."""
        for key, caption in zip(self.course.step.metrics, self.metrics, strict=False):
            metric = MATRIX_METRICS[key]
            value = metric.show(self.course.store.analysis.figure(key))
            caption.set_text(_("{metric}: {value}", metric=_(metric.name), value=value))

    def show_attempt(self, attempt: Attempt | None) -> None:
        """Answer an attempt with the moral, or else with what it was and a hint."""
        course = self.course
        self.moral.setVisible(bool(attempt and attempt.is_right))
        self.hint.setVisible(bool(attempt and not attempt.is_right))
        self.hint.setText(f"{attempt.description} {_(course.step.hint)}" if attempt else "")
        for index, step in enumerate(STEPS):
            is_done = step.key in course.done
            spoken = _("{step}, done", step=_(step.title)) if is_done else _(step.title)
            self.steps.setItemIcon(index, progress_badge(is_done))
            self.steps.setItemData(index, spoken, Qt.ItemDataRole.AccessibleTextRole)
        self.steps.select(course.index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width, height = map(theme.scaled, _LARGE_SIZE)
        pixels = 17 if self.width() >= width and self.height() >= height else 14
        for plain in (self.text, self.moral, self.hint):
            plain.setFont(theme.font(pixels))
        for bold in (self.steps, self.task):
            bold.setFont(theme.font(pixels, is_bold=True))

    def _reveal_answer(self, _minimum: int, maximum: int) -> None:
        """Scroll to the answer to an attempt, which may have arrived out of sight."""
        if self.moral.isVisible() or self.hint.isVisible():
            self.page.verticalScrollBar().setValue(maximum)

"""The side panel: what a step says, its task, and the way to the other steps."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from engine.base import display
from engine.base.translation import _
from engine.metrics.counts import METRICS

from .. import theme
from ..widgets.basics import Caption, Choice, across, button, down, label, quiet_button
from ..widgets.symbols import progress_badge
from .course import Course
from .steps import STEPS

_MOST_WATCHED = 3
_ROOMY = 320, 600
"""A panel this wide and this high has room for larger letters."""


class Panel(QFrame):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self.course = course
        self.setObjectName("pane")
        self.setAccessibleName(_("Lesson"))
        self.setMinimumWidth(theme.scaled(290))
        self.setMaximumWidth(theme.scaled(420))
        self.position = label("", "muted")
        self.leave = quiet_button(_("Leave the lesson"), course.leave, _("Back to your own work"))
        titles = ((_(step.title), at) for at, step in enumerate(STEPS))
        self.steps = Choice(_("Step"), course.go_to, titles)
        self.steps.setIconSize(QSize(theme.scaled(16), theme.scaled(16)))
        self.steps.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.text, self.task = label(wraps=True), label(wraps=True)
        self.moral = label(ink="accent", wraps=True)
        self.figures = [Caption(pixels=15, is_bold=True) for _figure in range(_MOST_WATCHED)]
        self.back = button(_("Back"), partial(course.turn, -1))
        self.next = button(_("Next"), self._go_on)
        card = QFrame()
        card.setObjectName("notice")
        inside = down(self.task, *self.figures, self.moral, spacing=4)
        inside.setContentsMargins(10, 6, 6, 6)
        card.setLayout(inside)
        page = QWidget()
        page.setLayout(down(self.text, card, None, spacing=10))
        self.page = QScrollArea(widgetResizable=True)
        self.page.setFrameShape(QFrame.Shape.NoFrame)
        self.page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.page.setWidget(page)
        page.setAutoFillBackground(False)
        self.page.viewport().setAutoFillBackground(False)
        for text in (self.text, self.task, self.moral):
            text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = down(
            across(self.position, None, self.leave),
            self.steps,
            (self.page, 1),
            across((self.back, 1), (self.next, 1)),
            spacing=8,
        )
        layout.setContentsMargins(12, 6, 12, 10)
        self.setLayout(layout)
        self.page.verticalScrollBar().rangeChanged.connect(self._reveal_moral)
        self._ticked: set[str] | None = None

    def show_step(self) -> None:
        course, step = self.course, self.course.step
        number, total = display.count(course.place + 1), display.count(len(STEPS))
        self.position.setText(_("Step {number} of {total}", number=number, total=total))
        self.text.setText(_(step.text))
        self.task.setText(_(step.task))
        self.moral.setText(_("Done. {moral}", moral=_(step.moral)))
        for at, figure in enumerate(self.figures):
            figure.set_text("")
            figure.setVisible(at < len(step.watched))
        self.back.setEnabled(course.can_turn(-1))
        self.next.setText(_("Next") if course.can_turn(1) else _("Finish"))
        self.page.verticalScrollBar().setValue(0)
        self._ticked = None
        self.show_progress()

    def show_progress(self) -> None:
        """Runs in every frame of a drag."""
        course = self.course
        if course.is_ready:
            for key, caption in zip(course.step.watched, self.figures, strict=False):
                metric = METRICS[key]
                figure = metric.show(course.store.analysis.figure(key))
                caption.set_text(_("{metric}: {figure}", metric=_(metric.name), figure=figure))
        if self._ticked != course.done:
            self._ticked = set(course.done)
            self.moral.setVisible(course.step.key in course.done)
            for at, step in enumerate(STEPS):
                is_done = step.key in course.done
                spoken = _("{step}, done", step=_(step.title)) if is_done else _(step.title)
                self.steps.setItemIcon(at, progress_badge(is_done))
                self.steps.setItemData(at, spoken, Qt.ItemDataRole.AccessibleTextRole)
            self.steps.select(course.place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        pixels = 17 if self.width() >= _ROOMY[0] and self.height() >= _ROOMY[1] else 14
        for plain in (self.text, self.moral):
            plain.setFont(theme.font(pixels))
        for bold in (self.steps, self.task):
            bold.setFont(theme.font(pixels, is_bold=True))

    def _reveal_moral(self, _least: int, most: int) -> None:
        """Where the text only just fits, the news that the task is done would be out of sight."""
        if self.moral.isVisible():
            self.page.verticalScrollBar().setValue(most)

    def _go_on(self) -> None:
        if self.course.can_turn(1):
            self.course.turn(1)
        else:
            self.course.leave()

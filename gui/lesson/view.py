"""The lesson on screen: the panel, and beside it the panes of one step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.base.translation import _

from ..app.bars import Notices
from ..widgets.basics import CENTRE, Choice, Scrolling, across, down, label
from .course import Course
from .panel import Panel
from .tasks import Scene


class LessonView(QWidget):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self.course = course
        self.panel = Panel(course)
        self.stage = QWidget()
        self._column = down((self.stage, 1))
        self.notices = Notices(course.store, self)
        layout = across((self.panel, 27))
        layout.addLayout(self._column, 73)
        layout.setContentsMargins(8, 4, 8, 0)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        course.moved.connect(self._set_stage)
        course.store.changed.connect(self._check_task)
        self._set_stage()

    def _set_stage(self) -> None:
        course = self.course
        if not course.is_open:
            return
        # Hidden at once, so that no pane draws data that was meant for another.
        self.stage.hide()
        self.stage.deleteLater()
        self._column.removeWidget(self.stage)
        if course.is_ready:
            self.stage = Scrolling(course.step.build(course.store))
        else:
            self.stage = waiting = label(_("Opening the example…"), "muted")
            waiting.setAlignment(CENTRE)
        for choice in self.stage.findChildren(Choice):
            choice.activated.connect(self._check_task)
        self._column.addWidget(self.stage, 1)
        self.panel.show_step()
        self.setFocus()  # so that the arrow keys step the threshold at once

    def _check_task(self) -> None:
        course, store = self.course, self.course.store
        if not (course.is_open and course.is_ready):
            return
        if course.step.is_done(Scene(store.state, store.analysis, self)):
            course.done.add(course.step.key)
        self.panel.show_progress()

"""The lesson on screen: the panel, and beside it the panes of one step."""

from contextlib import suppress

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from engine.base.errors import Problem
from engine.base.translation import _

from ..widgets.controls import Choice
from ..widgets.layouts import Scrolling, across, down
from ..widgets.text import CENTRE, label
from .course import Course
from .panel import Panel

_REST = 300
"""The milliseconds without a change after which an attempt is judged. Held keys repeat sooner."""


class LessonView(QWidget):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self.course = course
        course.resume()
        self.panel = Panel(course)
        self.stage = QWidget()
        self._column = down(self.stage)
        self.setLayout(across((self.panel, 27), (self._column, 73)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.resting = QTimer(self, singleShot=True, interval=_REST)
        self.resting.timeout.connect(self._judge)
        course.moved.connect(self._set_stage)
        course.store.changed.connect(self._follow)
        self._set_stage()

    def _set_stage(self) -> None:
        course = self.course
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
            choice.activated.connect(self._follow)
        self._column.addWidget(self.stage, 1)
        self.panel.show_step()
        self._follow()
        self.setFocus()  # so that the arrow keys step the threshold at once

    def _follow(self) -> None:
        if self.course.is_ready:
            self.panel.show_metrics()
            self.resting.start()

    def _judge(self) -> None:
        """Judge where things have come to rest, and never what a drag is passing through."""
        course = self.course
        if QApplication.mouseButtons():
            self.resting.start()
        elif course.is_ready:
            with suppress(Problem):  # the images are still being read, and will be announced
                attempt = course.step.check(course.store, self.stage)
                if attempt and attempt.is_right:
                    course.tick()
                self.panel.show_attempt(attempt)

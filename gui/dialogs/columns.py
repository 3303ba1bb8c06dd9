"""The import dialog: a preview of the table, each column's role, and any open questions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _
from engine.documents.sources import Directions
from engine.reading.ambiguities import LOWER_IS_POSITIVE, Answer
from engine.reading.interpret import Reading, interpret
from engine.reading.schema import Schema
from engine.sections.dataset.descriptions import describe_dataset

from .. import theme
from ..state.jobs import Jobs
from ..widgets.basics import across, label
from .ambiguities import AmbiguityList
from .base import Dialog
from .preview import TablePreview
from .roles import RoleForm

_LANE = "columns"


class ColumnsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        first: Reading,
        main_schema: Schema | None,
        directions: Directions,
        chosen: Callable[[Reading, Directions], None],
    ) -> None:
        """`main_schema` is that of the table that this one is to be added to, if any."""
        super().__init__(parent, _("How to read {name}", name=first.table.name), _("Open"))
        self.jobs, self.reading, self.choices = jobs, first, first.choices
        self._beside, self._chosen = main_schema, chosen
        self.sentence = label(wraps=True)
        self.ambiguities = AmbiguityList(self._answer)
        for top in (self.sentence, self.ambiguities):  # so that the form stays under the pointer
            top.setMinimumHeight(theme.scaled(52))
        self.form = RoleForm(self._pick, self._describe, directions)
        side = QScrollArea(widgetResizable=True)
        side.setFrameShape(QFrame.Shape.NoFrame)
        side.setWidget(self.form)
        side.setFixedWidth(theme.scaled(380))
        self.preview = TablePreview()
        body = QWidget()
        body.setLayout(across(side, (self.preview, 1), spacing=14))
        self.fill(self.sentence, self.ambiguities, (body, 1))
        self.resize(980, 660)
        self.finished.connect(lambda: jobs.cancel(_LANE))
        self._show(first)
        if first.schema.ambiguities:
            self.form.controls[first.schema.ambiguities[0].field].setFocus()

    def accept(self) -> None:
        if self.go.isEnabled():
            super().accept()
            self._chosen(self.reading, self.form.directions)

    def _pick(self, field: str, value: Any) -> None:
        self.choices = self.choices.revised(field, value, self.reading.settled)
        self._read()

    def _answer(self, answer: Answer) -> None:
        if LOWER_IS_POSITIVE in answer.parts:
            self.form.directions |= dict.fromkeys(answer.options["scores"], True)
        if answer.reading:  # it was tried with exactly these options
            self.choices = answer.applied_to(self.choices)
            self._read()
        else:
            self._pick(answer.field, answer.value)

    def _read(self) -> None:
        self.go.setEnabled(False)
        work = partial(interpret, self.reading.as_read, self.choices, main_schema=self._beside)
        self.jobs.start(_LANE, work, self._show, self._fail, is_announced=False)

    def _show(self, reading: Reading) -> None:
        self.reading = reading
        self.ambiguities.show_ambiguities(reading.schema.ambiguities)
        self.form.show_reading(reading)
        self.preview.show_table(reading.table, reading.schema.roles)
        self._describe()
        self.go.setEnabled(reading.built is not None)

    def _fail(self, problem: Problem) -> None:
        """Show the problem, and leave the controls as set so that the choice can be undone."""
        self._show(replace(self.reading, choices=self.choices, schema=Schema(), built=None))
        self.ambiguities.show_problem(problem)

    def _describe(self) -> None:
        dataset = self.reading.built
        self.sentence.setVisible(dataset is not None)
        if dataset is not None:
            directions = [self.form.directions.get(model.id, False) for model in dataset.models]
            sentences = [*describe_dataset(dataset, dataset.positive, directions), *dataset.notes]
            self.sentence.setText(display.shorten(" ".join(sentences), 700))

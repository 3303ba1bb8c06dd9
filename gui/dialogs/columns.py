"""The import dialog: a preview of the table, each column's role, and whatever is in doubt."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QWidget,
)

from engine.base import display
from engine.base.errors import Problem, Question
from engine.dataset.dataset import Predictions
from engine.documents.opening import Attempt, Directions, attempt
from engine.reading.choices import Choices

from .. import theme
from ..jobs import Jobs
from ..widgets.basics import Choice, across, button, down, label, quiet_button, without_mnemonic
from .base import Dialog
from .files import file_to_read
from .preview import Preview

Lower = bool | frozenset[str]
"""Whether lower scores mean positive: for all models, for none, or for those named."""
_LANE = "columns"
_AUTOMATIC = ("Automatic", None)
_ANSWERS = {
    "decimal": (
        "Decimal mark",
        [("Point: 1,234 is a thousand", "point"), ("Comma: 1,234 is about one", "comma")],
    ),
    "letter_case": ("Cat and cat", [("One class", "merge"), ("Two classes", "keep")]),
    "score_of": (
        "Score is for",
        [("The positive class", "positive"), ("The predicted class", "predicted")],
    ),
}
_TICKS = {"skip_bad_rows": "Leave out bad rows", "keep_na": "NA and None are classes"}
_RARE = {*_ANSWERS, *_TICKS, "class_order"}


class ColumnsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        first: Attempt,
        chosen: Callable[[Predictions, Directions], None],
        lower: Lower = False,
    ) -> None:
        super().__init__(parent, f"How to read {first.table.name}", "Open")
        self.jobs, self.attempt, self.choices, self._chosen = jobs, first, first.choices, chosen
        self._lower = lower
        self.pickers = {
            key: Choice(name, partial(self._pick, key))
            for key, name in (
                ("sheet", "Sheet"), ("label", "True class"), ("positive", "Positive class"),
                ("predictions", "Hard prediction"), ("weight", "Weight or count"),
                ("id", "Matched by"), *((key, name) for key, (name, _) in _ANSWERS.items()),
            )
        }  # fmt: skip
        self.scores = QListWidget()
        self.scores.setAccessibleName("Scores")
        self.scores.setMinimumHeight(70)
        self.scores.itemChanged.connect(self._tick_scores)
        self.direction = Choice("Direction", self._pick_direction)
        self.labels_file = button("", self._pick_labels_file)
        self.labels_file.setAccessibleName("Labels are in")
        self.ticks = {key: QCheckBox(text) for key, text in _TICKS.items()}
        for key, tick in self.ticks.items():
            tick.clicked.connect(partial(self._tick, key))
        self.class_order = QLineEdit(placeholderText="cat, dog, bird")
        self.class_order.setAccessibleName("Class order")
        self.class_order.textEdited.connect(
            lambda text: self._pick(
                "class_order", tuple(filter(None, map(str.strip, text.split(","))))
            )
        )
        self.more = quiet_button("More choices", lambda: self._show(self.attempt), is_toggle=True)
        self.controls: dict[str, QWidget] = {
            **self.pickers, **self.ticks, "scores": self.scores, "direction": self.direction,
            "labels_file": self.labels_file, "class_order": self.class_order,
        }  # fmt: skip
        self.form = QFormLayout()
        order = "sheet label positive scores direction predictions weight labels_file id"
        for key in (*order.split(), *_ANSWERS, "class_order", *_TICKS):
            self.form.addRow(label(self.controls[key].accessibleName() or " "), self.controls[key])
        self.preview = Preview()
        self.sentence = label(wraps=True)
        self.sentence.setMinimumHeight(40)
        side = QWidget()
        side.setLayout(down(self.form, across(self.more, None)))
        side.setFixedWidth(350)
        self.fill(self.sentence, across(side, (self.preview, 1), spacing=14))
        self.resize(960, 520)
        self.finished.connect(lambda: jobs.cancel(_LANE))
        self._show(first)

    def accept(self) -> None:
        if isinstance(self.attempt.outcome, Predictions):
            super().accept()
            self._chosen(self.attempt.outcome, list(self._directions().values()))

    def _directions(self) -> dict[str, bool]:
        outcome, lower = self.attempt.outcome, self._lower
        names = list(self.attempt.roles.scores)
        if isinstance(outcome, Predictions):
            names = outcome.model_names(outcome.choices.positive)
        return {name: lower if isinstance(lower, bool) else name in lower for name in names}

    def _pick_direction(self, lower: Lower) -> None:
        self._lower = lower
        self._show(self.attempt)

    def _offer_directions(self) -> None:
        directions = self._directions()
        lower = frozenset(name for name, is_lower in directions.items() if is_lower)
        is_mixed = 0 < len(lower) < len(directions)
        mixes = [frozenset([name]) for name in directions] if len(directions) > 1 else []
        self.direction.offer(
            [("Higher means positive", False), ("Lower means positive", True)]
            + [
                (f"Lower for {display.listing(sorted(mix))} only", mix)
                for mix in dict.fromkeys(mixes + [lower] * is_mixed)
            ]
        )
        self.direction.select(lower if is_mixed else bool(lower) or self._lower is True)

    def _pick(self, key: str, value: Any) -> None:
        if key == "sheet":
            self.choices = Choices(labels_file=self.choices.labels_file)
        elif key in ("label", "labels_file"):
            self.choices = replace(
                self.choices,
                positive=None,
                class_order=(),
                label=None,
                id=None if key != "label" else self.choices.id,
            )
        if key in ("label", "weight", "scores", "predictions"):  # a column has one role
            taken = set(value) if isinstance(value, tuple) else {value}
            self.choices = self.choices.releasing(taken)
        self.choices = replace(self.choices, **{key: value})
        self.go.setEnabled(False)
        work = partial(attempt, self.attempt.as_read, self.choices)
        self.jobs.start(_LANE, work, self._show, self._fail, is_announced=False)

    def _tick(self, key: str, _is_checked: bool = False) -> None:
        """Asks the box, because `clicked` passes nothing to a `partial`."""
        self._pick(key, self.ticks[key].isChecked())

    def _tick_scores(self) -> None:
        items = map(self.scores.item, range(self.scores.count()))
        self._pick(
            "scores",
            tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked),
        )

    def _pick_labels_file(self) -> None:
        if self.choices.labels_file:
            self._pick("labels_file", None)
        elif path := file_to_read(self, "The file with the true labels"):
            self._pick("labels_file", path)

    def _fail(self, problem: Problem) -> None:
        self._show(replace(self.attempt, outcome=problem))

    def _show(self, attempt: Attempt) -> None:
        self.attempt = attempt
        outcome, roles, table = attempt.outcome, attempt.roles, attempt.table
        doubt = outcome.choice if isinstance(outcome, Question) else None
        if isinstance(outcome, Predictions):
            directions = list(self._directions().values())
            self.sentence.setText(
                " ".join((outcome.describe(roles.positive, directions) + ".", *outcome.notes))
            )
        else:
            self.sentence.setText(
                display.shorten(
                    outcome.doubt if isinstance(outcome, Question) else str(outcome), 600
                )
            )
        ink = theme.color("text" if isinstance(outcome, Predictions) else "warning")
        self.sentence.setStyleSheet(f"color: {ink.name()}")
        self.go.setEnabled(isinstance(outcome, Predictions))
        self._offer(attempt)
        self._offer_directions()
        self.preview.show_attempt(attempt)
        for key, control in self.controls.items():
            is_relevant = {"sheet": len(table.all_sheets) > 1, "id": bool(roles.labels_file)}.get(
                key, True
            )
            if key in _RARE:
                is_relevant = self.more.isChecked() or bool(getattr(self.choices, key))
            is_marked = key == doubt or (key, doubt) == ("skip_bad_rows", "keep_na")
            self.form.setRowVisible(control, is_relevant or is_marked)
            name = self.form.labelForField(control)
            name.setStyleSheet(
                f"color: {theme.color('warning').name()}; font-weight: 600" * is_marked
            )
            name.setProperty("text", f"{'▸ ' * is_marked}{control.accessibleName()} ")
        if doubt in self.controls and not self.isVisible():
            self.controls[doubt].setFocus()

    def _offer(self, attempt: Attempt) -> None:
        roles, table, none = attempt.roles, attempt.table, ("None", None)
        columns = [(name, name) for name in table.columns]
        hard = [("None", ()), *((name, (name,)) for name in table.columns)]
        if len(roles.predictions) > 1:
            hard.append((display.listing(roles.predictions), roles.predictions))
        everyone = (
            ("All classes", None) if roles.positive is None and self.go.isEnabled() else _AUTOMATIC
        )
        options: dict[str, list[Any]] = {
            "sheet": [_AUTOMATIC, *((name, name) for name in table.all_sheets)],
            "label": [_AUTOMATIC, *columns],
            "positive": [everyone, *((name, name) for name in attempt.classes)],
            "predictions": hard,
            "weight": [none, *columns],
            "id": [_AUTOMATIC, *columns],
            **{key: [_AUTOMATIC, *answers] for key, (_, answers) in _ANSWERS.items()},
        }
        for key, picker in self.pickers.items():
            picker.offer(options[key])
            picker.select(getattr(roles, key))
        for key, tick in self.ticks.items():
            tick.setChecked(getattr(roles, key))
        if not self.class_order.hasFocus():
            self.class_order.setText(", ".join(roles.class_order))
        other = roles.labels_file
        self.labels_file.setText(
            f"{without_mnemonic(display.shorten(other.name, 24))}  ✕"
            if other
            else "This file. Use another…"
        )
        self.scores.blockSignals(True)
        if [self.scores.item(at).text() for at in range(self.scores.count())] != table.columns:
            self.scores.clear()
            self.scores.addItems(table.columns)
        ticked = set(roles.scores)
        for item in map(self.scores.item, range(self.scores.count())):
            item.setCheckState(
                Qt.CheckState.Checked if item.text() in ticked else Qt.CheckState.Unchecked
            )
        self.scores.blockSignals(False)

"""The controls of the import dialog: one for each of the `ReadOptions`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QListWidget, QWidget

from engine.base import display
from engine.base.translation import N_, _
from engine.dataset.roles import Role
from engine.documents.sources import Directions
from engine.reading.interpret import Reading
from engine.reading.multilabel.families import BARE
from engine.reading.multilabel.truth import spread_truths
from engine.reading.options import ReadOptions

from .. import theme
from ..widgets.basics import Choice, across, button, down, flat_button, label, without_mnemonic
from .answers import ANSWERS
from .files import file_to_read

_SCALES = {
    "probability": N_("Probability"),
    "percent": N_("Percentage"),
    "logit": N_("Logit"),
    "raw": N_("Raw score"),
}
_FILES = {
    "labels_file": (
        N_("Labels are in"),
        N_("This file. Use another…"),
        N_("The file with the true labels"),
    ),
    "negatives_file": (
        N_("Negatives are in"),
        N_("This file. Use another…"),
        N_("The file with the negatives' scores"),
    ),
}
"""The name of each one's row, its button with no file, and the title of its dialog."""
TICKS = {
    "pool": N_("All one sample"),
    "shared_rows": N_("Only rows that every model scored"),
    "skip_bad_rows": N_("Leave out bad rows"),
    "keep_na": N_("NA and None are classes"),
    "trust_names": N_("Scores are for the classes they name"),
    "are_separate_models": N_("The prediction is a test of its own"),
}
_PICKERS = {
    "sheet": N_("Sheet"),
    "label": N_("True class"),
    "positive": N_("Positive class"),
    "predictions": N_("Hard prediction"),
    "weight": N_("Weight"),
    "count": N_("Count"),
    "model_columns": N_("Models in rows"),
    "split_column": N_("Split"),
    "fold": N_("Fold"),
    "cluster": N_("Cluster"),
    "id": N_("Matched by"),
    "features": N_("Only a feature"),
}
_BY_TASK = {
    "label": (_PICKERS["label"], N_("True labels")),
    "positive": (_PICKERS["positive"], N_("Label on show")),
    "class_order": (N_("Class order"), N_("Label order")),
}
"""What a control is called where a row is of one class, and where it has several labels."""
_USUAL = (
    "label positive scores direction scales predictions weight model_columns split_column fold "
    "cluster labels_file"
).split()
_RARE = ["negatives_file", "count", "id", "features", *ANSWERS, "class_order", *TICKS]
"""The controls that are shown only when asked for, in use, or the answer to a question."""


def _ticked_scores(reading: Reading) -> set[str]:
    scores = (column.name for column in reading.schema.roles if column.role is Role.SCORE)
    return {*scores, *reading.choices.scores}


class RoleForm(QWidget):
    def __init__(
        self,
        pick: Callable[[str, Any], None],
        direction_changed: Callable[[], None],
        directions: Directions,
    ) -> None:
        """`pick` is called with a field of `ReadOptions` and its new value."""
        super().__init__()
        self._pick, self._direction_changed = pick, direction_changed
        self.directions = dict(directions)
        """The directions that were given, here or before, by model id."""
        self._reading: Reading | None = None
        names = _PICKERS | {field: answer[0] for field, answer in ANSWERS.items()}
        self.pickers = {
            field: Choice(_(name), partial(pick, field)) for field, name in names.items()
        }
        self.scores = QListWidget()
        self.scores.setAccessibleName(_("Scores"))
        self.scores.setMinimumHeight(70)
        self.scores.itemChanged.connect(self._tick_scores)
        self.direction = Choice(_("Direction"), self._pick_direction)
        self.scale = Choice(_("Scale"), partial(pick, "scales"))
        self.files = {field: button("", partial(self._pick_file, field)) for field in _FILES}
        for field, control in self.files.items():
            control.setAccessibleName(_(_FILES[field][0]))
        self.labels_file = self.files["labels_file"]
        self.ticks = {field: self._check_box(field) for field in TICKS}
        self.class_order = QLineEdit(placeholderText=_("cat, dog, bird"))
        self.class_order.setAccessibleName(_("Class order"))
        self.class_order.textEdited.connect(self._type_class_order)
        self.more = flat_button(_("More choices"), self._reveal, is_toggle=True)
        self.controls: dict[str, QWidget] = {
            **self.pickers, **self.ticks, "scores": self.scores, "direction": self.direction,
            **self.files, "scales": self.scale, "class_order": self.class_order,
        }  # fmt: skip
        self._rows = QFormLayout()
        for field in ("sheet", *_USUAL, *_RARE):
            self._rows.addRow(label(" "), self.controls[field])
        for picker in (*self.pickers.values(), self.direction, self.scale):
            picker.setMinimumWidth(120)
        self.setLayout(down(self._rows, across(self.more, None)))

    def show_reading(self, reading: Reading) -> None:
        self._reading, options = reading, reading.choices
        roles = replace(reading.settled, weight=options.weight, count=options.count)
        self._offer(reading, roles)
        self._offer_scores(reading.table.columns, _ticked_scores(reading))
        self._name_controls(reading.schema.is_multilabel)
        self._offer_directions()
        self._offer_scales(reading)
        for field, tick in self.ticks.items():
            tick.setChecked(getattr(roles, field))
        if not self.class_order.hasFocus():
            self.class_order.setText(", ".join(roles.class_order))
        for field, control in self.files.items():
            if path := getattr(roles, field):
                control.setText(f"{without_mnemonic(display.shorten(path.name, 24))}  ×")
            else:
                control.setText(_(_FILES[field][1]))
        self._reveal()

    def _name_controls(self, is_multilabel: bool) -> None:
        for field, (class_name, label_name) in _BY_TASK.items():
            name = label_name if is_multilabel else class_name
            self.controls[field].setAccessibleName(_(name))

    def _check_box(self, field: str) -> QCheckBox:
        box = QCheckBox(_(TICKS[field]))
        box.clicked.connect(lambda: self._pick(field, box.isChecked()))
        return box

    def _reveal(self) -> None:
        assert self._reading
        options, ambiguities = self._reading.choices, self._reading.schema.ambiguities
        marked = {answer.field for ambiguity in ambiguities for answer in ambiguity.answers}
        for field, control in self.controls.items():
            is_shown = field in marked or field in _USUAL
            if field == "sheet":
                is_shown = len(self._reading.table.all_sheets) > 1
            elif field in _RARE:
                is_in_use = getattr(options, field) or (field == "id" and options.labels_file)
                is_offered = field == "abstentions" and self._reading.schema.has_third_outcome
                is_offered |= field == "are_separate_models" and bool(
                    options.scores and options.predictions
                )
                schema = self._reading.schema
                is_offered |= field == "labels_per_row" and schema.is_multilabel
                is_offered |= field == "class_order" and any(
                    block.is_by_position for block in schema.outputs
                )
                is_shown |= self.more.isChecked() or bool(is_in_use) or is_offered
            self._rows.setRowVisible(control, is_shown)
            name, warning = self._rows.labelForField(control), theme.color("warning").name()
            is_marked = any(ambiguity.field == field for ambiguity in ambiguities)
            name.setStyleSheet(f"color: {warning}; font-weight: 600" if is_marked else "")
            name.setProperty("text", f"{'› ' if is_marked else ''}{control.accessibleName()} ")

    def _offer(self, reading: Reading, roles: ReadOptions) -> None:
        automatic, none = (_("Automatic"), None), (_("None"), None)
        columns = [(name, name) for name in reading.table.columns]
        has_no_positive = reading.built is not None and roles.positive is None
        whole = _("All labels") if reading.schema.is_multilabel else _("All classes")
        options: dict[str, list[Any]] = {
            "sheet": [automatic, *((name, name) for name in reading.table.all_sheets)],
            "label": [automatic, *columns],
            "id": [automatic, *columns],
            "positive": [
                (whole, None) if has_no_positive else automatic,
                *((name, name) for name in reading.schema.classes),
            ],
        }
        for field in ("predictions", "model_columns", "features"):
            several = dict.fromkeys(
                [*((name,) for name in reading.table.columns), getattr(roles, field)]
            )
            options[field] = [
                (none[0], ()),
                *((display.listing(names), names) for names in several if names),
            ]
        if unjudged := reading.schema.unjudged:
            options["predictions"].insert(1, (display.listing(unjudged), unjudged))
        for field, (_name, answers) in ANSWERS.items():
            options[field] = [automatic, *((_(text), value) for value, text in answers.items())]
            if (current := getattr(roles, field)) and current not in answers:
                options[field].append((current, current))
        spread = dict.fromkeys(filter(None, (roles.label, *spread_truths(reading.table))))
        options["label"][1:1] = [
            (_("Columns named as the labels") if name == BARE else name, name)
            for name in spread
            if name not in reading.table.names
        ]
        for field, picker in self.pickers.items():
            picker.offer(options.get(field, [none, *columns]))
            picker.select(getattr(roles, field))

    def _offer_scores(self, columns: list[str], ticked: set[str]) -> None:
        self.scores.blockSignals(True)
        if [self.scores.item(index).text() for index in range(self.scores.count())] != columns:
            self.scores.clear()
            self.scores.addItems(columns)
        states = Qt.CheckState
        for item in map(self.scores.item, range(self.scores.count())):
            item.setCheckState(states.Checked if item.text() in ticked else states.Unchecked)
        self.scores.blockSignals(False)

    def _model_names(self) -> dict[str, str]:
        """Return each model's name by its id."""
        assert self._reading
        dataset = self._reading.built
        if dataset is None:
            return {model.name: model.name for model in self._reading.schema.models}
        ids = (model.id for model in dataset.models)
        return dict(zip(ids, dataset.model_names(dataset.positive), strict=True))

    def _offer_directions(self) -> None:
        """List the directions. An item's value is the set of models for which lower is positive."""
        names = self._model_names()
        everyone = frozenset(names)
        lower = frozenset(model for model in names if self.directions.get(model))
        options = {everyone: _("Lower means positive"), frozenset(): _("Higher means positive")}
        for models in [*(frozenset([model]) for model in names), lower]:
            listed = display.listing(name for model, name in names.items() if model in models)
            options.setdefault(models, _("Lower for {models} only", models=listed))
        in_order = sorted(options, key=lambda models: (bool(models), models != everyone))
        self.direction.offer((options[models], models) for models in in_order)
        self.direction.select(lower)

    def _offer_scales(self, reading: Reading) -> None:
        """List the scales. An item's value is a whole `ReadOptions.scales`."""
        current = reading.choices.scales
        models = reading.built.models if reading.built else ()
        detected = dict.fromkeys(_(_SCALES[model.scale]) for model in models if not model.is_hard)
        options: dict[tuple[str, ...], str] = {(): _("Automatic")}
        if detected and not current:
            options[()] = _("{scales} (found)", scales=display.listing(detected))
        options |= {(scale,): _(text) for scale, text in _SCALES.items()}
        names = [model.name for model in reading.schema.models if model.scores]
        for name in names if len(names) > 1 else ():
            others = tuple(setting for setting in current if setting.rpartition("=")[0] != name)
            for scale, text in _SCALES.items():
                setting = f"{name}={scale}"
                settings = current if setting in current else (*others, setting)
                options[settings] = _("{scale} for {model}", scale=_(text), model=name)
        if current not in options or len(current) > 1:
            options[current] = display.listing(detected or current)
        self.scale.offer((text, settings) for settings, text in options.items())
        self.scale.select(current)

    def _pick_direction(self, lower: frozenset[str]) -> None:
        self.directions |= {model: model in lower for model in self._model_names()}
        self._direction_changed()

    def _tick_scores(self) -> None:
        items = map(self.scores.item, range(self.scores.count()))
        ticked = (item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        self._pick("scores", tuple(ticked))

    def _type_class_order(self, text: str) -> None:
        self._pick("class_order", tuple(filter(None, map(str.strip, text.split(",")))))

    def _pick_file(self, field: str) -> None:
        if self._reading and getattr(self._reading.choices, field):
            self._pick(field, None)
        elif path := file_to_read(self, _(_FILES[field][2])):
            self._pick(field, path)

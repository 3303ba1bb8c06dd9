"""The dialog that asks what to train, and on which images."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from engine.base.translation import N_, _
from engine.dataset.dataset import Dataset
from engine.training.recipes import MODELS, Plan

from ..widgets.controls import Choice, button, translated
from ..widgets.layouts import across
from ..widgets.text import label
from .base import Dialog
from .files import folder_to_read

_RECIPES = {"quick": N_("Quick"), "textbook": N_("Textbook")}
_ABOUT_RECIPES = {
    "quick": N_("Fits on the training images, scaled to 0–1, and scores the test images. Seconds."),
    "textbook": N_(
        "Scores every training image out of fold, from raw pixels in 3 folds. Up to a "
        "minute for one digit, and many minutes for SGD on all ten."
    ),
}
_ABOUT_FOLDS = N_(
    "Scores the same images as the open models, out of fold, from pixels scaled to 0–1."
)
_SOURCES = {
    "mnist": N_("Built-in MNIST"),
    "idx": N_("A folder of IDX files"),
    "openml": N_("OpenML (downloads)"),
}


class TrainDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        can_add: bool,
        on_accept: Callable[[Plan, bool], None],
        dataset: Dataset | None = None,
    ) -> None:
        """`on_accept` gets the plan, and whether to add its models to the open `dataset`."""
        super().__init__(parent, _("Train a classifier"), _("Train"))
        self._on_accept, self._dataset = on_accept, dataset
        self.source = Choice(_("Images"), self._refresh, translated(_SOURCES))
        self.location = QLineEdit()
        self.location.setAccessibleName(_("Where the images are"))
        self.browse = button(_("Browse…"), self._browse)
        digits = [(_("Is it a {digit}?", digit=digit), digit) for digit in range(10)]
        self.digit = Choice(_("Task"), options=[*digits, (_("Which of all ten is it?"), None)])
        self.digit.select(5)
        self.models = {key: QCheckBox(_(name)) for key, name in MODELS.items()}
        self.models["sgd"].setChecked(True)
        self.recipe = Choice(_("Recipe"), self._refresh, translated(_RECIPES))
        self.about = label("", "muted", wraps=True)
        self.about.setMinimumHeight(56)
        self.add = QCheckBox(_("Add to the open models, to compare them"))
        self.add.setToolTip(_("They must be about the same images, with the same task"))
        self.add.setEnabled(can_add)
        self.add.toggled.connect(self._match_task)
        self.form = QFormLayout()
        self.form.addRow(_("Images"), self.source)
        self.form.addRow("", across(self.location, self.browse))
        self.form.addRow(_("Task"), self.digit)
        self.form.addRow(_("Models"), across(*self.models.values(), None))
        self.form.addRow(_("Recipe"), self.recipe)
        self.form.addRow("", self.about)
        self.form.addRow("", self.add)
        self.fill(self.form)
        for box in self.models.values():
            box.toggled.connect(self._refresh)
        self.location.textChanged.connect(self._refresh)
        self._refresh()

    def accept(self) -> None:
        super().accept()
        self._on_accept(self._plan(), self.add.isChecked())

    def _plan(self) -> Plan:
        source, location = self.source.value, self.location.text().strip()
        plan = Plan(
            self.digit.value,
            tuple(key for key, box in self.models.items() if box.isChecked()),
            self.recipe.value,
            Path(location).expanduser() if source == "idx" else None,
            location if source == "openml" else None,
        )
        if self._dataset is not None and self.add.isChecked():
            return plan.for_table(len(self._dataset), self._dataset.classes)
        return plan

    def _match_task(self, is_added: bool) -> None:
        """Select the open dataset's task, when the new models are to be added to it."""
        if is_added and self._dataset is not None:
            rows, classes = len(self._dataset), self._dataset.classes
            for digit in (*range(10), None):
                if Plan(digit).for_table(rows, classes).classes == classes:
                    self.digit.select(digit)
        self._refresh()

    def _refresh(self, _changed: object = None) -> None:
        source = self.source.value
        self.form.setRowVisible(1, source != "mnist")
        self.browse.setVisible(source == "idx")
        self.location.setPlaceholderText(
            _("mnist_784 or Fashion-MNIST") if source == "openml" else _("Folder")
        )
        about = (
            _ABOUT_FOLDS if self._plan().is_quick_in_folds else _ABOUT_RECIPES[self.recipe.value]
        )
        self.about.setText(_(about))
        has_images = source == "mnist" or bool(self.location.text().strip())
        self.go.setEnabled(has_images and any(box.isChecked() for box in self.models.values()))

    def _browse(self) -> None:
        if folder := folder_to_read(self, _("A folder of IDX files")):
            self.location.setText(str(folder))

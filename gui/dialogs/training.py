"""What to train, and on which images."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from engine.base.translation import N_, _
from engine.training.recipes import MODELS, Plan

from ..widgets.basics import Choice, across, button, label, translated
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
_SOURCES = {
    "mnist": N_("Built-in MNIST"),
    "idx": N_("A folder of IDX files"),
    "openml": N_("OpenML (downloads)"),
}


class TrainDialog(Dialog):
    def __init__(
        self, parent: QWidget, can_add: bool, chosen: Callable[[Plan, bool], None]
    ) -> None:
        """`chosen` gets the plan, and whether its models join those that are open."""
        super().__init__(parent, _("Train a classifier"), _("Train"))
        self._chosen = chosen
        self.source = Choice(_("Images"), self._refresh, translated(_SOURCES))
        self.place = QLineEdit()
        self.place.setAccessibleName(_("Where the images are"))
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
        self.add.setToolTip(_("They must be about the same images: the same task and recipe"))
        self.add.setEnabled(can_add)
        self.form = QFormLayout()
        self.form.addRow(_("Images"), self.source)
        self.form.addRow("", across(self.place, self.browse))
        self.form.addRow(_("Task"), self.digit)
        self.form.addRow(_("Models"), across(*self.models.values(), None))
        self.form.addRow(_("Recipe"), self.recipe)
        self.form.addRow("", self.about)
        self.form.addRow("", self.add)
        self.fill(self.form)
        for box in self.models.values():
            box.toggled.connect(self._refresh)
        self.place.textChanged.connect(self._refresh)
        self._refresh()

    def accept(self) -> None:
        source, place = self.source.value, self.place.text().strip()
        plan = Plan(
            self.digit.value,
            tuple(key for key, box in self.models.items() if box.isChecked()),
            self.recipe.value,
            Path(place).expanduser() if source == "idx" else None,
            place if source == "openml" else None,
        )
        super().accept()
        self._chosen(plan, self.add.isChecked())

    def _refresh(self, _changed: object = None) -> None:
        source = self.source.value
        self.form.setRowVisible(1, source != "mnist")
        self.browse.setVisible(source == "idx")
        self.place.setPlaceholderText(
            _("mnist_784 or Fashion-MNIST") if source == "openml" else _("Folder")
        )
        self.about.setText(_(_ABOUT_RECIPES[self.recipe.value]))
        has_images = source == "mnist" or bool(self.place.text().strip())
        self.go.setEnabled(has_images and any(box.isChecked() for box in self.models.values()))

    def _browse(self) -> None:
        if folder := folder_to_read(self, _("A folder of IDX files")):
            self.place.setText(str(folder))

"""About, and the report of an unexpected error."""

from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QLabel, QPlainTextEdit, QWidget

from engine import __version__
from engine.base.examples import MNIST_CREDIT
from engine.base.translation import _

from .. import theme
from ..widgets.basics import across, button, down, label
from .base import Dialog


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, _("About Limen"))
        icon = QLabel(
            pixmap=QApplication.windowIcon().pixmap(72), alignment=Qt.AlignmentFlag.AlignTop
        )
        name = label(f"Limen {__version__}")
        name.setFont(theme.font(20, is_bold=True))
        paragraphs = (
            _("Judge a classifier and choose its threshold, offline."),
            _(MNIST_CREDIT),
            _(
                "The textbook recipe is from Aurélien Géron's Hands-On Machine Learning, "
                "3rd edition."
            ),
            _(
                "Built with Qt {version} and PySide6 (LGPL 3), pyqtgraph, NumPy, SciPy, "
                "scikit-learn, Polars, fastexcel, chardet, liac-arff, msgspec and psutil.",
                version=qVersion(),
            ),
        )
        credits = label("\n\n".join(paragraphs), wraps=True)
        credits.setMinimumWidth(theme.scaled(400))
        self.fill(across(icon, down(name, credits), spacing=16))


class ErrorDialog(Dialog):
    def __init__(self, parent: QWidget, details: str, log: Path | None) -> None:
        super().__init__(parent, _("Unexpected error"))
        self.details = QPlainTextEdit(details, readOnly=True)
        self.details.setAccessibleName(_("Details"))
        copy = button(_("Copy details"), lambda: QApplication.clipboard().setText(details))
        self.buttons.addButton(copy, QDialogButtonBox.ButtonRole.ActionRole)
        sentences = [_("Something went wrong inside Limen. You can carry on.")]
        if log:
            sentences.append(_("The details are also in {path}.", path=log))
        self.fill(label(" ".join(sentences), wraps=True), (self.details, 1))
        self.resize(680, 400)

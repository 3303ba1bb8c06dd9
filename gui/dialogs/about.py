"""About, and the report of an unexpected error."""

from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QLabel, QPlainTextEdit, QWidget

from engine import __version__
from engine.base.examples import MNIST_CREDIT

from .. import theme
from ..widgets.basics import across, button, down, label
from .small import Dialog


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About Limen")
        icon = QLabel(
            pixmap=QApplication.windowIcon().pixmap(72), alignment=Qt.AlignmentFlag.AlignTop
        )
        name = label(f"Limen {__version__}")
        name.setFont(theme.font(20, is_bold=True))
        credits = label(
            f"Judge a classifier and choose its threshold, offline.\n\n{MNIST_CREDIT}\n\n"
            "The textbook recipe is from Aurélien Géron's Hands-On Machine Learning, 3rd edition."
            f"\n\nBuilt with Qt {qVersion()} and PySide6 (LGPL 3), pyqtgraph, NumPy, SciPy, "
            "scikit-learn, Polars, fastexcel, chardet and psutil.",
            wraps=True,
        )
        credits.setMinimumWidth(400)
        self.fill(across(icon, down(name, credits), spacing=16))


class ErrorDialog(Dialog):
    def __init__(self, parent: QWidget, details: str, log: Path | None) -> None:
        super().__init__(parent, "Unexpected error")
        logged = f" The details are also in {log}." if log else ""
        self.details = QPlainTextEdit(details, readOnly=True)
        self.details.setAccessibleName("Details")
        copy = button("Copy details", lambda: QApplication.clipboard().setText(details))
        self.buttons.addButton(copy, QDialogButtonBox.ButtonRole.ActionRole)
        message = f"Something went wrong inside Limen. You can carry on.{logged}"
        self.fill(label(message, wraps=True), (self.details, 1))
        self.resize(680, 400)

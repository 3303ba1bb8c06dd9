"""The About dialog, the standalone app's licences, and the report of an unexpected error."""

from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QWidget

from engine import __version__
from engine.base.examples import MNIST_CREDIT
from engine.base.translation import _

from .. import theme
from ..widgets.controls import code_view
from ..widgets.layouts import across, down
from ..widgets.text import label
from .base import Dialog, contents_list

LICENCES = Path(__file__).resolve().parents[2] / "licences"
"""The folder of third-party licences, which only the standalone app has."""


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, _("About Limen"))
        icon = QLabel(
            pixmap=QApplication.windowIcon().pixmap(72), alignment=Qt.AlignmentFlag.AlignTop
        )
        name = label(f"Limen {__version__}", pixels=20, is_bold=True)
        paragraphs = (
            _("Judge a classifier and choose its threshold, offline."),
            _(MNIST_CREDIT),
            _(
                "The textbook recipe is from Aurélien Géron's Hands-On Machine Learning, "
                "3rd edition."
            ),
            _(
                "Built with Qt {version} and PySide6 (LGPL 3), pyqtgraph, NumPy, SciPy, Polars, "
                "scikit-learn, fastexcel, XlsxWriter, python-docx, lxml, Pillow, resvg, "
                "chardet, liac-arff, msgspec and psutil.",
                version=qVersion(),
            ),
        )
        credits = label("\n\n".join(paragraphs), wraps=True)
        credits.setMinimumWidth(theme.scaled(400))
        self.fill(across(icon, down(name, credits), spacing=16))
        if LICENCES.is_dir():
            self.licences = self.add_button(_("&Licences…"), self._show_licences, is_apart=True)

    def _show_licences(self) -> None:
        dialog = Dialog(self, _("Licences"))
        note = _("This app includes the work of others, under these licences.")
        dialog.fill(label(note, wraps=True), (LicenceReader(), 1))
        dialog.resize(1080, 620)
        dialog.open()


class LicenceReader(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._files = sorted(LICENCES.glob("*.txt"), key=lambda file: file.name.lower())
        self.components = contents_list([file.stem for file in self._files], 240, self._show)
        self.text = code_view(_("Licences"))
        self.setLayout(across(self.components, (self.text, 1), spacing=10))
        self.components.setCurrentRow(0)

    def _show(self, row: int) -> None:
        self.text.setPlainText(self._files[row].read_text(encoding="utf-8"))


class ErrorDialog(Dialog):
    def __init__(self, parent: QWidget, details: str, log: Path | None) -> None:
        super().__init__(parent, _("Unexpected error"))
        self.details = QPlainTextEdit(details, readOnly=True)
        self.details.setAccessibleName(_("Details"))
        self.add_button(_("Copy details"), lambda: QApplication.clipboard().setText(details))
        sentences = [_("Something went wrong inside Limen. You can carry on.")]
        if log:
            sentences.append(_("The details are also in {path}.", path=log))
        self.fill(label(" ".join(sentences), wraps=True), (self.details, 1))
        self.resize(680, 400)

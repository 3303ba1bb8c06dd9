"""Saying why there can be no window, to someone who may have no terminal."""

import os
import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from . import language

_SIGNS_OF_A_DISPLAY = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"


def refuse(reason: str) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, _SIGNS_OF_A_DISPLAY)):
        return  # Qt would abort
    app = QApplication(sys.argv[:1])
    language.translate_qt()
    box = QMessageBox(QMessageBox.Icon.Critical, "Limen", reason)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.show()
    app.exec()

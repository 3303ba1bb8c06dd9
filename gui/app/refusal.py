"""Saying why there can be no window, to someone who may have no terminal, or no display."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QMessageLogContext, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.base.translation import _

from . import language


@contextmanager
def exiting_without_display(is_silent: bool = False) -> Iterator[None]:
    """End with status 2 and a message, if the application that is made here finds no display.

    Only Qt can tell whether one answers, and it aborts as soon as its fatal message is handled.
    """
    warnings = []

    def handle(kind: QtMsgType, _context: QMessageLogContext, text: str) -> None:
        warnings.append(text.strip())
        if kind != QtMsgType.QtFatalMsg:
            return
        message = _(
            "Limen cannot open its window, as no display can be used ({cause}). "
            "“limen report FILE” prints the results without one.",
            cause=warnings[0].rstrip("."),
        )
        try:
            if not is_silent:
                print(message, file=sys.stderr, flush=True)
        finally:
            os._exit(2)

    qInstallMessageHandler(handle)
    try:
        yield
    finally:
        qInstallMessageHandler(None)
    for warning in warnings:
        print(warning, file=sys.stderr)


def refuse(reason: str) -> None:
    with exiting_without_display(is_silent=True):
        app = QApplication(sys.argv[:1])
    language.translate_qt()
    box = QMessageBox(QMessageBox.Icon.Critical, "Limen", reason)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.show()
    app.exec()

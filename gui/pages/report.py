"""Report: what do I hand over?"""

from PySide6.QtWidgets import QWidget

from engine.base.translation import N_

from .answer import needs
from .context import Context


def build(context: Context) -> QWidget:
    return needs(N_("Report"))(context.store)

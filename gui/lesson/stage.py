"""Laying out the panes of a step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from ..state.store import Store
from .step import Build


def above(*parts: tuple[int, Build]) -> Build:
    """Each part with its share of the room."""

    def build(store: Store) -> QWidget:
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=7)
        for _share, part in parts:
            splitter.addWidget(part(store))
        splitter.setSizes([100 * share for share, _part in parts])
        return splitter

    return build

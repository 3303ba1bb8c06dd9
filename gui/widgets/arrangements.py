"""Recipes that arrange panes: side by side, stacked, or as alternatives."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from engine.analysis.analysis import Analysis

from ..state.store import Store
from .pane import Pane

Build = Callable[[Store], QWidget]
Test = Callable[[Analysis], bool]


class _OneOf(QStackedWidget):
    """The first of several layouts that suits the analysis, built when it is first needed."""

    def __init__(self, layouts: Sequence[tuple[Test, Build]], store: Store) -> None:
        super().__init__()
        self._store, self._layouts = store, layouts
        self._built: dict[Build, QWidget] = {}
        store.changed.connect(self._follow)  # ahead of its panes, so that the wrong ones never draw
        self._follow()

    def setVisible(self, visible: bool) -> None:
        if visible:  # the window turns to a page before that hears of a change
            self._follow()
        super().setVisible(visible)

    def _follow(self) -> None:
        analysis = self._store.state.analysis
        build = next(
            (layout for suits, layout in self._layouts if analysis and suits(analysis)), None
        )
        if build is None:
            return
        if build not in self._built:
            self._built[build] = build(self._store)
            self.addWidget(self._built[build])
        self.setCurrentWidget(self._built[build])


def otherwise(_analysis: Analysis) -> bool:
    """The test of the last layout of `one_of`."""
    return True


def one_of(*layouts: tuple[Test, Build]) -> Build:
    return partial(_OneOf, layouts)


def _split(orientation: Qt.Orientation, *parts: tuple[int, Build]) -> Build:
    """Lay out parts, each with its share of the room. A share of 0 is just what the part needs."""

    def build(store: Store) -> QWidget:
        splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=7)
        for index, (share, part) in enumerate(parts):
            splitter.addWidget(widget := part(store))
            if isinstance(widget, Pane):
                widget.refresh()  # so that one which is not wanted is never seen
            splitter.setStretchFactor(index, 1 if share else 0)
        splitter.setSizes([max(100 * share, 1) for share, _part in parts])
        return splitter

    return build


beside = partial(_split, Qt.Orientation.Horizontal)
above = partial(_split, Qt.Orientation.Vertical)

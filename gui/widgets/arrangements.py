"""Recipes that arrange panes: side by side, stacked, or as alternatives."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from engine.analysis.analysis import Analysis

from .. import theme
from ..state.store import Store
from .pane import Pane

T = TypeVar("T")
Build = Callable[[Store], QWidget]
Test = Callable[[Analysis], bool]
_GAP, _LEAST_STACKED_HEIGHT = 7, 250


class LazyStack(QStackedWidget):
    """One of several views, each of which is built when it is first needed."""

    def __init__(self) -> None:
        super().__init__()
        self._built: dict[object, QWidget] = {}

    def turn_to(self, build: Callable[[T], QWidget], argument: T) -> bool:
        """Show the view that `build` makes, and return whether another was in sight."""
        before = self.currentWidget()
        if build not in self._built:
            self._built[build] = build(argument)
            self.addWidget(self._built[build])
        view = self._built[build]
        if view is not before:
            self.setCurrentWidget(view)
            for other in self._built.values():  # or Qt would make room for them all
                policy = (
                    QSizePolicy.Policy.Preferred if other is view else QSizePolicy.Policy.Ignored
                )
                other.setSizePolicy(policy, policy)
        return view is not before


class _OneOf(LazyStack):
    """The first of several layouts that suits the analysis."""

    def __init__(self, layouts: Sequence[tuple[Test, Build]], store: Store) -> None:
        super().__init__()
        self._store, self._layouts = store, layouts
        store.changed.connect(self._follow)  # ahead of its panes, so that the wrong ones never draw
        self._follow()

    def setVisible(self, visible: bool) -> None:
        if visible:  # the window turns to a page before that hears of a change
            self._follow()
        super().setVisible(visible)

    def _follow(self) -> None:
        if analysis := self._store.state.analysis:
            build = next(layout for suits, layout in self._layouts if suits(analysis))
            self.turn_to(build, self._store)


def otherwise(_analysis: Analysis) -> bool:
    """The test of the last layout of `one_of`."""
    return True


def one_of(*layouts: tuple[Test, Build]) -> Build:
    return partial(_OneOf, layouts)


class _Row(QSplitter):
    """Parts side by side or, where large text leaves no room for that, one under another."""

    def __init__(self, shares: Sequence[int]) -> None:
        super().__init__()
        self._shares = shares

    def _needs(self) -> list[QSize]:
        parts = filter(None, map(self.widget, range(self.count())))
        return [part.minimumSizeHint() for part in parts if not part.isHidden()]

    def minimumSizeHint(self) -> QSize:
        needs = self._needs()
        width = max((need.width() for need in needs), default=0)
        if self.orientation() == Qt.Orientation.Horizontal:
            return QSize(width, super().minimumSizeHint().height())
        return QSize(width, sum(map(_stacked_height, needs)) + _GAP * (len(needs) - 1))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = sum(need.width() + _GAP for need in self._needs()) - _GAP <= self.width()
            if fits != (self.orientation() == Qt.Orientation.Horizontal):
                self.setOrientation(Qt.Orientation.Horizontal if fits else Qt.Orientation.Vertical)
                self.setSizes(list(self._shares if fits else [max(self._shares)] * self.count()))
                self.updateGeometry()
        return super().event(event)


def _stacked_height(need: QSize) -> int:
    return max(need.height(), theme.scaled(_LEAST_STACKED_HEIGHT))


def _split(is_row: bool, *parts: tuple[int, Build]) -> Build:
    """Lay out parts, each with its share of the room. A share of 0 is just what the part needs."""

    def build(store: Store) -> QWidget:
        sizes = [max(100 * share, 1) for share, _part in parts]
        splitter = _Row(sizes) if is_row else QSplitter(Qt.Orientation.Vertical)
        splitter.setChildrenCollapsible(False)
        splitter.setHandleWidth(_GAP)
        for index, (share, part) in enumerate(parts):
            splitter.addWidget(widget := part(store))
            if isinstance(widget, Pane):
                widget.refresh()  # so that one which is not wanted is never seen
            splitter.setStretchFactor(index, 1 if share else 0)
        splitter.setSizes(sizes)
        return splitter

    return build


beside = partial(_split, True)
above = partial(_split, False)

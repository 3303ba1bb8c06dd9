"""Panes that take turns in one slot of a page."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.base.translation import _

from .. import theme
from ..state.store import Store
from .arrangements import Build
from .controls import tab_bar
from .layouts import down
from .pane import BEHIND, UNWANTED, Pane, hide_while


class Tabbed(QWidget):
    """The pane in front has a tab for each in place of its title. One with news comes forward."""

    def __init__(self, builds: tuple[Build, ...], store: Store) -> None:
        super().__init__()
        self._store = store
        self._news: list[object] = []
        store.changed.connect(self._follow)  # ahead of its panes, so that none behind draws
        self.panes = [pane for build in builds if isinstance(pane := build(store), Pane)]
        self.tabs = tab_bar(_("Pane to show"), "titles", map(Pane.accessibleName, self.panes))
        self.tabs.setFont(theme.font(13, is_bold=True))
        layout = down(*self.panes)
        layout.setSizeConstraint(layout.SizeConstraint.SetMinAndMaxSize)  # as its pane's
        self.setLayout(layout)
        for pane in self.panes:
            pane.title.hide()
        self.tabs.currentChanged.connect(self._bring_forward)
        self._bring_forward(0)
        self._follow()

    def _follow(self) -> None:
        analysis = self._store.state.analysis
        if analysis is None:
            return
        news = [pane.is_wanted(analysis) and pane.subject() for pane in self.panes]
        if news == self._news:
            return
        before, self._news = self._news or news, news
        for index, subject in enumerate(news):
            self.tabs.setTabVisible(index, subject is not False)
        self.tabs.setIconSize(self.tabs.iconSize())  # or Qt makes no room for a tab that appears
        fresh = [index for index, new in enumerate(news) if new and new != before[index]]
        wanted = [index for index, subject in enumerate(news) if subject is not False]
        if fresh or (wanted and self.tabs.currentIndex() not in wanted):
            self.tabs.setCurrentIndex((fresh or wanted)[0])
        if bool(self.property(UNWANTED)) == bool(wanted):
            hide_while(self, UNWANTED, not wanted)

    def _bring_forward(self, index: int) -> None:
        if index < 0:
            return
        front, had_focus = self.panes[index], self.tabs.hasFocus()
        was_maximised = any(pane.is_maximised for pane in self.panes)
        front.header.insertWidget(0, self.tabs)
        for pane in sorted(self.panes, key=lambda pane: pane is front):
            hide_while(pane, BEHIND, pane is not front)
        if was_maximised and not front.is_maximised:
            front.toggle_maximised()
        if had_focus:
            self.tabs.setFocus()


def tabbed(*panes: Build) -> Build:
    return partial(Tabbed, panes)

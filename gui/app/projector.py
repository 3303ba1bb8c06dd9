"""Commands for a projector or a small screen: one pane alone, full screen and text size."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.base import display
from engine.base.translation import _

from .. import theme
from ..state.store import Store
from ..widgets.pane import Pane


def toggle_full_screen(window: QWidget) -> None:
    """A maximised window comes back maximised."""
    window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)


def _panes(window: QWidget) -> list[Pane]:
    return [pane for pane in window.findChildren(Pane) if pane.isVisible()]


def toggle_pane(window: QWidget) -> None:
    """Fill the window with the pane that has the focus, or else the pointer; or come back."""
    panes, focus = _panes(window), window.focusWidget()

    def claim(pane: Pane) -> tuple[bool, bool, bool, int]:
        has_focus = focus is not None and pane.isAncestorOf(focus)
        return pane.is_maximised, has_focus, pane.underMouse(), pane.width() * pane.height()

    if panes:
        max(panes, key=claim).toggle_maximised()


def can_step_text(steps: int) -> bool:
    return 0 <= theme.TEXT_SIZES.index(theme.text_size()) + steps < len(theme.TEXT_SIZES)


def step_text(window: QWidget, store: Store, steps: int) -> None:
    if can_step_text(steps):
        index = theme.TEXT_SIZES.index(theme.text_size())
        set_text_size(window, store, theme.TEXT_SIZES[index + steps])


def set_text_size(window: QWidget, store: Store, percent: int = 100) -> None:
    """The window sees the change, and makes its controls anew."""
    alone = [pane.accessibleName() for pane in _panes(window) if pane.is_maximised]
    theme.choose_text_size(percent)
    store.update(status=_("Text is at {percent}%.", percent=display.count(percent)))

    def fill_again() -> None:
        for pane in _panes(window):
            if pane.isVisible() and pane.accessibleName() in alone and not pane.is_maximised:
                pane.toggle_maximised()

    store.after_drawing(fill_again)

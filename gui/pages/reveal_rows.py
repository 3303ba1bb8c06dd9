"""Bringing the search of the rows into view, wherever the window is."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ..panes.rows import RowsPane
from ..state.store import Store
from ..widgets.pane import Pane


def search_rows(window: QWidget, store: Store) -> None:
    """Focus the search of this page's Rows pane if it shows one, and otherwise the Overview's."""
    for pane in window.findChildren(Pane):
        if pane.is_maximised and not isinstance(pane, RowsPane):
            pane.toggle_maximised()

    def look(may_turn: bool) -> None:
        shown = [pane for pane in window.findChildren(RowsPane) if pane.isVisible()]
        if shown:
            shown[0].search.setFocus()
            shown[0].search.selectAll()
        elif may_turn:
            if store.state.selection is None and store.wanted.view.target is None:
                store.view_target(store.wanted.decision.main_target)  # all list only picked rows
            store.update(page="overview")
            look_again = partial(store.after_drawing, partial(look, may_turn=False))
            store.once(lambda: not store.is_editing, look_again)

    store.after_drawing(partial(look, may_turn=True))

"""A pane that takes no more room than its table fills."""

from .. import theme
from ..state.store import Store
from .pane import Pane
from .table_view import ResultTableView

_ANY_HEIGHT = 2**24 - 1


class FittedPane(Pane):
    def __init__(self, store: Store, title: str) -> None:
        super().__init__(store, title)
        self._most = _ANY_HEIGHT

    def fit_to(self, table: ResultTableView | None, others: int = 0) -> None:
        """`others` is the height of the rest of its body. With `None` it takes any room."""
        most = _ANY_HEIGHT
        if table:
            most = table.full_height + others + self.header.sizeHint().height() + theme.scaled(20)
        if most != self._most:
            self._most = most
            self._fit()

    def toggle_filling(self) -> None:
        super().toggle_filling()
        self._fit()

    def _fit(self) -> None:
        self.setMaximumHeight(_ANY_HEIGHT if self.fills_window else self._most)

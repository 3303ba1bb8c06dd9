"""A pane of controls, which has no use for more height than they need."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QSplitter

from .pane import Pane


class FormPane(Pane):
    """A pane that is as tall as its controls. The last pane of its column takes up the slack."""

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and not self.fills_window:
            self._fit()
        return is_handled

    def _fit(self) -> None:
        column = self.parentWidget()
        if isinstance(column, QSplitter) and self.isVisible():
            sizes, index = column.sizes(), column.indexOf(self)
            if spare := sizes[index] - self.minimumSizeHint().height():
                sizes[index] -= spare
                sizes[-1] += spare
                column.setSizes(sizes)

"""A pane of controls, which has no use for more height than they need."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QSplitter

from .pane import Pane


class FormPane(Pane):
    """When its form grows or shrinks, the last pane of its column makes up the difference."""

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and not self.fills_window:
            self._fit()
        return is_handled

    def _fit(self) -> None:
        column = self.parentWidget()
        if isinstance(column, QSplitter) and self.isVisible():
            sizes, place = column.sizes(), column.indexOf(self)
            if spare := sizes[place] - self.minimumSizeHint().height():
                sizes[place] -= spare
                sizes[-1] += spare
                column.setSizes(sizes)

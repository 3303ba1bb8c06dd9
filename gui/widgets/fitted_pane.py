"""A pane that takes no more room than its table fills."""

from .. import theme
from .basics import NO_LIMIT
from .pane import Pane
from .table_view import ResultTableView


class FittedPane(Pane):
    """A pane that is no taller than its table needs."""

    def fit_to(self, table: ResultTableView | None, others: int = 0) -> None:
        """Limit the height to the table's, plus `others` pixels. `None` lifts the limit."""
        margins = self.header.sizeHint().height() + theme.scaled(20)
        self.limit_height(table.full_height + others + margins if table else NO_LIMIT)

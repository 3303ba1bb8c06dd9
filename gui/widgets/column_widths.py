"""How wide the columns of a table of rows are. Only those that come into view are measured."""

from collections.abc import Iterable

from PySide6.QtGui import QFontMetrics

from engine.sections.rows.cells import ColumnStyle, style_of
from engine.sections.rows.listing import Listing

from .. import theme

PIXELS = 12
"""The size of the table's text."""
PADDING = 8
"""On either side of a cell."""
_LEAST_FOR_LONG_TEXT = 200
_NARROWEST = 28
_WIDEST_HEADING = 160


class ColumnWidths:
    def __init__(self) -> None:
        self._styles: dict[str, ColumnStyle] = {}
        self._needs: dict[str, int] = {}
        self._most_letters: dict[str, int] = {}
        self._dragged: dict[str, int] = {}
        self.metrics = QFontMetrics(theme.font(PIXELS))
        self.version = 0
        """Goes up whenever a width may have changed."""

    def remeasure(self) -> None:
        """What a person has dragged stays."""
        self._styles, self._needs, self._most_letters = {}, {}, {}
        self.version += 1

    def style(self, listing: Listing, column: str) -> ColumnStyle:
        if column not in self._styles:
            self._styles[column] = style_of(listing, column)
        return self._styles[column]

    def make_room(self, column: str, text: str) -> bool:
        """For a cell that turned out wider than those measured. Whether it was."""
        if len(text) <= self._most_letters.get(column, 0) and not self._styles[column].is_number:
            return False
        self._most_letters[column], need = len(text), self._width_of(text)
        is_wider = need > self._needs.get(column, need)
        if is_wider:
            self._needs[column] = need
            self.version += 1
        return is_wider

    def drag(self, column: str, width: int | None) -> None:
        """`None` leaves it to its content again."""
        self.version += 1
        if width is None:
            self._dragged.pop(column, None)
        else:
            self._dragged[column] = max(width, theme.scaled(_NARROWEST))

    def share(self, listing: Listing, columns: Iterable[str], room: int) -> dict[str, int]:
        """The widths of as many as come into the room. Long texts share what the others leave."""
        widths = {}
        for column in columns:
            if room <= 0:
                break
            widths[column] = self._least(listing, column)
            room -= widths[column]
        free = [column for column in widths if column not in self._dragged]
        cut = [column for column in free if self._needs[column] > widths[column]]
        cut.sort(key=self._needs.__getitem__)
        for served, column in enumerate(cut if room > 0 else ()):
            more = min(self._needs[column] - widths[column], room // (len(cut) - served))
            widths[column] += more
            room -= more
        return widths

    def _least(self, listing: Listing, column: str) -> int:
        if column in self._dragged:
            return self._dragged[column]
        style = self.style(listing, column)
        if column not in self._needs:
            heading = min(self._width_of(column), theme.scaled(_WIDEST_HEADING))
            self._needs[column] = max(heading, self._width_of(style.longest))
        need = self._needs[column]
        return need if style.is_number else min(need, theme.scaled(_LEAST_FOR_LONG_TEXT))

    def _width_of(self, text: str) -> int:
        return self.metrics.horizontalAdvance(text) + 2 * PADDING + 1

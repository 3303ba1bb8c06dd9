"""The widths of a `RowTable`'s columns. Only those that come into view are measured."""

from collections.abc import Iterable

from PySide6.QtGui import QFontMetrics

from engine.sections.rows.cells import ColumnStyle, style_of
from engine.sections.rows.listing import Listing

from .. import theme
from .layouts import NO_LIMIT
from .text import elided

TEXT_SIZE = 12
"""The height of the table's text, in pixels."""
PADDING = 8
"""The pixels on either side of a cell's text."""
_MIN_LONG_TEXT_WIDTH = 200
_MIN_WIDTH = 28
_MAX_HEADING_WIDTH = 160


class ColumnWidths:
    def __init__(self) -> None:
        self._styles: dict[str, ColumnStyle] = {}
        self._content_widths: dict[str, int] = {}
        self._dragged: dict[str, int] = {}
        self.metrics = QFontMetrics(theme.font(TEXT_SIZE))
        self.version = 0
        """A counter that goes up whenever a width may have changed."""

    def remeasure(self) -> None:
        """Forget the measurements, but keep the widths that the user has dragged."""
        self._styles, self._content_widths = {}, {}
        self.version += 1

    def style(self, listing: Listing, column: str) -> ColumnStyle:
        if column not in self._styles:
            self._styles[column] = style_of(listing, column)
        return self._styles[column]

    def widen_for(self, column: str, texts: Iterable[str]) -> bool:
        """Widen a column for any text that is wider than those measured. Return whether it was."""
        need = max(map(self._width_of, texts), default=0)
        is_wider = need > self._content_widths.get(column, need)
        if is_wider:
            self._content_widths[column] = need
            self.version += 1
        return is_wider

    def set_width(self, column: str, width: int | None) -> None:
        """Set a width that the user dragged. `None` fits the column to its content again."""
        self.version += 1
        if width is None:
            self._dragged.pop(column, None)
        else:
            self._dragged[column] = max(width, theme.scaled(_MIN_WIDTH))

    def allocate(self, listing: Listing, columns: Iterable[str], room: int) -> dict[str, int]:
        """Return the widths of the columns that start within `room` pixels.

        Columns of long text share whatever the others leave.
        """
        widths = {}
        for column in columns:
            if room <= 0:
                break
            widths[column] = self._min_width(listing, column)
            room -= widths[column]
        free = [column for column in widths if column not in self._dragged]
        elided = [column for column in free if self._content_widths[column] > widths[column]]
        elided.sort(key=self._content_widths.__getitem__)
        for served, column in enumerate(elided if room > 0 else ()):
            extra = min(
                self._content_widths[column] - widths[column], room // (len(elided) - served)
            )
            widths[column] += extra
            room -= extra
        return widths

    def _min_width(self, listing: Listing, column: str) -> int:
        if column in self._dragged:
            return self._dragged[column]
        style = self.style(listing, column)
        if column not in self._content_widths:
            heading = min(self._width_of(column), theme.scaled(_MAX_HEADING_WIDTH))
            self._content_widths[column] = max(heading, self._width_of(style.longest))
        need = self._content_widths[column]
        return need if style.is_number else min(need, theme.scaled(_MIN_LONG_TEXT_WIDTH))

    def _width_of(self, text: str) -> int:
        return elided(text, NO_LIMIT, theme.scaled(TEXT_SIZE))[1] + 2 * PADDING + 1

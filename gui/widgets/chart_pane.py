"""A pane around one plot: its legend, zoom button and export menu."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget, QWidgetItem

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.charts.axes import UNZOOMED
from engine.charts.chart import Chart
from engine.charts.figure import Figure, FigureOptions
from engine.charts.palette import dashes_of
from engine.charts.shapes import Line

from .. import theme
from ..dialogs.figure import FigureDialog
from ..files import exporting
from ..state.store import Store
from ..state.thresholds import set_threshold
from .controls import flat_button, menu_button
from .layouts import down
from .painting import paint_shapes
from .pane import Pane, require_rows
from .plot import Plot
from .text import write

_SWATCH, _GAP, _LINE_HEIGHT = 24, 8, 16
_MAX_LINES = 4  # past that, the table of models serves as the legend


class Legend(QWidget):
    """A swatch and a text for each entry, side by side on as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[tuple[str, str]] = ()
        self.setFixedHeight(theme.scaled(_LINE_HEIGHT))

    def widths(self) -> list[int]:
        metrics = QFontMetrics(theme.font(11))
        return [_SWATCH + metrics.horizontalAdvance(text) + _GAP for text, _ink in self.entries]

    def positions(self, room: int) -> list[tuple[int, int]]:
        positions, x, y = [], 0, 0
        for width in self.widths():
            if x and x + width - _GAP > room:
                x, y = 0, y + theme.scaled(_LINE_HEIGHT)
            positions.append((x, y))
            x += width
        return positions

    def fit(self, room: int) -> None:
        """Take the height that the entries need in `room` pixels of width."""
        line = theme.scaled(_LINE_HEIGHT)
        lowest = max((y for _x, y in self.positions(room)), default=0)
        self.setFixedHeight(min(lowest + line, _MAX_LINES * line))

    def paintEvent(self, event: QPaintEvent) -> None:
        dashes = dashes_of(self.entries)
        with QPainter(self) as painter:
            for (text, ink), (x, y) in zip(self.entries, self.positions(self.width()), strict=True):
                middle = y + theme.scaled(8)
                swatch = Line.between((x + 1, middle), (x + _SWATCH - 4, middle), ink, 2)
                paint_shapes(painter, [swatch], dashes)
                room = QRectF(
                    x + _SWATCH, y, max(0, self.width() - x - _SWATCH), theme.scaled(_LINE_HEIGHT)
                )
                write(painter, room, text, pixels=11)


class ChartPane(Pane):
    """A pane that plots what `chart` returns. Dragging in the plot moves the threshold."""

    overlay = False
    """Whether it draws every model, and not only the selected one."""

    def __init__(self, store: Store, title: str, can_select_range: bool = False) -> None:
        super().__init__(store, title)
        self.plot = Plot(_("{title} plot", title=title), store.jobs, can_select_range)
        self.plot.dragged.connect(self._drag)
        self.plot.click_ignored.connect(self._explain_click)
        self.plot.zoomed.connect(self._show_reset)
        self.fill(down(self.plot))
        self.legend = Legend()
        self.reset = flat_button(_("Reset"), self.reset_zoom, _("Reset the zoom (Home)"))
        self.reset.hide()
        self._export_options: dict[tuple[str, ...], FigureOptions] = {}
        self.more = menu_button("⋯", _("Copy or export the {title} plot", title=title))
        menu = self.more.menu()
        menu.addAction(_("Copy plot"), self.copy)
        menu.addAction(_("Export plot…"), self.export)
        menu.addAction(_("Reset zoom"), self.reset_zoom)
        self.plot.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.plot.customContextMenuRequested.connect(
            lambda point: menu.popup(self.plot.viewport().mapToGlobal(point))
        )
        self.header.addSpacing(4)
        self.header.addWidget(self.legend, 100)
        self.header.addStretch(1)
        self.header.addWidget(self.reset)
        self.header.addWidget(self.more)

    def chart(self, analysis: Analysis) -> Chart:
        """Return what to plot. Where a section keeps the chart, `inputs` need only return it."""
        chart = self.inputs(analysis)
        assert isinstance(chart, Chart)
        return chart

    def add_tools(self, *tools: QWidget) -> None:
        for tool in tools:
            self.header.insertWidget(self.header.indexOf(self.reset), tool)

    def draw(self, analysis: Analysis) -> None:
        if not self.overlay:
            require_rows(analysis)
        self._show(self.chart(analysis))

    def mark(self, analysis: Analysis) -> None:
        self.plot.follow(analysis, self.store.state.selection)

    def forget(self) -> None:
        self._show(None)

    def reset_zoom(self) -> None:
        self.plot.set_zoom(UNZOOMED)

    def figure(self) -> Figure:
        """Return the plot, at its present zoom, as a figure to export."""
        assert self.plot.chart and self.plot.analysis
        return Figure(self.plot.chart, self.plot.analysis, self.plot.zoom)

    def copy(self) -> None:
        figure = self.figure()
        exporting.copy_figure(self.store, figure, self._options(figure))

    def export(self) -> None:
        figure = self.figure()
        dialog = FigureDialog(self.window(), self.store, figure, self._options(figure))
        dialog.chosen.connect(partial(self._export_options.__setitem__, figure.subject))
        dialog.open()

    def _options(self, figure: Figure) -> FigureOptions:
        """Return the export options last chosen for this file and model, or else the defaults."""
        defaults = figure.usual_options(self.store.state.shows_intervals)
        return self._export_options.get(figure.subject, defaults)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_legend()

    def _show(self, chart: Chart | None) -> None:
        self.plot.show_chart(chart)
        self.more.setEnabled(chart is not None)
        if chart is None:  # other data arrived while the menu was open
            self.more.menu().close()
        self.legend.entries = chart.legend if chart else ()
        self.legend.update()
        self._place_legend()
        self._show_reset()

    def _show_reset(self) -> None:
        self.reset.setVisible(self.plot.chart is not None and self.plot.zoom != UNZOOMED)

    def _place_legend(self) -> None:
        """Put the legend beside the title if it fits there, and otherwise under it."""
        # Never `itemAt`. PySide keeps the address of an item that Qt has deleted, takes the next
        # object there for that item, and crashes.
        parts = (part for part in self.children() if isinstance(part, QWidget))
        tools = (part for part in parts if self.header.indexOf(part) >= 0 and part != self.legend)
        taken = sum(QWidgetItem(tool).sizeHint().width() + 6 for tool in tools)
        taken += self.enlarge.sizeHint().width()
        room = self.width() - 22
        self.legend.fit(room)
        fits = not self.legend.entries or sum(self.legend.widths()) + taken <= room
        self.put_by_title(self.legend, 2, fits)

    def _drag(self, model: int, threshold: float, gesture: object, is_rule_out: bool) -> None:
        set_threshold(self.store, threshold, model, gesture, is_rule_out)

    def _explain_click(self, has_rule: bool) -> None:
        if has_rule:
            status = _("A click leaves the rule in force. Drag to set the threshold by hand.")
        else:
            status = _("Drag either line in the histogram. Alt+← and Alt+→ step the rule-out line.")
        self.store.update(status=status)

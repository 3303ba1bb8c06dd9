"""The one plot widget. pyqtgraph gives zoom and pan; a `Chart` gives the rest.

Axes and curves are painted once into a pixmap. A frame of a drag copies that and adds only the
marks, so its cost does not depend on the data.
"""

import math
from dataclasses import dataclass, field

from pyqtgraph import GraphicsView, ViewBox
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QStatusTipEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy
from shiboken6 import isValid

from engine.analysis.analysis import Analysis
from engine.charts.axes import UNZOOMED, View, Zoom
from engine.charts.chart import Chart, ThresholdChart
from engine.charts.curves import CurveChart
from engine.charts.frame import Frame
from engine.charts.lettering import abridge
from engine.charts.palette import dashes_of
from engine.sections.rows.selections import Selection

from .. import theme
from ..state.jobs import Jobs
from .crowded_layer import CrowdedLayer, is_crowded
from .painting import paint_shapes
from .text import make_opaque

_BY_KEYBOARD = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
_HANDLE_SLACK = 2
"""The pixels that a handle must be moved, since few clicks are perfectly still."""


@dataclass(eq=False)
class _Drag:
    """The state of a drag, from the press to the release."""

    chart: Chart
    start: QPointF
    slack: float = 0
    """How far the pointer must go before anything moves."""
    has_rule: bool = False
    gesture: object = field(default_factory=object)
    has_begun: bool = False
    is_rule_out: bool = False


class Plot(GraphicsView):  # type: ignore[misc]
    dragged = Signal(int, float, object, bool)
    """Emits a model, its new threshold, a token for the whole drag, and whether it rules out."""
    click_ignored = Signal(bool)
    """Emits whether the click was ignored to protect a rule, and not just two thresholds."""
    range_selected = Signal(float, float)
    """Emits the ends of a range of x, while it is selected with Shift."""
    clicked = Signal(QPointF)
    zoomed = Signal()

    def __init__(self, name: str, jobs: Jobs, can_select_range: bool = False) -> None:
        self.chart: Chart | None = None
        super().__init__(background=None)
        self.analysis: Analysis | None = None
        self.selection: Selection = None
        self.can_select_range = can_select_range
        self._backdrop: tuple[object, QPixmap] | None = None
        self._crowd = CrowdedLayer(jobs, self._repaint)
        self._press: QPointF | None = None
        self._drag: _Drag | None = None
        self._is_selecting_range = self._has_focus_ring = False
        self.box = ViewBox(enableMenu=False)
        self.centralLayout.addItem(self.box, 0, 0)
        self.box.disableAutoRange()
        self.box.sigRangeChanged.connect(self.zoomed)
        self.zoomed.connect(self.viewport().update)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(theme.scaled(120), theme.scaled(120))
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        make_opaque(self.viewport())

    def show_chart(self, chart: Chart | None) -> None:
        before, self.chart, self._backdrop = self.chart, chart, None
        if chart is None or not is_crowded(chart):
            self._crowd.clear()
        if chart is None:
            self.analysis = self._drag = None
            return
        self.box.setMouseEnabled(x=True, y=chart.y.scale is not None)
        self.box.setLimits(
            xMin=chart.x.reach[0], xMax=chart.x.reach[1], minXRange=chart.x.finest,
            yMin=chart.y.reach[0], yMax=chart.y.reach[1], minYRange=chart.y.finest,
        )  # fmt: skip
        if before is None or (before.x.span, before.y.span) != (chart.x.span, chart.y.span):
            self.set_zoom(UNZOOMED)
        is_sideways_only = chart.y.scale is None
        cursor = Qt.CursorShape.SplitHCursor if is_sideways_only else Qt.CursorShape.CrossCursor
        self.viewport().setCursor(
            cursor if chart.is_draggable else Qt.CursorShape.PointingHandCursor
        )

    def follow(self, analysis: Analysis, selection: Selection) -> None:
        """Repaint the marks for this analysis and selection."""
        if old := self.analysis:
            if old.dataset is not analysis.dataset:
                self.set_zoom(UNZOOMED)
            if (old.evaluation, old.conditions) != (analysis.evaluation, analysis.conditions):
                self._crowd.clear()  # the old curves must not stand in while the new are painted
                if self.chart and is_crowded(self.chart):
                    self._backdrop = None
        self.analysis, self.selection = analysis, selection
        self._repaint()

    def _repaint(self) -> None:
        if isValid(self):  # its page may have been rebuilt while its curves were being painted
            self.viewport().update()

    @property
    def zoom(self) -> Zoom:
        (left, right), (bottom, top) = self.box.viewRange()
        return (left, right), (bottom, top)

    def set_zoom(self, zoom: Zoom) -> None:
        self.box.setRange(xRange=zoom[0], yRange=zoom[1], padding=0)

    @property
    def area(self) -> QRectF:
        """The rectangle of the chart, within the widget."""
        return QRectF(self.box.mapRectToScene(self.box.rect()).toRect())

    @property
    def view(self) -> View:
        assert self.chart
        area = self.area.size() / theme.magnification()  # a chart is magnified whole
        return View(
            self.chart.x, self.chart.y, max(area.width(), 8), max(area.height(), 8), *self.zoom
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            if self.chart is None or self.analysis is None:
                painter.fillRect(self.rect(), theme.color("paper"))
                return
            key = self.size(), self.zoom, self.devicePixelRatioF(), theme.color("paper")
            if self._backdrop is None or self._backdrop[0] != key:
                self._backdrop = key, self._paint_backdrop(self.chart)
            painter.drawPixmap(0, 0, self._backdrop[1])
            if self._has_focus_ring:
                painter.setPen(theme.color("accent"))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            view = self._transform(painter)
            self._crowd.paint(painter, view, self.zoom)
            paint_shapes(painter, self.chart.highlight(view, self.selection))
            paint_shapes(painter, self.chart.marks(view, self.analysis))

    def _transform(self, painter: QPainter) -> View:
        """Clip, move and scale a painter to the chart's coordinates, and return its view."""
        painter.setClipRect(area := self.area)
        painter.translate(area.topLeft())
        painter.scale(theme.magnification(), theme.magnification())
        return self.view

    def _paint_backdrop(self, chart: Chart) -> QPixmap:
        frame = self.frame()
        self._make_room_for(frame)
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(theme.color("paper"))
        with QPainter(pixmap) as painter:
            view = self._transform(painter)
            painter.setClipping(False)
            paint_shapes(painter, frame.shapes(view))
            painter.setClipping(True)
            if is_crowded(chart):
                self._crowd.repaint(chart, view, self.zoom, self.devicePixelRatioF())
            else:
                paint_shapes(painter, chart.backdrop(view), dashes_of(chart.legend))
        return pixmap

    def frame(self) -> Frame:
        """Return the axes, as measured in the font that they are painted in."""
        assert self.chart
        x, y = self.chart.x, self.chart.y
        titles = abridge(x.label, 60), abridge(y.label, 60) if y.scale else ""
        measure = QFontMetricsF(theme.unscaled_font(11)).horizontalAdvance
        return Frame(self.chart, *titles, measure, "border", "muted", may_shorten=True)

    def _make_room_for(self, frame: Frame) -> None:
        """Widen the margins until the frame fits, since it depends on the room that is left."""
        margins, needed = (-1.0, -1.0), (0.0, 0.0)
        while needed != margins:
            margins = needed
            left, bottom = (math.ceil((room + 1) * theme.magnification()) for room in margins)
            self.centralLayout.setContentsMargins(left, theme.scaled(5), theme.scaled(4), bottom)
            self.centralLayout.activate()
            view = self.view
            needed = max(margins[0], frame.left(view)), max(margins[1], frame.bottom(view))

    def chart_point(self, event: QMouseEvent) -> QPointF:
        """Return the pointer's position in the chart's coordinates."""
        return (event.position() - self.area.topLeft()) / theme.magnification()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart is None or event.button() == Qt.MouseButton.RightButton:
            return
        point, modifiers = self.chart_point(event), event.modifiers()
        is_plain = event.button() == Qt.MouseButton.LeftButton and not (
            modifiers & Qt.KeyboardModifier.ControlModifier
        )
        self._press = point if is_plain else None
        self._show_status("")
        if not (is_plain and self.chart.is_draggable):
            super().mousePressEvent(event)
        elif self.can_select_range and modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._is_selecting_range = True
        elif self.analysis:
            self._drag = self._start_drag(self.chart, self.analysis, point)
            self.mouseMoveEvent(event)

    mouseDoubleClickEvent = mousePressEvent

    def _start_drag(self, chart: Chart, analysis: Analysis, point: QPointF) -> _Drag:
        """Begin a drag. A mere click moves only a lone threshold that was set by hand."""
        view, x, y = self.view, point.x(), point.y()
        drag = _Drag(chart.model_at(view, x, y), point)
        moves_threshold = isinstance(chart, ThresholdChart | CurveChart)  # not a confidence
        if moves_threshold and (target := drag.chart.threshold_at(view, x, y)):
            policy = analysis.policies[target[0]]
            drag.has_rule = bool(policy.rule or (policy.rule_out and policy.rule_out.rule))
            if policy.rule or policy.rule_out:
                is_on_handle = drag.chart.is_on_handle(view, analysis, x, y)
                drag.slack = _HANDLE_SLACK if is_on_handle else QApplication.startDragDistance()
        return drag

    def _drag_to(self, drag: _Drag, analysis: Analysis, point: QPointF) -> None:
        view, offset = self.view, point - drag.start
        if not drag.has_begun:
            is_sideways_only = isinstance(drag.chart, ThresholdChart)
            if (abs(offset.x()) if is_sideways_only else offset.manhattanLength()) < drag.slack:
                return
            drag.has_begun = True
            drag.is_rule_out = drag.chart.drags_rule_out(view, analysis, drag.start.x(), point.x())
        if target := drag.chart.threshold_at(view, point.x(), point.y()):
            self.dragged.emit(*target, drag.gesture, drag.is_rule_out)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart is None:
            return
        point, view = self.chart_point(event), self.view
        if self._drag and self.analysis:
            self._drag_to(self._drag, self.analysis, point)
        elif self._is_selecting_range and self._press is not None:
            self.range_selected.emit(
                *sorted(float(view.x_value(end.x())) for end in (self._press, point))
            )
        elif event.buttons():
            super().mouseMoveEvent(event)
        else:
            is_over = self.area.contains(event.position())
            self._show_status(self.chart.describe(view, point.x(), point.y()) if is_over else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, was_dragging = self._press, self._drag or self._is_selecting_range
        if self._drag and not self._drag.has_begun:
            self.click_ignored.emit(self._drag.has_rule)
        self._press, self._drag, self._is_selecting_range = None, None, False
        if was_dragging or event.button() == Qt.MouseButton.RightButton:
            return
        super().mouseReleaseEvent(event)
        is_still = press is not None and (self.chart_point(event) - press).manhattanLength() < 5
        if self.chart and is_still and self.area.contains(event.position()):
            self.clicked.emit(press)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._has_focus_ring = event.reason() in _BY_KEYBOARD
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._has_focus_ring = False
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._show_status("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "=", "-"):
            scale = 1.5 if event.text() == "-" else 1 / 1.5
            self.box.scaleBy(x=scale, y=scale if self.box.mouseEnabled()[1] else None)
        elif event.key() == Qt.Key.Key_Home:
            self.set_zoom(UNZOOMED)
        else:
            event.ignore()  # the window steps the threshold

    def _show_status(self, text: str) -> None:
        QApplication.sendEvent(self.window(), QStatusTipEvent(text))

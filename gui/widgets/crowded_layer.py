"""Painting in the background, for a plot with too many curves to draw in one frame."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from engine.base.progress import Progress
from engine.base.translation import _
from engine.charts.axes import View, Zoom
from engine.charts.chart import Chart
from engine.charts.palette import dashes_of

from .. import theme
from ..state.jobs import Jobs
from .painting import paint_shapes

_MAX_CURVES = 5
"""The most curves, counted by their legend entries, that are painted on the GUI thread."""


def is_crowded(chart: Chart) -> bool:
    return len(chart.legend) > _MAX_CURVES


class CrowdedLayer:
    """An image of a chart's curves. Until a new one arrives, the last is stretched to the zoom."""

    def __init__(self, jobs: Jobs, arrived: Callable[[], None]) -> None:
        self._jobs, self._arrived, self._lane = jobs, arrived, f"curves {id(self)}"
        self._painted: tuple[QImage, Zoom] | None = None

    def repaint(self, chart: Chart, view: View, zoom: Zoom, pixel_ratio: float) -> None:
        scale = pixel_ratio * theme.magnification()

        def work(progress: Progress) -> QImage:
            size = (QSizeF(view.width, view.height) * scale).toSize()
            image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as painter:
                painter.scale(scale, scale)
                for shape in chart.backdrop(view):
                    progress(_("Working"), None)
                    paint_shapes(painter, [shape], dashes_of(chart.legend))
            return image

        def keep(image: QImage) -> None:
            self._painted = image, zoom
            self._arrived()

        self._jobs.start(self._lane, work, keep, lambda _problem: self.clear(), False, "curves")

    def clear(self) -> None:
        self._jobs.cancel(self._lane)
        self._painted = None

    def paint(self, painter: QPainter, view: View, zoom: Zoom) -> None:
        if self._painted is None:
            return
        image, ((left, right), (bottom, top)) = self._painted
        (x_low, x_high), (y_low, y_high) = zoom
        x_scale, y_scale = view.width / (x_high - x_low), view.height / (y_high - y_low)
        corner = (left - x_low) * x_scale, (y_high - top) * y_scale
        painter.drawImage(
            QRectF(*corner, (right - left) * x_scale, (top - bottom) * y_scale), image
        )

"""Exporting a plot as a figure, with a preview of the very drawing that is saved."""

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialogButtonBox, QSizePolicy, QWidget

from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.charts.figure import TEXT_POINTS, Drawing, Figure, Options

from .. import theme
from ..files import exporting
from ..state.store import Store
from ..widgets.basics import CENTRE, Caption, across, button, down, label
from .base import Dialog
from .figure_files import as_image
from .figure_form import FigureForm

_LANE = "figure"
_PREVIEW_DPI = 240


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName(_("Preview of the figure"))
        self.setMinimumSize(420, 360)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        ratio, room = self.devicePixelRatioF(), self.rect().adjusted(1, 1, -1, -1)
        whole, smoothly = (
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        shown = self.image.scaled(room.size() * ratio, whole, smoothly)
        place = QRectF(room.topLeft(), QSizeF(shown.size()) / ratio)
        place.moveCenter(QRectF(room).center())
        with QPainter(self) as painter:
            painter.fillRect(place.toRect().adjusted(-1, -1, 1, 1), theme.color("faint"))
            painter.drawImage(place.toRect(), shown)


class FigureDialog(Dialog):
    chosen = Signal(object)
    """The `Options`, whenever they change."""

    def __init__(self, parent: QWidget, store: Store, figure: Figure, options: Options) -> None:
        super().__init__(parent, _("Export {plot}", plot=_(figure.chart.title)))
        self.store, self.figure = store, figure
        self.drawing: Drawing | None = None
        self.preview = Preview()
        self.facts = Caption("", "muted", CENTRE, pixels=12)
        self.shortfalls = label("", "warning", wraps=True)
        self.form = FigureForm(figure, options, self._change)
        self.copy = button(_("Copy"), self._copy)
        self.save = button(_("Save…"), self._save, _("As PNG, SVG or PDF"))
        for one in (self.copy, self.save):
            self.buttons.addButton(one, QDialogButtonBox.ButtonRole.ActionRole)
        # So that Enter, after typing a title, does not shut the dialog.
        self.buttons.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        columns = across(
            down(self.form, self.shortfalls, None), down(self.preview, self.facts), spacing=18
        )
        columns.setStretch(1, 1)
        self.fill(columns)
        self.resize(1040, 640)
        self.finished.connect(lambda: store.jobs.cancel(_LANE))
        self._draw()

    def _change(self) -> None:
        self.chosen.emit(self.form.options)
        self._draw()

    def _draw(self) -> None:
        figure, options = self.figure, self.form.options

        def work(progress: Progress) -> tuple[Drawing, QImage]:
            drawing = figure.draw(options, progress)
            return drawing, as_image(drawing, _PREVIEW_DPI)

        self.facts.set_text(_("Drawing the figure…"))
        self.store.jobs.start(_LANE, work, self._show, self._fail, is_announced=False)

    def _show(self, drawn: tuple[Drawing, QImage]) -> None:
        self.drawing, image = drawn
        self.preview.show_image(image)
        self.form.show_height(self.drawing.height_mm)
        self.shortfalls.setText("\n\n".join(self.drawing.shortfalls))
        columns, rows = self.drawing.pixels(self.form.options.dpi)
        facts = _(
            "{width} × {height} mm with {points} pt text; {columns} × {rows} pixels as a PNG",
            width=round(self.drawing.width_mm),
            height=round(self.drawing.height_mm),
            points=TEXT_POINTS,
            columns=columns,
            rows=rows,
        )
        self.facts.set_text(facts)

    def _fail(self, problem: Problem) -> None:
        self.preview.show_image(QImage())
        self.facts.set_text("")
        self.shortfalls.setText(str(problem))

    def _copy(self) -> None:
        exporting.copy_figure(self.store, self.figure, self.form.options)
        self.accept()

    def _save(self) -> None:
        if exporting.export_figure(self, self.store, self.figure, self.form.options):
            self.accept()

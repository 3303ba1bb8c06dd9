"""The dialog that exports a plot as a figure, with a preview of exactly what is saved."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSignalBlocker, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.charts.figure import (
    CLINICAL_ROC_AXES,
    ONE_COLUMN,
    TEXT_POINTS,
    TWO_COLUMNS,
    Drawing,
    Figure,
    FigureOptions,
)
from engine.charts.layout import Content

from .. import theme
from ..files import exporting
from ..state.store import Store
from ..widgets.controls import Choice, Field, button
from ..widgets.layouts import across, down
from ..widgets.text import CENTRE, Caption, label
from .base import Dialog
from .figure_files import as_image

_LANE = "figure"
_PREVIEW_DPI = 240
_FIELD_WIDTH = 250
_MAX_TEXT_LENGTH = 200
_WIDTHS, _HEIGHTS = (60, 300), (40, 300)
_RESOLUTIONS = 300, 600


class FigurePreview(QWidget):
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
        smooth = Qt.TransformationMode.SmoothTransformation
        scaled = self.image.scaled(room.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        rect = QRectF(room.topLeft(), QSizeF(scaled.size()) / ratio)
        rect.moveCenter(QRectF(room).center())
        with QPainter(self) as painter:
            painter.fillRect(rect.toRect().adjusted(-1, -1, 1, 1), theme.color("faint"))
            painter.drawImage(rect.toRect(), scaled)


class FigureDialog(Dialog):
    chosen = Signal(object)
    """Emits the `FigureOptions` whenever they change."""

    def __init__(
        self, parent: QWidget, store: Store, figure: Figure, options: FigureOptions
    ) -> None:
        super().__init__(parent, _("Export {plot}", plot=_(figure.chart.title)))
        self.store, self.figure = store, figure
        self.drawing: Drawing | None = None
        self.preview = FigurePreview()
        self.dimensions = Caption("", "muted", CENTRE, pixels=12)
        self.shortfalls = label("", "warning", wraps=True)
        self.form = FigureForm(figure, options, self._change)
        self.copy = self.add_button(_("Copy"), self._copy)
        self.save = self.add_button(_("Save…"), self._save, _("As PNG, TIFF, SVG or PDF"))
        # So that Enter, after typing a title, does not shut the dialog.
        self.buttons.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        left, right = down(self.form, self.shortfalls, None), down(self.preview, self.dimensions)
        self.fill(across(left, (right, 1), spacing=18))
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

        self.dimensions.set_text(_("Drawing the figure…"))
        self.store.jobs.start(_LANE, work, self._show, self._fail, is_announced=False)

    def _show(self, drawn: tuple[Drawing, QImage]) -> None:
        self.drawing, image = drawn
        self.preview.show_image(image)
        self.form.show_height(self.drawing.height_mm)
        self.shortfalls.setText("\n\n".join(self.drawing.shortfalls))
        columns, rows = self.drawing.pixels(self.form.options.dpi)
        dimensions = _(
            "{width} × {height} mm with {points} pt text; {columns} × {rows} pixels",
            width=round(self.drawing.width_mm),
            height=round(self.drawing.height_mm),
            points=TEXT_POINTS,
            columns=columns,
            rows=rows,
        )
        self.dimensions.set_text(dimensions)

    def _fail(self, problem: Problem) -> None:
        self.preview.show_image(QImage())
        self.dimensions.set_text("")
        self.shortfalls.setText(str(problem))

    def _copy(self) -> None:
        exporting.copy_figure(self.store, self.figure, self.form.options)
        self.accept()

    def _save(self) -> None:
        if exporting.export_figure(self, self.store, self.figure, self.form.options):
            self.accept()


class FigureForm(QWidget):
    """The controls for a figure's `FigureOptions`."""

    def __init__(self, figure: Figure, options: FigureOptions, changed: Callable[[], None]) -> None:
        super().__init__()
        self._figure, self._changed = figure, changed
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._add_size(options)
        self._add_wording(options.content)
        self._add_extras(options)

    @property
    def options(self) -> FigureOptions:
        typed = (edit.text() for edit in (self.title, self.x_label, self.y_label))
        title, x_label, y_label = (
            None if text == default else text
            for text, default in zip(typed, Content().texts(self._figure.chart), strict=True)
        )
        return FigureOptions(
            self.width_mm.value(),
            None if self.fits_height.isChecked() else self.height_mm.value(),
            self.dpi.value,
            Content(title, x_label, y_label, self.marks.isChecked(), self.caption.isChecked()),
            self.interval.value,
            self.bands.isChecked(),
        )

    def show_height(self, height_mm: float) -> None:
        """Show the height that the figure came out at, if the height is automatic."""
        if self.fits_height.isChecked():
            with QSignalBlocker(self.height_mm):
                self.height_mm.setValue(round(height_mm))

    def _add_size(self, options: FigureOptions) -> None:
        self.one_column = button(_("One column"), lambda: self._preset(ONE_COLUMN))
        self.two_columns = button(_("Two columns"), lambda: self._preset(TWO_COLUMNS))
        self.width_mm = self._millimetres(_("Width"), _WIDTHS, options.width_mm)
        self.height_mm = self._millimetres(_("Height"), _HEIGHTS, options.height_mm or 0)
        self.fits_height = self._check_box(_("Automatic"), options.height_mm is None)
        self.fits_height.toggled.connect(self.height_mm.setDisabled)
        self.height_mm.setDisabled(self.fits_height.isChecked())
        resolutions = [(_("{n} dpi", n=dpi), dpi) for dpi in _RESOLUTIONS]
        self.dpi = Choice(_("Resolution"), lambda _dpi: self._changed(), resolutions)
        self.dpi.select(options.dpi)
        self._rows.addRow(_("Size"), across(self.one_column, self.two_columns))
        self._rows.addRow(_("Width"), across(self.width_mm, None))
        self._rows.addRow(_("Height"), across(self.height_mm, self.fits_height, None))
        self._rows.addRow(_("Resolution"), across(self.dpi, None))

    def _add_wording(self, content: Content) -> None:
        title, x_label, y_label = content.texts(self._figure.chart)
        self.title = self._add_text_field(_("Title"), title)
        self.x_label = self._add_text_field(_("X axis"), x_label)
        self.y_label = self._add_text_field(_("Y axis"), y_label)
        self.clinical = button(_("Sensitivity against 1 − Specificity"), self._use_clinical_words)
        self._rows.addRow("", self.clinical)
        self._rows.setRowVisible(self.clinical, self._figure.is_roc)

    def _add_extras(self, options: FigureOptions) -> None:
        methods = [(_("None"), "none"), (_("95%, as in the tables"), "usual")]
        if self._figure.is_roc:
            methods[1:] = (_("95%, as in a paper"), "usual"), (_("95%, plain DeLong"), "delong")
        self.interval = Choice(_("Interval in the legend"), lambda _key: self._changed(), methods)
        self.interval.select(options.interval)
        self.bands = self._check_box(_("Confidence bands"), options.has_bands)
        self.marks = self._check_box(_("Threshold marks"), options.content.shows_marks)
        self.caption = self._check_box(
            _("Caption: model, rows and filters"), options.content.has_caption
        )
        for name, control, is_offered in (
            (_("Interval in legend"), self.interval, self._figure.has_area),
            ("", self.bands, self._figure.has_area),
            ("", self.marks, self._figure.chart.is_draggable),
            ("", self.caption, True),
        ):
            self._rows.addRow(name, control)
            self._rows.setRowVisible(control, is_offered)

    def _millimetres(self, name: str, limits: tuple[int, int], value: float) -> QSpinBox:
        spin_box = QSpinBox(suffix=_(" mm"), minimum=limits[0], maximum=limits[1])
        spin_box.setAccessibleName(name)
        spin_box.setValue(round(value))
        spin_box.valueChanged.connect(lambda: self._changed())
        return spin_box

    def _check_box(self, text: str, is_on: bool) -> QCheckBox:
        check_box = QCheckBox(text)
        check_box.setChecked(is_on)
        check_box.toggled.connect(lambda: self._changed())
        return check_box

    def _add_text_field(self, name: str, text: str) -> QLineEdit:
        edit = Field(name, _FIELD_WIDTH, _("None"))
        edit.setMaxLength(_MAX_TEXT_LENGTH)
        edit.setText(text)
        edit.textChanged.connect(lambda: self._changed())
        self._rows.addRow(name, edit)
        return edit

    def _preset(self, width_mm: int) -> None:
        self.width_mm.setValue(width_mm)
        self.fits_height.setChecked(True)

    def _use_clinical_words(self) -> None:
        for edit, words in zip((self.x_label, self.y_label), CLINICAL_ROC_AXES, strict=True):
            edit.setText(_(words))

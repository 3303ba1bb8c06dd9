"""The controls for a figure's options."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from engine.base.translation import _
from engine.charts.figure import CLINICAL_ROC_AXES, ONE_COLUMN, TWO_COLUMNS, Figure, Options
from engine.charts.layout import Content

from ..widgets.basics import Choice, across, button, field

_FIELD = 250
_MOST_LETTERS = 200
_WIDTHS, _HEIGHTS = (60, 300), (40, 300)
_RESOLUTIONS = 300, 600


class FigureForm(QWidget):
    def __init__(self, figure: Figure, options: Options, changed: Callable[[], None]) -> None:
        super().__init__()
        self._figure, self._changed = figure, changed
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._add_size(options)
        self._add_wording(options.content)
        self._add_extras(options)

    @property
    def options(self) -> Options:
        typed = (one.text() for one in (self.title, self.x_label, self.y_label))
        title, x_label, y_label = (
            None if text == own else text
            for text, own in zip(typed, Content().texts(self._figure.chart), strict=True)
        )
        return Options(
            self.width_mm.value(),
            None if self.fits_height.isChecked() else self.height_mm.value(),
            self.dpi.value,
            Content(title, x_label, y_label, self.marks.isChecked(), self.caption.isChecked()),
            self.interval.value,
            self.bands.isChecked(),
        )

    def show_height(self, height_mm: float) -> None:
        """The one that resulted, unless a height was asked for."""
        if self.fits_height.isChecked():
            self.height_mm.blockSignals(True)
            self.height_mm.setValue(round(height_mm))
            self.height_mm.blockSignals(False)

    def _add_size(self, options: Options) -> None:
        self.one_column = button(_("One column"), lambda: self._preset(ONE_COLUMN))
        self.two_columns = button(_("Two columns"), lambda: self._preset(TWO_COLUMNS))
        self.width_mm = self._millimetres(_("Width"), _WIDTHS, options.width_mm)
        self.height_mm = self._millimetres(_("Height"), _HEIGHTS, options.height_mm or 0)
        self.fits_height = self._tick(_("Automatic"), options.height_mm is None)
        self.fits_height.toggled.connect(self.height_mm.setDisabled)
        self.height_mm.setDisabled(self.fits_height.isChecked())
        resolutions = [(_("{n} dpi", n=dpi), dpi) for dpi in _RESOLUTIONS]
        self.dpi = Choice(_("PNG resolution"), lambda _dpi: self._changed(), resolutions)
        self.dpi.select(options.dpi)
        self._rows.addRow(_("Size"), across(self.one_column, self.two_columns))
        self._rows.addRow(_("Width"), across(self.width_mm, None))
        self._rows.addRow(_("Height"), across(self.height_mm, self.fits_height, None))
        self._rows.addRow(_("PNG resolution"), across(self.dpi, None))

    def _add_wording(self, content: Content) -> None:
        title, x_label, y_label = content.texts(self._figure.chart)
        self.title = self._text(_("Title"), title)
        self.x_label = self._text(_("X axis"), x_label)
        self.y_label = self._text(_("Y axis"), y_label)
        self.clinical = button(_("Sensitivity against 1 − Specificity"), self._use_clinical_words)
        self._rows.addRow("", self.clinical)
        self._rows.setRowVisible(self.clinical, self._figure.is_roc)

    def _add_extras(self, options: Options) -> None:
        methods = [(_("None"), "none"), (_("95%, from the bootstrap"), "usual")]
        if self._figure.is_roc:
            methods[1:] = (_("95%, as in the tables"), "usual"), (_("95%, plain DeLong"), "delong")
        self.interval = Choice(_("Interval in the legend"), lambda _how: self._changed(), methods)
        self.interval.select(options.interval)
        self.bands = self._tick(_("Confidence bands"), options.has_bands)
        self.marks = self._tick(_("Threshold marks"), options.content.shows_marks)
        self.caption = self._tick(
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
        made = QSpinBox(suffix=_(" mm"), minimum=limits[0], maximum=limits[1])
        made.setAccessibleName(name)
        made.setValue(round(value))
        made.valueChanged.connect(lambda: self._changed())
        return made

    def _tick(self, text: str, is_on: bool) -> QCheckBox:
        made = QCheckBox(text)
        made.setChecked(is_on)
        made.toggled.connect(lambda: self._changed())
        return made

    def _text(self, name: str, text: str) -> QLineEdit:
        made = field(name, _FIELD, _("None"))
        made.setMaxLength(_MOST_LETTERS)
        made.setText(text)
        made.textChanged.connect(lambda: self._changed())
        self._rows.addRow(name, made)
        return made

    def _preset(self, width_mm: int) -> None:
        self.width_mm.setValue(width_mm)
        self.fits_height.setChecked(True)

    def _use_clinical_words(self) -> None:
        for own, words in zip((self.x_label, self.y_label), CLINICAL_ROC_AXES, strict=True):
            own.setText(_(words))

"""The metrics, each with a bar, its interval and, when pointed at, its formula."""

import math

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import _
from engine.metrics.registry import METRICS, ON_REQUEST, PICKABLE, MatrixMetric, Metric
from engine.sections.names import full_name
from engine.sections.table import Cell, estimate_cell, in_column
from engine.sections.threshold.formulas import on_one_line, work_out
from engine.sections.threshold.section import ThresholdSection

from .. import theme
from ..dialogs.metrics import MetricsDialog
from ..state.store import Store
from ..widgets.controls import flat_button
from ..widgets.layouts import down
from ..widgets.pane import Pane
from ..widgets.text import RIGHT, Caption, label, make_opaque, tip, write

_POINTING = {
    QEvent.Type.Enter: True,
    QEvent.Type.FocusIn: True,
    QEvent.Type.Leave: False,
    QEvent.Type.FocusOut: False,
}


class MetricRow(QWidget):
    def __init__(self, store: Store, metric: Metric) -> None:
        super().__init__()
        self.store, self.definition = store, metric
        self.name = metric.title
        self.cell, self.aside, self.shows_interval = Cell(""), "", False
        self._shown: object = None
        make_opaque(self)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(theme.scaled(18))
        self.setMaximumHeight(theme.scaled(56))

    def show_cell(self, cell: Cell, aside: str, shows_interval: bool) -> None:
        self.cell, self.aside, self.shows_interval = cell, aside, shows_interval
        shown = cell, aside, shows_interval, self.store.state.pointed_metric == self.definition.key
        if shown != self._shown:
            self._shown = shown
            self.setAccessibleName(_("{metric}: {value}", metric=self.name, value=cell))
            self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() in _POINTING:
            self.store.update(
                pointed_metric=self.definition.key if _POINTING[event.type()] else None
            )
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        cell, rect = self.cell, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(rect, theme.color("paper"))
            if self.store.state.pointed_metric == self.definition.key:
                painter.fillRect(rect, theme.color("accent", 0.12))
            rect.adjust(3, 0, -3, 0)
            has_bar = not self.shows_interval and self.definition.range[1] < math.inf
            spare = max(50, rect.width() - theme.scaled(285))
            tail = theme.scaled(98) if self.shows_interval else spare
            if not has_bar and not self.shows_interval:  # a ratio, whose interval stands in for it
                tail = max(tail, theme.scaled(80))
            end = QRectF(rect.right() - tail, 0, tail, rect.height())
            rect.setRight(end.left() - 8)
            rect.setRight(
                rect.right() - write(painter, rect, cell.text, "text", RIGHT, 13, True) - 4
            )
            self._paint_names(painter, rect)
            if not has_bar:
                write(painter, end, cell.aside, "muted", RIGHT, 11)
            elif cell.value is not None and not math.isnan(cell.value):
                self._paint_bar(painter, end, cell.value)

    def _paint_names(self, painter: QPainter, rect: QRectF) -> None:
        """The other names go beside the name or, if a tall row is too narrow, under it."""
        aside = self.cell.why or self.aside
        left = rect.left() + write(painter, rect, self.name) + 6
        room = QRectF(left, 1, rect.right() - left, rect.height() - 1)
        if self.height() >= theme.scaled(44) and self.width() < theme.scaled(360):
            top = rect.center().y() + theme.scaled(8)
            room = QRectF(rect.left(), top, self.width() - 6, theme.scaled(14))
        if room.width() > 20:
            write(painter, room, aside, "muted", pixels=11)

    def _paint_bar(self, painter: QPainter, rect: QRectF, value: float) -> None:
        def stretch(low: float, high: float, thickness: float) -> QRectF:
            low, high = max(low, 0) * rect.width(), max(high, 0) * rect.width()
            return QRectF(
                rect.left() + low, rect.center().y() - thickness / 2, high - low, thickness
            )

        painter.fillRect(stretch(0, 1, 6), theme.color("grid"))
        painter.fillRect(stretch(0, value, 6), theme.color("accent", 0.55))
        if self.cell.bounds:
            painter.fillRect(stretch(*self.cell.bounds, 2), theme.color("text"))


class MetricsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Metrics"))
        self.size_of_data = Caption("", "muted", RIGHT, 12)
        self.header.addWidget(self.size_of_data, 1)
        self.more = flat_button(
            _("More…"), lambda: MetricsDialog(self, store).open(), _("Pick the metrics to show")
        )
        self.header.addWidget(self.more)
        keys = *(metric.key for metric in PICKABLE), *ON_REQUEST
        self._all_rows = {key: MetricRow(store, METRICS[key]) for key in keys}
        self.rows: dict[str, MetricRow] = {}
        """Those on show."""
        self.explained = "precision"
        self.symbols, self.working = (
            Caption("", "muted", pixels=11),
            Caption("", pixels=12, is_bold=True),
        )
        self.answers = label("", "muted", wraps=True, pixels=11)
        self.answers.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.answers.setFixedHeight(theme.scaled(32))
        layout = down(*((row, 1) for row in self._all_rows.values()), spacing=0)
        layout.addSpacing(6)
        layout.addLayout(down(self.symbols, self.working, self.answers, spacing=0))
        self.fill(layout)

    def inputs(self, analysis: Analysis) -> object:
        return self.store.state.shown_metrics, analysis.conditions, analysis.fprs

    def draw(self, analysis: Analysis) -> None:
        estimates = self.store.section(ThresholdSection).estimates()
        keys = *self.store.state.shown_metrics, *estimates.requested
        self.rows = {key: self._all_rows[key] for key in keys}
        for key in estimates.requested:
            self.rows[key].name = estimates.name(key)
        for key, row in self._all_rows.items():
            row.setVisible(key in self.rows)

    def mark(self, analysis: Analysis) -> None:
        state, prevalence = self.store.state, analysis.conditions.prevalence
        in_field = analysis.conditions.apply(analysis.counts)
        self.size_of_data.set_text(_describe_size(analysis.counts.total, prevalence))
        baseline = display.percent(in_field.baseline)
        estimates = self.store.evaluator.estimates()
        cells = in_column([estimate_cell(estimates[key]) for key in self.rows])
        for (key, row), cell in zip(self.rows.items(), cells, strict=True):
            if key == "accuracy":
                aside = _("larger class {share}", share=baseline)
            else:
                aside = _(METRICS[key].also)
            row.show_cell(cell, aside, state.shows_intervals)
        self.explained = state.pointed_metric or self.explained
        if self.explained not in self.rows:
            self.explained = next(iter(self.rows))
        metric, cell = METRICS[self.explained], self.rows[self.explained].cell
        is_rescaled = analysis.conditions.rescales(metric.key)
        counts = in_field if is_rescaled else analysis.counts
        symbols = working = ""
        if isinstance(metric, MatrixMetric):
            symbols, working = metric.in_symbols(), metric.in_counts(counts)
        if metric.key == "f1" and counts.tp:  # as the harmonic mean, unless that is 0 / 0
            symbols = _("2 × precision × recall / (precision + recall)")
            working = on_one_line(work_out("f1", counts).terms[1])
        self.symbols.set_text(f"{metric.title} = {symbols}" if symbols else full_name(metric.key))
        self.working.set_text(f"{cell.text} = {working}" if working else str(cell))
        sentences = [_(metric.answers)]
        if is_rescaled:
            sentences.append(_("Counts are rescaled to the assumed prevalence."))
        elif self.explained == "accuracy":
            sentences.append(_("Always answering the larger class scores {share}.", share=baseline))
        self.answers.setText(cell.why or " ".join(sentences))
        interval = _("95% interval: {interval}", interval=cell.aside) if cell.aside else ""
        self.rows[self.explained].setToolTip(tip(interval))


def _describe_size(total: float, prevalence: float | None) -> str:
    if prevalence is None:
        return _("N = {n}", n=display.count(total))
    percent = display.as_percentage(prevalence)
    return _("at {percent}% prevalence · N = {n}", percent=percent, n=display.count(total))

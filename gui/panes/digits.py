"""The images behind the rows: all of them to browse, and one as the numbers that a model sees."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import _, ngettext
from engine.charts.chart import Chart
from engine.sections.digits.chart import HyperplaneChart
from engine.sections.digits.hyperplane import Hyperplane, cell_of_row
from engine.sections.digits.section import DigitsSection

from ..state.store import Store
from ..widgets.chart_pane import ChartPane, Legend
from ..widgets.digit_views import LOWERING, RAISING, DigitGrid, NumberGrid, ProductView
from ..widgets.layouts import down
from ..widgets.pane import Pane
from ..widgets.plot import Plot
from ..widgets.text import CENTRE, Caption, Paragraph


class DigitGridPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("The digits"))
        self.about = Caption("", "muted", pixels=12)
        self.header.addWidget(self.about, 1)
        self.grid = DigitGrid()
        self.grid.picked.connect(lambda row: store.update(picked_row=row))
        self.fill(down(self.grid))

    def draw(self, analysis: Analysis) -> None:
        images = len(self.store.section(DigitsSection).digits().rows)
        text = ngettext("{n} image", "{n} images. Click one.", images, n=display.count(images))
        self.about.set_text(text)

    def mark(self, analysis: Analysis) -> None:
        digits = self.store.section(DigitsSection).digits()
        self.grid.show_digits(digits, digits.shown(self.store.state.picked_row))

    def forget(self) -> None:
        self.about.set_text("")
        self.grid.show_digits(None)


class DigitNumbersPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("One digit as 784 numbers"))
        self.header.addWidget(Caption(_("0 is blank, 255 is ink"), "muted", pixels=12), 1)
        self.numbers = NumberGrid()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName(self.numbers.accessibleName())
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(self.numbers)
        self.numbers.setAutoFillBackground(False)
        scroller.viewport().setAutoFillBackground(False)
        self.fill(down(scroller))

    def inputs(self, analysis: Analysis) -> object:
        return analysis.model, self.store.state.picked_row

    def draw(self, analysis: Analysis) -> None:
        digits = self.store.section(DigitsSection).digits()
        row = digits.shown(self.store.state.picked_row)
        self.numbers.show_image(*digits.images([row]))


_PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick


def _hyperplane_of(store: Store, analysis: Analysis) -> Hyperplane:
    return store.section(DigitsSection).hyperplane(store.study.inputs)


class HyperplanePane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(HyperplaneChart.title))
        self.about = Paragraph("muted", pixels=12)
        self.column.addWidget(self.about)
        self.plot.viewport().installEventFilter(self)

    def _fold(self, analysis: Analysis) -> int:
        """Return the index of the fold that scored the picked image."""
        hyperplane = _hyperplane_of(self.store, analysis)
        return hyperplane.breakdown(hyperplane.digits.shown(self.store.state.picked_row)).fold

    def inputs(self, analysis: Analysis) -> object:
        return analysis.model, self._fold(analysis)

    def chart(self, analysis: Analysis) -> Chart:
        chart = HyperplaneChart(
            analysis, _hyperplane_of(self.store, analysis), self._fold(analysis)
        )
        self.about.say(*chart.remarks)
        return chart

    def mark(self, analysis: Analysis) -> None:
        if isinstance(chart := self.plot.chart, HyperplaneChart):
            chart.pick(chart.hyperplane.digits.shown(self.store.state.picked_row))
        super().mark(analysis)

    def forget(self) -> None:
        self.about.say()
        super().forget()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A press on an image picks it. Anywhere else it moves the line, as in every plot."""
        if not (event.type() in _PRESSES and isinstance(event, QMouseEvent)):
            return False
        is_plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        row = self._row_under(self.plot, event) if is_plain else None
        if row is not None:
            self.store.update(picked_row=row)
        return row is not None

    def _row_under(self, plot: Plot, event: QMouseEvent) -> int | None:
        chart, position = plot.chart, plot.chart_point(event)
        if not isinstance(chart, HyperplaneChart):
            return None
        if chart.is_on_line(plot.view, position.x(), self.store.analysis.threshold):
            return None
        return chart.row_at(plot.view, position.x(), position.y())


class WeightsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("From pixels to a score"))
        self.legend = Legend()
        self.header.addSpacing(4)
        self.header.addWidget(self.legend, 1)
        self.pictures = ProductView()
        self.sum = Caption("", align=CENTRE, is_bold=True)
        self.verdict = Caption("", "muted", CENTRE, pixels=12)
        self.fill(down((self.pictures, 1), self.sum, self.verdict, spacing=2))
        self._row = 0

    def inputs(self, analysis: Analysis) -> object:
        return analysis.model, self.store.state.picked_row

    def draw(self, analysis: Analysis) -> None:
        hyperplane = _hyperplane_of(self.store, analysis)
        self._row = hyperplane.digits.shown(self.store.state.picked_row)
        breakdown = hyperplane.breakdown(self._row)
        self.pictures.show_breakdown(breakdown, len(hyperplane.folds))
        total, bias, score = (display.metric_text(f"{term:,.2f}") for term in breakdown.rounded())
        self.sum.set_text(
            _(
                "Sum {total} + bias {bias} = score {score}",
                total=total,
                bias=bias,
                score=score,
            )
        )
        self.legend.entries = (_("raises the score"), RAISING), (_("lowers it"), LOWERING)
        self.legend.update()

    def mark(self, analysis: Analysis) -> None:
        cell = cell_of_row(analysis, self._row)
        positive, negative = analysis.evaluation.class_names
        self.verdict.set_text(
            _(
                "At the threshold {threshold}, it is predicted “{name}” ({cell}).",
                threshold=display.brief(analysis.threshold),
                name=positive if cell in ("tp", "fp") else negative,
                cell=cell.upper(),
            )
        )

    def forget(self) -> None:
        self.legend.entries = ()
        self.legend.update()

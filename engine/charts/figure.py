"""A chart as a figure for a paper: what can be chosen about it, and the drawing that results."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..analysis.analysis import Analysis
from ..base import display
from ..base.progress import Progress, silent
from ..base.translation import N_, _
from ..inference.bootstrap import Resampled, resample
from ..inference.published import delong_holds, delong_interval, interval_for_paper
from ..inference.rates import Interval
from .axes import UNZOOMED, Zoom
from .chart import Chart
from .curves import ROC, CurveChart
from .layout import Content, Layout
from .lettering import TEXT_SIZE, abridge
from .palette import DASHES
from .svg import page_as_svg

ONE_COLUMN, TWO_COLUMNS = 85, 175
"""The widths of a journal's columns, in millimetres."""
MM_AN_INCH = 25.4
TEXT_POINTS = 8
"""The size of text, whatever the size of the figure."""
MM_A_PIXEL = TEXT_POINTS / TEXT_SIZE / 72 * MM_AN_INCH
CLINICAL_ROC_AXES = N_("1 − Specificity"), N_("Sensitivity")

IntervalMethod = Literal["none", "usual", "delong"]


@dataclass(frozen=True)
class FigureOptions:
    width_mm: float = ONE_COLUMN
    height_mm: float | None = None
    """The height; `None` to follow from the width and the texts."""
    dpi: int = 600
    content: Content = field(default_factory=Content)
    interval: IntervalMethod = "usual"
    """The confidence interval to give with the area in the legend."""
    has_bands: bool = False


@dataclass(frozen=True)
class Drawing:
    svg: str
    width_mm: float
    height_mm: float
    shortfalls: list[str]
    """Sentences on what was asked for and could not be given."""

    def pixels(self, dpi: int) -> tuple[int, int]:
        return round(self.width_mm / MM_AN_INCH * dpi), round(self.height_mm / MM_AN_INCH * dpi)


class Figure:
    """A chart to export. It leaves the chart unchanged, so it may be drawn in the background."""

    def __init__(self, chart: Chart, analysis: Analysis, zoom: Zoom = UNZOOMED) -> None:
        self.chart, self.analysis, self.zoom = chart, analysis, zoom
        curve = chart.curve if isinstance(chart, CurveChart) else None
        self.is_roc = curve is ROC
        self.has_area = bool(curve and curve.area)
        known = chart.resampled if isinstance(chart, CurveChart) else {}
        self._resampled: dict[int, Resampled | None] = {
            index: resampled for index, resampled in known.items() if resampled
        }

    @property
    def subject(self) -> tuple[str, ...]:
        """The data shown, which must be the same for a typed title to carry over."""
        models = (shown.name for shown in self.chart.models_drawn(self.analysis))
        rows = self.analysis.subset.describe()
        return self.analysis.dataset.name, rows, self.analysis.target, *models

    def usual_options(self, shows_intervals: bool = False) -> FigureOptions:
        return FigureOptions(
            ONE_COLUMN if self.chart.is_square else TWO_COLUMNS,
            interval="usual" if self.is_roc or shows_intervals else "none",
            has_bands=shows_intervals,
        )

    def draw(self, options: FigureOptions, progress: Progress = silent) -> Drawing:
        """Lay out the figure as SVG. This is slow the first time that it needs the bootstrap."""
        chart, shortfalls = copy.copy(self.chart), list[str]()
        if isinstance(chart, CurveChart):
            chart, shortfalls = self._curves(chart, options, progress)
        progress(_("Drawing the figure"), None)
        width = options.width_mm / MM_A_PIXEL
        height = options.height_mm / MM_A_PIXEL if options.height_mm else None
        page = Layout(chart, self.analysis, options.content, width, height, self.zoom).page()
        if height and page.height > height + 1:
            shortfalls.append(_("The figure is higher than you asked, to make room for its text."))
        if page.cuts_off_text:
            shortfalls.append(_("Some labels in the plot are cut off. Make the figure wider."))
        if len(chart.models_drawn(self.analysis)) > len(DASHES):
            shortfalls.append(_("With over {n} models, some curves look alike.", n=len(DASHES)))
        svg = page_as_svg(page, chart, MM_A_PIXEL)
        return Drawing(svg, options.width_mm, page.height * MM_A_PIXEL, shortfalls)

    def _curves(
        self, chart: CurveChart, options: FigureOptions, progress: Progress
    ) -> tuple[CurveChart, list[str]]:
        if not chart.curve.area:
            named = [abridge(shown.name) for shown in chart.models] if chart.overlay else []
            return chart.restyled(named, {}, ()), []
        legend, intervals, shortfalls = [], {}, []
        for shown in chart.models:
            name, area, bounds = chart.curve.area(shown)
            if options.interval == "none":
                bounds = None
            elif self.is_roc:
                method = delong_interval if options.interval == "delong" else interval_for_paper
                bounds = method(shown.ranking)
            text, intervals[shown.model] = _area_text(_(name), area, bounds), bounds
            legend.append(f"{abridge(shown.name)}: {text}" if chart.overlay else text)
        with_intervals = (shown for shown in chart.models if intervals[shown.model])
        remarks = self._methods(options, with_intervals)
        if options.interval != "none" and (names := _models_without(chart, intervals)):
            text = N_("The data are too few, or too well separated, for this interval of {models}.")
            shortfalls.append(_(text, models=names))
        if not options.has_bands:
            return chart.restyled(legend, {}, remarks), shortfalls
        bands = {shown.model: self._resample(shown, progress) for shown in chart.models}
        if any(bands.values()):
            remarks.append(_("Bands are pointwise 95% intervals."))
        if names := _models_without(chart, bands):
            text = N_("The data are too few, or too well separated, for a band around {models}.")
            shortfalls.append(_(text, models=names))
        return chart.restyled(legend, bands, remarks), shortfalls

    def _methods(self, options: FigureOptions, models: Iterable[Analysis]) -> list[str]:
        holds = {delong_holds(shown.ranking) for shown in models}
        if not holds:
            return []
        if not self.is_roc:
            return [_("CI by the delta method.")]
        if options.interval == "delong":
            return [_("CI by DeLong's method.")]
        if holds == {True}:
            return [_("CI by DeLong's method, on the logit scale.")]
        if holds == {False}:
            return [_("CI by Wilson's method with DeLong's variance.")]
        return [_("CI from DeLong's variance: logit, or Wilson's for an AUC near 1 or few cases.")]

    def _resample(self, shown: Analysis, progress: Progress) -> Resampled | None:
        if shown.model not in self._resampled:
            self._resampled[shown.model] = resample(shown.ranking, shown.conditions, progress)
        return self._resampled[shown.model]


def _area_text(name: str, area: float, bounds: Interval | None) -> str:
    """Return an area and its interval, with no-break spaces so as to stay on one line."""
    text = f"{name} {display.decimal(area)}"
    if bounds:
        text = _("{area} (95% CI {span})", area=text, span=display.span(bounds, display.decimal))
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def _models_without(chart: CurveChart, by_model: Mapping[int, object]) -> str:
    return display.listing((shown.name for shown in chart.models if not by_model[shown.model]), 3)

"""Curves through the thresholds: one metric against another, or metrics against the threshold."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np

from ..analysis.analysis import Analysis
from ..base import display
from ..base.arrays import Amount, Floats
from ..base.translation import N_, _, vocabulary
from ..inference.areas import roc_auc_interval
from ..inference.bootstrap import BAND_GRID, Resampled
from ..inference.curves import average_precision_interval
from ..inference.rates import Interval
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.registry import METRICS
from ..metrics.thresholds import shortest_threshold
from .axes import Axis, Probit, View, padded
from .chart import Chart, ThresholdChart, grid, handle, require_curve
from .palette import line_ink
from .score_axes import Log, Spacing, score_axis
from .shapes import Area, Line, Shape, Text
from .trace import bent, stairs, trace

METRIC_INKS = {"precision": "line3", "recall": "line4", "f1": "line7"}
_CLINICAL_INKS = {"recall": "line4", "specificity": "line3"}
_F1_LEVELS = 0.2, 0.4, 0.6, 0.8
_MAX_FOLDS = 25
_FOLD_INK = "faint"
_UNIT = padded(0, 1, 0.04)
_ROC_AXES = {"fpr": N_("FPR (1 − specificity)"), "recall": N_("Recall (sensitivity)")}
_AreaEstimate = tuple[str, float, Interval | None]


@dataclass(frozen=True)
class Curve:
    """A kind of curve, which plots one metric against another."""

    title: str
    """The title, marked with `N_` as is the name that `area` gives."""
    x: str
    y: str
    chance: Callable[[Floats, float], Amount]
    """A coin toss's y, from x and the prevalence."""
    is_stepped: bool = False
    area: Callable[[Analysis], _AreaEstimate] | None = None
    band: Callable[[Resampled], Floats] | None = None

    def pixels(self, view: View, conditions: Conditions, counts: Counts) -> tuple[Floats, Floats]:
        """Return the pixel of each confusion matrix."""
        return view.x(conditions.figure(self.x, counts)), view.y(conditions.figure(self.y, counts))

    def traced(
        self, view: View, conditions: Conditions, ranking: Ranking
    ) -> tuple[Floats, Floats, Floats]:
        """Return the thresholds worth drawing, and their pixels."""
        thresholds = trace(
            ranking, lambda _cut, counts: self.pixels(view, conditions, counts), view
        )
        x, y = self.pixels(view, conditions, ranking.at(thresholds))
        if np.isnan(y[0]):  # with nothing flagged there is no precision: begin level
            y[0] = y[1]
        return thresholds, x, y

    def line(self, view: View, x: Floats, y: Floats, ink: str, width: float) -> Line:
        points = stairs(x, y, rises_first=True) if self.is_stepped else bent(view, x, y)
        return Line(*points, ink, width)


def _pr_area(analysis: Analysis) -> _AreaEstimate:
    interval = average_precision_interval(analysis.ranking, analysis.conditions.prevalence)
    return N_("PR-AUC"), analysis.average_precision, interval


def _roc_area(analysis: Analysis) -> _AreaEstimate:
    return N_("AUC"), analysis.ranking.roc_auc, roc_auc_interval(analysis.ranking)


PR = Curve(
    N_("Precision-recall"), "recall", "precision", lambda _x, prevalence: prevalence,
    is_stepped=True, area=_pr_area, band=attrgetter("pr_band"),
)  # fmt: skip
ROC = Curve(
    N_("ROC"), "fpr", "recall", lambda x, _prevalence: x,
    area=_roc_area, band=attrgetter("roc_band"),
)  # fmt: skip
GAIN = Curve(N_("Cumulative gain"), "flagged_share", "recall", lambda x, _prevalence: x)
LIFT = Curve(N_("Lift"), "flagged_share", "lift", lambda _x, _prevalence: 1, is_stepped=True)
DET = Curve(N_("DET curve"), "fpr", "fnr", lambda x, _prevalence: 1 - x)


def describe_at(analysis: Analysis, threshold: float, keys: tuple[str, ...]) -> str:
    counts = analysis.ranking.at(threshold)
    metrics = (
        f"{METRICS[key].title} {METRICS[key].show(analysis.conditions.figure(key, counts))}"
        for key in keys
    )
    cut = f"{analysis.name} {analysis.ranking.operator} {display.in_full(threshold)}"
    return f"{cut}: {', '.join(metrics)}"


def _f1_curves(view: View) -> list[Shape]:
    """Return the iso-F1 curves, along which precision and recall have one harmonic mean."""
    shapes: list[Shape] = []
    for f1 in _F1_LEVELS:
        # The reciprocals have a constant sum. Both halves are drawn from the bend outwards.
        longer = np.geomspace(f1, 1, 60)
        shorter = 1 / (2 / f1 - 1 / longer)
        recall, precision = np.append(shorter[::-1], longer), np.append(longer[::-1], shorter)
        shapes.append(Line(view.x(recall), view.y(precision), "faint", 1))
        label = _("F1 {share}", share=display.stated_percent(f1))
        shapes.append(
            Text(float(view.x(f1)), float(view.y(f1)), label, anchor="middle", has_halo=True)
        )
    return shapes


class CurveChart(Chart):
    is_square = True

    def __init__(
        self,
        analysis: Analysis,
        curve: Curve,
        overlay: bool = False,
        resampled: Sequence[Resampled | None] = (),
        with_intervals: bool = True,
        with_f1_curves: bool = False,
        is_shaded: bool = False,
        is_log: bool = False,
    ) -> None:
        """Draw every model with `overlay`, and otherwise the one on show.

        `resampled`, if given, has an element for each of those. One model's folds are drawn thinly.
        `is_log` puts the FPR of a ROC curve on a log axis.
        """
        models = analysis.each_model() if overlay else [analysis]
        self.models = [shown for shown in models if not shown.ranking.why_no_curve]
        if not self.models:
            require_curve(analysis.ranking)
        self.curve, self.title, self.overlay = curve, curve.title, overlay
        self.resampled = dict(zip((shown.model for shown in models), resampled, strict=False))
        self.has_f1_curves, self.is_shaded = with_f1_curves and curve is PR, is_shaded
        self.is_log = is_log and curve is ROC
        self.prevalence = analysis.figure("prevalence")
        self.x, self.y = (self._axis(analysis, key) for key in (curve.x, curve.y))
        self.legend = [
            (self._caption(shown, overlay, with_intervals), line_ink(shown.model))
            for shown in (self.models if curve.area else ())
        ]
        folds = analysis.ranking.folds[:_MAX_FOLDS] if curve.area and not overlay else ()
        self.folds = [fold for fold in folds if not fold.why_no_curve]
        if self.folds:
            self.legend.append((_("folds"), _FOLD_INK))
        self._traced: dict[int, tuple[View, Floats, Floats, Floats]] = {}

    def models_drawn(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.of_model(shown.model) for shown in self.models]

    def restyled(
        self, legend: Sequence[str], bands: dict[int, Resampled | None], remarks: Sequence[str]
    ) -> "CurveChart":
        """Return a copy that another thread may draw, with a legend text for each model."""
        other = copy.copy(self)
        inks = (line_ink(shown.model) for shown in self.models)
        other.legend = list(zip(legend, inks, strict=False))
        if self.folds:
            other.legend.append((_("folds"), _FOLD_INK))
        other.resampled, other.remarks, other._traced = bands, remarks, {}
        return other

    def _axis(self, analysis: Analysis, key: str) -> Axis:
        name = _(_ROC_AXES[key]) if self.curve is ROC else analysis.conditions.qualify(key)
        sides = (
            shown.ranking.negatives if key == "fpr" else shown.ranking.positives
            for shown in self.models
        )
        least = 0.5 / max(50, *(len(side.scores) for side in sides))  # under a single row's rate
        if self.curve is DET:
            name = _("{label}, normal deviate axis", label=name)
            return Axis(name, (float(Probit().position(least)), 1.8), Probit(), (-0.5, 1.8))
        if self.is_log and key == "fpr":
            floor = 1.1 * math.log10(least)
            return Axis(_("{label}, log axis", label=name), padded(floor, 0, 0.04), Log(floor))
        return Axis(name, padded(0, 1 / self.prevalence, 0.04) if key == "lift" else _UNIT)

    def _caption(self, shown: Analysis, is_named: bool, with_interval: bool) -> str:
        assert self.curve.area
        name, area, bounds = self.curve.area(shown)
        caption = f"{_(name)} {display.decimal(area)}"
        if is_named:
            caption = f"{display.shorten(shown.name, 20)}: {caption}"
        if bounds and with_interval:
            caption += f" ({display.span(bounds, display.decimal)})"
        return caption

    def _points(self, view: View, shown: Analysis) -> tuple[Floats, Floats, Floats]:
        if shown.model not in self._traced or self._traced[shown.model][0] != view:
            self._traced[shown.model] = view, *self._trace(view, shown.ranking)
        return self._traced[shown.model][1:]

    def _trace(self, view: View, ranking: Ranking) -> tuple[Floats, Floats, Floats]:
        return self.curve.traced(view, self.models[0].conditions, ranking)

    def backdrop(self, view: View) -> list[Shape]:
        across = np.array([0.0, 1.0])
        chance = np.broadcast_to(self.curve.chance(across, self.prevalence), across.shape)
        guide = bent(view, view.x(across), view.y(chance))
        shapes = [*grid(view), Line(*guide, "faint", 1, is_dashed=True)]
        if self.has_f1_curves:
            shapes += _f1_curves(view)
        for index, resampled in self.resampled.items():
            if resampled and self.curve.band:
                # It has no points between 0 and 1%, which is most of a log axis.
                band = np.vstack((BAND_GRID, self.curve.band(resampled)))
                across, low, high = band[:, 1:] if self.is_log else band
                outline = view.x(across), view.y(low), view.y(high)
                shapes.append(Area.between(*outline, line_ink(index), 0.17))
        for ranking in self.folds:
            shapes.append(self.curve.line(view, *self._trace(view, ranking)[1:], _FOLD_INK, 1))
        for shown in self.models:
            line = self.curve.line(view, *self._points(view, shown)[1:], line_ink(shown.model), 2)
            if self.is_shaded:
                x, y = np.append(line.x, line.x[[-1, 0]]), np.append(line.y, view.y(np.zeros(2)))
                shapes.append(Area(x, y, line.ink, 0.16))
            shapes.append(line)
        return shapes

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        shapes = []
        for index in (shown.model for shown in self.models):
            current = analysis if index == analysis.model else analysis.of_model(index)
            x, y = self.curve.pixels(view, self.models[0].conditions, current.counts)
            if self.curve is DET:  # its axes never reach 0 or 1
                x, y = np.clip(x, 0, view.width), np.clip(y, 0, view.height)
            shapes += handle(float(x), float(y), line_ink(index), 7)
        return shapes

    def _nearest(self, view: View, x: float, y: float) -> tuple[Analysis, float]:
        nearest = []
        for shown in self.models:
            thresholds, xs, ys = self._points(view, shown)
            distances = np.hypot(xs - x, ys - y)
            if self.curve.is_stepped or math.isnan(thresholds[0]):
                distances[0] = np.inf
            index = int(np.argmin(distances))
            nearest.append((distances[index], shown, thresholds[index]))
        _distance, shown, threshold = min(nearest, key=lambda candidate: candidate[0])
        return shown, shortest_threshold(shown.ranking, threshold)

    def model_at(self, view: View, x: float, y: float) -> Chart:
        alone = copy.copy(self)
        alone.models = [self._nearest(view, x, y)[0]]
        return alone

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float]:
        shown, threshold = self._nearest(view, x, y)
        return shown.model, threshold

    def describe(self, view: View, x: float, y: float) -> str:
        return describe_at(*self._nearest(view, x, y), (self.curve.y, self.curve.x))


class ByThreshold(ThresholdChart):
    """The metrics that suit the reader, against the threshold."""

    title = N_("By threshold")

    def __init__(self, analysis: Analysis, spacing: Spacing | None = None) -> None:
        require_curve(analysis.ranking)
        super().__init__(analysis)
        self.x, self.y = score_axis(self.ranking, _("Threshold"), spacing), Axis("", _UNIT)
        self.inks = _CLINICAL_INKS if vocabulary().is_clinical else METRIC_INKS
        self.legend = [(METRICS[key].title, ink) for key, ink in self.inks.items()]

    def _pixels(
        self, view: View, key: str, thresholds: Amount, counts: Counts
    ) -> tuple[Floats, Floats]:
        return view.x(thresholds), view.y(self.analysis.conditions.figure(key, counts))

    def backdrop(self, view: View) -> list[Shape]:
        shapes, sign = grid(view), self.ranking.sign
        for key, ink in self.inks.items():
            to_pixels = partial(self._pixels, view, key)
            thresholds = trace(self.ranking, to_pixels, view)
            thresholds = np.concatenate(([sign * np.inf], thresholds, [-sign * np.inf]))
            x, y = to_pixels(thresholds, self.ranking.at(thresholds))
            y[:-1] = np.where(np.isnan(x[:-1]), np.nan, y[:-1])
            # A matrix holds from its own score down to just above the next one.
            x, y = stairs(x[~np.isnan(y)], y[~np.isnan(y)], rises_first=False)
            shapes.append(Line(x, y, ink))
        return shapes

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        shapes = super().marks(view, analysis)
        for key, ink in self.inks.items():
            x, y = self._pixels(view, key, analysis.threshold, analysis.counts)
            shapes += handle(float(x), float(y), ink, 5)
        return shapes

    def describe(self, view: View, x: float, y: float) -> str:
        return describe_at(self.analysis, self.threshold_at(view, x, y)[1], tuple(self.inks))

"""The figures that a script can ask for by name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..base.errors import Problem
from ..base.files import write_atomic
from ..base.translation import _
from ..charts.chart import Chart
from ..charts.cost import CostChart
from ..charts.curves import DET, GAIN, LIFT, PR, ROC, ByThreshold, CurveChart
from ..charts.figure import MM_AN_INCH, Drawing
from ..charts.raster import rasterise
from ..charts.svg import as_svg
from ..metrics.multiclass import Confusion
from ..sections.abstention.section import AbstentionSection
from ..sections.calibration.section import CalibrationSection
from ..sections.classes.matrix_chart import MatrixChart
from ..sections.labels.section import LabelsSection
from ..sections.slices.section import SlicesSection
from ..sections.threshold.histogram import Histogram
from .frames import Location, check_ending

_CURVES = {"roc": ROC, "pr": PR, "det": DET, "gain": GAIN, "lift": LIFT}


@dataclass(frozen=True)
class Plot:
    """A figure, which a notebook shows inline."""

    name: str
    svg: str = field(repr=False)

    def save(self, path: Location) -> None:
        """Write it as `.svg`, or at 300 dpi as `.png` or `.tif`."""
        ending, content = check_ending(path, ".svg", ".png", ".tif", ".tiff"), self.svg.encode()
        if ending != ".svg":
            size = ElementTree.fromstring(content).attrib
            width, height = (float(size[key]) / 96 * MM_AN_INCH for key in ("width", "height"))
            content = rasterise(Drawing(self.svg, width, height, []), ending, 300)
        write_atomic(Path(path), content)

    def _repr_svg_(self) -> str:
        return self.svg


def plot(analysis: Analysis, name: str | None, overlay: bool) -> Plot:
    charts = _charts(analysis, overlay)
    name = next(iter(charts)) if name is None else name.lower()
    if name not in charts:
        text = _("There is no plot “{name}”, only {names}.", name=name, names=", ".join(charts))
        advice = _("For the plots of one class or label, use of_label(name).")
        raise Problem(f"{text} {advice}" if analysis.is_aggregate else text)
    return Plot(name, as_svg(charts[name](), analysis))


def _charts(analysis: Analysis, overlay: bool) -> dict[str, Callable[[], Chart]]:
    """Return what makes each chart that suits the analysis, the usual one first."""
    results, charts = Results(), dict[str, Callable[[], Chart]]()
    calibration, slices = CalibrationSection(analysis, results), SlicesSection(analysis, results)
    if analysis.is_multilabel:
        labels = LabelsSection(analysis, results)
        charts = {"labels": labels.forest_chart, "pr": labels.curves_chart}
    elif analysis.is_multiclass:
        charts = {
            "confusion": partial(MatrixChart, analysis.confusion),
            "errors": partial(MatrixChart, analysis.confusion, errors_only=True),
            "calibration": calibration.reliability_chart,
            "coverage": AbstentionSection(analysis, results).coverage_chart,
        }
    else:
        curves = {key: partial(CurveChart, analysis, _CURVES[key], overlay) for key in _CURVES}
        charts = {
            "scores": partial(Histogram, analysis),
            "confusion": lambda: MatrixChart(_two_by_two(analysis)),
            **curves,
            "thresholds": partial(ByThreshold, analysis),
            "cost": partial(CostChart, analysis),
            "calibration": calibration.reliability_chart,
            "decision": calibration.decision_chart,
        }
    return charts | ({"slices": lambda: slices.chart(slices.slices())} if slices.applies() else {})


def _two_by_two(analysis: Analysis) -> Confusion:
    counts, names = analysis.counts, analysis.dataset.class_names(analysis.sample.positive)
    cells = np.array([counts.tn, counts.fp, counts.fn, counts.tp])
    return Confusion.of(names[::-1], np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), {}, cells)

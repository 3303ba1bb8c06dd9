import math
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn import metrics

from engine import Problem, analyse, load
from engine.base.arrays import first_where
from engine.charts import curves
from engine.charts.axes import View
from engine.charts.cost import CostChart
from engine.charts.score_axes import Spacing
from engine.charts.shapes import Boxes, Line
from engine.charts.svg import as_svg
from engine.sections.threshold.histogram import Histogram
from tests.engine.reporting import decision_chart, reliability_chart

CURVES = curves.PR, curves.ROC, curves.GAIN, curves.LIFT, curves.DET
CHARTS = [
    Histogram,
    *(partial(Histogram, is_log=True, spacing=spacing) for spacing in Spacing),
    *(partial(curves.ByThreshold, spacing=spacing) for spacing in Spacing),
    curves.ByThreshold,
    CostChart,
    reliability_chart,
    decision_chart,
    *(lambda analysis, curve=curve: curves.CurveChart(analysis, curve) for curve in CURVES),
]
AWKWARD = {
    "constant": [0.5] * 4,
    "only 0 and 1": [0, 1, 1, 0],
    "infinite": [-math.inf, math.inf, 0.3, math.inf],
    "all infinite": [-math.inf, math.inf, math.inf, -math.inf],
    "huge": [-1.7e308, 1.7e308, 0, 1],
    "tiny": [5e-324, 1e-320, 0, 1e-300],
    "neighbours": [1e6, math.nextafter(1e6, 2e6), 1e6, 1e6],
}


@pytest.mark.parametrize("zoom", [(0, 1), (0.9, 0.92)])
def test_a_thinned_curve_passes_within_a_pixel_of_every_point(zoom, saved_as):
    random = np.random.default_rng(0)
    labels = random.random(40_000) < 0.2
    scores = random.normal(size=40_000) + labels
    chart = curves.CurveChart(analyse(load(saved_as({"y": labels, "score": scores}))), curves.PR)
    view = View(chart.x, chart.y, 400, 300, zoom)
    line = [shape for shape in chart.backdrop(view) if isinstance(shape, Line)][-1]
    precision, recall, _ = metrics.precision_recall_curve(labels, scores)
    points = np.column_stack((view.x(recall), view.y(precision)))[:-1]
    in_view = points[(points[:, 0] >= 0) & (points[:, 0] <= 400)]
    distances, _ = KDTree(np.column_stack((line.x, line.y))).query(in_view, p=math.inf)
    assert distances.max() <= 1
    assert len(line.x) < 3000


def test_bars_take_the_colour_of_their_cell(saved_as):
    analysis = analyse(load(saved_as("label,score\n1,.9\n1,.3\n0,.7\n0,.1\n")))
    chart = Histogram(analysis)
    view = View(chart.x, chart.y, 600, 200)
    bars = {s.ink: s.rects for s in chart.marks(view, analysis) if isinstance(s, Boxes)}
    for cell, score in {"tp": 0.9, "fn": 0.3, "fp": 0.7, "tn": 0.1}.items():
        [(left, _, width, _)] = bars[cell]
        assert left - 2 <= view.x(score) <= left + width + 2


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_scores_give_a_finite_drawing_or_a_reason(kind, saved_as):
    analysis = analyse(load(saved_as({"y": [0, 1, 0, 1], "score": np.array(AWKWARD[kind], float)})))
    for make in CHARTS:
        try:
            chart = make(analysis)
        except Problem as problem:
            assert "needs probabilities" in str(problem)
            continue
        drawing = ElementTree.fromstring(as_svg(chart, analysis))
        numbers = " ".join(value for part in drawing.iter() for value in part.attrib.values())
        assert "nan" not in numbers and "inf" not in numbers
        view = View(chart.x, chart.y, 300, 200)
        for x in (-5, 0, 150, 300):
            assert not math.isnan(chart.threshold_at(view, x, 50)[1])
            assert chart.describe(view, x, 50)


@pytest.mark.parametrize("size", [0, 1, 255, 256, 257, 70_001])
def test_the_wide_bisection_finds_what_a_plain_one_does(size):
    values = np.sort(np.random.default_rng(size).integers(0, 1000, size)).astype(float)
    for least in (-1, 0, 1, 500, 999, 1000):
        assert (
            first_where(lambda some, least=least: some >= least, values) == (values < least).sum()
        )

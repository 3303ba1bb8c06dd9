"""A figure says what it shows, and nothing on it collides."""

from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest

from engine import analyse, load
from engine.base import display
from engine.charts import curves
from engine.charts.figure import Figure, FigureOptions
from engine.charts.layout import Content, Layout
from engine.charts.lettering import TEXT_SIZE, text_width
from engine.charts.shapes import Boxes, Text
from engine.inference.published import delong_interval, interval_for_paper
from engine.sections.threshold.histogram import Histogram
from tests.engine.reporting import decision_chart, reliability_chart

LONG = "boosting_with_all_of_the_clinical_covariates_and_every_biomarker_" * 2 + "v{}_score"
OVERLAID = partial(curves.CurveChart, curve=curves.ROC, overlay=True)


def study(name="m{}_score", gaps=(1, 2, 3), rows=200):
    random, y = np.random.default_rng(0), np.arange(rows) % 2
    logits = (random.normal(size=rows) + (y - 0.5) * gap for gap in gaps)
    scores = {name.format(at): 1 / (1 + np.exp(-own)) for at, own in enumerate(logits)}
    return analyse(load({"label": y, **scores}))


def words(drawing):
    texts = ElementTree.fromstring(drawing.svg).findall(".//{*}text")
    return " ".join(" ".join(text.text for text in texts).split())


def box(text):
    width, half = text_width(text.text) * text.scale, TEXT_SIZE * text.scale / 2
    if text.is_upright:
        return text.x - half, text.y - width / 2, text.x + half, text.y + width / 2
    return text.start(width), text.y - half, text.start(width) + width, text.y + half


@pytest.mark.parametrize("size", [(255, 170), (361, None), (744, 400)])
@pytest.mark.parametrize(
    "make", [OVERLAID, Histogram, curves.ByThreshold, reliability_chart, decision_chart]
)
def test_no_text_overlaps_or_leaves_the_page(make, size):
    analysis = study(LONG)
    content = Content("A long title " * 9, y_label="A long label " * 4)
    page = Layout(make(analysis), analysis, content, *size).page()
    boxes = [box(shape) for shape in page.around if isinstance(shape, Text)]
    for at, (left, top, right, bottom) in enumerate(boxes):
        assert -page.left <= left and right <= page.width - page.left
        assert -page.top <= top and bottom <= page.height - page.top
        for other in boxes[:at]:
            assert right <= other[0] or other[2] <= left or bottom <= other[1] or other[3] <= top


@pytest.mark.parametrize(("gap", "is_inside"), [(2, True), (-3, False)])
def test_the_legend_is_in_the_plot_only_where_no_curve_runs(gap, is_inside):
    analysis = study(gaps=(gap, 2))
    page = Layout(OVERLAID(analysis), analysis, Content(), 361).page()
    legend = [one for one in page.around if isinstance(one, Text) and "AUC" in one.text]
    assert {one.y < page.view.height for one in legend} == {is_inside}


@pytest.mark.parametrize(
    ("how", "method"), [("usual", interval_for_paper), ("delong", delong_interval)]
)
def test_the_legend_has_the_interval_that_was_chosen(how, method):
    analysis = study()
    drawing = Figure(OVERLAID(analysis), analysis).draw(FigureOptions(interval=how))
    for one in analysis.each_model():
        assert display.span(method(one.ranking), display.decimal) in words(drawing)


def test_an_interval_that_cannot_be_given_is_said_to_be_missing():
    analysis = study(rows=10)
    drawing = Figure(OVERLAID(analysis), analysis).draw(
        FigureOptions(interval="delong", has_bands=True)
    )
    assert "CI" not in words(drawing) and len(drawing.shortfalls) == 2


def test_eight_curves_differ_without_colour_and_long_names_keep_their_ends():
    analysis = study(LONG, gaps=range(8))
    drawing = Figure(OVERLAID(analysis), analysis).draw(FigureOptions())
    lines = ElementTree.fromstring(drawing.svg).findall(".//{*}polyline[@stroke-width='2']")
    assert len({line.get("stroke-dasharray") for line in lines}) == 8
    assert all(f"v{at}" in words(drawing) for at in range(8))


def test_scores_keep_their_bars_without_the_threshold():
    analysis = study()
    page = Layout(Histogram(analysis), analysis, Content(shows_marks=False), 744).page()
    bars = [one for one in page.plotted if isinstance(one, Boxes) and one.ink in ("tp", "tn")]
    assert [len(one.rects) > 10 for one in bars] == [True, True]
    assert not any("Threshold" in one.text for one in page.around if isinstance(one, Text))

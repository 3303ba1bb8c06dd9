"""Where the charts of costs and of labels put their texts and dots."""

import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score

from engine import analyse, load
from engine.charts.axes import View
from engine.charts.cost import CostChart
from engine.charts.lettering import text_width
from engine.charts.shapes import Line, Text
from engine.evaluators.multilabel import each_label
from engine.sections.labels.charts import LabelCurves
from tests.engine.test_labels import columns_of, drawn


@pytest.mark.parametrize("prevalence", [0.1, 0.5, 0.9])
def test_neither_the_line_nor_the_curve_crosses_a_label_of_the_costs(prevalence):
    random = np.random.default_rng(0)
    label = random.random(400) < prevalence
    dataset = load(
        {"label": label, "score": 1 / (1 + np.exp(1 - 2 * label + random.normal(size=400)))}
    )
    chart = CostChart(analyse(dataset))
    view = View(chart.x, chart.y, 600, 300)
    [curve] = (one for one in chart.backdrop(view) if getattr(one, "ink", "") == chart.inks["cost"])
    for threshold in np.linspace(0, 1, 41):
        marks = chart.marks(view, analyse(dataset, threshold=threshold))
        texts = [one for one in marks if isinstance(one, Text) and ":" in one.text]
        for text in texts:
            start = text.start(width := text_width(text.text))
            assert 0 <= start <= 600 - width
            assert not start <= view.x(threshold) <= start + width
            beside = (start <= curve.x) & (curve.x <= start + width)
            assert (abs(curve.y[beside] - text.y) > 4).all()
    assert [one.text for one in chart.unmarked(view)] == [text.text for text in texts]
    assert len(texts) == 3


def test_each_label_has_a_curve_with_a_dot_at_its_own_precision_and_recall():
    truth, scores = drawn(rows=120, labels=3)
    analysis = analyse(load(columns_of(truth, score=scores)))
    chart = LabelCurves(list(each_label(analysis)))
    view = View(chart.x, chart.y, 400, 400)
    curves = [one for one in chart.backdrop(view) if isinstance(one, Line)]
    dots = chart.marks(view, analysis)
    recalls, precisions = (
        figure(truth, scores >= 0.5, average=None) for figure in (recall_score, precision_score)
    )
    assert [text for text, _ink in chart.legend] == ["tag0", "tag1", "tag2"]
    assert [dot.x for dot in dots] == pytest.approx(view.x(recalls))
    assert [dot.y for dot in dots] == pytest.approx(view.y(precisions))
    for curve, dot in zip(curves, dots, strict=True):
        assert curve.ink == dot.ink and np.hypot(curve.x - dot.x, curve.y - dot.y).min() < 2

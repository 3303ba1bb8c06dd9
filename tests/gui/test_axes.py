"""The axes of the plots: their titles, their scales, and dragging on them."""

import pytest

from engine.base import translation
from engine.charts.shapes import Text
from engine.metrics.conditions import Conditions
from gui import theme
from gui.widgets.chart_pane import ChartPane


@pytest.mark.parametrize("language", ["en", "es"])
def test_no_axis_title_is_clipped_at_large_text(language, app):
    app.open()
    app.store.edit(lambda settings: settings.with_conditions(Conditions(prevalence=0.005)))
    translation.use_language(language)
    theme.choose_text_size(150)
    app.store.update()
    app.settle()
    plots = [pane.plot for pane in app.panes(ChartPane)]
    assert len(plots) == 4
    for plot in plots:
        frame = plot.frame()
        texts = [shape for shape in frame.shapes(plot.view) if isinstance(shape, Text)]
        upright = " ".join(text.text for text in reversed(texts) if text.is_upright)
        assert upright == frame.y_title
        assert " ".join(text.text for text in texts if not text.is_upright).endswith(frame.x_title)
        for text in texts:
            length = frame.measure(text.text)
            if text.is_upright:
                xs, ys = (text.x - 7, text.x + 7), (text.y - length / 2, text.y + length / 2)
            else:
                xs, ys = (text.start(length), text.start(length) + length), (text.y, text.y + 7)
            assert all(0 <= plot.area.left() + 1.5 * x <= plot.width() for x in xs), text
            assert all(0 <= plot.area.top() + 1.5 * y <= plot.height() for y in ys), text

"""Compare with more models than can be drawn between two frames."""

import numpy as np
import polars as pl
import pytest

from engine.charts.palette import line_ink
from gui import theme
from gui.state.thresholds import set_threshold
from tests.gui.driver import cells_of

MODELS = 7


@pytest.fixture
def table(app, tmp_path):
    random = np.random.default_rng(0)
    truth = random.random(200) < 0.4
    scores = {f"m{at}_score": (random.random(200) + truth * at / 10) / 2 for at in range(MODELS)}
    made = pl.DataFrame({"label": truth.astype(int)} | scores)
    made.write_csv(tmp_path / "models.csv")
    app.open(tmp_path / "models.csv")
    app.command("Compare")
    return made


def test_curves_painted_in_the_background_lie_where_they_belong(app, table):
    plot, best = app.pane("ROC").plot, MODELS - 1
    scores, truth = table[f"m{best}_score"].to_numpy(), table["label"].to_numpy() == 1
    for zoom in (((0, 1), (0, 1)), ((0, 0.5), (0.5, 1))):
        plot.set_zoom(zoom)
        app.settle()
        image, ink, hits = plot.viewport().grab().toImage(), theme.color(line_ink(best)), 0
        for cut in np.quantile(scores[~truth], np.linspace(0.7, 0.95, 20)):
            x = plot.area.left() + plot.view.x(np.mean(scores[~truth] >= cut))
            y = plot.area.top() + plot.view.y(np.mean(scores[truth] >= cut))
            around = (
                image.pixelColor(int(x) + a, int(y) + b) for a in (-1, 0, 1) for b in (-1, 0, 1)
            )
            hits += any(
                np.abs(np.subtract(one.getRgb(), ink.getRgb())).max() < 40 for one in around
            )
        assert hits >= 10  # the line is dashed


def test_every_row_follows_its_own_threshold(app, table):
    truth, cuts = table["label"] == 1, dict.fromkeys(range(MODELS), 0.5)
    for model in cuts:
        set_threshold(app.store, 0.5, model)
    for model, cut in ((2, 0.3), (5, 0.4), (2, 0.2)):
        set_threshold(app.store, cut, model)
        cuts[model] = cut
        app.settle()
        rows = sorted(cells_of(app.pane("Models").table), key=lambda row: row["Model"])
        shown = [float(row["Recall"].strip("%")) for row in rows]
        recalls = [(table[f"m{at}_score"].filter(truth) >= own).mean() for at, own in cuts.items()]
        assert shown == pytest.approx([100 * one for one in recalls], abs=0.06)

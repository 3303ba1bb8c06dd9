"""The matrix, a band's zones and the money on screen, against a count of the file."""

import re

import numpy as np
from pytest import approx

from engine.charts.shapes import Text
from tests.gui.driver import cells_of
from tests.gui.truths import assert_shows
from tests.oracle import divide

_AMOUNT = r"(\d[\d,]*(?:\.\d+)?)"


def check(screen, pane):
    truth = screen.truth
    match type(pane).__name__:
        case "MatrixPane":
            assert pane.cells.keys() == truth.cells().keys()
            for cell, rows in truth.cells().items():
                assert_shows(pane.cells[cell].value, truth.weights[rows].sum())
            assert_shows(pane.total.text, truth.weights.sum())
        case "HistogramPane" | "ScoresBesideSlices":
            _check_histogram(truth, pane.plot)
        case "RulePane" if pane.band.isVisible():
            assert float(pane.rule_out.text()) == truth.rule_out
            assert truth.sign * truth.rule_out <= truth.sign * truth.threshold
        case "ZonesPane":
            _check_zones(truth, pane)
        case "OutlookPane" if pane.total.isVisible():
            shown = re.findall(_AMOUNT, pane.total.text().partition(" is ")[2])
            nobody = np.zeros(len(truth.labels), bool)
            for text, flagged in zip(shown, (truth.flagged, nobody, ~nobody), strict=True):
                assert_shows(text, truth.total_cost(flagged))
        case "CostPane":
            assert pane.plot.chart.lowest == approx(truth.lowest_cost())


def _check_histogram(truth, plot):
    texts = [one for one in plot.chart.marks(plot.view, plot.analysis) if isinstance(one, Text)]
    if truth.rule_out is None:
        said = " ".join(one.text for one in texts)
        for cell, count in truth.counts.items():
            assert_shows(re.search(rf"{cell.upper()} ([\d,.]+)", said)[1], count)
        return
    zones = list(truth.zones().values())[:: truth.sign]
    cells = [zone & side for side in (truth.labels, ~truth.labels) for zone in zones]
    shown = sorted((one.y, one.x, one.text) for one in texts if one.is_bold)
    for (_y, _x, text), rows in zip(shown, cells, strict=True):
        assert_shows(text, truth.weights[rows].sum())


def _check_zones(truth, pane):
    of_all, positive_rate, *of_classes = cells_of(pane.table)
    for name, zone in truth.zones().items():
        assert_shows(of_all[name], truth.share(zone))
        assert_shows(positive_rate[name], truth.share(truth.labels, among=zone))
        for row, side in zip(of_classes, (truth.labels, ~truth.labels), strict=True):
            inside, whole = (truth.weights[rows].sum().item() for rows in (zone & side, side))
            assert_shows(row[name], divide(inside, whole))
    if saved := re.search(rf"take {_AMOUNT} off", pane.sentences.text()):
        found = truth.flagged | (truth.zones()["Review"] & truth.labels)
        assert_shows(saved[1], truth.total_cost(truth.flagged) - truth.total_cost(found))

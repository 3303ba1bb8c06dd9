"""Every figure on screen against a brute-force count of the file, for what the controls show."""

import math
import re
import warnings

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, roc_auc_score

from engine.charts.shapes import Text
from tests.gui.driver import cells_of
from tests.oracle import divide, figures, recount

_COLUMNS = {"Precision", "Recall", "Specificity", "FPR", "F1", "Accuracy", "MCC", "NPV"}


def assert_shows(text, value):
    """To the last digit that is shown."""
    if math.isnan(value):
        assert text == "—"
        return
    digits = text.replace(",", "").removesuffix("%")
    scale = 100 if text.endswith("%") else 1
    half = 0.5 * 10.0 ** -len(digits.partition(".")[2])
    assert abs(float(digits) - scale * float(value)) <= half * (1 + 1e-6), (text, float(value))


class Truth:
    """One model on some rows of the file."""

    def __init__(self, app, table, model, threshold, is_lower):
        positive = app.window.toolbar.positive.value
        column = model if model in table else f"{model}_{positive}"
        self.labels = (table["label"].cast(pl.String) == positive).to_numpy()
        self.is_hard = threshold is None
        if self.is_hard:
            scores, threshold = table[column].cast(pl.String) == positive, 0.5
        else:
            scores = table[column]
        self.scores = scores.cast(pl.Float64).to_numpy()
        self.weights = table["w"].to_numpy() if "w" in table else np.ones(len(table), int)
        self.counts = recount(self.labels, self.scores, threshold, self.weights, is_lower)
        self.ranked = -self.scores if is_lower else self.scores
        self.flagged = self.ranked >= (-threshold if is_lower else threshold)
        assumed = re.search(r"prevalence ([\d.]+)%", app.window.chips.conditions.text())
        self.prevalence = assumed and float(assumed[1]) / 100

    def figure(self, key):
        counts = dict(self.counts)
        if self.prevalence and key not in ("recall", "specificity", "fpr"):
            for share, cells in ((self.prevalence, "tp fn"), (1 - self.prevalence, "fp tn")):
                total = sum(self.counts[cell] for cell in cells.split())
                if not total:
                    return math.nan
                counts |= {cell: share * counts[cell] / total for cell in cells.split()}
        return figures(**counts)[key]

    def area(self, name):
        totals = [self.weights[rows].sum() for rows in (self.labels, ~self.labels)]
        if self.is_hard or not all(totals):
            return math.nan
        weights, share = self.weights, self.prevalence
        if share:
            weights = weights * np.where(self.labels, share / totals[0], (1 - share) / totals[1])
        score = average_precision_score if name == "PR-AUC" else roc_auc_score
        ranks = np.unique(self.ranked, return_inverse=True)[1]  # scikit-learn refuses infinity
        with warnings.catch_warnings(action="ignore"):
            return score(self.labels, ranks, sample_weight=weights)

    def assert_row(self, row):
        for header, text in row.items():
            name = header.partition(" at ")[0]
            if name in _COLUMNS:
                assert_shows(text, self.figure(name.lower()))
            elif name in ("PR-AUC", "ROC AUC"):
                assert_shows(text, self.area(name))


def assert_screen(app, whole):
    """`whole` is the file. It has `label`, and may have weights `w` and a column `site`."""
    bar, table = app.window.toolbar, whole
    for chip in app.window.chips.filters.values():
        table = table.filter(site=re.fullmatch(r"site = (.*)  ✕", chip.text())[1])
    threshold = float(bar.threshold.text()) if bar.threshold.isEnabled() else None
    controls = bar.model.currentText(), threshold, bar.direction.currentText() == "≤"
    truth = Truth(app, table, *controls)
    for pane in (pane for pane in app.panes() if pane.body.isVisible()):
        match type(pane).__name__:
            case "MatrixPane":
                for cell, count in truth.counts.items():
                    assert_shows(pane.cells[cell].figure, count)
                assert_shows(pane.total.text, truth.weights.sum())
            case "MetricsPane":
                for key, row in pane.rows.items():
                    assert_shows(row.entry.text, truth.figure(key))
            case "HistogramPane":
                marks = pane.plot.chart.marks(pane.plot.view, pane.plot.analysis)
                texts = " ".join(shape.text for shape in marks if isinstance(shape, Text))
                for cell, count in truth.counts.items():
                    assert_shows(re.search(rf"{cell.upper()} ([\d,.]+)", texts)[1], count)
            case "CurvePane" if pane.legend.entries and not pane.overlay:
                name, text = pane.legend.entries[0][0].split()[:2]
                assert_shows(text, truth.area(name))
            case "OutlookPane":
                truth.assert_row({row["Metric"]: row["Value"] for row in cells_of(pane.table)})
            case "ModelsPane":
                for row in cells_of(pane.table):
                    _of_row(app, table, row).assert_row(row)
            case "AgreementPane":
                _assert_agreement(app, table, pane)
            case "SlicesPane" if pane.by.value == "site" and not app.analysis.is_multiclass:
                for row in cells_of(pane.table):
                    part = Truth(app, table.filter(site=row["site"]), *controls)
                    part.assert_row(row)
                    assert_shows(row["Size"], part.weights.sum())
            case "PerClassPane":
                _assert_classes(table, bar.model.currentText(), cells_of(pane.table))
            case "RowsPane":
                _assert_rows(truth, pane)


def _of_row(app, table, row):
    operator, _, threshold = row["Threshold"].partition(" ")
    return Truth(app, table, row["Model"], float(threshold) if threshold else None, operator == "≤")


def _assert_agreement(app, table, pane):
    rows = {row["Model"]: row for row in cells_of(app.pane("Models").table)}
    models = [_of_row(app, table, rows[choice.currentText()]) for choice in (pane.a, pane.b)]
    a, b = (model.flagged == model.labels for model in models)
    kinds = {"both": a & b, "only_a": a & ~b, "only_b": ~a & b, "neither": ~a & ~b}
    for kind, members in kinds.items():
        assert_shows(pane.cells[kind].figure, models[0].weights[members].sum())


def _assert_classes(table, model, rows):
    names = np.array([row["Class"] for row in rows])
    if model in table:
        predicted = table[model].to_numpy()
    else:
        predicted = names[table[[f"{model}_{name}" for name in names]].to_numpy().argmax(axis=1)]
    for name, row in zip(names, rows, strict=True):
        is_true, is_called = table["label"].to_numpy() == name, predicted == name
        hits = int((is_true & is_called).sum())
        assert_shows(row["Recall"], divide(hits, int(is_true.sum())))
        assert_shows(row["Precision"], divide(hits, int(is_called.sum())))


def _assert_rows(truth, pane):
    cell = getattr(pane.store.state.selection, "cell", None)
    if cell:
        wanted = (truth.labels == (cell in ("tp", "fn"))) & (truth.flagged == (cell[1] == "p"))
        assert len(pane.listing) == np.count_nonzero(wanted & (truth.weights > 0))
    elif pane.store.state.selection is None:
        before_line = [row.cell[1] for row in pane.listing.rows(0, pane.listing.line)]
        assert len(set(before_line)) <= 1 and len(pane.listing) == np.count_nonzero(truth.weights)

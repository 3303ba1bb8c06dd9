"""Every figure on screen against a brute-force count of the file, for what the controls show."""

import re
from collections import Counter

import numpy as np
import polars as pl

from engine.analysis.abstention import ByConfidence
from engine.analysis.rows import ClassPair, InCell, InRange, WhoIsRight
from engine.charts.shapes import Text
from tests.gui import recount_calibration, recount_decision
from tests.gui.driver import cells_of
<<<<<<< HEAD
from tests.oracle import divide, figures, recount

_COLUMNS = {"Precision", "Recall", "Specificity", "FPR", "F1", "Accuracy", "MCC", "NPV"}
_COLUMNS |= {"FDR", "Balanced accuracy"}
_QUOTIENTS = {
    "LR+": lambda recall, fpr: (recall, fpr),
    "LR−": lambda recall, fpr: (1 - recall, 1 - fpr),
    "Odds ratio": lambda recall, fpr: (recall * (1 - fpr), (1 - recall) * fpr),
}
_SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_SIGNS |= {"=": operator.eq, "≠": operator.ne}
_PLACE = "place in the file"


def assert_shows(text, value):
    """To the last digit that is shown."""
    if math.isnan(value):
        assert text == "—"
        return
    if math.isinf(value):
        assert text == "∞"
        return
    digits = text.replace(",", "").removesuffix("%")
    scale = 100 if text.endswith("%") else 1
    half = 0.5 * 10.0 ** -len(digits.partition(".")[2])
    assert abs(float(digits) - scale * float(value)) <= half * (1 + 1e-6), (text, float(value))


class Truth:
    """One model on those of some rows of the file that it scored."""

    def __init__(self, app, table, model, threshold, is_lower):
        positive = app.window.toolbar.positive.value
        column = model if model in table else f"{model}_{positive}"
        self.table = table = table.drop_nulls(column)
        self.model, self.places = model, table[_PLACE].to_numpy()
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
        self.is_right = self.flagged == self.labels
        assumed = re.search(r"prevalence ([\d.]+)%", app.window.chips.conditions.text())
        self.prevalence = assumed and float(assumed[1]) / 100
        self.costs = app.analysis.conditions.cost_fp, app.analysis.conditions.cost_fn

    def field_weights(self):
        """With the classes reweighted to any assumed prevalence, and the same sum."""
        if not self.prevalence:
            return self.weights
        totals = [self.weights[rows].sum() for rows in (self.labels, ~self.labels)]
        if not all(totals):
            return np.full(len(self.weights), math.nan)
        shares = self.prevalence / totals[0], (1 - self.prevalence) / totals[1]
        return self.weights * np.where(self.labels, *shares) * sum(totals)

    def total_cost(self, flagged):
        alarm, miss = (self.table[c].to_numpy() if isinstance(c, str) else c for c in self.costs)
        losses = np.where(self.labels, miss * ~flagged, alarm * flagged)
        return (self.field_weights() * losses).sum()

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

    def under(self, header):
        """The figure that belongs in a column with that heading; `None` if it holds none."""
        name = header.partition(" at ")[0]
        if name in _COLUMNS:
            return self.figure(name.lower().replace(" ", "_"))
        if name in _QUOTIENTS:
            top, bottom = _QUOTIENTS[name](self.figure("recall"), self.figure("fpr"))
            return math.inf if top > 0 and bottom == 0 else top / bottom if bottom else math.nan
        if name == "Flagged":
            return self.weights[self.flagged].sum()
        if name == "Share flagged":
            if self.prevalence:
                recall, fpr = self.figure("recall"), self.figure("fpr")
                return self.prevalence * recall + (1 - self.prevalence) * fpr
            return divide(self.weights[self.flagged].sum().item(), self.weights.sum().item())
        if name in ("PR-AUC", "ROC AUC"):
            return self.area(name)
        if name == "Total cost":
            return self.total_cost(self.flagged)
        total = self.weights.sum()
        if name == "Prevalence":
            return divide(self.weights[self.labels].sum().item(), total.item())
        return total if name == "Size" else None


class ClassTruth:
    """All classes at once, where the top score wins."""

    def __init__(self, truth, names):
        table, model = truth.table, truth.model
        self.names, self.places, self.labels = names, truth.places, table["label"].to_numpy()
        self.scores = {} if model in table else {n: table[f"{model}_{n}"].to_numpy() for n in names}
        if self.scores:
            self.predicted = np.array(names)[np.argmax(list(self.scores.values()), axis=0)]
        else:
            self.predicted = table[model].to_numpy()
        self.weights, self.is_right = truth.weights, self.predicted == self.labels

    def of_class(self, name, header):
        is_true = self.labels == name
        if header == "Support":
            return is_true.sum()
        if header != "ROC AUC":
            return figures(**recount(is_true, self.predicted == name, 0.5)).get(header.lower())
        is_ranked = self.scores and 0 < is_true.sum() < len(is_true)
        return roc_auc_score(is_true, self.scores[name]) if is_ranked else math.nan

    def average(self, kind, header):
        values = {name: self.of_class(name, header) for name in self.names}
        if header.lower() == "precision":  # as in "Macro precision"
            values |= dict.fromkeys(set(self.labels) - set(self.predicted), 0)
        if kind != "Micro":
            return _mean(map(values.get, self.names if kind == "Macro" else self.labels))
        if header != "ROC AUC":
            return self.under("Accuracy")
        if not (self.scores and len(self.labels)):
            return math.nan
        is_true = np.concatenate([self.labels == name for name in self.names])
        return roc_auc_score(is_true, np.concatenate(list(self.scores.values())))

    def under(self, header):
        if header.startswith("Macro "):
            return self.average(*header.split(" ", 1))
        if header in ("Cohen's kappa", "MCC"):
            kinds = len(set(self.labels)), len(set(self.predicted))
            if not len(self.labels) or (header == "MCC" and 1 in kinds):
                return math.nan
            with warnings.catch_warnings(action="ignore"):
                score = matthews_corrcoef if header == "MCC" else cohen_kappa_score
                return score(self.labels, self.predicted)
        hits = int((self.labels == self.predicted).sum())
        return {"Size": len(self.labels), "Accuracy": divide(hits, len(self.labels))}.get(header)


def _defined(values):
    return [float(value) for value in values if not math.isnan(value)]


def _mean(values):
    return statistics.mean(_defined(values) or [math.nan])


def _deviation(values):
    defined = _defined(values)
    return statistics.stdev(defined) if len(defined) > 1 and math.inf not in defined else math.nan
||||||| 6217ca8
from tests.oracle import divide, figures, recount

_COLUMNS = {"Precision", "Recall", "Specificity", "FPR", "F1", "Accuracy", "MCC", "NPV"}
_COLUMNS |= {"FDR", "Balanced accuracy"}
_QUOTIENTS = {
    "LR+": lambda recall, fpr: (recall, fpr),
    "LR−": lambda recall, fpr: (1 - recall, 1 - fpr),
    "Odds ratio": lambda recall, fpr: (recall * (1 - fpr), (1 - recall) * fpr),
}
_SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_SIGNS |= {"=": operator.eq, "≠": operator.ne}
_PLACE = "place in the file"


def assert_shows(text, value):
    """To the last digit that is shown."""
    if math.isnan(value):
        assert text == "—"
        return
    if math.isinf(value):
        assert text == "∞"
        return
    digits = text.replace(",", "").removesuffix("%")
    scale = 100 if text.endswith("%") else 1
    half = 0.5 * 10.0 ** -len(digits.partition(".")[2])
    assert abs(float(digits) - scale * float(value)) <= half * (1 + 1e-6), (text, float(value))


class Truth:
    """One model on those of some rows of the file that it scored."""

    def __init__(self, app, table, model, threshold, is_lower):
        positive = app.window.toolbar.positive.value
        column = model if model in table else f"{model}_{positive}"
        self.table = table = table.drop_nulls(column)
        self.model, self.places = model, table[_PLACE].to_numpy()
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
        self.is_right = self.flagged == self.labels
        assumed = re.search(r"prevalence ([\d.]+)%", app.window.chips.conditions.text())
        self.prevalence = assumed and float(assumed[1]) / 100
        self.costs = app.analysis.conditions.cost_fp, app.analysis.conditions.cost_fn

    def field_weights(self):
        """With the classes reweighted to any assumed prevalence, and the same sum."""
        if not self.prevalence:
            return self.weights
        totals = [self.weights[rows].sum() for rows in (self.labels, ~self.labels)]
        if not all(totals):
            return np.full(len(self.weights), math.nan)
        shares = self.prevalence / totals[0], (1 - self.prevalence) / totals[1]
        return self.weights * np.where(self.labels, *shares) * sum(totals)

    def total_cost(self, flagged):
        alarm, miss = (self.table[c].to_numpy() if isinstance(c, str) else c for c in self.costs)
        losses = np.where(self.labels, miss * ~flagged, alarm * flagged)
        return (self.field_weights() * losses).sum()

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

    def under(self, header):
        """The figure that belongs in a column with that heading; `None` if it holds none."""
        name = header.partition(" at ")[0]
        if name in _COLUMNS:
            return self.figure(name.lower().replace(" ", "_"))
        if name in _QUOTIENTS:
            top, bottom = _QUOTIENTS[name](self.figure("recall"), self.figure("fpr"))
            return math.inf if top > 0 and bottom == 0 else top / bottom if bottom else math.nan
        if name == "Share flagged":
            if self.prevalence:
                recall, fpr = self.figure("recall"), self.figure("fpr")
                return self.prevalence * recall + (1 - self.prevalence) * fpr
            return divide(self.weights[self.flagged].sum().item(), self.weights.sum().item())
        if name in ("PR-AUC", "ROC AUC"):
            return self.area(name)
        if name == "Total cost":
            return self.total_cost(self.flagged)
        total = self.weights.sum()
        if name == "Prevalence":
            return divide(self.weights[self.labels].sum().item(), total.item())
        return total if name == "Size" else None


class ClassTruth:
    """All classes at once, where the top score wins."""

    def __init__(self, truth, names):
        table, model = truth.table, truth.model
        self.names, self.places, self.labels = names, truth.places, table["label"].to_numpy()
        self.scores = {} if model in table else {n: table[f"{model}_{n}"].to_numpy() for n in names}
        if self.scores:
            self.predicted = np.array(names)[np.argmax(list(self.scores.values()), axis=0)]
        else:
            self.predicted = table[model].to_numpy()
        self.weights, self.is_right = truth.weights, self.predicted == self.labels

    def of_class(self, name, header):
        is_true = self.labels == name
        if header == "Support":
            return is_true.sum()
        if header != "ROC AUC":
            return figures(**recount(is_true, self.predicted == name, 0.5)).get(header.lower())
        is_ranked = self.scores and 0 < is_true.sum() < len(is_true)
        return roc_auc_score(is_true, self.scores[name]) if is_ranked else math.nan

    def average(self, kind, header):
        values = {name: self.of_class(name, header) for name in self.names}
        if header.lower() == "precision":  # as in "Macro precision"
            values |= dict.fromkeys(set(self.labels) - set(self.predicted), 0)
        if kind != "Micro":
            return _mean(map(values.get, self.names if kind == "Macro" else self.labels))
        if header != "ROC AUC":
            return self.under("Accuracy")
        if not (self.scores and len(self.labels)):
            return math.nan
        is_true = np.concatenate([self.labels == name for name in self.names])
        return roc_auc_score(is_true, np.concatenate(list(self.scores.values())))

    def under(self, header):
        if header.startswith("Macro "):
            return self.average(*header.split(" ", 1))
        if header in ("Cohen's kappa", "MCC"):
            kinds = len(set(self.labels)), len(set(self.predicted))
            if not len(self.labels) or (header == "MCC" and 1 in kinds):
                return math.nan
            with warnings.catch_warnings(action="ignore"):
                score = matthews_corrcoef if header == "MCC" else cohen_kappa_score
                return score(self.labels, self.predicted)
        hits = int((self.labels == self.predicted).sum())
        return {"Size": len(self.labels), "Accuracy": divide(hits, len(self.labels))}.get(header)


def _defined(values):
    return [float(value) for value in values if not math.isnan(value)]


def _mean(values):
    return statistics.mean(_defined(values) or [math.nan])


def _deviation(values):
    defined = _defined(values)
    return statistics.stdev(defined) if len(defined) > 1 and math.inf not in defined else math.nan
=======
from tests.gui.screen import Screen, slice_named
from tests.gui.truths import PLACE, assert_shows, deviation_of, mean_of
from tests.oracle import divide
>>>>>>> user


def _assert_row(truth, row):
    """Every cell but the first, which names the row."""
    for header, text in list(row.items())[1:]:
        if header not in ("Threshold", "Errors"):
            assert_shows(text, truth.under(header))


def _check(screen, pane):
    match type(pane).__name__:
        case "MetricsPane":
            for key, row in pane.rows.items():
                assert_shows(row.entry.text, screen.truth.figure(key))
        case "CurvePane":
            _check_legend(screen, pane)
        case "OutlookPane":
            for row in cells_of(pane.table):
                assert_shows(row["Value"], screen.truth.under(row["Metric"]))
        case "ModelsPane":
            for row in cells_of(pane.table):
                _assert_row(screen.of_model(row["Model"], screen.table), row)
        case "ClassModelsPane":
            for row in cells_of(pane.table):
                _assert_row(screen.of_model(row["Model"], screen.table, True), row)
        case "AgreementPane" | "ClassAgreementPane":
            _check_agreement(screen, pane)
        case "PartsPane":
            _check_parts(screen, pane)
        case "ByFoldPane":
            _check_by_fold(screen, pane)
        case "SlicesPane":
            _check_slices(screen, pane)
        case "AveragesPane":
            _check_classes(screen, cells_of(pane.table))
            for header, text in cells_of(pane.overall)[0].items():
                assert_shows(text, screen.on(screen.table, of_all_classes=True).under(header))
        case "PerClassPane" | "ConfusedPairsPane":
            _check_classes(screen, cells_of(pane.table))
        case "ClassMatrixPane":
            _check_class_matrix(screen, pane.plot)
        case "KeptPane":
            called, kept = _kept(
                screen,
            )
            for row, own in zip(cells_of(pane.table), (kept, ~kept, kept | True), strict=True):
                assert_shows(row["Size"], size := called.weights[own].sum())
                wrong = called.weights[own & ~called.is_right].sum()
                assert_shows(row["Error"], divide(wrong, size))
        case "RowsPane":
            _check_rows(screen, pane)


def _check_legend(screen, pane):
    for text, _ink in pane.legend.entries:
        if found := re.match(r"(?:(\S+): )?(PR-AUC|AUC) (\S+)", text):
            truth = screen.of_model(found[1], screen.table) if found[1] else screen.truth
            assert_shows(found[3], truth.area(found[2]))


def _on_shared_rows(screen, names, of_all_classes):
    a, b = (screen.of_model(name, screen.table, of_all_classes).places for name in names)
    shared = screen.table.filter(pl.col(PLACE).is_in(np.intersect1d(a, b).tolist()))
    return [screen.of_model(name, shared, of_all_classes) for name in names]


def _check_agreement(screen, pane):
    names = pane.a.currentText(), pane.b.currentText()
    of_a, of_b = _on_shared_rows(screen, names, (None, "both") in pane.cells)
    a, b = of_a.is_right, of_b.is_right
    kinds = {"both": a & b, "only_a": a & ~b, "only_b": ~a & b, "neither": ~a & ~b}
    for (is_positive, kind), cell in pane.cells.items():
        members = kinds[kind] & (is_positive is None or of_a.labels == is_positive)
        assert_shows(cell.figure, of_a.weights[members].sum())
    for row in cells_of(pane.table):
        gap = of_a.under(row["Figure"]) - of_b.under(row["Figure"])
        assert_shows(row["A − B"].replace("−", "-"), gap)


def _check_parts(screen, pane):
    rows = cells_of(pane.table)
    if "Split" in rows[0]:
        heading, parts = "Split", screen.groups(screen.filtered, "split", pane.of_all_classes)
    else:
        heading, parts = "Fold", screen.groups(screen.table, "fold", pane.of_all_classes)
        mean, deviation, *rows = rows
        for header in list(mean)[2:]:
            values = [part.under(header) for part in parts.values()]
            assert_shows(mean[header], mean_of(values))
            assert_shows(deviation[header], deviation_of(values))
    assert sorted(row[heading] for row in rows) == sorted(parts)
    for row in rows:
        _assert_row(parts[row[heading]], row)

<<<<<<< HEAD
    def check(self, pane):
        match type(pane).__name__:
            case "MatrixPane":
                for cell, count in self.truth.counts.items():
                    assert_shows(pane.cells[cell].figure, count)
                assert_shows(pane.total.text, self.truth.weights.sum())
            case "MetricsPane":
                for key, row in pane.rows.items():
                    assert_shows(row.entry.text, self.truth.figure(key))
            case "HistogramPane" | "ScoresBesideSlices":
                marks = pane.plot.chart.marks(pane.plot.view, pane.plot.analysis)
                texts = " ".join(shape.text for shape in marks if isinstance(shape, Text))
                for cell, count in self.truth.counts.items():
                    assert_shows(re.search(rf"{cell.upper()} ([\d,.]+)", texts)[1], count)
            case "CurvePane" | "RocBesideSlices":
                self._check_legend(pane)
            case "OutlookPane":
                for row in cells_of(pane.table):
                    assert_shows(row["Value"], self.truth.under(row["Metric"]))
            case "ModelsPane":
                for row in cells_of(pane.table):
                    _assert_row(self.of_model(row["Model"], self.table), row)
            case "ClassModelsPane":
                for row in cells_of(pane.table):
                    _assert_row(self.of_model(row["Model"], self.table, True), row)
            case "AgreementPane" | "ClassAgreementPane":
                self._check_agreement(pane)
            case "PartsPane":
                self._check_parts(pane)
            case "ByFoldPane":
                self._check_by_fold(pane)
            case "SlicesPane":
                self._check_slices(pane)
            case "AveragesPane":
                self._check_classes(cells_of(pane.table))
                for header, text in cells_of(pane.overall)[0].items():
                    assert_shows(text, self.on(self.table, of_all_classes=True).under(header))
            case "PerClassPane" | "ConfusedPairsPane":
                self._check_classes(cells_of(pane.table))
            case "ClassMatrixPane" | "MatrixBesideSlices":
                self._check_class_matrix(pane.plot)
            case "KeptPane":
                called, kept = self._kept()
                for row, own in zip(cells_of(pane.table), (kept, ~kept, kept | True), strict=True):
                    assert_shows(row["Size"], size := called.weights[own].sum())
                    wrong = called.weights[own & ~called.is_right].sum()
                    assert_shows(row["Error"], divide(wrong, size))
            case "RowsPane":
                self._check_rows(pane)
||||||| 6217ca8
    def check(self, pane):
        match type(pane).__name__:
            case "MatrixPane":
                for cell, count in self.truth.counts.items():
                    assert_shows(pane.cells[cell].figure, count)
                assert_shows(pane.total.text, self.truth.weights.sum())
            case "MetricsPane":
                for key, row in pane.rows.items():
                    assert_shows(row.entry.text, self.truth.figure(key))
            case "HistogramPane":
                marks = pane.plot.chart.marks(pane.plot.view, pane.plot.analysis)
                texts = " ".join(shape.text for shape in marks if isinstance(shape, Text))
                for cell, count in self.truth.counts.items():
                    assert_shows(re.search(rf"{cell.upper()} ([\d,.]+)", texts)[1], count)
            case "CurvePane":
                self._check_legend(pane)
            case "OutlookPane":
                for row in cells_of(pane.table):
                    assert_shows(row["Value"], self.truth.under(row["Metric"]))
            case "ModelsPane":
                for row in cells_of(pane.table):
                    _assert_row(self.of_model(row["Model"], self.table), row)
            case "ClassModelsPane":
                for row in cells_of(pane.table):
                    _assert_row(self.of_model(row["Model"], self.table, True), row)
            case "AgreementPane" | "ClassAgreementPane":
                self._check_agreement(pane)
            case "PartsPane":
                self._check_parts(pane)
            case "ByFoldPane":
                self._check_by_fold(pane)
            case "SlicesPane":
                self._check_slices(pane)
            case "AveragesPane":
                self._check_classes(cells_of(pane.table))
                for header, text in cells_of(pane.overall)[0].items():
                    assert_shows(text, self.on(self.table, of_all_classes=True).under(header))
            case "PerClassPane" | "ConfusedPairsPane":
                self._check_classes(cells_of(pane.table))
            case "ClassMatrixPane":
                self._check_class_matrix(pane.plot)
            case "KeptPane":
                called, kept = self._kept()
                for row, own in zip(cells_of(pane.table), (kept, ~kept, kept | True), strict=True):
                    assert_shows(row["Size"], size := called.weights[own].sum())
                    wrong = called.weights[own & ~called.is_right].sum()
                    assert_shows(row["Error"], divide(wrong, size))
            case "RowsPane":
                self._check_rows(pane)
=======
>>>>>>> user

def _check_by_fold(screen, pane):
    folds = screen.table.partition_by("fold", as_dict=True)
    for row in cells_of(pane.table):
        truths = {
            str(n): screen.of_model(row["Model"], fold, pane.of_all_classes)
            for (n,), fold in folds.items()
        }
        values = {name: one.under(pane.figure.currentText()) for name, one in truths.items()}
        assert_shows(row["Mean"], mean_of(values.values()))
        assert_shows(row["SD"], deviation_of(values.values()))
        for name, value in values.items():
            assert_shows(row.get(name, "—"), value)


def _check_slices(screen, pane):
    column, covered = pane.by.currentText(), []
    table = screen.filtered if column == "split" else screen.table
    for row in cells_of(pane.table):
        part = screen.on(slice_named(table, column, row[column]), "Macro F1" in row)
        if "Macro F1" not in row:
            part.take_as_slice_of(screen.truth)
        _assert_row(part, row)
        covered += part.places.tolist()
    assert sorted(covered) == screen.on(table).places.tolist()


def _check_classes(screen, rows):
    truth = screen.on(screen.table, of_all_classes=True)
    for row in rows:
        (heading, name), *cells = row.items()
        if heading == "Class":
            for header, text in cells:
                assert_shows(text, truth.of_class(name, header))
        elif heading == "Average":
            for header, text in cells:
                assert_shows(text, truth.average(name, header))
        else:
            true, predicted = name.split(" → ")
            called = truth.predicted[truth.labels == true] == predicted
            assert_shows(row["Rows"], called.sum())
            assert_shows(row["Of class"], called.mean())


<<<<<<< HEAD
    def _check_slices(self, pane):
        column, covered = pane.by.currentText(), []
        table = self.filtered if column == "split" else self.table
        overall, *slices = cells_of(pane.table)
        _assert_row(self.on(table, "Macro F1" in overall), overall)
        for row in slices:
            part = self.on(_slice(table, column, row[column]), "Macro F1" in row)
            _assert_row(part, row)
            covered += part.places.tolist()
        assert sorted(covered) == self.on(table).places.tolist()
||||||| 6217ca8
    def _check_slices(self, pane):
        column, covered = pane.by.currentText(), []
        table = self.filtered if column == "split" else self.table
        for row in cells_of(pane.table):
            part = self.on(_slice(table, column, row[column]), "Macro F1" in row)
            _assert_row(part, row)
            covered += part.places.tolist()
        assert sorted(covered) == self.on(table).places.tolist()
=======
def _check_class_matrix(screen, plot):
    """Row by row, as it is read. An empty cell has no number."""
    truth, shapes = screen.on(screen.table, of_all_classes=True), plot.chart.backdrop(plot.view)
    texts = sorted((one.y, one.x, one.text) for one in shapes if isinstance(one, Text))
    tally = Counter(zip(truth.labels, truth.predicted, strict=True))
    assert [text for _y, _x, text in texts] == [f"{tally[pair]:,}" for pair in sorted(tally)]
>>>>>>> user


def _kept(screen):
    called = screen.on(screen.table, of_all_classes=True)
    least = screen.app.analysis.settings.policy.least_confidence
    if least is None:
        return called, np.ones(len(called.places), bool)
    return called, np.max(list(called.scores.values()), axis=0) >= least


def _check_rows(screen, pane):
    truth, listed = screen.truth, pane.listing.indices().tolist()
    match pane.store.state.selection:
        case None:
            wanted = truth.weights > 0
            before_line = truth.flagged if screen.controls[2] else ~truth.flagged
            above = truth.places[wanted & before_line].tolist()
            assert sorted(listed[: pane.listing.line]) == above
        case InCell(cell):
            wanted = truth.cells()[cell]
        case InRange(low, high):
            wanted = (truth.scores >= low) & (truth.scores <= high)
        case ClassPair(true, predicted):
            called = screen.on(screen.table, of_all_classes=True)
            wanted = called.labels == screen.classes[true]
            wanted &= called.predicted == screen.classes[predicted]
        case ByConfidence(is_kept, true, predicted):
            called, kept = _kept(
                screen,
            )
            wanted = (kept == is_kept) | (is_kept is None)
            wanted &= true is None or called.labels == screen.classes[true]
            wanted &= predicted is None or called.predicted == screen.classes[predicted]
        case WhoIsRight(a, b, a_is_right, b_is_right, is_positive, of_all_classes):
            shows_cuts = screen.app.store.state.page == "compare"  # no other shows both
            if not of_all_classes and (screen.app.analysis.is_multiclass or not shows_cuts):
                return
            names = [screen.app.window.toolbar.model.itemText(model) for model in (a, b)]
            truth, other = _on_shared_rows(screen, names, of_all_classes)
            wanted = (truth.is_right == a_is_right) & (other.is_right == b_is_right)
            wanted &= is_positive is None or truth.labels == is_positive
    assert sorted(listed) == truth.places[wanted & (truth.weights > 0)].tolist()


def assert_screen(app, whole):
    """`whole` has a row for each case and a column for each model, empty where it gave no score.
    It has `label`, and may have weights `w`, a `split` and a `fold`."""
    screen = Screen(app, whole)
    rows = re.search(r" · ([\d,]+) (row|of)", app.window.toolbar.summary.text)[1]
    assert_shows(rows, len(screen.truth.places))
    for pane in app.panes():
        if pane.body.isVisible():
            _check(screen, pane)
            recount_decision.check(screen, pane)
            recount_calibration.check(screen, pane)

"""Every figure on screen against a brute-force count of the file, for what the controls show."""

import math
import operator
import re
import statistics
import warnings
from collections import Counter

import numpy as np
import polars as pl
from sklearn.metrics import (
    average_precision_score,
    cohen_kappa_score,
    matthews_corrcoef,
    roc_auc_score,
)

from engine.analysis.abstention import ByConfidence
from engine.analysis.rows import ClassPair, InCell, InRange, WhoIsRight
from engine.charts.shapes import Text
from tests.gui.driver import cells_of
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


def _assert_row(truth, row):
    """Every cell but the first, which names the row."""
    for header, text in list(row.items())[1:]:
        if header not in ("Threshold", "Errors"):
            assert_shows(text, truth.under(header))


def _where(table, column, sign, value):
    if table[column].dtype.is_numeric():
        return table.filter(_SIGNS[sign](pl.col(column), float(value)))
    return table.filter(_SIGNS[sign](pl.col(column), value))


def _slice(table, column, name):
    """By its name in the table of slices: a value, or a range."""
    if between := re.fullmatch(r"(\S+) to < (\S+)", name):
        return _where(_where(table, column, "≥", between[1]), column, "<", between[2])
    sign, _, value = name.rpartition(" ")
    return _where(table, column, sign or "=", value)


class Screen:
    """What the controls and the chips say is being judged, and a check for each kind of pane."""

    def __init__(self, app, whole):
        self.app, bar, chips = app, app.window.toolbar, app.window.chips
        self.classes = sorted(whole["label"].unique())
        self.filtered = whole.with_row_index(_PLACE)
        for chip in chips.filters.values():
            assert chip.isVisible() and chip.width() >= chip.sizeHint().width()
            self.filtered = _where(self.filtered, *chip.text().split()[:3])
        assert chips.split.isVisible() == ("split" in whole)
        split = chips.split.isVisible() and re.match(r"Split: (\w+)", chips.split.text())
        self.table = self.filtered.filter(split=split[1]) if split else self.filtered
        threshold = float(bar.threshold.text()) if bar.threshold.isEnabled() else None
        self.controls = bar.model.currentText(), threshold, bar.direction.currentText() == "≤"
        self.truth = self.on(self.table)

    def on(self, table, of_all_classes=False):
        truth = Truth(self.app, table, *self.controls)
        return ClassTruth(truth, self.classes) if of_all_classes else truth

    def of_model(self, name, table, of_all_classes=False):
        """At the threshold in the table of models."""
        if of_all_classes:
            return ClassTruth(Truth(self.app, table, name, None, False), self.classes)
        [row] = (one for one in cells_of(self.app.pane("Models").table) if one["Model"] == name)
        sign, _, threshold = row["Threshold"].partition(" ")
        return Truth(self.app, table, name, float(threshold) if threshold else None, sign == "≤")

    def groups(self, table, column, of_all_classes):
        """Those in which the model on show scored a row."""
        parts = table.partition_by(column, as_dict=True)
        truths = {str(name): self.on(part, of_all_classes) for (name,), part in parts.items()}
        return {name: truth for name, truth in truths.items() if len(truth.places)}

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

    def _check_legend(self, pane):
        for text, _ink in pane.legend.entries:
            if found := re.match(r"(?:(\S+): )?(PR-AUC|AUC) (\S+)", text):
                truth = self.of_model(found[1], self.table) if found[1] else self.truth
                assert_shows(found[3], truth.area(found[2]))

    def _on_shared_rows(self, names, of_all_classes):
        a, b = (self.of_model(name, self.table, of_all_classes).places for name in names)
        shared = self.table.filter(pl.col(_PLACE).is_in(np.intersect1d(a, b).tolist()))
        return [self.of_model(name, shared, of_all_classes) for name in names]

    def _check_agreement(self, pane):
        names = pane.a.currentText(), pane.b.currentText()
        of_a, of_b = self._on_shared_rows(names, (None, "both") in pane.cells)
        a, b = of_a.is_right, of_b.is_right
        kinds = {"both": a & b, "only_a": a & ~b, "only_b": ~a & b, "neither": ~a & ~b}
        for (is_positive, kind), cell in pane.cells.items():
            members = kinds[kind] & (is_positive is None or of_a.labels == is_positive)
            assert_shows(cell.figure, of_a.weights[members].sum())
        for row in cells_of(pane.table):
            gap = of_a.under(row["Figure"]) - of_b.under(row["Figure"])
            assert_shows(row["A − B"].replace("−", "-"), gap)

    def _check_parts(self, pane):
        rows = cells_of(pane.table)
        if "Split" in rows[0]:
            heading, parts = "Split", self.groups(self.filtered, "split", pane.of_all_classes)
        else:
            heading, parts = "Fold", self.groups(self.table, "fold", pane.of_all_classes)
            mean, deviation, *rows = rows
            for header in list(mean)[2:]:
                values = [part.under(header) for part in parts.values()]
                assert_shows(mean[header], _mean(values))
                assert_shows(deviation[header], _deviation(values))
        assert sorted(row[heading] for row in rows) == sorted(parts)
        for row in rows:
            _assert_row(parts[row[heading]], row)

    def _check_by_fold(self, pane):
        folds = self.table.partition_by("fold", as_dict=True)
        for row in cells_of(pane.table):
            truths = {
                str(n): self.of_model(row["Model"], fold, pane.of_all_classes)
                for (n,), fold in folds.items()
            }
            values = {name: one.under(pane.figure.currentText()) for name, one in truths.items()}
            assert_shows(row["Mean"], _mean(values.values()))
            assert_shows(row["SD"], _deviation(values.values()))
            for name, value in values.items():
                assert_shows(row.get(name, "—"), value)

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

    def _check_classes(self, rows):
        truth = self.on(self.table, of_all_classes=True)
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

    def _check_class_matrix(self, plot):
        """Row by row, as it is read. An empty cell has no number."""
        truth, shapes = self.on(self.table, of_all_classes=True), plot.chart.backdrop(plot.view)
        texts = sorted((one.y, one.x, one.text) for one in shapes if isinstance(one, Text))
        tally = Counter(zip(truth.labels, truth.predicted, strict=True))
        assert [text for _y, _x, text in texts] == [f"{tally[pair]:,}" for pair in sorted(tally)]

    def _kept(self):
        called = self.on(self.table, of_all_classes=True)
        least = self.app.analysis.settings.policy.least_confidence
        if least is None:
            return called, np.ones(len(called.places), bool)
        return called, np.max(list(called.scores.values()), axis=0) >= least

    def _check_rows(self, pane):
        truth, listed = self.truth, pane.listing.indices().tolist()
        match pane.store.state.selection:
            case None:
                wanted = truth.weights > 0
                before_line = truth.flagged if self.controls[2] else ~truth.flagged
                above = truth.places[wanted & before_line].tolist()
                assert sorted(listed[: pane.listing.line]) == above
            case InCell(cell):
                is_positive, is_flagged = cell in ("tp", "fn"), cell in ("tp", "fp")
                wanted = (truth.labels == is_positive) & (truth.flagged == is_flagged)
            case InRange(low, high):
                wanted = (truth.scores >= low) & (truth.scores <= high)
            case ClassPair(true, predicted):
                called = self.on(self.table, of_all_classes=True)
                wanted = called.labels == self.classes[true]
                wanted &= called.predicted == self.classes[predicted]
            case ByConfidence(is_kept, true, predicted):
                called, kept = self._kept()
                wanted = (kept == is_kept) | (is_kept is None)
                wanted &= true is None or called.labels == self.classes[true]
                wanted &= predicted is None or called.predicted == self.classes[predicted]
            case WhoIsRight(a, b, a_is_right, b_is_right, is_positive, of_all_classes):
                shows_cuts = self.app.store.state.page == "compare"  # no other shows both
                if not of_all_classes and (self.app.analysis.is_multiclass or not shows_cuts):
                    return
                names = [self.app.window.toolbar.model.itemText(model) for model in (a, b)]
                truth, other = self._on_shared_rows(names, of_all_classes)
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
            screen.check(pane)

"""What a model does on some rows of a file, by brute force."""

import math
import re
import statistics
import warnings

import numpy as np
import polars as pl
from sklearn.metrics import (
    average_precision_score,
    cohen_kappa_score,
    matthews_corrcoef,
    roc_auc_score,
)

from tests.oracle import divide, figures, recount

_COLUMNS = {"Precision", "Recall", "Specificity", "FPR", "F1", "Accuracy", "MCC", "NPV"}
_COLUMNS |= {"FDR", "Balanced accuracy", "Jaccard"}
_QUOTIENTS = {
    "LR+": lambda recall, fpr: (recall, fpr),
    "LR−": lambda recall, fpr: (1 - recall, 1 - fpr),
    "Odds ratio": lambda recall, fpr: (recall * (1 - fpr), (1 - recall) * fpr),
}
PLACE = "place in the file"


def assert_shows(text, value):
    """To the last digit that is shown."""
    if math.isnan(value):
        assert text == "—"
        return
    if math.isinf(value):
        assert text == "∞"
        return
    digits = text.replace(",", "").replace("−", "-").removesuffix("%")
    scale = 100 if text.endswith("%") else 1
    half = 0.5 * 10.0 ** -len(digits.partition(".")[2])
    assert abs(float(digits) - scale * float(value)) <= half * (1 + 1e-6), (text, float(value))


class Truth:
    """One model on those of some rows of the file that it scored."""

    def __init__(self, app, table, model, threshold, is_lower):
        positive = app.window.toolbar.positive.value or app.analysis.dataset.classes[0]
        column = model if model in table else f"{model}_{positive}"
        self.table = table = table.drop_nulls(column)
        self.model, self.places = model, table[PLACE].to_numpy()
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
        chip = app.window.chips.conditions.text()
        assumed = re.search(r"prevalence ([\d.]+)%", chip)
        self.prevalence = assumed and float(assumed[1]) / 100
        self.stands_for = None
        costs = app.analysis.conditions.cost_fp, app.analysis.conditions.cost_fn
        self.costs = [table[one].to_numpy() if isinstance(one, str) else one for one in costs]
        self.sign, self.threshold = -1 if is_lower else 1, threshold
        place = app.window.toolbar.model.findText(model)
        self.policy = app.analysis.of_model(place).policy_of(positive)  # only Decide shows it all
        self.rule_out = self.policy.rule_out and self.policy.rule_out.threshold

    def zones(self):
        cleared = self.ranked < self.sign * self.rule_out
        return {"Cleared": cleared, "Review": ~cleared & ~self.flagged, "Flagged": self.flagged}

    def cells(self):
        """The rows in each cell of the matrix on show."""
        found = {"tp": self.labels & self.flagged, "fp": ~self.labels & self.flagged}
        if self.rule_out is None:
            return found | {"fn": self.labels & ~self.flagged, "tn": ~self.labels & ~self.flagged}
        for zone in ("Cleared", "Review"):
            found[f"{zone.lower()}_positives"] = self.zones()[zone] & self.labels
            found[f"{zone.lower()}_negatives"] = self.zones()[zone] & ~self.labels
        return found

    def share(self, rows, among=True):
        """In the field."""
        weights = self.field_weights() * among
        return weights[rows].sum() / weights.sum() if weights.sum() > 0 else math.nan

    def take_as_slice_of(self, whole):
        """Its rows are reweighted as the whole's are, so it has a prevalence of its own."""
        if self.prevalence:
            positives, negatives = (
                share
                * divide(
                    self.weights[self.labels == side].sum().item(),
                    whole.weights[whole.labels == side].sum().item(),
                )
                for side, share in ((True, self.prevalence), (False, 1 - self.prevalence))
            )
            # The slices' costs add up to the whole's, which is undefined if it has one class.
            self.stands_for = float(positives + negatives) * whole.weights.sum()
            own = divide(positives, positives + negatives) if positives + negatives > 0 else 0
            self.prevalence = float(own) if 0 < own < 1 else None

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
        return math.nan if self.prevalence and not len(flagged) else self._costs(flagged).sum()

    def lowest_cost(self):
        """Over every cut. An infinite score is flagged by them all."""
        always = self.ranked == math.inf
        scores, places = np.unique(self.ranked, return_inverse=True)
        changes = self._costs(np.ones_like(always)) - self._costs(always)
        by_score = np.bincount(places, changes, len(scores))
        return self.total_cost(always) + by_score[::-1].cumsum().min(initial=0)

    def _costs(self, flagged):
        alarm, miss = self.costs
        losses = np.where(self.labels, miss * ~flagged, alarm * flagged)
        scale = self.stands_for / self.weights.sum() if self.stands_for else 1
        return self.field_weights() * losses * scale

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
        if name == "Review":
            return math.nan if self.rule_out is None else self.share(self.zones()["Review"])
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
            return mean_of(map(values.get, set(self.labels) if kind == "Macro" else self.labels))
        if header == "Jaccard":  # a wrong row is in two unions
            return self.under("Accuracy") / (2 - self.under("Accuracy"))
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


def mean_of(values):
    return statistics.mean(_defined(values) or [math.nan])


def deviation_of(values):
    defined = _defined(values)
    return statistics.stdev(defined) if len(defined) > 1 and math.inf not in defined else math.nan

"""The confusion matrix and the table of metrics over it.

Each formula takes counts that are numbers or arrays, so one record serves a readout, a curve
and the search for an optimum. A new metric is one more record in `METRICS`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ..base import display
from ..base.arrays import Amount, ratio


@dataclass(frozen=True)
class Cell:
    key: str
    name: str
    meaning: str
    is_positive: bool
    is_flagged: bool


CELLS = {
    cell.key: cell
    for cell in (
        Cell("tp", "true positives", "hit", True, True),
        Cell("fn", "false negatives", "miss · type II error", True, False),
        Cell("fp", "false positives", "false alarm · type I error", False, True),
        Cell("tn", "true negatives", "correct rejection", False, False),
    )
}


def cell_of(is_positive: bool, is_flagged: bool) -> str:
    return ("t" if is_positive == is_flagged else "f") + ("p" if is_flagged else "n")


@dataclass(frozen=True)
class Counts:
    """A confusion matrix. Every metric is an attribute too: `counts.recall`; NaN if undefined."""

    tp: Amount
    fp: Amount
    fn: Amount
    tn: Amount

    def __getattr__(self, key: str) -> Amount:
        if key not in METRICS:
            raise AttributeError(key)
        return METRICS[key].of(self)

    def sum(self, cells: str) -> Amount:
        """The total of the cells named, as in `counts.sum("tp fp")`."""
        return sum(getattr(self, cell) for cell in cells.split())

    @property
    def positives(self) -> Amount:
        return self.tp + self.fn

    @property
    def negatives(self) -> Amount:
        return self.fp + self.tn

    @property
    def flagged(self) -> Amount:
        return self.tp + self.fp

    @property
    def total(self) -> Amount:
        return self.positives + self.negatives

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the larger class."""
        return float(ratio(max(self.positives, self.negatives), self.total))

    def share(self, cell: str, of: str) -> float:
        """A cell as a share of the `"total"`, of its `"row"` (true class) or of its `"column"`."""
        this = CELLS[cell]
        whole = sum(
            getattr(self, other.key)
            for other in CELLS.values()
            if (of != "row" or other.is_positive == this.is_positive)
            and (of != "column" or other.is_flagged == this.is_flagged)
        )
        return float(ratio(getattr(self, cell), whole))


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    also: str
    answers: str
    of: Callable[[Counts], Amount]
    formula: str
    """With `{tp}` and so on where the counts go."""
    undefined: str
    """Why the figure can be 0/0."""
    top: str = "tp tn"
    bottom: str = "tp fn fp tn"
    is_rate: bool = False
    """Whether it is simply `top` out of `bottom`."""
    show: Callable[[float], str] = display.percent
    is_listed: bool = True
    """Whether readouts and reports list it. The others serve plots, rules and requirements."""

    def role_of(self, cell: str) -> str:
        """Where a cell stands in the formula; empty if nowhere."""
        places = (("numerator", self.top), ("denominator", self.bottom))
        return " and ".join(name for name, cells in places if cell in cells)

    def in_symbols(self) -> str:
        return self.formula.format_map({cell: cell.upper() for cell in CELLS})

    def in_counts(self, counts: Counts) -> str:
        return self.formula.format_map(
            {cell: display.count(getattr(counts, cell)) for cell in CELLS}
        )


_EMPTY = {
    "tp fn": "there are no positive rows",
    "fp tn": "there are no negative rows",
    "tp fp": "nothing is predicted positive",
    "fn tn": "nothing is predicted negative",
    "tp fn fp tn": "there are no rows",
}


def _rate(
    key: str, name: str, also: str, top: str, bottom: str, answers: str, is_listed: bool = True
) -> Metric:
    def written(cells: str) -> str:
        terms = " + ".join(f"{{{cell}}}" for cell in cells.split())
        return f"({terms})" if " " in cells else terms

    def of(counts: Counts) -> Amount:
        return ratio(counts.sum(top), counts.sum(bottom))

    formula = f"{written(top)} / {written(bottom)}"
    return Metric(
        key, name, also, answers, of, formula, _EMPTY[bottom], top, bottom, True,
        is_listed=is_listed,
    )  # fmt: skip


def _mcc(counts: Counts) -> Amount:
    tp, fn, fp, tn = (1.0 * getattr(counts, cell) for cell in CELLS)  # floats do not overflow
    return ratio(tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5)


# fmt: off
METRICS = {metric.key: metric for metric in (
    _rate("accuracy", "Accuracy", "", "tp tn", "tp fn fp tn",
          "Of all the rows, how many were called right?"),
    _rate("recall", "Recall", "sensitivity, TPR", "tp", "tp fn",
          "Of the real positives, how many were found?"),
    _rate("specificity", "Specificity", "TNR", "tn", "fp tn",
          "Of the real negatives, how many were left alone?"),
    _rate("precision", "Precision", "PPV", "tp", "tp fp",
          "Of the rows called positive, how many really are?"),
    _rate("fpr", "FPR", "false positive rate", "fp", "fp tn",
          "Of the real negatives, how many raised a false alarm?"),
    _rate("fdr", "FDR", "false discovery rate", "fp", "tp fp",
          "Of the rows called positive, how many are false alarms?"),
    Metric("f1", "F1", "",
           "Are precision and recall both high? This is their harmonic mean.",
           lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
           "2×{tp} / (2×{tp} + {fp} + {fn})",
           "no row is positive or predicted positive", "tp", "tp fp fn"),
    _rate("npv", "NPV", "", "tn", "fn tn",
          "Of the rows called negative, how many really are?"),
    Metric("balanced_accuracy", "Balanced accuracy", "",
           "What would accuracy be if both classes were the same size?",
           lambda c: (c.recall + c.specificity) / 2,
           "({tp} / ({tp} + {fn}) + {tn} / ({fp} + {tn})) / 2",
           "there is only one class"),
    Metric("mcc", "MCC", "Matthews",
           "How well do the calls correlate with the truth, from −1 to 1?", _mcc,
           "({tp}×{tn} − {fp}×{fn}) / √∏ totals",
           "a row or a column of the matrix is empty", show=display.decimal),
    _rate("fnr", "Miss rate", "FNR", "fn", "tp fn",
          "Of the real positives, how many were missed?", is_listed=False),
    _rate("flagged_share", "Share flagged", "", "tp fp", "tp fn fp tn",
          "Of all the rows, how many were called positive?", is_listed=False),
    _rate("prevalence", "Prevalence", "", "tp fn", "tp fn fp tn",
          "Of all the rows, how many are really positive?", is_listed=False),
    Metric("youden", "Youden's J", "", "How far above the ROC diagonal is this point?",
           lambda c: c.recall - c.fpr, "{tp} / ({tp} + {fn}) − {fp} / ({fp} + {tn})",
           "there is only one class", show=display.decimal, is_listed=False),
    Metric("lift", "Lift", "", "How many times richer in positives are the flagged rows?",
           lambda c: ratio(c.precision, c.prevalence), "precision / prevalence",
           _EMPTY["tp fp"], show=display.brief, is_listed=False),
)}
# fmt: on

LISTED = tuple(metric for metric in METRICS.values() if metric.is_listed)

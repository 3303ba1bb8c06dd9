"""The confusion matrix and the table of metrics over it.

Each formula takes counts that are numbers or arrays, so one record serves a readout, a curve
and the search for an optimum. A new metric is one more record in `METRICS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

import numpy as np

from ..base import display
from ..base.arrays import Amount, ratio
from ..base.translation import N_, _


@dataclass(frozen=True)
class MatrixCell:
    """A cell of the matrix. Pass `name` and `meaning` through `_` to show them."""

    key: str
    name: str
    meaning: str
    is_positive: bool
    is_flagged: bool


CELLS = {
    cell.key: cell
    for cell in (
        MatrixCell("tp", N_("True positives"), N_("hit"), True, True),
        MatrixCell("fn", N_("False negatives"), N_("miss · type II error"), True, False),
        MatrixCell("fp", N_("False positives"), N_("false alarm · type I error"), False, True),
        MatrixCell("tn", N_("True negatives"), N_("correct rejection"), False, False),
    )
}


def cell_of(is_positive: bool, is_flagged: bool) -> str:
    return ("t" if is_positive == is_flagged else "f") + ("p" if is_flagged else "n")


@dataclass(frozen=True)
class Counts:
    """A confusion matrix, or one for each of many thresholds, as `Ranking.at` returns it.

    Every metric is an attribute too, of the same shape as the cells, and NaN where it is 0/0:
    `accuracy`, `recall`, `specificity`, `precision`, `fpr`, `fdr`, `f1`, `npv`,
    `balanced_accuracy`, `mcc`, `fnr`, `flagged_share`, `prevalence`, `youden` and `lift`.

    Attributes
    ----------
    tp, fp, fn, tn : int, float or ndarray of shape (n_thresholds,)
        True positives, false positives, false negatives and true negatives. They are integers
        unless the rows have fractional weights.
    positives, negatives, flagged, total : int, float or ndarray of shape (n_thresholds,)
        The rows that are truly positive, truly negative, predicted positive, and all of them.

    Examples
    --------
    >>> from limen.engine import evaluate
    >>> ranking = evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    >>> counts = ranking.at(0.3)
    >>> counts, counts.recall, counts.flagged
    (Counts(tp=2, fp=1, fn=0, tn=1), 1.0, 3)
    >>> ranking.at(1.0).precision
    nan
    """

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
        total: Amount = 0
        for cell in cells.split():  # a third of the time of `sum`, which shows in a drag
            total = total + getattr(self, cell)
        return total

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


class Method(Enum):
    """How a metric's interval is made."""

    RATE = auto()
    RATIO = auto()
    """Of the positives' rate in the cell `top` to the negatives' in the cell `bottom`."""
    ODDS_RATIO = auto()
    DRAWS = auto()


@dataclass(frozen=True)
class Metric:
    """Pass `name`, `also`, `answers` and `undefined` through `_` to show them."""

    key: str
    name: str
    also: str
    """Its other names, if any."""
    answers: str
    """The question that it answers."""
    of: Callable[[Counts], Amount]
    formula: str
    """With `{tp}` and so on where the counts go."""
    undefined: str
    """A sentence on why the figure can be 0/0."""
    top: str = "tp tn"
    bottom: str = "tp fn fp tn"
    method: Method = Method.DRAWS
    show: Callable[[float], str] = display.percent
    is_listed: bool = True
    """Whether reports give it. The others serve plots, rules and requirements."""
    range: tuple[float, float] = (0, 1)
    is_within_classes: bool = False
    """Whether it is made of recall and specificity alone, so that no prevalence changes it."""

    @property
    def is_rate(self) -> bool:
        """Whether it is simply `top` out of `bottom`."""
        return self.method is Method.RATE

    def role_of(self, cell: str) -> str:
        """Where a cell stands in the formula, untranslated; empty if nowhere."""
        if cell in self.top and cell in self.bottom:
            return N_("numerator and denominator")
        if cell in self.top:
            return N_("numerator")
        if cell in self.bottom:
            return N_("denominator")
        return ""

    def in_symbols(self) -> str:
        return _(self.formula, **{cell: cell.upper() for cell in CELLS})

    def in_counts(self, counts: Counts) -> str:
        return _(self.formula, **{cell: display.count(getattr(counts, cell)) for cell in CELLS})


_EMPTY = {
    "tp fn": N_("There are no positive rows."),
    "fp tn": N_("There are no negative rows."),
    "tp fp": N_("Nothing is predicted positive."),
    "fn tn": N_("Nothing is predicted negative."),
    "tp fn fp tn": N_("There are no rows."),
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
        key, name, also, answers, of, formula, _EMPTY[bottom], top, bottom, Method.RATE,
        is_listed=is_listed,
        is_within_classes=bottom in ("tp fn", "fp tn"),
    )  # fmt: skip


def _quotient(top: Amount, bottom: Amount) -> Amount:
    """Infinite where only the bottom is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.divide(top, bottom)
    return quotient if np.ndim(quotient) else float(quotient)


def _mcc(counts: Counts) -> Amount:
    tp, fn, fp, tn = (
        ratio(getattr(counts, cell), counts.total) for cell in CELLS
    )  # shares cannot overflow
    return ratio(tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5)


_ONE_CLASS = N_("There is only one class.")

# fmt: off
METRICS = {metric.key: metric for metric in (
    _rate("accuracy", N_("Accuracy"), "", "tp tn", "tp fn fp tn",
          N_("Of all the rows, how many were called right?")),
    _rate("recall", N_("Recall"), N_("sensitivity, TPR"), "tp", "tp fn",
          N_("Of the real positives, how many were found?")),
    _rate("specificity", N_("Specificity"), N_("TNR"), "tn", "fp tn",
          N_("Of the real negatives, how many were left alone?")),
    _rate("precision", N_("Precision"), N_("PPV"), "tp", "tp fp",
          N_("Of the rows called positive, how many really are?")),
    _rate("fpr", N_("FPR"), N_("false positive rate"), "fp", "fp tn",
          N_("Of the real negatives, how many raised a false alarm?")),
    _rate("fdr", N_("FDR"), N_("false discovery rate"), "fp", "tp fp",
          N_("Of the rows called positive, how many are false alarms?")),
    Metric("f1", N_("F1"), "",
           N_("Are precision and recall both high? This is their harmonic mean."),
           lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
           "2×{tp} / (2×{tp} + {fp} + {fn})",
           N_("No row is positive or predicted positive."), "tp", "tp fp fn"),
    _rate("npv", N_("NPV"), "", "tn", "fn tn",
          N_("Of the rows called negative, how many really are?")),
    Metric("balanced_accuracy", N_("Balanced accuracy"), "",
           N_("What would accuracy be if both classes were the same size?"),
           lambda c: (c.recall + c.specificity) / 2,
           "({tp} / ({tp} + {fn}) + {tn} / ({fp} + {tn})) / 2", _ONE_CLASS),
    Metric("mcc", N_("MCC"), N_("Matthews"),
           N_("How well do the calls correlate with the truth, from −1 to 1?"), _mcc,
           N_("({tp}×{tn} − {fp}×{fn}) / √∏ totals"),
           N_("A row or a column of the matrix is empty."), show=display.decimal, range=(-1, 1)),
    Metric("lr_positive", N_("LR+"), N_("positive likelihood ratio"),
           N_("How many times likelier is a positive call for a positive than for a negative?"),
           lambda c: _quotient(c.recall, c.fpr), "({tp} / ({tp} + {fn})) / ({fp} / ({fp} + {tn}))",
           N_("Nothing is predicted positive, or there is only one class."), "tp", "fp",
           Method.RATIO, display.times, range=(0, inf), is_within_classes=True),
    Metric("lr_negative", N_("LR−"), N_("negative likelihood ratio"),
           N_("How many times likelier is a negative call for a positive than for a negative?"),
           lambda c: _quotient(c.fnr, c.specificity),
           "({fn} / ({tp} + {fn})) / ({tn} / ({fp} + {tn}))",
           N_("Nothing is predicted negative, or there is only one class."), "fn", "tn",
           Method.RATIO, display.times, range=(0, inf),
           is_within_classes=True),
    Metric("odds_ratio", N_("Odds ratio"), N_("diagnostic"),
           N_("How many times higher are the odds of a positive call for a positive?"),
           lambda c: _quotient(c.recall * c.specificity, c.fnr * c.fpr),
           "({tp}×{tn}) / ({fp}×{fn})", N_("A row or a column of the matrix is empty."),
           "tp tn", "fp fn", Method.ODDS_RATIO, display.times, range=(0, inf),
           is_within_classes=True),
    _rate("fnr", N_("Miss rate"), N_("FNR"), "fn", "tp fn",
          N_("Of the real positives, how many were missed?"), is_listed=False),
    _rate("flagged_share", N_("Share flagged"), "", "tp fp", "tp fn fp tn",
          N_("Of all the rows, how many were called positive?")),
    _rate("prevalence", N_("Prevalence"), "", "tp fn", "tp fn fp tn",
          N_("Of all the rows, how many are really positive?"), is_listed=False),
    Metric("youden", N_("Youden's J"), "", N_("How far above the ROC diagonal is this point?"),
           lambda c: c.recall - c.fpr, "{tp} / ({tp} + {fn}) − {fp} / ({fp} + {tn})",
           _ONE_CLASS, show=display.decimal, is_listed=False, range=(-1, 1)),
    Metric("lift", N_("Lift"), "", N_("How many times richer in positives are the flagged rows?"),
           lambda c: ratio(c.precision, c.prevalence), N_("precision / prevalence"),
           _EMPTY["tp fp"], show=display.brief, is_listed=False, range=(0, inf)),
)}
# fmt: on

LISTED = tuple(metric for metric in METRICS.values() if metric.is_listed)
USUAL = tuple(metric.key for metric in LISTED)[:10]
"""The metrics that a table shows until others are picked."""

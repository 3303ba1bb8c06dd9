"""Every metric: its names, formula, format and range, and what can be done with it.

Tables, averages, slices, rules, the gate and the glossary all read this one table, so a new metric
of the confusion matrix is one more record here. A formula takes counts that are numbers or arrays,
and so serves a readout, a curve and the search for an optimum alike.

Texts are untranslated: pass them through `_` to show them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base import display
from ..base.arrays import Amount, ratio
from ..base.translation import N_, _

if TYPE_CHECKING:
    from .counts import Counts

_CELLS = "tp", "fn", "fp", "tn"


@dataclass(frozen=True)
class Metric:
    key: str
    """What the JSON and the command line call it."""
    name: str
    show: Callable[[float], str] = display.percent
    range: tuple[float, float] = (0, 1)
    is_within_classes: bool = False
    """Whether it is made of recall and specificity alone, so that no prevalence changes it."""
    averaged_as: str = ""
    """Its name after "Macro", if it is given for each class or label and averaged over them."""
    aim: tuple[str, str] | None = None
    """The words of a menu and of a sentence, if a rule can choose a threshold by it."""
    answers: str = ""
    """The question that it answers."""
    also: str = ""
    """Its other names."""
    glossary: tuple[str, str] | None = None
    """A term and its definition, in place of `name` and `answers`."""

    @property
    def title(self) -> str:
        """Its name in the user's language."""
        return _(self.name)


@dataclass(frozen=True)
class AverageMetric(Metric):
    """A metric's average over classes or labels. Its `name` has a blank for the metric's."""

    noun: str = ""

    @property
    def title(self) -> str:
        title = _(self.name, metric=_(self.noun))
        return title[0].upper() + title[1:]


class IntervalMethod(Enum):
    RATE = auto()
    """Wilson's, for the cells `top` out of the cells `bottom`."""
    RATIO = auto()
    """MOVER, for the positives' rate in the cell `top` over the negatives' in the cell `bottom`."""
    ODDS_RATIO = auto()
    MOVER = auto()
    """MOVER, from the intervals of recall, specificity and prevalence."""


@dataclass(frozen=True, kw_only=True)
class MatrixMetric(Metric):
    """A metric of a 2x2 confusion matrix."""

    of: "Callable[[Counts], Amount]"
    formula: str
    """How it is written, with `{tp}` and so on where the counts go."""
    undefined: str
    """A sentence on why it can be 0/0."""
    top: str = "tp tn"
    bottom: str = "tp fn fp tn"
    """The cells in its numerator and in its denominator. One that is averaged has TP on top."""
    method: IntervalMethod = IntervalMethod.MOVER
    is_listed: bool = True
    """Whether reports give it. The others serve plots, rules and requirements."""

    @property
    def is_rate(self) -> bool:
        """Whether it is simply `top` out of `bottom`."""
        return self.method is IntervalMethod.RATE

    def role_of(self, cell: str) -> str:
        """Return where a cell stands in the formula, untranslated; empty if nowhere."""
        if cell in self.top and cell in self.bottom:
            return N_("numerator and denominator")
        if cell in self.top:
            return N_("numerator")
        if cell in self.bottom:
            return N_("denominator")
        return ""

    def in_symbols(self) -> str:
        return _(self.formula, **{cell: cell.upper() for cell in _CELLS})

    def in_counts(self, counts: "Counts") -> str:
        return _(self.formula, **{cell: display.count(getattr(counts, cell)) for cell in _CELLS})


_ONE_CLASS = N_("There is only one class.")
_EMPTY_MARGIN = N_("A row or a column of the matrix is empty.")
_EMPTY = {
    "tp fn": N_("There are no positive rows."),
    "fp tn": N_("There are no negative rows."),
    "tp fp": N_("Nothing is predicted positive."),
    "fn tn": N_("Nothing is predicted negative."),
    "tp fp fn": N_("No row is positive or predicted positive."),
    "tp fn fp tn": N_("There are no rows."),
}


def _rate(key: str, name: str, top: str, bottom: str, **fields: Any) -> MatrixMetric:
    def written(cells: str) -> str:
        terms = " + ".join(f"{{{cell}}}" for cell in cells.split())
        return f"({terms})" if " " in cells else terms

    return MatrixMetric(
        key,
        name,
        of=lambda counts: ratio(counts.sum(top), counts.sum(bottom)),
        formula=f"{written(top)} / {written(bottom)}",
        undefined=_EMPTY[bottom],
        top=top,
        bottom=bottom,
        method=IntervalMethod.RATE,
        is_within_classes=bottom in ("tp fn", "fp tn"),
        **fields,
    )


def _quotient(top: Amount, bottom: Amount) -> Amount:
    """Return the quotient, which is infinite where only the bottom is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.divide(top, bottom)
    return quotient if np.ndim(quotient) else float(quotient)


def _mcc(counts: "Counts") -> Amount:
    # Shares, since products of counts could overflow.
    tp, fn, fp, tn = (ratio(getattr(counts, cell), counts.total) for cell in _CELLS)
    return ratio(tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5)


def _kappa(counts: "Counts") -> Amount:
    tp, fn, fp, tn = (ratio(getattr(counts, cell), counts.total) for cell in _CELLS)
    return ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


def f_beta(counts: "Counts", beta: float = 1) -> Amount:
    """Return the harmonic mean in which recall counts `beta` squared times as much as precision."""
    return ratio(counts.tp, counts.tp + (beta**2 * counts.fn + counts.fp) / (1 + beta**2))


# fmt: off
_RECORDS = (
    _rate("accuracy", N_("Accuracy"), "tp tn", "tp fn fp tn",
          answers=N_("Of all the rows, how many were called right?"),
          aim=(N_("Best accuracy"), N_("best accuracy")),
          glossary=(N_("Accuracy"), N_("The share of all cases that are classified correctly. It "
                                       "flatters a model when one class is rare."))),
    _rate("recall", N_("Recall"), "tp", "tp fn", also=N_("sensitivity, TPR"),
          answers=N_("Of the real positives, how many were found?"), averaged_as=N_("recall"),
          glossary=(N_("Recall (sensitivity, TPR)"),
                    N_("The share of the positive cases that are found. It is also called the true "
                       "positive rate."))),
    _rate("specificity", N_("Specificity"), "tn", "fp tn", also=N_("TNR"),
          answers=N_("Of the real negatives, how many were left alone?"),
          glossary=(N_("Specificity (TNR)"),
                    N_("The share of the negative cases that are predicted negative. It is also "
                       "called the true negative rate."))),
    _rate("precision", N_("Precision"), "tp", "tp fp", also=N_("PPV"),
          answers=N_("Of the rows called positive, how many really are?"),
          averaged_as=N_("precision"),
          glossary=(N_("Precision (PPV)"),
                    N_("The share of the cases predicted positive that really are positive. It is "
                       "also called the positive predictive value."))),
    _rate("fpr", N_("FPR"), "fp", "fp tn", also=N_("false positive rate"),
          answers=N_("Of the real negatives, how many raised a false alarm?"),
          glossary=(N_("False positive rate (FPR)"),
                    N_("The share of the negative cases that are predicted positive. It is 1 minus "
                       "specificity."))),
    _rate("fdr", N_("FDR"), "fp", "tp fp", also=N_("false discovery rate"),
          answers=N_("Of the rows called positive, how many are false alarms?"),
          glossary=(N_("False discovery rate (FDR)"),
                    N_("The share of the cases predicted positive that are really negative. It is "
                       "1 minus precision."))),
    MatrixMetric("f1", N_("F1"), of=lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
                 formula="2×{tp} / (2×{tp} + {fp} + {fn})", top="tp", bottom="tp fp fn",
                 answers=N_("Are precision and recall both high? This is their harmonic mean."),
                 undefined=_EMPTY["tp fp fn"], averaged_as=N_("F1"),
                 aim=(N_("Best F1"), N_("best F1")),
                 glossary=(N_("F1"), N_("The harmonic mean of precision and recall. It is high "
                                        "only when both are."))),
    _rate("npv", N_("NPV"), "tn", "fn tn",
          answers=N_("Of the rows called negative, how many really are?"),
          glossary=(N_("Negative predictive value (NPV)"),
                    N_("The share of the cases predicted negative that really are negative."))),
    MatrixMetric("balanced_accuracy", N_("Balanced accuracy"),
                 of=lambda c: (c.recall + c.specificity) / 2,
                 formula="({tp} / ({tp} + {fn}) + {tn} / ({fp} + {tn})) / 2", undefined=_ONE_CLASS,
                 answers=N_("What would accuracy be if both classes were the same size?")),
    MatrixMetric("mcc", N_("MCC"), display.decimal, (-1, 1), also=N_("Matthews"), of=_mcc,
                 formula=N_("({tp}×{tn} − {fp}×{fn}) / √∏ totals"), undefined=_EMPTY_MARGIN,
                 answers=N_("How well do the calls correlate with the truth, from −1 to 1?"),
                 aim=(N_("Best MCC"), N_("best MCC")),
                 glossary=(N_("Matthews correlation (MCC)"),
                           N_("The correlation between the true and the predicted classes. "
                              "Guessing gets 0, and a perfect model gets 1."))),
    MatrixMetric("lr_positive", N_("LR+"), display.times, (0, inf), is_within_classes=True,
                 also=N_("positive likelihood ratio"), of=lambda c: _quotient(c.recall, c.fpr),
                 formula="({tp} / ({tp} + {fn})) / ({fp} / ({fp} + {tn}))",
                 top="tp", bottom="fp", method=IntervalMethod.RATIO,
                 answers=N_("How many times likelier is a positive call for a positive than for a "
                            "negative?"),
                 undefined=N_("Nothing is predicted positive, or there is only one class.")),
    MatrixMetric("lr_negative", N_("LR−"), display.times, (0, inf), is_within_classes=True,
                 also=N_("negative likelihood ratio"), of=lambda c: _quotient(c.fnr, c.specificity),
                 formula="({fn} / ({tp} + {fn})) / ({tn} / ({fp} + {tn}))",
                 top="fn", bottom="tn", method=IntervalMethod.RATIO,
                 answers=N_("How many times likelier is a negative call for a positive than for a "
                            "negative?"),
                 undefined=N_("Nothing is predicted negative, or there is only one class.")),
    MatrixMetric("odds_ratio", N_("Odds ratio"), display.times, (0, inf), is_within_classes=True,
                 also=N_("diagnostic"),
                 of=lambda c: _quotient(c.recall * c.specificity, c.fnr * c.fpr),
                 formula="({tp}×{tn}) / ({fp}×{fn})", undefined=_EMPTY_MARGIN,
                 top="tp tn", bottom="fp fn", method=IntervalMethod.ODDS_RATIO,
                 answers=N_("How many times higher are the odds of a positive call for a "
                            "positive?")),
    _rate("jaccard", N_("Jaccard"), "tp", "tp fp fn", also=N_("intersection over union"),
          answers=N_("Of the rows that are positive or called positive, how many are both?"),
          averaged_as=N_("Jaccard"), aim=(N_("Best Jaccard"), N_("best Jaccard"))),
    MatrixMetric("kappa", N_("Cohen's kappa"), display.decimal, (-1, 1), of=_kappa,
                 formula=N_("(accuracy − chance) / (1 − chance)"), undefined=_ONE_CLASS,
                 answers=N_("How much of the way from chance to full agreement do the calls go?"),
                 aim=(N_("Best kappa"), N_("best kappa"))),
    MatrixMetric("f_beta", N_("F-beta"), of=f_beta, is_listed=False, undefined=_EMPTY["tp fp fn"],
                 formula="{tp} / ({tp} + (β²×{fn} + {fp}) / (1 + β²))", top="tp", bottom="tp fp fn",
                 answers=N_("Are precision and recall both high, if recall matters β times as "
                            "much?"),
                 aim=(N_("Best F-beta"), N_("best F-beta"))),
    _rate("fnr", N_("Miss rate"), "fn", "tp fn", also=N_("FNR"), is_listed=False,
          answers=N_("Of the real positives, how many were missed?")),
    _rate("flagged_share", N_("Share flagged"), "tp fp", "tp fn fp tn",
          answers=N_("Of all the rows, how many were called positive?")),
    _rate("prevalence", N_("Prevalence"), "tp fn", "tp fn fp tn", is_listed=False,
          answers=N_("Of all the rows, how many are really positive?")),
    MatrixMetric("youden", N_("Youden's J"), display.decimal, (-1, 1), is_listed=False,
                 of=lambda c: c.recall - c.fpr, undefined=_ONE_CLASS,
                 formula="{tp} / ({tp} + {fn}) − {fp} / ({fp} + {tn})",
                 answers=N_("How far above the ROC diagonal is this point?"),
                 aim=(N_("Best Youden's J"), N_("best Youden's J"))),
    MatrixMetric("lift", N_("Lift"), display.brief, (0, inf), is_listed=False,
                 of=lambda c: ratio(c.precision, c.prevalence),
                 formula=N_("precision / prevalence"), undefined=_EMPTY["tp fp"],
                 answers=N_("How many times richer in positives are the flagged rows?")),
    # All thresholds at once
    Metric("roc_auc", N_("ROC AUC"), display.decimal, is_within_classes=True,
           averaged_as=N_("ROC AUC")),
    Metric("average_precision", N_("PR-AUC"), display.decimal, averaged_as=N_("PR-AUC")),
    Metric("ks", N_("KS"), display.decimal, is_within_classes=True, also=N_("Kolmogorov-Smirnov"),
           answers=N_("How wide is the widest gap between recall and FPR, at any threshold?"),
           glossary=(N_("KS statistic (Kolmogorov-Smirnov)"),
                     N_("The widest gap between recall and the FPR, at any threshold."))),
    Metric("gini", N_("Gini"), display.decimal, (-1, 1), True, also=N_("2 × AUC − 1"),
           answers=N_("How well are the rows ranked, from 0 for guessing to 1 for perfect?")),
    Metric("eer", N_("EER"), is_within_classes=True, also=N_("equal error rate"),
           answers=N_("What are the miss rate and the FPR, where the two are equal?"),
           glossary=(N_("Equal error rate (EER)"),
                     N_("The miss rate at the threshold where it equals the FPR."))),
    Metric("recall_at_fpr", N_("Recall at an FPR"), is_within_classes=True,
           answers=N_("How many positives can be found without passing a given FPR?")),
    Metric("partial_auc", N_("Partial AUC"), display.decimal, is_within_classes=True,
           answers=N_("How much area lies under the ROC curve, up to a given FPR?")),
    Metric("partial_auc_standardised", N_("Standardised partial AUC"), display.decimal, (-inf, 1),
           True, answers=N_("What is the partial AUC, from 0.5 for guessing to 1 for perfect?")),
    # Costs
    Metric("cost", N_("Average cost of a case"), display.brief, (0, inf),
           aim=(N_("Lowest cost"), N_("lowest cost"))),
    Metric("total_cost", N_("Total cost"), display.count, (0, inf)),
    # Calibration
    Metric("brier", N_("Brier score"), display.decimal),
    Metric("log_loss", N_("Log loss"), display.decimal, (0, inf)),
    Metric("ece", N_("ECE"), display.decimal),
    # All classes or labels at once
    Metric("quadratic_kappa", N_("Quadratic kappa"), display.decimal, (-1, 1)),
    Metric("top_2_accuracy", N_("Top-2 accuracy")),
    Metric("top_3_accuracy", N_("Top-3 accuracy")),
    Metric("top_5_accuracy", N_("Top-5 accuracy")),
    Metric("subset_accuracy", N_("Subset accuracy")),
    Metric("hamming_loss", N_("Hamming loss")),
)
# fmt: on
_AVERAGES = {
    "macro": N_("Macro {metric}"),
    "weighted": N_("Weighted {metric}"),
    "micro": N_("Micro {metric}"),
}

METRICS = {metric.key: metric for metric in _RECORDS} | {
    f"{average}_{metric.key}": AverageMetric(
        f"{average}_{metric.key}", name, metric.show, metric.range, noun=metric.averaged_as
    )
    for average, name in _AVERAGES.items()
    for metric in _RECORDS
    if metric.averaged_as
}
MATRIX_METRICS = {metric.key: metric for metric in _RECORDS if isinstance(metric, MatrixMetric)}
LISTED = tuple(metric for metric in MATRIX_METRICS.values() if metric.is_listed)
USUAL = tuple(metric.key for metric in LISTED)[:10]
"""The metrics that a table shows until others are picked."""
FEW = "accuracy", "recall", "specificity", "precision", "f1"
TEXTBOOK = "accuracy", "recall", "specificity", "precision", "fpr", "fdr", "f1"
CLINICAL = "recall", "specificity", "precision", "npv", "lr_positive", "lr_negative"
"""What the window leads with: at work, on the examples, and in clinical words."""
AREAS = "roc_auc", "average_precision"
OF_ROC = "ks", "gini", "eer"
"""The other summaries of the ROC curve that every report gives."""
PICKABLE = *LISTED, *(METRICS[key] for key in OF_ROC)
ON_REQUEST = "f_beta", "recall_at_fpr", "partial_auc", "partial_auc_standardised"
"""The metrics that need a number from the user, and are given once they have it."""
AVERAGED_RATES = tuple(
    dict.fromkeys(["precision", *(metric.key for metric in LISTED if metric.averaged_as)])
)
"""The matrix metrics that are averaged. Precision leads, as in scikit-learn's report."""

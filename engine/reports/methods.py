"""The methods that a report used, in words that could go into a paper."""

from collections.abc import Iterator

from ..base import display
from ..base.translation import _
from ..inference.resampling import DRAWS
from .findings import Findings


def methods(findings: Findings) -> Iterator[str]:
    yield _("A dash is a figure that is undefined (0/0). It is left out of averages.")
    if any(model.folds for model in findings.models):
        yield _(
            "The leading figures pool the folds' rows. The mean and the standard deviation are "
            "over the folds in which a figure is defined."
        )
    if findings.analysis.is_multiclass:
        yield _(
            "A row's prediction is its top-scoring class. Each class is judged against the rest."
        )
        yield _(
            "Macro averages weigh classes alike, weighted ones by support, and micro ones pool "
            "the counts."
        )
        return
    yield _("A score equal to the threshold is predicted positive, and tied rows move together.")
    yield _("PR-AUC is average precision, with no interpolation. ROC AUC counts a tie as half.")
    if findings.analysis.conditions.prevalence is not None:
        yield _(
            "Figures that depend on prevalence are rescaled to the assumed one. The matrix, the "
            "histogram and calibration are as in the file."
        )
    yield from _uncertainty(findings)


def _uncertainty(findings: Findings) -> Iterator[str]:
    yield _(
        "Intervals are 95% and two-sided, for a fixed model and threshold and independent rows. "
        "Rates have Wilson's interval and ROC AUC has DeLong's. F1, MCC and balanced accuracy "
        "have a seeded Bayesian bootstrap of the matrix with Jeffreys' prior."
    )
    if findings.analysis.conditions.prevalence is not None:
        yield _(
            "At the assumed prevalence, predictive values have a logit interval. Accuracy has "
            "the Bayesian bootstrap, and so do they if a cell of the matrix is empty."
        )
    if any(model.resampled for model in findings.models):
        yield _(
            "PR-AUC's interval and the pointwise bands on the curves come from a seeded, "
            "stratified bootstrap of {draws} draws, with the class sizes drawn anew too. "
            "The interval is normal on the logit scale, and the bands are percentiles.",
            draws=display.count(DRAWS),
        )
    if findings.pairs:
        yield _(
            "Two models are compared on the rows that both scored: ROC AUCs by paired DeLong, and "
            "decisions by McNemar's exact test."
        )
    if len(findings.pairs) > 1:
        yield _("DeLong's p-values have Holm's correction across the pairs.")
    if any(model.optimism for model in findings.models):
        yield _(
            "To estimate a tuned threshold on new data, its rule runs on {draws} resamples and "
            "each cut is scored on the rows left out.",
            draws=display.count(DRAWS),
        )
    if any(one.rule and one.rule.confidence for one in findings.analysis.settings.policies):
        yield _(
            "A guarantee on recall or FPR cuts at a binomial order statistic. One on precision "
            "keeps the cuts, from a grid laid out without the labels, that pass Holm's procedure."
        )

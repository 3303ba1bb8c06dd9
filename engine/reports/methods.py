"""The methods that a report used, in words that could go into a paper."""

from collections.abc import Iterator

from ..inference.bootstrap import DRAWS
from .findings import Findings


def methods(findings: Findings) -> Iterator[str]:
    yield "A dash is a figure that is undefined (0/0). It is left out of averages."
    if findings.analysis.is_multiclass:
        yield "A row's prediction is its top-scoring class. Each class is judged against the rest."
        yield (
            "Macro averages weigh classes alike, weighted ones by support, and micro ones pool "
            "the counts."
        )
        return
    yield "A score equal to the threshold is predicted positive, and tied rows move together."
    yield "PR-AUC is average precision, with no interpolation. ROC AUC counts a tie as half."
    if findings.analysis.conditions.prevalence is not None:
        yield (
            "Figures that depend on prevalence are rescaled to the assumed one. The matrix, the "
            "histogram and calibration are as in the file."
        )
    if findings.analysis.ranking.is_counted:
        yield from _uncertainty(findings)


def _uncertainty(findings: Findings) -> Iterator[str]:
    yield (
        "Intervals are 95% and two-sided, for a fixed model and threshold and independent rows. "
        "Rates have Wilson's interval and ROC AUC has DeLong's. F1, MCC and balanced accuracy "
        "have a seeded Bayesian bootstrap of the matrix with Jeffreys' prior."
    )
    if findings.analysis.conditions.prevalence is not None:
        yield (
            "At the assumed prevalence, predictive values have a logit interval. Accuracy has "
            "the Bayesian bootstrap, and so do they if a cell of the matrix is empty."
        )
    if any(model.resampled for model in findings.models):
        yield (
            "PR-AUC's interval and the pointwise bands on the curves come from a seeded, "
            f"stratified bootstrap of {DRAWS:,} draws, with the class sizes drawn anew too. "
            "The interval is normal on the logit scale, and the bands are percentiles."
        )
    if findings.pairs:
        holm = ", with Holm's correction across the pairs" * (len(findings.pairs) > 1)
        yield f"ROC AUCs are compared by paired DeLong{holm}; decisions by McNemar's exact test."
    if any(model.optimism for model in findings.models):
        yield (
            f"To estimate a tuned threshold on new data, its rule runs on {DRAWS:,} resamples and "
            "each cut is scored on the rows left out."
        )
    if any(cut.rule and cut.rule.confidence for cut in findings.analysis.settings.cuts):
        yield (
            "A guarantee on recall or FPR cuts at a binomial order statistic. One on precision "
            "keeps the cuts, from a grid laid out without the labels, that pass Holm's procedure."
        )

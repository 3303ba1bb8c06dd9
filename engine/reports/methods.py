"""The methods that were used, in words that could go into a paper.

The report and the paper's table share these sentences.
"""

from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..base import display
from ..base.translation import _
from ..evaluators.comparison import Cuts
from ..inference.areas import FEWEST_FOR_DELONG
from ..inference.resampling import DRAWS
from ..sections.band.section import BandSection
from ..sections.labels.sentences import comparison_methods, label_methods
from ..sections.slices.section import slice_methods
from ..sections.threshold.methods import on_costs, on_guarantees
from .findings import Findings


def methods(findings: Findings) -> Iterator[str]:
    yield _("A dash is a figure that is undefined (0/0).")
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
    if findings.analysis.is_multilabel:
        yield from _all_labels(findings)
        return
    if findings.analysis.conditions.prevalence is not None:
        yield _(
            "Figures that depend on prevalence are rescaled to the assumed one. The matrix and the "
            "histogram are as in the file."
        )
    yield from on_costs(findings.analysis)
    bands = (BandSection(model.analysis, model.results) for model in findings.models)
    yield from dict.fromkeys(text for band in bands if band.applies() for text in band.methods())
    yield from _uncertainty(findings)
    yield from _comparisons(findings)


def _all_labels(findings: Findings) -> Iterator[str]:
    analysis = findings.analysis
    yield from label_methods(analysis)
    yield from on_rates(analysis)
    if not all(model.is_hard for model in analysis.dataset.models):
        yield on_auc()
        yield from on_partial_auc(analysis)
    yield from on_sampling(analysis)
    if pairs := findings.label_pairs:
        yield from comparison_methods(any(pair.comparison.is_over_folds for pair in pairs))


def on_rates(analysis: Analysis) -> Iterator[str]:
    yield _(
        "Intervals are 95% and two-sided. Proportions have Wilson's score interval, and likelihood "
        "ratios combine those of two proportions by MOVER (Donner and Zou), with an exact bound "
        "where a cell holds three or fewer."
    )
    if (prevalence := analysis.conditions.prevalence) is not None:
        yield _(
            "Predictive values are for an assumed prevalence of {prevalence}, with intervals from "
            "those of the likelihood ratios.",
            prevalence=display.stated_percent(prevalence),
        )


def on_auc(is_plain_delong: bool = False) -> str:
    if is_plain_delong:
        return _(
            "The AUC has DeLong's interval, which needs {fewest} cases in each class and tends to "
            "be too narrow in small samples and near 1.",
            fewest=FEWEST_FOR_DELONG,
        )
    return _(
        "The AUC's interval is Wilson's at the effective sample size that DeLong's variance "
        "implies, with Student's t. This small-sample adjustment is Limen's own and unpublished."
    )


def on_partial_auc(analysis: Analysis) -> Iterator[str]:
    if analysis.partial_fpr is not None:
        yield _("The partial AUC is standardised by McClish's formula, and has no interval.")


def on_sampling(analysis: Analysis) -> Iterator[str]:
    sampling = analysis.dataset.sampling
    if sampling.is_counted:
        yield _(
            "Each row stands for the number of cases in “{column}”.", column=sampling.weight_column
        )
    elif sampling.weights is not None:
        yield _("Estimates use the sampling weights in “{column}”.", column=sampling.weight_column)
    if sampling.shared_clusters is not None:
        yield _(
            "Rows with the same “{column}” were treated as one cluster, and the variance of an AUC "
            "is Obuchowski's extension of DeLong's.",
            column=sampling.cluster_column,
        )
    if sampling.is_survey:
        yield _(
            "Intervals allow for this design: those of proportions use an effective sample size "
            "from the linearised variance, with Student's t."
        )
    else:
        yield _("Cases were taken to be independent.")


def on_tuning() -> str:
    return _(
        "Where a threshold was chosen on the same data, estimates at it are optimistic. Their "
        "intervals are widened by 0.632 of the gap to the out-of-bag value, over {draws} bootstrap "
        "resamples in which the threshold was chosen again.",
        draws=display.count(DRAWS),
    )


def _uncertainty(findings: Findings) -> Iterator[str]:
    analysis = findings.analysis
    yield from on_rates(analysis)
    yield _(
        "The odds ratio's interval is by MOVER on the two logits. F1, MCC, balanced accuracy and "
        "any other figure at an assumed prevalence have a seeded Bayesian bootstrap of the matrix."
    )
    if not all(one.is_hard for one in analysis.each_model()):
        yield on_auc()
        yield from on_partial_auc(analysis)
    yield from on_sampling(analysis)
    if any(model.resampled for model in findings.models):
        yield _(
            "PR-AUC's interval is Wilson's at the effective sample size that its variance over "
            "{draws} seeded bootstrap resamples implies. The bands on the curves are pointwise "
            "percentiles, widened to at least Wilson's interval. Any clusters are drawn whole.",
            draws=display.count(DRAWS),
        )
    if any(model.optimism for model in findings.models):
        yield on_tuning()
    yield from on_guarantees(analysis)
    if any(model.slices for model in findings.models):
        yield _(
            "A slice is marked when its errors exceed chance, given its own positives and "
            "negatives, by a one-sided hypergeometric test with Holm's correction."
        )
    yield from slice_methods(findings.slicing, findings.gains)


def _comparisons(findings: Findings) -> Iterator[str]:
    pairs = findings.pairs
    if not pairs:
        return
    yield _(
        "Two models are compared on the rows that both scored. ROC AUCs have DeLong's paired test, "
        "and a difference of areas has an interval by MOVER from each area's own."
    )
    if findings.analysis.dataset.sampling.is_survey:
        yield _(
            "Differences in recall and in specificity have Bonett and Price's interval and a t "
            "test, at the effective sample size, with Holm's correction over the two."
        )
    else:
        yield _(
            "Differences in recall and in specificity have Bonett and Price's interval and "
            "McNemar's exact test within the class, with Holm's correction over the two."
        )
    if any(pair.decisions.cuts is Cuts.TUNED_HERE for pair in pairs):
        yield _(
            "At tuned thresholds a difference must also hold in a joint bootstrap that chooses "
            "them again in each resample."
        )
    if any(pair.ranking.is_over_folds for pair in pairs):
        yield _("A difference must also hold over the folds, by Nadeau and Bengio's t test.")
    if len(pairs) > 1:
        yield _(
            "Across the pairs, p-values have Holm's correction for ROC AUC, and Bonferroni's for "
            "recall and specificity."
        )

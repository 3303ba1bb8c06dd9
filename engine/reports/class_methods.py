"""The methods behind the intervals and tests of many classes, in words for a paper."""

from collections.abc import Iterator

from ..base.translation import _
from ..sections.abstention.section import AbstentionSection
from .findings import Findings


def class_methods(findings: Findings) -> Iterator[str]:
    if not findings.analysis.is_multiclass:
        return
    yield _(
        "A class that is true somewhere and never predicted has precision 0 in an average. Any "
        "other undefined figure is left out of it."
    )
    yield _(
        "Intervals are 95% and two-sided, for a fixed model. Accuracy and each class's recall and "
        "precision have Wilson's interval, and its F1 that of Jaccard's index, transformed. "
        "Averages, kappa and MCC have the delta method's, widened for small samples."
    )
    is_survey = any(sample.sampling.is_survey for sample in findings.analysis.evaluation.samples)
    if is_survey:
        yield _("Clusters and sampling weights are allowed for through an effective sample size.")
    sections = (AbstentionSection(model.analysis, model.results) for model in findings.models)
    yield from dict.fromkeys(text for one in sections if one.applies() for text in one.methods())
    if findings.class_pairs and is_survey:
        yield _(
            "Two accuracies are compared on the rows that both models scored, by Bonett and "
            "Price's interval and its t test."
        )
    elif findings.class_pairs:
        yield _(
            "Two accuracies are compared on the rows that both models scored, by Bonett and "
            "Price's interval and McNemar's exact test."
        )
    if any(pair.comparison.is_over_folds for pair in findings.class_pairs):
        yield _("A difference must also pass Nadeau and Bengio's t test over the folds.")
    if len(findings.class_pairs) > 1:
        yield _("The p-values have Holm's correction across the pairs.")

"""How sure the figures of all labels are, given how the rows were drawn and the cuts chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.evaluation import OneVsRest
from ..base.arrays import Floats, Ints, ratio
from ..base.progress import Progress, silent
from ..decisions.optimism import Optimism, optimism
from ..inference.label_influence import LabelRows, SamplingUnits
from ..inference.label_intervals import LabelIntervals, label_intervals
from ..inference.rates import Interval
from ..inference.resampling import DRAWS
from ..metrics.counts import Counts
from ..metrics.multilabel import LabelFigures
from .multilabel import (
    each_label,
    is_right,
    judged_rows,
    label_policies,
    label_samples,
    pooled_ranking,
)
from .uncertainty import Intervals

_FEW_LABELS, _SHARED_DRAWS, _FEWEST_DRAWS = 10, 2 * DRAWS, 20
"""Up to so many tuned labels are each resampled in full. More than that share some draws."""


@dataclass(frozen=True, eq=False)
class LabelUncertainty:
    overall: dict[str, Interval | None]
    """By the keys of `LabelFigures.figures`; `None` is withheld, or of an undefined figure."""
    each: Sequence[Intervals]
    average_precisions: Sequence[Interval | None]
    expected: dict[str, float] | None
    """The figures out of bag, if thresholds were tuned on these rows and can be resampled."""


def uncertainty_of_labels(
    analysis: Analysis, figures: LabelFigures, progress: Progress = silent
) -> LabelUncertainty:
    rows = judged_rows(analysis, analysis.evaluation.rows)
    samples = label_samples(analysis)
    found, _pulls = intervals_on(analysis, figures, samples, rows, progress)
    each = list(_each(analysis, progress))
    expected = _out_of_bag(figures, [one.optimism for one in each])
    overall = dict(found.overall)
    for key, value in figures.figures().items() if expected else ():
        if expected and (bounds := overall[key]):
            shift = float(np.nan_to_num(expected[key] - value))
            overall[key] = max(bounds[0] + min(shift, 0), 0), min(bounds[1] + max(shift, 0), 1)
    is_as_in_file = analysis.conditions.prevalence is None
    areas = found.average_precisions if is_as_in_file else [None] * len(samples)
    return LabelUncertainty(overall, each, areas, expected)


def draws_of(analysis: Analysis, rows: Ints | None) -> SamplingUnits:
    sampling = analysis.dataset.sampling.on_rows(rows)
    size = len(analysis.dataset if rows is None else rows)
    return SamplingUnits(size, sampling.weights, sampling.shared_clusters)


def intervals_on(
    analysis: Analysis,
    figures: LabelFigures,
    samples: Sequence[OneVsRest],
    rows: Ints | None,
    progress: Progress,
) -> tuple[LabelIntervals, dict[str, Floats]]:
    """At thresholds taken as fixed. Each label's sample lies within `rows`."""
    draws = draws_of(analysis, rows)
    places = np.arange(len(analysis.dataset))
    if rows is not None:
        places[rows] = np.arange(len(rows))

    def label_rows() -> Iterator[LabelRows]:
        for sample, policy in zip(samples, label_policies(analysis), strict=True):
            assert policy.threshold is not None
            own = None if len(sample) == draws.rows else places[sample.rows]
            cuts = sample.ranking.sign * sample.scores
            yield LabelRows(sample.ranking, policy.threshold, own, sample.is_positive, cuts)

    pooled = pooled_ranking([sample.ranking for sample in samples])
    return label_intervals(figures, label_rows(), pooled, is_right(analysis, rows), draws, progress)


def count_tuned_here(analysis: Analysis) -> int:
    return sum(one.fitted_on == analysis.subset for one in label_policies(analysis))


def resamples_for_each(tuned: int) -> int:
    return DRAWS if tuned <= _FEW_LABELS else max(_SHARED_DRAWS // tuned, _FEWEST_DRAWS)


def _each(analysis: Analysis, progress: Progress) -> Iterator[Intervals]:
    draws = resamples_for_each(count_tuned_here(analysis))
    for one in each_label(analysis, progress):
        rule, found = one.policy.rule, None
        if rule and one.is_tuned_here:
            costed = one.sample.costed_rows(one.conditions) if rule.aim == "cost" else None
            found = optimism(one.ranking, rule, one.conditions, draws=draws, costed=costed)
        yield Intervals.of(one, found)


def _out_of_bag(figures: LabelFigures, found: Sequence[Optimism | None]) -> dict[str, float] | None:
    """With each tuned label's recall and FPR as they were on the rows left out of a resample."""
    if not any(found):
        return None
    counts = figures.counts
    tp, fp = counts.tp.astype(float), counts.fp.astype(float)
    positives, negatives = counts.positives, counts.negatives
    for place, one in enumerate(found):
        if one and one.out_of_bag.positives and one.out_of_bag.negatives:
            tp[place] = one.out_of_bag.recall * positives[place]
            fp[place] = one.out_of_bag.fpr * negatives[place]
    expected = Counts(tp, fp, positives - tp, negatives - fp)
    # A row that was all right must also escape each label's further errors.
    kept = np.nan_to_num(ratio(expected.accuracy, counts.accuracy), nan=1, posinf=1).prod()
    subset_accuracy = min(figures.subset_accuracy * float(kept), 1.0)
    return replace(figures, counts=expected, subset_accuracy=subset_accuracy).figures()

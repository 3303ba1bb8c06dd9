"""The paired tests of two models on one class, each on the rows that both of them scored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.costs import policy_cost, row_losses
from ..analysis.one_vs_rest import OneVsRest
from ..base.arrays import Floats, Ints, pick
from ..base.progress import Progress, silent
from ..decisions.retuning import Resamples, bootstrap_test
from ..inference.areas import LinearisedArea, linearised_areas
from ..inference.distributions import holm
from ..inference.paired import (
    Difference,
    PairedOutcomes,
    area_difference,
    compare_areas,
    paired_outcome_codes,
    rate_difference,
)
from ..inference.rates import is_enough, mover_interval
from ..inference.resampling import DRAWS, FEWEST_FOR_BOOTSTRAP, Units, can_resample
from ..metrics.cases import Cases
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.ranking import survey_of_rows
from ..metrics.registry import AREAS
from .comparison import (
    Comparison,
    Pair,
    are_the_same_rows,
    compare_pairs,
    fold_indices,
    over_folds,
    rows_in_both,
    with_holm,
)
from .estimates import Estimate


class _Areas(NamedTuple):
    """One model's side of a comparison of areas."""

    pooled: Sequence[LinearisedArea]
    by_fold: Floats
    """Shape (areas, folds)."""


def compare_rankings(
    samples: Sequence[OneVsRest], conditions: Conditions = AS_IN_FILE, progress: Progress = silent
) -> dict[Pair, Comparison]:
    """Compare the areas of every pair of models, with Holm's correction across the pairs."""

    per_repeat = samples[0].dataset.folds_per_repeat

    def side(model: int, rows: Ints | None) -> _Areas:
        sample = samples[model]
        sample = sample if rows is sample.rows else sample.on(rows)
        folds = sample.ranking.folds
        by_fold = [(fold.roc_auc, fold.average_precision_in(conditions)) for fold in folds]
        pooled = linearised_areas(sample.ranking, sample.as_survey(), conditions)
        return _Areas(pooled, np.reshape(by_fold, (-1, len(AREAS))).T)

    def compare(a: _Areas, b: _Areas, _rows: Ints | None) -> Comparison:
        pooled, plain = zip(*map(compare_areas, a.pooled, b.pooled), strict=True)
        differences = map(partial(over_folds, per_repeat=per_repeat), pooled, a.by_fold - b.by_fold)
        return Comparison(dict(zip(AREAS, differences, strict=True)), delong=plain[0])

    rows, families = [sample.rows for sample in samples], [[key] for key in AREAS]
    pairs = compare_pairs(rows, side, compare, families, progress)
    adjusted = holm(np.array([test.delong.p if test.delong else np.nan for test in pairs.values()]))
    return {
        pair: replace(comparison, delong_p_holm=p)
        for (pair, comparison), p in zip(pairs.items(), adjusted.tolist(), strict=True)
    }


def shared_resamples(
    samples: Sequence[OneVsRest], rows: Ints | None, progress: Progress = silent
) -> Resamples:
    """Draw the resamples of some rows that every model is tuned on again. Clusters stay whole."""
    dataset, positive = samples[0].dataset, samples[0].positive
    sampling, is_positive = dataset.sampling.on_rows(rows), dataset.is_of(positive, rows)
    survey = survey_of_rows(len(is_positive), sampling.weights, sampling.shared_clusters)
    scores = (np.arctan(sample.model.scores_for(positive, rows)) for sample in samples)
    trait = sum(np.nan_to_num(x, nan=np.pi) / (2 + index) ** 2 for index, x in enumerate(scores))
    units, numbers = Units.of(survey, [is_positive, trait]), np.zeros(len(dataset), np.int64)
    numbers[slice(None) if rows is None else rows] = units.numbers
    multiplicities = np.concatenate(list(units.multiples(DRAWS, progress)), dtype=float)
    return Resamples(units._replace(numbers=numbers), multiplicities)


@dataclass(frozen=True, eq=False)
class Retuned:
    """One model's cut in each of the shared resamples."""

    sample: OneVsRest
    resamples: Resamples
    cuts: Floats

    @staticmethod
    def of(analysis: Analysis, resamples: Resamples, is_tuned: bool) -> "Retuned":
        """Run the model's rule again on the rows that it was tuned on, or keep its cut fixed."""
        sample, policy, conditions = analysis.sample, analysis.policy, analysis.conditions
        cuts = np.full(DRAWS, sample.ranking.sign * analysis.threshold)
        if is_tuned and policy.rule and policy.fitted_on:
            is_here = analysis.is_tuned_here
            seen = sample if is_here else sample.on(policy.fitted_on.rows(analysis.dataset))
            costed = seen.costed_rows(conditions) if policy.rule.aim == "cost" else None
            tuning = seen.ranking, seen.as_survey(), policy.rule, conditions, costed
            can_tune = can_resample(seen.ranking)
            cuts = resamples.on(seen.rows).tuned_cuts(*tuning) if can_tune else cuts * np.nan
        return Retuned(sample, resamples, cuts)

    def rates(self, rows: Ints | None) -> Floats:
        """Return recall and specificity on some of the model's rows, in each resample."""
        return self._whole if are_the_same_rows(self.sample.rows, rows) else self._rates(rows)

    @cached_property
    def _whole(self) -> Floats:
        return self._rates(self.sample.rows)

    def _rates(self, rows: Ints | None) -> Floats:
        return self.resamples.on(rows).rates(self.sample.on(rows).as_survey(), self.cuts)


def compare_decisions(
    a: Analysis, b: Analysis, retuned: Sequence[Retuned], is_balanced: bool = False
) -> Comparison:
    """Compare recall and specificity, and if asked their mean, at each model's own threshold.

    The classes are tested apart: all rows at once would say only who is right on the larger.
    `retuned` holds both models if either threshold was tuned on some of these rows.
    """
    rows = rows_in_both(a.sample.rows, b.sample.rows)
    sample = a.sample if are_the_same_rows(a.sample.rows, rows) else a.sample.on(rows)
    codes = paired_outcome_codes(a.is_right(rows), b.is_right(rows)) + 4 * ~sample.is_positive
    counts = _tally(codes, sample, None)
    survey = sample.as_survey() if sample.sampling.is_survey else None
    spread = survey.moments(codes, 8) if survey else None
    resampled = np.full((2, 1), np.nan)
    if retuned and is_enough(min(sample.ranking.class_sizes), FEWEST_FOR_BOOTSTRAP):
        resampled = retuned[0].rates(rows) - retuned[1].rates(rows)
    folds = [_tally(codes, sample, fold) for fold in fold_indices(a.dataset, rows)]
    rates, pairs = {}, math.comb(a.model_count, 2)
    for side, key in enumerate(("recall", "specificity")):
        cells = slice(4 * side, 4 * side + 4)
        difference = rate_difference(counts[side], spread and spread.of_cells(cells))
        if retuned:
            difference = difference.widened_to(*bootstrap_test(difference.value, resampled[side]))
        gaps = (fold[side].net_share for fold in folds)
        rates[key] = over_folds(difference, gaps, a.dataset.folds_per_repeat)
    differences = with_holm(rates, pairs)
    if is_balanced:
        correlation = 0 if sample.sampling.shared_clusters is None else 1  # at the worst
        mean = _mean(rates["recall"], rates["specificity"], correlation)
        # A tuned threshold flatters that mean, by more than its interval allows for.
        mean = Difference(mean.value) if retuned else mean
        differences |= with_holm({"balanced_accuracy": mean}, pairs)
    overall = counts[0] + counts[1]
    is_plain = not (retuned or survey) and a.conditions.prevalence is None
    return Comparison(
        differences,
        len(codes),
        {None: overall, True: counts[0], False: counts[1]},
        overall.mcnemar_p if is_plain and len(codes) else math.nan,
        bool(retuned),
    )


def compare_costs(a: Analysis, b: Analysis, totals: Sequence[Estimate]) -> Difference:
    """Compare two total costs by MOVER, from each one's own interval and their correlation.

    Those intervals already allow for dear rows, for folds and for a tuned threshold.
    """
    shared = rows_in_both(a.sample.rows, b.sample.rows)
    if not all(are_the_same_rows(model.sample.rows, shared) for model in (a, b)):
        # Their intervals are of other rows, so the gap on the shared ones has no test.
        costs = [policy_cost(m.sample.on(shared), m.policy, m.conditions) for m in (a, b)]
        return Difference(costs[0] - costs[1], is_of_costs=True)
    ours, theirs = totals
    gap = Difference(ours.value - theirs.value, is_of_costs=True)
    (rows, _costs, x), (*_same, y) = (row_losses(m.sample, m.policy, m.conditions) for m in (a, b))
    if not (ours.interval and theirs.interval and (x != y).any()):
        return gap
    cases = Cases.of_rows(rows, a.conditions)
    # In units of the highest bound, in which a difference lies within ±1 as that of areas does.
    unit = max(ours.interval[1], theirs.interval[1])
    low, high = area_difference(
        ours.value / unit,
        (ours.interval[0] / unit, ours.interval[1] / unit),
        theirs.value / unit,
        (theirs.interval[0] / unit, theirs.interval[1] / unit),
        *(cases.variance_of_mean(losses * a.ranking.total / unit)[0] for losses in (x, y, x - y)),
    )
    gap = replace(gap, interval=(low * unit, high * unit), p=0)
    tested = {"total_cost": replace(gap, p=gap.cautious_p(0))}
    return with_holm(tested, math.comb(a.model_count, 2))["total_cost"]


def _mean(a: Difference, b: Difference, correlation: float) -> Difference:
    """Return the mean of two differences by MOVER. Its p is that which its interval implies."""
    value = (a.value + b.value) / 2
    if a.interval is None or b.interval is None:
        return Difference(value)
    below, above = (abs(np.transpose([a.interval, b.interval]) - [a.value, b.value]) / 2).tolist()
    mean = Difference(value, mover_interval(value, below, above, correlation), p=0)
    return replace(mean, p=mean.cautious_p(0))


def _tally(
    codes: Ints, sample: OneVsRest, indices: Ints | None
) -> tuple[PairedOutcomes, PairedOutcomes]:
    """Return who is right among the positives, and among the negatives."""
    weights = sample.sampling.on_rows(indices).weights
    cells = np.bincount(pick(codes, indices), weights, 8)
    counts = cells.astype(np.int64 if weights is None else weights.dtype).tolist()
    return PairedOutcomes(*counts[:4]), PairedOutcomes(*counts[4:])

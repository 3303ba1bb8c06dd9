"""The paired tests of two models on one class, each on the rows that both of them scored."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import TypeVar

import numpy as np

from ..analysis.analysis import CLEARLY_REVERSED, Analysis
from ..analysis.evaluation import OneVsRest, within
from ..base.arrays import Floats, Ints, pick
from ..base.progress import Progress, silent
from ..base.translation import _
from ..decisions.retuning import Contender, retuned_differences
from ..inference.bootstrap import average_precision_difference
from ..inference.distributions import holm
from ..inference.paired import (
    Difference,
    PairedOutcomes,
    auc_difference,
    paired_outcome_codes,
    rate_difference,
)
from ..inference.rates import Interval, is_enough
from ..inference.resampling import DRAWS, FEWEST_FOR_BOOTSTRAP
from ..metrics.conditions import Conditions
from ..metrics.ranking import Ranking
from .comparison import (
    Comparison,
    Tuning,
    fold_indices,
    over_folds,
    with_holm,
    with_holm_over_pairs,
)
from .groups import fold_groups

T = TypeVar("T")


def compare_rankings(
    samples: Sequence[OneVsRest], progress: Progress = silent
) -> dict[tuple[int, int], Comparison]:
    """Compare the ROC AUCs of every pair of models, with Holm's correction across the pairs."""
    pairs = list(combinations(range(len(samples)), 2))
    placements, in_folds = _once_for_each(samples, _placements), _once_for_each(samples, _by_fold)
    comparisons: dict[tuple[int, int], Comparison] = {}
    for a, b in pairs:
        progress(_("Comparing models"), len(comparisons) / len(pairs))
        first, second = _on_shared_rows(samples[a], samples[b])
        areas = first.ranking.roc_auc, second.ranking.roc_auc
        difference, delong = Difference(areas[0] - areas[1]), None
        if (ours := placements(first)) is not None and (theirs := placements(second)) is not None:
            rankings = first.ranking, second.ranking
            difference, delong = auc_difference(*rankings, ours - theirs, first.as_survey())
        folds = zip(in_folds(first), in_folds(second), strict=True)
        difference = over_folds(difference, [x.roc_auc - y.roc_auc for x, y in folds])
        comparisons[a, b] = Comparison(
            {"roc_auc": difference}, delong=delong, is_suspect=min(areas) < CLEARLY_REVERSED
        )
    delong_ps = [test.delong.p if test.delong else np.nan for test in comparisons.values()]
    adjusted = zip(
        with_holm_over_pairs(comparisons).items(), holm(np.array(delong_ps)).tolist(), strict=True
    )
    return {pair: replace(comparison, delong_p_holm=p) for (pair, comparison), p in adjusted}


def compare_average_precisions(
    a: OneVsRest,
    b: OneVsRest,
    conditions: Conditions,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Difference:
    a, b = _on_shared_rows(a, b)
    difference = average_precision_difference(
        (a.ranking, a.as_survey()), (b.ranking, b.as_survey()), conditions, progress, draws
    )
    gaps = [
        x.average_precision_in(conditions) - y.average_precision_in(conditions)
        for x, y in zip(_by_fold(a), _by_fold(b), strict=True)
    ]
    return over_folds(difference, gaps)


def compare_decisions(
    a: Analysis, b: Analysis, tuning: Tuning, progress: Progress = silent, draws: int = DRAWS
) -> Comparison:
    """Compare recall and specificity, with each model at its own threshold.

    The classes are tested apart: all rows at once would say only who is right on the larger.
    """
    samples = _on_shared_rows(a.sample, b.sample)
    sample, rows = samples[0], samples[0].rows
    codes = paired_outcome_codes(a.is_right(rows), b.is_right(rows)) + 4 * ~sample.is_positive
    counts = _tally(codes, sample, None)
    survey = sample.as_survey() if sample.sampling.is_survey else None
    spread = survey.moments(codes, 8) if survey else None
    retuned = None
    if tuning is Tuning.ON_THESE_ROWS:
        retuned = _retuned_gaps((a, b), samples, progress, draws)
    folds = [_tally(codes, sample, fold) for fold in fold_indices(a.dataset, rows)]
    differences = {}
    for side, key in enumerate(("recall", "specificity")):
        cells = slice(4 * side, 4 * side + 4)
        difference = rate_difference(counts[side], spread and spread.of_cells(cells))
        if tuning is not Tuning.NONE:
            difference = difference.widened_to(*(retuned[side] if retuned else (None, math.nan)))
        differences[key] = over_folds(difference, [fold[side].net_share for fold in folds])
    overall = counts[0] + counts[1]
    is_plain = tuning is Tuning.NONE and not survey and a.conditions.prevalence is None
    return Comparison(
        with_holm(differences, families=math.comb(a.model_count, 2)),
        len(codes),
        {None: overall, True: counts[0], False: counts[1]},
        overall.mcnemar_p if is_plain and len(codes) else math.nan,
        tuning,
    )


def _once_for_each(
    samples: Sequence[OneVsRest], compute: Callable[[OneVsRest], T]
) -> Callable[[OneVsRest], T]:
    """Return `compute`, remembered for those samples and not for the many that pairs make."""
    remembered = cache(compute)
    return lambda sample: (remembered if sample in samples else compute)(sample)


def _on_shared_rows(a: OneVsRest, b: OneVsRest) -> tuple[OneVsRest, OneVsRest]:
    rows = within(a.rows, b.model.covered)
    a, b = (
        sample if rows is None or len(rows) == len(sample) else sample.on(rows) for sample in (a, b)
    )
    return a, b


def _placements(sample: OneVsRest) -> Floats | None:
    ranking = sample.ranking
    if math.isnan(ranking.roc_auc_variance):
        return None
    return ranking.placements(sample.is_positive, ranking.sign * sample.scores)


def _by_fold(sample: OneVsRest) -> list[Ranking]:
    return [sample.on(fold.rows).ranking for fold in fold_groups(sample.dataset.folds, sample.rows)]


def _tally(
    codes: Ints, sample: OneVsRest, indices: Ints | None
) -> tuple[PairedOutcomes, PairedOutcomes]:
    """Return who is right among the positives, and among the negatives."""
    weights = sample.sampling.on_rows(indices).weights
    cells = np.bincount(pick(codes, indices), weights, 8)
    counts = cells.astype(np.int64 if weights is None else weights.dtype).tolist()
    return PairedOutcomes(*counts[:4]), PairedOutcomes(*counts[4:])


def _retuned_gaps(
    models: tuple[Analysis, Analysis],
    samples: tuple[OneVsRest, OneVsRest],
    progress: Progress,
    draws: int,
) -> list[tuple[Interval | None, float]] | None:
    """Return each class's interval and p, from a bootstrap that tunes the thresholds again."""
    if not is_enough(min(samples[0].ranking.class_sizes), FEWEST_FOR_BOOTSTRAP):
        return None
    rules = [model.policy.rule if model.is_tuned_here else None for model in models]
    a, b = (
        Contender(sample.ranking, sample.as_survey(), model.threshold, rule)
        for model, sample, rule in zip(models, samples, rules, strict=True)
    )
    conditions, needs_costs = models[0].conditions, any(r and r.aim == "cost" for r in rules)
    costed = samples[0].costed_rows(conditions) if needs_costs else None
    return retuned_differences(a, b, conditions, progress, draws, costed.costs if costed else None)

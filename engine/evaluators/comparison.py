"""Pairs of models, each on the rows that both of them cover."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from itertools import combinations

import numpy as np

from ..analysis.analysis import CLEARLY_REVERSED, Analysis
from ..analysis.evaluation import Evaluation, OneVsRest, within
from ..base.arrays import Floats, Ints
from ..base.progress import Progress, silent
from ..base.translation import _
from ..decisions.retuning import Contender, retuned_gaps
from ..inference.bootstrap import average_precision_difference
from ..inference.distributions import holm
from ..inference.folds import OverFolds
from ..inference.paired import (
    DeLong,
    Difference,
    WhoIsRight,
    Winner,
    auc_difference,
    rate_difference,
    who_is_right_codes,
)
from ..inference.rates import is_enough
from ..inference.resampling import DRAWS, FEWEST_FOR_BOOTSTRAP
from ..metrics.conditions import Conditions
from ..metrics.ranking import Ranking


@dataclass(frozen=True)
class RankingComparison:
    roc_auc: Difference
    delong: DeLong | None
    delong_p_holm: float = math.nan
    is_over_folds: bool = False
    is_suspect: bool = False
    """One of the AUCs is so low that its model may be read the wrong way round."""

    @property
    def winner(self) -> Winner:
        return None if self.is_suspect else self.roc_auc.winner


class Cuts(Enum):
    """How two thresholds came about, which decides how they can be compared."""

    FIXED = auto()
    TUNED_HERE = auto()
    TUNED_ON_SOME = auto()
    """On rows that only overlap those being compared, for which there is no test."""


@dataclass(frozen=True)
class DecisionComparison:
    """Who is right in each true class, with each model at its own threshold."""

    rows: int
    positives: WhoIsRight
    negatives: WhoIsRight
    recall: Difference
    specificity: Difference
    cuts: Cuts
    is_over_folds: bool
    mcnemar_p: float
    """Of all rows at once. It is void at tuned cuts, under an assumed prevalence and in a
    survey."""


def shared_rows(evaluation: Evaluation, a: int, b: int) -> Ints | None:
    return within(evaluation.samples[a].rows, evaluation.samples[b].model.covered)


def compare_rankings(
    evaluation: Evaluation, progress: Progress = silent
) -> dict[tuple[int, int], RankingComparison]:
    """For every ordered pair of models, with Holm's correction across the pairs."""
    own_placements = cache(lambda model: _placements(evaluation.samples[model]))

    def placements(model: int, sample: OneVsRest) -> Floats | None:
        return own_placements(model) if sample is evaluation.samples[model] else _placements(sample)

    pairs = list(combinations(range(len(evaluation.samples)), 2))
    in_folds = cache(_fold_rankings)
    found: list[RankingComparison] = []
    for a, b in pairs:
        progress(_("Comparing models"), len(found) / len(pairs))
        of_a, of_b = _on_shared_rows(evaluation, a, b)
        one = _compare_rankings(of_a, placements(a, of_a), of_b, placements(b, of_b))
        if folds := list(zip(in_folds(of_a), in_folds(of_b), strict=True)):
            difference = _over_folds(one.roc_auc, (x.roc_auc - y.roc_auc for x, y in folds))
            one = replace(one, roc_auc=difference, is_over_folds=True)
        found.append(one)
    adjusted = holm(np.array([one.roc_auc.p for one in found])).tolist()
    plain = holm(np.array([one.delong.p if one.delong else np.nan for one in found])).tolist()
    comparisons = {}
    for (a, b), one, p, delong_p in zip(pairs, found, adjusted, plain, strict=True):
        one = replace(one, roc_auc=replace(one.roc_auc, adjusted_p=p), delong_p_holm=delong_p)
        mirrored = one.delong and DeLong(
            (-one.delong.interval[1], -one.delong.interval[0]), one.delong.p
        )
        comparisons[a, b] = one
        comparisons[b, a] = replace(one, roc_auc=one.roc_auc.mirrored(), delong=mirrored)
    return comparisons


def compare_average_precisions(
    evaluation: Evaluation,
    a: int,
    b: int,
    conditions: Conditions,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Difference:
    of_a, of_b = _on_shared_rows(evaluation, a, b)
    first, second = ((one.ranking, one.as_survey()) for one in (of_a, of_b))
    difference = average_precision_difference(first, second, conditions, progress, draws)
    if folds := list(zip(_fold_rankings(of_a), _fold_rankings(of_b), strict=True)):
        area = Ranking.average_precision_in
        return _over_folds(
            difference, (area(x, conditions) - area(y, conditions) for x, y in folds)
        )
    return difference


def how_cut(analysis: Analysis, a: int, b: int) -> Cuts:
    subset, evaluation = analysis.subset, analysis.evaluation
    fitted = [analysis.policies[model].fitted_on for model in (a, b)]
    overlapping = [
        (model, on)
        for model, on in zip((a, b), fitted, strict=True)
        if on is not None and (on.split == subset.split or None in (on.split, subset.split))
    ]
    if not overlapping:
        return Cuts.FIXED
    shared = shared_rows(evaluation, a, b)
    is_all_shared = shared is None or all(
        len(shared) == len(evaluation.samples[model]) for model, on in overlapping
    )
    is_here = all(on == subset for model, on in overlapping)
    return Cuts.TUNED_HERE if is_here and is_all_shared else Cuts.TUNED_ON_SOME


def compare_decisions(
    analysis: Analysis, a: int, b: int, progress: Progress = silent, draws: int = DRAWS
) -> DecisionComparison:
    """The classes are tested apart: all rows at once would say only who is right on the larger."""
    samples, cuts = _on_shared_rows(analysis.evaluation, a, b), how_cut(analysis, a, b)
    rows, is_positive = samples[0].rows, samples[0].is_positive
    codes = who_is_right_codes(*(analysis.of_model(model).is_right(rows) for model in (a, b)))
    codes += 4 * ~is_positive
    counts = _tally(codes, samples[0], None)
    survey = samples[0].as_survey() if samples[0].sampling.is_survey else None
    spread = survey.spread(codes, 8) if survey else None
    differences = [
        rate_difference(own, spread and spread.of_cells(cells))
        for own, cells in zip(counts, (slice(4), slice(4, 8)), strict=True)
    ]
    if cuts is not Cuts.FIXED:
        gaps = (
            _retuned(analysis, (a, b), samples, progress, draws)
            if cuts is Cuts.TUNED_HERE
            else None
        )
        gaps = gaps or [(None, math.nan)] * 2
        differences = [one.no_surer_than(*gap) for one, gap in zip(differences, gaps, strict=True)]
    folds = [_tally(codes, samples[0], places) for places in _fold_places(samples[0])]
    if folds:
        differences = [
            _over_folds(one, (_gap(fold[side]) for fold in folds))
            for side, one in enumerate(differences)
        ]
    pairs = math.comb(len(analysis.evaluation.samples), 2)
    adjusted = np.minimum(pairs * holm(np.array([one.p for one in differences])), 1).tolist()
    recall, specificity = (
        replace(d, adjusted_p=p) for d, p in zip(differences, adjusted, strict=True)
    )
    is_valid = cuts is Cuts.FIXED and not survey and analysis.conditions.prevalence is None
    mcnemar_p = (counts[0] + counts[1]).mcnemar_p if is_valid and len(codes) else math.nan
    return DecisionComparison(
        len(codes), *counts, recall, specificity, cuts, bool(folds), mcnemar_p
    )


def _on_shared_rows(evaluation: Evaluation, a: int, b: int) -> tuple[OneVsRest, OneVsRest]:
    rows = shared_rows(evaluation, a, b)
    of_a, of_b = (
        own if rows is None or len(rows) == len(own) else own.on(rows)
        for own in (evaluation.samples[a], evaluation.samples[b])
    )
    return of_a, of_b


def _placements(sample: OneVsRest) -> Floats | None:
    ranking = sample.ranking
    if math.isnan(ranking.roc_auc_variance):
        return None
    return ranking.placements(sample.is_positive, ranking.sign * sample.scores)


def _compare_rankings(
    a: OneVsRest, of_a: Floats | None, b: OneVsRest, of_b: Floats | None
) -> RankingComparison:
    areas = a.ranking.roc_auc, b.ranking.roc_auc
    difference, delong = Difference(areas[0] - areas[1]), None
    if of_a is not None and of_b is not None:
        difference, delong = auc_difference(a.ranking, b.ranking, of_a - of_b, a.as_survey())
    return RankingComparison(difference, delong, is_suspect=min(areas) < CLEARLY_REVERSED)


def _fold_places(sample: OneVsRest) -> list[Ints]:
    """Each fold's rows among the sample's own; none unless there are several folds."""
    folds = sample.dataset.folds
    places = folds.on_rows(sample.rows).divide(None)[:-1] if folds else []
    filled = [own for own in places if len(own)]
    return filled if len(filled) > 1 else []


def _fold_rankings(sample: OneVsRest) -> list[Ranking]:
    rows = sample.rows
    return [sample.on(own if rows is None else rows[own]).ranking for own in _fold_places(sample)]


def _over_folds(pooled: Difference, gaps: Iterable[float]) -> Difference:
    """Each fold has a model of its own, whose luck in training the pooled rows do not show."""
    over = OverFolds.of(gaps)
    return pooled if over.interval is None else pooled.no_surer_than(over.interval, over.p)


def _tally(codes: Ints, sample: OneVsRest, places: Ints | None) -> tuple[WhoIsRight, WhoIsRight]:
    """Among the positives, and among the negatives."""
    weights = sample.sampling.weights
    if places is not None:
        codes, weights = codes[places], None if weights is None else weights[places]
    cells = np.bincount(codes, weights, 8).astype(np.int64 if weights is None else weights.dtype)
    return WhoIsRight(*cells[:4].tolist()), WhoIsRight(*cells[4:].tolist())


def _gap(counts: WhoIsRight) -> float:
    return (counts.only_a - counts.only_b) / sum(counts) if sum(counts) else math.nan


def _retuned(
    analysis: Analysis,
    models: tuple[int, int],
    samples: tuple[OneVsRest, OneVsRest],
    progress: Progress,
    draws: int,
) -> list[tuple[tuple[float, float] | None, float]] | None:
    if not is_enough(min(samples[0].ranking.class_sizes), FEWEST_FOR_BOOTSTRAP):
        return None
    a, b = (
        Contender(
            sample.ranking,
            sample.as_survey(),
            one.threshold,
            one.policy.rule if one.is_tuned_here else None,
        )
        for one, sample in zip(map(analysis.of_model, models), samples, strict=True)
    )
    needs_costs = any(one.rule and one.rule.aim == "cost" for one in (a, b))
    costed = samples[0].costed_rows(analysis.conditions) if needs_costs else None
    return retuned_gaps(
        a, b, analysis.conditions, progress, draws, costed.costs if costed else None
    )

"""Pairs of models, each on the rows that both of them cover."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from ..base.arrays import Floats, Ints, pick
from ..base.progress import Progress, silent
from ..base.translation import _
from ..inference.distributions import holm
from ..inference.paired import Agreement, AucDifference, mcnemar, paired_delong, placements
from .analysis import CLEARLY_REVERSED, Analysis
from .evaluation import Evaluation, Sample, within


def shared_rows(evaluation: Evaluation, a: int, b: int) -> Ints | None:
    return within(evaluation.samples[a].rows, evaluation.samples[b].model.covered)


def agreement(analysis: Analysis, a: int, b: int) -> Agreement:
    rows, weights = shared_rows(analysis.evaluation, a, b), analysis.dataset.sampling.weights
    a_is_right, b_is_right = (analysis.of_model(model).is_right(rows) for model in (a, b))
    return mcnemar(a_is_right, b_is_right, None if weights is None else pick(weights, rows))


def auc_differences(
    evaluation: Evaluation, progress: Progress = silent
) -> dict[tuple[int, int], AucDifference]:
    """For every ordered pair of models."""
    samples = evaluation.samples

    @cache
    def on_own_rows(model: int) -> tuple[Sample, Floats | None]:
        return samples[model], _placements(samples[model])

    def on_rows(model: int, rows: Ints | None) -> tuple[Sample, Floats | None]:
        if rows is None or len(rows) == len(samples[model]):
            return on_own_rows(model)
        sample = samples[model].on(rows)
        return sample, _placements(sample)

    pairs = list(combinations(range(len(samples)), 2))
    found: list[AucDifference] = []
    for a, b in pairs:
        progress(_("Comparing models"), len(found) / len(pairs))
        rows = shared_rows(evaluation, a, b)
        found.append(_difference(*on_rows(a, rows), *on_rows(b, rows)))
    differences = {}
    for (a, b), one, p in zip(pairs, found, holm(np.array([d.p for d in found])), strict=True):
        differences[a, b] = replace(one, adjusted_p=float(p))
        mirrored = one.interval and (-one.interval[1], -one.interval[0])
        differences[b, a] = replace(differences[a, b], value=-one.value, interval=mirrored)
    return differences


def _placements(sample: Sample) -> Floats | None:
    if math.isnan(sample.ranking.roc_auc_variance):
        return None
    return placements(sample.ranking, sample.is_positive, sample.scores, sample.by_score())


def _difference(a: Sample, of_a: Floats | None, b: Sample, of_b: Floats | None) -> AucDifference:
    areas = a.ranking.roc_auc, b.ranking.roc_auc
    found = AucDifference(areas[0] - areas[1])
    if of_a is not None and of_b is not None:
        found = paired_delong(found.value, of_a - of_b, a.is_positive, a.sampling.weights)
    return replace(found, is_suspect=min(areas) < CLEARLY_REVERSED)

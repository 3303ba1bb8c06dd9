"""Whether two models really differ on the same rows."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..base import display
from ..base.arrays import Amount, Floats
from ..base.progress import Progress, silent
from ..inference.distributions import Z, binomial_cdf, holm, two_sided_p
from ..inference.intervals import FEWEST_FOR_DELONG, Interval
from .analysis import CLEARLY_REVERSED, Analysis
from .evaluation import Evaluation


@dataclass(frozen=True)
class AucDifference:
    """Model a's ROC AUC less model b's, by paired DeLong."""

    value: float
    interval: Interval | None = None
    p: float = math.nan
    adjusted_p: float = math.nan
    """After Holm's correction across all pairs of models."""
    is_suspect: bool = False
    """One of the AUCs is so low that its model may be read the wrong way round."""

    def verdict(self, a: str, b: str) -> str:
        if math.isnan(self.value):
            return "ROC AUC cannot be compared: it is undefined for at least one of the models."
        if self.interval is None:
            return (
                f"The ROC AUCs differ by {abs(self.value):.3f}. There is no test: it needs "
                f"{FEWEST_FOR_DELONG} whole rows in each class and two rankings that differ."
            )
        method = "paired DeLong" if self.p == self.adjusted_p else "paired DeLong with Holm"
        low, high = self.interval
        evidence = (
            f"ROC AUC of {a} minus {b} is {self.value:+.3g} (95% interval {low:.3g} to {high:.3g}; "
            f"{method}, {display.p_value(self.adjusted_p)})."
        )
        if self.is_suspect:
            return f"Check the directions first, since one AUC is well under 0.5: {evidence}"
        if self.adjusted_p < 0.05:
            return f"{a if self.value > 0 else b} ranks better, beyond chance: {evidence}"
        return f"The difference in ranking could be chance: {evidence}"


@dataclass(frozen=True)
class Agreement:
    """Who is right, with each model at its own threshold."""

    both: Amount
    only_a: Amount
    only_b: Amount
    neither: Amount
    mcnemar_p: float
    """Exact, on the rows that only one model gets right."""

    def verdict(self, a: str, b: str) -> str:
        p = self.mcnemar_p
        if math.isnan(p):
            return "The decisions cannot be tested, because the weights are fractions."
        test = f"(exact McNemar, {display.p_value(p)})"
        if p < 0.05:
            better = a if self.only_a > self.only_b else b
            return f"At these thresholds {better} is right more often, beyond chance {test}."
        return f"At these thresholds the difference in errors could be chance {test}."


def agreement(analysis: Analysis, a: int, b: int) -> Agreement:
    weights = analysis.evaluation.weights
    a_right, b_right = analysis.is_right(a), analysis.is_right(b)
    kinds = (a_right & b_right, a_right & ~b_right, ~a_right & b_right, ~(a_right | b_right))
    both, only_a, only_b, neither = (
        int(np.count_nonzero(rows)) if weights is None else weights[rows].sum().item()
        for rows in kinds
    )
    p = math.nan
    if isinstance(only_a, int):
        p = min(1.0, 2 * float(binomial_cdf(min(only_a, only_b), only_a + only_b, 0.5)))
    return Agreement(both, only_a, only_b, neither, p)


def auc_differences(
    evaluation: Evaluation, progress: Progress = silent
) -> dict[tuple[int, int], AucDifference]:
    """For every ordered pair of models."""
    models = range(len(evaluation.rankings))
    pairs = list(combinations(models, 2))
    placements = []
    for model in models if pairs else ():
        progress("Comparing models", model / len(models))
        placements.append(_placements(evaluation, model))
    found = [_difference(evaluation, a, b, placements[a], placements[b]) for a, b in pairs]
    differences = {}
    for (a, b), one, p in zip(pairs, found, holm(np.array([d.p for d in found])), strict=True):
        is_suspect = min(evaluation.rankings[m].roc_auc for m in (a, b)) < CLEARLY_REVERSED
        differences[a, b] = replace(one, adjusted_p=float(p), is_suspect=is_suspect)
        mirrored = one.interval and (-one.interval[1], -one.interval[0])
        differences[b, a] = replace(differences[a, b], value=-one.value, interval=mirrored)
    return differences


def _placements(evaluation: Evaluation, model: int) -> Floats | None:
    """For each row, the share of the other class that it is on the right side of."""
    ranking = evaluation.rankings[model]
    if math.isnan(ranking.roc_auc_variance):
        return None
    order = evaluation.order(model)
    cuts = ranking.sign * evaluation.scores(model)
    placements = np.empty(len(cuts))
    for rows, other in ((order.positives, ranking.negatives), (order.negatives, ranking.positives)):
        below, up_to = map(other.weight_before, other.bracket(cuts[rows]))
        share = (below + up_to) / (2 * other.total)
        placements[rows] = share if other is ranking.negatives else 1 - share
    return placements


def _difference(
    evaluation: Evaluation, a: int, b: int, of_a: Floats | None, of_b: Floats | None
) -> AucDifference:
    ranking = evaluation.rankings[a]
    value = ranking.roc_auc - evaluation.rankings[b].roc_auc
    if of_a is None or of_b is None or min(s.total for s in ranking.sides) < FEWEST_FOR_DELONG:
        return AucDifference(value)
    spread = (of_a - of_b - value) ** 2
    if evaluation.weights is not None:
        spread *= evaluation.weights
    classes = (evaluation.is_positive, ~evaluation.is_positive)
    variance = sum(
        float(spread[rows].sum()) / (side.total - 1) / side.total
        for rows, side in zip(classes, ranking.sides, strict=True)
    )
    if variance < 1e-28:  # zero, but for rounding
        return AucDifference(value)
    error = math.sqrt(variance)
    return AucDifference(value, (value - Z * error, value + Z * error), two_sided_p(value / error))

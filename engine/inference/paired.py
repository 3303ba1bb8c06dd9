"""Whether two models really differ, from what each said of the same rows."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Mask, Weights
from ..metrics.ranking import Ranking
from .distributions import Z, binomial_cdf, two_sided_p
from .intervals import FEWEST_FOR_DELONG, Interval

SIGNIFICANCE = 0.05

Winner = Literal["a", "b"] | None
"""`None` where the difference could be chance, or cannot be tested."""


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

    @property
    def winner(self) -> Winner:
        if self.is_suspect or not self.adjusted_p < SIGNIFICANCE:
            return None
        return "a" if self.value > 0 else "b"


@dataclass(frozen=True)
class Agreement:
    """Who is right, with each model at its own threshold."""

    rows: int
    both: Amount
    only_a: Amount
    only_b: Amount
    neither: Amount
    mcnemar_p: float
    """Exact, on the rows that only one model gets right."""

    @property
    def winner(self) -> Winner:
        if not self.mcnemar_p < SIGNIFICANCE:
            return None
        return "a" if self.only_a > self.only_b else "b"


def mcnemar(a_is_right: Mask, b_is_right: Mask, weights: Weights | None) -> Agreement:
    a, b = a_is_right, b_is_right
    both, only_a, only_b, neither = (
        int(np.count_nonzero(rows)) if weights is None else weights[rows].sum().item()
        for rows in (a & b, a & ~b, ~a & b, ~(a | b))
    )
    p = math.nan
    if isinstance(only_a, int) and len(a):
        p = min(1.0, 2 * float(binomial_cdf(min(only_a, only_b), only_a + only_b, 0.5)))
    return Agreement(len(a), both, only_a, only_b, neither, p)


def placements(ranking: Ranking, is_positive: Mask, scores: Floats, order: Ints) -> Floats | None:
    """For each row, the share of the other class that it is on the right side of.

    `order` lists the rows from the lowest cut to the highest. `None` where there is no AUC.
    """
    if math.isnan(ranking.roc_auc_variance):
        return None
    found, in_order = np.zeros(len(scores)), is_positive[order]
    for rows, other in (
        (order[in_order], ranking.negatives),
        (order[~in_order], ranking.positives),
    ):
        below, up_to = map(other.weight_before, other.bracket(ranking.sign * scores[rows]))
        share = (below + up_to) / (2 * other.total)
        found[rows] = share if other is ranking.negatives else 1 - share
    return found


def paired_delong(
    difference: float, gaps: Floats, is_positive: Mask, weights: Weights | None
) -> AucDifference:
    """`gaps` are one model's placements less the other's, and `difference` that of their AUCs."""
    spread = (gaps - difference) ** 2 if weights is None else (gaps - difference) ** 2 * weights
    variance = 0.0
    for rows in (is_positive, ~is_positive):
        size = int(np.count_nonzero(rows) if weights is None else weights[rows].sum())
        if size < FEWEST_FOR_DELONG:
            return AucDifference(difference)
        variance += float(spread[rows].sum()) / (size - 1) / size
    if variance < 1e-28:  # zero, but for rounding
        return AucDifference(difference)
    error = math.sqrt(variance)
    bounds = difference - Z * error, difference + Z * error
    return AucDifference(difference, bounds, two_sided_p(difference / error))

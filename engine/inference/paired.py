"""Whether two models really differ, from what each said of the same rows."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Mask, Weights, ratio
from ..metrics.ranking import Ranking
from ..metrics.survey import ClusterMoments, Survey
from .areas import FEWEST_FOR_DELONG, roc_auc_interval
from .distributions import Z, binomial_cdf, student_p, student_t, two_sided_p
from .rates import FEWEST_CLUSTERS, Interval, combined, effective_size, is_enough

SIGNIFICANCE = 0.05

Winner = Literal["a", "b"] | None
"""`None` where the difference could be chance, or cannot be tested."""


@dataclass(frozen=True)
class Difference:
    """Model a's figure less model b's. With no interval there is no test."""

    value: float
    interval: Interval | None = None
    p: float = math.nan
    adjusted_p: float = math.nan
    """After allowing for the other tests that were made beside it."""

    @property
    def reported_p(self) -> float:
        return self.p if math.isnan(self.adjusted_p) else self.adjusted_p

    @property
    def winner(self) -> Winner:
        if self.interval is None or not self.adjusted_p < SIGNIFICANCE:
            return None
        return "a" if self.interval[0] > 0 else "b" if self.interval[1] < 0 else None

    def mirrored(self) -> "Difference":
        bounds = self.interval and (-self.interval[1], -self.interval[0])
        return replace(self, value=-self.value, interval=bounds)

    def no_surer_than(self, interval: Interval | None, p: float) -> "Difference":
        """Allowing for a second source of doubt too, such as the folds or a tuned cut."""
        if self.interval is None or interval is None:
            return Difference(self.value)
        low, high = min(self.interval[0], interval[0]), max(self.interval[1], interval[1])
        return Difference(self.value, (max(low, -1), min(high, 1)), max(self.p, p))


class WhoIsRight(NamedTuple):
    both: Amount
    only_a: Amount
    only_b: Amount
    neither: Amount

    def __add__(self, other: "WhoIsRight") -> "WhoIsRight":  # type: ignore[override]
        return WhoIsRight(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    @staticmethod
    def of(codes: Ints, weights: Weights | None) -> "WhoIsRight":
        """`codes` are from `who_is_right_codes`."""
        kind = np.int64 if weights is None else weights.dtype
        return WhoIsRight(*np.bincount(codes, weights, 4).astype(kind).tolist())

    @property
    def net_share(self) -> float:
        """Model a's share of the rows right, less model b's."""
        return float(ratio(self.only_a - self.only_b, sum(self)))

    @property
    def mcnemar_p(self) -> float:
        """Exact, on the rows that only one model gets right. They must be independent."""
        discordant = self.only_a + self.only_b
        return min(1.0, 2 * float(binomial_cdf(min(self.only_a, self.only_b), discordant, 0.5)))


def who_is_right_codes(a_is_right: Mask, b_is_right: Mask) -> Amount:
    """Each row's place in `WhoIsRight`."""
    return 2 * ~a_is_right + ~b_is_right


def rate_difference(counts: WhoIsRight, spread: ClusterMoments | None = None) -> Difference:
    """Of the shares of some rows that each model gets right, by Bonett and Price's interval.

    `spread` is that of the four counts, where the rows are a survey's.
    """
    total = sum(counts)
    if not total:
        return Difference(math.nan)
    only_a, only_b = counts.only_a / total, counts.only_b / total
    value, size, clusters = only_a - only_b, float(total), math.inf
    if spread is not None:
        clusters = spread.kish(np.ones(4))
        if not is_enough(clusters, FEWEST_CLUSTERS):
            return Difference(value)
        variance = spread.variance((np.array([0, 1, -1, 0]) - value) / spread.totals.sum())
        cautious = spread.cautious_count(np.ones(4))
        size = min(
            effective_size(only_a + only_b - value**2, variance, cautious), spread.rows.sum()
        )
    only_a, only_b = ((share * size + 1) / (size + 2) for share in (only_a, only_b))
    error = math.sqrt((only_a + only_b - (only_a - only_b) ** 2) / (size + 2))
    reach = student_t(clusters - 1) * error
    bounds = (
        max(min(only_a - only_b - reach, value), -1),
        min(max(only_a - only_b + reach, value), 1),
    )
    p = counts.mcnemar_p if spread is None else student_p((only_a - only_b) / error, clusters - 1)
    return Difference(value, bounds, p)


@dataclass(frozen=True)
class DeLong:
    """The paired test of two ROC AUCs as other tools give it; in a survey, Obuchowski's."""

    interval: Interval
    p: float


def auc_difference(
    a: Ranking, b: Ranking, gaps: Floats, rows: Survey
) -> tuple[Difference, DeLong | None]:
    """`gaps` are each row's placement under model a less that under model b."""
    value = a.roc_auc - b.roc_auc
    ends = roc_auc_interval(a), roc_auc_interval(b)
    if ends[0] is None or ends[1] is None or not is_enough(min(a.class_sizes), FEWEST_FOR_DELONG):
        return Difference(value), None
    variance = _paired_variance(a, gaps - value, rows)
    if variance < 1e-28:  # zero, but for rounding
        return Difference(value), None
    error = math.sqrt(variance)
    is_survey = a.survey is not None
    p = (
        student_p(value / error, min(a.class_sizes) - 1)
        if is_survey
        else two_sided_p(value / error)
    )
    variances = a.roc_auc_variance, b.roc_auc_variance
    bounds = area_difference(a.roc_auc, ends[0], b.roc_auc, ends[1], *variances, variance)
    return Difference(value, bounds, p), DeLong((value - Z * error, value + Z * error), p)


def _paired_variance(ranking: Ranking, gaps: Floats, rows: Survey) -> float:
    if ranking.survey:
        return sum(rows.variances_of_means(gaps))
    squares = gaps**2 if rows.weights is None else gaps**2 * rows.weights
    return sum(
        float(squares[members].sum()) / (size - 1) / size
        for members, size in zip(
            (rows.is_positive, ~rows.is_positive), ranking.class_sizes, strict=True
        )
    )


def area_difference(
    a: float,
    a_ends: Interval,
    b: float,
    b_ends: Interval,
    a_variance: float,
    b_variance: float,
    variance: float,
) -> Interval:
    """MOVER, from each area's own interval. `variance` is that of their difference."""
    scale = 2 * math.sqrt(a_variance * b_variance)
    correlation = min((a_variance + b_variance - variance) / scale, 1) if scale else 0
    below, above = [a - a_ends[0], b_ends[1] - b], [a_ends[1] - a, b - b_ends[0]]
    low, high = combined(a - b, below, above, -correlation)
    reach = Z * math.sqrt(variance)  # never narrower than the plain interval
    return max(min(low, a - b - reach), -1), min(max(high, a - b + reach), 1)

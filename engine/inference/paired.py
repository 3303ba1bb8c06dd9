"""Paired tests of two models on the same rows: McNemar's for rates, and DeLong's for areas."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from ..base.arrays import Amount, Ints, Mask, Weights, ratio
from ..metrics.survey import ClusterMoments
from .areas import LinearisedArea
from .distributions import Z, sign_test, student_p, student_t, two_sided_p
from .rates import FEWEST_CLUSTERS, Interval, effective_size, is_enough, mover_interval

SIGNIFICANCE = 0.05

Winner = Literal["a", "b"] | None
"""The better model; `None` where the difference is not significant, or cannot be tested."""


@dataclass(frozen=True)
class Difference:
    """Model a's estimate less model b's. With no interval there is no test.

    `interval` and `p` take the test alone. A table shows the adjusted ones, which always agree.
    """

    value: float
    interval: Interval | None = None
    p: float = math.nan
    adjusted_p: float = math.nan
    """The p-value after the correction for multiple comparisons."""

    adjusted_level: float = SIGNIFICANCE
    """The significance level at which that correction stopped."""
    is_of_costs: bool = False
    """Whether the lower is the better, and the difference can be past ±1."""

    def cautious_p(self, level: float) -> float:
        """Return `p`; or that which the interval implies, if only `p` might pass at this level."""
        if self.interval is None or not self.p < SIGNIFICANCE:
            return self.p
        margin = abs(self.value - self.interval[1 if self.value < 0 else 0])
        implied = two_sided_p(Z * self.value / margin) if margin else 0
        return max(self.p, implied) if implied >= level else self.p

    @property
    def adjusted_interval(self) -> Interval | None:
        """The interval at the adjusted level. It leaves out zero only if there is a winner."""
        if self.interval is None:
            return None
        stretch = NormalDist().inv_cdf(1 - self.adjusted_level / 2) / Z
        low, high = (end + (stretch - 1) * (end - self.value) for end in self.interval)
        if not self.winner:
            low, high = min(low, 0), max(high, 0)
        return (low, high) if self.is_of_costs else (max(low, -1), min(high, 1))

    @property
    def winner(self) -> Winner:
        if self.interval is None or not self.adjusted_p < SIGNIFICANCE:
            return None
        if self.interval[0] <= 0 <= self.interval[1]:
            return None
        return "a" if (self.interval[0] > 0) != self.is_of_costs else "b"

    def negated(self) -> "Difference":
        """Return model b's estimate less model a's."""
        bounds = self.interval and (-self.interval[1], -self.interval[0])
        return replace(self, value=-self.value, interval=bounds)

    def widened_to(self, interval: Interval | None, p: float) -> "Difference":
        """Widen to another interval and p-value, such as those over folds or with retuned cuts."""
        if self.interval is None or interval is None:
            return Difference(self.value)
        low, high = min(self.interval[0], interval[0]), max(self.interval[1], interval[1])
        return Difference(self.value, (max(low, -1), min(high, 1)), max(self.p, p))


class PairedOutcomes(NamedTuple):
    """McNemar's table: the weight of the rows that both models, one or neither get right."""

    both: Amount
    only_a: Amount
    only_b: Amount
    neither: Amount

    def __add__(self, other: "PairedOutcomes") -> "PairedOutcomes":  # type: ignore[override]
        return PairedOutcomes(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    @staticmethod
    def of(codes: Ints, weights: Weights | None) -> "PairedOutcomes":
        """Count the codes from `paired_outcome_codes`."""
        kind = np.int64 if weights is None else weights.dtype
        return PairedOutcomes(*np.bincount(codes, weights, 4).astype(kind).tolist())

    @property
    def net_share(self) -> float:
        """Model a's share of the rows right, less model b's."""
        return float(ratio(self.only_a - self.only_b, sum(self)))

    @property
    def mcnemar_p(self) -> float:
        """The p-value of McNemar's exact test, which needs independent rows."""
        if abs(self.only_a - self.only_b) <= 1:
            return 1.0
        return 2 * sign_test(min(self.only_a, self.only_b), self.only_a + self.only_b)


def paired_outcome_codes(a_is_right: Mask, b_is_right: Mask) -> Amount:
    """Return each row's index among the fields of `PairedOutcomes`."""
    return 2 * ~a_is_right + ~b_is_right


def rate_difference(counts: PairedOutcomes, moments: ClusterMoments | None = None) -> Difference:
    """Test the difference in paired proportions correct, with Bonett and Price's interval.

    The test is McNemar's. For a survey, pass the moments of the four counts: the test is then
    Student's t at the effective sample size.
    """
    total = sum(counts)
    if not total:
        return Difference(math.nan)
    only_a, only_b = counts.only_a / total, counts.only_b / total
    value, size, clusters = only_a - only_b, float(total), math.inf
    if moments is not None:
        clusters = moments.kish_size(np.ones(4))
        if not is_enough(clusters, FEWEST_CLUSTERS):
            return Difference(value)
        variance = moments.variance((np.array([0, 1, -1, 0]) - value) / moments.totals.sum())
        units = moments.conservative_size(np.ones(4))
        size = min(effective_size(only_a + only_b - value**2, variance, units), moments.rows.sum())
    only_a, only_b = ((share * size + 1) / (size + 2) for share in (only_a, only_b))
    standard_error = math.sqrt((only_a + only_b - (only_a - only_b) ** 2) / (size + 2))
    centre, half_width = only_a - only_b, student_t(clusters - 1) * standard_error
    bounds = max(min(centre - half_width, value), -1), min(max(centre + half_width, value), 1)
    p = counts.mcnemar_p if moments is None else student_p(centre / standard_error, clusters - 1)
    return Difference(value, bounds, p)


@dataclass(frozen=True)
class DeLong:
    """The paired test of two ROC AUCs as other tools give it; in a survey, Obuchowski's."""

    interval: Interval
    p: float


def compare_areas(a: LinearisedArea, b: LinearisedArea) -> tuple[Difference, DeLong | None]:
    """Compare two areas by their influence values, with a MOVER interval and with a plain one."""
    value = a.value - b.value
    if a.interval is None or b.interval is None:
        return Difference(value), None
    lines = a.influence, b.influence, a.influence - b.influence
    variances = [float(line @ line) for line in lines]
    if variances[2] < 1e-28:  # zero, but for rounding
        return Difference(value), None
    standard_error = math.sqrt(variances[2])
    p = student_p(value / standard_error, a.degrees_of_freedom)
    bounds = area_difference(a.value, a.interval, b.value, b.interval, *variances)
    delong = DeLong((value - Z * standard_error, value + Z * standard_error), p)
    return Difference(value, bounds, p), delong


def area_difference(
    a: float,
    a_interval: Interval,
    b: float,
    b_interval: Interval,
    a_variance: float,
    b_variance: float,
    variance: float,
) -> Interval:
    """Return the MOVER interval of `a - b` from each area's own. `variance` is that of `a - b`."""
    scale = 2 * math.sqrt(a_variance * b_variance)
    correlation = min((a_variance + b_variance - variance) / scale, 1) if scale else 0
    below, above = [a - a_interval[0], b_interval[1] - b], [a_interval[1] - a, b - b_interval[0]]
    low, high = mover_interval(a - b, below, above, -correlation)
    half_width = Z * math.sqrt(variance)  # never narrower than the plain interval
    return max(min(low, a - b - half_width), -1), min(max(high, a - b + half_width), 1)

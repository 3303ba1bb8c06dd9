"""Which rows a model gets wrong, and whether any set of them holds more than its share.

A search tries thousands of slices, so its p-values must hold far out in the tail, where an
effective sample size does not. With weights or clusters a slice therefore has to pass several
tests, each sound where another is weak, and its p is the largest of theirs.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights, count_codes
from .distributions import sign_test, student_p, two_sided_p
from .rates import FEWEST_CLUSTERS, is_enough
from .slices import excess_in_classes

_ALPHA_SHARE_PER_CLASS = 1 / 6
"""Each class's share of the family-wise error rate. The rest is for all errors together."""
_MAX_STRATA = 10
_MAX_POINTS = 64
"""The number of bins in which a distribution over more clusters is summarised."""


@dataclass(frozen=True, eq=False)
class Errors:
    """Which rows are misclassified. Every array has an element for each row, and no weight is 0."""

    is_wrong: Mask
    classes: Ints
    """The true class, to stratify by: a slice is not blamed for holding more of a harder class."""
    weights: Weights | None = None
    clusters: Ints | None = None
    is_fixed: Mask | None = None
    """Against a baseline, the rows that only it gets wrong."""

    def on(self, members: Mask) -> "Errors":
        arrays = self.is_wrong, self.classes, self.weights, self.clusters, self.is_fixed
        return Errors(*(array if array is None else array.compress(members) for array in arrays))  # type: ignore[arg-type]

    def against(self, was_wrong: Mask) -> "Errors":
        """Return the regressions: the errors that a baseline did not make."""
        is_wrong = self.is_wrong
        return replace(self, is_wrong=is_wrong & ~was_wrong, is_fixed=was_wrong & ~is_wrong)

    @cached_property
    def counts(self) -> Weights | None:
        """The frequency weights; `None` if each row is one case."""
        is_counted = self.weights is not None and self.weights.dtype.kind == "i"
        return self.weights if is_counted else None

    @cached_property
    def strata(self) -> Ints:
        """Each row's stratum: its class, pooled with those about as hard if there are very many."""
        classes = self.classes.astype(np.int32)
        length = 2 * int(classes.max(initial=0)) + 2
        tally = count_codes(2 * classes + self.is_wrong, length).reshape(-1, 2)
        sizes = tally.sum(1)
        present = np.flatnonzero(sizes)
        rates = tally[present, 1] / sizes[present]
        stratum_of_class = np.zeros(len(sizes), np.uint8)
        count = min(len(present), _MAX_STRATA)
        by_difficulty = present[rates.argsort(kind="stable")]
        stratum_of_class[by_difficulty] = np.arange(len(present)) * count // len(present)
        return stratum_of_class[classes]

    @cached_property
    def cells(self) -> Ints:
        """Each row's cell: twice its stratum, plus one if it is wrong."""
        return (2 * self.strata + self.is_wrong).astype(np.uint8)

    @cached_property
    def totals(self) -> Floats:
        """The cases in each of the `cells`."""
        return count_codes(self.cells, 2 * int(self.strata.max()) + 2, self.counts)

    def evidence(self, tallies: Floats) -> Floats:
        """Return about the log likelihood ratio (half a G statistic) of each slice's cases by cell.

        It is 0 for a slice with no more errors than expected.
        """
        cases, errors = self.totals[::2] + self.totals[1::2], self.totals[1::2]
        rates, all_cases, all_errors = errors / cases, cases.sum(), errors.sum()
        sizes = tallies[:, ::2] + tallies[:, 1::2]
        size, observed_errors, expected = sizes.sum(1), tallies[:, 1::2].sum(1), sizes @ rates
        variance = (sizes * (1 - sizes / cases)) @ (rates * (1 - rates))
        evidence = np.zeros(len(tallies))
        worse = np.flatnonzero((observed_errors > expected) & (variance > 1e-9))

        def two_by_two(wrong: Floats) -> Floats:
            right = size[worse] - wrong
            return np.array([wrong, right, all_errors - wrong, all_cases - all_errors - right])

        observed, null = two_by_two(observed_errors[worse]), two_by_two(expected[worse]).clip(1e-9)
        log_ratio = (observed * np.log(observed.clip(1e-9) / null)).sum(0)
        # That table pools the classes, and so takes the count for more variable than it is.
        evidence[worse] = log_ratio / (1 / null).sum(0) / variance[worse]
        return evidence

    def tally(self, members: Mask) -> Floats:
        """Return the cases of those rows in each of the `cells`."""
        counts = None if self.counts is None else self.counts[members]
        return count_codes(self.cells[members], len(self.totals), counts)

    def exact_p(self, tally: Floats, totals: Floats | None = None) -> float:
        """Return the stratified exact p-value of a slice's cases by cell, taken as independent."""
        tables = np.rint([tally, self.totals if totals is None else totals])
        inside, whole = tables.astype(int).reshape(2, -1, 2).tolist()
        strata = [
            (wrong, right + wrong, all_wrong, all_right + all_wrong)
            for (right, wrong), (all_right, all_wrong) in zip(inside, whole, strict=True)
            if right + wrong
        ]
        return excess_in_classes(strata)[0]

    @property
    def is_survey(self) -> bool:
        return self.clusters is not None or self.weights is not self.counts

    def survey_p(self, members: Mask) -> float:
        """Return the one-sided p-value of those rows' excess errors, given weights and clusters."""
        shares, strata = self._shares, self.strata
        inside = _sums(strata, shares * members) / self._stratum_weights
        contrast = members - inside[strata]
        influence = contrast * self._residuals
        excess = float(influence.sum())
        if excess <= 1e-12:
            return 1.0
        p = 0.0
        if self.weights is not self.counts:
            # Squares about the overall rate, so that a few heavy errors cannot seem sure.
            p = two_sided_p(excess / math.sqrt(np.square(influence).sum())) / 2
        if self.clusters is not None:
            loadings = _sums(self._units, contrast * shares)
            p = max(p, self._robust_p(contrast, influence), self._chernoff_p(loadings, excess))
        return p

    def regression_p(self, members: Mask) -> float:
        """Return the one-sided p-value of more of those rows being broken than fixed.

        The test is McNemar's. With weights or clusters it is Hoeffding's bound on giving each
        unit's net loss a random sign.
        """
        assert self.is_fixed is not None
        cases = members * (1 if self.weights is None else self.weights)
        broken, fixed = cases * self.is_wrong, cases * self.is_fixed
        if broken.sum() <= fixed.sum():
            return 1.0
        if not self.is_survey:
            return sign_test(int(fixed.sum()), int(broken.sum() + fixed.sum()))
        losses = (broken - fixed) / cases.max()
        losses = losses if self.clusters is None else _sums(self._units, losses)
        return math.exp(-(losses.sum() ** 2) / (2 * losses @ losses))

    def expected_rate(self, members: Mask) -> float:
        """Return the error rate of those rows, were each class as hard there as it is overall."""
        return float(np.average(self._rates[self.strata[members]], weights=self._shares[members]))

    def _robust_p(self, contrast: Floats, influence: Floats) -> float:
        """Return the p-value of a cluster-robust t-test of the excess, corrected for leverage."""
        rates = self._rates[self.strata]
        leverage = _sums(self._units, contrast**2 * self._shares * rates * (1 - rates))
        if not leverage.any():
            return 1.0
        leverage /= leverage.sum()
        clusters = 1 / np.square(leverage).sum()
        if not is_enough(clusters, FEWEST_CLUSTERS):
            return 1.0
        by_cluster = _sums(self._units, influence)
        excess = by_cluster.sum()
        variance = (np.square(by_cluster - excess * leverage) / (1 - leverage)).sum()
        return student_p(excess / math.sqrt(variance), clusters - 1) / 2 if variance else 0.0

    def _chernoff_p(self, loadings: Floats, excess: float) -> float:
        """Return Chernoff's bound on the excess, were each cluster's effect drawn from them all.

        A few clusters that all fail agree with each other, which Student's t takes for certainty.
        """
        effects, probabilities = self._cluster_effects
        loadings, repeats = _binned(loadings, np.ones(len(loadings)))
        steps = np.outer(loadings, effects)
        variance = float(repeats @ steps**2 @ probabilities)
        if variance < 1e-12 * excess**2:
            return 0.0
        tilts = excess / variance * np.geomspace(1e-3, 30, 60)
        exponents = tilts[:, None, None] * steps
        peaks = exponents.max(2)
        cumulants = peaks + np.log(np.exp(exponents - peaks[..., None]) @ probabilities)
        return math.exp(min(0.0, (cumulants @ repeats - tilts * excess).min()))

    @cached_property
    def _shares(self) -> Floats:
        if self.weights is None:
            return np.ones(len(self.is_wrong))
        return np.asarray(self.weights / self.weights.max(), float)

    @cached_property
    def _stratum_weights(self) -> Floats:
        return _sums(self.strata, self._shares)

    @cached_property
    def _rates(self) -> Floats:
        return _sums(self.strata, self._shares * self.is_wrong) / self._stratum_weights

    @cached_property
    def _residuals(self) -> Floats:
        return self._shares * (self.is_wrong - self._rates[self.strata])

    @cached_property
    def _units(self) -> Ints:
        """Each row's cluster, numbered from 0 with none left empty."""
        assert self.clusters is not None
        return np.asarray((np.bincount(self.clusters) > 0).cumsum()[self.clusters] - 1)

    @cached_property
    def _cluster_effects(self) -> tuple[Floats, Floats]:
        """The distribution of the clusters' excess error rates: its values and their weights."""
        sizes = _sums(self._units, self._shares)
        excesses = _sums(self._units, self._residuals) / sizes.clip(1e-300)
        return _binned(excesses, sizes / sizes.sum())


@dataclass(frozen=True, eq=False)
class ErrorScope:
    """The errors that a slice is tested for: all of them, or those of one true class."""

    errors: Errors
    """The errors among the scope's rows."""
    cells: slice
    """The scope's cells, among those of all rows."""
    share: float
    """Its share of the family-wise error rate."""
    true_class: int | None = None
    in_class: Mask | None = None
    """Whether each row is of that class."""

    def restrict(self, members: Mask) -> Mask:
        """Restrict a mask over all rows to the scope's rows."""
        return members if self.in_class is None else members[self.in_class]

    def holds_apart(self, tally: Floats, apart: Floats, all_apart: Floats, level: float) -> bool:
        """Return whether a slice is still significant without the slices that fail the other class.

        A group whose scores are all too low has few false alarms, beside which every other group
        would seem to have too many. `apart` and `all_apart` are the cases by cell that are left,
        in the slice and overall. Where too few are left to tell, the slice stands.
        """
        tally, apart, all_apart = (cases[self.cells] for cases in (tally, apart, all_apart))
        can_tell = tally.sum() <= 2 * apart.sum() <= all_apart.sum()
        return not can_tell or self.errors.exact_p(apart, all_apart) < level


def error_scopes(errors: Errors, by_class: bool) -> list[ErrorScope]:
    """Return the scope of all errors and, if `by_class`, of classes 0 and 1.

    A class that is all right or all wrong has none, nor has the only class.
    """
    classes = []
    for true_class in (0, 1) if by_class and len(errors.totals) == 4 else ():
        in_class = errors.classes == true_class
        first = 2 * int(errors.strata[in_class.argmax()])
        cells, share = slice(first, first + 2), _ALPHA_SHARE_PER_CLASS
        if errors.totals[cells].all():
            classes.append(ErrorScope(errors.on(in_class), cells, share, true_class, in_class))
    return [ErrorScope(errors, slice(None), 1 - _ALPHA_SHARE_PER_CLASS * len(classes)), *classes]


def _sums(groups: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(groups, values), float)


def _binned(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return the mean value and the total weight in each of some equally wide bins."""
    if len(values) <= _MAX_POINTS:
        return values, weights
    bins = ((values - values.min()) / (np.ptp(values) or 1) * (_MAX_POINTS - 1)).astype(np.intp)
    totals = _sums(bins, weights)
    return _sums(bins, weights * values)[totals > 0] / totals[totals > 0], totals[totals > 0]

"""Which rows a model gets wrong, and whether any set of them holds more than its share.

A search tries thousands of slices, so its p-values must hold far out in the tail, where an
effective sample size does not. With weights or clusters a slice therefore has to pass several
tests, each sound where another is weak, and its p is the largest of theirs.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights
from .distributions import student_p, two_sided_p
from .rates import FEWEST_CLUSTERS, is_enough
from .slices import excess_in_classes

_MOST_STRATA = 10
_MOST_POINTS = 64
"""A distribution over more clusters than this is summed up by so many points."""


@dataclass(frozen=True, eq=False)
class Errors:
    """Every array has an element for each row. No weight is 0."""

    is_wrong: Mask
    classes: Ints
    """The true one. A slice is not blamed for holding more of a harder class."""
    weights: Weights | None = None
    clusters: Ints | None = None

    def on(self, members: Mask) -> "Errors":
        weights = None if self.weights is None else self.weights[members]
        clusters = None if self.clusters is None else self.clusters[members]
        return Errors(self.is_wrong[members], self.classes[members], weights, clusters)

    @cached_property
    def counts(self) -> Weights | None:
        """How many cases each row holds; `None` for one."""
        is_counted = self.weights is not None and self.weights.dtype.kind == "i"
        return self.weights if is_counted else None

    @cached_property
    def strata(self) -> Ints:
        """The classes, numbered from 0. Of very many, those that are about as hard share one."""
        classes = self.classes.astype(np.intp)
        sizes = np.bincount(classes)
        present = np.flatnonzero(sizes)
        rates = np.bincount(classes, self.is_wrong)[present] / sizes[present]
        places = np.zeros(len(sizes), np.intp)
        count = min(len(present), _MOST_STRATA)
        places[present[rates.argsort(kind="stable")]] = (
            np.arange(len(present)) * count // len(present)
        )
        return places[classes]

    @cached_property
    def cells(self) -> Ints:
        """Twice the stratum, and one more for a row that is wrong."""
        return (2 * self.strata + self.is_wrong).astype(np.uint8)

    @cached_property
    def totals(self) -> Floats:
        """The cases in each of the `cells`."""
        return np.bincount(self.cells, self.counts, 2 * int(self.strata.max()) + 2).astype(float)

    def evidence(self, tallies: Floats) -> Floats:
        """For ranking slices, each a row of cases by cell: about the log of a likelihood ratio.

        It is 0 for a slice with no more errors than expected.
        """
        cases, errors = self.totals[::2] + self.totals[1::2], self.totals[1::2]
        rates, everyone, all_errors = errors / cases, cases.sum(), errors.sum()
        sizes = tallies[:, ::2] + tallies[:, 1::2]
        size, seen, expected = sizes.sum(1), tallies[:, 1::2].sum(1), sizes @ rates
        variance = (sizes * (1 - sizes / cases)) @ (rates * (1 - rates))
        found = np.zeros(len(tallies))
        at = np.flatnonzero((seen > expected) & (variance > 1e-9))

        def two_by_two(wrong: Floats) -> Floats:
            right = size[at] - wrong
            return np.array([wrong, right, all_errors - wrong, everyone - all_errors - right])

        observed, null = two_by_two(seen[at]), two_by_two(expected[at]).clip(1e-9)
        ratio = (observed * np.log(observed.clip(1e-9) / null)).sum(0)
        # That table pools the classes, and so takes the count for more variable than it is.
        found[at] = ratio / (1 / null).sum(0) / variance[at]
        return found

    def exact_p(self, tally: Floats) -> float:
        """Of a slice with so many cases in each cell, if they were independent and alike."""
        own, whole = (np.rint(one).astype(int).reshape(-1, 2) for one in (tally, self.totals))
        draws = [
            (wrong, right + wrong, all_wrong, all_right + all_wrong)
            for (right, wrong), (all_right, all_wrong) in zip(
                own.tolist(), whole.tolist(), strict=True
            )
            if right + wrong
        ]
        return excess_in_classes(draws)[0]

    @property
    def is_survey(self) -> bool:
        return self.clusters is not None or self.weights is not self.counts

    def survey_p(self, members: Mask) -> float:
        """What weights and clusters leave of the evidence against those rows."""
        shares, strata = self._shares, self.strata
        inside = _sums(strata, shares * members) / self._stratum_weights
        contrast = members - inside[strata]
        pulls = contrast * self._residuals
        excess = float(pulls.sum())
        if excess <= 1e-12:
            return 1.0
        p = 0.0
        if self.weights is not self.counts:
            # Squares about the overall rate, so that a few heavy errors cannot seem sure.
            p = two_sided_p(excess / math.sqrt(np.square(pulls).sum())) / 2
        if self.clusters is not None:
            loads = _sums(self._units, contrast * shares)
            p = max(p, self._robust_p(contrast, pulls), self._redrawn_p(loads, excess))
        return p

    def expected_rate(self, members: Mask) -> float:
        """The error rate of those rows, were each class as hard there as it is overall."""
        return float(np.average(self._rates[self.strata[members]], weights=self._shares[members]))

    def _robust_p(self, contrast: Floats, pulls: Floats) -> float:
        """Student's t on how the excess varies among the clusters, allowing for their leverage."""
        rates = self._rates[self.strata]
        leverage = _sums(self._units, contrast**2 * self._shares * rates * (1 - rates))
        if not leverage.any():
            return 1.0
        leverage /= leverage.sum()
        clusters = 1 / np.square(leverage).sum()
        if not is_enough(clusters, FEWEST_CLUSTERS):
            return 1.0
        by_cluster = _sums(self._units, pulls)
        excess = by_cluster.sum()
        variance = (np.square(by_cluster - excess * leverage) / (1 - leverage)).sum()
        return student_p(excess / math.sqrt(variance), clusters - 1) / 2 if variance else 0.0

    def _redrawn_p(self, loads: Floats, excess: float) -> float:
        """Chernoff's bound on the excess, were each cluster as hard as one drawn from them all.

        A few clusters that all fail agree with each other, which Student's t takes for certainty.
        """
        hardness, chances = self._hardness
        loads, repeats = _summed_up(loads, np.ones(len(loads)))
        steps = np.outer(loads, hardness)
        variance = float(repeats @ steps**2 @ chances)
        if variance < 1e-12 * excess**2:
            return 0.0
        tilts = excess / variance * np.geomspace(1e-3, 30, 60)
        exponents = tilts[:, None, None] * steps
        peaks = exponents.max(2)
        cumulants = peaks + np.log(np.exp(exponents - peaks[..., None]) @ chances)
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
        """The clusters, numbered from 0 with none left empty."""
        assert self.clusters is not None
        return np.asarray((np.bincount(self.clusters) > 0).cumsum()[self.clusters] - 1)

    @cached_property
    def _hardness(self) -> tuple[Floats, Floats]:
        """By how much clusters' error rates exceed the expected, and the weight that each has."""
        sizes = _sums(self._units, self._shares)
        excesses = _sums(self._units, self._residuals) / sizes.clip(1e-300)
        return _summed_up(excesses, sizes / sizes.sum())


@dataclass(frozen=True, eq=False)
class Scope:
    """The errors that a slice is tested for: all of them, or those of one true class."""

    errors: Errors
    """Of its own rows."""
    cells: slice
    """Its own, among the cells of all rows."""
    true_class: int | None = None
    holds: Mask | None = None
    """Whether each row is of that class."""

    def among(self, members: Mask) -> Mask:
        """With an element for each of its own rows."""
        return members if self.holds is None else members[self.holds]


def class_scopes(errors: Errors) -> list[Scope]:
    """For classes 0 and 1, less any in which no slice can differ, being all right or all wrong."""
    if len(errors.totals) != 4:  # with one class, its errors are all the errors
        return []
    scopes = []
    for true_class in (0, 1):
        holds = errors.classes == true_class
        first = 2 * int(errors.strata[holds.argmax()])
        cells = slice(first, first + 2)
        if errors.totals[cells].all():
            scopes.append(Scope(errors.on(holds), cells, true_class, holds))
    return scopes


def _sums(groups: Ints, values: Floats) -> Floats:
    return np.asarray(np.bincount(groups, values), float)


def _summed_up(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean value and the total weight in each of some equally wide bins."""
    if len(values) <= _MOST_POINTS:
        return values, weights
    bins = ((values - values.min()) / (np.ptp(values) or 1) * (_MOST_POINTS - 1)).astype(np.intp)
    totals = _sums(bins, weights)
    return _sums(bins, weights * values)[totals > 0] / totals[totals > 0], totals[totals > 0]

"""What chance alone would make of a model whose probabilities are exactly right."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.calibration import BINS, Calibration
from ..metrics.cases import Cases
from ..metrics.isotonic import ReliabilityCurve, pooled
from .resampling import TAILS

BAND_DRAWS = 400
_CELLS = 200


@dataclass(frozen=True)
class Noise:
    """How much the outcomes of this sample would vary."""

    of_positive: float
    of_negative: float
    """The mean share of one case in each class."""
    design_effect: float
    """How many times clusters and uneven weights raise a variance, among like probabilities."""

    @staticmethod
    def of(cases: Cases, is_survey: bool) -> "Noise":
        shares = np.bincount(cases.is_positive, cases.shares, 2)
        counts = np.bincount(cases.is_positive, cases.counts * (cases.shares > 0), 2)
        negative, positive = np.where(counts > 0, ratio(shares, counts), 1 / counts.sum()).tolist()
        effect = _design_effect(cases, positive, negative) if is_survey else 1.0
        return Noise(positive, negative, effect)

    def variance(self, shares: Amount, chances: Amount) -> Amount:
        """Of the positives' excess, among such a share of the cases with such a chance."""
        of_case = self.of_positive * (1 - chances) + self.of_negative * chances
        return self.design_effect * shares * np.maximum(chances * (1 - chances), 0) * of_case

    def expected_error(self, bins: Calibration) -> float:
        """The ECE to expect."""
        return float(np.sqrt(2 / math.pi * self.variance(bins.shares, bins.predicted)).sum())

    def overfit(self, curve: ReliabilityCurve) -> float:
        """About how much of the Brier score the isotonic fit removes by following noise."""
        return float((self.variance(curve.shares, curve.observed) / curve.shares).sum())


def _design_effect(cases: Cases, of_positive: float, of_negative: float) -> float:
    bins = np.minimum(cases.probabilities * BINS, BINS - 1).astype(np.int8)
    totals = np.bincount(bins, cases.shares)
    rates = np.bincount(bins, cases.shares * cases.is_positive) / np.where(totals > 0, totals, 1)
    gaps = cases.is_positive - rates[bins]
    plain = cases.mean(gaps**2 * np.where(cases.is_positive, of_positive, of_negative))
    pulls = cases.shares * gaps
    if cases.clusters is None:
        actual = float((pulls**2).sum())
    else:
        in_bins = (np.flatnonzero(bins == at) for at in range(len(totals)))
        actual = sum((np.bincount(cases.clusters[at], pulls[at]) ** 2).sum() for at in in_bins)
    return max(1.0, actual / plain) if plain else 1.0


@dataclass(frozen=True, eq=False)
class Band:
    """At each of the ascending probabilities, where the curve would lie in 95% of samples."""

    probabilities: Floats
    lows: Floats
    highs: Floats


def consistency_band(cases: Cases, noise: Noise, progress: Progress = silent) -> Band:
    """Outcomes are drawn anew from the probabilities, and the curve is fitted to each draw."""
    chances, shares = _cells(cases)
    # A class that weighs more is met more rarely among the rows.
    positives = shares * chances / noise.of_positive
    sizes = positives + shares * (1 - chances) / noise.of_negative
    random = np.random.default_rng(0)
    fits = np.empty((BAND_DRAWS, len(chances)))
    for draw in range(BAND_DRAWS):
        if not draw % 50:
            progress(_("Resampling"), draw / BAND_DRAWS)
        tries = np.diff(np.floor(np.append(0, sizes.cumsum()) + random.random())).astype(np.int64)
        hits = random.binomial(tries, np.minimum(positives / sizes, 1))
        hit_shares = np.append(0, hits.cumsum()) * noise.of_positive
        totals = hit_shares + np.append(0, (tries - hits).cumsum()) * noise.of_negative
        edges = pooled(hit_shares, totals)
        rates = np.diff(hit_shares[edges]) / np.diff(totals[edges])
        edges[0] = 0  # a cell that drew no case goes with its neighbour
        fits[draw] = rates.repeat(np.diff(edges))
    gaps = np.quantile(fits, TAILS, axis=0) - chances
    lows, highs = np.clip(chances + math.sqrt(noise.design_effect) * gaps, 0, 1)
    return Band(chances, np.minimum(lows, chances), np.maximum(highs, chances))


def _cells(cases: Cases) -> tuple[Floats, Floats]:
    """The mean probability and the share of each of a few hundred narrow stretches."""
    order = cases.probabilities.argsort()
    probabilities, shares = cases.probabilities[order], cases.shares[order]
    even = np.linspace(0, 1, _CELLS + 1)
    by_rank = probabilities[np.minimum(shares.cumsum().searchsorted(even), len(order) - 1)]
    cells = np.union1d(even, by_rank).searchsorted(probabilities)
    totals, sums = np.bincount(cells, shares), np.bincount(cells, shares * probabilities)
    return np.clip(sums[totals > 0] / totals[totals > 0], 0, 1), np.asarray(
        totals[totals > 0], float
    )

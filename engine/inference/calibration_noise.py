"""The sampling noise in the calibration of a model whose probabilities are exactly right."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.calibration import BINS, CalibrationBins
from ..metrics.cases import Cases
from ..metrics.isotonic import ReliabilityCurve, pool_adjacent_violators
from .resampling import TAILS

BAND_DRAWS = 400
_FINE_BINS = 200


@dataclass(frozen=True)
class SamplingNoise:
    """How much the outcomes of this sample would vary."""

    positive_weight: float
    negative_weight: float
    """The mean share of one case in each class."""
    design_effect: float
    """The factor by which clusters and uneven weights raise a variance, within bins."""

    @staticmethod
    def of(cases: Cases, is_survey: bool) -> "SamplingNoise":
        shares = np.bincount(cases.is_positive, cases.shares, 2)
        counts = np.bincount(cases.is_positive, cases.counts * (cases.shares > 0), 2)
        negative, positive = np.where(counts > 0, ratio(shares, counts), 1 / counts.sum()).tolist()
        effect = _design_effect(cases, positive, negative) if is_survey else 1.0
        return SamplingNoise(positive, negative, effect)

    def variance(self, shares: Amount, rates: Amount) -> Amount:
        """Return the variance of observed less expected positives, in bins with these rates."""
        case_weight = self.positive_weight * (1 - rates) + self.negative_weight * rates
        return self.design_effect * shares * np.maximum(rates * (1 - rates), 0) * case_weight

    def expected_error(self, bins: CalibrationBins) -> float:
        """Return the ECE that a perfectly calibrated model would show in these bins."""
        return float(np.sqrt(2 / math.pi * self.variance(bins.shares, bins.predicted)).sum())

    def overfit(self, curve: ReliabilityCurve) -> float:
        """Estimate how much of the Brier score the isotonic fit removes by following noise."""
        return float((self.variance(curve.shares, curve.observed) / curve.shares).sum())


def _design_effect(cases: Cases, positive_weight: float, negative_weight: float) -> float:
    """Return the design effect: the variance of the residuals over that of independent rows."""
    bins = np.minimum(cases.probabilities * BINS, BINS - 1).astype(np.int8)
    totals = np.bincount(bins, cases.shares)
    rates = np.bincount(bins, cases.shares * cases.is_positive) / np.where(totals > 0, totals, 1)
    residuals = cases.is_positive - rates[bins]
    case_weights = np.where(cases.is_positive, positive_weight, negative_weight)
    independent = cases.mean(residuals**2 * case_weights)
    influence = cases.shares * residuals
    if cases.clusters is None:
        actual = float((influence**2).sum())
    else:
        in_bins = (np.flatnonzero(bins == index) for index in range(len(totals)))
        by_cluster = (np.bincount(cases.clusters[rows], influence[rows]) for rows in in_bins)
        actual = sum((sums**2).sum() for sums in by_cluster)
    return max(1.0, actual / independent) if independent else 1.0


@dataclass(frozen=True, eq=False)
class ConsistencyBand:
    """The range that holds a calibrated model's curve in 95% of samples, at each probability."""

    probabilities: Floats
    lows: Floats
    highs: Floats


def consistency_band(
    cases: Cases, noise: SamplingNoise, progress: Progress = silent
) -> ConsistencyBand:
    """Compute the band by consistency resampling: redraw the outcomes, and refit the curve."""
    probabilities, shares = _fine_bins(cases)
    # A class that weighs more is met more rarely among the rows.
    positives = shares * probabilities / noise.positive_weight
    sizes = positives + shares * (1 - probabilities) / noise.negative_weight
    # The draws turn on which side of a half a chance falls, and rounding must not decide that.
    chances = np.minimum(positives / sizes, 1).round(12)
    rng = np.random.default_rng(0)
    fits = np.empty((BAND_DRAWS, len(probabilities)))
    for draw in range(BAND_DRAWS):
        if not draw % 50:
            progress(_("Resampling"), draw / BAND_DRAWS)
        trials = np.diff(np.floor(np.append(0, sizes.cumsum()) + rng.random())).astype(np.int64)
        successes = rng.binomial(trials, chances)
        positive_shares = np.append(0, successes.cumsum()) * noise.positive_weight
        negative_shares = np.append(0, (trials - successes).cumsum()) * noise.negative_weight
        totals = positive_shares + negative_shares
        edges = pool_adjacent_violators(positive_shares, totals)
        rates = np.diff(positive_shares[edges]) / np.diff(totals[edges])
        edges[0] = 0  # a cell that drew no case goes with its neighbour
        fits[draw] = rates.repeat(np.diff(edges))
    deviations = np.quantile(fits, TAILS, axis=0) - probabilities
    lows, highs = np.clip(probabilities + math.sqrt(noise.design_effect) * deviations, 0, 1)
    return ConsistencyBand(
        probabilities, np.minimum(lows, probabilities), np.maximum(highs, probabilities)
    )


def _fine_bins(cases: Cases) -> tuple[Floats, Floats]:
    """Return the mean probability and the share of each of a few hundred narrow bins."""
    order = cases.probabilities.argsort()
    probabilities, shares = cases.probabilities[order], cases.shares[order]
    even = np.linspace(0, 1, _FINE_BINS + 1)
    by_rank = probabilities[np.minimum(shares.cumsum().searchsorted(even - 1e-10), len(order) - 1)]
    cells = np.union1d(even, by_rank).searchsorted(probabilities)
    totals, sums = np.bincount(cells, shares), np.bincount(cells, shares * probabilities)
    is_used = totals > 0
    return np.clip(sums[is_used] / totals[is_used], 0, 1), np.asarray(totals[is_used], float)

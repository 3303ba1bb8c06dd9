"""Calibration metrics with their confidence intervals."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from ..base.arrays import Floats, ratio
from ..base.cores import both
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.calibration import (
    CalibrationBins,
    calibration,
    logarithmic_loss,
    mean_loss,
    squared_loss,
)
from ..metrics.calibration_line import LogisticFit, fit_line
from ..metrics.cases import Cases
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.isotonic import ReliabilityCurve, reliability_curve
from ..metrics.ranking import Ranking
from .calibration_noise import ConsistencyBand, SamplingNoise, consistency_band
from .distributions import student_t
from .folds import widened
from .rates import Interval, is_enough

FEWEST_CASES = 15
"""The fewest cases in each class for intervals; in a survey, by Kish's effective sample size."""
LEAST_OVERLAP = 3
"""The least sum of r (1 − r) over the cases, r being the curve: about a best cut's errors."""
_TINY = 1e-100
_LIMITS = {
    "log_loss": (0.0, math.inf),
    **dict.fromkeys(("brier", "miscalibration"), (0.0, 1.0)),
    **dict.fromkeys(("discrimination", "uncertainty"), (0.0, 0.25)),
}

Lines = dict[str, LogisticFit | None]


class Withheld(Enum):
    """Why there are no intervals."""

    FEW_CASES = auto()
    FEW_CLUSTERS = auto()
    LITTLE_OVERLAP = auto()


@dataclass(frozen=True, eq=False)
class Reliability:
    """How well probabilities match what happened, as `reliability` returns it.

    Attributes
    ----------
    figures : dict of str to float
        `observed_to_expected`, `intercept`, `slope`, `log_loss`, `brier`, its parts
        `miscalibration`, `discrimination` and `uncertainty`, `ece`, and `ece_if_calibrated`,
        which a perfect model would show on as many cases. An undefined metric is NaN.
    intervals : dict of str to (float, float)
        95%, for those of the metrics that have one.
    withheld : Withheld or None
        Why there are no intervals, if there are none.
    curve : ReliabilityCurve
        The isotonic fit of outcome on probability.
    bins : CalibrationBins
        The `predicted` and `observed` shares in ten equal bins.
    predicted, observed : float
        The mean probability, and the share that is positive.
    """

    figures: dict[str, float]
    intervals: dict[str, Interval]
    withheld: Withheld | None
    curve: ReliabilityCurve = field(repr=False)
    bins: CalibrationBins = field(repr=False)
    predicted: float
    observed: float
    ranking: Ranking = field(repr=False)
    conditions: Conditions = field(repr=False)
    cases: Cases = field(repr=False)
    noise: SamplingNoise = field(repr=False)

    def band(self, progress: Progress = silent) -> ConsistencyBand | None:
        """Return where a perfectly calibrated model's curve would lie in 95% of such samples.

        Returns
        -------
        Band or None
            Its `probabilities`, `lows` and `highs`; `None` if the clusters or weights leave too
            few cases to tell how much they vary.
        """
        if self.withheld is Withheld.FEW_CLUSTERS:
            return None
        return consistency_band(self.cases, self.noise, progress)


def assess_calibration(
    ranking: Ranking, conditions: Conditions = AS_IN_FILE, progress: Progress = silent
) -> Reliability:
    """Compute the calibration metrics of a ranking of probabilities, with their intervals.

    There must be rows, and for an assumed prevalence both classes.
    """
    progress(_("Checking the probabilities"), 0)

    def fits() -> tuple[ReliabilityCurve, CalibrationBins, Cases, Lines]:
        curve = reliability_curve(ranking, conditions)
        cases = Cases.grouped(ranking, conditions)
        lines = {"intercept": fit_line(cases, False), "slope": fit_line(cases, True)}
        return curve, calibration(ranking, conditions=conditions), cases, lines

    (curve, bins, cases, lines), (brier, log_loss) = both(
        fits,
        lambda: [mean_loss(ranking, loss, conditions) for loss in (squared_loss, logarithmic_loss)],
        sum(len(side.scores) for side in ranking.sides),
    )
    progress(_("Checking the probabilities"), 0.2)
    rows = Cases.of_rows(ranking.survey, conditions) if ranking.survey else cases
    noise = SamplingNoise.of(rows, ranking.survey is not None)
    predicted = float(bins.shares @ bins.predicted)
    observed = conditions.prevalence or ranking.positives.total / ranking.total
    uncertainty = observed * (1 - observed)
    estimates = {
        "observed_to_expected": ratio(observed, predicted),
        **{key: line.value if line else math.nan for key, line in lines.items()},
        "log_loss": log_loss,
        "brier": brier,
        "miscalibration": max(brier - curve.brier, 0.0),
        "discrimination": max(uncertainty - curve.brier, 0.0),
        "uncertainty": uncertainty,
        "ece": bins.error,
        "ece_if_calibrated": noise.expected_error(bins),
    }
    withheld = _why_withheld(ranking, curve, noise)
    reliability = Reliability(
        estimates, {}, withheld, curve, bins, predicted, observed, ranking, conditions, cases, noise
    )
    if withheld:
        return reliability
    return replace(reliability, intervals=_intervals(reliability, rows, lines, progress))


def _why_withheld(
    ranking: Ranking, curve: ReliabilityCurve, noise: SamplingNoise
) -> Withheld | None:
    if not is_enough(min(ranking.class_sizes), FEWEST_CASES):
        return Withheld.FEW_CLUSTERS if ranking.survey else Withheld.FEW_CASES
    return Withheld.LITTLE_OVERLAP if _overlap(curve, noise) < LEAST_OVERLAP else None


def _overlap(curve: ReliabilityCurve, noise: SamplingNoise) -> float:
    positives = curve.shares * curve.observed / noise.positive_weight
    negatives = curve.shares * (1 - curve.observed) / noise.negative_weight
    return float((positives * (negatives / (positives + negatives))).sum() / noise.design_effect)


def critical_value(size: float) -> float:
    """Return Student's t for so many cases or clusters, times Bessel's correction."""
    return student_t(size - 1) * math.sqrt(size / (size - 1))


def loss_interval(
    value: float, losses: Floats, rows: Cases, critical: float, unseen: float = 0
) -> Interval:
    """Return a mean loss's interval. `unseen` is the least that one more case could add."""
    variance, worst = rows.variance_of_mean(losses)
    return gamma_interval(value, variance, max(worst, unseen), critical)


def gamma_interval(value: float, variance: float, worst: float, critical: float) -> Interval:
    """Return Fay and Feuer's gamma interval, whose upper end adds one more case like the worst.

    A mean loss rests on a few large errors, and a sample that lacks them looks surer too.
    """
    high = _gamma_quantile(value + worst, variance + worst**2, critical)
    return _gamma_quantile(value, variance, -critical), high


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """Return a gamma quantile, by Wilson and Hilferty's approximation."""
    scale = math.sqrt(variance) / mean / 3 if mean > 0 else 0.0
    return mean * max(1 - scale**2 + z * scale, 0) ** 3


def _terms(reliability: Reliability, lines: Lines, cases: Cases) -> dict[str, Floats]:
    """Return, for each metric, a value for each case whose mean varies as the metric does.

    That of observed over expected is for its logarithm.
    """
    curve, outcomes, squares = reliability.curve, cases.is_positive, squared_loss(cases.chances)
    curve_losses = (outcomes - curve.observed[curve.run_of(cases.probabilities)]) ** 2
    spread = (outcomes - reliability.observed) ** 2
    expected = cases.probabilities / max(reliability.predicted, _TINY)
    return {
        "observed_to_expected": outcomes / reliability.observed - expected,
        **{key: line.influence(cases) for key, line in lines.items() if line},
        "log_loss": logarithmic_loss(cases.chances),
        "brier": squares,
        "miscalibration": squares - curve_losses,
        "discrimination": spread - curve_losses,
        "uncertainty": spread,
    }


def _intervals(
    reliability: Reliability, rows: Cases, lines: Lines, progress: Progress
) -> dict[str, Interval]:
    estimates, size = reliability.figures, min(reliability.ranking.class_sizes)
    critical, intervals = critical_value(size), dict[str, Interval]()
    terms = _terms(reliability, lines, rows)
    if reliability.predicted > _TINY:
        key = "observed_to_expected"
        intervals[key] = _ratio_interval(reliability, rows, terms[key], critical)
    # A line rests on the cases where the classes overlap, which may be far fewer than either.
    line_critical = critical_value(min(size, 2 * _overlap(reliability.curve, reliability.noise)))
    survey = reliability.ranking.survey
    is_uneven = survey and not survey.is_counted and survey.shares.max() > 2 * survey.shares.min()
    for key, line in lines.items():
        progress(_("Checking the probabilities"), 0.3 + 0.1 * len(intervals))
        if line:
            variance = line.variance(rows)
            if is_uneven:  # a sample may well lack the rare errors that weigh the most
                variance = max(variance, line.expected_variance(rows))
            half_width = line_critical * math.sqrt(variance)
            intervals[key] = line.value - half_width, line.value + half_width
    progress(_("Checking the probabilities"), 0.6)
    for key in ("log_loss", "brier"):
        low, high = loss_interval(estimates[key], terms[key], rows, critical)
        intervals[key] = low, min(high, _LIMITS[key][1])
    progress(_("Checking the probabilities"), 0.8)
    intervals |= _decomposition_intervals(reliability, rows, terms, critical)
    return _over_folds(intervals, reliability, lines)


def _over_folds(
    intervals: dict[str, Interval], reliability: Reliability, lines: Lines
) -> dict[str, Interval]:
    """Widen each interval by its terms' mean in each fold, which may be too small to fit."""
    ranking, conditions, means = reliability.ranking, reliability.conditions, []
    for fold in ranking.folds:
        if fold.total and not (conditions.prevalence and fold.why_no_curve):
            cases = Cases.grouped(fold, conditions)
            means.append({k: cases.mean(v) for k, v in _terms(reliability, lines, cases).items()})
    for key, bounds in intervals.items():
        value, by_fold = reliability.figures[key], (fold[key] for fold in means)
        scale = _LIMITS.get(key, (-math.inf, math.inf)), key == "observed_to_expected"
        intervals[key] = widened(bounds, value, by_fold, ranking.folds_per_repeat, *scale) or bounds
    return intervals


def _ratio_interval(
    reliability: Reliability, rows: Cases, terms: Floats, critical: float
) -> Interval:
    """Return the interval of observed over expected, by the delta method on its logarithm."""
    observed, predicted = reliability.observed, reliability.predicted
    if rows.has_fixed_prevalence:  # only the mean probability varies, and that is skewed
        low, high = loss_interval(predicted, rows.probabilities, rows, critical)
        return observed / min(high, 1.0), observed / max(low, _TINY)
    stretch = math.exp(critical * math.sqrt(rows.variance_of_mean(terms)[0]))
    return observed / predicted / stretch, observed / predicted * stretch


def _decomposition_intervals(
    reliability: Reliability, rows: Cases, terms: dict[str, Floats], critical: float
) -> dict[str, Interval]:
    """Return the intervals of the parts of the Brier score's CORP decomposition.

    The curve is fitted to these very rows, which inflates miscalibration and discrimination. So
    their lower ends allow for that, and for one more error like the curve's worst.
    """
    estimates, curve, intervals = reliability.figures, reliability.curve, dict[str, Interval]()
    worst = rows.variance_of_mean(terms["brier"] - terms["miscalibration"])[1]
    if rows.has_fixed_prevalence:  # the heavier class may by luck have no error at all
        worst_positive = reliability.noise.positive_weight * (1 - curve.observed[0]) ** 2
        worst += max(worst_positive, reliability.noise.negative_weight * curve.observed[-1] ** 2)
    excess = 2 * reliability.noise.overfit(curve) + float(worst)
    for key in ("miscalibration", "discrimination"):
        half_width = critical * math.sqrt(rows.variance_of_mean(terms[key])[0])
        low, high = estimates[key] - excess - half_width, estimates[key] + half_width
        intervals[key] = max(low, 0.0), min(high, _LIMITS[key][1])
    if not rows.has_fixed_prevalence:
        half_width = critical * math.sqrt(rows.variance_of_mean(rows.is_positive.astype(float))[0])
        intervals["uncertainty"] = _uncertainty_interval(
            reliability.observed, half_width / estimates["uncertainty"]
        )
    return intervals


def _uncertainty_interval(prevalence: float, logit_half_width: float) -> Interval:
    """Return the range of π (1 − π) over the interval of the prevalence π."""
    distance = abs(math.log(prevalence / (1 - prevalence)))
    ends = np.array([distance + logit_half_width, max(distance - logit_half_width, 0)])
    low, high = (0.25 / np.cosh(ends / 2) ** 2).tolist()
    return low, high

"""How well probabilities match what happened, and how sure each figure of that is."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from ..base.arrays import Floats, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.calibration import (
    Calibration,
    calibration,
    logarithmic_loss,
    mean_loss,
    squared_loss,
)
from ..metrics.calibration_line import Line, fit_line
from ..metrics.cases import Cases
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.isotonic import ReliabilityCurve, reliability_curve
from ..metrics.ranking import Ranking
from .calibration_noise import Band, Noise, consistency_band
from .distributions import student_t
from .rates import Interval

FEWEST_CASES = 15
"""In each class; in a survey, by Kish's count of its clusters."""
LEAST_OVERLAP = 3
"""The sum of r (1 − r) over the cases, with r from the curve: about the errors of a best cut."""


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
        which a perfect model would show on as many cases. An undefined figure is NaN.
    intervals : dict of str to (float, float)
        95%, for those of the figures that have one.
    withheld : Withheld or None
        Why there are no intervals, if there are none.
    curve : ReliabilityCurve
        The isotonic fit of outcome on probability.
    bins : Calibration
        The `predicted` and `observed` shares in ten equal bins.
    predicted, observed : float
        The mean probability, and the share that is positive.
    """

    figures: dict[str, float]
    intervals: dict[str, Interval]
    withheld: Withheld | None
    curve: ReliabilityCurve = field(repr=False)
    bins: Calibration = field(repr=False)
    predicted: float
    observed: float
    ranking: Ranking = field(repr=False)
    conditions: Conditions = field(repr=False)
    cases: Cases = field(repr=False)
    noise: Noise = field(repr=False)

    def band(self, progress: Progress = silent) -> Band | None:
        """Where a perfectly calibrated model's curve would lie in 95% of such samples.

        Returns
        -------
        Band or None
            Its `probabilities`, `lows` and `highs`; `None` if the clusters or weights leave too
            few cases to tell how much they vary.
        """
        if self.withheld is Withheld.FEW_CLUSTERS:
            return None
        return consistency_band(self.cases, self.noise, progress)


def assess(
    ranking: Ranking, conditions: Conditions = AS_IN_FILE, progress: Progress = silent
) -> Reliability:
    """Of probabilities. There must be rows, and for an assumed prevalence both classes."""
    progress(_("Checking the probabilities"), 0)
    curve, bins = reliability_curve(ranking, conditions), calibration(ranking, conditions=conditions)
    cases = Cases.grouped(ranking, conditions)
    lines = {"intercept": fit_line(cases, False), "slope": fit_line(cases, True)}
    progress(_("Checking the probabilities"), 0.2)
    rows = Cases.of_rows(ranking.survey, conditions) if ranking.survey else cases
    noise = Noise.of(rows, ranking.survey is not None)
    predicted = float(bins.shares @ bins.predicted)
    observed = conditions.prevalence or ranking.positives.total / ranking.total
    brier, uncertainty = mean_loss(ranking, squared_loss, conditions), observed * (1 - observed)
    figures = {
        "observed_to_expected": ratio(observed, predicted),
        **{key: line.value if line else math.nan for key, line in lines.items()},
        "log_loss": mean_loss(ranking, logarithmic_loss, conditions),
        "brier": brier,
        "miscalibration": max(brier - curve.brier, 0.0),
        "discrimination": max(uncertainty - curve.brier, 0.0),
        "uncertainty": uncertainty,
        "ece": bins.error,
        "ece_if_calibrated": noise.expected_error(bins),
    }
    withheld = _why_withheld(ranking, curve, noise)
    found = Reliability(
        figures, {}, withheld, curve, bins, predicted, observed, ranking, conditions, cases, noise
    )
    return found if withheld else replace(found, intervals=_intervals(found, rows, lines, progress))


def _why_withheld(ranking: Ranking, curve: ReliabilityCurve, noise: Noise) -> Withheld | None:
    if min(ranking.class_sizes) < FEWEST_CASES - 1e-9:
        return Withheld.FEW_CLUSTERS if ranking.survey else Withheld.FEW_CASES
    positives = curve.shares * curve.observed / noise.of_positive
    negatives = curve.shares * (1 - curve.observed) / noise.of_negative
    overlap = (positives * (negatives / (positives + negatives))).sum() / noise.design_effect
    return Withheld.LITTLE_OVERLAP if overlap < LEAST_OVERLAP else None


def critical_value(ranking: Ranking) -> float:
    """Student's t for the smaller class, with the correction of a variance from so few."""
    size = min(ranking.class_sizes)
    return student_t(size - 1) * math.sqrt(size / (size - 1))


def loss_interval(value: float, losses: Floats, rows: Cases, critical: float) -> Interval:
    """Fay and Feuer's gamma interval, whose upper end imagines one more case as bad as the worst.

    A mean loss rests on a few confident errors, and a sample that lacks them looks surer too.
    """
    variance, worst = rows.spread(losses)
    high = _gamma_quantile(value + worst, variance + worst**2, critical)
    return _gamma_quantile(value, variance, -critical), high


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """Wilson and Hilferty's."""
    spread = math.sqrt(variance) / mean / 3 if mean > 0 else 0.0
    return mean * max(1 - spread**2 + z * spread, 0) ** 3


def _intervals(
    found: Reliability, rows: Cases, lines: dict[str, Line | None], progress: Progress
) -> dict[str, Interval]:
    figures, critical = found.figures, critical_value(found.ranking)
    intervals: dict[str, Interval] = {}

    def reach(influence: Floats) -> float:
        progress(_("Checking the probabilities"), 0.3 + 0.08 * len(intervals))
        return critical * math.sqrt(rows.spread(influence)[0])

    if found.predicted > 1e-100:
        stretch = math.exp(
            reach(rows.is_positive / found.observed - rows.probabilities / found.predicted)
        )
        value = figures["observed_to_expected"]
        intervals["observed_to_expected"] = value / stretch, value * stretch
    for key, line in lines.items():
        if line:
            half = reach(line.influence(rows))
            intervals[key] = line.value - half, line.value + half
    squares = squared_loss(rows.chances)
    for key, losses in (("log_loss", logarithmic_loss(rows.chances)), ("brier", squares)):
        intervals[key] = loss_interval(figures[key], losses, rows, critical)
    intervals["brier"] = intervals["brier"][0], min(intervals["brier"][1], 1.0)

    # The curve is fitted to these very rows, which adds to both of the parts that it gives.
    curve, overfit = found.curve, 2 * found.noise.overfit(found.curve)
    left = (rows.is_positive - curve.observed[curve.run_of(rows.probabilities)]) ** 2
    of_prevalence = (rows.is_positive - found.observed) ** 2
    for key, losses, most in (
        ("miscalibration", squares, 1.0),
        ("discrimination", of_prevalence, 0.25),
    ):
        half = reach(losses - left)
        intervals[key] = max(figures[key] - overfit - half, 0.0), min(figures[key] + half, most)
    if not rows.has_fixed_prevalence:
        half = reach(rows.is_positive * 1.0) / figures["uncertainty"]
        intervals["uncertainty"] = _uncertainty_interval(found.observed, half)
    return intervals


def _uncertainty_interval(prevalence: float, logit_reach: float) -> Interval:
    """The range of π (1 − π) over the interval of the prevalence π."""
    distance = abs(math.log(prevalence / (1 - prevalence)))
    ends = np.array([distance + logit_reach, max(distance - logit_reach, 0)])
    low, high = (0.25 / np.cosh(ends / 2) ** 2).tolist()
    return low, high

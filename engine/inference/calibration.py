"""How well probabilities match what happened, and how sure each figure of that is."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from ..base.arrays import Floats, ratio
from ..base.cores import both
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
_NEXT_TO_NOTHING = 1e-100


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

    def fits() -> tuple[ReliabilityCurve, Calibration, Cases, dict[str, Line | None]]:
        curve = reliability_curve(ranking, conditions)
        cases = Cases.grouped(ranking, conditions)
        lines = {"intercept": fit_line(cases, False), "slope": fit_line(cases, True)}
        return curve, calibration(ranking, conditions=conditions), cases, lines

    (curve, bins, cases, lines), (brier, log_loss) = both(
        fits,
        lambda: [mean_loss(ranking, one, conditions) for one in (squared_loss, logarithmic_loss)],
        sum(len(side.scores) for side in ranking.sides),
    )
    progress(_("Checking the probabilities"), 0.2)
    rows = Cases.of_rows(ranking.survey, conditions) if ranking.survey else cases
    noise = Noise.of(rows, ranking.survey is not None)
    predicted = float(bins.shares @ bins.predicted)
    observed = conditions.prevalence or ranking.positives.total / ranking.total
    uncertainty = observed * (1 - observed)
    figures = {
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
    found = Reliability(
        figures, {}, withheld, curve, bins, predicted, observed, ranking, conditions, cases, noise
    )
    return found if withheld else replace(found, intervals=_intervals(found, rows, lines, progress))


def _why_withheld(ranking: Ranking, curve: ReliabilityCurve, noise: Noise) -> Withheld | None:
    if min(ranking.class_sizes) < FEWEST_CASES - 1e-9:
        return Withheld.FEW_CLUSTERS if ranking.survey else Withheld.FEW_CASES
    return Withheld.LITTLE_OVERLAP if _overlap(curve, noise) < LEAST_OVERLAP else None


def _overlap(curve: ReliabilityCurve, noise: Noise) -> float:
    positives = curve.shares * curve.observed / noise.of_positive
    negatives = curve.shares * (1 - curve.observed) / noise.of_negative
    return float((positives * (negatives / (positives + negatives))).sum() / noise.design_effect)


def critical_value(size: float) -> float:
    """Student's t for so many cases or clusters, with the correction of a variance from so few."""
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
    figures, size = found.figures, min(found.ranking.class_sizes)
    critical, intervals = critical_value(size), dict[str, Interval]()
    if found.predicted > _NEXT_TO_NOTHING:
        intervals["observed_to_expected"] = _ratio_interval(found, rows, critical)
    # A line rests on the cases where the classes overlap, which may be far fewer than either.
    of_lines = critical_value(min(size, 2 * _overlap(found.curve, found.noise)))
    for key, line in lines.items():
        progress(_("Checking the probabilities"), 0.3 + 0.1 * len(intervals))
        if line:
            half = of_lines * math.sqrt(rows.spread(line.influence(rows))[0])
            intervals[key] = line.value - half, line.value + half
    progress(_("Checking the probabilities"), 0.6)
    losses = logarithmic_loss(rows.chances)
    intervals["log_loss"] = loss_interval(figures["log_loss"], losses, rows, critical)
    low, high = loss_interval(figures["brier"], squared_loss(rows.chances), rows, critical)
    progress(_("Checking the probabilities"), 0.8)
    return intervals | {"brier": (low, min(high, 1.0))} | _of_parts(found, rows, critical)


def _ratio_interval(found: Reliability, rows: Cases, critical: float) -> Interval:
    observed, predicted = found.observed, found.predicted
    if rows.has_fixed_prevalence:  # only the mean probability varies, and that is skewed
        low, high = loss_interval(predicted, rows.probabilities, rows, critical)
        return observed / min(high, 1.0), observed / max(low, _NEXT_TO_NOTHING)
    variance, _worst = rows.spread(rows.is_positive / observed - rows.probabilities / predicted)
    stretch = math.exp(critical * math.sqrt(variance))
    return observed / predicted / stretch, observed / predicted * stretch


def _of_parts(found: Reliability, rows: Cases, critical: float) -> dict[str, Interval]:
    """The curve is fitted to these very rows, which adds to both of the parts that it gives.

    So their lower ends allow for that, and for one more error like the curve's worst.
    """
    figures, curve, intervals = found.figures, found.curve, dict[str, Interval]()
    left = (rows.is_positive - curve.observed[curve.run_of(rows.probabilities)]) ** 2
    worst = rows.spread(left)[1]
    if rows.has_fixed_prevalence:  # the heavier class may by luck have no error at all
        of_positive = found.noise.of_positive * (1 - curve.observed[0]) ** 2
        worst += max(of_positive, found.noise.of_negative * curve.observed[-1] ** 2)
    excess = 2 * found.noise.overfit(curve) + float(worst)
    for key, losses, most in (
        ("miscalibration", squared_loss(rows.chances), 1.0),
        ("discrimination", (rows.is_positive - found.observed) ** 2, 0.25),
    ):
        half = critical * math.sqrt(rows.spread(losses - left)[0])
        intervals[key] = max(figures[key] - excess - half, 0.0), min(figures[key] + half, most)
    if not rows.has_fixed_prevalence:
        half = critical * math.sqrt(rows.spread(rows.is_positive.astype(float))[0])
        intervals["uncertainty"] = _uncertainty_interval(
            found.observed, half / figures["uncertainty"]
        )
    return intervals


def _uncertainty_interval(prevalence: float, logit_reach: float) -> Interval:
    """The range of π (1 − π) over the interval of the prevalence π."""
    distance = abs(math.log(prevalence / (1 - prevalence)))
    ends = np.array([distance + logit_reach, max(distance - logit_reach, 0)])
    low, high = (0.25 / np.cosh(ends / 2) ** 2).tolist()
    return low, high

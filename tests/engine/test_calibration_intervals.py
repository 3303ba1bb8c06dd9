"""How sure each figure of calibration is, and the verdict that rests on that."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

from engine import Conditions, reliability
from engine.inference.calibration import Withheld
from engine.inference.calibration_verdict import CalibrationVerdict, verdict_on
from engine.metrics.ranking import Ranking
from tests.engine.interval_oracle import kish


def forecasts(size, slope=1.0, shift=0.0):
    random = np.random.default_rng(0)
    logits = random.normal(-0.7, 1.5, size)
    return random.random(size) < expit(logits), expit(slope * logits + shift)


def critical(size):
    return stats.t.ppf(0.975, size - 1) * math.sqrt(size / (size - 1))


class Sample:
    """Rows at an assumed prevalence or their own, in clusters or each alone."""

    def __init__(self, prevalence, is_clustered, size=400):
        self.labels, self.chances = labels, chances = forecasts(size, 1.5, 1.5)
        self.prevalence, self.observed = prevalence, prevalence or labels.mean()
        self.clusters = np.arange(size)
        if is_clustered:  # of rows with the same outcome
            self.clusters[labels.argsort(kind="stable")] = np.arange(size) // 3
        ranking = Ranking.of(labels, chances, clusters=self.clusters if is_clustered else None)
        self.found = reliability(ranking, Conditions(prevalence=prevalence))
        self.of_class = np.array([1 - self.observed, self.observed]) / np.bincount(labels)
        self.shares = self.of_class[1 * labels]
        self.size = min(kish(self.clusters[side]) for side in (labels, ~labels))
        self.fitted = IsotonicRegression().fit(chances, labels, self.shares).predict(chances)
        self.runs = np.unique(self.fitted.round(12), return_inverse=True)[1]
        self.bins = (chances * 10).astype(int)
        pulls = self.shares * (labels - self.means_in(self.bins, labels))
        together = (np.bincount(10 * self.clusters + self.bins, pulls) ** 2).sum()
        self.design_effect = max(together / (pulls @ pulls), 1)

    def means_in(self, parts, values):
        return np.array([np.average(values, weights=self.shares * (parts == at)) for at in parts])

    def pulls(self, values):
        """Each cluster's, on a mean. An assumed prevalence leaves only those within a class."""
        centres = self.means_in(self.labels * bool(self.prevalence), values)
        return np.bincount(self.clusters, self.shares * (values - centres))

    def error(self, values):
        return np.linalg.norm(self.pulls(values))

    def gamma_ends(self, values):
        """Fay and Feuer's, from SciPy's own gamma distribution."""
        mean, error, worst = self.shares @ values, self.error(values), self.pulls(values).max()
        ends = (mean, error**2, -1), (mean + worst, error**2 + worst**2, 1)
        return np.array([
            stats.gamma.ppf(stats.norm.cdf(side * critical(self.size)), at**2 / v, scale=v / at)
            for at, v, side in ends
        ])  # fmt: skip

    def noise_in(self, parts, chances):
        """For each row, the variance of its part's rate, were its outcomes drawn by `chances`."""
        share = np.bincount(parts, self.shares)[parts]
        of_case = self.of_class[1] * (1 - chances) + self.of_class[0] * chances
        return self.design_effect * chances * (1 - chances) * of_case / share


@pytest.fixture(
    scope="module", params=[(None, False), (None, True), (0.1, False), (0.6, True)], ids=str
)
def sample(request):
    return Sample(*request.param)


def test_mean_losses_have_fay_and_feuers_interval(sample):
    given = np.where(sample.labels, sample.chances, 1 - sample.chances)
    for key, losses in (("brier", (1 - given) ** 2), ("log_loss", -np.log(given))):
        assert sample.found.intervals[key] == approx(sample.gamma_ends(losses), rel=1e-4)


def test_observed_to_expected_has_a_ratios_interval(sample):
    ratio = sample.observed / (sample.shares @ sample.chances)
    if sample.prevalence:
        expected = sample.observed / sample.gamma_ends(sample.chances)[::-1]
    else:
        error = sample.error(sample.labels - ratio * sample.chances) / sample.observed
        expected = ratio * np.exp(np.array([-1, 1]) * critical(sample.size) * error)
    assert sample.found.intervals["observed_to_expected"] == approx(expected, rel=1e-4)


def test_the_intercept_has_a_sandwich_interval_with_t_for_the_cases_that_overlap(sample):
    value = sample.found.figures["intercept"]
    fitted = expit(logit(sample.chances) + value)
    error = sample.error(sample.labels - fitted) / (sample.shares @ (fitted * (1 - fitted)))
    overlap = sum(sample.labels[sample.runs == at].var() for at in sample.runs)
    reach = critical(min(sample.size, 2 * overlap / sample.design_effect)) * error
    assert sample.found.intervals["intercept"] == approx((value - reach, value + reach))


@pytest.mark.parametrize("part", ["miscalibration", "discrimination"])
def test_a_part_of_the_brier_score_allows_below_for_the_curves_own_fit(sample, part):
    left = (sample.labels - sample.fitted) ** 2
    rival = sample.chances if part == "miscalibration" else sample.observed
    gains = (sample.labels - rival) ** 2 - left
    value, reach = sample.shares @ gains, critical(sample.size) * sample.error(gains)
    optimism = 2 * sample.shares @ sample.noise_in(sample.runs, sample.fitted)
    worst = sample.pulls(left).max()
    if sample.prevalence:
        worst += (
            sample.of_class * [sample.fitted.max() ** 2, (1 - sample.fitted.min()) ** 2]
        ).max()
    expected = max(value - reach - optimism - worst, 0), value + reach
    assert sample.found.intervals[part] == approx(expected)


def test_the_uncertainty_ranges_as_the_prevalence_does(sample):
    if sample.prevalence:
        assert "uncertainty" not in sample.found.intervals
        return
    reach = critical(sample.size) * sample.error(sample.labels) / sample.labels.var()
    shares = expit(logit(sample.observed) + np.linspace(-reach, reach, 2001))
    values = shares * (1 - shares)
    assert sample.found.intervals["uncertainty"] == approx((values.min(), values.max()))


def test_a_perfect_models_ece_is_the_mean_size_of_each_bins_noise(sample):
    noise = sample.noise_in(sample.bins, sample.means_in(sample.bins, sample.chances))
    expected = sample.shares @ stats.halfnorm.mean(scale=np.sqrt(noise))
    assert sample.found.figures["ece_if_calibrated"] == approx(expected)


@pytest.mark.parametrize(("prevalence", "copies"), [(None, 1), (None, 4), (0.1, 1)])
def test_the_band_of_two_probabilities_is_binomial(prevalence, copies):
    labels = np.repeat([True, False, True, False], [40, 360, 360, 240])
    chances = np.repeat([0.1, 0.6], [400, 600])
    clusters = np.arange(1000).repeat(copies) if copies > 1 else None
    odds = 1 if prevalence is None else (0.1 / 0.9) / (0.4 / 0.6)
    moved = expit(logit(chances) + math.log(odds))
    ranking = Ranking.of(labels.repeat(copies), moved.repeat(copies), clusters=clusters)
    band = reliability(ranking, Conditions(prevalence=prevalence)).band()
    low, high = np.array(stats.binom.interval(0.95, [400, 600], [0.1, 0.6])) / [400, 600]
    expected = expit(logit([low, high]) + math.log(odds))
    assert band.probabilities == approx(np.unique(moved))
    assert (abs([band.lows, band.highs] - expected) < 0.15 * np.ptp(expected, axis=0)).all()


def test_intervals_need_fifteen_of_each_class_and_some_overlap():
    def withheld(positives, negatives):
        labels = np.repeat([True, False], [sum(positives), sum(negatives)])
        chances = np.repeat([0.3, 0.8] * 2, [*positives, *negatives])
        return reliability(Ranking.of(labels, chances)).withheld

    assert withheld((7, 7), (20, 10)) is Withheld.FEW_CASES
    assert withheld((7, 8), (20, 10)) is None
    assert withheld((3, 20), (90, 0)) is Withheld.LITTLE_OVERLAP  # 3 * 90 / 93 is under 3
    assert withheld((4, 20), (16, 0)) is None  # and 4 * 16 / 20 is over


GOOD = {
    "observed_to_expected": (1, 0.95, 1.05),
    "slope": (1, 0.9, 1.1),
    "intercept": (0, -0.1, 0.1),
    "miscalibration": (0.001, 0, 0.002),
}


def verdict(observed=0.2, **changed):
    """Each figure comes with its ends, or alone if it has no interval."""
    given = GOOD | changed
    found = SimpleNamespace(
        withheld=None,
        figures={key: one[0] for key, one in given.items()} | {"uncertainty": 0.16},
        intervals={key: one[1:] for key, one in given.items() if one[1:]},
        observed=observed,
        predicted=observed / given["observed_to_expected"][0],
    )
    return {key: value for key, value in vars(verdict_on(found)).items() if value}


PRECISE, INEXACT = {"is_precise": True}, {"is_inexact": True}


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({}, PRECISE),
        ({"observed_to_expected": (1.3, 1.06, 1.5)}, {"level": -1} | INEXACT | PRECISE),
        ({"observed_to_expected": (1.3, 1.05, 1.5)}, PRECISE),  # only before Bonferroni's
        ({"observed_to_expected": (0.7, 0.5, 0.94)}, {"level": 1} | INEXACT | PRECISE),
        ({"observed_to_expected": (0.7, 0.5, 0.95)}, PRECISE),
        ({"observed_to_expected": (1.07, 1.06, 1.08)}, INEXACT | PRECISE),  # odds of 1.09
        ({"observed_to_expected": (1.09, 1.08, 1.1)}, {"level": -1} | INEXACT | PRECISE),
        ({"observed_to_expected": (0.93, 0.92, 0.94)}, INEXACT | PRECISE),
        ({"observed_to_expected": (0.92, 0.91, 0.93)}, {"level": 1} | INEXACT | PRECISE),
        ({"slope": (0.9, 0.85, 0.95)}, {"spread": 1} | INEXACT | PRECISE),
        ({"slope": (0.92, 0.9, 0.95)}, INEXACT | PRECISE),
        ({"slope": (1.1, 1.05, 1.15)}, INEXACT | PRECISE),
        ({"slope": (1.11, 1.05, 1.15)}, {"spread": -1} | INEXACT | PRECISE),
        ({"slope": (-0.3, -0.5, -0.1)}, {"spread": 1, "is_reversed": True} | INEXACT),
        ({"slope": (-0.1, -0.5, 0.3)}, {"spread": 1} | INEXACT),
        ({"slope": (math.nan,)}, {}),
        ({"slope": (1, 0.8, 1.25)}, PRECISE),
        ({"slope": (1, 0.79, 1.2)}, {}),
        ({"slope": (1, 0.9, 1.26)}, {}),
        ({"intercept": (0, -0.22, 0.22)}, PRECISE),
        ({"intercept": (0, -0.23, 0.1)}, {}),
        ({"intercept": (0, -0.1, 0.23)}, {}),
        ({"miscalibration": (0.0017, 0.001, 0.003)}, {"is_uneven": True} | INEXACT | PRECISE),
        ({"miscalibration": (0.0015, 0.001, 0.003)}, INEXACT | PRECISE),
        ({"miscalibration": (0.01, 0, 0.02)}, PRECISE),
    ],
    ids=str,
)
def test_a_fault_must_be_beyond_chance_and_large_enough_to_matter(changed, expected):
    assert verdict(**changed) == expected


def test_any_one_fault_is_a_fault():
    faults = {"level": -1}, {"spread": 1}, {"is_uneven": True}, INEXACT
    assert [CalibrationVerdict(**one).has_fault for one in faults] == [True, True, True, False]

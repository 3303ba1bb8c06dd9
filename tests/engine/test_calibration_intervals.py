"""How sure each figure of calibration is, worked out again from the rows."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

from engine import Conditions, reliability
from engine.inference.calibration import Withheld, assess_calibration
from engine.metrics.ranking import Ranking
from tests.engine.interval_oracle import kish_size


def forecasts(size, slope=1.0, shift=0.0):
    random = np.random.default_rng(0)
    logits = random.normal(-0.7, 1.5, size)
    return random.random(size) < expit(logits), expit(slope * logits + shift)


def critical(size):
    return stats.t.ppf(0.975, size - 1) * math.sqrt(size / (size - 1))


class OneVsRest:
    """Rows at an assumed prevalence or their own: plain, in clusters, or with sampling weights."""

    def __init__(self, prevalence, design):
        labels, chances = forecasts(400, 1.5, 1.5)
        chances = chances.clip(0.55, 0.95)  # so that the curve reaches neither 0 nor 1
        weights, self.clusters, given = np.ones(400), np.arange(400), {}
        if design == "clusters":  # of rows with the same outcome
            self.clusters[labels.argsort(kind="stable")] = np.arange(400) // 3
            given = {"clusters": self.clusters}
        if design == "weights":
            weights = given["weights"] = np.tile([1, 2.5], 200)
        ranking = Ranking.of(labels, chances, **given)
        self.found = reliability(ranking, Conditions(prevalence=prevalence))
        self.is_weighted = design == "weights"
        self.labels, self.chances, self.prevalence = labels, chances, prevalence
        self.observed = prevalence or np.average(labels, weights=weights)
        classes = np.array([1 - self.observed, self.observed])
        self.of_class = classes / np.bincount(labels)
        self.shares = weights * (classes / np.bincount(labels, weights))[1 * labels]
        self.size = min(kish_size(self.clusters[side], weights[side]) for side in (labels, ~labels))
        self.fitted = IsotonicRegression().fit(chances, labels, self.shares).predict(chances)
        self.runs = np.unique(self.fitted.round(12), return_inverse=True)[1]
        self.bins = (chances * 10).astype(int)
        gaps = labels - self.means_in(self.bins, labels)
        actual = (np.bincount(10 * self.clusters + self.bins, self.shares * gaps) ** 2).sum()
        self.design_effect = max(actual / (self.shares * self.of_class[1 * labels] @ gaps**2), 1)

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
    scope="module",
    params=[
        (None, "plain"),
        (None, "clusters"),
        (None, "weights"),
        (0.1, "plain"),
        (0.8, "clusters"),
    ],
    ids=str,
)
def sample(request):
    return OneVsRest(*request.param)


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
    information = sample.shares * fitted * (1 - fitted)
    leverage = np.bincount(sample.clusters, information)[sample.clusters] / information.sum()
    error = sample.error((sample.labels - fitted) / (1 - leverage)) / information.sum()
    if sample.is_weighted:  # no less than if the outcomes were drawn by the line
        error = max(error, math.sqrt(sample.shares @ information) / information.sum())
    cases = sample.shares / sample.of_class[1 * sample.labels]
    hits, sizes = np.bincount(sample.runs, cases * sample.labels), np.bincount(sample.runs, cases)
    overlap = (hits * (1 - hits / sizes)).sum()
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
    slope = sample.observed * (1 - sample.observed)
    reach = critical(sample.size) * sample.error(sample.labels) / slope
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


def test_no_interval_passes_what_its_figure_can_be():
    labels = np.arange(40) % 2 == 0
    is_wrong = np.arange(40) >= 4
    found = reliability(Ranking.of(labels, 1.0 * (labels != is_wrong))).intervals
    assert found["brier"][1] == 1
    labels = np.arange(30) < 15
    sure = Ranking.of(labels, np.where(np.arange(30) % 15, 1, 0.0))
    assert reliability(sure, Conditions(prevalence=0.3)).intervals["observed_to_expected"][0] == 0.3


def error_if_perfect(labels, chances, weights=None, prevalence=None, clusters=None):
    ranking = Ranking.of(labels, chances, weights, clusters=clusters)
    return reliability(ranking, Conditions(prevalence=prevalence)).figures["ece_if_calibrated"]


def test_rows_of_no_weight_and_equal_weights_add_no_noise():
    labels, chances = forecasts(100)
    weights = np.repeat([0.5, 0], 50)
    for own in (chances, 0.1 + 0.8 * labels):
        expected = error_if_perfect(labels[:50], own[:50])
        assert error_if_perfect(labels, own, weights) == approx(expected)


def test_a_lone_positive_is_as_noisy_as_the_share_that_it_stands_for():
    found = error_if_perfect(np.arange(11) < 1, np.full(11, 0.5), prevalence=0.5)
    assert found == approx(stats.halfnorm.mean(scale=math.sqrt(0.25 * (0.5 + 0.05) / 2)))


def test_a_probability_of_one_is_in_the_last_bin_of_the_design_effect():
    labels, clusters = np.arange(60) % 12 < 9, np.arange(60) // 3
    found = [
        error_if_perfect(labels, np.tile([0.95, top], 30), clusters=clusters)
        for top in (1, 1 - 1e-9)
    ]
    assert found[0] == approx(found[1])


def test_the_band_of_ten_tosses_is_binomial():
    band = reliability(Ranking.of(np.arange(10) < 5, np.full(10, 0.5))).band()
    assert (*band.lows, *band.highs) == approx(np.array(stats.binom.interval(0.95, 10, 0.5)) / 10)


def test_the_band_is_fine_where_rows_are_dense_and_where_they_are_sparse_and_stays_in_range():
    chances = np.append(np.linspace(0, 0.004, 1000), np.linspace(0.004, 1, 500))
    labels = np.random.default_rng(0).random(1500) < chances
    ranking = Ranking.of(labels.repeat(2), chances.repeat(2), clusters=np.arange(3000) // 2)
    band = reliability(ranking).band()
    assert np.diff(band.probabilities).max() < 0.008 and (band.probabilities < 0.004).sum() > 120
    assert (band.lows.min(), band.highs.max()) == (0, 1)


def test_progress_rises_from_nothing_to_under_the_whole():
    def told_by(work):
        told = []
        work(lambda _text, done: told.append(done))
        assert told == sorted(told) and told[0] == 0 and told[-1] < 1
        return told

    ranking = Ranking.of(*forecasts(100))
    assert len(told_by(lambda progress: assess_calibration(ranking, progress=progress))) > 3
    assert len(told_by(assess_calibration(ranking).band)) > 3

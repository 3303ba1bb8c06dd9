"""The ends of intervals and bands, worked out again with SciPy, scikit-learn or brute force."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import cohen_kappa_score, matthews_corrcoef

from engine import evaluate, reliability
from engine.base.progress import silent
from engine.decisions.retuning import Resamples, bootstrap_test
from engine.inference.class_cells import ClassCells
from engine.inference.class_intervals import accuracy_difference, class_intervals
from engine.inference.paired import PairedOutcomes
from engine.inference.resampling import Units
from engine.inference.slices import excess_in_classes
from engine.metrics.multiclass import Confusion
from engine.metrics.ranking import survey_of_rows
from engine.metrics.survey import Survey

Z = stats.norm.ppf(0.975)
MATRIX = np.array([[10, 40, 5], [40, 12, 5], [2, 3, 40]])
"""Its hits are in a class of their own, so kappa and MCC vary more than the accuracy does."""
TRUE, PREDICTED = np.divmod(np.arange(9), 3)


def intervals_of(matrix):
    confusion = Confusion.of(tuple("abc"), TRUE, PREDICTED, {}, matrix.ravel())
    return class_intervals(confusion, ClassCells.of_counts(matrix))


def wilson(hits, tries):
    return np.array(stats.binomtest(hits, tries).proportion_ci(method="wilson"))


def forecasts(size):
    random = np.random.default_rng(0)
    chances = random.uniform(0.05, 0.95, size)
    return (random.random(size) < chances).astype(int), chances


def test_a_classes_f1_has_the_ends_of_its_jaccard_index():
    for place, found in enumerate(intervals_of(MATRIX).of_each_class["f1"]):
        hits = MATRIX[place, place]
        ends = wilson(hits, MATRIX[place].sum() + MATRIX[:, place].sum() - hits)
        assert found == pytest.approx(2 * ends / (1 + ends))


def test_in_macro_recall_each_class_reaches_as_far_as_wilson_or_the_normal_curve():
    hits, sizes, total = MATRIX.diagonal(), MATRIX.sum(1), MATRIX.sum()
    recalls = hits / sizes
    normal = Z * np.sqrt(recalls * (1 - recalls) / (sizes - 1) * total / (total - 1))
    own = abs(np.array(list(map(wilson, hits, sizes))).T - recalls)
    below, above = np.linalg.norm(np.maximum(own, normal), axis=1) / 3
    expected = recalls.mean() - below, recalls.mean() + above
    assert intervals_of(MATRIX).overall["macro_recall"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("key", "oracle"), [("kappa", cohen_kappa_score), ("mcc", matthews_corrcoef)]
)
def test_agreement_varies_as_its_numerical_derivatives_say(key, oracle):
    cells, total = MATRIX.ravel(), MATRIX.sum()
    value = oracle(TRUE, PREDICTED, sample_weight=cells)
    nudged = [oracle(TRUE, PREDICTED, sample_weight=cells + 1e-5 * one) for one in np.eye(9)]
    variance = cells @ ((np.array(nudged) - value) / 1e-5) ** 2 * total / (total - 1)
    accuracy, chance = MATRIX.trace() / total, MATRIX.sum(0) @ MATRIX.sum(1) / total**2
    scale = (accuracy - chance) / value
    size = (
        total * (total * accuracy * (1 - accuracy) + 0.5) / ((total * scale) ** 2 * variance + 0.5)
    )
    assert size < 0.95 * total

    def beyond_chance(share):
        return abs(share - accuracy) - Z * math.sqrt(share * (1 - share) / size)

    ends = np.array([brentq(beyond_chance, accuracy, end) for end in (0, 1)])
    expected = value + (ends - accuracy) / scale
    assert intervals_of(MATRIX).overall[key] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("part", ["miscalibration", "discrimination"])
def test_a_part_of_the_brier_score_is_a_paired_mean_against_the_isotonic_fit(part):
    labels, chances = forecasts(300)
    fitted = IsotonicRegression().fit_transform(chances, labels)
    rival = chances if part == "miscalibration" else labels.mean()
    gains = (labels - rival) ** 2 - (labels - fitted) ** 2
    size = np.bincount(labels).min()
    critical = stats.t.ppf(0.975, size - 1) * math.sqrt(size / (size - 1))
    high = reliability(evaluate(labels, chances)).intervals[part][1]
    assert high == pytest.approx(gains.mean() + critical * stats.sem(gains, ddof=0))


def test_the_band_is_where_the_isotonic_fits_of_redrawn_outcomes_lie():
    labels, chances = forecasts(400)
    random, grid = np.random.default_rng(1), np.linspace(0.2, 0.8, 7)
    fits = [
        IsotonicRegression().fit(chances, random.random(400) < chances).predict(grid)
        for _draw in range(300)
    ]
    band = reliability(evaluate(labels, chances)).band()
    found = [np.interp(grid, band.probabilities, ends) for ends in (band.lows, band.highs)]
    assert np.array(found) == pytest.approx(np.quantile(fits, [0.025, 0.975], axis=0), abs=0.04)


def test_the_error_to_expect_of_one_class_is_that_of_a_binomial_share():
    found = reliability(evaluate([0] * 50, [0.25] * 50)).figures["ece_if_calibrated"]
    assert found == pytest.approx(stats.halfnorm.mean(scale=math.sqrt(0.25 * 0.75 / 50)))


def test_the_excess_of_a_huge_slice_keeps_the_hypergeometric_tail():
    p, _z = excess_in_classes([(50_200, 100_000, 200_000, 400_000)])
    assert p == pytest.approx(stats.hypergeom.sf(50_199, 400_000, 200_000, 100_000), rel=1e-4)


def test_a_class_of_two_cases_may_be_anything_in_an_average():
    matrix = np.diag([10**8] * 4 + [2])
    places = np.arange(5)
    confusion = Confusion.of(tuple("abcde"), places, places, {}, matrix.diagonal())
    found = class_intervals(confusion, ClassCells.of_counts(matrix)).overall["macro_recall"]
    assert found == pytest.approx((4 / 5, 1))


def test_a_class_with_no_mistake_imagines_one_as_heavy_as_those_of_the_others():
    true = np.repeat([0, 1, 2, 1], [50, 50, 50, 10])
    predicted = np.repeat([0, 1, 2, 2], [50, 50, 50, 10])
    weights = np.where(true == predicted, 1.5, 7.5)
    cells = ClassCells.of_survey(3, true, predicted, survey_of_rows(160, weights, None))
    found = class_intervals(Confusion.of(tuple("abc"), true, predicted, {}, weights), cells)
    worth = 50 / 5
    low = worth / (worth + stats.t.ppf(0.975, 49) ** 2)
    assert found.of_each_class["recall"][0] == pytest.approx((low, 1))


def bonett_and_price(only_a, only_b, size, weights):
    only_a, only_b = (only_a * size + 1) / (size + 2), (only_b * size + 1) / (size + 2)
    error = math.sqrt((only_a + only_b - (only_a - only_b) ** 2) / (size + 2))
    kish_size = weights.sum() ** 2 / (weights @ weights)
    return stats.t.interval(0.95, kish_size - 1, only_a - only_b, error)


def gap_in_accuracy(codes, weights):
    survey = survey_of_rows(len(codes), weights, None)
    return accuracy_difference(PairedOutcomes.of(codes, weights), codes, survey).interval


def test_a_weighted_gap_in_accuracy_is_bonett_and_prices_at_the_effective_size():
    codes, weights = np.repeat([0, 1, 2], [80, 100, 20]), np.tile([1.0, 2.5], 100)
    gains, shares = np.array([0, 1, -1])[codes], weights / weights.sum()
    gaps, cautious = gains - shares @ gains, weights.sum() / weights.max()
    variance = ((shares * gaps) ** 2).sum() * 200 / 199
    size = cautious * (cautious * (shares @ gaps**2) + 0.5) / (cautious**2 * variance + 0.5)
    expected = bonett_and_price(0.5, 0.1, size, weights)
    assert gap_in_accuracy(codes, weights) == pytest.approx(expected)


def test_a_few_light_disagreements_count_as_if_every_row_were_the_heaviest():
    codes, weights = np.repeat([0, 1], [199, 2]), np.repeat([10.0, 1.0], [1, 200])
    expected = bonett_and_price(2 / 210, 0, 21, weights)
    assert gap_in_accuracy(codes, weights) == pytest.approx(expected)


def test_cuts_that_stay_put_are_resampled_to_the_plain_paired_interval():
    labels, first = forecasts(600)
    second, is_positive = np.random.default_rng(1).normal(first, 0.2), labels == 1
    units = Units(np.arange(600), 600)
    resamples = Resamples(units, np.concatenate(list(units.multiples(1000, silent))))
    a, b = (
        resamples.rates(Survey(is_positive, scores, None, None), np.full(1000, 0.5))[0]
        for scores in (first, second)
    )
    gaps = (1.0 * (first >= 0.5) - (second >= 0.5))[is_positive]
    found, _p = bootstrap_test(gaps.mean(), a - b)
    assert found == pytest.approx(stats.norm.interval(0.95, gaps.mean(), stats.sem(gaps)), abs=0.01)

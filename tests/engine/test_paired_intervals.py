"""The intervals of areas, and of the gap between two models on the same rows."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from engine import Conditions, evaluate, roc_auc_interval
from engine.inference.areas import (
    AreaInfluence,
    area_interval,
    linearised_areas,
    standardised_partial_auc,
)
from engine.inference.paired import (
    Difference,
    PairedOutcomes,
    area_difference,
    compare_areas,
    paired_outcome_codes,
    rate_difference,
)
from engine.inference.published import delong_interval
from engine.metrics.ranking import Ranking
from engine.metrics.survey import Survey
from tests.engine.interval_oracle import (
    Z,
    careful_ends,
    cluster_variance,
    kish_size,
    mover,
    pulls_on_mean,
    worth,
)
from tests.oracle import delong_variance, placements


def two_models(positives, negatives):
    random, labels = np.random.default_rng(0), np.arange(positives + negatives) < positives
    shared, first, second = random.normal(size=(3, len(labels)))
    return labels, (shared + first + 2 * labels).round(1), (shared + second + labels).round(1)


def placed(labels, scores):
    """For each row, where the positives come first."""
    return np.concatenate(placements(labels, scores))


def gaps_in_areas(labels, a, b, counts=None, clusters=None):
    areas = (
        linearised_areas(
            Ranking.of(labels, scores, counts, clusters=clusters),
            Survey(labels, scores, counts, clusters),
        )
        for scores in (a, b)
    )
    return list(map(compare_areas, *areas))


def gap_in_auc(*rows, **design):
    return gaps_in_areas(*rows, **design)[0]


def test_the_standardised_partial_auc_is_scikit_learns():
    labels, scores, _other = two_models(30, 50)
    found = standardised_partial_auc(evaluate(labels, scores).partial_roc_auc(0.3), 0.3)
    assert found == approx(roc_auc_score(labels, scores, max_fpr=0.3))


@pytest.mark.parametrize("sign", [1, -1])
def test_plain_delong_is_cut_off_at_0_and_1(sign):
    labels, scores = np.arange(16) < 8, sign * np.array([*range(16, 9, -1), 6.5, *range(1, 9)])
    sides = placements(labels, scores)
    ends = stats.norm.interval(0.95, sides[0].mean(), delong_variance(*sides) ** 0.5)
    assert min(ends) < 0 or max(ends) > 1
    assert delong_interval(evaluate(labels, scores)) == approx(np.clip(ends, 0, 1))


def test_an_auc_needs_3_cases_in_a_class_and_delong_8_with_some_variance():
    rankings = {size: evaluate(*two_models(size, 30)[:2]) for size in (2, 3, 7, 8)}
    assert [size for size, one in rankings.items() if roc_auc_interval(one)] == [3, 7, 8]
    assert [size for size, one in rankings.items() if delong_interval(one)] == [8]
    assert delong_interval(evaluate([0] * 9 + [1] * 9, range(18))) is None
    assert [gap_in_auc(*two_models(size, 30))[1] is None for size in (2, 7, 8)] == [1, 1, 0]


@pytest.mark.parametrize("area", [0.7, 0.97])
def test_an_areas_interval_is_a_rates_among_the_positives(area):
    ranking = evaluate(*two_models(30, 50)[:2])
    size = worth(area * (1 - area), 0.002, 30)
    expected = careful_ends(area, size, stats.t.ppf(0.975, 29))
    assert area_interval(area, 0.002, ranking) == approx(expected, abs=1e-5)


def average_precision(labels, scores, weights, prevalence):
    if prevalence:
        totals = np.where(labels, weights[labels].sum(), weights[~labels].sum())
        weights = weights / totals * np.where(labels, prevalence, 1 - prevalence)
    return average_precision_score(labels, scores, sample_weight=weights)


def slopes(labels, scores, weights, prevalence):
    """How scikit-learn's average precision moves with each row's weight."""
    nudges = 1e-5 * np.eye(len(labels))
    up, down = (
        np.array([average_precision(labels, scores, each, prevalence) for each in nudged])
        for nudged in (weights + nudges, weights - nudges)
    )
    return (up - down) / 2e-5


@pytest.mark.parametrize("prevalence", [None, 0.03])
def test_a_rows_influence_on_average_precision_is_its_slope_in_the_rows_weight(prevalence):
    labels, scores, _other = two_models(25, 35)
    weights, conditions = np.linspace(0.5, 3, 60), Conditions(prevalence=prevalence)
    clusters = np.arange(60) % 50
    ranking = Ranking.of(labels, scores, weights, clusters=clusters)
    expected = slopes(labels, scores, weights, prevalence)
    assert AreaInfluence.of(ranking, conditions).on(labels, scores)[1] == approx(expected, abs=1e-8)
    auc, area = linearised_areas(ranking, ranking.survey, conditions)
    assert area.influence @ area.influence == approx(cluster_variance(expected * weights, clusters))
    assert auc.influence @ auc.influence == approx(ranking.roc_auc_variance)


def test_the_gap_in_average_precision_has_the_delta_methods_t_test():
    labels, a, b = two_models(20, 30)
    gaps = np.subtract(*(slopes(labels, scores, np.ones(50), None) for scores in (a, b)))
    error = math.sqrt(gaps**2 @ np.where(labels, 20 / 19, 30 / 29))
    value = average_precision_score(labels, a) - average_precision_score(labels, b)
    found, _plain = gaps_in_areas(labels, a, b)[1]
    assert (found.value, found.p) == approx((value, 2 * stats.t.sf(value / error, 19)))
    assert found.interval[0] <= value - Z * error and value + Z * error <= found.interval[1]
    assert gaps_in_areas(*two_models(19, 30))[1][0].interval is None
    assert gaps_in_areas(labels, a, 2 * a)[1][0] == Difference(0)


def test_the_gap_in_auc_is_delongs_widened_by_each_models_own_interval():
    labels, a, b = two_models(12, 20)
    gaps = placed(labels, a) - placed(labels, b)
    value, variance = gaps[labels].mean(), delong_variance(gaps[labels], gaps[~labels])
    found, plain = gap_in_auc(labels, a, b)
    normal = stats.norm(value, variance**0.5)
    assert (*plain.interval, plain.p) == approx((*normal.interval(0.95), 2 * normal.cdf(0)))
    covariance = sum(
        np.cov(placed(labels, a)[side], placed(labels, b)[side]) / side.sum()
        for side in (labels, ~labels)
    )
    own = [
        np.subtract(roc_auc_interval(evaluate(labels, s)), roc_auc_score(labels, s)) for s in (a, b)
    ]
    correlation = covariance[0, 1] / covariance.diagonal().prod() ** 0.5
    ends = *mover(value, [own[0], own[1][::-1]], -correlation), *plain.interval
    assert (found.value, *found.interval, found.p) == approx((value, min(ends), max(ends), plain.p))


def test_counts_in_the_gap_in_auc_are_repeated_rows():
    rows, counts = two_models(12, 20), np.arange(32) % 3 + 1
    counted, repeated = gap_in_auc(*rows, counts), gap_in_auc(*(one.repeat(counts) for one in rows))
    assert (*counted[0].interval, counted[0].p) == approx((*repeated[0].interval, repeated[0].p))


def test_the_gap_in_auc_of_clusters_has_obuchowskis_variance_and_students_t():
    (labels, a, b), clusters = two_models(25, 40), np.arange(65) % 14
    gaps = placed(labels, a) - placed(labels, b)
    pulls = pulls_on_mean(gaps, labels) + pulls_on_mean(gaps, ~labels)
    t = gaps[labels].mean() / cluster_variance(pulls, clusters) ** 0.5
    freedom = min(kish_size(clusters[labels]), kish_size(clusters[~labels])) - 1
    assert gap_in_auc(labels, a, b, clusters=clusters)[0].p == approx(2 * stats.t.sf(t, freedom))


def test_models_that_rank_alike_have_no_test():
    labels, a, _b = two_models(12, 20)
    assert gap_in_auc(labels, a, 3 * a) == (Difference(0), None)


def test_a_gap_in_areas_is_never_narrower_than_normal_nor_out_of_range():
    narrow = area_difference(0.8, (0.79, 0.81), 0.7, (0.69, 0.71), 0.01, 0.01, 0.01)
    assert narrow == approx((0.1 - 0.1 * Z, 0.1 + 0.1 * Z))
    assert area_difference(0.6, (0, 1), 0.5, (0, 1), 0.25, 0.25, 1) == (-1, 1)


def test_an_area_that_never_varies_is_taken_as_unrelated_to_the_other():
    found = area_difference(1, (0.7, 1), 0.6, (0.4, 1), 0, 0.001, 0.001)
    assert found == approx((0.4 - 0.5, 0.4 + 0.2))


def test_who_is_right_counts_rows_or_weights():
    a, b = np.array([[1, 1, 1, 0, 0, 0], [1, 0, 0, 1, 1, 1]], bool)
    plain = PairedOutcomes.of(paired_outcome_codes(a, b), None)
    weighted = PairedOutcomes.of(paired_outcome_codes(a, b), np.arange(6) + 0.5)
    assert (plain, weighted) == ((1, 2, 3, 0), (0.5, 4, 13.5, 0))
    assert all(isinstance(count, int) for count in plain)
    assert plain + weighted == (1.5, 6, 16.5, 0)
    assert plain.net_share == approx(a.mean() - b.mean())


def bonett_and_price(only_a, only_b, size, freedom=math.inf):
    """Wald's, of rows that gain 1, 0 or -1, after one more row is given to each model."""
    counts = np.array([only_a, 1 - only_a - only_b, only_b]) * size + [1, 0, 1]
    mean = np.average([1, 0, -1], weights=counts)
    variance = np.average(([1, 0, -1] - mean) ** 2, weights=counts)
    return stats.t(freedom, mean, math.sqrt(variance / counts.sum()))


@pytest.mark.parametrize("cells", [(20, 9, 3, 5), (4, 3, 3, 0), (0, 6, 0, 0), (0, 0, 6, 0)])
def test_the_gap_in_a_rate_has_bonett_and_prices_interval_and_mcnemars_p(cells):
    found, (_both, a, b, _neither), size = (
        rate_difference(PairedOutcomes(*cells)),
        cells,
        sum(cells),
    )
    ends = bonett_and_price(a / size, b / size, size).interval(0.95)
    assert found.value == approx((a - b) / size)
    assert found.interval == approx(np.clip(ends, -1, 1))
    assert found.p == approx(stats.binomtest(a, a + b).pvalue)


@pytest.mark.parametrize("is_alike", [False, True])
def test_the_gap_in_a_clustered_rate_is_at_an_effective_size_of_at_most_its_rows(is_alike):
    codes = np.tile([0, 1, 1, 1, 2, 3], 40) if is_alike else np.repeat(range(4), [40, 50, 20, 10])
    clusters, gains = (
        np.arange(len(codes)) // (6 if is_alike else 7),
        np.array([0, 1, -1, 0])[codes],
    )
    draws = kish_size(clusters)
    size = worth(
        gains.var(), cluster_variance((gains - gains.mean()) / len(gains), clusters), draws
    )
    assert (size > len(gains)) == is_alike
    t = bonett_and_price(np.mean(gains > 0), np.mean(gains < 0), min(size, len(gains)), draws - 1)
    spread = Survey(codes < 2, gains, None, clusters).moments(codes, 4)
    found = rate_difference(PairedOutcomes.of(codes, None), spread)
    assert (*found.interval, found.p) == approx((*t.interval(0.95), 2 * t.cdf(0)))


def test_a_gap_in_a_rate_needs_rows_and_three_clusters():
    assert math.isnan(rate_difference(PairedOutcomes(0, 0, 0, 0)).value)
    codes = np.array([0, 1, 1, 3])
    spread = Survey(codes < 2, codes, None, codes % 2).moments(codes, 4)
    assert rate_difference(PairedOutcomes.of(codes, None), spread) == Difference(0.5)


@pytest.mark.parametrize(
    ("bounds", "p", "winners"),
    [
        ((0.1, 0.3), 0.049, ("a", "b")),
        ((0.1, 0.3), 0.05, (None, None)),
        ((0.1, 0.3), math.nan, (None, None)),
        ((0, 0.3), 0.01, (None, None)),
        ((-0.1, 0.3), 0.01, (None, None)),
        (None, 0.01, (None, None)),
    ],
)
def test_a_winner_needs_an_interval_without_zero_and_a_small_adjusted_p(bounds, p, winners):
    gap = Difference(0.2, bounds, 0.001, p)
    assert (gap.winner, gap.negated().winner) == winners
    assert gap.negated() == Difference(-0.2, bounds and (-0.3, -bounds[0]), 0.001, p)


def test_a_second_doubt_only_ever_widens():
    gap = Difference(0.2, (0.1, 0.3), 0.01)
    assert gap.widened_to((0.15, 0.25), 0.001) == gap
    assert gap.widened_to((0, 0.4), 0.3) == Difference(0.2, (0, 0.4), 0.3)
    assert gap.widened_to((-3, 3), 0.9).interval == (-1, 1)
    assert gap.widened_to(None, 0.3) == Difference(0.2)
    assert Difference(0.2).widened_to((0, 0.4), 0.3) == Difference(0.2)

"""The p of a slice's errors, against SciPy's distributions and sums over every cluster."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from engine.inference.slice_errors import Errors, _binned
from engine.inference.slices import excess_in_classes


def tail_and_z(draws):
    """Of the sum of a hypergeometric count for each class."""
    chances = np.ones(1)
    for _seen, size, errors, cases in draws:
        ways = [math.comb(errors, k) * math.comb(cases - errors, size - k) for k in range(size + 1)]
        chances = np.convolve(chances, [one / math.comb(cases, size) for one in ways])
    seen, counts = math.floor(sum(draw[0] for draw in draws)), np.arange(len(chances))
    mean = counts @ chances
    return chances[seen:].sum(), (seen - mean) / math.sqrt((counts - mean) ** 2 @ chances)


@pytest.mark.parametrize(
    "draws",
    [
        [(1, 1, 1, 2)],
        [(0, 5, 3, 20)],
        [(3, 5, 3, 20)],
        [(8, 9, 8, 10)],
        [(7, 10, 20, 4000)],
        [(2.9, 6, 9, 30)],
        [(4, 6, 9, 30), (1, 1, 1, 1), (0, 1, 0, 1), (5, 12, 7, 50)],
        [(135, 200, 500, 1000), (130, 200, 500, 1000)],
        [(20, 200, 500, 1000)],
    ],
)
def test_errors_are_hypergeometric_within_each_class(draws):
    assert excess_in_classes(draws) == approx(tail_and_z(draws), rel=1e-6, abs=0)


def test_a_count_that_could_not_be_otherwise_is_no_evidence():
    for draw in ((3, 10, 3, 10), (0, 4, 0, 10), (4, 4, 10, 10), (0, 0, 0, 0)):
        assert excess_in_classes([draw]) == (1, 0)


@pytest.mark.parametrize(("size", "seen"), [(20_000, 2250), (10**6, 100_400)])
def test_large_slices_keep_the_tail_of_the_exact_test(size, seen):
    count = stats.hypergeom(10 * size, size, size)
    p, z = excess_in_classes([(seen, size, size, 10 * size)])
    assert p == approx(count.sf(seen - 1), rel=1e-3, abs=0)
    assert z == approx((seen - count.mean()) / count.std())


def test_many_classes_are_pooled_by_how_hard_they_are_into_ten():
    hardness = np.random.default_rng(0).permutation(20)
    sizes = 20 * (20 - hardness)  # so that the number of errors is in another order than the rate
    wrong = np.concatenate([np.arange(n) % 20 < k for n, k in zip(sizes, hardness, strict=True)])
    errors = Errors(wrong, (3 * np.arange(20)).repeat(sizes))
    assert np.array_equal(errors.strata, (hardness // 2).repeat(sizes))


def test_cases_are_tallied_by_class_and_tested_exactly():
    wrong, classes = np.array([0, 1, 0, 1, 0], bool), np.array([4, 4, 1, 1, 7])
    errors = Errors(wrong, classes, np.array([30, 10, 70, 12, 5]))
    assert errors.totals.tolist() == [5, 0, 70, 12, 30, 10] and not errors.is_survey
    p = tail_and_z([(4, 8, 12, 82), (5, 8, 10, 40)])[0]
    assert errors.exact_p(np.array([0, 0, 4, 4, 3, 5 - 1e-9])) == approx(p)
    weighted = Errors(wrong, classes, np.array([30.0, 10, 70, 12, 5]))
    assert weighted.totals.tolist() == [1, 0, 1, 1, 1, 1] and weighted.is_survey
    assert weighted.expected_rate(np.array([1, 0, 0, 1, 0], bool)) == approx(
        (30 * 10 / 40 + 12 * 12 / 82) / 42
    )
    assert Errors(wrong[:1], classes[:1]).totals.tolist() == [1, 0]


def test_within_one_class_evidence_is_half_the_g_statistic_of_an_excess():
    errors = Errors(np.arange(200) < 40, np.zeros(200, int))
    slices = np.array([[20, 15], [0, 12], [60, 40], [1, 1], [40, 10], [45, 5], [160, 40], [0, 0]])
    g_tests = [
        stats.chi2_contingency([own, errors.totals - own], False, "log-likelihood").statistic
        for own in slices[:4]
    ]
    assert errors.evidence(1.0 * slices) == approx([*np.divide(g_tests, 2), 0, 0, 0, 0])


def test_across_classes_slight_evidence_is_half_the_mantel_haenszel_statistic():
    wrong, classes = np.array([0, 1, 0, 1], bool), np.array([0, 0, 1, 1])
    errors = Errors(wrong, classes, np.array([90_000, 10_000, 20_000, 30_000]))
    counts = [stats.hypergeom(100_000, 10_000, 20_000), stats.hypergeom(50_000, 30_000, 30_000)]
    statistic = (60 + 40) ** 2 / sum(one.var() for one in counts)
    tally = np.array([[18_000.0 - 60, 2000 + 60, 12_000 - 40, 18_000 + 40]])
    assert errors.evidence(tally) == approx([statistic / 2], rel=0.005)


def survey(clusters, size, inside, is_weighted, excess=0.4):
    """Clusters that differ in hardness, and a slice that is worse: most rows of the first few."""
    random, units = np.random.default_rng(0), np.arange(clusters).repeat(size)
    units = np.append(units, clusters + np.arange(10))  # and some of one row
    members = (units < inside) & (random.random(len(units)) < 0.9)
    classes = random.integers(0, 2, len(units))
    chances = 0.1 * classes + random.uniform(0, 0.3, clusters + 10)[units] + excess * members
    weights = random.uniform(1, 5, len(units)) if is_weighted else None
    return Errors(random.random(len(units)) < chances, classes, weights, 2 * units + 1), members


def three_tests(errors, members):
    """The self-normalised test, the cluster-robust t test and Chernoff's bound."""
    weights = np.ones(len(members)) if errors.weights is None else errors.weights
    alike = (errors.classes[:, None] == errors.classes) * weights
    rates, inside = (alike @ own / alike.sum(1) for own in (errors.is_wrong, members))
    contrast, residuals = members - inside, errors.is_wrong - rates
    excess = (weights * residuals)[members].sum()
    by_row = stats.norm.sf(excess / np.linalg.norm(weights * contrast * residuals))
    totals = (np.unique(errors.clusters)[:, None] == errors.clusters) * weights
    information = totals @ (contrast**2 * rates * (1 - rates))
    leverage = information / information.sum()
    gaps = (totals @ (contrast * residuals) - leverage * excess) / np.sqrt(1 - leverage)
    robust = stats.t.sf(excess / np.linalg.norm(gaps), 1 / (leverage @ leverage) - 1)
    sizes = totals.sum(1)
    outcomes = np.outer(totals @ contrast, totals @ residuals / sizes)

    def log_bound(tilt):
        return special.logsumexp(tilt * outcomes, 1, sizes / sizes.sum()).sum() - tilt * excess

    least = optimize.minimize_scalar(log_bound, bounds=(0, 5), options={"xatol": 1e-3}).fun
    return by_row, robust, math.exp(least)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("clusters", "inside", "excess", "largest"), [(60, 6, 0.6, 1), (30, 10, 1, 2), (90, 30, 1, 2)]
)
def test_with_clusters_the_most_cautious_test_counts(
    clusters, inside, excess, largest, is_weighted
):
    errors, members = survey(clusters, 12, inside, is_weighted, excess)
    expected = three_tests(errors, members)
    assert np.argmax(expected) == largest
    # The bound is sought on a grid, and many clusters are binned.
    tolerance = 1e-6 if largest == 1 else 0.004
    assert math.log(errors.survey_p(members)) == approx(math.log(max(expected)), rel=tolerance)
    assert errors.survey_p(~members) == 1


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_sampling_weights_in_any_unit_get_the_self_normalised_test(unit):
    errors, members = survey(30, 8, 12, is_weighted=True)
    alone = Errors(errors.is_wrong, errors.classes, unit * errors.weights)
    assert alone.survey_p(members) == approx(three_tests(errors, members)[0], rel=1e-6, abs=0)
    assert alone.survey_p(~members) == alone.survey_p(members | True) == 1


def test_a_slice_of_two_clusters_is_no_evidence_however_bad():
    clusters = np.arange(400) // 10
    errors = Errors((clusters < 2) | (np.arange(400) % 10 == 0), np.zeros(400, int), None, clusters)
    assert errors.survey_p(clusters < 2) == 1


def test_a_slice_that_fails_alike_in_every_cluster_is_beyond_doubt():
    members = np.arange(64) % 4 == 0
    classes, clusters = np.zeros(64, int), np.arange(64) // 4
    assert Errors(members, classes, None, clusters).survey_p(members) < 1e-20
    z = 16 * 0.75 / math.sqrt(16 * 0.75**4 + 48 * 0.25**4)  # weights still test it by row
    assert Errors(members, classes, np.ones(64), clusters).survey_p(members) == approx(
        stats.norm.sf(z), rel=1e-6, abs=0
    )


@pytest.mark.parametrize("are_failing", [True, False])
def test_a_few_clusters_that_agree_are_no_rarer_than_drawing_them_by_chance(are_failing):
    """Either those few always fail, or all the others do."""
    clusters = np.arange(600) // 10
    members = (clusters < 5) == are_failing
    errors = Errors(members, np.zeros(600, int), None, clusters)
    assert errors.survey_p(members) >= (5 / 60) ** 5 * (55 / 60) ** 55 * (1 - 1e-9)


@pytest.mark.parametrize(
    ("clusters", "errors_in_ten"), [((6, 1, 53), (5, 10, 0)), ((20, 30, 10), (10, 8, 0))]
)
def test_chernoffs_bound_is_found_however_skewed_the_clusters(clusters, errors_in_ten):
    units, places = np.divmod(np.arange(600), 10)
    wrong, members = places < np.repeat(errors_in_ten, clusters)[units], units < clusters[0]
    errors = Errors(wrong, np.zeros(600, int), None, units)
    assert errors.survey_p(members) == approx(three_tests(errors, members)[2], rel=0.15)


def test_a_far_heavier_row_of_another_class_changes_nothing():
    errors, members = survey(30, 8, 12, is_weighted=True)
    rows = errors.is_wrong, errors.classes, errors.weights
    with_heavy = Errors(*map(np.append, rows, (False, 2, 1e6)))
    assert with_heavy.survey_p(np.append(members, False)) == approx(Errors(*rows).survey_p(members))


@pytest.mark.parametrize("unit", [1e-6, 1, 1e3])
def test_many_clusters_are_summed_up_by_a_few_points_with_the_same_moments(unit):
    values, weights = np.random.default_rng(0).random((2, 500))
    points, masses = _binned(unit * values, weights)
    assert len(points) <= 64
    for power in range(3):
        assert masses @ (points / unit) ** power == approx(weights @ values**power, rel=1e-3)

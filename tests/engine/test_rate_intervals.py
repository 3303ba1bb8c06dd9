"""The intervals of one confusion matrix, and the distributions behind them."""

import math
from operator import attrgetter

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from scipy.special import expit, logit

from engine import Conditions, evaluate, interval
from engine.evaluators.uncertainty import Intervals
from engine.inference.distributions import binomial_cdf, holm, sign_test, student_p, student_t
from engine.inference.folds import OverFolds
from engine.inference.intervals import dependence as dependence_of
from engine.inference.rates import Rate, mover_interval, wilson
from engine.metrics.counts import Counts
from tests.engine.interval_oracle import (
    careful_ends,
    cluster_variance,
    clustered_rate,
    derivatives,
    mover,
    pulls_on_mean,
    score_ends,
)
from tests.oracle import figures


def sites(kind, count=12):
    """Labels, calls and clusters. A site's "skill" helps both classes; its "mood" only one."""
    random = np.random.default_rng(2)
    clusters = np.arange(count).repeat(random.integers(20, 50, count))
    labels = random.random(len(clusters)) < random.uniform(0.2, 0.6, count)[clusters]
    signs = np.where(labels, 1, -1)
    shift = random.normal(0, 0.7, count)[clusters] * (signs if kind == "skill" else 1)
    return labels, random.normal(size=len(labels)) + 0.6 * signs + shift > 0, clusters


def counts_of(labels, calls, clusters):
    return evaluate(labels, calls * 0.9, clusters=clusters).at(0.5)


def correlation_of(of_positives, of_negatives, labels, clusters):
    pulls = pulls_on_mean(of_positives, labels), pulls_on_mean(of_negatives, ~labels)
    return np.corrcoef([np.bincount(clusters, one) for one in pulls])[0, 1]


def extremes(key, *rates):
    """A metric's ends, as recall, specificity and prevalence share one margin in squares."""

    def metric(direction):
        steps = direction / np.linalg.norm(direction)
        found, cleared, share = (
            rate[0] + abs(step) * (careful_ends(*rate)[int(step > 0)] - rate[0])
            for rate, step in zip(rates, steps, strict=True)
        )
        cells = share * found, (1 - share) * (1 - cleared), share * (1 - found)
        return float(figures(*cells, (1 - share) * cleared)[key])

    def lowest(sign):
        starts = ([-sign, -sign, side] for side in (-0.3, 0.3))
        return sign * min(
            optimize.minimize(lambda x: sign * metric(x), start, method="Nelder-Mead").fun
            for start in starts
        )

    return np.array([lowest(1), lowest(-1)])


def interval_in_slice(key, counts, conditions):
    return Intervals(counts, conditions, is_slice=True).around(key)


@pytest.mark.parametrize("freedom", [1, 1.5, 3, 12, 200, 999, 1000, 40_000, 1e6, math.inf])
def test_students_t_is_scipys_at_any_freedom(freedom):
    assert student_t(freedom) == approx(
        stats.t.ppf(0.975, freedom), rel=2e-9 if freedom > 2 else 1e-7
    )
    for t in (0, -0.3, 2, 4, math.inf):
        expected = 2 * stats.t.sf(abs(t), freedom)
        assert student_p(t, freedom) == approx(expected, rel=1e-3 if freedom > 1e5 else 1e-6)
        assert student_p(t, freedom) <= 1


def test_under_one_degree_of_freedom_counts_as_one():
    assert student_t(0.2) == approx(stats.cauchy.ppf(0.975))


def test_the_binomial_tail_is_scipys_and_runs_on_between_whole_numbers():
    assert binomial_cdf(np.arange(8), 6, 0.3) == approx(stats.binom.cdf(np.arange(8), 6, 0.3))
    assert binomial_cdf(5.5, 6, 0.3) == approx(stats.beta.sf(0.3, 6.5, 0.5))
    assert binomial_cdf(6, 6, 1.0) == 1


def test_holms_p_is_at_most_one():
    assert holm(np.array([0.6, 0.01, 0.7])) == approx([1, 0.03, 1])


def test_two_folds_are_the_fewest_with_an_interval():
    none, one, two = (OverFolds.of([math.nan, *gaps]) for gaps in ([], [0.2], [0.2, 0.3]))
    assert math.isnan(none.mean) and none.interval is None
    assert one.mean == 0.2 and one.interval is None and math.isnan(one.p)
    t = stats.t(1, 0.25, np.std([0.2, 0.3], ddof=1) * 1.5**0.5)
    assert (*two.interval, two.p) == approx((*t.interval(0.95), 2 * t.cdf(0)))


def test_folds_that_agree_exactly_leave_no_doubt():
    assert (OverFolds.of([0, 0, 0]).p, OverFolds.of([0.25] * 3).p) == (1, 0)


@pytest.mark.parametrize("tries", [7, 10.3, 40, 333])
def test_wilsons_interval_is_the_same_for_numbers_and_arrays(tries):
    hits = np.array([0, 0.5, 1, 4, tries - 0.5, tries])
    expected = np.array([score_ends(one / tries, tries, 2.5) for one in hits])
    for found in (
        np.transpose(wilson(hits, tries, 2.5)),
        [wilson(one, tries, 2.5) for one in hits],
    ):
        assert np.array(found) == approx(expected)


def test_rounding_never_takes_wilsons_ends_off_0_and_1():
    sizes, criticals = np.arange(1.0, 300), np.linspace(1.9, 9, 299)
    assert set(wilson(0 * sizes, sizes, criticals)[0]) == {0}
    assert set(wilson(sizes, sizes, criticals)[1]) == {1}
    for size, critical in zip(sizes, criticals, strict=True):
        assert (wilson(0, size, critical)[0], wilson(size, size, critical)[1]) == (0, 1)


@pytest.mark.parametrize("hits", [0, 0.5, 1, 2, 3, 3.4, 3.6, 4, 30, 56, 57, 58, 59, 60])
def test_up_to_three_cases_have_poissons_bound_at_the_near_end(hits):
    assert Rate(hits / 60, 60).modified_interval() == approx(careful_ends(hits / 60, 60), abs=2e-6)


def test_a_sum_reaches_as_far_as_its_correlated_terms():
    assert mover_interval(1, [3, 5], [5, 3], -0.5) == approx((1 - 19**0.5, 1 + 19**0.5))
    assert mover_interval(1, [0.1, 0.1], [math.inf, 0], -1) == (1, math.inf)


@pytest.mark.parametrize("kind", ["skill", "mood"])
def test_a_clustered_rate_has_wilsons_interval_at_its_effective_size(kind):
    labels, calls, clusters = rows = sites(kind)
    for key, hits, among in (("recall", calls, labels), ("npv", ~labels, ~calls)):
        expected = careful_ends(*clustered_rate(hits, among, clusters))
        assert interval(key, counts_of(*rows)) == approx(expected)


def test_clusters_that_all_fare_alike_are_worth_no_more_than_their_rows():
    counts = counts_of(np.ones(200, bool), np.arange(200) % 2 == 0, np.arange(200) // 2)
    assert interval("recall", counts) == approx(score_ends(0.5, 200, stats.t.ppf(0.975, 99)))


@pytest.mark.parametrize("kind", ["skill", "mood"])
@pytest.mark.parametrize("key", ["lr_positive", "lr_negative"])
def test_clusters_widen_a_likelihood_ratio_if_its_rates_move_apart(key, kind):
    labels, calls, clusters = rows = sites(kind)
    hits = calls if key == "lr_positive" else ~calls
    top, bottom = (clustered_rate(hits, among, clusters) for among in (labels, ~labels))
    correlation = correlation_of(hits, hits, labels, clusters)
    assert correlation < -0.3 if kind == "skill" else correlation > 0.3
    for side, ratio in enumerate(interval(key, counts_of(*rows))):
        reaches = careful_ends(*top) - top[0], ratio * (careful_ends(*bottom)[::-1] - bottom[0])
        ends = mover(top[0] - ratio * bottom[0], reaches, max(-correlation, 0))
        assert ends[side] == approx(0, abs=1e-9)


@pytest.mark.parametrize("kind", ["skill", "mood"])
def test_clusters_widen_the_odds_ratio_if_its_rates_move_together(kind):
    labels, calls, clusters = rows = sites(kind)
    rates = [clustered_rate(calls == labels, among, clusters) for among in (labels, ~labels)]
    reaches = [logit(careful_ends(*rate)) - logit(rate[0]) for rate in rates]
    correlation = max(correlation_of(calls, ~calls, labels, clusters), 0)
    expected = mover(sum(logit(rate[0]) for rate in rates), reaches, correlation)
    assert interval("odds_ratio", counts_of(*rows)) == approx(np.exp(expected))


def test_clusters_that_barely_differ_still_show_how_two_rates_covary():
    labels, clusters = np.arange(80) % 20 < 10, np.arange(80) // 20
    is_right = np.arange(80) % 10 < np.array([7, 7, 7, 8])[clusters]
    rate = clustered_rate(is_right, labels, clusters)
    expected = mover(2 * logit(rate[0]), [logit(careful_ends(*rate)) - logit(rate[0])] * 2, 1)
    found = interval("odds_ratio", counts_of(labels, is_right == labels, clusters))
    assert found == approx(np.exp(expected), rel=1e-4)


@pytest.mark.parametrize("weights", [None, [0.5] * 100])
def test_the_odds_ratio_of_independent_rows_adds_two_logits(weights):
    labels, scores = np.repeat([1, 0, 1, 0], [30, 9, 10, 51]), np.repeat([0.9, 0.1], [39, 61])
    counts = evaluate(labels, scores, weights=weights).at(0.5)
    reaches = [logit(score_ends(*rate)) - logit(rate[0]) for rate in ((0.75, 40), (0.85, 60))]
    expected = np.exp(mover(math.log(30 * 51 / 9 / 10), reaches))
    assert interval("odds_ratio", counts) == approx(expected, rel=0.05 if weights else 1e-9)


def test_an_empty_cell_leaves_a_ratio_open_at_one_end():
    recall, specificity = score_ends(0.75, 40), score_ends(1, 60)
    low = math.exp(logit(recall[0]) + logit(specificity[0]))
    assert interval("odds_ratio", Counts(30, 0, 10, 60)) == approx((low, math.inf))
    assert interval("odds_ratio", Counts(10, 60, 30, 0)) == approx((0, 1 / low))
    low, high = interval("lr_positive", Counts(30, 0, 10, 60))
    assert math.hypot(0.75 - recall[0], low * (1 - specificity[0])) == approx(0.75)
    assert high == math.inf
    assert interval("lr_positive", Counts(0, 30, 60, 10)) == approx((0, 1 / low))


@pytest.mark.parametrize("key", ["precision", "fdr", "npv"])
def test_a_predictive_value_follows_bayes_rule_at_each_end(key):
    counts = Counts(30, 9, 10, 51)
    ratios = interval("lr_negative" if key == "npv" else "lr_positive", counts)
    positive = expit(logit(0.2) + np.log(ratios))
    expected = positive if key == "precision" else 1 - positive[::-1]
    assert interval(key, counts, Conditions(prevalence=0.2)) == approx(expected)


@pytest.mark.parametrize("key", ["mcc", "balanced_accuracy"])
@pytest.mark.parametrize("cells", [(3, 2, 2, 4), (4, 12, 1, 5), (1, 1, 3, 30), (9, 1, 5, 2)])
def test_a_metric_of_three_rates_spans_its_extremes_within_their_intervals(key, cells):
    tp, fp, fn, tn = cells
    rates = [(hits / size, size) for hits, size in ((tp, tp + fn), (tn, tn + fp))]
    expected = extremes(key, *rates, ((tp + fn) / sum(cells), sum(cells)))
    assert interval(key, Counts(*cells)) == approx(expected, abs=0.005 * np.ptp(expected))


@pytest.mark.parametrize("kind", ["skill", "mood"])
@pytest.mark.parametrize("key", ["mcc", "balanced_accuracy"])
def test_clusters_stretch_an_interval_by_how_its_rates_covary(key, kind):
    labels, calls, clusters = rows = sites(kind, 6)
    parts = (calls, labels), (~calls, ~labels), (labels, np.ones(len(labels), bool))
    rates = [clustered_rate(*part, clusters) for part in parts]

    def figure(shares):
        found, cleared, share = shares
        cells = share * found, (1 - share) * (1 - cleared), share * (1 - found)
        return float(figures(*cells, (1 - share) * cleared)[key])

    shares = np.array([rate[0] for rate in rates])
    pulls = derivatives(figure, shares)[:, None] * [pulls_on_mean(*part) for part in parts]
    apart = sum(cluster_variance(one, clusters) for one in pulls)
    dependence = max(cluster_variance(pulls.sum(0), clusters) / apart, 1) ** 0.5
    assert dependence_of(attrgetter(key), counts_of(*rows)) == approx(dependence, rel=1e-5)
    value = figure(shares)
    expected = np.clip(value + dependence * (extremes(key, *rates) - value), -1, 1)
    assert interval(key, counts_of(*rows)) == approx(expected, abs=0.005 * np.ptp(expected))


def test_an_interval_holds_its_figure_and_stays_in_range():
    assert interval("f1", Counts(9, 0, 0, 9))[1] == 1
    assert interval("mcc", Counts(0, 9, 9, 0))[0] == -1
    labels, clusters = np.arange(12) % 2 == 0, np.arange(12) // 4
    low, high = interval("mcc", counts_of(labels, np.arange(12) % 3 == 0, clusters))
    assert -1 <= low < -0.5 and 0.5 < high <= 1


@pytest.mark.parametrize("key", ["mcc", "lr_positive", "odds_ratio"])
@pytest.mark.parametrize("is_rare", [True, False])
def test_a_figure_of_both_classes_needs_three_clusters_of_each(key, is_rare):
    clusters, calls = np.arange(40) // 4, np.arange(40) % 2 == 0
    found = [
        interval(key, counts_of((clusters < n) == is_rare, calls, clusters)) for n in (0, 2, 3)
    ]
    assert found[:2] == [None, None] and found[2]


@pytest.mark.parametrize(
    ("key", "cells"),
    [("precision", (30, 9, 10, 51)), ("npv", (30, 9, 10, 51)), ("f1", (2, 9, 1, 51))],
)
def test_a_slice_adds_the_doubt_of_its_own_prevalence(key, cells):
    counts, assumed = Counts(*cells), Conditions(prevalence=0.1)
    seen = counts.prevalence
    shares = expit(logit(careful_ends(seen, counts.total)) - logit(seen) + logit(0.1))
    moved = sorted(Conditions(prevalence=share).figure(key, counts) for share in shares)
    value = assumed.figure(key, counts)
    expected = mover(value, np.array([interval(key, counts, assumed), moved]) - value)
    assert interval_in_slice(key, counts, assumed) == approx(np.clip(expected, 0, 1), abs=1e-5)


def test_a_slice_adds_no_doubt_to_what_no_prevalence_changes():
    counts, assumed = Counts(30, 9, 10, 51), Conditions(prevalence=0.1)
    assert interval_in_slice("recall", counts, assumed) == interval("recall", counts)
    assert interval_in_slice("precision", counts, Conditions()) == interval("precision", counts)
    assert interval_in_slice("precision", Counts(0, 0, 10, 51), assumed) is None


@pytest.mark.parametrize("cells", [(9, 1, 1, 9), (7, 3, 3, 7), (5, 6, 5, 4), (6, 5, 4, 5)])
@pytest.mark.parametrize("key", ["odds_ratio", "lr_positive", "mcc"])
def test_clusters_that_are_all_the_same_are_about_as_sure_as_their_rows(key, cells):
    labels, calls = (np.tile(np.repeat(one, cells), 40) for one in ([1, 0, 1, 0], [1, 1, 0, 0]))
    found = interval(key, counts_of(labels, calls, np.arange(800) // 20))
    plain = interval(key, Counts(*(40 * cell for cell in cells)))
    assert 1 < np.ptp(found) / np.ptp(plain) < 1.7


@pytest.mark.parametrize("tosses", [0, 1, 2, 9, 40, 1001, 10**6, 10**7 + 1, 10**15])
@pytest.mark.parametrize("deviations", [0, 1, 3, 8])
def test_the_sign_test_is_the_binomial_tail(tosses, deviations):
    heads = max(int(tosses / 2 - deviations * tosses**0.5 / 2), 0)
    expected = stats.binom.cdf(heads, tosses, 0.5)
    if tosses > 1e12:  # older SciPy is off by 2% there, where the binomial is as good as normal
        expected = stats.norm.cdf(heads + 0.5, tosses / 2, tosses**0.5 / 2)
    assert sign_test(heads, tosses) == approx(expected, rel=1e-4 if tosses > 1e6 else 1e-8, abs=0)

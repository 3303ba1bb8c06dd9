"""Intervals where a figure meets the end of its range, or a sample is worth very little."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine import Conditions, evaluate, reliability, resample
from engine.evaluators.uncertainty import Intervals
from engine.inference.intervals import interval
from engine.inference.slices import excess_in_classes
from engine.metrics.counts import Counts
from engine.metrics.ranking import Ranking
from tests.engine.interval_oracle import careful_ends, score_ends, worth


def test_discrimination_is_at_most_the_uncertainty_of_a_coin():
    chances = np.tile([0.001, 0.999], 30)
    labels = (chances > 0.5) ^ (np.arange(60) < 4)
    ranking = Ranking.of(labels, chances, clusters=np.arange(60) // 2)
    assert reliability(ranking).intervals["discrimination"][1] == 0.25


def test_miscalibration_is_at_most_one():
    labels, chances = np.repeat([0, 0, 1], [1, 19, 20]), np.repeat([0.01, 0.99, 0.01], [1, 19, 20])
    found = reliability(evaluate(labels, chances), Conditions(prevalence=0.001))
    assert found.intervals["miscalibration"][1] == 1


def test_a_resampled_auc_with_two_pairs_out_of_order_reaches_one_and_no_further():
    for size in range(30, 46):
        labels = np.repeat([0, 1, 0, 1], [45, 1, 2, size])
        high = resample(evaluate(labels, np.arange(len(labels))), draws=50).roc_auc[1]
        assert 1 - 1e-12 < high <= 1


def test_the_precision_of_finding_a_few_positives_reaches_as_high_as_wilsons():
    ranking = evaluate(np.repeat([1, 0, 0], [20, 2000, 50]), np.repeat([0.8, 0.2], [2020, 50]))
    expected = score_ends(20 / 2020, 2020, stats.t.ppf(0.975, 19))[1]
    assert resample(ranking, draws=3000).pr_band[1, -1] == approx(expected, rel=0.01)


def test_a_slice_without_an_error_has_a_p_of_at_most_one():
    for size in range(2, 8):
        assert 1 - 1e-12 < excess_in_classes([(0, size, 10, 20)])[0] <= 1


@pytest.mark.parametrize(("key", "prevalence"), [("npv", 1 - 1e-16), ("precision", 1e-16)])
def test_a_slice_keeps_its_interval_at_a_prevalence_next_to_certainty(key, prevalence):
    intervals = Intervals(Counts(30, 1, 10, 1), Conditions(prevalence=prevalence), is_slice=True)
    low, high = intervals.around(key)
    assert 0 <= low < 1e-12 and low < high < 1e-6


def test_light_positives_among_heavy_negatives_may_be_worth_under_a_case_and_have_an_interval():
    labels, scores = np.repeat([1, 0, 0], 10), np.repeat([0.8, 0.8, 0.2], 10)
    weights = np.repeat([1.0, 1.0, 20.0], 10)
    counts = Ranking.of(labels == 1, scores, weights).at(0.5)
    # A miss would weigh as the other low scores do, which is twice all the positives.
    expected = careful_ends(1, worth(0, 0, 0.5), stats.t.ppf(0.975, 9))
    assert interval("recall", counts) == approx(expected, abs=1e-4)


@pytest.mark.parametrize("key", ["f1", "mcc"])
def test_more_copies_of_each_row_in_its_cluster_change_no_interval(key):
    random = np.random.default_rng(0)
    clusters, labels = np.arange(200) // 20, np.arange(200) % 2 == 0
    scores = 1.0 * (labels == (random.random(200) < 0.5 + clusters / 20))

    def ends(copies):
        rows = labels.repeat(copies), scores.repeat(copies)
        return interval(key, Ranking.of(*rows, clusters=clusters.repeat(copies)).at(0.5))

    assert ends(1000) == approx(ends(2), abs=1e-6)

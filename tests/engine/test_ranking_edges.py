"""Rankings and thresholds at the edges: very many rows or none, tiny weights, extreme scores."""

import math
import sys

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from engine.metrics.ranking import Ranking
from engine.metrics.scales import ScoreScale
from engine.metrics.sorted_scores import sorted_cuts
from engine.metrics.thresholds import default_threshold, shortest_threshold, step
from tests import oracle

LARGEST = sys.float_info.max


def ranked(scores, **options):
    """Positives and negatives in turn."""
    return Ranking.of(np.arange(len(scores)) % 2 == 0, np.array(scores, float), **options)


def beside(score, floats):
    return score + floats * math.ulp(score)


def test_one_class_of_very_many_rows_is_picked_out_and_sorted():
    rng = np.random.default_rng(0)
    members, scores = rng.random(600_000) < 0.9, rng.normal(size=600_000)
    assert np.array_equal(sorted_cuts(members, scores, -1), np.sort(-scores[members]))


def test_areas_and_delongs_variance_of_many_rows_follow_from_their_ranks():
    rng = np.random.default_rng(0)
    labels = rng.random(90_000) < 0.8
    scores = rng.normal(labels)
    ranking, ranks = Ranking.of(labels, scores), rankdata(scores)
    of_positives = (ranks[labels] - rankdata(scores[labels])) / (~labels).sum()
    of_negatives = (ranks[~labels] - rankdata(scores[~labels])) / labels.sum()
    assert ranking.roc_auc == pytest.approx(of_positives.mean())
    assert ranking.roc_auc_variance == pytest.approx(
        oracle.delong_variance(of_positives, of_negatives)
    )
    partial = np.maximum(of_positives - 0.3, 0).mean()
    assert ranking.partial_roc_auc(0.7) == pytest.approx(partial)


def test_two_rows_of_each_class_are_enough_for_a_variance():
    scores = np.array([4, 3, 2, 1])
    expected = oracle.delong_variance(*oracle.placements(scores % 2 == 0, scores))
    assert ranked(scores).roc_auc_variance == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_unit_of_the_weights_does_not_matter(unit):
    labels, scores = oracle.tied_scores(0, 30)
    weights = np.linspace(0.5, 2, 30)
    expected = roc_auc_score(labels, scores, sample_weight=weights)
    assert Ranking.of(labels, scores, unit * weights).roc_auc == pytest.approx(expected)


def test_rounding_takes_no_perfect_area_above_one():
    rng = np.random.default_rng(0)
    for _trial in range(100):
        weights = np.exp(rng.normal(0, 3, 30))
        ranking = Ranking.of(np.arange(30) >= 10, np.arange(30.0), weights)
        assert 1 - 1e-12 < ranking.roc_auc <= 1
        assert 1 - 1e-12 < ranking.average_precision <= 1


def test_the_nth_score_takes_counts_as_repeated_rows():
    scores, counts = np.array([5.0, 1, 3, 2]), np.array([2, 3, 0, 1])
    side = Ranking.of(np.ones(4, bool), scores, counts).positives
    assert side.nth(np.arange(1, 7)).tolist() == sorted(scores.repeat(counts))


def test_lower_scores_are_flagged_downwards_from_a_zero_with_no_minus_sign():
    ranking = ranked([-0.0, 1], lower_is_positive=True)
    assert (ranking.operator, str(ranking.thresholds().tolist())) == ("≤", "[0.0, 1.0]")


def test_no_rows_have_an_extent_and_a_threshold_of_zero():
    ranking = ranked([], scale=ScoreScale.RAW)
    assert (ranking.extent, default_threshold(ranking)) == ((0, 0), 0)


def test_logits_become_probabilities_in_a_survey_too():
    logits = [2, -1, 0.5, 1]
    converted = ranked(logits, scale=ScoreScale.LOGIT, clusters=np.arange(4)).as_probabilities
    assert converted.scale is ScoreScale.PROBABILITY
    assert converted.survey.cuts == pytest.approx(expit(logits))


@pytest.mark.parametrize(("scores", "scale"), [([0.2, 1.5], None), ([20, 150], ScoreScale.PERCENT)])
def test_scores_past_certainty_are_no_probabilities(scores, scale):
    assert ranked(scores, scale=scale).as_probabilities is None


def test_a_probability_is_spelt_in_any_scale():
    assert ScoreScale.PERCENT.from_probability(np.array([0.07, 0.0725])).tolist() == [7, 7.25]
    assert ScoreScale.LOGIT.from_probability(np.array([-0.5, 1.5])).tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize(
    ("scores", "scale", "expected"),
    [
        ([1, 9], ScoreScale.PERCENT, 50),
        ([1, 9], ScoreScale.LOGIT, 0),
        ([0.5, 1.5], None, 1),
        ([0, 6], None, 3),
        ([-6, 0], None, -3),
        ([27.3, beside(27.3, 2)], None, beside(27.3, 1)),
        ([beside(27.3, -2), 27.3], None, 27.3),
    ],
)
def test_the_default_threshold_is_even_odds_or_parts_the_scores_in_half(scores, scale, expected):
    assert default_threshold(ranked(scores, scale=scale)) == expected


@pytest.mark.parametrize(
    ("scores", "threshold", "expected"),
    [
        ([-math.inf, 1], -math.inf, -math.inf),
        ([1, LARGEST], math.inf, math.inf),
        ([-0.5, 0], -0.4, 0),
        ([1.95, 3.5], 2.6, 3),
        ([2.1, 3.5], 2.2, 3),
        ([1.5, 2.9], 2.8, 2),
    ],
)
def test_a_tidied_threshold_is_the_nearest_short_one_in_its_gap(scores, threshold, expected):
    assert shortest_threshold(ranked(scores), threshold) == expected


@pytest.mark.parametrize(("threshold", "by"), [(40, 1), (-3, -1)])
def test_a_step_past_the_last_score_goes_nowhere(threshold, by):
    assert step(ranked([-3, 2, 30]), threshold, by) == threshold

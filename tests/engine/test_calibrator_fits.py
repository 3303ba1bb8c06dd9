"""Calibrators fitted straight to a ranking: many rows, wild scores, and what counts as sound."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.isotonic import IsotonicRegression

from engine.metrics.calibrator_fits import isotonic, platt
from engine.metrics.calibrators import Calibrator, is_sound
from engine.metrics.isotonic import reliability_curve
from engine.metrics.ranking import Ranking
from engine.metrics.scales import ScoreScale
from tests.engine.recalibration_data import cases

RAW = ScoreScale.RAW


def ranked(labels, scores, counts=None):
    counts = None if counts is None else np.array(counts)
    return Ranking.of(np.array(labels, bool), np.array(scores, float), counts)


def assert_is_platts(fitted, labels, scores, counts):
    """At the best line, the gaps from Platt's targets cancel and do not go with the score."""
    negatives, positives = np.bincount(labels, counts)
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    gaps = counts / counts.sum() * (fitted.probabilities(scores) - targets)
    assert (gaps.sum(), gaps @ scores / scores.std()) == pytest.approx((0, 0), abs=1e-11)


@pytest.mark.parametrize("seed", range(12))
def test_platt_reaches_the_best_line_for_very_uneven_counts(seed):
    rng = np.random.default_rng(seed)
    labels, scores = np.arange(8) % 2, rng.uniform(-5, 5, 8)
    counts = 10 ** rng.integers(0, 5, 8)
    assert_is_platts(platt(ranked(labels, scores, counts)), labels, scores, counts)


@pytest.mark.parametrize(("negatives", "positives"), [(6059, 13), (579_752, 6), (268, 543_025)])
def test_platt_is_not_made_certain_by_a_rare_class_that_lies_apart(negatives, positives):
    fitted = platt(ranked([0, 1], [-1.37, 4.69], [negatives, positives]))
    errors = abs(fitted.probabilities([-1.37, 4.69]) - [0, 1])
    assert errors == pytest.approx([1 / (negatives + 2), 1 / (positives + 2)], rel=1e-5)


def test_platt_uses_every_one_of_many_rows():
    labels, scores = cases(210_000).values()
    counts = np.arange(len(labels)) % 3 + 1
    assert_is_platts(platt(ranked(labels, scores, counts)), labels, scores, counts)


@pytest.mark.parametrize("wild", [(np.inf, -np.inf), (9999, -9999), (1e200, -1e200)])
def test_counts_are_repeated_rows_beside_wild_scores(wild):
    labels, scores = cases(60).values()
    labels, scores, counts = np.append(labels, [1, 0]), np.append(scores, wild), np.arange(62) % 4
    counts[-2:] = 1
    counted = platt(ranked(labels, scores, counts))
    repeated = platt(ranked(labels.repeat(counts), scores.repeat(counts)))
    assert repeated.slope > 0.1
    assert (counted.slope, counted.intercept) == pytest.approx((repeated.slope, repeated.intercept))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_few_wild_scores_at_either_end_do_not_flatten_the_line(sign):
    labels, scores = cases(300).values()
    plain = platt(ranked(labels, scores))
    wild = platt(ranked([*labels, *[sign > 0] * 3], [*scores, *[sign * 9999] * 3]))
    assert wild.slope == pytest.approx(plain.slope, rel=0.01)


@pytest.mark.parametrize("fit", [platt, isotonic])
def test_a_constant_score_gets_the_assumed_prevalence_everywhere(fit):
    fitted = fit(ranked([1, 0, 0, 1, 0], [3] * 5), 0.1)
    assert (fitted.prevalence, fitted.scale) == (0.1, RAW)
    assert fitted.probabilities([-np.inf, 3, np.inf]) == pytest.approx([0.1] * 3)


def test_isotonic_steps_end_where_scikit_learns_do_for_every_small_sample():
    for kinds in itertools.product(["0", "1", "01"], repeat=4):
        labels = [int(label) for kind in kinds for label in kind]
        scores = [score + 2 for score, kind in enumerate(kinds) for _label in kind]
        if len(set(labels)) == 2:
            oracle = IsotonicRegression().fit(scores, labels)
            assert isotonic(ranked(labels, scores)).knots == tuple(oracle.X_thresholds_)


def test_a_pure_lowest_step_is_held_down_only_by_the_next():
    fitted = isotonic(ranked([0, 0, 1, 1], [2, 3, 3, 4], [1, 19, 1, 1]))
    assert fitted.heights == pytest.approx([0.05, 0.05, 0.75])


@pytest.mark.parametrize("levels", [999, 1000, 1001, 2500])
def test_an_isotonic_fit_has_at_most_a_thousand_levels_and_spans_every_score(levels):
    scores = np.arange(1, levels + 1)
    counts = np.append(scores, levels + 1 - scores)
    fitted = isotonic(ranked(np.repeat([1, 0], levels), np.tile(scores, 2), counts))
    assert len(set(fitted.heights)) == min(levels, 1000)
    assert (fitted.knots[0], fitted.knots[-1]) == (1, levels)
    assert fitted.probabilities(scores) == pytest.approx(scores / (levels + 1), abs=0.0011)


def test_infinite_scores_tie_with_the_last_finite_ones():
    labels = [0, 1, 0, 0, 1, 1]
    infinite = isotonic(ranked(labels, [-np.inf, 2, 3, 4, 5, np.inf]))
    assert infinite == isotonic(ranked(labels, [2, 2, 3, 4, 5, 5]))


def test_a_knot_at_zero_has_no_minus_sign():
    ranking = Ranking.of(np.array([True, False]), np.array([0.0, 2.0]), lower_is_positive=True)
    assert str(isotonic(ranking).knots) == "(0.0, 2.0)"


def test_single_precision_scores_are_calibrated_in_double():
    calibrator, scores = Calibrator(RAW, 0.3), np.array([[1, 70]], np.float32)
    assert calibrator.probabilities(scores)[0] == pytest.approx(expit([0.3, 21]), rel=1e-12)
    assert calibrator.class_probabilities(scores)[0] == pytest.approx(softmax([0.3, 21]), rel=1e-12)


def test_a_steep_line_takes_the_largest_scores_without_overflow():
    assert Calibrator(RAW, 50).probabilities([-1e308, 1e308]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("method", "changes", "expected"),
    [
        ("platt", {"prevalence": 0.2}, True),
        ("platt", {"prevalence": 0}, False),
        ("platt", {"prevalence": 1}, False),
        ("platt", {"slope": -2}, True),
        ("temperature", {"slope": 0.5}, True),
        ("temperature", {"slope": 0}, False),
    ],
)
def test_a_calibrator_is_sound_only_if_its_method_could_give_it(method, changes, expected):
    assert is_sound(replace(Calibrator(RAW), **changes), method) == expected


@pytest.mark.parametrize("seed", range(6))
def test_the_reliability_curve_is_scikit_learns_where_some_weights_are_too_small_to_count(seed):
    rng = np.random.default_rng(seed)
    scores = rng.random(150)
    labels, weights = rng.random(150) < scores, np.where(scores // 0.1 == 5, 1e-30, 1.0)
    curve = reliability_curve(ranked(labels, scores, weights))
    scores, labels = scores[weights == 1], labels[weights == 1]
    expected = IsotonicRegression().fit_transform(scores, labels)
    assert curve.observed[curve.run_of(scores)] == pytest.approx(expected)
    assert curve.shares == pytest.approx(np.bincount(curve.run_of(scores)) / len(scores))
    assert curve.brier == pytest.approx(np.mean((labels - expected) ** 2))


def test_neighbouring_runs_that_are_as_often_positive_are_one():
    curve = reliability_curve(ranked([1, 0, 1, 0], [0.2, 0.2, 0.7, 0.7]))
    assert np.ravel(curve.corners).tolist() == [0.2, 0.7, 0.5, 0.5]


def test_platt_stops_at_the_best_line_when_rounding_hides_any_further_gain():
    fitted = platt(ranked([0, 1], [-4, 3e12], [10**9, 10**15]))
    assert fitted.probabilities([-4, 3e12]) == pytest.approx([1e-9, 1], rel=1e-5, abs=0)


def test_one_rare_score_far_out_does_not_hide_the_slope_between_huge_counts():
    labels, scores = [0, 1, 1, 1], [-2, 2, 1, 3e12]
    fitted = platt(ranked(labels, scores, [1000, 10**15, 10**9, 1]))
    assert fitted.probabilities([-2, 2]) == pytest.approx([1 / 1002, 1], abs=1e-3)

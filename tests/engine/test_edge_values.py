"""Just either side of the limits in metrics, inference and decisions, mostly worked by hand."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss

from engine import (
    Conditions,
    Problem,
    Rule,
    analyse,
    choose,
    evaluate,
    label_figures,
    load,
    resample,
)
from engine.decisions.confidence_rules import ConfidenceRule
from engine.inference.areas import linearised_areas
from engine.inference.class_cells import ClassCells
from engine.inference.paired import Difference, compare_areas
from engine.inference.resampling import can_resample, group_cuts
from engine.metrics.calibration import brier
from engine.metrics.calibrator_fits import platt
from engine.metrics.calibrators import Calibrator, is_sound
from engine.metrics.ranking import Ranking
from engine.metrics.registry import MATRIX_METRICS
from engine.metrics.scales import ScoreScale
from engine.metrics.survey import Survey
from engine.metrics.thresholds import shortest_threshold
from tests.engine.recalibration_data import cases, sigmoid_of


@pytest.mark.parametrize("confidence", [0, 1, 1.5, 95])
def test_a_confidence_lies_strictly_between_0_and_1(confidence):
    with pytest.raises(Problem, match="between 0 and 1"):
        Rule("recall", 0.9, confidence)


def test_an_error_may_cost_nothing():
    ranking = evaluate([1, 0, 0, 1], [0.2, 0.4, 0.6, 0.8])
    assert ranking.at(choose(ranking, "cost", Conditions(cost_fp=0))).fn == 0
    assert ranking.at(choose(ranking, "cost", Conditions(cost_fn=0))).fp == 0


@pytest.mark.parametrize(
    ("interval", "winner"),
    [
        ((0.01, 0.2), "a"),
        ((-0.2, -0.01), "b"),
        ((-0.1, 0.1), None),
        ((0, 0.1), None),
        ((-0.1, 0), None),
    ],
)
def test_a_winner_needs_an_interval_clear_of_zero_as_well_as_a_small_p(interval, winner):
    assert Difference(sum(interval) / 2, interval, 0.01, 0.01).winner == winner
    assert Difference(sum(interval) / 2, interval, 0.01, 0.05).winner is None


def test_two_sources_of_doubt_give_the_outer_ends_and_the_larger_p():
    first = Difference(0.2, (0.1, 0.4), 0.01)
    both = first.widened_to((-0.1, 0.3), 0.2)
    assert (both.value, both.interval, both.p) == (0.2, (-0.1, 0.4), 0.2)
    assert first.widened_to((-3, 3), 0.9).interval == (-1, 1)
    assert first.widened_to(None, 0.9).interval is None


@pytest.mark.parametrize(("positives", "is_enough"), [(19, False), (20, True)])
def test_resampling_needs_twenty_of_each(positives, is_enough):
    assert can_resample(evaluate(np.arange(60) < positives, np.arange(60) % 7)) is is_enough


def test_pooled_groups_keep_each_positive_near_either_end():
    cuts = group_cuts(evaluate(np.arange(40_000) % 2, np.arange(40_000)))
    positives = np.arange(1, 40_000, 2)
    assert len(cuts) < 4100
    assert np.isin([positives[:20], positives[-20:]], cuts).all()


def test_two_clusters_are_the_fewest_that_have_a_variance():
    def variance(clusters):
        survey = Survey(np.ones(4, bool), np.zeros(4), None, np.array(clusters))
        return survey.moments(np.array([0, 0, 1, 1]), 2).variance(np.array([1, -1]) / 8)

    assert variance([0, 0, 1, 1]) == pytest.approx(np.var([1, 0], ddof=1) / 2)
    assert np.isnan(variance([0, 0, 0, 0]))


def test_platt_on_scores_that_are_all_alike_gives_the_prevalence_to_any_score():
    fitted = platt(evaluate([0, 0, 0, 1] * 2, [3.0] * 8))
    assert fitted.probabilities([-5, 3, 9]) == pytest.approx([0.25] * 3)


@pytest.mark.parametrize(
    ("heights", "expected"), [((0, 1), True), ((0, 1.01), False), ((-0.01, 1), False)]
)
def test_a_saved_isotonic_fit_holds_only_probabilities(heights, expected):
    fitted = Calibrator(ScoreScale.RAW, knots=(0.1, 0.9), heights=heights)
    assert is_sound(fitted, "isotonic") is expected


def test_a_threshold_far_past_a_top_score_of_zero_comes_back_to_one():
    assert shortest_threshold(evaluate([0, 1], [-1.0, 0.0]), 50) == 1


def test_platt_takes_the_logit_of_scores_that_look_like_probabilities():
    label, margin = cases().values()
    found = platt(evaluate(label, expit(margin))).probabilities(expit(margin))
    assert found == pytest.approx(sigmoid_of(margin, label)(margin), abs=1e-5)


def test_the_brier_score_counts_every_batch_of_a_long_file():
    random = np.random.default_rng(0)
    labels, chances = random.integers(2, size=80_000), random.random(80_000)
    assert brier(evaluate(labels, chances)) == pytest.approx(brier_score_loss(labels, chances))


def test_cells_of_a_survey_may_be_empty():
    survey = Survey(np.array([True, False]), np.ones(2), np.array([1.0, 0.5]), None)
    assert survey.moments_at(0).products.tolist() == np.diag([1, 0.25, 0, 0]).tolist()


def test_a_cell_weighs_at_least_what_the_other_three_imply():
    is_positive, scores = np.array([True, False, True, False]), np.array([1.0, 1, 0, 0])
    survey = Survey(is_positive, scores, np.array([0.25, 0.5, 0.1, 1]), None)
    # Low scores weigh twice as much among the negatives, so a miss may weigh twice a hit.
    # Among the positives it is the high ones, which takes a false alarm to the most there is.
    assert survey.moments_at(0.5).heaviest == pytest.approx([0.25, 1, 0.5, 1])


def test_a_label_that_is_true_once_and_never_predicted_has_no_precision_to_its_credit():
    cat = {"cat": [1, 0, 1, 0], "cat_score": [0.9, 0.2, 0.8, 0.1]}
    dog = {"dog": [1, 0, 0, 0], "dog_score": [0.4, 0.3, 0.2, 0.1]}
    assert label_figures(analyse(load(cat | dog))).average("precision", "macro") == 0.5


def test_the_roc_band_leaves_zero_once_enough_negatives_lie_beyond():
    labels = np.arange(470) < 100
    scores = np.random.default_rng(0).normal(2.5 * labels)
    assert resample(evaluate(labels, scores), draws=50).roc_band[0, 1] > 0
    assert resample(evaluate(labels[:-1], scores[:-1]), draws=50).roc_band[0, 1] == 0


def test_an_auc_is_not_tested_against_hard_predictions():
    labels, scores = np.arange(40) % 2 == 1, np.arange(40.0)
    scored, hard = evaluate(labels, scores), Ranking.of(labels, 1.0 * (scores > 19), is_hard=True)
    rows = Survey(labels, scores, None, None)
    for pair in ((scored, hard), (hard, scored)):
        difference, delong = compare_areas(*(linearised_areas(model, rows)[0] for model in pair))
        assert (difference.interval, delong) == (None, None)


def test_a_bound_on_the_error_must_rule_something_out():
    with pytest.raises(Problem):
        ConfidenceRule("error", 1)


def test_each_cell_has_its_place_in_the_formula_of_precision():
    roles = [MATRIX_METRICS["precision"].role_of(cell) for cell in ("tp", "fp", "fn")]
    assert roles == ["numerator and denominator", "denominator", ""]


@pytest.mark.parametrize(("key", "bound"), [("magic", None), ("f1", 0.5), ("recall", None)])
def test_only_a_known_figure_makes_a_rule_and_only_a_bound_has_a_value(key, bound):
    with pytest.raises(Problem):
        Rule(key, bound)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_weights_in_any_unit_are_worth_as_many_cases(unit):
    survey = Survey(np.ones(3, bool), np.zeros(3), unit * np.array([1, 1, 2]), None)
    assert survey.class_moments.kish_size(np.ones(2)) == pytest.approx(4**2 / 6)


def test_right_and_wrong_rows_are_added_up_within_each_cluster():
    survey = Survey(np.ones(6, bool), np.zeros(6), None, np.array([0, 0, 0, 1, 1, 2]))
    cells = ClassCells.of_survey(3, np.zeros(6, int), np.array([0, 0, 1, 0, 2, 1]), survey)
    by_cluster = np.array([[2, 1], [1, 1], [0, 1]])
    assert cells.right_and_wrong.products == pytest.approx(by_cluster.T @ by_cluster)

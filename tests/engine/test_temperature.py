"""The search for a temperature, on rows whose best one is known in closed form."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

from engine import Conditions, analyse, apply, load, summarise
from engine.library import studies
from engine.metrics.calibrators import gaps_to_top
from engine.metrics.scales import ScoreScale
from engine.metrics.temperature import inverse_temperature


def slope_of(scores, truth, weights=None):
    gaps = gaps_to_top(np.array(scores, float), ScoreScale.LOGIT)
    return inverse_temperature(
        lambda: np.array_split(gaps, 3), np.array(truth), weights and np.array(weights)
    )


@pytest.mark.parametrize("gap", [1e-9, 3, 1e9])
@pytest.mark.parametrize("accuracy", [0.500001, 0.51, *expit(np.exp([-2, 0, 2])), 0.999999])
def test_equally_sure_rows_are_made_as_sure_as_they_are_right(accuracy, gap):
    slope = slope_of([[gap, 0]] * 2, [0, 1], [accuracy, 1 - accuracy])
    assert slope * gap == pytest.approx(logit(accuracy), rel=1e-7)


def test_a_model_worse_than_chance_is_flattened():
    assert 0 < slope_of([[3, 0]] * 3, [0, 1, 1]) < 1e-6


@pytest.mark.parametrize(
    ("scores", "truth", "weight"),
    [([0, 5, 1], -1, 1), ([0, 5, -np.inf], 2, 1), ([1, 1, 1], 0, 1), ([0, 1e12, 0], 0, 0)],
    ids=["no column", "out of reach", "all tied", "no weight"],
)
def test_rows_that_say_nothing_of_a_temperature_do_not_move_it(scores, truth, weight):
    rows = [[2, 0, -np.inf]] * 2 + [scores] * 5
    slope = slope_of(rows, [0, 1] + [truth] * 5, [3, 1] + [weight] * 5)
    assert expit(2 * slope) == pytest.approx(3 / 4)
    assert slope_of([scores], [truth], [weight]) == 1


@pytest.mark.parametrize(("weights", "cases"), [([2, 6], 8), ([0.5] * 3, 3), ([0.2, 0.6], 1.6)])
def test_rows_that_are_all_right_get_laplaces_confidence_for_their_effective_number(weights, cases):
    slope = slope_of([[1, 0]] * len(weights), [0] * len(weights), weights)
    assert expit(slope) == pytest.approx((cases + 1) / (cases + 2))


@pytest.mark.parametrize(("wrong", "confidence"), [(7000, 0.9), (0, 70_001 / 70_002)])
def test_every_one_of_many_rows_counts(wrong, confidence):
    slope = slope_of(np.tile([8, 0], (70_000, 1)), np.repeat([1, 0], [wrong, 70_000 - wrong]))
    assert 8 * slope == pytest.approx(logit(confidence))


def test_so_many_right_rows_that_their_target_rounds_to_one_are_made_certain():
    assert expit(3 * slope_of([[3, 0]], [0], [10**17])) == pytest.approx(1, abs=1e-15)


def test_the_temperature_of_two_classes_follows_an_assumed_prevalence():
    dice = np.random.default_rng(0)
    logits = dice.normal(-2, 1.5, 20_000)
    dataset = load({"label": 1 * (dice.random(20_000) < expit(logits)), "score": expit(2 * logits)})
    analysis = analyse(dataset, calibrate="temperature", conditions=Conditions(prevalence=0.5))
    model = summarise(analysis)["models"][0]
    assert model["recalibration"]["temperature"] == pytest.approx(2, rel=0.05)
    assert model["calibration"]["predicted"] == pytest.approx(0.5, abs=0.01)


def test_a_temperature_that_was_saved_without_the_prevalence_opens_as_it_ships():
    saved = Path(__file__).parents[1] / "data/format-2/sharp.limen"
    opened = studies.open(saved).calibrator.probabilities([0.2, 0.9])
    assert apply(saved, {"score": [0.2, 0.9]})["probability"].to_list() == pytest.approx(opened)
    assert opened == pytest.approx(expit(0.39939212 * logit([0.2, 0.9])))

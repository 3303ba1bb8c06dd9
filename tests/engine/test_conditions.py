"""A matrix's shares and formulas, and the conditions under which it is read."""

import math

import pytest
from sklearn.metrics import confusion_matrix

from engine import Conditions, Problem
from engine.metrics.counts import Counts
from engine.metrics.registry import MATRIX_METRICS

COUNTS = Counts(tp=7, fp=3, fn=2, tn=13)
RATES = [key for key, metric in MATRIX_METRICS.items() if metric.is_rate]


@pytest.mark.parametrize(("of", "theirs"), [("total", "all"), ("row", "true"), ("column", "pred")])
def test_a_cells_share_is_scikit_learns(of, theirs):
    cells = "tn", "fp", "fn", "tp"
    weights = [getattr(COUNTS, cell) for cell in cells]
    expected = confusion_matrix([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=weights, normalize=theirs)
    assert [COUNTS.share(cell, of) for cell in cells] == pytest.approx(expected.ravel())


@pytest.mark.parametrize("key", RATES)
def test_a_rates_written_formula_works_out_to_its_value(key):
    assert eval(MATRIX_METRICS[key].in_counts(COUNTS)) == pytest.approx(getattr(COUNTS, key))


def test_a_ratio_of_one_matrix_is_a_plain_float():
    assert repr(Counts(tp=1, fp=0, fn=1, tn=1).lr_positive) == "inf"


def test_a_formula_has_brackets_only_round_a_sum():
    assert MATRIX_METRICS["recall"].in_symbols() == "TP / (TP + FN)"


def test_the_rates_that_only_serve_plots_and_rules_are_not_listed():
    assert {key for key in RATES if not MATRIX_METRICS[key].is_listed} == {"fnr", "prevalence"}


@pytest.mark.parametrize("key", RATES)
def test_a_rate_is_named_with_the_prevalence_just_when_that_moves_it(key):
    rare, name = Conditions(prevalence=0.01), MATRIX_METRICS[key].name
    resampled = Counts(tp=7 * 16, fp=3 * 9 * 99, fn=2 * 16, tn=13 * 9 * 99)
    assert rare.figure(key, COUNTS) == pytest.approx(getattr(resampled, key))
    is_moved = getattr(resampled, key) != pytest.approx(getattr(COUNTS, key))
    assert rare.qualify(key) == (f"{name} at 1%" if is_moved else name)
    assert Conditions().qualify(key) == name


def test_no_prevalence_moves_recall_even_by_rounding():
    for percent in range(1, 100):
        assert Conditions(prevalence=percent / 100).figure("recall", COUNTS) == 7 / 9


@pytest.mark.parametrize(
    "costs", [(-1, 1), (1, math.inf), (math.nan, 1), (0, 0), ("", 1), ("amount", -1)]
)
def test_unusable_costs_are_refused(costs):
    with pytest.raises(Problem, match="Costs must be"):
        Conditions(*costs)


@pytest.mark.parametrize("prevalence", [-0.1, 0, 1, 1.5, math.nan])
def test_an_impossible_prevalence_is_refused(prevalence):
    with pytest.raises(Problem, match="strictly between"):
        Conditions(prevalence=prevalence)


@pytest.mark.parametrize("part", [Counts(2, 0, 1, 0), Counts(0, 2, 0, 1), Counts(0, 0, 0, 0)])
def test_a_part_without_both_classes_is_taken_as_it_is(part):
    assert Conditions(2, 5, 0.1).within(part, COUNTS) == Conditions(2, 5)


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        (Conditions(), ""),
        (Conditions(2, 5), "a false alarm costs 2, a miss 5"),
        (Conditions(prevalence=0.1), "prevalence 10%"),
        (Conditions(2, "sum", 0.1), "prevalence 10%; a false alarm costs 2, a miss its “sum”"),
    ],
)
def test_conditions_state_only_what_was_given(conditions, words):
    assert conditions.describe() == words

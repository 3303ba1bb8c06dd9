"""Rules that run again on each bootstrap draw, against cases whose draws can be worked out."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine import Conditions, Rule, choose, evaluate, optimism
from engine.base.progress import silent
from engine.decisions import redrawing
from engine.decisions.objectives import Bound
from engine.decisions.redrawing import in_and_out_of_bag, tuning_cuts, without_guarantee
from engine.decisions.retuning import Resamples, bootstrap_test
from engine.inference.resampling import Units, group_cuts
from engine.metrics.conditions import AS_IN_FILE
from engine.metrics.costs import CostedRows
from engine.metrics.ranking import Ranking
from engine.metrics.survey import Survey


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rule_that_needs_the_top_positive_is_unmet_when_that_is_not_drawn(sign):
    labels, scores = [1] * 20 + [0] * 60, sign * np.array([9] + [1] * 19 + [5] * 60)
    ranking = evaluate(labels, scores, lower_is_positive=sign < 0)
    found = optimism(ranking, Rule("precision", 0.9), draws=401)
    assert found.unmet == approx(0.95**20, abs=0.06) and found.thresholds == (9 * sign, 9 * sign)
    # Whenever it is drawn it is not out of bag, so nothing there is flagged.
    assert math.isnan(found.expected["precision"]) and found.expected["recall"] == 0
    assert vars(found.out_of_bag) == approx(
        {"tp": 0, "fp": 0, "fn": 19 / math.e, "tn": 60 / math.e}, rel=0.08
    )


def test_a_cut_at_the_lowest_drawn_positive_misses_those_under_it():
    ranking = evaluate([1] * 30 + [0] * 30, [*range(1, 31), *[0] * 30])
    found = optimism(ranking, Rule("recall", 1), draws=401)
    # The k lowest are all left out with a chance of (1 - k/30)**30: 13% for two, and 1.4% for four.
    assert found.thresholds == (1, 4) and found.unmet == 0
    for draws in (3, 9):  # the ends are thresholds that were chosen, and nothing in between
        assert set(optimism(ranking, Rule("recall", 0.5), draws=draws).thresholds) < set(range(31))
    missed = sum((1 - k / 30) ** 30 for k in range(1, 30))
    assert found.out_of_bag.fn == approx(missed, abs=0.12)
    assert found.expected == approx({"recall": 1 - missed / (30 / math.e), "fpr": 0}, abs=0.015)


def test_what_cannot_be_resampled_or_needs_none_has_no_optimism():
    assert optimism(evaluate([0, 0, 1, 1], range(4)), Rule("f1"), draws=9)
    assert optimism(evaluate([0, 0, 0, 1], range(4)), Rule("f1"), draws=9) is None
    assert optimism(evaluate([0, 0, 1, 1], [1] * 4), Rule("precision", 0.9), draws=9) is None
    ranking = evaluate(np.arange(80) >= 40, range(80))
    assert optimism(ranking, Rule("recall", 0.8, 0.9), draws=9) is None
    assert optimism(ranking, Rule.parse("f1, recall>=0.8", 0.9), draws=9)


def test_a_guarantee_is_resampled_as_the_plain_bounds_that_it_reached():
    ranking = evaluate(np.arange(400) % 2, np.arange(400) + 200 * (np.arange(400) % 2))
    misses, alarms = (stats.binom.ppf(0.1, 200, rate) - 1 for rate in (0.3, 0.4))
    plain = without_guarantee(ranking, Rule.parse("f1, recall>=0.7, fpr<=0.4", 0.8))
    assert plain == Rule.of(
        ["f1", Bound("recall", (200 - misses) / 200), Bound("fpr", alarms / 200)]
    )
    out_of_reach = without_guarantee(ranking, Rule("recall", 0.999, 0.8))
    assert out_of_reach == Rule("recall", 0.999) == without_guarantee(ranking, out_of_reach)


@pytest.mark.parametrize(
    ("weights", "clusters", "most_repeated", "variance"),
    [
        (None, None, 999, 20),
        (4, None, 160 * 4, 80),
        (4, None, 0, 80),
        (4.0, None, 999, 320),
        (4, np.arange(160), 999, 320),
    ],
)
def test_rows_with_costs_are_drawn_as_cases_unless_they_belong_together(
    weights, clusters, most_repeated, variance, monkeypatch
):
    monkeypatch.setattr(redrawing, "_MAX_REPEATED", most_repeated)
    labels, scores, each = np.arange(160) < 80, np.arange(160) % 2 * 1.0, weights or 1
    rows = Survey(labels, scores, weights and np.full(160, weights), clusters)
    ranking, costed = Ranking.of(labels, scores), CostedRows(rows, np.where(labels, 7.0, 2))
    batches = in_and_out_of_bag(ranking, costed, group_cuts(ranking), 200, silent)
    at_one = [[one.at(np.full(50, 2)) for one in pair] for pair in batches]
    drawn, left_out = (np.ravel([pair[at][0].fn for pair in at_one]) for at in (0, 1))
    assert (drawn.mean(), left_out.mean()) == approx((40 * each, 40 * each / math.e), rel=0.04)
    assert drawn.var() == approx(1.5 * variance, rel=0.25)  # binomial: 160 × 1/4 × 3/4
    for counts, losses in at_one[0]:
        np.testing.assert_allclose(losses, (2 * counts.fp, 7 * counts.fn))


def test_a_row_with_a_cost_is_out_of_bag_just_when_it_is_not_drawn():
    labels, scores = np.arange(20) < 10, -np.arange(20.0)
    costed = CostedRows(Survey(labels, scores, None, None), np.ones(20))
    ranking = Ranking.of(labels, scores)
    [(drawn, left_out)] = in_and_out_of_bag(ranking, costed, group_cuts(ranking), 20, silent)
    own_groups = np.s_[:, 2:21:2]
    assert np.array_equal(
        left_out.cases.positives[own_groups], drawn.cases.positives[own_groups] == 0
    )


def test_the_cost_to_expect_goes_by_the_rows_own_costs():
    labels, scores = np.arange(200) < 100, np.repeat([0.0, 1, 0, 1], [20, 80, 90, 10])
    ranking, rows = Ranking.of(labels, scores), Survey(labels, scores, None, None)
    for miss, threshold, cost in ((1, 1, 30 / 200), (50, 0, 100 / 200)):
        costed = CostedRows(rows, np.where(labels, miss, 1.0))
        found = optimism(ranking, Rule("cost"), Conditions(1, "amount"), draws=100, costed=costed)
        assert found.thresholds == (threshold, threshold)
        assert found.expected["cost"] == approx(cost, rel=0.07)


@pytest.mark.parametrize("rule", ["f1", "recall>=0.9", "fpr<=0.01"])
def test_fewer_cuts_far_from_the_chosen_ones_leave_the_optimism_as_it_was(rule, monkeypatch):
    labels = np.arange(6000) < 1500
    ranking = evaluate(labels, np.random.default_rng(0).normal(1.5 * labels))
    rule = Rule.parse(rule)
    assert len(tuning_cuts(ranking, rule, AS_IN_FILE, None)) < len(group_cuts(ranking)) / 6
    thinned = optimism(ranking, rule)
    monkeypatch.setattr(redrawing, "_FEW_STEPS", math.inf)
    whole = optimism(ranking, rule)
    assert thinned.expected == approx(whole.expected, abs=0.002)
    assert thinned.thresholds == approx(whole.thresholds, abs=0.1 * np.ptp(whole.thresholds))


def retuned(labels, first, second, sign=1, conditions=AS_IN_FILE, costs=None):
    """Each model is its cuts and its rule. With no rule it stays at 0.5."""
    units = Units(np.arange(len(labels)), len(labels))
    resamples = Resamples(units, np.concatenate(list(units.multiples(400, silent))))
    observed, drawn = [], []
    for cuts, rule in (first, second):
        rows, chosen = Survey(labels, cuts, None, None), np.full(400, 0.5)
        ranking, threshold = Ranking.of(labels, sign * cuts, None, sign < 0), sign * 0.5
        if rule:
            costed = None if costs is None else CostedRows(rows, costs)
            chosen = resamples.tuned_cuts(ranking, rows, rule, conditions, costed)
            threshold = choose(ranking, rule, Conditions(1, 1 if costs is None else costs[0]))
        counts = ranking.at(threshold)
        observed.append([counts.recall, counts.specificity])
        drawn.append(resamples.rates(rows, chosen))
    return list(map(bootstrap_test, np.subtract(*observed), np.subtract(*drawn)))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("rule", [None, Rule("youden")])
def test_a_cut_that_never_moves_gives_the_paired_interval(rule, sign):
    labels = np.arange(400) < 200
    first = np.repeat([1.0, 1, 0, 0, 0, 0, 1, 1], [130, 40, 20, 10, 140, 15, 35, 10])
    second = np.repeat([1.0, 0, 1, 0, 0, 1, 0, 1], [130, 40, 20, 10, 140, 15, 35, 10])
    found = retuned(labels, (first, rule), (second, None), sign)
    for (ends, p), gaps in zip(
        found, ((first - second)[:200], (second - first)[200:]), strict=True
    ):
        assert ends == approx(stats.norm.interval(0.95, gaps.mean(), stats.sem(gaps)), abs=0.015)
        assert 0.002 < p < 0.03


def test_a_rule_that_pins_recall_moves_the_doubt_to_specificity():
    labels, cuts = np.arange(200) % 2 == 0, np.linspace(0, 1, 200)
    pair = (cuts, Rule("recall", 0.5)), (1.0 * labels, None)
    (recall, _p), (specificity, _p) = retuned(labels, *pair)
    assert recall == approx((-0.5, -0.5), abs=0.05)  # or 0.1, at a fixed cut
    assert specificity == approx(stats.norm.interval(0.95, -0.5, math.sqrt(0.5 / 100)), abs=0.03)


def test_a_comparison_tunes_by_the_rows_costs_and_is_withheld_if_the_rule_often_fails():
    labels, cuts = np.arange(200) < 100, np.repeat([0.0, 1, 0, 1], [20, 80, 90, 10])
    perfect, thrifty = (1.0 * labels, None), (cuts, Rule("cost"))
    costs = np.where(labels, 50, 1.0)
    found = retuned(labels, perfect, thrifty, 1, Conditions(1, "amount"), costs)
    assert found == [((0, 0), 1), ((1, 1), 0)]
    fragile = cuts, Rule("precision", 0.88)
    for ends, p in retuned(labels, perfect, fragile):
        assert ends is None and math.isnan(p)


@pytest.mark.parametrize("sign", [1, -1])
def test_skewed_draws_get_the_wider_end_and_the_larger_p_of_the_percentile_and_the_normal(sign):
    gaps = np.repeat([0.0, 0.3, 0.4, np.nan], [39, 156, 195, 10])  # the rule fails in 2.5%
    error = np.nanstd(gaps)
    ends, p = bootstrap_test(sign * 0.35, sign * gaps)
    assert ends == approx(sorted([0, sign * stats.norm.ppf(0.975, 0.35, error)]))
    assert p == approx(2 * 39 / 390)
    assert bootstrap_test(sign * 0.05, sign * gaps)[1] == approx(2 * stats.norm.sf(0.05 / error))
    assert bootstrap_test(0.35, np.append(gaps, np.nan))[0] is None

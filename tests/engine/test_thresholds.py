import math

import numpy as np
import pytest
from scipy.stats import binomtest

from engine import Conditions, Problem, Rule, analyse, choose, evaluate, load
from engine.analysis.policy import FittedPolicy
from engine.base import display
from engine.metrics.ranking import Ranking
from engine.metrics.thresholds import default_threshold, shortest_threshold, step
from tests.oracle import divide, figures, recount, tied_scores

RULES = "f1 youden mcc accuracy cost precision>=0.7 recall>=0.8 fpr<=0.2 flagged<=9".split()


def merit(rule, cells):
    """Higher is better; NaN rules the cut out."""
    seen = figures(**cells)
    seen |= {
        "youden": seen["recall"] - seen["fpr"],
        "cost": -(2 * cells["fp"] + 5 * cells["fn"]),
        "mcc": round(float(seen["mcc"]), 12),
        "precision>=0.7": cells["tp"] if seen["precision"] >= divide(7, 10) else math.nan,
        "recall>=0.8": -cells["fp"] if seen["recall"] >= divide(8, 10) else math.nan,
        "fpr<=0.2": cells["tp"] if seen["fpr"] <= divide(2, 10) else math.nan,
        "flagged<=9": cells["tp"] if cells["tp"] + cells["fp"] <= 9 else math.nan,
    }
    return seen[rule]


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_picks_what_brute_force_picks(rule):
    for seed in range(60):
        labels, scores = tied_scores(seed)
        weights = np.random.default_rng(seed).integers(1, 4, len(labels)) if seed % 3 else None
        sign = -1 if seed % 4 == 0 else 1
        strictest_first = sign * np.append(math.inf, np.unique(sign * scores)[::-1])
        matrices = [recount(labels, scores, cut, weights, sign < 0) for cut in strictest_first]
        allowed = [cells for cells in matrices if not math.isnan(merit(rule, cells))]
        ranking = evaluate(labels, scores, weights=weights, lower_is_positive=sign < 0)
        if not allowed:
            with pytest.raises(Problem):
                choose(ranking, rule)
            continue
        best = max(allowed, key=lambda cells: (merit(rule, cells), -cells["fp"] - cells["fn"]))
        threshold = choose(ranking, rule, Conditions(cost_fp=2, cost_fn=5))
        assert recount(labels, scores, threshold, weights, sign < 0) == best, seed


def test_a_bound_that_no_cut_meets_gives_the_best_that_can():
    with pytest.raises(Problem, match=r"best that can be reached is 50\.0%, at score ≥ 2"):
        choose(evaluate([0, 1, 0], [1, 2, 3]), "precision>=90%")


@pytest.mark.parametrize("text", ["best", "recall", "recall<=0.5", "f1>=0.5", "fpr<=5"])
def test_what_is_no_rule_is_refused(text):
    with pytest.raises(Problem):
        Rule.parse(text)


def ladder(size):
    return evaluate([1] * size + [0] * size, [*range(size), *np.arange(size) - 0.5])


@pytest.mark.parametrize(("size", "rank"), [(59, 1), (100, 2), (200, 5), (1000, 39)])
def test_guarantees_cut_at_the_reference_order_statistics(size, rank):
    ranking = ladder(size)
    assert ranking.at(choose(ranking, Rule("recall", 0.95, 0.95))).fn == rank - 1
    assert ranking.at(choose(ranking, Rule("fpr", 0.05, 0.95))).fp == rank - 1


def test_a_guarantee_says_how_many_rows_it_needs():
    with pytest.raises(Problem, match="needs 59 positives and you have 58"):
        choose(ladder(58), Rule("recall", 0.95, 0.95))


def test_guaranteed_precision_passes_a_binomial_test():
    labels, scores = tied_scores(2, 3000)
    ranking = evaluate(labels, scores)
    counts = ranking.at(choose(ranking, Rule("precision", 0.7, 0.95)))
    assert binomtest(counts.tp, counts.flagged, 0.7, "greater").pvalue < 0.05
    with pytest.raises(Problem, match="No threshold guarantees"):
        choose(ladder(500), Rule("precision", 0.9, 0.95))


def passing_holm(p_values, risk):
    """The step-down procedure as textbooks give it: the indices of the rejected hypotheses."""
    rejected = []
    for index in np.argsort(p_values):
        if p_values[index] > risk / (len(p_values) - len(rejected)):
            break
        rejected.append(index)
    return rejected


@pytest.mark.parametrize("seed", range(12))
def test_guaranteed_precision_allows_for_having_tried_twenty_cuts(seed):
    random = np.random.default_rng(seed)
    labels = random.random(400) < 0.5
    scores = random.normal(size=400) + 1.2 * labels
    fewest = next(rows for rows in range(400) if 0.7**rows <= 0.05 / 20)
    sizes = np.geomspace(fewest, 400, 20).round().astype(int)
    hits = labels[np.argsort(-scores)].cumsum()[sizes - 1]
    p_values = [binomtest(*cut, 0.7, "greater").pvalue for cut in zip(hits, sizes, strict=True)]
    passing = passing_holm(p_values, 0.05)
    ranking, rule = evaluate(labels, scores), Rule("precision", 0.7, 0.95)
    if passing:
        assert ranking.at(choose(ranking, rule)).tp == hits[passing].max()
    else:
        with pytest.raises(Problem, match="No threshold guarantees"):
            choose(ranking, rule)


@pytest.mark.parametrize("seed", range(20))
def test_a_tidied_threshold_is_the_shortest_that_gives_the_same_matrix(seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=30) * 10.0 ** random.integers(-9, 9)
    ranking = evaluate(np.arange(30) % 2, scores, lower_is_positive=bool(seed % 2))
    for dragged in (*scores, *random.uniform(scores.min(), scores.max(), 20)):
        tidied = shortest_threshold(ranking, dragged)
        assert ranking.at(tidied) == ranking.at(dragged)
        for digits in range(16):
            rounded = float(f"{dragged:.{digits}e}")
            if rounded != tidied and float(f"{tidied:.{digits}e}") != tidied:
                assert ranking.at(rounded) != ranking.at(dragged)


def test_tidying_keeps_neighbouring_floats_apart():
    scores = [0.3, math.nextafter(0.3, 1)]
    assert shortest_threshold(evaluate([0, 1], scores), scores[1]) == scores[1]


@pytest.mark.parametrize("is_lower", [False, True])
def test_stepping_visits_every_distinct_matrix_and_stops_at_the_ends(is_lower):
    ranking = evaluate([0, 1, 0, 1, 1], [1, 2, 2, 3, 7], lower_is_positive=is_lower)
    threshold, flagged = 0.5, []
    for _ in range(6):
        flagged.append(ranking.at(threshold).flagged)
        threshold = step(ranking, threshold, 1)
    assert flagged == ([0, 1, 3, 4, 5, 5] if is_lower else [5, 4, 2, 1, 0, 0])


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0, 0.1, 1, 1], 0.5),
        ([-146_000, 3, 4, 5], 0),
        ([10, 20, 30, 90], 25),
        ([-9, -4, -2, -1], -3),
    ],
)
def test_default_threshold(scores, expected):
    assert default_threshold(evaluate([0, 1, 0, 1], scores)) == expected


@pytest.mark.parametrize(("key", "is_kept"), [("cost", False), ("youden", True)])
def test_a_rule_tuned_on_other_rows_ends_with_the_conditions_that_it_assumed(key, is_kept):
    analysis = analyse(load({"label": [0, 1], "score": [0.1, 0.8]}))
    settings = analysis.with_policy(FittedPolicy(0.3, rule=Rule(key))).settings
    settings = settings.with_conditions(Conditions(1, 5))
    assert not settings.requests
    assert (settings.policy.threshold, settings.policy.rule is not None) == (0.3, is_kept)


def test_a_median_threshold_has_no_rounding_dust():
    assert default_threshold(Ranking.of(np.array([False, True]), np.array([27.2, 27.4]))) == 27.3


def test_a_figure_is_never_shown_outside_its_own_interval():
    assert display.beside_interval(0.0204, (0.0201, 0.0209), display.percent) == "2.04%"
    assert display.beside_interval(0.0204, (0.015, 0.027), display.percent) == "2.0%"

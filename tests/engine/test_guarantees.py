"""Guaranteed thresholds, against an exact test of every cut that they could have taken."""

import math
from itertools import count

import numpy as np
import pytest
from scipy.stats import beta

from engine import Conditions, Problem, Rule, choose
from engine.decisions.guarantees import guaranteed_candidates
from engine.decisions.objectives import Bound
from engine.inference.rates import Rate
from engine.metrics.ranking import Ranking

CELLS = {
    "recall": ("fn", "tp fn"),
    "specificity": ("fp", "fp tn"),
    "fpr": ("fp", "fp tn"),
    "flagged_share": ("tp fp", "tp fp fn tn"),
    "precision": ("fp", "tp fp"),
    "npv": ("fn", "fn tn"),
}
"""What counts against each bound, and out of what."""


def sample(design, rows=90):
    """A ranking, and its scores signed so that higher is positive."""
    random, sign = np.random.default_rng(len(design)), -1 if "lower" in design else 1
    labels = random.random(rows) < 0.5
    cuts = (random.normal(size=rows) + 2 * labels).round(1 if "ties" in design else 6)
    weights = random.integers(1, 4, rows) if "counts" in design else None
    weights = random.uniform(1, 3, rows) if "weights" in design else weights
    clusters = random.integers(0, rows, rows) if "clusters" in design else None
    return Ranking.of(labels, sign * cuts, weights, sign < 0, clusters=clusters), cuts


def p_value(ranking, cut, bound):
    """Clopper and Pearson's. In a survey, at the effective size or Kish's count if that is less."""
    counts, (errors, cells) = ranking.at(ranking.sign * cut), CELLS[bound.key]
    if not counts.sum(cells) or not (rate := Rate.of(counts, errors, cells)).is_known:
        return 1
    size, allowed = (
        min(rate.size, rate.clusters),
        1 - bound.value if bound.is_lower else bound.value,
    )
    return beta.sf(allowed, rate.value * size + 1, (1 - rate.value) * size) if rate.value < 1 else 1


@pytest.mark.parametrize("design", ["lower", "ties counts", "lower weights", "ties clusters"])
@pytest.mark.parametrize("text", ["recall>=0.7", "specificity>=0.75", "fpr<=0.3", "flagged<=40%"])
def test_a_guarantee_takes_the_boldest_cut_that_passes_the_exact_test(text, design):
    (ranking, cuts), rule = sample(design), Rule.parse(text, 0.9)
    if rule.key == "flagged_share" and ranking.survey:
        with pytest.raises(Problem, match="cannot be guaranteed"):
            choose(ranking, rule)
        return
    cut = ranking.sign * choose(ranking, rule)
    bolder = cuts[cuts >= cut].min() + 1e-9 if rule.key == "recall" else cuts[cuts < cut].max()
    assert p_value(ranking, cut, *rule.bounds) <= 0.1 < p_value(ranking, bolder, *rule.bounds)


@pytest.mark.parametrize("design", ["plain", "lower counts", "lower weights", "ties clusters"])
@pytest.mark.parametrize("key", ["precision", "npv"])
def test_a_predictive_value_is_safe_where_holms_procedure_says_on_twenty_cuts(key, design):
    (ranking, cuts), bound = sample(design, 160), Bound(key, 0.7)
    if "counts" in design:
        cuts = np.concatenate([side.scores.repeat(np.diff(side.running)) for side in ranking.sides])
    fewest = next(rows for rows in count() if 0.7**rows <= 0.1 / 20)
    if key == "precision":
        grid = np.sort(cuts)[-np.geomspace(fewest, len(cuts), 20).round().astype(int)]
    else:
        grid = np.sort(cuts)[np.linspace(fewest, len(cuts), 20).round().astype(int) - 1] + 1e-9
    safe, left = [], {cut: p_value(ranking, cut, bound) for cut in grid}
    while left[best := min(left, key=left.get)] <= 0.1 / len(left):
        safe.append(best)
        del left[best]
    options = guaranteed_candidates(ranking, [bound], 0.9, Conditions(), False)
    assert options.cuts == pytest.approx(np.unique(grid)[::-1], abs=1e-8)
    assert safe and options.cuts[options.meets[bound]] == pytest.approx(
        sorted(safe)[::-1], abs=1e-8
    )


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("f1, recall>=0.5", "f1"),
        ("f1, fpr<=0.6", "f1"),
        ("recall>=0.5, fpr<=0.4", "recall"),
        ("recall>=0.5, fpr<=0.8", "recall"),
    ],
)
def test_the_best_of_all_the_safe_cuts_is_taken(text, goal):
    (ranking, cuts), rule = sample("lower ties"), Rule.parse(text, 0.9)
    safe = [
        ranking.at(-cut)
        for cut in np.unique(cuts)
        if all(p_value(ranking, cut, one) <= 0.1 / len(rule.bounds) for one in rule.bounds)
    ]
    best = max(safe, key=lambda counts: (getattr(counts, goal), counts.accuracy))
    assert ranking.at(choose(ranking, rule)) == best


def apart(positives, negatives, clusters=None):
    labels = np.arange(positives + negatives) >= negatives
    return Ranking.of(labels, np.arange(len(labels), dtype=float), clusters=clusters)


@pytest.mark.parametrize(
    ("text", "enough", "too_few", "why"),
    [  # 0.8**11 < 0.1 < 0.8**10, and 0.8**24 < 0.1 / 20 < 0.8**23
        ("recall>=0.8", (11, 1), (10, 1), "needs 11 positives and you have 10"),
        ("fpr<=0.2", (1, 11), (1, 10), "needs 11 negatives and you have 10"),
        ("flagged<=20%", (5, 6), (5, 5), "needs 11 rows and you have 10"),
        ("precision>=0.8", (23, 1), (22, 1), "needs 24 rows and you have 23"),
        ("npv>=0.8", (1, 23), (1, 22), "needs 24 rows and you have 23"),
    ],
)
def test_a_guarantee_is_granted_from_the_number_of_rows_that_it_asks_for(
    text, enough, too_few, why
):
    choose(apart(*enough), Rule.parse(text, 0.9))
    with pytest.raises(Problem, match=why):
        choose(apart(*too_few), Rule.parse(text, 0.9))


@pytest.mark.parametrize("text", ["recall>=0.8", "fpr<=0.2"])
def test_copies_in_a_cluster_count_once_towards_a_guarantee(text):
    ranking = apart(33, 33, np.arange(66) // 3)
    assert ranking.at(choose(ranking, Rule.parse(text, 0.9))).accuracy == 1
    for clusters in (10, 2):
        with pytest.raises(Problem, match=f"needs 11 independent .* worth {clusters}\\."):
            choose(apart(30, 30, np.arange(60) * clusters // 30), Rule.parse(text, 0.9))


def test_two_clusters_guarantee_not_even_the_loosest_bound():
    with pytest.raises(Problem, match="independent cases"):
        choose(apart(30, 30, np.arange(60) // 15), Rule("recall", 0.05, 0.9))


def test_a_predictive_value_that_cannot_be_guaranteed_gives_the_best_seen():
    ranking = Ranking.of(np.arange(100) % 4 == 0, np.arange(100) // 4 * 1.0)
    for text, best in (("precision>=0.8", "25.0%"), ("npv>=0.8", "75.0%")):
        with pytest.raises(Problem, match=f"tested is {best}"):
            choose(ranking, Rule.parse(text, 0.9))


@pytest.mark.parametrize("text", ["recall>=1", "recall>=0", "fpr<=0", "precision>=1"])
def test_no_sample_guarantees_all_or_nothing(text):
    with pytest.raises(Problem, match="strictly between"):
        choose(apart(50, 50), Rule.parse(text, 0.9))


@pytest.mark.parametrize("text", ["fpr<=0.2", "flagged<=20%"])
def test_scores_of_infinity_cannot_be_excluded(text):
    ranking = Ranking.of(np.arange(60) % 2 == 0, np.repeat([0, math.inf], 30))
    with pytest.raises(Problem, match="score infinity"):
        choose(ranking, Rule.parse(text, 0.9))

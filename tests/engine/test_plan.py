"""How many labels are needed, from a pilot or from guesses."""

import math

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import binomtest, norm

from engine import Problem, analyse, load, plan
from tests.benchmarks.planning import study

_random = np.random.default_rng(1)
TRUTH = (_random.random(300) < 0.3).astype(int)
PILOT = pl.DataFrame(
    {"label": TRUTH}
    | {f"score_{name}": _random.normal(1.4 * TRUTH - 0.7).round(1) for name in "ab"}
)
POWER = norm.ppf(0.975) + norm.ppf(0.8)


def delong_variance(wins):
    return sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))


def wins(column):
    scores = PILOT[column].to_numpy()
    return (np.sign(scores[TRUTH == 1, None] - scores[TRUTH == 0]) + 1) / 2


@pytest.mark.parametrize(
    ("rate", "half", "cases"), [(0.85, 0.05, 196), (0.85, 0.03, 545), (0.95, 0.02, 469)]
)
def test_a_rate_takes_the_fewest_cases_whose_wilson_interval_is_that_narrow(rate, half, cases):
    guesses = {"recall": rate, "specificity": rate, "prevalence": 0.2}
    needed = plan(guesses, recall=half, specificity=half)
    assert needed["recall"]["positives"] == needed["specificity"]["negatives"] == cases
    assert needed["recall"]["rows"] == 5 * cases
    low, high = binomtest(round(rate * cases), cases).proportion_ci(method="wilson")
    assert (high - low) / 2 == approx(half, rel=0.02)


def test_an_auc_and_a_gap_follow_from_delongs_variance(saved_as, report):
    goals = "--plan", "roc_auc=2%", "--plan", "roc_auc_gain=0.05"
    first, second = (m["plan"] for m in report(saved_as(PILOT.write_csv()), *goals)["models"])
    alone = 300 * delong_variance(wins("score_a")) * (norm.ppf(0.975) / 0.02) ** 2
    gap = 300 * delong_variance(wins("score_a") - wins("score_b")) * (POWER / 0.05) ** 2
    assert list(first) == ["roc_auc"] and first["roc_auc"]["rows"] == math.ceil(alone)
    assert second["roc_auc_gain"]["rows"] == math.ceil(gap)
    assert second["roc_auc_gain"]["more_rows"] == math.ceil(gap) - 300


def test_a_gap_in_a_rate_follows_from_the_paired_outcomes():
    a, b = ((PILOT[name].to_numpy() >= 0)[TRUTH == 1] * 1 for name in ("score_a", "score_b"))
    needed = plan(analyse(load(PILOT), threshold=0), recall_gain=0.05)["recall_gain"]
    assert needed["positives"] == math.ceil(np.var(a - b) * (POWER / 0.05) ** 2)


def test_counts_plan_as_their_cases_do_and_copies_in_a_cluster_add_nothing():
    widths = {"recall": 0.03, "roc_auc": 0.02, "accuracy_gain": 0.03}
    options = {"scores": ["score_a", "score_b"], "pool": True}

    def planned(table, **roles):
        return plan(analyse(load(table, **options, **roles), threshold=0), **widths)

    plain, counts = planned(PILOT), PILOT.group_by(pl.all()).len("n")
    assert planned(counts, count="n") == plain
    tripled = planned(pl.concat([PILOT.with_row_index("eye")] * 3), cluster="eye", copies="keep")
    for key in widths:
        assert tripled[key]["rows"] == approx(3 * plain[key]["rows"], rel=0.03)


def test_the_range_holds_the_size_that_is_needed():
    random, design = np.random.default_rng(0), (1.2, None)
    widths = {"recall": 0.03, "roc_auc": 0.02}
    needed = plan(study(random, 40_000, *design), **widths)
    plans = [plan(study(random, 250, *design), **widths) for _ in range(40)]
    for key in widths:
        low, high = np.transpose([each[key]["rows_range"] for each in plans])
        assert np.mean((low <= needed[key]["rows"]) & (needed[key]["rows"] <= high)) >= 0.85
        assert np.median(high / low) < 4


def test_the_report_says_how_many_more_or_that_none_are_needed(saved_as, limen):
    path = saved_as({"label": [1] * 100 + [0] * 100, "score": [0.9] * 85 + [0.1] * 115})
    text = " ".join(limen("report", path, "--plan", "recall=.05", "--plan", "npv=.2").out.split())
    assert "About 192 more labels" in text and "Positives among them: 196." in text
    assert "No more labels. NPV" in text


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ("recall", "recall=0.05"),
        ("mcc=0.1", "one of accuracy"),
        ("recall=5", "between 0 and 0.5"),
        ("recall_gain=0.1", "two models"),
        ("roc_auc=0.1", "too few"),
    ],
)
def test_what_cannot_be_planned_is_refused(saved_as, refusal, goal, cause):
    assert cause in refusal(saved_as(PILOT[:12, :2].write_csv()), "--plan", goal)


def test_a_missing_guess_is_named():
    with pytest.raises(Problem, match="Share flagged"):
        plan({"precision": 0.5, "prevalence": 0.1}, precision=0.05)

"""One aim under several bounds, against brute force in exact arithmetic."""

import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binom, binomtest, norm

from engine import Conditions, Problem, Rule, choose, evaluate, optimism
from tests.oracle import recount, tied_scores

AIMS = None, "f1", "accuracy", "youden", "cost"
BOUNDS = {
    "precision>={}%": (30, 90),
    "recall>={}%": (20, 95),
    "specificity>={}%": (20, 95),
    "npv>={}%": (50, 98),
    "fpr<={}%": (5, 80),
    "flagged<={}%": (5, 80),
    "flagged<={}": (2, 40),
}


def exact_figures(cells, prevalence):
    """`None` where undefined."""

    def over(top, bottom):
        return Fraction(top) / bottom if bottom else None

    tp, fp, fn, tn = (Fraction(int(cells[cell])) for cell in ("tp", "fp", "fn", "tn"))
    rows, recall, fpr = tp + fp, tp / (tp + fn), fp / (fp + tn)
    share = prevalence or (tp + fn) / (tp + fp + fn + tn)
    tp, fn, fp, tn = (
        share * recall, share * (1 - recall), (1 - share) * fpr, (1 - share) * (1 - fpr)
    )  # fmt: skip
    return {
        "f1": over(2 * tp, 2 * tp + fp + fn),
        "accuracy": tp + tn,
        "youden": recall - fpr,
        "cost": -(2 * fp + 5 * fn),
        "precision>={}%": over(100 * tp, tp + fp),
        "recall>={}%": 100 * recall,
        "specificity>={}%": 100 * (1 - fpr),
        "npv>={}%": over(100 * tn, tn + fn),
        "fpr<={}%": 100 * fpr,
        "flagged<={}%": 100 * (tp + fp),
        "flagged<={}": rows,
    }


def brute_force(matrices, aim, bounds, prevalence):
    found = []
    for cells in matrices:
        seen = exact_figures(cells, prevalence)
        if all(
            seen[form] is not None and (seen[form] >= at if ">" in form else seen[form] <= at)
            for form, at in bounds.items()
        ):
            wants_few_alarms = set(bounds) <= {"recall>={}%", "npv>={}%"}
            merit = seen[aim] if aim else -cells["fp"] if wants_few_alarms else cells["tp"]
            found.append(((merit, -cells["fp"] - cells["fn"]), cells))
    return max(found, key=lambda pair: pair[0])[1] if found else None


@pytest.mark.parametrize("aim", AIMS)
def test_an_aim_under_bounds_picks_what_brute_force_picks(aim):
    refused = 0
    for seed in range(60):
        random, (labels, scores) = np.random.default_rng(seed), tied_scores(seed)
        weights = random.integers(1, 4, len(labels)) if seed % 3 == 0 else None
        sign, prevalence = -1 if seed % 4 == 0 else 1, Fraction(1, 5) if seed % 5 == 0 else None
        scores = sign * scores
        forms = random.choice(list(BOUNDS), random.integers(1, 4), replace=False).tolist()
        bounds = {form: int(random.integers(*BOUNDS[form])) for form in forms}
        cuts = sign * np.append(math.inf, np.unique(sign * scores)[::-1])
        matrices = [recount(labels, scores, cut, weights, sign < 0) for cut in cuts]
        best = brute_force(matrices, aim, bounds, prevalence)
        ranking = evaluate(labels, scores, weights=weights, lower_is_positive=sign < 0)
        rule = Rule.parse([*(form.format(at) for form, at in bounds.items()), *filter(None, [aim])])
        conditions = Conditions(2, 5, prevalence and float(prevalence))
        if best is None:
            refused += 1
            with pytest.raises(Problem, match="No threshold gives"):
                choose(ranking, rule, conditions)
        else:
            threshold = choose(ranking, rule, conditions)
            assert recount(labels, scores, threshold, weights, sign < 0) == best, (seed, rule)
    assert 0 < refused < 40


def test_the_order_of_the_parts_makes_no_difference_and_the_text_reads_back():
    [rule] = {Rule.parse(parts) for parts in permutations(["cost", "flagged<=7%", "npv>=0.9"])}
    assert str(rule) == "cost, npv>=0.9, flagged<=7%" and Rule.parse(str(rule)) == rule
    assert rule.describe() == "lowest cost with NPV at least 90% and at most 7% flagged"
    assert Rule.parse(["recall>=90%", "recall>=0.9"]) == Rule("recall", 0.9)


@pytest.mark.parametrize(
    ("parts", "confidence", "why"),
    [
        (["f1", "cost"], None, "one aim, but this has f1, cost"),
        (["recall>=0.8", "recall>=0.9"], None, "each metric once"),
        (["cost", "recall"], None, "“recall” is not a rule"),
        (["recall>=0,9"], None, "“recall>=0,9” is not a rule"),
        (["flagged<=0.02"], None, "flagged<=2%"),
        (["flagged<=200%"], None, "between 0 and 1"),
        ([], None, "not a rule"),
        (["cost"], 0.95, "needs a bound"),
        (["recall>=0.5", "flagged<=10"], 0.95, "number of rows cannot be guaranteed"),
    ],
)
def test_what_makes_no_rule_is_refused(parts, confidence, why):
    with pytest.raises(Problem, match=why):
        Rule.parse(parts, confidence)


def test_bounds_in_conflict_are_named_with_what_each_can_reach():
    ranking = evaluate([1, 0, 0, 1, 0, 1, 1, 0], [1, 2, 3, 4, 5, 6, 7, 0])
    with pytest.raises(Problem) as refusal:
        choose(ranking, "f1, recall>=1, precision>=0.75, flagged<=100")
    assert str(refusal.value) == (
        "No threshold gives precision at least 75% and recall at least 100%. "
        "Precision can reach 57.1% with recall at least 100%, at score ≥ 1. "
        "Recall can reach 75.0% with precision at least 75%, at score ≥ 4."
    )


def binormal(seed, size=600):
    random = np.random.default_rng(seed)
    labels = random.random(size) < 0.3
    return labels, random.normal(size=size) + 2 * labels


def test_guarantees_that_are_given_together_share_the_risk():
    labels, scores = binormal(0)
    ranking, rule = evaluate(labels, scores), Rule.parse("cost, recall>=70%, fpr<=30%", 0.9)
    for conditions, cell, rows in (
        (Conditions(1, 0), "fn", labels.sum()),
        (Conditions(0, 1), "fp", (~labels).sum()),
    ):
        most = max(errors for errors in range(rows) if binom.cdf(errors, rows, 0.3) <= 0.05)
        counts = ranking.at(choose(ranking, rule, conditions))
        allowed = [
            cells
            for cells in (recount(labels, scores, cut, None, False) for cut in scores)
            if cells[cell] <= most
        ]
        other = "fp" if cell == "fn" else "fn"
        assert getattr(counts, cell) <= most
        assert getattr(counts, other) == min(cells[other] for cells in allowed)
    assert "cost" in optimism(ranking, rule, draws=50).expected
    with pytest.raises(Problem, match=r"No threshold guarantees recall .* and FPR .* can reach"):
        choose(ranking, Rule.parse("recall>=90%, fpr<=10%", 0.95))


def test_each_new_guarantee_passes_its_own_exact_test():
    labels, scores = binormal(1)
    ranking = evaluate(labels, -scores, lower_is_positive=True)

    def at(text):
        return ranking.at(choose(ranking, Rule.parse(text, 0.95)))

    assert at("specificity>=90%") == at("fpr<=10%")
    assert binom.cdf(at("flagged<=20%").flagged + np.arange(2), 600, 0.2).searchsorted(0.05) == 1
    counts = at("npv>=90%")
    assert binomtest(counts.tn, counts.tn + counts.fn, 0.9, "greater").pvalue < 0.05


def test_guarantees_hold_together_on_new_data():
    rule = Rule.parse("f1, npv>=85%, precision>=55%, flagged<=40%", 0.8)
    granted = failed = 0
    for seed in range(100):
        try:
            threshold = choose(evaluate(*binormal(seed)), rule)
        except Problem:
            continue
        tp, fp = 0.3 * norm.sf(threshold - 2), 0.7 * norm.sf(threshold)
        granted += 1
        failed += (0.7 - fp) / (1 - tp - fp) < 0.85 or tp / (tp + fp) < 0.55 or tp + fp > 0.4
    assert granted > 50 and failed <= 0.2 * 100


@pytest.mark.parametrize("text", ["precision>=0.6", "npv>=0.8", "flagged<=50%"])
def test_what_depends_on_prevalence_is_not_guaranteed_at_another(text):
    with pytest.raises(Problem, match="only at the file's own prevalence"):
        choose(evaluate(*binormal(0)), Rule.parse(text, 0.95), Conditions(prevalence=0.1))


def test_the_share_flagged_is_not_guaranteed_in_a_survey():
    ranking = evaluate(*binormal(0), weights=np.linspace(0.5, 2, 600))
    with pytest.raises(Problem, match="clusters or sampling weights"):
        choose(ranking, Rule.parse("flagged<=50%", 0.95))

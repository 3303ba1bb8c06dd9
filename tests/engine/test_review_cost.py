"""The cost of a review, against sums over the rows themselves."""

import json

import numpy as np
import polars as pl
import pytest

from engine import Conditions, Problem, analyse, load, summarise
from engine.cli.commands import report
from engine.evaluators.tasks import evaluator_of
from engine.sections.band.section import describe_zones
from tests.engine.test_row_costs import payments


def row_losses(rows, low, high, review, cost_fp="fee", cost_fn="amount"):
    def loss(index):
        score, label = rows["score"][index], rows["label"][index]
        if low <= score < high:
            return review
        cost = (cost_fn if label else cost_fp) if (score >= high) != label else 0
        return rows[cost][index] if isinstance(cost, str) else cost

    return np.array([loss(index) for index in range(len(rows["label"]))], float)


@pytest.mark.parametrize("seed", range(12))
def test_the_total_and_its_slices_agree_with_brute_force(seed):
    rows, random = payments(seed), np.random.default_rng(seed)
    kind, sign = (None, "count", "weight")[seed % 3], -1 if seed % 2 else 1
    weights = {None: np.ones(60), "count": random.integers(1, 4, 60), "weight": random.random(60)}
    weights, review = weights[kind], (0, 2.5, 40)[seed // 4]
    costs, prevalence = ("fee", "amount") if seed % 5 < 3 else (4, 30), (0.1, None)[seed % 4 // 2]
    table = rows | {"score": sign * rows["score"]} | ({"w": weights} if kind else {})
    analysis = analyse(
        load(table, label="label", scores="score", **({kind: "w"} if kind else {})),
        conditions=Conditions(*costs, prevalence, cost_review=review),
        lower_is_positive=sign < 0,
        rule_out=sign * 0.2,
        rule_in=sign * 1.3,
    )
    if prevalence:
        share = np.average(rows["label"], weights=weights)
        factors = prevalence / share, (1 - prevalence) / (1 - share)
        weights = weights * np.where(rows["label"], *factors)
    losses = weights * row_losses(rows, 0.2, 1.3, review, *costs)
    [model] = summarise(analysis, by="site")["models"]
    assert model["total_cost"] == pytest.approx(losses.sum())
    assert model["cost"] == pytest.approx(losses.sum() / weights.sum())
    low, high = model["intervals"]["total_cost"]
    assert low < losses.sum() < high
    in_review = (rows["score"] >= 0.2) & (rows["score"] < 1.3)
    assert model["band"]["cost_in_review"] == pytest.approx(losses[in_review].sum())
    assert {part["value"]: part["total_cost"] for part in model["slices"]} == pytest.approx(
        {site: losses[rows["site"] == site].sum() for site in ("north", "south")}
    )


def test_the_interval_of_a_total_with_reviews_covers():
    population = payments(0, 100_000)
    truth, hits = row_losses(population, 0, 1.5, 3, 15, 100).mean(), 0
    for start in range(0, 100_000, 500):
        rows = {key: population[key][start : start + 500] for key in ("label", "score")}
        conditions = Conditions(15, 100, cost_review=3)
        analysis = analyse(load(rows), conditions=conditions, rule_out=0, rule_in=1.5)
        low, high = evaluator_of(analysis).estimates()["cost"].interval
        hits += low <= truth <= high
    assert 0.93 <= hits / 200 < 1


def test_it_is_saved_and_pricing_a_review_keeps_the_rule(tmp_path, capsys):
    rows, data, saved = payments(1), str(tmp_path / "rows.csv"), str(tmp_path / "a.limen")
    pl.DataFrame(rows).write_csv(data)
    costs = ["--cost-fp", "fee", "--cost-fn", "amount", "--cost-review", "3"]
    band = ["--score", "score", "--rule-out", "-1", "--choose", "cost"]
    assert report([data, *costs, *band, "--save", saved]) == 0
    assert "a review 3" in capsys.readouterr().out
    for review, options in ((3, []), (7, ["--cost-review", "7"])):
        assert report([saved, "--json", *options]) == 0
        [model] = json.loads(capsys.readouterr().out)["models"]
        expected = row_losses(rows, -1, model["threshold"], review).sum()
        assert (model["rule"], model["total_cost"]) == ("cost", pytest.approx(expected))


def test_rules_say_whether_they_count_a_review():
    dataset = load({"label": [0] * 15 + [1] * 5, "score": range(20)})

    def explained(**options):
        return " ".join(describe_zones(analyse(dataset, **options)))

    together = "“at most 10% flagged”: flagged and review together are"
    assert f"not count towards {together} 50.0%" in explained(rule_out=10, rule_in="flagged<=10%")
    assert f"counts towards {together} 10.0%" in explained(rule_out="flagged<=10%", rule_in=19)
    priced = Conditions(cost_review=1)
    assert "no review" in explained(rule_out=10, rule_in="cost", conditions=priced)
    assert "no review" not in explained(rule_out=10, rule_in="cost")


@pytest.mark.parametrize("cost", [-1, float("nan"), float("inf"), "fee"])
def test_a_cost_that_is_no_amount_is_refused(cost):
    with pytest.raises(Problem, match="cost of a review"):
        Conditions(cost_review=cost)

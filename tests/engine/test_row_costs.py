"""A cost that is a column, against sums over the rows themselves."""

import json

import numpy as np
import polars as pl
import pytest

from engine import Conditions, Problem, analyse, choose, load, summarise
from engine.analysis.costs import total_cost
from engine.charts.axes import View
from engine.charts.cost import CostChart
from engine.charts.shapes import Area, Line
from engine.cli.commands import report
from engine.evaluators.tasks import evaluator_of
from engine.evaluators.uncertainty import optimism_of
from engine.sections.threshold.tables import prevalences_table
from tests.engine.reporting import compared

BOTH = Conditions("fee", "amount")


def payments(seed, size=60):
    random = np.random.default_rng(seed)
    labels = np.append([0, 1], random.random(size - 2) < 0.35).astype(int)
    return {
        "label": labels,
        "score": (random.normal(size=size) + 1.5 * labels).round(1),
        "amount": random.lognormal(3, 1.2, size).round(2) * (random.random(size) < 0.9),
        "fee": random.integers(0, 30, size),
        "site": random.choice(["north", "south"], size),
    }


def by_hand(rows, flagged, weights=1, prevalence=None):
    is_positive, weights = rows["label"] == 1, np.broadcast_to(weights, len(flagged))
    if prevalence:
        own = weights[is_positive].sum() / weights.sum()
        weights = weights * np.where(is_positive, prevalence / own, (1 - prevalence) / (1 - own))
    costs = np.where(is_positive, rows["amount"], rows["fee"])
    return (weights * costs)[flagged != is_positive].sum()


@pytest.mark.parametrize("seed", range(36))
def test_totals_and_the_cheapest_cut_agree_with_brute_force(seed):
    rows, random = payments(seed), np.random.default_rng(seed)
    kind = (None, "count", "weight")[seed % 3]
    weights = {None: 1, "count": random.integers(0, 4, 60), "weight": random.random(60)}[kind]
    sign, prevalence = (-1 if seed % 2 else 1), (0.1 if seed % 4 == 0 else None)
    table = rows | {"score": sign * rows["score"]} | ({"w": weights} if kind else {})
    dataset = load(table, label="label", scores="score", **({kind: "w"} if kind else {}))
    conditions = Conditions("fee", "amount", prevalence)
    cuts = np.append(np.unique(rows["score"]), np.inf)
    costs = np.array([by_hand(rows, rows["score"] >= cut, weights, prevalence) for cut in cuts])
    common = {"conditions": conditions, "lower_is_positive": sign < 0}
    analysis = analyse(dataset, choose="cost", **common)
    found = [total_cost(analysis.sample, sign * cut, conditions) for cut in cuts]
    assert found == pytest.approx(costs)
    assert total_cost(analysis.sample, analysis.threshold, conditions) == pytest.approx(costs.min())
    within = analyse(dataset, choose=["flagged<=20", "cost"], **common)
    fits = [np.sum(weights * (rows["score"] >= cut)) <= 20 for cut in cuts]
    assert total_cost(within.sample, within.threshold, conditions) == pytest.approx(
        costs[fits].min()
    )


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_the_report_sets_the_total_against_both_extremes_and_slices_add_up(prevalence):
    rows = payments(1)
    analysis = analyse(
        load(rows), threshold=0.5, conditions=Conditions("fee", "amount", prevalence)
    )
    [model] = summarise(analysis, by="site")["models"]
    for key, cut in (("", 0.5), ("_flagging_nothing", np.inf), ("_flagging_everything", -np.inf)):
        expected = by_hand(rows, rows["score"] >= cut, prevalence=prevalence)
        assert model[f"total_cost{key}"] == pytest.approx(expected)
    assert sum(part["total_cost"] for part in model["slices"]) == pytest.approx(model["total_cost"])
    assert model["cost"] == pytest.approx(model["total_cost"] / 60)


def test_a_rule_is_fitted_on_the_validation_rows_costs_and_training_rows_need_none():
    rows, split = payments(2, 300), np.resize(["train", "valid", "test"], 300)
    table = rows | {"split": split, "amount": np.where(split == "train", np.nan, rows["amount"])}
    analysis = analyse(load(table), choose="cost", conditions=BOTH)
    valid = {key: column[split == "valid"] for key, column in rows.items()}
    lowest = min(by_hand(valid, valid["score"] >= cut) for cut in (*valid["score"], np.inf))
    [model] = summarise(analysis)["models"]
    totals = {part["value"]: part["total_cost"] for part in model["splits"]}
    assert totals == {"train": None, "valid": pytest.approx(lowest), "test": model["total_cost"]}


def test_hard_predictions_have_a_total_at_every_prevalence():
    rows = payments(3)
    flagged = rows.pop("score") >= 0.5
    analysis = analyse(load(rows | {"prediction": flagged.astype(int)}), conditions=BOTH)
    assert summarise(analysis)["models"][0]["total_cost"] == pytest.approx(by_hand(rows, flagged))
    sheet = prevalences_table(evaluator_of(analysis).estimates())
    per_1000 = sheet.rows[sheet.keys.index(0.1)][-1].value
    assert per_1000 == pytest.approx(by_hand(rows, flagged, prevalence=0.1) / 60 * 1000, abs=0.06)


@pytest.mark.parametrize("is_counted", [False, True])
def test_the_cost_to_expect_is_that_of_a_plain_bootstrap_of_the_rows(is_counted):
    rows, random = payments(4, 150), np.random.default_rng(0)
    counts = random.integers(1, 5, 150) if is_counted else np.ones(150, int)
    analysis = analyse(load(rows | {"n": counts}, count="n"), choose="cost", conditions=BOTH)
    cases = {key: column.repeat(counts) for key, column in rows.items()}
    cuts, size = np.append(np.inf, np.unique(cases["score"])[::-1]), counts.sum()
    is_wrong = (cases["score"] >= cuts[:, None]) != cases["label"]
    losses = is_wrong * np.where(cases["label"], cases["amount"], cases["fee"])
    times = random.multinomial(size, np.full(size, 1 / size), 2000)
    left_out = (losses[(times @ losses.T).argmin(1)] * (times == 0)).sum(1) / (times == 0).sum(1)
    expected = optimism_of(analysis).expected["cost"]
    assert analysis.figure("cost") < expected == pytest.approx(left_out.mean(), rel=0.04)


def test_no_figure_depends_on_the_order_of_the_rows():
    table = pl.DataFrame(payments(5, 200))
    one, other = (
        summarise(analyse(load(own), choose="cost", conditions=BOTH))["models"][0]
        for own in (table, table.reverse())
    )
    assert one["total_cost"] == other["total_cost"]
    assert one["out_of_bag"]["cost"] == pytest.approx(other["out_of_bag"]["cost"])


def test_a_comparison_tunes_again_by_the_rows_own_costs():
    rows = payments(6, 200)
    rows |= {"other": rows["score"][::-1] + rows["label"], "five": np.full(200, 5)}
    dataset = load(rows, scores=["score", "other"])
    column, number = (
        compared(analyse(dataset, choose="cost", conditions=costs)).differences
        for costs in (Conditions(2, "five"), Conditions(2, 5))
    )
    assert column["recall"].interval == pytest.approx(number["recall"].interval, abs=0.05)


def four_rows(amounts):
    table = {"label": [1, 1, 0, 0], "score": [0.1, 0.2, 0.3, 0.4], "amount": amounts}
    return analyse(load(table, scores="score"), threshold=0.5, conditions=Conditions(1, "Amount"))


@pytest.mark.parametrize(
    "amounts",
    [
        [1234.5, 10, None, -3],
        ["$1,234.50", "$10", "", "n/a"],
        ["1.234,50 €", "10€", "free", None],
        ["USD 1 234.5", " USD 10", "USD 1", "USD 2"],
    ],
)
def test_currency_is_read_and_rows_that_cannot_be_missed_need_no_cost(amounts):
    assert summarise(four_rows(amounts))["models"][0]["total_cost"] == 1244.5


@pytest.mark.parametrize(
    ("amounts", "why"),
    [
        ([None, 1.5, 1, 1], "“amount” is blank in 1 row of the class “1”"),
        ([-2.5, -1, 1, 1], r"zero or more, but in 2 rows .* “-2.5”"),
        (["-$2", "$1", "$1", "$1"], r"zero or more, .* “-\$2”"),
        ([np.inf, 1, 1, 1], "“inf”"),
        (["lots", "1", "1", "1"], "“lots”"),
        (["$1", "2 €", "1", "1"], r"several currencies \(\$, €\)"),
    ],
)
def test_a_cost_that_is_no_amount_is_refused(amounts, why):
    with pytest.raises(Problem, match=why):
        four_rows(amounts)


def test_a_column_needs_a_dataset_that_has_it():
    dataset = load(payments(0))
    with pytest.raises(Problem, match=r"a number, or a column of the data\. There is no column"):
        analyse(dataset, conditions=Conditions(1, "loss"))
    with pytest.raises(Problem, match="need the dataset"):
        choose(analyse(dataset).ranking, "cost", BOTH)


def test_a_saved_analysis_is_gated_on_the_costs_of_new_data(tmp_path, capsys):
    old, new, bare, saved = (tmp_path / name for name in ("a.csv", "b.csv", "c.csv", "a.limen"))
    rows = payments(8, 200)
    pl.DataFrame(payments(7, 200)).write_csv(old)
    pl.DataFrame(rows).write_csv(new)
    pl.DataFrame(rows).drop("amount").write_csv(bare)
    said = "--choose flagged<=30% --choose cost --cost-fp fee --cost-fn amount --json".split()
    assert report([str(old), *said, "--save", str(saved)]) == 0
    [model] = json.loads(capsys.readouterr().out)["models"]
    total = by_hand(rows, rows["score"] >= model["threshold"])
    gate = [str(saved), "--json", "--data", str(new), "--require"]
    assert report([*gate, f"total_cost<={total:.2f}"]) == 0
    assert json.loads(capsys.readouterr().out)["models"][0]["rule"] == "cost, flagged<=30%"
    assert report([*gate, f"total_cost<={total - 0.01:.2f}"]) == 1
    with pytest.raises(Problem, match="cannot fail"):
        report([*gate, "total_cost>=0"])
    with pytest.raises(Problem, match="no column “amount”"):
        report([str(saved), "--data", str(bare)])


@pytest.mark.parametrize("outlier", [3.0, 9.0, 1e6, np.inf])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_plot_keeps_its_minimum_in_view_and_on_the_curve(outlier, sign):
    rows = payments(9, 400)
    rows["score"] = rows["score"].clip(-1, 2)
    rows["score"][:2], rows["fee"] = (
        (0.9 * outlier if outlier < np.inf else 50, outlier),
        rows["fee"] + 1e4,
    )
    dataset = load(rows | {"score": sign * rows["score"]}, scores="score")
    chart = CostChart(analyse(dataset, conditions=BOTH, lower_is_positive=sign < 0))
    view = View(chart.x, chart.y, 800, 300)
    shapes = chart.backdrop(view)
    [pointer] = (shape for shape in shapes if isinstance(shape, Area))
    [curve] = (shape for shape in shapes if isinstance(shape, Line) and not shape.is_dashed)
    assert chart.lowest == pytest.approx(by_hand(rows, rows["score"] >= outlier))
    assert 0 <= pointer.x[0] <= 800 and 0 < pointer.y.max() < 300
    assert outlier == np.inf or 0 <= view.x(chart.cheapest) <= 800
    assert curve.y.max() == pytest.approx(view.y(chart.lowest), abs=1)

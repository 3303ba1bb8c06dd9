"""Ranking by expected saving: a derived model that is judged, compared and shipped."""

from itertools import chain

import numpy as np
import polars as pl
import pytest
from sklearn.isotonic import IsotonicRegression

from engine import Conditions, Problem, analyse, apply, as_python, as_sql, load, summarise
from tests.shipping import in_python

COSTS = "--cost-fn", "amount", "--cost-fp", 15, "--rank-by", "saving"


def payments(seed=0, rows=1500):
    random = np.random.default_rng(seed)
    risk = np.round(1 / (1 + np.exp(2 - 1.2 * random.normal(size=rows))), 3)
    amount = np.round(random.lognormal(4, 1.3, rows), 2)
    return pl.DataFrame(
        {"label": 1 * (random.random(rows) < risk), "score": risk, "amount": amount}
    )


def cost_of(frame, flagged):
    is_fraud = frame["label"].to_numpy() == 1
    return frame["amount"].to_numpy()[is_fraud & ~flagged].sum() + 15 * (flagged & ~is_fraud).sum()


def savings(frame, risk=None):
    risk = frame["score"].to_numpy() if risk is None else risk
    return risk * frame["amount"].to_numpy() - (1 - risk) * 15


def ranked(frame, prevalence=None, **options):
    conditions = Conditions(15, "amount", prevalence)
    return analyse(load(frame), conditions=conditions, rank_by="saving", **options)


def test_it_leads_starts_at_zero_and_wins_by_cost_though_its_auc_is_lower(file, study):
    frame = payments()
    summary = study(file(frame), *COSTS)
    saving, score = summary["models"]
    assert (saving["name"], saving["threshold"], score["name"]) == ("saving", 0, "score")
    assert saving["total_cost"] == pytest.approx(cost_of(frame, savings(frame) >= 0))
    assert saving["roc_auc"] < score["roc_auc"]
    assert summary["ranking"]["metric"] == "total_cost"
    assert [model["verdict"] for model in summary["ranking"]["models"]] == ["leads", "worse"]
    low, high = summary["comparisons"][0]["total_cost_difference_interval"]
    assert low < saving["total_cost"] - score["total_cost"] < high < 0


def test_a_rule_serves_both_models_and_a_number_only_the_saving():
    frame = payments(rows=300)
    saving, score = ranked(frame, choose=["cost", "flagged<=10%"]).each_model()
    for model, values in (saving, savings(frame)), (score, frame["score"].to_numpy()):
        flags = (values >= cut for cut in (*values, np.inf))
        lowest = min(cost_of(frame, flagged) for flagged in flags if flagged.mean() <= 0.1)
        assert model.figure("cost") * 300 == pytest.approx(lowest)
    saving, score = ranked(frame, threshold=20, rule_out=-5).each_model()
    assert (saving.threshold, saving.band.rule_out) == (20, -5)
    assert (score.threshold, score.band) == (0.5, None)


def test_the_probability_is_the_calibrated_one_and_the_fields():
    frame = payments()
    risk, truth = frame["score"].to_numpy(), frame["label"].to_numpy()
    fitted = IsotonicRegression().fit_transform(risk, truth)
    inner = (fitted > 0) & (fitted < 1)
    got = ranked(frame, calibrate="isotonic").sample.scores
    assert got[inner] == pytest.approx(savings(frame, fitted)[inner])
    odds = risk / (1 - risk) * (0.02 / 0.98) / (truth.mean() / (1 - truth.mean()))
    assert ranked(frame, 0.02).sample.scores == pytest.approx(savings(frame, odds / (1 + odds)))


@pytest.mark.parametrize(
    ("score", "more"),
    [
        (pl.col("score"), ()),
        (pl.col("score") * 100, ("--scale", "percent", "--rule-out", -5)),
        (pl.col("score") * 7 - 2, ("--calibrate", "platt")),
        (pl.col("score"), ("--calibrate", "isotonic", "--choose", "cost")),
    ],
)
def test_apply_sql_and_python_flag_the_rows_that_were_judged(
    database, file, report, tmp_path, score, more
):
    frame, saved = payments().with_columns(score), tmp_path / "fraud.limen"
    judged = report(file(frame), *COSTS, *more, "--save", saved)["models"][0]
    (tmp_path / "table.csv").unlink()
    gaps = pl.DataFrame({"score": [None, 0.5, 0.5], "amount": [9.0, None, -1.0]})
    new = pl.concat([frame.drop("label"), gaps])
    decided = apply(saved, new, model="saving")["decision"].to_list()
    assert sum(str(decision) == "1" for decision in decided) == judged["tp"] + judged["fp"]
    assert decided[-3:] == [None] * 3
    database.load(new)
    assert database.column(as_sql(saved, model="saving", dialect=database.dialect)) == decided
    assert in_python(as_python(saved, model="saving"), new) == decided
    with pytest.raises(Problem, match="also reads “amount”"):
        apply(saved, new.drop("amount"), model="saving")


def test_a_new_month_is_scored_by_the_saved_formula(file, report, tmp_path):
    saved, month = tmp_path / "fraud.limen", payments(1)
    report(file(payments()), *COSTS, "--save", saved)
    saving = report(saved, "--data", file(month, "month.csv"))["models"][0]
    assert saving["total_cost"] == pytest.approx(cost_of(month, savings(month) >= 0))


def test_a_saved_formula_follows_a_new_cost_and_a_new_calibrator(file, report, tmp_path):
    saved, path = tmp_path / "fraud.limen", file(payments())
    rule = "--choose", "flagged<=10%"
    report(path, *COSTS, *rule, "--save", saved)
    for change in {"--cost-fp": 200}, {"--calibrate": "isotonic"}, {"--prevalence": 0.02}:
        options = dict(zip(COSTS[::2], COSTS[1::2], strict=True)) | change
        followed = report(saved, *chain(*change.items()))
        afresh = report(path, *rule, *chain(*options.items()))
        assert followed["models"][0]["roc_auc"] != report(saved)["models"][0]["roc_auc"]
        # A rule that the prevalence outdates leaves its threshold, as for any saved model.
        for key in ("roc_auc",) if "--prevalence" in change else ("roc_auc", "threshold", "tp"):
            assert followed["models"][0][key] == afresh["models"][0][key]


def test_a_new_month_does_not_move_a_formula_that_was_shifted(file, report, tmp_path):
    saved, frame = tmp_path / "fraud.limen", payments()
    before = report(file(frame), *COSTS, "--prevalence", 0.02, "--save", saved)["models"][0]
    month = pl.concat([frame, frame.filter(label=0).with_columns(score=0.0)])
    after = report(saved, "--data", file(month, "month.csv"))["models"][0]
    assert (after["tp"], after["fp"]) == (before["tp"], before["fp"])


@pytest.mark.parametrize("elsewhere", [None, 0])
def test_a_loss_that_only_frauds_have_is_refused_since_it_tells_the_truth(elsewhere):
    loss = pl.when(pl.col("label") == 1).then("amount").otherwise(elsewhere)
    with pytest.raises(Problem, match="before its truth is known"):
        ranked(payments().with_columns(loss))


def test_it_needs_probabilities_and_a_column_of_costs(file, refusal):
    raw = payments().with_columns(pl.col("score") * 7 - 2)
    assert "--calibrate" in refusal(file(raw), *COSTS)
    assert "same costs" in refusal(file(payments()), "--cost-fn", 9, "--rank-by", "saving")


def test_a_draw_goes_by_the_score_so_that_its_estimate_can_be_made_again(file, limen, tmp_path):
    path = file(payments().with_columns(pl.when(pl.int_range(1500) < 100).then("label")))
    for name, more in ("plain.csv", ()), ("ranked.csv", COSTS):
        done = limen("report", path, *more, "--to-label", tmp_path / name, "--budget", 50)
        assert done.status == 0
    plain, ranked = (pl.read_csv(tmp_path / name) for name in ("plain.csv", "ranked.csv"))
    assert plain["limen_stratum"].equals(ranked["limen_stratum"])


def test_models_that_scored_different_rows_differ_in_cost_on_those_that_they_share():
    frame = payments(rows=200).with_columns(
        other=pl.when(pl.int_range(200) >= 50).then(pl.col("score") / 2)
    )
    dataset = load(frame, scores=("score", "other"))
    analysis = analyse(dataset, threshold=0.15, conditions=Conditions(15, "amount"))
    [pair], shared = summarise(analysis)["comparisons"], frame[50:]
    ours, theirs = (cost_of(shared, shared[name].to_numpy() >= 0.15) for name in ("score", "other"))
    assert pair["total_cost_difference"] == pytest.approx(ours - theirs)
    assert pair["total_cost_difference_interval"] is None


def test_equal_models_seldom_differ_in_cost():
    winners = 0
    for seed in range(200):
        random, frame = np.random.default_rng(seed), payments(seed, 600)
        a, b = (frame["score"] * random.uniform(0.3, 1, 600) for _model in "ab")
        dataset = load(frame.with_columns(a=a, b=b), scores=("a", "b"))
        analysis = analyse(dataset, threshold=0.15, conditions=Conditions(15, "amount"))
        winners += summarise(analysis)["comparisons"][0]["total_cost_difference_p"] < 0.05
    assert winners <= 10

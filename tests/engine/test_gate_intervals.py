"""A gate on an interval's end or on a gain reads the very intervals that the report gives."""

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import f1_score

from engine import analyse, load
from engine.evaluators.tasks import evaluator_of


def two_models(task, rows=240):
    random, columns = np.random.default_rng(0), {"site": np.resize(["north", "south"], rows)}
    if task == "binary":
        truth = random.integers(0, 2, (rows, 1))
        columns["label"], names = truth[:, 0], ["score"]
    elif task == "multiclass":
        truth = np.eye(3)[classes := random.integers(0, 3, rows)]
        columns["label"], names = np.array(list("abc"))[classes], ["p_a", "p_b", "p_c"]
    else:
        truth, names = random.integers(0, 2, (rows, 2)), ["a_prob", "b_prob"]
        columns |= {"a_true": truth[:, 0], "b_true": truth[:, 1]}
    for model, skill in ("old", 2), ("new", 1.2):
        odds = np.exp(random.normal(size=truth.shape) + skill * (truth - 0.5))
        shares = odds / (odds.sum(1, keepdims=True) if task == "multiclass" else 1 + odds)
        columns |= {f"{model}_{name}": own for name, own in zip(names, shares.T, strict=True)}
    return columns


@pytest.fixture
def turns_at(limen):
    def check(words, key, value):
        sign, looser = (">=", -1e-9) if key.endswith("_low") else ("<=", 1e-9)
        done = [limen("report", *words, f"{key}{sign}{value + gap}") for gap in (looser, -looser)]
        assert [run.status for run in done] == [0, 1] and f"{key} is" in done[1].err

    return check


def test_the_ends_of_a_rate_are_wilsons(saved_as, turns_at):
    path = saved_as({"label": [1] * 50 + [0] * 50, "score": [0.9] * 40 + [0.1] * 60})
    wilson = binomtest(40, 50).proportion_ci(method="wilson")
    turns_at((path, "--require"), "recall_low", wilson.low)
    turns_at((path, "--require"), "recall_high", wilson.high)


@pytest.mark.parametrize(
    ("task", "key", "by_slice"),
    [
        ("binary", "roc_auc", "recall"),
        ("multiclass", "accuracy", "accuracy"),
        ("multilabel", "macro_f1", "subset_accuracy"),
    ],
)
def test_each_task_is_held_to_the_reports_intervals(
    task, key, by_slice, saved_as, report, turns_at
):
    words = saved_as(two_models(task)), "--by", "site"
    summary = report(*words)
    models, overall, in_each = summary["models"], (*words, "--require"), (*words, "--require-each")
    turns_at(overall, f"{key}_low", min(model["intervals"][key][0] for model in models))
    old_less_new = summary["comparisons"][0][f"{key}_difference_interval_adjusted"]
    turns_at(overall, f"{key}_gain_low", -old_less_new[1])
    ends = [part["intervals"][key][1] for model in models for part in model["slices"]]
    turns_at(in_each, f"{key}_high", max(ends))
    ends = [part[by_slice]["interval_adjusted"][0] for part in summary["gains"][0]["slices"]]
    turns_at(in_each, f"{by_slice}_gain_low", min(ends))
    if task != "binary":
        each = words[0], "--require-each-label"
        labels = [label for m in models for label in m.get("per_label") or m["per_class"]]
        turns_at(each, "recall_low", min(label["intervals"]["recall"][0] for label in labels))
        names = summary.get("labels") or summary["classes"]
        pairs = (report(words[0], "--positive", name)["comparisons"][0] for name in names)
        least = min(-pair["roc_auc_difference_interval_adjusted"][1] for pair in pairs)
        turns_at(each, "roc_auc_gain_low", least)


def test_any_metric_has_a_gain_but_only_a_tested_one_its_ends(saved_as, turns_at, refusal):
    path = saved_as(columns := two_models("binary"))
    old, new = (f1_score(columns["label"], columns[f"{m}_score"] >= 0.5) for m in ("old", "new"))
    turns_at((path, "--require"), "f1_gain", new - old)
    assert "roc_auc_gain_low" in refusal(path, "--require", "f1_gain_low>=0")
    assert "second model" in refusal(path, "--score", "old_score", "--require", "f1_gain>=0")
    for bound in "recall_low>=0", "recall_gain>=-1", "roc_auc_gain_low>=-2":
        assert "cannot fail" in refusal(path, "--require", bound)


def test_a_withheld_interval_fails_with_the_reason(saved_as, limen):
    columns = two_models("binary")
    path = saved_as(columns | {"ward": np.resize(list("ab"), 240)})
    done = limen("report", path, "--cluster", "ward", "--require", "recall_low>=0.01")
    assert done.status == 1 and "withheld (too few independent cases" in done.err
    tuned = path, "--choose", "f1", "--by", "site", "--require-each", "recall_gain_low>=-0.99"
    done = limen("report", *tuned)
    assert done.status == 1 and "tuned on these rows" in done.err


@pytest.mark.parametrize("positives", [20, 200])
def test_a_model_at_the_bound_seldom_passes_on_the_lower_end(positives):
    random, label, runs = np.random.default_rng(0), np.repeat([1, 0], positives), 400
    true_gain, passes = norm.cdf(1.3 / 2**0.5) - norm.cdf(1.5 / 2**0.5), np.zeros(2)
    for _ in range(runs):
        noise = 0.8 * random.normal(size=len(label)) + 0.6 * random.normal(size=(2, len(label)))
        old, new = noise + np.outer([1.5, 1.3], label)
        dataset = load({"label": label, "old_score": old, "new_score": new})
        evaluator = evaluator_of(analyse(dataset, threshold=1.5 - norm.ppf(0.8)))
        gain = evaluator.comparison(1, 0).differences["roc_auc"].adjusted_interval
        passes += evaluator.estimates()["recall"].interval[0] >= 0.8, gain[0] >= true_gain
    assert (passes / runs <= 0.045).all()

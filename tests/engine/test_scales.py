"""What a score is decides its threshold and its calibration, never its ranking."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, log_softmax, softmax
from sklearn import metrics

from engine import Problem, analyse, evaluate, load
from engine.charts.axes import View
from tests.engine.reporting import decision_chart
from tests.oracle import DATA

RANDOM = np.random.default_rng(0)
LABELS = (RANDOM.random(200) < 0.4).astype(int)
LOGITS = RANDOM.normal(size=200) + 2 * LABELS - 1
SHARES = expit(LOGITS)
BRIER = metrics.brier_score_loss(LABELS, SHARES)


@pytest.mark.parametrize(
    ("name", "scores", "threshold"),
    [
        ("score", SHARES, 0.5),
        ("Risk (%)", 100 * SHARES, 50),
        ("churn_probability", 100 * SHARES, 50),
        ("logit", LOGITS, 0),
        ("log_odds", LOGITS, 0),
        ("logit", SHARES, 0.5),  # a model's name
    ],
)
def test_a_probability_in_any_spelling_gives_one_result(name, scores, threshold, report, saved_as):
    [model] = report(saved_as({"label": LABELS, name: scores}), "--score", name)["models"]
    assert (model["threshold"], model["tp"]) == (threshold, (SHARES[LABELS == 1] >= 0.5).sum())
    assert model["brier"] == approx(BRIER) and model["ece"] > 0


@pytest.mark.parametrize(
    "name", ["Troponin (ng/mL)", "crp_mg_l", "PSA ng/ml", "Thickness [mm]", "lactate (mmol/L)"]
)
def test_a_measurement_under_1_is_no_probability(name, report, saved_as):
    [model] = report(saved_as({"label": LABELS, name: SHARES / 2}), "--score", name)["models"]
    assert (model["brier"], model["tp"] + model["fp"]) == (None, 100)


def test_a_scale_is_stated_and_can_be_changed_for_one_model(report, refusal, limen, saved_as):
    path = saved_as({"label": LABELS, "a_score": SHARES, "b_score": 100 * SHARES})
    assert "Scale of b_score: raw." in " ".join(limen("report", path).out.split())
    changed = "--scale", "raw", "--scale", "b_score=percent", "--save", path.with_suffix(".limen")
    for found in (report(path, *changed), report(path.with_suffix(".limen"))):
        assert [model["brier"] for model in found["models"]] == [None, approx(BRIER)]
    assert "outside that scale" in refusal(path, "--scale", "probability")
    assert "not a scale" in refusal(path, "--scale", "odds")


@pytest.mark.parametrize(("prefix", "spell"), [("logit", np.asarray), ("logp_score", log_softmax)])
def test_many_logits_rank_as_their_softmax(prefix, spell, report, saved_as):
    truth = np.arange(200) % 3
    logits = RANDOM.normal(size=(200, 3)) + np.eye(3)[truth] + RANDOM.normal(0, 5, (200, 1))
    written = np.array([spell(row) for row in logits])
    path = saved_as({"label": truth} | {f"{prefix}_{at}": written[:, at] for at in range(3)})
    expected = metrics.roc_auc_score(truth, softmax(logits, axis=1), multi_class="ovr")
    assert report(path)["models"][0]["macro_roc_auc"] == approx(expected)


@pytest.mark.parametrize(("size", "are_logits"), [(1, True), (100, False)])
def test_a_list_of_signed_scores_is_logits_unless_they_are_huge(size, are_logits, report, saved_as):
    truth = np.arange(200) % 3
    scores = size * (RANDOM.normal(size=(200, 3)) + np.eye(3)[truth] + RANDOM.normal(size=(200, 1)))
    path = saved_as({"label": truth, "predicted_scores": list(map(str, scores.tolist()))})
    ranked = softmax(scores, axis=1) if are_logits else scores
    expected = metrics.roc_auc_score(np.eye(3)[truth], ranked)
    assert report(path)["models"][0]["macro_roc_auc"] == approx(expected)


def test_a_script_can_say_later_that_lower_scores_are_positive():
    truth = np.arange(200) % 2
    scores = RANDOM.normal(size=200) - 3 * truth
    dataset = load({"label": truth, "score": scores})
    assert "point away from the positive class" in dataset.notes[-1]
    area = analyse(dataset, lower_is_positive=True).ranking.roc_auc
    assert area == approx(metrics.roc_auc_score(truth, -scores))


def test_margins_stay_raw_and_so_do_scores_that_were_saved_raw(report, saved_as, tmp_path):
    truth, saved = np.arange(200) % 3, tmp_path / "a.limen"
    margins = RANDOM.normal(size=(200, 3)) + np.eye(3)[truth] + RANDOM.normal(0, 5, (200, 1))

    def table(prefix, rows=200):
        columns = {f"{prefix}_{index}": margins[:rows, index] for index in range(3)}
        return saved_as({"label": truth[:rows]} | columns, f"{prefix}{rows}.csv")

    def area(*words):
        return report(*words)["models"][0]["macro_roc_auc"]

    raw = metrics.roc_auc_score(np.eye(3)[truth], margins)
    assert area(table("decision")) == approx(raw)
    report(table("score"), "--scale", "raw", "--save", saved)
    document = json.loads(saved.read_text())
    del document["main"]["choices"]["scales"]  # as when that was the default
    saved.write_text(json.dumps(document))
    assert area(saved) == approx(raw)
    fewer = metrics.roc_auc_score(np.eye(3)[truth[:150]], margins[:150])
    assert area(saved, "--data", table("score", 150)) == approx(fewer)


def test_a_drag_on_the_decision_curve_of_percentages_sets_a_percentage():
    analysis = analyse(load({"label": LABELS, "risk_pct": 100 * SHARES}))
    chart = decision_chart(analysis)
    view = View(chart.x, chart.y, 1000, 300)
    threshold = chart.threshold_at(view, float(view.x(0.3)), 10)[1]
    assert analysis.ranking.at(threshold).flagged == (SHARES >= 0.3).sum()


@pytest.mark.parametrize("size", [1e80, 1e-200])
def test_the_size_of_the_weights_changes_no_figure(size, report, saved_as):
    weights = RANDOM.random(200) + 0.1
    found = [
        report(saved_as({"label": LABELS, "score": SHARES, "w": weights * factor}), "--weight", "w",
               "--choose", "mcc", "--html", saved_as("", "a.html"))["models"][0]
        for factor in (1, size)
    ]  # fmt: skip
    for key in ("threshold", "roc_auc", "average_precision", "mcc", "f1", "brier", "ece"):
        assert found[1][key] == approx(found[0][key]), key
    assert evaluate(LABELS, SHARES, weights=weights * size).roc_auc == approx(found[0]["roc_auc"])


def test_a_column_of_denormals_can_be_sliced(report, saved_as):
    path = saved_as({"label": LABELS, "score": SHARES, "x": np.arange(200) * 5e-324})
    [model] = report(path, "--score", "score", "--by", "x")["models"]
    assert [part["rows"] for part in model["slices"]] == approx([40] * 5, abs=2)


@pytest.mark.parametrize("scale", ["range", "score=range"])
def test_range_is_no_scale_to_ask_for(scale, refusal, saved_as):
    path = saved_as({"label": LABELS, "score": SHARES})
    assert "The scales are probability, percent, logit, raw." in refusal(path, "--scale", scale)
    with pytest.raises(Problem, match="not a scale"):
        load(path, scales=scale)


@pytest.mark.parametrize(
    ("name", "data", "released"),
    [
        ("range-logits", "logits.csv", (0.3, 29, 28, 13, 50, None)),
        ("range-percent", "risk-percent.csv", (44.8, 31, 29, 6, 54, None)),
    ],
)
def test_an_analysis_saved_by_range_keeps_its_numbers_and_its_decision(
    name, data, released, limen, report, tmp_path
):
    """Both were saved by release 2.0.0. Read afresh, they are a softmax and a percentage."""
    saved, again = DATA / f"format-2/{name}.limen", tmp_path / "again.limen"
    for words in ((saved, "--save", again), (again,)):
        [model] = report(*words)["models"]
        keys = "threshold", "tp", "fp", "fn", "tn", "brier"
        assert tuple(model[key] for key in keys) == released
        decided = tmp_path / f"{words[0].stem}.csv"
        assert limen("apply", words[0], DATA / "format-1" / data, "--out", decided).status == 0
        flagged = sum(line.endswith(",1") for line in decided.read_text().splitlines())
        assert flagged == model["tp"] + model["fp"]

"""KS, EER, recall at an FPR, F-beta, cost and deciles, against other tools and brute force."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats
from sklearn import metrics

from engine import Conditions, Problem, analyse, evaluate, interval, load, resample, summarise
from engine.evaluators.tasks import evaluator_of
from engine.inference.curves import CurveEstimates
from engine.metrics.conditions import AS_IN_FILE
from engine.metrics.counts import Counts
from engine.reports.paper.contents import write_paper
from engine.sections.table import estimate_cell


def drawn(size=400, shift=1.5, decimals=12, seed=0):
    random = np.random.default_rng(seed)
    labels = random.random(size) < 0.3
    return labels, (1 / (1 + np.exp(1 - shift * labels - random.normal(size=size)))).round(decimals)


def summary_of(labels, scores, columns=None, read=None, **options):
    table = {"label": labels, "score": scores, **(columns or {})}
    dataset = load(table, scores=["score"], **(read or {}))
    return summarise(analyse(dataset, **options))["models"][0]


@pytest.mark.parametrize(("shift", "decimals"), [(1.5, 12), (1.5, 1), (0, 2), (-1, 12), (9, 12)])
def test_the_values_are_scikit_learns_and_lie_in_their_intervals(shift, decimals):
    labels, scores = drawn(shift=shift, decimals=decimals)
    model = summary_of(labels, scores, at_fpr=0.1, partial_fpr=0.2, conditions=Conditions(beta=2))
    fprs, recalls, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    expected = {
        "ks": stats.ks_2samp(scores[labels], scores[~labels]).statistic,
        "gini": 2 * metrics.roc_auc_score(labels, scores) - 1,
        "eer": optimize.brentq(
            lambda fpr: 1 - fpr - np.interp(fpr, fprs, recalls) + 1e-12 * (0.5 - fpr), 0, 1
        ),
        "recall_at_fpr": recalls[fprs <= 0.1].max(),
        "partial_auc_standardised": metrics.roc_auc_score(labels, scores, max_fpr=0.2),
        "kappa": metrics.cohen_kappa_score(labels, scores >= 0.5),
        "f_beta": metrics.fbeta_score(labels, scores >= 0.5, beta=2),
    }
    assert {key: model[key] for key in expected} == approx(expected, abs=1e-9)
    for key in (*expected, "average_precision", "prevalence", "cost", "total_cost"):
        low, high = model["intervals"][key]
        assert low - 1e-12 <= model[key] <= high + 1e-12 and low < high, key


def test_counts_and_a_reversed_score_change_no_estimate():
    labels, scores = drawn(decimals=2)
    counts = np.random.default_rng(1).integers(0, 4, len(labels))
    options = {"at_fpr": 0.1, "partial_fpr": 0.2}
    repeated = summary_of(labels.repeat(counts), scores.repeat(counts), **options)
    counted = summary_of(
        labels, -scores, {"n": counts}, {"count": "n"}, lower_is_positive=True, **options
    )
    for key in ("average_precision", "ks", "eer", "recall_at_fpr", "partial_auc"):
        assert counted[key] == approx(repeated[key])
        assert counted["intervals"][key] == approx(repeated["intervals"][key]), key


@pytest.mark.parametrize(
    ("size", "decimals", "per_cluster"), [(30_000, 12, 1), (3000, 1, 1), (6000, 12, 3)]
)
def test_in_large_samples_the_areas_intervals_are_the_bootstraps(size, decimals, per_cluster):
    labels, scores = drawn(size // per_cluster, decimals=decimals)
    random, units = np.random.default_rng(2), np.arange(len(labels))
    draws = [random.choice(units, len(units)) for _ in range(150)]
    clusters = units.repeat(per_cluster) if per_cluster > 1 else None
    ranking = evaluate(labels.repeat(per_cluster), scores.repeat(per_cluster), clusters=clusters)
    estimates = CurveEstimates(ranking, AS_IN_FILE, partial_fpr=0.2)
    for key, oracle in (
        ("average_precision", metrics.average_precision_score),
        ("partial_auc_standardised", lambda *rows: metrics.roc_auc_score(*rows, max_fpr=0.2)),
    ):
        deviation = np.std([oracle(labels[rows], scores[rows]) for rows in draws])
        assert np.ptp(estimates[key][1]) == approx(2 * 1.96 * deviation, rel=0.15), key


def test_pr_auc_has_one_interval_with_or_without_the_bootstrap():
    labels, scores = drawn()
    shown = summary_of(labels, scores)["intervals"]["average_precision"]
    resampled = resample(evaluate(labels, scores))
    analysis = analyse(load({"label": labels, "score": scores}))
    [model] = summarise(analysis, bootstrap=True)["models"]
    assert resampled.average_precision == approx(shown) == model["intervals"]["average_precision"]
    assert model["roc_band"] == resampled.roc_band.tolist()


def test_f1_has_wilsons_interval_of_jaccard_and_f_beta_at_one_the_same():
    counts = Counts(tp=40, fp=15, fn=9, tn=200)
    ends = np.array(stats.binomtest(40, 64).proportion_ci(method="wilson"))
    assert interval("f1", counts) == approx(2 * ends / (1 + ends))
    assert interval("f_beta", counts, Conditions(beta=1)) == interval("f1", counts)


@pytest.mark.parametrize("read", [{}, {"cluster": "site"}])
def test_a_class_has_the_same_f1_interval_in_the_table_and_alone(read):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 90)
    scores = special.softmax(random.normal(size=(90, 3)) + np.eye(3)[labels], axis=1)
    scores[:, 0] = np.where(scores.argmax(1) == 0, 9, 0.1)  # so that 0.5 decides as the top does
    scores /= scores.sum(1, keepdims=True)
    table = {"label": labels, "site": np.arange(90) // 3} | {
        f"p_{k}": scores[:, k] for k in range(3)
    }
    analysis = analyse(load(table, **read))
    [first, *_] = summarise(analysis)["models"][0]["per_class"]
    assert interval("f1", analysis.of_label("0").counts) == approx(first["intervals"]["f1"])


def test_youdens_interval_is_newcombes():
    """His first example, of 56/70 less 48/80 (Statistics in Medicine 1998, 17:873)."""
    assert interval("youden", Counts(tp=56, fp=48, fn=14, tn=32)) == approx(
        (0.0524, 0.3339), abs=1e-3
    )


@pytest.mark.parametrize("rule", ["fpr<=0.001", "specificity>=0.999"])
def test_a_rule_on_fpr_allows_for_the_luck_of_its_cut(rule):
    labels, scores = drawn(8000, shift=3)
    model = summary_of(labels, scores, choose=rule, at_fpr=0.001)
    bounds = model["intervals"]["recall"]
    assert model["recall"] == model["recall_at_fpr"]
    assert bounds == approx(model["intervals"]["recall_at_fpr"])
    fixed = summary_of(labels, scores, threshold=model["threshold"])["intervals"]["recall"]
    assert np.ptp(bounds) > 2 * np.ptp(fixed)


def test_a_partial_auc_over_hardly_any_negative_has_no_interval():
    assert summary_of(*drawn(), partial_fpr=0.01)["intervals"]["partial_auc"] is None


@pytest.mark.parametrize(("rule", "oracle"), [
    ("f_beta", lambda *calls: metrics.fbeta_score(*calls, beta=3)),
    ("kappa", metrics.cohen_kappa_score),
])  # fmt: skip
def test_the_new_aims_find_the_best_cut(rule, oracle):
    labels, scores = drawn(150, decimals=2)
    model = summary_of(labels, scores, choose=rule, conditions=Conditions(beta=3))
    assert model[rule] == approx(max(oracle(labels, scores >= cut) for cut in set(scores)))


@pytest.mark.parametrize(
    ("options", "cause"), [({"choose": "f_beta"}, "a beta"), ({"at_fpr": 5}, "FPR")]
)
def test_a_missing_or_impossible_number_is_refused(options, cause):
    with pytest.raises(Problem, match=cause):
        summary_of(*drawn(), **options)


def test_a_cost_by_row_allows_for_an_error_that_was_not_seen():
    labels, scores = np.arange(200) < 50, np.where(np.arange(200) < 50, 0.9, 0.1)
    amounts = {"amount": np.arange(200.0) + 1}
    model = summary_of(labels, scores, amounts, conditions=Conditions(1, "amount"))
    assert model["total_cost"] == 0
    assert model["intervals"]["total_cost"] == approx([0, 50 * stats.gamma.ppf(0.975, 1)], rel=0.05)


def test_a_total_cost_in_the_thousands_is_shown_with_its_interval():
    labels, scores = drawn()
    analysis = analyse(load({"label": labels, "score": scores}), conditions=Conditions(50, 400))
    cell = estimate_cell(evaluator_of(analysis).estimates()["total_cost"])
    costs = np.where(labels, 400, 50) * (labels != (scores >= 0.5))
    assert str(cell) == f"{costs.sum():,} ({cell.bounds[0]:,.0f}–{cell.bounds[1]:,.0f})"
    assert np.ptp(cell.bounds) == approx(2 * 1.96 * len(costs) * stats.sem(costs), rel=0.05)


def test_the_decision_curve_is_in_the_json():
    labels, scores = drawn()
    [point] = [
        point for point in summary_of(labels, scores)["decision_curve"] if point["risk"] == 0.2
    ]
    gains = (scores >= 0.2) * np.where(labels, 1, -1 / 4)
    assert point["net_benefit"] == approx(gains.mean())
    assert point["interval"] == approx(
        gains.mean() + np.array([-1.96, 1.96]) * stats.sem(gains), abs=0.004
    )
    assert point["flagging_all"] == approx(np.where(labels, 1, -1 / 4).mean())


def test_deciles_are_tenths_of_the_sorted_rows():
    labels, scores = drawn()
    events = labels[np.argsort(-scores)].reshape(10, 40).sum(1)
    capture, alarms = events.cumsum() / events.sum(), (40 - events).cumsum() / (~labels).sum()
    deciles = summary_of(labels, scores)["deciles"]
    for key, expected in {
        "rows": [40] * 10, "events": events, "rate": events / 40, "capture": capture,
        "lift": events / 40 / labels.mean(), "ks": abs(capture - alarms),
    }.items():  # fmt: skip
        assert [decile[key] for decile in deciles] == approx(expected), key


def test_deciles_keep_ties_together_and_follow_weights_and_prevalence():
    labels, scores = [1, 1, 0, 0, 1, 0], [0.9, 0.5, 0.5, 0.3, 0.1, 0.1]
    weights = {"w": [1.0, 1.5, 2.5, 1.0, 0.5, 3.5]}
    deciles = summary_of(labels, scores, weights, {"weight": "w"})["deciles"]
    assert [(row["decile"], row["rows"], row["events"]) for row in deciles] == [
        ("1", 1, 1), ("2–5", 4, 1.5), ("6", 1, 0), ("7–10", 4, 0.5),
    ]  # fmt: skip
    deciles = summary_of(*drawn(4000), conditions=Conditions(prevalence=0.01))["deciles"]
    assert [row["rows"] for row in deciles] == approx([400] * 10, abs=2)
    assert sum(row["events"] for row in deciles) == approx(40)


@pytest.mark.parametrize(
    ("size", "shift", "is_published"), [(400, 1.5, True), (40, 1.5, False), (400, 4, False)]
)
def test_a_paper_leads_with_published_methods_and_marks_where_they_fail(size, shift, is_published):
    labels, scores = drawn(size, shift)
    other = (scores + np.random.default_rng(5).normal(0, 0.1, size)).clip(0, 1)
    analysis = analyse(load({"label": labels, "a": scores, "b": other}, scores=["a", "b"]))
    paper, summary = write_paper(analysis), summarise(analysis)
    [auc] = [row[1] for row in paper.tables[1].rows if row[0].text.startswith("AUC")]
    assert auc.bounds == approx(
        summary["models"][0]["intervals"]["roc_auc_logit" if is_published else "roc_auc"]
    )
    name, _metric, gap, p, _adjusted = paper.tables[2].rows[0]
    assert name.text == "b − a"
    assert [not cell.text.endswith("†") for cell in (auc, gap)] == [is_published] * 2
    assert ("†" not in paper.methods) == is_published and "unpublished" not in paper.methods
    assert not is_published or p.value == approx(summary["comparisons"][0]["delong_p"])
    authors = [work.split()[0] for work in paper.references]
    assert authors == [
        "Bonett",
        "Brown",
        "DeLong",
        "Dimitriadis",
        "Donner",
        "Holm",
        "Qin",
        "Wilson",
    ]

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from engine import Conditions, Rule, evaluate, interval, optimism, resample, roc_auc_interval
from engine.inference.distributions import holm
from engine.metrics.counts import Counts
from tests.oracle import DATA, delong_variance, figures, placements, tied_scores

TWENTY = DATA / "twenty.csv", "--label", "y", "--score", "a", "--score", "b"


@pytest.mark.parametrize(("hits", "tries"), [(6, 8), (0, 5), (5, 5), (3530, 5421)])
def test_rates_have_wilsons_interval(hits, tries):
    expected = stats.binomtest(hits, tries).proportion_ci(method="wilson")
    assert interval("recall", Counts(hits, 3, tries - hits, 4)) == approx(tuple(expected))


@pytest.mark.parametrize("key", ["f1", "mcc", "balanced_accuracy"])
@pytest.mark.parametrize("cells", [(120, 40, 60, 380), (300, 500, 90, 9000)])
def test_figures_that_are_no_rate_agree_with_resampling_the_matrix(key, cells):
    rows = sum(cells)
    matrices = np.random.default_rng(5).multinomial(rows, np.divide(cells, rows), 2000)
    drawn = [float(figures(*matrix)[key]) for matrix in matrices.tolist()]
    expected = np.quantile(drawn, (0.025, 0.975))
    assert interval(key, Counts(*cells)) == approx(expected, abs=0.06 * np.ptp(expected))


def test_delong_gives_the_values_of_proc(report):
    found = report(*TWENTY)
    a, b = (model["intervals"]["roc_auc"] for model in found["models"])
    assert a == approx([0.627996975724, 1])
    assert b == approx([0.456947187316, 0.959719479351])
    assert found["comparisons"][0]["delong_p"] == approx(0.295171610171)


def test_precision_at_a_prevalence_has_a_logit_interval(report):
    model = report(*TWENTY, "--threshold", 0.6, "--prevalence", 0.01)["models"][0]
    assert model["precision"] == approx(0.0246305419)
    assert model["intervals"]["precision"] == approx([0.00819355, 0.07165918])


@pytest.mark.parametrize("seed", range(15))
def test_delong_variance_equals_that_from_every_pair(seed):
    labels, scores = tied_scores(seed, 150)
    expected = delong_variance(*placements(labels, scores))
    assert evaluate(labels, scores).roc_auc_variance == approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_paired_tests_agree_with_every_pair_and_with_scipy(seed, report, saved_as):
    labels, a = tied_scores(seed, 200)
    b = (np.random.default_rng(99).normal(size=200) + labels / 2).round(1)
    path = saved_as({"label": labels, "score_a": a, "score_b": b})
    [found] = report(path, "--threshold", 0)["comparisons"]
    gaps = [x - y for x, y in zip(placements(labels, a), placements(labels, b), strict=True)]
    normal = stats.norm(gaps[0].mean(), delong_variance(*gaps) ** 0.5)
    assert found["roc_auc_difference_interval"] == approx(normal.interval(0.95))
    assert found["delong_p"] == approx(2 * min(normal.cdf(0), normal.sf(0)))
    a_right, b_right = (a >= 0) == labels, (b >= 0) == labels
    only_a, only_b = (a_right & ~b_right).sum(), (~a_right & b_right).sum()
    assert (found["only_a"], found["only_b"]) == (only_a, only_b)
    assert found["mcnemar_p"] == approx(stats.binomtest(only_a, only_a + only_b).pvalue)


def test_holm():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted == approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_counts_give_the_same_report_as_repeated_rows(report, saved_as):
    labels, scores = tied_scores(5, 80)
    random = np.random.default_rng(0)
    counts = random.integers(0, 5, 80)
    columns = {"label": labels, "score_a": scores, "score_b": random.random(80).round(1)}
    grouped = saved_as(columns | {"count": counts}, "grouped.csv")
    repeated = saved_as({name: values.repeat(counts) for name, values in columns.items()})
    options = "--bootstrap", "--choose", "youden"
    one, other = report(grouped, "--weight", "count", *options), report(repeated, *options)
    assert one["comparisons"][0]["delong_p"] == approx(other["comparisons"][0]["delong_p"])
    assert one["comparisons"][0]["mcnemar_p"] == other["comparisons"][0]["mcnemar_p"]
    for ours, theirs in zip(one["models"], other["models"], strict=True):
        assert ours["out_of_bag"] == theirs["out_of_bag"]
        assert ours["intervals"]["average_precision"]
        for key, bounds in theirs["intervals"].items():
            assert ours["intervals"][key] == approx(bounds), key


def test_fractional_weights_get_no_intervals():
    labels, scores = tied_scores(1, 200)
    ranking = evaluate(labels, scores, weights=np.full(200, 1.5))
    assert interval("recall", ranking.at(0)) is None
    assert roc_auc_interval(ranking) is None
    assert resample(ranking) is None


def test_intervals_are_withheld_where_they_would_mislead():
    few = evaluate([1] * 3 + [0] * 47, [40, 45, 20, *range(47)])
    apart = evaluate([0] * 50 + [1] * 50, range(100))
    assert [roc_auc_interval(few), resample(few)] == [None, None]
    assert [roc_auc_interval(apart), resample(apart)] == [None, None]


def test_the_bootstrap_agrees_with_resampling_rows_and_is_seeded():
    labels, scores = tied_scores(7, 400)
    random = np.random.default_rng(0)
    draws = random.integers(0, 400, (400, 400))
    found = resample(evaluate(labels, scores))
    for bounds, area in (
        (found.roc_auc, metrics.roc_auc_score),
        (found.average_precision, metrics.average_precision_score),
    ):
        expected = np.quantile([area(labels[at], scores[at]) for at in draws], (0.025, 0.975))
        assert bounds == approx(expected, abs=0.12 * np.ptp(expected))
    assert resample(evaluate(labels, scores)).average_precision == found.average_precision


def recall_at_fpr(labels, scores, fpr):
    return np.interp(fpr, *metrics.roc_curve(labels, scores)[:2])


def precision_at_recall(labels, scores, recall):
    precisions, recalls, _ = metrics.precision_recall_curve(labels, scores)
    return [precisions[recalls >= wanted][-1] for wanted in recall]


@pytest.mark.parametrize(
    ("band", "curve"), [("roc_band", recall_at_fpr), ("pr_band", precision_at_recall)]
)
def test_each_band_agrees_with_its_curve_on_resampled_rows(band, curve):
    random = np.random.default_rng(3)
    labels = random.random(800) < 0.3
    scores = random.normal(size=800) + labels
    percents = np.array([20, 40, 60, 80])
    draws = random.integers(0, 800, (500, 800))
    curves = [curve(labels[at], scores[at], percents / 100) for at in draws]
    expected = np.quantile(curves, (0.025, 0.975), axis=0)
    found = getattr(resample(evaluate(labels, scores)), band)[:, percents]
    assert (abs(found - expected) <= 0.15 * np.ptp(expected, axis=0)).all()


def test_the_pooled_bootstrap_of_many_rows_agrees_with_delong():
    random = np.random.default_rng(0)
    labels = random.random(50_000) < 0.4
    ranking = evaluate(labels, random.normal(size=50_000) + labels)
    expected = roc_auc_interval(ranking)
    assert resample(ranking).roc_auc == approx(expected, abs=0.08 * np.ptp(expected))


def test_out_of_bag_takes_the_optimism_out_of_a_tuned_figure():
    """25 + 25 unit normals one SD apart: the best J seen averages 0.47, and is truly 0.35."""
    random, labels = np.random.default_rng(0), np.arange(50) < 25
    rankings = [evaluate(labels, random.normal(size=50) + labels) for _ in range(150)]
    apparent = np.mean([one.at(one.thresholds()).youden.max() for one in rankings])
    expected = [optimism(one, Rule("youden"), draws=40).expected["youden"] for one in rankings]
    assert apparent == approx(0.47, abs=0.03)
    assert np.mean(expected) == approx(0.35, abs=0.04)


def test_per_thousand_cases_in_the_field():
    cases = Conditions(prevalence=0.01).among(1000, Counts(tp=80, fp=10, fn=20, tn=90))
    assert vars(cases) == approx({"tp": 8, "fp": 99, "fn": 2, "tn": 891})

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from engine import (
    Conditions,
    Problem,
    Rule,
    analyse,
    choose,
    evaluate,
    interval,
    load,
    optimism,
    resample,
    roc_auc_interval,
)
from engine.inference.distributions import holm, student_p, student_t
from engine.inference.folds import OverFolds
from engine.inference.slices import excess_in_classes
from engine.metrics.counts import Counts
from engine.sections.comparison.sentences import verdicts
from tests.engine.reporting import compared, sliced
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


def test_plain_delong_is_kept_and_gives_the_values_of_proc(report):
    found = report(*TWENTY)
    a, b = (model["intervals"]["roc_auc_delong"] for model in found["models"])
    assert a == approx([0.627996975724, 1])
    assert b == approx([0.456947187316, 0.959719479351])
    assert found["comparisons"][0]["delong_p"] == approx(0.295171610171)


@pytest.mark.parametrize("seed", range(5))
def test_the_auc_has_wilsons_interval_at_an_effective_size(seed):
    labels, scores = tied_scores(seed, 60)
    sides = placements(labels, scores)
    auc, sizes = sides[0].mean(), np.array([len(side) for side in sides])
    variances = np.array([side.var(ddof=1) for side in sides])
    parts = (variances + 0.25 / sizes) / (sizes * auc * (1 - auc) + 0.5)
    t = stats.t.ppf(0.975, parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum())
    k = t**2 * parts.sum()  # the ends solve (auc - x)² = k x (1 - x)
    expected = np.sort(np.roots([1 + k, -2 * auc - k, auc**2]))
    assert roc_auc_interval(evaluate(labels, scores)) == approx(tuple(expected))


def test_a_likelihood_ratio_ends_where_the_two_rates_intervals_stop_meeting():
    recall, fpr = stats.binomtest(40, 50), stats.binomtest(12, 80)
    top, bottom = (one.proportion_ci(method="wilson") for one in (recall, fpr))
    ends = interval("lr_positive", Counts(40, 12, 10, 68))
    for ratio, top_end, bottom_end in zip(ends, top, bottom[::-1], strict=True):
        assert abs(0.8 - ratio * 0.15) == approx(
            np.hypot(top_end - 0.8, ratio * (bottom_end - 0.15))
        )


def test_precision_at_a_prevalence_follows_from_the_likelihood_ratio(report):
    model = report(*TWENTY, "--threshold", 0.6, "--prevalence", 0.01)["models"][0]
    odds = np.array(model["intervals"]["lr_positive"]) / 99
    assert model["precision"] == approx(0.0246305419)
    assert model["intervals"]["precision"] == approx(odds / (1 + odds))


@pytest.mark.parametrize("freedom", [1, 2, 4.5, 30, 5000])
def test_students_t_equals_scipys(freedom):
    assert student_t(freedom) == approx(stats.t.ppf(0.975, freedom))
    assert student_p(2.5, freedom) == approx(2 * stats.t.sf(2.5, freedom), rel=1e-4)


def test_a_gap_over_folds_has_nadeau_and_bengios_interval():
    gaps = [0.02, 0.05, -0.01, 0.04, 0.03]
    t = stats.t(4, np.mean(gaps), np.std(gaps, ddof=1) * (1 / 5 + 1 / 4) ** 0.5)
    assert OverFolds.of(gaps).interval == approx(t.interval(0.95))
    assert OverFolds.of(gaps).p == approx(2 * t.cdf(0))


def test_a_slices_p_is_the_tail_of_two_hypergeometric_counts():
    misses = stats.hypergeom(100, 20, 15).pmf(range(16))
    false_alarms = stats.hypergeom(300, 30, 25).pmf(range(26))
    p, _z = excess_in_classes([(6, 15, 20, 100), (5, 25, 30, 300)])
    assert p == approx(np.convolve(misses, false_alarms)[11:].sum())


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
    assert found["delong_interval"] == approx(normal.interval(0.95))
    (low, high), plain = found["roc_auc_difference_interval"], found["delong_interval"]
    assert low <= plain[0] and plain[1] <= high and high - low < 1.25 * np.ptp(plain)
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


@pytest.mark.parametrize("weight", [1e-6, 1.5, 1000])
def test_equal_sampling_weights_add_no_certainty(weight):
    labels, scores = tied_scores(1, 400)
    plain, weighted = evaluate(labels, scores), evaluate(labels, scores, weights=[weight] * 400)
    assert interval("recall", weighted.at(0)) == approx(interval("recall", plain.at(0)), abs=0.002)
    assert roc_auc_interval(weighted) == approx(roc_auc_interval(plain), abs=0.002)
    assert resample(weighted).average_precision == approx(
        resample(plain).average_precision, abs=0.01
    )


def test_copies_within_a_cluster_add_no_certainty():
    labels, scores = tied_scores(1, 400)
    plain = evaluate(labels, scores)
    copied = evaluate(labels.repeat(10), scores.repeat(10), clusters=np.arange(400).repeat(10))
    assert interval("recall", copied.at(0)) == approx(interval("recall", plain.at(0)), abs=0.002)
    assert roc_auc_interval(copied) == approx(roc_auc_interval(plain), abs=0.002)


def test_intervals_are_withheld_where_they_would_mislead():
    few = evaluate([1] * 2 + [0] * 48, [40, 20, *range(48)])
    two_clusters = evaluate(*tied_scores(1, 200), clusters=np.arange(200) % 2)
    assert [roc_auc_interval(few), resample(few)] == [None, None]
    assert [roc_auc_interval(two_clusters), interval("recall", two_clusters.at(0))] == [None, None]


def test_classes_that_never_overlap_still_leave_doubt():
    apart = evaluate([0] * 50 + [1] * 50, range(100))
    low, high = roc_auc_interval(apart)
    assert 0.9 < low < 0.99 and high == 1
    assert resample(apart) is None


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
    assert (abs(found - expected) <= 0.25 * np.ptp(expected, axis=0)).all()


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


def test_two_equal_models_at_equal_recall_get_no_winner():
    """McNemar's test takes the cuts as fixed, and so names one in most of these samples."""
    random, labels = np.random.default_rng(0), np.arange(1000) < 60
    winners = by_mcnemar = 0
    for _ in range(30):
        a, b = random.normal(size=(2, 1000)) + 1.5 * labels
        dataset = load({"label": labels, "score_a": a, "score_b": b})
        found = compared(analyse(dataset, choose="recall>=0.9"))
        assert np.isnan(found.mcnemar_p)
        assert found.differences["specificity"].interval
        winners += bool(
            found.differences["recall"].winner or found.differences["specificity"].winner
        )
        by_mcnemar += found.agreement[False].mcnemar_p < 0.05
    assert winners <= 2 and by_mcnemar > 15


def test_a_better_model_at_equal_recall_does_win():
    random, labels = np.random.default_rng(0), np.arange(1000) < 200
    a, b = random.normal(size=(2, 1000)) + np.outer([2.5, 1.5], labels)
    analysis = analyse(load({"label": labels, "score_a": a, "score_b": b}), choose="recall>=0.9")
    assert compared(analysis).differences["specificity"].winner == "a"
    assert compared(analysis).is_tuned


def test_an_amount_in_cents_as_the_weight_grants_no_false_guarantee():
    random, labels = np.random.default_rng(0), np.arange(800) < 400
    recalls = []
    for _ in range(100):
        cents = random.lognormal(8, 1, 800).astype(int) + 1
        ranking = evaluate(labels, random.normal(size=800) + labels, weights=cents)
        recalls.append(stats.norm.sf(choose(ranking, Rule("recall", 0.8, confidence=0.95)) - 1))
    assert np.mean(np.less(recalls, 0.8)) <= 0.05
    few = evaluate(labels[380:420], range(40, 0, -1), weights=cents[:40])
    with pytest.raises(Problem, match="needs 59 independent cases"):
        choose(few, Rule("recall", 0.95, confidence=0.95))


def test_a_model_that_flags_next_to_nothing_is_not_praised():
    labels, place = np.arange(5000) < 100, np.arange(5000)
    timid, useful = place < 4, (place >= 35) & (place < 400)
    dataset = load({"label": labels, "score_a": timid * 0.9, "score_b": useful * 0.9})
    found = compared(analyse(dataset, threshold=0.5))
    assert (timid == labels).mean() > (useful == labels).mean()
    assert (found.differences["recall"].value, found.differences["recall"].winner) == (
        approx(0.04 - 0.65),
        "b",
    )
    assert "trade one error for the other: useful finds more" in " ".join(
        verdicts(found, {"a": "timid", "b": "useful"})
    )


@pytest.mark.parametrize("seed", range(3))
def test_equal_slices_get_no_mark_and_a_planted_one_comes_first(seed):
    random = np.random.default_rng(seed)
    labels, noise = random.random(5000) < 0.3, random.normal(size=5000)
    sites = np.char.add("site ", random.integers(50, size=5000).astype(str))

    def slices(distance):
        rows = {"label": labels, "score": noise + distance * (labels - 0.5), "site": sites}
        return sliced(analyse(load(rows), threshold=0), "site").slices()

    equal, planted = slices(2), slices(np.where(sites == "site 17", 0.3, 2))
    assert len(equal.groups) == 50 and not any(map(equal.is_worse, equal.groups))
    assert planted.groups[0].name == "site 17"
    assert list(map(planted.is_worse, planted.groups)) == [True] + [False] * 49


def test_a_slice_under_an_assumed_prevalence_is_no_surer_than_without():
    """Assuming the file's own prevalence changes no figure, so it cannot add certainty."""
    random, labels = np.random.default_rng(0), np.arange(4000) < 1200
    rows = {"label": labels, "score": random.normal(size=4000) + 2 * labels}
    dataset = load(rows | {"site": random.choice(list("abcdefghij"), 4000)})
    analysis = analyse(dataset, threshold=1, conditions=Conditions(prevalence=0.3))
    intervals = sliced(analysis, "site").slices().groups[0].estimates.intervals
    expected = stats.binomtest(intervals.counts.tp, intervals.counts.flagged)
    bounds = tuple(expected.proportion_ci(method="wilson"))
    assert intervals.around("precision") == approx(bounds, abs=0.01)

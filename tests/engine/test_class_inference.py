"""Intervals and paired tests for all classes at once."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from engine.inference.class_cells import ClassCells
from engine.inference.class_intervals import accuracy_difference, class_intervals
from engine.inference.paired import PairedOutcomes
from engine.metrics.multiclass import Confusion
from engine.metrics.survey import Survey
from tests.benchmarks.class_coverage import Setting, simulate

NAMES = np.array(["cat", "dog", "owl", "yak"])


def guesses(rows, *skills, seed=0):
    """The true classes, and for each skill a model that knows that share of them."""
    dice = np.random.default_rng(seed)
    truth = dice.choice(NAMES, rows, p=[0.4, 0.3, 0.2, 0.1])
    return {"label": truth} | {
        f"{name}_pred": np.where(dice.random(rows) < skill, truth, dice.choice(NAMES, rows))
        for name, skill in zip("abc", skills, strict=False)
    }


def wilson(hits):
    return approx(list(stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")))


def test_plain_rates_have_wilsons_interval(report, saved_as):
    columns = guesses(200, 0.6)
    truth, predicted = columns.values()
    [model] = report(saved_as(columns))["models"]
    assert model["intervals"]["accuracy"] == wilson(truth == predicted)
    for own, name in zip(model["per_class"], NAMES, strict=True):
        assert own["intervals"]["recall"] == wilson(predicted[truth == name] == name)
        assert own["intervals"]["precision"] == wilson(truth[predicted == name] == name)


def test_large_samples_meet_the_bootstrap(report, saved_as):
    columns = guesses(4000, 0.5)
    [model] = report(saved_as(columns))["models"]
    table = metrics.confusion_matrix(*columns.values()).ravel()
    cells = np.divmod(np.arange(16), 4)
    draws = np.random.default_rng(0).multinomial(4000, table / 4000, 150)
    oracles = {
        "kappa": metrics.cohen_kappa_score,
        "mcc": metrics.matthews_corrcoef,
        "macro_f1": lambda *a, **k: metrics.f1_score(*a, **k, average="macro"),
        "weighted_precision": lambda *a, **k: metrics.precision_score(*a, **k, average="weighted"),
    }
    for key, oracle in oracles.items():
        deviation = np.std([oracle(*cells, sample_weight=drawn) for drawn in draws])
        assert np.ptp(model["intervals"][key]) == approx(3.92 * deviation, rel=0.15), key


@pytest.mark.parametrize("has_clusters", [True, False])
def test_each_class_varies_as_it_does_against_the_rest(has_clusters):
    dice = np.random.default_rng(0)
    true, predicted, clusters = dice.integers(0, [[4], [4], [30]], (3, 200))
    design = dice.random(200), clusters if has_clusters else None
    cells = ClassCells.of_survey(4, true, predicted, Survey(true == 0, np.zeros(200), *design))
    for place, spread in enumerate(cells.moments_by_class):
        alone = Survey(true == place, 1.0 * (predicted == place), *design).moments_at(0.5)
        assert spread.products == approx(alone.products[:3, :3])
        assert spread.totals == approx(alone.totals[:3])
        assert spread.heaviest == approx(alone.heaviest[:3])


def test_copies_in_a_cluster_add_nothing_and_counts_do(report, saved_as):
    columns = guesses(300, 0.6, 0.5) | {"case": np.arange(300)}
    copies = saved_as({name: np.repeat(own, 9) for name, own in columns.items()}, "copies.csv")
    once, clustered = report(saved_as(columns)), report(copies, "--cluster", "case")
    counted = report(saved_as(columns | {"k": [9] * 300}), "--count", "k")
    pooled = report(copies, "--pool")
    for key, bounds in once["models"][0]["intervals"].items():
        assert clustered["models"][0]["intervals"][key] == approx(bounds, abs=0.01), key
        assert counted["models"][0]["intervals"][key] == approx(
            pooled["models"][0]["intervals"][key]
        )
    [plain], [in_clusters] = once["comparisons"], clustered["comparisons"]
    key = "accuracy_difference_interval"
    assert in_clusters[key] == approx(plain[key], abs=0.005)
    assert in_clusters["mcnemar_p"] is None


def test_too_few_clusters_withhold_everything_and_say_why(report, limen, saved_as):
    path = saved_as(guesses(100, 0.9, 0.1) | {"site": [1, 2] * 50})
    found = report(path, "--cluster", "site")
    assert not any(found["models"][0]["intervals"].values())
    assert found["comparisons"][0]["accuracy_difference_interval"] is None
    text = limen("report", path, "--cluster", "site").out
    assert "needs 3 clusters" in text and "over b_pred is not tested" in " ".join(text.split())


def test_a_few_rows_of_one_weight_have_no_intervals_and_say_why(report, limen, saved_as):
    path = saved_as(guesses(60, 0.8) | {"w": [2.5] * 60})
    [plain], [weighted] = report(path)["models"], report(path, "--weight", "w")["models"]
    assert weighted["intervals"] == dict.fromkeys(plain["intervals"])
    assert not any(any(own["intervals"].values()) for own in weighted["per_class"])
    assert "every row has the same weight" in limen("report", path, "--weight", "w").out


def test_one_weight_is_believed_of_counts_of_many_rows_and_of_a_stratum(report, saved_as):
    counted = saved_as(guesses(60, 0.8) | {"w": [2] * 60}, "counted.csv")
    many = saved_as(guesses(200, 0.8) | {"w": [2.5] * 200}, "many.csv")
    strata = saved_as(guesses(60, 0.8) | {"w": [1, 9] * 30, "site": ["x", "y"] * 30})
    for asked in (
        (counted, "--count", "w"),
        (many, "--weight", "w"),
        (strata, "--weight", "w", "--where", "site=x"),
    ):
        assert report(*asked)["models"][0]["intervals"]["accuracy"]


@pytest.mark.parametrize(("figure", "stratum"), [("recall", 0), ("precision", 1)])
def test_sampling_by_class_does_not_widen_that_classs_own_rate(figure, stratum, monkeypatch):
    dice = np.random.default_rng(0)
    true = dice.integers(0, 3, 90)
    classes = true, np.where(dice.random(90) < 0.7, true, dice.integers(0, 3, 90))
    weights = np.array([10.0, 1.0, 3.0])[classes[stratum]]
    confusion = Confusion.of(tuple("abc"), *classes, {}, weights)
    cells = ClassCells.of_survey(3, *classes, Survey(true == 0, np.zeros(90), weights, None))
    found = class_intervals(confusion, cells).of_each_class[figure]
    monkeypatch.setattr("engine.inference.class_intervals.UNSEEN_ROWS", 0)
    without = class_intervals(confusion, cells).of_each_class[figure]
    assert np.array(found) == approx(np.array(without))


def test_a_lead_is_no_win_if_a_few_more_heavy_rows_would_undo_it():
    codes = np.repeat([0, 1, 2, 2], [600, 70, 5, 2])
    weights = np.repeat([1.0, 10.0], [675, 2])
    survey = Survey(codes == 0, np.zeros(677), weights, None)
    found = accuracy_difference(PairedOutcomes.of(codes, weights), codes, survey)
    assert found.value == approx(45 / 695)
    assert found.interval[0] < 0 and found.p > 0.05


def test_accuracies_are_compared_on_shared_rows_with_holm(report, limen, saved_as):
    columns = guesses(300, 0.8, 0.6, 0.55)
    right = {name: own == columns["label"] for name, own in columns.items()}
    columns["c_pred"] = [None] * 40 + columns["c_pred"][40:].tolist()
    pairs = report(path := saved_as(columns))["comparisons"]
    assert [pair["rows"] for pair in pairs] == [300, 260, 260]
    for pair in pairs:
        a, b = (right[pair[side]][-pair["rows"] :] for side in "ab")
        assert (pair["only_a"], pair["only_b"]) == ((a & ~b).sum(), (b & ~a).sum())
        assert pair["accuracy_difference"] == approx(a.mean() - b.mean())
        assert pair["mcnemar_p"] == approx(stats.binomtest(pair["only_a"], (a != b).sum()).pvalue)
    best = min(pairs, key=lambda pair: pair["mcnemar_p"])
    assert best["accuracy_difference_p"] == approx(3 * best["mcnemar_p"])
    assert "a_pred is the best model by accuracy" in limen("report", path).out


def test_a_lead_in_one_fold_is_no_win(report, saved_as):
    columns, folds = guesses(1000, 0.7, 0.7), np.arange(1000) % 5
    columns["b_pred"][folds == 0] = "yak"
    [pair] = report(saved_as(columns | {"fold": folds}))["comparisons"]
    a, b = (columns[name] == columns["label"] for name in ("a_pred", "b_pred"))
    gaps = [a[folds == fold].mean() - b[folds == fold].mean() for fold in range(5)]
    t = np.mean(gaps) / np.std(gaps, ddof=1) / np.sqrt(1 / 5 + 1 / 4)
    assert pair["mcnemar_p"] < 0.001
    assert pair["accuracy_difference_p"] == approx(2 * stats.t.sf(abs(t), 4))


@pytest.mark.parametrize(
    "setting",
    [
        Setting("rare", 200, "good", "clusters"),
        Setting("rare", 60, "poor", "independent"),
        Setting("even", 30, "poor", "weights"),
        Setting("even", 300, "near perfect", "unsure"),
        Setting("rare", 60, "good", "unsure"),
        Setting("long tail", 600, "good", "unsure"),
    ],
    ids=str,
)
def test_intervals_hold_on_hard_data(setting):
    for key, shown in simulate(setting, 200).items():
        error = np.sqrt(0.93 * 0.07 / len(shown))
        assert shown[:, 0].mean() >= 0.93 - 2 * error, key

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from scipy.stats import rankdata
from sklearn import metrics

from engine import Problem, analyse, evaluate, load, summarise
from tests.benchmarks import rank_coverage
from tests.oracle import top_k_by_lot


def random_classes(seed, classes, rows=300):
    random = np.random.default_rng(seed)
    truth = np.append(np.arange(classes), random.integers(0, classes, rows - classes))
    votes = random.integers(1, 6, (rows, classes)) + 2 * np.eye(classes)[truth]  # many ties
    return truth, votes / votes.sum(axis=1, keepdims=True)


def columns_of(truth, scores):
    return {"label": truth} | {f"prob_{at}": column for at, column in enumerate(scores.T)}


@pytest.mark.parametrize("seed", range(9))
def test_every_figure_agrees_with_scikit_learn(seed, report, saved_as):
    truth, scores = random_classes(seed, 6 + seed)
    weights = np.random.default_rng(seed).random(len(truth)) if seed % 2 else np.ones(len(truth))
    path = saved_as(columns_of(truth, scores) | {"w": weights})
    [found] = report(path, *["--weight", "w"] * (seed % 2))["models"]
    hard = {"y_true": truth, "y_pred": scores.argmax(axis=1), "sample_weight": weights}
    soft = {"y_true": truth, "y_score": scores, "sample_weight": weights}

    assert found["matrix"] == approx(metrics.confusion_matrix(**hard))
    assert found["accuracy"] == approx(metrics.accuracy_score(**hard))
    assert found["kappa"] == approx(
        metrics.cohen_kappa_score(truth, hard["y_pred"], sample_weight=weights)
    )
    assert found["mcc"] == approx(metrics.matthews_corrcoef(**hard))
    for k in (2, 3, 5):
        assert found[f"top_{k}_accuracy"] == approx(top_k_by_lot(truth, scores, k, weights))
    for average in ("macro", "weighted", "micro", None):
        *rates, support = metrics.precision_recall_fscore_support(**hard, average=average)
        expected = dict(zip(("precision", "recall", "f1"), rates, strict=True))
        expected["roc_auc"] = metrics.roc_auc_score(**soft, multi_class="ovr", average=average)
        for key, value in expected.items():
            ours = found[f"{average}_{key}"] if average else [c[key] for c in found["per_class"]]
            assert ours == approx(value), (average, key)
    assert [one["support"] for one in found["per_class"]] == approx(support)


@pytest.mark.parametrize(("by", "theirs"), [("total", "all"), ("row", "true"), ("column", "pred")])
def test_normalised_matrices(by, theirs, saved_as):
    truth, scores = random_classes(0, 4)
    [confusion] = analyse(load(saved_as(columns_of(truth, scores)))).evaluation.confusions
    expected = metrics.confusion_matrix(truth, scores.argmax(axis=1), normalize=theirs)
    assert confusion.normalised(by) == approx(expected)


def test_distances_to_classes_are_not_taken_for_scores():
    truth, scores = random_classes(1, 4)
    dataset = evaluate(truth, 5 - scores).dataset
    with pytest.raises(Problem, match="highest score wins"):
        evaluate(truth, 5 - scores, lower_is_positive=True)
    with pytest.raises(Problem, match="highest score wins"):
        analyse(dataset, lower_is_positive=True)
    ranking = evaluate(truth, 5 - scores, positive=2, lower_is_positive=True)
    assert ranking.roc_auc == approx(metrics.roc_auc_score(truth == 2, scores[:, 2]))


def test_one_class_against_the_rest(report, saved_as):
    truth, scores = random_classes(1, 4)
    [found] = report(saved_as(columns_of(truth, scores)), "--positive", 2)["models"]
    assert found["roc_auc"] == approx(metrics.roc_auc_score(truth == 2, scores[:, 2]))


def test_a_class_never_true_or_never_predicted_keeps_its_place(report, saved_as):
    found = report(saved_as("actual,predicted\na,a\nb,a\nc,d\nc,c\n"))
    [model] = found["models"]
    assert found["classes"] == ["a", "b", "c", "d"]
    assert [one["precision"] for one in model["per_class"]] == [0.5, None, 1, 0]
    assert [one["recall"] for one in model["per_class"]] == [1, 0, 0.5, None]
    assert model["macro_recall"] == 0.5
    for average in ("macro", "weighted"):
        expected = metrics.precision_score(
            [*"abcc"], [*"aadc"], labels=[*"abc"], average=average, zero_division=0
        )
        assert model[f"{average}_precision"] == approx(expected)
    assert model["macro_roc_auc"] is None


def test_a_stray_answer_is_one_error_and_no_class_to_average_over():
    truth, predicted = [*"abc"] * 50, [*"xyz", *[*"abc"] * 49]
    [model] = summarise(load({"actual": truth, "predicted": predicted}))["models"]
    assert (model["macro_precision"], model["macro_recall"]) == approx((1, 0.98))
    expected = metrics.f1_score(truth, predicted, labels=[*"abc"], average="macro")
    low, high = model["intervals"]["macro_f1"]
    assert model["macro_f1"] == approx(expected) and 0.9 < low < expected < high


def test_quadratic_kappa_goes_by_the_grades_and_only_grades_have_one():
    random = np.random.default_rng(0)
    truth = random.integers(4, size=4000)
    grades = np.array([-1, 0, 1, 10])[[truth, (truth + random.integers(-1, 2, 4000)).clip(0, 3)]]

    def kappa(true, predicted):
        return 1 - np.mean((true - predicted) ** 2) / (
            true.var() + predicted.var() + (true.mean() - predicted.mean()) ** 2
        )

    [model] = summarise(load({"actual": grades[0], "predicted": grades[1]}))["models"]
    expected = metrics.cohen_kappa_score(*grades, labels=range(-1, 11), weights="quadratic")
    assert model["quadratic_kappa"] == approx(expected)
    resampled = [kappa(*grades[:, random.integers(4000, size=4000)]) for _ in range(2000)]
    ends = np.quantile(resampled, [0.025, 0.975])
    assert model["intervals"]["quadratic_kappa"] == approx(ends, abs=0.004)
    [named] = summarise(load({"actual": [*"abc"], "predicted": [*"abb"]}))["models"]
    assert "quadratic_kappa" not in named


@pytest.mark.parametrize("is_clustered", [False, True])
def test_intervals_of_ranks_meet_the_bootstraps_in_a_large_sample(is_clustered):
    random = np.random.default_rng(0)
    truth = random.choice(4, 600, p=[0.4, 0.3, 0.2, 0.1])
    scores = softmax(random.normal(size=(600, 4)) + np.eye(4)[truth], 1).round(2)
    rows = np.arange(600).repeat(3 if is_clustered else 1)
    table = columns_of(truth[rows], scores[rows]) | ({"who": rows} if is_clustered else {})
    options = {"cluster": "who"} if is_clustered else {}
    [model] = summarise(load(table, **options))["models"]
    draws = []
    for drawn in random.integers(600, size=(800, 600)):
        ranks, is_true = rankdata(scores[drawn], axis=0), np.eye(4)[truth[drawn]]
        support = is_true.sum(0)
        areas = ((ranks * is_true).sum(0) / support - (support + 1) / 2) / (600 - support)
        draws.append([areas.mean(), areas @ support / 600])
    for key, values in zip(("macro", "weighted"), np.transpose(draws), strict=True):
        ends = np.quantile(values, [0.025, 0.975])
        assert model["intervals"][f"{key}_roc_auc"] == approx(ends, abs=0.004)
    share = model["top_2_accuracy"]
    half_width = 1.96 * (share * (1 - share) / 600) ** 0.5
    expected = share - half_width, share + half_width
    assert model["intervals"]["top_2_accuracy"] == approx(expected, abs=0.004)
    [opened] = summarise(load(table, positive="2", **options))["models"]
    assert model["per_class"][2]["intervals"]["roc_auc"] == approx(opened["intervals"]["roc_auc"])


def test_confused_classes_are_listed_and_brought_together(saved_as):
    pairs = [(c, c) for c in "abcd"] * 9 + [("a", "c")] * 5 + [("d", "b")] * 3
    path = saved_as("actual,predicted\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    [confusion] = analyse(load(path)).evaluation.confusions
    assert confusion.worst_pairs(5) == [(0, 2), (3, 1)]
    assert set(confusion.clustered_order[:2]) in ({0, 2}, {1, 3})


@pytest.mark.parametrize("design", rank_coverage.DESIGNS)
def test_intervals_of_ranks_hold_in_small_samples(design):
    for key, shown in rank_coverage.simulate("4 even, 40 rows", 1.0, design, 300).items():
        assert shown[:, 0].mean() >= 0.93 - 2 * (0.05 * 0.95 / len(shown)) ** 0.5, key

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from engine import Problem, analyse, evaluate, load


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
        assert found[f"top_{k}_accuracy"] == approx(metrics.top_k_accuracy_score(**soft, k=k))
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
        expected = metrics.precision_score([*"abcc"], [*"aadc"], average=average, zero_division=0)
        assert model[f"{average}_precision"] == approx(expected)
    assert model["macro_roc_auc"] is None


def test_confused_classes_are_listed_and_brought_together(saved_as):
    pairs = [(c, c) for c in "abcd"] * 9 + [("a", "c")] * 5 + [("d", "b")] * 3
    path = saved_as("actual,predicted\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    [confusion] = analyse(load(path)).evaluation.confusions
    assert confusion.worst_pairs(5) == [(0, 2), (3, 1)]
    assert set(confusion.clustered_order[:2]) in ({0, 2}, {1, 3})

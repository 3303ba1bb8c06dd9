"""Figures over many classes or labels, straight from arrays, against scikit-learn."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics
from sklearn.metrics import roc_auc_score

from engine import analyse, load, summarise
from engine.metrics.abstention import Confidences, coverage_of, error_of
from engine.metrics.counts import Counts
from engine.metrics.multiclass import Confusion
from engine.metrics.multilabel import LabelMetrics
from engine.metrics.ranking import Ranking, accuracy_ranking
from engine.reports.text import text_report
from engine.sections.dataset.accounts import describe_judged
from tests.engine.reporting import report_of
from tests.oracle import top_k_by_lot

NAMES = tuple("abcde")
WEIGHTS = {"rows": None, "counts": np.arange(40) % 3 + 1, "weights": np.linspace(0.2, 3, 40)}
each_weighting = pytest.mark.parametrize("weights", WEIGHTS.values(), ids=WEIGHTS)


def scored():
    """Five classes, with ties among the scores."""
    rng = np.random.default_rng(0)
    truth = rng.integers(5, size=40)
    return truth, (rng.normal(size=(40, 5)) + np.eye(5)[truth]).round(1)


def confusion_of(truth, predicted):
    return Confusion.of(NAMES, np.array(truth), np.array(predicted), {}, None)


@each_weighting
def test_figures_over_the_classes_are_scikit_learns(weights):
    truth, scores = scored()
    predicted, weighted, done = scores.argmax(1), {"sample_weight": weights}, []
    found = Confusion.of(
        NAMES, truth, predicted, dict(enumerate(scores.T)), weights, lambda _, at: done.append(at)
    )
    assert done == sorted(done)
    assert 0 <= done[0] < done[-1] <= 1
    matrix = metrics.confusion_matrix(truth, predicted, **weighted)
    assert (found.matrix, found.matrix.dtype) == (pytest.approx(matrix), matrix.dtype)
    cells = np.transpose([found.counts.tn, found.counts.fp, found.counts.fn, found.counts.tp])
    each = metrics.multilabel_confusion_matrix(truth, predicted, **weighted)
    assert cells == pytest.approx(each.reshape(5, 4))
    assert found.mcc == pytest.approx(metrics.matthews_corrcoef(truth, predicted, **weighted))
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(truth, predicted, **weighted))
    assert found.top_k == pytest.approx(
        {k: top_k_by_lot(truth, scores, k, weights) for k in (2, 3)}
    )
    for kind in ("micro", "macro", "weighted"):
        area = metrics.roc_auc_score(np.eye(5)[truth], scores, average=kind, **weighted)
        f1 = metrics.f1_score(truth, predicted, average=kind, **weighted)
        assert found.average("roc_auc", kind) == pytest.approx(area)
        assert found.average("f1", kind) == pytest.approx(f1)


def test_a_class_never_predicted_has_no_precision_only_if_it_is_never_true():
    found = confusion_of([0, 0, 1, 2], [0, 0, 1, 1])
    assert found.average("precision", "macro") == pytest.approx((1 + 1 / 2 + 0) / 3)


@each_weighting
def test_what_is_kept_is_a_recount_of_the_confident_rows(weights):
    truth, scores = scored()
    predicted, top = scores.argmax(1), scores.max(1)
    least = np.sort(top)[15]
    found = Confidences(
        5, truth, predicted, top, weights, Ranking.of(truth == predicted, top, weights)
    )
    calls = np.where(top >= least, predicted, 5)
    matrix = metrics.confusion_matrix(truth, calls, sample_weight=weights)[:5]
    assert found.matrix_at(least) == pytest.approx(matrix)
    assert found.matrix_at(least).dtype == matrix.dtype
    counts, kept = found.ranking.at(least), matrix[:, :5]
    assert coverage_of(counts) == pytest.approx(kept.sum() / matrix.sum())
    assert error_of(counts) == pytest.approx(1 - kept.trace() / kept.sum())


@each_weighting
def test_hits_keep_their_weights_and_clusters(weights):
    is_hit = np.arange(40) % 7 < 3
    ranking = accuracy_ranking(is_hit, weights, np.arange(40) // 5)
    assert ranking.at(0.5).recall == pytest.approx(np.average(is_hit, weights=weights))
    assert ranking.at(0.5).moments.clusters == 8
    assert ranking.is_hard


def test_a_label_never_predicted_has_no_precision_only_if_it_is_never_true():
    tp, fp, fn, tn = np.array([[3, 0, 0], [1, 0, 0], [0, 2, 0], [1, 3, 5]])
    found = LabelMetrics(Counts(tp, fp, fn, tn), {}, {}, NAMES[:3], 5, 5, 0)
    assert found.average("precision", "macro") == pytest.approx((3 / 4 + 0) / 2)


def from_matrix(matrix):
    true, predicted = np.indices(matrix.shape).reshape(2, -1)
    return Confusion.of(tuple(map(str, range(len(matrix)))), true, predicted, {}, matrix.ravel())


def test_mcc_reaches_its_ends_and_rounding_takes_it_no_further():
    rng = np.random.default_rng(0)
    for _trial in range(40):
        assert 1 - 1e-12 < from_matrix(np.diag(rng.random(3))).mcc <= 1
        assert -1 <= from_matrix(np.diag(rng.random(2))[::-1]).mcc < -1 + 1e-12


def test_equally_bad_pairs_are_listed_in_the_order_of_the_classes():
    matrix = np.random.default_rng(0).integers(1, 4, (12, 12))
    pairs = [(true, call) for true, call in np.ndindex(12, 12) if true != call]
    assert from_matrix(matrix).worst_pairs(50) == sorted(pairs, key=lambda at: -matrix[at])[:50]


@pytest.mark.parametrize("seed", range(4))
def test_a_confused_pair_stays_together_though_one_of_them_is_drawn_to_another_group(seed):
    places, matrix = np.random.default_rng(seed).permutation(5), np.zeros((5, 5), int)
    a, b, c, d, e = places
    matrix[a, b], matrix[b, c], matrix[c, d], matrix[e, a] = 45, 30, 20, 25
    order = from_matrix(matrix + np.diag(100 - matrix.sum(1))).clustered_order
    assert sorted(order) == [0, 1, 2, 3, 4]
    assert abs(order.index(a) - order.index(b)) == abs(order.index(c) - order.index(d)) == 1


def test_the_micro_roc_aucs_interval_is_as_wide_as_the_jackknifes():
    dice = np.random.default_rng(0)
    is_of = np.eye(4)[truth := dice.integers(0, 4, 200)]
    scores = softmax(is_of + dice.normal(size=is_of.shape), axis=1).round(2)
    table = {"label": truth} | {f"prob_{k}": scores[:, k] for k in range(4)}
    low, high = summarise(load(table))["models"][0]["intervals"]["micro_roc_auc"]
    others = ~np.eye(200, dtype=bool)
    areas = [roc_auc_score(is_of[rows].ravel(), scores[rows].ravel()) for rows in others]
    assert low < np.mean(areas) < high
    assert high - low == pytest.approx(2 * 1.96 * np.std(areas) * 199**0.5, rel=0.05)


def test_a_stray_answer_is_not_counted_among_the_true_classes():
    truth = ["ant", "bee", "cow"] * 20
    analysis = analyse(load({"label": truth, "prediction": ["eel", "fox", *truth[2:]]}))
    assert "There are 3 classes in label." in text_report(report_of(analysis))
    assert "with 3 classes" in describe_judged(analysis)

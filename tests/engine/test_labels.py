"""All labels at once, against scikit-learn and brute force."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from engine import Conditions, analyse, label_figures, load, summarise
from engine.analysis.policy import PolicySpec
from engine.dataset.dataset import Sampling
from engine.evaluators.tasks import evaluator_of
from engine.inference.areas import AreaInfluence
from engine.metrics.ranking import Ranking
from engine.reports.html import html_report
from engine.reports.paper.contents import PaperOptions, write_paper
from engine.reports.paper.formats import paper_text
from engine.reports.text import text_report
from tests.engine.reporting import report_of


def drawn(seed=0, rows=300, labels=4, skill=1.5):
    random = np.random.default_rng(seed)
    truth = (random.random((rows, labels)) < np.linspace(0.15, 0.4, labels)).astype(int)
    logits = skill * (2 * truth - 1) + 1.5 * random.normal(size=truth.shape)
    return truth, np.round(1 / (1 + np.exp(-logits)), 2)


def columns_of(truth, **models):
    columns = {f"tag{at}_true": own for at, own in enumerate(truth.T)}
    for name, scores in models.items():
        columns |= {f"tag{at}_{name}": own for at, own in enumerate(scores.T)}
    return columns


def by_scikit_learn(truth, scores, flagged, weights=None):
    said = {"sample_weight": weights}
    found = {
        "subset_accuracy": metrics.accuracy_score(truth, flagged, **said),
        "hamming_loss": metrics.hamming_loss(truth, flagged, **said),
    }
    for kind in ("micro", "macro", "weighted"):
        for key in ("precision", "recall", "f1", "jaccard", "roc_auc", "average_precision"):
            given = scores if key in ("roc_auc", "average_precision") else flagged
            score = getattr(metrics, f"{key}_score")
            found[f"{kind}_{key}"] = score(truth, given, average=kind, **said)
    return found


@pytest.mark.parametrize("weighting", ["none", "counts", "sampling"])
@pytest.mark.parametrize("rule", [None, "f1"])
def test_figures_agree_with_scikit_learn(weighting, rule):
    truth, scores = drawn(len(weighting))
    random = np.random.default_rng(1)
    weights = {"counts": random.integers(1, 5, 300), "sampling": random.random(300)}.get(weighting)
    dataset = replace(load(columns_of(truth, score=scores)), sampling=Sampling(weights))
    analysis = analyse(dataset, choose=rule)
    thresholds = [analysis.of_label(name).threshold for name in dataset.classes]
    flagged = scores >= thresholds
    expected = by_scikit_learn(truth, scores, flagged, weights)
    assert label_figures(analysis).metrics() == pytest.approx(expected)
    rows = np.arange(0, 300, 2)
    own = None if weights is None else weights[rows]
    expected = by_scikit_learn(truth[rows], scores[rows], flagged[rows], own)
    assert evaluator_of(analysis).measure(rows, False).values == pytest.approx(expected)
    assert (evaluator_of(analysis).is_right(rows) == (flagged == truth).all(axis=1)[rows]).all()


def test_an_unknown_label_counts_for_nothing():
    truth, scores = drawn()
    dataset = load(columns_of(truth, score=scores))
    is_known = np.random.default_rng(2).random(truth.shape) < 0.6
    [model] = summarise(replace(dataset, truth=np.where(is_known, truth, -1)))["models"]
    is_wrong = ((scores >= 0.5) != truth) & is_known
    assert model["hamming_loss"] == pytest.approx(is_wrong.sum() / is_known.sum())
    assert model["subset_accuracy"] == pytest.approx(1 - is_wrong.any(1)[is_known.any(1)].mean())
    assert all(low < model[key] < high for key, (low, high) in model["intervals"].items())


def test_each_label_has_what_it_has_alone():
    truth, scores = drawn()
    said = {"choose": "f1", "conditions": Conditions(1, 3, 0.1)}
    own = summarise(analyse(load(columns_of(truth, score=scores)), **said))["models"][0]
    [alone] = summarise(analyse(load({"label": truth[:, 2], "score": scores[:, 2]}), **said))[
        "models"
    ]
    label = own["per_label"][2]
    del alone["name"], alone["deciles"]
    assert label["name"] == "tag2"
    assert {key: label[key] for key in alone} == alone


def test_pulls_are_the_derivatives_of_the_areas():
    truth, scores = (own[:, 3] for own in drawn(rows=40))
    scores = scores.round(1)
    pulls = AreaInfluence.of(Ranking.of(truth == 1, scores)).on(
        truth == 1, scores, scores.argsort()
    )
    areas = metrics.roc_auc_score, metrics.average_precision_score
    for own, area in zip(pulls, areas, strict=True):
        nudged = [area(truth, scores, sample_weight=1 + 1e-6 * one) for one in np.eye(40)]
        assert own == pytest.approx((np.array(nudged) - area(truth, scores)) / 1e-6, abs=1e-6)


def test_copies_of_a_label_or_of_a_row_add_no_certainty():
    truth, scores = drawn(rows=1000, labels=2)

    def widths(truth, scores, **sampling):
        dataset = replace(load(columns_of(truth, score=scores)), sampling=Sampling(**sampling))
        intervals = summarise(dataset)["models"][0]["intervals"]
        return np.diff(list(intervals.values())).ravel()

    plain, thrice = widths(truth, scores), [np.tile(own, (3, 1)) for own in (truth, scores)]
    assert widths(np.tile(truth, 5), np.tile(scores, 5)) == pytest.approx(plain, rel=0.1)
    assert widths(*thrice, clusters=np.tile(np.arange(1000), 3)) == pytest.approx(plain, rel=0.1)
    assert widths(truth, scores, weights=np.full(1000, 3)) == pytest.approx(widths(*thrice))


def test_the_better_model_wins_unless_its_thresholds_were_tuned_here():
    truth, good = drawn()
    dataset = load(columns_of(truth, good_score=good, poor_score=drawn(skill=0.5)[1]))
    said = " ".join(text_report(report_of(analyse(dataset))).split())
    assert (
        "good_score is the best model by macro ROC AUC" in said
        and "is ahead, beyond chance" in said
    )
    [tuned] = summarise(analyse(dataset, choose="f1"))["comparisons"]
    assert tuned["macro_roc_auc_difference_interval"][0] > 0
    assert tuned["macro_f1_difference"] > 0 and tuned["macro_f1_difference_p"] is None


@pytest.mark.parametrize("is_hard", [False, True])
def test_every_report_names_every_label(is_hard):
    truth, scores = drawn()
    output = {"pred": (scores >= 0.5).astype(int)} if is_hard else {"score": scores}
    analysis = analyse(load(columns_of(truth, **output) | {"site": ["a", "b"] * 150}))
    findings, paper = report_of(analysis), write_paper(analysis, PaperOptions("site"))
    for report in (text_report(findings), html_report(findings), paper_text(paper)):
        assert all(name in report for name in (*analysis.dataset.classes, "Hamming loss"))
    assert "only “tag1” is judged" in text_report(report_of(analysis.of_label("tag1")))


def test_a_class_shows_its_threshold_once_it_has_one():
    scores = np.random.default_rng(0).dirichlet(np.ones(3), 60)
    columns = {f"prob_{name}": own for name, own in zip("abc", scores.T, strict=True)}
    analysis = analyse(load({"label": list("abc") * 20, **columns}))
    assert "Own threshold" not in text_report(report_of(analysis))
    settings = analysis.settings.viewing("b").requesting(PolicySpec(0.25)).viewing(None)
    analysis = type(analysis).of(analysis.dataset, settings)
    each = summarise(analysis)["models"][0]["per_class"]
    assert [one.get("threshold") for one in each] == [None, 0.25, None]
    assert "≥ 0.25" in text_report(report_of(analysis))

"""The trials that compare models: differences, winners, the best of many, and folds."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import polars as pl
from scipy.special import ndtr

from engine import Conditions, analyse, load, roc_auc_interval
from engine.analysis.results import Results
from engine.evaluators.tasks import evaluator_of
from engine.sections.comparison.section import ComparisonSection
from tests.benchmarks.coverage.populations import Population
from tests.engine.reporting import compared

_FEATURES = 20


def _models(design, random, *populations):
    """A dataset and a threshold; `None` for a sample that lacks a class."""
    rows = design.draw(random, len(populations))
    if rows.labels.all() or not rows.labels.any():
        return None, None
    scores = (
        model.scores(rows.labels, n) for model, n in zip(populations, rows.noise, strict=True)
    )
    return rows.dataset(*scores), design.model.threshold_near(random.uniform(0.7, 0.95))


def _rate_gaps(analysis, a, b):
    thresholds = [model.threshold for model in analysis.each_model()]
    (a_recall, a_fpr), (b_recall, b_fpr) = a.rates(thresholds[0]), b.rates(thresholds[1])
    return {"recall": a_recall - b_recall, "specificity": b_fpr - a_fpr}


def differences(design, random, tally):
    a, b = design.model, design.weaker
    dataset, threshold = _models(design, random, a, b)
    if not dataset:
        return
    analysis = analyse(dataset, threshold=threshold)
    comparison, gap = compared(analysis), a.roc_auc - b.roc_auc
    found, plain = comparison.differences, comparison.delong and comparison.delong.interval
    tally.interval("Difference in ROC AUC", "", found["roc_auc"].interval, gap)
    tally.interval("DeLong's difference (standard)", "", plain, gap)
    for key, gap in _rate_gaps(analysis, a, b).items():
        tally.interval("Difference in recall, specificity", key, found[key].interval, gap)
    in_field = compared(analyse(dataset, conditions=Conditions(prevalence=0.01))).differences
    for tests, share, suffix in ((found, design.prevalence, ""), (in_field, 0.01, " at 1%")):
        gap = a.average_precision(share) - b.average_precision(share)
        bounds = tests["average_precision"].interval
        tally.interval(f"Difference in PR-AUC{suffix}", "", bounds, gap)


def winners(design, random, tally):
    """The two models are equally good."""
    dataset, threshold = _models(design, random, design.model, design.model)
    if not dataset:
        return
    _note_winners(analyse(dataset, threshold=threshold), tally, "")
    _note_tuned(dataset, design, random, tally, "at tuned cuts")
    models = tuple(
        replace(model, score=np.where(random.random(len(dataset)) < share, np.nan, model.score))
        for model, share in zip(dataset.models, (0.05, 0.25), strict=True)
    )
    if all(np.ptp(dataset.truth[~np.isnan(model.score)]) for model in models):
        _note_tuned(replace(dataset, models=models), design, random, tally, "at tuned cuts, gaps")


def _note_winners(analysis, tally, name):
    found = compared(analysis).differences
    for key, title in (("roc_auc", "ROC AUC"), ("average_precision", "PR-AUC")):
        tally.claim(name or f"A winner in {title}", title, found[key].winner)
    winner = found["recall"].winner or found["specificity"].winner
    tally.claim(name or "A winner at fixed cuts", "decisions", winner)
    return found


def _note_tuned(dataset, design, random, tally, name):
    analysis = analyse(dataset, choose=("recall>=0.9", "youden")[random.integers(2)])
    found = compared(analysis).differences
    tally.claim(f"A winner {name}", "", found["recall"].winner or found["specificity"].winner)
    for key, gap in _rate_gaps(analysis, design.model, design.model).items():
        tally.interval(f"Difference {name}", key, found[key].interval, gap)


def standings(design, random, tally):
    """Eight equally good models, by their scores and as hard predictions."""
    scored, threshold = _models(design, random, *[design.model] * 8)
    if not scored:
        return
    hard = tuple(
        replace(model, score=None, predicted=(model.score >= threshold).astype(np.int16))
        for model in scored.models
    )
    for dataset, kind in ((scored, "scores"), (replace(scored, models=hard), "hard predictions")):
        analysis = analyse(dataset)
        verdicts = ComparisonSection(analysis, Results()).standings().verdicts
        tally.claim(f"Any of 8 called worse, by {kind}", "", "worse" in verdicts.values())
    gap = compared(analysis).differences["balanced_accuracy"]
    tally.interval("Difference in balanced accuracy", "", gap.interval, 0)


def _nearest_mean(features, labels):
    """The classifier's weights, and the point between the classes."""
    high, low = (features[side].mean(0) for side in (labels, ~labels))
    return high - low, (high + low) / 2


def _learner_rows(design, random, size):
    labels = random.random(size) < design.prevalence
    shift = labels[:, None] * design.model.shift / _FEATURES**0.5
    return random.normal(size=(2, size, _FEATURES)) + shift, labels


@cache
def _learner_truth(design, size):
    """The ROC AUC, the recall and the PR-AUC to expect of training on so many rows."""
    random, centre, probits = np.random.default_rng(0), design.model.shift / _FEATURES**0.5, []
    for _ in range(2000):
        features, labels = _learner_rows(design, random, size)
        weights, between = _nearest_mean(features[0], labels)
        weights /= np.linalg.norm(weights)
        probits.append([centre * weights.sum() / 2**0.5, (centre - between) @ weights])
    aucs, recalls = ndtr(probits).T
    typical = np.quantile(aucs, np.linspace(0.01, 0.99, 50))
    areas = [Population(auc).average_precision(design.prevalence) for auc in typical]
    return aucs.mean(), recalls.mean(), np.mean(areas)


def cross_validated(design, random, repeats, count=5):
    """Two nearest-mean classifiers, each on features of its own that are equally good."""
    size = round(design.positives / design.prevalence)
    features, labels = _learner_rows(design, random, size)
    codes = np.array([random.permutation(size) % count for _ in range(repeats)])
    scores = np.empty((2, repeats, size))
    for model, repeat, fold in product(range(2), range(repeats), range(count)):
        is_held = codes[repeat] == fold
        weights, between = _nearest_mean(features[model, ~is_held], labels[~is_held])
        scores[model, repeat, is_held] = (features[model, is_held] - between) @ weights
    repeat, case = np.indices(codes.shape).reshape(2, -1)
    columns = {"repeat": repeat, "id": case, "fold": codes.ravel(), "label": 1 * labels[case]}
    return pl.DataFrame(columns | {"a": scores[0].ravel(), "b": scores[1].ravel()})


def folds(design, random, tally):
    table = cross_validated(design, random, repeats=10)
    once = table.filter(repeat=0).drop("repeat")
    auc, recall, area = _learner_truth(design, len(once) * 4 // 5)
    for name, rows in (
        ("folds", once),
        ("repeated folds", table),
        ("repeated folds with no id", table.drop("id")),
    ):
        analysis = analyse(load(rows, scores=("a", "b"), positive="1"), threshold=0)
        for key, difference in _note_winners(analysis, tally, f"A winner over {name}").items():
            tally.interval(f"Difference over {name}", key, difference.interval, 0)
        estimates = evaluator_of(analysis).estimates()
        tally.interval(f"ROC AUC over {name}", "", estimates["roc_auc"].interval, auc)
        pooled = roc_auc_interval(analysis.sample.on(None).ranking)
        tally.interval(f"ROC AUC of pooled {name} (standard)", "", pooled, auc)
        tally.interval(f"PR-AUC over {name}", "", estimates["average_precision"].interval, area)
        tally.interval(f"Recall over {name}", "", estimates["recall"].interval, recall)


TRIALS = {trial.__name__: trial for trial in (differences, winners, standings, folds)}

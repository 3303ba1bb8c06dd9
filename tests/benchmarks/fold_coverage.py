"""How well one model's intervals hold over folds: `python -m tests.benchmarks.fold_coverage`.

Its arguments are the number of samples, and then any of the tasks.
"""

import sys

import numpy as np
import polars as pl
from scipy.special import softmax

from engine import Conditions, analyse, load
from engine.base.progress import silent
from engine.dataset.subset import Filter
from engine.evaluators.estimates import Estimate
from engine.evaluators.groups import Group
from engine.evaluators.tasks import evaluator_of
from engine.sections.calibration.section import decision_curve
from engine.sections.slices.results import calibrate_slices
from engine.sections.slices.verdicts import judge_slices

ROWS, FEATURES, FOLDS, SIGNAL = 150, 30, 5, 0.8
CALIBRATION = "slope", "intercept", "observed_to_expected", "brier", "log_loss"
IN_SLICE = "recall", "precision", "roc_auc", "slope"
TASKS = {
    "two classes": (2, ["accuracy", "f1", "mcc", "lr_positive", "ks", "eer"]),
    "three classes": (3, ["accuracy", "kappa", "macro_f1", "macro_roc_auc", "micro_roc_auc"]),
    "three labels": (3, ["subset_accuracy", "macro_f1", "macro_roc_auc"]),
    "the rest": (
        2,
        [*CALIBRATION, "net benefit", "cost by row", *(f"slice {k}" for k in IN_SLICE)],
    ),
}


def draw(rows, classes, dice):
    truth = dice.integers(0, classes, rows)
    return dice.normal(size=(rows, FEATURES)) + SIGNAL * np.eye(FEATURES)[truth], truth


def nearest_mean(features, truth, unseen):
    means = np.array([features[truth == k].mean(axis=0) for k in np.unique(truth)])
    return softmax(unseen @ means.T - (means**2).sum(axis=1) / 2, axis=1)


def with_amounts(truth, scores, **design):
    amounts = np.random.default_rng(truth).lognormal(0, 0.5, len(truth))
    table = pl.DataFrame({"label": truth, "score": scores[:, 1], "amount": amounts} | design)
    return analyse(load(table, scores=("score",)), conditions=Conditions(cost_fn="amount"))


def the_rest(analysis, in_slice):
    """Calibration, net benefit, a cost by row, and a slice by a feature that the model uses."""
    evaluator, rows = evaluator_of(analysis), np.flatnonzero(in_slice)
    [part] = evaluator.measure_groups([Group("slice", rows, (Filter("amount", ">=", ("0",)),))])
    part = evaluator.current(part, with_intervals=True)
    whole = evaluator.calibrations(silent).current
    [of_slice] = calibrate_slices(analysis, [part], silent).values()
    [point] = (p for p in decision_curve(whole.ranking, analysis.conditions) if p["risk"] == 0.3)
    return [
        *(Estimate(key, whole.figures[key], whole.intervals.get(key)) for key in CALIBRATION),
        Estimate("net benefit", point["net_benefit"], point["interval"]),
        evaluator.estimates()["cost"],
        *(part.estimates[key] for key in IN_SLICE[:-1]),
        Estimate("slope", of_slice.figures["slope"], of_slice.intervals.get("slope")),
    ]


def estimates(task, features, truth, scores, **design):
    if task == "the rest":
        return the_rest(with_amounts(truth, scores, **design), features[:, -1] > 0)
    columns, options = {"label": truth, "score": scores[:, 1]}, {}
    if task == "three classes":
        columns = {"label": truth} | {f"prob_{k}": scores[:, k] for k in range(3)}
    elif task == "three labels":
        columns = {f"true_{name}": 1 * (truth == k) for k, name in enumerate("abc")}
        columns |= {f"score_{name}": scores[:, k] for k, name in enumerate("abc")}
        options = {"labels_per_row": "several"}
    found = evaluator_of(analyse(load(pl.DataFrame(columns | design), **options))).estimates()
    return [found[key] for key in TASKS[task][1]]


def true_values(task, dice):
    """What the learner achieves on new rows, on average over its training sets."""
    classes, values = TASKS[task][0], []
    for _ in range(100):
        unseen, truth = draw(2000, classes, dice)
        scores = nearest_mean(*draw(ROWS - ROWS // FOLDS, classes, dice), unseen)
        values.append([estimate.value for estimate in estimates(task, unseen, truth, scores)])
    return np.mean(values, axis=0)


def cross_validated(classes, dice):
    (features, truth), fold = draw(ROWS, classes, dice), np.arange(ROWS) % FOLDS
    scores = np.empty((ROWS, classes))
    for held in (fold == k for k in range(FOLDS)):
        scores[held] = nearest_mean(features[~held], truth[~held], features[held])
    return features, truth, scores, fold


def intervals(task, dice):
    """Each metric's interval over the folds, and as if the rows were independent."""
    *rows, fold = cross_validated(TASKS[task][0], dice)
    both = estimates(task, *rows, fold=fold), estimates(task, *rows)
    return [[estimate.interval or (np.nan, np.nan) for estimate in found] for found in both]


def blames_a_slice(dice):
    """Whether a half of the rows is called worse, though only luck in training sets it apart."""
    features, truth, scores, fold = cross_validated(2, dice)
    halves = [np.flatnonzero(sign * features[:, -1] > 0) for sign in (1, -1)]
    evaluator = evaluator_of(with_amounts(truth, scores, fold=fold))
    return any(verdict.is_worse for verdict in judge_slices(evaluator, None, halves))


def main(samples=300, *tasks):
    for task in tasks or TASKS:
        dice = np.random.default_rng(0)
        truths = true_values(task, dice)
        low, high = np.moveaxis([intervals(task, dice) for _ in range(int(samples))], -1, 0)
        held = ((low <= truths) & (truths <= high)).sum(axis=0) / np.isfinite(low).sum(axis=0)
        width = np.nanmedian(high - low, 0)
        for index, key in enumerate(TASKS[task][1]):
            cells = (f"{held[way, index]:.1%}, {width[way, index]:.2f}" for way in (0, 1))
            print(f"{task:14} {key:20}", " against pooled ".join(cells), flush=True)
    blamed = np.mean([blames_a_slice(dice) for _ in range(3 * int(samples))])
    print(f"A slice was falsely called worse in {blamed:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])

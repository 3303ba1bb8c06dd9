"""Each trial draws one sample, asks the engine as the product does, and notes what came true."""

import numpy as np

from engine import Conditions, Problem, Rule, analyse, choose, optimism, resample, roc_auc_interval
from engine.dataset.subset import Filter
from engine.evaluators.groups import Group
from engine.evaluators.tasks import evaluator_of
from engine.evaluators.uncertainty import Intervals
from engine.inference.published import interval_for_paper, logit_interval
from engine.metrics.conditions import AS_IN_FILE
from engine.reports.paper.areas import differences
from engine.sections.slices.verdicts import judge_slices
from tests.benchmarks.coverage.formulas import note_formulas

DRAWS = 200
"""A fifth of the product's, to save time."""
FIELD = Conditions(prevalence=0.01)
FIGURES = {
    "Recall, specificity": ("recall", "specificity"),
    "Accuracy, share flagged": ("accuracy", "flagged_share"),
    "Precision, NPV": ("precision", "npv"),
    "LR+, LR−": ("lr_positive", "lr_negative"),
    "Odds ratio": ("odds_ratio",),
}
IN_FIELD = {
    "Precision, NPV at 1% prevalence": ("precision", "npv"),
}
TUNED = {
    "youden": ("recall", "specificity", "balanced_accuracy", "lr_positive", "odds_ratio"),
    "f1": ("f1", "precision", "recall"),
    "fpr<=0.02": ("recall",),
    "recall>=0.9": ("recall", "specificity", "lr_negative"),
}


def _dataset(design, random, other=None):
    """`None` for a sample that lacks a class."""
    rows = design.draw(random)
    if rows.labels.all() or not rows.labels.any():
        return None
    models = filter(None, (design.model, other))
    return rows.dataset(
        *(one.scores(rows.labels, own) for one, own in zip(models, rows.noise, strict=False))
    )


def _threshold(design, random):
    """It varies, since a count's coverage jumps up and down between rates that are close."""
    return design.model.threshold_near(random.uniform(0.7, 0.95))


def fixed(design, random, tally):
    if not (dataset := _dataset(design, random)):
        return
    threshold = _threshold(design, random)
    analysis = analyse(dataset, threshold=threshold)
    tally.interval("ROC AUC", "", roc_auc_interval(analysis.ranking), design.model.roc_auc)
    for groups, conditions in ((FIGURES, AS_IN_FILE), (IN_FIELD, FIELD)):
        truth = design.model.figures(threshold, conditions.prevalence or design.prevalence)
        intervals = Intervals(analysis.counts, conditions)
        for name, keys in groups.items():
            for key in keys:
                tally.interval(name, key, intervals.around(key), truth[key])


def formulas(design, random, tally):
    if dataset := _dataset(design, random):
        note_formulas(design, dataset, _threshold(design, random), random, tally)


def paper(design, random, tally):
    """The two models are equally good, and the table for a paper has their AUCs' difference."""
    if not (dataset := _dataset(design, random, design.model)):
        return
    analysis = analyse(dataset)
    bounds, usual = interval_for_paper(analysis.ranking), logit_interval(analysis.ranking)
    tally.interval("ROC AUC in a paper", "", bounds, design.model.roc_auc, usual)
    table = next(differences(evaluator_of(analysis), is_plain_delong=False)).content
    tally.claim("A winner in a paper", "", table.rows[0][3].value < 0.05)


def curves(design, random, tally):
    if not (dataset := _dataset(design, random)):
        return
    ranking, model = analyse(dataset).ranking, design.model
    for conditions, suffix in ((AS_IN_FILE, ""), (FIELD, " at 1% prevalence")):
        prevalence = conditions.prevalence or design.prevalence
        found = resample(ranking, conditions, draws=DRAWS)
        for at in (5, 25, 50, 80, 95):
            truth = model.precision_at(at / 100, prevalence)
            tally.interval(
                f"PR band{suffix}", f"recall {at}%", found and found.pr_band[:, at], truth
            )
    for at in (1, 5, 20, 50, 90):
        truth = model.recall_at(at / 100)
        tally.interval("ROC band", f"FPR {at}%", found and found.roc_band[:, at], truth)


def tuned(design, random, tally):
    if not (dataset := _dataset(design, random)):
        return
    for rule, keys in TUNED.items():
        analysis = analyse(dataset, choose=rule)
        intervals = Intervals(
            analysis.counts,
            analysis.conditions,
            optimism(analysis.ranking, Rule.parse(rule), draws=DRAWS),
            sample=analysis.sample,
            policy=analysis.policy,
        )
        truth = design.model.figures(analysis.threshold, design.prevalence)
        for key in keys:
            name = "A ratio" if key in ("lr_positive", "lr_negative", "odds_ratio") else "A metric"
            bounds = intervals.around(key)
            tally.interval(f"{name} at its tuned cut", f"{key} at {rule}", bounds, truth[key])


def guarantees(design, random, tally):
    if not (dataset := _dataset(design, random)):
        return
    ranking, model = analyse(dataset).ranking, design.model
    within_reach = float(model.precision_at(0.8, design.prevalence).clip(0.01, 0.9))
    for key, bound in (("recall", 0.7), ("recall", 0.9), ("fpr", 0.1), ("precision", within_reach)):
        try:
            threshold = choose(ranking, Rule(key, bound, confidence=0.95))
            value = model.figures(threshold, design.prevalence)[key]
            has_failed = value > bound if key == "fpr" else value < bound
        except Problem:
            has_failed = False
        name = "FPR" if key == "fpr" else key
        tally.claim(f"A failed guarantee of {name}", f"{bound:.0%}", has_failed)


def slices(design, random, tally):
    """Rows, or whole clusters, fall into 2, 5 or 20 slices by chance."""
    if not (dataset := _dataset(design, random)):
        return
    analysis, count = (
        analyse(dataset, threshold=_threshold(design, random)),
        random.choice([2, 5, 20]),
    )
    codes = random.integers(count, size=len(dataset))
    if dataset.sampling.clusters is not None:
        codes = codes[dataset.sampling.clusters]
    groups = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    verdicts = judge_slices(evaluator_of(analysis), None, groups)
    tally.claim("A worse slice", "", any(verdict.is_worse for verdict in verdicts))


def in_slices(design, random, tally):
    """The figures of a third of the rows, under an assumed prevalence."""
    if not (dataset := _dataset(design, random)):
        return
    threshold, clusters = _threshold(design, random), dataset.sampling.clusters
    analysis = analyse(dataset, threshold=threshold, conditions=FIELD)
    is_in = random.random(len(dataset)) < 1 / 3
    rows = np.flatnonzero(is_in if clusters is None else is_in[clusters])
    evaluator, site = evaluator_of(analysis), Group("a", rows, (Filter("site", "=", ("a",)),))
    if not (measured := evaluator.measure_groups([site])):
        return
    estimates = evaluator.current(measured[0], with_intervals=True).estimates
    truth = design.model.figures(threshold, 0.01)
    truth["average_precision"] = design.model.average_precision(0.01)
    if estimates.counts.positives and estimates.counts.negatives:
        for key in ("precision", "npv", "f1", "average_precision"):
            tally.interval(
                "A slice's metric at 1% prevalence", key, estimates[key].interval, truth[key]
            )


TRIALS = {
    trial.__name__: trial
    for trial in (
        fixed,
        formulas,
        paper,
        curves,
        tuned,
        guarantees,
        slices,
        in_slices,
    )
}

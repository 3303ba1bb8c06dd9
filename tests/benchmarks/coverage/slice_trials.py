"""Trials of slices against each other, and of the search for regressions."""

import math
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit, logit

from engine import Conditions, analyse
from engine.dataset.columns import Columns
from engine.dataset.model import Model
from engine.evaluators.tasks import evaluator_of
from engine.metrics.scales import ScoreScale
from engine.sections.slice_search.search import find_weak_slices
from engine.sections.slices.results import ratios
from tests.benchmarks.coverage.designs import Design, Rows
from tests.benchmarks.coverage.populations import Population
from tests.engine.reporting import sliced

_CELLS = {
    "flagged_share": ("tp fp", "tp fn fp tn"),
    "recall": ("tp", "tp fn"),
    "fpr": ("fp", "fp tn"),
    "precision": ("tp", "tp fp"),
}
_HITS = {"misses": "recall", "false_alarms": "specificity", "all": "accuracy"}


class Repeated(Design):
    """Five repeats of a cross-validation, which score each case almost alike, with its id."""

    def draw(self, random):
        cases = super().draw(random)
        ids = np.arange(len(cases.labels)).repeat(5)
        noise = 0.9**0.5 * cases.noise[:, ids] + 0.1**0.5 * random.normal(size=(2, len(ids)))
        return Rows(cases.labels[ids], noise, None, ids)


REPEATED = Repeated("repeated", Population(0.85), 60, 0.3)


def _codes(rows, random, count):
    """Each row's slice. Half of the time, a cluster lies within one."""
    codes = random.integers(count, size=len(rows.labels))
    return codes[rows.clusters] if rows.clusters is not None and random.random() < 0.5 else codes


def _with_columns(dataset, **codes):
    names = {name: np.array(list("abcde"))[values] for name, values in codes.items()}
    return replace(dataset, columns=Columns(pl.DataFrame(names)))


def _katz(top, bottom, key):
    """The usual interval of a ratio of proportions, on the counts as they stand."""
    (a, m), (b, n) = ([counts.sum(cells) for cells in _CELLS[key]] for counts in (top, bottom))
    if not (a and b):
        return None
    stretch = math.exp(1.96 * math.sqrt(max(1 / a - 1 / m + 1 / b - 1 / n, 0)))
    return a / m / (b / n) / stretch, a / m / (b / n) * stretch


def slice_ratios(design, random, tally):
    """Two halves of the rows. The scores of one are lowered, so that its cut is a stricter one."""
    rows, model = design.draw(random), design.model
    if rows.labels.all() or not rows.labels.any():
        return
    codes, scores = _codes(rows, random, 2), model.scores(rows.labels, rows.noise[0])
    cuts = [model.threshold_near(recall) for recall in random.uniform((0.8, 0.5), 0.95)]
    dataset = _with_columns(rows.dataset(scores - np.take(cuts, codes)), site=codes)
    for prevalence, suffix in ((None, ""), (0.01, " at 1% prevalence")):
        analysis = analyse(dataset, threshold=0, conditions=Conditions(prevalence=prevalence))
        groups = {group.name: group for group in sliced(analysis, "site").slices().groups}
        if len(groups) < 2:
            return
        bottom, top = (model.figures(cut, prevalence or design.prevalence) for cut in cuts)
        for key, _value, bounds, _reason in ratios(groups["b"], groups["a"]):
            truth = top[key] / bottom[key]
            tally.interval(f"A slice's ratio{suffix}", f"{key}_ratio", bounds, truth)
            if not prevalence:
                usual = _katz(*(groups[name].estimates.counts for name in "ba"), key)
                tally.interval("A slice's ratio by Katz (standard)", f"{key}_ratio", usual, truth)


def slice_calibration(design, random, tally):
    """Half of the rows, under probabilities whose logits are 1.5 times the true ones."""
    rows, model, share = design.draw(random), design.model, design.prevalence
    if model.is_tied or rows.labels.all() or not rows.labels.any():
        return
    scores = model.scores(rows.labels, rows.noise[0])
    log_ratio = (scores**2 - ((scores - model.shift) / model.spread) ** 2) / 2 - np.log(
        model.spread
    )
    chances = expit(logit(share) + log_ratio)
    dataset = _with_columns(rows.dataset(scores), site=_codes(rows, random, 2))
    for key, truth in (("observed_to_expected", 1), ("slope", 1 / 1.5)):
        stated = Model("a", "a", expit(logit(chances) / truth), scale=ScoreScale.PROBABILITY)
        analysis = analyse(replace(dataset, models=(stated,)))
        fit = next(iter(sliced(analysis, "site").calibrations().values()))
        tally.interval("A slice's calibration", key, fit.intervals.get(key), truth)


def slice_verdicts(design, random, tally):
    """Five equal slices, crossed with two."""
    rows, model = design.draw(random), design.model
    if rows.labels.all() or not rows.labels.any():
        return
    dataset = rows.dataset(model.scores(rows.labels, rows.noise[0]))
    dataset = _with_columns(dataset, site=_codes(rows, random, 5), plan=_codes(rows, random, 2))
    threshold = model.threshold_near(random.uniform(0.7, 0.95))
    verdicts = sliced(analyse(dataset, threshold=threshold, by=["site", "plan"]), None).verdicts()
    tally.claim("A worse crossed slice", "", any(each.is_worse for each in verdicts.values()))


def regressions(design, random, tally):
    """Two equal models, which agree exactly but in two slices of five, at fixed or tuned cuts."""
    rows, model = design.draw(random), design.model
    if rows.labels.all() or not rows.labels.any():
        return
    site, plan = _codes(rows, random, 5), _codes(rows, random, 2)
    old, new = (model.scores(rows.labels, noise) for noise in rows.noise)
    dataset = _with_columns(rows.dataset(old, np.where(site < 2, new, old)), site=site, plan=plan)
    for name, options in (
        ("fixed", {"threshold": model.threshold_near(random.uniform(0.7, 0.95))}),
        ("tuned", {"choose": "youden"}),
    ):
        challenger = evaluator_of(analyse(dataset, **options).of_model(1))
        # Tuned cuts differ, so that one kind of error does rise in every slice.
        before, after = (
            model.figures(each.threshold, design.prevalence)
            for each in challenger.analysis.each_model()
        )
        findings = find_weak_slices(challenger, baseline=0).findings
        keys = (_HITS[finding.kind] for finding in findings)
        tally.claim("A regression", f"{name} cuts", any(after[key] >= before[key] for key in keys))


TRIALS = {
    trial.__name__: trial
    for trial in (slice_ratios, slice_calibration, slice_verdicts, regressions)
}

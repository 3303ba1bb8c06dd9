"""How often the intervals hold when most rows have no label, and what Limen's draw is worth.

python -m tests.benchmarks.unlabelled [design ...] [--samples N] [--worth]
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.progress import silent
from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset, Sampling
from engine.dataset.labelling import NoLabels, depends_on_scores, with_estimate
from engine.dataset.model import Model
from engine.decisions.rules import Rule, choose
from engine.evaluators.estimates import Estimate
from engine.evaluators.groups import Group
from engine.evaluators.tasks import evaluator_of
from engine.library.studies import analyse
from engine.metrics.conditions import Conditions
from engine.metrics.scales import ScoreScale
from engine.sections.abstention.section import AbstentionSection
from engine.sections.unlabelled.draw import draw_rows
from tests.benchmarks.coverage.tally import simulate
from tests.benchmarks.measuring import print_table
from tests.engine.reporting import report_of, sliced

RATES = "recall", "specificity", "precision", "npv", "accuracy", "prevalence"
DERIVED = "f1", "mcc", "lr_positive", "lr_negative", "cost"
AREAS = "roc_auc", "average_precision"
AVERAGES = "accuracy", "macro_recall", "macro_f1", "micro_f1"
COSTS = Conditions(cost_fn=5)


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def dataset_of(truth, models, clusters=None, classes=("0", "1")):
    positive = "1" if len(classes) == 2 else None
    ids = np.arange(len(truth))
    amounts = np.random.default_rng(len(ids)).lognormal(2, 1, len(ids))
    columns = Columns(pl.DataFrame({"id": ids, "shift": ids % 5, "amount": amounts}))
    sampling = Sampling(clusters=clusters, cluster_column=None if clusters is None else "site")
    return Dataset("made up", "label", classes, truth, positive, tuple(models), columns, sampling)


def two_models(random, size, prevalence=0.08, cluster=1):
    """Two equally good, calibrated models. In a cluster, cases share their risk and their noise."""
    clusters = np.arange(size) // cluster
    shared = random.normal(size=(2, size))[:, clusters] * 0.5 * (cluster > 1)
    odds = np.log(prevalence / (1 - prevalence))
    truth = (random.random(size) < sigmoid(odds + shared[0])).astype(np.int16)
    noise = (random.normal(size=size) + random.normal(size=(2, size))) / 2**0.5 + shared[1]
    scores = sigmoid(odds + 2.2 * (noise + 2.2 * (truth - 0.5)))
    models = [
        Model(name, name, score, scale=ScoreScale.PROBABILITY)
        for name, score in zip("ab", scores, strict=True)
    ]
    return dataset_of(truth, models, clusters if cluster > 1 else None)


def judge(random, size):
    truth = (random.random(size) < 0.7).astype(np.int16)
    passed = random.random(size) < np.where(truth, 0.95, 0.35)
    return dataset_of(truth, [Model("judge", "judge", predicted=passed.astype(np.int16))])


def classes(random, size):
    truth = random.choice(4, size, p=[0.6, 0.25, 0.1, 0.05]).astype(np.int16)
    odds = np.exp(1.8 * (random.normal(size=(4, size)) + 1.8 * (np.arange(4)[:, None] == truth)))
    by_class = dict(enumerate(odds / odds.sum(0)))
    model = Model("a", "a", by_class=by_class, scale=ScoreScale.PROBABILITY)
    return dataset_of(truth, [model], classes=tuple("wxyz"))


def labels(random, size):
    parts = [two_models(random, size, prevalence) for prevalence in (0.2, 0.1, 0.05)]
    by_class = dict(enumerate(part.models[0].score for part in parts))
    model = Model("a", "a", by_class=by_class, scale=ScoreScale.PROBABILITY)
    truth = np.column_stack([part.truth for part in parts]).astype(np.int8)
    return dataset_of(truth, [model], classes=tuple("xyz"))


def keeping(dataset, is_kept):
    truth = dataset.truth.copy()
    truth[~is_kept] = -1
    return replace(dataset, truth=truth)


def by_chance(chance):
    """Label each row with a chance that is a function of the models."""
    return lambda dataset, random: with_estimate(
        keeping(dataset, random.random(len(dataset)) < chance(*dataset.models))
    )


def by_limen(budget, stop):
    def label(dataset, _random):
        is_kept = np.zeros(len(dataset), bool)
        draw = draw_rows(Analysis.of(keeping(dataset, is_kept)), budget)
        is_kept[draw.rows[:stop]] = True
        return with_estimate(keeping(dataset, is_kept), draw.strata[:stop])

    return label


def intervals(dataset):
    """Yield the kind and name of each estimate, with the estimate."""
    if dataset.positive is None:
        evaluator = evaluator_of(analyse(dataset))
        estimates = evaluator.estimates()
        yield from (("Averages", key, estimates[key]) for key in AVERAGES if key in estimates)
        last = evaluator_of(evaluator.analysis.of_label("z")).estimates()
        yield from (("Rates", key, last[key]) for key in RATES)
        if not dataset.is_multilabel:
            report = report_of(analyse(dataset, abstain_under=0.7))
            kept = report.sibling(AbstentionSection).estimates()
            for key in "coverage", "error":
                yield "Abstention", key, Estimate(key, kept.share(key), kept.intervals[key])
        return
    is_hard = dataset.models[0].is_hard
    for threshold in [None] if is_hard else [0.5, 0.2]:
        evaluator = evaluator_of(analyse(dataset, threshold=threshold, conditions=COSTS))
        estimates = evaluator.estimates()
        for kind, keys in ("Rates", RATES), ("F1, MCC, LR, cost", DERIVED):
            yield from ((kind, f"{key} at {threshold}", estimates[key]) for key in keys)
    yield from (("Areas", key, estimates[key]) for key in AREAS if not is_hard)
    by_row = analyse(dataset, conditions=Conditions(cost_fn="amount"))
    yield "Cost by row", "", evaluator_of(by_row).estimates()["cost"]
    [third] = evaluator.measure_groups([Group("", np.arange(len(dataset) // 3))])
    estimates = evaluator.current(third, with_intervals=True).estimates
    yield from (("In a slice", key, estimates[key]) for key in RATES)


@dataclass(frozen=True)
class Design:
    name: str
    make: Callable
    size: int
    label: Callable

    @cached_property
    def population(self):
        return self.make(np.random.default_rng(0), 1_500_000)

    @cached_property
    def truths(self):
        whole = replace(self.population, sampling=Sampling())
        return {(kind, name): estimate.value for kind, name, estimate in intervals(whole)}

    @cached_property
    def ranking(self):
        return Analysis.of(replace(self.population, sampling=Sampling())).ranking


def trial(design, random, tally):
    try:
        dataset = design.label(design.make(random, design.size), random)
    except NoLabels:
        return tally.claim("Refused", "", True)
    tally.claim("Refused", "", False)
    for kind, name, estimate in intervals(dataset):
        tally.interval(kind, name, estimate.interval, design.truths[kind, name])
    verdicts = sliced(analyse(dataset), "shift").verdicts().values()
    tally.claim("A worse slice", "", any(each.is_worse for each in verdicts))
    if len(dataset.models) == 1:
        return None
    analysis = Analysis.of(dataset)
    for key, difference in evaluator_of(analysis).comparison(0, 1).differences.items():
        tally.claim("False winner", key, difference.winner)
    if dataset.sampling.clusters is None:  # or the models are not calibrated
        calibration = evaluator_of(analysis).calibrations(silent).current
        for key, truth in ("observed_to_expected", 1), ("intercept", 0), ("slope", 1):
            tally.interval("Calibration", key, calibration.intervals.get(key), truth)
    if random.random() < 0.4:  # since it resamples
        tuned = analyse(dataset, choose="f1")
        estimates, truth = evaluator_of(tuned).estimates(), design.ranking.at(tuned.threshold)
        for key in "recall", "precision", "f1":
            tally.interval("At the best F1", key, estimates[key].interval, getattr(truth, key))
    for key, bound in ("recall", 0.6), ("specificity", 0.95), ("precision", 0.5):
        is_broken = False
        with suppress(Problem):
            threshold = choose(analysis.ranking, Rule(key, bound, 0.95))
            is_broken = getattr(design.ranking.at(threshold), key) < bound
        tally.claim("Broken guarantee", key, is_broken)
    return None


def step(at, rest):
    return by_chance(lambda a, _b: np.where(a.score >= at, 1, rest))


def rare(random, size):
    return two_models(random, size, 0.03)


DESIGNS = {
    design.name: design
    for design in (
        Design("step", two_models, 6000, step(0.5, 0.05)),
        Design("step elsewhere", two_models, 6000, step(0.3, 0.1)),
        Design("smooth", two_models, 6000, by_chance(lambda a, _b: 0.02 + 0.9 * a.score**0.7)),
        Design("random", two_models, 10_000, by_chance(lambda _a, _b: 0.04)),
        Design(
            "other model",
            two_models,
            6000,
            by_chance(lambda _a, b: np.where(b.score >= 0.3, 1, 0.08)),
        ),
        Design("judge", judge, 20_000, by_chance(lambda _judge: 0.01)),
        Design("judge, drawn", judge, 20_000, by_limen(500, 100)),
        Design("drawn", rare, 20_000, by_limen(500, 500)),
        Design("drawn, stopped", rare, 20_000, by_limen(500, 150)),
        Design(
            "clusters",
            lambda random, size: two_models(random, size, cluster=20),
            6000,
            step(0.5, 0.1),
        ),
        Design(
            "classes",
            classes,
            6000,
            by_chance(lambda a: np.array([0.04, 0.1, 0.3, 0.6])[a.winners()]),
        ),
        Design(
            "labels",
            labels,
            4000,
            by_chance(lambda a: np.where(np.max([*a.by_class.values()], 0) >= 0.5, 0.8, 0.08)),
        ),
    )
}


def median_widths(prevalence, label, samples):
    random, widths = np.random.default_rng(0), []
    for _ in range(samples):
        dataset = two_models(random, 100_000, prevalence)
        dataset = label(replace(dataset, models=dataset.models[:1]), random)
        estimates = evaluator_of(Analysis.of(dataset)).estimates()
        ends = [estimates[key].interval or (0, 1) for key in ("precision", "specificity", "recall")]
        widths.append(np.diff(ends).ravel())
    return np.median(widths, axis=0)


def print_worth(samples):
    """How many labels at random, judged alone, give the widths of 500 that Limen drew."""

    def at_random(count):
        return lambda dataset, _random: keeping(dataset, np.arange(len(dataset)) < count)

    rows, counts = [], 125 * 2 ** np.arange(10)
    for prevalence in 0.01, 0.02, 0.05:
        drawn = median_widths(prevalence, by_limen(500, 500), samples)
        plain = np.log([median_widths(prevalence, at_random(n), samples) for n in counts])
        equal = (
            np.exp(np.interp(-np.log(width), -others, np.log(counts)))
            for width, others in zip(drawn, plain.T, strict=True)
        )
        rows.append([f"{prevalence:.0%}", *(f"{float(f'{count:.2g}'):,.0f}" for count in equal)])
    print_table(["Prevalence", "Precision", "Specificity", "Recall"], rows)


def print_needless_questions(samples):
    random = np.random.default_rng(0)
    datasets = (two_models(random, 5000) for _ in range(samples))
    asked = [depends_on_scores(keeping(data, random.random(5000) < 0.05)) for data in datasets]
    print(f"Labels at random are asked about in {np.mean(asked):.1%} of {samples}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", help=f"any of {', '.join(DESIGNS)}; by default all")
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--worth", action="store_true", help="weigh the draw against random labels")
    asked, falls_short = parser.parse_args(), False
    if asked.worth:
        print_worth(asked.samples // 25)
        print_needless_questions(asked.samples)
        return False
    for name in asked.designs or DESIGNS:
        worst = {}
        for (kind, detail), record in simulate(trial, DESIGNS[name], asked.samples).items():
            falls_short |= record.falls_short
            share = record.error_rate if record.is_claim else 1 - record.error_rate
            case = record.error_rate, f"{kind} {share:.1%} ({detail})".removesuffix(" ()")
            worst[kind] = max(worst.get(kind, case), case)
        print(f"{name}: {'; '.join(text for _rate, text in worst.values())}", flush=True)
    return falls_short


if __name__ == "__main__":
    sys.exit(main())

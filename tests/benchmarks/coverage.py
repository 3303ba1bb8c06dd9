"""How often each 95% interval holds the truth, and how often each guarantee fails.

    python -m tests.benchmarks.coverage

Negatives are standard normal and positives the same, shifted; so every true value is known.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import polars as pl
from scipy.stats import norm

from engine import (
    Conditions,
    Problem,
    Rule,
    analyse,
    choose,
    evaluate,
    interval,
    resample,
    roc_auc_interval,
)
from engine.analysis.comparison import auc_differences
from engine.metrics.counts import LISTED
from engine.reading.choices import Choices
from engine.reading.interpret import interpret
from engine.reading.table import Table
from tests.benchmarks.measuring import print_table
from tests.oracle import figures

DESIGNS = [(50, 0.5), (50, 0.05), (1000, 0.5), (1000, 0.05)]
SHIFT, WEAKER_SHIFT, THRESHOLD = 1.5, 1.0, 0.75
FIELD = Conditions(prevalence=0.01)
GUARANTEES = [
    ("recall", 0.8),
    ("recall", 0.95),
    ("fpr", 0.05),
    ("precision", 0.8),
    ("precision", 0.3),
]


def true_figures(threshold, prevalence):
    recall, fpr = norm.sf(threshold - SHIFT), norm.sf(threshold)
    positives, negatives = prevalence, 1 - prevalence
    cells = positives * recall, negatives * fpr, positives * (1 - recall), negatives * (1 - fpr)
    return figures(*cells)


def true_auc(shift):
    return norm.cdf(shift / 2**0.5)


def true_average_precision(prevalence):
    recall = (np.arange(100_000) + 0.5) / 100_000
    fpr = norm.sf(norm.isf(recall) + SHIFT)
    return np.mean(prevalence * recall / (prevalence * recall + (1 - prevalence) * fpr))


def simulate(design, samples):
    """For each name, True or False for each sample that gave an answer."""
    rows, prevalence = design
    random, held = np.random.default_rng([rows, int(100 * prevalence)]), defaultdict(list)
    truth, in_field = (true_figures(THRESHOLD, p) for p in (prevalence, FIELD.prevalence))
    area = true_average_precision(prevalence)

    def note(name, bounds, value):
        held[name] += [] if bounds is None else [bounds[0] <= value <= bounds[1]]

    for _ in range(samples):
        labels, noise = random.random(rows) < prevalence, random.normal(size=(2, rows))
        scores = noise[0] + SHIFT * labels
        ranking = evaluate(labels, scores)
        counts = ranking.at(THRESHOLD)
        for metric in LISTED:
            note(metric.name, interval(metric.key, counts), truth[metric.key])
        for key, name in (("precision", "Precision"), ("npv", "NPV"), ("f1", "F1")):
            note(f"{name} at 1% prevalence", interval(key, counts, FIELD), in_field[key])
        note("ROC AUC", roc_auc_interval(ranking), true_auc(SHIFT))
        drawn = resample(ranking)
        note("PR-AUC", drawn and drawn.average_precision, area)
        note("ROC band at FPR 0.2", drawn and drawn.roc_band[:, 20], norm.sf(norm.isf(0.2) - SHIFT))
        precision = true_figures(SHIFT, prevalence)["precision"]
        note("PR band at recall 0.5", drawn and drawn.pr_band[:, 50], precision)
        weaker = 0.6 * noise[0] + 0.8 * noise[1] + WEAKER_SHIFT * labels
        difference = true_auc(SHIFT) - true_auc(WEAKER_SHIFT)
        note("Difference of two AUCs", difference_interval(labels, scores, weaker), difference)
        for key, bound in GUARANTEES:
            held[key, bound] += fails(ranking, key, bound, prevalence)
    return held


def difference_interval(labels, a, b):
    table = Table.of(pl.DataFrame({"label": labels, "a": a, "b": b}), "simulated")
    analysis = analyse(interpret(table, Choices(scores=("a", "b"))))
    return auc_differences(analysis.evaluation)[0, 1].interval


def fails(ranking, key, bound, prevalence):
    try:
        threshold = choose(ranking, Rule(key, bound, confidence=0.95))
    except Problem:
        return []
    value = true_figures(threshold, prevalence)[key]
    return [value > bound if key == "fpr" else value < bound]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    samples = parser.parse_args().samples
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(simulate, DESIGNS, [samples] * len(DESIGNS)))

    def coverage(held):
        given = len(held) / samples
        if given < 0.01:
            return "withheld"
        return f"{np.mean(held):.1%}" + f" (given in {given:.0%})" * (given < 0.95)

    def failures(failed):
        return f"{sum(failed) / samples:.1%} ({len(failed) / samples:.0%})" if failed else "refused"

    headers = [f"{rows:,} rows, {prevalence:.0%} positive" for rows, prevalence in DESIGNS]
    names = [name for name in results[0] if name not in GUARANTEES]
    print_table(["Interval", *headers], [[n, *(coverage(r[n]) for r in results)] for n in names])
    rows = [[Rule(*g).describe(), *(failures(r[g]) for r in results)] for g in GUARANTEES]
    print_table(["Guarantee: failed (granted)", *headers], rows)


if __name__ == "__main__":
    main()

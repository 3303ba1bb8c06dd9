"""How often the intervals of all labels at once hold the truth, and equal models are told apart.

python -m tests.benchmarks.label_coverage [samples]
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl

from engine.analysis.analysis import Analysis
from engine.dataset.dataset import Sampling
from engine.decisions.rules import Rule
from engine.evaluators.tasks import evaluator_of
from engine.library.questions import label_figures
from engine.library.studies import load
from tests.engine.reporting import compared

DESIGNS = {
    "300 rows, 5 labels": {"rows": 300, "labels": 5},
    "300 rows, 30 rare labels": {"rows": 300, "labels": 30, "rarity": 1.0},
    "40 clusters of 10": {"rows": 400, "labels": 5, "cluster_size": 10},
    "sampling weights": {"rows": 400, "labels": 5, "is_weighted": True},
    "best F1 on these rows": {"rows": 300, "labels": 20, "is_tuned": True},
}


def draw(random, rows, labels, rarity=0.0, cluster_size=1, is_weighted=False, models=1):
    """Rows, and clusters, differ in how many labels they have and in how hard they are."""
    clusters = np.arange(rows) // cluster_size
    load_of_row, hardness = random.normal(size=(2, clusters[-1] + 1, 1))[:, clusters]
    noise = random.normal(size=(rows, labels))
    truth = 0.7 * load_of_row + noise > np.linspace(0.5, 1.3, labels) + rarity
    columns = {}
    for place in range(labels):
        columns[f"tag{place}_true"] = truth[:, place].astype(int)
        for model in "ab"[:models]:
            margin = (2 * truth[:, place] - 1) * (1.2 - 0.7 * hardness[:, 0])
            logit = margin + random.normal(size=rows) - 0.3
            columns[f"tag{place}_{model}_score"] = 1 / (1 + np.exp(-logit))
    weights = np.exp(0.4 * hardness[:, 0] + 0.3 * random.normal(size=rows))
    sampling = Sampling(
        weights if is_weighted else None, None, clusters if cluster_size > 1 else None
    )
    return replace(load(pl.DataFrame(columns)), sampling=sampling)


def trial(samples, rows, is_tuned=False, **design):
    random = np.random.default_rng(0)
    population = Analysis.of(draw(random, 100_000 if is_tuned else 300_000, **design))
    truth, held, told_apart = label_figures(population).metrics(), {}, 0
    for _sample in range(samples):
        analysis = Analysis.of(draw(random, rows, models=2, **design))
        if is_tuned:
            settings = analysis.settings.with_rule(Rule("f1"))
            analysis = Analysis.of(analysis.dataset, settings, analysis.evaluation)
            fixed = population.settings.with_policies(analysis.decision.models[:1])
            truth = label_figures(Analysis(population.evaluation, fixed)).metrics()
        for key, bounds in evaluator_of(analysis).estimates().intervals.items():
            if bounds:
                held.setdefault(key, []).append(bounds[0] <= truth[key] <= bounds[1])
        told_apart += any(one.winner for one in compared(analysis).differences.values())
    return {key: float(np.mean(own)) for key, own in held.items()}, told_apart / samples


def main(samples):
    for name, design in DESIGNS.items():
        held, told_apart = trial(samples // 5 if "is_tuned" in design else samples, **design)
        lowest = min(held, key=held.__getitem__)
        print(
            f"{name}: {np.mean(list(held.values())):.1%} on average, lowest {held[lowest]:.1%} "
            f"({lowest}); equal models told apart in {told_apart:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)

"""How often the slice search finds something in noise, and how often a planted weakness is first.

python -m tests.benchmarks.slice_errors [--samples N] [DESIGN ...]
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from engine import analyse
from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset, Sampling
from engine.dataset.model import Model
from engine.metrics.scales import ScoreScale
from tests.benchmarks.measuring import print_table
from tests.engine.reporting import searched

ROWS, PLANTED = 3000, 150


@dataclass(frozen=True)
class Design:
    """In none of them does a column bear on the errors within a class, unless one is planted."""

    classes: int = 2
    prevalence: float = 0.3
    separation: float = 2.4
    clusters: int = 0
    cluster_effect: str = "normal"
    are_clusters_uneven: bool = False
    are_columns_of_clusters: bool = True
    """Whether half of the columns, the planted ones among them, are constant within a cluster."""
    weights: str | None = None
    rule: str | None = None
    prevalence_varies: bool = False
    plants_misses: bool = False
    """Whether the weakness is a channel whose positives score as negatives, and not a pair."""


RARE_MISSES = Design(prevalence=0.04, plants_misses=True)
DESIGNS = {
    "independent": Design(),
    "rare positives": Design(prevalence=0.02),
    "tuned threshold": Design(rule="f1"),
    "prevalence varies": Design(prevalence_varies=True, rule="recall>=0.99"),
    "five classes": Design(classes=5, separation=3),
    "counts": Design(weights="counts"),
    "uneven weights": Design(weights="lognormal"),
    "weights by column": Design(weights="column"),
    "weights by score": Design(weights="score"),
    "1,000 clusters": Design(clusters=1000),
    "300 clusters": Design(clusters=300),
    "300 clusters, columns of rows": Design(clusters=300, are_columns_of_clusters=False),
    "uneven clusters": Design(clusters=300, are_clusters_uneven=True),
    "a few clusters fail": Design(clusters=300, cluster_effect="rare"),
    "clusters all right or all wrong": Design(clusters=300, cluster_effect="whole"),
    "clusters mostly wrong": Design(clusters=300, separation=-2),
    "clusters and weights": Design(clusters=300, weights="lognormal"),
    "20 clusters": Design(clusters=20),
    "20 clusters, columns of rows": Design(clusters=20, are_columns_of_clusters=False),
    "rare misses": RARE_MISSES,
    "rare misses, 1,000 clusters": replace(RARE_MISSES, clusters=1000),
    "rare misses, uneven weights": replace(RARE_MISSES, weights="lognormal"),
}


def sample(design, dice, is_planted=False):
    """A study with six columns of five values and two of numbers."""
    units = _units(design, dice)
    of_units = units if design.are_columns_of_clusters else np.arange(ROWS)
    columns = {
        name: dice.integers(0, 5, ROWS)[of_units if at < 3 else slice(None)]
        for at, name in enumerate(("country", "channel", "plan", "device", "tier", "region"))
    }
    planted = np.zeros(ROWS, bool)
    if is_planted and not design.plants_misses:
        planted = _plant(columns, of_units, dice)
    table = {name: np.array(list("abcde"))[codes] for name, codes in columns.items()}
    table |= {"age": dice.normal(50, 15, ROWS)[of_units], "spend": dice.lognormal(size=ROWS)}
    skill = np.where(planted, 0, _skill(design, units, dice))
    if design.classes == 2:
        varied = np.where(columns["device"] == 0, 0.9, design.prevalence)
        truth = dice.random(ROWS) < (varied if design.prevalence_varies else design.prevalence)
        is_disguised = (columns["channel"] == 0) & (is_planted and design.plants_misses)
        margins = ((truth & ~is_disguised) - 0.5) * skill + dice.normal(size=ROWS)
        table |= {"label": truth.astype(int), "score": 1 / (1 + np.exp(-margins))}
    else:
        truth = dice.integers(0, design.classes, ROWS)
        logits = dice.normal(size=(design.classes, ROWS))
        logits[truth, np.arange(ROWS)] += skill
        shares = np.exp(logits) / np.exp(logits).sum(0)
        table |= {"label": truth} | dict(enumerate(shares))
    if design.clusters:
        table["cluster"] = units
    if design.weights:
        table = _weigh(design.weights, table, dice)
    return analyse(_dataset(table, design.classes), choose=design.rule)


def _dataset(table, classes):
    """As `load` would make it, which takes longer than the search."""
    truth, weights, clusters = (table.pop(name, None) for name in ("label", "weight", "cluster"))
    if classes == 2:
        model = Model("model", "model", table.pop("score"), scale=ScoreScale.PROBABILITY)
    else:
        model = Model("model", "model", by_class={at: table.pop(at) for at in range(classes)})
    names, positive = tuple(map(str, range(classes))), "1" if classes == 2 else None
    columns, sampling = Columns(pl.DataFrame(table)), Sampling(weights, None, clusters)
    return Dataset("sample", "label", names, truth, positive, (model,), columns, sampling)


def _units(design, dice):
    if design.are_clusters_uneven:
        sizes = dice.lognormal(size=design.clusters)
        return dice.choice(design.clusters, ROWS, p=sizes / sizes.sum())
    return np.arange(ROWS) % (design.clusters or ROWS)


def _plant(columns, units, dice):
    """Makes country = a and channel = a true of 150 rows, or as near as whole clusters allow."""
    order = dice.permutation(units.max() + 1)
    sizes = np.bincount(units)[order].cumsum()
    planted = np.isin(units, order[: np.abs(sizes - PLANTED).argmin() + 1])
    by_chance = (columns["country"] == 0) & (columns["channel"] == 0)
    columns["channel"][by_chance] = dice.integers(1, 5, ROWS)[units][by_chance]
    columns["country"][planted] = columns["channel"][planted] = 0
    return planted


def _skill(design, units, dice):
    if not design.clusters:
        return design.separation
    luck = dice.random(design.clusters)
    return {
        "normal": design.separation + dice.normal(size=design.clusters),
        "rare": np.where(luck < 0.05, -3, design.separation + 1),
        "whole": np.where(luck < 0.15, -12, 12),
    }[design.cluster_effect][units]


def _weigh(kind, table, dice):
    if kind == "counts":  # rows that agree in everything, with the numbers left out, become one
        table = {name: cells for name, cells in table.items() if name not in ("age", "spend")}
        table["score"] = np.where(table["score"] >= 0.5, 0.8, 0.2)
        keys = np.rec.fromarrays(list(table.values()))
        _keys, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        table = {name: cells[firsts] for name, cells in table.items()}
        return table | {"weight": counts}
    if kind == "score":  # only one in five of the unflagged rows was followed up
        weights = np.where(table["score"] >= 0.5, 1.1, 5.5)
        kept = dice.random(ROWS) < 1.1 / weights
        table = {name: cells[kept] for name, cells in (table | {"weight": weights}).items()}
    elif kind == "column":
        table["weight"] = np.where(table["device"] == "a", 20.5, 1.5)
    else:
        table["weight"] = dice.lognormal(sigma=0.7, size=ROWS)
    return table


def false_findings(design, samples):
    dice = np.random.default_rng(1)
    return np.mean([bool(searched(sample(design, dice)).findings) for _ in range(samples)])


def planted_findings(design, samples):
    """The share in which what was planted comes first, and that in which anything else is
    listed."""
    dice, firsts, extras = np.random.default_rng(2), [], []
    for _ in range(samples):
        found = searched(sample(design, dice, is_planted=True)).findings
        said = [[one.describe() for one in weak.filters] for weak in found]
        if design.plants_misses:
            firsts.append(said[:1] == [["channel = a"]] and found[0].kind == "misses")
        else:
            firsts.append(said[:1] == [["country = a", "channel = a"]])
        extras.append(len(said) > firsts[-1])
    return np.mean(firsts), np.mean(extras)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", help=f"of: {'; '.join(DESIGNS)}")
    parser.add_argument("--samples", type=int, default=400, help="of noise; a quarter are planted")
    options = parser.parse_args()

    def row(name):
        noise = false_findings(DESIGNS[name], options.samples)
        first, extra = planted_findings(DESIGNS[name], max(options.samples // 4, 1))
        return name, f"{noise:.1%}", f"{first:.0%}", f"{extra:.0%}"

    print_table(["Design", "A finding in noise", "Planted slice first", "Anything else listed"], [])
    for name in options.designs or DESIGNS:  # each takes a while, so it is printed as it comes
        print("|", " | ".join(row(name)), "|", flush=True)


if __name__ == "__main__":
    main()

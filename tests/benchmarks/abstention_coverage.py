"""How often abstention's intervals hold the truth, where a rule was fitted on the same rows.

    python -m tests.benchmarks.abstention_coverage [SAMPLES]

Confidences are uniform, so the true coverage and error at any cut are known exactly.
"""

import sys
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from engine.base.errors import Problem
from engine.decisions.confidence_rules import ConfidenceRule
from engine.metrics.abstention import Confidences
from engine.metrics.ranking import Ranking
from engine.sections.abstention.estimates import tuned_abstention

KEYS = "error", "coverage", "abstained_error"
CLUSTER_ROWS = 10
DRAWS = 100


class Errors(NamedTuple):
    """A case of confidence s is wrong with a chance of floor + rise (1 - s) ^ power."""

    floor: float
    rise: float
    power: int = 1

    def chance(self, scores):
        return self.floor + self.rise * (1 - scores) ** self.power

    def truth(self, least):
        kept = 1 - np.clip(least, 1e-9, 1 - 1e-9)
        wrong, all_wrong = (
            self.floor * share + self.rise * share ** (self.power + 1) / (self.power + 1)
            for share in (kept, 1)
        )
        return wrong / kept, kept, (all_wrong - wrong) / (1 - kept)


DESIGNS = {
    "steep": (Errors(0, 0.6, 3), ConfidenceRule("error", 0.02)),
    "by coverage": (Errors(0, 0.6, 3), ConfidenceRule("coverage", 0.8)),
    "weak": (Errors(0.06, 0.1), ConfidenceRule("error", 0.08)),
    "just out of reach": (Errors(0.12, 0), ConfidenceRule("error", 0.1)),
    "at the bound": (Errors(0.05, 0), ConfidenceRule("error", 0.05)),
    "far out of reach": (Errors(0.3, 0.1), ConfidenceRule("error", 0.2)),
}
SAMPLINGS = (100, "independent"), (500, "independent"), (100, "clusters"), (100, "weights")


def sample(errors, rows, sampling, random):
    clusters = weights = None
    scores, luck = random.random((2, rows))
    if sampling == "clusters":
        clusters = np.arange(rows) // CLUSTER_ROWS
        shared = random.normal(size=(2, rows))[:, clusters]
        scores, luck = ndtr((shared + random.normal(size=(2, rows))) / np.sqrt(2))
    if sampling == "weights":
        weights = random.lognormal(0, 1, rows)
    predicted = (luck < errors.chance(scores)).astype(int)
    ranking = Ranking.of(predicted == 0, scores, weights, clusters=clusters)
    return Confidences(3, np.zeros(rows, int), predicted, scores, weights, ranking)


def coverages(design, rows, sampling, samples):
    """For each key, whether each interval that was shown held the truth."""
    (errors, rule), random = DESIGNS[design], np.random.default_rng(0)
    held = {key: [] for key in KEYS}
    for _ in range(samples):
        confidences = sample(errors, rows, sampling, random)
        try:
            least = rule.choose(confidences.ranking)
        except Problem:
            continue
        found = tuned_abstention(confidences, least, rule, draws=DRAWS)
        for key, truth in zip(KEYS, errors.truth(least), strict=True):
            if bounds := found.intervals[key]:
                held[key].append(bounds[0] <= truth <= bounds[1])
    return held


def main(samples):
    print("Design | Rows | Sampling |", " | ".join(KEYS))
    for design, (rows, sampling) in product(DESIGNS, SAMPLINGS):
        held = coverages(design, rows, sampling, samples).values()
        cells = (f"{np.mean(one):.1%} of {len(one)}" for one in held)
        print(design, rows, sampling, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)

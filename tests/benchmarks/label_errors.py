"""How often a "likely label error" is one, and how many of the wrong labels are so named.

    python -m tests.benchmarks.label_errors [samples]

Each file has 3,000 rows and two models, whose noise is correlated. A share of the labels is
replaced by another class at random. The models are calibrated on the right labels, or too sure.
"""

import sys
from itertools import product

import numpy as np
from scipy.special import softmax

from engine import label_errors, load

ROWS = 3000
SIGNALS = {2: 2.3, 10: 3.2}
"""By the number of classes: about 95% and 93% of the rows are right."""
MODELS = {"calibrated": (0.5, 1), "alike": (0.9, 1), "too sure": (0.5, 2), "both": (0.9, 2)}
"""The correlation of the two models' noise, and the factor by which their logits are too large."""


def simulate(classes, kind, noise, seed):
    """Return how many rows are listed, blamed, rightly blamed and truly mislabelled."""
    dice, (correlation, factor) = np.random.default_rng(seed), MODELS[kind]
    truth, shared = dice.integers(classes, size=ROWS), dice.normal(size=(ROWS, classes))
    is_spoilt = dice.random(ROWS) < noise
    table = {"label": (truth + is_spoilt * dice.integers(1, classes, ROWS)) % classes}
    for model in "ab":
        luck = correlation**0.5 * shared + (1 - correlation) ** 0.5 * dice.normal(size=shared.shape)
        logits = SIGNALS[classes] * (luck + SIGNALS[classes] * np.eye(classes)[truth])
        scores = softmax(factor * logits, 1)
        table |= {f"{model}_prob_{k}": scores[:, k] for k in range(classes)}
    listed = label_errors(load(table))
    blamed = listed.filter("likely_label_error")["row"] - 1
    return len(listed), len(blamed), is_spoilt[blamed].sum(), is_spoilt.sum()


def main(samples=20):
    print("| Classes | Models | Wrong labels | Listed | Blamed | Precision | Recall |")
    for classes, kind, noise in product(SIGNALS, MODELS, (0, 0.01, 0.05)):
        trials = [simulate(classes, kind, noise, seed) for seed in range(int(samples))]
        listed, blamed, right, spoilt = np.mean(trials, axis=0)
        shares = f"{right / blamed:.0%} | {right / spoilt:.0%}" if right else " | "
        print(f"| {classes} | {kind} | {noise:.0%} | {listed:.0f} | {blamed:.1f} | {shares} |")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""How often the calibration intervals hold the truth, and the band a perfect model's curve.

python -m tests.benchmarks.calibration_coverage [SAMPLES]
"""

import sys
from collections import Counter
from itertools import product

import numpy as np
from scipy.special import expit, logit

from engine.inference.calibration import assess_calibration
from engine.inference.calibration_verdict import verdict_on
from engine.metrics.conditions import Conditions
from engine.metrics.ranking import Ranking
from tests.benchmarks.measuring import print_table

KEYS = (
    "observed_to_expected", "intercept", "slope", "log_loss", "brier", "miscalibration",
    "discrimination", "uncertainty",
)  # fmt: skip
POPULATIONS = {
    "small": (60, 0, 1.5),
    "rare": (1500, -5, 1.5),
    "sharp": (200, -1, 6),
    "weak": (300, -1, 0.4),
    "large": (3000, -1, 1.5),
}
"""The rows in a sample, and the mean and the deviation of their true logits."""
MODELS = {"right": (0, 1), "wrong": (0.5, 2)}
"""The intercept and the slope that turn the true logit into the model's."""
DESIGNS = "independent", "clustered", "weighted", "assumed"
CLUSTER = 8
BANDS = 12
"""One sample in so many has its band drawn."""


def sample(random, rows, population, model, design):
    """A ranking, and the conditions to judge it in."""
    _rows, mean, deviation = population
    size = rows * 3 if design != "independent" else rows
    clusters = weights = None
    noise, chance = random.normal(size=size), random.random(size)
    if design == "clustered":  # its rows have like scores, and often share their luck
        clusters = np.arange(size) // CLUSTER
        noise = 0.6 * noise + 0.8 * random.normal(size=size)[clusters]
        chance = np.where(random.random(size) < 0.7, random.random(size)[clusters], chance)
    logits = mean + deviation * noise
    labels = chance < expit(logits)
    scores = expit(model[0] + model[1] * logits)
    kept, conditions = slice(None), Conditions()
    if design == "weighted":  # high scores and positives are kept more often
        keeping = np.where(noise > 0, 0.5, 0.15) * np.where(labels, 2, 1)
        kept = random.random(size) < keeping
        weights = 1 / keeping[kept]
    if design == "assumed":
        kept = random.random(size) < np.where(labels, 0.5, 0.15)
        grid = np.linspace(-8, 8, 401)
        prevalence = np.average(expit(mean + deviation * grid), weights=np.exp(-(grid**2) / 2))
        conditions = Conditions(prevalence=float(prevalence))
    return Ranking.of(labels[kept], scores[kept], weights, clusters=clusters), conditions


def truth(population, model):
    """Every outcome of a fine grid of cases, weighted by its chance."""
    _rows, mean, deviation = population
    grid = np.linspace(-6, 6, 2001)
    risks, density = expit(mean + deviation * grid), np.exp(-(grid**2) / 2)
    scores = expit(model[0] + model[1] * logit(risks))
    weights = np.append(density * risks, density * (1 - risks))
    return assess_calibration(
        Ranking.of(np.arange(4002) < 2001, np.tile(scores, 2), weights)
    ).figures


def row(name, model_name, design, samples):
    population, model, random = POPULATIONS[name], MODELS[model_name], np.random.default_rng(0)
    true, held, given, inside, faults = truth(population, model), Counter(), Counter(), [], 0
    for number in range(samples):
        found = assess_calibration(*sample(random, population[0], population, model, design))
        for key, (low, high) in found.intervals.items():
            given[key] += 1
            held[key] += low - 1e-9 <= true[key] <= high + 1e-9
        faults += bool((verdict := verdict_on(found)) and verdict.has_fault)
        if model_name == "right" and not number % BANDS and (band := found.band()):
            curve = np.interp(band.probabilities, *found.curve.corners)
            inside.append(np.mean((band.lows - 1e-9 <= curve) & (curve <= band.highs + 1e-9)))
    shares = (f"{held[key] / given[key]:.1%}" if given[key] > 50 else "" for key in KEYS)
    band = f"{np.mean(inside):.1%}" if inside else ""
    return name, model_name, design, given["brier"], *shares, band, f"{faults / samples:.1%}"


if __name__ == "__main__":
    samples = int(sys.argv[1]) if sys.argv[1:] else 400
    print_table(
        ("Data", "Model", "Design", "With intervals", *KEYS, "Band", "Fault found"),
        [row(*setting, samples) for setting in product(POPULATIONS, MODELS, DESIGNS)],
    )

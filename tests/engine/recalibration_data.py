"""Scores to recalibrate, and ways to set the outcome beside scikit-learn's."""

import numpy as np
from sklearn.calibration import _SigmoidCalibration

from engine import Conditions

BOTH = "platt", "isotonic"
RARE = Conditions(prevalence=0.02)


def cases(size=300, seed=0, **more):
    """Raw margins, with ties."""
    random = np.random.default_rng(seed)
    label = (random.random(size) < 0.4).astype(int)
    return {"label": label, "score": (3 * random.normal(1.5 * label - 1)).round(1), **more}


def classes(size=300, seed=0):
    """Overconfident logits of three classes."""
    random = np.random.default_rng(seed)
    truth = random.integers(3, size=size)
    return truth, 4 * (random.normal(size=(size, 3)) + 1.5 * np.eye(3)[truth])


def of_classes(truth, scores, **more):
    columns = {f"score_{name}": scores[:, at] for at, name in enumerate("abc")}
    return {"label": np.array([*"abc"])[truth], **columns, **more}


def each_side(ranking):
    """The probabilities of the positive cases and of the negative ones, in order."""
    return np.concatenate(
        [
            side.scores if side.running is None else side.scores.repeat(np.diff(side.running))
            for side in ranking.sides
        ]
    )


def in_sides(probabilities, label):
    return np.concatenate([np.sort(probabilities[label == kind]) for kind in (1, 0)])


def sigmoid_of(scores, label, weights=None):
    return _SigmoidCalibration().fit(scores, label, weights).predict

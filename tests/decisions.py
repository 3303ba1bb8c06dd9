"""A small study of each task with something fitted, and the decision that saving it keeps."""

import json

import numpy as np

from engine.analysis.overrides import Overrides
from engine.decisions.confidence_rules import read_abstention
from engine.decisions.rules import Rule
from engine.documents.saving import save

ROWS = 200


def many_classes(count, models=("p",)):
    random = np.random.default_rng(0)
    truth = np.arange(ROWS) % count
    columns = {"label": [f"c{index}" for index in truth]}
    for model in models:
        powers = np.exp(random.normal(size=(ROWS, count)) + 3 * np.eye(count)[truth])
        shares = powers / powers.sum(1, keepdims=True)
        columns |= {f"{model}_c{index}": shares[:, index] for index in range(count)}
    return columns


def _flags(truths, scores):
    """Return columns of 0 and 1, and columns of scores that each follow the truth it maps to."""
    random = np.random.default_rng(0)
    columns = {name: random.integers(0, 2, ROWS) for name in truths}
    return columns | {
        name: 0.3 * columns[truth] + 0.7 * random.random(ROWS) for name, truth in scores.items()
    }


STUDIES = {
    "two classes": (
        _flags(["label"], {"a_score": "label", "b_score": "label"}),
        Overrides(threshold=0.4, calibrate="platt"),
    ),
    "many classes": (
        many_classes(3, ("svm", "knn")),
        Overrides(calibrate="temperature", abstain_under=read_abstention("error<=0.05")),
    ),
    "labels": (
        _flags("abc", {f"{name}_score": name for name in "abc"}),
        Overrides(rule=Rule("f1"), calibrate="platt"),
    ),
}


def saved_decision(document, folder):
    """Return all that the saved file holds but the model on show."""
    save(document, path := folder / "decision.limen")
    return json.loads(path.read_text()) | {"shown_model": None}

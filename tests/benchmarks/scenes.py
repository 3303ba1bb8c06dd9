"""Every page on which something can be dragged, with the data and settings that it needs."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from engine.analysis.policy import PolicySpec
from engine.dataset.grouping import SliceSpec
from engine.metrics.conditions import Conditions
from tests.benchmarks.measuring import predictions

RULE_OUT, RULE_IN = 0.2, 0.8
"""A drag runs from the first to the second, as shares of the plot's width."""
_CALIBRATING = {"shows_calibration": True}


@dataclass(frozen=True)
class Scene:
    name: str
    page: str
    pane: str = "Scores"
    """The title of the one that is dragged in."""
    settings: Callable = lambda settings: settings
    state: dict = field(default_factory=dict)


def one_model(size):
    labels, scores = predictions(size)
    random = np.random.default_rng(1)
    return {
        "label": labels,
        "score": scores,
        "site": np.arange(size, dtype=np.int32) % 5,
        "day": pl.Series(random.integers(20_000, 20_365, size, np.int32)).cast(pl.Date),
        "amount": random.lognormal(4, 1, size).astype(np.float32),
    }


def two_models(size):
    labels, scores = predictions(size)
    both = {"a_score": scores, "b_score": (scores + scores[::-1]) / 2}
    return {"label": labels, **both, "site": np.arange(size, dtype=np.int32) % 5}


def clustered(size):
    labels, scores = predictions(size)
    return {"label": labels, "score": scores, "patient_id": np.arange(size, dtype=np.int32) // 10}


def partly_labelled(size):
    """1% have a label, or 100 rows if that is more, and high scores ten times as often."""
    labels, scores = predictions(size)
    chances = np.where(scores >= 0.5, 10, 1)
    is_blank = np.random.default_rng(1).random(size) > chances / chances.sum() * max(
        size / 100, 100
    )
    return {"label": pl.Series(labels).scatter(np.flatnonzero(is_blank), None), "score": scores}


def many_classes(size, classes=4):
    random = np.random.default_rng(0)
    labels = random.integers(0, classes, size, np.int16)
    scores = random.random((classes, size), np.float32) ** 4
    scores[labels, np.arange(size)] += 2 * random.random(size, np.float32)
    return {"label": labels} | {f"p_{at}": own for at, own in enumerate(scores / scores.sum(0))}


def with_money_and_band(settings):
    settings = settings.with_conditions(Conditions(cost_fp=15, cost_fn="amount"))
    return settings.requesting(PolicySpec(RULE_IN)).with_rule_out(RULE_OUT)


def sliced_by(column, every=None):
    return lambda settings: settings.slicing(SliceSpec((column,), every))


def recalibrated(settings):
    return settings.with_recalibration("isotonic")


SCENES = {
    one_model: (
        Scene("Overview", "overview"),
        Scene("Decide", "decide"),
        Scene("Decide, with row costs and a band", "decide", settings=with_money_and_band),
        Scene("Calibration", "decide", "Decision curve", state=_CALIBRATING),
        Scene("Calibration, recalibrated", "decide", "Decision curve", recalibrated, _CALIBRATING),
        Scene("Slices, 5 categories", "slices", settings=sliced_by("site")),
        Scene("Slices, 365 days", "slices", settings=sliced_by("day", "day")),
    ),
    two_models: (
        Scene("Compare", "compare", "ROC"),
        Scene("Slices, two models", "slices", settings=sliced_by("site")),
    ),
    clustered: (Scene("Overview, in clusters of 10", "overview"),),
    partly_labelled: (
        Scene("Overview, 1% labelled", "overview"),
        Scene("Decide, 1% labelled", "decide"),
    ),
    many_classes: (Scene("Decide, 4 classes", "decide", "Error against coverage"),),
}
"""By what makes their columns."""
OF_THE_EXAMPLE = (
    Scene("Overview, the example's 60,000 digits", "overview"),
    Scene("Digits, the same", "learn", "The hyperplane", state={"topic": "digits"}),
)

"""A batch on another scale is refused, and an honest one is not."""

import numpy as np
import pytest

from engine.metrics.scales import ScoreScale
from engine.sections.batch.scales import scale_mismatch
from engine.sections.batch.summary import Summary, summarise_scores
from tests.benchmarks.scales import dataset_of, refusals

HARD = {"a useless model", "the top tenth", "100% positive, drift of 1"}
"""Honest batches that a wide gap between the classes makes the same as a shifted one."""


@pytest.mark.parametrize("form", ["logits", "probabilities", "concentrations"])
@pytest.mark.parametrize(
    "analysis", [(0.01, 1, 3, 5000), (0.01, 4, 3, 5000), (0.1, 2, 3, 5000), (0.5, 2, 2, 200)]
)
def test_only_gross_changes_of_scale_are_refused(form, analysis):
    honest, rescaled = refusals(form, analysis)
    assert {name for name in honest if honest[name]} <= HARD
    assert rescaled["/ 100"] and rescaled["30% positive / 100"] and rescaled["0% positive / 100"]
    if form == "logits":
        assert (
            rescaled["+ 8"] and rescaled["- 8"] and rescaled["* 100"] and rescaled["probabilities"]
        )


@pytest.mark.parametrize("scale", [ScoreScale.RAW, ScoreScale.PROBABILITY])
@pytest.mark.parametrize("values", [(0, 1), (0, 0.25, 0.5, 1), (0.2, 0.4), (0, 0, 0, 0, 0, 0.9)])
def test_tied_scores_may_all_have_one_of_their_values(scale, values):
    dice = np.random.default_rng(0)
    scores = dice.choice(values, 1000).astype(float)
    old = dataset_of(dice.random(1000) < 0.1 + 0.7 * scores, scores, scale)
    summary = Summary(1000, scale, summarise_scores(old, old.models[0], ["1"]))
    for value in values:
        new = dataset_of(np.zeros(300), np.full(300, float(value)), scale)
        assert scale_mismatch(summary, {}, new.models[0], new) is None

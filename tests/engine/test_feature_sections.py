"""The sections of calibration, the band and abstention: what they share, and when they apply."""

import numpy as np
import pytest

from engine import analyse, load
from engine.analysis.results import Results
from engine.sections.abstention.section import AbstentionSection
from engine.sections.band.section import BandSection
from engine.sections.calibration.section import CalibrationSection, overlaid_decision_curves
from tests.engine.test_abstention import animals


def two_models():
    """The first has raw scores, and the second probabilities."""
    random = np.random.default_rng(0)
    probabilities = random.random(200)
    labels = (random.random(200) < probabilities).astype(int)
    columns = {"label": labels, "raw": 40 * probabilities**2 + 200, "p": probabilities}
    return load(columns, label="label", scores=["raw", "p"])


def test_calibration_is_computed_once_for_each_model():
    analysis, results = analyse(two_models(), calibrate="platt"), Results()
    first, second = (CalibrationSection(model, results) for model in analysis.each_model())
    calibrations = first.calibrations()
    assert second.calibrations() is not calibrations
    assert CalibrationSection(analysis.of_model(0), results).calibrations() is calibrations
    assert first.probabilities() is calibrations.current.ranking


def test_the_overlaid_decision_curves_mark_a_model_that_has_probabilities():
    plots = overlaid_decision_curves(analyse(two_models()), Results())
    [make_chart] = plots.charts
    assert plots.analysis.name == "p" and list(make_chart().rankings) == [1]


def test_a_model_without_probabilities_has_nulls_and_no_text():
    section = CalibrationSection(analyse(two_models()), Results())
    assert section.summary() == {"brier": None, "ece": None, "calibration": None}
    assert not [*section.blocks(), *section.methods()]


@pytest.mark.parametrize("section_type", [BandSection, AbstentionSection])
@pytest.mark.parametrize("dataset", [two_models, lambda: load(animals())])
def test_a_feature_that_is_off_adds_nothing(section_type, dataset):
    section = section_type(analyse(dataset()), Results())
    assert not section.applies() and section.summary() == {}

"""Recalibration in an analysis: refusals, reports, saving and refitting."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from engine import Problem, analyse, load, summarise
from engine.analysis.recalibration import recalibrated
from engine.documents.carrying import carry_over
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.reading.options import ReadOptions
from engine.reports.paper.contents import write_paper
from engine.reports.text import text_report
from tests.engine.recalibration_data import (
    BOTH,
    RARE,
    cases,
    classes,
    each_side,
    in_sides,
    of_classes,
)
from tests.engine.reporting import report_of


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        (cases(), {"calibrate": "magic"}, "no way to recalibrate"),
        (cases(), {"calibrate": "shift", "conditions": RARE}, "Only probabilities"),
        (cases() | {"score": np.linspace(0, 1, 300)}, {"calibrate": "shift"}, "needs the prev"),
        (cases(), {"calibrate": "temperature", "lower_is_positive": True}, "higher means"),
        ({"label": [0, 0, 1], "score": [0.1, 0.2, 0.3]}, {"calibrate": "platt"}, "at least two"),
        ({"label": [0, 1], "prediction": [0, 1]}, {"calibrate": "platt"}, "Hard predictions"),
        (of_classes(*classes()), {"calibrate": "platt"}, "by temperature"),
    ],
)
def test_what_cannot_be_recalibrated_is_refused(columns, options, cause):
    with pytest.raises(Problem, match=cause):
        analyse(load(columns), **options)


def test_the_scores_own_figures_stay_and_the_reports_say_what_was_done():
    dataset = load(cases(split=["validation", "test"] * 150))
    plain, mended = (analyse(dataset, choose="f1", calibrate=one) for one in (None, "platt"))
    before, after = (summarise(one)["models"][0] for one in (plain, mended))
    for key in ("threshold", "tp", "fp", "roc_auc", "average_precision"):
        assert before[key] == after[key]
    found = after["recalibration"]
    share = expit(found["slope"] * after["threshold"] + found["intercept"])
    assert found["threshold_probability"] == pytest.approx(share)
    assert (found["fitted_on"]["split"], found["out_of_fold"]) == ("validation", False)
    for text in (text_report(report_of(mended)), write_paper(mended).methods):
        assert "Platt scaling, fitted on split = validation." in text.replace("\n", " ")
        assert f"a probability of {share:.1%}" in text.replace("\n", " ")


@pytest.mark.parametrize("method", BOTH)
def test_a_new_prevalence_refits_it_on_its_own_rows_and_never_on_new_data(
    method, saved_as, tmp_path
):
    opened, path = Request(saved_as(cases())).open(), tmp_path / "a.limen"
    dataset = opened.analysis.dataset
    analysis = analyse(dataset, calibrate=method)
    save(replace(opened, analysis=analysis), path)
    rare = replace(Request().overrides, conditions={"prevalence": 0.02})
    assert Request(path).open().analysis.calibrator == analysis.calibrator
    refitted = Request(path, overrides=rare).open().analysis
    assert refitted.calibrator == analyse(dataset, calibrate=method, conditions=RARE).calibrator
    other = cases(seed=1)
    new = Request(path, overrides=rare, other_data=saved_as(other, "new.csv")).open().analysis
    expected = in_sides(analysis.calibrator.probabilities(other["score"]), other["label"])
    assert each_side(recalibrated(new)) == pytest.approx(expected)
    assert "not fitted for the prevalence" in text_report(report_of(new)).replace("\n", " ")


def test_it_is_refitted_when_its_scores_are_told_another_scale(saved_as):
    path = saved_as(cases() | {"score": expit(cases()["score"])})
    old = Request(path, overrides=replace(Request().overrides, calibrate="platt")).open()
    raw = Request(path, ReadOptions(scales=("raw",))).open().study
    expected = analyse(raw.dataset, calibrate="platt").calibrator
    assert carry_over(old, raw, {}).analysis.calibrator == expected != old.analysis.calibrator


@pytest.mark.parametrize(
    "change",
    [
        {"prevalence": 2},
        {"knots": [], "heights": []},
        {"knots": [1, 1], "heights": [0.1, 0.2]},
        None,
    ],
)
def test_a_calibrator_that_no_fit_could_give_is_refused(change, saved_as, tmp_path):
    said, path = replace(Request().overrides, calibrate="isotonic"), tmp_path / "a.limen"
    save(Request(saved_as(cases()), overrides=said).open(), path)
    document = json.loads(path.read_text())
    saved = document["models"][0]["recalibration"]
    saved["calibrator"] = change and saved["calibrator"] | change
    path.write_text(json.dumps(document))
    with pytest.raises(Problem, match="damaged"):
        Request(path).open()

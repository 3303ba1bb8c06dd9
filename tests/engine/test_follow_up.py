"""Follow-up that ended early: the question, the weights, and what is saved and said."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import CensoredData, ecdf
from sklearn.metrics import roc_auc_score

from engine import Problem, analyse, load, summarise
from engine.reports.paper.methods import closing_sentences
from tests.benchmarks.follow_up import HORIZON, cohort

COHORT = cohort(np.random.default_rng(0), 600).with_columns(pl.col("months").ceil())  # with ties
TIMES, EVENTS, RISKS = (COHORT[name].to_numpy() for name in ("months", "event", "risk"))
IS_CASE = (EVENTS == 1) & (TIMES <= HORIZON)
IS_KNOWN = IS_CASE | (TIMES >= HORIZON)


@pytest.fixture
def path(saved_as):
    return saved_as(COHORT.write_csv())


def kaplan_meier(times, has_happened):
    return ecdf(CensoredData.right_censored(times, ~has_happened)).sf.evaluate


def test_the_risk_is_kaplan_meiers_and_the_auc_is_weighted_by_the_chance_of_staying(path, report):
    summary = report(path, "--follow-up", "months", "--horizon", HORIZON)
    [model] = summary["models"]
    assert model["prevalence"] == approx(1 - kaplan_meier(TIMES, EVENTS == 1)(HORIZON))
    staying = kaplan_meier(TIMES - 0.1 * EVENTS, EVENTS == 0)(np.minimum(TIMES, HORIZON) - 0.5)
    auc = roc_auc_score(IS_CASE[IS_KNOWN], RISKS[IS_KNOWN], sample_weight=1 / staying[IS_KNOWN])
    assert model["roc_auc"] == approx(auc)
    assert summary["follow_up"]["unknown"] == summary["skipped_rows"] == (~IS_KNOWN).sum()


def test_each_split_is_weighted_by_its_own_follow_up():
    both = load(COHORT[:300], test=COHORT[300:], horizon=HORIZON)
    risk = 1 - kaplan_meier(TIMES[300:], EVENTS[300:] == 1)(HORIZON)
    assert summarise(both)["models"][0]["prevalence"] == approx(risk)


def test_a_time_beside_an_event_is_asked_about_and_may_be_only_a_feature(path, report, refusal):
    assert all(way in refusal(path) for way in ("--horizon T", "--feature months"))
    assert report(path, "--feature", "months")["models"][0]["prevalence"] == approx(EVENTS.mean())
    with pytest.raises(Problem, match="horizon="):
        load(COHORT.rename({"event": "label", "months": "time"}))


@pytest.mark.parametrize(
    ("label", "name", "values"),
    [
        ("event", "time", 1.7e9 + RISKS * 1e6),
        ("event", "years", 40 + TIMES),
        ("label", "time", RISKS[::-1] * 900),
        ("label", "time", np.sort(RISKS) * 900),
        ("label", "duration", RISKS[::-1] * 90 / (1 + 3 * EVENTS)),
        ("event", "latency_ms", TIMES),
    ],
)
def test_a_timestamp_an_age_or_a_latency_raises_no_question(label, name, values):
    assert load({label: EVENTS, "score": RISKS, name: values}).follow_up is None


def test_bad_horizons_and_times_are_refused(path, saved_as, refusal):
    assert "above zero" in refusal(path, "--horizon", "0")
    assert "ends at 30" in refusal(path, "--horizon", "31")
    gappy = saved_as(COHORT.write_csv() + ",0,0.5\n")
    assert "no time of zero or more" in refusal(gappy, "--horizon", "24")
    assert "--follow-up" in refusal(saved_as(COHORT.drop("months").write_csv()), "--horizon", "24")


def test_it_is_saved_and_new_rows_need_no_time(path, report, limen, tmp_path):
    saved, new, out = (tmp_path / name for name in ("a.limen", "new.csv", "out.csv"))
    first = report(path, "--horizon", HORIZON, "--choose", "youden", "--save", saved)
    assert report(saved)["models"] == first["models"]
    assert report(saved, "--feature", "months")["follow_up"] is None
    COHORT.select("risk").write_csv(new)
    limen("apply", saved, new, "--out", out)
    assert pl.read_csv(out).height == COHORT.height


def test_an_analysis_from_before_the_question_keeps_its_numbers(path, report, tmp_path):
    saved = tmp_path / "a.limen"
    first = report(path, "--feature", "months", "--save", saved)
    document = json.loads(saved.read_text())
    del document["main"]["choices"]["features"]
    saved.write_text(json.dumps(document))
    assert report(saved)["models"] == first["models"]


def test_the_paper_states_it():
    methods = " ".join(closing_sentences(analyse(load(COHORT, horizon=HORIZON)), None))
    assert "a horizon of 24 in “months”" in methods and f"({(~IS_KNOWN).sum()})" in methods

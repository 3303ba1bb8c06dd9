"""No group, copy or stray value changes the answer unseen, and a weak subgroup is no question."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit, softmax
from sklearn.metrics import brier_score_loss, roc_auc_score

from engine import load
from engine.reading.ambiguities import Question
from tests.benchmarks.needless_questions import DESIGNS, gapped, share_asked, tasks
from tests.engine.study_tables import (
    IDS,
    IS_TEST,
    LABELS,
    ROWS,
    SPLITS,
    STRONG,
    WEAK,
    auc,
    aucs,
    shuffled,
    table,
)


def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("column", "fitted", "judged"),
    [
        ("cohort", "development", "validation"),
        ("group", "Dev", "External validation"),
        ("zz", "Development set", "Test set"),
        ("sample", "discovery", "replication"),
        ("source", "training", "external"),
        ("cohorte", "desarrollo", "validación"),
    ],
)
def test_a_development_cohort_is_training_data(column, fitted, judged, study, file):
    found = study(file(table(**{column: np.where(IS_TEST, judged, fitted)})))
    assert (found["split"], aucs(found)) == (judged, {"score": auc(WEAK, IS_TEST)})


def test_a_dev_set_is_for_tuning_and_a_development_server_is_no_split():
    assert load(table(zz=np.where(IS_TEST, "test", "dev"))).split.for_tuning == "dev"
    servers = np.resize(["development", "test", "production", "test", "test"], ROWS)
    assert load(table(zz=servers)).split is None


def runs(kind, name="variant"):
    """A good and a poor model's output on the same cases, shuffled, each lacking other rows."""
    draws, frames = random(), []
    truth = draws.integers(0, 3, 500)
    for run, skill in ("blue", 3), ("green", 0.7):
        shares = softmax(skill * np.eye(3)[truth] + draws.normal(size=(500, 3)), axis=1)
        columns = {
            "score": {"label": truth == 0, "score": shares[:, 0]},
            "hard": {"label": truth, "prediction": shares.argmax(1)},
            "classes": {"label": truth, **{f"prob_{k}": shares[:, k] for k in range(3)}},
            "labels": {"a": truth == 0, "b": truth < 2}
            | {"a_score": shares[:, 0], "b_score": 1 - shares[:, 2]},
        }
        frames.append(pl.DataFrame(columns[kind] | {name: run}).filter(draws.random(500) > 0.1))
    return shuffled(pl.concat(frames))


@pytest.mark.parametrize("kind", ["score", "hard", "classes", "labels"])
def test_shuffled_runs_with_gaps_are_asked_about(kind, refusal, study, file):
    path = file(runs(kind))
    assert "--model-column variant" in refusal(path)
    assert len(study(path, "--model-column", "variant")["models"]) == 2
    assert len(study(path, "--feature", "variant")["models"]) == 1


def test_runs_under_any_name_are_told_by_the_cases_that_they_share():
    frame = gapped(random(), 600, "zz", note=[f"text {number}" for number in range(300)])
    with pytest.raises(Question, match="“zz” may be several models"):
        load(shuffled(frame))
    assert len(load(shuffled(frame.drop("note"))).models) == 1


def test_the_units_of_a_panel_share_their_dates_and_no_cases():
    dates = np.datetime64("2026-01-01") + IDS
    units = table(STRONG, unit="a", date=dates), table(WEAK, unit="b", date=dates)
    assert (
        len(load(pl.concat([units[0], shuffled(units[1]).with_columns(date=dates)[3:]])).models)
        == 1
    )


def test_several_tasks_for_each_patient_are_not_pooled(refusal, study, file):
    path = file(tasks(random(), 600))
    assert "--model-column x" in refusal(path)
    assert all(abs(area - 0.5) < 0.2 for area in aucs(study(path, "--model-column", "x")).values())
    assert study(path, "--feature", "x")["cluster"] == "patient_id"


@pytest.mark.parametrize("design", [name for name in DESIGNS if name.startswith("weaker")])
def test_a_weak_subgroup_raises_no_question(design):
    assert share_asked(design, 600, 10) == 0


@pytest.mark.parametrize(
    "columns", [{"clip_id": IDS}, {"index": IDS}, {"patient": IDS, "age": IDS % 7}, {}], ids=str
)
def test_rows_that_pad_a_batch_can_count_once(columns, refusal, study, file):
    path = file(pl.concat([table(**columns), table(**columns)[:8]]))
    assert "8 rows are exact copies" in refusal(path)
    once, kept = (study(path, "--copies", answer) for answer in ("once", "keep"))
    assert (once["rows"], once["cluster"], aucs(once)) == (ROWS, None, {"score": auc(WEAK)})
    assert aucs(kept) == {"score": auc(WEAK, np.append(IDS, IDS[:8]))}
    assert load(path, copies="once").omissions[0].lines.tolist() == list(range(122, 130))


def test_each_stacked_model_may_be_padded(refusal, study, file):
    models = (table(score, id=IDS, model=name) for name, score in (("A", WEAK), ("B", STRONG)))
    path = file(pl.concat(pl.concat([frame, frame[:2]]) for frame in models))
    assert "4 rows are exact copies" in refusal(path)
    assert aucs(study(path, "--copies", "once")) == {"A": auc(WEAK), "B": auc(STRONG)}


def test_ties_are_no_copies():
    for frame in table(WEAK.round(1)), table(np.minimum(2 * STRONG, 1)).sort("score"):
        assert len(load(frame)) == ROWS


@pytest.mark.parametrize(
    "test", [table(), shuffled(table()), pl.concat([table()[:50], table(STRONG)])]
)
def test_tuning_rows_among_the_test_rows_raise_a_question(test, refusal, study, file):
    words = file(table()), "--test", file(test, "test.csv")
    assert "same as the rows for tuning" in refusal(*words)
    assert study(*words, "--copies", "keep")["split"] == "test"


def test_so_do_splits_that_are_copies(refusal, file):
    frame = pl.concat(table(split=name) for name in ("valid", "test"))
    assert "same as the rows for tuning" in refusal(file(frame))


@pytest.mark.parametrize("decimals", [0, 1, 2, 3, 4])
@pytest.mark.parametrize("rows", [15, 200, 5000])
def test_ties_between_the_splits_raise_none(decimals, rows):
    draws = random()

    def sample():
        labels = np.append([0, 1], draws.integers(0, 2, rows))
        return {"label": labels, "score": expit(draws.normal(labels - 0.5)).round(decimals)}

    for _ in range(5):
        assert len(load(sample(), test=sample(), scores="score")) == 2 * rows + 4


def test_patients_who_span_the_splits_are_counted(report, file):
    frame = table(patient_id=IDS // 2, split=SPLITS)
    judged, others = (set(IDS[rows] // 2) for rows in (IS_TEST, ~IS_TEST))
    spanning = load(frame).spanning
    assert (spanning.count, spanning.total) == (len(judged & others), len(judged))
    assert f"another split has {spanning.count} too" in report(file(frame))["notes"][0]
    assert load(table(patient_id=IDS, split=SPLITS)).spanning is None
    later = table(STRONG, patient_id=IDS + 100)
    assert load(table(patient_id=IDS), test=later).spanning.count == 20


def with_strays(*strays, scores=STRONG):
    return np.append(strays, scores[len(strays) :])


@pytest.mark.parametrize("name", ["score", "probability"])
@pytest.mark.parametrize("strays", [(1.0000001,), (-1e-9, 1.00001)])
def test_rounding_is_rounding(name, strays, study, file):
    scores = with_strays(*strays)
    found = study(file(pl.DataFrame({"label": LABELS, name: scores})))
    [model] = found["models"]
    assert (model["threshold"], found["notes"]) == (0.5, [])
    assert model["brier"] == approx(brier_score_loss(LABELS, scores.clip(0, 1)))


@pytest.mark.parametrize(
    ("name", "top", "codes"),
    [
        ("score", 1, [-1]),
        ("prob", 1, [99]),
        ("score", 1, [-999] * 40),
        ("risk_pct", 100, [-1, 999]),
    ],
)
def test_a_code_for_no_score_is_left_out_and_counted(name, top, codes, study, file):
    scores = with_strays(*codes, scores=top * STRONG)
    path = file(pl.DataFrame({"label": LABELS, name: scores}))
    found = study(path)
    [model] = found["models"]
    assert (model["threshold"], model["n"]) == (top / 2, ROWS - len(codes))
    assert model["roc_auc"] == auc(STRONG, IDS[len(codes) :])
    assert f"leaves out {len(codes)} row" in found["notes"][0]
    assert study(path, "--scale", "raw")["models"][0]["roc_auc"] == auc(scores)


@pytest.mark.parametrize("strays", [(-0.004, 1.02, 1.03), (1.7,)])
def test_other_strays_keep_their_rank_and_move_no_threshold(strays, report, file, tmp_path):
    scores = with_strays(*strays)
    [model] = report(file(table(scores)), "--html", tmp_path / "report.html")["models"]
    assert (model["threshold"], model["roc_auc"], model["brier"]) == (0.5, auc(scores), None)


@pytest.mark.parametrize(
    "scores", [STRONG - 0.5, (STRONG - 0.5) / 20, (STRONG - 0.1) / 1e7, 1.3 * STRONG, -np.log(WEAK)]
)
def test_scores_on_another_scale_have_no_strays(scores):
    [model] = load(table(scores), scores="score").models
    assert model.scale == "raw" and np.array_equal(model.score, scores)


def test_a_marker_with_one_high_value_is_no_probability():
    frame = pl.DataFrame({"label": LABELS, "s100b": with_strays(2.07)})
    assert load(frame, scores="s100b").models[0].scale == "raw"


@pytest.mark.parametrize("kind", ["classes", "labels"])
def test_a_code_among_several_scores(kind):
    frame = runs(kind).drop("variant")
    first = pl.int_range(pl.len()) == 0
    coded = frame.with_columns(pl.when(~first).then(pl.col(pl.Float64)).otherwise(-1))
    dataset = load(coded)
    assert (dataset.models[0].scale, dataset.skipped_rows) == ("probability", 1)


EARLIER = {
    "cohorts": table(cohort=np.where(IS_TEST, "validation", "development")),
    "runs": runs("score"),
    "padding": pl.concat([table(), table()[:8]]),
    "a code": table(with_strays(-1)),
}


@pytest.mark.parametrize("kind", EARLIER)
def test_an_analysis_saved_before_these_checks_keeps_its_reading(kind, report, file, tmp_path):
    frame, saved = EARLIER[kind], tmp_path / "old.limen"
    path = file(frame)
    earlier = report(path, "--pool", *["--scale", "raw"] * (kind == "a code"), "--save", saved)
    document = json.loads(saved.read_text())
    for key in "pool", "scales":  # which it then had no need of
        document["main"]["choices"].pop(key, None)
    saved.write_text(json.dumps(document))
    assert report(saved) == earlier
    assert earlier["models"][0]["roc_auc"] == approx(roc_auc_score(frame["label"], frame["score"]))

"""One row for each patient, against pandas' group-bys."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from engine import Problem, analyse, apply, load, summarise
from engine.analysis.analysis import Analysis
from engine.analysis.overrides import Overrides
from engine.codegen.dialects import find_dialect
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.documents.shipping import Shipment
from engine.reading.options import ReadOptions
from engine.reports.paper.methods import who_was_left_out


def visits(seed=0, patients=120):
    """Shuffled visits of patients, with gaps in one marker."""
    random = np.random.default_rng(seed)
    ids = np.repeat(np.arange(patients), random.integers(1, 5, patients))
    is_ill, size = random.random(patients)[ids] < 0.4, len(ids)
    table = {
        "patient_id": [f"P{number:03}" for number in ids],
        "date": np.datetime64("2026-01-01") + random.permutation(size),
        "label": is_ill * 1,
        "crp": random.normal(20 + 3 * is_ill, 3).round(2),
        "albumin": np.where(
            random.random(size) < 0.2, np.nan, random.normal(40 - 3 * is_ill, 3).round(2)
        ),
        "age": random.integers(18, 90, patients)[ids],
    }
    return pl.DataFrame(table, nan_to_null=True).sample(fraction=1, shuffle=True, seed=seed)


VISITS = visits()
ROLES = {"label": "label", "scores": ("crp", "albumin"), "cluster": "patient_id"}


def grouped(table, how):
    groups = table.to_pandas().sort_values("date").groupby("patient_id")
    return groups.agg({"label": "max", "age": "first", "crp": how, "albumin": how}).round(9)


def areas(patients, sign=1):
    parts = ((patients.dropna(subset=name), name) for name in ROLES["scores"])
    return approx([roc_auc_score(part["label"], sign * part[name]) for part, name in parts])


def areas_of(summary):
    return [model["roc_auc"] for model in summary["models"]]


def few(how="first", roles=(), **columns):
    table = {"id": ["a", "a", "b", "b"], "label": [0, 1, 0, 0], "score": [0.1, 0.9, 0.4, 0.2]}
    return load(
        table | columns,
        **{"label": "label", "scores": "score", "cluster": "id", "per_cluster": how} | dict(roles),
    )


@pytest.mark.parametrize(
    ("how", "is_lower", "oracle"),
    [
        ("first", False, "first"),
        ("highest", False, "max"),
        ("highest", True, "min"),
        ("mean", True, "mean"),
    ],
)
def test_each_model_and_its_column_have_the_chosen_score(how, is_lower, oracle):
    analysis = analyse(load(VISITS, **ROLES, per_cluster=how), lower_is_positive=is_lower)
    patients, held = grouped(VISITS, oracle), analysis.dataset.columns.take().sort("patient_id")
    assert areas_of(summarise(analysis)) == areas(patients, -1 if is_lower else 1)
    assert held[list(patients)].to_numpy() == approx(patients.to_numpy(), nan_ok=True)
    methods = " ".join(who_was_left_out(analysis))
    assert methods.startswith(f"Of {VISITS.height} rows of data, none")
    assert f"{VISITS.height} records were merged" in methods and "ordered by “date”" in methods


def test_a_combination_is_fitted_on_each_marker_at_its_most_positive():
    analysis = analyse(load(VISITS, **ROLES, per_cluster="highest", combine=["crp", "albumin"]))
    turned = Analysis.of(analysis.dataset, analysis.settings.with_direction(True, 1))
    patients = grouped(VISITS, "max").assign(albumin=grouped(VISITS, "min")["albumin"]).dropna()
    fit = LogisticRegression(C=1e9, tol=1e-10, solver="newton-cg").fit(
        patients[["crp", "albumin"]], patients["label"]
    )
    predictors = turned.dataset.models[-1].combination.predictors
    assert [term.coefficients[0] for term in predictors] == approx(fit.coef_[0], rel=1e-3)


def test_outcomes_that_differ_are_positive_if_any_is_or_else_the_first():
    assert few("highest").truth.tolist() == few("mean").truth.tolist() == [1, 0]
    assert "differs within 1 of them, and is positive if any" in few("mean").notes[0]
    first = few(score=[None, 0.9, None, 0.2])
    assert first.truth.tolist() == [0, 0] and "their place in the file" in first.notes[0]
    assert first.models[0].score == approx([np.nan, 0.2], nan_ok=True)
    analysis = analyse(few("highest"))
    assert not Analysis.of(
        analysis.dataset, analysis.settings.with_positive("0")
    ).dataset.truth.any()


@pytest.mark.parametrize(
    "times",
    [
        ["V10", "V2", None, "V3"],
        ["13/02/2026 1:05 PM", "13/02/2026 12:30 AM", "01/03/2026", "28/02/2026"],
        ["2026-01-01 14:00", "2026-01-01 9:00", "2026-01-02", "2026-01-01"],
    ],
)
def test_the_first_is_by_visit_or_by_date_and_time(times):
    assert few(visit=times).models[0].score.tolist() == [0.9, 0.2]
    assert few(roles={"order_by": "n"}, n=times).models[0].score.tolist() == [0.9, 0.2]


def test_a_hard_prediction_is_positive_if_any_is():
    dataset = few("highest", {"scores": (), "predictions": "call"}, call=[0, 1, 0, 0])
    assert dataset.models[0].predicted.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("how", "roles", "column", "cause"),
    [
        ("first", {"weight": "x"}, [1.5, 2, 1, 1], "differ in “x”"),
        ("first", {"fold": "x"}, [1, 2, 1, 1], "differ in “x”"),
        ("mean", {"split_column": "x"}, ["train", "test", "test", "test"], "differ in “x”"),
        ("first", {"count": "x"}, [2, 2, 1, 1], "Counts of cases"),
        ("mean", {"scores": (), "predictions": "x"}, [0, 1, 0, 0], "no mean"),
        ("first", {"order_by": "x"}, ["late", "early", "late", "early"], "neither dates"),
        ("first", {"cluster": None, "pool": True}, [1, 2, 1, 1], "needs a cluster"),
        ("first", {"corrections": {"row": [1], "label": [1]}}, [1, 2, 1, 1], "no corrections"),
        ("median", {}, [1, 2, 1, 1], "“highest” or “mean”"),
    ],
)
def test_what_cannot_be_right_is_refused(how, roles, column, cause):
    with pytest.raises(Problem, match=cause):
        few(how, roles, x=column)


def test_a_saved_analysis_merges_a_batch_and_says_that_its_rule_does_not(tmp_path, report):
    data, new, path = tmp_path / "old.csv", tmp_path / "new.csv", tmp_path / "a.limen"
    VISITS.write_csv(data)
    visits(1).write_csv(new)
    options = ReadOptions(**ROLES, per_cluster="highest")
    save(Request(data, options, Overrides(lower_is_positive=True)).open(), path)
    assert areas_of(report(path)) == areas(grouped(VISITS, "min"), -1)
    assert areas_of(report(path, "--data", new)) == areas(grouped(visits(1), "min"), -1)
    visits(1).drop("label").write_csv(new)
    assert report(path, "--data", new)["rows"] == 120
    shipment = Shipment.read(path, "crp")
    _frame, applied = shipment.apply(new)
    assert applied.drift is None
    with pytest.warns(UserWarning, match="decides each record alone"):
        apply(path, VISITS, model="crp")
    for text in (
        applied.summary(new),
        shipment.as_python(),
        shipment.as_sql(find_dialect("sqlite", False)),
    ):
        assert "decides each record alone" in text


def test_a_model_that_takes_its_files_name_still_has_its_column_merged():
    main, other = (VISITS.select("patient_id", "label", score=name) for name in ROLES["scores"])
    dataset = load(main, add=[other.drop("patient_id")], cluster="patient_id", per_cluster="mean")
    assert sorted(dataset.columns.cells("score")) == approx(sorted(grouped(VISITS, "mean")["crp"]))

"""Markers combined by logistic regression: a derived model, judged on rows that it never saw."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from engine import Problem, analyse, apply, as_python, as_sql, load, summarise
from tests.shipping import in_python

TERMS = "log(crp)", "pct", "age", "sex"


def patients(seed=0, rows=400):
    random = np.random.default_rng(seed)
    crp, pct, age = random.normal(size=(3, rows))
    sex = random.choice(["F", "M", "f"], rows, p=[0.5, 0.4, 0.1])
    logit = 1.2 * crp + 0.8 * pct + 0.5 * age + 0.7 * (sex == "M") - 1
    return pl.DataFrame({
        "label": 1 * (random.random(rows) < expit(logit)),
        "crp": np.exp(3 + crp).round(2),
        "pct": pct.round(3),
        "age": (60 + 10 * age).round().astype(int),
        "sex": sex,
    })  # fmt: skip


def design(frame):
    columns = frame["crp"].log(), frame["pct"], frame["age"], frame["sex"] == "M"
    return np.column_stack([np.ones(len(frame)), *columns])


def most_likely(frame):
    x, y = design(frame), frame["label"].to_numpy()
    return minimize(
        lambda line: np.logaddexp(0, x @ line).sum() - y @ x @ line,
        np.zeros(5),
        jac=lambda line: x.T @ (expit(x @ line) - y),
        tol=1e-10,
    ).x


def combined(frame, terms=TERMS, **options):
    return load(frame, combine=terms, **options).models[-1]


def noise(seed, rows, columns):
    random = np.random.default_rng(seed)
    values = {f"m{index}": random.normal(size=rows) for index in range(columns)}
    return pl.DataFrame({"label": np.arange(rows) % 2, **values})


def test_the_formula_is_the_most_likely_one_and_the_report_shows_it(file, limen):
    frame = patients()
    formula = combined(frame).combination
    names, values = zip(*formula.coefficients, strict=True)
    assert names == ("log(crp)", "pct", "age", "[sex = M]")
    assert [formula.intercept, *values] == pytest.approx(most_likely(frame), rel=1e-4)
    text = " ".join(limen("report", file(frame), "--combine", ",".join(TERMS)).out.split())
    assert f"{values[3]} × [sex = M]" in text and "judged out of fold" in text


def test_it_is_saved_whole_and_the_order_of_the_rows_has_no_say(file, study):
    frame, words = patients(), ("--combine", ",".join(TERMS))
    summary = study(file(frame), *words)
    assert [model["name"] for model in summary["models"]] == ["crp", "pct", "combined"]
    assert summary["ranking"]["models"][0]["name"] == "combined"
    shuffled = study(file(frame.sample(fraction=1, shuffle=True, seed=1)), *words)
    assert shuffled["models"][2]["roc_auc"] == pytest.approx(summary["models"][2]["roc_auc"])


def test_noise_is_not_flattered_even_where_each_patient_has_several_rows():
    for cluster, copies in (None, 1), ("patient", 4):
        areas = []
        for seed in range(4):
            frame = pl.concat([noise(seed, 120, 12).with_row_index("patient")] * copies)
            frame = frame.with_columns(pl.col("m0") + pl.int_range(len(frame)) / 1e4)
            options = {"cluster": cluster, "scores": "m0", "pool": True}
            model = combined(frame, frame.columns[2:], **options)
            areas.append(roc_auc_score(frame["label"], model.score))
        assert 0.4 < np.mean(areas) < 0.57  # on its own rows it would be near 0.68


def test_with_a_split_it_is_fitted_outside_the_test_rows():
    frame = patients().with_columns(split=np.repeat(["train", "test"], 200))
    model = combined(frame)
    expected = expit(design(frame[200:]) @ most_likely(frame[:200]))
    assert model.score[200:] == pytest.approx(expected, abs=1e-4)
    assert (len(model.fit.rows), model.fit.is_out_of_fold) == (200, False)


@pytest.mark.parametrize("more", [(), ("--cost-fn", "age", "--cost-fp", 9, "--rank-by", "saving")])
def test_new_rows_get_the_saved_formula_in_a_report_in_apply_in_sql_and_in_python(
    database, file, report, tmp_path, more
):
    saved, new = tmp_path / "study.limen", patients(1)
    report(file(patients()), "--combine", ",".join(TERMS), *more, "--save", saved)
    risk, age = expit(design(new) @ most_likely(patients())), new["age"].to_numpy()
    name, flagged = ("saving", risk * age >= (1 - risk) * 9) if more else ("combined", risk >= 0.5)
    models = {m["name"]: m for m in report(saved, "--data", file(new, "new.csv"))["models"]}
    [name] = (other for other in models if other.startswith(name))
    assert models[name]["tp"] + models[name]["fp"] == flagged.sum()
    odd = {"crp": [None, 0.0, 5.0], "pct": [1.0] * 3, "age": [50] * 3, "sex": ["F", "F", "X"]}
    new = pl.concat([new.drop("label"), pl.DataFrame(odd)])
    decided = apply(saved, new, model=name)["decision"].to_list()
    assert decided == [*(1 * flagged).tolist(), None, None, None]
    database.load(new)
    assert database.column(as_sql(saved, model=name, dialect=database.dialect)) == decided
    assert in_python(as_python(saved, model=name), new) == decided


def test_an_edited_copy_of_its_own_rows_is_still_judged_out_of_fold(file, report, tmp_path):
    frame, saved = noise(3, 120, 12), tmp_path / "noise.limen"
    words = "--score", "m0", "--combine", ",".join(frame.columns[1:]), "--save", saved
    before = report(file(frame), *words)["models"][-1]["roc_auc"]
    edited = report(saved, "--data", file(frame[3:].reverse(), "edited.csv"))["models"][-1]
    formula = combined(frame, frame.columns[1:], scores="m0").combination
    flattered = frame.drop("label").to_numpy() @ [value for _name, value in formula.coefficients]
    assert max(before, edited["roc_auc"]) < roc_auc_score(frame["label"], flattered) - 0.08


def test_markers_for_which_lower_is_positive_leave_the_combination_as_it_is():
    frame = patients().with_columns(-pl.col("crp").log(), -pl.col("pct"))
    dataset = load(frame, scores=("crp", "pct"), combine=("crp", "pct"))
    areas = [m.ranking.roc_auc for m in analyse(dataset, lower_is_positive=True).each_model()]
    assert areas[2] == max(areas) and min(areas) > 0.6


def test_gaps_are_counted_and_a_limit_of_detection_is_no_gap():
    frame = patients().with_columns(pl.col("crp").cast(pl.String))
    frame[0, "crp"], frame[1, "crp"], frame[2, "age"], frame[3, "sex"] = "<0.5", None, None, ""
    model = combined(frame)
    assert np.flatnonzero(np.isnan(model.score)).tolist() == [1, 2, 3]
    assert "Gaps: crp (1), age (1), sex (1)." in model.fit.cautions[0]


@pytest.mark.parametrize(
    ("extra", "terms", "message"),
    [
        (pl.col("label") * 9 + pl.col("pct"), ("pct", "x"), "perfectly by x .separation"),
        ((pl.int_range(400) < 9) & (pl.col("label") == 1), ("pct", "x"), "perfectly by x .sep"),
        (2 * pl.col("pct"), ("crp", "pct", "x"), "pct, x say the same"),
        (pl.lit("York"), ("pct", "x"), "“x” does not vary"),
        (pl.when(pl.int_range(400) < 15).then("age"), ("pct", "x"), r"too few events.*x \(385\)"),
        (pl.col("age"), ("log(pct)",), "no logarithm"),
        (pl.col("age"), ("pct", "label"), "is the truth"),
        (pl.format("no. {}", pl.int_range(400)), ("pct", "x"), "more than 20 categories"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(extra, terms, message):
    with pytest.raises(Problem, match=message):
        combined(patients().with_columns(x=extra), terms, scores="pct", label="label")


def test_a_strong_skewed_marker_is_not_taken_for_separation():
    frame = patients(rows=150).with_columns(x=(pl.col("pct") + 3 * pl.col("label")).exp())
    assert len(combined(frame, ("x", "age"), scores="x").fit.rows) == 150


def test_adding_noise_to_a_marker_seldom_wins():
    wins = 0
    for seed in range(100):
        frame = patients(seed, 200).hstack(noise(500 + seed, 200, 3).drop("label"))
        dataset = load(frame, scores="pct", combine=("pct", "m0", "m1", "m2"))
        last = summarise(analyse(dataset))["ranking"]["models"][-1]
        wins += (last["name"], last["verdict"]) == ("pct", "worse")
    assert wins <= 5

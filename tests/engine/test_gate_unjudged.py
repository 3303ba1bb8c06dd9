"""A gate fails on whatever it could not judge: a class, a label, a slice or a model."""

import json

import numpy as np
import polars as pl
import pytest

from engine.reading.profile import Profile
from engine.sections.slices.kinds import holds_quantities


@pytest.fixture
def saved(file, report, tmp_path):
    def save(frame, *words):
        report(file(frame, "old.csv"), *words, "--save", tmp_path / "a.limen")
        return tmp_path / "a.limen"

    return save


def classes(name="prob_{}", is_retrained=False, scale=lambda shares: shares):
    """A perfect model. Once retrained, it gives a third of the rows to a new class."""
    names, truth = ["ant", "bee", "cat", "other"][: 3 + is_retrained], np.arange(60) % 3
    winners = np.where((np.arange(60) < 20) & is_retrained, 3, truth)
    odds = np.random.default_rng(0).random((60, len(names))) + 5 * np.eye(len(names))[winners]
    scores = scale(odds / odds.sum(1, keepdims=True)).T
    columns = {name.format(key): own for key, own in zip(names, scores, strict=True)}
    return pl.DataFrame({"label": np.array(names)[truth], **columns})


@pytest.mark.parametrize(
    ("name", "scale"), [("prob_{}", np.positive), ("{}", np.positive), ("{}_logit", np.log)]
)
def test_a_new_class_is_judged_and_never_applied(name, scale, saved, file, report, limen, tmp_path):
    old, new = classes(name, False, scale), classes(name, True, scale)
    analysis, path = saved(old), file(new, "new.csv")
    applied = limen("apply", analysis, path, "--out", tmp_path / "out.csv")
    assert applied.status == 2 and name.format("other") in applied.err
    assert report(analysis, "--data", path)["models"][0]["accuracy"] == pytest.approx(2 / 3)
    assert limen("report", tmp_path / "old.csv", "--test", path).status == 2
    file(new, "old.csv")
    assert limen("report", analysis, "--require", "accuracy>=0.9").status == 1


def test_a_column_that_was_left_out_on_purpose_stays_out(saved, file, report):
    chosen = [word for name in ("ant", "bee", "cat") for word in ("--score", f"prob_{name}")]
    analysis = saved(frame := classes(is_retrained=True), *chosen)
    assert "other" not in report(analysis, "--data", file(frame[1:]))["classes"]
    document = json.loads(analysis.read_text())  # as an older Limen saved it
    del document["main"]["choices"]["patterns"], document["main"]["choices"]["passed_over"]
    analysis.write_text(json.dumps(document))
    assert "other" not in report(analysis)["classes"]
    assert "other" in report(analysis, "--data", file(frame[1:]))["classes"]
    assert "other" not in report(analysis, "--data", file(frame[1:]), *chosen)["classes"]


def test_a_feature_beside_bare_classes_is_no_class(saved, file, report):
    new = classes("{}").with_columns(amount=np.linspace(0, 1, 60))
    assert len(report(saved(classes("{}")), "--data", file(new))["classes"]) == 3


@pytest.mark.parametrize("output", ["prob", "pred"])
def test_a_new_label_is_held_to_the_bound(output, saved, file, limen):
    truth = np.random.default_rng(0).integers(0, 2, (3, 80))
    scores = (0.1 + 0.8 * truth if output == "prob" else truth) * np.array([[1], [1], [0]])
    scores[2, 0] = scores[0].max()
    frame = pl.DataFrame(
        {f"{name}_true": own for name, own in zip(("spam", "rude", "new"), truth, strict=True)}
        | {f"{n}_{output}": own for n, own in zip(("spam", "rude", "new"), scores, strict=True)}
    )
    analysis = saved(frame.drop("new_true", f"new_{output}"))
    for new, cause in (frame, "“new”: recall is"), (frame.drop(f"new_{output}"), "new_true"):
        done = limen("report", analysis, "--data", file(new), "--require-each-label", "recall>=0.9")
        assert done.status == 1 and cause in done.err


@pytest.mark.parametrize("is_hard", [False, True])
def test_a_class_that_has_no_row_any_more_fails_unless_allowed(is_hard, saved, file, limen):
    frame = classes().select("label", prediction="label") if is_hard else classes()
    frame = pl.concat([frame, frame[:1].with_columns(label=pl.lit("dog"))]) if is_hard else frame
    new = file(frame.filter(pl.col("label") != ("dog" if is_hard else "cat")))
    words = "report", saved(frame), "--data", new, "--require-each-label", "recall>=0.9"
    assert (done := limen(*words)).status == 1 and "'unjudged_labels<=1'" in done.err
    assert limen(*words, "--require", "unjudged_labels<=1").status == 0


def test_a_model_that_has_no_row_any_more_fails(saved, file, limen):
    cases = pl.DataFrame({"id": range(40), "label": [0, 1] * 20, "score": [0.1, 0.9] * 20})
    frame = pl.concat(cases.with_columns(model=pl.lit(name)) for name in ("lr", "rf", "xgb"))
    done = limen("report", saved(frame), "--data", file(frame[:80]), "--require", "recall>=0.9")
    assert done.status == 1 and "xgb" in done.err


def with_island(**changed):
    """A perfect model, with a site of four rows among 2,000. Its positives are changed."""
    sites = ["island"] * 4 + ["main"] * 1996
    columns = {"label": [1, 0] * 1000, "score": [0.9, 0.1] * 1000, "site": sites}
    for name, values in changed.items():
        columns[name] = values + columns.get(name, [1] * 2000)[len(values) :]
    return columns


EACH = "--by", "site", "--require-each"


@pytest.mark.parametrize(
    "changed",
    [
        {"score": [None] * 4},
        {"label": [None] * 4},
        {"score": [None, 0.1] * 2},
        {"label": [None, 0] * 2},
    ],
)
def test_a_slice_that_lost_its_positives_fails_whatever_is_allowed(changed, saved_as, limen):
    words = "report", saved_as(with_island(**changed)), "--require", "skipped_rows<=9"
    assert limen(*words).status == 0
    done = limen(*words, *EACH, "recall>=0.9")
    assert done.status == 1 and "“island”" in done.err


@pytest.mark.parametrize(
    ("changed", "more"),
    [({"score": [None]}, ()), ({"w": [-1] * 4}, ("--weight", "w", "--skip-bad-rows"))],
)
def test_rows_left_out_count_within_their_slice(changed, more, saved_as, limen):
    words = "report", saved_as(with_island(**changed)), *more
    assert limen(*words, "--require", "recall>=0.9").status == 0
    assert limen(*words, *EACH, "recall>=0.9").status == 1
    assert limen(*words, *EACH, "recall>=0.9", "--require", "skipped_rows<=4").status == 0


def test_a_slice_where_nothing_is_flagged_does_not_pass_on_precision(saved_as, limen):
    done = limen("report", saved_as(with_island(score=[0.1] * 4)), *EACH, "precision>=0.9")
    assert done.status == 1 and "“island”: precision is undefined" in done.err


@pytest.mark.parametrize("name", ["unit", "hospital_number"])
def test_each_code_is_a_slice_whatever_its_column_is_called(name, saved_as, limen):
    codes, label = np.arange(600) // 20, np.arange(600) % 2
    path = saved_as({"label": label, "score": 0.1 + 0.8 * (label & (codes != 17)), name: codes})
    done = limen("report", path, "--by", name, "--require-each", "recall>=0.7")
    assert done.status == 1 and "“17”" in done.err and done.err.count("\n") == 1


def test_pooled_values_are_refused_even_when_crossed(saved_as, refusal):
    columns = with_island() | {"shop": [f"s{row % 101}" for row in range(2000)]}
    assert "at most 100" in refusal(saved_as(columns), "--by", "shop", *EACH, "recall>=0.9")


def test_the_counts_tell_a_quantity_from_codes():
    random, falling = np.random.default_rng(0), 1 / np.arange(1, 51)
    quantities = random.normal(120, 12, 2000), random.lognormal(3, 0.4, 2000), np.arange(2000) / 2
    codes = (random.choice(50, 2000, p=p / p.sum()) for p in (falling, random.random(50)))
    verdicts = [
        holds_quantities(Profile(pl.Series("x", v.astype(int)))) for v in (*quantities, *codes)
    ]
    assert verdicts == [True, True, True, False, False]

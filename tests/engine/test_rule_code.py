"""The analysis, `apply`, the copied Python and the copied SQL decide every row alike."""

import math
import re
from ast import literal_eval
from dataclasses import replace

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest

from engine import Analysis, apply, as_python, as_sql
from engine.analysis.decision import ModelPolicies
from engine.analysis.policy import Abstaining, FittedPolicy, Recalibration, RuleOut
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.metrics.calibrators import Calibrator
from engine.reading.options import ReadOptions
from engine.sections.exports import all_predictions
from tests.shipping import in_python, in_sqlite

ROWS = 60
YES, NO, MAYBE = 'it\'s "bad"', "back\\slash\nline", "a; -- b"
ODD = "sco\"re`s \\\n'x"


def two(random):
    return np.array([NO, YES])[np.arange(ROWS) % 2]


def gaps(random, values, *special):
    values = values.copy()
    values[random.choice(ROWS, 2 + len(special), replace=False)] = [np.nan, np.nan, *special]
    return values


def lone(make, **said):
    def case(random):
        scores = pl.Series(make(random))
        return {"y": two(random), ODD: scores.scatter(0, None)}, {"scores": (ODD,), **said}

    return case


def each_class(count, make, positive=None, as_list=False, dtype=float, **said):
    def case(random):
        classes = [NO, YES, MAYBE, *(f"c{n}" for n in range(count))][:count]
        scores = make(random, count).astype(dtype)
        scores[3, 1] = np.nan
        columns = {
            f"{'logit' if make is logits else 'p'}_{name}": scores[:, at]
            for at, name in enumerate(classes)
        }
        order = tuple(classes) if as_list else ()
        if as_list:
            columns = {"probs": [str(row).replace("nan", "null") for row in scores.tolist()]}
        choices = {"scores": tuple(columns), "class_order": order, "positive": positive}
        return {"y": np.resize(classes, ROWS), **columns}, choices | said

    return case


def shares(random, count):
    return random.multinomial(10, np.ones(count) / count, ROWS) / 10


def logits(random, count):
    drawn = random.normal(0, 3, (ROWS, count))
    return (drawn - 0.8 * drawn.mean(1, keepdims=True)).round(1)


def confidence(whole, decimals, dtype=float):
    def case(random):
        sure = gaps(random, (random.uniform(0.5, 1, ROWS) * whole).round(decimals)).astype(dtype)
        columns = {"y": two(random), "said": random.permutation(two(random)), "conf": sure}
        return columns, {"scores": ("conf",), "predictions": ("said",), "score_of": "predicted"}

    return case


def top_class(whole, dtype=float):
    def case(random):
        classes, sure = (
            [NO, YES, MAYBE],
            (random.uniform(0.4, 1, ROWS).round(1) * whole).astype(dtype),
        )
        said = pl.Series(random.choice(classes, ROWS)).scatter(5, None)
        return {"y": np.resize(classes, ROWS), "prediction": said, "confidence": sure}, {
            "positive": None
        }

    return case


def hard(classes, positive):
    def case(random):
        said = pl.Series(random.choice(classes, ROWS)).scatter(5, None)
        columns = {"y": np.resize(classes, ROWS), "said": said}
        return columns, {"predictions": ("said",), "positive": positive}

    return case


CASES = {
    "probability": lone(lambda r: gaps(r, r.random(ROWS), 0, 1)),
    "a code for no score": lone(lambda r: gaps(r, r.random(ROWS), -1, -1, 999)),
    "ties": lone(lambda r: r.random(ROWS).round(1)),
    "percent": lone(lambda r: r.integers(0, 101, ROWS), scales=("percent",)),
    "logit": lone(lambda r: gaps(r, r.normal(0, 9, ROWS), np.inf, -np.inf), scales=("logit",)),
    "raw": lone(lambda r: gaps(r, r.normal(size=ROWS) * 10.0 ** r.integers(-20, 20, ROWS))),
    "32 bits": lone(lambda r: gaps(r, r.random(ROWS), 0.7, 0.3).astype(np.float32)),
    "rounded 32 bits": lone(lambda r: gaps(r, r.random(ROWS).round(1)).astype(np.float32)),
    "a column each": each_class(2, shares, YES),
    "two logits": each_class(2, logits, YES),
    "two rounded logits": each_class(2, logits, NO, dtype=np.float32),
    "one of three": each_class(3, shares, MAYBE),
    "one of three logits": each_class(3, logits, YES, scales=("logit",)),
    "three": each_class(3, shares),
    "three in 32 bits": each_class(3, shares, dtype=np.float32),
    "three percentages": each_class(3, lambda r, count: (shares(r, count) * 100).round()),
    "three margins": each_class(3, logits, scales=("raw",)),
    "three logits": each_class(3, logits, scales=("logit",)),
    "three in a list": each_class(3, shares, as_list=True),
    "twenty-five": each_class(25, shares),
    "confidence": confidence(1, 2),
    "full confidence": confidence(1, 17),
    "confidence in percent": confidence(100, 1),
    "confidence in 32 bits": confidence(1, 2, np.float32),
    "top class": top_class(1),
    "top class in percent": top_class(100),
    "top class in 32 bits": top_class(1, np.float32),
    "hard": hard([NO, YES], YES),
    "hard Booleans": hard([False, True], "True"),
    "hard numbers": hard([1, 2, 3], None),
}


def random_policies(random, analysis):
    """Every limit is some row's own score."""
    model = analysis.sample.model
    if model.confidence is not None:
        return ModelPolicies({}, None, Abstaining(float(random.choice(model.confidence))))
    if model.is_hard:
        return analysis.model_policies
    if analysis.is_multiclass:
        tops = np.max(list(model.by_class.values()), axis=0)
        fit = Recalibration("temperature", Calibrator(model.scale, random.uniform(0.2, 3)))
        least = float(random.choice(tops[~np.isnan(tops)]))
        return ModelPolicies({}, fit, Abstaining(least))
    scores, is_lower = analysis.sample.scores, bool(random.integers(2))
    limits = random.choice([*scores, *[np.inf, -np.inf] * 3], 2).tolist()
    lenient, strict = sorted(limits, reverse=is_lower)
    calibrator = Calibrator(model.scale, random.normal(0, 20), random.normal())
    if random.integers(2):
        knots = np.unique(random.choice(scores[np.isfinite(scores)], 6))
        heights = np.sort(random.random(len(knots)).round(1))
        calibrator = Calibrator(model.scale, 1, 0, tuple(knots.tolist()), tuple(heights.tolist()))
    policy = FittedPolicy(
        strict,
        is_lower,
        rule_out=RuleOut(lenient),
        recalibration=Recalibration("isotonic" if calibrator.knots else "platt", calibrator),
    )
    return ModelPolicies({analysis.target: policy})


def by_hand(analysis):
    """One row at a time, from the scores that the window shows."""
    policy, model, classes = (
        analysis.settings.policy,
        analysis.sample.model,
        analysis.dataset.classes,
    )
    positive, negative = analysis.evaluation.class_names
    sign = -1 if policy and policy.lower_is_positive else 1
    for row in range(ROWS):
        if model.covered is not None and not model.covered[row]:
            yield None
        elif analysis.is_multiclass and model.is_hard:
            is_sure = model.confidence is None or model.confidence[row] >= analysis.least_confidence
            yield classes[model.predicted[row]] if is_sure else "review"
        elif analysis.is_multiclass:
            scores = [model.by_class[place][row] for place in range(len(classes))]
            is_sure = max(scores) >= analysis.least_confidence
            yield classes[scores.index(max(scores))] if is_sure else "review"
        else:
            score = sign * model.scores_for(analysis.sample.positive)[row]
            is_open = policy.rule_out and score >= sign * policy.rule_out.threshold
            yield (
                positive if score >= sign * policy.threshold else "review" if is_open else negative
            )


def in_database(database, kept, new, is_portable):
    """The rows of the query in its dialect, and then of the query that names none."""
    is_infinite = new.select(pl.any_horizontal(False, cs.float().is_infinite())).to_series()
    lacking = set(is_infinite.arg_true()) if database.dialect == "mysql" else set()
    if lacking:  # MySQL cannot store infinity
        new = new.with_columns(cs.float().replace([np.inf, -np.inf], None))
    database.load(new)
    rows = database.rows(as_sql(kept, dialect=database.dialect))
    assert len(rows) == ROWS
    if is_portable or database.dialect in ("sqlite", "duckdb"):
        rows += database.rows(as_sql(kept, **database.portable))
    return [row for row in rows if row["index"] not in lacking]


@pytest.mark.parametrize("case", CASES)
def test_every_way_decides_every_row_alike(case, database, tmp_path, seeds=range(3)):
    for seed in seeds:
        random = np.random.default_rng(seed)
        columns, said = CASES[case](random)
        labelled, data, kept = pl.DataFrame(columns), tmp_path / "old.parquet", tmp_path / "a.limen"
        labelled.write_parquet(data)
        document = Request(data, ReadOptions(**{"label": "y", "positive": YES, **said})).open()
        settings = document.analysis.settings.with_policies(
            [random_policies(random, document.analysis)]
        )
        analysis = Analysis.of(document.study.dataset, settings)
        save(replace(document, analysis=analysis), kept)
        data.unlink()

        new, wanted = labelled.drop("y"), list(by_hand(analysis))
        if all(re.fullmatch("[0-9]|True|False", name) for name in wanted if name):
            wanted = [name and literal_eval(name) for name in wanted]
        applied, python = apply(kept, new), as_python(kept)
        queried = in_database(database, kept, new, is_portable="list" not in case)
        exported = all_predictions(analysis, document.study.source_of(0))
        assert applied["decision"].to_list() == exported["decision"].to_list() == wanted
        assert in_python(python, new) == wanted
        for row in queried:
            assert row["decision"] == wanted[row["index"]]
        for row in (0, 7):
            assert apply(kept, new[row], trust_scale=True)["decision"].item() == wanted[row]
        if analysis.recalibration:
            shares, tolerance = applied["probability"].to_list(), 1e-5 if "32" in case else 1e-9
            near = pytest.approx(shares, abs=tolerance)
            assert exported["probability"].to_list() == near
            assert in_python(python, new, "probability") == near
            assert [row["probability"] and float(row["probability"]) for row in queried] == (
                pytest.approx([shares[row["index"]] for row in queried], abs=tolerance)
            )
            assert applied["probability"].is_null().to_list() == [one is None for one in wanted]


@pytest.fixture
def shipped(saved_as, report, tmp_path):
    def ship(columns, *words):
        report(saved_as(columns), *words, "--save", tmp_path / "a.limen")
        return tmp_path / "a.limen"

    return ship


def test_backticks_quote_names_and_backslashes_escape_text(shipped, limen):
    columns = {"label": ["it's\\", "no"], "a`b": [0.9, 0.1]}
    kept = shipped(columns, "--score", "a`b", "--positive", "it's\\")
    query = limen("apply", kept, "--sql", "--backticks").out
    assert "(t.`a``b` * 1e0) >= 0.5 THEN 'it\\'s\\\\'" in query and '"' not in query


def test_a_name_with_a_line_break_in_a_csv_is_spelt_as_the_file_has_it(shipped, limen):
    kept = shipped({"label": [1, 0], "my\nscore": [0.9, 0.1]}, "--score", "my score")
    new = pl.DataFrame({"my\nscore": [0.5, 0.4]})
    assert in_python(limen("apply", kept, "--python").out, new) == [1, 0]
    assert [row["decision"] for row in in_sqlite(limen("apply", kept, "--sql").out, new)] == [
        1,
        0,
    ]


def test_the_query_adds_no_column_that_the_table_has(shipped):
    columns = {"label": [1, 0], "score": [0.9, 0.1], "Decision": ["x", "y"]}
    [row, _] = in_sqlite(as_sql(shipped(columns, "--score", "score")), pl.DataFrame(columns))
    assert (row["Decision"], row["limen_decision"]) == ("x", 1)


def test_only_its_own_rows_of_a_stack_are_decided(shipped):
    columns = {"id": [1, 2] * 2, "model": ["a", "a", "b", "b"], "label": [1, 0] * 2}
    frame = pl.DataFrame(columns | {"score": [0.9, 0.1, 0.2, 0.6]})
    kept, wanted = shipped(frame.to_dict()), [None, None, 0, 1]
    assert apply(kept, frame, model="b")["decision"].to_list() == wanted
    assert in_python(as_python(kept, model="b"), frame) == wanted
    assert [row["decision"] for row in in_sqlite(as_sql(kept, model="b"), frame)] == wanted


def test_the_python_takes_numpys_32_bits_and_pandas_gaps(shipped):
    import pandas as pd

    module = {}
    exec(as_python(shipped({"label": [1, 0], "score": [0.9, 0.1]}, "--threshold", "0.7")), module)
    cells = np.float32(0.7), np.nextafter(np.float32(0.7), 0), 0.7, "0.7", pd.NA, None, math.nan
    assert [module["decide"]({"score": cell}) for cell in cells] == [1, 0, 1, 1, *[None] * 3]

"""`apply`, exported predictions, SQL and Python, with several labels to a row."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from engine import apply, as_python, as_sql
from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.decisions.rules import Rule
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.documents.shipping import Shipment
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from engine.sections.exports import all_predictions
from tests.engine.label_data import columns_of, draw
from tests.shipping import as_text, in_python, in_sqlite


def as_lists(scores):
    """As text, which is all that SQLite has."""
    return [json.dumps(row).replace("NaN", "null") for row in scores.tolist()]


NAMES = "tag0", "tag1", "tag2", "tag3"
LAYOUTS = {
    "columns": columns_of,
    "32 bits": lambda truth, scores: columns_of(truth, scores.astype(np.float32)),
    "percent": lambda truth, scores: columns_of(truth, (100 * scores).round(1)),
    "vectors": lambda truth, scores: {"labels": truth.tolist(), "scores": as_lists(scores)},
}


@pytest.fixture
def keep(tmp_path):
    def run(columns, change=lambda settings: settings, **said):
        pl.DataFrame(columns).write_parquet(data := tmp_path / "old.parquet")
        document = Request(data, ReadOptions(**said)).open()
        analysis = Analysis.of(document.study.dataset, change(document.analysis.settings))
        save(replace(document, analysis=analysis), tmp_path / "a.limen")
        data.unlink()
        return analysis, tmp_path / "a.limen"

    return run


def varied(settings):
    """It is left with one label open, which makes no difference."""
    _plain, banded, reversed_, fitted = settings.decision.classes
    settings = settings.viewing(reversed_).with_direction(True).viewing(None).with_rule(Rule("f1"))
    settings = settings.viewing(banded).with_rule_out(Rule("recall", 0.99))
    return settings.with_recalibration("isotonic").viewing(fitted).with_recalibration("platt")


def by_hand(analysis, name):
    policy, model = analysis.policy_of(name), analysis.dataset.models[0]
    sign, out = -1 if policy.lower_is_positive else 1, policy.rule_out
    for row, score in enumerate(model.by_class[analysis.dataset.classes.index(name)]):
        if any(np.isnan(own[row]) for own in model.by_class.values()):
            yield None
        elif sign * score >= sign * policy.threshold:
            yield name
        else:
            yield "review" if out and sign * score >= sign * out.threshold else f"not {name}"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_way_decides_every_label_of_every_row_alike(layout, keep, database):
    truth, scores = draw(200)
    scores[:, 2] = (1 - scores[:, 2]).round(3)
    scores[5, 1] = scores[9, 3] = np.nan
    columns = LAYOUTS[layout](truth, scores)
    analysis, path = keep(columns, varied)
    new = pl.DataFrame({key: own for key, own in columns.items() if "true" not in key})
    new = new.drop("labels", strict=False)
    names, python = analysis.dataset.classes, as_python(path)
    wanted = {name: list(by_hand(analysis, name)) for name in names}
    rows = [dict(zip(names, row, strict=True)) for row in zip(*wanted.values(), strict=True)]
    rows = [None if None in row.values() else row for row in rows]
    listed = [row and "|".join(name for name in names if row[name] == name) for row in rows]
    assert {None, ""} < set(listed)
    reviewed = sum("review" in row.values() for row in rows if row)
    _frame, applied = Shipment.read(path).apply(Table.of(new, "new"))
    assert f" {reviewed} rows go to review." in applied.summary(path)
    assert "review" in wanted[names[1]]
    assert (in_python(python, new), in_python(python, new, "decide_each")) == (listed, rows)
    shares = in_python(python, new, "probabilities")
    database.load(new)
    queried = pl.DataFrame(database.rows(as_sql(path, dialect=database.dialect)))
    for found in apply(path, new), all_predictions(analysis, Shipment.read(path).source), queried:
        assert found["decision"].to_list() == listed
        assert {name: found[f"decision_{name}"].to_list() for name in names} == wanted
        for name in names[1::2]:
            near = pytest.approx([row and row[name] for row in shares], abs=1e-4)
            assert found[f"probability_{name}"].to_list() == near
    assert apply(path, new[7])["decision"].item() == listed[7]


def test_the_command_writes_each_label_and_minds_each_scale(keep, limen, saved_as, tmp_path):
    path, out = keep(columns_of(*draw()))[1], tmp_path / "out.csv"
    head = "Decision_tag0," + ",".join(f"{name}_prob" for name in NAMES)
    done = limen(
        "apply", path, saved_as(f"{head}\nx,.9,.1,.5,.2\ny,0,0,0,0\nz,,,,\n"), "--out", out
    )
    assert "1 “tag0”, 1 “tag2”" in done.out
    assert "1 row has no score" in done.out
    assert as_text(out)["decision"].to_list() == ["tag0|tag2", "", None]
    assert as_text(out)["limen_decision_tag0"].to_list() == ["tag0", "not tag0", None]
    done = limen("apply", path, saved_as(f"{head}\nx,.9,.1,50,.2\n"), "--out", out)
    assert (done.status, "Label “tag2”" in done.err) == (2, True)


def test_the_code_holds_many_labels_with_any_names(keep, database):
    truth, scores = draw(30, 70)
    names = ("it's", 'a "b"', "c|d", "{e}", *(f"t{number}" for number in range(66)))
    columns = {"labels": truth.tolist(), "scores": as_lists(scores)}
    path, new = keep(columns, class_order=names)[1], pl.DataFrame({"scores": as_lists(scores)})
    listed = apply(path, new)["decision"].to_list()
    assert [set(one.split(";")) for one in listed] == [
        set(np.array(names)[r >= 0.5]) for r in scores
    ]
    assert in_python(as_python(path), new) == listed
    assert [row["decision"] for row in in_sqlite(as_sql(path), new)] == listed
    database.load(new)
    assert database.column(as_sql(path, dialect=database.dialect)) == listed


def test_scores_by_name_are_applied_but_not_written_as_code(keep):
    columns = {"labels": ["a|b", "a", "b"], "scores": ['{"a": 0.9, "b": 0.6}', '{"a": 0.7}'] * 2}
    path = keep({key: own[:3] for key, own in columns.items()})[1]
    assert apply(path, {"scores": ['{"b": 0.8}', '{"a": 0.1}']})["decision"].to_list() == ["b", ""]
    with pytest.raises(Problem, match="limen apply"):
        as_sql(path)

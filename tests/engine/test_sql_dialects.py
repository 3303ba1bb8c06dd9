"""A table decides alike in its own database and, once exported, in Limen."""

import json
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from engine import apply, as_python, as_sql
from engine.base.errors import Problem
from engine.codegen.dialects import DIALECTS
from engine.codegen.languages import Sql
from tests.shipping import as_text, in_python


@pytest.fixture
def shipped(report, tmp_path):
    def ship(path, *words):
        report(path, "--label", "label", *words, "--save", tmp_path / "a.limen")
        return tmp_path / "a.limen"

    return ship


def beside(value, dtype):
    value = dtype(value)
    return [float(np.nextafter(value, dtype(way))) for way in (0, value, 1)]


CELLS = {
    "FLOAT4": [
        *beside(0.7, np.float32),
        *beside(0.3, np.float32),
        *beside(0.123456789, np.float32),
    ],
    "FLOAT8": [*beside(0.7, float), *beside(0.3, float), float(np.float32(0.7)), 0.123456789],
    "NUMERIC(6, 5)": ["0.69999", "0.7", "0.70001", "0.29999", "0.3", "0.30001"],
    "NUMERIC(21, 20)": [
        f"{Decimal(cell):.20f}" for cell in beside(0.7, float) + beside(0.3, float)
    ],
    "INTEGER": [69, 70, 71, 29, 30, 31],
}


@pytest.mark.parametrize("kind", CELLS)
def test_rows_on_and_beside_a_threshold(kind, database, shipped, tmp_path):
    cells = [*CELLS[kind], None]
    labels = np.resize(["yes", "no"], len(cells))
    database.load(pl.DataFrame({"label": labels, "score": cells}), score=kind)
    exported = database.export(tmp_path / "rows.csv")
    scores = [cell and float(cell) for cell in as_text(exported)["score"]]
    low = 20 if kind == "INTEGER" else 0.1
    # The second of each is between two 32-bit numbers.
    limits = (70, 70.5) if kind == "INTEGER" else (0.7, 0.70000001)
    for limit in (*limits, *scores[::2][:3]):
        kept = shipped(exported, "--score", "score", "--rule-in", limit, "--rule-out", low)
        wanted = [score and ("yes" if score >= limit else "review") for score in scores]
        assert apply(kept, exported)["decision"].to_list() == wanted
        assert in_python(as_python(kept), as_text(exported)) == wanted
        assert database.column(as_sql(kept, dialect=database.dialect)) == wanted
        if database.dialect != "mysql":
            assert database.column(as_sql(kept)) == wanted


@pytest.mark.parametrize("is_widened", [False, True])
def test_32_bits_are_decided_as_their_file_had_them(is_widened, database, shipped, saved_as):
    singles = pl.Series("score", [0.7, 0.3, 0.9, 0.123456789], pl.Float32)
    cells = singles.cast(pl.Float64) if is_widened else singles
    old = saved_as({"label": ["yes", "no"] * 2, "score": cells})
    kept, new = shipped(old, "--threshold", "0.7"), singles.to_frame()
    wanted = ["no" if is_widened else "yes", "no", "yes", "no"]
    assert apply(kept, old)["decision"].to_list() == wanted
    assert apply(kept, new)["decision"].to_list() == wanted
    assert apply(kept, new[:3])["decision"].to_list() == wanted[:3]
    exec(as_python(kept), module := {})
    assert [module["decide"]({"score": cell}) for cell in singles.to_numpy()] == wanted
    database.load(as_text(old) if database.dialect == "sqlite" else new)  # it has no 32 bits
    assert database.column(as_sql(kept, dialect=database.dialect)) == wanted


def test_32_bit_logits_are_subtracted_as_exported(database, shipped, tmp_path):
    logits = np.random.default_rng(0).integers(-20, 20, (2, 100)) / 10
    frame = pl.DataFrame({"label": ["a", "b"] * 50, "logit_a": logits[0], "logit_b": logits[1]})
    database.load(frame, logit_a="FLOAT4", logit_b="FLOAT4")
    exported = database.export(tmp_path / "rows.csv")
    kept = shipped(exported, "--positive", "b", "--threshold", "0.3")
    wanted = np.where(logits[1] - logits[0] >= 0.3, "b", "a").tolist()
    assert apply(kept, exported)["decision"].to_list() == wanted
    assert database.column(as_sql(kept, dialect=database.dialect)) == wanted


@pytest.mark.parametrize("written", [("true", "false"), ("t", "f"), ("1", "0"), ("TRUE", "FALSE")])
def test_true_and_false_are_known_however_they_are_stored(written, database, shipped, saved_as):
    kept = shipped(saved_as({"label": written, "said": written[::-1]}), "--prediction", "said")
    wanted = apply(kept, {"said": [*written, None]})["decision"].to_list()
    assert len(set(wanted)) == 3
    for cells in (True, False), (1, 0), (1.0, 0.0), ("true", "false"), ("True", "False"), written:
        database.load(new := pl.DataFrame({"said": [*cells, None]}))
        assert database.column(as_sql(kept, dialect=database.dialect)) == wanted
        assert database.column(as_sql(kept, **database.portable)) == wanted
        assert in_python(as_python(kept), new) == wanted
        assert apply(kept, new)["decision"].to_list() == wanted


@pytest.mark.parametrize(
    "classes", [("t", "f", "g"), ("👍", "👎", "none of them"), ("0.1", "0.7", "2")]
)
def test_classes_that_look_alike_stay_apart(classes, database, shipped, saved_as):
    kept = shipped(saved_as({"label": classes, "said": classes[::-1]}), "--prediction", "said")
    database.load(pl.DataFrame({"said": [*classes, "5"]}))
    assert database.column(as_sql(kept, dialect=database.dialect)) == [*classes, None]


SCORES = [[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.2, 0.1, 0.7], [0.1, 0.6, 0.3], [0.1, None, 0.9]]
LISTS = {
    "sqlite": ["TEXT"],
    "duckdb": ["FLOAT[]", "DOUBLE[]", "DOUBLE[3]", "JSON", "TEXT"],
    "postgresql": ["REAL[]", "FLOAT8[]", "JSON", "JSONB", "TEXT"],
    "mysql": ["JSON", "TEXT"],
}


@pytest.mark.parametrize("dtype", [pl.String, pl.List(pl.Float64), pl.List(pl.Float32)], ids=str)
def test_a_list_is_read_as_an_array_or_as_json(dtype, database, shipped, tmp_path):
    texts = list(map(json.dumps, SCORES))
    cells = pl.Series(texts if dtype == pl.String else SCORES, dtype=dtype)
    pl.DataFrame({"label": [*"abcab"], "p": cells}).write_parquet(old := tmp_path / "old.parquet")
    kept = shipped(old, "--score", "p", "--class-order", "a,b,c", "--abstain-under", "0.7")
    for kind in LISTS[database.dialect]:
        is_array = database.dialect == "postgresql" and "[" in kind
        cells = [text.translate(str.maketrans("[]", "{}")) if is_array else text for text in texts]
        database.load(pl.DataFrame({"p": cells}), p=kind)
        decisions = database.column(as_sql(kept, dialect=database.dialect))
        assert decisions == in_python(as_python(kept), pl.DataFrame({"p": cells}))
        assert decisions == [*"abc", "review", None]


def test_a_structs_field_is_read(database, shipped, tmp_path):
    cells = [{"model": {"it's p": score}} for score in (0.7, 0.6, None)]
    pl.DataFrame({"label": [1, 0, 1], "out": cells}).write_parquet(old := tmp_path / "old.parquet")
    kept = shipped(old, "--score", "out.model.it's p", "--threshold", "0.7")
    kinds = {"duckdb": ['STRUCT(model STRUCT("it\'s p" FLOAT))', "JSON"], "postgresql": ["JSONB"]}
    for kind in kinds.get(database.dialect, ["TEXT"]):
        frame = pl.DataFrame({"out": list(map(json.dumps, cells))})
        database.load(frame, out=kind)
        assert database.column(as_sql(kept, dialect=database.dialect)) == [1, 0, None]


def test_numbers_are_short_and_exact(database):
    sql, random = Sql(DIALECTS[database.dialect], ()), np.random.default_rng(0)
    hundredths = [number / 100 for number in range(101)]
    assert list(map(sql.number, hundredths)) == list(map(str, hundredths))
    spread = random.normal(size=300) * 10.0 ** random.integers(-30, 30, 300)
    values = [*hundredths, *random.random(300).round(7), *random.random(300), *spread]
    cells = (sql.dialect.double.format(sql.number(abs(value))) for value in values)
    database.cursor.execute(f"SELECT {', '.join(cells)}")
    assert list(database.cursor.fetchall()[0]) == list(map(abs, values))


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_sqlite_may_hold_text_in_any_column(shipped, saved_as, database):
    kept = shipped(saved_as({"label": [1, 0], "score": [0.9, 0.1]}))
    for kind in "TEXT", "REAL":
        database.load(pl.DataFrame({"score": ["0.5", "9e-05", "", "NaN", "NA"]}), score=kind)
        assert database.column(as_sql(kept, dialect="sqlite")) == [1, 0, None, None, None]


@pytest.mark.database
@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"ansi"}))
def test_sqlglot_reads_back_the_names_the_classes_and_the_indices(dialect, shipped, tmp_path):
    import sqlglot
    from sqlglot import exp

    name, classes = "p\"`'\\ {0}", ["it's", "back\\", 'a"\n`']
    frame = pl.DataFrame({"label": classes, name: SCORES[:3]})
    frame.write_parquet(old := tmp_path / "old.parquet")
    words = "--score", name, "--class-order", ",".join(classes), "--calibrate", "temperature"
    query = as_sql(shipped(old, *words), dialect=dialect)
    [tree] = sqlglot.parse(query, {"postgresql": "postgres"}.get(dialect, dialect))
    assert {column.name for column in tree.find_all(exp.Column)} == {name, "*", "limen_top"}
    assert set(classes) <= {text.name for text in tree.find_all(exp.Literal) if text.is_string}
    if dialect in ("snowflake", "bigquery"):
        first = sqlglot.Dialect.get_or_raise(dialect).INDEX_OFFSET
        indices = {int(item.expressions[0].name) - first for item in tree.find_all(exp.Bracket)}
        assert indices == {0, 1, 2}


def test_the_manuals_counts_of_rounded_scores_run(database):
    manual = (Path(__file__).parents[2] / "docs/files.md").read_text("utf-8")
    [rounded] = re.findall(r"`(ROUND\(score.*?)`", manual)
    for kind in "FLOAT4", "FLOAT8":
        database.load(pl.DataFrame({"score": [0.7, 0.7000001, 0.25]}), score=kind)
        database.cursor.execute(f"SELECT {rounded}, COUNT(*) FROM predictions GROUP BY 1")
        assert sorted(database.cursor.fetchall()) == [(0.25, 1), (0.7, 2)]


def test_a_dialect_is_named_or_refused(shipped, saved_as, limen):
    kept = shipped(saved_as({"label": [1, 0], "score": [0.9, 0.1]}), "--threshold", "0.69")
    query = limen("apply", kept, "--sql", "--dialect", "PostgreSQL").out
    assert query == as_sql(kept, dialect="postgresql")
    assert 't."score"::text::float8 >= 0.69 THEN 1' in query
    assert "bigquery" in limen("apply", kept, "--sql", "--dialect", "oracle").err
    with pytest.raises(Problem, match=r"“oracle”.*bigquery"):
        as_sql(kept, dialect="oracle")

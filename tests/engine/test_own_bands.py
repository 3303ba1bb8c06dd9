"""Bands of one's own for a number, against pandas' `cut`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from engine import Problem, analyse, load, summarise
from engine.analysis.overrides import Overrides
from engine.dataset.grouping import SliceSpec, read_edges
from engine.documents.opening import Request
from engine.documents.saved import read_saved
from engine.documents.saving import save
from engine.reading.options import ReadOptions
from engine.reports.paper.contents import PaperOptions
from engine.reports.paper.formats import paper_by_slices, paper_text

RANDOM = np.random.default_rng(0)
PEOPLE = pl.DataFrame(
    {
        "label": RANDOM.integers(0, 2, 300),
        "score": RANDOM.random(300).round(3),
        "age": RANDOM.integers(10, 96, 300),
        "bmi": RANDOM.uniform(17, 40, 300).round(1),
        "sex": RANDOM.choice(["f", "m"], 300),
    }
)
NAMES = ["< 18", "18 to < 40", "40 to < 65", "≥ 65"]
BANDED = pd.cut(PEOPLE["age"].to_numpy(), [0, 18, 40, 65, 200], right=False, labels=NAMES)
SIZES = BANDED.value_counts().to_dict()


def sizes(summary):
    return {part["value"]: part["rows"] for part in summary["models"][0]["slices"]}


def test_edges_may_be_unsorted_repeated_or_beyond_the_data():
    assert sizes(summarise(load(PEOPLE), "age", bands=[65, 18, 40, 18])) == SIZES
    assert list(sizes(summarise(load(PEOPLE), "AGE", bands=[0, 200, np.inf]))) == ["0 to < 200"]


def test_crossed_columns_each_have_their_own(saved_as, report):
    options = "--by", "age", "--by", "bmi", "--bands", "65", "--bands", "bmi=24,5;"
    crossed = sizes(report(saved_as(PEOPLE.write_csv()), *options))
    assert len(crossed) == 4
    assert (
        crossed["≥ 65 × < 24.5"] == PEOPLE.filter(pl.col("age") >= 65, pl.col("bmi") < 24.5).height
    )


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("18,40,65", (18, 40, 65)),
        ("18, 40", (18, 40)),
        ("0,5; 2", (0.5, 2)),
        ("-1,5 2", (-1.5, 2)),
        (" ", ()),
    ],
)
def test_typed_edges(text, edges):
    assert read_edges(text) == edges


def test_an_edge_within_a_capped_age_is_dropped_and_said():
    capped = pl.when(pl.col("age") >= 90).then(pl.lit("90+")).otherwise(pl.col("age").cast(str))
    summary = summarise(load(PEOPLE.with_columns(age=capped)), "age", bands=[18, 40, 65, 93])
    assert sizes(summary) == SIZES
    assert any("no cut at 93" in note for note in summary["notes"])


@pytest.mark.parametrize(
    ("by", "bands", "cause"),
    [
        ("sex", [1], "does not hold numbers"),
        (None, [1], "needs slices"),
        ("age", ["old"], "old"),
    ],
)
def test_refusals(by, bands, cause):
    with pytest.raises(Problem, match=cause):
        summarise(load(PEOPLE), by, bands=bands)


def test_a_column_keeps_its_bands_when_it_is_named_again():
    analysis = analyse(load(PEOPLE), by="sex", bands={"age": [18, 40, 65]})
    assert sizes(summarise(analysis, "age")) == SIZES


def test_they_are_saved_and_hold_for_a_batch(saved_as, report, tmp_path):
    data, path = saved_as(PEOPLE.write_csv()), tmp_path / "a.limen"
    slices = SliceSpec(("age",), bands={"age": (18.0, 40.0, 65.0)})
    save(Request(data, ReadOptions(), Overrides(slices=slices)).open(), path)
    assert read_saved(path).models[0].summary.segments["age"].edges == (18, 40, 65)
    assert sizes(report(path, "--data", data)) == sizes(report(path, "--by", "age")) == SIZES


def test_a_papers_subgroups_follow_them():
    analysis = analyse(load(PEOPLE), by="age", bands=[18, 40, 65])
    text = paper_text(paper_by_slices(analysis, PaperOptions()))
    assert all(f"age: {name}" in text for name in NAMES)

"""Filters and slices on numbers that are censored or top-coded, and on Unix times."""

import json
from datetime import UTC, datetime

import pytest

from engine import analyse, load
from engine.dataset.dates import holds_dates
from engine.dataset.grouping import SliceSpec
from engine.dataset.subset import Filter, Subset
from engine.sections.slice_search.columns import search_column
from engine.sections.slices.slicing import slicing_of

AGES = ["30", "70", "90+", ">89", "≥ 65", "<18", "≤65", "60-69", "65–74", "unknown", "", "NA"]


def table(**columns):
    [rows] = set(map(len, columns.values()))
    labels, scores = [row % 2 for row in range(rows)], [row / rows for row in range(rows)]
    return {"label": labels, "score": scores, **columns}


@pytest.mark.parametrize(
    ("condition", "kept", "undecided"),
    [
        ("age>=65", ["70", "90+", ">89", "≥ 65", "65–74"], ["≤65", "60-69", "unknown"]),
        ("age>89", ["90+", ">89"], ["≥ 65", "unknown"]),
        ("age<18", ["<18"], ["≤65", "unknown"]),
        ("age<=69", ["30", "<18", "≤65", "60-69"], ["≥ 65", "65–74", "unknown"]),
    ],
)
def test_a_range_meets_a_filter_when_all_of_it_does(condition, kept, undecided, saved_as):
    columns = load(saved_as(table(age=AGES))).columns
    parsed, ages = Filter.parse(condition, columns), columns.cells("age")
    assert ages.filter(parsed.members(columns)).to_list() == kept
    assert ages.filter(parsed.undecided(columns)).to_list() == undecided


def test_rows_that_cannot_be_told_are_counted_in_the_report(saved_as, limen):
    path = saved_as(table(age=["96", "97", "90+", "90+", "40", "unknown"]))
    text = " ".join(limen("report", path, "--where", "age>=95").out.split())
    assert "3 rows are left out, as it cannot be told whether age ≥ 95: “90+”, “unknown”." in text
    assert (
        "left out" not in limen("report", path, "--where", "age>=65", "--where", "age!=unknown").out
    )


@pytest.mark.parametrize("top", [30, 90])
def test_slices_hold_the_top_coded_and_agree_with_their_filters(top, saved_as):
    dataset = load(saved_as(table(age=[*map(str, range(10, 90)), *[f"{top}+"] * 10])))
    groups = slicing_of(analyse(dataset), SliceSpec(("age",))).groups
    assert set(range(80, 90)) <= set(groups[-1].rows.tolist())
    assert groups[-1].name.startswith("≥")
    for group in groups:
        assert Subset(None, group.filters).rows(dataset).tolist() == group.rows.tolist()
    searched = search_column(dataset.columns, "age", None, None)
    for term, filters in zip(searched.binned.terms, searched.filters, strict=True):
        assert len(Subset(None, filters).rows(dataset)) == term[searched.binned.codes].sum()


@pytest.mark.parametrize("name", ["timestamp", "createdAt", "event_ts"])
@pytest.mark.parametrize("unit", [1, 1.0, 10**3, 10**6, 10**9])
def test_unix_times_are_dates(name, unit, saved_as, report):
    february = int(datetime(2026, 2, 1, tzinfo=UTC).timestamp())
    path = saved_as(table(**{name: [(february + step) * unit for step in (-9, -1, 0, 9, 99)]}))
    [model] = report(path, "--by", name, "--every", "month")["models"]
    assert [part["rows"] for part in model["slices"]] == [2, 3]
    assert report(path, "--where", f"{name}>=2026-02")["rows"] == 3
    assert report(path, "--where", f"{name}>={february * unit}")["rows"] == 3


def test_large_amounts_and_short_times_are_no_dates(saved_as):
    columns = load(saved_as(table(revenue=[1_770_000_000, 1_780_000_000], time=[3, 5]))).columns
    assert not holds_dates(columns, "revenue") and not holds_dates(columns, "time")


def test_a_filter_saved_before_ranges_were_read_keeps_its_rows(saved_as, report, limen, tmp_path):
    path, saved = saved_as(table(age=["70", "80", "90+", "40"])), tmp_path / "a.limen"
    report(path, "--where", "age>=65", "--save", saved)
    assert report(saved)["rows"] == 3
    document = json.loads(saved.read_text())
    del document["subset"]["filters"][0]["reads_ranges"]
    saved.write_text(json.dumps(document))
    assert report(saved)["rows"] == 2
    assert "1 row is left out" in limen("report", saved).out


def test_a_date_is_not_compared_with_plain_numbers(saved_as, refusal):
    assert "does not hold dates" in refusal(saved_as(table(x=[3, 5])), "--where", "x>=2026-01-03")

"""Slices by time, against the standard library's calendar."""

import json
from collections import Counter
from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from engine import analyse, load, summarise
from engine.base.errors import Problem
from engine.charts.axes import View
from engine.charts.shapes import Line
from engine.cli.commands import report
from engine.dataset.grouping import SliceSpec
from engine.sections.slices.slicing import slicing_of
from tests.engine.reporting import sliced

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
NAMES = {
    "day": date.isoformat,
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{(day.month - 1) // 3 + 1}",
    "year": lambda day: str(day.year),
}
WRITTEN = {
    "typed": lambda day: day,
    "with a time": lambda day: datetime(day.year, day.month, day.day, 23, 59),
    "with a zone": lambda day: f"{day}T23:30:00{'-08:00' if day.day % 2 else '+05:30'}",
    "day first": lambda day: f"{day.day}/{day.month}/{day.year} 10:15",
    "month first": lambda day: f"{day:%m/%d/%Y}",
    "in words": lambda day: f"{day.day} {MONTHS[day.month - 1]} {day.year}",
}


def timed(when):
    random = np.random.default_rng(0)
    label = np.arange(len(when)) % 2
    score = (0.3 + 0.4 * label + random.normal(0, 0.2, len(when))).clip(0, 1)
    return pl.DataFrame({"label": label, "score": score, "when": when})


def rows_by(table, every=None):
    [model] = summarise(load(table), "when", every=every)["models"]
    return {one["value"]: one["rows"] for one in model["slices"]}


def days_from(start, span, count=60):
    return [start + timedelta(int(step)) for step in np.linspace(0, span, count)]


@pytest.mark.parametrize("every", NAMES)
@pytest.mark.parametrize("year", [1969, 2020])
def test_each_period_holds_its_rows_and_its_filter_picks_them(every, year):
    days = days_from(date(year, 12, 20), 130, 40)
    dataset = load(timed(days))
    groups = slicing_of(analyse(dataset), SliceSpec(("when",), every)).groups
    names = list(map(NAMES[every], days))
    assert [group.name for group in groups] == sorted(set(names))
    for group in groups:
        rows = [row for row, name in enumerate(names) if name == group.name]
        assert group.rows.tolist() == rows
        for sign, kept in (("=", rows), (">=", range(rows[0], len(days)))):
            narrowed = analyse(dataset, where=[f"when{sign}{group.name}"])
            assert narrowed.evaluation.rows.tolist() == list(kept)


@pytest.mark.parametrize("way", WRITTEN)
def test_dates_go_by_month_however_they_are_written(way):
    days = days_from(date(2025, 11, 1), 300)
    assert rows_by(timed(list(map(WRITTEN[way], days)))) == Counter(map(NAMES["month"], days))


def test_a_typed_zone_keeps_its_own_midnight():
    late = pl.Series([datetime(2026, 1, 31, 23, 30, tzinfo=UTC)] * 4)
    assert rows_by(timed(late.dt.convert_time_zone("Europe/Madrid")), "month") == {"2026-02": 4}


def test_the_order_of_day_and_month_is_never_guessed():
    few = timed(["01/02/2026", "01/03/2026"] * 5)
    with pytest.raises(Problem, match="nothing tells whether 01/02/2026"):
        rows_by(few, "month")
    assert rows_by(few) == {"01/02/2026": 5, "01/03/2026": 5}
    assert "nothing tells" in summarise(load(few), "when")["notes"][-1]
    with pytest.raises(Problem, match="day first in 13/02/2026 and the month first in 02/13/2026"):
        rows_by(timed(["13/02/2026", "02/13/2026"] * 5), "day")


@pytest.mark.parametrize(
    ("when", "every", "said"),
    [
        (["north", "south"], "day", "does not hold dates"),
        (["2026-01", "2026-02"], "week", "holds months"),
        (["2026-01-01", "2026-01-02"], "hour", "is no period"),
        (days_from(date(2020, 1, 1), 1300, 1200), "day", "1,200 periods"),
    ],
)
def test_periods_that_cannot_be_made_are_refused(when, every, said):
    with pytest.raises(Problem, match=said):
        rows_by(timed(when * 2), every)


def test_rows_without_a_date_are_a_slice_and_an_empty_month_is_a_gap():
    when = [f"2026-{month:02}-15" for month in (1, 2, 4, 5) for _row in range(10)]
    analysis = analyse(load(timed([*when, None, "unknown", "2026-02-30"])))
    slicing = slicing_of(analysis, SliceSpec(("when",), "month"))
    undated = slicing.groups[-1]
    assert np.flatnonzero(undated.filters[0].members(analysis.dataset.columns)).tolist() == [
        40,
        41,
        42,
    ]
    assert undated.rows.tolist() == [40, 41, 42]
    section = sliced(analysis, slicing.column, every=slicing.every, plotted_metric="recall")
    chart = section.chart(section.slices())
    view = View(chart.x, chart.y, 500, 300)
    lines = [one for one in chart.unmarked(view) if isinstance(one, Line) and not one.is_dashed]
    assert [line.x.round().tolist() for line in lines] == [[50, 150], [350, 450]]
    assert chart.group_at(view, 250, 100) is None


def test_the_gate_holds_each_of_many_days_to_its_bound(tmp_path, capsys):
    days = [day for day in days_from(date(2026, 1, 1), 119, 120) for _row in range(2)]
    table = timed(days).with_columns(score=0.1 + 0.8 * pl.col("label"))
    table[61, "score"] = 0.2
    table.write_csv(path := tmp_path / "days.csv")
    words = [str(path), "--by", "when", "--every", "day", "--json", "--require-each", "recall>=0.9"]
    assert report(words) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["every"] == "day"
    assert printed.err.count("does not meet") == 1 and "2026-01-31" in printed.err

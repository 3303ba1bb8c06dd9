import csv
import math
import re
from datetime import UTC, date, datetime
from decimal import Decimal
from html.parser import HTMLParser
from xml.etree import ElementTree

import openpyxl
import polars as pl
import pytest

from engine import Problem, analyse, load
from engine.analysis.results import Results
from engine.sections.exports import all_thresholds, write_table
from engine.sections.threshold.section import ThresholdSection
from tests.oracle import DATA, MARKUP, recount, tied_scores
from tests.shipping import rows_in

OUR_TAGS = set(
    "html head meta title style body h1 h2 p div table caption tr th td small ul li footer "
    "section figure label select option input button script b "
    "svg rect g path polyline polygon circle text image".split()
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def html_of(limen, path, *options):
    out = path.with_name("report.html")
    assert limen("report", path, *options, "--html", out).status == 0
    return out.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", MARKUP)
def test_the_html_report_is_whole_offline_and_keeps_text_as_text(name, limen, saved_as):
    labels, scores = tied_scores(2, 200)
    columns = {
        "label": [name if one else "other" for one in labels],
        f"{name} a": scores,
        f"{name} b": scores[::-1],
        f"{name} site": [name, "north"] * 100,
    }
    html = html_of(
        limen, saved_as(columns), "--positive", name, "--by", f"{name} site", "--choose", "f1",
        "--score", f"{name} a", "--score", f"{name} b",
    )  # fmt: skip
    page = Page(html)
    assert page.tags <= OUR_TAGS and not page.attributes & {"src", "href"}
    assert html.count("<b>") == html.count("<script>") == 1
    for part in (f"Predict {name} when {name} a ≥", f"Actual {name}", f"Slices by {name} site"):
        assert part in page.text
    assert all(part in page.text for part in ("95% interval", "McNemar", "on new data", "Methods"))
    plots = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", html, re.S)]
    assert len(plots) == 16  # each model's four, two again for a phone and a forest; two of both
    assert f"predicted {name}" in "".join(plots[0].itertext())


def test_the_html_report_of_many_classes(limen, saved_as):
    page = Page(html_of(limen, saved_as({"actual": MARKUP * 2, "predicted": sorted(MARKUP * 2)})))
    assert page.tags <= OUR_TAGS
    assert all(page.text.count(name) >= 4 for name in MARKUP)


def test_a_files_text_cannot_steer_the_terminal(limen, saved_as):
    path = saved_as({"actual": ["a\x1b[2J", "b", "c"], "predicted": ["b", "b", "c"]})
    assert "\x1b" not in limen("report", path).out


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "+A1", "@SUM(A1)", "-2+3", "-0.5", "<=50K"]
    write_table(pl.DataFrame({"=head": texts, "number": [-1.5] * 6}), tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row[0] for row in rows] == ["'=head", "'=1+1", "'+A1", "'@SUM(A1)", "'-2+3", *texts[4:]]
    assert rows[1][1] == "-1.5"


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".csv.gz", ".parquet", ".jsonl", ".xlsx"])
def test_exported_predictions_open_again_as_they_were(ending, saved_as, report, tmp_path):
    path = saved_as({"actual": [*MARKUP, "año"] * 2, "predicted": sorted([*MARKUP, "año"] * 2)})
    write_table(load(path).columns.frame, tmp_path / f"out{ending}")
    assert report(tmp_path / f"out{ending}") == report(path)


def test_a_workbook_makes_nothing_of_text(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", "1e3", "<r><t>a</t></r>", " a ", "#N/A"]
    frame = pl.DataFrame({"=head": texts, "=HEAD": pl.Series(texts, dtype=pl.Categorical)})
    write_table(frame, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values) == [tuple(frame.columns), *frame.rows()]
    assert {(cell.data_type, cell.hyperlink) for row in sheet for cell in row} == {("s", None)}


def test_a_workbook_has_as_text_what_excel_would_lose(tmp_path):
    columns = {
        "id": [2**53 + 1, 5],
        "n": [999_999_999_999_999, None],
        "score": [0.1 + 0.2, -math.inf],
        "money": [Decimal("1.50"), None],
        "exact": [Decimal("0.1234567890123456789"), None],
        "born": [date(1900, 1, 1), None],
        "at": [datetime(2026, 1, 1, tzinfo=UTC), None],
        "list": [[1, 2], None],
    }
    write_table(pl.DataFrame(columns), tmp_path / "out.xlsx")
    first, second = rows_in(tmp_path / "out.xlsx")
    assert first[:4] == ("9007199254740993", 999_999_999_999_999, 0.30000000000000004, 1.5)
    assert first[4:] == (
        "0.1234567890123456789",
        "1900-01-01",
        "2026-01-01 00:00:00.000000+00:00",
        "[1, 2]",
    )
    assert second[:3] == ("5", None, "-inf")


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (lambda: pl.DataFrame({"a": range(1_048_576)}), "1,048,576 rows"),
        (lambda: pl.DataFrame({str(name): [] for name in range(16_385)}), "16,384 columns"),
        (lambda: pl.DataFrame({"note": ["a", "x" * 32_768]}), "“note” has a cell longer"),
        (lambda: pl.DataFrame({"note": ["😀" * 16_384]}), "32,767 characters"),
    ],
)
def test_what_excel_cannot_hold_is_refused(frame, cause, tmp_path):
    with pytest.raises(Problem, match=cause):
        write_table(frame(), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_json_lines_keep_lists_and_objects(tmp_path):
    columns = {"p": [[0.25, 0.75]], "who": [{"a": 1}], "raw": [b"a"], "id": [2**62], "x": ["=1"]}
    write_table(pl.DataFrame(columns), tmp_path / "out.jsonl")
    assert rows_in(tmp_path / "out.jsonl") == [([0.25, 0.75], {"a": 1}, "b'a'", 2**62, "=1")]


def test_the_table_of_all_thresholds_equals_a_recount(saved_as):
    labels, scores = tied_scores(0)
    table = all_thresholds(analyse(load(saved_as({"label": labels, "score": scores}))))
    assert sorted(table["threshold"]) == sorted(set(scores))
    for row in table.iter_rows(named=True):
        assert row.items() >= recount(labels, scores, row["threshold"]).items()


def test_the_metrics_copy_as_a_table():
    analysis = analyse(load(DATA / "twenty.csv", scores=("a",)))
    [table] = ThresholdSection(analysis, Results()).clipboard_tables()
    lines = table.for_clipboard().splitlines()
    assert "Recall (sensitivity, TPR)\t75.0%\t40.9–92.9%" in lines

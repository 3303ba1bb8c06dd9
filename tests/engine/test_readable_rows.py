from datetime import date

import numpy as np
import polars as pl
import pytest

from engine import analyse, load
from engine.sections.rows.cells import shown_cells, style_of
from engine.sections.rows.detail import describe_label, describe_row
from engine.sections.rows.listing import Sort
from engine.sections.rows.search import search
from engine.sections.rows.selections import ClassPair, InCell, InRange, WhoIsRight, list_rows

TABLE = pl.DataFrame(
    {
        "id": list("abcde"),
        "label": [1, 0, 1, 0, 0],
        "score": [0.912345678, 0.81, 0.4999996, 0.6, 0.2],
        "note": ["ÁRBOL viejo", "a.c (x)", "abc", None, "x" * 3000 + " needle"],
        "amount": [12345, 7, 7, 7, 7],
        "tags": [["red"], [], ["blue", "red"], None, ["green"]],
        "day": [date(2026, 1, day) for day in range(1, 6)],
    }
)


def listed(analysis, text, selection=None, sort=None):
    return list_rows(analysis, selection, sort, search(analysis.sample, text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("árbol", "a"),
        ("A.C", "b"),
        ("(x", "b"),
        (".*", ""),
        ("NEEDLE", "e"),
        ("red", "ac"),
        ("2026-01-04", "d"),
        ("234", "a"),
        ("0,81", "b"),
        ("9996", ""),
    ],
)
def test_search_is_literal_and_blind_to_case_and_to_hidden_decimals(text, expected):
    assert "".join(sorted(listed(analyse(load(TABLE)), text).frame()["id"])) == expected


@pytest.mark.parametrize("is_lower", [False, True])
@pytest.mark.parametrize(
    "selection", [None, InCell("fp"), InRange(0.2, 0.7), WhoIsRight(0, 1, True, False)]
)
def test_a_search_keeps_the_order_and_the_line(selection, is_lower):
    random = np.random.default_rng(0)
    sites, scores = random.choice(["North", "south"], 300), random.random((2, 300))
    table = {"label": np.arange(300) % 2, "score_a": scores[0], "score_b": scores[1]}
    analysis = analyse(load(table | {"site": sites}), lower_is_positive=is_lower)
    whole, found = list_rows(analysis, selection), listed(analysis, "nOr", selection)
    assert found.indices().tolist() == [row for row in whole.indices() if sites[row] == "North"]
    assert f"“nOr” in {len(found)} of {len(whole)} rows" in found.caption
    if selection is None:
        assert found.line == (sites[whole.indices(0, whole.line)] == "North").sum()


def test_a_caption_tells_the_order_in_force():
    analysis, cell = analyse(load(TABLE)), InCell("fp")
    assert list_rows(analysis, cell).caption == "False positives · 2 rows · most confident first"
    by_id = list_rows(analysis, cell, Sort("id", descending=True))
    assert by_id.caption == "False positives · 2 rows · by id, descending"
    assert list_rows(analysis, cell, Sort("gone")).caption.endswith("most confident first")
    assert len(listed(analysis, "nowhere", cell, Sort("tags"))) == 0


@pytest.mark.parametrize("is_lower", [False, True])
@pytest.mark.parametrize("size", [1e-9, 1, 1e5])
def test_a_rounded_score_is_on_its_own_side_of_the_threshold(size, is_lower):
    random = np.random.default_rng(0)
    scores = size * np.append(random.random(50), 0.5 + random.normal(0, 1e-7, 10))
    threshold = scores[-1]
    dataset = load({"label": np.arange(60) % 2, "score": scores})
    listing = list_rows(analyse(dataset, threshold=threshold, lower_is_positive=is_lower), None)
    style, sign = style_of(listing, "score"), -1 if is_lower else 1
    rows = listing.rows(0, 60)
    for row, cell in zip(rows, shown_cells(listing, "score", style, rows), strict=True):
        for text in (cell, row.outcome):
            is_flagged = sign * float(text.replace(",", "")) >= sign * threshold
            assert is_flagged == (row.cell in ("tp", "fp"))
    far = shown_cells(listing, "score", style, rows[-3:])
    assert all(len(text.partition("e")[0]) <= 5 for text in far)
    assert listing.frame()["score"].to_list() == sorted(scores)


def texts_of(sheet):
    return [[entry.text for entry in row] for row in sheet.rows]


def test_a_row_in_full_has_its_whole_text_and_every_model():
    table = TABLE.with_columns(other_score=pl.Series([0.1, 0.2, 0.3, 0.4, None]))
    listing = list_rows(analyse(load(table)), None)
    detail = describe_row(listing, 0)
    assert describe_label(listing, 0) == "Actual 0"
    assert detail.texts == {"note": "x" * 3000 + " needle"}
    assert texts_of(detail.calls) == [
        ["score", "0.2", "0.5", "0 · TN"], ["other_score", "—", "—", "Not scored"]
    ]  # fmt: skip
    assert {*dict(texts_of(detail.cells)), *detail.texts} == set(table.columns)
    assert texts_of(describe_row(listing, 1).calls)[0][1] == "0.4999996"


def test_a_row_of_many_classes_has_the_top_ones_and_its_own():
    shares = np.array([[0.05, 0.1, 0.4, 0.25, 0.2], *np.eye(5)])
    table = {"label": [0, *range(5)]} | {f"p{at}": own for at, own in enumerate(shares.T)}
    listing = list_rows(analyse(load(table)), ClassPair(0, 2))
    assert listing.title == "Actual 0, predicted 2"
    assert [row[1:] for row in texts_of(describe_row(listing, 0).calls)] == [
        ["2", "0.4", "Predicted ✗"], ["3", "0.25", ""], ["4", "0.2", ""], ["0", "0.05", "Actual"]
    ]  # fmt: skip

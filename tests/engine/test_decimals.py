"""One column has one number of decimals, and nothing passes for 0% or 100%."""

import math

import pytest

from engine.base import display, translation
from engine.sections.table import Cell, ResultTable, number_cell


def column(*cells):
    table = ResultTable("", ["name", "value"], [[Cell("a"), cell] for cell in cells])
    return [row[1].text for row in table.rows]


@pytest.mark.parametrize(
    ("shares", "texts"),
    [
        ((0.9991, 0.9874), ["99.91%", "98.74%"]),
        ((0.9996, 0.5, 1, math.nan), ["99.96%", "50.00%", "100.00%", "—"]),
        ((0.995, 0.875), ["99.5%", "87.5%"]),
        ((0.00002, 0.25), ["0.002%", "25.000%"]),
        ((0.0012, 0.0034), ["0.12%", "0.34%"]),
    ],
)
def test_percentages_share_their_decimals(shares, texts):
    assert column(*(number_cell(share, display.percent) for share in shares)) == texts


def test_an_estimate_stays_inside_its_interval():
    narrow = number_cell(0.9986, display.percent, (0.9984, 0.9988))
    assert column(narrow, number_cell(0.5, display.percent)) == ["99.86%", "50.00%"]


def test_areas_are_aligned_apart_from_percentages_and_counts():
    translation.use_language("es")
    areas = (number_cell(area, display.decimal) for area in (0.99996, 0.96))
    others = number_cell(0.5, display.percent), number_cell(12, display.count)
    assert column(*areas, *others) == ["0,99996", "0,96000", "50,0%", "12"]

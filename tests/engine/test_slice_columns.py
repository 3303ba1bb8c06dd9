"""Untidy values in the column that is sliced by."""

import polars as pl
import pytest

from engine import load
from engine.base.errors import Problem
from engine.dataset.grouping import Grouping


def test_full_width_letters_are_one_value_with_plain_ones_but_powers_are_not():
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "North")
    groups = Grouping.of(pl.Series("site", ["north", wide, "north", "10²", "102"]), 99)
    assert set(groups.names) == {"north", "10²", "102"}
    assert groups.codes[0] == groups.codes[1]


def test_a_column_that_differs_among_stacked_models_is_refused_with_that_reason(saved_as):
    rows = [
        f"{case},{model},{'south' if (case, model) == (0, 'b') else 'north'},{case % 2},.{case}1"
        for model in "ab"
        for case in range(10)
    ]
    dataset = load(saved_as("\n".join(["id,model,site,label,score", *rows])))
    with pytest.raises(Problem, match="“site” has different values for the models of one case"):
        dataset.columns.find("site")

"""Untidy values in the column that is sliced by."""

import numpy as np
import polars as pl
import pytest

from engine import analyse, load, summarise
from engine.base.errors import Problem
from engine.dataset.grouping import Grouping
from tests.engine.reporting import searched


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


def failing_where(is_weak, **columns):
    random = np.random.default_rng(0)
    label = random.integers(0, 2, len(is_weak))
    is_wrong = random.random(len(is_weak)) < np.where(is_weak, 0.4, 0.05)
    return load(pl.DataFrame({"label": label, "score": 0.1 + 0.8 * (label ^ is_wrong), **columns}))


@pytest.mark.parametrize(
    ("name", "count", "operators"),
    [("digit", 10, "="), ("hospital", 30, "="), ("stage", 10, "<"), ("ldl", 30, "<")],
)
def test_only_quantities_are_cut_into_ranges(name, count, operators):
    random = np.random.default_rng(1)
    values = (
        random.triangular(-3, 15, 33, 6000).clip(0, 29)
        if name == "ldl"
        else random.integers(0, count, 6000)
    ).astype(int)
    dataset = failing_where(values < 3, **{name: values})
    findings = searched(analyse(dataset)).findings
    assert {rule.operator for finding in findings for rule in finding.filters} == {operators}
    assert set(values[np.concatenate([finding.group.rows for finding in findings])]) >= {0, 1, 2}
    assert len(summarise(dataset, name)["models"][0]["slices"]) == (5 if name == "ldl" else count)

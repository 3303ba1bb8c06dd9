"""A test with no scores: prevalence, costs and a third outcome."""

import polars as pl
import pytest

from engine import analyse, load, summarise
from tests.gui.driver import cells_of

RESULTS = {
    ("yes", "positive"): 18, ("yes", "negative"): 2, ("yes", "indeterminate"): 5,
    ("no", "positive"): 8, ("no", "negative"): 72, ("no", "indeterminate"): 4,
}  # fmt: skip
COLUMNS = {"label": "disease", "predictions": ("result",)}


@pytest.fixture
def study(tmp_path):
    rows = [pair for pair, count in RESULTS.items() for _ in range(count)]
    pl.DataFrame(rows, ["disease", "result"], orient="row").write_csv(path := tmp_path / "t.csv")
    return path


@pytest.mark.parametrize(
    ("said", "cells", "left_out"),
    [({"positive": "yes"}, [18, 7, 8, 76], 0), ({"abstentions": "skip"}, [18, 2, 8, 72], 9)],
)
def test_a_third_outcome_is_negative_or_left_out(study, said, cells, left_out):
    found = summarise(analyse(load(study, **COLUMNS, **said)))
    assert [found["models"][0][cell] for cell in ("tp", "fn", "fp", "tn")] == cells
    assert found["skipped_rows"] == left_out
    assert ("third outcome" in " ".join(found["notes"])) == (not left_out)


def test_a_yes_no_test_takes_a_prevalence_and_costs(app, study):
    app.open(study, **COLUMNS, abstentions="skip")
    app.command("Decide")
    table = app.pane("By prevalence").table
    rare = next(at for at, row in enumerate(cells_of(table)) if row["Prevalence"] == "1%")
    assert cells_of(table)[rare]["Precision"].startswith(f"{0.009 / (0.009 + 0.099):.1%}")
    app.click_row(table, rare)
    app.type(app.pane("Conditions of use").conditions.cost_fn.edit, "20")
    assert "at a cost of 119." in app.pane("What to expect").cases.text()  # 99 + 20 × 1


def test_a_yes_no_test_can_stand_beside_one_marker(report, tmp_path):
    columns = {"y": [1, 1, 0, 0], "marker": [9.5, 3.1, 4.2, 1.4], "rapid": [1, 1, 1, 0]}
    pl.DataFrame(columns).write_csv(path := tmp_path / "both.csv")
    found = report(path, "--score", "marker", "--prediction", "rapid", "--separate-prediction")
    assert [(one["name"], one["tp"]) for one in found["models"]] == [("marker", 1), ("rapid", 2)]

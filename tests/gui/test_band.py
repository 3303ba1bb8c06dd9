"""Two thresholds, set and moved as a person does."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt

from tests.gui.driver import cells_of

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.random(300) < 0.3
SCORES = (RANDOM.normal(0.38, 0.16, 300) + 0.25 * LABELS).clip(0, 1).round(2)


@pytest.fixture
def banded(app, tmp_path):
    pl.DataFrame({"label": LABELS.astype(int), "score": SCORES}).write_csv(tmp_path / "risk.csv")
    app.open(tmp_path / "risk.csv")
    app.command("Decide")
    pane = app.pane("Rule")
    app.click(pane.switch)
    assert app.analysis.band.review.total
    app.type(app.window.toolbar.threshold, "0.7")
    app.type(pane.rule_out, "0.3")
    return app


def ends(app):
    return app.analysis.band.rule_out, app.analysis.band.rule_in


def drag(app, *scores):
    plot = app.pane("Scores").plot
    app.drag(plot, *((float(plot.view.x(score)), 60) for score in scores))


def test_each_line_drags_and_steps_and_neither_passes_the_other(banded):
    drag(banded, 0.3, 0.25, 0.2)
    drag(banded, 0.7, 0.65, 0.6)
    assert ends(banded) == pytest.approx((0.2, 0.6), abs=0.011)
    strict = ends(banded)[1]
    drag(banded, 0.2, 0.5, 0.9)
    assert ends(banded) == (strict, strict) and "cannot cross" in banded.window.status.hint.text
    drag(banded, strict, 0.5, 0.4)  # of two lines that lie together, the one that can go that way
    assert ends(banded) == pytest.approx((0.4, strict), abs=0.011)
    lenient = ends(banded)[0]
    banded.press(Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert ends(banded) == (lenient, lenient)
    banded.press(Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert banded.analysis.band.review.total == (SCORES[lenient > SCORES].max() == SCORES).sum()
    for _ in range(3):
        banded.command("Undo")
    assert ends(banded) == (strict, strict)


def test_the_headline_tells_of_all_three_zones(banded):
    assert banded.answer.endswith("≥ 0.7. Clear a case when score < 0.3. Review those in between.")


def test_a_click_moves_neither_and_a_typed_crossing_is_refused(banded):
    drag(banded, 0.45)
    for field, text in (
        (banded.window.toolbar.threshold, "0.2"),
        (banded.pane("Rule").rule_out, "0.8"),
    ):
        banded.type(field, text)
        assert ends(banded) == (0.3, 0.7) and "cannot be stricter" in banded.notices
        assert field.text() != text


def test_each_takes_a_rule_and_the_table_counts_the_misses(banded):
    pane = banded.pane("Rule")
    banded.pick(pane.form.objective, "Precision at least")
    banded.pick(pane.rule_out_form.objective, "Recall at least")
    banded.click(pane.rule_out_form.guarantee)
    lenient, strict = ends(banded)
    said = banded.pane("What to expect").details.text()
    assert "Chosen for recall at least 90%, with 95% confidence" in said
    assert LABELS[strict <= SCORES].mean() >= 0.9
    missed = (SCORES[LABELS] < lenient).mean()
    shares = cells_of(banded.pane("Clear, review, flag").table)[2]
    assert missed < 0.1 and shares["Cleared"] == f"{missed:.1%}"
    drag(banded, lenient, lenient - 0.1)
    assert pane.rule_out_form.objective.value is None and "Undo" in banded.window.status.hint.text
    assert banded.analysis.settings.policy.rule


def test_every_cell_of_the_matrix_clicks_through_to_its_rows(banded):
    banded.command("Overview")
    zones = {"cleared": SCORES < 0.3, "review": (SCORES >= 0.3) & (SCORES < 0.7)}
    members = {"tp": LABELS & (SCORES >= 0.7), "fp": ~LABELS & (SCORES >= 0.7)}
    for zone, inside in zones.items():
        members |= {f"{zone}_positives": inside & LABELS, f"{zone}_negatives": inside & ~LABELS}
    matrix = banded.pane("Confusion matrix")
    assert matrix.cells.keys() == members.keys()
    for key, rows in members.items():
        banded.click(matrix.cells[key])
        assert matrix.cells[key].value == str(rows.sum())
        assert sorted(banded.pane("Rows").listing.indices()) == np.flatnonzero(rows).tolist()
    banded.command("Decide")
    banded.click(banded.pane("Rule").switch)
    banded.command("Overview")
    assert banded.store.state.selection is None
    assert matrix.cells["fn"].value == str((LABELS & (SCORES < 0.7)).sum())

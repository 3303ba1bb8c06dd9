"""Row costs and bounds on the Decide page."""

import re

import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from engine.analysis.one_vs_rest import OneVsRest
from engine.dataset import dataset
from tests.engine.test_review_cost import row_losses
from tests.engine.test_row_costs import by_hand, payments
from tests.gui.truths import assert_shows

ROWS = payments(1, 120) | {"fee": np.full(120, 15)}


def lowest(most_flagged=1.0):
    flags = (ROWS["score"] >= cut for cut in (*ROWS["score"], np.inf))
    return min(by_hand(ROWS, flagged) for flagged in flags if flagged.mean() <= most_flagged)


@pytest.fixture
def shop(app, saved_as):
    gaps = [None, *ROWS["amount"][1:].tolist()]
    app.open(saved_as({key: own.tolist() for key, own in ROWS.items()} | {"[gaps]": gaps}))
    app.command("Decide")
    conditions = app.pane("Rule").conditions
    app.pick(conditions.cost_fn, "amount")
    app.type(conditions.cost_fp.edit, "15")
    return app


def add_bound(app, form, title):
    app.choose(form.add, [next(one for one in form.add.menu().actions() if one.text() == title)])


def test_a_band_says_what_a_review_could_save(shop):
    shop.click(shop.pane("Rule").switch)
    band = shop.analysis.band
    in_review = (ROWS["label"] == 1) & (band.low <= ROWS["score"]) & (band.high > ROWS["score"])
    said = shop.pane("Clear, review, flag").sentences.text()
    saved = ROWS["amount"][in_review].sum()
    assert saved > 0
    assert_shows(re.search(r"take (\S+) off", said)[1], saved)


def test_with_a_cost_for_review_the_total_moves_with_the_band(shop):
    rule = shop.pane("Rule")
    assert not rule.conditions.cost_review.isVisible()
    shop.click(rule.switch)
    shop.type(rule.conditions.cost_review, "3")
    for low in (-0.5, -1):
        shop.type(rule.rule_out, str(low))
        total = row_losses(ROWS, low, shop.analysis.threshold, 3).sum()
        assert_shows(re.search(r"is (\S+),", shop.pane("What to expect").total.text())[1], total)
    shop.type(rule.conditions.cost_review, "-3")
    assert rule.refused.text == "not in force" and shop.analysis.conditions.cost_review == 3
    shop.type(rule.conditions.cost_review, "")
    assert shop.analysis.conditions.cost_review is None


def test_a_bound_is_added_to_an_aim_undone_and_removed(shop):
    pane, total = shop.pane("Rule"), shop.pane("What to expect").total
    form = pane.form
    shop.pick(form.objective, "Lowest cost")
    height = pane.height()
    assert total.text().startswith(f"Total cost is {lowest():,.0f}"[:16])
    assert shop.analysis.figure("cost") * 120 == pytest.approx(lowest())
    add_bound(shop, form, "Share flagged at most")
    assert pane.refused.text == "not in force"
    shop.type(form.further[0].bound, "20")
    assert shop.analysis.figure("cost") * 120 == pytest.approx(lowest(0.2)) != lowest()
    assert not pane.refused.text and pane.height() > height
    shop.command("Undo")
    assert not form.further
    shop.command("Redo")
    assert form.further[0].bound.text() == "20"
    shop.click(form.further[0].remove)
    assert str(shop.analysis.settings.policy.rule) == "cost" and pane.height() == height


def test_bounds_in_conflict_stay_in_the_form_to_be_mended(shop):
    pane = shop.pane("Rule")
    add_bound(shop, pane.form, "Recall at least")
    add_bound(shop, pane.form, "Precision at least")
    shop.type(pane.form.further[0].bound, "99")
    assert "Precision can reach" in shop.notices and pane.refused.text
    shop.type(pane.form.further[0].bound, "30")
    assert str(shop.analysis.settings.policy.rule) == "precision>=0.3, recall>=0.9"
    assert pane.form.objective.value == "recall" and not shop.notices


def test_only_amounts_are_offered_and_a_column_with_gaps_is_refused(shop):
    field = shop.pane("Rule").conditions.cost_fp
    assert [field.itemText(at) for at in range(field.count())] == ["15", "amount", "fee", "[gaps]"]
    shop.pick(field, "[gaps]")
    assert "blank in 1 row" in shop.notices
    assert shop.analysis.conditions.cost_fp == 15 and field.currentText() == "15"
    shop.pick(shop.pane("Rule").conditions.cost_fn, "1")
    assert shop.analysis.conditions.cost_fn == 1


def test_a_drag_follows_the_total_and_touches_no_row(shop, monkeypatch):
    monkeypatch.setattr(dataset, "_SMALL", 0)  # so that the minimum is found in the background
    shop.type(shop.pane("Rule").conditions.cost_fp.edit, "fee")
    plot = shop.pane("Cost").plot
    assert plot.chart.lowest == pytest.approx(lowest())
    monkeypatch.setattr(OneVsRest, "_indices_of", None)
    shop.drag(plot, (300, 50), (500, 50))
    total = by_hand(ROWS, ROWS["score"] >= shop.analysis.threshold)
    assert_shows(re.search(r"is (\S+),", shop.pane("What to expect").total.text())[1], total)


def test_ranking_by_saving_adds_a_model_that_outlives_a_reload_and_is_undone(shop):
    box = shop.pane("Rule").saving
    shop.click(box)
    assert "recalibrate the scores first" in shop.notices and not box.isChecked()
    shop.store.edit(lambda settings: settings.with_recalibration("platt"))
    shop.click(box)
    assert (shop.analysis.name, shop.analysis.threshold, box.isChecked()) == ("saving", 0, True)
    risk = shop.analysis.of_model(1).calibrator.probabilities(ROWS["score"])
    saving = risk * ROWS["amount"] - (1 - risk) * 15
    assert shop.analysis.figure("cost") * 120 == pytest.approx(by_hand(ROWS, saving >= 0))
    shop.command("Undo")
    assert shop.analysis.model_count == 1 and not box.isChecked()
    shop.command("Redo")
    shop.command("Reload")
    assert shop.analysis.evaluation.model_names == ["saving", "score"]
    shop.command("Decide")
    shop.type(shop.pane("Rule").conditions.cost_fp.edit, "20")
    assert box.isChecked() and shop.analysis.sample.model.saving.cost_fp == 20
    shop.click(box)
    assert shop.analysis.evaluation.model_names == ["score"]


def test_a_saving_follows_its_models_calibrator_which_it_cannot_lose(shop):
    def recalibrate(method):
        shop.store.edit(lambda settings: settings.with_recalibration(method))
        shop.settle()
        return shop.analysis.dataset.models[0].saving

    recalibrate("platt")
    shop.click(shop.pane("Rule").saving)
    shop.store.show_model(1)
    platt = shop.analysis.calibrator
    assert recalibrate("isotonic").calibrator == shop.analysis.calibrator != platt
    assert recalibrate(None).calibrator.knots and "Stop ranking" in shop.notices
    shop.command("Undo")
    assert shop.analysis.dataset.models[0].saving.calibrator == platt


def test_calibration_leads_from_a_saving_to_its_model_and_the_box_leads_back(shop):
    shop.store.edit(lambda settings: settings.with_recalibration("platt"))
    shop.click(shop.pane("Rule").saving)
    shop.calibrate()
    buttons = shop.window.findChildren(QPushButton)
    shop.click(next(button for button in buttons if button.text() == "Show that model"))
    shop.pick(shop.pane("Recalibrate").method, "Isotonic regression")
    shop.decide()
    box = shop.pane("Rule").saving
    assert shop.answer.startswith("Predict 1 when score") and not box.isChecked()
    shop.click(box)
    assert shop.answer.startswith("Predict 1 when saving") and box.isChecked()
    assert shop.analysis.sample.model.saving.calibrator.knots


def test_the_saving_that_ships_has_the_calibrator_of_the_edited_rows(shop):
    shop.store.edit(lambda settings: settings.with_recalibration("platt"))
    shop.click(shop.pane("Rule").saving)
    before, path = shop.analysis.of_model(1).calibrator, shop.store.study.main.table.path
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-10]))
    shop.command("Reload")
    shipped = shop.store.study.source_of(0).saving.calibrator
    assert shipped == shop.analysis.of_model(1).calibrator != before


def test_a_saving_keeps_its_band_and_its_rule_when_a_cost_changes(shop):
    rule = shop.pane("Rule")
    shop.store.edit(lambda settings: settings.with_recalibration("platt"))
    shop.click(rule.saving)
    shop.pick(rule.form.objective, "Share flagged at most")
    shop.click(rule.switch)
    shop.type(rule.rule_out, "-5")
    for field, cost in ((rule.conditions.cost_review, "3"), (rule.conditions.cost_fp.edit, "20")):
        shop.type(field, cost)
        assert shop.analysis.name == "saving" and shop.analysis.band.low == -5
        assert str(shop.analysis.policy.rule) == "flagged<=10%"
    assert shop.analysis.sample.model.saving.cost_fp == 20

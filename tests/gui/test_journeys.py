"""Whole tasks, from opening a file to the result, with clicks and keys alone."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from tests.engine.test_labels import columns_of, drawn
from tests.gui.driver import cells_of


def show_page(app, title):
    tabs = app.window.tabs
    [at] = (at for at in range(tabs.count()) if tabs.tabText(at) == title)
    app.click(tabs, tabs.tabRect(at).center())


def open_file(app, answer, frame, path):
    frame.write_csv(answer(path))
    app.command("Open…")


def payments(rows=1500):
    """The model is blind to fraud by phone."""
    dice = np.random.default_rng(0)
    is_fraud, channel = dice.random(rows) < 0.2, dice.choice(["app", "phone", "web"], rows)
    margin = dice.normal(size=rows) + 4 * (is_fraud & (channel != "phone")) - 2
    days = np.sort(dice.integers(0, 360, rows))
    return pl.DataFrame(
        {
            "customer_id": [f"C{one}" for one in dice.integers(0, 600, rows)],
            "day": [date(2025, 1, 1) + timedelta(int(one)) for one in days],
            "amount": dice.lognormal(4, 1, rows).round(2),
            "channel": channel,
            "split": np.where(days < 30, "train", np.where(days < 120, "valid", "test")),
            "is_fraud": is_fraud.astype(int),
            "fraud_score": (1 / (1 + np.exp(-margin))).round(4),
        }
    )


def cost_at(rows, cut):
    is_flagged, is_fraud = rows["fraud_score"] >= cut, rows["is_fraud"] == 1
    return 15 * (is_flagged & ~is_fraud).sum() + rows["amount"].filter(is_fraud & ~is_flagged).sum()


def test_a_fraud_model_goes_from_its_file_to_an_applied_decision(
    app, answer, tmp_path, monkeypatch
):
    frame = payments()
    valid, test = (frame.filter(split=name) for name in ("valid", "test"))
    open_file(app, answer, frame, tmp_path / "payments.csv")
    chips = app.window.chips
    assert "clusters" in app.window.toolbar.summary.text and "test" in chips.split.text()

    show_page(app, "Slices")
    found = app.pane("Where it fails")
    assert cells_of(found.table)[0]["Slice"] == "channel = phone"
    app.click_row(found.table, 0)
    show_page(app, "Overview")
    app.click(app.pane("Confusion matrix").cells["fn"])
    missed = test.filter(pl.col("fraud_score") < 0.5, channel="phone", is_fraud=1)
    assert len(app.pane("Rows").listing) == missed.height
    app.click(*chips.filters.values())

    show_page(app, "Slices")
    slices = app.pane("Slices by")
    app.pick(slices.by, "day")
    app.pick(slices.every, "By month")
    assert slices.plot.isVisible()
    app.pick(slices.view, "Metrics")
    months = test.group_by(pl.col("day").dt.strftime("%Y-%m"), maintain_order=True).len()
    shown = [(row["day"], int(row["Size"])) for row in cells_of(slices.table)[1:]]
    assert shown == months.rows()

    show_page(app, "Decide")
    conditions = app.pane("Rule").conditions
    app.pick(conditions.cost_fn, "amount")
    app.type(conditions.cost_fp.edit, "15")
    app.pick(app.pane("Rule").form.objective, "Lowest cost")
    cut = float(app.window.toolbar.threshold.text())
    lowest = min(cost_at(valid, one) for one in valid["fraud_score"])
    assert cost_at(valid, cut) == pytest.approx(lowest)
    assert f"{cost_at(test, cut):,.0f}" in app.pane("What to expect").total.text()

    today = frame.drop("is_fraud", "split").head(200)
    today.write_csv(answer(tmp_path / "today.csv"))
    decided = tmp_path / "decided.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(decided), ""))
    app.use("Ship", "The decision", "Apply to new rows…")
    assert pl.read_csv(decided)["decision"].to_list() == (today["fraud_score"] >= cut).to_list()


def test_three_cross_validated_models_are_compared_from_one_long_file(app, answer, tmp_path):
    dice = np.random.default_rng(0)
    truth, folds = (dice.random(400) < 0.3).astype(int), np.arange(400) % 5 + 1
    skills = {"logistic": 0.5, "forest": 1.2, "boosted": 2.5}
    scores = {name: dice.normal(size=400) + skill * truth for name, skill in skills.items()}
    cases = {"id": np.arange(400), "fold": folds, "y_true": truth}
    long = pl.concat(pl.DataFrame(cases | {"model": m, "score": s}) for m, s in scores.items())
    open_file(app, answer, long, tmp_path / "long.csv")

    show_page(app, "Compare")
    assert all(app.pane(title).plot.width() >= 300 for title in ("Precision-recall", "ROC"))
    models = app.pane("Models")
    areas = {row["Model"]: row["ROC AUC"] for row in cells_of(models.table)}
    assert areas == {name: f"{roc_auc_score(truth, own):.3f}" for name, own in scores.items()}
    for row in cells_of(app.pane("By fold").table):
        own = scores[row["Model"]]
        each = [roc_auc_score(truth[folds == k], own[folds == k]) for k in range(1, 6)]
        assert (row["Mean"], row["SD"]) == (f"{np.mean(each):.3f}", f"{np.std(each, ddof=1):.3f}")

    app.decide()
    app.pick(app.pane("Rule").form.objective, "Recall at least")
    app.type(app.pane("Rule").form.bound, "80")
    app.click(app.pane("Rule").for_all)
    show_page(app, "Compare")
    models = app.pane("Models")
    calls = {
        row["Model"]: scores[row["Model"]] >= one.threshold
        for row, one in zip(cells_of(models.table), app.analysis.each_model(), strict=True)
    }
    assert all(0.8 <= recall_score(truth, own) < 0.82 for own in calls.values())
    pair = app.pane("Who is right")
    app.pick(pair.first, "logistic")
    app.pick(pair.second, "boosted")
    assert app.answer.startswith("boosted") and "boosted raises fewer" in pair.verdict.text()
    app.click(pair.cells[False, "only_b"])
    spared = (truth == 0) & calls["logistic"] & ~calls["boosted"]
    assert len(app.pane("Rows").listing) == spared.sum()


def test_the_plot_of_the_labels_leads_to_the_weakest(app, answer, tmp_path):
    truth, scores = drawn(rows=120, labels=4)
    open_file(app, answer, pl.DataFrame(columns_of(truth, score=scores)), tmp_path / "tags.csv")
    pane = app.pane("The lowest first")
    each = f1_score(truth, scores >= 0.5, average=None)
    assert [point.value for point in pane.plot.chart.points] == pytest.approx(sorted(each))
    app.pick(pane.plotted, "ROC AUC")
    app.click(pane.plot.viewport(), pane.plot.area.topLeft().toPoint() + QPoint(50, 10))
    weakest = roc_auc_score(truth, scores, average=None).argmin()
    assert app.window.toolbar.positive.currentText() == f"tag{weakest}"
    app.click(app.window.toolbar.back)
    app.click(app.pane("Each label").label_errors)
    assert app.pane("Rows")


def test_dates_that_read_either_way_are_asked_about_and_the_answer_is_saved(app, answer, tmp_path):
    dates = ["01/03/2026", "02/03/2026", "01/04/2026", "02/05/2026"] * 5
    frame = pl.DataFrame({"seen": dates, "label": [0, 1] * 10, "score": np.arange(20) / 20})
    open_file(app, answer, frame, tmp_path / "dated.csv")
    chip = app.window.chips.date_order
    assert not chip.isVisible()
    show_page(app, "Slices")
    app.choose(chip, chip.menu().actions()[:1])
    answer(tmp_path / "dated.limen")
    app.press(Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    app.open(tmp_path / "dated.limen")
    show_page(app, "Slices")
    app.pick(app.pane("Slices by").every, "By month")
    app.pick(app.pane("Slices by").view, "Metrics")
    sizes = {row["seen"]: row["Size"] for row in cells_of(app.pane("Slices by").table)[1:]}
    assert sizes == {"2026-03": "10", "2026-04": "5", "2026-05": "5"} and not chip.isVisible()

"""One row for each patient, as it is chosen on Data."""

import polars as pl
from pytest import approx

from engine.sections.dataset.accounts import indeterminate
from tests.engine.test_merging import ROLES, VISITS, grouped
from tests.gui.data_page import give_role, ledger, pane, rows_of, set_cell


def test_the_score_is_picked_follows_the_direction_and_goes_with_the_role(app, saved_as):
    def scores():
        assert app.store.study.dataset is app.analysis.dataset
        return sorted(app.analysis.dataset.models[0].score)

    app.open(saved_as(VISITS.write_csv()), **ROLES)
    table = pane(app, "Table")
    app.pick(table.per_cluster, "One each: most positive")
    assert ledger(app)["A further record, merged with the others."] == VISITS.height - 120
    set_cell(app, "Models", "crp", "Positive if", "Lower")
    assert scores() == approx(sorted(grouped(VISITS, "min")["crp"]))
    app.command("Undo")
    assert scores() == approx(sorted(grouped(VISITS, "max")["crp"]))
    app.pick(table.per_cluster, "One each: first")
    app.pick(table.order_by, "by crp")
    assert scores() == approx(sorted(grouped(VISITS, "min")["crp"]))
    give_role(app, "patient_id", "Other")
    assert len(scores()) == VISITS.height and not table.per_cluster.isVisible()


def test_a_merged_patient_is_one_blank_and_keeps_a_result_in_words(app, saved_as):
    patient = pl.col("patient_id")
    spoilt = VISITS.with_columns(
        label=pl.when(patient > "P009").then("label"),
        crp=pl.when(patient == "P010")
        .then(pl.lit("haemolysed"))
        .otherwise(pl.col("crp").cast(str)),
    )
    torn = ",".join("too many fields") + "\n"
    app.open(
        saved_as(spoilt.write_csv() + torn * 3), **ROLES, skip_bad_rows=True, unlabelled="ignore"
    )
    app.pick(pane(app, "Table").per_cluster, "One each: first")
    assert rows_of(app, "Outcome")[-1][:2] == ("(blank)", "10")
    assert app.window.chips.left_out.text() == "10 rows left out; 3 records left out before merging"
    dataset = app.analysis.dataset
    assert indeterminate(dataset, dataset.models[0]).sum() == 1

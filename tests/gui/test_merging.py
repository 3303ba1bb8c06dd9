"""One row for each patient, as it is chosen on Data."""

from pytest import approx

from tests.engine.test_merging import ROLES, VISITS, grouped
from tests.gui.data_page import give_role, pane, set_cell
from tests.gui.test_data_page import ledger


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

"""Combining markers from the Compare page."""

from PySide6.QtCore import QPoint, Qt

from tests.engine.test_combining import combined, patients


def test_markers_are_combined_with_a_covariate_changed_and_removed(app, saved_as):
    app.open(saved_as(patients().write_csv()), scores=("crp", "pct"))
    app.command("Compare")
    app.click(app.pane("Models").combine)
    columns = app.dialog.columns
    assert [columns.item(row).text() for row in range(4)] == ["crp", "pct", "age", "sex"]
    app.click(app.dialog.logs)
    app.click(app.dialog.go)
    assert "“pct” has no logarithm" in app.notices and app.analysis.model_count == 2

    app.click(app.pane("Models").combine)
    columns = app.dialog.columns
    box = columns.visualItemRect(columns.item(3))
    app.click(columns.viewport(), QPoint(box.left() + 10, box.center().y()))
    assert columns.item(3).checkState() == Qt.CheckState.Checked
    app.click(app.dialog.go)
    expected = combined(patients(), ("crp", "pct", "sex")).combination
    assert app.analysis.sample.model.combination == expected
    assert app.answer.startswith("combined leads")

    app.click(app.pane("Models").combine)
    [remove] = (button for button in app.dialog.buttons.buttons() if button.text() == "Remove")
    app.click(remove)
    assert app.analysis.evaluation.model_names == ["crp", "pct"]
    app.command("Undo")
    assert app.analysis.name == "combined"

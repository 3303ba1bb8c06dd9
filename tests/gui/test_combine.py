"""Combining markers from the Compare page."""

from tests.engine.test_combining import combined, patients


def test_markers_are_combined_with_a_covariate_changed_and_removed(app, saved_as):
    app.open(saved_as(patients().write_csv()), scores=("crp", "pct"))
    app.command("Compare")
    app.click(app.pane("Models").combine)
    assert list(app.dialog.ticks)[:4] == ["crp", "pct", "age", "sex"]
    app.click(app.dialog.logs)
    app.click(app.dialog.go)
    assert "“pct” has no logarithm" in app.notices and app.analysis.model_count == 2

    app.click(app.pane("Models").combine)
    app.click(app.dialog.ticks["sex"])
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

"""Choosing what goes into a paper, by real clicks."""

from PySide6.QtWidgets import QApplication

from engine.reports.paper.contents import Part
from tests.gui.test_diagnostic_study import STUDY, paper


def test_the_contents_decide_what_is_previewed_and_copied(app, saved_as):
    app.open(saved_as(STUDY), scores=("level",))
    app.command("Report")
    pane = paper(app)
    assert "Figure 1. Flow of participants" in pane.preview.toPlainText()
    assert "at each cut-off" not in pane.preview.toPlainText()
    for part in (Part.FLOW, Part.CUT_OFFS):
        app.choose(pane.contents, [pane.parts[part]])
    shown = pane.preview.toPlainText()
    assert "Figure 1. level, by outcome" in shown and "Flow of" not in shown
    assert "Table 3. Sensitivity and specificity of level at each cut-off" in shown
    assert shown.count("\N{OBJECT REPLACEMENT CHARACTER}") == 2
    app.click(pane.copy)
    assert QApplication.clipboard().mimeData().html().count("data:image/png") == 2

"""A table's size and scroll bars, whatever the font."""

import pytest
from PySide6.QtTest import QSignalSpy
from PySide6.QtWidgets import QApplication

from engine.sections.table import Cell, ResultTable
from gui.widgets.table_view import ResultTableView


@pytest.mark.parametrize(("rows", "scrolls"), [(3, False), (4, True)])
def test_a_table_of_fixed_height_comes_to_rest_under_a_tall_heading(qtbot, rows, scrolls):
    qtbot.addWidget(table := ResultTableView("Averages"))
    table.setStyleSheet("QTableView { border: none } QHeaderView::section { padding: 12px 0 }")
    table.fix_height(rows=3)
    table.show_table(ResultTable("", ("Name", "F1"), [[Cell("Macro"), Cell("0.5", 0.5)]] * rows))
    table.show()
    sideways = QSignalSpy(table.horizontalScrollBar().rangeChanged)
    for width in (500, 400):
        table.resize(width, table.height())
        for _ in range(10):
            QApplication.processEvents()
    assert table.verticalScrollBar().isVisible() == scrolls
    assert sideways.count() == 0

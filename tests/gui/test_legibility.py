"""What must stay in sight, and readable, whatever the font or the size of the window."""

import numpy as np
import polars as pl
from PySide6.QtWidgets import QAbstractButton

from engine.metrics.conditions import Conditions


def test_symbols_on_buttons_are_drawn_and_need_no_font(app):
    app.open()
    written = "".join(button.text() for button in app.window.findChildren(QAbstractButton))
    assert not set(written) & set("⋯⤢✕▾")
    for button in (app.pane("ROC").more, app.pane("ROC").enlarge):
        drawn = button.grab().toImage()
        button.symbol = ""
        assert drawn != button.grab().toImage()


def test_the_verdict_on_a_slice_stays_beside_its_name_as_columns_come_and_go(app, tmp_path):
    random = np.random.default_rng(0)
    label = random.integers(2, size=200)
    rows = {"label": label, "score": label + random.normal(size=200), "shop": ["a", "b"] * 100}
    pl.DataFrame(rows).write_csv(tmp_path / "shops.csv")
    app.open(tmp_path / "shops.csv")
    app.command("Slices")
    table, counts = app.pane("Slices by").table, set()
    for conditions in (Conditions(), Conditions(15, 100), Conditions()):
        app.store.edit(lambda settings, wanted=conditions: settings.with_conditions(wanted))
        app.settle()
        headers = list(table.rows.table.headers)
        shown = sorted(headers, key=lambda name: table.columnViewportPosition(headers.index(name)))
        assert shown == ["shop", "Verdict", *headers[2:]]
        counts.add(len(headers))
    assert len(counts) == 2

"""The processor time of a frame while the least confidence is dragged, painting included.

python -m tests.benchmarks.abstention
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.driver import LEFT, PLAIN, Driver

SIZES = (20_000, 6, False), (3_000_000, 10, False), (1_000_000, 10, True), (50_000, 500, False)
"""Rows, classes, and whether there are sampling weights."""


def write_scores(path, rows, classes, is_weighted):
    dice = np.random.default_rng(0)
    truth, scores = dice.integers(0, classes, rows), dice.random((classes, rows), np.float32) ** 4
    scores[truth, np.arange(rows)] += 2 * dice.random(rows)
    scores /= scores.sum(axis=0)
    columns = {"label": truth} | {f"p_{place}": own for place, own in enumerate(scores)}
    weights = {"weight": dice.random(rows) + 0.5} if is_weighted else {}
    pl.DataFrame(columns | weights).write_parquet(path, compression="uncompressed")


def frames(app):
    """In milliseconds, of the window's own thread."""
    plot = app.pane("Error against coverage").plot
    points = [plot.area.topLeft().toPoint() + QPoint(x, 50) for x in range(100, 500, 4)]
    QTest.mousePress(plot.viewport(), LEFT, PLAIN, points[0])
    for point in points[1:]:
        start = time.thread_time()
        QTest.mouseMove(plot.viewport(), point)
        for _ in range(3):  # the change, the layout and the painting
            QApplication.processEvents()
        yield 1000 * (time.thread_time() - start)
    QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, points[-1])
    app.settle()


def main():
    _application = QApplication([])
    with tempfile.TemporaryDirectory() as name:
        app = Driver(Path(name))
        for rows, classes, is_weighted in SIZES:
            write_scores(path := Path(name) / f"{rows}.parquet", rows, classes, is_weighted)
            app.open(path, weight="weight" if is_weighted else None)
            app.click(app.pane("Each class").abstain)
            usual, slow = np.percentile(list(frames(app)), [50, 95])
            weighted = ", weighted" if is_weighted else ""
            print(f"{rows:,} rows, {classes} classes{weighted}: {usual:.1f} ms, 95% {slow:.1f} ms")
        app.close()


if __name__ == "__main__":
    main()

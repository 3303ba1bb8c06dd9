"""The real window, painting included. It needs a display, which may be Xvfb."""

import time
from functools import partial
from itertools import pairwise
from statistics import median

import numpy as np
import polars as pl
import pyqtgraph
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn import metrics

from engine.analysis.band import with_rule_out
from engine.base.examples import EXAMPLES
from engine.metrics.conditions import Conditions
from tests.benchmarks.computing import write_csv
from tests.benchmarks.measuring import (
    best_of,
    duration,
    predictions,
    print_table,
    times,
    whole_process,
)
from tests.gui.driver import LEFT, PLAIN, Driver

EMPTY_PLOT = """
import os, PySide6.QtWidgets, pyqtgraph
app = pyqtgraph.mkQApp()
plot = pyqtgraph.plot()
class Painted(PySide6.QtCore.QObject):
    def eventFilter(self, _, event):
        if event.type() == event.Type.Paint:
            PySide6.QtCore.QTimer.singleShot(0, lambda: os._exit(0))
        return False
plot.viewport().installEventFilter(painted := Painted())
app.exec()
"""
UNTIL_SHOWN = """
import os, sys, time, main
os.environ["XDG_CONFIG_HOME"] = sys.argv.pop()

def watch(app):
    from PySide6.QtCore import QTimer
    from gui.widgets.plot import Plot
    window, ticks = app.window, []
    def look():
        ticks.append(time.perf_counter())
        painted = [plot._backdrop for plot in window.findChildren(Plot) if plot.isVisible()]
        if painted and all(painted) and (window.store.is_settled or not WAITS):
            print(max((b - a for a, b in zip(ticks, ticks[1:])), default=0), flush=True)
            os._exit(0)
    timer = QTimer(app, interval=2, timeout=look)
    timer.start()
    return run()

from PySide6.QtWidgets import QApplication
run, QApplication.exec = QApplication.exec, watch
main.main()
"""


def until_shown(folder, *words, waits=True):
    """The window's longest pause on the way, and its peak memory. It `waits` for the Rows pane."""
    pause, peak = whole_process("-c", f"WAITS = {waits}{UNTIL_SHOWN}", *words, folder)
    return float(pause), peak


def launch(folder):
    runs = [
        [
            best_of(1, work)[0]
            for work in (
                partial(until_shown, folder, waits=False),
                partial(until_shown, folder),
                partial(whole_process, "-c", EMPTY_PLOT),
            )
        ]
        for _ in range(9)
    ]
    plots, digits, empty = map(median, zip(*runs, strict=True))
    rows = [
        [name, duration(seconds), duration(empty), times(seconds, empty)]
        for name, seconds in (("Every figure and plot", plots), ("The digits too", digits))
    ]
    print_table([f"Launch on {EXAMPLES[0].path.name}", "Limen", "An empty plot", "Ratio"], rows)
    path = write_csv(folder / "scores.csv", 10_000_000)
    seconds, (pause, peak) = best_of(2, partial(until_shown, folder, path))
    print_table(
        ["Launch on 10,000,000 rows", "Longest pause", "Peak memory"],
        [[duration(seconds), duration(pause), f"{peak:,.0f} MB"]],
    )


def opened(folder, columns, **choices):
    if not QApplication.instance():
        QApplication([])
    pl.DataFrame(columns).write_parquet(path := folder / "scores.parquet")
    app = Driver(folder)
    app.open(path, **choices)
    return app


def frame_time(app, plot, points, modifier=PLAIN):
    """The median time from one mouse move to the end of all the painting that it causes."""
    viewport, ticks = plot.viewport(), []
    points = [plot.area.topLeft().toPoint() + QPoint(round(x), round(y)) for x, y in points]
    QTest.mouseMove(viewport, points[0])
    QTest.mousePress(viewport, LEFT, modifier, points[0])
    for point in (points + points[-2:0:-1]) * 3:
        ticks.append(time.perf_counter())
        QTest.mouseMove(viewport, point)
        for _ in range(3):  # the store's signal, the layout, the painting
            QApplication.processEvents()
    QTest.mouseRelease(viewport, LEFT, modifier, points[0])
    app.settle()
    return median(after - before for before, after in pairwise(ticks))


def drag(folder):
    sizes, pages, frames = (1000, 1_000_000, 10_000_000), "Overview Compare Decide Slices", {}
    for size in sizes:
        labels, scores = predictions(size)
        columns = {"label": labels, "a_score": scores, "b_score": (scores + scores[::-1]) / 2}
        app = opened(folder, columns | {"site": np.arange(size, dtype=np.int32) % 5})
        for page in pages.split():
            app.command(page)
            plot = app.pane("ROC" if page == "Compare" else "Scores").plot
            across = np.linspace(0.2, 0.8, 40) * plot.area.width()
            frames[page, size] = frame_time(app, plot, [(x, 30) for x in across])
        app.close()
    rows = [
        [
            page,
            *(duration(frames[page, size]) for size in sizes),
            times(frames[page, sizes[-1]], frames[page, sizes[0]]),
        ]
        for page in pages.split()
    ]
    print_table(["A frame of a drag", *(f"{n:,} rows" for n in sizes), "Largest to smallest"], rows)
    ours, theirs = frames["Overview", sizes[1]], every_point(sizes[1])
    print_table(
        ["Overview, 1,000,000 rows", "pyqtgraph with every point", "Ratio"],
        [[duration(ours), duration(theirs), times(theirs, ours)]],
    )


def band(folder):
    sizes, ends, frames = (1000, 10_000_000), {"Rule-out": 0.25, "Rule-in": 0.75}, {}
    for size in sizes * 2:  # by turns, since the machine's speed drifts
        labels, scores = predictions(size)
        amounts = np.random.default_rng(0).lognormal(4, 1, size)
        app = opened(folder, {"label": labels, "score": scores, "amount": amounts})
        app.store.edit(partial(with_money_and_band, ends=ends))
        app.settle()
        app.command("Decide")
        plot = app.pane("Scores").plot
        for name, start in ends.items():
            before = app.analysis.band
            across = plot.view.x(np.linspace(start - 0.03, start + 0.2, 40))
            seconds = frame_time(app, plot, [(x, 30) for x in across])
            frames[name, size] = min(seconds, frames.get((name, size), seconds))
            assert app.analysis.band != before
        app.close()
    pairs = {name: [frames[name, size] for size in sizes] for name in ends}
    print_table(
        ["A frame on Decide, with row costs and a band", *(f"{n:,} rows" for n in sizes), "Ratio"],
        [[name, *map(duration, pair), times(*pair[::-1])] for name, pair in pairs.items()],
    )


def with_money_and_band(settings, ends):
    settings = settings.with_conditions(Conditions(cost_fp=15, cost_fn="amount"))
    return with_rule_out(settings.with_threshold(ends["Rule-in"]), ends["Rule-out"])


def clusters(folder):
    size, pages, frames = 1_000_000, ("Overview", "Compare", "Decide", "Slices"), {}
    labels, scores = predictions(size)
    rows = np.arange(size, dtype=np.int32)
    columns = {"label": labels, "a_score": scores, "b_score": (scores + scores[::-1]) / 2}
    columns |= {"site": rows % 5, "patient_id": rows // 10}
    for cluster in (None, "patient_id") * 2:  # by turns, since the machine's speed drifts
        app = opened(folder, columns, pool=True, cluster=cluster)
        for page in pages:
            app.command(page)
            plot = app.pane("ROC" if page == "Compare" else "Scores").plot
            across = np.linspace(0.2, 0.8, 40) * plot.area.width()
            seconds = frame_time(app, plot, [(x, 30) for x in across])
            frames[page, cluster] = min(seconds, frames.get((page, cluster), seconds))
        app.close()
    pairs = {page: (frames[page, None], frames[page, "patient_id"]) for page in pages}
    print_table(
        ["A frame of a drag, 1,000,000 rows", "Independent", "In 100,000 clusters", "Ratio"],
        [[page, *map(duration, pair), times(*pair[::-1])] for page, pair in pairs.items()],
    )


def every_point(size):
    """A frame of four plots with Limen's pen, each with a line that moves over a whole curve."""
    both = predictions(size)
    fpr, recall, cuts = (one[1:] for one in metrics.roc_curve(*both, drop_intermediate=False))
    precision = metrics.precision_recall_curve(*both)[0][-2::-1]
    window, lines = pyqtgraph.GraphicsLayoutWidget(show=True, size=(1366, 740)), []
    for at, curve in enumerate(
        [(fpr, recall), (recall, precision), (cuts, precision), (cuts, recall)]
    ):
        plot = window.addPlot(*divmod(at, 2))
        plot.plot(*curve, antialias=True, pen={"width": 2})
        lines.append(plot.addLine(x=0.5))
    QTest.qWaitForWindowExposed(window)

    def frame(at):
        for line in lines:
            line.setValue(at)
        for _ in range(3):
            QApplication.processEvents()

    seconds = median(best_of(1, partial(frame, at))[0] for at in np.linspace(0.3, 0.7, 7))
    window.close()
    return seconds


def classes(folder):
    pyqtgraph.setConfigOption("mouseRateLimit", 0)  # or it would skip most of the moves
    rows, random = [], np.random.default_rng(0)
    for size in (10, 1000):
        labels = random.integers(0, size, 50_000)
        scores = random.random((size, len(labels)), np.float32) ** 4
        scores[labels, np.arange(len(labels))] += 0.6
        columns = {"label": labels} | {
            f"p{at}": own for at, own in enumerate(scores / scores.sum(0))
        }
        pl.DataFrame(columns).write_csv(path := folder / "classes.csv")
        seconds, (_, peak) = best_of(1, partial(until_shown, folder, path))
        app = opened(folder, columns)
        plot = app.pane("Confusion matrix").plot
        plot.set_zoom(((0.2, 0.7), (0.3, 0.8)))
        points = [(at, at) for at in range(60, 220, 4)]
        pan = frame_time(app, plot, points, Qt.KeyboardModifier.ControlModifier)
        assert plot.zoom != ((0.2, 0.7), (0.3, 0.8))
        app.close()
        size_on_disk = f"{path.stat().st_size / 1e6:,.0f} MB"
        rows.append(
            [f"{size:,}", size_on_disk, duration(seconds), f"{peak:,.0f} MB", duration(pan)]
        )
    print_table(
        ["Classes, 50,000 rows", "CSV", "Launch and open", "Peak memory", "A frame of a pan"], rows
    )

"""The real window, painting included. It needs a display, which may be Xvfb."""

import time
from collections import defaultdict
from functools import partial
from statistics import median

import numpy as np
import polars as pl
import pyqtgraph
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn import metrics

from engine.base.examples import EXAMPLES
from tests.benchmarks.computing import write_csv
from tests.benchmarks.measuring import (
    best_of,
    duration,
    predictions,
    print_table,
    times,
    whole_process,
)
from tests.benchmarks.scenes import OF_THE_EXAMPLE, RULE_IN, RULE_OUT, SCENES, clustered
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
        if painted and all(painted) and (window.store.is_idle or not WAITS):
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
        for name, seconds in (("Every metric and plot", plots), ("The digits too", digits))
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


def frames(plot, points, modifier=PLAIN):
    """For each mouse move, the time to the end of all the painting that it causes: on the clock,
    and of the processor on the window's thread."""
    viewport, ticks = plot.viewport(), []
    points = [plot.area.topLeft().toPoint() + QPoint(round(x), round(y)) for x, y in points]
    QTest.mouseMove(viewport, points[0])
    QTest.mousePress(viewport, LEFT, modifier, points[0])
    for point in points[1:] + points[-2:0:-1]:
        ticks.append((time.perf_counter(), time.thread_time()))
        QTest.mouseMove(viewport, point)
        for _ in range(3):  # the store's signal, the layout, the painting
            QApplication.processEvents()
    QTest.mouseRelease(viewport, LEFT, modifier, points[0])
    return np.diff(ticks, axis=0).T


def frame_time(app, plot, points, modifier=PLAIN):
    seconds, _of_processor = frames(plot, points, modifier)
    app.settle()
    return median(seconds)


def drag_in(app, scene, usual):
    """The `frames` of a scene, once its plots are there. Slower figures may still be coming."""
    app.store.edit(lambda _settings: scene.settings(usual))
    app.until(lambda: not app.store.is_editing)
    app.store.update(page=scene.page, **scene.state)
    app.until(lambda: not app.store.jobs.is_busy("slicing") and is_drawn(app))
    plot, before = app.pane(scene.pane).plot, app.store.settings
    across = np.linspace(RULE_OUT, RULE_IN, 40) * plot.area.width()
    found = frames(plot, [(x, 2) for x in across])
    assert app.store.settings != before, f"the press missed in {scene.name}"
    return found


def is_drawn(app):
    """Whether no pane still says, in place of its body, what it is waiting for."""
    app.until(lambda: True)
    return not any(one.reason.isVisible() and "…" in one.reason.text() for one in app.panes())


def drag(folder):
    sizes, found = (1000, 10_000_000), defaultdict(list)
    for columns, scenes in SCENES.items():
        for size in sizes:
            cluster = "patient_id" if columns is clustered else None
            app = opened(folder, columns(size), pool=True, cluster=cluster, unlabelled="estimate")
            usual = app.store.settings
            for scene in scenes:
                found[scene.name].append(drag_in(app, scene, usual))
            app.close()
    app = Driver(folder)
    app.open()
    for scene in OF_THE_EXAMPLE:
        found[scene.name].append(drag_in(app, scene, app.store.settings))
    app.close()
    rows = []
    for name, each_size in found.items():
        small, *large = (median(seconds) for seconds, _of_processor in each_size)
        grown = [duration(large[0]), times(large[0], small)] if large else ["", ""]
        of_processor = each_size[-1][1]
        rows.append([name, duration(small), *grown, *map(duration, spread(of_processor))])
    headers = ["A frame of a drag", *(f"{size:,} rows" for size in sizes), "Ratio"]
    print_table([*headers, "Processor, median", "Processor, most"], rows)
    ours, theirs = median(found["Overview"][-1][0]), every_point(1_000_000)
    print_table(
        ["Overview, 10,000,000 rows", "pyqtgraph with every point of 1,000,000", "Ratio"],
        [[duration(ours), duration(theirs), times(theirs, ours)]],
    )


def spread(seconds):
    return median(seconds), max(seconds)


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

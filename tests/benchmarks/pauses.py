"""The longest time for which the window does not answer, while it has much to work out."""

import sys
import time
from functools import partial

import numpy as np
import polars as pl
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from engine.decisions.rules import Rule
from engine.documents.opening import Request
from gui.dialogs.figure_files import render
from tests.benchmarks.drawing import frames
from tests.benchmarks.measuring import duration, predictions, print_table
from tests.gui.driver import Driver


def longest_pause(app, act):
    """From an action until all that follows from it is on show: the longest pause, the most
    processor time that the window's thread took in one, and the time in all."""
    loop, ticks, calm = QEventLoop(), [], []

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))
        calm.append(app.store.is_idle)
        if calm[-5:] == [True] * 5:  # painting the last change may ask for more work
            loop.quit()

    timer = QTimer(interval=2, timeout=tick)
    tick()
    timer.start()
    act()
    loop.exec()
    timer.stop()
    return *np.diff(ticks, axis=0).max(axis=0), ticks[-1][0] - ticks[0][0]


def longest_frame(app, title):
    """As `longest_pause`, for a drag and what is worked out after it."""
    plot = app.pane(title).plot
    during = frames(plot, [(x, 30) for x in np.linspace(0.2, 0.8, 20) * plot.area.width()])
    *after, seconds = longest_pause(app, lambda: None)
    return *np.maximum(during.max(axis=1), after), during[0].sum() + seconds


def started(folder):
    """As after a launch, which shows the example."""
    app = Driver(folder)
    app.open()
    return app


def comparing(folder, models):
    labels, scores = predictions(50_000)
    noise = np.random.default_rng(1).random((models, len(labels)))
    columns = {f"m{at}_score": (scores + own * (at + 1) / 20) / 2 for at, own in enumerate(noise)}
    pl.DataFrame({"label": labels} | columns).write_parquet(path := folder / "models.parquet")
    app = started(folder)
    pause, update = partial(longest_pause, app), app.store.update
    found = {
        "Opening": pause(partial(app.documents.open, Request(path))),
        "Turning to Compare": pause(partial(update, page="compare")),
        "Intervals and bands on": pause(partial(update, shows_intervals=True)),
        "One rule for all": pause(partial(app.store.apply_rule, Rule("recall", 0.9), True)),
        "Dragging": longest_frame(app, "ROC"),
    }
    assert app.analysis.model_count == models
    app.close()
    return found


def labelling(folder, labels=1000, size=1000):
    random = np.random.default_rng(0)
    truths = (random.random((labels, size)) < 0.1).astype(np.int8)
    scores = (0.7 * random.random((labels, size)) + 0.3 * truths).astype(np.float32)
    columns = {f"tag{at}_true": own for at, own in enumerate(truths)}
    columns |= {f"tag{at}_score": own for at, own in enumerate(scores)}
    pl.DataFrame(columns).write_parquet(path := folder / "labels.parquet")
    app = started(folder)
    pause = partial(longest_pause, app)
    found = {"Opening 1,000 labels": pause(partial(app.documents.open, Request(path)))}
    assert app.analysis.is_multilabel
    found["Choosing every threshold"] = pause(partial(app.store.apply_rule, Rule("f1")))
    found["Opening one of them"] = pause(partial(app.store.open_target, 7))
    found["Back to all"] = pause(app.store.view_all)
    app.close()
    return found


def exporting(folder):
    app = started(folder)
    figure, path = app.pane("ROC").figure(), folder / "figure.png"

    def write(progress):
        path.write_bytes(render(figure.draw(figure.usual_options(False), progress), ".png", 600))

    found = longest_pause(app, partial(app.store.write, path, write, lambda _nothing: None))
    assert path.exists()
    app.close()
    return {"Exporting a PNG at 600 dpi": found}


def pauses(folder):
    _application = QApplication.instance() or QApplication([])
    sys.setswitchinterval(0.001)
    few, many = comparing(folder, 2), comparing(folder, 20)
    print_table(
        ["Longest pause, 50,000 rows", "2 models", "20 models", "Of the processor", "Done in"],
        [[name, *map(duration, (few[name][0], *many[name]))] for name in few],
    )
    others = labelling(folder) | exporting(folder)
    print_table(
        ["Other work", "Longest pause", "Of the processor", "Done in"],
        [[name, *map(duration, own)] for name, own in others.items()],
    )

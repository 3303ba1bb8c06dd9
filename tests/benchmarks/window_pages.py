"""Print the window's processor time and longest pause on `all.csv`, for the table of features."""

import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QTabBar

from engine.decisions.rules import Rule
from engine.documents.opening import Request
from gui.pages.tabs import PAGES
from tests.gui.driver import Driver


def until_filled(app, act):
    """From an action until all that follows from it is on show: the processor time of every
    thread, and the most that the window's thread took without answering."""
    loop, ticks, calm, began = QEventLoop(), [], [], time.process_time()

    def tick():
        ticks.append(time.thread_time())
        calm.append(app.store.is_idle)
        if calm[-5:] == [True] * 5:  # painting the last change may ask for more work
            loop.quit()

    timer = QTimer(interval=5, timeout=tick)
    tick()
    timer.start()
    act()
    loop.exec()
    timer.stop()
    return time.process_time() - began, np.diff(ticks).max()


def visit(app, page):
    """The same for turning to a page, and to every tab within it."""
    steps, seen = [until_filled(app, partial(app.store.update, page=page))], {app.window.tabs}
    while bars := [bar for bar in app.panes(QTabBar) if bar not in seen]:
        seen.add(bar := bars[-1])  # the innermost first, since an outer one would hide it
        for index in filter(bar.isTabVisible, range(1, bar.count())):
            steps.append(until_filled(app, partial(bar.setCurrentIndex, index)))
    seconds, pauses = zip(*steps, strict=True)
    return sum(seconds), max(pauses)


def main(kind):
    _application = QApplication([])
    app = Driver(Path.cwd())
    app.open()  # the example, as after a launch
    opening = partial(app.documents.open, Request(Path("all.csv").resolve()))
    measured = {"Opening": until_filled(app, opening)}
    assert app.analysis.dataset.name.startswith("all")
    measured |= {page.title: visit(app, page.key) for page in PAGES if page.key != "learn"}
    visit(app, "compare" if kind == "models" else "overview")
    measured["Intervals on"] = until_filled(app, partial(app.store.update, shows_intervals=True))
    if kind != "classes":
        measured["Best F1 for all"] = until_filled(
            app, partial(app.store.apply_rule, Rule("f1"), True)
        )
    app.close()
    print(json.dumps(measured))


if __name__ == "__main__":
    main(sys.argv[1])

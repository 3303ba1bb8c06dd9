"""What the scatter of the digits adds to a drag."""

from statistics import median

import numpy as np
from PySide6.QtWidgets import QApplication

from gui.panes.histogram import HistogramPane
from gui.panes.hyperplane import HyperplanePane
from tests.benchmarks.drawing import frame_time
from tests.benchmarks.measuring import duration, print_table, times
from tests.gui.driver import Driver


def drag(folder):
    """A frame of the Digits page as a ratio to one of the Overview, on the start-up example."""
    if not QApplication.instance():
        QApplication([])
    app, frames = Driver(folder), {"overview": [], "digits": []}
    app.open()
    for _ in range(3):  # by turns, since the machine's speed drifts
        for page, kind in (("overview", HistogramPane), ("digits", HyperplanePane)):
            app.store.update(page=page)
            app.settle()
            [pane] = app.panes(kind)
            across = np.linspace(0.2, 0.8, 40) * pane.plot.area.width()
            before = app.analysis
            frames[page].append(frame_time(app, pane.plot, [(x, 2) for x in across]))
            assert app.analysis is not before, "the press missed the line"
    app.close()
    overview, digits = map(median, frames.values())
    print_table(
        ["A frame of a drag, Overview", "With the scatter", "Ratio"],
        [[duration(overview), duration(digits), times(digits, overview)]],
    )
    return digits / overview

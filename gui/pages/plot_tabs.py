"""One large plot, chosen by tabs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar

from engine.base.translation import _
from engine.charts.curves import DET, GAIN, LIFT

from ..panes.cost import CostPane
from ..panes.curves import CurvePane
from ..state.store import Store


class PlotTabs(QSplitter):
    """A splitter that cannot be dragged, so that a plot which fills the window hides the tabs."""

    def __init__(self, store: Store) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName(_("Plot to show"))
        self.panes = QStackedWidget()
        for name, pane in (
            (_("Cost"), CostPane(store)),
            (_("DET"), CurvePane(store, DET)),
            (_("Gain"), CurvePane(store, GAIN)),
            (_("Lift"), CurvePane(store, LIFT)),
        ):
            self.tabs.addTab(name)
            self.panes.addWidget(pane)
        self.tabs.currentChanged.connect(self.panes.setCurrentIndex)
        self.addWidget(self.tabs)
        self.addWidget(self.panes)
        self.setStretchFactor(1, 1)
        self.handle(1).setEnabled(False)

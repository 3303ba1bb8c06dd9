"""One large plot, chosen by tabs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar

from engine.base.translation import _
from engine.charts.curves import DET, GAIN, LIFT, CostChart
from engine.charts.probabilities import CalibrationChart, DecisionChart

from .panes.curves import ByThresholdPane, CurvePane, ProbabilityPane
from .store import Store


class PlotTabs(QSplitter):
    """A splitter that cannot be dragged, so that a plot which fills the window hides the tabs."""

    def __init__(self, store: Store) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        self.store = store
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName(_("Plot to show"))
        self.panes = QStackedWidget()
        for name, pane in (
            (_("Cost"), ByThresholdPane(store, CostChart)),
            (_("DET"), CurvePane(store, DET)),
            (_("Gain"), CurvePane(store, GAIN)),
            (_("Lift"), CurvePane(store, LIFT)),
            (_("Calibration"), ProbabilityPane(store, CalibrationChart)),
            (_("Decision curve"), ProbabilityPane(store, DecisionChart)),
        ):
            self.tabs.addTab(name)
            self.panes.addWidget(pane)
        self.tabs.currentChanged.connect(self.panes.setCurrentIndex)
        self.addWidget(self.tabs)
        self.addWidget(self.panes)
        self.setStretchFactor(1, 1)
        self.handle(1).setEnabled(False)
        store.changed.connect(self._offer_tabs)

    def _offer_tabs(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None or not self.isVisible():
            return
        has_probabilities = analysis.ranking.as_probabilities is not None
        if not has_probabilities and isinstance(self.panes.currentWidget(), ProbabilityPane):
            self.tabs.setCurrentIndex(0)
        for at in range(self.tabs.count()):
            is_offered = has_probabilities or not isinstance(self.panes.widget(at), ProbabilityPane)
            if is_offered != self.tabs.isTabVisible(at):
                self.tabs.setTabVisible(at, is_offered)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._offer_tabs()

"""Asking for the likely label errors, from any pane or menu."""

from PySide6.QtWidgets import QToolButton

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.sections.label_errors.search import LabelErrors
from engine.sections.rows.selections import is_aggregate

from .. import theme
from .store import Store


def can_doubt_labels(analysis: Analysis) -> bool:
    return not analysis.is_hard


def label_errors_for(store: Store) -> LabelErrors:
    """Of all classes wherever the page is about all, even while one of them is open elsewhere."""
    if store.state.page == "classes" or is_aggregate(store.state.selection):
        return LabelErrors(of_all=True)
    return LabelErrors.of(store.analysis)


class LabelErrorsButton(QToolButton):
    """Selects them, and is pressed in for as long as they are selected."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.setObjectName("quiet")
        self.setFont(theme.font(12))
        self.setCheckable(True)
        self.setText(_("Label errors"))
        self.setAccessibleName(self.text())
        self.setToolTip(_("List the rows whose label a confident prediction contradicts"))
        self.clicked.connect(self._toggle)
        store.changed.connect(self._follow)
        self._follow()

    def _toggle(self) -> None:
        selection = label_errors_for(self._store) if self.isChecked() else None
        self._store.update(selection=selection, sort=None)

    def _follow(self) -> None:
        state = self._store.state
        self.setChecked(isinstance(state.selection, LabelErrors))
        if state.analysis:
            self.setEnabled(self.isChecked() or can_doubt_labels(state.analysis))

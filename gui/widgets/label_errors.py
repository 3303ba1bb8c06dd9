"""Asking for the confident mistakes, from any pane or menu."""

from PySide6.QtWidgets import QToolButton

from engine.base.translation import _
from engine.sections.rows.selections import LabelErrors

from .. import theme
from ..state.store import Store


class LabelErrorsButton(QToolButton):
    """Selects them, and is pressed in for as long as they are selected."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.setObjectName("quiet")
        self.setFont(theme.font(12))
        self.setCheckable(True)
        self.setText(_("Confident mistakes"))
        self.setAccessibleName(self.text())
        self.setToolTip(_("List the rows where the model is sure and the label disagrees"))
        self.clicked.connect(self._toggle)
        store.changed.connect(self._follow)
        self._follow()

    def _toggle(self) -> None:
        selection = LabelErrors() if self.isChecked() else None
        self._store.update(selection=selection, sort=None)

    def _follow(self) -> None:
        state = self._store.state
        self.setChecked(isinstance(state.selection, LabelErrors))
        if state.analysis:
            self.setEnabled(self.isChecked() or not state.analysis.is_hard)

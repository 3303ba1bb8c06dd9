"""Picking the markers, and any covariates, that a logistic regression combines."""

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.analysis.combining import combinable
from engine.base.translation import _

from ..files.documents import Documents
from ..widgets.layouts import Scrolling, down
from ..widgets.text import label, without_mnemonic
from .base import Dialog


class CombineDialog(Dialog):
    def __init__(self, parent: QWidget, documents: Documents) -> None:
        super().__init__(parent, _("Combine models"), _("Combine"))
        self._documents, dataset = documents, documents.store.analysis.dataset
        self._markers, covariates = combinable(dataset)
        formula = dataset.models[-1].combination
        ticked = formula.columns if formula else self._markers
        names = *self._markers, *covariates
        self.ticks = {name: QCheckBox(without_mnemonic(name)) for name in names}
        for name, tick in self.ticks.items():
            tick.setChecked(name in ticked)
        ticks, count = list(self.ticks.values()), len(self._markers)
        adjusting = _("Adjust for") if covariates else ""
        columns = Scrolling(down(_("Models"), *ticks[:count], adjusting, *ticks[count:], None))
        self.logs = QCheckBox(_("Take the logarithm of each model's score"))
        self.logs.setToolTip(_("For concentrations, and other results with a long upper tail"))
        self.logs.setChecked(bool(formula and any(term.is_log for term in formula.predictors)))
        about = _(
            "A logistic regression on the ticked columns becomes the model “combined”. Tick age "
            "or sex to adjust for it. It is judged only on rows that it was not fitted on."
        )
        self.fill(label(about, wraps=True), (columns, 1), self.logs)
        if formula:
            self.add_button(_("Remove"), lambda: self._combine(()), is_apart=True)
        self.resize(460, 400)

    def accept(self) -> None:
        names = (name for name, tick in self.ticks.items() if tick.isChecked())
        logged = self._markers if self.logs.isChecked() else ()
        self._combine(tuple(f"log({name})" if name in logged else name for name in names))

    def _combine(self, terms: tuple[str, ...]) -> None:
        super().accept()
        self._documents.answer(combine=terms)

"""Compare: which model is better, and where?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import N_
from engine.charts.curves import PR, ROC
from engine.sections.comparison.section import ComparisonSection

from ..dialogs.combine import CombineDialog
from ..panes.agreement import AgreementPane, ClassAgreementPane, LabelPairPane
from ..panes.curves import CurvePane
from ..panes.gains import GainsPane
from ..panes.models import ByFoldPane, ModelsPane
from ..panes.rows import RowsPane, picked_rows
from ..state.store import Store
from ..widgets.arrangements import above, beside, otherwise
from ..widgets.tabbed import tabbed
from .answer import Case, by_case, needs
from .context import Context


class _Overlay(CurvePane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.has_scores


_CURVES = tabbed(*(partial(_Overlay, curve=curve, overlay=True) for curve in (ROC, PR)))
_WHERE = tabbed(GainsPane, picked_rows)


def _verdict(store: Store) -> str:
    return store.section(ComparisonSection).standings().describe()


def build(context: Context) -> QWidget:
    documents = context.documents

    def combine() -> None:
        CombineDialog(context.window, documents).open()

    models = tabbed(partial(ModelsPane, combine=combine), ByFoldPane)
    return by_case(
        Case(lambda analysis: analysis.model_count == 1, None, needs(
            N_("A comparison needs a second model for the same cases."),
            (N_("Add models from a file…"), documents.add_from_file),
            (N_("Combine…"), combine),
        )),
        Case(lambda analysis: analysis.is_multilabel, _verdict, above(
            (35, models), (65, beside((62, LabelPairPane), (38, _WHERE))),
        )),
        Case(lambda analysis: analysis.is_multiclass, _verdict, above(
            (40, models), (60, beside((40, ClassAgreementPane), (60, _WHERE))),
        )),
        Case(otherwise, _verdict, above(
            (40, models),
            (60, beside((29, _CURVES), (32, AgreementPane), (39, tabbed(GainsPane, RowsPane)))),
        )),
    )(context.store)  # fmt: skip

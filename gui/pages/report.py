"""Report: what do I hand over?"""

from PySide6.QtWidgets import QWidget

from engine.base import display
from engine.base.translation import _
from engine.sections.dataset.descriptions import judged_size

from ..panes.handover import ExportsPane, PaperPane, ReportPane
from ..state.store import Store
from ..widgets.arrangements import beside
from ..widgets.tabbed import tabbed
from .answer import answered
from .context import Context


def _contents(store: Store) -> str:
    analysis = store.analysis
    return _(
        "The results of {models} on {rows}, as one offline web page or as a paper's tables and "
        "figures.",
        models=display.series(analysis.evaluation.model_names, 3),
        rows=judged_size(analysis),
    )


def build(context: Context) -> QWidget:
    panes = beside((74, tabbed(ReportPane, PaperPane)), (26, ExportsPane))
    return answered(_contents, panes)(context.store)

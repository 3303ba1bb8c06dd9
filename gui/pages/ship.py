"""Ship: what goes out?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.sections.shipping import describe_decision

from ..panes.shipping import CodePane, DecisionPane, SqlPane
from ..widgets.arrangements import beside
from ..widgets.tabbed import tabbed
from .answer import answered
from .context import Context


def build(context: Context) -> QWidget:
    code = tabbed(SqlPane, CodePane)
    panes = beside((34, partial(DecisionPane, save=context.documents.save)), (66, code))
    return answered(lambda store: describe_decision(store.analysis), panes)(context.store)

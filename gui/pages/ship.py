"""Ship: what goes out?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.base.translation import _
from engine.documents.shipping import Shipment
from engine.sections.shipping import describe_decision

from ..panes.shipping import CodePane, DecisionPane
from ..widgets.arrangements import beside
from ..widgets.tabbed import tabbed
from .answer import answered
from .context import Context


def build(context: Context) -> QWidget:
    code = tabbed(
        partial(CodePane, title="SQL", write=Shipment.as_sql),
        partial(
            CodePane,
            title=_("SQL for Spark, BigQuery or MySQL"),
            write=partial(Shipment.as_sql, has_backticks=True),
        ),
        partial(CodePane, title="Python", write=Shipment.as_python),
    )
    panes = beside((34, partial(DecisionPane, save=context.documents.save)), (66, code))
    return answered(lambda store: describe_decision(store.analysis), panes)(context.store)

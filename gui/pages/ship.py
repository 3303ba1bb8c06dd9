"""Ship: what goes out, and does it still hold?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.base.translation import _
from engine.sections.batch.charts import BatchesChart, ScoresChart
from engine.sections.batch.section import describe_drift
from engine.sections.shipping import describe_decision

from ..files.batches import shown_drifts
from ..panes.batches import SENTENCES_IN_ANSWER, BatchPane, DriftChartPane, DriftTablePane
from ..panes.shipping import CodePane, DecisionPane, SqlPane
from ..state.store import Store
from ..widgets.arrangements import above, beside, otherwise
from ..widgets.controls import button
from ..widgets.tabbed import tabbed
from .answer import Case, by_case
from .context import Context


def build(context: Context) -> QWidget:
    store, decision = context.store, partial(DecisionPane, save=context.documents.save)
    charts = tabbed(*(partial(DriftChartPane, kind=kind) for kind in (ScoresChart, BatchesChart)))
    segments = partial(DriftTablePane, title=_("Segments that moved"))
    metrics = partial(DriftTablePane, title=_("Before and after"))
    each = partial(DriftTablePane, title=_("Batch by batch"), of_all=True)
    hint = _("Compare new rows with these, labelled or not. You can also drop files here.")

    def verdict(store: Store) -> str:
        return " ".join(list(describe_drift(*shown_drifts(store)))[:SENTENCES_IN_ANSWER])

    return by_case(
        Case(lambda _analysis: bool(store.state.batch), verdict, beside(
            (43, above((60, tabbed(BatchPane, decision, SqlPane, CodePane)), (40, segments))),
            (57, above((50, charts), (50, tabbed(metrics, each)))),
        )),
        Case(otherwise, lambda store: describe_decision(store.analysis), beside(
            (34, decision), (66, tabbed(SqlPane, CodePane)),
        )),
        control=lambda _store: button(_("&Check a batch…"), context.documents.batches.browse, hint),
    )(store)  # fmt: skip

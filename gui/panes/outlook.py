"""What the threshold will do, in sentences and in figures with their intervals."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.reports import sentences
from engine.reports.money import describe_total
from engine.reports.threshold_sheets import outlook_sheet

from .. import theme
from ..store import Store
from ..widgets.basics import down, label
from ..widgets.pane import Pane
from ..widgets.scrolling import Scrolling
from ..widgets.sheet_view import SheetView


class OutlookPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("What to expect"))
        self.total = label(wraps=True)
        self.total.setFont(theme.font(12, is_bold=True))
        self.sentences = label(wraps=True)
        self.sentences.setFont(theme.font(12))
        self.sentences.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = SheetView(
            _("Metrics with their intervals"), row_height=21, widths=(0, 66, 108)
        )
        # A rule of many bounds has much to say, so the sentences and the table scroll as one.
        content = QWidget()
        content.setLayout(down(self.total, self.sentences, (self.table, 1)))
        scrolling = Scrolling(content)
        for part in (content, scrolling.viewport()):
            part.setAutoFillBackground(False)
        self.fill(down(scrolling))

    def mark(self, analysis: Analysis) -> None:
        optimism = self.store.results.optimism(analysis)
        splits = self.store.results.parts(analysis, "splits") if analysis.dataset.split else ()
        said = [
            *sentences.describe_threshold(analysis, optimism, splits or ()),
            *([] if analysis.band else [sentences.describe_cases(analysis)]),
            *sentences.explain_missing_intervals(analysis),
        ]
        self.total.setText(" ".join(describe_total(analysis)))
        self.total.setVisible(bool(self.total.text()))
        self.sentences.setText("\n".join(said))
        self.table.show_sheet(
            outlook_sheet(
                analysis,
                self.store.results.intervals(analysis),
                self.store.results.resampled(analysis),
                self.store.state.metrics,
            )
        )
        rows, heading = self.table.verticalHeader(), self.table.horizontalHeader()
        self.table.setMinimumHeight(rows.length() + heading.sizeHint().height() + 2)

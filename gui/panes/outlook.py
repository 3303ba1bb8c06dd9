"""What the threshold will do, in sentences and in metrics with their intervals."""

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base.translation import _
from engine.charts.chart import require_curve
from engine.sections.band.section import BandSection, band_title, describe_zones, zones_table
from engine.sections.table import footnote
from engine.sections.threshold import sentences
from engine.sections.threshold.costs import describe_total
from engine.sections.threshold.section import ThresholdSection

from ..state.store import Store
from ..widgets.layouts import Scrolling, down
from ..widgets.pane import Pane, require_rows
from ..widgets.table_view import ResultTableView
from ..widgets.text import Paragraph


class OutlookPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("What to expect"))
        self.total, self.cases = Paragraph(pixels=12, is_bold=True), Paragraph(pixels=12)
        self.caution = Paragraph("warning", 12)
        self.details = Paragraph("muted", 11)
        self.table = ResultTableView(
            _("Metrics with their intervals"), row_height=21, widths=(0, 66, 120)
        )
        # The answer comes first and the small print last. They scroll as one with the table.
        content = down(self.total, self.cases, self.caution, self.table, self.details, None)
        self.fill(down(Scrolling(content)))

    def mark(self, analysis: Analysis) -> None:
        section = self.store.section(ThresholdSection)
        optimism, splits = if_ready(section.evaluator.optimism), if_ready(section.evaluator.splits)
        missed = sentences.describe_missed_bounds(analysis)
        expected = [sentences.describe_optimism(analysis, optimism)] if optimism else []
        details = [
            *sentences.describe_threshold(analysis, None, splits or ())[1:],  # after the answer
            *sentences.explain_missing_intervals(section.estimates()),
        ]
        self.total.say(*describe_total(analysis))
        self.cases.say("" if analysis.band else sentences.describe_cases(analysis))
        self.caution.say(*missed, *expected)
        self.details.say("\n".join(sentence for sentence in details if sentence not in missed))
        self.table.show_table(section.outlook_table())
        rows, heading = self.table.verticalHeader(), self.table.horizontalHeader()
        self.table.setFixedHeight(rows.length() + heading.sizeHint().height() + 2)


class DecilesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Deciles"))
        self.table = ResultTableView(_("Deciles"), row_height=22)
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        require_curve(analysis.ranking)
        self.table.show_table(self.store.section(ThresholdSection).decile_table())


class ZonesPane(Pane):
    """What two thresholds clear, send to review and flag."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, band_title())
        self.sentences = Paragraph(pixels=12)
        self.table = ResultTableView(_("Shares with their intervals"), row_height=34)
        self.fill(down(self.sentences, (self.table, 1)))

    def is_wanted(self, analysis: Analysis) -> bool:
        return self.store.section(BandSection).applies()

    def subject(self) -> object:
        return "band"

    def mark(self, analysis: Analysis) -> None:
        require_rows(analysis)
        self.sentences.say(*describe_zones(analysis))
        intervals = if_ready(self.store.section(BandSection).intervals)
        self.table.show_table(zones_table(analysis, intervals, footnote(analysis)))

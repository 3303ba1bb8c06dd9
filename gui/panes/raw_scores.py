"""The Calibrate page for scores that are not probabilities yet."""

from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.sections.calibration.charts import ObservedShareChart
from engine.sections.calibration.probabilities import ObservedShares, default_method
from engine.sections.calibration.section import CalibrationSection

from .. import theme
from ..state.store import Store
from ..widgets.basics import across, button, down
from ..widgets.chart_pane import ChartPane
from ..widgets.form_pane import FormPane
from ..widgets.pane import require_rows
from ..widgets.paragraph import Paragraph


class MakeProbabilitiesPane(FormPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("From scores to probabilities"))
        self.lead, self.offer = Paragraph(pixels=14, is_bold=True), Paragraph()
        self.make = button(_("Make probabilities"), self._make)
        self.make.setFont(theme.font(13, is_bold=True))
        self.make.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # it goes away once clicked
        self.aside = Paragraph("muted", 12)
        action = across(self.make, (self.aside, 1), None, spacing=14)
        self.fill(down(self.lead, self.offer, action, None, spacing=8))

    def draw(self, analysis: Analysis) -> None:
        self.lead.say(_("These scores rank the rows, but are not probabilities."))
        self.offer.say(
            _(
                "The curve shows what each score turned out to mean. Limen can learn it, give "
                "every score a probability, and check whether those can be believed. The ranking "
                "and the thresholds stay as they are."
            )
        )
        hint = _("If they are percentages or logits already, say so in File > Columns.")
        self.aside.say("" if analysis.sample.lower_is_positive else hint)

    def _make(self) -> None:
        method = default_method(self.store.analysis)
        self.store.edit(lambda settings: settings.with_recalibration(method))


class ObservedSharePane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(ObservedShareChart.title))

    def _shares(self, analysis: Analysis) -> ObservedShares:
        require_rows(analysis)
        return CalibrationSection(analysis, self.store.results).observed_shares()

    def inputs(self, analysis: Analysis) -> object:
        return self._shares(analysis), self.store.state.spacing

    def chart(self, analysis: Analysis) -> Chart:
        return ObservedShareChart(analysis, self._shares(analysis), self.store.state.spacing)

"""The Calibrate page for scores that are not probabilities yet."""

from functools import partial

from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.metrics.calibrators import Method
from engine.sections.calibration.observed_share_chart import ObservedShareChart
from engine.sections.calibration.observed_shares import ObservedShares, observed_shares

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
        method: Method = "temperature" if self.store.analysis.is_multiclass else "platt"
        self.store.edit(lambda settings: settings.with_recalibration(method))


class ObservedSharePane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(ObservedShareChart.title))

    def _shares(self, one: Analysis) -> ObservedShares:
        require_rows(one)
        inputs = one.sample, one.is_multiclass, one.conditions.prevalence
        found = self.store.results.poll(
            "observed shares", inputs, partial(observed_shares, one), one.dataset.is_small
        )
        if found is None:
            raise Problem(_("Fitting the curve…"))
        return found

    def inputs(self, analysis: Analysis) -> object:
        return self._shares(analysis), self.store.state.spacing

    def chart(self, analysis: Analysis) -> Chart:
        return ObservedShareChart(analysis, self._shares(analysis), self.store.state.spacing)

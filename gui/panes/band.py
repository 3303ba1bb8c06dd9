"""Two thresholds: the controls that set them, and what they do."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout

from engine.analysis.analysis import Analysis
from engine.analysis.band import with_rule_out
from engine.analysis.results import if_ready
from engine.base.translation import N_, _
from engine.decisions.bands import either, first_rule_out
from engine.decisions.rules import Rule
from engine.sections.band.section import (
    BandSection,
    band_title,
    clearing_operator,
    describe_zones,
    zones_table,
)
from engine.sections.table import footnote

from ..dialogs.rule import RuleDialog
from ..state.store import Store
from ..widgets.basics import Paragraph, down, flat_button, label
from ..widgets.fields import ThresholdField
from ..widgets.pane import FormPane, Pane, require_rows
from ..widgets.table_view import ResultTableView

_CLEAR = N_("Clear if {operator}"), N_("Rule out if {operator}")
_FLAG = N_("Flag if {operator}"), N_("Rule in if {operator}")


class _ThresholdControls:
    """The controls of one of the two thresholds."""

    def __init__(self, store: Store, is_rule_out: bool) -> None:
        self.store, self.is_rule_out = store, is_rule_out
        name = _("Rule-out threshold") if is_rule_out else _("Rule-in threshold")
        self.test = label("", "muted")
        typed = partial(store.type_threshold, is_rule_out=is_rule_out)
        stepped = partial(store.step_threshold, is_rule_out=is_rule_out)
        self.field = ThresholdField(name, 76, typed, stepped)
        self.about = Paragraph("muted", 12)
        hint = _("Let a rule choose the threshold")
        self.choose = flat_button(_("Rule…"), self._ask_for_rule, hint)
        self.choose.setAccessibleName(f"{name}: {hint}")
        self._rule: Rule | None = None

    def show(self, test: str, analysis: Analysis) -> None:
        self.test.setText(test)
        self.field.show_value(analysis.threshold)
        self._rule = analysis.policy.rule
        self.about.say(self._rule.describe() if self._rule else _("By hand"))

    def _ask_for_rule(self) -> None:
        usual = "recall" if self.is_rule_out else "precision"
        dialog = RuleDialog(self.choose, usual, self._apply_rule)
        dialog.setWindowTitle(self.field.accessibleName())
        if self._rule:
            dialog.form.show_rule(self._rule)
        dialog.open()

    def _apply_rule(self, rule: Rule) -> None:
        if self.is_rule_out:
            self.store.edit(lambda settings: with_rule_out(settings, rule))
        else:
            self.store.edit(lambda settings: settings.with_rule(rule))


class BandPane(FormPane):
    """The switch and the controls of a band. Only its header shows until it is turned on."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Two thresholds"))
        self.switch = QCheckBox(_("Review between them"))
        self.switch.setToolTip(_("Add a second, more lenient threshold"))
        self.switch.clicked.connect(self._switch)
        self.header.addStretch()
        self.header.addWidget(self.switch)
        self.column.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.rule_out = _ThresholdControls(store, is_rule_out=True)
        self.rule_in = _ThresholdControls(store, is_rule_out=False)
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(2, 1)
        for row, end in enumerate((self.rule_out, self.rule_in)):
            for column, widget in enumerate((end.test, end.field, end.about, end.choose)):
                grid.addWidget(widget, row, column)
        self.fill(down(grid, None, spacing=0))

    def mark(self, analysis: Analysis) -> None:
        is_on = analysis.band is not None
        self.switch.setChecked(is_on)
        self._stack.setVisible(is_on)
        if is_on:
            operators = clearing_operator(analysis.ranking), analysis.ranking.operator
            self.rule_out.show(either(*_CLEAR, operator=operators[0]), analysis.at_rule_out())
            self.rule_in.show(either(*_FLAG, operator=operators[1]), analysis)

    def _switch(self) -> None:
        analysis = self.store.analysis
        is_on = self.switch.isChecked()
        start = first_rule_out(analysis.ranking, analysis.threshold) if is_on else None
        self.store.edit(lambda settings: with_rule_out(settings, start))


class ZonesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, band_title())
        self.sentences = label(wraps=True, pixels=12)
        self.sentences.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = ResultTableView(_("Shares with their intervals"), row_height=34)
        self.fill(down(self.sentences, (self.table, 1)))

    def is_wanted(self, analysis: Analysis) -> bool:
        return self.store.section(BandSection).applies()

    def mark(self, analysis: Analysis) -> None:
        require_rows(analysis)
        self.sentences.setText(" ".join(describe_zones(analysis)))
        intervals = if_ready(self.store.section(BandSection).intervals)
        self.table.show_table(zones_table(analysis, intervals, footnote(analysis)))

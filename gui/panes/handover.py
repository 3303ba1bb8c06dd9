"""What is handed over: the report and the paper's table, previewed, and tables of numbers."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMimeData, QStringListModel
from PySide6.QtWidgets import QApplication, QTextBrowser

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pace, Results
from engine.base.translation import _
from engine.reports.html import html_preview
from engine.reports.paper.contents import PaperOptions, write_paper
from engine.reports.paper.formats import paper_html, paper_text
from engine.reports.paper.paper import Paper
from engine.reports.report import Report

from ..files import exporting
from ..state.store import Store
from ..widgets.basics import Choice, Paragraph, across, button, down, offer
from ..widgets.pane import Pane

_MOST_PREVIEWED = 12
"""Tables. Laying out hundreds would hold up the window."""


def _new_mime_data() -> QMimeData:
    """Made by Qt: one made in Python crashes the exit if it is still on the clipboard then."""
    model = QStringListModel([""])
    data = model.mimeData([model.index(0)])
    data.clear()
    return data


class _PreviewPane(Pane):
    """A document on white paper, in any theme."""

    def __init__(self, store: Store, title: str) -> None:
        super().__init__(store, title)
        self.preview = QTextBrowser(openLinks=False)
        self.preview.setAccessibleName(_("Preview"))
        self.preview.setStyleSheet("QTextBrowser { background: white; color: #1c2430 }")
        self.preview.document().setDocumentMargin(18)
        self.note = Paragraph("muted", 12)
        self.header.addStretch()
        self.offer_to_resume()
        self.fill(down((self.preview, 1), self.note))


class ReportPane(_PreviewPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Report"))
        self.save = button(_("Save the report…"), partial(exporting.export_report, self, store))
        self.header.addWidget(self.save)

    def inputs(self, analysis: Analysis) -> str:
        options = exporting.report_options(self.store)
        return self.store.results.get(
            "report preview",
            (analysis, options),
            lambda progress: html_preview(Report(analysis, Results(progress), options)),
            Pace.LONG,
            _("Writing the report…"),
        )

    def draw(self, analysis: Analysis) -> None:
        self.preview.setHtml(self.inputs(analysis))

    def forget(self) -> None:
        self.preview.clear()


class PaperPane(_PreviewPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Table for a paper"))
        self.by = Choice(_("Subgroups"), lambda _column: self.refresh())
        intervals = (_("Logit DeLong, where it holds"), False), (_("Plain DeLong"), True)
        self.interval = Choice(_("Interval of the AUC"), lambda _kind: self.refresh(), intervals)
        self.copy = button(_("Copy"), self._copy, _("To paste into Word or Excel"))
        self.save = button(_("Save…"), lambda: exporting.export_paper(self, store, self.paper))
        self.header.addLayout(across(self.copy, self.save))
        self.column.insertLayout(
            1, across(_("Subgroups"), self.by, _("Interval of the AUC"), self.interval, None)
        )

    def inputs(self, analysis: Analysis) -> Paper:
        dataset = analysis.dataset
        split = dataset.split.groups.column if dataset.split else None
        names = dict.fromkeys([*dataset.columns.spare, *dataset.columns.names])
        columns = [(name, name) for name in names if name not in (split, dataset.label)]
        self.by.offer([(_("None"), None), *columns])
        inputs = analysis, PaperOptions(self.by.value, self.interval.value)
        return self.store.results.get(
            "paper", inputs, partial(write_paper, *inputs), Pace.LONG, _("Working out the table…")
        )

    def draw(self, analysis: Analysis) -> None:
        self.paper = paper = self.inputs(analysis)
        self.preview.setHtml(paper_html(replace(paper, exhibits=paper.exhibits[:_MOST_PREVIEWED])))
        notes = []
        if len(paper.tables) > _MOST_PREVIEWED:
            notes.append(_("Only the first tables are shown. Copy and Save give them all."))
        if analysis.model_count > 1:
            notes.append(
                _("Each model is at its own threshold. Decide can give them all one rule.")
            )
        self.note.say(*notes)
        self._enable(True)

    def forget(self) -> None:
        self._enable(False)

    def _enable(self, has_table: bool) -> None:
        for action in (self.copy, self.save):
            action.setEnabled(has_table)

    def _copy(self) -> None:
        data = _new_mime_data()
        data.setHtml(paper_html(self.paper))
        data.setText(paper_text(self.paper))
        QApplication.clipboard().setMimeData(data)
        self.store.update(status=_("Copied. Paste it into Word or Excel."))


class ExportsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("The numbers"))
        self.metrics = button(_("Copy the metrics"), partial(exporting.copy_metrics, store))
        self.thresholds = button(
            _("All thresholds…"), partial(exporting.export_thresholds, self, store)
        )
        self.predictions = button(
            _("Predictions…"), partial(exporting.export_predictions, self, store)
        )
        figures = Paragraph("muted", 12)
        figures.say(_("To export a figure, use the menu in the corner of its plot."))
        self.fill(
            down(
                offer(self.metrics, _("Each with its interval, to paste into a spreadsheet.")),
                offer(self.thresholds, _("The matrix and the metrics at every score.")),
                offer(self.predictions, _("Every row, with what was decided for it.")),
                figures,
                None,
                spacing=16,
            )
        )

    def mark(self, analysis: Analysis) -> None:
        self.thresholds.setEnabled(analysis.settings.view.target is not None)

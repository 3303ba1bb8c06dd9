"""What is handed over: the report and the paper, previewed, and tables of numbers."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMimeData, QStringListModel
from PySide6.QtWidgets import QApplication, QTextBrowser

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pace, Results
from engine.base.progress import Progress
from engine.base.translation import _
from engine.reports.html import html_preview
from engine.reports.paper.contents import PaperOptions, Part, write_paper
from engine.reports.paper.formats import paper_html, paper_text
from engine.reports.paper.paper import Paper
from engine.reports.report import Report

from ..dialogs.figure_files import render
from ..files import exporting
from ..state.store import Store
from ..widgets.controls import Choice, button, menu_button
from ..widgets.layouts import across, down, offer
from ..widgets.pane import Pane
from ..widgets.text import Paragraph

_MOST_PREVIEWED = 24
"""Tables and figures. Laying out hundreds would hold up the window."""
_COPIED_DPI = 300


def _as_html(paper: Paper, dpi: int) -> str:
    html = paper_html(paper, lambda drawing: render(drawing, ".png", dpi))
    return html.replace("\N{EM SPACE}", "&nbsp;" * 4)  # Qt drops it from the start of a cell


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
        super().__init__(store, _("For a paper"))
        self.contents = menu_button(_("Contents ▾"), _("Choose the tables and figures"))
        self.parts = {part: self.contents.menu().addAction(_(part.value)) for part in Part}
        for part, action in self.parts.items():
            action.setCheckable(True)
            action.setChecked(part in PaperOptions.parts)
            action.triggered.connect(lambda: self.refresh())
        self.by = Choice(_("Subgroups"), lambda _column: self.refresh())
        intervals = (_("Logit DeLong, where it holds"), False), (_("Plain DeLong"), True)
        self.interval = Choice(_("Interval of the AUC"), lambda _kind: self.refresh(), intervals)
        self.copy = button(_("Copy"), self._copy, _("To paste into Word or Excel"))
        self.save = button(_("Save…"), lambda: exporting.export_paper(self, store, self.paper))
        self.header.addLayout(across(self.contents, self.copy, self.save))
        self.column.insertLayout(
            1, across(_("Subgroups"), self.by, _("Interval of the AUC"), self.interval, None)
        )

    def inputs(self, analysis: Analysis) -> tuple[Paper, str]:
        """Return the paper, and its preview as HTML."""
        dataset, study = analysis.dataset, self.store.study
        split = dataset.split.groups.column if dataset.split else None
        names = dict.fromkeys([*dataset.columns.spare, *dataset.columns.names])
        columns = [(name, name) for name in names if name not in (split, dataset.label)]
        self.by.offer([(_("None"), None), *columns])
        self.contents.setEnabled(not analysis.is_aggregate)
        parts = frozenset(part for part, action in self.parts.items() if action.isChecked())
        options = PaperOptions(
            self.by.value, self.interval.value, parts, study.of_rows, study.decimal_mark
        )
        dpi = round(96 * self.devicePixelRatioF())

        def write(progress: Progress) -> tuple[Paper, str]:
            paper = write_paper(analysis, options, progress)
            return paper, _as_html(replace(paper, exhibits=paper.exhibits[:_MOST_PREVIEWED]), dpi)

        return self.store.results.get(
            "paper", (analysis, options), write, Pace.LONG, _("Working out the table…")
        )

    def draw(self, analysis: Analysis) -> None:
        self.paper, preview = self.inputs(analysis)
        self.preview.setHtml(preview)
        notes = []
        if len(self.paper.exhibits) > _MOST_PREVIEWED:
            notes.append(
                _("Only the first tables and figures are shown. Copy and Save give them all.")
            )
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
        store, paper = self.store, self.paper

        def done(html: str) -> None:
            data = _new_mime_data()
            data.setHtml(html)
            data.setText(paper_text(paper))
            QApplication.clipboard().setMimeData(data)
            store.update(status=_("Copied. Paste it into Word or Excel."))

        store.jobs.start(
            "copy", lambda _progress: _as_html(paper, _COPIED_DPI), done, store.complain
        )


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

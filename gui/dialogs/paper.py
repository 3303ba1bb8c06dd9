"""A preview of the paper's table, to copy into a document or to save."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMimeData, QStringListModel, Qt
from PySide6.QtWidgets import QApplication, QTextBrowser, QWidget

from engine.base.errors import Problem
from engine.base.files import write_atomic
from engine.base.translation import N_, _
from engine.reports.paper.formats import paper_html, paper_text
from engine.reports.paper.table import Paper, paper_table

from ..files.exporting import suggested_name, write_and_say
from ..state.store import Store
from ..widgets.basics import Choice, across, label
from .base import Dialog
from .files import file_to_write

_LANE = "paper"
_KINDS = {".html": N_("Web page, which Word opens"), ".tsv": N_("Tab-separated")}
_MOST_PREVIEWED = 12
"""Tables. Laying out hundreds would hold up the window."""


def _new_mime_data() -> QMimeData:
    """Made by Qt: one made in Python crashes the exit if it is still on the clipboard then."""
    model = QStringListModel([""])
    data = model.mimeData([model.index(0)])
    data.clear()
    return data


class PaperDialog(Dialog):
    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent, _("Table for a paper"))
        self.store = store
        self._paper: Paper | None = None
        dataset = store.analysis.dataset
        split = dataset.split.groups.column if dataset.split else None
        names = dict.fromkeys([*dataset.columns.spare, *dataset.columns.names])
        columns = [(name, name) for name in names if name not in (split, dataset.label)]
        self.by = Choice(_("Subgroups"), self._compute, [(_("None"), None), *columns])
        intervals = (_("Adjusted for small samples"), False), (_("Plain DeLong"), True)
        self.interval = Choice(_("Interval of the AUC"), self._compute, intervals)
        self.preview = QTextBrowser(openLinks=False)
        self.preview.setAccessibleName(_("Preview of the table"))
        self.preview.setStyleSheet("QTextBrowser { background: white }")  # paper, in any theme
        self.preview.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview.document().setDocumentMargin(18)
        self.status = label("", "muted", wraps=True)
        self.copy = self.add_button(_("Copy"), self._copy, _("To paste into Word or Excel"))
        self.save = self.add_button(_("Save…"), self._save)
        self.fill(
            across(_("Subgroups"), self.by, None, _("Interval of the AUC"), self.interval),
            (self.preview, 1),
            self.status,
        )
        self.resize(760, 680)
        self._is_open = True
        self.finished.connect(self._stop)
        self._analysis = store.analysis
        store.changed.connect(self._follow)
        self._compute()

    def _stop(self) -> None:
        self._is_open = False
        self.store.jobs.cancel(_LANE)

    def _follow(self) -> None:
        """An edit may still have been under way when this opened."""
        if self._is_open and self.store.analysis is not self._analysis:
            self._analysis = self.store.analysis
            self._compute()

    def _compute(self, _picked: object = None) -> None:
        self._show_nothing(_("Working out the table…"))
        work = partial(paper_table, self._analysis, self.by.value, self.interval.value)
        self.store.jobs.start(_LANE, work, self._show, self._fail, is_announced=False)

    def _show_nothing(self, why: str) -> None:
        self._paper = None
        self.preview.clear()
        self.status.setText(why)
        self.copy.setEnabled(False)
        self.save.setEnabled(False)

    def _fail(self, problem: Problem) -> None:
        self._show_nothing(str(problem))

    def _show(self, paper: Paper) -> None:
        self._paper = paper
        self.preview.setHtml(paper_html(replace(paper, tables=paper.tables[:_MOST_PREVIEWED])))
        if len(paper.tables) > _MOST_PREVIEWED:
            self.status.setText(_("Only the first tables are shown. Copy and Save give them all."))
        else:
            self.status.setText(
                _(
                    "Each model is at its own threshold. The Compare page can set them all by a "
                    "rule."
                )
                if self._analysis.model_count > 1
                else ""
            )
        self.copy.setEnabled(True)
        self.save.setEnabled(True)

    def _copy(self) -> None:
        assert self._paper, "the button is off until there is a table"
        data = _new_mime_data()
        data.setHtml(paper_html(self._paper))
        data.setText(paper_text(self._paper))
        QApplication.clipboard().setMimeData(data)
        self.status.setText(_("Copied. Paste it into Word or Excel."))

    def _save(self) -> None:
        paper, store = self._paper, self.store
        assert paper, "the button is off until there is a table"
        path = file_to_write(self, _("Save the table"), suggested_name(store, _("table")), _KINDS)
        if path is None:
            return
        if path.suffix.lower() == ".tsv":
            content = paper_text(paper).encode("utf-8-sig")  # the mark is for Excel
        else:
            content = paper_html(paper).encode()
        inputs = store.study.inputs
        write_and_say(store, path, lambda _progress: write_atomic(path, content, inputs))
        self.accept()  # the window says how it went

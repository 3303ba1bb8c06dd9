"""Taking results out of the window, as files or on the clipboard."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from engine.analysis.results import Results
from engine.base import display
from engine.base.errors import Problem
from engine.base.files import write_atomic
from engine.base.progress import Progress
from engine.base.translation import N_, _, ngettext
from engine.charts.figure import Figure, FigureOptions
from engine.reading.corrections import corrections_table
from engine.reports.html import html_report
from engine.reports.paper.formats import PAPER_FORMATS, save_paper
from engine.reports.paper.paper import Paper
from engine.reports.report import Report
from engine.sections.exports import all_predictions, all_thresholds, as_text, write_table
from engine.sections.label_errors.section import label_errors_table
from engine.sections.rows.listing import Listing
from engine.sections.rows.search import search
from engine.sections.rows.selections import LabelErrors, list_rows
from engine.sections.section import ReportOptions, Section
from engine.sections.tasks import leading_section

from ..dialogs.figure_files import as_image, render
from ..dialogs.files import file_to_write
from ..state.slicing import slices_section
from ..state.store import Store

_PICTURES = {
    ".png": N_("PNG image"),
    ".tif": N_("TIFF image"),
    ".tiff": N_("TIFF image"),
    ".svg": N_("SVG drawing"),
    ".pdf": N_("PDF document"),
}
TABLES = {
    ".csv": N_("CSV"),
    ".tsv": N_("Tab-separated"),
    ".xlsx": N_("Excel workbook"),
    ".parquet": N_("Parquet"),
    ".jsonl": N_("JSON Lines"),
    ".csv.gz": N_("Gzipped CSV"),
}
_MOST_CELLS_COPIED = 2_000_000


def shipped_name(store: Store, ending: str = "") -> str:
    """Return a name for a file that is the same whichever class or label is in view."""
    stem = store.analysis.dataset.name.partition(".")[0]
    return re.sub(r"[^\w+]+", "-", f"{stem} {ending}").strip("-")


def suggested_name(store: Store, what: str) -> str:
    """Return a name for a file about what is in view."""
    target = store.settings.view.target
    is_named = target not in (None, store.analysis.decision.positive)
    return shipped_name(store, f"{target if is_named else ''} {what.lower()}")


def _export(
    parent: QWidget,
    store: Store,
    title: str,
    name: str,
    kinds: dict[str, str],
    write: Callable[[Path, list[Path], Progress], None],
) -> bool:
    """Write to a file that the user picks, and return whether they did. `name` is suggested."""
    path = file_to_write(parent, title, name, kinds)
    if path is None:
        return False
    work = partial(write, path, store.study.inputs)
    store.write(path, work, lambda _nothing: store.update(status=_("Wrote {path}", path=path)))
    return True


def export_table(
    parent: QWidget, store: Store, title: str, name: str, table: Callable[[Progress], Any]
) -> None:
    def write(path: Path, inputs: list[Path], progress: Progress) -> None:
        write_table(table(progress), path, inputs, progress)

    _export(parent, store, title, name, TABLES, write)


def export_thresholds(parent: QWidget, store: Store) -> None:
    analysis, name = store.analysis, suggested_name(store, _("thresholds"))
    title = _("Export thresholds")
    export_table(parent, store, title, name, lambda _progress: all_thresholds(analysis))


def export_corrections(parent: QWidget, store: Store) -> None:
    table = partial(corrections_table, store.study.dataset, store.state.corrections)
    name = shipped_name(store, _("corrections"))
    export_table(parent, store, _("Export the corrections"), name, lambda _progress: table())


def export_rows(parent: QWidget, store: Store) -> None:
    """Export the rows that the Rows pane lists, in its order."""
    state, analysis = store.state, store.analysis
    are_label_errors = isinstance(state.selection, LabelErrors)

    def table(progress: Progress) -> Any:
        matches = search(analysis.sample, state.search, progress) if state.search else None
        listing = list_rows(analysis, state.selection, state.sort, matches, progress)
        return label_errors_table([listing]) if are_label_errors else listing.frame()

    what = _("confident mistakes") if are_label_errors else _("rows")
    name = suggested_name(store, f"{what} {state.search[:30]}")
    export_table(parent, store, _("Export rows"), name, table)


def export_predictions(parent: QWidget, store: Store) -> None:
    study, analysis = store.study, store.analysis

    def table(_progress: Progress) -> Any:
        return all_predictions(analysis, study.source_of(analysis.model))

    export_table(
        parent, store, _("Export predictions"), shipped_name(store, _("predictions")), table
    )


def report_options(store: Store) -> ReportOptions:
    state, path = store.state, store.study.main.table.path
    checks = (batch.drifts for batch in state.batches if state.baseline and batch.path == path)
    options = replace(
        slices_section(store).options,
        bootstrap=True,
        find_slices=bool(store.analysis.dataset.columns.spare),
        label_errors=isinstance(state.selection, LabelErrors),
        drifts=next(checks, ()),  # if what is open is itself a batch
    )
    return replace(options, by=None)  # only slices that were chosen


def export_report(parent: QWidget, store: Store) -> None:
    analysis, options = store.analysis, report_options(store)

    def write(path: Path, inputs: list[Path], progress: Progress) -> None:
        report = Report(analysis, Results(progress), options)
        write_atomic(path, html_report(report).encode(), inputs)

    kinds = dict.fromkeys((".html", ".htm"), N_("Web page"))
    _export(parent, store, _("Export report"), suggested_name(store, _("report")), kinds, write)


def export_paper(parent: QWidget, store: Store, paper: Paper) -> None:
    write, name = partial(save_paper, paper, render=render), suggested_name(store, _("paper"))
    _export(parent, store, _("Save the paper"), name, PAPER_FORMATS, write)


def export_figure(parent: QWidget, store: Store, figure: Figure, options: FigureOptions) -> bool:
    """Export a plot, and return whether a file was chosen."""

    def write(path: Path, inputs: list[Path], progress: Progress) -> None:
        drawing = figure.draw(options, progress)
        write_atomic(path, render(drawing, path.suffix.lower(), options.dpi), inputs)

    title = _(figure.chart.title)
    name = suggested_name(store, title)
    return _export(parent, store, _("Export {plot}", plot=title), name, _PICTURES, write)


def copy_figure(store: Store, figure: Figure, options: FigureOptions) -> None:
    def work(progress: Progress) -> QImage:
        return as_image(figure.draw(options, progress), options.dpi)

    def done(image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        store.update(status=_("Copied the plot"))

    store.jobs.start("copy", work, done, store.complain)


def copy_text(store: Store, status: str, text: str) -> None:
    QApplication.clipboard().setText(text)
    store.update(status=status)


def copy_metrics(store: Store) -> None:
    section = leading_section(store.section(Section))

    def text(progress: Progress) -> str:
        tables = replace(section, results=Results(progress)).clipboard_tables()
        return "\n".join(table.for_clipboard() for table in tables)

    store.jobs.start(
        "copy", text, partial(copy_text, store, _("Copied the metrics")), store.complain
    )


def copy_rows(store: Store, listing: Listing, start: int, stop: int) -> None:
    if (stop - start) * len(listing.analysis.dataset.columns.names) > _MOST_CELLS_COPIED:
        store.complain(Problem(_("That is too many rows for the clipboard. Export them instead.")))
        return
    rows = stop - start
    status = ngettext("Copied {n} row", "Copied {n} rows", rows, n=display.count(rows))
    done = partial(copy_text, store, status)
    store.jobs.start(
        "copy", lambda _progress: as_text(listing.frame(start, stop)), done, store.complain
    )

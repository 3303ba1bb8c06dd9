"""Taking results out of the window, as files or on the clipboard."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from engine.analysis.rows import Listing, list_rows
from engine.base import display
from engine.base.errors import Problem
from engine.base.files import write_whole
from engine.base.progress import Progress
from engine.base.translation import N_, _, ngettext
from engine.reports.exports import all_predictions, all_thresholds, as_text, write_table
from engine.reports.findings import find
from engine.reports.html import html_report
from engine.reports.threshold_sheets import metrics_sheet

from .dialogs.files import file_to_write
from .store import Store

_PICTURES = {".png": N_("PNG image"), ".svg": N_("SVG drawing"), ".pdf": N_("PDF document")}
_TABLES = {
    ".csv": N_("CSV"),
    ".tsv": N_("Tab-separated"),
    ".parquet": N_("Parquet"),
    ".csv.gz": N_("Gzipped CSV"),
}
_MOST_CELLS_COPIED = 2_000_000
_PNG_SCALE = 4


def suggested_name(store: Store, what: str = "") -> str:
    stem = store.analysis.dataset.name.partition(".")[0]
    return re.sub(r"[^\w+]+", "-", f"{stem} {what.lower()}").strip("-")


def _export(
    parent: QWidget,
    store: Store,
    title: str,
    what: str,
    kinds: dict[str, str],
    write: Callable[[Path, list[Path], Progress], None],
) -> None:
    """`title` is the dialog's, and `what` ends the file name that it suggests."""
    path = file_to_write(parent, title, suggested_name(store, what), kinds)
    if path is None:
        return

    def written(_nothing: None) -> None:
        store.update(status=_("Wrote {path}", path=path))

    work = partial(write, path, store.study.inputs)
    store.write(path, work, written)


def _export_table(
    parent: QWidget, store: Store, title: str, what: str, table: Callable[[], Any]
) -> None:
    _export(parent, store, title, what, _TABLES, lambda *rest: write_table(table(), *rest))


def export_thresholds(parent: QWidget, store: Store) -> None:
    _export_table(
        parent,
        store,
        _("Export thresholds"),
        _("thresholds"),
        partial(all_thresholds, store.analysis),
    )


def export_rows(parent: QWidget, store: Store) -> None:
    analysis, selection = store.analysis, store.state.selection
    _export_table(
        parent, store, _("Export rows"), _("rows"), lambda: list_rows(analysis, selection).frame()
    )


def export_predictions(parent: QWidget, store: Store) -> None:
    table = partial(all_predictions, store.analysis)
    _export_table(parent, store, _("Export predictions"), _("predictions"), table)


def export_report(parent: QWidget, store: Store) -> None:
    analysis, by = store.analysis, store.state.slice_by

    def write(path: Path, inputs: list[Path], progress: Progress) -> None:
        column = by if by in analysis.dataset.columns.names else None
        findings = find(analysis, column, bootstrap=True, progress=progress)
        write_whole(path, html_report(findings).encode(), inputs)

    _export(parent, store, _("Export report"), _("report"), {".html": N_("Web page")}, write)


def export_plot(parent: QWidget, store: Store, title: str, svg: str) -> None:
    def write(path: Path, inputs: list[Path], _progress: Progress) -> None:
        write_whole(path, render(svg, path.suffix.lower()), inputs)

    _export(parent, store, _("Export {plot}", plot=title), title, _PICTURES, write)


def render(svg: str, ending: str) -> bytes:
    if ending == ".svg":
        return svg.encode()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if ending == ".png":
        _as_image(svg).save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        page, drawing = QPdfWriter(buffer), QSvgRenderer(svg.encode())
        page.setCreator("Limen")
        page.setPageSize(QPageSize(QSizeF(drawing.defaultSize()) * 0.75, QPageSize.Unit.Point))
        page.setPageMargins(QMarginsF())
        with QPainter(page) as painter:
            drawing.render(painter)
    return bytes(buffer.data().data())


def _as_image(svg: str) -> QImage:
    drawing = QSvgRenderer(svg.encode())
    image = QImage(drawing.defaultSize() * _PNG_SCALE, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        drawing.render(painter)
    image.setDotsPerMeterX(round(96 * _PNG_SCALE / 0.0254))  # as large on a page as the PDF is
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def copy_plot(store: Store, svg: str) -> None:
    QApplication.clipboard().setImage(_as_image(svg))
    store.update(status=_("Copied the plot"))


def _copied(store: Store, status: str, text: str) -> None:
    QApplication.clipboard().setText(text)
    store.update(status=status)


def copy_metrics(store: Store) -> None:
    intervals = store.results.intervals(store.analysis)
    sheet = metrics_sheet(store.analysis, intervals, with_cells=True)
    _copied(store, _("Copied the metrics"), sheet.for_clipboard())


def copy_rows(store: Store, listing: Listing, start: int, stop: int) -> None:
    if (stop - start) * len(listing.analysis.dataset.columns.names) > _MOST_CELLS_COPIED:
        store.complain(
            Problem(
                _("That is too many rows for the clipboard. Use File > Export > Selected rows.")
            )
        )
        return
    rows = stop - start
    status = ngettext("Copied {n} row", "Copied {n} rows", rows, n=display.count(rows))
    done = partial(_copied, store, status)
    store.jobs.start(
        "copy", lambda _progress: as_text(listing.frame(start, stop)), done, store.complain
    )

"""The paper as a file to submit, and as HTML and text for the preview and the clipboard."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import replace
from html import escape
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import polars as pl

from ...analysis.analysis import Analysis
from ...base.errors import Problem
from ...base.files import readable, write_atomic
from ...base.progress import Progress, silent
from ...base.translation import N_, _
from ...charts.figure import Drawing
from ...charts.raster import bare_png, rasterise
from ...sections.exports import as_text
from ...sections.table import ResultTable
from .contents import PaperOptions, write_paper
from .paper import Paper
from .word import paper_docx

PAPER_FORMATS = {
    ".docx": N_("Word document"),
    ".zip": N_("Word document, and each figure as a TIFF"),
    ".tsv": N_("Tab-separated"),
}
_DPI = 600
# Styles are inline, because a word processor drops a style sheet from what is pasted.
_FONT = "font-family:Arial,Helvetica,sans-serif;font-size:9pt;color:#000000"
_RULE_ABOVE, _RULE_BELOW = "border-top:1px solid #000000", "border-bottom:1px solid #000000"
_AS_TEXT = r"mso-number-format:'\@'"
"""The style that keeps Excel from taking 1-2 for a date."""


def paper_by_slices(
    analysis: Analysis, options: PaperOptions, progress: Progress = silent
) -> Paper:
    """Return the paper of a script or a command, whose subgroups are the analysis's slices."""
    by, *crossed = analysis.settings.view.slices.columns or [None]
    if crossed:
        raise Problem(_("A paper's subgroups are by one column, not by two crossed."))
    return write_paper(analysis, replace(options, by=by), progress)


def check_paper_name(path: Path) -> None:
    if path.suffix.lower() not in PAPER_FORMATS:
        endings = ", ".join(PAPER_FORMATS)
        raise Problem(_("A paper is written as one of {endings}.", endings=endings))


def _render(drawing: Drawing, ending: str, dpi: int) -> bytes:
    return bare_png(drawing, dpi) if ending == ".png" else rasterise(drawing, ending, dpi)


def save_paper(
    paper: Paper,
    path: Path,
    inputs: Iterable[Path] = (),
    progress: Progress = silent,
    render: Callable[[Drawing, str, int], bytes] = _render,
) -> None:
    """Write the paper in the format that its name ends in. `render` makes a figure's file."""
    check_paper_name(path)
    if path.suffix.lower() == ".tsv":
        content = paper_text(paper).encode("utf-8-sig")  # marked for Excel
    else:
        content = paper_docx(paper, lambda drawing: render(drawing, ".png", _DPI), progress)
    if path.suffix.lower() == ".zip":
        with ZipFile(file := BytesIO(), "w") as archive:
            archive.writestr(f"{readable(path.stem)}.docx", content)
            for label, exhibit in paper.numbered():
                if isinstance(exhibit.content, Drawing):
                    progress(_("Writing {name}", name=label), None)
                    archive.writestr(f"{label}.tif", render(exhibit.content, ".tif", _DPI))
        content = file.getvalue()
    write_atomic(path, content, inputs)


def paper_html(paper: Paper, as_png: Callable[[Drawing], bytes] | None = None) -> str:
    """Return one page that holds its figures: as SVG, unless `as_png` is given to render them."""
    blocks = []
    for label, exhibit in paper.numbered():
        caption = _text(f"{label}. {exhibit.caption}")
        blocks.append(f'<p style="{_FONT};page-break-after:avoid"><b>{caption}</b></p>')
        if isinstance(exhibit.content, Drawing):
            blocks.append(_image(exhibit.content, caption, as_png))
        else:
            blocks.append(_table(exhibit.content))
        blocks.append(f'<p style="{_FONT};margin-bottom:24px">{_text(exhibit.note)}</p>')
    texts = *paper.methods.splitlines(), *paper.references
    return "\n".join(
        (
            '<!doctype html>\n<html><head><meta charset="utf-8">',
            f"<title>{escape(_('Tables and figures'))}</title></head><body>",
            *blocks,
            f'<p style="{_FONT}"><b>{_text(_("Methods."))}</b></p>',
            *(f'<p style="{_FONT}">{_text(text)}</p>' for text in texts),
            "</body></html>\n",
        )
    )


def paper_text(paper: Paper) -> str:
    lines: list[list[str]] = []
    for label, exhibit in paper.numbered():
        if isinstance(table := exhibit.content, ResultTable):
            rows = ([str(cell) for cell in row] for row in table.rows)
            lines += [[f"{label}. {exhibit.caption}"], list(table.headers), *rows]
            lines += [[exhibit.note], []]
    lines += [[text] for text in (*paper.methods.splitlines(), *paper.references)]
    width = max(map(len, lines))
    cells = [
        [" ".join(cell.split()) or None for cell in line] + [None] * (width - len(line))
        for line in lines
    ]
    columns = dict.fromkeys(map(str, range(width)), pl.String)
    return as_text(pl.DataFrame(cells, columns, orient="row"), has_header=False)


def _image(drawing: Drawing, caption: str, as_png: Callable[[Drawing], bytes] | None) -> str:
    kind, image = ("png", as_png(drawing)) if as_png else ("svg+xml", drawing.svg.encode())
    source = f"data:image/{kind};base64,{b64encode(image).decode()}"
    width, height = drawing.pixels(96)
    return f'<p><img src="{source}" width="{width}" height="{height}" alt="{caption}"></p>'


def _table(table: ResultTable) -> str:
    *body, last = ([str(cell) for cell in row] for row in table.rows)
    return "\n".join(
        (
            '<table width="99%" cellspacing="0" cellpadding="3" style="border-collapse:collapse">',
            f"<thead>{_row('th', list(table.headers), _RULE_ABOVE, _RULE_BELOW)}</thead><tbody>",
            *(_row("td", row) for row in body),
            _row("td", last, _RULE_BELOW),
            "</tbody></table>",
        )
    )


def _row(tag: str, texts: list[str], *rules: str) -> str:
    style = ";".join((_FONT, *rules, _AS_TEXT))
    cells = (
        f'<{tag} align="{"center" if index else "left"}" style="{style}">{_text(text)}</{tag}>'
        for index, text in enumerate(texts)
    )
    return f"<tr>{''.join(cells)}</tr>"


def _text(text: str) -> str:
    """Return escaped text. An unseen character keeps a spreadsheet from taking it for a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return escape(f"\N{WORD JOINER}{text}" if is_formula else text)

"""The paper's table as Word and Excel take it: HTML, and tab-separated text."""

from html import escape

import polars as pl

from ...base.translation import _
from ...sections.exports import as_text
from ...sections.table import ResultTable
from .table import Paper

# Styles are inline, because a word processor drops a style sheet from what is pasted.
_FONT = "font-family:Arial,Helvetica,sans-serif;font-size:9pt;color:#000000"
_RULE_ABOVE, _RULE_BELOW = "border-top:1px solid #000000", "border-bottom:1px solid #000000"
_AS_TEXT = r"mso-number-format:'\@'"
"""The style that keeps Excel from taking 1-2 for a date."""


def paper_html(paper: Paper) -> str:
    return "\n".join(
        (
            '<!doctype html>\n<html><head><meta charset="utf-8">',
            f"<title>{escape(paper.tables[0].title)}</title></head><body>",
            *map(_table, paper.tables),
            f'<p style="{_FONT}">{_text(paper.legend)}</p>',
            f'<p style="{_FONT}"><b>{_text(_("Methods."))}</b> {_text(paper.methods)}</p>',
            *(f'<p style="{_FONT}">{_text(work)}</p>' for work in paper.references),
            "</body></html>\n",
        )
    )


def paper_text(paper: Paper) -> str:
    lines: list[list[str]] = []
    for table in paper.tables:
        rows = ([str(cell) for cell in row] for row in table.rows)
        lines += [[table.title], list(table.headers), *rows, []]
    lines += [[paper.legend], [paper.methods], *([work] for work in paper.references)]
    width = max(map(len, lines))
    cells = [
        [" ".join(cell.split()) or None for cell in line] + [None] * (width - len(line))
        for line in lines
    ]
    columns = dict.fromkeys(map(str, range(width)), pl.String)
    return as_text(pl.DataFrame(cells, columns, orient="row"), has_header=False)


def _table(table: ResultTable) -> str:
    *body, last = ([str(cell) for cell in row] for row in table.rows)
    return "\n".join(
        (
            f'<p style="{_FONT};page-break-after:avoid"><b>{_text(table.title)}</b></p>',
            '<table width="100%" cellspacing="0" cellpadding="3" style="border-collapse:collapse">',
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
    """An unseen character keeps a spreadsheet from reading a name as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return escape(f"\N{WORD JOINER}{text}" if is_formula else text)

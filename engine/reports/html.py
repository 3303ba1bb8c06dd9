"""One self-contained HTML page. It has no script and refers to nothing outside itself."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from html import escape
from itertools import islice

from ..base.errors import Problem
from ..base.translation import _, language
from ..base.version import __version__
from ..charts.svg import as_svg
from ..sections.section import Block, Heading, Plots
from ..sections.table import Cell, ResultTable
from .report import Report

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 980px;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin-bottom: .3rem }
h2 { font-size: 1.25rem; margin-top: 2.2rem; border-bottom: 1px solid #d9dee6 }
table { display: inline-table; vertical-align: top; margin: .6rem 2.2rem 1rem 0;
        border-collapse: collapse; font-variant-numeric: tabular-nums; break-inside: avoid }
caption { text-align: left; font-weight: 600; padding: .3rem .6rem }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #e8ebf0 }
th { color: #5d6878; font-weight: 500 }
th:first-child, td:first-child { text-align: left }
small { display: block; color: #5d6878 }
svg { width: 49%; min-width: 320px; height: auto; break-inside: avoid }
.wide svg { width: 70% }
li, footer { color: #414b59; font-size: .9rem }
"""
_PREVIEW_STYLE = """
table { border-collapse: collapse }
th, td { padding: 3px 9px; text-align: left; border-bottom: 1px solid #e8ebf0 }
th, small { color: #5d6878; font-weight: 400 }
"""
_PREVIEWED_BLOCKS, _PREVIEWED_ROWS = 24, 30
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def html_report(report: Report) -> str:
    title = escape(report.analysis.dataset.name)
    credit = _("Made with Limen {version}.", version=__version__)
    return "\n".join(
        (
            f'<!doctype html>\n<html lang="{language()}"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>{title} · Limen</title><style>{_STYLE}</style></head><body><h1>{title}</h1>",
            *(_block(block) for block in report.blocks()),
            f"<h2>{escape(_('Methods'))}</h2><ul>",
            *(f"<li>{escape(method)}</li>" for method in report.methods()),
            f"</ul><footer>{escape(credit)}</footer></body></html>\n",
        )
    )


def html_preview(report: Report) -> str:
    """Return the opening of the report, for a viewer that has few styles and no inline SVG."""
    parts = [f"<style>{_PREVIEW_STYLE}</style><h1>{escape(report.analysis.dataset.name)}</h1>"]
    for block in islice(report.blocks(), _PREVIEWED_BLOCKS):
        if isinstance(block, Plots):
            encoded = (b64encode(svg.encode()).decode() for svg in _drawings(block))
            images = (f'<img src="data:image/svg+xml;base64,{svg}">' for svg in encoded)
            parts.append(f"<p>{' '.join(images)}</p>")
        elif isinstance(block, ResultTable):
            parts.append(f"<h3>{escape(block.title)}</h3>")
            table = _block(replace(block, title="", rows=block.rows[:_PREVIEWED_ROWS]))
            parts.append(table.replace("<small>", " <small>"))
        else:
            parts.append(_block(block))
    parts.append(f"<p><i>{escape(_('The saved report is whole, and ends with its methods.'))}</i>")
    return "\n".join(parts)


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Plots():
            kind = ' class="wide"' if block.is_wide else ""
            return f"<div{kind}>{''.join(_drawings(block))}</div>"
        case ResultTable():
            head = "".join(f"<th>{escape(header)}</th>" for header in block.headers)
            rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in block.rows)
            return f"<table><caption>{escape(block.title)}</caption><tr>{head}</tr>{rows}</table>"
    return f"<p>{escape(block)}</p>"


def _cell(cell: Cell) -> str:
    aside = cell.aside or cell.why
    return f"<td>{escape(cell.text)}{f'<small>{escape(aside)}</small>' if aside else ''}</td>"


def _drawings(plots: Plots) -> list[str]:
    drawings = []
    for chart in plots.charts:
        with suppress(Problem):  # the data cannot feed this plot, and the tables say why
            drawings.append(as_svg(chart(), plots.analysis))
    return drawings

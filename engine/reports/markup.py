"""A report's blocks as HTML, in which every text is escaped."""

from collections.abc import Iterator
from contextlib import suppress
from html import escape

from ..base.errors import Problem
from ..charts.chart import Chart
from ..charts.svg import as_svg
from ..sections.section import Block, Heading, Plots
from ..sections.table import Cell, ResultTable


def as_html(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Plots():
            drawings = (as_svg(chart, block.analysis) for chart in charts_of(block))
            return f"<div>{''.join(drawings)}</div>"
        case ResultTable():
            head = "".join(f"<th>{escape(header)}</th>" for header in block.headers)
            rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in block.rows)
            table = f"<table><caption>{escape(block.title)}</caption><tr>{head}</tr>{rows}</table>"
            return f'<div class="table">{table}</div>'
    return f"<p>{escape(block)}</p>"


def _cell(cell: Cell) -> str:
    aside = cell.aside or cell.why
    return f"<td>{escape(cell.text)}{f'<small>{escape(aside)}</small>' if aside else ''}</td>"


def charts_of(plots: Plots) -> Iterator[Chart]:
    for chart in plots.charts:
        with suppress(Problem):  # the data cannot feed this plot, and the tables say why
            yield chart()

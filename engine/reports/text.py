"""A report as plain text."""

import re
import textwrap

from ..sections.section import Heading, Plots
from ..sections.table import ResultTable
from .report import Report


def text_report(report: Report) -> str:
    parts, follows_table = [report.analysis.dataset.name], False
    for block in report.blocks():
        match block:
            case Heading(text):
                parts.append(f"\n{text}\n{'=' * len(text)}")
            case ResultTable():
                parts.append(f"\n{block.title}\n{_grid(block)}")
            case str():
                parts.append(("\n" if follows_table else "") + textwrap.fill(block, 100))
            case Plots():
                continue
        follows_table = isinstance(block, ResultTable)
    return printable("\n".join(parts))


def printable(text: str) -> str:
    """Return the text without control characters, by which a file could steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def _grid(table: ResultTable) -> str:
    rows = [list(table.headers), *([str(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )
    return "\n".join(lines)

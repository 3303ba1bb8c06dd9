"""What a readable report says and in what order, and that outline as plain text."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from ..analysis.analysis import Analysis
from ..base import display
from ..metrics.conditions import AS_IN_FILE
from . import sentences, sheets
from .findings import Findings, ModelFindings
from .sheets import Entry, Sheet

_MOST_CLASSES_IN_A_GRID = 20


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Plots:
    """Where a report that can draw puts one model's plots, or with `None` the overlaid ones."""

    model: ModelFindings | None


Block = Heading | Sheet | Plots | str


def outline(findings: Findings) -> Iterator[Block]:
    analysis = findings.analysis
    predictions, settings = analysis.predictions, analysis.settings
    yield (
        predictions.describe(settings.positive, [c.lower_is_positive for c in settings.cuts]) + "."
    )
    for omission in predictions.omissions:
        rows, unit = len(omission.lines), predictions.table.unit
        lines = display.listing(omission.lines[:5].tolist()) + "…" * (rows > 5)
        yield f"Left out: {display.plural(rows, 'row')} with {omission.reason} ({unit} {lines})."
    if settings.slice:
        rows = len(analysis.evaluation.is_positive)
        yield f"Only the slice {settings.slice.describe()}: {display.plural(rows, 'row')}."
    if analysis.conditions != AS_IN_FILE:
        yield f"Conditions in force: {analysis.conditions.describe()}."
    yield from findings.notes
    for model in findings.models:
        yield Heading(model.analysis.name)
        yield from _many_classes(model) if analysis.is_multiclass else _two_classes(model)
    if findings.pairs:
        yield Heading("Comparison")
        yield sheets.models_sheet(analysis, [model.resampled for model in findings.models])
        yield Plots(None)
    for pair in findings.pairs:
        yield f"{pair.difference.verdict(pair.a, pair.b)} {pair.agreement.verdict(pair.a, pair.b)}"


def _two_classes(model: ModelFindings) -> Iterator[Block]:
    one = model.analysis
    yield from sentences.describe_threshold(one, model.optimism)
    if one.conditions != AS_IN_FILE:
        yield sentences.describe_cases(one)
    yield sheets.matrix_sheet(one)
    yield sheets.metrics_sheet(one, model.resampled)
    yield from sentences.explain_missing_intervals(one)
    yield Plots(model)
    if model.slices:
        yield sheets.slices_sheet(one, model.slices)


def _many_classes(model: ModelFindings) -> Iterator[Block]:
    one: Analysis = model.analysis
    confusion = one.evaluation.confusions[one.model]
    yield sentences.describe_accuracy(confusion)
    yield Plots(model)
    if len(confusion.classes) <= _MOST_CLASSES_IN_A_GRID:
        rows = [
            [Entry(name), *(Entry(display.count(cell), cell) for cell in cells)]
            for name, cells in zip(confusion.classes, confusion.matrix.tolist(), strict=True)
        ]
        yield Sheet("Confusion matrix", ["True \\ predicted", *confusion.classes], rows)
    yield sheets.averages_sheet(confusion)
    yield sheets.pairs_sheet(confusion, 10)
    yield sheets.classes_sheet(confusion)


def text_report(findings: Findings) -> str:
    parts = [findings.analysis.predictions.name]
    for block in outline(findings):
        match block:
            case Heading(text):
                parts.append(f"\n{text}\n{'=' * len(text)}")
            case Sheet():
                parts.append(f"\n{_grid(block)}")
            case str():
                parts.append(textwrap.fill(block, 100))
    return printable("\n".join(parts))


def printable(text: str) -> str:
    """A file's text must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def _grid(sheet: Sheet) -> str:
    rows = [list(sheet.headers), *([str(entry) for entry in row] for row in sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )
    return "\n".join(lines) + "\n" * (sheet.title == "Models")

"""What a readable report says and in what order, and that outline as plain text."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from ..base.translation import _
from ..metrics.conditions import AS_IN_FILE
from ..sections import section
from ..sections.abstention.section import AbstentionSection
from ..sections.band.section import BandSection
from ..sections.calibration.section import CalibrationSection, RecalibrationSection
from ..sections.classes import tables as class_tables
from ..sections.comparison import verdicts
from ..sections.dataset import descriptions
from ..sections.folds import tables as fold_tables
from ..sections.label_errors.section import label_error_blocks
from ..sections.labels import tables as label_tables
from ..sections.labels.section import label_blocks, label_pair_blocks
from ..sections.slice_search.section import weak_slice_blocks
from ..sections.slices.section import gains_blocks
from ..sections.slices.tables import slices_table
from ..sections.table import ResultTable
from ..sections.threshold import sentences
from ..sections.threshold import tables as threshold_tables
from ..sections.threshold.costs import describe_total
from .findings import Findings, ModelFindings

_MOST_CLASSES_IN_A_GRID = 20
_MOST_OMISSIONS = 40


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Plots:
    """Where a report that can draw puts one model's plots, or with `None` the overlaid ones."""

    model: ModelFindings | None
    of_abstention: bool = False
    of_slices: bool = False


Block = Heading | ResultTable | Plots | str


def outline(findings: Findings) -> Iterator[Block]:
    analysis = findings.analysis
    dataset, settings = analysis.dataset, analysis.settings
    directions = [policy.lower_is_positive for policy in analysis.policies]
    positive, rows = settings.view.target, analysis.evaluation.rows
    yield " ".join(descriptions.describe_dataset(dataset, positive, directions, rows))
    yield from map(descriptions.describe_omission, dataset.omissions[:_MOST_OMISSIONS])
    yield from descriptions.describe_subset(analysis)
    yield from descriptions.describe_unknown(analysis)
    if analysis.conditions != AS_IN_FILE:
        yield _("Conditions in force: {conditions}.", conditions=analysis.conditions.describe())
    yield from findings.notes
    for model in findings.models:
        yield Heading(model.analysis.name)
        yield from descriptions.describe_own_rows(model.analysis)
        if model.labels:
            yield from label_blocks(model.analysis, model.labels)
            yield Plots(model)
        else:
            yield from _text(RecalibrationSection(model.analysis, model.results))
            yield from _many_classes(model) if analysis.is_multiclass else _two_classes(model)
            yield from _text(CalibrationSection(model.analysis, model.results))
        yield from weak_slice_blocks(model.analysis, model.search)
        yield from _parts(model, findings)
        yield from _abstention(model, findings.by)
        if model.label_errors is not None:
            yield from label_error_blocks(model.label_errors)
    if len(findings.models) > 1:
        yield Heading(_("Comparison"))
        if analysis.is_multilabel:
            yield from _label_comparison(findings)
        else:
            yield from (_class_comparison if analysis.is_multiclass else _comparison)(findings)
        for gains in findings.gains:
            yield from gains_blocks(gains)


def _text(feature: section.Section) -> Iterator[Block]:
    if feature.applies():
        yield from (block for block in feature.blocks() if isinstance(block, str | ResultTable))


def _two_classes(model: ModelFindings) -> Iterator[Block]:
    one = model.analysis
    yield from describe_total(one)
    yield from sentences.describe_threshold(one, model.optimism, model.splits)
    if one.conditions != AS_IN_FILE and not one.band:
        yield sentences.describe_cases(one)
    yield from _text(BandSection(one, model.results))
    yield threshold_tables.matrix_table(one)
    yield threshold_tables.metrics_table(one, model.intervals, model.resampled)
    yield from sentences.explain_missing_intervals(one)
    yield Plots(model)


def _many_classes(model: ModelFindings) -> Iterator[Block]:
    one, intervals = model.analysis, model.class_intervals
    yield sentences.describe_accuracy(one.confusion)
    yield Plots(model)
    if len(one.dataset.classes) <= _MOST_CLASSES_IN_A_GRID:
        yield class_tables.matrix_table(one)
    yield class_tables.overall_table(one, intervals)
    yield class_tables.averages_table(one, intervals)
    yield class_tables.pairs_table(one, 10)
    yield class_tables.classes_table(one, intervals)
    yield from class_tables.explain_own_thresholds(one)
    if intervals:
        yield from class_tables.explain_missing_intervals(one, intervals)


def _abstention(model: ModelFindings, by: str | None) -> Iterator[Block]:
    abstention = AbstentionSection(model.analysis, model.results)
    if not abstention.applies():
        return
    yield from _text(abstention)
    slices = model.sliced.parts if model.sliced else []
    for heading, parts in ((_("Split"), model.splits), (_("Fold"), model.folds), (by, slices)):
        if heading and parts:
            yield abstention.groups_table(heading, parts)
    yield Plots(model, of_abstention=True)


def _parts(model: ModelFindings, findings: Findings) -> Iterator[Block]:
    if model.splits:
        yield fold_tables.splits_table(model.analysis, model.splits, with_intervals=True)
    if model.folds:
        yield fold_tables.folds_table(model.analysis, model.folds)
    if model.sliced:
        yield slices_table(model.sliced, findings.slice_options.picked)
        yield Plots(model, of_slices=True)


def _comparison(findings: Findings) -> Iterator[Block]:
    analysis, folds = findings.analysis, [model.folds for model in findings.models]
    intervals = [one.intervals for one in findings.models]
    resampled = [one.resampled for one in findings.models]
    yield threshold_tables.models_table(analysis, intervals, resampled)
    if any(folds):
        yield fold_tables.models_by_fold_table(analysis, folds, "roc_auc")
    yield Plots(None)
    for pair in findings.pairs:
        said = [
            verdicts.on_ranking(pair.ranking, pair.a, pair.b),
            verdicts.on_decisions(pair.decisions, pair.a, pair.b),
            *verdicts.on_shared_rows(pair.decisions.rows, analysis.evaluation.row_count),
        ]
        yield verdicts.differences_table(analysis, pair.a, pair.b, pair.differences)
        yield " ".join(said)


def _class_comparison(findings: Findings) -> Iterator[Block]:
    analysis, folds = findings.analysis, [model.folds for model in findings.models]
    yield class_tables.models_table(analysis, [one.class_intervals for one in findings.models])
    if any(folds):
        yield fold_tables.models_by_fold_table(analysis, folds, "accuracy")
    for pair in findings.class_pairs:
        found = pair.comparison
        yield class_tables.who_is_right_table(analysis, pair.a, pair.b, found.counts)
        yield verdicts.differences_table(analysis, pair.a, pair.b, {"accuracy": found.accuracy})
        shared = verdicts.on_shared_rows(found.rows, analysis.evaluation.row_count)
        yield " ".join([verdicts.on_accuracy(found, pair.a, pair.b), *shared])


def _label_comparison(findings: Findings) -> Iterator[Block]:
    analysis, folds = findings.analysis, [model.folds for model in findings.models]
    found = [model.labels for model in findings.models if model.labels]
    figures = [one.figures for one in found]
    yield label_tables.models_table(analysis, figures, [one.uncertainty for one in found])
    if any(folds):
        yield fold_tables.models_by_fold_table(analysis, folds, "macro_f1")
    for pair in findings.label_pairs:
        yield from label_pair_blocks(analysis, pair, figures)


def text_report(findings: Findings) -> str:
    parts, follows_sheet = [findings.analysis.dataset.name], False
    for block in outline(findings):
        match block:
            case Heading(text):
                parts.append(f"\n{text}\n{'=' * len(text)}")
            case ResultTable():
                parts.append(f"\n{block.title}\n{_grid(block)}")
            case str():
                parts.append(("\n" if follows_sheet else "") + textwrap.fill(block, 100))
            case Plots():
                continue
        follows_sheet = isinstance(block, ResultTable)
    return printable("\n".join(parts))


def printable(text: str) -> str:
    """A file's text must not be able to steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def _grid(sheet: ResultTable) -> str:
    rows = [list(sheet.headers), *([str(entry) for entry in row] for row in sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )
    return "\n".join(lines)

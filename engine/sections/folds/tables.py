"""Tables with a row for each split or fold."""

import math
from collections.abc import Sequence

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...evaluators.groups import GroupResult
from ...evaluators.uncertainty import Intervals, intervals_in
from ...inference.folds import OverFolds
from ...metrics.conditions import AS_IN_FILE
from ...metrics.counts import METRICS, USUAL
from ..names import keys_to_show, name_of, shown_as
from ..table import Cell, ResultTable, count_cell, number_cell
from ..threshold.tables import area_cells, footnote, metric_cell

OF_ALL_LABELS = ("micro_f1", "macro_f1", "subset_accuracy", "hamming_loss", "macro_roc_auc")
OF_ALL_CLASSES = ("accuracy", "macro_precision", "macro_recall", "macro_f1", "macro_roc_auc")
_OF_ONE_CLASS = ("roc_auc", "average_precision", "recall", "precision", "f1")


def splits_table(
    analysis: Analysis,
    splits: Sequence[GroupResult],
    with_intervals: bool = False,
    picked: Sequence[str] = USUAL,
) -> ResultTable:
    keys = _keys(splits, keys_to_show(_OF_ONE_CLASS, picked))
    rows = [
        _row(analysis, part, keys, intervals_in(analysis, part) if with_intervals else None)
        for part in splits
    ]
    filtered = analysis.subset.in_split(analysis.dataset, None).describe()
    return ResultTable(
        _("Splits"),
        [_("Split"), *_headers(analysis, splits, keys)],
        rows,
        [part.name for part in splits],
        filtered and _("Only {subset}", subset=filtered),
    )


def folds_table(
    analysis: Analysis, folds: Sequence[GroupResult], picked: Sequence[str] = USUAL
) -> ResultTable:
    """The mean and the standard deviation first, and then each fold."""
    keys = _keys(folds, keys_to_show(_OF_ONE_CLASS, picked))
    rows = [_row(analysis, part, keys, None) for part in folds]
    means, deviations = [Cell(_("Mean")), Cell("", 0)], [Cell(_("SD")), Cell("", 0)]
    for column, key in enumerate(keys, 2):
        over = OverFolds.of(_value(row[column]) for row in rows)
        means.append(number_cell(over.mean, shown_as(key)))
        deviations.append(number_cell(over.deviation, shown_as(key)))
    headers = [_("Fold"), *_headers(analysis, folds, keys)]
    return ResultTable(_("Folds"), headers, [means, deviations, *rows], footnote=footnote(analysis))


def models_by_fold_table(
    analysis: Analysis, folds: Sequence[Sequence[GroupResult]], key: str
) -> ResultTable:
    """`folds` holds each model's."""
    names = sorted({part.name for own in folds for part in own}, key=display.natural_order)
    rows = []
    for one, own in zip(analysis.each_model(), folds, strict=True):
        values = {part.name: part.figures(one, [key])[key] for part in own}
        over = OverFolds.of(values.values())
        summary = (
            number_cell(over.mean, shown_as(key)),
            number_cell(over.deviation, shown_as(key)),
        )
        each = (number_cell(values.get(name, math.nan), shown_as(key)) for name in names)
        rows.append([Cell(one.name), *summary, *each])
    return ResultTable(
        _("{figure} by fold", figure=name_of(key, analysis.conditions)),
        [_("Model"), _("Mean"), _("SD"), *names],
        rows,
        range(len(rows)),
        footnote(analysis),
    )


def _keys(parts: Sequence[GroupResult], of_one_class: tuple[str, ...]) -> tuple[str, ...]:
    figures = parts[0].class_figures if parts else None
    if not figures:
        return of_one_class
    return OF_ALL_LABELS if "subset_accuracy" in figures else OF_ALL_CLASSES


def _headers(analysis: Analysis, parts: Sequence[GroupResult], keys: Sequence[str]) -> list[str]:
    conditions = AS_IN_FILE if parts and parts[0].class_figures else analysis.conditions
    return [_("Size"), *(name_of(key, conditions) for key in keys)]


def _row(
    analysis: Analysis, part: GroupResult, keys: Sequence[str], intervals: Intervals | None
) -> list[Cell]:
    start = [Cell(part.name), count_cell(part.size)]
    if part.class_figures or intervals is None:
        figures = part.figures(analysis, keys)
        bounds = part.class_intervals if intervals else {}
        return start + [number_cell(figures[key], shown_as(key), bounds.get(key)) for key in keys]
    counts, conditions = intervals.counts, intervals.conditions
    areas = area_cells(part.ranking, conditions)
    return start + [
        metric_cell(key, counts, conditions, intervals) if key in METRICS else areas[key]
        for key in keys
    ]


def _value(entry: Cell) -> float:
    return math.nan if entry.value is None else entry.value

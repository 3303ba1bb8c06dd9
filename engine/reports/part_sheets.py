"""Tables with a row for each split or fold."""

import math
from collections.abc import Sequence

from ..analysis.analysis import Analysis
from ..analysis.parts import Part
from ..analysis.uncertainty import Intervals, intervals_in
from ..base import display
from ..base.translation import _
from ..inference.folds import OverFolds
from ..metrics.conditions import AS_IN_FILE
from ..metrics.counts import METRICS, USUAL
from .figures import keys_to_show, name_of, shown_as
from .sheet import Entry, Sheet, count_entry, figure_entry
from .threshold_sheets import area_entries, footnote, metric_entry

OF_ALL_LABELS = ("micro_f1", "macro_f1", "subset_accuracy", "hamming_loss", "macro_roc_auc")
OF_ALL_CLASSES = ("accuracy", "macro_precision", "macro_recall", "macro_f1", "macro_roc_auc")
_OF_ONE_CLASS = ("roc_auc", "average_precision", "recall", "precision", "f1")


def splits_sheet(
    analysis: Analysis,
    splits: Sequence[Part],
    with_intervals: bool = False,
    picked: Sequence[str] = USUAL,
) -> Sheet:
    keys = _keys(splits, keys_to_show(_OF_ONE_CLASS, picked))
    rows = [
        _row(analysis, part, keys, intervals_in(analysis, part) if with_intervals else None)
        for part in splits
    ]
    filtered = analysis.settings.subset.in_split(analysis.dataset, None).describe()
    return Sheet(
        _("Splits"),
        [_("Split"), *_headers(analysis, splits, keys)],
        rows,
        [part.name for part in splits],
        filtered and _("Only {subset}", subset=filtered),
    )


def folds_sheet(analysis: Analysis, folds: Sequence[Part], picked: Sequence[str] = USUAL) -> Sheet:
    """The mean and the standard deviation first, and then each fold."""
    keys = _keys(folds, keys_to_show(_OF_ONE_CLASS, picked))
    rows = [_row(analysis, part, keys, None) for part in folds]
    means, deviations = [Entry(_("Mean")), Entry("", 0)], [Entry(_("SD")), Entry("", 0)]
    for column, key in enumerate(keys, 2):
        over = OverFolds.of(_value(row[column]) for row in rows)
        means.append(figure_entry(over.mean, shown_as(key)))
        deviations.append(figure_entry(over.deviation, shown_as(key)))
    headers = [_("Fold"), *_headers(analysis, folds, keys)]
    return Sheet(_("Folds"), headers, [means, deviations, *rows], footnote=footnote(analysis))


def models_by_fold_sheet(analysis: Analysis, folds: Sequence[Sequence[Part]], key: str) -> Sheet:
    """`folds` holds each model's."""
    names = sorted({part.name for own in folds for part in own}, key=display.natural_order)
    rows = []
    for one, own in zip(analysis.each_model(), folds, strict=True):
        values = {part.name: part.figures(one, [key])[key] for part in own}
        over = OverFolds.of(values.values())
        summary = (
            figure_entry(over.mean, shown_as(key)),
            figure_entry(over.deviation, shown_as(key)),
        )
        each = (figure_entry(values.get(name, math.nan), shown_as(key)) for name in names)
        rows.append([Entry(one.name), *summary, *each])
    return Sheet(
        _("{figure} by fold", figure=name_of(key, analysis.conditions)),
        [_("Model"), _("Mean"), _("SD"), *names],
        rows,
        range(len(rows)),
        footnote(analysis),
    )


def _keys(parts: Sequence[Part], of_one_class: tuple[str, ...]) -> tuple[str, ...]:
    figures = parts[0].class_figures if parts else None
    if not figures:
        return of_one_class
    return OF_ALL_LABELS if "subset_accuracy" in figures else OF_ALL_CLASSES


def _headers(analysis: Analysis, parts: Sequence[Part], keys: Sequence[str]) -> list[str]:
    conditions = AS_IN_FILE if parts and parts[0].class_figures else analysis.conditions
    return [_("Size"), *(name_of(key, conditions) for key in keys)]


def _row(
    analysis: Analysis, part: Part, keys: Sequence[str], intervals: Intervals | None
) -> list[Entry]:
    start = [Entry(part.name), count_entry(part.size)]
    if part.class_figures or intervals is None:
        figures = part.figures(analysis, keys)
        bounds = part.class_intervals if intervals else {}
        return start + [figure_entry(figures[key], shown_as(key), bounds.get(key)) for key in keys]
    counts, conditions = intervals.counts, intervals.conditions
    areas = area_entries(part.ranking, conditions)
    return start + [
        metric_entry(key, counts, conditions, intervals) if key in METRICS else areas[key]
        for key in keys
    ]


def _value(entry: Entry) -> float:
    return math.nan if entry.value is None else entry.value

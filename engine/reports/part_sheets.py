"""Tables with a row for each split, fold or slice."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..analysis.analysis import Analysis
from ..analysis.parts import Part, mean_and_deviation
from ..base import display
from ..base.translation import _
from ..metrics.conditions import AS_IN_FILE
from ..metrics.counts import METRICS
from .figures import name_of, shown_as
from .sheet import Entry, Sheet, count_entry, figure_entry
from .threshold_sheets import area_entries, footnote, metric_entry

_OF_ALL_CLASSES = ("accuracy", "macro_precision", "macro_recall", "macro_f1", "macro_roc_auc")
_OF_ONE_CLASS = ("roc_auc", "average_precision", "recall", "precision", "f1")
_OF_A_SLICE = ("roc_auc", "recall", "precision", "fpr", "accuracy")


def splits_sheet(analysis: Analysis, splits: Sequence[Part], with_intervals: bool = False) -> Sheet:
    keys = _keys(splits, _OF_ONE_CLASS)
    rows = [_row(analysis, part, keys, with_intervals) for part in splits]
    filtered = analysis.settings.subset.in_split(analysis.dataset, None).describe()
    return Sheet(
        _("Splits"),
        [_("Split"), *_headers(analysis, splits, keys)],
        rows,
        [part.name for part in splits],
        filtered and _("Only {subset}", subset=filtered),
    )


def folds_sheet(analysis: Analysis, folds: Sequence[Part]) -> Sheet:
    """The mean and the standard deviation first, and then each fold."""
    keys = _keys(folds, _OF_ONE_CLASS)
    rows = [_row(analysis, part, keys, with_intervals=False) for part in folds]
    means, deviations = [Entry(_("Mean")), Entry("", 0)], [Entry(_("SD")), Entry("", 0)]
    for column, key in enumerate(keys, 2):
        mean, deviation = mean_and_deviation(_value(row[column]) for row in rows)
        means.append(figure_entry(mean, shown_as(key)))
        deviations.append(_deviation_entry(deviation, key))
    headers = [_("Fold"), *_headers(analysis, folds, keys)]
    return Sheet(_("Folds"), headers, [means, deviations, *rows], footnote=footnote(analysis))


def models_by_fold_sheet(analysis: Analysis, folds: Sequence[Sequence[Part]], key: str) -> Sheet:
    """`folds` holds each model's."""
    names = sorted({part.name for own in folds for part in own}, key=display.natural_order)
    rows = []
    for one, own in zip(analysis.each_model(), folds, strict=True):
        values = {part.name: part.figures(one, [key])[key] for part in own}
        mean, deviation = mean_and_deviation(values.values())
        summary = figure_entry(mean, shown_as(key)), _deviation_entry(deviation, key)
        each = (figure_entry(values.get(name, math.nan), shown_as(key)) for name in names)
        rows.append([Entry(one.name), *summary, *each])
    return Sheet(
        _("{figure} by fold", figure=name_of(key, analysis.conditions)),
        [_("Model"), _("Mean"), _("SD"), *names],
        rows,
        range(len(rows)),
        footnote(analysis),
    )


def slices_sheet(analysis: Analysis, column: str, slices: Sequence[Part]) -> Sheet:
    """Worst first."""
    keys = _keys(slices, _OF_A_SLICE)
    ranked = sorted(slices, key=lambda part: _merit(analysis, part))
    headers = [column, *_headers(analysis, slices, keys)]
    rows = [_row(analysis, part, keys, with_intervals=True) for part in ranked]
    if keys == _OF_A_SLICE:
        headers.insert(2, _("Prevalence"))
        for row, part in zip(rows, ranked, strict=True):
            share = part.ranking.at(analysis.threshold).prevalence
            row.insert(2, figure_entry(share, display.percent))
    title = _("Slices by {column}", column=column)
    return Sheet(title, headers, rows, [part.filters for part in ranked], footnote(analysis))


def _merit(analysis: Analysis, part: Part) -> float:
    """Balanced accuracy; a slice with one class goes by the rate that it has."""
    if part.class_figures:
        rates = [part.class_figures["macro_recall"]]
    else:
        counts = part.ranking.at(analysis.threshold)
        rates = [counts.recall, counts.specificity]
    mean = mean_and_deviation(rates)[0]
    return math.inf if math.isnan(mean) else mean


def _keys(parts: Sequence[Part], of_one_class: tuple[str, ...]) -> tuple[str, ...]:
    return _OF_ALL_CLASSES if parts and parts[0].class_figures else of_one_class


def _headers(analysis: Analysis, parts: Sequence[Part], keys: Sequence[str]) -> list[str]:
    conditions = AS_IN_FILE if parts and parts[0].class_figures else analysis.conditions
    return [_("Size"), *(name_of(key, conditions) for key in keys)]


def _row(analysis: Analysis, part: Part, keys: Sequence[str], with_intervals: bool) -> list[Entry]:
    start = [Entry(part.name), count_entry(part.ranking.total)]
    if part.class_figures or not with_intervals:
        figures = part.figures(analysis, keys)
        return start + [figure_entry(value, shown_as(key)) for key, value in figures.items()]
    counts = part.ranking.at(analysis.threshold)
    areas = area_entries(part.ranking, analysis.conditions)
    return start + [
        metric_entry(analysis, key, counts) if key in METRICS else areas[key] for key in keys
    ]


def _deviation_entry(deviation: float, key: str) -> Entry:
    """With the decimals of the figures around it, where a small figure would get more."""
    entry = figure_entry(deviation, shown_as(key))
    if math.isnan(deviation):
        return entry
    is_percent = entry.text.endswith("%")
    return replace(entry, text=f"{deviation:.1%}" if is_percent else f"{deviation:.3f}")


def _value(entry: Entry) -> float:
    return math.nan if entry.value is None else entry.value

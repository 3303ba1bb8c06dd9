"""Small tables of results. The window, the text report and the HTML report all show these."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from ..analysis.analysis import Analysis
from ..base import display
from ..inference.bootstrap import Resampled
from ..inference.intervals import Interval, interval, roc_auc_interval
from ..metrics.calibration import brier
from ..metrics.counts import CELLS, LISTED, METRICS, Counts
from ..metrics.multiclass import AVERAGES, CLASS_FIGURES, Confusion
from ..reading.table import unique_names
from .exports import as_text
from .findings import Slices


@dataclass(frozen=True)
class Entry:
    text: str
    value: float | None = None
    """What to sort by; `None` for text."""
    aside: str = ""
    """An interval, shown smaller."""
    why: str = ""
    """The reason for a dash."""
    bounds: Interval | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.aside or self.why})" if self.aside or self.why else self.text


@dataclass(frozen=True)
class Sheet:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    keys: Sequence[Any] = field(default=())
    """What each row is about: a model, a class, a slice."""

    def order(self, column: int, descending: bool) -> list[int]:
        """The rows by one column, with undefined figures last either way."""
        entries = [row[column] for row in self.rows]
        undefined = {at for at, entry in enumerate(entries) if math.isnan(entry.value or 0)}
        defined = (at for at in range(len(entries)) if at not in undefined)
        keys = [(entry.value or 0, display.natural_order(entry.text)) for entry in entries]
        return sorted(defined, key=keys.__getitem__, reverse=descending) + sorted(undefined)

    def for_clipboard(self, order: Sequence[int] | None = None) -> str:
        rows = self.rows if order is None else [self.rows[at] for at in order]
        cells = [[str(entry) or None for entry in row] for row in rows]
        return as_text(
            pl.DataFrame(cells, dict.fromkeys(unique_names(self.headers), pl.String), orient="row")
        )


def _number(
    value: float, show: Callable[[float], str], bounds: Interval | None = None, why: str | None = ""
) -> Entry:
    reason = why if why and math.isnan(value) else ""
    return Entry(
        display.beside_interval(value, bounds, show),
        value,
        display.span(bounds, show),
        reason,
        bounds,
    )


def _count(value: float) -> Entry:
    return _number(value, display.count)


def metric_entry(analysis: Analysis, key: str, counts: Counts | None = None) -> Entry:
    metric, counts, conditions = METRICS[key], counts or analysis.counts, analysis.conditions
    why = metric.undefined
    if conditions.prevalence is not None and not (counts.positives and counts.negatives):
        why = "there is only one class"
    return _number(
        conditions.figure(key, counts), metric.show, interval(key, counts, conditions), why
    )


def _areas(one: Analysis, resampled: Resampled | None) -> dict[str, Entry]:
    ranking, why = one.ranking, one.ranking.why_no_curve
    bounds = resampled.average_precision if resampled else None
    return {
        one.conditions.at_prevalence("PR-AUC"): _number(
            one.average_precision, display.decimal, bounds, why
        ),
        "ROC AUC": _number(ranking.roc_auc, display.decimal, roc_auc_interval(ranking), why),
    }


def matrix_sheet(analysis: Analysis) -> Sheet:
    positive, negative = analysis.evaluation.class_names
    counts = analysis.counts

    def row(name: str, *cells: str) -> list[Entry]:
        named = (
            Entry(f"{cell.upper()} {display.count(getattr(counts, cell))}", 0) for cell in cells
        )
        return [Entry(name), *named, _count(counts.sum(" ".join(cells)))]

    totals = [Entry("Total"), *map(_count, (counts.flagged, counts.sum("fn tn"), counts.total))]
    return Sheet(
        "Confusion matrix",
        ["", f"Predicted {positive}", f"Predicted {negative}", "Total"],
        [row(f"True {positive}", "tp", "fn"), row(f"True {negative}", "fp", "tn"), totals],
    )


def metrics_sheet(
    analysis: Analysis, resampled: Resampled | None = None, with_cells: bool = False
) -> Sheet:
    entries = {"N": _count(analysis.counts.total)}
    if with_cells:
        entries = {"Rule": Entry(analysis.describe_rule()), **entries}
        entries |= {cell.upper(): _count(getattr(analysis.counts, cell)) for cell in CELLS}
    for metric in LISTED:
        name = analysis.conditions.qualify(metric.key) + f" ({metric.also})" * bool(metric.also)
        entries[name] = metric_entry(analysis, metric.key)
        if metric.key == "accuracy":
            baseline = analysis.conditions.apply(analysis.counts).baseline
            entries["Always the larger class"] = _number(baseline, display.percent)
    entries |= _areas(analysis, resampled)
    if analysis.ranking.is_probability:
        entries["Brier score"] = _number(brier(analysis.ranking), display.decimal)
    return _with_intervals(entries)


def outlook_sheet(analysis: Analysis, resampled: Resampled | None) -> Sheet:
    keys = ("recall", "precision", "specificity", "npv", "f1", "mcc", "accuracy")
    entries = {analysis.conditions.qualify(key): metric_entry(analysis, key) for key in keys}
    return _with_intervals(entries | _areas(analysis, resampled))


def _with_intervals(entries: dict[str, Entry]) -> Sheet:
    rows = [
        [Entry(name), Entry(entry.text, entry.value, why=entry.why), Entry(entry.aside, 0)]
        for name, entry in entries.items()
    ]
    return Sheet("Metrics", ["Metric", "Value", "95% interval"], rows)


def models_sheet(analysis: Analysis, resampled: Sequence[Resampled | None] = ()) -> Sheet:
    keys = ("precision", "recall", "specificity", "fpr", "f1", "accuracy", "mcc")
    rows = []
    for one in analysis.each_model():
        cut = f"{one.ranking.operator} {display.exact(one.threshold)}"
        threshold = (
            Entry(display.DASH, math.nan) if one.ranking.is_hard else Entry(cut, one.threshold)
        )
        areas = _areas(one, resampled[one.model] if resampled else None)
        rows.append(
            [Entry(one.name), *areas.values(), threshold, *(metric_entry(one, k) for k in keys)]
        )
    headers = ["Model", *areas, "Threshold", *map(analysis.conditions.qualify, keys)]
    return Sheet("Models", headers, rows, range(len(rows)))


def slices_sheet(analysis: Analysis, slices: Slices) -> Sheet:
    """Worst first, by balanced accuracy; a slice with one class goes by the rate that it has."""
    keys = ("recall", "precision", "fpr", "accuracy")
    ranked = []
    for part, ranking in slices:
        counts = ranking.at(analysis.threshold)
        rates = [rate for rate in (counts.recall, counts.specificity) if not math.isnan(rate)]
        row = [
            Entry(part.value),
            _count(counts.total),
            _number(counts.prevalence, display.percent),
            _number(
                ranking.roc_auc, display.decimal, roc_auc_interval(ranking), ranking.why_no_curve
            ),
            *(metric_entry(analysis, key, counts) for key in keys),
        ]
        ranked.append((sum(rates) / len(rates) if rates else math.inf, part, row))
    ranked.sort(key=lambda item: item[0])
    column = slices[0][0].column
    headers = [column, "Size", "Prevalence", "ROC AUC", *map(analysis.conditions.qualify, keys)]
    return Sheet(f"Slices by {column}", headers, [r for *_, r in ranked], [p for _, p, _ in ranked])


def classes_sheet(confusion: Confusion) -> Sheet:
    reasons = ("never predicted", "never true", "never true or predicted", "no ranking")
    columns = [confusion.of_each_class(figure).tolist() for figure in CLASS_FIGURES]
    rows = [
        [
            Entry(name),
            *(
                _number(values[place], _shown_as(figure), why=why)
                for figure, values, why in zip(CLASS_FIGURES, columns, reasons, strict=True)
            ),
            _count(support),
        ]
        for place, (name, support) in enumerate(
            zip(confusion.classes, confusion.counts.positives.tolist(), strict=True)
        )
    ]
    headers = ["Class", "Precision", "Recall", "F1", "ROC AUC", "Support"]
    return Sheet("Each class against the rest", headers, rows, range(len(rows)))


def averages_sheet(confusion: Confusion) -> Sheet:
    rows = [
        [Entry(kind.capitalize())]
        + [_number(confusion.average(figure, kind), _shown_as(figure)) for figure in CLASS_FIGURES]
        for kind in AVERAGES
    ]
    return Sheet("Averages", ["Average", "Precision", "Recall", "F1", "ROC AUC"], rows)


def _shown_as(figure: str) -> Callable[[float], str]:
    return display.decimal if figure == "roc_auc" else display.percent


def pairs_sheet(confusion: Confusion, most: int = 50) -> Sheet:
    pairs, support = confusion.worst_pairs(most), confusion.counts.positives
    rows = [
        [
            Entry(f"{confusion.classes[true]} → {confusion.classes[predicted]}"),
            _count(confusion.matrix[true, predicted]),
            _number(confusion.matrix[true, predicted] / support[true], display.percent),
        ]
        for true, predicted in pairs
    ]
    return Sheet("Most confused", ["True → predicted", "Rows", "Of class"], rows, pairs)

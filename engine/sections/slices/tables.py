"""The table of slices, and that of where a challenger gained and lost."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import N_, _
from ...evaluators.groups import GroupResult
from ...inference.paired import Difference
from ...metrics.conditions import AS_IN_FILE
from ...metrics.counts import METRICS, USUAL
from ..folds.tables import OF_ALL_CLASSES, OF_ALL_LABELS
from ..names import keys_to_show, name_of, shown_as
from ..table import Cell, ResultTable, count_cell, number_cell
from ..threshold.costs import is_about_money
from ..threshold.tables import footnote, metric_cell
from .gains import Change, Gains, SliceGain
from .results import SliceTable
from .slicing import Slicing

_OF_ONE_CLASS = ("roc_auc", "recall", "precision", "fpr", "accuracy")
_BY_PERIOD = {
    "day": N_("{column} by day"),
    "week": N_("{column} by week"),
    "month": N_("{column} by month"),
    "quarter": N_("{column} by quarter"),
    "year": N_("{column} by year"),
}
_MOST_NAMED = 4
FIXED_COLUMN, BROKEN_COLUMN = 1, 2


class _RowsOnDemand(Sequence[list[Cell]]):
    """A frame of a drag shows a few of what may be a thousand rows, so only those are made."""

    def __init__(
        self, parts: Sequence[GroupResult], make: Callable[[GroupResult], list[Cell]]
    ) -> None:
        self._parts, self._make = parts, make
        self._made: dict[GroupResult, list[Cell]] = {}

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[one] for one in range(len(self))[at]]
        part = self._parts[at]
        if part not in self._made:
            self._made[part] = self._make(part)
        return self._made[part]


def slicing_name(slicing: Slicing) -> str:
    if slicing.every is None:
        return slicing.column
    return _(_BY_PERIOD[slicing.every], column=slicing.column)


def figure_name(analysis: Analysis, key: str) -> str:
    return name_of(key, AS_IN_FILE if analysis.is_aggregate else analysis.conditions)


def slice_keys(analysis: Analysis, picked: Sequence[str] = USUAL) -> list[str]:
    """The figures in the table. Hard predictions have no area to show."""
    keys: Sequence[str] = keys_to_show(_OF_ONE_CLASS, picked)
    if analysis.is_aggregate:
        keys = OF_ALL_LABELS if analysis.is_multilabel else OF_ALL_CLASSES
    return [key for key in keys if not (analysis.is_hard and key.endswith("roc_auc"))]


def slices_table(table: SliceTable, picked: Sequence[str] = USUAL) -> ResultTable:
    """All the rows first, and then each slice. A row's key is its filters."""
    analysis, is_of_one_class = table.analysis, not table.whole.class_figures
    keys, has_cost = slice_keys(analysis, picked), is_of_one_class and is_about_money(analysis)

    def row(part: GroupResult) -> list[Cell]:
        entries = [Cell(part.name), count_cell(part.size)]
        if is_of_one_class:
            counts = table.counts(part)
            entries += number_cell(counts.prevalence, display.percent), count_cell(counts.flagged)
        if has_cost:
            entries.append(count_cell(part.total_cost(analysis)))
        return [*entries, *(_figure(table, part, key) for key in keys), _verdict(table, part)]

    headers = [
        table.slicing.column,
        _("Size"),
        *([_("Prevalence"), _("Flagged")] if is_of_one_class else []),
        *([name_of("total_cost", analysis.conditions)] if has_cost else []),
        *(figure_name(analysis, key) for key in keys),
        _("Errors"),
    ]
    parts = [table.whole, *table.parts]
    return ResultTable(
        _("Slices by {column}", column=table.slicing.column)
        if table.slicing.every is None
        else _("Slices of {periods}", periods=slicing_name(table.slicing)),
        headers,
        _RowsOnDemand(parts, row),
        [part.filters for part in parts],
        footnote(analysis),
    )


def _figure(table: SliceTable, part: GroupResult, key: str) -> Cell:
    value, bounds = table.estimate(part, key)
    why = ""
    if math.isnan(value) and not part.class_figures:
        if key in METRICS:
            return metric_cell(key, table.counts(part), part.conditions(table.analysis), None)
        why = part.ranking.why_no_curve or ""
    return number_cell(value, shown_as(key), bounds, why)


def _verdict(table: SliceTable, part: GroupResult) -> Cell:
    judged = table.verdicts.get(part)
    if judged is None:
        return Cell("", math.nan)
    if judged.is_worse:
        return Cell(_("▲ More than chance"), 1 - judged.p, display.p_value(judged.p))
    return Cell(_("As expected"), 1 - judged.p)


def gains_table(gains: Gains) -> ResultTable:
    """Of one figure with its verdict, or of several with a mark. A row's key is its filters."""
    keys = gains.keys
    slices = [*filter(None, [gains.overall]), *gains.slices]

    def row(one: SliceGain) -> list[Cell]:
        change = one.changes[keys[0]]
        counted = change if len(keys) == 1 else one
        entries = [Cell(one.name), count_cell(counted.fixed), count_cell(counted.broken)]
        if len(keys) == 1:
            return [*entries, _gain(change, keys[0]), _outcome(change.gain)]
        return entries + [_gain(one.changes[key], key, is_marked=True) for key in keys]

    headers = [gains.slicing.column, _("Fixed"), _("Broken")]
    headers += [f"Δ {name_of(key)}" for key in keys] + ([_("Verdict")] if len(keys) == 1 else [])
    title = _(
        "{challenger} against {baseline}, slice by slice",
        challenger=gains.challenger.name,
        baseline=gains.baseline.name,
    )
    filters = [one.filters for one in slices]
    return ResultTable(title, headers, list(map(row, slices)), filters, footnote(gains.baseline))


def being_counted(sheet: ResultTable) -> ResultTable:
    """With its rows' names and none of their figures."""
    rows = [[name, *(Cell("…", math.nan) for _other in others)] for name, *others in sheet.rows]
    return replace(sheet, rows=rows)


def _gain(change: Change, key: str, is_marked: bool = False) -> Cell:
    def show(value: float) -> str:
        if math.isnan(value):
            return display.DASH
        text = f"{value:+.3f}" if key == "roc_auc" else f"{value:+.1%}"
        return display.figure_text(text)

    gain, bounds = change.gain, change.gain.interval
    mark = {"a": "▲ ", "b": "▼ ", None: ""}[gain.winner if is_marked else None]
    span = _("{low} to {high}", low=show(bounds[0]), high=show(bounds[1])) if bounds else ""
    return Cell(mark + show(gain.value), gain.value, span, bounds=bounds)


def _outcome(gain: Difference) -> Cell:
    if gain.interval is None:
        return Cell(_("Not tested"), math.nan)
    p = gain.reported_p
    if gain.winner is None:
        return Cell(_("Could be chance"), 0)
    if gain.winner == "a":
        return Cell(_("▲ Gained"), 1 - p, display.p_value(p))
    return Cell(_("▼ Lost"), p - 1, display.p_value(p))


def describe_gains(gains: Gains, key: str) -> str:
    if not gains.slices:
        return _("The two models share none of these rows, so they cannot be compared.")
    figure, model = name_of(key), display.shorten(gains.challenger.name, 24)
    if gains.is_tuned and key != "roc_auc":
        text = N_("{figure} is not tested, because a threshold was tuned on some of these rows.")
        return _(text, figure=figure)
    gained, lost = (
        [one.name for one in gains.slices if one.changes[key].gain.winner == winner]
        for winner in "ab"
    )
    if gained and lost:
        text = N_("{figure}: {model} gained in {gained}, and lost in {lost}.")
    elif gained:
        text = N_("{figure}: {model} gained in {gained}.")
    elif lost:
        text = N_("{figure}: {model} lost in {lost}.")
    else:
        text = N_("{figure}: no slice shows a gain or a loss beyond chance for {model}.")
    where = {
        "gained": display.listing(gained, _MOST_NAMED),
        "lost": display.listing(lost, _MOST_NAMED),
    }
    return _(text, figure=figure, model=model, **where)

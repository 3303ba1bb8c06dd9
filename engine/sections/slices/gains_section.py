"""Where a challenger gained on a baseline, slice by slice."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...base import display
from ...base.translation import N_, _
from ...inference.paired import Difference
from ..names import name_of
from ..section import Block, Json, Section
from ..table import Cell, ResultTable, count_cell, footnote, signed, signed_span
from .gains import TRUE_CLASS, Change, Gains, SliceGain
from .section import SlicesSection

_OUTCOMES = {"a": "gained", "b": "lost", None: None}
_MOST_NAMED = 4
FIXED_COLUMN, BROKEN_COLUMN = 2, 3
"""Those of a table of one metric."""


class GainsSection(Section):
    """Each later model against the first, slice by slice."""

    def applies(self) -> bool:
        return bool(self.slice_spec.columns) and self.analysis.model_count > 1

    def _each_challenger(self) -> Iterator[Gains]:
        for challenger in range(1, self.analysis.model_count):
            keys = self.evaluator.compared_by_slice(0, challenger)
            yield self.sibling(SlicesSection).gains(0, challenger, keys)

    def blocks(self) -> Iterator[Block]:
        for gains in self._each_challenger():
            if gains.slices:
                yield gains_table(gains)
                yield " ".join(describe_gains(gains, key) for key in gains.keys)
        yield _(
            "In a slice, a row is fixed if only the challenger gets it right, and broken if only "
            "the baseline does. Each Δ is the challenger's metric less the baseline's on the same "
            "rows. ▲ and ▼ mark those beyond chance after Holm's correction over the slices, for "
            "each metric apart, and the 95% intervals are widened to match."
        )

    def summary(self) -> Json:
        gains = map(_gains_summary, self._each_challenger())
        return {"gains": list(gains)} if self.applies() else {}


def gains_table(gains: Gains) -> ResultTable:
    """Return one metric with its verdict, or several with a mark. A row's key is its filters."""
    keys = gains.keys
    slices = [*filter(None, [gains.overall]), *gains.slices]

    def row(gain: SliceGain) -> list[Cell]:
        change = gain.changes[keys[0]]
        counted = change if len(keys) == 1 else gain
        return [
            Cell(gain.name),
            *([_outcome(change.gain)] if len(keys) == 1 else []),
            *map(count_cell, (counted.fixed, counted.broken)),
            *(_gain(gain.changes[key], key, is_marked=len(keys) > 1) for key in keys),
        ]

    headers = [gains.slicing.column, *([_("Verdict")] if len(keys) == 1 else [])]
    headers += [_("Fixed"), _("Broken"), *(f"Δ {name_of(key)}" for key in keys)]
    title = _(
        "{challenger} against {baseline}, slice by slice",
        challenger=gains.challenger.name,
        baseline=gains.baseline.name,
    )
    filters = [gain.filters for gain in slices]
    return ResultTable(title, headers, list(map(row, slices)), filters, footnote(gains.baseline))


def being_counted(table: ResultTable) -> ResultTable:
    """Return the table with its rows' names and none of their numbers."""
    rows = [[name, *(Cell("…", math.nan) for _other in others)] for name, *others in table.rows]
    return replace(table, rows=rows)


def _gain(change: Change, key: str, is_marked: bool) -> Cell:
    gain, show = change.gain, partial(signed, key)
    mark = {"a": "▲ ", "b": "▼ ", None: ""}[gain.winner if is_marked else None]
    bounds = gain.adjusted_interval
    return Cell(mark + show(gain.value), gain.value, signed_span(bounds, show), bounds=bounds)


def _outcome(gain: Difference) -> Cell:
    if gain.interval is None:
        return Cell(_("Not tested"), math.nan)
    p = gain.adjusted_p
    aside = _("{p} (Holm)", p=display.p_value(p))
    if gain.winner is None:
        return Cell(_("Could be chance"), 0)
    if gain.winner == "a":
        return Cell(_("▲ Gained"), 1 - p, aside)
    return Cell(_("▼ Lost"), p - 1, aside)


def describe_gains(gains: Gains, key: str) -> str:
    if not gains.slices:
        return _("The two models share none of these rows, so they cannot be compared.")
    metric, model = name_of(key), display.shorten(gains.challenger.name, 24)
    if gains.is_tuned and key != "roc_auc":
        text = N_(
            "{metric} is not tested by slice, because a threshold was tuned on some of these rows."
        )
        return _(text, metric=metric)
    gained, lost = (
        [gain.name for gain in gains.slices if gain.changes[key].gain.winner == winner]
        for winner in "ab"
    )
    if gained and lost:
        text = N_("{metric}: {model} gained in {gained}, and lost in {lost}.")
    elif gained:
        text = N_("{metric}: {model} gained in {gained}.")
    elif lost:
        text = N_("{metric}: {model} lost in {lost}.")
    elif any(gain.changes[key].gain.interval for gain in gains.slices):
        text = N_("{metric}: no slice shows a gain or a loss beyond chance for {model}.")
    else:
        text = N_("{metric} is not tested by slice, because no slice has enough cases for it.")
    better, worse = (display.listing(names, _MOST_NAMED) for names in (gained, lost))
    return _(text, metric=metric, model=model, gained=better, lost=worse)


def _gains_summary(gains: Gains) -> Json:
    slices = []
    for gain in gains.slices:
        summary: Json = {"value": gain.name, "rows": gain.rows}
        summary |= {"fixed": gain.fixed, "broken": gain.broken}
        for key, change in gain.changes.items():
            summary[key] = {
                "gain": change.gain.value,
                "interval": change.gain.interval,
                "interval_adjusted": change.gain.adjusted_interval,
                "p": change.gain.adjusted_p,
                "verdict": _OUTCOMES[change.gain.winner],
            }
            if key in TRUE_CLASS:
                summary[key] |= {"fixed": change.fixed, "broken": change.broken}
        slices.append(summary)
    return {"baseline": gains.baseline.name, "challenger": gains.challenger.name, "slices": slices}

"""All that is known of one row: its label, what every model said, and every column in full."""

import math
from dataclasses import dataclass

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.policy import FittedPolicy
from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.dataset import Task
from ...dataset.model import NO_CLASS, Model
from ...decisions.bands import ZONES, zone_name
from ...evaluators.multilabel import label_policies
from ...metrics.counts import cell_of
from ...reading.conventions import PIXELS_COLUMN
from ..label_errors.search import side_names
from ..table import Cell, ResultTable
from .listing import Listing, zones_of
from .rounding import brief_beside

_TOP_CLASSES = 3
_TOP_LABELS = 5
_MOST_IN_A_CELL = 26
_MOST_LETTERS = 200_000
"""Laying out more would hold up the window."""


@dataclass(frozen=True)
class RowDetail:
    headline: str
    calls: ResultTable
    cells: ResultTable
    """The columns that fit on a line, with every digit."""
    texts: dict[str, str]
    """The others, by name."""


def describe_row(listing: Listing, place: int) -> RowDetail:
    """The row at that place in the listing."""
    analysis, row, task = listing.analysis, listing.indices(place, place + 1), _task(listing)
    if task is Task.MULTILABEL:
        headers = [_("Label"), _("Actual"), _("Score"), _("Threshold"), _("Call")]
    elif task is Task.MULTICLASS:
        headers = [_("Class"), _("Score"), _("Call")]
    else:
        headers = [_("Score"), _("Threshold"), _("Call")]
    rows = []
    for one in analysis.each_model():
        model, covered = one.sample.model, one.sample.model.covered
        name = one.name if task is Task.BINARY else model.name
        if covered is not None and not covered[row[0]]:
            said = [[*[display.DASH] * (len(headers) - 1), _("Not scored")]]
        elif task is Task.MULTILABEL:
            said = _of_labels(listing, model, row, label_policies(one))
        else:
            said = _of_classes(one, row) if task is Task.MULTICLASS else [_of_one_class(one, row)]
        rows += [[Cell(name), *map(Cell, texts)] for texts in said]
    calls = ResultTable(_("Models"), (_("Model"), *headers), rows)
    return RowDetail(_headline(listing, place), calls, *_columns(listing, row))


def _task(listing: Listing) -> Task:
    return listing.analysis.task if listing.task is Task.BINARY else listing.task


def _headline(listing: Listing, place: int) -> str:
    dataset, [row] = listing.analysis.dataset, listing.rows(place, place + 1)
    if _task(listing) is not Task.MULTILABEL:
        actual = _("Actual {name}", name=row.true_class)
    elif had := np.flatnonzero(dataset.truth[row.index] == 1).tolist():
        actual = _("Labels: {names}", names=display.listing(dataset.classes[at] for at in had))
    else:
        actual = _("No labels")
    if not row.suggested:
        return actual
    ambiguity = _(
        "suggested {name}, with confidence {share}", name=row.suggested, share=row.outcome
    )
    return f"{actual} · {ambiguity}"


def _of_one_class(one: Analysis, row: Ints) -> list[str]:
    sample, policy = one.sample, one.policy
    [is_flagged] = sample.is_flagged(one.threshold, row).tolist()
    [is_positive] = one.dataset.is_of(sample.positive, row).tolist()
    name = side_names(one.dataset, sample.positive)[0 if is_flagged else 1]
    call = f"{name} · {cell_of(is_positive, is_flagged).upper()}"
    if one.band and ZONES[zones_of(one, row)[0]] == "review":
        call = zone_name("review")
    return [*_score_and_threshold(sample.model, sample.positive, row, policy), call]


def _of_classes(one: Analysis, row: Ints) -> list[list[str]]:
    """The top classes, and the true one wherever it came."""
    model, classes, true = one.sample.model, one.dataset.classes, int(one.dataset.truth[row[0]])
    if model.predicted is not None:
        winner = int(model.predicted[row[0]])
        return [[classes[winner], display.DASH, _verdict(winner == true)]]
    scores = {place: float(own[row[0]]) for place, own in sorted(model.by_class.items())}
    top = sorted(scores, key=lambda place: -scores[place])[:_TOP_CLASSES]
    least = one.least_confidence
    calls = {true: _("Actual"), top[0]: _verdict(top[0] == true)}
    if least is not None and scores[top[0]] < least:
        calls[top[0]] = _("Abstained")
    places = list(dict.fromkeys([*top, true]))
    limit = FittedPolicy(-math.inf if least is None else least)
    shown = brief_beside([scores.get(place, math.nan) for place in places], limit)
    return [[classes[at], text, calls.get(at, "")] for at, text in zip(places, shown, strict=True)]


def _verdict(is_right: bool) -> str:
    return _("Predicted ✓") if is_right else _("Predicted ✗")


def _of_labels(
    listing: Listing, model: Model, row: Ints, policies: list[FittedPolicy]
) -> list[list[str]]:
    """Those that it has, that are flagged or that are in doubt, and the top scorers."""
    dataset, suspects = listing.analysis.dataset, listing.suspects
    truth = dataset.truth[row[0]].tolist()
    scores = [float(model.scores_for(place, row)[0]) for place in range(len(truth))]
    doubted = []
    if suspects is not None and suspects.task is Task.MULTILABEL:
        suggested = [*suspects.suggested[suspects.ranks(row)], *suspects.others.get(row[0], ())]
        doubted = [side // 2 for side in suggested]
    said = []
    ranked = sorted(range(len(truth)), key=lambda at: (at not in doubted, -scores[at]))
    for rank, place in enumerate(ranked):
        policy, score = policies[place], scores[place]
        assert policy.threshold is not None
        sign = -1 if policy.lower_is_positive else 1
        is_flagged, has_it = sign * score >= sign * policy.threshold, truth[place] == 1
        if not (is_flagged or has_it or rank < max(_TOP_LABELS, len(doubted))):
            continue
        actual, call = (_("Yes") if holds else _("No") for holds in (has_it, is_flagged))
        if truth[place] == NO_CLASS:
            actual = display.DASH
        else:
            call = f"{call} · {cell_of(has_it, is_flagged).upper()}"
        figures = _score_and_threshold(model, place, row, policy)
        said.append([dataset.classes[place], actual, *figures, call])
    return said


def _score_and_threshold(model: Model, place: int, row: Ints, policy: FittedPolicy) -> list[str]:
    if model.is_hard:
        return [display.DASH] * 2
    [score] = brief_beside(model.scores_for(place, row).tolist(), policy)
    thresholds = policy.rule_out.threshold if policy.rule_out else None, policy.threshold
    return [score, " / ".join(display.in_full(one) for one in thresholds if one is not None)]


def _columns(listing: Listing, row: Ints) -> tuple[ResultTable, dict[str, str]]:
    cells = listing.analysis.dataset.columns.take(row).row(0, named=True)
    short, texts = [], {}
    for name in listing.columns:
        if name not in cells or name == PIXELS_COLUMN:
            continue
        cell = cells[name]
        text = display.exact(cell) if isinstance(cell, float) else "" if cell is None else str(cell)
        if len(text) > _MOST_LETTERS:
            rest = _("The text goes on. Copy or export the row to have all of it.")
            texts[name] = f"{text[:_MOST_LETTERS]}…\n\n{rest}"
        elif len(text) > _MOST_IN_A_CELL or "\n" in text:
            texts[name] = text
        else:
            short.append([Cell(name), Cell(text)])
    return ResultTable(_("Columns"), (_("Column"), _("Value")), short), texts

"""Who was in the study: their flow as STARD draws it, and a first table of them by outcome."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.combining import combinable
from ...base import display
from ...base.arrays import Floats, Ints, Mask, pick
from ...base.errors import Problem
from ...base.numerals import Mark
from ...base.translation import _
from ...charts.flow import Box, flow_drawing
from ...dataset.combination import features
from ...dataset.formulas import Predictor
from ...dataset.grouping import MISSING, Grouping
from ...reading.interpret import Reading
from ...reading.profile import Profile
from ...sections.band.section import clearing_operator
from ...sections.dataset.accounts import account_for_rows, indeterminate
from ...sections.slices.kinds import MOST_UNBINNED, holds_quantities
from ...sections.table import Cell, ResultTable
from .paper import Exhibit

_MARKERS_TO_A_FIGURE, _MOST_COLUMNS = 4, 20
_INDENT, _NO_BREAK = "\N{EM SPACE}", "\N{NO-BREAK SPACE}"


def flow_figures(analysis: Analysis, readings: Sequence[Reading]) -> Iterator[Exhibit]:
    """Yield the Data page's account of the rows, and then each marker's results by outcome."""
    (source, read), *reasons, _judged = account_for_rows(analysis, readings)
    # As in STARD, those who have a result and no reference standard go on to the last boxes.
    reasons = [account for account in reasons if account[0] != _("The truth is not known.")]
    rows, left_out = analysis.evaluation.scored_rows, sum(count for _reason, count in reasons)
    excluded = (
        [_counted(_("Excluded"), left_out), *(_counted(*account) for account in reasons)]
        if reasons
        else []
    )
    sampling = analysis.dataset.sampling.on_rows(rows)
    kept = [_counted(_("Included"), len(analysis.dataset if rows is None else rows))]
    if analysis.dataset.sampling.shared_clusters is not None:
        name = _("Clusters of “{column}”", column=sampling.cluster_column)
        kept.append(_counted(name, sampling.cluster_count or 0))
    markers, title = analysis.each_model(), _("Flow of participants")
    for start in range(0, len(markers), _MARKERS_TO_A_FIGURE):
        results = [
            [*_results(model, rows)] for model in markers[start : start + _MARKERS_TO_A_FIGURE]
        ]
        drawing = flow_drawing(title, [_counted(source, read)], excluded, kept, results)
        caption = _("{title} (continued)", title=title) if start else title
        yield Exhibit(caption, drawing, _unweighted(analysis))


def _counted(name: str, count: float) -> str:
    return f"{name.removesuffix('.')} (n{_NO_BREAK}={_NO_BREAK}{display.count(int(count))})"


def _unweighted(analysis: Analysis) -> str:
    return "" if analysis.dataset.sampling.weights is None else _("Nothing here is weighted.")


def _results(analysis: Analysis, rows: Ints | None) -> Iterator[Box]:
    """Yield a box for each kind of the marker's result, which together hold each row once."""
    dataset, sample, band = analysis.dataset, analysis.sample, analysis.band
    covered = sample.model.covered
    has_result = pick(np.ones(len(dataset), bool) if covered is None else covered, rows)
    is_text = pick(indeterminate(dataset, sample.model), rows)
    lenient = band.rule_out if band else analysis.threshold
    is_flagged = sample.is_flagged(analysis.threshold, rows) & has_result
    is_cleared = ~sample.is_flagged(lenient, rows) & has_result
    clears = f"{clearing_operator(analysis.ranking)}{_NO_BREAK}{display.in_full(lenient)}"
    reaches = f"{analysis.ranking.operator}{_NO_BREAK}{display.in_full(analysis.threshold)}"
    kinds = [
        (_("Negative") if analysis.is_hard else _("Negative, {cut}", cut=clears), is_cleared),
        (_("Between the cut-offs"), has_result & ~is_cleared & ~is_flagged),
        (_("Positive") if analysis.is_hard else _("Positive, {cut}", cut=reaches), is_flagged),
        (_("Indeterminate"), is_text),
        (_("No result"), ~has_result & ~is_text),
    ]
    outcomes = _outcomes(analysis, rows)
    if (is_unknown := ~np.any(list(outcomes.values()), axis=0)).any():
        outcomes[_("No reference result")] = is_unknown
    for name, members in kinds:
        if members.any() or members is is_cleared or members is is_flagged:
            counts = (_counted(outcome, (members & has).sum()) for outcome, has in outcomes.items())
            yield [f"{display.shorten(analysis.name)}: {_counted(name, members.sum())}", *counts]


def _outcomes(analysis: Analysis, rows: Ints | None) -> dict[str, Mask]:
    """Return which of the rows have the event and which lack it, by the outcome's name."""
    dataset, index = analysis.dataset, analysis.sample.positive
    members = dataset.is_of(index, rows), pick(dataset.is_not_of(index), rows)
    prefix = f"{dataset.label}: " if analysis.label is None else ""
    names = (prefix + display.shorten(name) for name in analysis.evaluation.class_names)
    return dict(zip(names, members, strict=True))


def characteristics(analysis: Analysis, mark: Mark | None) -> Exhibit:
    """Return the table of the columns that describe a case, and of the markers, by outcome."""
    dataset, rows = analysis.dataset, analysis.evaluation.rows
    outcomes = _outcomes(analysis, rows)
    groups = {_("All"): np.any(list(outcomes.values()), axis=0), **outcomes}
    columns, names, members = dataset.columns, combinable(dataset)[1], list(groups.values())
    lines: list[list[str]] = []
    notes = [_("Q1 and Q3, first and third quartile."), _unweighted(analysis)]
    for name in names[:_MOST_COLUMNS]:
        with suppress(Problem):  # lists and the like
            if holds_quantities(Profile(columns.sample[name])):
                [numbers] = features(Predictor(name), columns, mark)
                lines += _quartiles(name, pick(numbers, rows), members)
                continue
            levels = Grouping.of(columns.cells(name, rows), MOST_UNBINNED, columns.match_case)
            if levels.is_complete and 2 * len(levels.names) <= len(levels.codes):  # else ids
                flags = {level: levels.codes == code for code, level in enumerate(levels.names)}
                lines += _levels(name, flags, members)
    if len(names) > _MOST_COLUMNS:
        notes.append(_("Only the first {count} other columns are described.", count=_MOST_COLUMNS))
    for marker in analysis.each_model():
        model = marker.sample.model
        scores = model.scores_for(marker.sample.positive, rows)
        if model.covered is not None:
            scores = np.where(pick(model.covered, rows), scores, np.nan)
        if model.is_hard:
            flags = {_("Positive"): scores == 1, _("Negative"): scores == 0}
            lines += _levels(marker.name, flags | {MISSING: np.isnan(scores)}, members)
        else:
            lines += _quartiles(marker.name, scores, members)
    title = _("Characteristics of the participants, by outcome")
    headers = ["", *(_counted(name, group.sum()) for name, group in groups.items())]
    table = ResultTable(title, headers, [list(map(Cell, line)) for line in lines])
    return Exhibit(title, table, " ".join(filter(None, notes)))


def _quartiles(name: str, numbers: Floats, groups: Sequence[Mask]) -> list[list[str]]:
    def summary(members: Mask) -> str:
        if not len(values := numbers[members & np.isfinite(numbers)]):
            return display.DASH
        first, median, third = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
        return f"{display.brief(median)} ({display.span((first, third), display.brief)})"

    heading = _("{column}, median (Q1–Q3)", column=name)
    gaps = _levels(name, {MISSING: np.isnan(numbers)}, groups)[1:]
    return [[heading, *map(summary, groups)], *gaps]


def _levels(name: str, flags: dict[str, Mask], groups: Sequence[Mask]) -> list[list[str]]:
    def share(has: Mask, members: Mask) -> str:
        count, total = int((has & members).sum()), int(members.sum())
        return f"{display.count(count)} ({display.localised(f'{count / max(total, 1):.1%}')})"

    lines = [[_("{column}, n (%)", column=name), *[""] * len(groups)]]
    for level in sorted(flags, key=lambda level: level == MISSING):
        if flags[level].any():
            text = _("Missing") if level == MISSING else level
            lines.append([_INDENT + text, *(share(flags[level], members) for members in groups)])
    return lines

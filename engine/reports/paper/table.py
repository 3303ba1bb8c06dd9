"""The tables of diagnostic accuracy: at each marker's threshold, and at every other.

Metrics run down and markers across, a few to a table, so that it fits a portrait page.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import OneVsRest
from ...analysis.policy import FittedPolicy
from ...base import display, translation
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import N_, _
from ...dataset.grouping import SliceSpec
from ...evaluators.binary import BinaryEvaluator, estimates_of
from ...evaluators.estimates import BinaryEstimates
from ...evaluators.groups import Group
from ...evaluators.uncertainty import Intervals
from ...metrics.counts import CELLS
from ...metrics.registry import METRICS
from ...metrics.thresholds import shortest_threshold
from ...sections.band.section import BandSection, band_matrix_table, clearing_operator, zones_table
from ...sections.band.zones import ZoneIntervals
from ...sections.slices.slicing import slicing_of
from ...sections.table import Cell, ResultTable, count_cell, estimate_cell, table_of
from .areas import auc_cell
from .paper import Exhibit, as_exhibits

MOST_SUBGROUPS = 24
_MOST_COLUMNS, _MOST_CUT_OFFS = 4, 200
_AT_EVERY_CUT_OFF = "recall", "specificity", "lr_positive", "lr_negative"
_METRICS = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative")
_OF_MARKERS = N_(
    "AUC, area under the ROC curve; CI, confidence interval; LR+ and LR−, positive and "
    "negative likelihood ratio; NPV and PPV, negative and positive predictive value."
)
Column = tuple[str, dict[str, Cell]]
"""The heading of one marker or subgroup, and its cells by the name of their row."""


def accuracy_tables(
    evaluator: BinaryEvaluator, by: str | None, is_plain_delong: bool, progress: Progress
) -> list[Exhibit]:
    """Return the tables of all markers, of any review bands, and of each marker by subgroup."""
    analysis, overall = evaluator.analysis, []
    groups = subgroups(analysis, by) if by else []
    for marker in evaluator.each_model():
        progress(_("Working out the table"), marker.analysis.model / analysis.model_count)
        cells = _cells(marker.analysis.sample, marker.estimates(), is_plain_delong)
        overall.append((marker.analysis.name, cells))
    tables = list(side_by_side(_title(analysis), overall))
    for model in (model for model in analysis.each_model() if model.band):
        tables.append(_zones_table(model, BandSection(model, evaluator.results).intervals()))
    # A marker's own values make no subgroups in which to judge it.
    for model in (model for model in analysis.each_model() if by and model.name != by):
        title = _("Diagnostic accuracy of {model}, by {column}", model=model.name, column=by)
        tables += side_by_side(title, list(_by_subgroup(model, groups, is_plain_delong, progress)))
    return as_exhibits(tables, _(_OF_MARKERS))


def _zones_table(analysis: Analysis, intervals: ZoneIntervals) -> ResultTable:
    """Return the zones with the model's name, their scores and their counts, to stand alone."""
    band, shares = analysis.band, zones_table(analysis, intervals)
    assert band
    lenient, strict = display.in_full(band.rule_out), display.in_full(band.rule_in)
    clears, reaches = clearing_operator(analysis.ranking), analysis.ranking.operator
    scores = f"{clears} {lenient}", f"{reaches} {lenient}; {clears} {strict}", f"{reaches} {strict}"
    counts = [
        [name, *zones[::-1]] for name, *zones, _total in band_matrix_table(analysis, band).rows
    ]
    rows = [[Cell(_("Score")), *map(Cell, scores)], *counts, *shares.rows]
    return ResultTable(f"{analysis.name}: {shares.title}", shares.headers, rows)


def cut_offs(marker: BinaryEvaluator, progress: Progress) -> list[Exhibit]:
    """Return a row for each distinct result; or of too many, for each point of either rate."""
    analysis, ranking = marker.analysis, marker.analysis.ranking
    notes = [_("* marks the cut-off in use. The intervals at the others take each as fixed.")]
    scores = ranking.thresholds()
    if len(scores) > _MOST_CUT_OFFS:
        counts, steps = ranking.at(scores), np.linspace(0, 1, 101)[1:] - 1e-12
        notes.append(
            _(
                "Of {count} distinct results, those are listed at which sensitivity or specificity "
                "passes a whole percent.",
                count=display.count(len(scores)),
            )
        )
        scores = scores[
            np.union1d(counts.recall.searchsorted(steps), counts.fpr.searchsorted(steps))
        ]
    thresholds = {shortest_threshold(ranking, score) for score in scores.tolist()}
    flagged = analysis.counts.flagged
    thresholds = {value for value in thresholds if ranking.at(value).flagged != flagged}
    rows = list[dict[str, Cell]]()
    for threshold in sorted({*thresholds, analysis.threshold}):
        progress(_("Working out the table"), len(rows) / (len(thresholds) + 1))
        other = analysis.with_policy(FittedPolicy(threshold, analysis.policy.lower_is_positive))
        is_in_use = threshold == analysis.threshold
        estimates = (
            marker.estimates() if is_in_use else estimates_of(other, Intervals.of(other, None))
        )
        cut_off = Cell(other.policy.describe_cut() + (" *" if is_in_use else ""))
        rows.append({_("Cut-off"): cut_off} | _metric_cells(estimates, _AT_EVERY_CUT_OFF))
    title = _("Sensitivity and specificity of {model} at each cut-off", model=analysis.name)
    return as_exhibits([table_of(title, rows, "")], *notes)


def _title(analysis: Analysis) -> str:
    blanks = {"label": analysis.dataset.label, "positive": analysis.evaluation.class_names[0]}
    if analysis.label is not None:
        blanks["label"] = _("label")
    if subset := analysis.subset.describe():
        return _("Diagnostic accuracy for {label} = {positive} ({subset})", subset=subset, **blanks)
    return _("Diagnostic accuracy for {label} = {positive}", **blanks)


def subgroups(analysis: Analysis, by: str) -> list[Group]:
    groups = slicing_of(analysis, SliceSpec((by,))).groups
    if len(groups) > MOST_SUBGROUPS:
        raise Problem(
            _(
                "“{column}” makes more than {most} subgroups, which is too many for a table.",
                column=by,
                most=MOST_SUBGROUPS,
            )
        )
    return [group._replace(name=f"{by}: {group.name}") for group in groups]


def _by_subgroup(
    analysis: Analysis, groups: Sequence[Group], is_plain_delong: bool, progress: Progress
) -> Iterator[Column]:
    evaluator = BinaryEvaluator(analysis)
    for group in evaluator.measure_groups(groups, progress):
        estimates = evaluator.current(group, with_intervals=True).estimates
        assert isinstance(estimates, BinaryEstimates)
        yield group.name, _cells(analysis.sample.on(group.rows), estimates, is_plain_delong)


def _cells(sample: OneVsRest, estimates: BinaryEstimates, is_plain_delong: bool) -> dict[str, Cell]:
    analysis, ranking, counts = estimates.analysis, estimates.ranking, estimates.counts
    cells = _sizes(sample)
    cells[_("Cut-off")] = Cell(
        _("Yes/no test") if ranking.is_hard else analysis.policy.describe_cut()
    )
    for cell in CELLS.values():
        name = _(cell.name)
        name = _("{cell}, weighted", cell=name) if _is_weighted(sample) else name
        cells[name] = count_cell(getattr(counts, cell.key))
    cells[_("AUC (95% CI)")] = _estimate(auc_cell(ranking, is_plain_delong))
    keys = *estimates.curves.requested, *_METRICS, *estimates.requested
    return cells | _metric_cells(estimates, keys)


def _metric_cells(estimates: BinaryEstimates, keys: Sequence[str]) -> dict[str, Cell]:
    """Return the cells by a name that holds their unit."""
    cells = {}
    for key in keys:
        name = estimates.name(key)
        if METRICS[key].show is display.percent:
            name = _("{metric}, % (95% CI)", metric=name)
        else:
            name = _("{metric} (95% CI)", metric=name)
        cells[name] = _estimate(estimate_cell(estimates[key]))
    return cells


def _is_weighted(sample: OneVsRest) -> bool:
    return sample.sampling.weights is not None and not sample.sampling.is_counted


def _sizes(sample: OneVsRest) -> dict[str, Cell]:
    """Return the numbers of those who were seen, whatever their sampling weights."""
    size, events = sample.ranking.total, sample.ranking.positives.total
    if _is_weighted(sample):
        size, events = len(sample), int(sample.is_positive.sum())
    share = display.percent(events / size).removesuffix("%") if size else ""
    are_patients = translation.vocabulary().are_cases_patients
    cells = {_("Patients, n") if are_patients else _("Observations, n"): count_cell(size)}
    sampling = sample.dataset.sampling
    if sampling.cluster_column and sampling.shared_clusters is not None:
        name = _("Clusters ({column}), n", column=sampling.cluster_column)
        cells[name] = count_cell(sample.sampling.cluster_count or 0)
    return cells | {_("Events, n (%)"): Cell(display.count(events), events, share)}


def _estimate(cell: Cell) -> Cell:
    """Return a cell without its unit, which its row names, or its reason, which the legend has."""
    cell = replace(cell, show=None)
    is_withheld = cell.bounds is None and cell.text != display.DASH
    aside = display.DASH if is_withheld else cell.aside.removesuffix("%")
    if cell.bounds and cell.text.endswith("%") and cell.bounds[1] - cell.bounds[0] > 0.01:
        low, high = (100 * end for end in cell.bounds)  # one decimal throughout, where that will do
        text, aside = f"{100 * (cell.value or 0):.1f}", f"{low:.1f}–{high:.1f}"
        return replace(cell, text=display.localised(text), aside=display.localised(aside))
    return replace(cell, text=cell.text.removesuffix("%"), aside=aside, why="")


def side_by_side(title: str, columns: Sequence[Column]) -> Iterator[ResultTable]:
    """Yield as few tables as hold the columns, about equally wide."""
    count = math.ceil(len(columns) / _MOST_COLUMNS)
    for index in range(count):
        start, end = (math.ceil(len(columns) * edge / count) for edge in (index, index + 1))
        headings, shown = zip(*columns[start:end], strict=True)
        yield ResultTable(
            _("{title} (continued)", title=title) if index else title,
            ["", *headings],
            [[Cell(name), *(column[name] for column in shown)] for name in shown[0]],
        )

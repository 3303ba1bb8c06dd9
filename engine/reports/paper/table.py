"""The table of a diagnostic accuracy study, with its methods.

Metrics run down and markers across, a few to a table, so that it fits a portrait page.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import OneVsRest
from ...base import display, translation
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import N_, _
from ...dataset.grouping import SliceSpec
from ...evaluators.binary import BinaryEvaluator
from ...evaluators.estimates import BinaryEstimates
from ...evaluators.groups import Group
from ...metrics.counts import CELLS
from ...metrics.registry import METRICS
from ...sections.slices.slicing import slicing_of
from ...sections.table import Cell, ResultTable, count_cell, estimate_cell
from .areas import auc_cell

MOST_SUBGROUPS = 24
_MOST_COLUMNS = 4
_METRICS = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative")
_OF_MARKERS = N_(
    "AUC, area under the ROC curve; CI, confidence interval; LR+ and LR−, positive and "
    "negative likelihood ratio; NPV and PPV, negative and positive predictive value."
)
_OF_LABELS = N_(
    "AUC, area under the ROC curve; CI, confidence interval; PPV, positive predictive value; "
    "PR-AUC, average precision."
)
_Column = tuple[str, dict[str, Cell]]
"""The heading of one marker or subgroup, and its cells by the name of their row."""


def _title(analysis: Analysis) -> str:
    blanks = {"label": analysis.dataset.label, "positive": analysis.evaluation.class_names[0]}
    if analysis.label is not None:
        blanks["label"] = _("label")
    if subset := analysis.subset.describe():
        return _("Diagnostic accuracy for {label} = {positive} ({subset})", subset=subset, **blanks)
    return _("Diagnostic accuracy for {label} = {positive}", **blanks)


def _subgroups(analysis: Analysis, by: str) -> list[Group]:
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
) -> Iterator[_Column]:
    evaluator = BinaryEvaluator(analysis)
    for group in evaluator.measure_groups(groups, progress):
        estimates = evaluator.current(group, with_intervals=True).estimates
        assert isinstance(estimates, BinaryEstimates)
        yield group.name, _cells(analysis.sample.on(group.rows), estimates, is_plain_delong)


def _cells(sample: OneVsRest, estimates: BinaryEstimates, is_plain_delong: bool) -> dict[str, Cell]:
    analysis, ranking, counts = estimates.analysis, estimates.ranking, estimates.counts
    cells = _sizes(sample)
    cut_off = f"{ranking.operator} {display.in_full(analysis.threshold)}"
    cells[_("Cut-off")] = Cell(_("Yes/no test") if ranking.is_hard else cut_off)
    for cell in CELLS.values():
        name = _(cell.name)
        name = _("{cell}, weighted", cell=name) if _is_weighted(sample) else name
        cells[name] = count_cell(getattr(counts, cell.key))
    cells[_("AUC (95% CI)")] = _estimate(auc_cell(ranking, is_plain_delong))
    for key in (*estimates.curves.requested, *_METRICS, *estimates.requested):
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


def _tables(title: str, columns: Sequence[_Column]) -> Iterator[ResultTable]:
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


def _legend(tables: Sequence[ResultTable], abbreviations: str = _OF_MARKERS) -> Iterator[str]:
    yield _(abbreviations)
    cells = [cell for table in tables for row in table.rows for cell in row]
    if any(cell.text == display.DASH for cell in cells):
        yield _("A dash marks a metric that is undefined.")
    if any(cell.aside == display.DASH for cell in cells):
        yield _("A dash in brackets marks an interval that the data cannot support.")

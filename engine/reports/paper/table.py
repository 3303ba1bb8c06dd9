"""The table of a diagnostic accuracy study, with its methods.

Figures run down and markers across, a few to a table, so that it fits a portrait page.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...analysis.analysis import Analysis
from ...analysis.evaluation import OneVsRest
from ...analysis.results import Results
from ...base import display, translation
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import N_, _
from ...base.vocabulary import Vocabulary
from ...evaluators.binary import BinaryEvaluator
from ...evaluators.estimates import BinaryEstimates
from ...evaluators.groups import Group
from ...inference.areas import delong_interval, roc_auc_interval
from ...metrics.counts import CELLS
from ...metrics.registry import MATRIX_METRICS
from ...sections.band.section import BandSection, paper_zones_table
from ...sections.dataset.wording import clinical_words
from ...sections.names import name_of
from ...sections.slices.slicing import slice_groups
from ...sections.table import Cell, ResultTable, count_cell, estimate_cell, number_cell
from ...sections.threshold.tables import partial_auc_cells
from .labels import label_paper
from .methods import methods_paragraph

MOST_SUBGROUPS = 24
_MOST_COLUMNS = 4
_FIGURES = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative")
_OF_MARKERS = N_(
    "AUC, area under the ROC curve; CI, confidence interval; LR+ and LR−, positive and "
    "negative likelihood ratio; NPV and PPV, negative and positive predictive value."
)
_OF_LABELS = N_(
    "AUC, area under the ROC curve; CI, confidence interval; PPV, positive predictive value; "
    "PR-AUC, average precision."
)


@dataclass(frozen=True)
class Paper:
    sheets: Sequence[ResultTable]
    legend: str
    """What the abbreviations and the dashes mean."""
    methods: str


@dataclass(frozen=True)
class _Column:
    """One marker on all the rows, or on a subgroup."""

    heading: str
    entries: dict[str, Cell]
    """By the name of the row."""


def paper_table(
    analysis: Analysis,
    by: str | None = None,
    is_plain_delong: bool = False,
    progress: Progress = silent,
) -> Paper:
    """Slow. It always says sensitivity and cut-off, but patients only under clinical words."""
    is_clinical = translation.vocabulary().is_clinical
    words = clinical_words(analysis.dataset) if is_clinical else Vocabulary(is_clinical=True)
    with translation.speaking(words):
        groups, results = _subgroups(analysis, by) if by else [], Results(progress)
        if analysis.is_multilabel:
            tables, said = label_paper(analysis, by, groups, is_plain_delong, results, progress)
            return Paper(tables, " ".join(_legend(tables, _OF_LABELS)), said)
        markers, overall = BinaryEvaluator(analysis, results).each_model(), []
        for marker in markers:
            progress(_("Working out the table"), marker.analysis.model / len(markers))
            cells = _entries(marker.analysis.sample, marker.estimates(), is_plain_delong)
            overall.append(_Column(marker.analysis.name, cells))
        is_widened = any(marker.optimism() for marker in markers)
        sheets = list(_sheets(_title(analysis), overall))
        for one in (one for one in analysis.each_model() if one.band):
            sheets.append(paper_zones_table(one, BandSection(one, results).intervals()))
        # A marker's own values make no subgroups in which to judge it.
        for one in (one for one in analysis.each_model() if by and one.name != by):
            title = _("Diagnostic accuracy of {model}, by {column}", model=one.name, column=by)
            sheets += _sheets(title, list(_by_subgroup(one, groups, is_plain_delong, progress)))
        methods = methods_paragraph(analysis, by, is_plain_delong, is_widened)
        return Paper(sheets, " ".join(_legend(sheets)), methods)


def _title(analysis: Analysis) -> str:
    blanks = {"label": analysis.dataset.label, "positive": analysis.evaluation.class_names[0]}
    if analysis.dataset.is_multilabel:
        blanks["label"] = _("label")
    if subset := analysis.subset.describe():
        return _("Diagnostic accuracy for {label} = {positive} ({subset})", subset=subset, **blanks)
    return _("Diagnostic accuracy for {label} = {positive}", **blanks)


def _subgroups(analysis: Analysis, by: str) -> list[Group]:
    groups = slice_groups(analysis, by)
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
        cells = _entries(analysis.sample.on(group.rows), estimates, is_plain_delong)
        yield _Column(group.name, cells)


def _entries(
    sample: OneVsRest, estimates: BinaryEstimates, is_plain_delong: bool
) -> dict[str, Cell]:
    analysis, ranking, counts = estimates.analysis, estimates.ranking, estimates.counts
    entries = _sizes(sample)
    cut_off = f"{ranking.operator} {display.in_full(analysis.threshold)}"
    entries[_("Cut-off")] = Cell(_("Yes/no test") if ranking.is_hard else cut_off)
    for cell in CELLS.values():
        name = _(cell.name)
        name = _("{cell}, weighted", cell=name) if _is_weighted(sample) else name
        entries[name] = count_cell(getattr(counts, cell.key))
    bounds = delong_interval(ranking) if is_plain_delong else roc_auc_interval(ranking)
    entries[_("AUC (95% CI)")] = _estimate(number_cell(ranking.roc_auc, display.decimal, bounds))
    areas = partial_auc_cells(estimates)
    entries |= {name: replace(entry, why="") for name, entry in areas.items()}
    for key in _FIGURES:
        name = name_of(key, analysis.conditions)
        if MATRIX_METRICS[key].is_rate:
            name = _("{figure}, % (95% CI)", figure=name)
        else:
            name = _("{figure} (95% CI)", figure=name)
        entries[name] = _estimate(estimate_cell(estimates[key]))
    return entries


def _is_weighted(sample: OneVsRest) -> bool:
    return sample.sampling.weights is not None and not sample.sampling.is_counted


def _sizes(sample: OneVsRest) -> dict[str, Cell]:
    """Of those who were seen, whatever their sampling weights."""
    size, events = sample.ranking.total, sample.ranking.positives.total
    if _is_weighted(sample):
        size, events = len(sample), int(sample.is_positive.sum())
    share = display.percent(events / size).removesuffix("%") if size else ""
    are_patients = translation.vocabulary().are_cases_patients
    entries = {_("Patients, n") if are_patients else _("Observations, n"): count_cell(size)}
    sampling = sample.dataset.sampling
    if sampling.shared_clusters is not None:
        name = _("Clusters ({column}), n", column=sampling.cluster_column)
        entries[name] = count_cell(sample.sampling.cluster_count or 0)
    return entries | {_("Events, n (%)"): Cell(display.count(events), events, share)}


def _estimate(entry: Cell) -> Cell:
    """Its unit is in the name of its row, and the reason for a dash is in the legend."""
    is_withheld = entry.bounds is None and entry.text != display.DASH
    aside = display.DASH if is_withheld else entry.aside.removesuffix("%")
    if entry.bounds and entry.text.endswith("%") and entry.bounds[1] - entry.bounds[0] > 0.01:
        low, high = (
            100 * end for end in entry.bounds
        )  # one decimal throughout, where that will do
        text, aside = f"{100 * (entry.value or 0):.1f}", f"{low:.1f}–{high:.1f}"
        return replace(entry, text=display.localised(text), aside=display.localised(aside))
    return replace(entry, text=entry.text.removesuffix("%"), aside=aside, why="")


def _sheets(title: str, columns: Sequence[_Column]) -> Iterator[ResultTable]:
    """As few as hold the columns, about equally wide."""
    count = math.ceil(len(columns) / _MOST_COLUMNS)
    for at in range(count):
        start, end = (math.ceil(len(columns) * edge / count) for edge in (at, at + 1))
        own = columns[start:end]
        yield ResultTable(
            _("{title} (continued)", title=title) if at else title,
            ["", *(column.heading for column in own)],
            [[Cell(name), *(column.entries[name] for column in own)] for name in own[0].entries],
        )


def _legend(sheets: Sequence[ResultTable], abbreviations: str = _OF_MARKERS) -> Iterator[str]:
    yield _(abbreviations)
    entries = [entry for sheet in sheets for row in sheet.rows for entry in row]
    if any(entry.text == display.DASH for entry in entries):
        yield _("A dash marks a figure that is undefined.")
    if any(entry.aside == display.DASH for entry in entries):
        yield _("A dash in brackets marks an interval that the data cannot support.")

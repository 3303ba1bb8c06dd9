"""The paper's table for all labels at once. Labels run down, since there may be hundreds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...analysis.analysis import Analysis
from ...base import display
from ...base.progress import Progress
from ...base.translation import _
from ...base.version import __version__
from ...evaluators.groups import Group
from ...evaluators.label_uncertainty import intervals_on
from ...evaluators.multilabel import each_label, figures_of, judged_rows, samples_on
from ...inference.areas import delong_interval, roc_auc_interval
from ...sections.labels import sentences as label_sentences
from ...sections.labels import tables as label_tables
from ...sections.labels.section import LabelFindings, find_labels
from ...sections.names import name_of, shown_as
from ...sections.table import Cell, ResultTable, count_cell, number_cell
from ...sections.threshold.tables import metric_cell
from .. import methods
from .methods import who_was_left_out

_RATES = ("recall", "specificity", "precision", "f1")
_OF_SUBGROUPS = ("micro_f1", "macro_f1", "macro_roc_auc", *label_tables.WHOLE)
_LABELS_TO_A_TABLE = 25


def label_paper(
    analysis: Analysis,
    by: str | None,
    groups: Sequence[Group],
    is_plain_delong: bool,
    progress: Progress,
) -> tuple[list[ResultTable], str]:
    """Its tables and its methods."""
    sheets: list[ResultTable] = []
    said = list(who_was_left_out(analysis))
    for one in analysis.each_model():
        found = find_labels(one, progress)
        sheets += _of_each_label(one, found, is_plain_delong, progress)
        for sheet in (label_tables.averages_table, label_tables.overall_table):
            own = sheet(one, found.figures, found.uncertainty)
            sheets.append(replace(own, title=_title(one, own.title)))
        if by:
            sheets.append(_of_subgroups(one, groups, progress))
        about = [label_sentences.describe_thresholds(one)]
        about += label_sentences.qualify_labels(one, found.figures, found.uncertainty)
        said.append(_("{model}: {text}", model=one.name, text=" ".join(about)))
    said += [*label_sentences.label_methods(analysis), *methods.on_rates(analysis)]
    if not all(model.is_hard for model in analysis.dataset.models):
        said.append(methods.on_auc(is_plain_delong))
    said += methods.on_sampling(analysis)
    if analysis.dataset.folds:
        said.append(_("The folds of cross-validation were pooled."))
    if by:
        said.append(
            _(
                "Subgroups of “{column}” use the overall threshold, taken as fixed, and their "
                "intervals are not adjusted for multiplicity.",
                column=by,
            )
        )
    said.append(_("The analysis was made with Limen {version}.", version=__version__))
    return sheets, " ".join(said)


def _title(analysis: Analysis, table: str) -> str:
    blanks = {"table": table, "model": analysis.name}
    if subset := analysis.subset.describe():
        return _("{table}, for {model} ({subset}), with 95% CI", subset=subset, **blanks)
    return _("{table}, for {model}, with 95% CI", **blanks)


def _of_each_label(
    analysis: Analysis, found: LabelFindings, is_plain_delong: bool, progress: Progress
) -> Iterator[ResultTable]:
    rows, conditions = [], analysis.conditions
    for one, intervals in zip(each_label(analysis, progress), found.uncertainty.each, strict=True):
        ranking, sample = one.ranking, one.sample
        events = ranking.positives.total if sample.sampling.is_counted else sample.is_positive.sum()
        entries = {_("Label"): Cell(one.target), _("Events, n"): count_cell(events)}
        if not ranking.is_hard:
            entries[_("Cut-off")] = Cell(f"{ranking.operator} {display.in_full(one.threshold)}")
            bounds = delong_interval(ranking) if is_plain_delong else roc_auc_interval(ranking)
            entries[_("AUC")] = number_cell(ranking.roc_auc, display.decimal, bounds)
        for key in _RATES:
            entry = metric_cell(key, one.counts, conditions, intervals)
            entries[name_of(key, conditions)] = replace(entry, why="")
        rows.append(list(entries.values()))
    title = _title(analysis, _("Each label"))
    for start in range(0, len(rows), _LABELS_TO_A_TABLE):
        own = _("{title} (continued)", title=title) if start else title
        yield ResultTable(own, list(entries), rows[start : start + _LABELS_TO_A_TABLE])


def _of_subgroups(analysis: Analysis, groups: Sequence[Group], progress: Progress) -> ResultTable:
    lines = []
    for group in groups:
        rows = judged_rows(analysis, group.rows)
        samples = list(samples_on(analysis, rows, progress))
        figures = figures_of(analysis, [sample.ranking for sample in samples], rows)
        bounds = intervals_on(analysis, figures, samples, rows, progress)[0].overall
        values = figures.figures()
        entries = [number_cell(values[key], shown_as(key), bounds[key]) for key in _OF_SUBGROUPS]
        lines.append([Cell(group.name), count_cell(figures.rows), *entries])
    headers = ["", _("Rows"), *map(name_of, _OF_SUBGROUPS)]
    return ResultTable(_title(analysis, _("Subgroups")), headers, lines)

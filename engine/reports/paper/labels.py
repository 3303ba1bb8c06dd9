"""The paper's table for all labels at once. Labels run down, since there may be hundreds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...analysis.analysis import Analysis
from ...analysis.results import Results
from ...base.progress import Progress
from ...base.translation import N_, _
from ...evaluators.estimates import BinaryEstimates
from ...evaluators.evaluator import Evaluator
from ...evaluators.groups import Group
from ...sections.labels import sentences as label_sentences
from ...sections.labels.section import LabelsSection
from ...sections.names import name_of
from ...sections.table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cell,
    estimate_cells,
    table_of,
)
from ...sections.threshold import methods
from .areas import auc_cell, auc_methods
from .methods import closing_sentences, who_was_left_out
from .paper import Paper, as_exhibits

_RATES = ("recall", "specificity", "precision", "f1")
_OF_SUBGROUPS = ("micro_f1", "macro_f1", "macro_roc_auc", "subset_accuracy", "hamming_loss")
_LABELS_TO_A_TABLE = 25
_ABBREVIATIONS = N_(
    "AUC, area under the ROC curve; CI, confidence interval; PPV, positive predictive value; "
    "PR-AUC, average precision."
)


def label_paper(
    analysis: Analysis,
    by: str | None,
    groups: Sequence[Group],
    is_plain_delong: bool,
    results: Results,
    progress: Progress,
) -> Paper:
    """Return the paper's tables and its methods."""
    tables: list[ResultTable] = []
    sentences = list(who_was_left_out(analysis))
    for model in analysis.each_model():
        section = LabelsSection(model, results)
        tables += _of_each_label(model, section.evaluator.uncertainty().per_label, is_plain_delong)
        for table in (section.averages_table(), section.overall_table()):
            tables.append(replace(table, title=_title(model, table.title)))
        if by:
            tables.append(_of_subgroups(section.evaluator, groups, progress))
        about = [label_sentences.describe_thresholds(model), *section.remarks()]
        sentences.append(_("{model}: {text}", model=model.name, text=" ".join(about)))
    sentences += [*label_sentences.label_methods(analysis), *methods.on_rates(analysis)]
    if analysis.has_scores:
        sentences += auc_methods(tables, is_plain_delong)
    sentences += closing_sentences(analysis, by)
    return Paper(as_exhibits(tables, _(_ABBREVIATIONS)), " ".join(sentences))


def _title(analysis: Analysis, table: str) -> str:
    blanks = {"table": table, "model": analysis.name}
    if subset := analysis.subset.describe():
        return _("{table}, for {model} ({subset}), with 95% CI", subset=subset, **blanks)
    return _("{table}, for {model}, with 95% CI", **blanks)


def _of_each_label(
    analysis: Analysis, per_label: Sequence[BinaryEstimates], is_plain_delong: bool
) -> Iterator[ResultTable]:
    rows, conditions = [], analysis.conditions
    for estimates in per_label:
        label = estimates.analysis
        ranking, sample = label.ranking, label.sample
        events = ranking.positives.total if sample.sampling.is_counted else sample.is_positive.sum()
        cells = {_("Label"): Cell(label.target), _("Events, n"): count_cell(events)}
        if not ranking.is_hard:
            cells[_("Cut-off")] = Cell(label.policy.describe_cut())
            cells[_("AUC")] = auc_cell(ranking, is_plain_delong)
        for key in _RATES:
            cell = estimate_cell(estimates[key])
            cells[name_of(key, conditions)] = replace(cell, why="")
        rows.append(list(cells.values()))
    title = _title(analysis, _("Each label"))
    for start in range(0, len(rows), _LABELS_TO_A_TABLE):
        heading = _("{title} (continued)", title=title) if start else title
        yield ResultTable(heading, list(cells), rows[start : start + _LABELS_TO_A_TABLE])


def _of_subgroups(evaluator: Evaluator, groups: Sequence[Group], progress: Progress) -> ResultTable:
    rows = [
        {"": Cell(group.name), _("Rows"): count_cell(group.estimates.row_count)}
        | estimate_cells(group.estimates, _OF_SUBGROUPS)
        for group in evaluator.measure_groups(groups, progress)
    ]
    return table_of(_title(evaluator.analysis, _("Subgroups")), rows, "", keys=())

"""Which tables and figures a paper has, and their order."""

from dataclasses import dataclass

from ...analysis.analysis import Analysis
from ...analysis.results import Results
from ...base import translation
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...base.vocabulary import Vocabulary
from ...charts.curves import ROC, CurveChart
from ...charts.figure import CLINICAL_ROC_AXES, Figure, FigureOptions
from ...charts.layout import Content
from ...evaluators.binary import BinaryEvaluator
from ...sections.band.section import BandSection, paper_zones_table
from ...sections.dataset.wording import clinical_words
from .areas import auc_methods, difference_tables
from .labels import label_paper
from .methods import methods_paragraph
from .paper import Exhibit, Paper, as_exhibits
from .table import _OF_LABELS, _by_subgroup, _cells, _legend, _subgroups, _tables, _title


@dataclass(frozen=True)
class PaperOptions:
    by: str | None = None
    """The column of the subgroups."""
    is_plain_delong: bool = False


def write_paper(
    analysis: Analysis, options: PaperOptions | None = None, progress: Progress = silent
) -> Paper:
    """Return the paper's tables, figures and methods. It touches every row."""
    options = options or PaperOptions()
    by, is_plain_delong = options.by, options.is_plain_delong
    if analysis.is_multiclass:
        raise Problem(_("This table is about one class against the rest. Open a class first."))
    is_clinical = translation.vocabulary().is_clinical
    words = clinical_words(analysis.dataset) if is_clinical else Vocabulary(is_clinical=True)
    with translation.speaking(words):
        groups, results = _subgroups(analysis, by) if by else [], Results(progress)
        if analysis.is_multilabel:
            tables, text = label_paper(analysis, by, groups, is_plain_delong, results, progress)
            return Paper(as_exhibits(tables, " ".join(_legend(tables, _OF_LABELS))), text)
        evaluator = BinaryEvaluator(analysis, results)
        markers, overall = evaluator.each_model(), []
        for marker in markers:
            progress(_("Working out the table"), marker.analysis.model / len(markers))
            cells = _cells(marker.analysis.sample, marker.estimates(), is_plain_delong)
            overall.append((marker.analysis.name, cells))
        is_widened = any(marker.optimism() for marker in markers)
        tables = [
            *_tables(_title(analysis), overall),
            *difference_tables(evaluator, is_plain_delong),
        ]
        for model in (model for model in analysis.each_model() if model.band):
            tables.append(paper_zones_table(model, BandSection(model, results).intervals()))
        # A marker's own values make no subgroups in which to judge it.
        for model in (model for model in analysis.each_model() if by and model.name != by):
            title = _("Diagnostic accuracy of {model}, by {column}", model=model.name, column=by)
            tables += _tables(title, list(_by_subgroup(model, groups, is_plain_delong, progress)))
        methods = methods_paragraph(analysis, by, auc_methods(tables, is_plain_delong), is_widened)
        exhibits = as_exhibits(tables, " ".join(_legend(tables)))
        if any(not model.ranking.why_no_curve for model in analysis.each_model()):
            x, y = map(_, CLINICAL_ROC_AXES)
            figure = Figure(CurveChart(analysis, ROC, overlay=True), analysis)
            drawing = figure.draw(FigureOptions(content=Content("", x, y, has_caption=False)))
            exhibits.append(Exhibit(_("ROC curves"), drawing))
        return Paper(exhibits, methods)

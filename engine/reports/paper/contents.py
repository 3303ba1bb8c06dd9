"""Which tables and figures a paper has, and their order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from ...analysis.analysis import Analysis
from ...analysis.results import Results
from ...base import translation
from ...base.errors import Problem
from ...base.numerals import Mark
from ...base.progress import Progress, silent
from ...base.translation import N_, _
from ...base.vocabulary import Vocabulary
from ...charts.caption import caption
from ...charts.chart import Chart
from ...charts.curves import ROC, CurveChart
from ...charts.dots import DotChart
from ...charts.figure import CLINICAL_ROC_AXES, Figure, FigureOptions
from ...charts.layout import Content
from ...evaluators.binary import BinaryEvaluator
from ...reading.interpret import Reading
from ...sections.calibration.probabilities import why_no_calibration
from ...sections.calibration.section import CalibrationSection, overlaid_decision_curves
from ...sections.dataset.descriptions import clinical_words
from .areas import auc_methods, differences
from .labels import label_paper
from .methods import methods_text
from .paper import Exhibit, Paper
from .participants import characteristics, flow_figures
from .risk_models import calibration, coefficients
from .table import accuracy_tables, cut_offs, subgroups

_MARKED, _UNMARKED = Content(""), Content("", shows_marks=False)


class Part(Enum):
    """What can go into a paper, in order. Each is left out where the data cannot feed it."""

    FLOW = N_("Flow of participants")
    CHARACTERISTICS = N_("Characteristics by outcome")
    DOTS = N_("Dot plots")
    ACCURACY = N_("Diagnostic accuracy")
    ROC = N_("ROC curves")
    DIFFERENCES = N_("Differences between markers")
    COEFFICIENTS = N_("Odds ratios of combined markers")
    CALIBRATION = N_("Calibration")
    DECISION_CURVE = N_("Decision curve")
    CUT_OFFS = N_("Every cut-off")


@dataclass(frozen=True)
class PaperOptions:
    by: str | None = None
    """The column of the subgroups."""
    is_plain_delong: bool = False
    parts: frozenset[Part] = frozenset(Part) - {Part.DECISION_CURVE, Part.CUT_OFFS}
    readings: Sequence[Reading] = ()
    """The tables that gave the rows, without which there is no flow of participants."""
    mark: Mark | None = None
    """Their decimal mark."""


def write_paper(
    analysis: Analysis, options: PaperOptions | None = None, progress: Progress = silent
) -> Paper:
    """Return the paper's tables, figures and methods. It touches every row.

    It always says sensitivity and cut-off, but patients only under clinical words.
    """
    if analysis.is_multiclass:
        raise Problem(_("This table is about one class against the rest. Open a class first."))
    options, results = options or PaperOptions(), Results(progress)
    by, is_clinical = options.by, translation.vocabulary().is_clinical
    words = clinical_words(analysis.dataset) if is_clinical else Vocabulary(is_clinical=True)
    with translation.speaking(words):
        if analysis.is_multilabel:
            groups = subgroups(analysis, by) if by else []
            return label_paper(analysis, by, groups, options.is_plain_delong, results, progress)
        evaluator = BinaryEvaluator(analysis, results)
        exhibits, methods = list[Exhibit](), list[str]()
        for part in [part for part in Part if part in options.parts]:
            for block in _blocks(part, evaluator, options, progress):
                progress(_(part.value), None)
                if isinstance(block, str):
                    methods.append(block)
                else:
                    exhibits.append(block)
        if analysis.has_scores:
            methods[:0] = auc_methods(Paper(exhibits, "").tables, options.is_plain_delong)
        return Paper(exhibits, methods_text(evaluator, by, list(dict.fromkeys(methods))))


def _blocks(
    part: Part, evaluator: BinaryEvaluator, options: PaperOptions, progress: Progress
) -> Iterator[Exhibit | str]:
    """Yield a part's tables and figures, and the sentences that it adds to the methods."""
    analysis, results, readings = evaluator.analysis, evaluator.results, options.readings
    scored = [model for model in analysis.each_model() if not model.ranking.why_no_curve]
    match part:
        case Part.FLOW | Part.CHARACTERISTICS | Part.DOTS if analysis.dataset.sampling.is_counted:
            pass  # these describe rows, and here a row is many cases
        case Part.FLOW if readings:
            yield from flow_figures(analysis, readings)
        case Part.CHARACTERISTICS:
            yield characteristics(analysis, options.mark)
        case Part.DOTS:
            for model in scored:
                yield _figure(_("{model}, by outcome", model=model.name), DotChart(model), model)
        case Part.ACCURACY:
            yield from accuracy_tables(evaluator, options.by, options.is_plain_delong, progress)
        case Part.ROC if scored:
            chart = CurveChart(scored[0], ROC, overlay=len(scored) > 1)
            content = Content("", _(CLINICAL_ROC_AXES[0]), _(CLINICAL_ROC_AXES[1]))
            yield _figure(_(part.value), chart, scored[0], content, options.is_plain_delong)
        case Part.DIFFERENCES if analysis.model_count > 1:
            yield from differences(evaluator, options.is_plain_delong)
        case Part.COEFFICIENTS:
            for model in scored:
                yield from coefficients(model)
        case Part.CALIBRATION:
            risks = [model for model in analysis.each_model() if not why_no_calibration(model)]
            sections = [CalibrationSection(model, results) for model in risks]
            yield from calibration(sections) if sections else ()
            for model, section in zip(risks, sections, strict=True):
                title = _("Calibration of {model}", model=model.name)
                yield _figure(title, section.reliability_chart(), model, _UNMARKED)
                yield from section.methods()
        case Part.DECISION_CURVE:
            plots = overlaid_decision_curves(analysis, results)
            for make in plots.charts:
                yield _figure(_(part.value), make(), plots.analysis, _UNMARKED)
        case Part.CUT_OFFS:
            for model in scored:
                yield from cut_offs(evaluator.of_model(model.model), progress)


def _figure(
    title: str,
    chart: Chart,
    analysis: Analysis,
    content: Content = _MARKED,
    is_plain_delong: bool = False,
) -> Exhibit:
    """Return a chart one column wide, whose small print goes under it as text."""
    options = FigureOptions(
        content=replace(content, has_caption=False),
        interval="delong" if is_plain_delong else "usual",
    )
    drawing = Figure(chart, analysis).draw(options)
    return Exhibit(title, drawing, " ".join(caption(chart, analysis, content.shows_marks)))

"""One self-contained HTML page. It has no script and refers to nothing outside itself."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape

from ..base.errors import Problem
from ..base.translation import _, language
from ..base.version import __version__
from ..charts import curves
from ..charts.chart import Chart
from ..charts.cost import CostChart
from ..charts.curves import CurveChart
from ..charts.histogram import Histogram
from ..charts.svg import as_svg
from ..metrics.conditions import AS_IN_FILE
from ..sections.abstention.section import AbstentionSection
from ..sections.calibration.section import CalibrationSection, overlaid_decision_curves
from ..sections.classes.matrix_chart import MatrixChart
from ..sections.labels.plots import label_forest
from ..sections.labels.tables import labels_table
from ..sections.slice_search.section import search_method
from ..sections.slices.plots import slices_as_svg
from ..sections.table import Cell, ResultTable
from ..sections.threshold.costs import is_about_money
from .class_methods import class_methods
from .findings import Findings, ModelFindings
from .methods import methods
from .outline import Block, Heading, Plots, outline

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 980px;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin-bottom: .3rem }
h2 { font-size: 1.25rem; margin-top: 2.2rem; border-bottom: 1px solid #d9dee6 }
table { display: inline-table; vertical-align: top; margin: .6rem 2.2rem 1rem 0;
        border-collapse: collapse; font-variant-numeric: tabular-nums; break-inside: avoid }
caption { text-align: left; font-weight: 600; padding: .3rem .6rem }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #e8ebf0 }
th { color: #5d6878; font-weight: 500 }
th:first-child, td:first-child { text-align: left }
small { display: block; color: #5d6878 }
svg { width: 49%; min-width: 320px; height: auto; break-inside: avoid }
.wide svg { width: 70% }
li, footer { color: #414b59; font-size: .9rem }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def html_report(findings: Findings) -> str:
    title = escape(findings.analysis.dataset.name)
    credit = _("Made with Limen {version}.", version=__version__)
    return "\n".join(
        (
            f'<!doctype html>\n<html lang="{language()}"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>{title} · Limen</title><style>{_STYLE}</style></head><body><h1>{title}</h1>",
            *(_block(block, findings) for block in outline(findings)),
            f"<h2>{escape(_('Methods'))}</h2><ul>",
            *(f"<li>{escape(method)}</li>" for method in _methods(findings)),
            f"</ul><footer>{escape(credit)}</footer></body></html>\n",
        )
    )


def _methods(findings: Findings) -> list[str]:
    sections = (CalibrationSection(model.analysis, model.results) for model in findings.models)
    of_calibration = dict.fromkeys(
        text for one in sections if one.applies() for text in one.methods()
    )
    of_search = [search_method()] if any(model.search for model in findings.models) else []
    return [*methods(findings), *class_methods(findings), *of_calibration, *of_search]


def _block(block: Block, findings: Findings) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Plots(model, of_slices=True):
            table, figure = model.sliced if model else None, findings.slice_options.figure
            return f'<div class="wide">{slices_as_svg(table, figure) if table else ""}</div>'
        case Plots(model, of_abstention):
            return f"<div>{_plots(model, findings, of_abstention)}</div>"
        case ResultTable():
            head = "".join(f"<th>{escape(header)}</th>" for header in block.headers)
            rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in block.rows)
            return f"<table><caption>{escape(block.title)}</caption><tr>{head}</tr>{rows}</table>"
    return f"<p>{escape(block)}</p>"


def _cell(entry: Cell) -> str:
    aside = entry.aside or entry.why
    return f"<td>{escape(entry.text)}{f'<small>{escape(aside)}</small>' if aside else ''}</td>"


def _plots(model: ModelFindings | None, findings: Findings, of_abstention: bool) -> str:
    analysis = model.analysis if model else findings.analysis
    charts: list[Callable[[], Chart]]
    if model is None:
        drawn = [one.resampled for one in findings.models]
        charts = [
            partial(CurveChart, analysis, curve, True, drawn) for curve in (curves.PR, curves.ROC)
        ]
    elif of_abstention:
        charts = [*AbstentionSection(analysis, model.results).plots().charts]
    elif model.labels:
        sheet = labels_table(analysis, model.labels.uncertainty)
        charts = [partial(label_forest, analysis, sheet)]
    elif analysis.is_multiclass:
        confusion = analysis.confusion
        charts = [partial(MatrixChart, confusion, "row", errors) for errors in (False, True)]
    else:
        charts = [
            partial(Histogram, analysis, optimism=model.optimism),
            partial(curves.ByThreshold, analysis),
            *(
                partial(CurveChart, analysis, curve, resampled=[model.resampled], folds=model.folds)
                for curve in (curves.PR, curves.ROC)
            ),
        ]
        if analysis.conditions != AS_IN_FILE or is_about_money(analysis):
            charts.append(partial(CostChart, analysis))
    charts += _of_probabilities(model, findings)
    drawings = []
    for chart in charts:
        with suppress(Problem):  # the data cannot feed this plot, and the tables say why
            drawings.append(as_svg(chart(), analysis))
    return "\n".join(drawings)


def _of_probabilities(model: ModelFindings | None, findings: Findings) -> list[Callable[[], Chart]]:
    """Of that model, or with `None` the decision curve of all that have probabilities."""
    if model is None:
        return [*overlaid_decision_curves(findings.analysis, findings.models[0].results).charts]
    section = CalibrationSection(model.analysis, model.results)
    return [*section.plots().charts] if section.applies() else []

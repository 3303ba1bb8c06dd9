"""The panel that leads an HTML report, in which a model's threshold drags.

All that follows the line is written here for every stop. The script, which is
`data/report/live.js`, only swaps it in.
"""

import json
import zlib
from base64 import b64encode
from dataclasses import replace
from html import escape

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..base import display
from ..base.translation import _
from ..charts.caption import caption
from ..charts.chart import Chart, ThresholdChart, line_x
from ..charts.layout import Content, Layout
from ..charts.shapes import Dot, Line, Shape
from ..charts.svg import page_as_svg, shapes_as_svg
from ..metrics.counts import CELLS
from ..sections.band.section import BandSection, describe_zones, zones_table
from ..sections.section import Block, Json, Plots, Section
from ..sections.table import Cell, ResultTable
from ..sections.threshold import sentences
from ..sections.threshold.costs import describe_total
from ..sections.threshold.section import ThresholdSection
from ..sections.threshold.tables import matrix_table
from .markup import as_html, charts_of
from .stops import line_of, stops_of

_SIZES = {"broad": (680, 290), "narrow": (340, 270), "half": (335, 345)}
"""A plot that spans the column is drawn twice, so that its text can be read on a phone."""


class _Figure:
    """A chart whose backdrop is written once, and whose marks are written for each stop."""

    def __init__(self, chart: Chart, chosen: Analysis, size: str) -> None:
        self.chart, self.chosen, self.size = chart, chosen, size
        page = Layout(chart, chosen, Content(has_caption=False), *_SIZES[size]).page()
        marks = chart.marks(page.view, chosen)
        self.page = replace(page, plotted=page.plotted[: len(page.plotted) - len(marks)])
        x = (line_x(page.view, line_of(chosen, is_rule_out)) for is_rule_out in (False, True))
        lines = [Line.between((at, 18), (at, page.view.height), "muted", 1, True) for at in x]
        dots = [replace(mark, ink="faint", radius=5) for mark in marks if isinstance(mark, Dot)]
        self.trail: list[Shape] = [*lines] if isinstance(chart, ThresholdChart) else [*dots]
        """What shows where the chosen threshold is, while the line is elsewhere."""

    def svg(self) -> str:
        svg = page_as_svg(self.page, self.chart, marks=self.marks(self.chosen))
        return f'<figure class="{self.size}">{svg}</figure>'

    def marks(self, stop: Analysis) -> str:
        trail = [] if stop is self.chosen else self.trail
        return shapes_as_svg([*trail, *self.chart.marks(self.page.view, stop)], {})

    def handle(self, stop: Analysis, is_rule_out: bool) -> list[float] | None:
        """Return the x of a stop's line, or the x and y of its dot; `None` if it has neither."""
        if isinstance(self.chart, ThresholdChart):
            return [round(line_x(self.page.view, line_of(stop, is_rule_out)), 1)]
        dots = [] if is_rule_out else self.chart.marks(self.page.view, stop)
        return next(([round(d.x, 1), round(d.y, 1)] for d in dots if isinstance(d, Dot)), None)


def live_panel(report: Section, plots: Plots) -> str:
    """Return one model's panel, which is complete at the chosen threshold with no script."""
    chosen = plots.analysis
    section = ThresholdSection(chosen, report.results, report.options)
    histogram, *curves = charts_of(plots)
    figures = _figures(chosen, histogram, curves)
    names = [_("Threshold"), _("Rule-out threshold")] if chosen.band else [_("Threshold")]
    stops = [stops_of(chosen, histogram.x, bool(line)) for line in range(len(names))]
    answer, rule, numbers = _parts(section, section.outlook_table())
    frames = _frames(section, figures, stops)
    # Packed, the stops take a tenth of the room, and no text in them can pass for markup.
    packed = b64encode(zlib.compress(json.dumps(frames).encode())).decode()
    sliders = "".join(f'<input type="range" aria-label="{escape(name)}">' for name in names)
    svgs = [figure.svg() for figure in figures]
    hint = _("Drag the line to try another threshold, or select it and use the arrow keys.")
    cut = chosen.policy.describe_cut()
    away = _("This is not the chosen threshold, which is {threshold}.", threshold=cut)
    count = display.count(1 + sum(len(each) - 1 for each in stops))
    limits = _("Thresholds worked out for this page: {count}.", count=count)
    if chosen.band:
        limits += " " + _("One line moves at a time, and the other goes back.")
        low, high = map(display.in_full, (chosen.band.low, chosen.band.high))
        away = _("These are not the chosen thresholds, {low} and {high}.", low=low, high=high)
    return f"""<section class="live" data-stops="{packed}">
<p class="about">{escape(" ".join(caption(histogram, chosen, shows_marks=False)))}</p>
<div class="answer" data-part aria-live="polite">{answer}</div>
<div class="rule" data-part>{rule}</div>
<div class="status scripted">
<p class="hint">{escape(hint)}</p>
<p class="away">{escape(away)} <button>{escape(_("Go back"))}</button></p></div>
<div class="numbers" data-part>{numbers}</div>
<div class="scores"><div class="scripted">{sliders}</div>{"".join(svgs[:2])}</div>
<div class="curves">{"".join(svgs[2:])}</div>
<p class="limits scripted">{escape(limits)}</p></section>"""


def _figures(chosen: Analysis, histogram: Chart, curves: list[Chart]) -> list[_Figure]:
    """Return the histogram across the page, the curves in pairs, and any odd one across it too."""
    paired = len(curves) // 2 * 2
    sized = [(histogram, "broad"), (histogram, "narrow")]
    sized += [(chart, "half") for chart in curves[:paired]]
    sized += [(chart, size) for chart in curves[paired:] for size in ("broad", "narrow")]
    return [_Figure(chart, chosen, size) for chart, size in sized]


def _frames(
    section: ThresholdSection, figures: list[_Figure], stops: list[list[Analysis]]
) -> list[list[Json]]:
    """Return what the script swaps in, for each stop of each line."""
    chosen, at_chosen = section.analysis, section.outlook_table()
    progress = section.results.progress
    results = Results(progress)  # a new cache, or each stop would displace the report's results

    def frame(stop: Analysis, is_rule_out: bool) -> Json:
        progress(_("Working out each threshold"), None)
        moved = section if stop is chosen else replace(section, analysis=stop, results=results)
        return {
            "threshold": display.in_full(line_of(stop, is_rule_out)),
            "isChosen": stop is chosen,
            "parts": [*_parts(moved, at_chosen), *(figure.marks(stop) for figure in figures)],
            "handles": [figure.handle(stop, is_rule_out) for figure in figures],
        }

    return [[frame(stop, bool(line)) for stop in each] for line, each in enumerate(stops)]


def _parts(section: ThresholdSection, at_chosen: ResultTable) -> list[str]:
    """Return the answer, the rule and the numbers, in the words of the Overview and of Decide."""
    analysis, estimates = section.analysis, section.estimates()
    matrix = matrix_table(analysis)
    rule, *details = sentences.describe_threshold(analysis, section.evaluator.optimism())
    if analysis.band:
        answer, *cases = describe_zones(analysis)
        zones = [zones_table(analysis, section.sibling(BandSection).intervals())]
    else:
        answer = sentences.describe_rates(analysis, estimates)
        cases, zones = [sentences.describe_cases(analysis)], []
        matrix = replace(matrix, rows=[list(map(_explained, row)) for row in matrix.rows])
    notes: list[Block] = [*describe_total(analysis), *cases, *zones, *details]
    notes += sentences.explain_missing_intervals(estimates)
    numbers = (
        f'<div class="matrix">{as_html(matrix)}</div>',
        _metrics(section.outlook_table(), at_chosen),
        *map(as_html, notes),
    )
    return [as_html(answer), as_html(rule), "".join(numbers)]


def _explained(cell: Cell) -> Cell:
    """Return a cell of the matrix, such as "TP 12", with what it means beside it."""
    kind = CELLS.get(cell.text[:2].lower()) if cell.value == 0 else None
    return replace(cell, aside=_(kind.meaning).partition(" · ")[0]) if kind else cell


def _metrics(table: ResultTable, at_chosen: ResultTable) -> str:
    """Return the table with a bar under each share, and the chosen threshold's values beside."""
    rows = ["<tr>", *(f"<th>{escape(header)}</th>" for header in (*table.headers, _("Chosen")))]
    chosen = {name.text: value.text for name, value, _interval in at_chosen.rows}
    for name, value, interval in table.rows:
        bar = f' style="--share:{value.value:.1%}"' if value.text.endswith("%") else ""
        texts = name.text, value.text, value.why or interval.text, chosen.get(name.text, "")
        rows += f"</tr><tr{bar}>", *(f"<td>{escape(text)}</td>" for text in texts)
    return f'<table class="metrics">{"".join(rows)}</tr></table>'

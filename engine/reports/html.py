"""One self-contained HTML page, led by a threshold that drags. It refers to nothing outside."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from html import escape
from itertools import islice

from ..base.examples import DATA
from ..base.translation import _, language
from ..base.version import __version__
from ..charts.palette import LIGHT
from ..charts.svg import as_svg
from ..sections.section import Block, Plots
from ..sections.table import ResultTable
from .live import live_panel
from .markup import as_html, charts_of
from .report import Report

_PREVIEW_STYLE = """
table { border-collapse: collapse }
th, td { padding: 3px 9px; text-align: left; border-bottom: 1px solid #e8ebf0 }
th, small { color: #5d6878; font-weight: 400 }
"""
_PREVIEWED_BLOCKS, _PREVIEWED_ROWS = 24, 30
_POLICY = (
    "default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)


def html_report(report: Report) -> str:
    """Return the page. Its curves have the bootstrap's bands only if the report's options ask."""
    title, blocks = escape(report.analysis.dataset.name), list(_blocks(report))
    live = [block for block in blocks if isinstance(block, Plots) and block.is_live]
    style, script = (
        (DATA / "report" / name).read_text("utf-8") for name in ("page.css", "live.js")
    )
    policy = _POLICY.format(digest=b64encode(sha256(script.encode()).digest()).decode())
    inks = "; ".join(f"--{ink}: {colour}" for ink, colour in LIGHT.items())
    credit = _("Made with Limen {version}.", version=__version__)
    return "\n".join(
        (
            f'<!doctype html>\n<html lang="{language()}"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta name="viewport" content="width=device-width">',
            f"<title>{title} · Limen</title><style>:root {{ {inks} }}\n{style}</style></head>",
            f"<body><h1>{title}</h1>",
            *_lead(report, live),
            *(as_html(block) for block in blocks if block not in live),
            f"<h2>{escape(_('Methods'))}</h2><ul>",
            *(f"<li>{escape(method)}</li>" for method in report.methods()),
            f"</ul><footer>{escape(credit)}</footer>",
            f"<script>{script}</script>" if live else "",
            "</body></html>\n",
        )
    )


def _blocks(report: Report) -> Iterator[Block]:
    return replace(report, options=replace(report.options, shows_rows=False)).blocks()


def _lead(report: Report, live: list[Plots]) -> Iterator[str]:
    """Yield each model's panel, with a choice among them and a sign where they end."""
    if len(live) > 1:
        yield f'<label class="scripted">{escape(_("Model"))} <select autocomplete="off">'
        for model in (plots.analysis for plots in live):
            selected = " selected" if model.model == report.analysis.model else ""
            yield f"<option{selected}>{escape(model.name)}</option>"
        yield "</select></label>"
    yield from (live_panel(report, plots) for plots in live)
    if live:
        sign = _("The full report follows. All of it stays at the chosen threshold.")
        yield f'<p class="fixed"><b>{escape(sign)}</b></p>'


def html_preview(report: Report) -> str:
    """Return the opening of the report, for a viewer that has few styles and no inline SVG."""
    parts = [f"<style>{_PREVIEW_STYLE}</style><h1>{escape(report.analysis.dataset.name)}</h1>"]
    for block in islice(_blocks(report), _PREVIEWED_BLOCKS):
        if isinstance(block, Plots):
            drawings = (as_svg(chart, block.analysis) for chart in charts_of(block))
            encoded = (b64encode(svg.encode()).decode() for svg in drawings)
            images = (f'<img src="data:image/svg+xml;base64,{svg}">' for svg in encoded)
            parts.append(f"<p>{' '.join(images)}</p>")
        elif isinstance(block, ResultTable):
            parts.append(f"<h3>{escape(block.title)}</h3>")
            table = as_html(replace(block, title="", rows=block.rows[:_PREVIEWED_ROWS]))
            parts.append(table.replace("<small>", " <small>"))
        else:
            parts.append(as_html(block))
    parts.append(f"<p><i>{escape(_('The saved report is whole, and ends with its methods.'))}</i>")
    return "\n".join(parts)

"""`limen report`. The other commands have a module each, so that none loads what another needs."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ..analysis.results import Results
from ..base import display
from ..base.errors import Problem
from ..base.files import check_destination, write_atomic
from ..base.progress import Progress
from ..base.translation import N_, _, in_english, language
from ..documents.opening import Document, Request
from ..documents.saved import SUFFIX, is_analysis, read_saved
from ..documents.saving import save
from ..reading.conventions import names_true_class
from ..reports.html import html_report
from ..reports.paper.contents import PaperOptions
from ..reports.paper.formats import check_paper_name, paper_by_slices, save_paper
from ..reports.report import Report
from ..reports.text import printable, text_report
from ..sections.batch.drift import Drift
from ..sections.corrections import describe_corrections
from ..sections.dataset.descriptions import row_count
from ..sections.exports import check_table_name, write_table
from ..sections.label_errors.section import LabelErrorsSection, label_errors_table
from ..sections.plan import Goal
from ..sections.section import ReportOptions
from ..sections.unlabelled.draw import draw_rows, draw_table
from .gate import unmet
from .options import Option, Parser, add_file_options, batch_advice, request_of
from .progress import terminal_progress


def _goal(text: str) -> tuple[str, float]:
    key, sign, width = (part.strip() for part in text.partition("="))
    if not sign:
        raise Problem(_("--plan takes a metric and a half-width, such as recall=0.05."))
    share = display.read_number(width, "share", width.endswith("%"), is_option=True)
    return Goal.of(key, share).key, share


_OUTPUTS = (
    Option("--json", "json", "", N_("print JSON instead of text")),
    Option("--bootstrap", "bootstrap", "", N_("add bands around the ROC and PR curves")),
    Option("--html", "html", "OUT.html", N_("write a self-contained report"), Path),
    Option("--paper", "paper", "OUT.docx", N_("write a paper's tables, figures and methods"), Path),
    Option("--save", "save", f"OUT{SUFFIX}", N_("save the analysis"), Path),
    Option("--label-errors", "label_errors", "OUT", N_("write the confident mistakes"), Path),
    Option("--to-label", "to_label", "OUT", N_("only write the rows most worth labelling"), Path),
    Option("--budget", "budget", "N", N_("how many rows to label"), int),
    Option(
        "--plan",
        "plan",
        "METRIC=HALF_WIDTH",
        N_("the labels needed for an interval that narrow"),
        _goal,
        True,
    ),
    Option("--require", "require", "EXPR", N_("exit with 1 unless, say, recall>=0.9"), str, True),
    Option("--require-each", "require_each", "EXPR", N_("the same in every slice"), str, True),
    Option(
        "--require-each-label",
        "of_labels",
        "EXPR",
        N_("the same for each label or class"),
        str,
        True,
    ),
)
_NEED_LABELS = "paper", "save", "label_errors", "plan", "require_each", "of_labels"


def report(words: Sequence[str]) -> int:
    parser = Parser("limen report", description=_("Print the numbers that the window shows."))
    parser.add_argument("file", type=Path, metavar="FILE", help=_("predictions, or an analysis"))
    add_file_options(parser)
    outputs = parser.add_argument_group(_("output"))
    for option in _OUTPUTS:
        option.add_to(outputs)
    options = parser.read(words)
    request, progress = request_of(options), terminal_progress()
    if options.to_label or options.budget is not None:
        return _write_draw(options, request, progress)
    request = replace(request, may_slice=bool(options.save or options.data))
    for batch in options.data or [None]:
        inputs = replace(request, other_data=batch)
        _check_outputs(options.html, options.save, options.label_errors, inputs, options.paper)
    bounds = options.require or (), options.require_each or (), options.of_labels or ()
    is_gated = any(bounds)
    if sys.stdout is None:
        raise Problem(_("The report cannot be printed: standard output is closed."))

    def open_report() -> tuple[Document, Report]:
        drifts: list[Drift] = []
        for batch in (options.data or ())[:-1]:
            drifts += replace(request, other_data=batch).open(progress).drifts(Results(progress))
        document, results = request.open(progress), Results(progress)
        analysis = document.analysis
        if options.require_each and not analysis.settings.view.slices.columns:
            raise Problem(_("--require-each needs slices: add --by and a column."))
        for option in _OUTPUTS if options.data and not analysis.dataset.has_labels else ():
            if option.field in _NEED_LABELS and getattr(options, option.field):
                raise Problem(_("The batch has no labels, which {name} needs.", name=option.flag))
        wanted = ReportOptions(
            bootstrap=options.bootstrap or bool(options.html),
            find_slices=request.find_slices,
            label_errors=bool(options.label_errors),
            goals=options.plan or (),
            drifts=(*drifts, *document.drifts(results)),
        )
        return document, Report(analysis, results, wanted)

    # Notes and names are worded as the file is read, and JSON's must not follow the language.
    with in_english() if options.json else nullcontext():
        document, report = open_report()
        summary = report.summary() if options.json or is_gated else {}
    output = json.dumps(summary, allow_nan=False) if options.json else text_report(report)
    saved = read_saved(request.saved_at) if request.saved_at and request.other_data else None
    failures = list(unmet(document.study, report, summary, saved, *bounds)) if is_gated else []
    if failures and not document.analysis.dataset.has_labels:
        failures.append(_("The batch has no labels, so no metric that needs them is known."))
    if options.json and language() != "en" and (options.html or options.paper):
        document, report = open_report()
    if options.paper:
        source = PaperOptions(readings=document.study.of_rows, mark=document.study.decimal_mark)
        paper = paper_by_slices(report.analysis, source, progress)
        save_paper(paper, options.paper, document.study.inputs, progress)
    if options.html:
        write_atomic(options.html, html_report(report).encode(), document.study.inputs)
    if options.label_errors:
        sections = report.sibling(LabelErrorsSection).each_model()
        table = label_errors_table(section.listing() for section in sections)
        write_table(table, options.label_errors, document.study.inputs, progress)
    if options.save:
        save(document, options.save, report.results)
    progress("", None)
    print(output)
    if not options.json and (doubt := _doubt_about_labels(document)):
        print(f"\n{printable(doubt)}")
    sys.stdout.flush()  # a report that cannot be delivered is an error, whatever it says
    revised = describe_corrections(document.analysis.dataset) if is_gated else ()
    for line in (*revised, *failures) if sys.stderr else ():
        print(printable(line), file=sys.stderr)
    return 1 if failures else 0


def _doubt_about_labels(document: Document) -> str | None:
    """Return advice if the truth was guessed and may be only a yes-or-no feature of a batch."""
    main, analysis = document.study.main, document.analysis
    label = main.schema.label
    if not label or main.choices.label or names_true_class(label) or analysis.is_aggregate:
        return None
    if not all(abs(model.ranking.roc_auc - 0.5) < 0.1 for model in analysis.each_model()):
        return None
    text = _("“{column}” was taken for the true class, but is hardly predicted.", column=label)
    return f"{text} {batch_advice(main.table.path)}"


def _write_draw(options: Namespace, request: Request, progress: Progress) -> int:
    """Write the rows to label, which needs neither labels nor any answer about them."""
    given = {option.field for option in _OUTPUTS if getattr(options, option.field) is not None}
    if {field for field in given if getattr(options, field) is not False} != {"to_label", "budget"}:
        raise Problem(_("--to-label and --budget go together, and with no other output."))
    _check_outputs(None, None, options.to_label, request)
    answer = request.choices.unlabelled or "ignore"
    choices = replace(request.choices, unlabelled=answer, may_lack_labels=True)
    document = replace(request, choices=choices).open(progress)
    table = draw_table(document.analysis, draw_rows(document.analysis, options.budget))
    write_table(table, options.to_label, document.study.inputs, progress)
    progress("", None)
    text = _(
        "Wrote {rows} to {path}. Label them from the top, and stop wherever you like.",
        rows=row_count(table.height),
        path=options.to_label,
    )
    print(printable(text))
    return 0


def _check_outputs(
    html: Path | None,
    saved: Path | None,
    table: Path | None,
    request: Request,
    paper: Path | None = None,
) -> None:
    """Refuse an output's name before any long work is done for it."""
    if saved and not is_analysis(saved):
        raise Problem(_("The name given to --save must end in {ending}.", ending=SUFFIX))
    others = request.other_data, request.choices.second_file, request.test, *request.added
    inputs = [
        path for path in (request.source, request.corrections, *others) if isinstance(path, Path)
    ]
    for path in filter(None, (html, saved, table, paper)):
        check_destination(path, inputs)
    if table:
        check_table_name(table)
    if paper:
        check_paper_name(paper)
    for option, other in (("--html", html), ("--paper", paper)):
        if table and other and table.resolve() == other.resolve():
            raise Problem(_("{option} and --label-errors need a file each.", option=option))
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise Problem(_("The name given to --html must end in .html, so that no data is replaced."))

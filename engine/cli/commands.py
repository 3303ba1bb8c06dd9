"""The command line: its options, `limen report` and `limen train`."""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from ..base.display import read_number
from ..base.errors import Problem
from ..base.files import check_destination, write_whole
from ..base.progress import Progress, silent
from ..base.version import __version__
from ..decisions.rules import RULE_FORMS, Rule
from ..documents.opening import Request
from ..documents.saved import SUFFIX, is_analysis, save
from ..reading.choices import Choices
from ..reports.exports import check_table_name, write_table
from ..reports.findings import find
from ..reports.outline import printable, text_report
from ..reports.summary import summary_of, unmet
from ..training.recipes import MODELS, RECIPES, Plan, train

_USAGE = """
  limen [FILE] [options]        open the window
  limen report FILE [options]   print the numbers; needs no display
  limen train --out FILE        train on MNIST and write the predictions
  limen launcher                add Limen to the desktop's application menu"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem(f"{message[:1].upper()}{message[1:]}. See {self.prog} --help.")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        # argparse would take the -1e-3 in "--threshold -1e-3" for an option.
        joined = re.sub(r"(--threshold)\0(?=-)", r"\1=", "\0".join(words))
        return self.parse_args(joined.split("\0") if words else [])


def _share(text: str) -> float:
    return read_number(text, "share", is_percentage=text.endswith("%"))


def _add_file_options(parser: _Parser) -> None:
    add = parser.add_argument_group("what the columns mean").add_argument
    add("--label", metavar="COL", help="the true class")
    many: dict[str, Any] = {"action": "append", "metavar": "COL"}
    add("--score", dest="scores", help="a model's score; repeat for several", **many)
    add("--prediction", dest="predictions", help="a model's hard prediction", **many)
    add("--positive", metavar="CLASS", help="the positive class; among many, against the rest")
    add("--lower-is-positive", action="store_true", help="the rule becomes score <= threshold")
    add("--weight", metavar="COL", help="row weights, or the counts of a grouped file")
    add("--labels", dest="labels_file", type=Path, metavar="FILE", help="labels in a second file")
    add("--id", metavar="COL", help="the column that joins the two files")
    add = parser.add_argument_group("answers to questions about a file").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--skip-bad-rows", action="store_true", help="leave out malformed rows, and count them")
    add("--keep-na", action="store_true", help="NA and None are classes, not gaps")
    add("--decimal", choices=("point", "comma"), help="the decimal mark in numbers like 1,234")
    add("--letter-case", choices=("merge", "keep"), help="whether Cat and cat are one class")
    add("--score-of", choices=("positive", "predicted"), help="whose probability the score is")
    add("--class-order", metavar="A,B,C", type=lambda text: text.split(","),
        help="the classes that numbered scores stand for")  # fmt: skip
    add = parser.add_argument_group("the threshold").add_argument
    add("--threshold", metavar="T", help="default: 0.5 in [0, 1], 0 across zero, else the median")
    add("--choose", metavar="RULE", help=RULE_FORMS)
    add("--guarantee", type=_share, metavar="C", help="the rule must hold with this confidence")
    add("--cost-fp", type=float, metavar="X", help="the cost of a false alarm")
    add("--cost-fn", type=float, metavar="Y", help="the cost of a miss")
    add("--prevalence", type=_share, metavar="P", help="the share of positives in the field")
    add("--data", type=Path, metavar="FILE", help="apply a saved analysis to this file")
    add("--by", metavar="COL", help="results for each value of a column")


def _request(options: argparse.Namespace) -> Request:
    given: dict[str, Any] = {
        field.name: tuple(value) if isinstance(value, list) else value
        for field in fields(Choices)
        if (value := getattr(options, field.name, None))
    }
    if options.choose and options.threshold:
        raise Problem("Give either --threshold or --choose, not both.")
    if options.guarantee is not None and not options.choose:
        raise Problem("--guarantee needs a rule, such as --choose 'recall>=0.95'.")
    if options.data and not (options.file and is_analysis(options.file)):
        raise Problem(f"--data applies a saved analysis, so FILE must be a {SUFFIX} file.")
    conditions = {key: getattr(options, key) for key in ("cost_fp", "cost_fn", "prevalence")}
    return Request(
        options.file,
        Choices(**given),
        options.lower_is_positive,
        None if options.threshold is None else read_number(options.threshold, "threshold"),
        Rule.parse(options.choose, options.guarantee) if options.choose else None,
        {key: value for key, value in conditions.items() if value is not None},
        options.data,
        options.by,
    )


def window_request(words: Sequence[str]) -> Request:
    parser = _Parser("limen", _USAGE, "Judge a classifier and choose its threshold.")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: an example")
    parser.add_argument("--version", action="version", version=f"Limen {__version__}")
    _add_file_options(parser)
    return _request(parser.read(words))


def report(words: Sequence[str]) -> int:
    parser = _Parser("limen report", description="Print the numbers that the window shows.")
    parser.add_argument("file", type=Path, metavar="FILE", help=f"predictions, or a {SUFFIX} file")
    _add_file_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of text")
    add("--bootstrap", action="store_true", help="add PR-AUC's interval, which takes a moment")
    add("--html", type=Path, metavar="OUT.html", help="write a self-contained report")
    add("--save", type=Path, metavar=f"OUT{SUFFIX}", help="save the analysis")
    add("--require", action="append", default=[], metavar="EXPR",
        help="exit with 1 unless, say, recall>=0.9; repeat for several")  # fmt: skip
    options = parser.read(words)
    request, progress = _request(options), _terminal_progress()
    if options.save and not is_analysis(options.save):
        raise Problem(f"The name given to --save must end in {SUFFIX}.")
    named = [path for path in (options.file, options.data, options.labels_file) if path]
    for path in filter(None, (options.html, options.save)):
        check_destination(path, named)
    if options.html and options.html.suffix.lower() not in (".html", ".htm"):
        raise Problem("The name given to --html must end in .html, so that no data is replaced.")

    analysis = request.open(progress)
    if analysis.is_multiclass and request.is_about_one_class:
        raise Problem(
            "A threshold, a rule, conditions and --by are about one class: add --positive."
        )
    findings = find(analysis, request.by, options.bootstrap or bool(options.html), progress)
    summary = summary_of(findings) if options.json or options.require else {}
    failures = [failure for bound in options.require for failure in unmet(summary, bound)]
    if options.html:
        from ..reports.html import html_report

        write_whole(options.html, html_report(findings).encode(), analysis.predictions.inputs)
    if options.save:
        save(analysis, options.save)
    progress("", None)
    print(json.dumps(summary, allow_nan=False) if options.json else text_report(findings))
    for failure in failures:
        print(printable(failure), file=sys.stderr)
    return 1 if failures else 0


def train_command(words: Sequence[str]) -> int:
    parser = _Parser("limen train", description="Train on MNIST and write the predictions.")
    add = parser.add_argument
    add("--digit", choices=[*"0123456789", "all"], default="5", help="what to detect (default: 5)")
    add("--model", action="append", choices=list(MODELS), help="default: sgd; repeat for both")
    add("--recipe", choices=RECIPES, default="quick", help="default: quick")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--idx", type=Path, metavar="FOLDER", help="other 28x28 images, as IDX files")
    source("--openml", metavar="NAME", help="other 28x28 images, downloaded from OpenML")
    add("--out", type=Path, required=True, metavar="FILE", help=".csv, .tsv, .csv.gz or .parquet")
    options = parser.read(words)
    digit = None if options.digit == "all" else int(options.digit)
    models = tuple(dict.fromkeys(options.model or ["sgd"]))
    inputs = list(options.idx.glob("*ubyte*")) if options.idx else []
    check_table_name(options.out)
    check_destination(options.out, inputs)
    progress = _terminal_progress()
    table = train(Plan(digit, models, options.recipe, options.idx, options.openml), progress)
    write_table(table, options.out, inputs, progress)
    progress("", None)
    print(f"Wrote {table.height:,} predictions to {options.out}.")
    return 0


def _terminal_progress() -> Progress:
    def show(doing: str, share: float | None) -> None:
        done = "" if share is None else f" {share:.0%}"
        print(f"\r{printable(doing) + done:<78.78}\r", end="", file=sys.stderr, flush=True)

    return show if sys.stderr and sys.stderr.isatty() else silent

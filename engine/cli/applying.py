"""`limen apply`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..base.errors import Problem
from ..base.translation import N_, _
from ..codegen.dialects import DIALECTS, find_dialect
from ..documents.saved import SUFFIX
from ..documents.shipping import OtherScale, Shipment, WhichModel
from ..reports.text import printable
from ..sections.exports import ENDINGS
from .options import Option, Parser, option_for, read_options
from .progress import terminal_progress

_USAGE = f"""
  limen apply A{SUFFIX} NEW --out OUT [options]
  limen apply A{SUFFIX} --sql [--dialect NAME]
  limen apply A{SUFFIX} --python"""
_OPTIONS = (
    Option("--out", "out", "OUT", ENDINGS, Path),
    Option("--model", "model", "NAME", N_("which model, if the analysis has several")),
    Option("--trust-scale", "trust_scale", "", N_("go on though the scale seems to differ")),
    Option("--sql", "sql", "", N_("print the rule as SQL")),
    Option(
        "--dialect", "dialect", "|".join(DIALECTS), N_("the database to write it for"), str.lower
    ),
    Option("--backticks", "backticks", "", N_("or only what Spark, BigQuery and MySQL share")),
    Option("--python", "python", "", N_("print the rule as Python")),
)
_READ_OPTIONS = (
    "scores",
    "predictions",
    "sheet",
    "separator",
    "encoding",
    "decimal",
    "skip_bad_rows",
)


def apply_command(words: Sequence[str]) -> int:
    options, progress = _options(words), terminal_progress()
    try:
        shipment = Shipment.read(options.analysis, options.model, progress)
    except WhichModel as problem:
        raise Problem(f"{problem} {_('Answer with {option}.', option='--model NAME')}") from None
    if options.new is None:
        progress("", None)
        dialect = find_dialect(options.dialect, options.backticks)
        print(shipment.as_python() if options.python else shipment.as_sql(dialect), end="")
        return 0
    try:
        applied = shipment.write(
            options.new, options.out, read_options(options), options.trust_scale, progress
        )
    except OtherScale as problem:
        advice = _("To go on regardless, add {option}.", option="--trust-scale")
        raise Problem(f"{problem} {advice}") from None
    progress("", None)
    print(printable(applied.summary(options.out)))
    return 0


def _options(words: Sequence[str]) -> argparse.Namespace:
    description = _("Decide new rows by a saved analysis, or print its rule.")
    parser = Parser("limen apply", _USAGE, description)
    parser.add_argument("analysis", type=Path, metavar=f"A{SUFFIX}", help=_("a saved analysis"))
    # Not `nargs="?"`, which argparse would leave empty if an option came before it.
    new = parser.add_argument("new", type=Path, metavar="NEW", help=_("rows, which need no labels"))
    new.required = False
    for option in _OPTIONS:
        option.add_to(parser)
    file_options = parser.add_argument_group(_("answers to questions about a file"))
    for field in _READ_OPTIONS:
        option_for(field).add_to(file_options)
    options = parser.read(words)
    code_flags = any((options.sql, options.dialect, options.backticks)) + options.python
    is_about_rows = any(
        getattr(options, key) for key in ("new", "out", "trust_scale", *_READ_OPTIONS)
    )
    is_complete = not is_about_rows if code_flags else options.new and options.out
    if code_flags > 1 or not is_complete:
        parser.error(_("give either NEW and --out, or --sql, or --python"))
    return options

"""`limen train`."""

from collections.abc import Sequence
from pathlib import Path

from ..base import display
from ..base.files import check_destination
from ..base.translation import N_, _
from ..sections.exports import ENDINGS, check_table_name, write_table
from ..training.recipes import MODELS, RECIPES, Plan, train
from .options import Once, Option, Parser
from .progress import terminal_progress


def train_command(words: Sequence[str]) -> int:
    parser = Parser("limen train", description=_("Train on MNIST and write the predictions."))
    add = parser.add_argument
    add("--digit", action=Once, choices=[*"0123456789", "all"], help=_("default: 5"))
    add("--model", action="append", choices=list(MODELS), help=_("default: sgd; repeat for both"))
    add("--recipe", action=Once, choices=RECIPES, help=_("default: quick"))
    source = parser.add_mutually_exclusive_group()
    Option("--idx", "idx", "FOLDER", N_("other 28x28 images, as IDX files"), Path).add_to(source)
    Option("--openml", "openml", "NAME", N_("other 28x28 images, from OpenML")).add_to(source)
    add("--out", action=Once, type=Path, required=True, metavar="FILE", help=ENDINGS)
    options = parser.read(words)
    digit = None if options.digit == "all" else int(options.digit or 5)
    models = tuple(dict.fromkeys(options.model or ["sgd"]))
    plan = Plan(digit, models, options.recipe or "quick", options.idx, options.openml)
    inputs = list(options.idx.glob("*ubyte*")) if options.idx else []
    check_table_name(options.out)
    check_destination(options.out, inputs)
    progress = terminal_progress()
    table = train(plan, progress)
    write_table(table, options.out, inputs, progress)
    progress("", None)
    count = display.count(table.height)
    print(_("Wrote {count} predictions to {path}.", count=count, path=options.out))
    return 0

"""`limen` with no command, which opens the window."""

from collections.abc import Sequence
from pathlib import Path

from ..base.translation import N_, _
from ..base.version import __version__
from ..documents.opening import Request
from .options import Parser, add_file_options, request_of

_USAGE = N_("""
  limen [FILE] [options]        open the window
  limen report FILE [options]   print the numbers; needs no display
  limen apply A.limen NEW ...   decide new rows, or print the rule as SQL or Python
  limen train --out FILE        train on MNIST and write the predictions
  limen launcher                add Limen to the desktop's application menu""")


def window_request(words: Sequence[str]) -> Request:
    parser = Parser("limen", _(_USAGE), _("Judge a classifier and choose its threshold."))
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=_("default: an example"))
    parser.add_argument("--version", action="version", version=f"Limen {__version__}")
    add_file_options(parser)
    return request_of(parser.read(words))

"""`--lang`, which is read before any other option because their help is worded by it."""

import argparse
from collections.abc import Sequence

from ..base import translation
from ..base.languages import LANGUAGES, preferred
from ..base.translation import N_

# argparse's own messages, listed so that they reach the catalogue.
_ARGPARSE_MESSAGES = (
    N_("usage: "),
    N_("options"),
    N_("positional arguments"),
    N_("show this help message and exit"),
    N_("show program's version number and exit"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("unrecognized arguments: %s"),
    N_("the following arguments are required: %s"),
    N_("expected one argument"),
    N_("not allowed with argument %s"),
    N_("ambiguous option: %(option)s could match %(matches)s"),
    N_("invalid %(type)s value: %(value)r"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
)


def adopt_language(words: Sequence[str]) -> list[str]:
    """Use the language that `--lang` names, or else the preferred one. Return the other words.

    A `--lang` that names no language stays among them, for the parser to refuse.
    """
    rest, code = list(words), None
    for known in LANGUAGES:
        for option in (["--lang", known], [f"--lang={known}"]):
            for index in range(len(rest)):
                if code is None and rest[index : index + len(option)] == option:
                    del rest[index : index + len(option)]
                    code = known
    translation.use_language(code or preferred())
    # argparse has no other way to be given a catalogue.
    vars(argparse)["_"] = lambda text: translation.catalogue().gettext(text)
    return rest

"""The message on standard error when a command cannot finish."""

from ..base.errors import Problem
from ..base.translation import _
from ..reports.text import printable
from .options import with_advice


def explain(error: BaseException) -> str:
    if isinstance(error, Problem):
        text = with_advice(error)
    elif isinstance(error, MemoryError):
        text = _("There is not enough memory for this.")
    elif isinstance(error, OSError):
        text = _("Reading or writing failed: {cause}.", cause=error)
    else:
        text = _(
            "Limen stopped on an unexpected error ({kind}: {cause}). Set PYTHONDEVMODE=1 to see "
            "where.",
            kind=type(error).__name__,
            cause=error,
        )
    return printable(text)

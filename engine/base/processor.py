"""Loading Polars, whose usual build kills the process where the processor lacks AVX2."""

import sys
import warnings

from .errors import Problem
from .translation import _


def load_polars() -> None:
    """Import Polars, or raise `Problem`. It checks the processor itself, but only warns."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
        try:
            import polars  # noqa: F401
        except RuntimeWarning:
            raise Problem(_refusal()) from None


def _refusal() -> str:
    if getattr(sys, "frozen", False):
        return _(
            "This processor lacks instructions, such as AVX2, that the standalone app needs. "
            "Install Limen with pip instead, and then run: {command}",
            command='pip install "polars[rtcompat]"',
        )
    return _(
        "This processor lacks instructions, such as AVX2, that the usual build of Polars needs. "
        "To add the build for older processors, run: {command}",
        command='pip install "polars[rtcompat]"',
    )

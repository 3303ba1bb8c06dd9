"""Limen's engine: every number that the window shows, with no window.

>>> from limen.engine import evaluate
>>> ranking = evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
>>> ranking.roc_auc, ranking.at(0.5).precision
(0.75, 0.5)
"""

from typing import TYPE_CHECKING

from .base.version import __version__ as __version__

if TYPE_CHECKING:
    from .library.public import *  # noqa: F403
    from .library.public import open as open
else:

    def __getattr__(name):
        """Load the library on first use.

        The app imports this package too, and must check the processor before Polars loads.
        """
        if name == "__all__" or not name.startswith("_"):
            from .base.processor import load_polars

            load_polars()
            from .library import public

            if name in ("__all__", "open", *public.__all__):
                return getattr(public, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__getattr__("__all__"), "open"]

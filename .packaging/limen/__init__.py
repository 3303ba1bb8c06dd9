"""Judge a classifier and choose its threshold.

`limen.show` opens the window from a script or a notebook; `limen.apply` decides new rows by a saved
analysis; `limen.engine` has the numbers.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

# A wheel puts `engine`, `gui` and `main` beside this file. An editable install leaves them at the
# top of the checkout.
if not Path(__file__).with_name("engine").is_dir():
    __path__.append(str(Path(__file__).resolve().parents[2]))

if TYPE_CHECKING:
    from .engine import __version__ as __version__
    from .engine import apply as apply
    from .engine import show as show

__all__ = ["__version__", "apply", "show"]


def __getattr__(name: str) -> Any:
    """Imports the engine late, because the `limen` command passes here and loads its own."""
    if name not in (*__all__, "engine"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import importlib

    engine = importlib.import_module(".engine", __name__)
    return engine if name == "engine" else getattr(engine, name)

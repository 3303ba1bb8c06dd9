"""Judge a classifier and choose its threshold.

`analyse` judges labels and scores, a frame or a file, and `apply` decides new rows by the result.
`show` opens the window, and `open` a saved analysis. Every name of `limen.engine` is here too.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# A wheel puts `engine`, `gui` and `main` beside this file. An editable install leaves them at the
# top of the checkout.
if not Path(__file__).with_name("engine").is_dir():
    __path__.append(str(Path(__file__).resolve().parents[2]))

if TYPE_CHECKING:
    from .engine import *  # noqa: F403
    from .engine import open as open


def __getattr__(name: str) -> Any:
    """Imports the engine late, because the `limen` command passes here and loads its own."""
    if name.startswith("_") and name not in ("__all__", "__version__"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    engine = import_module(".engine", __name__)
    return engine if name == "engine" else getattr(engine, name)


def __dir__() -> list[str]:
    return dir(__getattr__("engine"))

"""The parts of pyqtgraph that Limen uses, imported in a quarter of the time.

Its package imports a hundred widgets and items, so those are blank until the package has loaded.
It also names every class of Qt's, to copy it into a mirror of its module, and PySide6 makes each
class when that is first named. So it is shown nothing to copy, and its mirrors look names up.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

__all__ = [
    "AxisItem",
    "GarbageCollector",
    "GraphicsView",
    "GraphicsWidget",
    "ViewBox",
    "arrayToQPolygonF",
]

_SHELVES = "pyqtgraph.graphicsItems.", "pyqtgraph.widgets.", "pyqtgraph.imageview"


class _Blanks(MetaPathFinder, Loader):
    """Stands in for each module on those shelves, with `None` for any name that is asked of it."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def find_spec(self, name: str, *_where: object, **_target: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.startswith(_SHELVES) else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__all__=(), __getattr__=lambda _name: None)
        self.names.append(module.__name__)


@contextmanager
def _with_blank_shelves() -> Iterator[None]:
    sys.meta_path.insert(0, blanks := _Blanks())
    try:
        yield
    finally:
        sys.meta_path.remove(blanks)
        for name in blanks.names:
            package, _dot, own = name.rpartition(".")
            del sys.modules[name], vars(sys.modules[package])[own]


def _copy_name(source: ModuleType, mirror: ModuleType, name: str) -> object:
    setattr(mirror, name, value := getattr(source, name))
    return value


@contextmanager
def _with_lazy_mirrors() -> Iterator[None]:
    sources = QtCore, QtGui, QtWidgets
    for source in sources:
        mirror = ModuleType(source.__name__.replace("PySide6", "pyqtgraph.Qt"))
        vars(mirror)["__getattr__"] = partial(_copy_name, source, mirror)
        sys.modules.setdefault(mirror.__name__, mirror)
        vars(source)["__dir__"] = list
    try:
        yield
    finally:
        for source in sources:
            del vars(source)["__dir__"]


with _with_lazy_mirrors():
    with _with_blank_shelves():
        import pyqtgraph
    from pyqtgraph.functions import arrayToQPolygonF
    from pyqtgraph.graphicsItems.AxisItem import AxisItem
    from pyqtgraph.graphicsItems.GraphicsWidget import GraphicsWidget
    from pyqtgraph.graphicsItems.ViewBox import ViewBox
    from pyqtgraph.util.garbage_collector import GarbageCollector
    from pyqtgraph.widgets.GraphicsView import GraphicsView

pyqtgraph.ViewBox = ViewBox  # which it calls on to clean up at exit

"""pyqtgraph, imported in half the time.

PySide6 makes each of its classes when that is first named. pyqtgraph names them all, to copy them
into mirrors of Qt's modules. So it is shown nothing to copy, and given mirrors that look names up.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

__all__ = ["GarbageCollector", "pg"]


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
    import pyqtgraph as pg
    from pyqtgraph.util.garbage_collector import GarbageCollector
